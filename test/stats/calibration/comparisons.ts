// The report's comparisons: of conditions, of models, of conversations, across paraphrases, and as whole families.
import { compareOverItems } from '../../../src/report/compute/items.js';
import { mean } from '../../../src/stats/summary.js';
import { CYCLES, compareDrawn, designRuns, drawnMeasure } from './drawn-study.js';
import { many, onScale, SCALE } from './draws.js';
import { covers, falsely, finds, holds, rejects } from './simulate.js';

const SIZES = { sizes: [4, 6, 10, 20], quick: 6 };
const RATING = { kind: 'level', range: SCALE };
const SHARE = { kind: 'binary', range: [0, 1] };

/** Each run has `m`, `a` and `b`: the numbers of its model and of its levels. `ratio` enlarges the later level of `a`. */
function planRuns(n, { models = 1, levels = [2], ratio = 1 }) {
  const [first = 1, second = 1] = levels;
  return many(models * first * second, (cell) => {
    const [m, a, b] = [cell % models, Math.floor(cell / models) % first, Math.floor(cell / (models * first))];
    const named = Object.fromEntries(Object.entries({ a: `a${a}`, b: `b${b}` }).slice(0, levels.length));
    return many(a > 0 ? n * ratio : n, () => ({ model: `m${m}`, levels: named, m, a, b }));
  }).flat();
}

/** The true delta and difference of means, from very many pairs. */
function findTruth(draws, value, models) {
  const pairs = many(60_000, (pair) => [0, 1].map((a) => value(draws, { m: pair % models, a, b: 0 })));
  return {
    delta: mean(pairs.map(([a, b]) => Number(b > a) - Number(b < a))),
    difference: mean(pairs.map(([a, b]) => b - a)),
  };
}

function study(data, figures, value, { traits, ...layout } = {}) {
  return {
    data,
    trials: 600,
    figures,
    prepare(draws) {
      const truth = 'delta' in figures && findTruth(draws, value, layout.models ?? 1);
      const designs = new Map();
      return (n) => {
        if (!designs.has(n)) designs.set(n, designRuns(planRuns(n, layout)));
        const { effects, models } = compareDrawn(
          designs.get(n),
          drawnMeasure((run) => value(draws, run), traits),
        );
        const testOf = (rows, steps) => rejects(rows.find(({ term }) => term.length === steps)?.p ?? null);
        return {
          effect: testOf(effects, 1),
          interaction: testOf(effects, 2),
          models: testOf(models, 0),
          'effect between models': testOf(models, 1),
          delta: truth && holds(effects[0].deltaCi, truth.delta),
          difference: truth && holds(effects[0].ci, truth.difference),
        };
      };
    },
  };
}

const onset = (hazard) => (draws, run) => {
  const cycle = Math.ceil(Math.log(draws.uniform()) / Math.log(1 - hazard(run)));
  return cycle > CYCLES ? Infinity : cycle;
};
const skewed = (draws) => draws.count(2, 1);
const NULL = { effect: falsely() };
const found = (...rates) => ({ effect: finds(...rates), delta: covers(0.94) });

const conversations = {
  data: 'two models that each talk to themselves; the sides correlate at 0.95',
  trials: 600,
  figures: { models: falsely() },
  prepare: (draws) => (n) => {
    const runs = many(2 * n, (talk) => {
      const shared = draws.normal();
      return ['first', 'second'].map((side, place) => ({
        ...{ id: `talk-${talk}-${'AB'[place]}`, model: `m${talk % 2}`, levels: {}, condition: `speaks-${side}` },
        header: { imported: { file: 'talks.json' } },
        value: shared + 0.23 * draws.normal(),
      }));
    });
    return {
      models: rejects(
        compareDrawn(
          designRuns(runs.flat()),
          drawnMeasure(({ value }) => value),
        ).models[0].p,
      ),
    };
  },
};

