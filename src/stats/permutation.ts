// Two conditions compared by shuffling sessions within each model, so that differences between models cost no power.
// The difference is divided by its standard error, or a small and noisy group would pass for an effect.
import { type Effect, effectOf, type Outcome, type WeightedCell } from './effect.js';
import type { Test } from './holm.js';
import { keptDraws } from './kept-draws.js';
import type { Random } from './random.js';
import { type Interval, mean, sum, sumOfSquares, varies } from './summary.js';

/** With more arrangements than this, this many are sampled. */
export const SAMPLED = 9999;

/** One model's values under the two conditions. */
export interface Stratum {
  model: string;
  a: readonly number[];
  b: readonly number[];
}

/** `p` is two-sided, and null when no model can be tested or none of those varies. */
export interface Contrast extends Test {
  /** Means of the models' means. */
  a: number | null;
  b: number | null;
  /** `b` minus `a`. */
  difference: number | null;
  ci: Interval | null;
  isExact: boolean;
  /** Whether some model has at least twice the sessions on one side, so that a difference in skew can pass for one in mean. */
  isUneven: boolean;
  models: number;
  /** Models that a group of one session keeps out of the test. Where there is a `p`, they are in no figure. */
  loneModels: string[];
  n: [a: number, b: number];
}

type Sizes = readonly (readonly [a: number, b: number])[];

/** For each arrangement, the sum of the models' differences, and the square of its standard error. */
interface Arranged {
  differences: Float64Array;
  errors: Float64Array;
}

function arrangements(sizes: Sizes): number {
  let count = 1;
  for (const [a, b] of sizes) for (let taken = 1; taken <= b; taken++) count = (count * (a + taken)) / taken;
  return Math.round(count);
}

/** The least p that any data could give. Where all groups are equal in size, each arrangement has a mirror image. */
export function smallestP(sizes: Sizes): number {
  const exact = (sizes.every(([a, b]) => a === b) ? 2 : 1) / arrangements(sizes);
  return Math.min(1, Math.max(exact, 1 / (SAMPLED + 1)));
}

/** Every subset of `size` indices, end to end. */
function allSubsets(count: number, size: number): Uint16Array {
  const subsets: number[] = [];
  const extend = (chosen: readonly number[], from: number): void => {
    if (chosen.length === size) subsets.push(...chosen);
    else for (let next = from; next <= count - size + chosen.length; next++) extend([...chosen, next], next + 1);
  };
  extend([], 0);
  return Uint16Array.from(subsets);
}

/** `SAMPLED` subsets of `size` indices, end to end. */
function drawSubsets(count: number, size: number, random: Random): Uint16Array {
  const order = Uint16Array.from({ length: count }, (_, index) => index);
  const subsets = new Uint16Array(SAMPLED * size);
  for (let index = 0; index < subsets.length; index++) {
    const place = index % size;
    const other = place + random(count - place);
    const chosen = order[other] ?? 0;
    order[other] = order[place] ?? 0;
    order[place] = chosen;
    subsets[index] = chosen;
  }
  return subsets;
}

function centred({ a, b }: Stratum): Float64Array {
  const centre = mean([...a, ...b]) ?? 0;
  return Float64Array.from([...a, ...b], (value) => value - centre);
}

/** Only the smaller group is chosen, and the other is what is left. */
function arrange(stratum: Stratum, place: number, isExact: boolean): Arranged {
  const values = centred(stratum);
  const [count, size] = [values.length, Math.min(stratum.a.length, stratum.b.length)];
  const subsets = isExact
    ? keptDraws(`subsets ${count} ${size}`, () => allSubsets(count, size))
    : keptDraws(`permutation ${place} ${count} ${size}`, (random) => drawSubsets(count, size, random));
  const [rest, allSquares] = [count - size, sumOfSquares(values)];
  const scale = (size === stratum.b.length ? 1 : -1) * (1 / size + 1 / rest);
  const [differences, errors] = [new Float64Array(subsets.length / size), new Float64Array(subsets.length / size)];
  for (let each = 0; each < differences.length; each++) {
    let total = 0;
    let squares = 0;
    for (let index = each * size; index < (each + 1) * size; index++) {
      const value = values[subsets[index] ?? 0] ?? 0;
      total += value;
      squares += value * value;
    }
    differences[each] = scale * total;
    errors[each] =
      (squares - (total * total) / size) / (size * (size - 1)) +
      (allSquares - squares - (total * total) / rest) / (rest * (rest - 1));
  }
  return { differences, errors };
}

/** Every pairing of two models' arrangements, or where they are sampled, each with its opposite number. */
function joined(first: Arranged, second: Arranged, isExact: boolean): Arranged {
  const add = (x: Float64Array, y: Float64Array): Float64Array => {
    const totals = new Float64Array(isExact ? x.length * y.length : x.length);
    for (let at = 0; at < totals.length; at++) {
      totals[at] = isExact
        ? (x[at % x.length] ?? 0) + (y[Math.floor(at / x.length)] ?? 0)
        : (x[at] ?? 0) + (y[at] ?? 0);
    }
    return totals;
  };
  return { differences: add(first.differences, second.differences), errors: add(first.errors, second.errors) };
}

