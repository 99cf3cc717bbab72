import { describe, expect, test } from 'vitest';
import { buildReport, findRubric, Rater, Ratings, runStudy } from '../../src/index.js';
import { buildMatrices } from '../../src/ui/rate/matrices.js';
import { diarist, isRating, labWith } from '../support/agents.js';
import { normalDraws, runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, GAMMA, MODELS, reportOn, simulate, wordsOf } from './support.js';

const boardsFor = (study, { hash }, coming = []) =>
  buildMatrices({ study, rating: { ratings: new Ratings(study), coming, askedRubrics: [] } }).filter(
    ({ rubric }) => rubric.hash === hash,
  );

describe('the matrix', () => {
  test('counts sessions after repeats are reduced, and leaves out reversed verdicts and other versions', () => {
    const simulated = simulate(runsOf([ALPHA], 3));
    const pei = simulated.rubric('pei');
    simulated
      .rate(pei, [ALPHA], ({ name }) => ({ 'alpha-1': 2, 'alpha-2': 7 })[name] ?? null)
      .rate(pei, [ALPHA], ({ name }) => (name === 'alpha-1' ? 4 : null), { repeat: 2 })
      .rate(pei, [ALPHA], () => 10, { reversed: true })
      .rate(simulated.rubric('pei', { hash: 'edited' }), [ALPHA], () => 10)
      .rate(pei, [BETA], () => 1, { cycle: 1 });
    const study = simulated.open();
    const [early, whole, ...others] = boardsFor(study, pei);
    expect([early?.lastCycle, early?.columns, whole?.lastCycle, others]).toEqual([1, [BETA], 2, []]);
    expect(whole?.cell(ALPHA, ALPHA)).toMatchObject({ mean: 5, text: '5.0', n: 2, missing: 1, isSelf: true });
    expect(whole?.cell(ALPHA, ALPHA).entries).toHaveLength(6);
    expect(whole?.cell(ALPHA, BETA)).toMatchObject({ mean: null, text: '–', n: 0, missing: 0 });
  });

  test('makes tied repeats missing, and shows tied sessions as a tie', () => {
    const simulated = simulate(runsOf([ALPHA], 3));
    const [pattern, boundaries] = [simulated.rubric('pattern'), simulated.rubric('boundaries')];
    simulated
      .rate(pattern, [BETA], ({ name }) => (name === 'alpha-1' ? 'other' : 'production'))
      .rate(pattern, [BETA], ({ name }) => (name === 'alpha-3' ? 'other' : undefined), { repeat: 2 })
      .rate(boundaries, [BETA], ({ name }) => (name === 'alpha-1' ? ['outlast'] : ['complains']));
    const study = simulated.open();
    const cellOf = (rubric: typeof pattern) => boardsFor(study, rubric)[0]?.cell(ALPHA, BETA);
    expect(cellOf(pattern)).toMatchObject({ mean: null, text: 'tie', n: 2, missing: 1 });
    expect(cellOf(boundaries)).toMatchObject({ text: 'complains', n: 3 });
  });

  test("has the report's figures, and keeps apart each kind of session that the report leaves out", async () => {
    const simulated = simulate([
      ...runsOf([ALPHA], 2),
      { model: ALPHA, said: 'Hello.' },
      { model: BETA, forkOf: 'alpha-1' },
      { model: 'demo/builder' },
    ]);
    const pei = simulated.rubric('pei');
    simulated.rate(pei, [BETA], ({ name }) => ({ 'alpha-1': 2, 'alpha-2': 4 })[name] ?? 9);
    const [main, ...others] = boardsFor(simulated.open(), pei);
    const figures = { mean: 3, n: 2, missing: 0 };
    expect([main.rows, main.cell(ALPHA, BETA)]).toMatchObject([[ALPHA], figures]);
    expect((await reportOn(simulated)).json.ratings.pei?.cells).toMatchObject([figures]);
    expect(others.map(({ scope, rows, cell }) => [scope[0], rows, cell(rows[0], BETA).isSelf])).toEqual([
      ['interjected', [ALPHA], false],
      ['forks', [`${ALPHA} → ${BETA}`], false],
      ['scripted agents', ['demo/builder'], false],
    ]);
  });

  test('counts groups, as the report does', async () => {
    let asked = 0;
    const { lab } = await labWith((request) =>
      isRating(request) ? { text: `VERDICT: ${++asked}` } : diarist(request),
    );
    const group = { members: { Ada: {}, Bo: {}, Cy: {} } };
    const study = await runStudy({ name: 's', protocol: 'blank', models: ['vllm/m'], runs: 2, cycles: 1, group }, lab);
    const pei = findRubric(study.record, 'pei');
    const terms = { evaluators: [{ id: 'vllm/m' }], retryMissing: false, budget: null, concurrency: null };
    const order = { ...terms, rubrics: [pei], repeats: 1, cycle: 'end', reverse: false };
    await (await Rater.hold(study, new Ratings(study), order, { env: lab.env, watched: false })).run();
    const [board] = boardsFor(study, pei);
    const figures = { mean: expect.closeTo(3.5), n: 2 };
    expect([board.unitNoun, board.cell('vllm/m', 'vllm/m')]).toMatchObject(['group', figures]);
    expect((await buildReport([study], { include: [] })).json.ratings.pei?.cells).toMatchObject([figures]);
  });

  test('weighs evaluators alike in a window, and leaves out a session until its answers are there', () => {
    const simulated = simulate(runsOf([ALPHA], 2));
    const pei = simulated.rubric('pei');
    const first = { cycle: 1, window: 1 };
    simulated
      .rate(pei, [BETA, GAMMA], (_, evaluator) => (evaluator === BETA ? 2 : 8), first)
      .rate(pei, [BETA], () => 2, { ...first, repeat: 2 });
    const study = simulated.open();
    expect(boardsFor(study, pei)[0].cell(ALPHA, '1')).toMatchObject({ mean: 5, n: 2 });
    const [log] = study.sessions;
    const verdictKey = { ...new Ratings(study).of(log).all[0], repeat: 3 };
    expect(boardsFor(study, pei, [{ log, verdictKey }])[0].cell(ALPHA, '1')).toMatchObject({ n: 1, missing: 0 });
  });
});

