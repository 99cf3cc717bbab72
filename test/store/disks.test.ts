import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStudy } from '../../src/store/studies.js';
import { inboxOf, sendReply } from '../../src/study/running/inbox.js';
import { correspondent, diarist, labWith } from '../support/agents.js';
import { PROGRAM, until } from '../support/workspace.js';
import { finishedStudy, LOG, leftWaiting, onDisk } from './support.js';

const draftsIn = (lab, folder) => readdirSync(lab.path(folder)).filter((name) => name.startsWith('.new-'));
const withFiles = (lab, most, command) =>
  lab.spawn('sh', ['-c', `ulimit -n ${most}; exec "$0" "$1" ${command}`, process.execPath, PROGRAM]);

test('an event is on disk before the request that depends on it is sent', async () => {
  const atRisk = [];
  const unflushed = (file) => {
    const { ino, size } = statSync(lab.path(file));
    return size - Number(lab.read(`flushed/${ino}`));
  };
  const { lab } = await labWith((request) => {
    atRisk.push(unflushed(LOG));
    return diarist(request);
  });
  expect(await onDisk(lab, 'slow', 'run -m vllm/m --name s --runs 1 --cycles 2').done).toMatchObject({ code: 0 });
  expect([...atRisk, unflushed(LOG)]).toEqual([0, 0, 0, 0, 0]);
  await onDisk(lab, 'slow', 'rate s --rubric pei -e vllm/m').done;
  expect(unflushed('sessions/s/m-A/verdicts.jsonl')).toBe(0);
});

test('300 sessions wait, time out, finish and are rated within 128 open files', async () => {
  const { lab } = await labWith(correspondent);
  lab.write('s.yaml', 'name: s\nmodels: [vllm/m]\nruns: 300\ncycles: 1\noperator_timeout: 3s\n');
  const run = await withFiles(lab, 128, 'run s.yaml').done;
  expect(run, run.stderr.slice(-500)).toMatchObject({ code: 0 });
  expect((await lab.json('ls')).filter(({ status }) => status === 'done')).toHaveLength(300);
  const rated = await withFiles(lab, 128, 'rate s --rubric pei -e demo/builder --json').done;
  expect(JSON.parse(rated.stdout)).toMatchObject({ given: 300, notAsked: 0 });
}, 180_000);

test('of replies sent at once, exactly one wins', async () => {
  const { lab } = await labWith(correspondent);
  await leftWaiting(lab, 'run -m vllm/m --name s --runs 1 --cycles 1');
  const [entry] = inboxOf(openStudy(lab.dir, 's'));
  const texts = Array.from({ length: 20 }, (_, index) => `reply ${index}`);
  const outcomes = await Promise.all(texts.map((text) => sendReply(entry, text, 'lab')));
  await lab.ok('resume s');
  expect(lab.events('s/m-A', 'reply').map(({ text }) => text)).toEqual(texts.filter((_, index) => outcomes[index]));
  expect(readdirSync(lab.path('sessions/s/m-A/replies'))).toHaveLength(1);
});

test('replies need no hard links, and one that was killed half written is not sent', async () => {
  const { lab } = await labWith(correspondent);
  await leftWaiting(lab, 'run -m vllm/m --name s --runs 1 --cycles 1');
  mkdirSync(lab.path('sessions/s/m-A/replies'));
  const killed = onDisk(lab, 'stuck', 'reply m-A:1 lost');
  await killed.says('flushing');
  await killed.kill('SIGKILL');

  const texts = ['one', 'two', 'three'];
  const outcomes = await Promise.all(texts.map((text) => onDisk(lab, 'no-links', `reply m-A:1 ${text}`).done));
  expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  await lab.ok('resume s');
  expect(lab.events('s/m-A', 'reply')).toMatchObject([{ text: texts[outcomes.findIndex(({ code }) => code === 0)] }]);
});

test.each([
  ['fork m-A --cycle 1', 'sessions/s'],
  ['import log.json', 'sessions'],
])('what a killed "%s" leaves is cleared, and what a live one is making is not', async (command, folder) => {
  const { lab } = await finishedStudy();
  lab.write('log.json', '[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]');
  const first = onDisk(lab, 'stuck', command);
  await first.says('flushing');
  const drafts = draftsIn(lab, folder);
  expect(drafts).not.toEqual([]);
  first.child.kill('SIGSTOP');
  await lab.ok(command);
  expect(draftsIn(lab, folder)).toEqual(drafts);

  await first.kill('SIGKILL');
  await lab.ok('resume s');
  expect(draftsIn(lab, folder)).toEqual([]);
});

