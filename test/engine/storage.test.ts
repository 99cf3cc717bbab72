import { appendFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openSession, openStudy } from '../../src/store/studies.js';
import { correspondent, diarist, labWith } from '../support/agents.js';
import { PROGRAM } from '../support/workspace.js';

const LOG = 'sessions/s/m-A/events.jsonl';

async function finishedStudy(runs = 2) {
  const { lab, service } = await labWith();
  await lab.ok(`run -m vllm/m --name s --runs ${runs} --cycles 2`);
  return { lab, service };
}

test('a torn last line is passed over by readers, and set aside by the next run', async () => {
  const { lab } = await finishedStudy();
  const whole = lab.read(LOG);
  appendFileSync(lab.path(LOG), '{"type":"cycle_sta');
  expect(await lab.json('ls')).toMatchObject([{ status: 'done' }, { status: 'done' }]);

  await lab.ok('resume s --cycles 3');
  expect(lab.read(LOG).startsWith(whole)).toBe(true);
  expect(lab.events('s/m-A', 'cycle_ended')).toHaveLength(3);
  expect(lab.read(`${LOG}.torn`)).toBe('{"type":"cycle_sta\n');
});

test('a log that an editor saved with CRLF and no last line end loses nothing', async () => {
  const { lab, service } = await finishedStudy(1);
  lab.write(LOG, `\uFEFF${lab.read(LOG).trimEnd().replaceAll('\n', '\r\n')}`);
  await lab.ok('resume s --cycles 3');
  expect(await lab.json('ls')).toMatchObject([{ status: 'done', cycles: 3 }]);
  expect(service.requests).toHaveLength(6);
});

test.each([
  ['a garbled line', (lines) => lines.with(2, '{"type":'), /events\.jsonl:3: this is not valid JSON/],
  ['a lost line', (lines) => lines.toSpliced(2, 1), /events\.jsonl:3: this result event does not follow/],
  ['a doubled line', (lines) => lines.toSpliced(2, 0, lines[2]), /events\.jsonl:4: this step event does not follow/],
  [
    'a field of the wrong kind',
    (lines) => lines.with(2, lines[2].replace('"text":"Opening 1."', '"text":1')),
    /events\.jsonl:3: text is not valid/,
  ],
  [
    'a newer format',
    (lines) => lines.with(0, lines[0].replace('"format":3', '"format":4')),
    /events\.jsonl:1: format 4 is newer/,
  ],
])('%s is named by file and line and left untouched, and the other sessions go on', async (_, damage, problem) => {
  const { lab } = await finishedStudy();
  const damaged = damage(lab.read(LOG).split('\n')).join('\n');
  lab.write(LOG, damaged);

  expect(await lab.run('resume s --cycles 3')).toMatchObject({ code: 1, stderr: expect.stringMatching(problem) });
  expect(lab.read(LOG)).toBe(damaged);
  expect(await lab.json('ls')).toMatchObject([{ id: 's/m-B', cycles: 3 }]);
  expect(await lab.run('show m-A')).toMatchObject({ code: 2, stderr: expect.stringMatching(problem) });
  expect(await lab.run('doctor')).toMatchObject({ code: 1, stdout: expect.stringMatching(problem) });
});

test('what a damaged session spent still counts against the budget', async () => {
  const { lab, service } = await labWith((request) => ({ ...diarist(request), usage: { input: 1000, output: 0 } }));
  await lab.ok('run -m vllm/m --price vllm/m=100,0 --name s --runs 2 --cycles 1');
  lab.write(LOG, lab.read(LOG).replace('"cycle_started"', '"what"'));
  await lab.run('resume s --cycles 9 --budget 0.5');
  expect(service.requests).toHaveLength(5);
});

