import { appendFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildReport, type Report } from '../../src/report/report.js';
import { openStudy } from '../../src/store/studies.js';
import { runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, reportOn, scratchDir, simulate, wordsOf } from './support.js';

const operations = ({ json }: Report) =>
  json.activity
    .filter(({ metric }) => metric === 'memoryOperations')
    .map(({ model, condition, cycles, mean, n }) => [model, condition, cycles, mean, n]);

describe('sessions', () => {
  test('of different lengths, and unfinished ones, are named and never averaged together', async () => {
    const report = await reportOn(
      simulate([
        ...runsOf([ALPHA], 2, { cycles: 4 }),
        { model: ALPHA, cycles: 1, planned: 4, stopped: true },
        { model: ALPHA, cycles: 3, planned: 4 },
      ]),
    );
    expect(operations(report)).toEqual([
      [ALPHA, 'default', 4, 4, 2],
      [ALPHA, 'default', 1, 1, 1],
    ]);
    expect(report.json.sessions).toMatchObject({ unfinished: ['pilot/alpha-4'], stoppedEarly: ['pilot/alpha-3'] });
    expect(wordsOf(report)).toContain('1 session unfinished: pilot/alpha-4 (3/4).');
    expect(report.json.activityByCycle[0]?.points.map(({ n }) => n)).toEqual([4, 3, 3, 2]);
  });

  test('that are forks count only when asked for, and never as an independent run of a phrase', async () => {
    const text = (): string => 'Cognitive parallax.';
    const study = simulate([
      { model: ALPHA, text },
      { model: ALPHA, text, forkOf: 'alpha-1' },
    ]);
    const [without, including] = [await reportOn(study), await reportOn(study, 'forks')];
    expect([operations(without)[0]?.at(-1), operations(including)[0]?.at(-1)]).toEqual([1, 2]);
    expect(wordsOf(without)).toContain('1 fork left out: pilot/alpha-2.');
    expect(wordsOf(including)).toContain('A fork shares history with its parent');
    expect(including.json.phrases[0]?.recurring).toEqual([]);
  });

  test('that are damaged or absent are named, as are unreadable verdicts and labels, and leave the cost unknown', async () => {
    const study = simulate(runsOf([ALPHA], 4));
    study.rate(study.rubric('pei'), [BETA], () => 5);
    appendFileSync(join(study.folder, 'alpha-1', 'events.jsonl'), 'oops\n');
    rmSync(join(study.folder, 'alpha-2'), { recursive: true });
    appendFileSync(join(study.folder, 'alpha-3', 'verdicts.jsonl'), 'oops\n');
    writeFileSync(join(study.folder, 'notebook.json'), '{');
    const report = await reportOn(study);
    expect(report.json.excluded.map(({ reason }) => reason).sort()).toEqual([
      'absent',
      'damaged',
      'unreadable',
      'unreadable',
    ]);
    expect(report.json.cost).toEqual({ agents: null, ratings: null, questions: 0 });
    expect(report.json.ratings.pei?.cells).toMatchObject([{ n: 1 }]);
    expect(wordsOf(report)).toContain('1 planned session not found: pilot/alpha-2.');
    expect(wordsOf(report)).toContain('Not rated at this cut-off (1): pilot/alpha-3.');
  });

  test('show an unknown cost, a substituted model, how cycles ended and how the operator answered', async () => {
    const exchange = { message: 'Hello?', reply: 'Hello.', by: 'operator', waitedMs: 42_000 } as const;
    const report = await reportOn(
      simulate([
        { model: ALPHA, cost: null, servedBy: 'omega', ending: 'refusal' },
        { model: BETA, exchange },
      ]),
    );
    expect(wordsOf(report)).toContain('Cost of agents: unknown (at least $0.05).');
    expect(wordsOf(report)).toContain('lab/alpha, as agent, was answered by omega in pilot/alpha-1.');
    expect(report.json.endings[0]?.endings).toMatchObject({ answered: 0, refusal: 2 });
    expect(report.json.operator[1]).toMatchObject({
      model: BETA,
      replies: { operator: 1, auto: 0 },
      medianWaitMs: 42_000,
    });
  });
});

