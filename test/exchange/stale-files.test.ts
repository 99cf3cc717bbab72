// An export or a report removes the files of its own that are out of date, and nothing else.
import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { updateFolder } from '../../src/store/output-folder.js';
import { scratchDir } from '../report/support.js';
import { labWith } from '../support/agents.js';

const MANIFEST = 'out/.untasked-files.json';

async function written(command) {
  const { lab } = await labWith();
  await lab.ok('run -m vllm/m vllm/gone --name s --runs 2 --cycles 2');
  await lab.ok(`${command} s --out out`);
  const files = (folder = 'out') =>
    readdirSync(lab.path(folder), { recursive: true })
      .filter((name) => !name.startsWith('.') && statSync(lab.path(folder, name)).isFile())
      .sort();
  const withdraw = () => {
    for (const name of ['gone-A', 'gone-B']) rmSync(lab.path('sessions/s', name), { recursive: true });
  };
  return { lab, files, withdraw };
}

describe.each([
  ['with a manifest', () => {}],
  ['without one, as format 2 left it', (lab) => rmSync(lab.path(MANIFEST))],
])('in a folder %s', (_, age) => {
  test.each(['export', 'report'])("%s leaves what a fresh one has, and the user's files", async (command) => {
    const { lab, files, withdraw } = await written(command === 'report' ? 'report --full' : command);
    const before = files();
    const copied = before.findLast((name) => /\.(md|tex)$/.test(name));
    const own = ['data.csv', 'figure.svg', 'transcripts/notes.md', 'inspect/mine.json'];
    for (const name of own) lab.write(`out/${name}`, '\uFEFFMine.');
    own.push(copied.replace('.', '-copy.'));
    cpSync(lab.path('out', copied), lab.path('out', own.at(-1)));
    age(lab);
    withdraw();
    await lab.ok('resume s --cycles 3');
    expect((await lab.ok(`${command} s --out out`)).stderr).toContain('Removed as out of date');
    await lab.ok(`${command} s --out fresh`);
    expect(before.filter((name) => !files('fresh').includes(name)).length).toBeGreaterThan(2);
    expect(files()).toEqual([...files('fresh'), ...own].sort());
  });

  test('a stale file that was edited stays, and is named', async () => {
    const { lab, withdraw } = await written('export');
    appendFileSync(lab.path('out/transcripts/gone-A.md'), '\nMy own remark.\n');
    age(lab);
    withdraw();
    expect(await lab.json('export s --out out')).toMatchObject({
      removed: expect.arrayContaining(['transcripts/gone-B.md']),
      kept: ['transcripts/gone-A.md'],
    });
    expect(lab.read('out/transcripts/gone-A.md')).toContain('My own remark.');
  });

  test('a folder that was not touched gets no backups', async () => {
    const { lab, files } = await written('export');
    const before = files();
    age(lab);
    await lab.ok('export s --out out');
    expect(files()).toEqual(before);
  });

  test("another study's export stays", async () => {
    const { lab, files } = await written('export');
    const before = files();
    age(lab);
    await lab.ok('run -m vllm/other --name t --runs 1 --cycles 1');
    await lab.ok('export t --out out');
    expect(files()).toEqual(expect.arrayContaining(before));
  });
});

test('a file that the user made or edited is renamed, and never overwritten', async () => {
  const { lab } = await written('report');
  for (const text of ['First edit.', 'Second edit.']) {
    lab.write('out/report.tex', text);
    expect((await lab.ok('report s --out out')).stderr).toMatch(/are now: report\.tex\.bak2?\./);
  }
  lab.write('paper/report.md', 'My draft.');
  await lab.ok('report s --out paper');
  expect(['out/report.tex.bak', 'out/report.tex.bak2', 'paper/report.md.bak'].map((name) => lab.read(name))).toEqual([
    'First edit.',
    'Second edit.',
    'My draft.',
  ]);
  expect(lab.read('out/report.tex')).toContain('\\begin');
});

test.each([
  ['an empty folder', false],
  ['an earlier export', true],
])('what an interrupted export wrote over %s is not taken for the files of the user', async (_, isRepeated) => {
  const folder = scratchDir();
  const exportTexts = (texts, sessions) => {
    const make = () => Object.entries(texts).map(([name, content]) => ({ name, content }));
    const formats = { text: { names: /\.txt$/, make, recognize: () => 'maybe' } };
    return updateFolder(folder, { owner: 's', formats, wanted: ['text'], sessions, isWithdrawn: () => false });
  };
  function* interrupted() {
    yield 'Half';
    throw new Error('interrupted');
  }
  if (isRepeated) await exportTexts({ 'all.txt': 'a', 'last.txt': 'Old.' }, ['a']);
  const texts = { 'all.txt': 'a b', 'b.txt': 'b', 'edited.txt': 'b', 'last.txt': interrupted() };
  await expect(exportTexts(texts, ['a', 'b'])).rejects.toThrow('interrupted');
  appendFileSync(join(folder, 'edited.txt'), ' and mine');

  expect(await exportTexts({ 'all.txt': 'a', 'edited.txt': 'a', 'last.txt': 'New.' }, ['a'])).toMatchObject({
    removed: ['b.txt'],
    backups: ['edited.txt.bak'],
  });
  expect(readdirSync(folder).sort()).toEqual([
    '.untasked-files.json',
    'all.txt',
    'edited.txt',
    'edited.txt.bak',
    'last.txt',
  ]);
});

