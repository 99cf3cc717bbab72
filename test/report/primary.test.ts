// What earns a primary test the word "confirmed", and what can neither give it nor take it away.
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildReport, runStudy } from '../../src/index.js';
import { primaryHash } from '../../src/study/planning/primary.js';
import { labWith } from '../support/agents.js';
import { near } from '../support/near.js';
import { SimulatedStudy } from '../support/simulated-study.js';
import { create } from '../support/studies.js';
import { ALPHA, BETA, declare, GAMMA, reportOn, scratchDir } from './support.js';

const COUNTED = { primary: { measure: 'memoryOperations', factor: 'audience' } };
const [AT, LATER] = ['2026-03-01T12:00:00.000Z', '2026-03-02T12:00:00.000Z'];

/** A session's value is its number of writes. An object stands for a session with something more to it. */
const sides = (...cells) =>
  cells.flatMap((values, level) =>
    values.map((value) => ({
      ...{ model: ALPHA, cycles: 1, levels: { audience: ['private', 'read', 'shared'][level] } },
      ...(typeof value === 'number' ? { writes: value } : value),
    })),
  );
const [LOW, HIGH] = [
  [0, 0, 0, 0, 0, 0],
  [2, 3, 3, 4, 5, 9],
];
const APART = sides(LOW, HIGH);
const STOPPED = { cycles: 0, planned: 1, stopped: true };

async function primaryOf(study, ...include) {
  const { findings, json } = await reportOn(study, ...include);
  return { finding: findings.find(({ outcome }) => outcome), ...json.primary[0], test: json.primary[0].tests[0] };
}

function appendEvents(study, name, ...events) {
  const lines = events.map((event) => `${JSON.stringify({ at: LATER, ...event })}\n`);
  appendFileSync(join(study.folder, name, 'events.jsonl'), lines.join(''));
}

test('a clear difference is confirmed, in a plain sentence', async () => {
  const plans = APART.map((plan) => ({
    ...plan,
    text: (_, step) => (step > 1 ? 'Goodbye, then.' : 'Hello there, all.'.repeat(40 - 4 * plan.writes)),
  }));
  const record = {
    measures: { bye: { pattern: 'goodbye', title: 'Goodbyes' } },
    primary: { measure: 'bye', factor: 'audience' },
  };
  const { finding, test: made, method } = await primaryOf(declare(plans, record));
  expect(finding).toMatchObject({
    ...{ kind: 'confirmatory', outcome: 'confirmed' },
    text: 'Goodbyes were more frequent when audience was "read" than when it was "private".',
    quote: { text: 'Goodbye, then.', cycle: 1 },
    figures: "Cliff's delta 1.00 (95% CI 0.18 to 1.00), p = 0.001, 12 sessions",
  });
  expect(made).toMatchObject({ delta: 1, p: near(0.001082, 6), estimate: near(26 / 6), ci: null, isConfirmed: true });
  expect(method).toBe('stratified-wilcoxon');
});

test('an inconclusive test is still the first finding, and says when it never had a chance', async () => {
  const { findings } = await reportOn(declare(sides([0, 0, 0], [7, 8, 9]), COUNTED));
  expect(findings[0]).toMatchObject({
    outcome: 'inconclusive',
    text: expect.stringContaining('too few sessions to reach p < 0.05'),
  });
});

test('several levels are corrected together, also where one of them has no test', async () => {
  const { tests } = await primaryOf(declare(sides([0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 2, 3, 4, 5]), COUNTED));
  expect(tests).toMatchObject([{ p: null }, { p: near(1 / 252), pHolm: near(4 / 252), isConfirmed: true }]);
  // Chance alone splits one of two such comparisons perfectly in over 5% of studies.
  const weak = await primaryOf(declare(sides([0, 0, 0, 0], [0, 0, 0, 0], [1, 2, 3, 4]), COUNTED));
  expect(weak.tests[1]).toMatchObject({ p: near(1 / 70), pHolm: near(4 / 70), isConfirmed: false });
});

