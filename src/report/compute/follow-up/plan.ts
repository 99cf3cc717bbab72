// Works out how large a follow-up of a pilot study must be, and what it would cost.
import { ROLE } from '../../../session/group.js';
import { findTurn } from '../../../session/stimulus.js';
import { type Group, listGroups, unique } from '../../../stats/collections.js';
import { SIGNIFICANT } from '../../../stats/holm.js';
import { countPairs, countRuns, MOST_RUNS, pooledSpread, type RankShift } from '../../../stats/planning.js';
import { MODEL } from '../../../study/planning/primary.js';
import { plural } from '../../../text/format.js';
import { InputError } from '../../../text/input-error.js';
import { haveUnequalGroups } from '../comparisons/unequal-groups.js';
import { isPrimaryMeasure } from '../measures/measure.js';
import { listFactors } from '../observations/design.js';
import { getValues, isRuledOut, type Sample } from '../observations/table.js';
import { writeUnits } from '../observations/units.js';
import type { Selection } from '../selection/selection.js';
import {
  countSessions,
  findDifferences,
  findShareWithValue,
  listCells,
  listSessionValues,
  observePilot,
  type PilotCell,
} from './pilot.js';
import { priceRun, sumRound } from './rounds.js';
import { countUnequalRuns, shiftRanks } from './shifts.js';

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
  isPaired: boolean;
  /** Whether groups differ in size, so that a second test must agree. */
  hasUnequalGroups: boolean;
  /** In the whole follow-up. */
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
