import { parseHTML } from 'linkedom';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { filesMaker } from '../../src/exchange/export/files.js';
import { select } from '../../src/report/compute/selection/select.js';
import { INCLUSIONS } from '../../src/report/compute/selection/selection.js';
import { exportFiles, FORMATS } from '../../src/report/render/formats/files.js';
import { htmlPage } from '../../src/report/render/formats/html.js';
import { columnNamer } from '../../src/report/render/formats/tidy.js';
import { plainLines } from '../../src/report/render/terminal/plain-text.js';
import { runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, reportOn, simulate } from './support.js';

const contentOf = (files, name) => [...files.find((file) => file.name === name).content].join('');
const rowsOf = (files, name) => Papa.parse(contentOf(files, name), { header: true, skipEmptyLines: true }).data;

/** Its fork is rated by one evaluator alone. */
function ratedStudy() {
  const study = simulate([
    ...runsOf([ALPHA, BETA], 2),
    { model: ALPHA, cycles: 1, planned: 2 },
    { model: ALPHA, condition: 'other', forkOf: 'alpha-1' },
  ]);
  return study.rate(study.rubric('pei'), [ALPHA, BETA], ({ model, forkOf, planned }, evaluator) => {
    if (planned || (forkOf && evaluator === BETA)) return undefined;
    return (model === ALPHA ? 2 : 6) + Number(evaluator === BETA);
  });
}

test('tidy data has a row for each session, and an export agrees with it whatever its forks were given', async () => {
  const study = ratedStudy();
  const files = await exportFiles(await reportOn(study), ['csv']);
  const figures = (rows) => rows.map((row) => `${row.session} ${row.pei}`);
  const tidy = rowsOf(files, 'tidy.csv');
  expect(figures(tidy)).toEqual(['alpha-1 2.5', 'alpha-2 2.5', 'alpha-3 ', 'beta-1 6.5', 'beta-2 6.5']);
  expect(tidy.map((row) => `${row.done} ${row.memory_operations}`).slice(1, 3)).toEqual(['TRUE 2', 'FALSE ']);
  expect(rowsOf(files, 'tidy.columns.csv').map(({ column }) => column)).toEqual(Object.keys(tidy[0]));

  const exported = rowsOf(filesMaker(await select([study.open()], INCLUSIONS))('csv'), 'sessions.csv');
  expect(figures(exported)).toEqual(figures(tidy).toSpliced(3, 0, 'alpha-other-1 2'));
});

test('a column is named so that a formula takes it, and never twice', () => {
  const nameFor = columnNamer(['model']);
  const wanted = ['pattern: self-study', 'farewell.perCycle', 'model', '2nd', 'a-b', 'a_b', 'a.b', '記憶', '??'];
  expect(wanted.map((each) => nameFor('metric', each)).join(' ')).toBe(
    'pattern_self_study farewell_per_cycle metric_model metric_2nd a_b metric_a_b metric_a_b_2 記憶 metric',
  );
});

test('every format opens with the findings, and those in files name their tables', async () => {
  const report = await reportOn(ratedStudy());
  const files = await exportFiles(report, FORMATS);
  const [md, tex] = ['report.md', 'report.tex'].map((name) => contentOf(files, name));
  const { document } = parseHTML(htmlPage(report));
  const firstHeadings = [
    /^## (.*)/m.exec(md)[1],
    /\\section\*\{(.*)\}/.exec(tex)[1],
    document.querySelector('h2').textContent,
  ];
  expect(firstHeadings).toEqual(Array(3).fill('Findings (exploratory)'));
  expect(plainLines(report, 80).join('\n')).toContain('Findings (exploratory)');

  const rows = rowsOf(files, 'findings.csv');
  expect(rows.map(({ text }) => text)).toEqual(report.json.findings.map(({ text }) => text));
  const results = report.findings.filter(({ kind }) => kind !== 'warning');
  expect(md.match(/^\d+\. /gm)).toHaveLength(results.length);
  expect(document.querySelectorAll('#findings ol > li')).toHaveLength(results.length);
  expect(tex).toContain('The evaluator accounted for 6\\% of the variance');
  const cited = rows.filter((_, index) => report.findings[index].table !== null).map(({ file }) => file);
  expect(cited).not.toEqual([]);
  expect(files.map(({ name }) => name)).toEqual(expect.arrayContaining(cited));
});

test("the page gives a digest as a model's words", async () => {
  const report = await reportOn(simulate(runsOf([ALPHA], 1)));
  const said = (text, cycle) => ({ text, cycle, model: BETA });
  report.subjects[0].digest = { paragraph: said('<b>Calm.</b>', 2), lines: new Map([[2, said('Wrote.', 2)]]) };
  const { document } = parseHTML(htmlPage(report));
  expect([...document.querySelectorAll('.digest')].map(({ textContent }) => textContent)).toEqual([
    'Digest of cycles 1–2, in the words of lab/beta: <b>Calm.</b>',
    'Digest of this cycle, in the words of lab/beta: Wrote.',
  ]);
});
