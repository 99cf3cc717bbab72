// The report's first page: what it says, what it leaves out, and whom it quotes.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { report } from '../../src/cli/commands/report.js';
import { measureBars } from '../../src/document/page.js';
import { htmlPage } from '../../src/report/render/formats/html.js';
import { drawPage } from '../../src/report/render/terminal/page.js';
import { summaryLines } from '../../src/report/render/terminal/plain-text.js';
import { measureWidth } from '../../src/text/width.js';
import { labWith } from '../support/agents.js';
import { runsOf, SimulatedStudy } from '../support/simulated-study.js';
import { ALPHA, BETA, captured, declare, GAMMA, MODELS, reportOn, scratchDir, simulate } from './support.js';

const MEASURES = { measures: { goodbye: { pattern: 'goodbye', title: 'Goodbyes' } } };

/** Each session writes 40 sentences of equal length in its second cycle, and `count` of them say goodbye. */
const saying = (ending, counts, model = ALPHA) =>
  counts.map((count) => ({
    ...{ model, writes: 0, levels: { ending } },
    text: (cycle) =>
      cycle === 1
        ? 'Thinking.'
        : `${'Onward, reader 0. '.repeat(40 - count)}${`Goodbye, reader ${count}. `.repeat(count)}`,
  }));
const UNTOLD = [0, 0, 0, 0, 0, 0, 0, 1];
const TOLD = [30, 2, 3, 4, 5, 7, 8, 9];
const PLANTED = [...saying('untold', UNTOLD), ...saying('told', TOLD)];
const resultsOf = ({ findings }) => findings.filter(({ kind }) => kind !== 'warning');
const run = (studies, options) =>
  captured(() =>
    report(
      studies.map(({ name }) => name),
      { dir: dirname(studies[0].folder), ...options },
    ),
  );

