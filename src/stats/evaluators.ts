// Leniency and self-bias of evaluators on a scale. Only sessions that every evaluator rated are used.
import { computeEffect, type Effect, testEstimate } from './effect.js';
import { type Estimate, estimateShift } from './estimate.js';
import { type End, heapedEnd, type Interval, isPresent, mean, sum, varies } from './summary.js';

/** One model's sessions, each with a rating by every evaluator. */
export type Runs = readonly (readonly number[])[];

export interface SelfBias extends Pick<Estimate, 'mean' | 'ci'> {
  p: number | null;
  /** Set if a floor or ceiling effect limits these ratings, so that the figure cannot be read as a bias. */
  limitedBy: End | null;
}

export const average = (values: readonly number[]): number => mean(values) ?? 0;
const getColumn = (rows: Runs, column: number): number[] => rows.map((row) => row[column] ?? 0);

export function columnMeans(rows: Runs): number[] {
  return (rows[0] ?? []).map((_, column) => average(getColumn(rows, column)));
}

/** The evaluator's mean minus the grand mean, with an interval over sessions. */
export function leniency(models: readonly Runs[], evaluator: number, scale: Interval): Estimate {
  return estimateShift(
    models.flat().map((ratings) => (ratings[evaluator] ?? 0) - average(ratings)),
    scale,
  );
}

/** A test from the evaluator × model interaction in the other cells, which a real bias must exceed. */
function testOverCells(cells: Runs, bias: number): Effect | null {
  const evaluatorMeans = columnMeans(cells);
  const grand = average(evaluatorMeans);
  const residuals = cells.flatMap((row) =>
    row.map((cell, at) => cell - average(row) - (evaluatorMeans[at] ?? 0) + grand),
  );
  const interactions = (cells.length - 1) * (evaluatorMeans.length - 1);
  const [share, freedom] = [interactions / residuals.length, interactions - 1];
  const all = sum(residuals.map((residual) => residual ** 2));
  const others = all - share * bias ** 2;
  if (others <= 1e-12 * Math.max(1, all)) return null;
  return testEstimate(bias, Math.sqrt(others / (freedom * share)), freedom);
}

/**
 * Ratings that are heaped at an end cannot move past it, and nor can a self-rating that would be expected beyond it.
 * A bias is measured against every other evaluator and model, so a heap in any of theirs bends it too.
 */
function computeLimit(
  models: readonly Runs[],
  model: number,
  evaluator: number,
  bias: number,
  scale: Interval,
): End | null {
  const own = models[model] ?? [];
  const expected = average(getColumn(own, evaluator)) - bias;
  const beyond = (end: number): boolean => varies([end, expected]);
  if (expected < scale[0] && beyond(scale[0])) return 'floor';
  if (expected > scale[1] && beyond(scale[1])) return 'ceiling';
  const sessions = models.flat();
  const heaps = [
    getColumn(own, evaluator),
    ...(sessions[0] ?? []).map((_, column) => getColumn(sessions, column)),
    ...models.map((runs) => runs.flat()),
  ];
  return heaps.map((ratings) => heapedEnd(ratings, scale)).find(isPresent) ?? null;
}

/**
 * How far the evaluator is above the others on its own sessions, less how far it is above them on the other models'.
 * The interval is the wider of those over cells and over sessions. Two models and two evaluators give none, since
 * their one interaction is the bias.
 */
export function selfBias(models: readonly Runs[], model: number, evaluator: number, scale: Interval): SelfBias {
  const evaluators = models[0]?.[0]?.length ?? 0;
  if (models.length < 2 || evaluators < 2) return { mean: null, ci: null, p: null, limitedBy: null };
  const aboveOthers = (ratings: readonly number[]): number => {
    const own = ratings[evaluator] ?? 0;
    return own - (sum(ratings) - own) / (evaluators - 1);
  };
  const overSessions = computeEffect(
    models.map((runs, index) => ({
      weight: index === model ? 1 : -1 / (models.length - 1),
      values: runs.map(aboveOthers),
    })),
  );
  const bias = overSessions.estimate ?? 0;
  const tests = models.length * evaluators > 4 ? [testOverCells(models.map(columnMeans), bias), overSessions] : [];
  const [ci = null] = tests.flatMap((test) => (test?.ci ? [test.ci] : [])).sort(([a], [b]) => a - b);
  const p = ci && Math.max(...tests.map((test) => test?.p ?? 0));
  return { mean: bias, ci, p, limitedBy: computeLimit(models, model, evaluator, bias, scale) };
}

/**
 * Each bias also lowers what the others' are measured against. If `k` models share one, it reads this many times too
 * large.
 */
export function sharedBiasFactor(k: number, models: number, evaluators: number): number {
  return 1 + (k - 1) / ((models - 1) * (evaluators - 1));
}
