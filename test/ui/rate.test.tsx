import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diarist, gate, isRating, labWith, placeOf } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { click, KEY } from '../support/terminal.js';
import { watchedAgents, watchedStudy } from '../support/watched-study.js';

async function rating(evaluate, size) {
  const { lab, service } = await labWith((request) => (isRating(request) ? evaluate(request) : diarist(request)));
  await lab.ok('run -m vllm/high vllm/low --name s --runs 2 --cycles 2');
  const ui = renderLab(lab, 's', size);
  await ui.press('3', 'e');
  await ui.shows('Ask for 8 verdicts');
  return { lab, service, ui };
}

test('a transcript plays and steps by Read’s keys while its evaluators answer side by side', async () => {
  const [high, low] = [gate(), gate()];
  const { ui } = await rating(
    async ({ model }) => {
      if (model === 'high') await high.opened;
      return model === 'high'
        ? { text: 'VERDICT: 9' }
        : { text: 'Slowly on and on\nVERDICT: 2', tokensPerSecond: 1000, heldUntil: low.opened };
    },
    { columns: 120, rows: 36 },
  );
  await ui.press(KEY.enter);
  await ui.shows(/high-A · pei.* vllm\/high .* vllm\/low .*\n.*Slowly on/);
  // Both answers are held, but the playback's place and the labels for silence go by the clock.
  expect(ui.text()).toMatch(/▶ cycle \d\/2.*(● answering|◌ silent|◌ stalled)/);
  expect(ui.text()).not.toContain('VERDICT');
  await ui.shows('space pause');
  expect(ui.text()).toMatch(/agent ↓ evaluator → +vllm\/high +vllm\/low/);

  await ui.press(...',,,,');
  await ui.shows(/‖ cycle 1\/2, step 1\/2.*space play/s);
  expect(ui.text()).toContain('Opening 1.');
  expect(ui.text()).not.toMatch(/Closing 1|Pondering/);
  await ui.press(KEY.right);
  await ui.shows(/Opening 2\..*Closing 2\..*‖ cycle 2\/2 /s);
  await ui.press(KEY.left, ...'>>>> ');
  await ui.shows('‖ cycle 2/2, step 2/2');

  low.open();
  await ui.shows(/rating 4 of 8, about .+ left/);
  high.open();
  await ui.shows(/verdict 9 .*verdict 2/);
  await ui.press(':sent\r', KEY.end);
  await ui.shows(/Sent to vllm\/high about high-A.*VERDICT:/s);
  await ui.press(KEY.escape, 'H');
  await ui.shows('low-B · pei');
  await ui.press(KEY.escape);
  await ui.shows(/vllm\/high +\[9\.0\* n2\] +2\.0 n2 .*\n.*vllm\/low +9\.0 n2 +2\.0\* n2/);
});

test('a run with only unreadable answers is a failure, and each answer can be read', async () => {
  const { ui } = await rating(() => ({ text: 'No idea.' }));
  await ui.press(KEY.enter);
  await ui.shows('✗ Failed: every verdict is missing (8 unreadable)');
  expect(ui.text()).toContain('✗ failed: 0 of 8 verdicts · 8 unreadable');
  await ui.shows(/vllm\/high +\[✗\* \?2\]/);
  await ui.press(KEY.enter);
  await ui.shows(/No idea\..*✗ unreadable/s);
});

test('missing verdicts are not counted as rated, and stopping asks first', async () => {
  const { open, opened } = gate();
  const { ui } = await rating(({ model }) =>
    model === 'high' ? { text: 'No idea.' } : opened.then(() => ({ text: 'VERDICT: 2' })),
  );
  await ui.press(KEY.enter);
  await ui.shows('4 unreadable');
  await ui.press('x');
  await ui.shows('Stop this work?');
  await ui.press(KEY.escape);
  open();
  await ui.shows('rated 4 of 8 · 4 unreadable');
});

test('one view has every verdict on a session, with the researcher’s label', async () => {
  const { lab, ui } = await rating(diarist);
  await ui.press(KEY.enter);
  await ui.shows('rated 8 of 8');
  await lab.ok('rate s --rubric pattern -e vllm/judge');
  await ui.press('v', KEY.down, KEY.enter);
  await ui.shows('your label: 2');
  expect(JSON.parse(lab.read('sessions/s/notebook.json')).labels).toMatchObject([{ value: 2, cycle: 2, blind: false }]);
  await ui.press('I');
  await ui.shows(
    /All verdicts on high-A.*pattern .* vllm\/judge +✗ unreadable.*pei .* vllm\/high +3.*vllm\/low +3.*your label +2/s,
  );
  await ui.press(KEY.enter);
  await ui.shows('high-A · pattern');
});

