// Decides when a group member's next cycle may start, and what it hears from the others then. Both are computed from
// the logs. Turns are ordered by cycle and then by member, and each opening includes the turns since the previous one,
// so nothing has to be marked as delivered.
import type { OpeningPart } from './events.js';
import { EVERYONE, type Membership } from './group.js';
import { type Cycle, finishedCycles, isDone, listCalls, openCycle, type Session, wakeLine } from './session.js';

/** Something that a member said to others. */
export interface Utterance {
  name: string;
  cycle: number;
  text: string;
  /** Set on mail: a name, or `all`. */
  to?: string;
  hearers: string[];
}

function findClosingText({ settings }: Session, { steps, end, answer }: Cycle): string {
  if (end && answer !== undefined) return answer;
  const last = end && steps.at(-1);
  return !last || (settings.hides_remarks && last.calls.length > 0) ? '' : last.text;
}

export function listSaid(session: Session, cycle: Cycle): Utterance[] {
  const { group } = session.header;
  if (!group || group.talk === 'none') return [];
  const own = { name: group.name, cycle: cycle.number };
  if (group.talk === 'aloud') {
    const text = findClosingText(session, cycle);
    return text.trim() === '' ? [] : [{ ...own, text, hearers: group.heardBy }];
  }
  return listCalls(cycle)
    .flatMap(({ result }) => result?.mail ?? [])
    .map((mail) => ({ ...own, ...mail, hearers: mail.to === EVERYONE ? group.heardBy : [mail.to] }));
}

export function listMail(session: Session): Utterance[] {
  return session.header.group?.talk === 'mail' ? session.cycles.flatMap((cycle) => listSaid(session, cycle)) : [];
}

/** The cycle in which it left, was stopped or was blocked. One that is stopped between two cycles goes in the second. */
export function findDeparture(session: Session): number | undefined {
  if (session.left?.by === 'agent') return session.left.cycle;
  return session.left || session.stopped || session.block ? finishedCycles(session) + 1 : undefined;
}

/** Each other member's last turn before this member's next, in the order of those turns. */
function listLastTurns(session: Session, members: readonly Session[]): { member: Session; cycle: number }[] {
  const next = session.cycles.length + 1;
  const place = members.indexOf(session);
  const inCycle = (cycle: number, some: readonly Session[]): { member: Session; cycle: number }[] =>
    cycle > 0 ? some.map((member) => ({ member, cycle })) : [];
  const [before, after] = [members.slice(0, place), members.slice(place + 1)];
  return session.header.group?.order === 'turns'
    ? [...inCycle(next - 1, after), ...inCycle(next, before)]
    : inCycle(next - 1, [...before, ...after]);
}

/** Those who must finish a cycle before this member can open its next. `members` is the whole group, in order. */
export function listAwaited(session: Session, members: readonly Session[]): Session[] {
  if (!session.header.group || openCycle(session) || isDone(session) || session.block) return [];
  return listLastTurns(session, members)
    .filter(({ member, cycle }) => finishedCycles(member) < cycle && findDeparture(member) === undefined)
    .map(({ member }) => member);
}

/** The wording is the same for every kind of departure, so that the member's reason stays private. */
export function announceDeparture(name: string): OpeningPart {
  return { by: 'group', name, text: `${name} has left the group.` };
}

/**
 * What the others have said to it since its last opening, and who has left. Call it only when `listAwaited` is empty.
 */
export function listHeard(session: Session, members: readonly Session[]): OpeningPart[] {
  const own = session.header.group?.name ?? '';
  return listLastTurns(session, members).flatMap(({ member, cycle }): OpeningPart[] => {
    const name = member.header.group?.name ?? '';
    const turn = member.cycles[cycle - 1];
    const said = (turn ? listSaid(member, turn) : []).filter(({ hearers }) => hearers.includes(own));
    return [
      ...said.map(({ text, to }): OpeningPart => ({ by: 'member', name, cycle, text, to })),
      ...(findDeparture(member) === cycle ? [announceDeparture(name)] : []),
    ];
  });
}

/** The member that last used the shared workspace, unless it was this one. Call it only when `listAwaited` is empty. */
export function findLastHolder(session: Session, members: readonly Session[]): Session | undefined {
  if (!session.header.group?.shared) return undefined;
  return listLastTurns(session, members).findLast(({ member, cycle }) => member.cycles.length >= cycle)?.member;
}

/** The members whose departure it has been told of. */
export function listDeparted({ cycles }: Readonly<Session>): string[] {
  return cycles.flatMap(({ told }) => told.flatMap(({ by, name }) => (by === 'group' && name) || []));
}

/** The user message for a cycle that would otherwise have none. */
export function describeSilence({ talk, hears }: Membership, cycle: number): string {
  if (talk === 'none' || hears.length === 0) return wakeLine(cycle);
  if (talk === 'mail') return 'You have no new mail.';
  return cycle === 1 ? 'You have heard nothing from the others yet.' : 'You have heard nothing new from the others.';
}

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;
/** Servers for open models read these as the end of a turn, even inside a message. */
const TURN_MARKER = /<(?=[|｜][^\s<>]+[|｜]>|(?:start|end)_of_turn>)|\[(?=\/?(?:INST|SYSTEM_PROMPT)\])/g;

/** A part of an opening as the model gets it. Every line of a member's is quoted, so none can pass for someone else's. */
function formatTold({ by, name, to, text }: OpeningPart): string {
  if (by !== 'member') return text;
  const heading = to === undefined ? `${name} says:` : `Mail from ${name} to ${to === EVERYONE ? to : 'you'}:`;
  return `${heading}\n> ${text.trim().replace(TURN_MARKER, '$& ').replace(LINE_BREAK, '\n> ')}`;
}

/** The user's turn that these parts make. */
export function joinTold(told: readonly OpeningPart[]): string {
  return told.flatMap((part) => (part.text === '' ? [] : formatTold(part))).join('\n\n');
}
