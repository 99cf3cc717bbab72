// Sizes and prices a follow-up of a pilot.
import { sessionCost } from '../session/session.js';
import { groupsOf, unique } from '../stats/collections.js';
import { SIGNIFICANT } from '../stats/holm.js';
import { BINARY_SD, type Goal, MOST_RUNS, pooledSpread, runsFor } from '../stats/planning.js';
import { isPresent, mean, sum } from '../stats/summary.js';
import { plural } from '../text/format.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { isPrimaryMeasure, MODEL, primaryOf } from './effects/primary.js';
import { isRuledOut, type Sample, samplesOf, valuesIn } from './effects/sample.js';
import { isNamed, stemOf } from './measures/measure.js';
import { reachOf } from './metrics.js';
import type { Selection, Subject } from './selection.js';

export interface FollowUpOrder {
  /** The pilot's primary measure, unless given. */
  measure?: string;
  difference: number;
  /** How many tests Holm's correction will span. */
  tests?: number;
}

interface Size {
  /** For each model and condition. */
  runs: number;
  /** USD; null when some of the pilot's cost is unknown. */
  cost: number | null;
}

export interface FollowUp extends Size {
  measure: string;
  difference: number;
  /** What the difference is between. */
  between: 'conditions' | 'models';
  alpha: number;
  cycles: number;
  models: number;
  conditions: number;
  /** Runs are a multiple of it. */
  paraphrases: number;
  /** The sessions that the spread is from. */
  pilot: number;
  /** The share of finished sessions that gave a value. Runs are raised to make up for the rest. */
  withValue: number;
  /** Null for a share, which is planned for the most that it can vary. */
  sd: number | null;
  sdUpper: number;
  ifSdIsRight: Size;
  /** A main effect is averaged over the other factors, and so needs fewer runs than two conditions do. */
  mainEffects: (Size & { factor: string })[];
}

function sampleFor(selection: Selection, name: string | undefined): Sample {
  const samples = samplesOf(selection);
  const [first] = samples;
  if (!first) throw new InputError('A plan needs a pilot with finished sessions.');
  const wanted = name ?? primaryOf(first)?.measure;
  const names = unique(samples.map(({ measure }) => measure.key));
  if (wanted === undefined) throw new InputError(`--measure is needed. ${suggest('', names)}`);
  const sample = samples.find(({ measure }) => isNamed(measure, wanted));
  if (!sample) throw new InputError(`--measure: the pilot has no values of "${wanted}". ${suggest(wanted, names)}`);
  return sample;
}

/** With the verdicts that the measure needs. */
function costOf({ log, verdicts }: Subject, { measure }: Sample): number | null {
  const needed =
    measure.source === 'rating' ? verdicts.filter(({ rubric }) => stemOf({ key: rubric }) === stemOf(measure)) : [];
  const costs = [sessionCost(log.session), ...needed.flatMap(({ answers }) => answers.map(({ cost }) => cost))];
  return costs.every(isPresent) ? sum(costs) : null;
}

/** Of one run in every cell. A cell that the pilot lacks is taken to cost what that model's others do. */
function costOfARound(sample: Sample, conditions: number): number | null {
  const finished = sample.design.subjects.filter((subject) => reachOf(subject) > 0);
  const whole = finished.filter((subject) => reachOf(subject) >= sample.cycles);
  const models = sample.models.map((model) => {
    const cells = groupsOf(
      whole.filter((each) => each.model === model),
      ({ condition }) => condition,
    ).map((runs) => runs.map((each) => costOf(each, sample)));
    const means = cells.map((costs) => (costs.every(isPresent) ? mean(costs) : null));
    return means.every(isPresent) ? mean(means) : null;
  });
  return models.every(isPresent) ? conditions * sum(models) : null;
}

/** A run may give no value, as when it never uses a tool. One that was merely left unrated does not count. */
function shareWithValue({ design, measure, cells, cycles }: Sample): number {
  const valued = new Set(cells.flatMap(({ observations }) => observations.map(({ subject }) => subject)));
  const asked = design.subjects.filter((each) => measure.reachOf(each) >= cycles && (measure.isFree?.(each) ?? true));
  return measure.source === 'rating' ? 1 : mean(asked.map((each) => Number(valued.has(each)))) || 1;
}

export function planFollowUp(selection: Selection, order: FollowUpOrder): FollowUp {
  const sample = sampleFor(selection, order.measure);
  const { measure, design, cycles } = sample;
  // Where the design rules a measure out it has no spread, which would shrink the plan.
  const cells = sample.cells.filter(({ observations }) => !observations.every((each) => isRuledOut(measure, each)));
  const { difference } = order;
  const isShare = measure.kind === 'binary';
  const [low, high] = measure.kind === 'time' ? [1, cycles] : (measure.range ?? [0, Infinity]);
  if (Math.abs(difference) > high - low) {
    throw new InputError(
      `--difference: ${measure.key} runs from ${low} to ${high}, so it cannot differ by ${difference}.`,
    );
  }
  const spread = isShare ? undefined : pooledSpread(cells.map(valuesIn));
  if (spread === null) {
    throw new InputError(
      `${measure.key} varies within no cell of the pilot, so it gives no plan. That takes two runs of one model and condition that differ.`,
    );
  }

  const compared = isPrimaryMeasure(sample) ? primaryOf(sample)?.factor : undefined;
  const tested = design.factors.find(({ name }) => name === compared);
  const alpha = SIGNIFICANT / (order.tests ?? (tested ? tested.levels.length - 1 : 1));
  const models = sample.models.length;
  const between = compared === MODEL && models > 1 ? 'models' : 'conditions';
  // Unless it compares models, a pilot of one condition is for a study that sets another beside it.
  const conditions = Math.max(
    between === 'models' ? 1 : 2,
    design.factors.reduce((product, { levels }) => product * levels.length, 1),
  );
  const paraphrases = unique(design.subjects.map(({ log }) => log.session.header.paraphrase)).length;
  const pairs = between === 'models' ? conditions : models;
  const withValue = shareWithValue(sample);
  const round = costOfARound(sample, conditions);
  const sizeFor = (sd: number, over: Goal['pairs'] = pairs): Size => {
    const least = runsFor(sd, { difference, pairs: over, alpha });
    if (least === null)
      throw new InputError(`--difference: ${difference} would take more than ${plural(MOST_RUNS, 'run')} per cell.`);
    const runs = Math.ceil(least / withValue / paraphrases) * paraphrases;
    return { runs, cost: round === null ? null : runs * round };
  };
  const sdUpper = spread?.upper ?? BINARY_SD;
  return {
    ...sizeFor(sdUpper),
    ...{ measure: measure.key, difference, between, alpha, cycles, models, conditions, paraphrases, withValue },
    ...{ pilot: sum(cells.map(({ observations }) => observations.length)), sd: spread?.sd ?? null, sdUpper },
    ifSdIsRight: sizeFor(spread?.sd ?? BINARY_SD),
    mainEffects: (design.factors.length > 1 ? design.factors : []).map(({ name, levels }) => ({
      factor: name,
      ...sizeFor(sdUpper, (models * conditions) / levels.length),
    })),
  };
}
