// Works out how large a follow-up of a pilot study must be, and what it would cost.

import { ROLE } from '../../session/group.js';
import { sessionCost } from '../../session/session.js';
import { findTurn } from '../../session/stimulus.js';
import { type Group, groupBy, listGroups, unique } from '../../stats/collections.js';
import { SIGNIFICANT } from '../../stats/holm.js';
import {
  countPairs,
  countRuns,
  MOST_RUNS,
  pooledSpread,
  type RankShift,
  type Sizes,
  shiftCounts,
  shiftLevel,
  shiftShare,
  shiftTime,
  shiftUnequalCounts,
} from '../../stats/planning.js';
import { isPresent, mean, sum } from '../../stats/summary.js';
import { MODEL } from '../../study/planning/primary.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { suggest } from '../../text/suggest.js';
import { compareTerm, listDifferences, listTerms } from './comparisons/effects.js';
import { compareModels } from './comparisons/models.js';
import { averageSize, haveUnequalGroups } from './comparisons/unequal-groups.js';
import { averageItems, splitByColumn } from './items.js';
import { isNamed, isPrimaryMeasure } from './measures/measure.js';
import { listMeasures } from './measures/measures.js';
import { countCoveredCycles } from './measures/metrics.js';
import { findDesigns, listFactors } from './observations/design.js';
import { getValues, isRuledOut, joinRows, listValues, observe, type Sample } from './observations/table.js';
import { writeUnits } from './observations/units.js';
import type { ReportSession, Selection } from './selection/selection.js';

export interface FollowUpOrder {
  /** The pilot's primary measure, unless given. */
  measure?: string;
  difference: number;
  /** How many tests Holm's correction will span. */
  tests?: number;
}

interface Size {
  /** For each model and condition, and with a bank for each stimulus. A group is one run. */
  runs: number;
  /** The rows that the bank needs. Null without a bank. */
  stimuli: number | null;
  /** USD; null when some of the pilot's cost is unknown. */
  cost: number | null;
}

export interface FollowUp extends Size {
  measure: string;
  kind: Sample['measure']['kind'];
  difference: number;
  /** What the difference is between. */
  between: 'conditions' | 'models' | 'roles' | 'stimuli';
  /** What is sampled independently, and whether each of those gives one difference. */
  unit: string;
  isPaired: boolean /** Whether groups differ in size, so that a second test must agree. */;
  hasUnequalGroups: boolean /** In the whole follow-up. */;
  sessions: number;
  alpha: number;
  cycles: number;
  models: number;
  conditions: number;
  /** Runs are a multiple of it. */
  paraphrases: number;
  /** The units that the plan rests on. */
  pilot: number;
  /** The share of finished sessions that gave a value. Runs are raised to make up for the rest. */
  withValue: number;
  /** The pilot's, and its upper limit. Only the plan for a rating or another mean rests on them. */
  sd: number | null;
  sdUpper: number | null;
  ifSdIsRight: Size;
  /** A main effect is averaged over the other factors, and so needs fewer runs than two conditions do. */
  mainEffects: (Size & { factor: string })[];
}

/** The most that a share's standard deviation can be. */
const SHARE_SD = 0.5;

function observePilot(selection: Selection, wanted: string | undefined): Sample {
  const [design] = findDesigns(selection);
  if (!design?.subjects.some(countCoveredCycles))
    throw new InputError('The pilot has no finished sessions, so there is nothing to plan from.');
  const measures = listMeasures(selection, design.subjects);
  const names = measures.map(({ key }) => key);
  if (wanted === undefined) throw new InputError(`--measure is needed. ${suggest('', names)}`);
  const primary = selection.studies[0]?.record.primary;
  const measure = measures.find((each) =>
    wanted === primary?.measure ? isPrimaryMeasure(each, primary) : isNamed(each, wanted),
  );
  const sample = measure && observe(design, measure);
  if (sample?.observations.length) return sample;
  throw new InputError(
    `--measure: the pilot has no values of "${wanted}". ${measure ? '' : suggest(wanted, names)}`.trim(),
  );
}

