import { appendFileSync, cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { htmlPage } from '../../src/report/render/formats/html.js';
import { buildReport } from '../../src/report/report.js';
import { Ratings } from '../../src/store/ratings.js';
import { openForAnalysis, openStudy } from '../../src/store/studies.js';
import { Study } from '../../src/store/study.js';
import { runsOf, SimulatedStudy, scratchFolder } from '../support/simulated-study.js';

const { dir, remove } = scratchFolder();
afterAll(remove);

const MODEL = 'simulated/alpha';
const write = (cycle, step) => `Cycle ${cycle}, step ${step}: ${'the sea 海 🌊 '.repeat(30)}`;
const isOnDisk = (record, key) => Object.getOwnPropertyDescriptor(record, key)?.get !== undefined;
const openOnDisk = (name) => new Study(join(dir, name), undefined, true);

function simulate(name, text = write) {
  const study = new SimulatedStudy(dir, name, runsOf([MODEL], 2, { cycles: 3, text }));
  const answers = [
    { text: write(0, 0), reasoning: write(0, 1), stop: 'complete', servedBy: null, usage: null, cost: 0 },
  ];
  study.rate(study.rubric('pei'), [MODEL], () => 3, { answers });
  return join(openStudy(dir, name).sessions[0].folder, 'events.jsonl');
}

function expectTheSame(name) {
  const [onDisk, held] = [openOnDisk(name), openStudy(dir, name)].map((study) => {
    const ratings = new Ratings(study);
    expect([...study.damaged, ...ratings.problems]).toEqual([]);
    return JSON.stringify(study.sessions.map((log) => [log.session, ratings.of(log).all]));
  });
  expect(onDisk).toBe(held);
}

test.each(['format-1', 'format-2', 'format-3'])('%s gives the same report with its text left on disk', async (name) => {
  cpSync(fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url)), join(dir, name), { recursive: true });
  expectTheSame(name);
  const show = async (study) => {
    const report = await buildReport([study], { include: ['forks'] });
    return [JSON.stringify(report.json), htmlPage(report)];
  };
  expect(await show(openOnDisk(name))).toEqual(await show(openStudy(dir, name)));
});

test('the long texts of steps and verdicts are not held', () => {
  simulate('long');
  const study = openOnDisk('long');
  const [[log], ratings] = [study.sessions, new Ratings(study)];
  const [answer] = ratings.of(log).all[0].answers;
  expect(log.session.cycles.flatMap(({ steps }) => steps).map((step) => isOnDisk(step, 'text'))).not.toContain(false);
  expect([isOnDisk(answer, 'text'), isOnDisk(answer, 'reasoning')]).toEqual([true, true]);
  expectTheSame('long');
});

test('only a large study leaves its text on disk', () => {
  const path = simulate('sized');
  expect(openForAnalysis(dir, 'sized').leavesText).toBe(false);
  appendFileSync(path, ' '.repeat(50_000_000));
  expect(openForAnalysis(dir, 'sized').leavesText).toBe(true);
});

test('a log of several megabytes reads the same after an editor has changed its line endings', () => {
  const path = simulate('edited', (cycle, step) => write(cycle, step).repeat(cycle === 2 ? 3000 : 600));
  writeFileSync(path, `\uFEFF${readFileSync(path, 'utf8').trimEnd().replaceAll('\n', '\r\n\r\n')}`);
  expectTheSame('edited');
});

test.each([
  ['rewritten', (path, text) => writeFileSync(path, text.replace('the sea', 'the open sea'))],
  [
    'replaced',
    (path, text) => {
      writeFileSync(`${path}.new`, text.replaceAll('sea', 'sky'));
      renameSync(`${path}.new`, path);
    },
  ],
])('a log that is %s meanwhile gives an error rather than other text', (name, change) => {
  const path = simulate(name);
  const [{ session }] = openOnDisk(name).sessions;
  change(path, readFileSync(path, 'utf8'));
  expect(() => session.cycles[1].steps[0].text).toThrow('events.jsonl was changed while it was being read');
});