describe('scripted sessions and evaluators', () => {
  function mixedStudy() {
    const study = simulate(runsOf([ALPHA, 'demo/muser'], 2));
    return study.rate(study.rubric('pei'), [BETA, 'demo/prober'], (_, evaluator) => (evaluator === BETA ? 2 : 9));
  }

  test('are left out of a real study', async () => {
    const { json, notice } = await reportOn(mixedStudy());
    expect(json.ratings.pei?.cells).toMatchObject([{ agent: ALPHA, evaluator: BETA, scripted: false }]);
    expect(json.excluded.map(({ name }) => name)).toEqual(['pilot/muser-1', 'pilot/muser-2', 'demo/prober']);
    expect([notice, json.scripted]).toEqual([null, false]);
  });

  test('stay apart even when included', async () => {
    const { json, notice } = await reportOn(mixedStudy(), 'scripted');
    expect(
      json.ratings.pei?.panels.map((each) => [each.condition, each.scriptedEvaluators, each.agreement.raters]),
    ).toEqual([
      ['default', false, 1],
      ['default', true, 1],
      ['default (scripted)', false, 1],
      ['default (scripted)', true, 1],
    ]);
    expect(json.ratings.pei?.headline).toMatchObject({ condition: 'default', scriptedEvaluators: false });
    expect(json.effects).toEqual([]);
    expect(notice).toContain('scripted');
  });

  test('a scripted study beside a real one is left out too', async () => {
    const dir = scratchDir();
    const report = await reportOn([
      simulate(runsOf([ALPHA], 1), 'real', dir),
      simulate(runsOf(['demo/muser'], 1), 'tour', dir),
    ]);
    expect(report.json.excluded).toMatchObject([{ reason: 'scripted', name: 'tour/muser-1' }]);
  });
});

describe('several studies', () => {
  test('pool a condition that is the same in both', async () => {
    const dir = scratchDir();
    const studies = [simulate(runsOf([ALPHA], 2), 'one', dir), simulate(runsOf([ALPHA, BETA], 1), 'two', dir)];
    expect(operations(await reportOn(studies))).toEqual([
      [ALPHA, 'default', 2, 2, 3],
      [BETA, 'default', 2, 2, 1],
    ]);
  });

  test.each([{ prompt: 'Be busy.' }, { temperature: 0.2 }])('keep one apart that differs in %j', async (change) => {
    const dir = scratchDir();
    const report = await reportOn([
      simulate(runsOf([ALPHA], 2), 'one', dir),
      simulate(runsOf([ALPHA], 2, change), 'two', dir),
    ]);
    expect(operations(report).map(([, condition]) => condition)).toEqual(['default (one)', 'default (two)']);
    expect(wordsOf(report)).toContain('so it is not pooled across them');
  });

  test('count a study once when it is named twice, or copied', async () => {
    const dir = scratchDir();
    cpSync(simulate(runsOf([ALPHA], 2), 'one', dir).folder, join(dir, 'backup'), { recursive: true });
    const studies = ['one', 'one', 'backup'].map((name) => openStudy(dir, name));
    const report = await buildReport(studies, { include: [] });
    expect(operations(report)).toEqual([[ALPHA, 'default', 2, 2, 2]]);
    expect(report.json.excluded.map(({ reason, name }) => `${reason} ${name}`)).toEqual([
      'copy backup/alpha-1',
      'copy backup/alpha-2',
    ]);
  });
});

test('the page says when phrases were counted in only the first runs of a large study', async () => {
  const text = () => 'The heron stands in the reeds. '.repeat(35_000);
  const report = await reportOn(simulate(runsOf([ALPHA], 12, { cycles: 1, text })));
  expect(report.json.phrases).toMatchObject([{ sessions: 5, unread: 7 }]);
  expect(wordsOf(report)).toContain('in 5 of the first 5 runs');
});
