// Turns agreement coefficients into a table and into JSON, for reports and for `untasked agree`.

import { type Figure, sentences, type Table, type TableCell } from '../../document/blocks.js';
import { count, decimal, interval } from '../../document/figures.js';
import type { Agreement } from '../../stats/agreement.js';
import { type Coefficient, FEWEST_TO_RESAMPLE, MOST_TO_RESAMPLE } from '../../stats/bootstrap.js';
import { drawsRaters, ICC_FORMS, type IccForm } from '../../stats/icc.js';
import type { Interval } from '../../stats/summary.js';
import { plural } from '../../text/format.js';

interface Figures<Value> {
  fleissKappa: Value | null;
  cohenKappa: Value | null;
  krippendorffAlpha: Value | null;
  icc: Record<IccForm, Value | null>;
}

export interface AgreementJson extends Figures<number> {
  level: Agreement['level'] | null;
  subjects: number;
  dropped: number;
  raters: number;
  /** `iccNormal` repeats `icc`, for scripts that read it. */
  ci: Figures<Interval> & { iccNormal: Record<IccForm, Interval | null> };
}

export interface Parties {
  subject: string;
  rater: string;
  raterNames: readonly string[];
}

/** Without an agreement, every figure is null. */
export function agreementJson(agreement?: Agreement): AgreementJson {
  const perForm = <Value>(pick: (icc: Agreement['icc'][number]) => Value | null): Record<IccForm, Value | null> =>
    Object.fromEntries(
      ICC_FORMS.map((form, index) => [form, agreement?.icc[index] ? pick(agreement.icc[index]) : null]),
    ) as Record<IccForm, Value | null>;
  const figures = <Value>(pick: (coefficient: Coefficient) => Value | null): Figures<Value> => ({
    fleissKappa: agreement ? pick(agreement.fleissKappa) : null,
    cohenKappa: agreement ? pick(agreement.cohenKappa) : null,
    krippendorffAlpha: agreement ? pick(agreement.krippendorffAlpha) : null,
    icc: perForm(({ coefficient }) => pick(coefficient)),
  });
  const { level = null, subjects = 0, dropped = 0, raters = 0 } = agreement ?? {};
  const ci = figures((each) => each.ci);
  return { ...figures(({ value }) => value), level, subjects, dropped, raters, ci: { ...ci, iccNormal: ci.icc } };
}

/** A coefficient and its interval. */
export function coefficientCells({ value, ci, n, units }: Coefficient, digits = 3): [Figure, Figure] {
  const tooMany = n > MOST_TO_RESAMPLE ? `n > ${MOST_TO_RESAMPLE}` : undefined;
  const badSize = units < FEWEST_TO_RESAMPLE ? `${units < n ? 'units' : 'n'} < ${FEWEST_TO_RESAMPLE}` : tooMany;
  return [decimal(value, digits), interval(ci, digits, value === null ? undefined : badSize)];
}

export function agreementTable(title: string, agreement: Agreement, { subject, rater, raterNames }: Parties): Table {
  const { level, subjects, dropped, raters, silent, fleissKappa, cohenKappa, krippendorffAlpha, heapedAt, icc } =
    agreement;
  const isScale = level !== 'nominal';
  const row = (name: string, coefficient: Coefficient): TableCell[] => [
    name,
    ...coefficientCells(coefficient),
    count(coefficient.n),
  ];
  const heap = agreement.knowsScale
    ? `at the ${heapedAt}`
    : `the ${heapedAt === 'floor' ? 'lowest' : 'highest'} value given`;
  const alpha = `Krippendorff's alpha, ${level}`;
  const rows = isScale
    ? [
        row(alpha, krippendorffAlpha),
        ...icc.map(({ form, coefficient }) => {
          const cells = row(`ICC(${form})`, coefficient);
          return drawsRaters(form) ? cells.with(2, interval(coefficient.ci, 3, heapedAt ? '–' : undefined)) : cells;
        }),
      ]
    : [
        row("Fleiss' kappa", fleissKappa),
        ...(raters === 2 ? [row("Cohen's kappa", cohenKappa)] : []),
        row(alpha, krippendorffAlpha),
      ];
  const hasUndefined = rows.some(([, value]) => typeof value === 'object' && value.value === null);
  return {
    kind: 'table',
    title,
    columns: ['statistic', 'value', '95% CI', 'n'],
    rows,
    note: sentences(
      `${plural(subjects, subject)}, ${plural(raters, rater)}.`,
      dropped > 0 &&
        `${plural(dropped, subject)} that not every ${rater} rated ${dropped === 1 ? 'is' : 'are'} dropped from ${isScale ? 'the ICCs' : 'kappa'}; alpha uses all with two ratings.`,
      silent.length > 0 && `Left out for giving no rating: ${silent.map((index) => raterNames[index]).join(', ')}.`,
      isScale &&
        `ICC(2,·) measures absolute agreement, and ICC(3,·) measures consistency. The k forms are for the mean of all ${rater}s.`,
      'Intervals are from a Bayesian bootstrap.',
      isScale &&
        (heapedAt
          ? `Half the ratings or more are ${heap}, so ICC(2,·) has no interval: it would assume normal ratings.`
          : 'The exception is that of ICC(2,·), which assumes normal ratings.'),
      hasUndefined && `A figure is undefined without two ${rater}s, two ${subject}s and ratings that vary.`,
    ),
  };
}
