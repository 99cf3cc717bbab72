// Works out every agreement coefficient that suits a table of ratings.
import { krippendorffAlpha, type MeasurementLevel } from './alpha.js';
import { bootstrap, type Coefficient, countUnits, NO_COEFFICIENT, type Subject } from './bootstrap.js';
import { drawsRaters, ICC_FORMS, type IccForm, iccDrawnIntervals, intraclassCorrelations } from './icc.js';
import { cohenKappa, fleissKappa } from './kappa.js';
import { type End, heapedEnd, isPresent } from './summary.js';

/** A row for each subject and a column for each rater; null is a missing rating. Classes are numbered. */
export type RatingTable = readonly (readonly (number | null)[])[];

const FEWEST_FOR_CRONBACH = 3;

export interface Agreement {
  level: MeasurementLevel;
  subjects: number;
  /** Subjects that lack a rating by some rater, and so count towards alpha only. */
  dropped: number;
  raters: number;
  /** The columns of raters who rated nothing. They are left out, since otherwise no subject would be complete. */
  silent: number[];
  fleissKappa: Coefficient;
  /** For exactly two raters. */
  cohenKappa: Coefficient;
  krippendorffAlpha: Coefficient;
  /** The end of the scale that has half the ratings or more. ICC(2,·) then has no interval, as that assumes normal ratings. */
  heapedAt: End | null;
  /** Without a rubric, the ends are only the lowest and the highest value that were given. */
  knowsScale: boolean;
  icc: { form: IccForm; coefficient: Coefficient }[];
}

export interface CompleteCases {
  /** The columns of raters who rated anything. */
  raters: number[];
  /** Subjects that all of them rated, with those ratings. */
  rows: { subject: number; ratings: number[] }[];
}

export function completeCases(table: RatingTable): CompleteCases {
  const raters = [...(table[0] ?? []).keys()].filter((rater) => table.some((row) => isPresent(row[rater])));
  const rows = table.flatMap((row, subject) => {
    const ratings = raters.map((rater) => row[rater]);
    return raters.length > 0 && ratings.every(isPresent) ? { subject, ratings } : [];
  });
  return { raters, rows };
}

/** A subject needs two ratings to count. `units` has each subject's unit. */
export function computeAlpha(
  table: RatingTable,
  level: MeasurementLevel,
  levels: readonly number[],
  units: readonly unknown[],
): Coefficient {
  const pairable = table
    .map((ratings, subject) => ({ ratings: ratings.filter(isPresent), unit: units[subject] }))
    .filter(({ ratings }) => ratings.length > 1);
  return bootstrap((rows) => krippendorffAlpha(rows, level), pairable, levels)[0] ?? NO_COEFFICIENT;
}

export function computeCohenKappa(pairs: readonly Subject[], levels: readonly number[]): Coefficient {
  return bootstrap(cohenKappa, pairs, levels)[0] ?? NO_COEFFICIENT;
}

/** ICC(3,k) of a questionnaire's items, from each session's keyed answers. */
export function computeCronbachAlpha(subjects: readonly Subject[], levels: readonly number[]): Coefficient {
  const alpha = bootstrap(intraclassCorrelations, subjects, levels)[ICC_FORMS.indexOf('3,k')] ?? NO_COEFFICIENT;
  return subjects.length < FEWEST_FOR_CRONBACH ? { ...alpha, value: null } : alpha;
}

/** `rubricLevels` are all that a rater could have given. Without a rubric, they are those that some rater gave. */
export function computeAgreement(
  table: RatingTable,
  level: MeasurementLevel,
  rubricLevels?: readonly number[],
  units: readonly unknown[] = [...table.keys()],
): Agreement {
  const levels = rubricLevels ?? [...new Set(table.flat().filter(isPresent))];
  const { raters, rows } = completeCases(table);
  const complete = rows.map(({ ratings, subject }) => ({ ratings, unit: units[subject] }));
  const [classes, scale] = level === 'nominal' ? [complete, []] : [[], complete];
  const ascending = levels.toSorted((a, b) => a - b);
  const scores = scale.map(({ ratings }) => ratings);
  const heapedAt = scale.length > 0 ? heapedEnd(scores.flat(), [ascending[0] ?? 0, ascending.at(-1) ?? 0]) : null;
  const correlations = bootstrap(intraclassCorrelations, scale, levels);
  const drawnCis = heapedAt ? [] : iccDrawnIntervals(scores, countUnits(scale));
  return {
    level,
    subjects: table.length,
    dropped: table.length - complete.length,
    raters: raters.length,
    silent: [...(table[0] ?? []).keys()].filter((rater) => !raters.includes(rater)),
    fleissKappa: bootstrap(fleissKappa, classes, levels)[0] ?? NO_COEFFICIENT,
    cohenKappa: computeCohenKappa(raters.length === 2 ? classes : [], levels),
    krippendorffAlpha: computeAlpha(table, level, levels, units),
    heapedAt,
    knowsScale: rubricLevels !== undefined,
    icc: ICC_FORMS.map((form, index) => {
      const coefficient = correlations[index] ?? NO_COEFFICIENT;
      const ci = drawsRaters(form) ? (drawnCis[index] ?? null) : coefficient.ci;
      return { form, coefficient: { ...coefficient, ci } };
    }),
  };
}