function cellsOf(strata: readonly Stratum[], side: 'a' | 'b', weight: number): WeightedCell[] {
  return strata.map((stratum) => ({ weight, values: stratum[side] }));
}

const hasLoneSession = ({ a, b }: Stratum): boolean => a.length === 1 || b.length === 1;

/** The effect that it is given is the sum of the models' differences. */
function permutationP(strata: readonly Stratum[], { estimate, se }: Effect, isExact: boolean): number {
  // Equal figures differ in their last digits when they are added up in another order.
  const squares = sum(strata.map((stratum) => sumOfSquares(centred(stratum))));
  const [noDifference, noError] = [1e-10 * Math.sqrt(squares), 1e-13 * squares];
  const observed = Math.abs(estimate ?? 0) * (1 - 1e-9);
  if (observed <= noDifference) return 1;

  const isPlain = strata.some(hasLoneSession);
  const { differences, errors } = strata
    .map((stratum, place) => arrange(stratum, place, isExact))
    .reduce((sofar, next) => joined(sofar, next, isExact));
  // T is compared without dividing, since a standard error may be zero.
  const errorPerSquare = ((se ?? 0) / observed) ** 2;
  let count = 0;
  for (let each = 0; each < differences.length; each++) {
    const difference = Math.abs(differences[each] ?? 0);
    const isAsExtreme = isPlain
      ? difference >= observed
      : difference > noDifference && (errors[each] ?? 0) - noError <= errorPerSquare * difference * difference;
    if (isAsExtreme) count++;
  }
  return isExact ? count / differences.length : (count + 1) / (SAMPLED + 1);
}

/** A contrast without a test, for a figure that only describes. Models weigh equally; one that lacks a side is left out. */
export function differenceOf(models: readonly Stratum[], outcome: Outcome = 'numeric'): Contrast {
  const strata = pairedOf(models);
  const weight = 1 / strata.length;
  const { estimate, ci } = effectOf([...cellsOf(strata, 'b', weight), ...cellsOf(strata, 'a', -weight)], outcome);
  return {
    a: mean(strata.flatMap(({ a }) => mean(a) ?? [])),
    b: mean(strata.flatMap(({ b }) => mean(b) ?? [])),
    difference: estimate,
    ci,
    p: null,
    smallestP: null,
    isExact: arrangements(sizesOf(strata)) <= SAMPLED + 1,
    isUneven: sizesOf(strata).some(([a, b]) => Math.max(a, b) >= 2 * Math.min(a, b)),
    models: strata.length,
    loneModels: [],
    n: [sum(strata.map(({ a }) => a.length)), sum(strata.map(({ b }) => b.length))],
  };
}

const pairedOf = (models: readonly Stratum[]): Stratum[] => models.filter(({ a, b }) => a.length > 0 && b.length > 0);
const sizesOf = (strata: readonly Stratum[]): Sizes => strata.map(({ a, b }) => [a.length, b.length]);

const areEqual = (strata: readonly Stratum[]): boolean => strata.every(({ a, b }) => a.length === b.length);
const anyVaries = (strata: readonly Stratum[]): boolean => strata.some(({ a, b }) => varies([...a, ...b]));

/**
 * One session shows no spread, so nothing tells an effect from a noisy condition, and there is no standard error to
 * divide by. The plain difference is a fair test only where every model's groups are equal in size.
 */
function testableOf(strata: readonly Stratum[]): Stratum[] {
  const fair = strata.filter((stratum) => !hasLoneSession(stratum) || areEqual([stratum]));
  return areEqual(fair) ? fair : fair.filter((stratum) => !hasLoneSession(stratum));
}

export function contrastOf(models: readonly Stratum[], outcome: Outcome = 'numeric'): Contrast {
  const paired = pairedOf(models);
  const strata = testableOf(paired);
  const loneModels = anyVaries(paired) ? paired.filter((each) => !strata.includes(each)).map(({ model }) => model) : [];
  const limits = { loneModels, smallestP: strata.length > 0 ? smallestP(sizesOf(strata)) : null };
  if (!anyVaries(strata)) return { ...differenceOf(paired, outcome), ...limits };

  const described = differenceOf(strata, outcome);
  const summed = effectOf([...cellsOf(strata, 'b', 1), ...cellsOf(strata, 'a', -1)]);
  // With few arrangements, shuffling unequal groups still rejects too often when their spreads differ.
  const welchP = areEqual(strata) ? 0 : (summed.p ?? 0);
  return { ...described, ...limits, p: Math.max(permutationP(strata, summed, described.isExact), welchP) };
}
