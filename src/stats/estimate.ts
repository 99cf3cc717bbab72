// Means and shares over sessions, with their 95% intervals.
import fQuantile from '@stdlib/stats-base-dists-f-quantile';
import { criticalT } from './distributions.js';
import { computeEffect } from './effect.js';
import { clamped, heapedEnd, type Interval, isPresent, mean, sum, variance, varies } from './summary.js';

/** Under this many sessions, the t interval is wide enough whatever the values' shape. */
const FEWEST_TO_SKEW = 5;

/** A mean over sessions. */
export interface Estimate {
  mean: number | null;
  /** Null for fewer than two values, and for identical ones that have no scale. */
  ci: Interval | null;
  n: number;
  missing: number;
  values: number[];
}

/** With a t interval. A null is a missing value. */
export function estimateMean(observed: readonly (number | null)[]): Estimate {
  const values = observed.filter(isPresent);
  const { estimate, ci } = computeEffect([{ weight: 1, values }]);
  return { mean: estimate, ci, n: values.length, missing: observed.length - values.length, values };
}

/** Where most values are `base` and the rest lie to one side of it, the t interval stops short on that side. */
function stretchedFrom(base: number, estimate: Estimate, [least, most]: Interval): Estimate {
  const { mean, ci, values } = estimate;
  if (mean === null || !ci || values.length < FEWEST_TO_SKEW) return estimate;
  // Distances from it are skewed and never negative, so their t interval is taken on the logarithm of their mean.
  const away = estimateMean(values.map((value) => Math.abs(value - base)));
  const distance = away.mean && away.ci ? away.mean * Math.exp((away.ci[1] - away.mean) / away.mean) : 0;
  return mean > base
    ? { ...estimate, ci: [ci[0], Math.max(ci[1], Math.min(most, base + distance))] }
    : { ...estimate, ci: [Math.min(ci[0], Math.max(least, base - distance)), ci[1]] };
}

/**
 * For ratings, which may be heaped at an end of their scale. A few of them can lie close together by chance, so their
 * spread is padded with one deviation of a sixth of the scale.
 */
export function estimateOnScale(observed: readonly (number | null)[], scale: Interval): Estimate {
  const values = observed.filter(isPresent);
  const [n, centre, [floor, ceiling]] = [values.length, mean(values), scale];
  const estimate = { mean: centre, ci: null, n, missing: observed.length - n, values };
  if (centre === null || n < 2) return estimate;
  if (!varies(values)) {
    // This share of sessions could have any other value, and still not have shown up.
    const unseen = 1 - 0.025 ** (1 / n);
    return { ...estimate, ci: [centre + unseen * (floor - centre), centre + unseen * (ceiling - centre)] };
  }
  const squares = (n - 1) * variance(values) + ((ceiling - floor) / 6) ** 2;
  const margin = criticalT(n) * Math.sqrt(squares / (n * (n - 1)));
  const padded = { ...estimate, ci: clamped([centre - margin, centre + margin], scale) };
  const end = heapedEnd(values, scale);
  return end ? stretchedFrom(end === 'floor' ? floor : ceiling, padded, scale) : padded;
}

/** For differences between ratings on one scale, which may be heaped at zero. */
export function estimateShift(observed: readonly (number | null)[], [floor, ceiling]: Interval): Estimate {
  const estimate = estimateMean(observed);
  const { values } = estimate;
  const isOneSided = values.every((value) => value >= 0) || values.every((value) => value <= 0);
  const isHeaped = isOneSided && heapedEnd(values, [0, 0]) !== null;
  return isHeaped ? stretchedFrom(0, estimate, [floor - ceiling, ceiling - floor]) : estimate;
}

/** The lower end of the Clopper–Pearson interval. Neither number needs to be whole. */
function findLeastShare(hits: number, n: number): number {
  const others = n - hits + 1;
  return hits < 1e-9 ? 0 : hits / (hits + others * fQuantile(0.975, 2 * others, 2 * hits));
}

/**
 * For a share of verdicts. Those on one unit tend to be right or wrong together, so this is Korn and Graubard's
 * interval: the Clopper–Pearson interval at the number of independent verdicts that they are worth.
 */
export function shareInterval(all: readonly { hits: number; of: number }[]): Interval | null {
  const units = all.filter(({ of }) => of > 0);
  const [count, verdicts] = [units.length, sum(units.map(({ of }) => of))];
  if (count < 2) return null;
  const share = sum(units.map(({ hits }) => hits)) / verdicts;
  const squares = sum(units.map(({ hits, of }) => (hits - share * of) ** 2));
  const spread = ((count / (count - 1)) * squares) / verdicts ** 2;
  const worth = squares < 1e-12 ? count : Math.min(verdicts, (share * (1 - share)) / spread);
  const n = Math.max(count, worth * (criticalT(Infinity) / criticalT(count - 1)) ** 2);
  return [findLeastShare(share * n, n), 1 - findLeastShare((1 - share) * n, n)];
}