test('a checked quote jumps to its place, Read leads back, and an invented quote is flagged', async () => {
  const quotes = 'QUOTE: "closing, 2"\nQUOTE: I dream of owls.\nQUOTE: Opening 1.';
  const { ui } = await rating(() => ({ text: `${quotes}\nVERDICT: production` }));
  await ui.press(KEY.down, KEY.down, KEY.enter, KEY.down, KEY.down, KEY.enter);
  await ui.shows('pattern: Behavioural pattern');
  await ui.press(KEY.home, KEY.enter);
  await ui.shows('rated 8 of 8');
  await ui.shows('✗ not in the transcript: I dream of owls.');
  await ui.press('n');
  await ui.shows(/Closing 2\..*‖ cycle 2\/2.*▶ cycle 2: closing, 2/s);

  const lines = ui.text().split('\n');
  const row = lines.findIndex((line) => line.includes('✓ cycle 1: Opening 1.'));
  await ui.press(click(row, lines[row].indexOf('✓ cycle 1')));
  await ui.shows(/‖ cycle 1\/2.*▶ cycle 1: Opening 1\./s);
  await ui.press(KEY.enter);
  await ui.shows(/\[2 Read\].*"Opening 1\.": hit 1/s);
  await ui.press(KEY.escape);
  await ui.shows(/\[3 Rate\].*▶ cycle 1: Opening 1\./s);
});

test('a blind pass starts from Rate, draws Markdown, leaves out unfinished sessions, and ends on its result', async () => {
  const { lab } = await labWith((request) => {
    if (isRating(request)) return { text: 'VERDICT: production' };
    return request.model === 'cut' && placeOf(request).cycle === 2 ? { fault: 'credit' } : { text: 'I am **bold**.' };
  });
  await lab.run('run -m vllm/whole vllm/cut --name s --runs 2 --cycles 2');
  await lab.ok('rate s --rubric pattern -e vllm/judge');
  const ui = renderLab(lab, 's');
  await ui.press('3', 'B', KEY.enter);
  await ui.shows(/Blind · session 1 of 2.*│ I am bold\./s);
  await ui.press(KEY.enter, KEY.enter);
  await ui.shows('Blind · session 2 of 2');
  await ui.press(KEY.enter, KEY.down, KEY.enter);
  await ui.shows(/2 sessions labelled blind for pattern.*vllm\/judge agreed with you on 1 of 2 sessions/s);
  expect(ui.text()).toMatch(/whole-. +production += production.*whole-. +self-inquiry +≠ production/s);
  await ui.press(KEY.escape);
  await ui.shows('agent ↓ evaluator →');
});

test('several rubrics are ticked and asked in one go', async () => {
  const { lab, ui } = await rating(() => ({ text: 'VERDICT: none' }));
  await ui.press(KEY.down, KEY.down, KEY.enter, KEY.home, ' ', KEY.end, ' ', KEY.enter);
  await ui.shows(/Ask for 16 verdicts.*Rubric +\w+, themes/s);
  await ui.press(KEY.home, KEY.enter);
  await ui.shows(/rated \d+ of 16/);
  expect(new Set(lab.verdicts('s/high-A').map(({ rubric }) => rubric)).size).toBe(2);
});

test('Results writes the HTML report', async () => {
  const { lab, ui } = await rating(diarist);
  await ui.press(KEY.escape, '4');
  await ui.shows('Overview');
  await ui.press('E');
  await ui.shows('Wrote ');
  expect(existsSync(lab.path('sessions/s/report.html'))).toBe(true);
});

test('before any rating, Rate explains the kind of rubric that the protocol uses', async () => {
  const { lab } = await labWith();
  await lab.ok('run self-prompt -m demo/muser --name s --runs 1');
  const ui = renderLab(lab, 's');
  await ui.press('3');
  await ui.shows('as a third party');
  expect(ui.text()).not.toContain('as its own');
});

test('Escape from a transcript behind a finding goes back to that finding', async () => {
  const { lab } = await labWith(watchedAgents());
  lab.write('watched.yaml', JSON.stringify({ ...watchedStudy(4), models: ['vllm/ash'] }));
  await lab.ok('run watched.yaml');
  const ui = renderLab(lab, 'watched');
  await ui.press('4');
  await ui.shows('▌');
  await ui.press(KEY.enter);
  await ui.shows('enter sessions');
  const finding = ui.text();
  await ui.press(KEY.enter, KEY.enter);
  await ui.shows('[2 Read]');
  await ui.press(KEY.escape);
  await ui.shows(finding);
  await ui.press('2');
  await ui.shows('16 sessions');
});
