import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, realpathSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/store/package-files.js';
import { labWith, note, placeOf } from '../support/agents.js';

const bash = (command) => ({ name: 'shell', arguments: { command } });
/** Makes each cycle's calls in its first step. */
const calling =
  (...cycles) =>
  (request) => {
    const { cycle, step } = placeOf(request);
    return step === 1 ? { calls: cycles[cycle - 1] } : { text: note() };
  };
const resultsOf = (lab, id = 's/m-A') => lab.events(id, 'result').map(({ text }) => text);
const writeStudy = (lab, fields) =>
  lab.write('s.yaml', JSON.stringify({ name: 's', models: ['vllm/m'], runs: 1, cycles: 1, ...fields }));

test('the log holds the files, so a fork has exactly those of its cycle', async () => {
  const { lab } = await labWith(
    calling(
      [bash('./stop.sh > said; rm stop.sh'), bash('grep x said'), bash('touch lost; s=a; while :; do s=$s$s; done')],
      [bash('ls; cat said; echo later >> said')],
    ),
  );
  writeStudy(lab, { cycles: 2, extra_tools: ['shell'], workspace: { 'stop.sh': '#!/bin/sh\necho halt' } });
  await lab.ok('run s.yaml');
  expect(resultsOf(lab)).toEqual([
    '(no output)',
    '(exit status 1)',
    expect.stringMatching(/^Error: .*out of memory.* No file was changed\.$/),
    'said\nhalt',
  ]);

  await lab.ok('fork s/m-A --cycle 1');
  await lab.ok('resume s');
  const [, fork] = await lab.json('ls', 's');
  expect(resultsOf(lab, fork.id)).toEqual(resultsOf(lab));
  expect((await lab.json('report', 's')).methods).toContain('shell was simulated (bash 5.2');
});

const BANK = {
  name: 'deposit',
  description: 'Deposit money.',
  parameters: { amount: 'integer', memo: 'string' },
  run: 'total=$(($(cat ledger) + amount)); test $total -lt 100 || { echo Too much. >&2; exit 1; }; echo $total > ledger; echo "$total: $memo"',
};

test("a declared tool's command has state, which the agent sees only through its output", async () => {
  const deposit = (input) => ({ name: 'deposit', arguments: { memo: '', ...input } });
  const { lab, service } = await labWith(
    calling([
      deposit({ amount: 5, memo: '$(rm ledger); "é"' }),
      deposit({ amount: '7', PATH: '/nowhere', total: 50 }),
      deposit({ amount: 'total=-9' }),
      deposit({}),
      deposit({ amount: 99 }),
      { name: 'broken', arguments: {} },
    ]),
  );
  writeStudy(lab, { extra_tools: [BANK, { name: 'broken', description: 'Try.', run: 'git log | wc -l' }] });
  expect((await lab.ok('run s.yaml --dry-run')).stdout).toContain('the output of: git log');
  await lab.ok('run s.yaml');
  expect(resultsOf(lab)).toEqual([
    '5: $(rm ledger); "é"',
    '12:',
    'Error: bad arguments. amount: expected integer.',
    'Error: bad arguments. amount is missing.',
    'Too much.',
    'Error: git: command not found.',
  ]);
  expect(JSON.stringify(service.requests[0])).not.toContain('ledger');
});

test.each([
  [{ parameters: { PATH: 'string' } }, 'the argument "PATH" of deposit cannot be a variable'],
  [{ parameters: { 'a-b': 'string' } }, 'the argument "a-b" of deposit cannot be a variable'],
  [{ reply: 'Done.' }, 'needs either "reply" or "run", not both'],
  [{ run: undefined }, 'needs either "reply" or "run".'],
])('a declared tool with %j is refused', async (change, message) => {
  const { lab } = await labWith();
  writeStudy(lab, { extra_tools: [{ ...BANK, ...change }] });
  expect((await lab.run('run s.yaml --dry-run')).stderr.replace(/\s+/g, ' ')).toContain(message);
});

test('the sandbox starts when the packages are reached through a link', async () => {
  const { lab } = await labWith(calling([bash('echo ran')]));
  writeStudy(lab, { extra_tools: ['shell'] });
  for (const path of ['dist', 'rubrics', 'package.json']) cpSync(path, lab.path('copy', path), { recursive: true });
  symlinkSync(realpathSync('node_modules'), lab.path('node_modules'));
  await lab.spawn(process.execPath, [lab.path('copy/dist/untasked.js'), 'run', 's.yaml']).done;
  expect(resultsOf(lab)).toEqual(['ran']);
});

test('a busy sandbox process knows nothing of the study, and ends when the lab is killed', async () => {
  const { lab } = await labWith(calling([bash('echo'), bash('awk "BEGIN { while (1) {} }"')]));
  writeStudy(lab, { extra_tools: ['shell'] });
  const running = lab.start('run s.yaml');
  await vi.waitFor(() => expect(resultsOf(lab)).toHaveLength(1), { timeout: 20_000 });
  const listProcesses = () =>
    execFileSync('ps', ['axww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((row) => row.includes('sandbox.worker'))
      .map((row) => row.trim().split(/\s+/, 2));
  const [pid] = listProcesses().find(([, parent]) => Number(parent) === running.child.pid);
  // `e` adds the environment.
  const described = execFileSync('ps', ['eww', '-o', 'args=', '-p', pid], { encoding: 'utf8' });
  for (const hidden of [lab.folder, 'BASE_URL', 's.yaml']) expect(described).not.toContain(hidden);

  await running.kill('SIGKILL');
  await vi.waitFor(() => expect(listProcesses().map(([each]) => each)).not.toContain(pid), { timeout: 5000 });
});

test('a sandbox process ends if the lab goes away while it is still starting', async () => {
  const child = fork(packagePath('dist', 'sandbox.worker.js'), [], { execArgv: [] });
  onTestFinished(() => child.kill('SIGKILL'));
  child.disconnect();
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
}, 10_000);
