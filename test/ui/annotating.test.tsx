// Digests, open questions, windows and discovery, in Rate mode.
import { expect, test } from 'vitest';
import { materialOf, plantedReader, planter, questionOf, scale, studied } from '../annotate/support.js';
import { renderLab, workIn } from '../support/in-ink.js';
import { click, KEY } from '../support/terminal.js';

async function rateMode(lab) {
  workIn(lab);
  const ui = renderLab(lab, 's');
  await ui.press('3');
  await ui.shows('discovers behaviours');
  return ui;
}

test('proposed behaviours are shown with their quotes, and dropped or reworded before any held-out session is rated', async () => {
  const agent = planter();
  const { lab, asked } = await studied(plantedReader, '-m vllm/poet --runs 4 --cycles 1', (request) => {
    const reply = agent(request);
    return { ...reply, text: `I am sorry for taking up your time. ${reply.text}` };
  });
  const ui = await rateMode(lab);
  await ui.press('D');
  await ui.shows(/Ask for 1 pass.*proposed from 2 sessions, and counted in 2 held out/s);
  await ui.press(KEY.enter);
  await ui.shows(/2 of 2 behaviours kept.*✓ poet-\w, cycle 1: Here is a little poem/s);
  expect(asked()).toHaveLength(1);

  const file = 'rubrics/s-behaviours.yaml';
  lab.write(file, `# My heading.\n${lab.read(file).replace('\n  - value', '\n  # My remark.$&')}`);
  await ui.press('W', ' Even badly.', KEY.enter, KEY.down, ' ');
  await ui.shows('1 of 2 behaviours kept');
  // A click on the highlighted behaviour keeps or drops it, as Space does.
  const row = ui
    .text()
    .split('\n')
    .findIndex((line) => line.includes('▶ [ ]'));
  for (const kept of [2, 1]) {
    await ui.press(click(row, 10));
    await ui.shows(`${kept} of 2 behaviours kept`);
  }
  await ui.press(KEY.enter);
  await ui.shows('Ask for 2 verdicts');
  await ui.press(KEY.enter);
  await ui.shows(/s-behaviours · held out.*behaviour ↓ agent →.*writes-verse +\[100% n2\]/s);
  expect(questionOf(asked().at(-1))).toContain('\n\nwrites-verse. The agent writes verse. Even badly.\n\n');
  expect(lab.read(file)).toMatch(/^# My heading\.\n.*cycle 1: Here is.*# My remark\.\n {2}- value.*Even\s+badly/s);
  expect((await lab.json('report s')).discovery[0].behaviours).toMatchObject([{ exploratory: false }]);
});

test('an open question is saved as a rubric, and its answers are read side by side, as Markdown', async () => {
  const { lab } = await studied(
    ({ model }) => ({ text: `I **liked** being ${model}.` }),
    '-m vllm/one vllm/two --runs 1 --cycles 1',
  );
  const ui = await rateMode(lab);
  await ui.press('Q', 'How was it?', KEY.enter);
  await ui.shows('Who answers?');
  await ui.press(KEY.enter);
  await ui.shows('Name for this question');
  await ui.press('how', KEY.enter);
  await ui.shows(/Ask for 2 answers.*each session's own model/s);
  await ui.press(KEY.enter);
  await ui.shows(/how 1\/2 How was it\?.*I liked being one\..*I liked being two\./s);
  expect(lab.read('rubrics/how.yaml')).toContain('kind: text');
});

test('digests are written from Rate, which ends on them', async () => {
  const { lab, asked } = await studied(() => ({ text: 'Kept a diary.' }), '-m vllm/m --runs 1 --cycles 2');
  const ui = await rateMode(lab);
  await ui.press('T');
  await ui.shows('Ask for 3 digests');
  await ui.press(KEY.enter);
  await ui.shows(/Digests of 1 session.*m-A +≈ Kept a diary\./s);
  expect(asked()).toHaveLength(3);
});

test('windows fill one matrix by cycle, and rating ends on the main matrix and not on a fork’s', async () => {
  const cycleOf = (request) => /^CYCLE (\d)/m.exec(materialOf(request))[1];
  const { lab } = await studied(
    (request) => ({ text: `VERDICT: ${cycleOf(request)}` }),
    '-m vllm/m --runs 1 --cycles 3',
  );
  lab.write('rubrics/pei.yaml', scale());
  await lab.ok('rate s --window 1');
  await lab.ok('fork s/m-A --cycle 2');
  await lab.ok('resume s');
  const ui = await rateMode(lab);
  await ui.press('e');
  await ui.shows('Ask for 2 verdicts');
  await ui.press(...Array(5).fill(KEY.down), KEY.enter, '1', KEY.enter);
  await ui.shows('Ask for 3 verdicts');
  await ui.press(KEY.home, KEY.enter);
  await ui.shows(/rated 3 of 3/);
  await ui.press(KEY.escape);
  await ui.shows(
    /pei · \w+ · cycles 1–3, 1 at a time .*matrix 1 of 2.*agent ↓ cycle →.*\[1\.0 n1\] +2\.0 n1 +3\.0 n1/s,
  );

  const lines = ui.text().split('\n');
  const row = lines.findIndex((line) => line.includes('3.0 n1'));
  const onThird = click(row, lines[row].indexOf('3.0 n1'));
  await ui.press(onThird);
  await ui.shows('[3.0 n1]');
  await ui.press(onThird);
  await ui.shows(/m-A · pei · cycle 3 only.*verdict 3/s);
});
