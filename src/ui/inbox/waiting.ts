// Shows how long the messages in the inbox have waited.
import type { InboxEntry } from '../../study/running/inbox.js';
import { formatDuration } from '../../text/format.js';
import type { Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { theme } from '../paint/theme.js';
import { useTicker } from '../widgets/use-ticker.js';

export function waitingTime({ message }: InboxEntry): string {
  return `cycle ${message.cycle} · ${formatDuration(Date.now() - Date.parse(message.at))}`;
}

export function inboxTitle({ inbox }: OpenedStudy): Span[] {
  return [[`Inbox · ${inbox.waiting.length} waiting`, theme.alert]];
}

/** Renders again whenever a waiting time that is shown would change. */
export function useWaitingClock(opened: OpenedStudy): void {
  const lab = useLab();
  const times = (): string => opened.inbox.waiting.map(waitingTime).join();
  const shown = times();
  useTicker(opened.inbox.waiting.length > 0 ? 500 : undefined, () => times() !== shown && lab.render());
}
