// Estimates a weighted sum of the means of independent cells, such as a mean, a difference, or a difference of
// differences.
import { criticalT, twoSidedP } from './distributions.js';
import { clamped, type Interval, mean, sum, variance, varies } from './summary.js';

/** One value for each session. */
export interface WeightedCell {
  weight: number;
  values: readonly number[];
}

/** A binary outcome is 0 or 1 in every session. */
export type Outcome = 'numeric' | 'binary';

/** There is only an estimate if a cell has one session or no cell varies. Everything is null if a cell is empty. */
export interface Effect {
  estimate: number | null;
  se: number | null;
  /** Welch's degrees of freedom; infinite for a binary outcome. */
  freedom: number | null;
  ci: Interval | null;
  p: number | null;
}

const NO_EFFECT: Effect = { estimate: null, se: null, freedom: null, ci: null, p: null };

/** Adds two yeses and two noes, spread over the cells, so that a few identical answers still have some variance. */
function binaryVariance(values: readonly number[], cells: number): number {
  const [n, added] = [values.length, 2 / cells];
  const share = (sum(values) + added) / (n + 2 * added);
  return (share * (1 - share) * n) / (n - 1);
}

export function testEstimate(
  estimate: number,
  se: number,
  freedom: number,
  limits: Interval = [-Infinity, Infinity],
): Effect {
  const margin = criticalT(freedom) * se;
  const ci = clamped([estimate - margin, estimate + margin], limits);
  return { estimate, se, freedom, ci, p: twoSidedP(estimate / se, freedom) };
}

/** With a `scale`, some variance is added to the cells' own, because a few ratings often all lie at one end. */
export function computeEffect(cells: readonly WeightedCell[], outcome: Outcome = 'numeric', scale?: Interval): Effect {
  if (cells.length === 0 || cells.some(({ values }) => values.length === 0)) return NO_EFFECT;
  const estimate = sum(cells.map(({ weight, values }) => weight * (mean(values) ?? 0)));
  const isBinary = outcome === 'binary';
  const addedSquares = scale ? (2 * ((scale[1] - scale[0]) / 6) ** 2) / cells.length : 0;
  const spreadOf = (values: readonly number[]): number =>
    isBinary ? binaryVariance(values, cells.length) : variance(values) + addedSquares / (values.length - 1);
  const hasSpread = isBinary || addedSquares > 0 || cells.some(({ values }) => varies(values));
  if (!hasSpread || cells.some(({ values }) => values.length < 2)) return { ...NO_EFFECT, estimate };

  const errors = cells.map(({ weight, values }) => ({
    squared: (weight ** 2 * spreadOf(values)) / values.length,
    freedom: values.length - 1,
  }));
  const squared = sum(errors.map((error) => error.squared));
  const welch = 1 / sum(errors.map((error) => (error.squared / squared) ** 2 / error.freedom));
  const freedom = isBinary ? Infinity : cells.length === 1 ? Math.round(welch) : welch;
  const total = (pick: typeof Math.min): number => sum(cells.map(({ weight }) => pick(0, weight)));
  const width = isBinary ? 1 : scale && scale[1] - scale[0];
  return testEstimate(
    estimate,
    Math.sqrt(squared),
    freedom,
    width ? [width * total(Math.min), width * total(Math.max)] : undefined,
  );
}

/** From each model's differences within pairs. A binary outcome adds one pair each way, for the spread only. */
export function pairedEffect(models: readonly (readonly number[])[], outcome: Outcome = 'numeric'): Effect {
  const weight = 1 / models.length;
  const plain = computeEffect(models.map((values) => ({ weight, values })));
  if (outcome === 'numeric' || plain.estimate === null || models.some(({ length }) => length < 2)) return plain;
  const squared = sum(models.map((values) => (weight ** 2 * variance([...values, 1, -1])) / values.length));
  return testEstimate(plain.estimate, Math.sqrt(squared), Infinity, [-1, 1]);
}