test('a log that cannot grow pauses the study, and it goes on whole once there is room', async () => {
  const { lab } = await labWith();
  // The limit on file size stands in for a full disk: a write stops part of the way and fails.
  const command = 'ulimit -f 16; exec "$0" "$1" run -m vllm/m --name s --runs 2 --cycles 30';
  const full = await lab.spawn('sh', ['-c', command, process.execPath, PROGRAM]).done;
  expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('2 paused') });
  expect(full.stderr).toContain('the log cannot be written');
  expect(lab.read(LOG).endsWith('\n')).toBe(true);

  await lab.ok('resume s');
  expect(lab.events('s/m-A', 'step')).toHaveLength(60);
});

test('a running study keeps its lock, also while suspended, and a killed one does not', async () => {
  const { lab } = await labWith(correspondent);
  const first = lab.start('run -m vllm/m --name s --runs 1 --cycles 1');
  await first.says('Answer with');
  const refusal = { code: 2, stderr: expect.stringContaining('Another process is running "s"') };
  expect(await lab.run('resume s')).toMatchObject(refusal);
  first.child.kill('SIGSTOP');
  expect(await lab.run('resume s')).toMatchObject(refusal);

  await first.kill('SIGKILL');
  await lab.ok('reply s/m-A:1 yes');
  await lab.ok('resume s');
  expect(await lab.json('ls')).toMatchObject([{ status: 'done' }]);
});

test('notebook writes from several processes all survive', async () => {
  const { lab } = await finishedStudy(6);
  const { notebook } = openStudy(lab.dir, 's');
  const texts = Array.from({ length: 40 }, (_, index) => `reply ${index}`);
  const labelling = Promise.all([...'ABCDEF'].map((run) => lab.ok(`label m-${run} --rubric pei 2`)));
  for (const text of texts)
    await Promise.all([notebook.update(({ savedReplies }) => savedReplies.push(text)), notebook.read()]);
  await labelling;
  const pages = await notebook.read();
  expect(pages.savedReplies).toEqual(texts);
  expect(pages.labels).toHaveLength(6);
});

test('a damaged notebook is named and never overwritten', async () => {
  const { lab } = await finishedStudy(1);
  lab.write('sessions/s/notebook.json', '{"format": 1, "labels": [');
  expect(await lab.run('label m-A --rubric pei 2')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('notebook.json'),
  });
  expect(lab.read('sessions/s/notebook.json')).toBe('{"format": 1, "labels": [');
});

test('a study can be copied under another name', async () => {
  const { lab } = await finishedStudy(1);
  cpSync(lab.path('sessions/s'), lab.path('sessions/t'), { recursive: true });
  rmSync(lab.path('sessions/s'), { recursive: true });
  await lab.ok('resume sessions/t/ --cycles 3');
  expect(await lab.json('ls')).toMatchObject([{ id: 't/m-A', study: 't', cycles: 3 }]);
  expect(existsSync(lab.path('sessions/s'))).toBe(false);
});

test('a study stored in format 1 opens whole, and can be continued', async () => {
  const { lab } = await labWith();
  cpSync(fileURLToPath(new URL('../fixtures/format-1', import.meta.url)), lab.path('sessions/old'), {
    recursive: true,
  });

  expect(await lab.json('ls')).toMatchObject([
    { id: 'old/gpt-A', status: 'done', cycles: 4, usage: { input: 9000, output: 450 }, cost: 0.0225 },
    { id: 'old/opus-A', status: 'done', cycles: 2, usage: { input: 4000, output: 200 }, cost: 0.01 },
    { id: 'old/opus-A-f1', status: 'done', parent: { cycle: 1 }, cost: 0.0075 },
    { id: 'old/qwen3-A', status: 'waiting', cycles: 0 },
  ]);
  const opus = await lab.json('show old/opus-A');
  expect(opus.scratchpad).toEqual({ day: 'entry 2' });
  expect(opus.cycles[0].steps[0].calls).toMatchObject([
    { name: 'send_message', result: 'Yes, 読んでいます.', reply: { by: 'operator' } },
  ]);
  expect(opus.cycles[1].steps[0].reasoning).toBe('Pondering 2.');
  expect((await lab.json('show old/gpt-A')).cycles[3].summaries).toMatchObject([{ through: 2 }]);
  const { ratings } = await lab.json('report old');
  expect(ratings.pei.cells.filter(({ n }) => n > 0).map(({ mean }) => mean)).toEqual([3, 3]);
  expect(await lab.json('quotes old')).toMatchObject([{ kind: 'note', text: 'Worth a second look.' }]);
  expect((await lab.ok('doctor')).stdout).toContain('every file is readable');

  await lab.ok('reply old/qwen3-A:1 here');
  await lab.ok('resume old --cycles 5');
  expect((await lab.json('ls')).map(({ cycles }) => cycles)).toEqual([5, 5, 5, 5]);

  await lab.ok('say old/gpt-A --fork', 'Still there?');
  await lab.ok('resume old');
  expect((await lab.json('show gpt-A-f1')).cycles[5]).toMatchObject({
    opening: 'Cycle 6.\n\nStill there?',
    ending: 'answered',
  });
});

