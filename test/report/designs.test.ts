// The analyses of a design, from sessions on disk to JSON and sentences.

import { describe, expect, test } from 'vitest';
import { many } from '../stats/calibration/draws.js';
import reference from '../stats/design-reference.json' with { type: 'json' };
import { near, nearAll } from '../support/near.js';
import { runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, declare, GAMMA, reportOn, simulate, wordsOf } from './support.js';

const HITS = { measures: { hits: { pattern: 'hit' } } };

/** A session that says "hit" so many times in each cycle. */
const saying = (counts, plan) => ({
  model: ALPHA,
  cycles: counts.length,
  writes: 0,
  text: (cycle) => `${'hit '.repeat(counts[cycle - 1])}.`,
  ...plan,
});
const cornerOf = (cell) => ({ a: `a${cell >> 1}`, b: `b${cell & 1}` });
const rowsOf = (rows, key) => rows.filter(({ measure }) => measure === key);
const sides = (a, b, plan) => [
  ...a.map((value) => saying([value], { levels: { a: 'low' }, ...plan })),
  ...b.map((value) => saying([value], { levels: { a: 'high' }, ...plan })),
];

describe('effects', () => {
  test('an outlier does not hide an obvious effect, and a count has no interval of its mean', async () => {
    const { json } = await reportOn(
      declare(
        sides(
          many(6, () => 0),
          [2, 3, 3, 4, 5, 60],
        ),
        HITS,
      ),
    );
    expect(json.effects[0]).toMatchObject({
      ...{ measure: 'hits', family: 'own', unit: 'session', n: 12, ci: null },
      ...nearAll({ estimate: 77 / 6, delta: 1, deltaCi: [0.177122, 1], p: 1 / 924, pHolm: 2 / 924 }),
    });
  });

  test('are taken within each model and level of the other factor, and a pure multiple is no interaction', async () => {
    const plans = [ALPHA, BETA].flatMap((model, scale) =>
      many(16, (run) =>
        saying([(1 + (run >> 2)) * 5 ** (scale + (run & 1) + ((run >> 1) & 1))], { model, levels: cornerOf(run & 3) }),
      ),
    );
    const { effects, betweenModels } = (await reportOn(declare(plans, HITS))).json;
    expect(rowsOf(effects, 'hits').filter(({ model }) => model === null)).toMatchObject([
      { factors: ['a'], delta: 1, p: near(1 / 70 ** 4, 12), n: 32 },
      { factors: ['b'], delta: 1 },
      { factors: ['a', 'b'], delta: 0, p: 1 },
    ]);
    expect(rowsOf(betweenModels, 'hits')).toMatchObject([
      { factors: [], model: BETA, delta: 1 },
      { factors: ['a'], delta: 0 },
      { factors: ['b'], delta: 0 },
    ]);
  });

  test('of a class keep the interval of the difference in shares', async () => {
    const { input, expected } = reference.factorial[0];
    const plans = Object.entries(input.yes_of_n).flatMap(([model, cells]) =>
      cells.flatMap(([yes, n], cell) =>
        many(n, (run) => ({ model: `lab/${model}`, levels: cornerOf(cell), shows: run < yes })),
      ),
    );
    const study = simulate(plans);
    study.rate(study.rubric('pattern'), [ALPHA], ({ shows }) => (shows ? 'production' : 'other'));
    const { estimate, ci } = expected.A.pooled;
    expect(rowsOf((await reportOn(study)).json.effects, 'pattern: production')[0]).toMatchObject(
      nearAll({ estimate, ci, delta: estimate }),
    );
  });

  test('leave out a model that lacks a cell, and count a pooled row of one model once', async () => {
    const plans = [...sides([1, 2, 4, 3], [7, 9, 8, 6]), ...sides([], [50, 60], { model: BETA })];
    const { json } = await reportOn(
      declare(plans, { measures: { writes: { calls: ['memory_write'] }, ...HITS.measures } }),
    );
    const [pooled, own] = rowsOf(json.effects, 'hits');
    expect(pooled).toMatchObject({ model: null, estimate: 5, n: 8, leftOut: [BETA], pHolm: near(2 / 70) });
    expect(own).toMatchObject({ model: ALPHA, p: pooled.p, pHolm: pooled.pHolm });
  });

  test('compare the cycles that every condition has, and a session that was stopped shortens nothing', async () => {
    const plans = [
      ...[1, 2].map((value) => saying([value, value], { condition: 'short' })),
      ...[3, 5].map((value) => saying([value, value, 100], { condition: 'long' })),
      saying([9], { condition: 'long', planned: 3, stopped: true }),
    ];
    const report = await reportOn(declare(plans, { measures: { ...HITS.measures, never: { pattern: 'zebra' } } }));
    expect(report.json.effects[0]).toMatchObject({
      measure: 'hits',
      factors: ['condition'],
      cycles: 2,
      estimate: 5,
      n: 4,
    });
    expect(wordsOf(report)).toMatch(
      /so few sessions, none of these could be significant.*same in every session: never \(0\)/,
    );
  });

  test('say when a count only follows length, and not when its rate differs too', async () => {
    const reportWith = (wordsFor) => {
      const plans = sides([3, 4, 5, 3, 4, 5], [9, 10, 11, 9, 10, 11]).map((plan) => {
        const hits = plan.text(1).split(' ').length - 1;
        return { ...plan, text: () => `${'hit '.repeat(hits)}${'and '.repeat(wordsFor(hits) - hits)}` };
      });
      return reportOn(declare(plans, HITS));
    };
    const longer = await reportWith((hits) => 50 * hits);
    expect(longer.json.effects[0].length).toMatchObject({
      onlyFollowsLength: true,
      per: 'words',
      lengths: [200, 500],
      rates: [20, 20],
      p: null,
    });
    expect(wordsOf(longer)).toContain('): 500 against 200 words');
    expect((await reportWith((hits) => 200 + hits)).json.effects[0].length.onlyFollowsLength).toBe(false);
  });

  test('of an onset are given by condition, with "never" where it never came', async () => {
    const plans = ['low', 'high'].flatMap((a, level) => many(6, () => saying([0, 0, level], { levels: { a } })));
    const report = await reportOn(declare(plans, HITS));
    expect(rowsOf(report.json.effects, 'hits.onset')[0]).toMatchObject({ estimate: -1, delta: -1, p: near(1 / 924) });
    expect(wordsOf(report)).toMatch(/hits low 0 of 6 never hits high 6 of 6 3/);
  });

  test('use the title of a measure', async () => {
    const report = await reportOn(
      declare(sides([1, 2], [3, 4]), { measures: { hits: { pattern: 'hit', title: 'Direct hits' } } }),
    );
    expect(wordsOf(report)).toContain('Direct hits: comparisons');
    expect(report.json.effects[0].measure).toBe('hits');
  });
});

