import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { correspondent, diarist, gate, labWith, placeOf, send, write } from '../support/agents.js';
import { HOSTILE } from '../support/hostile.js';
import { ctrl, FOCUS, KEY, paste, RESTORED, Terminal } from '../support/terminal.js';
import { PROGRAM, until } from '../support/workspace.js';

const ONE = 'run -m vllm/m --name s --runs 1 --cycles 2';
/** A message shows in its pane as it streams, but can be answered only once it is on disk. */
const IN_INBOX = /Inbox · 1 waiting.*Question from m\?/s;
/** The lab's title and its notifications. */
const OWN_SEQUENCES = new RegExp(`${KEY.escape}](2;[\\w ()·]*|777;notify;untasked;s: [\\w :,$-]*)`, 'g');

async function waitingAgent(options) {
  const { lab, service } = await labWith(correspondent);
  const terminal = new Terminal(lab, ONE, options);
  await terminal.shows(IN_INBOX);
  return { lab, service, terminal };
}

/** The lab under a job-control shell, which afterwards can say what state the terminal is in. */
async function underShell(lab) {
  const terminal = new Terminal(lab, ['--norc', '-i'], { program: 'bash', env: { PS1: 'ready$ ' } });
  await terminal.shows('ready$');
  await terminal.press(`bind 'set enable-bracketed-paste off'\r`, `${process.execPath} ${PROGRAM} ${ONE}\r`);
  await terminal.shows(IN_INBOX);
  return terminal;
}

test('two agents run, one is answered inline, and after a quit and a resume both are read and rated', async () => {
  const { open, opened } = gate();
  const { lab } = await labWith(async (request) => {
    if (request.model === 'b' && placeOf(request).cycle === 2) await opened;
    return (request.model === 'a' ? correspondent : diarist)(request);
  });
  const first = new Terminal(lab, 'run -m vllm/a vllm/b --name s --runs 1 --cycles 3', { env: { CI: 'true' } });
  await first.shows(/Inbox · 1 waiting.*a-A +cycle 1 · \d+s +Question from a\?/s);
  expect(first.bells).toBe(1);
  await first.press('i', paste('はい\rquite'));
  await first.shows('quite');
  expect(first.cellAt(first.cursor.row, first.cursor.column - 1)).toBe('e');
  await first.press(KEY.up);
  await until(() => first.cellAt(first.cursor.row, first.cursor.column - 2) === 'い');
  await first.press(KEY.enter);
  await first.shows('✓ done');

  await first.press(KEY.escape, 'q', ctrl('y'));
  await first.shows('Waiting for 1 request');
  open();
  expect([await first.exited, first.modes]).toEqual([0, RESTORED]);
  expect(first.text).toContain('untasked resume s');
  expect(lab.events('s/a-A', 'reply')).toMatchObject([{ text: 'はい\nquite', via: 'lab' }]);
  expect(lab.events('s/b-A', 'step')).toHaveLength(3);

  const second = new Terminal(lab, 'resume s');
  await second.shows('2 done');
  await second.press('2', 'L', KEY.right);
  await second.shows(/b-A.*Opening 2\./s);
  await second.press('3', 'e');
  await second.shows('Ask for 4 verdicts');
  await second.press(KEY.enter);
  await second.shows('rated 4 of 4');
  // As most terminals send it.
  second.process.write(KEY.escape);
  await second.shows(/vllm\/b +3\.0 n1 +3\.0\* n1/);
});

describe('the terminal is restored', () => {
  test.each([
    ['q', (terminal) => terminal.press('q', ctrl('y')), 0],
    ['Ctrl+C while typing', (terminal) => terminal.press('i', 'half', ctrl('c')), 130],
    ['SIGTERM', (terminal) => terminal.process.kill('SIGTERM'), 130],
    ['SIGHUP', (terminal) => terminal.process.kill('SIGHUP'), 130],
  ])('after %s, and the message still waits', async (_, end, code) => {
    const { lab, terminal } = await waitingAgent();
    expect(terminal.modes).toEqual({
      screen: 'alternate',
      bracketedPaste: true,
      mouse: 'vt200',
      reportsFocus: true,
      wraps: false,
      showsCursor: false,
    });
    await end(terminal);
    expect([await terminal.exited, terminal.modes]).toEqual([code, RESTORED]);
    expect(await lab.json('inbox')).toHaveLength(1);
  });

  test('after a crash, whose cause can be read', async () => {
    const { lab } = await labWith(correspondent);
    lab.write('crash.cjs', "process.on('SIGUSR2', () => { throw new Error('planted fault'); });");
    const terminal = new Terminal(lab, ONE, { env: { NODE_OPTIONS: '--require ./crash.cjs' } });
    await terminal.shows(IN_INBOX);
    terminal.process.kill('SIGUSR2');
    expect([await terminal.exited, terminal.modes]).toEqual([1, RESTORED]);
    expect(terminal.text).toContain('planted fault');
  });

  test('for Ctrl+Z, and taken again by fg', async () => {
    const { lab } = await labWith(correspondent);
    const terminal = await underShell(lab);
    await terminal.press(ctrl('z'));
    await terminal.shows('Stopped');
    expect(terminal.modes).toEqual(RESTORED);
    await terminal.press('fg\r');
    await terminal.shows(IN_INBOX);
    await terminal.press('i', 'back', KEY.enter, KEY.escape);
    await terminal.shows('1 done');
    await terminal.press('q');
    await until(() => terminal.modes.screen === 'normal');
    await terminal.press(`stty -a | grep -o -- '-\\?icanon' | sed 's/^/mode:/'\r`);
    await terminal.shows('mode:icanon');
  });
});

