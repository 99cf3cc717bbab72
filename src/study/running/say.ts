// Lets the researcher send an agent a text that it did not ask for. This is called an interjection.

import { finishedCycles, isDone, type Session } from '../../session/session.js';
import { type InterjectionRecord, publishInterjection } from '../../store/interjections.js';
import type { SessionLog } from '../../store/session-log.js';
import { InputError } from '../../text/input-error.js';
import { checkReply } from './inbox.js';

export const SAY_NOTICE = 'Writing to a session marks it as interjected, so reports leave it out of their statistics.';

/** Why a text that is sent now would never reach the session, or undefined if it would. */
export function whyUnreachable(session: Session): string | undefined {
  if (isDone(session)) return 'is done';
  return session.cycles.length === session.cycleTotal ? 'is in its last cycle' : undefined;
}

/** Once this resolves the text is on disk. It opens the session's next cycle, whenever that runs. */
export async function say(log: SessionLog, text: string, via: InterjectionRecord['via'] = 'library'): Promise<void> {
  checkReply(text, 'text');
  const { id, session } = log;
  const why = whyUnreachable(session);
  const canFork = finishedCycles(session) > 0 && !session.header.imported;
  if (why)
    throw new InputError(`${id} ${why}, so it would never read this.${canFork ? ' Send it to a fork instead.' : ''}`);
  await log.makeFolder();
  await publishInterjection(log.folder, { text, via, sentAt: new Date().toISOString() });
}