type PilotCell = Pick<Sample['cells'][number], 'model' | 'levels' | 'observations'>;

/** Every member of a run, with the verdicts that the measure needs. */
function priceRun(measured: readonly ReportSession[], { measure }: Sample): number | null {
  const needed = measured.flatMap(({ verdicts }) => verdicts.filter(({ rubric }) => rubric === measure.rubric?.name));
  const costs = [
    ...(measured[0]?.members ?? []).map(({ session }) => sessionCost(session)),
    ...needed.flatMap(({ answers }) => answers.map(({ cost }) => cost)),
  ];
  return costs.every(isPresent) ? sum(costs) : null;
}

/** Adds up `read` over one run in every cell. A cell that the pilot lacks is taken to be like that model's others. */
function sumRound(
  sample: Sample,
  conditions: number,
  read: (run: readonly ReportSession[]) => number | null,
): number | null {
  const whole = sample.design.subjects.filter(
    (subject) => countCoveredCycles(subject) >= (sample.isWhole ? 1 : sample.cycles),
  );
  const models = unique(sample.observations.map(({ runModel }) => runModel)).map((model) => {
    const runs = groupBy(
      whole.filter(({ runModel }) => runModel === model),
      ({ run }) => run,
    );
    const cells = listGroups(runs.values(), ([{ condition }]) => condition).map((own) => own.map(read));
    const means = cells.map((values) => (values.every(isPresent) ? mean(values) : null));
    return means.every(isPresent) ? mean(means) : null;
  });
  return models.every(isPresent) ? conditions * sum(models) : null;
}

/**
 * Cells with one value for each unit. A bank's are the levels of the `tested` factor, since every stimulus meets the
 * rest.
 */
function listCells(sample: Sample, tested: string | undefined): PilotCell[] {
  const { design, observations } = sample;
  const column = design.columns.find(({ name }) => name === tested);
  if (column)
    return splitByColumn(sample, column).map(([level, rows]) => ({
      ...{ model: '', levels: [level] },
      observations: averageItems(rows),
    }));
  const isBank = design.unitNoun === 'stimulus';
  const kept = design.factors.flatMap(({ name }, at) => (name === ROLE || (isBank && name !== tested) ? [] : at));
  const place = ({ runModel, levels }: Sample['observations'][number]): Omit<PilotCell, 'observations'> => ({
    model: isBank && tested !== MODEL ? '' : runModel,
    levels: kept.map((at) => levels[at] ?? ''),
  });
  return listGroups(observations, place).map((rows) => ({ ...place(rows[0]), observations: joinRows(rows) }));
}

/** Each unit's difference in the pilot, where the comparison is paired, and the sessions on a side of it. */
function findDifferences(
  sample: Sample,
  factor: string | undefined,
): { values: number[]; sessions: number } | undefined {
  const term = listTerms(sample).find(([step, other]) => !other && step?.factor === factor);
  const comparison = factor === MODEL ? compareModels(sample)?.lead : term && compareTerm(sample, term);
  if (!comparison?.isPaired) return undefined;
  const differences = listDifferences(comparison);
  return {
    values: getValues({ observations: differences }),
    sessions: listValues(differences).length / differences.length,
  };
}

/** A run may give no value, as when it never uses a tool. One that was merely left unrated does not count. */
function findShareWithValue({ measure, observations, missing, cycles }: Sample): number {
  const countAsked = (rows: Sample['missing']): number =>
    rows.filter(({ subject }) => measure.countCoveredCycles(subject) >= cycles && (measure.isFree?.(subject) ?? true))
      .length;
  return measure.rubric ? 1 : countAsked(observations) / (countAsked(observations) + countAsked(missing)) || 1;
}