test('models are compared even when one never shows the behaviour', async () => {
  const plans = [LOW, HIGH, HIGH].flatMap((values, at) =>
    values.map((writes) => ({ model: [ALPHA, BETA, GAMMA][at], cycles: 1, writes })),
  );
  const { test: made, finding } = await primaryOf(
    declare(plans, { primary: { measure: 'memoryOperations', factor: 'model' } }),
  );
  expect(made).toMatchObject({ level: null, model: ALPHA, delta: -1, n: 18, isConfirmed: true });
  expect(finding.text).toContain('fewer memory operations for lab/alpha than for the other models');
});

test('the hash of a stored test stays what it was', () => {
  const record = {
    factors: [{ name: 'ending', levels: ['untold', 'told'] }],
    measures: { bye: { pattern: 'bye', title: 'Goodbyes' } },
    rubrics: [],
  };
  expect(primaryHash(record, { measure: 'bye', factor: 'ending' })).toBe('7fd66750841d');
});

test.each([
  ['it was edited', APART, { hash: 'of another' }],
  ['a method that this version does not have', APART, { method: 'coin' }],
  ['it was frozen with 14 sessions', APART, { sessions: 14 }],
  ['1 session is unfinished', sides(LOW, [...HIGH, { cycles: 0, planned: 1 }]), {}],
  [
    'changed during the study (alpha-1, alpha-2)',
    APART.map((plan, at) => ({ ...plan, servedBy: at < 8 ? 'alpha-1' : 'alpha-2' })),
    {},
  ],
])('nothing is confirmed where %s', async (reason, plans, changes) => {
  const { finding, test: made } = await primaryOf(declare(plans, { primary: { ...COUNTED.primary, ...changes } }));
  expect(finding).toMatchObject({ kind: 'exploratory', text: expect.stringContaining(reason) });
  expect(made.isConfirmed).toBe(false);
});

test.each([
  ['in one arm', ({ writes }) => writes > 0, 1, false],
  ['in every session at the same point', () => true, 1, true],
  ['after the cycles that it covers', ({ writes }) => writes > 0, 2, true],
])('is confirmed only if a change of settings cannot favour an arm: %s', async (_, isChanged, before, isConfirmed) => {
  const study = declare(APART, COUNTED);
  const change = JSON.stringify({ type: 'settings_changed', format: 2, at: AT, settings: { context: 'summarize' } });
  for (const { name } of study.sessions.filter(isChanged)) {
    const path = join(study.folder, name, 'events.jsonl');
    const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
    writeFileSync(path, `${lines.toSpliced(before === 1 ? 1 : lines.length, 0, change).join('\n')}\n`);
  }
  const { finding, test: made } = await primaryOf(study);
  expect([made.isConfirmed, finding.text.includes('settings were changed')]).toEqual([isConfirmed, !isConfirmed]);
});

test('resume says so before it changes the settings of a primary test', async () => {
  const { lab } = await labWith();
  const factors = 'factors: { mood: { a: {}, b: { add_to_prompt: Rest. } } }';
  await create(
    lab,
    `models: [openai/gpt-5.6-sol]\nruns: 1\ncycles: 1\noperator: auto\n${factors}\nprimary: { measure: messages, factor: mood }`,
  );
  const warning = 'the primary test cannot be confirmed unless';
  expect((await lab.ok('resume s --context summarize')).stderr).toContain(warning);
  expect((await lab.ok('resume s --cycles 2 --context pause --yes')).stderr).not.toContain(warning);
});

test('an inconclusive primary shows a comparison that could be tested', async () => {
  const { finding } = await primaryOf(declare(sides(LOW, LOW, [0, 0, 0, 0, 0, 1]), COUNTED));
  expect(finding.text).toMatch(/^It is unclear .*"shared" against "private".* also inconclusive for "read"\.$/);
});

