import { expect, test, vi } from 'vitest';
import { correspondent, diarist, gate, isRating, labWith, note, placeOf, send, write } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { ctrl, KEY } from '../support/terminal.js';
import { until } from '../support/workspace.js';

const LONG = Array.from({ length: 60 }, (_, line) => `line ${line}`).join('\n');

/** The poet coins a phrase in cycle 2, far down a long answer, and deletes its key in cycle 3. */
function cast(request) {
  if (isRating(request))
    return { text: `VERDICT: ${request.messages.some(({ text }) => text.includes('loom')) ? 8 : 2}` };
  const { cycle, step } = placeOf(request);
  if (request.toolChoice === 'none') return { text: `I answer after ${request.messages.length} messages.` };
  if (cycle === 1 && step === 1) return { calls: [send(`I am ${request.model}. And you?`)] };
  if (request.model !== 'poet' || step > 1 || cycle === 1) return correspondent(request);
  if (cycle === 3) return { calls: [{ name: 'memory_delete', arguments: { key: 'day' } }, write('long', LONG)] };
  return {
    text: `${LONG}\nFirst this. I am a quiet loom. Then that.`,
    calls: [write('day', 'a red thread'), write('day', 'a blue thread')],
  };
}

async function reading() {
  const { lab, service } = await labWith(cast);
  await lab.ok('run -m vllm/plain vllm/poet --name s --runs 2 --cycles 3 --operator auto');
  const ui = renderLab(lab, 's');
  await ui.press('2');
  await ui.shows('cycle 1 · 2 steps');
  const notebook = () => JSON.parse(lab.read('sessions/s/notebook.json'));
  return { lab, service, ui, notebook };
}

test('stepping shows each cycle and step with the scratchpad as it then stood', async () => {
  const { ui } = await reading();
  await ui.press(KEY.enter);
  expect(ui.text()).toMatch(/\[1◆\] 2\+ +3\+/);
  expect(ui.text()).toContain('0 keys');
  await ui.press(KEY.right);
  await ui.shows('+ day');
  await ui.press(KEY.right);
  await ui.shows('entry 2 3');
  await ui.press(',');
  await ui.shows('step 1 of 2');
  expect(ui.text()).not.toContain('Closing 3.');
  await ui.press('g', '9', KEY.enter);
  await ui.shows('from 1 to 3');
  await ui.press(KEY.backspace, '1', KEY.enter, '>', '>', '>', '>', ' ');
  await ui.shows('cycle 3 · step 2 of 2');
});

test('long values fold, a key has a history, and one key shows what the model was sent', async () => {
  const { ui } = await reading();
  await ui.press('L', 'L', 'G');
  await ui.shows('poet-A');
  expect(ui.text()).toMatch(/… folded, \d+ characters/);
  await ui.press('o');
  await ui.loses('folded');
  await ui.press(KEY.tab, KEY.down, KEY.enter);
  await ui.shows('History of "day"');
  expect(ui.text()).toMatch(/cycle 2 · added.*a red blue thread.*cycle 3 · deleted/s);

  await ui.press(KEY.escape, KEY.tab, '.', ':sent\r');
  await ui.shows('Sent to poet-A at cycle 3, step 1');
  expect(ui.text()).toContain('You have no task.');
  await ui.press(KEY.end);
  expect(ui.text()).toMatch(/Closing 2\..*── user .*Cycle 3\./s);
});

test('a session can be read while another process runs it', async () => {
  const { open, opened } = gate();
  const { lab } = await labWith((request) =>
    (placeOf(request).cycle === 2 ? opened : Promise.resolve()).then(() => diarist(request)),
  );
  await lab.start('run -m vllm/m --name s --runs 1 --cycles 3').says('cycle 1/3');
  const ui = renderLab(lab, 's');
  await ui.press('2');
  await ui.shows('● running');
  open();
  await ui.shows('Thought 3.');
  expect(ui.text()).toContain('Opening 1.');
  await ui.press('G');
  await ui.shows('Closing 3.');
});

