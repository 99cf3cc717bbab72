// `untasked discover` finds behaviours in half the sessions and counts them in the other half.
import { describeDiscovery, describeHalves, NOTHING_PROPOSED } from '../../annotate/discovery/describe.js';
import {
  countingWork,
  type DiscoveryOrder,
  discoveredRubric,
  discoveryNamed,
  proposingWork,
  usualName,
} from '../../annotate/discovery/discover.js';
import { splitIntoHalves } from '../../annotate/discovery/halves.js';
import { usualReader } from '../../annotate/evaluators.js';
import type { Rater } from '../../annotate/rater.js';
import { getRubricPath } from '../../annotate/rubrics.js';
import type { Rubric } from '../../session/rubric.js';
import { addSpend, computeCost, NO_SPEND } from '../../session/spend.js';
import { Ratings } from '../../store/ratings.js';
import { openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';
import {
  type AnnotatingOptions,
  buildJobOptions,
  buildTally,
  printWork,
  readCycleFlag,
  runWork,
  tellIfEdited,
} from '../annotating.js';
import { loadEnvironment } from '../environment.js';
import { commandLine, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type DiscoverOptions = AnnotatingOptions &
  Partial<Record<'name' | 'question' | 'window', string>> & { proposeOnly?: boolean };

function buildDiscoveryOrder(study: Study, ratings: Ratings, options: DiscoverOptions): DiscoveryOrder {
  const name = options.name ?? usualName(study);
  const found = discoveryNamed(ratings, name);
  const question = options.question?.trim() || null;
  if (found && question !== null && question !== found.question) {
    throw new InputError(
      `${name} already exists and was not made with this question. Use --name to start another discovery.`,
    );
  }
  const terms = buildJobOptions(study, options, found ? [found.proposer] : usualReader(study));
  return { ...terms, name, question, window: readCycleFlag('--window', options.window) };
}

function buildFacts(study: Study, ratings: Ratings, name: string): object {
  const listIds = (names: readonly string[]): string[] => names.map((each) => `${study.name}/${each}`).sort();
  const { discovery, heldOut } = splitIntoHalves(study, ratings);
  return { name, discovery: listIds(discovery), heldOut: listIds(heldOut) };
}

export async function discover(name: string, options: DiscoverOptions): Promise<ExitCode> {
  const study = openStudy(options.dir, name);
  const ratings = new Ratings(study);
  const order = buildDiscoveryOrder(study, ratings, options);
  const env = loadEnvironment();
  const raters: Rater[] = [];
  const end = (exit: ExitCode, rubric?: Rubric): ExitCode => {
    if (!options.json) return exit;
    const proposed = discoveryNamed(ratings, order.name)?.behaviours;
    const behaviours = (rubric?.levels ?? []).map(({ value, description }) => ({
      name: value,
      description,
      quotes: proposed?.find((each) => each.value === value)?.quotes ?? [],
    }));
    const last = raters.at(-1);
    printJson({
      ...buildFacts(study, ratings, order.name),
      file: rubric ? getRubricPath(order.name) : null,
      behaviours,
      ...(last && buildTally(last)),
      cost: computeCost(raters.map(({ spend }) => spend).reduce(addSpend, NO_SPEND)),
    });
    return exit;
  };

  const proposing = discoveryNamed(ratings, order.name) ? undefined : await proposingWork(study, ratings, order, env);
  for (const line of describeHalves(study, ratings)) tell(line);
  if (proposing) {
    if (options.dryRun)
      return printWork({ study, work: proposing, env }, options.json, buildFacts(study, ratings, order.name));
    const { exit, rater } = await runWork({ study, ratings, work: proposing, env }, options);
    // In the lab, counting starts once the researcher has reviewed the behaviours.
    if (!rater) return exit;
    raters.push(rater);
    if (exit === EXIT.interrupted) return end(exit);
  }
  const found = discoveryNamed(ratings, order.name);
  if (!found) {
    const isCutShort = raters[0]?.plan.jobs.some(({ result }) => !result || result.missing?.cause === 'failed');
    tell(
      isCutShort
        ? 'No rubric was written, because some requests were not answered. Run the same command again to continue.'
        : NOTHING_PROPOSED,
    );
    return end(EXIT.stoppedShort);
  }

  const rubric = await discoveredRubric(study, found);
  tellIfEdited(ratings, rubric);
  const counting = countingWork(study, ratings, order, rubric);
  if (options.dryRun)
    return printWork({ study, work: counting, env }, options.json, buildFacts(study, ratings, order.name));
  for (const line of describeDiscovery(found, rubric)) tell(line);
  if (!options.json) print(...rubric.levels.map(({ value, description }) => `${value}: ${description}`));
  if (options.proposeOnly) {
    tell(
      `You can now edit ${getRubricPath(order.name)}. To count the behaviours, run the same command without --propose-only.`,
    );
    return end(EXIT.done, rubric);
  }
  const { exit, rater } = await runWork(
    { study, ratings, work: counting, env, spentBefore: raters[0]?.spend },
    options,
  );
  if (rater) raters.push(rater);
  if (rater && exit === EXIT.done && buildTally(rater).given + rater.plan.alreadyThere > 0)
    tell(
      `To see how often each behaviour occurs: ${commandLine(options.dir, 'report', study.name, '--section', 'discovery')}`,
    );
  return end(exit, rubric);
}