test('a draft without a lock is cleared only once it is old', async () => {
  const { lab } = await finishedStudy();
  const [old, recent] = ['0', '1'].map((digit) => `.new-${digit.repeat(36)}`);
  for (const name of [old, recent, '.new-ideas']) lab.write(`sessions/${name}/file`, '');
  for (const name of [old, '.new-ideas']) utimesSync(lab.path('sessions', name), 0, 0);
  await lab.ok('run -m vllm/m --name t --runs 1 --cycles 1');
  expect(draftsIn(lab, 'sessions').sort()).toEqual([recent, '.new-ideas']);
});

test('every command says plainly that the disk is full, and leaves what was there', async () => {
  const { lab } = await finishedStudy();
  await lab.ok('label m-A --rubric pei 2');
  const notebook = lab.read('sessions/s/notebook.json');
  for (const command of [
    'label m-B --rubric pei 3',
    'rate s --rubric pei -e vllm/m',
    'rate s --rubric pattern -e vllm/m',
    'ask m-A why',
    'fork m-A --cycle 1',
    'add s -m vllm/m',
    'resume s --cycles 3',
    'run -m vllm/m --name t',
  ]) {
    const { code, stderr } = await onDisk(lab, 'full', command).done;
    expect(stderr, command).toContain('the disk is full');
    expect(stderr, command).not.toContain('ENOSPC');
    expect(code, command).toBeGreaterThan(0);
  }
  expect(lab.read('sessions/s/notebook.json')).toBe(notebook);
  expect([...draftsIn(lab, 'sessions'), ...draftsIn(lab, 'sessions/s')]).toEqual([]);
});

test('a file that can be written only in part does not replace the whole one', async () => {
  const { lab } = await finishedStudy();
  await lab.ok('label m-A --rubric pei 2');
  await openStudy(lab.dir, 's').notebook.update(({ savedReplies }) => savedReplies.push('long '.repeat(10_000)));
  const notebook = lab.read('sessions/s/notebook.json');
  const command = 'ulimit -f 16; exec "$0" "$1" label m-B --rubric pei 2';
  expect(await lab.spawn('sh', ['-c', command, process.execPath, PROGRAM]).done).toMatchObject({ code: 1 });
  expect(lab.read('sessions/s/notebook.json')).toBe(notebook);
});

test('a log that was cut under a running study is not written to', async () => {
  const { lab } = await labWith(correspondent);
  const running = lab.start('run -m vllm/m --name s --runs 1 --cycles 1');
  await running.says('Answer with');
  const [entry] = await until(() => inboxOf(openStudy(lab.dir, 's')));
  const header = `${lab.read(LOG).split('\n')[0]}\n`;
  lab.write(LOG, header);
  await sendReply(entry, 'yes', 'lab');
  expect(await running.done).toMatchObject({ code: 1, stderr: expect.stringContaining('changed by another process') });
  expect(lab.read(LOG)).toBe(header);
});

test('a new folder of studies is private, and one that is there stays as it is', async () => {
  const { lab } = await labWith();
  const modeOf = (folder) => statSync(lab.path(folder)).mode & 0o777;
  mkdirSync(lab.path('shared'));
  const usual = modeOf('shared');
  for (const dir of ['above/new', 'shared']) await lab.ok(`run -m vllm/m --runs 1 --cycles 1 --dir ${dir}`);
  expect(['above', 'above/new', 'shared'].map(modeOf)).toEqual([usual, 0o700, usual]);
});

test('init keeps .env out of git, once, and keeps the rules that are there', async () => {
  const { lab } = await labWith();
  await lab.ok('init first');
  expect(lab.read('.gitignore')).toBe('.env\n');
  lab.write('.gitignore', '.env.example\r\ndist');
  await lab.ok('init deeper/second');
  await lab.ok('init third');
  expect(lab.read('.gitignore')).toBe('.env.example\r\ndist\n.env\n');

  execFileSync('ln', ['-sf', 'outside', lab.path('.gitignore')]);
  expect((await lab.ok('init fourth')).stderr).toContain('Keep .env out of git');
  expect(existsSync(lab.path('outside'))).toBe(false);
});

test('an answer that cannot be saved is still printed', async () => {
  const { lab } = await finishedStudy('--runs 1 --cycles 1');
  expect(await onDisk(lab, 'full', 'ask m-A Why?').done).toEqual({
    code: 1,
    stdout: expect.stringContaining('Closing 1.'),
    stderr: expect.stringContaining('This answer could not be saved: the disk is full.'),
  });
});
