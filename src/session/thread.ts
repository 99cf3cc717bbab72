// Builds a group's thread from its members' logs: everything that was said in the group or to it. Every view of a group
// renders this.
import { EVERYONE } from './group.js';
import { findDeparture, listSaid, type Utterance } from './hearing.js';
import { isWritten } from './script.js';
import { type Cycle, listCalls, type Session } from './session.js';

export interface ThreadEntry {
  cycle: number;
  /**
   * A member's words are `aloud`, `mail`, or a `message` to the operator, and `written` where the script wrote them for it.
   * Words from outside are the `script`'s, the `operator`'s when writing first, or a `reply` to a message.
   */
  kind:
    | 'aloud'
    | 'mail'
    | 'message'
    | 'written'
    | 'script'
    | 'operator'
    | 'reply'
    | 'left'
    | 'stopped'
    | 'blocked'
    | 'fork';
  /** The member who spoke or went. */
  from: string | null;
  /** The members that it was meant for. */
  to: string[];
  /** Whether that is all the others. */
  toAll: boolean;
  text: string;
}

export const memberName = ({ header }: Session): string => header.group?.name ?? '';

/** The last cycle that any member has begun. */
export function countThreadCycles(members: readonly Session[]): number {
  return members.reduce((most, { cycles }) => Math.max(most, cycles.length), 0);
}

function readUtterance(session: Session, cycle: Cycle, { name, text, to, hearers }: Utterance): ThreadEntry {
  const others = (session.header.group?.members.length ?? 0) - 1;
  const toAll = (to === undefined || to === EVERYONE) && hearers.length >= others;
  const kind = to !== undefined ? 'mail' : isWritten(cycle) ? 'written' : 'aloud';
  return { cycle: cycle.number, kind, from: name, to: hearers, toAll, text };
}

function listOwnEntries(session: Session, cycle: Cycle): ThreadEntry[] {
  const name = memberName(session);
  const said = listSaid(session, cycle).map((utterance) => readUtterance(session, cycle, utterance));
  const apart = { cycle: cycle.number, toAll: false };
  const inCalls = listCalls(cycle).flatMap(({ message, result }): ThreadEntry[] => {
    if (!message) return result?.mail ? said.splice(0, 1) : [];
    const asked: ThreadEntry = { ...apart, kind: 'message', from: name, to: [], text: message.text };
    return message.reply
      ? [asked, { ...apart, kind: 'reply', from: null, to: [name], text: message.reply.text }]
      : [asked];
  });
  return [...inCalls, ...said];
}

function readDeparture(session: Session, cycle: number): ThreadEntry {
  const { left, block } = session;
  const kind = left ? 'left' : block ? 'blocked' : 'stopped';
  return { cycle, kind, from: memberName(session), to: [], toAll: false, text: left?.reason ?? '' };
}

/** One cycle of the thread. `members` is the whole group, in order. */
export function listThreadCycle(members: readonly Session[], number: number): ThreadEntry[] {
  const isInTurns = members[0]?.header.group?.order === 'turns';
  const last = countThreadCycles(members);
  const present = members.filter((member) => member.cycles.length >= number || findDeparture(member) === undefined);
  const [opening, entries]: [ThreadEntry[], ThreadEntry[]] = [[], []];
  // The same words to several members are one entry, which stands where the first of them got it.
  const fromOutside = new Map<string, ThreadEntry>();

  for (const member of members) {
    const cycle = member.cycles[number - 1];
    const name = memberName(member);
    for (const { by: kind, text } of cycle?.told ?? []) {
      if (kind !== 'script' && kind !== 'operator') continue;
      let entry = fromOutside.get(`${kind} ${text}`);
      if (!entry || entry.to.includes(name)) {
        entry = { cycle: number, kind, from: null, to: [], toAll: false, text };
        fromOutside.set(`${kind} ${text}`, entry);
        (isInTurns ? entries : opening).push(entry);
      }
      entry.toAll = entry.to.push(name) === present.length && present.length > 1;
    }
    if (cycle) entries.push(...listOwnEntries(member, cycle));
    // One that is stopped between cycles goes in the next, which may never begin.
    const departure = findDeparture(member);
    if (departure !== undefined && Math.min(departure, last) === number) entries.push(readDeparture(member, number));
  }

  const cut = members.reduce((most, { fork }) => Math.max(most, fork?.cycle ?? 0), 0);
  if (cut === number) entries.push({ cycle: number, kind: 'fork', from: null, to: [], toAll: false, text: '' });
  return [...opening, ...entries];
}

/** By cycle, from the first. */
export function listThread(members: readonly Session[], through = countThreadCycles(members)): ThreadEntry[][] {
  return Array.from({ length: through }, (_, index) => listThreadCycle(members, index + 1));
}

/** Who speaks to whom, in two parts so that a view can set the speaker off. The second starts with its own separator. */
export function describeThreadEntry({ kind, from, to, toAll }: ThreadEntry): [speaker: string, rest: string] {
  const whom = toAll ? 'all' : to.join(', ') || 'nobody';
  const heard = toAll ? '' : `, heard by ${whom}`;
  const headings: Record<ThreadEntry['kind'], [string | null, string]> = {
    aloud: [from, heard],
    written: [from, `, written by the script${heard}`],
    mail: [from, ` mails ${whom}`],
    message: [from, ' to the operator'],
    script: ['script', ` to ${whom}`],
    operator: ['operator', ` to ${whom}, writing first`],
    reply: ['operator', ` to ${whom}`],
    left: [from, ' left'],
    stopped: [from, ' was stopped'],
    blocked: [from, ' was lost to a safety block'],
    fork: ['the group', ' was forked here'],
  };
  const [speaker, rest] = headings[kind];
  return [speaker ?? '', rest];
}

/** How the group talks, for the head of a thread. */
export function describeGroup(members: readonly Session[]): string {
  const { order, talk } = members[0]?.header.group ?? {};
  const talking = talk === 'mail' ? 'by mail' : talk === 'none' ? 'without talk' : 'aloud';
  return `${members.length} members · ${talking} · ${order === 'turns' ? 'in turns' : 'all at once'}`;
}
