import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openStudy } from '../../src/store/studies.js';
import { OpenedStudy } from '../../src/ui/opened/opened-study.js';
import { labWith } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { KEY } from '../support/terminal.js';

async function labWithManySessions() {
  const { lab } = await labWith();
  await lab.ok('run -m vllm/m --name s --runs 1 --cycles 1');
  for (let copy = 1; copy < 300; copy++)
    cpSync(join(lab.dir, 's/m-A'), join(lab.dir, `s/m-${copy}`), { recursive: true });
  return lab;
}

test('a study that is read between keys is listed whole, and opens whole before that has ended', async () => {
  const lab = await labWithManySessions();
  lab.write('sessions/s/m-7/events.jsonl', 'damage\n');
  await renderLab(lab).shows('299 done, 1 damaged');
  const hasty = renderLab(lab);
  await hasty.press(KEY.enter);
  await hasty.shows(/\[1 Live\].*299 done/);
});

test('a poll looks at a hundred finished sessions, each in its turn, and at all when a run begins', async () => {
  const lab = await labWithManySessions();
  const study = openStudy(lab.dir, 's');
  const opened = new OpenedStudy(study, { env: lab.env, onChange: () => {} });
  const looks = study.sessions.map((log) => vi.spyOn(log, 'refresh'));
  const poll = () => {
    opened.pollInTurn();
    return looks.reduce((sum, { mock }) => sum + mock.calls.length, 0);
  };
  expect([poll(), poll(), poll()]).toEqual([100, 200, 300]);
  expect(looks.every(({ mock }) => mock.calls.length === 1)).toBe(true);

  const lock = await openStudy(lab.dir, 's').hold();
  const whileHeld = [poll(), poll()];
  lock.release();
  expect(whileHeld).toEqual([600, 700]);
});