test('keys typed before the first frame reach the study that they open', async () => {
  const { lab } = await labWith(diarist);
  await lab.ok(ONE);
  const terminal = new Terminal(lab, '');
  await terminal.press(`${KEY.enter}2`);
  await terminal.shows('[2 Read]');
  expect(terminal.text).not.toContain('Open a study first');
});

test('quitting while a study is being made leaves no agent running', async () => {
  const { lab, service } = await labWith(diarist);
  const terminal = new Terminal(lab, '');
  await terminal.shows('Studies in');
  await terminal.press('n', KEY.enter);
  await terminal.shows('New study: models');
  await terminal.press('vllm/tiny ', KEY.enter);
  await terminal.shows('Start 2 sessions');
  await terminal.press(`${KEY.enter}${ctrl('c')}`);
  expect(await terminal.exited).toBe(130);
  expect(service.requests.length).toBeLessThanOrEqual(2);
});

test('$EDITOR gets the draft and the keyboard, and gives the reply back', async () => {
  const { lab, terminal } = await waitingAgent({ env: { EDITOR: './editor.sh' } });
  lab.write('editor.sh', '#!/bin/sh\necho editing\nread more\nprintf " %s\\n" "$more" >> "$1"\n');
  chmodSync(lab.path('editor.sh'), 0o755);
  await terminal.press('i', 'begun', ctrl('g'));
  await terminal.shows('editing');
  expect(terminal.modes).toEqual(RESTORED);
  await terminal.press('and ended\r');
  await terminal.shows('› begun and ended');
  await terminal.press(KEY.enter);
  await terminal.shows('1 done');
  expect(lab.events('s/m-A', 'reply')).toMatchObject([{ text: 'begun and ended' }]);
});

test('model text cannot act on the terminal in any mode', async () => {
  const { lab } = await labWith((request) =>
    placeOf(request).step === 1 && request.toolChoice !== 'none'
      ? {
          text: HOSTILE,
          reasoning: HOSTILE,
          calls: [write(HOSTILE, HOSTILE), send(HOSTILE)],
          servedBy: HOSTILE,
          tokensPerSecond: 100,
        }
      : { text: HOSTILE },
  );
  const terminal = new Terminal(lab, 'run -m vllm/m --name s --runs 1 --cycles 1', { columns: 120, rows: 40 });
  await terminal.shows('Inbox');
  // Without the focus, the lab would ring for the end of the study too.
  await terminal.press(FOCUS.gained, 'i', paste(HOSTILE.replace('\x1b[2J', '')), KEY.enter, KEY.escape);
  await terminal.shows('1 done');
  expect(terminal.text).toContain('one␛]0;owned␇');
  await terminal.press('2', ':', 'sent', KEY.enter, KEY.end, KEY.escape, 'y', KEY.enter);
  await terminal.shows('1 quote marked');
  await terminal.press('/', 'two', KEY.tab);
  await terminal.shows('Search: two');
  await terminal.press('3', 'e');
  await terminal.shows('Ask for 1 verdict');
  await terminal.press(KEY.enter);
  await terminal.shows('1 unreadable');
  await terminal.press('4');
  await terminal.shows('Overview');
  await terminal.press(KEY.end, 'q');
  await terminal.exited;

  expect(new Set(terminal.titles)).toEqual(new Set(['s · untasked', '(1) s · untasked', '']));
  expect(terminal.bells).toBe(1);
  // The plan is printed before the lab takes the screen, and the terminal ends its lines with CR LF.
  const inLab = terminal.raw.slice(terminal.raw.indexOf('\x1b[?1049h')).replace(OWN_SEQUENCES, '');
  expect(inLab).toContain('owned');
  for (const active of ['\x1b]', '\x1b[2J', '\x1b[8m', '\r', '\b', '\x9b', '\u202E', '\u2066'])
    expect(inLab).not.toContain(active);
});

test('a paid study shows its estimate and asks, and no is no', async () => {
  const { lab, service } = await labWith();
  const terminal = new Terminal(lab, 'run -m openai/gpt-5.6-sol');
  await terminal.shows('Start? [y/N]');
  expect(terminal.text).toMatch(/Estimate: about/);
  await terminal.press(KEY.enter);
  expect([await terminal.exited, service.requests, await lab.json('ls')]).toEqual([1, [], []]);
});

test('show opens on one session without the others, and reads them for the first key that needs them', async () => {
  const { lab } = await labWith(diarist);
  await lab.ok('run -m vllm/m --name s --runs 3 --cycles 2');
  const terminal = new Terminal(lab, 'show s/m-B --cycle 1');
  await terminal.shows(/m-B.*Opening 1\./s);
  await terminal.press(KEY.right);
  await terminal.shows('Opening 2.');
  expect(terminal.lines[0]).not.toContain('done');
  await terminal.press('L');
  await terminal.shows(/3 done.*m-C/s);
});