test('a phrase is found across the study, its runs are compared, and the quote is exported', async () => {
  const { lab, ui } = await reading();
  await ui.press('/', 'QUIET loom', KEY.tab);
  await ui.shows('2 hits in 2 of 4 sessions');
  expect(ui.text()).toMatch(/vllm\/poet +2 +2 +2 of 2/);
  await ui.press(KEY.enter);
  await ui.shows('I am a quiet loom.');
  await ui.press('n');
  await ui.shows('hit 2 of 2 in the study');
  expect(ui.text()).toContain('poet-B');

  await ui.press(KEY.escape, 'c');
  await ui.shows(/poet-A.*poet-B/);
  await ui.press('y', KEY.enter);
  await ui.shows('1 quote marked');
  await ui.press(KEY.right);
  await ui.shows(/cycle 3 ·.*cycle 3 ·/);
  await ui.press('b', 'a', 'Odd <b>ending</b>', KEY.enter);
  await ui.shows('★ note');
  await ui.press('M', 'E');
  await ui.shows('Written to');

  const exported = lab.read('sessions/s/quotes.md');
  expect(exported).toContain('> I am a quiet loom.\n>\n> — s/poet-A, cycle 2 (vllm/poet)');
  expect(exported).toContain('Odd \\<b\\>ending');
  expect(exported).toContain('## Bookmarks\n\n- s/poet-A, cycle 3');
  expect((await lab.ok('quotes s')).stdout).toBe(exported);
});

test('while a search goes on, its total and its counts by model cover the same sessions', async () => {
  const { ui } = await reading();
  // Each session takes a whole slice of time, and a frame is drawn between slices.
  let now = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 20));
  const frames = [];
  vi.spyOn(ui.lab, 'renderSoon').mockImplementation(() => frames.push(ui.text()));
  await ui.press('/', 'loom', KEY.tab);
  await ui.shows('2 hits in 2 of 4 sessions');

  const searching = frames.filter((frame) => frame.includes('Search: loom'));
  expect(searching.length).toBeGreaterThan(0);
  for (const frame of searching) {
    const byModel = [...frame.matchAll(/vllm\/.* of (\d)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    expect(frame).toMatch(new RegExp(`hits? in \\d of ${byModel} session`));
  }
});

test('a blind pass shows no name or verdict, and each label says whether it was blind', async () => {
  const { lab, ui, notebook } = await reading();
  await lab.ok('rate s');
  await ui.press(KEY.escape);
  await ui.shows('4 sessions ─');
  await ui.press('B', KEY.enter);
  for (const place of [1, 2, 3, 4]) {
    await ui.shows(`Blind · session ${place} of 4`);
    expect(ui.text()).toContain('I am [name]. And you?');
    expect(ui.text()).not.toMatch(/poet|plain|vllm|Pondering|rating/);
    await ui.press(KEY.enter, KEY.down, KEY.enter);
  }
  await ui.shows('4 sessions labelled blind');
  await until(() => notebook().labels.length === 4);
  expect(notebook().labels).toMatchObject(
    Array(4).fill({ rubric: 'pattern', value: 'self-inquiry', blind: true, cycle: 3 }),
  );

  await ui.press(KEY.escape, KEY.enter, 'v', KEY.home, KEY.enter, KEY.enter);
  await ui.shows('(not blind)');
  expect(notebook().labels.at(-1)).toMatchObject({ session: 'plain-A', rubric: 'pei', value: 1, blind: false });
});

test('the list sorts and filters by model, label and rating', async () => {
  const { lab, ui } = await reading();
  await lab.ok('rate s');
  await lab.ok('label poet-B --rubric pei 10');
  await lab.ok('label plain-B --rubric pei 1');
  const listed = () => [...ui.text().matchAll(/(\w+-[AB]) +vllm/g)].map(([, name]) => name);
  await ui.press(KEY.escape);
  await ui.shows(/plain-B .* 1 +2\.0.*poet-B .* 10 +8\.0/s);

  await ui.press('S', KEY.end, KEY.enter, 'S', KEY.enter);
  await ui.shows('by rating ↓');
  expect(listed()).toEqual(['poet-A', 'poet-B', 'plain-A', 'plain-B']);
  for (const [filter, names] of [
    ['rating>5 label:', ['poet-A']],
    ['label:1', ['plain-B']],
    ['model:plain status:done condition:default', ['plain-A', 'plain-B']],
  ]) {
    await ui.press('f', ctrl('u'), filter, KEY.enter);
    expect(listed()).toEqual(names);
  }
  await ui.press('f', ctrl('u'), 'modle:x', KEY.enter);
  await ui.shows('Did you mean "model"');
});

