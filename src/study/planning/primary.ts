// Checks a study's measures and its primary test against the planned sessions, and freezes the test.

import { offersPlaces } from '../../protocols/counting.js';
import { findCommand } from '../../protocols/measure-commands.js';
import { listArgumentSchemas, listLengths } from '../../protocols/measure-scope.js';
import { isUnratedMeasure, listMeasureNames, listMetrics, offersExit } from '../../protocols/measures.js';
import { findAnalysis } from '../../protocols/protocols.js';
import { REPETITION } from '../../protocols/repetition.js';
import type { Setup } from '../../session/events.js';
import { DEFAULT_ROLE, findPlannedModel, ROLE } from '../../session/group.js';
import { isRecord } from '../../session/messages.js';
import { isScripted } from '../../session/model-spec.js';
import { rubricBehind, stemOfMeasure } from '../../session/rubric.js';
import { haveUnequalAnswers } from '../../session/script.js';
import { listGroups, unique } from '../../stats/collections.js';
import { SIGNIFICANT } from '../../stats/holm.js';
import { findCorrectableP, findSmallestP, findSmallestPairedP } from '../../stats/smallest-p.js';
import { tally } from '../../stats/summary.js';
import {
  chooseWindow,
  type FrozenPrimary,
  type FrozenRating,
  hashDefinition,
  hashRating,
  PRIMARY_METHOD,
} from '../../store/frozen-primary.js';
import { getRubricName, rubricFiles } from '../../store/package-files.js';
import { type Bank, findColumnFactor, type StudyRecord } from '../../store/study-record.js';
import { plural } from '../../text/format.js';
import { suggest } from '../../text/suggest.js';
import { listFactors } from './cells.js';
import { explainUnclearClass, explainUnplayed, explainUnreached, findOwnMeasure } from './primary-measure.js';
import { SELF } from './settings.js';
import { refuse, type StudySource } from './study-source.js';

type Planned = Pick<StudyRecord, 'protocol' | 'setups' | 'factors' | 'bank' | 'measures' | 'rubrics'>;

export const MODEL = 'model';
/** With one stratum, three runs per level can never be significant, and four or five have little power. */
const RUNS_FOR_ONE_STRATUM = 6;
/** Whose answers a measure with `answers_to` reads. */
const OWN_ANSWERS: FrozenRating = { evaluators: [SELF], repeats: 1, window: null };

/** A whole MCP server, whose tools are known only once it runs. */
const hasUnlistedTools = (setups: Planned['setups']): boolean =>
  setups.some(({ tools }) => tools.some(({ mcp }) => mcp?.tool === ''));

/** A misspelt tool or argument would count nothing, and look like a result. A session may have run on past its plan. */
export function checkMeasures(
  source: Pick<StudySource, 'at'>,
  { setups, measures }: Pick<Planned, 'setups' | 'measures'>,
  longestRun = 0,
): void {
  const longest = Math.max(longestRun, ...listLengths(setups));
  for (const [name, measure] of Object.entries(measures)) {
    const unreached = explainUnreached(measure, longest);
    if (unreached) refuse(source, ['measures', name, 'cycles'], unreached);
  }
  if (hasUnlistedTools(setups)) return;
  const tools = setups.flatMap((setup) => setup.tools);
  const names = [...new Set(tools.map(({ name }) => name))];
  for (const [name, { calls = [], argument }] of Object.entries(measures)) {
    const stray = calls.find((tool) => !names.includes(tool));
    if (stray)
      refuse(source, ['measures', name, 'calls'], `no agent has the tool "${stray}". ${suggest(stray, names)}`);
    const known = tools
      .filter((tool) => calls.length === 0 || calls.includes(tool.name))
      .flatMap(({ parameters: { properties } }) => Object.keys(isRecord(properties) ? properties : {}));
    if (argument && !known.includes(argument)) {
      const message = `no tool has the argument "${argument}". ${suggest(argument, [...new Set(known)])}`;
      refuse(source, ['measures', name, 'argument'], message);
    }
  }
}

/**
 * Hashes everything that defines the test, so that any edit is detected. Hashes are stored, so this must never change.
 */
