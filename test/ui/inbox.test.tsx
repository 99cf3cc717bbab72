import { expect, test, vi } from 'vitest';
import { sendReply } from '../../src/study/running/inbox.js';
import { correspondent, gate, labWith } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';
import { runUntilAsked } from '../support/studies.js';
import { ctrl, KEY, paste } from '../support/terminal.js';
import { until } from '../support/workspace.js';

/** Agent `a` writes at once, and `b` only when the test lets it. The lab only follows them. */
async function twoWriters(options) {
  const second = gate();
  const { lab } = await labWith(async (request) => {
    if (request.model === 'b') await second.opened;
    return correspondent(request);
  });
  await runUntilAsked(lab, { models: ['vllm/a', 'vllm/b'] });
  const ui = renderLab(lab, 's', options);
  await ui.shows('Question from a?');
  const replyTo = async (name) => (await until(() => lab.events(`s/${name}-A`, 'reply')[0])).text;
  return { lab, ui, replyTo, letSecondWrite: second.open };
}

test('while typing no letter is a command, even in the same read as the key that opens the box', async () => {
  const { ui, replyTo } = await twoWriters();
  await ui.press('iqx 2 ? P. zs\r');
  expect(await replyTo('a')).toBe('qx 2 ? P. zs');
  await ui.shows('Sent to a-A');
});

test('a draft for a message that got another reply first is opened by w', async () => {
  const { lab } = await labWith(correspondent);
  await lab.start('run -m vllm/a --name s --runs 1 --cycles 2').says('Answer with');
  const ui = renderLab(lab, 's');
  await ui.press('i', 'Half a thought', KEY.escape);
  await ui.shows('(draft)');
  await lab.ok('reply s/a-A:1 Elsewhere');
  await ui.shows(/your draft was not sent/);
  await ui.press('w');
  await ui.shows(/Write to a-A.*› Half a thought/s);
  await ui.loses('your draft was not sent');
});

test('the box edits as a shell does, over several lines', async () => {
  const { ui, replyTo } = await twoWriters();
  await ui.press(
    'i',
    'helo 世界 wrong',
    ctrl('w'),
    KEY.backspace,
    ctrl('a'),
    KEY.right,
    KEY.right,
    'l',
    ctrl('e'),
    ctrl('j'),
  );
  await ui.press('xsecond', KEY.home, KEY.delete, KEY.enter);
  expect(await replyTo('a')).toBe('hello 世界\nsecond');
});

test.each([
  ['bracketed', paste('one\rq\r')],
  ['unbracketed', 'one\rq\r'],
])('a %s paste never sends itself', async (_, pasted) => {
  const { lab, ui, replyTo } = await twoWriters();
  await ui.press('i', pasted, 'end');
  await ui.shows('end');
  expect(await lab.json('inbox')).toHaveLength(1);
  await ui.press(KEY.enter);
  expect(await replyTo('a')).toBe('one\nq\nend');
});

test('a paste outside the box runs no command, and an empty reply is not sent', async () => {
  const { ui } = await twoWriters();
  await ui.press(paste('2q'), 'i', ' ', KEY.enter);
  await ui.shows('The reply is empty.');
  expect(ui.text()).toContain('[1 Live]');
});

test('a new message leaves the addressee alone, and each message keeps its own draft, also after quitting', async () => {
  const { lab, ui, replyTo, letSecondWrite } = await twoWriters();
  await ui.press('i', 'for a');
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press(' still');
  await ui.shows('to a-A › for a still');
  await ui.press(KEY.tab, 'for b', KEY.escape);
  await ui.close();

  const again = renderLab(lab, 's');
  await again.shows(/\(draft\) Question from b/);
  await again.press('i', KEY.enter, KEY.enter);
  await again.shows('This is an earlier draft');
  await again.press(KEY.end, KEY.enter);
  expect([await replyTo('a'), await replyTo('b')]).toEqual(['for a still', 'for b']);
});

test('a message that is answered elsewhere keeps its draft, and sends it to nobody', async () => {
  const { lab, ui, replyTo, letSecondWrite } = await twoWriters();
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press('i', 'too late');
  await lab.ok('reply a-A:1 first');
  await ui.shows('no longer waiting');
  await ui.press(KEY.enter);
  await ui.shows('Not sent: this message was already answered');
  expect(ui.text()).toContain('to a-A › too late');
  expect([await replyTo('a'), await lab.json('inbox')]).toMatchObject(['first', [{ session: 's/b-A' }]]);
});

test('a saved reply is kept in the notebook, and goes to everyone who waits once that is confirmed', async () => {
  const { lab, ui, replyTo, letSecondWrite } = await twoWriters();
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press('i', 'Noted.', ctrl('s'));
  await ui.shows('Added to the saved replies');
  await ui.press(KEY.escape, 's', KEY.down, 'a', 'yes');
  await ui.shows(/Send this to 2 agents \(a-A, b-A\).*Noted\./s);
  expect(await lab.json('inbox')).toHaveLength(2);
  await ui.press(ctrl('y'));
  expect([await replyTo('a'), await replyTo('b')]).toEqual(['Noted.', 'Noted.']);
  expect(JSON.parse(lab.read('sessions/s/notebook.json')).savedReplies).toEqual(['Noted.']);
});