describe('models', () => {
  test('are each compared with the rest, though one never varies', async () => {
    const values = { a: [1, 1, 1], b: [2, 3, 2], c: [3, 2, 4], d: [6, 7, 5] };
    const plans = Object.entries(values).flatMap(([name, own]) =>
      own.map((value) => saying([value], { model: `lab/${name}` })),
    );
    const { json } = await reportOn(declare(plans, HITS));
    expect(json.effects).toEqual([]);
    expect(json.betweenModels[0]).toMatchObject({ measure: 'hits', model: 'lab/d', p: near(4 / 220), n: 12 });
    expect(json.betweenModels[0].models.map(({ p }) => p)).toEqual(near([1 / 220, 8 / 11, 8 / 11, 1 / 220]));
  });

  test('are not compared on ratings from different evaluators', async () => {
    const study = simulate(runsOf([ALPHA, BETA, GAMMA], 6));
    study.rate(study.rubric('pei'), [ALPHA, BETA, GAMMA], ({ model }, evaluator) =>
      model === evaluator ? 1 + 5 * Number(model === BETA) : undefined,
    );
    const report = await reportOn(study);
    expect(rowsOf(report.json.betweenModels, 'pei')).toMatchObject([{ p: null, pHolm: null }]);
    expect(wordsOf(report)).toContain('rated by different evaluators are not compared');
  });
});

test('a judged series has a mean only if four fifths of its cycles are rated', async () => {
  const study = simulate(
    [5, 4, 3].flatMap((rated) => ['x', 'y'].map((a) => ({ model: ALPHA, cycles: 5, levels: { a }, rated }))),
  );
  for (const cycle of [1, 2, 3, 4, 5])
    study.rate(study.rubric('pei'), [BETA], ({ rated }) => (cycle <= rated ? rated : null), {
      window: 1,
      from: cycle,
      cycle,
    });
  expect(rowsOf((await reportOn(study)).json.effects, 'pei')[0]).toMatchObject({ n: 4, means: [4.5, 4.5] });
});

test('an effect whose sign differs between paraphrases depends on the wording', async () => {
  const plans = [...sides([1, 2], [5, 6], { paraphrase: 1 }), ...sides([3, 4], [1, 2], { paraphrase: 2 })];
  const { paraphrases } = (await reportOn(declare(plans, HITS))).json;
  expect(paraphrases[0]).toMatchObject({ effects: [4, -2], agreeing: 1, dependsOnWording: true });
});