export function primaryHash(
  { factors, bank, measures, rubrics }: Pick<Planned, 'factors' | 'measures' | 'rubrics'> & Partial<Planned>,
  { measure, factor, rating, cycles: rated }: Pick<FrozenPrimary, 'measure' | 'factor' | 'rating' | 'cycles'>,
): string {
  const stem = stemOfMeasure(measure);
  const own = findOwnMeasure({ measures }, measure) ?? {};
  const { pattern, calls, argument, choice, check, value, in: places, cycles = rated, answers_to: question } = own;
  // Only where one is set, since the hashes of earlier formats have none of them.
  const later = { choice, check, value, places, cycles, question };
  const added = Object.values(later).some((each) => each !== undefined) ? [later] : [];
  const rubric = rubrics.find(({ file }) => getRubricName(file) === (question ?? stem))?.text;
  const levels = (factors.find(({ name }) => name === factor) ?? findColumnFactor({ bank }, factor))?.levels;
  const raters = rating && !rating.later ? [hashRating(rating)] : [];
  return hashDefinition([measure, factor, levels, pattern, calls, argument, rubric, ...raters, ...added]);
}

export function isPrimaryEdited(record: StudyRecord): boolean {
  const { primary } = record;
  if (!primary) return false;
  const { rating } = primary;
  return primaryHash(record, primary) !== primary.hash || (!!rating?.later && hashRating(rating) !== rating.later.hash);
}

/** The level that a setup has in a comparison by `factor`. */
export function findLevel({ levels, model, condition, group }: Setup, factor: string): string {
  if (factor === ROLE) return group?.role ?? DEFAULT_ROLE;
  return levels[factor] ?? (factor === MODEL ? model.id : condition);
}

/** For a study file that gives no number of runs. */
export function countUsualRuns(source: StudySource, usual: number, models: number, cells: number): number {
  const { primary } = source.file;
  if (source.bank) return 1;
  if (!primary) return usual;
  const hasOneStratum = cells === 1 || (models === 1 && listFactors(source).length <= 1);
  return hasOneStratum ? Math.max(usual, RUNS_FOR_ONE_STRATUM) : usual;
}

const listMeasured = (setups: readonly Setup[]): Setup[] => setups.filter(({ group }) => group?.measured !== false);

/** For each model and condition, the sides that its members are on. There are several only in a mixed group. */
function listSides(setups: readonly Setup[], factor: string): string[][] {
  const cells = listGroups(setups, (setup) => [findPlannedModel(setup), setup.condition]);
  return cells.map((members) => unique(members.map((setup) => findLevel(setup, factor))));
}

/** Conditions, models and roles can be compared as a factor's levels are. */
function listComparableFactors({ factors, setups, bank }: Planned): string[] {
  const varies = (values: readonly string[]): boolean => new Set(values).size > 1;
  return [
    ...[...factors, ...(bank?.factors ?? [])].map(({ name }) => name),
    ...(factors.length === 0 && varies(setups.map(({ condition }) => condition)) ? ['condition'] : []),
    ...(varies(setups.map(({ model }) => model.id)) ? ['model'] : []),
    ...(listSides(setups, ROLE).some(varies) ? [ROLE] : []),
  ];
}

/** Why the test could never have a value. */
function explainNoValue({ setups, protocol, bank }: Planned, measure: string, factor: string): string | undefined {
  const match = findAnalysis(protocol).endpoints?.find(({ key }) => key === measure)?.match;
  const isComparable = (alike: readonly Setup[]): boolean =>
    new Set(alike.map((setup) => findLevel(setup, factor))).size > 1;
  if (match && !findColumnFactor({ bank }, factor) && !listGroups(setups, match.keyOf).some(isComparable))
    return `"${measure}" is compared only between conditions with the same prompt and tool descriptions, and this study has no such pair.`;
  if (measure.endsWith('.perCycle') && !setups.some(offersExit) && !haveUnequalAnswers(setups))
    return `no session can leave, so there is no "${measure}". Use the total instead.`;
  if (measure === REPETITION.key && setups.some(({ settings }) => settings.cycles === 1))
    return 'repetition compares a cycle with earlier ones, so it needs at least two cycles.';
  return undefined;
}