test('a format that was not asked for is written again only to take a withdrawn session out', async () => {
  const { lab, files, withdraw } = await written('export');
  const before = files();
  expect((await lab.json('export s --format jsonl --out out')).files).toEqual(['sessions.jsonl']);
  expect(files()).toEqual(before);

  lab.write('out/labels.csv', 'Mine.');
  withdraw();
  await lab.ok('export s --format jsonl --out out');
  expect(
    files()
      .map((name) => name + lab.read('out', name))
      .join(),
  ).not.toMatch(/gone-[AB]/);
  expect([lab.read('out/labels.csv'), existsSync(lab.path('out/transcripts/m-A.md'))]).toEqual(['Mine.', true]);
});

test.each(['export', 'report'])("a forged manifest makes %s remove no one else's file", async (command) => {
  const { lab } = await written(command);
  const victims = [
    '../outside.csv',
    lab.path('outside.csv'),
    'linked/a.md',
    'link.csv',
    'data.csv',
    'paper.tex',
    'transcripts/notes.md',
  ];
  for (const name of ['outside.csv', 'elsewhere/a.md', 'out/data.csv', 'out/paper.tex', 'out/transcripts/notes.md'])
    lab.write(name, 'Mine.');
  symlinkSync(lab.path('elsewhere'), lab.path('out/linked'));
  symlinkSync(lab.path('outside.csv'), lab.path('out/link.csv'));
  const manifest = JSON.parse(lab.read(MANIFEST));
  const hash = createHash('sha256').update('Mine.').digest('hex');
  for (const { files } of manifest.sets) for (const name of victims) files[name] = hash;
  // With one set alone, no other vouches for the names.
  for (const set of manifest.sets) {
    lab.write(MANIFEST, JSON.stringify({ sets: [set] }));
    expect((await lab.ok(`${command} s --out out`)).stderr).not.toContain('Removed');
  }
  expect(victims.map((name) => lab.read(name.startsWith('/') ? 'outside.csv' : `out/${name}`))).toEqual(
    victims.map(() => 'Mine.'),
  );
});

test('nothing is removed through a linked folder', async () => {
  const { lab, withdraw } = await written('export');
  renameSync(lab.path('out/transcripts'), lab.path('elsewhere'));
  symlinkSync(lab.path('elsewhere'), lab.path('out/transcripts'));
  withdraw();
  expect(await lab.run('export s --out out')).toMatchObject({ code: 2, stderr: expect.stringContaining('is a link') });
  expect(readdirSync(lab.path('elsewhere'))).toHaveLength(4);
});

test('a page that holds its sessions itself takes away their earlier pages', async () => {
  const { lab } = await written('export');
  await lab.ok('report s --html page.html');
  lab.write('page_sessions/session-9.html', lab.read('page.html'));
  lab.write('page_sessions/session-8.html', 'Mine.');
  expect((await lab.ok('report s --html page.html')).stderr).toContain('Removed as out of date: session-9.html.');
  expect(readdirSync(lab.path('page_sessions')).filter((name) => name.endsWith('.html'))).toEqual(['session-8.html']);
});

test('a damaged session does not make a report rewrite the formats that were not asked for', async () => {
  const { lab } = await written('report');
  const before = lab.read('out/tidy.csv');
  lab.write('sessions/s/gone-A/events.jsonl', 'broken\n');
  expect((await lab.run('report s --format md --out out')).stderr).toContain('1 damaged session');
  expect([before.includes('gone-A'), lab.read('out/tidy.csv')]).toEqual([true, before]);
});

test('a damaged session is not withdrawn, since the export may hold its last whole copy', async () => {
  const { lab } = await written('export');
  lab.write('sessions/s/gone-A/events.jsonl', 'broken\n');
  expect((await lab.json('export s --format csv --out out')).removed).toEqual([]);
  expect(lab.read('out/sessions.jsonl')).toContain('gone-A');
  expect(await lab.json('export s --format md --out out')).toMatchObject({
    removed: [],
    kept: ['transcripts/gone-A.md'],
  });
});