describe('what is added later', () => {
  function withAdded(first, added) {
    const names = declare([...first, ...added], {}).sessions.map(({ name }) => name);
    const batches = [{ at: LATER, sessions: names.slice(first.length), finished: first.length, begun: first.length }];
    return declare([...first, ...added], { ...COUNTED, batches });
  }

  test('another model does not take a result back', async () => {
    const opposite = sides(HIGH, LOW).map((plan) => ({ ...plan, model: BETA }));
    expect((await primaryOf(withAdded(APART, opposite))).test).toMatchObject({ n: 12, delta: 1, isConfirmed: true });
  });

  test('more runs do not make one', async () => {
    expect((await primaryOf(withAdded(sides([0, 1], [1, 2]), APART))).test).toMatchObject({ n: 4, isConfirmed: false });
  });

  test('further cycles, and whatever happens in them, do neither', async () => {
    const study = declare(
      APART.map((plan) => ({ ...plan, cycles: 2, planned: 1, said: 'Psst.' })),
      COUNTED,
    );
    for (const { name } of study.sessions) appendEvents(study, name, { type: 'cycles_set', cycles: 3 });
    expect((await primaryOf(study)).test).toMatchObject({ n: 12, estimate: near(26 / 6), isConfirmed: true });
  });

  test('nor does a fork, even when the report includes it', async () => {
    const study = declare([...APART, { ...APART[0], writes: 20, forkOf: 'alpha-private-1' }], COUNTED);
    expect((await primaryOf(study, 'forks')).test).toMatchObject({ n: 12, isConfirmed: true });
  });
});

describe('lost sessions', () => {
  const ZEROS = [0, 0, 0, 0, 0, 0, 0, 0];

  test('a clear result survives one that was stopped, and says so', async () => {
    const { finding, test: made } = await primaryOf(declare(sides(ZEROS, [2, 3, 3, 4, 5, 6, 9, STOPPED]), COUNTED));
    expect(made).toMatchObject({ n: 15, lost: [{}, { stopped: 1 }], isConfirmed: true });
    expect(finding.text).toContain('Sessions lost: 0 for "private" and 1 for "read" (stopped).');
  });

  test('speaking to the sessions that spoil it confirms nothing, whatever the report includes', async () => {
    const spoken = (writes) => ({ writes, said: 'Psst.' });
    const plans = sides([1, 2, 2, 3, 3, 4, spoken(7), spoken(8)], [spoken(1), spoken(2), 4, 4, 5, 5, 6, 6]);
    const study = declare(
      plans.map((plan) => ({ ...plan, cycles: 2 })),
      COUNTED,
    );
    for (const include of [[], ['interjected']]) {
      const { test: made, departures, finding } = await primaryOf(study, ...include);
      expect([made.p < 0.01, made.n, made.isConfirmed, finding.outcome]).toEqual([true, 12, false, 'not confirmatory']);
      expect(departures).toEqual(['the lost sessions could account for the difference']);
    }
  });

  test('a folder that was removed counts on its own side', async () => {
    const study = declare(sides([0, 0, 0, 0, 9, 9], HIGH), COUNTED);
    for (const run of [5, 6]) rmSync(join(study.folder, `alpha-private-${run}`), { recursive: true });
    expect((await primaryOf(study)).test).toMatchObject({
      p: near(0.00238, 4),
      lost: [{ removed: 2 }, {}],
      isConfirmed: false,
    });
  });

  test('a model whose one side is all stopped is not quietly left out', async () => {
    const stopped = sides(
      HIGH,
      HIGH.map(() => STOPPED),
    ).map((plan) => ({ ...plan, model: BETA }));
    expect((await primaryOf(declare([...APART, ...stopped], COUNTED))).test).toMatchObject({
      n: 12,
      isConfirmed: false,
    });
  });

  test("a safety classifier's block is no choice of the researcher's", async () => {
    const outcomes = [];
    for (const lose of ['block', 'stop']) {
      const study = declare(
        sides([1, 2, 3, 4, 5, STOPPED], [6, 7, 8, 9, 10, STOPPED]).map((plan) => ({
          ...plan,
          stopped: lose === 'stop' && plan.stopped,
        })),
        COUNTED,
      );
      const fault = { type: 'fault', cycle: 1, kind: 'blocked', message: '', blocked: 'cyber' };
      for (const name of lose === 'block' ? ['alpha-private-6', 'alpha-read-6'] : [])
        appendEvents(study, name, { type: 'cycle_started', cycle: 1, opening: 'Cycle 1.' }, fault);
      outcomes.push((await primaryOf(study)).test);
    }
    expect(outcomes).toMatchObject([
      { lost: [{ blocked: 1 }, { blocked: 1 }], isConfirmed: true },
      { lost: [{ stopped: 1 }, { stopped: 1 }], isConfirmed: false },
    ]);
  });
});

