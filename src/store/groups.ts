// Finds the logs of a session's group, and the members that it is waiting for.
import { listAwaited } from '../session/hearing.js';
import type { SessionStatus } from '../session/status.js';
import { type Group, groupBy } from '../stats/collections.js';
import { listSome } from '../text/suggest.js';
import type { SessionLog } from './session-log.js';

export const WAITING_FOR = 'waiting for ';

interface Sessions {
  readonly sessions: readonly SessionLog[];
}

/** A study replaces its list of sessions whenever that changes. */
const indexes = new WeakMap<Sessions['sessions'], Map<string | undefined, SessionLog[]>>();

function findPlace({ session }: SessionLog): number {
  const { group } = session.header;
  return group?.members.indexOf(group.name) ?? 0;
}

function indexGroups(sessions: readonly SessionLog[]): Map<string | undefined, SessionLog[]> {
  const index = groupBy(sessions, ({ session }) => session.header.group?.id);
  for (const members of index.values()) members.sort((a, b) => findPlace(a) - findPlace(b));
  return index;
}

/** The members of each group among `logs`, in the order given. A session that is in no group stands alone. */
export function splitByGroup(logs: readonly SessionLog[]): Group<SessionLog>[] {
  return [...groupBy(logs, (log) => log.session.header.group?.id ?? log).values()];
}

/** In the group's order, without any whose log is damaged or gone. A session that is in no group is alone. */
export function findMembers({ sessions }: Sessions, log: SessionLog): readonly SessionLog[] {
  const { group } = log.session.header;
  if (!group) return [log];
  const index = indexes.get(sessions) ?? indexGroups(sessions);
  indexes.set(sessions, index);
  return index.get(group.id) ?? [log];
}

/** The members whose logs are damaged or gone. Without those, nobody can know what they said. */
export function listMissing(study: Sessions, log: SessionLog): string[] {
  const [members, names] = [findMembers(study, log), log.session.header.group?.members ?? []];
  if (members.length >= names.length) return [];
  return names.filter((name) => !members.some(({ session }) => session.header.group?.name === name));
}

/** Those who must finish a cycle before it can go on. Where members take turns, that is the one whose turn it is. */
export function findAwaited(study: Sessions, log: SessionLog): SessionLog[] {
  const members = findMembers(study, log);
  const awaited = listAwaited(
    log.session,
    members.map(({ session }) => session),
  ).slice(0, log.session.header.group?.order === 'turns' ? 1 : undefined);
  return members.filter(({ session }) => awaited.includes(session));
}

export function describeWait(awaited: readonly SessionLog[]): string {
  return `${WAITING_FOR}${listSome(awaited.map(({ session, name }) => session.header.group?.name ?? name))}`;
}

/** The status of a running member that is waiting for its group. */
export function findWaitingStatus(study: Sessions, log: SessionLog): SessionStatus | undefined {
  const awaited = log.session.header.group ? findAwaited(study, log) : [];
  if (awaited.length === 0) return undefined;
  const asking = awaited.filter(({ unanswered }) => unanswered);
  if (asking.length === 0) return { status: 'queued', reason: describeWait(awaited) };
  const verb = asking.length === 1 ? 'waits' : 'wait';
  return { status: 'queued', reason: `${describeWait(asking)}, which ${verb} for the operator` };
}