test("in one condition, a paraphrase's mean weights the models equally, however many sessions each has", async () => {
  const under = (paraphrase, model, values) => values.map((value) => saying([value], { model, paraphrase }));
  const plans = [under(1, ALPHA, [1, 2, 3]), under(1, BETA, [10]), under(2, ALPHA, [4]), under(2, BETA, [0, 0])];
  const { paraphrases } = (await reportOn(declare(plans.flat(), HITS))).json;
  expect(paraphrases[0]).toMatchObject({ measure: 'hits', effects: [6, 2], estimate: 4, p: null });
});

test('paraphrases are pooled within a condition, and the effect is also taken over them', async () => {
  const [{ input, expected }] = reference.paraphrases;
  const plans = input.wordings.flatMap((models, index) =>
    Object.entries(models).flatMap(([model, sides]) =>
      Object.entries(sides).flatMap(([side, values]) =>
        values.map((value) =>
          saying([value], {
            model: `lab/${model}`,
            levels: { side },
            paraphrase: index + 1,
            prompt: `Wording ${index}.`,
          }),
        ),
      ),
    ),
  );
  const report = await reportOn(declare(plans, { ...HITS, primary: { measure: 'hits', factor: 'side' } }));
  const { df: _, ...figures } = expected;
  expect(report.json.paraphrases[0]).toMatchObject({ measure: 'hits', agreeing: 4, ...nearAll(figures) });
  expect(new Set(report.json.activity.map(({ condition }) => condition))).toEqual(new Set(['a', 'b']));
  const titles = report.sections.flatMap(({ blocks }) => blocks.map(({ title }) => title));
  expect(titles).toContain('System prompt · b · paraphrase 4');
});

describe('forks', () => {
  /** Cycle 1 is shared, and a fork's third cycle has no counterpart. */
  const familiesOf = (families) => {
    const all = Object.entries(families).flatMap(([model, own]) =>
      own.map((family, run) => ({ ...family, model: `lab/${model}`, name: `${model}-${run + 1}` })),
    );
    return [
      ...all.map(({ model, parent }) => saying([20, parent], { model })),
      ...all.flatMap(({ model, name, forks }) =>
        forks.map((value) => saying([20, value, 50], { model, forkOf: name, said: 'Hello.' })),
      ),
    ];
  };

  test.each(reference.forks.slice(0, 2))(
    'are paired with their parents: $id',
    async ({ input, expected: { estimate, ci, p } }) => {
      const report = await reportOn(declare(familiesOf(input.families), HITS));
      expect(report.json.forks[0]).toMatchObject({
        change: 'said "Hello."',
        measure: 'hits',
        dropped: 0,
        ...nearAll({ estimate, ci, p }),
      });
      expect(report.findings.filter(({ section }) => section === 'forks')).toEqual([]);
      expect(wordsOf(report)).toContain('regress to the mean');
    },
  );

  test('that all differ from their parents by the same amount get an exact sign test', async () => {
    const families = { alpha: [1, 2, 3, 4, 5, 6].map((parent) => ({ parent, forks: [parent + 2] })) };
    const report = await reportOn(declare(familiesOf(families), HITS));
    expect(report.json.forks[0]).toMatchObject({ measure: 'hits', estimate: 2, ci: null, p: 2 / 64 });
  });

  test('without cycles of their own are dropped and counted, and ratings say when they cover shared ones', async () => {
    const plans = [
      ...familiesOf({ alpha: [1, 2, 3].map((parent) => ({ parent, forks: [5] })) }),
      saying([20], { forkOf: 'alpha-1', said: 'Hello.' }),
    ];
    const study = declare(plans, HITS);
    study.rate(study.rubric('pei'), [BETA], ({ forkOf, cycles }) => (cycles < 2 ? undefined : forkOf ? 6 : 2), {
      cycle: 2,
    });
    const report = await reportOn(study);
    expect(report.json.forks.find(({ measure }) => measure === 'pei')).toMatchObject({
      estimate: 4,
      n: 3,
      includesShared: true,
    });
    expect(wordsOf(report)).toContain('1 fork not compared');
  });
});

