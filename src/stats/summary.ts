// Descriptive statistics: means, variances, quantiles and frequencies.
export type Interval = [low: number, high: number];

export function isPresent<T>(value: T | null | undefined): value is T {
  return value !== null && value !== undefined;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function sumOfSquares(values: Iterable<number>): number {
  return sum(Array.from(values, (value) => value * value));
}

export function mean(values: readonly number[]): number | null {
  return ratio(sum(values), values.length);
}

export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** Divides by one less than their number. */
export function variance(values: readonly number[]): number {
  const centre = mean(values) ?? 0;
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/** Interpolates between neighbours, as R and NumPy do by default. */
function quantileOfSorted(sorted: Float64Array, share: number): number | null {
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below === undefined || above === undefined ? null : below + (above - below) * (place % 1);
}

export function quantile(values: readonly number[], share: number): number | null {
  return quantileOfSorted(Float64Array.from(values).sort(), share);
}

/**
 * All `draws` but a `tail` at each end, stretched to include the estimate. It is null if it has no width or no lower end.
 * A null draw is a ratio whose divisor has reached zero, and so lies below all the rest.
 */
export function intervalOfDraws(draws: readonly (number | null)[], estimate: number, tail = 0.025): Interval | null {
  const sorted = new Float64Array(draws.map((draw) => draw ?? -Infinity)).sort();
  const [low = estimate, high = estimate] = [tail, 1 - tail].map(
    (share) => quantileOfSorted(sorted, share) ?? estimate,
  );
  return Number.isFinite(low) && varies([low, high]) ? [Math.min(low, estimate), Math.max(high, estimate)] : null;
}

export function clamped([low, high]: Interval, [least, most]: Interval): Interval {
  return [Math.max(low, least), Math.min(high, most)];
}

export type End = 'floor' | 'ceiling';

/** The end of a scale at which at least this share of the values lie, if there is one. */
export function heapedEnd(values: readonly number[], [floor, ceiling]: Interval, share = 1 / 2): End | null {
  const isHeap = (end: number): boolean => values.filter((value) => value === end).length >= share * values.length;
  return isHeap(floor) ? 'floor' : isHeap(ceiling) ? 'ceiling' : null;
}

/** Whether values differ by more than rounding: thirds that were summed in another order do not. */
export function varies(values: readonly number[]): boolean {
  const [first = 0] = values;
  return values.some((value) => Math.abs(value - first) > 1e-12 * Math.max(1, Math.abs(first)));
}

export function tally<T>(values: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** The most frequent values. There are several in a tie, and none if `values` is empty. */
export function modes<T>(values: Iterable<T>): T[] {
  const counts = tally(values);
  const most = Math.max(...counts.values());
  return [...counts].filter(([, count]) => count === most).map(([value]) => value);
}

/** The one most frequent value, or null in a tie. */
export function plurality<T>(values: Iterable<T>): T | null {
  const [winner = null, ...tied] = modes(values);
  return tied.length > 0 ? null : winner;
}
