import { describe, expect, test } from 'vitest';
import { computeAgreement } from '../../src/stats/agreement.js';
import { krippendorffAlpha, LEVELS } from '../../src/stats/alpha.js';
import { listValues } from '../../src/stats/bootstrap.js';
import { intraclassCorrelations } from '../../src/stats/icc.js';
import { cohenKappa, fleissKappa } from '../../src/stats/kappa.js';
import { normalDraws } from '../support/simulated-study.js';
import reference from './agreement-reference.json' with { type: 'json' };

const DIGITS = 9;
const times = <T>(count: number, item: T): T[] => Array.from({ length: count }, () => item);

describe('reference values', () => {
  test.each(reference.fleiss_kappa)("Fleiss' kappa: $id", ({ counts, value }) => {
    const table = counts.map((row) => row.flatMap((count, category) => times(count, category)));
    expect(computeAgreement(table, 'nominal').fleissKappa.value).toBeCloseTo(value, DIGITS);
  });

  test.each(reference.krippendorff_alpha)("Krippendorff's alpha: $id", ({ ratings, values }) => {
    const table = (ratings[0] ?? []).map((_, unit) => ratings.map((rater) => rater[unit] ?? null));
    for (const level of LEVELS) {
      expect(computeAgreement(table, level).krippendorffAlpha.value).toBeCloseTo(values[level], DIGITS);
    }
  });

  test.each(reference.icc)('ICCs: $id', ({ ratings, values }) => {
    const { icc } = computeAgreement(ratings, 'interval');
    expect(icc).toHaveLength(6);
    for (const { form, coefficient } of icc) expect(coefficient.value).toBeCloseTo(values[`ICC(${form})`], DIGITS);
  });

  test.each(reference.cohens_kappa)("Cohen's kappa: $id", ({ table, value }) => {
    const pairs = table.flatMap((row, a) => row.flatMap((count, b) => times(count, [a, b])));
    expect(computeAgreement(pairs, 'nominal').cohenKappa.value).toBeCloseTo(value, DIGITS);
  });
});

describe('undefined figures', () => {
  test.each([
    ['identical ratings', times(12, [0.1, 0.1, 0.1])],
    ['one subject', [[1, 2, 3]]],
    ['one rater', [[1], [2], [3]]],
    ['no ratings', times(3, [null, null])],
    ['no subjects', []],
  ])('%s give null, never NaN or 1', (_, table) => {
    for (const level of LEVELS) {
      const { fleissKappa: fleiss, cohenKappa: cohen, krippendorffAlpha: alpha, icc } = computeAgreement(table, level);
      const figures = [fleiss, cohen, alpha, ...icc.map(({ coefficient }) => coefficient)];
      expect(figures.flatMap(({ value, ci }) => [value, ci])).toEqual(times(18, null));
    }
  });

  test('raters who each keep to one value have no consistency to measure', () => {
    const { icc } = computeAgreement(times(5, [1 / 3, 7 / 3, 5.1]), 'interval');
    expect(icc.map(({ coefficient }) => coefficient.value)).toEqual([-0.5, 0, null, null, 0, null]);
  });
});

test('incomplete subjects are dropped from kappa and kept in alpha, and a silent rater is no rater', () => {
  const agreement = computeAgreement(
    [
      [1, 1, 1, null],
      [2, 2, 1, null],
      [2, 2, null, null],
    ],
    'nominal',
  );
  expect(agreement).toMatchObject({
    dropped: 1,
    raters: 3,
    silent: [3],
    fleissKappa: { n: 2 },
    krippendorffAlpha: { n: 3 },
  });
  expect(agreement.fleissKappa.value).toBeCloseTo(0.25, DIGITS);
});

describe('the bootstrap', () => {
  test('weights a subject as if it were repeated', () => {
    const table = reference.icc[0]?.ratings.map((row) => row.map((rating) => rating % 4)) ?? [];
    const weights = Float32Array.of(2, 0, 1, 0, 3, 0);
    const repeated = table.flatMap((row, subject) => times(weights[subject] ?? 0, row));
    const statistics = [
      fleissKappa,
      intraclassCorrelations,
      (rows: number[][]) => cohenKappa(rows.map(([a = 0, b = 0]) => [a, b])),
      ...LEVELS.map((level) => (rows: number[][]) => krippendorffAlpha(rows, level)),
    ];
    for (const statistic of statistics) {
      const expected = listValues(statistic(repeated)).map((value) =>
        value === null ? null : expect.closeTo(value, DIGITS),
      );
      expect(statistic(table).at(weights)).toEqual(expected);
    }
  });

  test('starts at ten subjects, and gives the same interval every time', () => {
    const table = reference.fleiss_kappa[0]?.ratings ?? [];
    expect(computeAgreement(table.slice(0, 9), 'nominal').fleissKappa.ci).toBeNull();
    expect(computeAgreement(table.slice(0, 10), 'nominal').fleissKappa.ci).toHaveLength(2);
    expect(computeAgreement(table, 'nominal')).toEqual(computeAgreement(table, 'nominal'));
  });

  test('is not sure of perfect agreement on a rare class, and takes the figure from real subjects alone', () => {
    const { value, ci } = computeAgreement([...times(17, [0, 0]), [1, 1]], 'nominal').fleissKappa;
    expect([value, ci?.[1]]).toEqual([1, 1]);
    expect(ci?.[0]).toBeLessThan(0.3);
  });

  test('copes with ratings that all differ', () => {
    const normal = normalDraws(3);
    const table = Array.from({ length: 500 }, normal).map((truth) => times(4, truth).map((each) => each + normal()));
    expect(computeAgreement(table, 'interval').krippendorffAlpha.ci).toEqual([
      expect.closeTo(0.45, 1),
      expect.closeTo(0.55, 1),
    ]);
  });
});

test('the interval of ICC(2,·), which assumes normal ratings, is left out at a floor', () => {
  const without = (table) =>
    computeAgreement(table, 'ordinal').icc.flatMap((each) => (each.coefficient.ci ? [] : each.form));
  const spread = Array.from({ length: 12 }, (_, subject) => [subject, subject + (subject % 3)]);
  expect(without(spread)).toEqual([]);
  expect(without([...spread, ...times(12, [0, 0])])).toEqual(['2,1', '2,k']);
});
