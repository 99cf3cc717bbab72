// Krippendorff's alpha: one minus the observed over the expected disagreement.
import type { Rows, Statistic, Weights } from './bootstrap.js';
import { dot, Units } from './units.js';

export const LEVELS = ['nominal', 'ordinal', 'interval'] as const;
export type MeasurementLevel = (typeof LEVELS)[number];

/** The ordinal distance between two values is the interval distance between their midranks. */
function midranks(totals: Float64Array): Float64Array {
  let below = 0;
  return totals.map((total) => {
    below += total;
    return below - total / 2;
  });
}

/** The variance within subjects, each counting by its number of ratings, over the variance of all ratings. */
function varianceRatio(
  { codes, times, starts }: Units,
  weights: Weights,
  totals: Float64Array,
  places: Float64Array,
): number {
  let within = 0;
  let size = 0;
  for (let subject = 0; subject < weights.length; subject++) {
    const weight = weights[subject] ?? 0;
    if (weight === 0) continue;
    const start = starts[subject] ?? 0;
    const end = starts[subject + 1] ?? 0;
    const origin = places[codes[start] ?? 0] ?? 0;
    let count = times[start] ?? 0;
    let total = 0;
    let squares = 0;
    for (let at = start + 1; at < end; at++) {
      const offset = (places[codes[at] ?? 0] ?? 0) - origin;
      const often = times[at] ?? 0;
      count += often;
      total += often * offset;
      squares += often * offset * offset;
    }
    within += (weight * (count * squares - total * total)) / (count - 1);
    size += weight * count;
  }
  const centre = dot(totals, places) / size;
  const overall = totals.reduce((sum, total, code) => sum + total * ((places[code] ?? 0) - centre) ** 2, 0);
  return within / size / (overall / (size - 1));
}

/** Every subject has at least two ratings. */
export function krippendorffAlpha(pairable: Rows, level: MeasurementLevel): Statistic {
  const units = new Units(pairable);
  const sizes = Float64Array.from(pairable, ({ length }) => length);
  const mismatches = sizes.map((size, subject) => size * (1 - (units.agreement[subject] ?? 0)));
  return {
    n: pairable.length,
    at(weights) {
      const totals = units.totals(weights);
      const size = dot(weights, sizes);
      const unequalPairs = size * size - dot(totals, totals);
      if (pairable.length < 2 || unequalPairs === 0) return [null];
      if (level === 'nominal') return [1 - (dot(weights, mismatches) * (size - 1)) / unequalPairs];
      return [1 - varianceRatio(units, weights, totals, level === 'ordinal' ? midranks(totals) : units.distinct)];
    },
  };
}