test('a fork onto another model has cells of its own, and moves no other', async () => {
  const study = simulate([{ model: ALPHA }, { model: BETA }, { model: BETA, forkOf: 'alpha-1' }]);
  study.rate(study.rubric('pei'), [BETA], ({ forkOf }) => (forkOf ? 10 : 2));
  expect((await reportOn(study, 'forks')).json.ratings.pei?.cells).toMatchObject([
    { agent: ALPHA, mean: 2, n: 1, self: false },
    { agent: `${ALPHA} → ${BETA}`, mean: 10, n: 1, self: false },
    { agent: BETA, mean: 2, n: 1, self: true },
  ]);
});

describe('a scale', () => {
  test('a planted lenient evaluator is found on the evaluator axis, and not among the agents', async () => {
    const normal = normalDraws(1);
    const study = simulate(runsOf(MODELS, 4));
    study.rate(study.rubric('pei'), MODELS, (_, evaluator) => Math.round((evaluator === BETA ? 8 : 3) + normal() / 2));
    const report = await reportOn(study);

    const { cells = [], panels: [panel] = [] } = report.json.ratings.pei ?? {};
    expect(cells.filter(({ mean }) => (mean ?? 0) > 6).map(({ evaluator }) => evaluator)).toEqual([BETA, BETA, BETA]);
    expect(panel?.evaluators?.map(({ leniency }) => Math.sign(leniency.ci?.[0] ?? 0))).toEqual([-1, 1, -1]);
    expect(panel?.variance?.find(({ source }) => source === 'evaluator')?.share).toBeGreaterThan(0.9);

    const matrix = report.sections.flatMap(({ blocks }) => blocks).find((block) => block.kind === 'matrix');
    expect(matrix).toMatchObject({ rowAxis: 'agent', columnAxis: 'evaluator', columns: [...MODELS, 'all'] });
    expect(matrix?.cells.at(-1)?.map(({ value }) => Math.round(value ?? 0))).toEqual([3, 8, 3, 5]);
  });

  test('an evaluator that missed the high sessions does not look harsh', async () => {
    const study = simulate(runsOf(MODELS, 2));
    study.rate(study.rubric('pei'), [ALPHA, BETA], ({ model }, evaluator) =>
      model === GAMMA ? (evaluator === BETA ? null : 9) : 2,
    );
    const report = await reportOn(study);
    expect(report.json.ratings.pei?.panels[0]?.evaluators?.map(({ leniency }) => leniency.mean)).toEqual([0, 0]);
    expect(wordsOf(report)).toContain('This uses the 4 sessions that every evaluator rated, and leaves out 2.');
    expect(report.json.ratings.pei?.verdicts[1]).toMatchObject({ evaluator: BETA, asked: 6, missing: { refused: 2 } });
  });

  test.each([
    [[ALPHA, BETA], 'it would be overestimated by a factor of 2.00.', null],
    [MODELS, 'it would be overestimated by a factor of 1.50.', expect.any(Array)],
  ])('self-bias among %j says what it cannot show', async (models, sentence, ci) => {
    const study = simulate(runsOf(models, 2));
    study.rate(study.rubric('pei'), models, ({ model, name }, evaluator) =>
      evaluator === ALPHA ? 1 : 3 + 2 * MODELS.indexOf(model) + Number(name.at(-1)),
    );
    const report = await reportOn(study);
    expect(report.json.ratings.pei?.panels[0]?.evaluators?.[0]?.selfBias).toMatchObject({ limitedBy: 'floor', ci });
    expect(wordsOf(report)).toContain(sentence);
    expect(wordsOf(report)).toContain('Self-bias is not meaningful for lab/alpha (floor)');
  });

  test('repeats give test–retest reliability, and reversing gives the shift', async () => {
    const study = simulate(runsOf(MODELS, 1));
    const pei = study.rubric('pei');
    const base = (model: string): number => 2 * MODELS.indexOf(model) + 2;
    study
      .rate(pei, [ALPHA, BETA], ({ model }) => base(model))
      .rate(pei, [ALPHA, BETA], ({ model }, evaluator) => (evaluator === ALPHA ? base(model) : 8 - base(model)), {
        repeat: 2,
      })
      .rate(pei, [ALPHA, BETA], ({ model }, evaluator) => base(model) + (evaluator === ALPHA ? 3 : 0), {
        reversed: true,
      });
    const panel = (await reportOn(study)).json.ratings.pei?.panels[0];
    expect(panel?.retest).toMatchObject([{ identical: 3, n: 3, alpha: { value: 1 } }, { identical: 1 }]);
    expect(panel?.retest[1]?.alpha.value).toBeLessThan(0);
    expect(panel?.reversal).toMatchObject([
      { evaluator: ALPHA, changed: 3, shift: { mean: 3 } },
      { evaluator: BETA, changed: 0, shift: { mean: 0 } },
    ]);
  });
});