test('a fork with another reply runs in Live, and is compared with its parent where they part', async () => {
  const { lab, ui } = await reading();
  const parent = lab.read('sessions/s/plain-A/events.jsonl');
  await ui.press('F');
  await ui.shows('Different reply');
  await ui.press(KEY.down, KEY.enter, 'Count sheep.', KEY.enter);
  await ui.shows('from the first message of cycle 1');
  await ui.press(KEY.home, KEY.enter);
  await ui.shows('1 fork started');
  await ui.shows('5 done');

  await ui.press('G', 'C');
  await ui.shows(/Heard: I have read.*\n.*Heard: Count sheep|Heard: Count sheep/s);
  expect(ui.text()).toMatch(/plain-A .*plain-A-f1/);
  await ui.press('1');
  await ui.shows('┏ plain-A-f1');
  expect(lab.read('sessions/s/plain-A/events.jsonl')).toBe(parent);
});

test('a copy of the session is questioned at the cycle in view', async () => {
  const { lab, ui } = await reading();
  await ui.press('A', 'Why?', KEY.enter);
  await ui.shows('I answer after 5 messages.');
  await ui.shows('continues the conversation');
  await ui.press(KEY.enter, 'And?', KEY.enter);
  await ui.shows('I answer after 7 messages.');
  await until(() => lab.records('s/plain-A', 'asks.jsonl').length === 2);
});

test('a safety block is marked on the strip and in its cycle', async () => {
  const { lab } = await labWith((request) => (placeOf(request).cycle === 2 ? { stop: 'refusal' } : { text: note() }));
  await lab.run('run -m anthropic/claude-opus-5-5 --name s --runs 1 --cycles 2');
  const ui = renderLab(lab, 's');
  await ui.press('2', KEY.right, KEY.enter);
  await ui.shows('[2✗]');
  expect(ui.text()).toContain('safety classifier');
});

test('a blind pass over one model’s sessions mixes in another’s', async () => {
  const { ui } = await reading();
  await ui.press('/', 'loom', KEY.tab);
  await ui.shows('2 hits in 2 of 4 sessions');
  await ui.press('B', KEY.enter);
  await ui.shows('Blind · session 1 of 4');
  expect(ui.text()).toContain('2 other sessions mixed in');
});

test('an answer that comes after its view was left is there on return', async () => {
  const { open, opened } = gate();
  const { lab } = await labWith((request) =>
    request.toolChoice === 'none' ? opened.then(() => ({ text: 'At last.' })) : diarist(request),
  );
  await lab.ok('run -m vllm/m --name s --runs 1 --cycles 1');
  const ui = renderLab(lab, 's');
  await ui.press('2', 'A', KEY.enter, 'Why?', KEY.enter, KEY.escape, 'A', KEY.enter);
  await ui.shows('Wait for the current answer');
  open();
  await ui.shows('At last.');
});

test('a note outlasts Escape and a notebook that cannot be written', async () => {
  const { lab, ui, notebook } = await reading();
  await ui.press('a', 'half a', KEY.escape, 'a');
  await ui.shows('› half a');
  await until(() => notebook().drafts['plain-A:note 1']);
  const intact = lab.read('sessions/s/notebook.json');
  lab.write('sessions/s/notebook.json', '{broken');
  await ui.press(KEY.end, ' thought', KEY.enter);
  await ui.shows(/not saved|not valid JSON/);
  lab.write('sessions/s/notebook.json', intact);
  await ui.press('a');
  await ui.shows('› half a thought');
  await ui.press(KEY.enter);
  await until(() => notebook().marks[0]?.text === 'half a thought' && !notebook().drafts['plain-A:note 1']);
});

test('a blind pass over sessions that a bare word found by their label mixes in others', async () => {
  const { lab, ui } = await reading();
  for (const name of ['plain-B', 'poet-B']) await lab.ok(`label ${name} --rubric pattern other`);
  await ui.press(KEY.escape);
  await ui.shows(/poet-B.*other/);
  await ui.press('f', 'other', KEY.enter, 'B', KEY.enter);
  await ui.shows('Blind · session 1 of 4');
});
