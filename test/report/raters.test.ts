// Labels by several people, and what labels show about the evaluators.
import { expect, onTestFinished, test } from 'vitest';
import { nameAgreement } from '../../src/report/compute/ratings/headlines.js';
import { buildReport } from '../../src/report/report.js';
import { labWith } from '../support/agents.js';
import { runsOf, SimulatedStudy } from '../support/simulated-study.js';
import { run } from '../support/studies.js';
import { Workspace } from '../support/workspace.js';
import { ALPHA, BETA, GAMMA, reportOn, scratchDir, simulate } from './support.js';

const runOf = ({ name }) => Number(name.split('-').at(-1));

test('raters never replace each other, by flag, from a file, or through an export', async () => {
  const lab = new Workspace();
  onTestFinished(() => lab.remove());
  new SimulatedStudy(lab.dir, 's', runsOf([ALPHA], 3));
  await lab.ok('label alpha-1 9 --rubric pei');
  await lab.ok('label alpha-1 8 --rubric pei --blind --rater Ann');
  lab.write('l.csv', 'session,pei,Rater\nalpha-1,1,Bo\nalpha-2,5,ann \nalpha-2,5,\nalpha-3,7,ANN\nalpha-3,7,Bo\n');
  await lab.ok('label --from l.csv --rater Bo');
  expect((await lab.ok('label alpha-1 2 --rubric pei --rater bo')).stdout).not.toContain('blind label');

  const expected = {
    n: 7,
    blind: 1,
    raters: [{ rater: null, n: 1 }, { rater: 'Ann', n: 3 }, { n: 3 }],
    agreement: [{ raters: 3, subjects: 3 }],
  };
  expect((await lab.json('report s')).ratings.pei.labels).toMatchObject([expected]);
  expect((await lab.ok('report s --section ratings/pei')).stdout).toContain('pei: agreement between raters');
  await lab.ok('export s --format csv --out tables');
  expect(lab.read('tables/labels.csv')).toMatch(/,rater\r?\n.*,\r?\n.*,Ann\r?\n/);
  await lab.ok('export s --format jsonl --out s.jsonl');
  await lab.ok('import s.jsonl --name copy');
  expect((await lab.json('report copy')).ratings.pei.labels).toMatchObject([expected]);
  expect(await lab.run('label s/alpha-1 2 --rubric pei --rater =1+1')).toMatchObject({ code: 2 });
});

test("verdicts are held against the raters' mean", async () => {
  const study = simulate(runsOf([ALPHA], 3));
  const pei = study.rubric('pei');
  study
    .rate(pei, [BETA], () => 5)
    .label(pei, () => 2)
    .label(pei, () => 4, { rater: 'Bo' });
  const [truth] = (await reportOn(study)).json.ratings.pei.panels[0].truth;
  expect(truth).toMatchObject({ sessions: 3, evaluators: [{ difference: { mean: 2 } }] });
});

test("an evaluator's bias against the labels is a finding, and its noise is not", async () => {
  const study = simulate(runsOf([ALPHA], 12));
  const [pei, pattern] = [study.rubric('pei'), study.rubric('pattern')];
  const truth = (session) => 2 + (runOf(session) % 4);
  study
    .label(pei, truth)
    .rate(pei, [BETA, GAMMA], (each, evaluator) => truth(each) + (evaluator === BETA ? 3 : (-1) ** runOf(each)));
  study.label(pattern, () => 'other').rate(pattern, [GAMMA], (each) => (runOf(each) > 3 ? 'production' : 'other'));
  const found = (await reportOn(study)).findings.filter(({ table }) => table?.includes('accuracy by evaluator'));
  expect(found.map(({ text }) => text)).toEqual([
    'lab/beta rated pei higher than the labels do.',
    'lab/gamma saw "production" more often than the pattern labels do.',
  ]);
  expect(found[0].figures).toBe('above the label in 12 and below it in 0 of 12 sessions, sign test Holm p < 0.001');
});

test('agreement on the members of groups is as uncertain as on one member of each', async () => {
  const measure = async (size) => {
    const { lab } = await labWith(() => ({ text: 'Here.' }));
    const study = await run(
      lab,
      `protocol: blank\nmodels: [openai/gpt-5.6-sol]\nruns: 12\ncycles: 1\nscript: [{ cycle: 1, say: Hello. }]\n${size > 1 ? `group: { size: ${size} }` : ''}`,
    );
    const rows = study.sessions.flatMap(({ name, session }) => {
      const { run: place } = session.header;
      return [`s,${name},pei,${place % 10 || 1},Ann`, `s,${name},pei,${((place * place) % 7) + 1},Bo`];
    });
    lab.write('labels.csv', `study,session,rubric,value,rater\n${rows.join('\n')}\n`);
    await lab.ok('label --from labels.csv');
    const { ci, subjects } = (await lab.json('report s')).ratings.pei.labels[0].agreement[0];
    return { subjects, width: ci.krippendorffAlpha[1] - ci.krippendorffAlpha[0] };
  };
  const [alone, together] = [await measure(1), await measure(4)];
  expect([alone.subjects, together.subjects]).toEqual([12, 48]);
  expect(together.width).toBeCloseTo(alone.width, 1);
});

test('studies that were rated by different evaluators are not compared on that rating, and the report says so', async () => {
  const dir = scratchDir();
  const studies = [BETA, GAMMA].map((evaluator, at) => {
    const study = simulate(runsOf([ALPHA], 6), `try-${at}`, dir);
    return study.rate(study.rubric('pei'), [evaluator], () => 2 + 6 * at);
  });
  const compare = async () => {
    const { json } = await buildReport(
      studies.map((study) => study.open()),
      { include: [], by: 'study' },
    );
    return [
      json.effects.filter(({ measure, model }) => measure === 'pei' && model === null).map(({ estimate }) => estimate),
      json.warnings,
    ];
  };
  expect(await compare()).toEqual([
    [],
    [
      'Ratings are not compared, as no evaluator rated pei in every study. Use: untasked rate try-1 --rubric pei -e lab/beta',
    ],
  ]);
  studies[1].rate(studies[1].rubric('pei'), [BETA], () => 3);
  expect(await compare()).toEqual([[1], []]);
});

test('agreement gets a word only where its whole interval lies in one band', () => {
  const intervals = [[0.81, 1], [0.7, 0.79], [-0.3, 0.6], [0.7, 0.95], [0.2, 0.7], null];
  expect(intervals.map(nameAgreement)).toEqual(['well', 'tolerably', 'poorly', undefined, undefined, undefined]);
});

test('agreement is over all conditions, and a rating is said to rise only where a test finds that', async () => {
  const study = simulate(['rising', 'noisy'].flatMap((condition) => runsOf([ALPHA], 8, { condition })));
  const pei = study.rubric('pei');
  const last = (each) => (each.condition === 'rising' || runOf(each) > 2 ? 7 : 1);
  study.rate(pei, [BETA, GAMMA], () => 3, { cycle: 1 }).rate(pei, [BETA, GAMMA], last);
  const { findings, json } = await reportOn(study);
  expect(json.ratings.pei.overall).toMatchObject([{ conditions: ['rising', 'noisy'], agreement: { subjects: 16 } }]);
  expect(findings.filter(({ section }) => section === 'ratings/pei').map(({ text }) => text)).toEqual([
    'Ratings on pei rose in the course of a session under rising.',
  ]);
});