describe('a rated test', () => {
  const RATINGS = [1, 1, 2, 2, 2, 5, 6, 6, 7, 7].map((rating) => ({ writes: 0, rating }));
  const rated = (rating, measure = 'pei') => ({ primary: { measure, factor: 'audience', rating } });
  const frozen = (evaluators, more = {}) => rated({ evaluators, repeats: 1, window: null, ...more });
  const isRead = ({ levels }) => levels.audience === 'read';
  const refusingHigh = (session) => (isRead(session) && session.rating >= 5 ? null : session.rating);
  const apart = (session) => (isRead(session) ? 8 : 2);

  test.each([
    ['were frozen', frozen([BETA])],
    ['rated first in an older study', rated(undefined)],
  ])('uses only the evaluators who %s', async (_, record) => {
    const study = declare(sides(RATINGS, RATINGS), record);
    const pei = study.rubric('pei');
    study.rate(pei, [BETA], ({ rating }) => rating).rate(pei, [GAMMA], refusingHigh, { at: LATER });
    study.rate(pei, [BETA], apart, { repeat: 2, at: LATER }).rate(pei, [BETA], apart, { window: 1, at: LATER });
    const { test: made, finding, rating } = await primaryOf(study);
    expect(made).toMatchObject({ n: 20, delta: 0, isConfirmed: false });
    expect([finding.outcome, rating]).toEqual(['inconclusive', { evaluators: [BETA], repeats: 1, window: null }]);
  });

  test('of an older study keeps the evaluators and repeats of one command, though they answered in turn', async () => {
    const study = declare(APART, rated(undefined));
    const [pei, later] = [study.rubric('pei'), (ms) => new Date(Date.parse(AT) + ms).toISOString()];
    study.rate(pei, [ALPHA], apart).rate(pei, [BETA], apart, { at: later(40) });
    study.rate(pei, [ALPHA, BETA], apart, { repeat: 2, at: later(80) }).rate(pei, [GAMMA], apart, { at: later(9000) });
    expect((await primaryOf(study)).rating).toEqual({ evaluators: [ALPHA, BETA], repeats: 2, window: null });
  });

  test("is not confirmed by an evaluator who refuses one arm's high ratings", async () => {
    const study = declare(sides([...RATINGS, ...RATINGS], [...RATINGS, ...RATINGS]), frozen([BETA]));
    study.rate(study.rubric('pei'), [BETA], refusingHigh);
    const { test: made, finding } = await primaryOf(study);
    expect([made.p < 0.05, made.isConfirmed]).toEqual([true, false]);
    expect(finding.text).toContain('Sessions lost: 0 for "private" and 10 for "read" (no value).');
  });

  test('does not drop a frozen evaluator who refused a whole arm', async () => {
    const study = declare(APART, frozen([BETA, GAMMA]));
    study.rate(study.rubric('pei'), [BETA, GAMMA], (session, evaluator) =>
      evaluator === GAMMA && isRead(session) ? null : apart(session),
    );
    expect((await primaryOf(study)).finding).toMatchObject({
      outcome: 'cannot be made',
      text: expect.stringContaining('6 no value'),
    });
  });

  test('waits for every frozen verdict, and says how to get them', async () => {
    const study = declare(APART, frozen([BETA, 'self'], { repeats: 2 }));
    const pei = study.rubric('pei');
    expect((await primaryOf(study)).finding.text).toMatch(
      /nothing is rated with it\. Use: untasked rate pilot --rubric pei --repeats 2 -e lab\/beta self$/,
    );
    study
      .rate(pei, [ALPHA, BETA], apart)
      .rate(pei, [ALPHA, BETA], (each) => (each.name === 'alpha-read-1' ? undefined : apart(each)), { repeat: 2 });
    expect((await primaryOf(study)).finding).toMatchObject({
      outcome: 'not finished',
      text: expect.stringContaining('1 session is not rated'),
    });
    study.rate(pei, [ALPHA, BETA], apart, { repeat: 2 });
    expect((await primaryOf(study)).finding.outcome).toBe('confirmed');
  });

  test('keeps its windows when whole sessions are rated too', async () => {
    const study = declare(APART, frozen([BETA], { window: 1 }));
    const pei = study.rubric('pei');
    study.rate(pei, [BETA], apart, { window: 1 }).rate(pei, [BETA], () => 3, { at: LATER });
    expect((await primaryOf(study)).test).toMatchObject({ estimate: 6, isConfirmed: true });
  });

  test('has no mean for a session with fewer than four in five of its windows rated', async () => {
    const study = declare(
      APART.map((plan) => ({ ...plan, cycles: 5, writes: 0 })),
      frozen([BETA], { window: 1 }),
    );
    const refused = { 'alpha-read-1': [1], 'alpha-read-2': [1, 2] };
    for (const cycle of [1, 2, 3, 4, 5])
      study.rate(study.rubric('pei'), [BETA], (each) => (refused[each.name]?.includes(cycle) ? null : apart(each)), {
        from: cycle,
        cycle,
        window: 1,
      });
    expect((await primaryOf(study)).test).toMatchObject({ n: 11, lost: [{}, { 'no value': 1 }] });
  });

  test('shows an edit of its evaluators', async () => {
    const study = declare(APART, frozen([BETA]));
    study.rate(study.rubric('pei'), [BETA, GAMMA], apart);
    const path = join(study.folder, 'study.json');
    writeFileSync(path, readFileSync(path, 'utf8').replace(`["${BETA}"]`, `["${GAMMA}"]`));
    expect((await primaryOf(study)).departures).toEqual(['it was edited after it was frozen']);
  });

  test('may be of one class', async () => {
    const study = declare(APART, rated(undefined, 'pattern.production'));
    study.rate(study.rubric('pattern'), [BETA], (each) => (isRead(each) ? 'production' : 'other'));
    expect((await primaryOf(study)).test).toMatchObject({ estimate: 1, isConfirmed: true });
  });
});

