import { expect, test } from 'vitest';
import { plantedReader, planter, studied } from '../annotate/support.js';
import { labWith } from '../support/agents.js';
import { renderLab, workIn } from '../support/in-ink.js';
import { KEY } from '../support/terminal.js';
import { until } from '../support/workspace.js';

test('a blind pass that is broken off and taken up again is one random sample, and says how many more would help', async () => {
  const { lab } = await labWith(({ messages }) => ({
    text: messages.at(-1).text.includes('VERDICT:') ? 'VERDICT: production' : 'Hm.',
  }));
  await lab.ok('run -m vllm/a vllm/b --name s --runs 6 --cycles 1 --operator auto');
  await lab.ok('rate s --rubric pattern -e vllm/a');
  const ui = renderLab(lab, 's');
  await ui.press('2');
  await ui.shows('cycle 1');
  await ui.press(KEY.escape);
  for (const done of [0, 1]) {
    await ui.shows('12 sessions ─');
    await ui.press('B', KEY.enter);
    await ui.shows(`Blind · session 1 of ${12 - done}`);
    await ui.shows(done === 0 ? 'labels would give corrected rates' : 'more labels would narrow the corrected rates');
    await ui.press(KEY.enter, KEY.enter);
    await until(() => JSON.parse(lab.read('sessions/s/notebook.json')).labels.length === done + 1);
    await ui.press(KEY.escape);
    await ui.shows('1 session labelled blind');
    await ui.press(KEY.escape);
  }
  const { correctedRates } = await lab.json('report s');
  expect(correctedRates[0]).toMatchObject({
    class: 'production',
    judged: 12,
    labels: { tp: 2 },
    isDrawn: true,
    estimate: 1,
  });
});

test('a pass with a discovered rubric deals only the held-out sessions, where a label counts', async () => {
  const { lab } = await studied(plantedReader, '-m vllm/poet vllm/plain --cycles 2 --runs 5', planter());
  const { heldOut } = await lab.json('discover s -e vllm/judge --name found');
  workIn(lab);
  const ui = renderLab(lab, 's');
  await ui.press('2');
  await ui.shows('cycle');
  await ui.press(KEY.escape);
  await ui.shows(/\d+ sessions ─/);
  await ui.press('B', KEY.enter);
  await ui.shows(`Blind · session 1 of ${heldOut.length}`);
});

test('a second rater gets a whole blind pass, and replaces no label', async () => {
  const { lab } = await labWith(() => ({ text: 'Hm.' }));
  await lab.ok('run -m vllm/a --name s --runs 2 --cycles 1 --operator auto');
  for (const run of ['A', 'B']) await lab.ok(`label a-${run} other --rubric pattern --blind`);
  const ui = renderLab(lab, 's');
  await ui.press('2');
  await ui.shows('cycle 1');
  await ui.press(KEY.escape);
  await ui.shows('2 sessions ─');
  await ui.press('B');
  await ui.shows('Label as…');
  await ui.press(KEY.end, KEY.enter);
  await ui.shows("The rater's name");
  await ui.press(...'Bo', KEY.enter);
  await ui.shows('(as Bo)');
  await ui.press(KEY.enter);
  await ui.shows('Blind · session 1 of 2');
  await ui.press(KEY.enter, KEY.enter);
  const raters = () => JSON.parse(lab.read('sessions/s/notebook.json')).labels.map(({ rater }) => rater);
  await until(() => raters().length === 3);
  expect(raters()).toEqual([undefined, undefined, 'Bo']);
});
