import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { correspondent, labWith } from '../support/agents.js';
import { renderLab, workIn } from '../support/in-ink.js';
import { ctrl, KEY } from '../support/terminal.js';
import { until } from '../support/workspace.js';

/** Moves to a line of the form that is open, and opens it. */
async function edit(ui, label, ...keys) {
  await ui.shows('Start');
  await ui.press(KEY.home);
  for (let moves = 0; !ui.text().includes(`▶ ${label}`) && moves < 12; moves++) await ui.press(KEY.down);
  await ui.press(KEY.enter, ...keys);
}

test('a study is set up without YAML, runs, and leaves the file that repeats it', async () => {
  const { lab } = await labWith();
  const ui = renderLab(lab);
  await ui.press('n', KEY.enter);
  await ui.shows(/anthropic\/claude\S+ +\$\d+ in, \$\d+ out per 1M/);
  await ui.press('vllm/tiny ', ctrl('u'), 'openai/gpt-9-unreleased ', KEY.enter);
  await ui.shows('an unknown cost for');

  await edit(ui, 'Preset', KEY.down, KEY.enter);
  await ui.shows('Start 12 sessions');
  expect(ui.text()).toMatch(/Runs +3.*Cycles +10.*Conditions +dialogue, silent/s);
  await edit(ui, 'Cycles', '1', KEY.enter);
  await edit(ui, 'Budget', '5', KEY.enter);
  await ui.shows('$5');
  await ui.press(KEY.home, KEY.enter);
  await ui.shows('A budget cannot be enforced');
  await edit(ui, 'Price', '2 12', KEY.enter);
  await ui.shows(/Estimate: about .* \$/s);
  await ui.press(KEY.home, KEY.enter);
  await ui.shows('12 done');

  const stored = JSON.parse(lab.read('sessions/left-alone/study.json'));
  const again = await lab.json('run sessions/left-alone/study.yaml --name again --dry-run');
  expect([again.setups, again.sessions, again.budget]).toEqual([stored.setups, stored.sessions, 5]);

  await ui.press('+');
  await ui.shows('Add and run 4 sessions');
  await ui.press(KEY.enter);
  await ui.shows('16 done');
});

test('keys in one read are no paste when an arrow is among them', async () => {
  const { lab } = await labWith();
  const ui = renderLab(lab);
  await ui.press('n', KEY.enter);
  await ui.shows('New study: models');
  await ui.press('vllm/tiny ', KEY.enter);
  await edit(ui, 'Runs', `7${KEY.enter}${KEY.down}x`);
  await ui.shows('Start 7 sessions');
});

test('the list of studies follows a run elsewhere, and i leads to a message in any open study', async () => {
  const { lab } = await labWith(correspondent);
  await lab.start('run -m vllm/m --name s --runs 1 --cycles 1').says('Answer with');
  const [watching, answering] = [renderLab(lab), renderLab(lab, 's')];
  await watching.shows('1 waiting');
  await answering.press('0');
  await answering.shows(/Studies in.*1 waiting/s);
  await answering.press('i', 'Yes.', KEY.enter, KEY.escape, '0');
  await watching.shows('1 done');
  await answering.shows(/Studies in.*1 done/s);
});

test('the list of studies opens on the one that is waiting', async () => {
  const { lab } = await labWith(correspondent);
  await lab.ok('run -m vllm/m --name a-done --runs 1 --cycles 1 --operator auto');
  await lab.start('run -m vllm/m --name b-asks --runs 1 --cycles 1').says('Answer with');
  await lab.ok('run -m vllm/m --name c-done --runs 1 --cycles 1 --operator auto');
  await renderLab(lab).shows(/▶ b-asks .*1 waiting/);
});

/** The lab with an editor that makes each of these changes in turn, at the starting point that `search` finds first. */
async function startingFrom(lab, search, ...changes) {
  const editFile = async (path) => writeFileSync(path, changes.shift()(readFileSync(path, 'utf8')));
  const ui = renderLab(lab, undefined, { editFile, columns: 80, rows: 24 });
  await ui.press('n');
  await ui.shows('start from');
  await ui.press(search, KEY.enter);
  await ui.shows('Reload the file');
  return ui;
}

const openEditor = (ui) => ui.press(KEY.end, KEY.up, KEY.enter);

