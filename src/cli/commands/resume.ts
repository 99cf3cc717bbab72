// `untasked resume` continues the unfinished sessions of a study.
import { openStudy } from '../../store/studies.js';
import { checkCanRun, checkSpendingEnds, modelsNeededBy } from '../../study/planning/can-run.js';
import { changesPlannedCycles, checkChanges, workLeft } from '../../study/running/changes.js';
import { Runner } from '../../study/running/runner.js';
import { StudyServers } from '../../study/running/servers.js';
import { assembleProcedure } from '../../study/running/session-run.js';
import { agreeToMore, agreeToServers, agreeToWork, type ConsentOptions } from '../consent.js';
import { loadEnvironment } from '../environment.js';
import { studyFlags } from '../flags.js';
import { runHeadless } from '../headless-run.js';
import { fetchLocalModels } from '../local-models.js';
import { openScreen } from '../open-screen.js';
import { tellDamage } from '../open-studies.js';
import { type CommonOptions, EXIT, type ExitCode, isWatched, tell } from '../output.js';

type ResumeOptions = CommonOptions &
  ConsentOptions &
  Partial<Record<'cycles' | 'budget' | 'context' | 'operator' | 'textCalls', string>>;

export async function resume(name: string, options: ResumeOptions): Promise<ExitCode> {
  const liftsBudget = options.budget === 'none';
  const flags = studyFlags({
    cycles: options.cycles,
    budget: liftsBudget ? undefined : options.budget,
    context: options.context,
    operator: options.operator,
    text_calls: options.textCalls,
  });
  const operator = typeof flags.operator === 'string' ? flags.operator : undefined;
  const changes = { ...flags, operator, budget: liftsBudget ? null : flags.budget };
  const env = loadEnvironment();
  const study = openStudy(options.dir, name);
  const watched = isWatched(options);

  // The study is checked as it would stand with the changes, before they are written.
  checkChanges(study, changes);
  if (study.record.primary && changesPlannedCycles(study, changes))
    tell('Warning: the primary test cannot be confirmed unless this change reaches every session at the same point.');
  const budget = changes.budget === undefined ? study.record.budget : changes.budget;
  const work = study.sessions.flatMap((log) => {
    const left = workLeft(log.session, changes);
    if (left.length > 0) assembleProcedure(log);
    return left;
  });
  await checkCanRun(work, budget, env);
  if (!watched) checkSpendingEnds(work, budget, env);
  const question = changes.cycles === undefined ? undefined : 'Continue?';
  const servers = new StudyServers(study, env);
  const unagreed = servers.unagreed(work);
  const more = { work, question, servers: (await agreeToServers(unagreed, options)) ? [] : unagreed };
  const isAgreed =
    changes.budget === undefined
      ? await agreeToMore(study, more, env, options)
      : (await agreeToWork({ ...more, budget, isBudgetAgreed: true }, env, options)) !== 'declined';
  if (!isAgreed) return EXIT.stoppedShort;
  await servers.agreeTo(unagreed);
  await fetchLocalModels(modelsNeededBy(work), env, options);

  const runner = await Runner.hold(study, { env, watched });
  try {
    await runner.setTotals(changes);
  } catch (error) {
    await runner.close();
    throw error;
  }
  const damage = tellDamage(study);
  const exit = await (watched ? openScreen(options.dir, env, { study, runner }) : runHeadless(runner, options));
  return exit || damage;
}
