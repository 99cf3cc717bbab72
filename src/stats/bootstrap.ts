// A Bayesian bootstrap over units. Ordinary resampling never draws a pair of ratings that the sample lacks, so its
// intervals are far too narrow when a class is rare. Here every pair of levels is added as a pseudo-subject with a
// small weight.
import { unique } from './collections.js';
import { criticalT, gammaDraws, twoSidedP } from './distributions.js';
import { keptDraws } from './kept-draws.js';
import type { Random } from './random.js';
import { type Interval, intervalOfDraws, isPresent, tally } from './summary.js';

const RESAMPLES = 1000;
export const FEWEST_TO_RESAMPLE = 10;
/** Beyond this, resampling takes minutes for an interval of next to no width. */
export const MOST_TO_RESAMPLE = 20_000;
/** A scale with more levels is thinned to this many, evenly spaced. The pseudo-subjects' total weight stays the same. */
const MOST_LEVELS = 21;
/** Most pseudo-subjects weigh less than this in a draw, and passing over them saves most of its time. */
const NEGLIGIBLE = 1e-6;

/** How much each subject counts. */
export type Weights = Float32Array;

/** Figures over `n` subjects. */
export interface Statistic {
  n: number;
  at(weights: Weights): (number | null)[];
}

/** A row for each subject, with the ratings that it has. */
export type Rows = readonly (readonly number[])[];

/** A subject's ratings, and the unit that it was sampled with, such as its group or stimulus. */
export interface Subject {
  ratings: readonly number[];
  unit: unknown;
}

export interface Coefficient {
  value: number | null;
  ci: Interval | null;
  /** Subjects, and the independent units that they belong to. The interval rests on the units. */
  n: number;
  units: number;
}

export const NO_COEFFICIENT: Coefficient = { value: null, ci: null, n: 0, units: 0 };

export const countUnits = (subjects: readonly Subject[]): number => new Set(subjects.map(({ unit }) => unit)).size;

export function listValues({ n, at }: Statistic): (number | null)[] {
  return at(new Float32Array(n).fill(1));
}

function thinned(levels: readonly number[]): number[] {
  const ascending = levels.toSorted((a, b) => a - b);
  const count = Math.min(MOST_LEVELS, ascending.length);
  return Array.from(
    { length: count },
    (_, at) => ascending[Math.round((at * (ascending.length - 1)) / (count - 1))] ?? 0,
  );
}

/** For one draw after another, the weights of `n` units and then of the pseudo-subjects. They sum to `n`. */
function drawWeights(n: number, pseudoShapes: readonly number[], random: Random): Weights {
  const real = gammaDraws(random, 1);
  const pseudo = pseudoShapes.map((shape) => gammaDraws(random, shape));
  const size = n + pseudo.length;
  const weights = new Float32Array(RESAMPLES * size);
  for (let start = 0; start < weights.length; start += size) {
    let total = 0;
    for (let at = 0; at < size; at++) {
      const weight = at < n ? real() : (pseudo[at - n]?.() ?? 0);
      weights[start + at] = weight < NEGLIGIBLE ? 0 : weight;
      total += weight;
    }
    for (let at = start; at < start + size; at++) weights[at] = ((weights[at] ?? 0) * n) / total;
  }
  return weights;
}

/**
 * `levels` are all that a rater could have given. The figures come from the real subjects alone. The seed depends only
 * on the numbers of units and levels, so the same data give the same interval.
 */
export function bootstrap(
  statisticOf: (rows: Rows) => Statistic,
  subjects: readonly Subject[],
  levels: readonly number[],
): Coefficient[] {
  const rows = subjects.map(({ ratings }) => ratings);
  const real = statisticOf(rows);
  const places = new Map(unique(subjects.map(({ unit }) => unit)).map((unit, place) => [unit, place]));
  const [n, units, values] = [rows.length, places.size, listValues(real)];
  if (units < FEWEST_TO_RESAMPLE || n > MOST_TO_RESAMPLE || !values.some(isPresent))
    return values.map((value) => ({ value, ci: null, n, units }));

  const [used, raters] = [thinned(levels), Math.max(...rows.map(({ length }) => length))];
  const pseudo = used.flatMap((a) =>
    used.map((b) => Array.from({ length: raters }, (_, rater) => (rater < raters / 2 ? a : b))),
  );
  const padded = statisticOf([...rows, ...pseudo]);
  const shapesWith = (agreeing: number): number[] =>
    used.flatMap((a) => used.map((b) => (a === b ? agreeing : 0.5 / (used.length - 1)) / used.length));
  // Percentiles alone are too narrow for few units, as z is where t is needed.
  const tail = twoSidedP(criticalT(units - 1), Infinity) / 2;
  const unitPlaces = subjects.map(({ unit }) => places.get(unit));
  const intervalsOf = ({ n: size, at }: Statistic, shapes: readonly number[]): (Interval | null)[] => {
    const [purpose, drawn] = [`bootstrap ${units} ${shapes.length} ${shapes[0]}`, units + shapes.length];
    const all = keptDraws(purpose, (random) => drawWeights(units, shapes, random));
    const weights = new Float32Array(size);
    const draws = Array.from({ length: RESAMPLES }, (_, draw) => {
      const own = all.subarray(draw * drawn, (draw + 1) * drawn);
      if (units === n) return at(own);
      // The subjects of a unit share its weight, and a pseudo-subject stands for a unit of the average size.
      for (let row = 0; row < size; row++)
        weights[row] = row < n ? (own[unitPlaces[row] ?? 0] ?? 0) : ((own[row - n + units] ?? 0) * n) / units;
      return at(weights);
    });
    const drawsOf = (index: number): (number | null)[] => draws.map((figures) => figures[index] ?? null);
    return values.map((value, index) => (value === null ? null : intervalOfDraws(drawsOf(index), value, tail)));
  };
  const usual = intervalsOf(padded, shapesWith(1));
  // Pseudo-subjects know nothing of how the raters differ in leniency, and so can pull every draw to one side.
  const plain = intervalsOf(real, []);
  // Where one level has most of the ratings, pseudo-subjects that agree on the many others outweigh the real ones.
  const ratings = rows.flat();
  const isHeaped = used.length > 2 && [...tally(ratings).values()].some((count) => 3 * count >= 2 * ratings.length);
  const doubting = isHeaped ? intervalsOf(padded, shapesWith(0)) : [];
  return values.map((value, index) => {
    const ci = usual[index];
    if (!ci) return { value, ci: null, n, units };
    const [low, high] = plain[index] ?? ci;
    return { value, ci: [Math.min(ci[0], low, doubting[index]?.[0] ?? low), Math.max(ci[1], high)], n, units };
  });
}
