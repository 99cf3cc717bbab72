// Takes a study's lock, and first settles what a killed process left behind.
import { ABORTED } from '../../session/events.js';
import { InFlight, type SentRequest } from '../../store/in-flight.js';
import type { Lock } from '../../store/lock.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';

export interface Holding {
  lock: Lock;
  inFlight: InFlight;
}

function countIfLost(log: SessionLog | undefined, { by, records, reserve }: SentRequest): Promise<void> | undefined {
  if (log?.session.revision !== records) return undefined;
  const message = 'The request was in flight when the program was killed.';
  return log.record({ type: 'fault', kind: ABORTED, by, message, dropped: true, reserve });
}

export async function holdStudy(study: Study): Promise<Holding> {
  const lock = await study.hold();
  if (!lock)
    throw new InputError(`Another process is running "${study.name}". You can still answer its messages from here.`);
  const inFlight = new InFlight(study.folder, 'run');
  try {
    // Once the log has grown again, nothing would show the cut.
    if (study.hasCutLog) await study.noteSpend();
    const logs = new Map<string | null, SessionLog>(study.sessions.map((log) => [log.name, log]));
    await inFlight.recover((request) => countIfLost(logs.get(request.session), request));
  } catch (error) {
    lock.release();
    throw error;
  }
  return { lock, inFlight };
}