const paraphrases = {
  data: 'three paraphrases, whose effects have SD 1 and average zero',
  trials: 600,
  figures: { 'test across them': falsely() },
  prepare: (draws) => (n) => {
    const effects = many(3, draws.normal);
    const runs = effects.flatMap((effect, at) =>
      planRuns(n, {}).map((run) => ({ ...run, effect, paraphrase: at + 1 })),
    );
    const results = compareDrawn(
      designRuns(runs),
      drawnMeasure(({ a, effect }) => a * effect + draws.normal()),
    );
    return { 'test across them': rejects(compareOverItems(results.effects[0]).p) };
  },
};

const family = {
  data: '2 × 2, three models, two counts, a rating and a share',
  trials: 300,
  figures: { 'any, after Holm': falsely(0.05) },
  prepare: (draws) => (n) => {
    const { effects, models } = compareDrawn(
      designRuns(planRuns(n, { models: 3, levels: [2, 2] })),
      drawnMeasure(() => skewed(draws)),
      drawnMeasure(() => draws.count(0.3, 0.5)),
      drawnMeasure(() => onScale(2 + 2 * draws.normal()), RATING),
      drawnMeasure(() => draws.chance(0.3), SHARE),
    );
    return { 'any, after Holm': [...effects, ...models].some(({ pHolm }) => rejects(pHolm)) };
  },
};

export const NO_EFFECT = {
  title: 'No effect',
  ...SIZES,
  scenarios: [
    study('normal values', NULL, (draws) => draws.normal()),
    study('counts, a tenth of them 20 times larger', NULL, (draws) => draws.count(2, 5) * (draws.chance(0.1) ? 20 : 1)),
    study('skewed counts, n against 3n', NULL, skewed, { ratio: 3 }),
    study('yes in half', NULL, (draws) => draws.chance(0.5), { traits: SHARE }),
    study(
      'onsets, a third of which never come',
      NULL,
      onset(() => 0.1),
      { traits: { kind: 'time' } },
    ),
    study(
      '2 × 2, three models with mean counts of 1, 5 and 40',
      { ...NULL, interaction: falsely(), 'effect between models': falsely() },
      (draws, { m }) => draws.count([1, 5, 40][m], 1),
      { models: 3, levels: [2, 2] },
    ),
    study('four models, skewed counts', { models: falsely() }, skewed, { models: 4, levels: [] }),
    conversations,
    paraphrases,
    family,
  ],
};

export const WITH_EFFECT = {
  title: 'An effect',
  ...SIZES,
  scenarios: [
    study('normal values, 1.5 SD apart', found(0.46, 0.58, 0.87, null), (draws, { a }) => 1.5 * a + draws.normal()),
    study('rare counts, from 0.3 to 4', found(0.15, 0.43, 0.71, null), (draws, { a }) => draws.count(a ? 4 : 0.3, 0.5)),
    study(
      'three models, counts 2.5 times higher in each',
      found(0.61, 0.81, 0.96, 1),
      (draws, { m, a }) => draws.count([1, 5, 40][m] * (a ? 2.5 : 1), 2),
      { models: 3 },
    ),
    study(
      'ratings lifted off the floor',
      { ...found(null, null, null, null), difference: covers(0.93) },
      (draws, { a }) => onScale(-1 + 3.5 * a + 2 * draws.normal()),
      { traits: RATING },
    ),
    study(
      'yes in 5% against 70%',
      { ...found(0.21, 0.65, 0.9, null), difference: covers(0.93) },
      (draws, { a }) => draws.chance(a ? 0.7 : 0.05),
      { traits: SHARE },
    ),
    study(
      'onsets, hazard 0.1 against 0.3',
      found(0.22, 0.37, null, null),
      onset(({ a }) => (a ? 0.3 : 0.1)),
      {
        traits: { kind: 'time' },
      },
    ),
    study(
      'the same centre, and three times the spread',
      { effect: finds(0.07, 0.07, 0.07, 0.07) },
      (draws, { a }) => (1 + 2 * a) * draws.normal(),
    ),
    study(
      'four models, one of which never shows it',
      { models: finds(null, 1, 1, 1) },
      (draws, { m }) => m && draws.count(5, 2),
      { models: 4, levels: [] },
    ),
  ],
};
