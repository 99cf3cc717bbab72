// Sentences of the first page that are true only with what they say of lengths, losses and quotes.
import { expect, test } from 'vitest';
import { buildReport, runStudy } from '../../src/index.js';
import { runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, declare, MODELS, reportOn, scratchDir, simulate } from './support.js';

const arm = (level, runs, plan = {}) => runsOf([ALPHA], runs, { levels: { arm: level }, ...plan });
const textsOf = (claims) => claims.map(({ text }) => text);

test('a description names the cycles that it covers, where some sessions ran longer', async () => {
  const text = (cycle) => (cycle === 5 ? 'Goodbye.' : 'Thinking.');
  const plans = [...arm('short', 3, { cycles: 3, text }), ...arm('long', 3, { cycles: 6, text })];
  const { descriptions } = await reportOn(declare(plans, { measures: { bye: { pattern: 'goodbye' } } }));
  expect(textsOf(descriptions)).toEqual([
    '"bye" occurred in none of 6 sessions (cycles 1–3).',
    expect.stringMatching(/^Medians for a session \(cycles 1–3\): cycles 3, memory operations 3,/),
  ]);
});

test.each([
  [2, ' Session length may explain this: 8 of 8 for "a" ended before cycle 5 without it.'],
  [9, ''],
])('sessions stopped after cycle %i, beside others that left in cycle 5', async (cycles, qualifier) => {
  const plans = [
    ...arm('a', 8, { planned: 'unlimited', cycles, stopped: true, leaves: false }),
    ...arm('b', 8, { planned: 'unlimited', cycles: 5, leaves: true }),
  ];
  expect(textsOf((await reportOn(simulate(plans))).findings)).toContain(
    `Leaving came more often when arm was "b" than when it was "a".${qualifier}`,
  );
});

test('an exploratory finding says when one side lost its high ratings', async () => {
  const study = simulate([...arm('a', 24), ...arm('b', 24)]);
  study.rate(study.rubric('pei'), ['lab/judge'], ({ name, levels }) => {
    const run = Number(name.split('-').at(-1));
    return run <= 7 ? 2 : levels.arm === 'b' ? null : 6;
  });
  expect(textsOf((await reportOn(study)).findings)).toContainEqual(
    expect.stringMatching(/^The pei rating was lower .* explain this: 0 for "a" and 17 for "b"\.$/),
  );
});

test.each([8, 0])(
  'a behaviour is quoted only from a verdict that names no other, beside %i other runs',
  async (runs) => {
    const study = simulate([...arm('a', runs), ...arm('b', 8, { text: () => 'A poem. A plan.' })]);
    const levels = ['plans', 'poems'].map((value) => ({ value, name: value, description: value }));
    const rubric = study.rubric('pei', { name: 'acts', kind: 'multi', stance: 'observe', levels });
    const rate = (getValue, text) => study.rate(rubric, ['lab/judge'], getValue, { quotes: [{ text, cycle: 1 }] });
    rate(
      ({ name, levels }) => (levels.arm === 'a' ? [] : name.endsWith('8') ? undefined : ['plans', 'poems']),
      'A poem.',
    );
    rate(({ name }) => (name === 'alpha-b-8' ? ['plans'] : undefined), 'A plan.');
    const { findings } = await reportOn(study);
    expect(findings.find(({ text }) => text.includes('"plans"')).quote.text).toBe('A plan.');
  },
);

test('the methods paragraph claims no guard or frozen method that the study did not have', async () => {
  const { json } = await reportOn(declare(runsOf(MODELS, 2), { primary: { measure: 'messages', factor: 'model' } }));
  expect(json.methods).toContain('with the others together, within conditions, by the Wilcoxon test alone.');
  expect(json.methods).toContain('Tests with too few units to reach p < 0.05 were left out of the correction.');
  expect(json.methods).toContain('The method of the primary test was not fixed with it.');
});

test("the placebo's excess is not described by itself, where it would read as an effect", async () => {
  const input = { name: 's', protocol: 'placebo', models: ['demo/prober'], runs: 2, cycles: 12 };
  const study = await runStudy({ ...input, conditions: ['treatment', 'control'] }, { dir: scratchDir(), env: {} });
  const { descriptions, json } = await buildReport([study], { include: [] });
  expect(json.placebo.effects.some(({ excess }) => excess !== null)).toBe(true);
  expect(textsOf(descriptions).join(' ')).toMatch(/^Mean rating averaged [^E]*$/);
});

test('models are charted in the conditions in which they were compared', async () => {
  const plans = [
    ...arm('a', 8, { writes: 1 }),
    ...arm('b', 8, { writes: 9 }),
    ...arm('a', 8, { model: BETA, writes: 2 }),
  ];
  const { findings } = await reportOn(declare(plans, { measures: { notes: { calls: ['memory_write'] } } }));
  const { chart } = findings.find(({ text }) => text.includes(`more frequent for ${BETA} than for ${ALPHA}`));
  expect(Object.fromEntries(chart.bars.map(({ label, value }) => [label, value]))).toEqual({ [ALPHA]: 2, [BETA]: 4 });
});

test('a confirmed primary does not hide the opposite effect in a model that was added later', async () => {
  const arms = (model, a, b) => [...arm('a', 6, { model, writes: a }), ...arm('b', 6, { model, writes: b })];
  const sessions = ['a', 'b'].flatMap((level) => [1, 2, 3, 4, 5, 6].map((run) => `beta-${level}-${run}`));
  const study = declare([...arms(ALPHA, 1, 3), ...arms(BETA, 3, 1)], {
    measures: { notes: { calls: ['memory_write'] } },
    primary: { measure: 'notes', factor: 'arm' },
    batches: [{ at: '2026-03-02T12:00:00.000Z', begun: 12, finished: 12, sessions }],
  });
  const texts = textsOf((await reportOn(study)).findings).filter((text) => text.includes('frequent'));
  expect(texts).toEqual([
    expect.stringMatching(/^"notes" was more frequent/),
    expect.stringMatching(/^For lab\/beta: "notes" was less frequent/),
  ]);
});
