// The lab's components under ink-testing-library, over a real study folder.
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { onTestFinished } from 'vitest';
import { openStudy } from '../../src/store/studies.js';
import { App } from '../../src/ui/app.js';
import { Lab } from '../../src/ui/lab.js';
import { showStudy } from '../../src/ui/show-study.js';
import { Screen } from '../../src/ui/terminal/screen.js';
import { labWith } from './agents.js';
import { KEY } from './terminal.js';
import { until } from './workspace.js';

export function renderLab(workspace, studyName, { columns = 100, rows = 36, edit, editFile } = {}) {
  const written = [];
  const screen = new Screen({ columns, rows, write: (text) => written.push(text) });
  const lab = new Lab({
    dir: workspace.dir,
    folder: workspace.folder,
    env: workspace.env,
    screen,
    host: { suspend: () => {}, edit, editFile },
  });
  if (studyName) showStudy(lab, { study: openStudy(workspace.dir, studyName) });
  const ink = render(<App lab={lab} />);
  // ink-testing-library's terminal is always 100 columns wide.
  Object.defineProperty(ink.stdout, 'columns', { value: columns });
  lab.render();
  const close = async () => {
    lab.quit({ now: true });
    await lab.closed;
    ink.unmount();
  };
  onTestFinished(close);

  const text = () => stripVTControlCharacters(screen.compose(ink.lastFrame()).join('\n'));
  const has = (wanted) => (typeof wanted === 'string' ? text().includes(wanted) : wanted.test(text()));
  return {
    lab,
    text,
    written,
    close,
    shows: (wanted) =>
      until(
        () => has(wanted),
        () => `${wanted} on:\n${text()}`,
      ),
    loses: (unwanted) =>
      until(
        () => !has(unwanted),
        () => `no ${unwanted} on:\n${text()}`,
      ),
    /** Pieces follow each other as fast typing does. Resolves when the last has been handled, however long keys are held. */
    async press(...pieces) {
      for (const piece of pieces) {
        // The mouse points at what was last drawn.
        screen.setFrame(ink.lastFrame());
        await Promise.resolve();
        ink.stdin.write(piece);
        await sleep(10);
        // The lab's wait for the rest of a sequence has begun by now, however busy the machine is.
        if (piece === KEY.escape) await sleep(70);
      }
      await until(
        () => lab.keyboard.isIdle,
        () => `the keys to be handled on:\n${text()}`,
      );
    },
  };
}

/** A study that is planned and has paused before its first step, open in the lab. */
export async function pausedStudy(respond, flags = '-m vllm/m --runs 2 --cycles 5', { file, ...options } = {}) {
  let isPlanning = true;
  const { lab, service } = await labWith((request) => (isPlanning ? { fault: 'credit' } : respond(request)));
  if (file) lab.write('s.yaml', JSON.stringify(file));
  await lab.run(`run ${flags} --name s --yes`);
  isPlanning = false;
  service.requests.length = 0;
  return { lab, service, ui: renderLab(lab, 's', options) };
}

/** Until the test ends. Rubrics are read and written in the working folder. */
export function workIn({ folder }) {
  const before = process.cwd();
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
}