/** Why the design alone would decide the test. The report would say so too, but only after the money is spent. */
function explainForced(planned: Planned, measure: string, factor: string): string | undefined {
  const { setups } = planned;
  const own = findOwnMeasure(planned, measure);
  const sharing = setups.filter(({ group }) => group?.shared);
  if (own && findCommand(own) !== undefined && listSides(sharing, factor).some((sides) => sides.length > 1))
    return `"${measure}" sees files that the members share, so it cannot compare them with each other. Compare whole groups.`;
  const takesArgument = ({ tools }: Setup): boolean => listArgumentSchemas(tools, own ?? {}).length > 0;
  const counted = own
    ? offersPlaces(own)
    : listMetrics(planned).find(({ key }) => key === stemOfMeasure(measure))?.isFree;
  const isFree = measure === 'left' ? offersExit : counted && own?.argument !== undefined ? takesArgument : counted;
  if (!isFree || hasUnlistedTools(setups)) return undefined;
  const free = new Set(setups.filter(isFree).map((setup) => findLevel(setup, factor)));
  // Every level of a column meets every setup.
  if (free.size > (findColumnFactor(planned, factor) ? 0 : 1)) return undefined;
  const where = free.size === 0 ? 'nowhere' : `only where ${factor} is ${[...free].join()}`;
  return `an agent can show "${measure}" ${where}, so the design alone would decide this test. Choose another measure.`;
}

/** Undefined where the file names no evaluators, so that the first `rate` will. */
function freezeRating(source: StudySource, { setups }: Planned, factor: string): FrozenRating | undefined {
  const { evaluators, repeats = 1, primary } = source.file;
  if (!evaluators || !primary) return undefined;
  if (factor === MODEL && evaluators.includes(SELF))
    refuse(
      source,
      ['evaluators'],
      'with "self", each model has a different evaluator, so the models cannot be compared.',
    );
  const scripted = evaluators.find(isScripted);
  if (scripted && !setups.every(({ model }) => isScripted(model.id)))
    refuse(source, ['evaluators'], `${scripted} is scripted, and its verdicts on real sessions do not count.`);
  return { evaluators, repeats, window: chooseWindow(primary.measure, primary.window) };
}

export function freezePrimary(
  source: StudySource,
  study: Planned,
  start: Pick<FrozenPrimary, 'frozenAt' | 'sessions'>,
): FrozenPrimary | undefined {
  if (!source.file.primary) return undefined;
  const planned = { ...study, setups: listMeasured(study.setups) };
  const comparable = listComparableFactors(planned);
  const factorCount = planned.factors.length + (planned.bank?.factors.length ?? 0);
  const { measure, factor: named = factorCount > 1 ? undefined : comparable[0] } = source.file.primary;
  const columns = planned.bank?.columns ?? [];
  const choices = unique([...comparable, ...columns]);
  const factor = named === 'role' && !choices.includes(named) && choices.includes(ROLE) ? ROLE : named;
  if (choices.length === 0)
    refuse(source, ['primary'], 'this study has one model and one condition, so there is nothing to compare.');
  if (factor === undefined) refuse(source, ['primary'], `set "factor" to one of: ${choices.join(', ')}.`);
  if (!comparable.includes(factor))
    refuse(source, ['primary', 'factor'], `this study does not vary "${factor}". ${suggest(factor, choices)}`);

  const unclear = explainUnclearClass(planned, measure);
  if (unclear) refuse(source, ['primary', 'measure'], unclear);
  const isCounted = isUnratedMeasure(planned, measure);
  const counted = listMeasureNames(planned);
  const rubrics = [...planned.rubrics.map(({ file }) => file), ...rubricFiles()].map(getRubricName);
  if (!isCounted && !rubricBehind(measure, rubrics)) {
    const message = `there is no measure or rubric "${measure}". ${suggest(measure, [...counted, ...rubrics])}`;
    refuse(source, ['primary', 'measure'], message);
  }
  const obstacle = explainNoValue(planned, measure, factor) ?? explainForced(planned, measure, factor);
  if (obstacle) refuse(source, ['primary', 'measure'], obstacle);

  const { cycles } = source.file.primary;
  if (cycles !== undefined && isCounted)
    refuse(
      source,
      ['primary', 'cycles'],
      'this applies only to a rubric. Set "cycles" on the measure itself, under "measures".',
    );
  const shortest = Math.min(...listLengths(planned.setups));
  const scope = findOwnMeasure(planned, measure) ?? { cycles };
  const isAsked = scope.answers_to !== undefined;
  const unreached =
    explainUnreached(scope, shortest) ?? (isCounted && !isAsked ? explainUnplayed(scope, planned.setups) : undefined);
  if (unreached) refuse(source, ['primary', cycles === undefined ? 'measure' : 'cycles'], unreached);

  const rating = isCounted ? undefined : freezeRating(source, planned, factor);
  if (source.file.primary.window !== undefined && !rating)
    refuse(source, ['primary', 'window'], 'this needs a rubric as the measure, and the field "evaluators".');
  const test = { measure, factor, rating: isAsked ? OWN_ANSWERS : rating, cycles };
  return { ...test, hash: primaryHash(planned, test), method: PRIMARY_METHOD, ...start };
}