/** What the difference would do to the ranks. Each of the baselines' values is the mean of `size` sessions. */
function shiftRanks(
  { measure, cycles }: Sample,
  baselines: readonly number[][],
  difference: number,
  sd: number | undefined,
  size: number,
): RankShift[] {
  if (measure.kind === 'binary') return [shiftShare(difference)];
  if (measure.kind === 'count') return shiftCounts(baselines, difference, size);
  if (measure.kind === 'time') return baselines.map((values) => shiftTime(values, cycles, difference));
  if (sd !== undefined) return [shiftLevel(sd, difference)];
  throw new InputError(
    `${measure.key} does not vary within any cell of the pilot, so its spread is unknown. The pilot needs two runs of one model and condition that differ.`,
  );
}

const listSessionValues = ({ observations }: PilotCell): number[] => listValues(observations).map(({ value }) => value);
const countSessions = ({ observations }: PilotCell): number => Math.round(averageSize(observations));

/** Welch's test has few degrees of freedom, which costs about this many runs. */
const RUNS_FOR_WELCH = 2;

/**
 * Groups of unequal size must pass two tests. For the one on their members, a group is counted as a single session,
 * since its members may all behave alike. For the one on their means, a skewed count's mean depends on the size.
 */
function countUnequalRuns(
  sample: Sample,
  strata: readonly Group<PilotCell>[],
  difference: number,
  sd: number | undefined,
  count: (shifts: RankShift[]) => number | null,
): number | null {
  const members = strata.map(([baseline]) => listSessionValues(baseline));
  const pairs = strata.flatMap(([baseline, ...others]) =>
    others.map((other): Sizes => [countSessions(baseline), countSessions(other)]),
  );
  const sizes = sample.measure.kind === 'count' ? listGroups(pairs, String).map(([pair]) => pair) : [];
  const needed = [
    shiftRanks(sample, members, difference, sd, 1),
    ...sizes.map((pair) => shiftUnequalCounts(members, difference, pair)),
  ].map(count);
  return needed.every(isPresent) ? Math.max(...needed) + RUNS_FOR_WELCH : null;
}