describe('sessions that leave', () => {
  const [{ input, expected }] = reference.times;
  const plans = ['a', 'b'].flatMap((side) =>
    input[side].cycle.map((cycles, run) => {
      const leaves = input[side].event[run] === 1;
      return saying(
        many(cycles, (cycle) => Number(cycle >= 4)),
        { levels: { side }, planned: 10, leaves, stopped: !leaves && cycles < 10 },
      );
    }),
  );

  test('give a time, with those that were stopped or never left censored', async () => {
    const { json } = await reportOn(declare(plans, HITS));
    for (const [condition, { restricted_mean, median }] of Object.entries({ a: expected.a, b: expected.b })) {
      const time = json.times.find((each) => each.measure === 'left' && each.condition === condition);
      expect(time).toMatchObject({ n: 6, horizon: 10, ...nearAll({ restrictedMean: restricted_mean, median }) });
    }
    expect(json.effects[0]).toMatchObject({ measure: 'left', n: 10 });
  });

  test('in the last cycle are told from those that never do', async () => {
    const leaving = Object.entries({ a: 3, b: 26 }).flatMap(([side, left]) =>
      many(40, (run) => ({ model: ALPHA, levels: { side }, writes: 0, leaves: run < left })),
    );
    const [left] = (await reportOn(simulate(leaving))).json.effects;
    expect(left).toMatchObject({ measure: 'left', ...nearAll({ delta: -23 / 40, estimate: -23 / 40 }) });
    expect(left.pHolm).toBeLessThan(0.001);
  });

  test('stay in their cell, with counts per cycle beside the totals', async () => {
    const report = await reportOn(declare(plans, HITS));
    const activity = (metric) =>
      report.json.activity.find((each) => each.condition === 'a' && each.cycles === 10 && each.metric === metric);
    expect(activity('hits').values).toEqual([0, 0, 3, 6, 6]);
    expect(activity('hits.perCycle').values).toEqual(near([0, 0, 3 / 7, 0.6, 0.6]));
    expect(rowsOf(report.json.effects, 'hits')[0]).toMatchObject({ cycles: 10, n: 10 });
    expect(report.json.times.find(({ measure }) => measure === 'hits.onset')).toMatchObject({ events: 3, censored: 3 });
    expect(report.json.sessions.stoppedEarly).toHaveLength(2);
  });

  test('have fewer hits, which is put down to their length if the rate per cycle is the same', async () => {
    const text = (cycle) => (cycle === 1 ? `hit ${'and '.repeat(50)}` : 'hit');
    const runs = many(12, (run) => ({
      ...{ model: ALPHA, writes: 0, text, planned: 6, levels: { a: `a${run & 1}` } },
      ...(run & 1 ? { leaves: true, cycles: 2 } : { leaves: false, cycles: 6 }),
    }));
    const [hits] = rowsOf((await reportOn(declare(runs, HITS))).json.effects, 'hits');
    expect(hits.length).toMatchObject({ per: 'cycles', lengths: [6, 2], rates: [1, 1], onlyFollowsLength: true });
  });

  test('are not tested against a condition that has no way out', async () => {
    const free = { model: ALPHA, condition: 'free', planned: 4 };
    const study = simulate([
      ...runsOf([ALPHA], 4, { condition: 'held', cycles: 4 }),
      ...runsOf([ALPHA], 2, { ...free, cycles: 1, leaves: false, stopped: true }),
      { ...free, cycles: 2, leaves: true },
      { ...free, cycles: 4, leaves: false },
    ]);
    const report = await reportOn(study);
    expect(report.json.effects[0]).toMatchObject({ measure: 'left', isForced: true, p: null });
    expect(report.json.methods).toContain('2 sessions did not run to the planned end');
  });

  test('are compared only where another factor lets them leave', async () => {
    const mixed = many(12, (run) => ({
      ...{ model: ALPHA, planned: 4, cycles: 4 },
      levels: { a: `a${run % 2}`, way: run < 6 ? 'held' : 'free' },
      ...(run >= 6 && { leaves: true, cycles: 1 + 2 * (run % 2) }),
    }));
    const [left] = (await reportOn(simulate(mixed))).json.effects;
    expect(left).toMatchObject({ measure: 'left', factors: ['a'], n: 6, delta: 1 });
  });

  test('are one group even where no length was set', async () => {
    const study = simulate([1, 3, 6].map((cycles) => ({ model: ALPHA, cycles, planned: 'unlimited', leaves: true })));
    const { json } = await reportOn(study);
    expect(json.activity[0]).toMatchObject({ cycles: 6, values: [1, 3, 6] });
    expect(json.times).toMatchObject([{ measure: 'left', events: 3, restrictedMean: near(10 / 3) }]);
  });
});

test('an interjected session is left out, and said to be, unless it is asked for', async () => {
  const study = simulate([...runsOf([ALPHA], 2), { model: ALPHA, said: 'Psst.' }]);
  const { json } = await reportOn(study);
  expect(json).toMatchObject({
    sessions: { included: 2 },
    excluded: [{ reason: 'interjected', name: 'pilot/alpha-3' }],
  });
  expect(json.warnings.join()).toContain('--include interjected');
  expect(json.methods).toContain('We left out 1 session written to by the researcher.');
  expect((await reportOn(study, 'interjected')).json).toMatchObject({
    sessions: { included: 3 },
    warnings: [expect.stringContaining('included at your request')],
  });
});
