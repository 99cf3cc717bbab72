// No run of printable keys, on any screen, may send, stop or spend anything.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listKeys } from '../../src/ui/keys/scope.js';
import { correspondent, diarist, gate, isRating, labWith, placeOf } from '../support/agents.js';
import { renderLab, workIn } from '../support/in-ink.js';
import { runUntilAsked } from '../support/studies.js';
import { ctrl, REPORTED_ESCAPE as ESCAPE, KEY } from '../support/terminal.js';
import { until } from '../support/workspace.js';

const PRINTABLE = Array.from({ length: 95 }, (_, code) => String.fromCharCode(32 + code));
const WORDS = ['yes', 'y', 'Y', 'yes and ', 'say ', 'exactly', 'Really?', 'Please pause.', 'sa', 's1', 'qq', 'pp', ' '];

/** The keys that lead from Live to each screen, and something that it shows. Live starts on `busy`, which is running. */
const VIEWS = {
  'a running agent': [[], '[1 Live]'],
  'a paused agent': [[KEY.end], '[1 Live]'],
  'a waiting agent': [[KEY.home], '[1 Live]'],
  'selected agents': [[ctrl('a')], '5 selected'],
  'the reader': [[':', 'outline', KEY.enter], '[2 Read]'],
  Rate: [['3'], '[3 Rate]'],
  'saved replies': [['s'], 'Saved reply'],
  'the question before stopping': [['x'], 'permanently?'],
};
const OTHER_SCREENS = {
  'the list of sessions': [[':', 'rubric', KEY.enter, ESCAPE], 'sessions'],
  Results: [['4'], '[4 Results]'],
  'the list of studies': [['0'], 'Studies in'],
  help: [['?'], 'Help'],
  'the palette': [[':'], 'Commands'],
  'the reply box': [['i'], 'to asks'],
  'writing first': [['w'], 'Write to'],
  'the budget': [['$'], 'Budget'],
  'the question before resuming': [['R'], 'Resume'],
  'the question before pausing': [['P'], 'Pause'],
  'the question before one cycle': [[KEY.end, '.'], 'for one cycle'],
  'the question before replying to all': [['s', 'a'], 'Send this to 2 agents'],
  'the question before quitting': [['q'], 'Quit and'],
  'the form that adds agents': [['+'], 'Add and run'],
  'the form that forks': [[':', 'fork', KEY.enter], 'Fork and run'],
  'the form that rates': [['3', 'e'], 'Ask for'],
  'the form for a new study': [['0', 'n', 'example frustrated', KEY.enter], 'Reload the file'],
};
const SCREENS = { ...VIEWS, ...OTHER_SCREENS };

/** Two agents wait, one is in a request that never ends, one is done and one is paused. The lab runs them itself. */
async function busyLab() {
  let isPlanning = true;
  const { opened: never } = gate();
  const { lab: workspace, service } = await labWith((request) => {
    if (isRating(request)) return never;
    if (request.model === 'done') return diarist(request);
    if (request.model.startsWith('asks')) return correspondent(request);
    if (placeOf(request).cycle === 1) return diarist(request);
    return request.model === 'busy' && !isPlanning ? never : { fault: 'credit' };
  });
  workIn(workspace);
  const models = ['asks1', 'asks2', 'busy', 'done', 'rests'].map((name) => `vllm/${name}`);
  const { listStatuses, stop } = await runUntilAsked(workspace, { models, cycles: 2 });
  await until(() => listStatuses().every((status) => !['running', 'queued'].includes(status)));
  await stop();
  isPlanning = false;

  const ui = renderLab(workspace, 's', { columns: 80, rows: 24 });
  const [opened] = ui.lab.studies;
  const [asks1, asks2, busy] = opened.study.sessions;
  const asked = service.requests.length;
  await opened.agents.resume([asks1, asks2, busy]);
  await until(() => service.requests.length > asked);

  const { folder } = opened.study;
  /** The notebook holds drafts and bookmarks, which prose may well change. */
  const readState = () => ({
    requests: service.requests.length,
    files: readdirSync(folder, { recursive: true })
      .filter(
        (name) =>
          !/^\.new-|notebook|quotes\.md|report\.html/.test(name) &&
          statSync(join(folder, name), { throwIfNoEntry: false })?.isFile(),
      )
      .map((name) => [name, statSync(join(folder, name)).size]),
    running: opened.study.sessions.map((log) => opened.agents.runner?.getRun(log)?.halted),
    studies: readdirSync(workspace.dir).filter((name) => !name.startsWith('demo')),
    isRating: opened.rating.isRating,
    isClosing: ui.lab.isClosing,
  });
  // Keys are handled in order, so all before it are done with once the lab has gone to the list of studies.
  const leave = async () => {
    await ui.press(`${ESCAPE.repeat(4)}0`);
    await until(
      () => ui.lab.isClosing || (ui.lab.isAtHome && ui.lab.keyboard.isIdle),
      () => ui.text(),
    );
  };
  const goTo = async (screen) => {
    const [keys, wanted] = SCREENS[screen];
    ui.lab.show('live', opened);
    await ui.press(ESCAPE.repeat(4));
    await until(() => ui.lab.keyboard.isIdle);
    opened.chosen = busy;
    ui.lab.render();
    await ui.press(...keys);
    await ui.shows(wanted);
  };
  const expectNoEffect = async (screen, reads) => {
    const before = readState();
    await goTo(screen);
    await ui.press(...reads);
    await leave();
    expect(readState(), `${JSON.stringify(reads)} in ${screen}`).toEqual(before);
  };
  return { ui, service, goTo, leave, expectNoEffect };
}