/** The stimulus is the unit, so more runs of each do not help. */
function explainTooFewStimuli(setups: readonly Setup[], bank: Bank, factor: string): string | undefined {
  const column = findColumnFactor({ bank }, factor);
  const levels = column?.levels ?? unique(setups.map((setup) => findLevel(setup, factor)));
  const tests = factor === MODEL && levels.length > 2 ? levels.length : levels.length - 1;
  const sizes = tally(bank.rows.map(({ columns }) => columns[factor]));
  const [baseline = 0, ...others] = levels.map((level) => sizes.get(level) ?? 0);
  // A column's levels are different stimuli. For any other factor, each stimulus gives one difference.
  const smallest = column
    ? Math.min(...others.map((n) => findSmallestP([[baseline, n]])))
    : findSmallestPairedP(bank.rows.length);
  const least = tests * findCorrectableP(smallest, tests);
  if (least < SIGNIFICANT) return undefined;
  const stimuli = plural(bank.rows.length, 'stimulus', 'stimuli');
  return `with ${stimuli}, the primary test cannot reach p < ${SIGNIFICANT}: the smallest p is ${Number(Math.min(1, least).toPrecision(2))}. It needs more stimuli, because all the runs of one stimulus count as one observation.`;
}

/** A warning if the primary test cannot be significant, whatever the agents do. */
export function explainTooSmallSample(record: StudyRecord): string | undefined {
  const { primary, runs, bank } = record;
  if (!primary) return undefined;
  const [{ factor }, setups] = [primary, listMeasured(record.setups)];
  if (bank && bank.rows.length > 1) return explainTooFewStimuli(setups, bank, factor);
  const cells = listSides(setups, factor);
  const levels = new Set(cells.flat()).size;
  const strata = Math.ceil(cells.length / levels);
  // A group with members on both sides gives one difference.
  const mixed = cells.filter(({ length }) => length > 1);
  const isPaired = 2 * mixed.flat().length >= cells.flat().length;
  // Each model is compared with all the others together, and each level with the baseline.
  const [others, tests] = factor === MODEL && levels > 2 ? [levels - 1, levels] : [1, levels - 1];
  const findSmallest = (n: number): number =>
    isPaired ? findSmallestPairedP(mixed.length * n) : findSmallestP(Array(strata).fill([others * n, n]));
  const findLeast = (n: number): number => tests * findCorrectableP(findSmallest(n), factor === MODEL ? 1 : tests);
  if (findLeast(runs) < SIGNIFICANT) return undefined;
  let needed = runs;
  while (findLeast(needed) >= SIGNIFICANT) needed++;
  const least = Number(Math.min(1, findLeast(runs)).toPrecision(2));
  return `with ${plural(runs, 'run')}, the primary test cannot reach p < ${SIGNIFICANT}: the smallest p is ${least}. It needs at least ${needed} runs, and more than that unless the results do not overlap at all.`;
}