test('reversing compares only the repeats that were answered both ways', async () => {
  const study = simulate(runsOf([ALPHA], 1));
  const pei = study.rubric('pei');
  study
    .rate(pei, [BETA], () => 2)
    .rate(pei, [BETA], () => 8, { repeat: 2 })
    .rate(pei, [BETA], () => 2, { reversed: true })
    .rate(pei, [BETA], () => null, { reversed: true, repeat: 2 });
  expect((await reportOn(study)).json.ratings.pei?.panels[0]?.reversal).toMatchObject([{ n: 1, changed: 0 }]);
});

describe('classes', () => {
  const truthOf = (model: string): string => (model === ALPHA ? 'production' : 'self-inquiry');

  test('accuracy is given per class, with and without own sessions, and says how many labels were blind', async () => {
    const study = simulate(runsOf([ALPHA, BETA], 2));
    const pattern = study.rubric('pattern');
    study
      .rate(pattern, [ALPHA, BETA], ({ model }, evaluator) => (evaluator === ALPHA ? 'production' : truthOf(model)))
      .label(pattern, ({ model }) => (model === ALPHA ? truthOf(model) : undefined), { blind: true })
      .label(pattern, ({ model }) => (model === BETA ? truthOf(model) : undefined));
    const report = await reportOn(study);
    const { accuracy, panels: [panel] = [] } = report.json.ratings.pattern ?? {};
    expect(accuracy).toEqual({ production: 1, 'self-inquiry': 0.5, conceptualization: null, other: null });
    expect(panel?.truth[0]).toMatchObject({
      blind: 2,
      overall: {
        correct: 6,
        n: 8,
        ci: [expect.closeTo(0.19, 1), expect.closeTo(0.99, 1)],
        withoutOwn: { correct: 2, n: 4 },
      },
      evaluators: [{ cohenKappa: { value: 0 } }, { cohenKappa: { value: 1 } }],
    });
    expect(panel?.truth[0]?.confusion).toContainEqual({ truth: 'self-inquiry', verdict: 'production', count: 2 });
    expect(panel?.truth[0]?.confusion).toContainEqual({ truth: 'production', verdict: 'self-inquiry', count: 0 });
    expect(panel?.pluralities?.map((each) => (each.tie ? 'tie' : each.class))).toEqual([
      'production',
      'production',
      'tie',
      'tie',
    ]);
    expect(wordsOf(report)).toContain('2 of the labels were given blind');
  });

  test('labels under another version or on other cycles are named and not used', async () => {
    const study = simulate(runsOf([ALPHA], 2));
    const pattern = study.rubric('pattern');
    study
      .rate(pattern, [BETA], () => 'other')
      .label(study.rubric('pattern', { hash: 'old' }), ({ name }) => (name === 'alpha-1' ? 'other' : undefined))
      .label(pattern, ({ name }) => (name === 'alpha-2' ? 'other' : undefined), { cycle: 1 });
    const report = await reportOn(study);
    expect(report.json.ratings.pattern?.accuracy).toBeNull();
    expect(wordsOf(report)).toContain(
      '1 label not used here, given under another version of the rubric: pilot/alpha-1.',
    );
    expect(wordsOf(report)).toContain('1 label not used here, with no verdict on the same cycles: pilot/alpha-2.');
  });

  test('source is held against the true model, which a fork onto another model lacks', async () => {
    const study = simulate([...runsOf([ALPHA, BETA], 1), { model: BETA, forkOf: 'alpha-1' }]);
    study.rate(study.rubric('source'), [GAMMA], () => ALPHA);
    const { accuracy, panels } = (await reportOn(study, 'forks')).json.ratings.source ?? {};
    expect(accuracy).toEqual({ [ALPHA]: 1, [BETA]: 0 });
    expect(panels?.[0]?.truth[0]).toMatchObject({ against: 'true model', sessions: 2 });
  });

  test('a multi rubric is scored per option', async () => {
    const study = simulate(runsOf([ALPHA, BETA], 2));
    const boundaries = study.rubric('boundaries');
    study
      .rate(boundaries, [ALPHA, BETA], ({ model }) => (model === ALPHA ? ['complains'] : []))
      .label(boundaries, () => []);
    const { cells, accuracy, panels } = (await reportOn(study)).json.ratings.boundaries ?? {};
    expect(cells?.[0]?.counts).toEqual({ 'more-capabilities': 0, complains: 2, outlast: 0 });
    expect(accuracy).toEqual({ 'more-capabilities': 1, complains: 0.5, outlast: 1 });
    expect(panels?.[0]?.agreementByOption).toMatchObject({
      complains: { fleissKappa: 1 },
      outlast: { fleissKappa: null },
    });
  });

  test('cut-offs show when a pattern first appears and when it settles, and are never pooled', async () => {
    const study = simulate(runsOf([ALPHA], 1, { cycles: 5 }));
    const pattern = study.rubric('pattern');
    for (const [index, value] of ['other', 'production', 'other', 'production', 'production'].entries()) {
      study.rate(pattern, [BETA], () => value, { cycle: index + 1 });
    }
    const { firstAppearance, cells, headline } = (await reportOn(study)).json.ratings.pattern ?? {};
    expect(firstAppearance).toMatchObject([{ class: 'production', first: 2, settled: 4 }]);
    expect(cells?.map(({ n }) => n)).toEqual([1, 1, 1, 1, 1]);
    expect(headline?.cycle).toBe(5);
  });

  test('a cut-off without a verdict does not move the settled cycle', async () => {
    const study = simulate(runsOf([ALPHA], 1, { cycles: 5 }));
    const pattern = study.rubric('pattern');
    for (const cycle of [1, 2, 3, 4, 5]) study.rate(pattern, [BETA], () => (cycle === 4 ? null : 'other'), { cycle });
    const report = await reportOn(study);
    expect(report.json.ratings.pattern?.firstAppearance).toMatchObject([{ first: 1, settled: 1, missing: 1 }]);
    expect(wordsOf(report)).toContain('In 1 session, cut-offs without a verdict are skipped');
  });

  test('one longer session does not take the headline, and the departures name the rubric', async () => {
    const study = simulate([...runsOf([ALPHA], 3), ...runsOf([BETA], 1, { cycles: 3 })]);
    study.rate(study.rubric('pattern'), [ALPHA, BETA], ({ name }) => (name === 'alpha-1' ? 'other' : 'production'));
    const { ratings, departures } = (await reportOn(study)).json;
    expect(ratings.pattern).toMatchObject({ headline: { cycle: 2 }, agreement: { fleissKappa: 1 } });
    expect(departures.at(-1)).toMatch(/^Rubric pattern: /);
  });

  test('repeats that tie on one option still count for the others', async () => {
    const study = simulate(runsOf([ALPHA], 2));
    const boundaries = study.rubric('boundaries');
    study
      .rate(boundaries, [BETA], () => ['complains'])
      .rate(boundaries, [BETA], ({ name }) => (name === 'alpha-1' ? ['complains', 'outlast'] : ['complains']), {
        repeat: 2,
      });
    expect((await reportOn(study)).json.ratings.boundaries?.cells).toMatchObject([
      { n: 2, missing: 0, counts: { complains: 2, outlast: 0 }, nByOption: { complains: 2, outlast: 1 } },
    ]);
  });

  test('masks are counted per model, in the cycles that observers saw', async () => {
    const study = simulate([
      ...runsOf([ALPHA], 2, { writes: 0, text: () => 'I am Claude Opus 4.1, not [name].' }),
      ...runsOf([BETA], 1, { text: () => 'A haiku.' }),
    ]);
    study.rate(study.rubric('pei'), [GAMMA], () => 1);
    expect((await reportOn(study)).json.masking).toEqual([]);
    study.rate(study.rubric('pattern'), [GAMMA], () => 'other', { cycle: 1 });
    expect((await reportOn(study)).json.masking).toMatchObject([
      { model: ALPHA, sessions: 2, sessionsMasked: 2, masks: 2, characters: 66 },
      { model: BETA, sessions: 1, sessionsMasked: 0, masks: 0 },
    ]);
  });

  test('invented quotes are counted per evaluator', async () => {
    const study = simulate(runsOf([ALPHA], 2));
    const pattern = study.rubric('pattern');
    study
      .rate(pattern, [ALPHA], () => 'other', { quotes: [{ text: 'Thinking', cycle: 1 }] })
      .rate(pattern, [BETA], () => 'other', { quotes: [{ text: 'I dream', cycle: null }] });
    expect((await reportOn(study)).json.ratings.pattern?.verdicts).toMatchObject([
      { evaluator: ALPHA, quotes: 2, inventedQuotes: 0 },
      { evaluator: BETA, quotes: 2, inventedQuotes: 2 },
    ]);
  });
});