export function planFollowUp(selection: Selection, order: FollowUpOrder): FollowUp {
  const primary = selection.studies[0]?.record.primary;
  const sample = observePilot(selection, order.measure ?? primary?.measure);
  const { measure, design, cycles } = sample;
  const { difference } = order;
  const [low, high] =
    measure.kind === 'time' ? [1, cycles + 1] : (measure.range ?? [0, measure.kind === 'binary' ? 1 : Infinity]);
  if (Math.abs(difference) > high - low)
    throw new InputError(
      `--difference: ${measure.key} runs from ${low} to ${high}, so it cannot differ by ${difference}.`,
    );

  const named = primary && isPrimaryMeasure(measure, primary) ? primary.factor : undefined;
  const isBank = design.unitNoun === 'stimulus';
  const factors = design.factors.filter(({ name }) => name !== ROLE);
  const compared = named ?? (isBank ? listFactors(design)[0]?.name : undefined);
  // Where the design rules a measure out it has no spread, which would shrink the plan.
  const cells = listCells(sample, compared).filter(
    ({ observations }) => !observations.every((each) => isRuledOut(sample, each)),
  );
  if (cells.length === 0)
    throw new InputError(`No agent of the pilot could show ${measure.key}, so there is nothing to plan from.`);
  const differences = findDifferences(sample, compared);
  const pairedSpread = differences && pooledSpread([differences.values]);
  const hasUnequalGroups =
    !isBank && !pairedSpread && haveUnequalGroups([cells.map(({ observations }) => observations)]);
  const spread =
    pairedSpread ??
    (measure.kind === 'binary' ? null : pooledSpread(cells.map(hasUnequalGroups ? listSessionValues : getValues)));
  const models = unique(sample.observations.map(({ runModel }) => runModel)).length;
  const column = design.columns.find(({ name }) => name === compared);
  const isOfModels = compared === MODEL && sample.models.length > 1;
  const between = isOfModels ? 'models' : column ? 'stimuli' : compared === ROLE ? 'roles' : 'conditions';
  const tested = factors.findIndex(({ name }) => name === compared);
  const levels = listFactors(design).find(({ name }) => name === compared)?.levels.length ?? 2;
  const tests = isOfModels ? (sample.models.length > 2 ? sample.models.length : 1) : levels - 1;
  const alpha = SIGNIFICANT / (order.tests ?? tests);
  // Cells are ordered by level, so the first of each stratum is its baseline.
  const findStrata = (factor: number): Group<PilotCell>[] =>
    listGroups(cells, (cell) => [
      cell.model,
      isOfModels ? cell.levels : isBank || factor < 0 || cell.levels.toSpliced(factor, 1),
    ]);
  // Unless it compares something else, a pilot of one condition is for a study that sets another beside it.
  const conditions = Math.max(
    between === 'conditions' ? 2 : 1,
    factors.reduce((product, factor) => product * factor.levels.length, 1),
  );
  const paraphrases = unique(design.subjects.map(({ log }) => findTurn(log.session.header))).length;
  const withValue = findShareWithValue(sample);
  const round = sumRound(sample, conditions, (run) => priceRun(run, sample));
  const pilotRuns = selection.studies[0]?.record.runs ?? 1;
  const countUnits = (sd: number | undefined, factor: number, strata: number): number | null => {
    if (!differences || !pairedSpread) {
      const count = (shifts: RankShift[]): number | null => countRuns(shifts, isBank ? 1 : strata, alpha);
      if (hasUnequalGroups) return countUnequalRuns(sample, findStrata(factor), difference, sd, count);
      const baselines = findStrata(factor).map(([first]) => first);
      return count(
        shiftRanks(sample, baselines.map(getValues), difference, sd, Math.min(...baselines.map(countSessions))),
      );
    }
    // A count or a share that moves brings noise of its own, which the pilot may not have.
    const added =
      measure.kind === 'count' || measure.kind === 'binary' ? Math.abs(difference) / differences.sessions : 0;
    const pairs = countPairs((sd ?? 0) ** 2 + added, difference, alpha);
    return pairs && (isBank ? pairs : pairs / (models * conditions));
  };
  const findSize = (sd: number | undefined, factor = tested, strata = isOfModels ? conditions : models): Size => {
    const least = countUnits(sd, factor, strata);
    if (least === null) {
      const most = isBank ? writeUnits(MOST_RUNS, 'stimulus') : `${plural(MOST_RUNS, 'run')} per cell`;
      throw new InputError(`--difference: ${difference} would take more than ${most}.`);
    }
    const units = Math.ceil(least / withValue / paraphrases) * paraphrases;
    const [runs, stimuli] = isBank ? [pilotRuns, units * (column ? levels : 1)] : [units, null];
    return { runs, stimuli, cost: round === null ? null : runs * (stimuli ?? 1) * round };
  };
  const size = findSize(spread?.upper);
  const perRound = sumRound(sample, conditions, ([first]) => first?.members.length ?? 1) ?? models * conditions;
  return {
    ...size,
    ...{ measure: measure.key, kind: measure.kind, difference, between, alpha, cycles },
    ...{ models, conditions, paraphrases, withValue, unit: design.unitNoun, isPaired: Boolean(pairedSpread) },
    hasUnequalGroups,
    sessions: Math.round(size.runs * (size.stimuli ?? 1) * perRound),
    pilot: new Set(cells.flatMap(({ observations }) => observations.map(({ unit }) => unit))).size,
    sd: spread?.sd ?? null,
    sdUpper: spread?.upper ?? (measure.kind === 'binary' ? SHARE_SD : null),
    ifSdIsRight: findSize(spread?.sd),
    mainEffects: (factors.length > 1 && !isBank && !pairedSpread ? factors : []).map(({ name, levels: own }, at) => ({
      factor: name,
      ...findSize(spread?.upper, at, (models * conditions) / own.length),
    })),
  };
}
