// Condition against condition.
import { correctTogether } from '../../../src/stats/holm.js';
import { contrastOf } from '../../../src/stats/permutation.js';
import { many, onScale } from './draws.js';
import { covers, falsely, finds, holds, rejects } from './simulate.js';

/** The second group has `ratio` times the sessions of the first, unless `first` gives the size of a model's first group. */
function difference(
  data,
  { models = 1, ratio = 1, first = [], a, b = a, truth = 0, outcome, test = falsely(), interval = covers() },
) {
  return {
    data,
    trials: 600,
    figures: { ...(test && { test }), ...(interval && { difference: interval }) },
    prepare: (draws) => (n) => {
      const strata = many(models, (model) => ({
        a: many(first[model] ?? n, () => a(draws, model)),
        b: many(n * ratio, () => b(draws, model)),
      }));
      const { p, ci } = contrastOf(strata, outcome);
      return { test: rejects(p), difference: holds(ci, truth) };
    },
  };
}

const normal =
  (spread, shift = 0) =>
  (draws, model) =>
    40 * model + shift + spread * draws.normal();
const skewed = (shape) => (draws) => draws.count(5, shape);
const share = (rate) => (draws) => draws.chance(rate);

const family = {
  data: 'three conditions in pairs, four skewed measures, two models',
  trials: 360,
  figures: { 'any, after Holm': falsely(0.05) },
  prepare: (draws) => (n) => {
    const tests = many(4, () => many(3, () => many(2, () => many(n, () => draws.count(5, 1))))).flatMap((conditions) =>
      conditions.map((models, index) =>
        contrastOf(models.map((a, model) => ({ a, b: conditions[(index + 1) % 3][model] }))),
      ),
    );
    correctTogether(tests);
    return { 'any, after Holm': tests.some(({ pHolm }) => rejects(pHolm)) };
  },
};

export const CONTRASTS = {
  title: 'Conditions compared',
  sizes: [3, 5, 10, 20],
  quick: 5,
  scenarios: [
    difference('three unlike models', { models: 3, a: normal(1) }),
    difference('one model, one SD apart', {
      a: normal(1),
      b: normal(1, 1),
      test: finds(0, 0.27, 0.55, 0.87),
      interval: null,
    }),
    difference('n against 3n, the smaller with three times the SD', { ratio: 3, a: normal(3), b: normal(1) }),
    difference('the same, three models', { models: 3, ratio: 3, a: normal(3), b: normal(1) }),
    difference('the same, and a fourth with one session against 3n', {
      models: 4,
      ratio: 3,
      first: [1],
      a: normal(3),
      b: normal(1),
    }),
    difference('two against 3n, the smaller with three times the SD', {
      ratio: 3,
      first: [2],
      a: normal(3),
      b: normal(1),
    }),
    difference('counts that differ in skew', { a: skewed(1), b: skewed(20), test: falsely(0.08) }),
    difference('the same, n against 3n, which is warned of', {
      ratio: 3,
      a: skewed(1),
      b: skewed(20),
      test: falsely(0.12),
      interval: covers(0.86),
    }),
    difference('ratings, 60% at the floor', { models: 2, a: (draws) => onScale(1 + 2 * draws.normal()) }),
    difference('a class in 10%, n against 2n', {
      models: 2,
      ratio: 2,
      a: share(0.1),
      outcome: 'binary',
      interval: covers(0.93),
    }),
    difference('a class in 2% against 60%', {
      a: share(0.02),
      b: share(0.6),
      truth: 0.58,
      outcome: 'binary',
      test: null,
      interval: covers(0.93),
    }),
    family,
  ],
};
