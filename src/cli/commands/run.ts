// `untasked run` plans a study and starts it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkStudyRubrics } from '../../annotate/rubrics.js';
import { chooseDefaultModel } from '../../models/running-ollama.js';
import { PROTOCOLS } from '../../protocols/protocols.js';
import { checkNameIsFree, freeName } from '../../store/studies.js';
import { DESIGN_FILE } from '../../store/study-names.js';
import { checkCanRun, checkSpendingEnds, modelsNeededBy } from '../../study/planning/can-run.js';
import { createStudy } from '../../study/planning/design.js';
import { plannedWork } from '../../study/planning/estimate.js';
import { type PlanOptions, planStudy } from '../../study/planning/plan.js';
import { readStudyFile, type StudySource, sourceWithoutFile } from '../../study/planning/study-source.js';
import { listPlanWarnings } from '../../study/planning/warnings.js';
import { Runner } from '../../study/running/runner.js';
import { agreeToBudget } from '../../study/running/spending.js';
import type { Server } from '../../tools/mcp/config.js';
import { agreeToServers, agreeToWork, planHeading } from '../consent.js';
import { loadEnvironment } from '../environment.js';
import { listFlag, priceFlags, studyFlags } from '../flags.js';
import { runHeadless } from '../headless-run.js';
import { fetchLocalModels } from '../local-models.js';
import { openScreen } from '../open-screen.js';
import { type CommonOptions, EXIT, type ExitCode, isWatched, tell } from '../output.js';

type TextFlag =
  'name' | 'runs' | 'cycles' | 'conditions' | 'operator' | 'budget' | 'concurrency' | 'seed' | 'palette' | 'embedding';
type RunOptions = CommonOptions &
  Partial<Record<TextFlag | 'operatorTimeout' | 'stepsPerCycle' | 'maxTokens' | 'context' | 'textCalls', string>> & {
    model?: string[];
    price?: string[];
    dryRun?: boolean;
    headless?: boolean;
    yes?: boolean;
  };

const STUDY_FILE = /\.(ya?ml|json)$/i;
const isProtocol = (word: string): boolean => PROTOCOLS.some(({ name }) => name === word);

function loadSource(target: string | undefined): StudySource {
  if (target === undefined || isProtocol(target)) return sourceWithoutFile({ protocol: target });
  return STUDY_FILE.test(target) || existsSync(target)
    ? readStudyFile(target)
    : sourceWithoutFile({ protocol: target });
}

export async function run(given: string | undefined, options: RunOptions): Promise<ExitCode> {
  const { dir, name, runs, cycles, conditions, operator, budget, concurrency, seed, palette, embedding } = options;
  // `-m` takes every word after it, so it may have taken the protocol or the file too.
  const target = given ?? options.model?.find((word) => isProtocol(word) || STUDY_FILE.test(word));
  const flags = studyFlags({
    name,
    runs,
    cycles,
    conditions,
    operator,
    budget: budget === 'none' ? undefined : budget,
    concurrency,
    seed,
    palette,
    embedding,
    models: listFlag(options.model?.filter((word) => word !== target)),
    operator_timeout: options.operatorTimeout,
    steps_per_cycle: options.stepsPerCycle,
    max_tokens: options.maxTokens,
    context: options.context,
    text_calls: options.textCalls,
  });
  const env = loadEnvironment();
  const source = loadSource(target);
  const defaultModel = flags.models || source.file.models ? undefined : await chooseDefaultModel(env);
  if (defaultModel) source.file.models = [{ id: defaultModel }];
  if (budget === 'none') source.file.budget = undefined;
  const { name: own = '' } = source.file;
  // Running a study's stored file repeats the study, and the copy needs a new name.
  if (target && resolve(target) === resolve(dir, own, DESIGN_FILE)) source.file.name = freeName(dir, own);
  // If nobody can be asked, the plan is made without the servers' tools, so that the error can state the cost too.
  let unagreed: readonly Server[] = [];
  const agree: PlanOptions['agree'] = async (servers) => {
    if (await agreeToServers(servers, options)) return options.dryRun ? 'once' : 'yes';
    unagreed = servers;
    return 'unlisted';
  };
  const plan = await planStudy(source, { dir, env, flags, prices: priceFlags(options.price), agree });
  const { record } = plan;
  checkStudyRubrics(record);
  const terms = { budget: record.budget, isBudgetAgreed: budget !== undefined, isWhole: true };
  if (options.dryRun) {
    const { printPlan } = await import('../print-plan.js');
    await printPlan(plan, terms, env, options);
    return EXIT.done;
  }

  const watched = isWatched(options);
  checkNameIsFree(dir, record.name);
  await checkCanRun(record.setups, record.budget, env);
  if (!watched) checkSpendingEnds(record.setups, record.budget, env);
  for (const line of [...planHeading(plan), ...listPlanWarnings(record)]) tell(line);
  const order = { ...terms, work: plannedWork(record), servers: unagreed, question: 'Start?' };
  const answer = await agreeToWork(order, env, options);
  if (answer === 'declined') return EXIT.stoppedShort;

  await fetchLocalModels(modelsNeededBy(record.setups), env, options);
  const study = await createStudy(dir, record, plan.headers);
  if (terms.isBudgetAgreed || (answer === 'agreed' && record.budget !== null))
    await agreeToBudget(study, record.budget, env);
  const runner = await Runner.hold(study, { env, watched });
  return watched ? openScreen(dir, env, { study, runner }) : runHeadless(runner, options);
}
