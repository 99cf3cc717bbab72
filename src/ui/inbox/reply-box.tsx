// The reply box. It stays open until Escape, so that text typed after sending a reply never triggers a command.

import { Box } from 'ink';
import { type ReactNode, useLayoutEffect, useMemo, useState } from 'react';
import type { SessionLog } from '../../store/session-log.js';
import { checkReply, type InboxEntry } from '../../study/running/inbox.js';
import { InputError } from '../../text/input-error.js';
import type { Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { innerWidth } from '../paint/frame.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { Canvas } from '../widgets/canvas.js';
import { createDraft, type Draft } from '../widgets/editing.js';
import { useSize } from '../widgets/measure.js';
import { Panel } from '../widgets/panel.js';
import { Line } from '../widgets/text.js';
import { TextField } from '../widgets/text-field.js';
import { layOutMessageContext } from './message-context.js';
import { openSavedReplies, saveReply } from './saved-replies.js';
import { sendTo } from './send.js';
import { inboxTitle, useWaitingClock, waitingTime } from './waiting.js';

interface ReplyBoxProps {
  opened: OpenedStudy;
  /** Fixed while the box is open, so that a new message or a reply from elsewhere cannot change the recipient. */
  entry: InboxEntry;
  /** Whether the box advanced to this message automatically, after a reply to another. */
  hasMovedOn: boolean;
  onClose(): void;
}

const BORDER_ROWS = 2;
const LONGEST_QUOTED = 300;

/** A line for each different reply that other agents got in this cycle. */
function describeOtherReplies({ inbox }: OpenedStudy, entry: InboxEntry, most: number): Span[][] {
  const recipients = new Map<string, Set<string>>();
  for (const { name, text } of inbox.findRepliesBeside(entry))
    recipients.set(text, (recipients.get(text) ?? new Set<string>()).add(name));
  return [...recipients].slice(0, most).map(([text, names], index) => {
    const hidden = index === most - 1 ? recipients.size - most : 0;
    const to = names.size > 2 ? `${names.size} agents` : [...names].join(', ');
    return [
      [`You told ${to}${hidden > 0 ? ` (+${hidden} other ${hidden > 1 ? 'replies' : 'reply'})` : ''}: `, theme.faint],
      [text.slice(0, LONGEST_QUOTED), theme.good],
    ];
  });
}

function ReplyBox({ opened, entry, hasMovedOn, onClose }: ReplyBoxProps): ReactNode {
  const lab = useLab();
  const { columns, rows } = lab.screen.output;
  const [firstDraft] = useState(() => createDraft(opened.drafts.of(entry)));
  const [draft, setDraft] = useState(firstDraft);
  useWaitingClock(opened);

  const { waiting } = opened.inbox;
  const room = Math.floor(rows / 3) - BORDER_ROWS;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a reply to another agent changes who is waiting
  const told = useMemo(() => describeOtherReplies(opened, entry, Math.floor(room / 4)), [opened, entry, room, waiting]);
  const lower = useSize();
  const storyHeight = Math.max(1, room - (lower.height || told.length + 1));
  const story = useMemo(() => layOutMessageContext(entry, innerWidth(columns)), [entry, columns]);
  const [scroller] = useState(() => new Scroller());
  const [hasScrolled, setHasScrolled] = useState(false);
  // Show the whole message under as much of the transcript as fits, or else the start of the message.
  if (!hasScrolled) scroller.to(story.count - 1);
  const inView = scroller.window(story, storyHeight);
  const scroll = (by: number): void => {
    scroller.by(by);
    setHasScrolled(true);
  };

  const place = waiting.findIndex(({ id }) => id === entry.id);
  const following = [...waiting.slice(place + 1), ...waiting.slice(0, Math.max(0, place))];
  const turnTo = (other: InboxEntry | undefined): (() => unknown) | string =>
    other ? () => openReplyBox(lab, opened, other) : 'No other message is waiting.';
  const change = (changed: Draft): void => {
    setDraft(changed);
    opened.drafts.set(entry, changed.text);
  };
  const send = async (): Promise<void> => {
    checkReply(draft.text);
    if (place < 0)
      throw new InputError(
        'Not sent: this message was already answered. Press ctrl+s to keep your text as a saved reply.',
      );
    // Otherwise holding Enter down would send every unfinished draft.
    if (hasMovedOn && draft === firstDraft)
      throw new InputError('This is an earlier draft. To send it as it is, press end and then enter.');
    const sending = sendTo(lab, opened, [entry], draft.text);
    // The box moves on at once, so that keys typed meanwhile cannot change or repeat what is being sent.
    void openReplyBox(lab, opened, following[0], { hasMovedOn: true });
    await sending;
  };
  const chooseSaved = async (): Promise<void> => {
    const isSent = await openSavedReplies(lab, opened, entry).catch((error: unknown) => {
      lab.complain(error);
      return false;
    });
    void openReplyBox(lab, opened, isSent ? opened.inbox.waiting[0] : entry, { hasMovedOn: isSent });
  };
  const isLong = scroller.hasAbove || scroller.hasBelow;
  const page = Math.max(1, inView.length - 1);
  useKeys('reply', {
    send,
    close: onClose,
    saved: chooseSaved,
    // Hold later keys until the reply is saved, in case Enter follows immediately.
    save: () => lab.keyboard.waitFor(saveReply(lab, opened, draft.text)),
    next: turnTo(following[0]),
    previous: turnTo(following.at(-1)),
    scrollDown: isLong && (() => scroll(page)),
    scrollUp: isLong && (() => scroll(-page)),
  });

  const title: Span[] = [
    [entry.log.name, theme.strong],
    place < 0 ? [' · no longer waiting', theme.bad] : [` · ${waitingTime(entry)}`, theme.faint],
  ];
  return (
    <Panel title={title} status={inboxTitle(opened)} footer={[[scroller.hint, theme.attention]]}>
      <Canvas
        height={inView.length}
        paint={() => ({ rows: inView, onWheel: (_row, _column, direction) => scroll(direction) })}
      />
      <Box ref={lower.ref} flexDirection="column">
        {told.map((spans) => (
          <Line key={String(spans)} spans={spans} />
        ))}
        <TextField
          draft={draft}
          onChange={change}
          label={[[`to ${entry.log.name} ›`, theme.heading]]}
          multiline
          mostRows={Math.max(1, Math.floor((room - told.length) / 2))}
        />
      </Box>
    </Panel>
  );
}

/** The reply box when no message is waiting. It switches to the next one that arrives, unless the user has typed. */
function IdleBox({ opened, onClose }: Pick<ReplyBoxProps, 'opened' | 'onClose'>): ReactNode {
  const lab = useLab();
  const [draft, setDraft] = useState(createDraft(''));
  const [next] = opened.inbox.waiting;
  useLayoutEffect(() => {
    if (next && draft.text === '') void openReplyBox(lab, opened, next, { hasMovedOn: true });
  });
  const takeTo = (entry: InboxEntry): Promise<void> => {
    opened.drafts.set(entry, opened.drafts.of(entry) + draft.text);
    return openReplyBox(lab, opened, entry);
  };
  const close = (): void => {
    onClose();
    if (draft.text.trim() !== '') lab.complain('Your text had no recipient, so it was not kept as a draft.');
  };
  useKeys('reply', {
    send: 'Nothing was sent, because this text has no recipient. Press ctrl+s to keep it as a saved reply.',
    close,
    next: next && (() => takeTo(next)),
    save: () => lab.keyboard.waitFor(saveReply(lab, opened, draft.text)),
  });
  const state = next
    ? `${next.log.name} sent a message. Press tab to reply with this text.`
    : 'No message is waiting. The next one will appear here. Press esc to close.';
  return (
    <Panel title="Reply" status={inboxTitle(opened)}>
      <Line spans={[[state, next ? theme.alert : theme.faint]]} />
      {/* A message that came while an editor was open would replace this box, and what was written would be lost. */}
      <TextField
        draft={draft}
        onChange={setDraft}
        label={[['to nobody ›', theme.faint]]}
        multiline
        hasEditor={false}
        mostRows={1}
      />
    </Panel>
  );
}

export async function openReplyBox(
  lab: Lab,
  opened: OpenedStudy,
  entry: InboxEntry | undefined,
  { hasMovedOn = false } = {},
): Promise<void> {
  // Live shows the recipient behind the box.
  if (entry) opened.chosen = entry.log;
  await lab.openDialog((close) =>
    entry ? (
      <ReplyBox opened={opened} entry={entry} hasMovedOn={hasMovedOn} onClose={() => close()} />
    ) : (
      <IdleBox opened={opened} onClose={() => close()} />
    ),
  );
}

/** Binds `i` to reply to the session on screen whenever that session is waiting. */
export function useReplyKey(opened: OpenedStudy, log: SessionLog | undefined): void {
  const lab = useLab();
  const entry = log && opened.inbox.of(log);
  useKeys('waitingAgent', { reply: entry && (() => openReplyBox(lab, opened, entry)) });
}