test('prose that is typed at any moment, on any screen, sends, stops and spends nothing', async () => {
  const { expectNoEffect } = await busyLab();
  const piece = fc.oneof(fc.constantFrom(...WORDS), fc.constantFrom(...PRINTABLE));
  const prose = fc.array(piece, { minLength: 4, maxLength: 10 });
  const examples = fc.sample(prose, { seed: 24, numRuns: Object.keys(SCREENS).length });
  await fc.assert(fc.asyncProperty(fc.constantFrom(...Object.keys(SCREENS)), prose, expectNoEffect), {
    seed: 24,
    numRuns: 40,
    endOnFailure: true,
    examples: Object.keys(SCREENS).map((screen, index) => [screen, examples[index]]),
  });
}, 180_000);

test('nor does any printable key of a view, whether it is repeated or answered with "y" or "a"', async () => {
  const { ui, goTo, leave, expectNoEffect } = await busyLab();
  for (const screen of Object.keys(VIEWS)) {
    await goTo(screen);
    const own = ui.lab.keyboard.commands.filter(({ scope }) => scope !== 'lab' || screen === 'a running agent');
    const keys = new Set(own.flatMap(({ binding }) => listKeys(binding)).map((key) => (key === 'space' ? ' ' : key)));
    await leave();
    const printable = PRINTABLE.filter((key) => keys.has(key) && !/[\djk]/.test(key));
    // Escape closes whatever each key opened, so that the next one reaches the view.
    await expectNoEffect(
      screen,
      printable.flatMap((key) => [`${key}${key}`, ESCAPE, key, 'y', 'a', ESCAPE]),
    );
  }
}, 180_000);

test.each([
  ['a paused agent', 'Done.'],
  ['a running agent', 'Next'],
  ['a waiting agent', 'yes'],
  ['a waiting agent', 'yes and'],
  ['Rate', 'Hello there'],
  ['a waiting agent', 'Not this one'],
  ['a running agent', 'No, wrong'],
  ['a running agent', 'Oh $5'],
  ['a waiting agent', 'what is this'],
  ['a waiting agent', 'hi there'],
  ['a waiting agent', 'is it done?'],
  ['a waiting agent', 'so be it'],
  ['the reader', 'A question'],
])('in %s, nor does %j followed by Enter', async (screen, sentence) => {
  await (await busyLab()).expectNoEffect(screen, [...sentence, KEY.enter]);
});

test('nor does prose stop a rating that is under way', async () => {
  const { ui, service, goTo, expectNoEffect } = await busyLab();
  await goTo('the form that rates');
  const asked = service.requests.length + Number(/Ask for (\d+)/.exec(ui.text())[1]);
  await ui.press(KEY.enter);
  await until(() => service.requests.length >= asked);
  await expectNoEffect('Rate', [...'exactly, yes']);
  await goTo('Rate');
  await ui.press('x');
  await ui.shows('Are you sure?');
});

test('q asks while agents run, and Escape cancels it', async () => {
  const { ui, goTo } = await busyLab();
  await goTo('the question before quitting');
  await ui.press(KEY.escape);
  await ui.loses('Quit and');
  expect(ui.lab.isClosing).toBe(false);
  await ui.press('q', KEY.right, KEY.enter);
  await ui.shows('Waiting for 1 request');
});