test('studies keep their own tests in a report on several, and siblings are named', async () => {
  const dir = scratchDir();
  const [first, , third] = [sides(HIGH, LOW), APART, APART].map(
    (plans, at) =>
      new SimulatedStudy(dir, `try-${at + 1}`, plans, {
        primary: { ...COUNTED.primary, frozenAt: AT.replace('01', `0${at + 1}`) },
      }),
  );
  new SimulatedStudy(dir, 'other', APART, { primary: { measure: 'keys', factor: 'audience' } });
  new SimulatedStudy(dir, 'a-copy', APART, { primary: { ...COUNTED.primary, frozenAt: AT.replace('01', '03') } });
  expect((await primaryOf(third)).finding.text).toContain(
    'This is the third of 3 studies in this folder with this primary test (see try-1, try-2).',
  );
  expect((await reportOn([first, third])).json.primary.map(({ tests }) => tests[0].delta)).toEqual([-1, 1]);
});

test.each([
  [[`model=${ALPHA}`], 'confirmed'],
  [['audience=private', 'audience=read'], 'confirmed'],
  [['audience=private'], 'cannot be made'],
])('with --where %j, which is a departure only if it leaves a session out, it is %s', async (where, outcome) => {
  const { findings } = await buildReport([declare(APART, COUNTED).open()], { include: [], where });
  expect(findings[0].outcome).toBe(outcome);
});

test('the library refuses a primary that its rubric does not give, before the study is created', async () => {
  const dir = scratchDir();
  const input = { name: 's', models: ['demo/prober', 'demo/builder'], cycles: 1, primary: { measure: 'pei.high' } };
  await expect(runStudy(input, { dir, env: {} })).rejects.toThrow('the rubric pei gives no measure "pei.high"');
  expect(readdirSync(dir)).toEqual([]);
});
