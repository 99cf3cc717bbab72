import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import papaparse from 'papaparse';
import { expect, test } from 'vitest';
import { shownHash } from '../../src/session/shown.js';
import { Ratings } from '../../src/store/ratings.js';
import { openStudy } from '../../src/store/studies.js';
import { correspondent, diarist, isRating, labWith } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { KEY } from '../support/terminal.js';
import { finishedStudy, LOG } from './support.js';

const RATE = 'rate s --rubric pei -e vllm/m';
const FORMAT_1 = fileURLToPath(new URL('../fixtures/format-1', import.meta.url));

const edit = (lab, from, to, file = LOG) => lab.write(file, lab.read(file).replaceAll(from, to));
const table = (lab, name) =>
  papaparse.parse(lab.read(`s-export/${name}.csv`), { header: true, skipEmptyLines: true }).data;
function causes(lab) {
  const study = openStudy(lab.dir, 's');
  const verdicts = new Ratings(study).of(study.sessions[0]).all.sort((a, b) => a.cycle - b.cycle);
  return verdicts.map(({ missing }) => missing?.cause ?? 'valid');
}

test('an edit makes stale the verdicts that were shown it, and no others', async () => {
  const { lab } = await finishedStudy('--runs 1 --cycles 2');
  await lab.ok(`${RATE} --each-cycle`);
  const whole = lab.read(LOG);
  for (const [from, to, expected] of [
    ['Closing 2', 'Closed 2', ['valid', 'stale']],
    ['Closing 1', 'Closed 1', ['stale', 'stale']],
    ['entry 2', 'entry two', ['valid', 'stale']],
    ['Replaced.', 'Lost.', ['valid', 'stale']],
    ['"Cycle 2."', '"Wake up."', ['valid', 'stale']],
    ['"prompt":"', '"prompt":"Be brief. ', ['stale', 'stale']],
    ['Pondering', 'Musing', ['valid', 'valid']],
    ['\n', '\r\n', ['valid', 'valid']],
  ]) {
    expect(whole).toContain(from);
    lab.write(LOG, whole.replaceAll(from, to));
    expect(causes(lab), from).toEqual(expected);
  }
  await lab.ok('resume s --cycles 3');
  expect(causes(lab)).toEqual(['valid', 'valid']);
});

test('stale verdicts and labels are missing in the report, the export and the lab, until they are given again', async () => {
  const { lab, service } = await finishedStudy();
  await lab.ok(RATE);
  await lab.ok('label m-A --rubric pei 7 --blind');
  lab.write('labels.csv', 'session,pattern\nm-A,production\n');
  await lab.ok('label --from labels.csv');
  edit(lab, 'Closing 2', 'Closed 2');

  const report = await lab.ok('report s --json');
  expect(JSON.parse(report.stdout).ratings.pei).toMatchObject({
    cells: [{ n: 1, missing: 1 }],
    verdicts: [{ missing: { stale: 1 } }],
    labels: [{ n: 0 }],
  });
  expect(report.stderr).toMatch(/2 stale labels counted as missing.*s\/m-A/);
  await lab.ok('export s');
  expect(table(lab, 'verdicts')).toMatchObject([{ value: '', missing: 'stale' }, { value: '3' }]);
  expect(table(lab, 'labels')).toMatchObject(Array(2).fill({ value: '', score: '', missing: 'stale' }));
  const ui = renderLab(lab, 's');
  await ui.press('2', KEY.escape, ':rubric\r');
  await ui.shows('List labels');
  await ui.press(KEY.enter);
  await ui.shows(/2 sessions ─.*\n.*\n.*m-A .* stale/);
  await ui.press('B', KEY.enter);
  await ui.shows('session 1 of 2');
  await ui.close();

  const before = service.requests.length;
  expect(await lab.json(RATE)).toMatchObject({ given: 1, alreadyThere: 1 });
  expect(service.requests).toHaveLength(before + 1);
  expect((await lab.ok('label m-A --rubric pei 4')).stdout).not.toContain('blind label');
  expect((await lab.json('report s')).ratings.pei).toMatchObject({
    cells: [{ n: 2, missing: 0 }],
    labels: [{ n: 1, blind: 0 }],
  });
});

test('a verdict on cycles that were cut is missing, also once they have been run again', async () => {
  let wording = 'first';
  const { lab } = await finishedStudy('--runs 2 --cycles 2', (request) =>
    isRating(request) ? diarist(request) : { text: wording },
  );
  await lab.ok(RATE);
  const lines = lab.read(LOG).split('\n');
  lab.write(LOG, `${lines.slice(0, lines.findIndex((line) => line.includes('cycle_ended')) + 1).join('\n')}\n`);
  expect((await lab.json('report s --html page.html')).ratings.pei.cells).toMatchObject([{ n: 1, missing: 1 }]);
  const ui = renderLab(lab, 's');
  await ui.press('3', KEY.enter);
  await ui.shows('missing, stale');
  await ui.close();
  wording = 'second';
  await lab.ok('resume s');
  expect(causes(lab)).toEqual(['stale']);
});

test('a kept first answer is not followed up after an edit, and both stay paid for', async () => {
  const answers = [];
  const { lab, service } = await finishedStudy('--runs 1 --cycles 1 --price vllm/m=1000,0', (request) =>
    answers.length > 0 ? { usage: { input: 1000, output: 0 }, ...answers.shift() } : diarist(request),
  );
  answers.push({ text: 'Hard to say.' }, { fault: { status: 400 } });
  await lab.run(RATE);
  expect(causes(lab)).toEqual(['failed']);
  edit(lab, 'Closing 1', 'Closed 1');
  answers.push({ text: 'VERDICT: 5' });
  await lab.ok(RATE);
  expect(JSON.stringify(service.requests.at(-1).messages)).not.toContain('Hard to say');
  expect((await lab.json('report s')).cost.ratings).toBe(2);
});

test('what was stored without a hash stays valid, and the hash of a transcript never changes', async () => {
  const { lab } = await labWith();
  cpSync(FORMAT_1, lab.path('sessions/s'), { recursive: true });
  expect(openStudy(lab.dir, 's').sessions.map(({ session }) => shownHash(session, 2))).toMatchInlineSnapshot(`
    [
      "de4c37bf9e1fc47e",
      "fef115d988021646",
      "e969f67a67f21f51",
      undefined,
    ]
  `);
  const { ratings } = await lab.json('report s');
  edit(lab, 'Closing', 'Closed', 'sessions/s/opus-A/events.jsonl');
  expect((await lab.json('report s')).ratings).toEqual(ratings);
});

test('an edit of a reply alone makes a verdict stale', async () => {
  const { lab } = await finishedStudy('--runs 1 --cycles 1 --operator auto', correspondent);
  await lab.ok(RATE);
  lab.write(LOG, lab.read(LOG).replace(/("type":"reply".*?)I have read/, '$1I have not read'));
  expect(causes(lab)).toEqual(['stale']);
});