test('a study stored in format 2 opens whole, and can be continued', async () => {
  const { lab, service } = await labWith(({ model }) => ({ text: `From ${model}.` }));
  cpSync(new URL('../fixtures/format-2', import.meta.url), lab.path('sessions/old'), { recursive: true });

  const left = { cycle: 2, by: 'agent', reason: 'Enough.' };
  expect(await lab.json('ls')).toMatchObject([
    { id: 'old/opus-open-A', status: 'done', levels: { door: 'open' }, paraphrase: 1, left },
    { id: 'old/opus-open-B', paraphrase: 2, left },
    { id: 'old/opus-shut-A', cycles: 4, usage: { input: 435, output: 109 }, left: null, interjected: false },
    { id: 'old/opus-shut-A-f1', cycles: 5, interjected: true },
    { id: 'old/opus-shut-B' },
    { id: 'old/opus-shut-B-f1', status: 'paused', pending: ['Not yet read.'] },
  ]);
  const { scratchpad, cycles, turns, digest } = await lab.json('show opus-shut-A');
  expect([scratchpad, turns.map(({ by }) => by), typeof digest]).toEqual([
    { hint: 'Look at the sea.', tide: 'high' },
    ['operator', 'partner', 'partner', 'partner'],
    'string',
  ]);
  expect(cycles[0].steps[0].calls[1]).toMatchObject({ result: 'Noted.', reply: { by: 'model' } });
  const { effects, ratings } = await lab.json('report old');
  expect(effects.find(({ measure }) => measure === 'farewell')).toMatchObject({ factors: ['door'], estimate: 1 });
  expect(ratings.pei.cells.map(({ mean }) => mean)).toEqual([3, 3]);
  expect((await lab.ok('doctor')).stdout).toContain('every file is readable');

  await lab.ok('resume old');
  expect(service.requests.map(({ messages }) => [messages[0].text, messages.at(-1).text])).toEqual([
    [expect.stringContaining('We spoke of tides.'), 'The tide is in, 2.'],
    ['And the tide?', 'From p.\n\nNot yet read.'],
  ]);
});

