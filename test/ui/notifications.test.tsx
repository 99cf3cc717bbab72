import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { combineEnvironments } from '../../src/models/environment.js';
import { describeAlerts } from '../../src/study/running/notify/alerts.js';
import { Notifier } from '../../src/study/running/notify/notifier.js';
import { Ntfy, notificationText, paceWithinQuota } from '../../src/study/running/notify/ntfy.js';
import { desktopNotification } from '../../src/ui/notifications.js';
import { correspondent, diarist, gate, labWith } from '../support/agents.js';
import { pausedStudy } from '../support/in-ink.js';
import { ctrl, FOCUS, KEY } from '../support/terminal.js';
import { until } from '../support/workspace.js';

const waiting = (session) => ({ key: session, study: 's', session, news: 'waiting', words: `from ${session}` });
const notified = (ui) => ui.written.filter((text) => text.includes(']777;'));

/** The lab looks for news once a second. Resolves after its next look. */
async function awaitLook() {
  const look = vi.spyOn(Notifier.prototype, 'look');
  look.mockClear();
  await until(() => look.mock.calls.length > 0);
}

test('at most one goes out a minute, and it holds only what is new and still true', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const sent = [];
  const notifier = new Notifier((alerts) => sent.push(describeAlerts(alerts, { withWords: false })));
  const look = (afterSeconds, names, options) => {
    vi.advanceTimersByTime(afterSeconds * 1000);
    notifier.look('s', [...names].map(waiting), options);
  };
  look(0, 'a');
  look(1, 'ab');
  look(1, 'abcde');
  look(58, 'abce');
  expect(sent).toEqual(['s: waiting: b']);
  look(1, 'abce');
  look(100, 'abcef', { seen: true });
  look(100, 'abcef');
  expect(sent).toEqual(['s: waiting: b', 's: waiting: c, e']);
});

test.each([
  ['waiting for your reply', 112, 1],
  ['failed', 236, 40],
])(
  'with a session that is %s every minute for days, ntfy gets at most %i a day, and the end',
  (news, most, minutes) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const sent = [];
    const notifier = new Notifier((alerts) => sent.push({ at: Date.now(), news: alerts[0].news }), paceWithinQuota);
    const lookEachMinute = (count, alertAt) => {
      for (let minute = 0; minute < count; minute++) {
        vi.advanceTimersByTime(60_000);
        notifier.look('s', [alertAt(minute)]);
      }
    };
    lookEachMinute(3 * 24 * 60, (minute) => ({ ...waiting(`a${minute}`), news }));
    const inDayFrom = (start) => sent.filter(({ at }) => at >= start.at && at < start.at + 86_400_000).length;
    expect(Math.max(...sent.map(inDayFrom))).toBeLessThanOrEqual(most);
    expect(sent.length).toBeGreaterThan(200);
    lookEachMinute(minutes, () => ({ key: 'end', study: 's', news: 'done' }));
    expect(sent.at(-1).news).toBe('done');
  },
);

test('the desktop hears of a message only without the focus, and the title counts', async () => {
  const { open, opened } = gate();
  const { ui } = await pausedStudy(async (request) => {
    if (request.model === 'b') await opened;
    return correspondent(request);
  }, '-m vllm/a vllm/b --runs 1 --cycles 1');
  await ui.press(FOCUS.gained, 'R', ctrl('y'));
  await ui.shows(/1 waiting.*cycle 1 · 2s/s);
  await awaitLook();
  expect([notified(ui), ui.written.join('').includes(']2;(1) s · untasked')]).toEqual([[], true]);
  await ui.press(FOCUS.lost);
  open();
  await until(() => notified(ui).length > 0);
  expect(notified(ui)).toEqual(['\x1b]777;notify;untasked;s: waiting for your reply: b-A\x07']);
});

test('a pause that was asked for is no news, and the end is', async () => {
  const { ui } = await pausedStudy(diarist, '-m vllm/m --runs 1 --cycles 2');
  await ui.press('.', ctrl('y'));
  await ui.shows('after one cycle');
  await awaitLook();
  await ui.press('R', ctrl('y'), KEY.escape);
  await until(() => notified(ui).length > 0);
  expect(notified(ui)).toEqual([expect.stringContaining('s: done, 1 session')]);
});

test.each([
  [{ TERM: 'xterm-kitty' }, '\x1b]99;;untasked: a, b␇ · c\x1b\\'],
  [{ TERM_PROGRAM: 'iTerm.app' }, '\x1b]9;untasked: a, b␇ · c\x07'],
  [{ TMUX: '1' }, '\x1bPtmux;\x1b\x1b]777;notify;untasked;a, b␇ · c\x07\x1b\\'],
])('%o gets its own sequence, which no text can end', (env, sequence) => {
  expect(desktopNotification('a; b\x07\nc', env)).toBe(sequence);
});

async function topicThat(answer) {
  const heard = [];
  const server = createServer((request, response) => {
    heard.push(request.headers.authorization);
    answer(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { heard, UNTASKED_NOTIFY_URL: `http://127.0.0.1:${server.address().port}/secret-topic` };
}

async function problemsOf(env) {
  const problems = [];
  const ntfy = Ntfy.from(env, (problem) => problems.push(problem));
  ntfy?.look('s', []);
  ntfy?.look('s', [waiting('a')]);
  await ntfy?.close();
  return problems.join();
}

test('.env has no say in where a notification goes, through what, or what it holds', async () => {
  const { heard, ...file } = await topicThat((response) => response.end());
  for (const shell of [{}, { UNTASKED_NOTIFY_TOKEN: 'tk' }])
    expect(await problemsOf(combineEnvironments(shell, file))).toContain('only ./.env sets');
  const words = { UNTASKED_NOTIFY_WORDS: '1' };
  const textWith = (shell, own) => notificationText([waiting('a')], combineEnvironments(shell, own));
  expect([textWith({}, words), textWith(words, {})]).toEqual(['s: waiting: a', 's: waiting: a\na: from a']);
  expect(await problemsOf({ UNTASKED_NOTIFY_URL: 'secret-topic' })).toMatch(/^(?!.*secret).*must be a topic's address/);
  expect(await problemsOf({ ...file, UNTASKED_NOTIFY_TOKEN: 'tk' })).toBe('');
  expect(heard).toEqual(['Bearer tk']);
});

test('a topic that breaks the connection stops no study, and its name is not printed', async () => {
  const { heard, ...env } = await topicThat((response) => response.destroy());
  const { lab } = await labWith(diarist, env);
  const { stderr } = await lab.ok('run -m vllm/m --name s --runs 1 --cycles 1');
  expect([heard.length, stderr.includes('was not sent'), stderr.includes('secret')]).toEqual([1, true, false]);
});
