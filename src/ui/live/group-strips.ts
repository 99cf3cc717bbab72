// The two selectors above a thread in Live and Read: the study's groups, and the members of the current group.
import { memberName } from '../../session/thread.js';
import { findMembers, splitByGroup } from '../../store/groups.js';
import type { SessionLog } from '../../store/session-log.js';
import { rememberPerObject } from '../../text/remembering.js';
import { clip, type Span, widthOfSpans } from '../../text/wrap.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { type Painted, stackVertically } from '../paint/painted.js';
import { firstInView } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { type AgentState, readState, STATE_GROUPS } from './agent-state.js';

const MOST_MEMBER_ROWS = 2;
const URGENCY = Object.keys(STATE_GROUPS);

interface Item {
  name: string;
  log: SessionLog;
  readState(): AgentState;
}

const listGroups = rememberPerObject(splitByGroup);

/** The member `by` positions after `log` in its group, counting only those in `logs`. */
export function findOtherMember(
  opened: OpenedStudy,
  logs: readonly SessionLog[],
  log: SessionLog,
  by: number,
): SessionLog {
  const members = findMembers(opened.study, log).filter((member) => logs.includes(member));
  return members.at((members.indexOf(log) + by) % members.length) ?? log;
}

function findSameMember(members: readonly SessionLog[], log: SessionLog): SessionLog {
  return members.find(({ session }) => memberName(session) === memberName(log.session)) ?? members[0] ?? log;
}

/** The member with the same name in the group `by` positions later, so that one role can be followed across groups. */
export function findInOtherGroup(logs: readonly SessionLog[], log: SessionLog, by: number): SessionLog {
  const groups = listGroups(logs);
  const place = groups.findIndex((members) => members.includes(log));
  return findSameMember(groups.at((place + by) % groups.length) ?? [], log);
}

/** A group is shown with the state of its most urgent member. */
function readGroupState(opened: OpenedStudy, members: readonly SessionLog[]): AgentState {
  const rank = ({ group, needsAttention }: AgentState): number => {
    if (needsAttention) return URGENCY.indexOf(group) - URGENCY.length;
    return ['running', 'paused', 'queued', 'held', 'done'].indexOf(group);
  };
  return members.map((log) => readState(opened.agents, log)).reduce((a, b) => (rank(b) < rank(a) ? b : a));
}

/** Shows every name if they all fit. Otherwise it names only the current item, and shows symbols for the others. */
function paintStrip(
  items: readonly Item[],
  chosen: number,
  size: { width: number; rows: number },
  choose: (log: SessionLog) => void,
): Painted {
  const paintItem = (item: Item, isNamed: boolean): Span[] => {
    const { symbol, paint } = item.readState();
    if (item === items[chosen]) return ['[', [symbol, paint], [` ${item.name}`, theme.heading], ']'];
    return isNamed ? [' ', [symbol, paint], [` ${item.name}`, theme.faint], ' '] : [' ', [symbol, paint]];
  };
  const breakIntoLines = (some: readonly Item[], isNamed: boolean): { item: Item; spans: Span[]; end: number }[][] => {
    const lines: ReturnType<typeof breakIntoLines> = [[]];
    for (const item of some) {
      const spans = paintItem(item, isNamed);
      const [start, width] = [lines.at(-1)?.at(-1)?.end ?? 0, widthOfSpans(spans)];
      if (start > 0 && start + width > size.width) lines.push([{ item, spans, end: width }]);
      else lines.at(-1)?.push({ item, spans, end: start + width });
    }
    return lines;
  };
  // Each line may end a cell short, and the chosen name may have to start a new one.
  const forName = (widthOfSpans([items[chosen]?.name ?? '']) + 2) * size.rows;
  const room = Math.max(1, Math.floor(((size.width - 1) * size.rows - forName) / 2));
  const first = firstInView(chosen, items.length, room);
  const named = items.length * 5 <= size.width * size.rows ? breakIntoLines(items, true) : undefined;
  const lines = named && named.length <= size.rows ? named : breakIntoLines(items.slice(first, first + room), false);
  return {
    rows: lines.map((line) =>
      clip(
        line.flatMap(({ spans }) => spans),
        size.width,
      ),
    ),
    onClick(row, column) {
      const clicked = lines[row]?.find(({ end }) => column < end);
      if (clicked) choose(clicked.item.log);
    },
  };
}

/** `logs` are the sessions that can be chosen. A click on a name chooses it. */
export function paintGroupStrips(
  opened: OpenedStudy,
  logs: readonly SessionLog[],
  log: SessionLog,
  width: number,
  choose: (log: SessionLog) => void,
): Painted {
  const groups = listGroups(logs);
  const members = findMembers(opened.study, log);
  const groupItems = groups.map((each): Item => {
    const sameMember = findSameMember(each, log);
    const name = sameMember.session.header.group?.id ?? sameMember.name;
    return { name, log: sameMember, readState: () => readGroupState(opened, each) };
  });
  const memberItems = members.map(
    (member): Item => ({
      name: memberName(member.session),
      log: member,
      readState: () => readState(opened.agents, member),
    }),
  );
  const place = groups.findIndex((each) => each.includes(log));
  return stackVertically(
    groups.length > 1 ? paintStrip(groupItems, place, { width, rows: 1 }, choose) : { rows: [] },
    paintStrip(memberItems, members.indexOf(log), { width, rows: MOST_MEMBER_ROWS }, choose),
  );
}