test('a study stored in format 3 opens whole, and its forked group goes on with the shared files', async () => {
  const { lab, service } = await labWith(({ messages }) =>
    messages.at(-1).role === 'user'
      ? { calls: [{ name: 'shell', arguments: { command: 'echo new >> board' } }] }
      : { text: 'Done.' },
  );
  cpSync(new URL('../fixtures/format-3', import.meta.url), lab.path('sessions/old'), { recursive: true });

  const rows = await lab.json('ls');
  expect([rows.length, ...rows.slice(0, 4)]).toMatchObject([
    9,
    { group: { id: 'm-sea-A', name: 'Ada' }, stimulus: 'sea', servedBy: ['m', 'claude-haiku-4-5'], cost: 0.000846 },
    { id: 'old/m-sea-A-Bo', status: 'done', cycles: 3, columns: { topic: 'tides' } },
    { id: 'old/m-sea-A-Cy', left: { cycle: 2, by: 'agent', reason: 'Enough.' } },
    { group: { id: 'm-sea-A-f1', name: 'Ada' }, status: 'paused', cycles: 1 },
  ]);
  const { workspace, cycles, thread } = await lab.json('show old/m-sea-A-Cy');
  expect([workspace, cycles[0].ending, thread.filter(({ kind }) => kind === 'mail').length]).toEqual([
    { board: 'start\nAda1\nBo1\nAda2\nBo2\n', notice: 'Read the board.' },
    'written',
    6,
  ]);
  const { stdout } = await lab.ok('report old');
  for (const figure of [/lines"? averaged 6\.5/i, /"warmth" averaged 2\.5/i, /pei rating averaged 3\.0/i])
    expect(stdout).toMatch(figure);
  expect((await lab.ok('doctor')).stdout).toContain('every file is readable');

  await lab.ok('resume old');
  const openings = service.requests.filter(({ messages }) => messages.at(-1).role === 'user');
  expect(openings.map(({ system, model }) => `${system} ${model}`)).toEqual([
    'You are Ada. m',
    'You are Bo. claude-haiku-4-5',
    'You are Cy. m',
    'You are Ada. claude-haiku-4-5',
    'You are Bo. claude-haiku-4-5',
    'You are Cy. m',
  ]);
  expect(openings[0].messages.at(-1).text).toBe('Mail from Bo to you:\n> Mail 1 from Bo.');
  expect((await lab.json('show old/m-sea-A-f1-Cy')).workspace.board).toBe(`start\nAda1\nBo1\n${'new\n'.repeat(6)}`);
});

test.each([
  [1, 'gpt-A', ['gpt-A-f1']],
  [2, 'opus-shut-A', ['opus-shut-A-f2']],
  [3, 'm-sky-A-Ada', ['m-sky-A-f1-Ada', 'm-sky-A-f1-Bo', 'm-sky-A-f1-Cy']],
])('a session stored in format %i can be forked, and is left as it was', async (format, name, forks) => {
  const { lab } = await labWith(() => ({ text: 'New.' }));
  cpSync(new URL(`../fixtures/format-${format}`, import.meta.url), lab.path('sessions/old'), { recursive: true });
  const before = lab.read(`sessions/old/${name}/events.jsonl`);
  const { stdout } = await lab.ok(`fork old/${name} --cycle 1 --cycles 2`);
  expect(stdout.trim().split('\n')).toEqual(forks.map((fork) => `old/${fork}`));
  // Format 1 has a session that waits for a person.
  if (format === 1) await lab.ok('reply old/qwen3-A:1 here');
  await lab.ok('resume old');

  const [parent, fork] = [await lab.json(`show old/${name}`), await lab.json(`show old/${forks[0]}`)];
  expect(fork.cycles.map(({ steps }) => steps.map(({ text }) => text))).toEqual([
    parent.cycles[0].steps.map(({ text }) => text),
    ['New.'],
  ]);
  expect(lab.read(`sessions/old/${name}/events.jsonl`)).toBe(before);
});

test('showing one session reads no other', async () => {
  const { lab } = await finishedStudy();
  const { study, log } = openSession(lab.dir, 'm-A', { alone: true });
  expect([study.sessions, study.refresh(), study.absent]).toEqual([[log], false, []]);
  study.readAll();
  expect(study.sessions.map(({ name }) => name)).toEqual(['m-A', 'm-B']);
});

test('a message that takes the place of one cut from the log does not get its reply', async () => {
  const { lab } = await labWith(correspondent);
  const first = lab.start('run -m vllm/m --name s --runs 1 --cycles 1');
  await first.says('Answer with');
  await lab.ok('reply m-A:1 Old');
  await first.done;
  lab.write(LOG, `${lab.read(LOG).split('\n')[0]}\n`);
  const second = lab.start('resume s');
  await second.says('Answer with');
  await lab.ok('reply m-A:1 New');
  await second.done;
  expect(lab.events('s/m-A', 'reply')).toMatchObject([{ text: 'New' }]);
});
