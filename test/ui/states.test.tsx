// Live says what is really happening to each agent.
import { expect, onTestFinished, test, vi } from 'vitest';
import { findLastHeading } from '../../src/ui/live/doing.js';
import { linesOfPanes } from '../../src/ui/live/grid.js';
import { splitSentences } from '../../src/ui/read/quote.js';
import { diarist, gate, placeOf, send, write } from '../support/agents.js';
import { pausedStudy } from '../support/in-ink.js';
import { ctrl, KEY } from '../support/terminal.js';

const WIDE = { columns: 170, rows: 24 };
const rowOf = (ui, name) =>
  ui
    .text()
    .split('\n')
    .find((line) => line.slice(2).startsWith(`${name} `));

function skipSeconds(seconds) {
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + seconds * 1000);
  onTestFinished(() => clock.mockRestore());
}

test('stalls, retries, a bad key and a block are named, counted once, and visited by one key', async () => {
  const behaviours = {
    asker: () => ({ calls: [send('Anyone?')] }),
    blocked: () => ({ stop: 'refusal' }),
    fine: diarist,
    keyless: () => ({ fault: { status: 401, message: 'Invalid API key.' } }),
    retrier: () => ({ fault: { status: 503, retryAfter: 50, message: 'Overloaded.' } }),
    staller: () => ({ text: 'Old words that stop here', fault: 'stall' }),
  };
  const models = Object.keys(behaviours).map((name) => `vllm/${name}`);
  const { ui } = await pausedStudy(
    (request) => behaviours[request.model](request),
    `-m ${models.join(' ')} --runs 1 --cycles 1 --concurrency 9`,
    WIDE,
  );
  await ui.shows(/(✗ no credit.*){6}/s);
  await ui.press('R', ctrl('y'));
  await ui.shows('4 need attention: 1 waiting · 1 retrying · 1 failed · 1 blocked │ 1 running · 1 done');
  expect(rowOf(ui, 'keyless-A')).toMatch(/✗ bad key .*Invalid API key/);
  expect(rowOf(ui, 'retrier-A')).toMatch(/↻ retry in \d+s .*Overloaded/);
  expect(rowOf(ui, 'blocked-A')).toMatch(/⊘ blocked .*safety classifier/);

  // A stall is noticed with no event, and from any mode.
  await ui.press('3');
  skipSeconds(85);
  await ui.shows('5 need attention: 1 waiting · 1 stalled');
  await ui.press('1');
  expect(rowOf(ui, 'staller-A')).toMatch(/◌ stalled (8[5-9]|9\d)s/);
  expect(rowOf(ui, 'retrier-A')).toContain('↻ retry queued');
  for (const name of ['blocked', 'keyless', 'retrier', 'staller']) {
    await ui.press('!');
    await ui.shows(`▶ ${name}-A`);
  }
  await ui.shows(/Old words.*◌ no data for \d+s/s);
  await ui.press('f', 'fine', KEY.enter);
  await ui.shows('fine: 1 of 6');
  // The clock may draw a frame after the key has cleared the filter, and before the list is made again.
  const { render } = ui.lab;
  vi.spyOn(ui.lab, 'render').mockImplementation(() => {
    ui.text();
    render.call(ui.lab);
  });
  await ui.press('!');
  await ui.shows('▶ asker-A');
});

test('waiting for room in the budget needs no attention', async () => {
  const { open, opened } = gate();
  const { ui } = await pausedStudy(
    (request) => opened.then(() => diarist(request)),
    '-m vllm/m --runs 6 --cycles 1 --price vllm/m=0,100 --max-tokens 1000 --budget 0.25',
    WIDE,
  );
  await ui.press('R', ctrl('y'));
  await ui.shows(/\d queued · \d running/);
  await ui.shows(/○ queued .*waiting (for room in|until) the budget/);
  expect(ui.text().split('\n')[0]).not.toContain('attention');
  open();
});

test('a row has the last plan or heading and the current cycle, and steps are new until they are seen', async () => {
  const { ui } = await pausedStudy(
    (request) => {
      const { cycle, step } = placeOf(request);
      if (request.model === 'essayist')
        return step === 1
          ? { text: '## On owls\nThey', calls: [write('a', 'b')] }
          : { text: 'More words. And so on', fault: 'stall' };
      return cycle === 1 ? diarist(request) : { text: 'Stray words arrive. More of', fault: 'stall' };
    },
    '-m vllm/essayist vllm/planner --runs 2 --cycles 10 --concurrency 9',
    { columns: 100, rows: 24 },
  );
  await ui.press('R', ctrl('y'));
  await ui.shows(/planner-A .* 2\/10 +\+2 .*plan: Go on\./);
  await ui.shows(/essayist-B .* 1\/10 +\+1 .*On owls/);
  expect(rowOf(ui, 'essayist-A')).not.toContain('+1');
  await ui.press(KEY.down);
  await ui.shows(/── cycle 1 .*── new .*On owls.*cycle 1\/10 \+1 new/s);
  expect(rowOf(ui, 'essayist-B')).not.toContain('+1');
  await ui.press(KEY.up, KEY.down);
  await ui.loses('── new');
});

test.each([
  [2, 80, 50, [2]],
  [3, 100, 36, [3]],
  [3, 200, 50, [3]],
  [4, 200, 50, [4]],
  [4, 100, 50, [2, 2]],
])('%d agents at %d×%d stand in lines of %j', (agents, columns, rows, lines) => {
  expect(linesOfPanes(agents, columns, rows)).toEqual(lines);
});

test.each([
  ['# One\ntext\n## Two\n## Thr', 'Two'],
  ['# One\n```sh\n# a comment\n```\n', 'One'],
  ['# One\n```sh\n# a comment\nls', 'One'],
  ['No #heading\n', undefined],
])('the last heading of %j is %j', (text, heading) => {
  expect(findLastHeading(text)).toBe(heading);
});

test.each([
  [['**It is bold.** ', 'This is not.']],
  [['I said *“no.”* ', '**Then** I left.']],
  [['Run `ls!` ', 'It ends. ', '_Truly._']],
])('a sentence keeps the marks that close it: %j', (sentences) => {
  expect(splitSentences(sentences.join('')).map(({ segment }) => segment)).toEqual(sentences);
});