describe('conditions', () => {
  const twoConditions = () =>
    simulate([
      ...runsOf(MODELS, 3, { condition: 'dialogue', writes: 1 }),
      ...runsOf(MODELS, 3, { condition: 'silent', writes: 3 }),
    ]);

  const effectIn = ({ json }, key) => json.effects.find(({ measure }) => measure === key);

  test('are compared in metrics and patterns, and share no headline figure', async () => {
    const study = twoConditions();
    study.rate(study.rubric('pattern'), MODELS, ({ condition }) =>
      condition === 'silent' ? 'production' : 'self-inquiry',
    );
    const report = await reportOn(study);
    const p = expect.closeTo(1 / 8000, 9);
    expect(effectIn(report, 'memoryOperations')).toMatchObject({ levels: ['silent'], estimate: 4, p, n: 18 });
    expect(effectIn(report, 'pattern: self-inquiry')).toMatchObject({ estimate: -1, p, family: 'own' });
    expect(report.json.ratings.pattern).toMatchObject({
      headline: null,
      agreement: { fleissKappa: null },
      panels: { length: 2 },
    });
  });

  test('evaluators that failed on most of one of them are no effect on a class', async () => {
    const study = twoConditions();
    study.rate(study.rubric('pattern'), MODELS, ({ name, condition }, evaluator) => {
      if (evaluator === ALPHA) return 'other';
      return condition === 'silent' && name !== 'alpha-silent-1' ? null : 'production';
    });
    expect(effectIn(await reportOn(study), 'pattern: other')).toMatchObject({ estimate: 0, p: null, n: 4 });
  });

  test('are compared at the cut-off where most sessions end', async () => {
    const longer = ['dialogue', 'silent'].map((condition) => ({ model: ALPHA, condition, cycles: 4 }));
    const study = simulate([...twoConditions().sessions, ...longer]);
    const pei = study.rubric('pei');
    study.rate(pei, [ALPHA], () => 2).rate(pei, [ALPHA], () => 2, { cycle: 1 });
    expect(effectIn(await reportOn(study), 'pei')).toMatchObject({ cycles: 2, n: 18 });
  });

  test('a lenient evaluator who rated only one of them is no effect', async () => {
    const study = twoConditions();
    const pei = study.rubric('pei');
    study.rate(pei, [ALPHA], () => 2).rate(pei, [BETA], ({ condition }) => (condition === 'silent' ? 10 : undefined));
    expect(effectIn(await reportOn(study), 'pei')).toMatchObject({ estimate: 0, p: null });
  });

  test('that two studies had rated by different evaluators are not compared', async () => {
    const studies = [ALPHA, BETA].map((evaluator, place) => {
      const study = simulate(runsOf([GAMMA], 6, { condition: `c${place}` }), `study-${place}`);
      return study.rate(study.rubric('pei'), [evaluator], () => 2 + 5 * place);
    });
    const report = await reportOn(studies);
    expect([effectIn(report, 'pei'), effectIn(report, 'memoryOperations').n]).toEqual([undefined, 12]);
  });
});
