// The six intraclass correlations of Shrout and Fleiss, on subjects that every rater rated.
import type { Rows, Statistic, Weights } from './bootstrap.js';
import { CHI_SQUARE_DRAWS, varianceFactors } from './distributions.js';
import { type Interval, intervalOfDraws, mean, sum } from './summary.js';

export const ICC_FORMS = ['1,1', '2,1', '3,1', '1,k', '2,k', '3,k'] as const;
export type IccForm = (typeof ICC_FORMS)[number];

/** These forms treat the raters as a random sample. Resampling only the subjects would make their intervals too narrow. */
export const drawsRaters = (form: IccForm): boolean => form.startsWith('2');

interface MeanSquares {
  n: number;
  subjects: number;
  raters: number;
  within: number;
  error: number;
}

/** Differences of sums leave a trace of rounding where the true answer is zero. */
const ROUNDING = 1e-11;

function computeMeanSquares(table: Rows): (weights: Weights) => MeanSquares {
  const k = table[0]?.length ?? 0;
  const origin = table[0]?.[0] ?? 0;
  const rows = table.map((row) => {
    const ratings = row.map((rating) => rating - origin);
    const centre = mean(ratings) ?? 0;
    const deviations = ratings.map((rating) => rating - centre);
    return { centre, deviations, squares: sum(deviations.map((deviation) => deviation ** 2)) };
  });
  return (weights) => {
    const raterTotals = new Float64Array(k);
    let [n, total, squares, within] = [0, 0, 0, 0];
    rows.forEach((row, subject) => {
      const weight = weights[subject];
      if (!weight) return;
      n += weight;
      total += weight * row.centre;
      squares += weight * row.centre ** 2;
      within += weight * row.squares;
      for (let rater = 0; rater < k; rater++) {
        raterTotals[rater] = (raterTotals[rater] ?? 0) + weight * (row.deviations[rater] ?? 0);
      }
    });
    const settle = (value: number): number => (value > ROUNDING * (k * squares + within) ? value : 0);
    const raters = sum(raterTotals.map((each) => each ** 2)) / n;
    return {
      n,
      subjects: settle(k * (squares - total ** 2 / n)) / (n - 1),
      raters: settle(raters) / (k - 1),
      within: settle(within) / (n * (k - 1)),
      error: settle(within - raters) / ((n - 1) * (k - 1)),
    };
  };
}

/** In the order of `ICC_FORMS`. A form is undefined where the variance that it divides by is not positive. */
function computeForms({ n, subjects, raters, within, error }: MeanSquares, k: number): (number | null)[] {
  const over = (noise: number, total: number): number | null =>
    total > ROUNDING * (subjects + within) ? (subjects - noise) / total : null;
  return [
    over(within, subjects + (k - 1) * within),
    over(error, subjects + (k - 1) * error + (k * (raters - error)) / n),
    over(error, subjects + (k - 1) * error),
    over(within, subjects),
    over(error, subjects + (raters - error) / n),
    over(error, subjects),
  ];
}

export function intraclassCorrelations(table: Rows): Statistic {
  const [n, k] = [table.length, table[0]?.length ?? 0];
  const meanSquares = computeMeanSquares(table);
  return { n, at: (weights) => (n < 2 || k < 2 ? ICC_FORMS.map(() => null) : computeForms(meanSquares(weights), k)) };
}

/** For the forms that draw raters, and null for the rest: from draws of the mean squares, if ratings are normal. */
export function iccDrawnIntervals(table: Rows, units: number): (Interval | null)[] {
  const [n, k] = [table.length, table[0]?.length ?? 0];
  const squares = computeMeanSquares(table)(new Float32Array(n).fill(1));
  if (units < 2 || k < 2 || squares.subjects === 0 || squares.error === 0) return ICC_FORMS.map(() => null);

  const [subjects, raters, error] = [units - 1, k - 1, (units - 1) * (k - 1)].map((freedom, source) =>
    varianceFactors(source, freedom),
  );
  const draws = Array.from({ length: CHI_SQUARE_DRAWS }, (_, draw) =>
    computeForms(
      {
        n,
        within: squares.within,
        subjects: squares.subjects * (subjects?.[draw] ?? 1),
        raters: squares.raters * (raters?.[draw] ?? 1),
        error: squares.error * (error?.[draw] ?? 1),
      },
      k,
    ),
  );
  return computeForms(squares, k).map((value, form) =>
    value !== null && drawsRaters(ICC_FORMS[form] as IccForm)
      ? intervalOfDraws(
          draws.map((forms) => forms[form] ?? null),
          value,
        )
      : null,
  );
}
