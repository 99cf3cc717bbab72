// The dialog that sends a saved reply to one waiting agent or to all of them.
import type { ReactNode } from 'react';
import { checkReply, type InboxEntry, listSavedReplies } from '../../study/running/inbox.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { theme } from '../paint/theme.js';
import { confirm } from '../widgets/confirm.js';
import { List } from '../widgets/list.js';
import { Divider, Panel } from '../widgets/panel.js';
import { Clipped } from '../widgets/scroll-box.js';
import { Prose } from '../widgets/text.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { sendTo } from './send.js';

interface SavedRepliesProps {
  opened: OpenedStudy;
  entry: InboxEntry;
  /** The recipients of "send to all". */
  waiting: readonly InboxEntry[];
  onDone(chosen?: { text: string; isForAll: boolean }): void;
}

const MESSAGE_ROWS = 3;

export async function saveReply(lab: Lab, opened: OpenedStudy, text: string): Promise<void> {
  checkReply(text);
  await opened.notes.write(({ savedReplies }) => {
    if (!savedReplies.includes(text)) savedReplies.push(text);
  });
  lab.tell('Added to the saved replies.');
}

function SavedReplies({ opened, entry, waiting, onDone }: SavedRepliesProps): ReactNode {
  const { columns, rows } = useLab().screen.output;
  const replies = listSavedReplies(entry.log, opened.notes.pages);
  const { cursor, current: text = '', moveTo } = useListCursor('choosing', replies);
  const remove = (): Promise<void> =>
    opened.notes.write((pages) => {
      pages.savedReplies = pages.savedReplies.filter((each) => each !== text);
    });
  useKeys('savedReplies', {
    send: () => onDone({ text, isForAll: false }),
    sendToAll: () => onDone({ text, isForAll: true }),
    remove: cursor === 0 ? "The study's neutral reply cannot be deleted." : remove,
    close: () => onDone(),
  });

  const all = opened.inbox.waiting.length;
  const status = waiting.length < all ? `${waiting.length} of ${all} waiting are selected` : `${all} waiting`;
  return (
    <Panel
      title={`Saved reply to ${entry.log.name}`}
      status={[[status, theme.alert]]}
      footer={[['add more with ctrl+s in the reply box', theme.faint]]}
    >
      <Clipped most={MESSAGE_ROWS}>
        <Prose spans={[[entry.message.text.slice(0, columns * MESSAGE_ROWS), theme.attention]]} />
      </Clipped>
      <Divider />
      {/* Sending cannot be undone, so a click only moves the cursor. */}
      <List
        items={replies}
        cursor={cursor}
        height={Math.floor(rows / 3)}
        toCells={(each) => [{ text: each }]}
        onClick={moveTo}
      />
    </Panel>
  );
}

/** Resolves with whether a reply was sent. Messages that arrive while the dialog is open get no reply. */
export async function openSavedReplies(
  lab: Lab,
  opened: OpenedStudy,
  entry: InboxEntry,
  waiting: readonly InboxEntry[] = opened.inbox.waiting,
): Promise<boolean> {
  const chosen = await lab.openDialog<Parameters<SavedRepliesProps['onDone']>[0]>((close) => (
    <SavedReplies opened={opened} entry={entry} waiting={waiting} onDone={close} />
  ));
  if (!chosen) return false;
  const names = listSome(waiting.map(({ log }) => log.name));
  const question = `Send this to ${plural(waiting.length, 'agent')} (${names})? This cannot be undone.\n\n${chosen.text}`;
  if (chosen.isForAll && !(await confirm(lab, question))) return false;
  await sendTo(lab, opened, chosen.isForAll ? waiting : [entry], chosen.text);
  return true;
}