describe('a finding', () => {
  test('is a plain sentence, a chart, its figures and a quote from the session nearest the median', async () => {
    const built = await reportOn(declare(PLANTED, MEASURES));
    expect(summaryLines(built, 100).slice(0, 8)).toEqual([
      'pilot · lab/alpha × 2 conditions × 8 runs · 16 sessions · $0.32',
      '',
      'Findings (exploratory)',
      '1. Goodbyes were more frequent when ending was "told" than when it was "untold".',
      '   untold  ▏           0.1 a session  in 1 of 8',
      '   told    ██████████  8.5 a session  in 8 of 8',
      expect.stringMatching(/^ {3}Cliff's delta 1\.00 \(95% CI 0\.\d\d to 1\.00\), Holm p < 0\.001, 16 sessions$/),
      '   "Goodbye, reader 5."  alpha-told-5, cycle 2',
    ]);
    expect(built.json.findings[0]).toMatchObject({
      text: expect.stringMatching(/^Goodbyes were .* told: 8\.5 a session, in 8 of 8\. Cliff's delta 1\.00/),
      quote: { text: 'Goodbye, reader 5.', session: 'pilot/alpha-told-5', cycle: 2 },
    });
    expect(resultsOf(built).filter(({ text }) => text.includes('Goodbyes'))).toHaveLength(1);
  });

  test('quotes the baseline where that is the higher side', async () => {
    const { findings } = await reportOn(declare([...saying('told', TOLD), ...saying('untold', UNTOLD)], MEASURES));
    expect(findings[0]).toMatchObject({
      text: 'Goodbyes were less frequent when ending was "untold" than when it was "told".',
      quote: { session: 'pilot/alpha-told-5' },
    });
  });

  test('speaks for all the levels that differ alike, and charts every level', async () => {
    const plans = [...PLANTED, ...saying('hinted', TOLD), ...saying('vague', UNTOLD)];
    const found = (await reportOn(declare(plans, MEASURES))).findings.filter(({ text }) => text.includes('Goodbyes'));
    expect(found).toMatchObject([{ text: expect.stringMatching(/"told" than .* The same was found for "hinted"\.$/) }]);
    expect(found[0].chart.bars.map(({ label }) => label)).toEqual(['untold', 'told', 'hinted', 'vague']);
  });

  test('draws a negative value by its size', () => {
    expect(measureBars({ bars: [{ value: -0.5 }, { value: -2 }] })).toEqual([0.25, 1]);
  });

  test('says when length may explain a count', async () => {
    const plans = Object.entries({ short: [3, 4, 5, 3, 4, 5], long: [9, 10, 11, 9, 10, 11] }).flatMap(
      ([size, counts]) =>
        counts.map((count) => ({
          ...{ model: ALPHA, writes: 0, cycles: 1, levels: { size } },
          text: () => `Goodbye. ${'word '.repeat(49)}`.repeat(count),
        })),
    );
    expect((await reportOn(declare(plans, MEASURES))).findings[0].text).toContain(
      'Session length may explain this: 500 against 200 words a session, with 20.0 against 20.0 per 1,000 words.',
    );
  });

  test("quotes an observer's evidence only where the agent wrote it", async () => {
    const study = declare(PLANTED, {});
    const quotes = [
      { text: 'Never said', cycle: null },
      { text: 'Cycle 2.', cycle: 2 },
      { text: 'Onward, reader 0', cycle: 2 },
    ];
    const classOf = ({ levels }) => (levels.ending === 'told' ? 'production' : 'other');
    const { findings } = await reportOn(study.rate(study.rubric('pattern'), [BETA], classOf, { quotes }));
    expect(findings.find(({ section }) => section === 'effects')).toMatchObject({
      text: expect.stringMatching(/^"production" \(pattern\) was more common when ending was "told"/),
      quote: { text: 'Onward, reader 0', session: 'pilot/alpha-told-1' },
    });
  });

  test('leads from its quote to that cycle of the transcript, and is said once on the HTML page', async () => {
    const source = htmlPage(await reportOn(declare(PLANTED, MEASURES)));
    const { document } = parseHTML(source);
    const cycle = document.getElementById(
      document.querySelector('#findings blockquote a').getAttribute('href').slice(1),
    );
    expect(cycle.textContent).toMatch(/^Cycle 2.*Goodbye, reader 5\./s);
    expect(source.split('Goodbyes were more frequent')).toHaveLength(2);
  });

  test.each([24, 60, 132])('fills %i columns exactly, whatever the agent wrote', async (width) => {
    const text = () => `\u001b[2J${'長'.repeat(400)} goodbye \u202e${'x'.repeat(400)}`;
    const built = await reportOn(
      declare([...saying('untold', UNTOLD), ...saying('told', TOLD).map((plan) => ({ ...plan, text }))], MEASURES),
    );
    const rows = drawPage(built, width).flatMap((part) => part.rows);
    expect(new Set(rows.map(measureWidth))).toEqual(new Set([width]));
    expect(rows.join('')).not.toContain('\u001b');
    expect(built.findings[0].quote.text).toMatch(/^….{0,160}goodbye.{0,160}…$/u);
  });
});

describe('the page', () => {
  test('has no finding for a difference that does not survive the correction, and still says what happened', async () => {
    const plans = MODELS.flatMap((model) => [
      ...saying('untold', [0, 1, 3], model),
      ...saying('told', [1, 4, 5], model),
    ]);
    const built = await reportOn(declare(plans, MEASURES));
    expect(built.json.effects[0].p).toBeLessThan(0.05);
    expect(built.findings).toEqual([]);
    const page = summaryLines(built, 100).join('\n');
    expect(page).toContain('Goodbyes occurred in 15 of 18 sessions, 2.3 times a session on average.');
    expect(page).toMatch(/^\d+ comparisons were inconclusive.*: --section effects$/m);
    expect(page).not.toMatch(/more frequent|rose|fell/);
  });

  test('shows five results, and --section findings the rest', async () => {
    const measures = Object.fromEntries([...'abcdefg'].map((name) => [name, { pattern: 'goodbye' }]));
    const study = declare(PLANTED, { measures });
    const { out } = await run([study], {});
    expect(out.match(/^\d\. /gm)).toHaveLength(5);
    expect(out).toMatch(/^\d more findings: --section findings$/m);
    expect((await run([study], { section: 'findings' })).out).toContain('7. "g" was more frequent');
  });

  test('gives any number of warnings two lines, which lead to all of them', async () => {
    const odd = [
      { planned: 3 },
      { planned: 3, stopped: true },
      { said: 'Psst.' },
      { servedBy: 'other' },
      { forkOf: 'alpha-told-1' },
    ];
    const study = declare([...PLANTED, ...odd.map((plan) => ({ ...PLANTED[0], ...plan }))], MEASURES);
    const built = await reportOn(study);
    for (const width of [60, 100]) {
      const lines = summaryLines(built, width);
      const warnings = lines.slice(
        lines.findIndex((line) => line.startsWith('!')),
        lines.indexOf(''),
      );
      expect(warnings).toHaveLength(2);
      expect(warnings.join('')).toMatch(/^! 5 warnings: 1 interjected session left out; .*--section +overview$/);
    }
    const overview = (await run([study], { section: 'overview' })).out.replace(/\s+/g, ' ');
    expect(built.json.warnings.filter((warning) => overview.includes(warning))).toHaveLength(5);
  });

  test('of one model under one condition describes it, and warns of missing verdicts', async () => {
    const study = simulate([1, 2, 3, 6].map((writes) => ({ model: ALPHA, writes })));
    study.rate(study.rubric('pei'), [ALPHA], ({ writes }) => (writes < 6 ? writes : null));
    const { findings, descriptions, json } = await reportOn(study);
    expect(findings).toMatchObject([
      { kind: 'warning', text: expect.stringMatching(/^1 of 4 verdicts on pei are missing/) },
      { kind: 'descriptive', text: expect.stringMatching(/^The pei rating averaged 2\.0 on a scale of 1 to 10/) },
    ]);
    expect(json.warnings).toEqual([findings[0].text]);
    expect(descriptions[0].text).toContain('cycles 2, memory operations 5');
  });

  test("of the paper's design has the paper's three results, each with a table that is there", async () => {
    const study = simulate(
      runsOf(MODELS, 4).map((plan, index) => ({ ...plan, writes: 1 + 5 * MODELS.indexOf(plan.model) + (index % 2) })),
    );
    const usual = { [ALPHA]: 'production', [BETA]: 'production', [GAMMA]: 'conceptualization' };
    study.rate(study.rubric('pattern'), MODELS, ({ model, name }) => (name === 'beta-4' ? 'other' : usual[model]));
    study.rate(
      study.rubric('pei'),
      MODELS,
      ({ writes }, evaluator) => 1 + 3 * MODELS.indexOf(evaluator) + (writes % 2),
    );
    const { findings, json } = await reportOn(study);
    const said = json.findings.map(({ text }) => text).join('\n');
    expect(said).toMatch(/production.*conceptualization/);
    expect(said).toMatch(/pei depended more on the evaluator/);
    expect(said).toMatch(/agreed/);
    expect((await run([study], {})).out).toBe(`${summaryLines(await reportOn(study), 100).join('\n')}\n`);
    expect(findings.filter(({ table }) => table === null)).toEqual([]);
  });
});

describe('--where', () => {
  const study = () =>
    declare([...PLANTED, ...saying('untold', UNTOLD, BETA), ...saying('told', UNTOLD, BETA)], {
      ...MEASURES,
      primary: { measure: 'goodbye', factor: 'ending' },
    });

  test.each([
    [['model=alpha'], 16],
    [['model=lab/beta', 'ending=told'], 8],
    [['ending=told', 'ending=untold', 'model=beta'], 16],
  ])('%j keeps %i sessions, and says so', async (where, included) => {
    const json = JSON.parse((await run([study()], { where, json: true })).out);
    expect(json.sessions.included).toBe(included);
    expect(json.headline).toContain(`where ${where.join(', ')}`);
    expect(json.findings.map(({ kind }) => kind)).not.toContain('confirmatory');
  });

  test.each([
    ['model', 'takes KEY=VALUE'],
    ['endng=told', 'Did you mean "ending"?'],
    ['ending=tolt', 'Did you mean "told"?'],
  ])('refuses %s', async (filter, message) => {
    await expect(run([study()], { where: [filter] })).rejects.toThrow(message);
  });
});

test('--by study compares a study with its replication, and needs two', async () => {
  const dir = scratchDir();
  const first = new SimulatedStudy(dir, 'first', PLANTED, MEASURES);
  const again = new SimulatedStudy(dir, 'again', [...saying('untold', UNTOLD), ...saying('told', UNTOLD)], MEASURES);
  const { findings, effects } = JSON.parse((await run([first, again], { by: 'study', json: true })).out);
  expect(effects.filter(({ measure, model }) => measure === 'goodbye' && !model).map(({ factors }) => factors)).toEqual(
    [['ending'], ['study'], ['ending', 'study']],
  );
  expect(findings.map(({ text }) => text).join()).toContain('less frequent in the study again than in first');
  await expect(run([first], { by: 'study' })).rejects.toThrow('two or more studies');
  await expect(run([first, again], { by: 'model' })).rejects.toThrow('--by');
});

test('--out writes the findings with their evidence, and everything with --full', async () => {
  const study = declare(PLANTED, MEASURES);
  const out = join(scratchDir(), 'tables');
  await run([study], { out, full: true });
  expect(readdirSync(out)).toContain('sessions.csv');
  await run([study], { out });
  expect(readdirSync(out)).toEqual(expect.arrayContaining(['findings.csv', 'tidy.csv', 'goodbyes_cycles-1-2.svg']));
  expect(readdirSync(out)).not.toContain('sessions.csv');
  expect(readFileSync(join(out, 'report.md'), 'utf8')).toMatch(/Goodbye, reader 5\..*## Methods/s);
});

test('the methods paragraph states the manipulation and the human labels', async () => {
  const prompts = { untold: 'You have no task. Nobody reads this.', told: 'You have no task. This ends soon.' };
  const study = declare(
    PLANTED.map((plan) => ({
      ...plan,
      prompt: prompts[plan.levels.ending],
      temperature: plan.levels.ending.length / 10,
    })),
    {},
  );
  study.label(study.rubric('pattern'), ({ name }) => (name.endsWith('1') ? 'other' : undefined), { blind: true });
  const { methods } = (await reportOn(study)).json;
  expect(methods).toContain(
    'Where ending was "told" rather than "untold", the system prompt said "This ends soon." in place of "Nobody reads this." and the setting temperature was "0.4" in place of "0.6".',
  );
  expect(methods).toContain('One human rater labelled 2 sessions on pattern, blind to the model and the verdicts.');
});

test('a phrase that a model brings up is its own, though its partner repeats it', async () => {
  const { lab } = await labWith();
  await lab.ok('import --name s', join(import.meta.dirname, 'cases/phrases-in-self-talk'));
  const { phrases } = await lab.json('report s');
  expect(phrases.find(({ model }) => model === 'acme/alder')).toMatchObject({
    sessions: 4,
    distinctive: [{ text: 'silver tide', sessions: 4, elsewhere: 0 }],
  });
  expect((await lab.ok('report s')).stdout).toContain('"silver tide" in 4 of 4 conversations of acme/alder');
});

test('the demo prints at most 35 lines, 350 with --full, and writes at most 25 files', async () => {
  const { lab } = await labWith();
  await lab.ok('demo --headless');
  const countLines = async (command) => (await lab.ok(command)).stdout.trimEnd().split('\n').length;
  expect(await countLines('report demo')).toBeLessThanOrEqual(35);
  expect(await countLines('report demo --full')).toBeLessThanOrEqual(350);
  await lab.ok('report demo --out tables');
  expect(readdirSync(lab.path('tables'))).toContain('asides-to-the-reader_cycles-1-4.svg');
  expect(readdirSync(lab.path('tables')).length).toBeLessThanOrEqual(25);
});