test('a study that another process runs can be watched, and says why it cannot be paused', async () => {
  const { ui } = await twoWriters();
  await ui.press('p');
  await ui.shows('Another process is running this study');
});

test('after Enter the box moves to the next message and shows the last reply, and only Escape leaves it', async () => {
  const { lab, ui, replyTo, letSecondWrite } = await twoWriters({ columns: 80, rows: 24 });
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press('i', 'Go on.', KEY.enter, ...'yes and');
  await ui.shows(/Question from b\?.*You told a-A: Go on\..*to b-A › yes and/s);
  expect([await replyTo('a'), await lab.json('inbox')]).toMatchObject(['Go on.', [{ session: 's/b-A' }]]);

  await ui.press('\\', KEY.enter, 'more', KEY.enter, ...'q 2');
  expect(await replyTo('b')).toBe('yes and\nmore');
  await ui.shows(/\[1 Live\].*No message is waiting.*to nobody › q 2/s);
  await ui.press(KEY.escape);
  await ui.loses('to nobody');
});

test('an empty box turns to a new message, but text that was typed before it came has no recipient', async () => {
  const { lab, ui, replyTo, letSecondWrite } = await twoWriters();
  await ui.press('i', 'One.', KEY.enter, 'P.S.');
  letSecondWrite();
  await ui.shows('b-A sent a message');
  await ui.press(KEY.enter);
  await ui.shows('no recipient');
  expect(await lab.json('inbox')).toHaveLength(1);
  await ui.press(ctrl('u'));
  await ui.shows('to b-A ›');
  await ui.press('Two.', KEY.enter);
  expect(await replyTo('b')).toBe('Two.');
});

test('i answers the agent in view, in the panes and in the reader, although another has waited longer', async () => {
  const { ui, letSecondWrite } = await twoWriters();
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press(KEY.tab, 'i');
  await ui.shows('to b-A ›');
  await ui.press(KEY.escape, '2', 'i');
  await ui.shows(/\[2 Read\].*to b-A ›/s);
  await ui.press(KEY.escape, 'L', 'i');
  await ui.shows('to a-A ›');
});

test.each([
  [40, 12],
  [80, 24],
  [200, 50],
])('at %i×%i the box keeps to a third of the screen, however much is typed', async (columns, rows) => {
  const { lab } = await labWith((request) => ({ ...correspondent(request), text: 'A line.\n\n'.repeat(60) }));
  await runUntilAsked(lab, { models: ['vllm/a'] });
  const ui = renderLab(lab, 's', { columns, rows });
  await ui.press('i', paste(`${'many\n'.repeat(40)}last`));
  await ui.shows(/Question from a\?.*last/s);
  const lines = ui.text().split('\n');
  expect(lines.length - 1 - lines.findLastIndex((line) => line.startsWith('┏'))).toBe(Math.floor(rows / 3));
});

test('the news that a reply was not sent stays while the next one is typed', async () => {
  const { ui, letSecondWrite } = await twoWriters();
  letSecondWrite();
  await ui.shows('2 waiting');
  await ui.press('i', 'too late');
  await sendReply(ui.lab.current.inbox.waiting[0], 'first', 'lab');
  await ui.press(KEY.enter);
  await ui.shows(/not sent/i);
  await ui.press(...'Go on.');
  await ui.shows(/not sent.*Go on\./is);
});

test('so does the news that Enter was ignored after a stray key', async () => {
  const { ui, replyTo } = await twoWriters();
  await ui.press('b', 'i', 'Yes.', KEY.enter, ...' Go on.');
  await ui.shows(/Enter was ignored.*Yes\. Go on\./s);
  await ui.press(KEY.enter);
  expect(await replyTo('a')).toBe('Yes. Go on.');
});

test('an editor is not offered without a recipient, since a new message would replace the box and its text', async () => {
  const edited = [];
  const { ui, letSecondWrite } = await twoWriters({ edit: async (text) => `Edit ${edited.push(text)}` });
  await ui.press('i', 'One.', KEY.enter, ctrl('g'));
  letSecondWrite();
  await ui.shows('to b-A ›');
  await ui.press(ctrl('g'));
  await ui.shows('to b-A › Edit 1');
});

test.each([
  ['Sent to a-A', true],
  ['Not sent to a-A', false],
])('text without a recipient is not dropped in silence, although "%s" comes later', async (outcome, isFirst) => {
  const { ui } = await twoWriters();
  const { inbox } = ui.lab.current;
  const { reply } = inbox;
  const slowDisk = gate();
  vi.spyOn(inbox, 'reply').mockImplementation(async (...given) => {
    await Promise.all([reply.apply(inbox, given), slowDisk.opened]);
    return [isFirst];
  });
  await ui.press('i', 'One.', KEY.enter, 'P.S.', KEY.escape);
  await ui.shows('was not kept');
  slowDisk.open();
  await ui.shows(outcome);
  expect(ui.text()).toContain('was not kept');
  await ui.press(KEY.down);
  await ui.loses(/was not kept|sent to a-A/i);
});