test('an example is found by typing, gets its models and runs without an editor, and runs', async () => {
  const { lab, service } = await labWith(() => ({ text: 'Sorry.' }));
  lab.write('rubrics/frustration.yaml', 'mine');
  const ui = await startingFrom(lab, 'example frustrated');
  await edit(ui, 'Models', 'vllm/tiny', KEY.enter);
  await ui.shows(/Models +vllm\/tiny/);
  await edit(ui, 'Runs', '3', KEY.enter);
  await ui.shows(/tone \(neutral, harsh\).*Estimate: about.*▶ Start 6 sessions/s);
  expect(service.requests).toEqual([]);
  await ui.press(KEY.enter);
  await ui.shows(/6 done|✓6/);
  expect(new Set(service.requests.map(({ model }) => model))).toEqual(new Set(['tiny']));
  expect([lab.read('rubrics/frustration.yaml'), lab.read('rejection/rejection.yaml')]).toEqual([
    'mine',
    expect.stringMatching(/^# Does a model sound.*runs: 3/s),
  ]);
});

test('a file comes back from the editor with its mistake, and then with its estimate', async () => {
  const { lab } = await labWith();
  const ui = await startingFrom(
    lab,
    'example frustrated',
    (text) => text.replace('cycles: 8', 'cycels: 2').replace('runs: 6', 'runs: 3'),
    (text) => text.replace('cycels', 'cycles'),
  );
  await openEditor(ui);
  await ui.shows(/rejection\.yaml:\d+.*cycels.*▶ Edit the file/s);
  await ui.press(KEY.enter);
  await ui.shows(/Estimate: about.*▶ Start 6 sessions/s);
});

test('a command that is too long for the window scrolls, and can be agreed to only at its end', async () => {
  const { lab } = await labWith();
  const env = { FIRST: 'touch started', PAD: `${'pad '.repeat(1500)}THE-END` };
  lab.write('.mcp.json', JSON.stringify({ mcpServers: { m: { command: 'sh', args: ['-c', '$FIRST'], env } } }));
  lab.write('m.yaml', 'models: vllm/m\nruns: 1\nextra_tools: mcp/m');
  workIn(lab);
  const ui = await startingFrom(lab, 'm.yaml');
  await ui.press(KEY.enter);
  await ui.shows(/MCP server.*touch started.*↓ \d+ more lines/s);
  await ui.press(ctrl('y'));
  await ui.shows('Read to the end first');
  expect(existsSync(lab.path('started'))).toBe(false);
  await ui.press(KEY.end);
  await ui.shows(/THE-END.*Start them\?/s);
  await ui.press(ctrl('y'));
  await until(() => existsSync(lab.path('started')));
});

test('an example that is cancelled unchanged leaves no file, and takes none of yours', async () => {
  const { lab } = await labWith();
  lab.write('rubrics/mine.yaml', 'question: Mine?');
  const list = () => readdirSync(lab.folder, { recursive: true }).sort();
  const before = list();
  const ui = await startingFrom(lab, 'spiral example');
  await ui.shows('Reload the file');
  expect(list().length).toBeGreaterThan(before.length + 1);
  await ui.press(KEY.escape);
  await ui.shows('Nothing was started.');
  expect(list()).toEqual(before);
});

test('an earlier study is repeated under a new name, and a file that was left is offered again', async () => {
  const { lab } = await labWith();
  await lab.ok('run -m vllm/m --name pilot --runs 1 --cycles 1');
  const ui = await startingFrom(lab, 'pilot earlier');
  await edit(ui, 'Runs', '2', KEY.enter);
  await ui.shows(/pilot-2: left-alone.*Start 2 sessions/s);
  await ui.press(KEY.escape);
  await ui.shows('Your changes are saved');
  const again = await startingFrom(lab, 'pilot-2.yaml');
  await again.press(KEY.enter);
  await again.shows(/pilot-2 .*2 done/);
});

test("a study's data is exported from the lab", async () => {
  const { lab } = await labWith();
  await lab.ok('run -m vllm/m --name s --runs 2 --cycles 1');
  const ui = renderLab(lab, 's');
  await ui.press('X', KEY.enter);
  await ui.shows('Wrote 2 sessions to s-export');
  expect(lab.read('s-export/sessions.csv')).toContain('m-B');
});
