import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { ReportProcess } from '../../src/ui/results/report-process.js';
import { labWith } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { runsOf, SimulatedStudy } from '../support/simulated-study.js';
import { click, KEY, wheel } from '../support/terminal.js';
import { watchedAgents, watchedStudy } from '../support/watched-study.js';
import { until } from '../support/workspace.js';

const rowOf = (ui, text) =>
  ui
    .text()
    .split('\n')
    .findIndex((row) => row.includes(text));

function reportProcesses(folder) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return rows
    .filter((row) => row.includes('report.worker') && row.includes(folder))
    .map((row) => Number.parseInt(row, 10));
}

test('a finding leads to its table and on to a transcript, by keys and by mouse', async () => {
  const { lab } = await labWith(watchedAgents());
  lab.write('watched.yaml', JSON.stringify({ ...watchedStudy(4), models: ['vllm/ash'] }));
  await lab.ok('run watched.yaml');
  const ui = renderLab(lab, 'watched', { columns: 80, rows: 24 });
  await ui.press('4');
  await ui.shows(/Primary test: confirmed.*▌ "farewell" was more frequent.*█.*"Goodbye\."/s);

  const row = rowOf(ui, '"farewell" was more frequent');
  await ui.press(KEY.end, KEY.home, wheel('down', row));
  await ui.shows(/^. {3}"farewell" was more frequent/m);
  await ui.press(click(row));
  await ui.shows(/▌ "farewell" was more frequent/);
  await ui.press(click(row));
  await ui.shows(/"farewell" was more frequent.*├─+┤.*95% CI/s);

  await ui.press(KEY.enter);
  await ui.shows(/The sessions behind this finding.*ash-private-untold-A +\S+ · /s);
  await ui.press(KEY.down, KEY.enter);
  await ui.shows(/\[2 Read\].*ash-private-/s);
  await ui.press('4');
  await ui.shows(/"farewell" was more frequent.*├─+┤.*95% CI/s);
  await ui.press(wheel('down', 15), KEY.escape);
  await ui.shows(/Primary test: confirmed.*▌ "farewell"/s);
});

test('the report follows the study, outlives the end of its process, and leaves none behind', async () => {
  const { lab } = await labWith();
  const study = new SimulatedStudy(lab.dir, 's', runsOf(['lab/a', 'lab/b'], 2));
  // On a busy machine the first report may wait a minute for the processor. The next must not be put off for that.
  const { ask } = ReportProcess.prototype;
  vi.spyOn(ReportProcess.prototype, 'ask').mockImplementationOnce(async function (order) {
    const answer = await ask.call(this, order);
    const now = performance.now.bind(performance);
    vi.spyOn(performance, 'now').mockImplementation(() => now() + 60_000);
    return answer;
  });
  const ui = renderLab(lab, 's');
  await ui.press('4');
  await ui.shows('Overview');
  expect(ui.text()).not.toContain('Ratings');
  study.rate(study.rubric('pei'), ['lab/a'], () => 3);
  await ui.shows('Ratings: pei');

  const [first] = reportProcesses(lab.dir);
  process.kill(first, 'SIGKILL');
  study.rate(study.rubric('pattern'), ['lab/a'], () => 'other');
  await ui.shows('Ratings: pattern');
  await ui.close();
  await until(() => reportProcesses(lab.dir).length === 0);
});
