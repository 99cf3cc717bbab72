// A group in Live: its thread, beside the pane of the current member.
import { isDone } from '../../session/session.js';
import { countThreadCycles, describeGroup, listThreadCycle, memberName } from '../../session/thread.js';
import { groupBy } from '../../stats/collections.js';
import { findMembers } from '../../store/groups.js';
import type { SessionLog } from '../../store/session-log.js';
import { remembered } from '../../text/remembering.js';
import { listSome } from '../../text/suggest.js';
import type { Row, Span } from '../../text/wrap.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { type BorderLabels, box, fitNameToBorder, innerWidth, rule } from '../paint/frame.js';
import { type Painted, scrolled, stackHorizontally, stackVertically } from '../paint/painted.js';
import { widthBesideGutter, withGutter } from '../paint/prose.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { pinSpeaker, threadEntryRows } from '../paint/thread.js';
import { arrivingRows, remarkRows } from '../paint/transcript.js';
import { type AgentState, readState, type StateGroup } from './agent-state.js';
import { paintGroupStrips } from './group-strips.js';
import type { Pane } from './pane.js';
import type { Roster } from './roster.js';

const ROOM_FOR_BOTH = 60;
const WIDEST_THREAD = 90;
/** Replaces labels that include a timer, so that members in the same state can share a line. */
const STEADY_WORDS: Partial<Record<StateGroup, string>> = {
  waiting: 'waiting for your reply',
  running: 'working',
  retrying: 'retrying',
  stalled: 'stalled',
};

/** The thread's width, which is the full width if nothing fits beside it. */
export function measureThread(width: number): number {
  return width < ROOM_FOR_BOTH ? width : Math.min(WIDEST_THREAD, Math.ceil(width * 0.54));
}

interface Standing {
  name: string;
  state: AgentState;
}

/** The members that must finish before the next cycle can open, and whether any other member is waiting for them. */
function readGroup(opened: OpenedStudy, members: readonly SessionLog[]): { awaited: Standing[]; isHeld: boolean } {
  const all = members
    .filter(({ session }) => !isDone(session) && !session.block)
    .map((log) => ({ name: memberName(log.session), state: readState(opened.agents, log) }));
  const awaited = all.filter(({ state }) => state.group !== 'held');
  return { awaited, isHeld: awaited.length < all.length };
}

const formatNames = (some: readonly Standing[]): string => listSome(some.map(({ name }) => name));

/**
 * The current speaker's streaming text, in groups that speak aloud in turns. Its bar is dotted because it has not been
 * delivered yet.
 */
function speakingRows(opened: OpenedStudy, members: readonly SessionLog[], width: number): Row[] {
  const { order, talk } = members[0]?.session.header.group ?? {};
  if (order !== 'turns' || talk !== 'aloud') return [];
  const style = { gutter: '╎ ' };
  return members.flatMap((log) => {
    const progress = opened.agents.getProgress(log);
    const parts = progress?.speaker === 'agent' && !progress.retry ? progress.parts : [];
    const rows = parts.flatMap((part) =>
      part.kind === 'text' ? arrivingRows(part, widthBesideGutter(width, style)) : [],
    );
    if (rows.length === 0) return [];
    const heading = remarkRows(`${memberName(log.session)} is writing`, width, theme.faint, '⇄');
    return heading.concat(withGutter(rows, style, true));
  });
}

/** What the members that have yet to finish their cycle are doing. */
export function groupStateRows(opened: OpenedStudy, members: readonly SessionLog[], width: number): Row[] {
  const describeStanding = ({ state }: Standing): string => STEADY_WORDS[state.group] ?? state.words;
  const states = [...groupBy(readGroup(opened, members).awaited, describeStanding)].flatMap(([words, alike]) => {
    const [{ state }] = alike;
    return remarkRows(
      `${formatNames(alike)}: ${words}`,
      width,
      state.paint,
      state.group === 'running' ? '●' : state.symbol,
    );
  });
  // The states come last, so that a long answer does not push its writer's name out of view.
  return speakingRows(opened, members, width).concat(states);
}

/** The group's name and who it is waiting for. Members that need attention are named in preference to slow ones. */
export function labelGroupBorder(opened: OpenedStudy, members: readonly SessionLog[], width: number): BorderLabels {
  const { awaited, isHeld } = readGroup(opened, members);
  const stuck = awaited.filter(({ state }) => state.needsAttention || state.group === 'paused');
  const named = stuck.length > 0 ? stuck : awaited;
  const whom = named.length > 2 ? `${named.length} members` : named.map(({ name }) => name).join(' and ');
  const waits = named.length > 0 && (isHeld || (stuck.length > 0 && stuck.length < awaited.length));
  const right: Span[] = waits ? [[`waiting for ${whom}`, stuck.length > 0 ? theme.alert : theme.faint]] : [];
  return { left: [fitNameToBorder(members[0]?.session.header.group?.id ?? '', width, right)], right };
}

export class GroupView {
  private readonly threads = new Map<string | undefined, Scroller>();

  constructor(private readonly roster: Roster) {}

  getThread({ session }: SessionLog): Scroller {
    return remembered(this.threads, session.header.group?.id, () => new Scroller(true));
  }

  /** Without a pane, the thread has the whole width. */
  paint(log: SessionLog, pane: Pane | undefined, width: number, height: number, hasFocus: boolean): Painted {
    const { roster } = this;
    const strips = paintGroupStrips(roster.opened, roster.shown, log, width, (clicked) => roster.goTo(clicked));
    const [left, rest] = [pane ? measureThread(width) : width, height - strips.rows.length];
    const thread = this.paintThread(log, left, rest, hasFocus);
    roster.unseen.lookAt(left < width ? [log] : []);
    if (!pane || left === width) return stackVertically(strips, thread);
    const member = pane.paint(width - left, rest, { focused: false, alone: true, isBesideThread: true });
    return stackVertically(strips, stackHorizontally([thread, member], [left, width - left]));
  }

  private paintThread(log: SessionLog, width: number, height: number, focused: boolean): Painted {
    const { opened } = this.roster;
    const members = findMembers(opened.study, log);
    const sessions = members.map(({ session }) => session);
    const [scroller, inner, cycles] = [this.getThread(log), innerWidth(width), countThreadCycles(sessions)];
    const name = memberName(log.session);
    const rowsOf = (block: number): Row[] => {
      if (block >= cycles) return groupStateRows(opened, members, inner);
      const said = listThreadCycle(sessions, block + 1).flatMap((entry) => threadEntryRows(entry, name, inner));
      return [rule(`cycle ${block + 1}`, inner), ...said];
    };
    const window = scroller.window({ count: cycles + 1, renderRows: rowsOf }, height - 2);
    const { block, row } = scroller.first;
    const rows = pinSpeaker(window, listThreadCycle(sessions, block + 1), row - 1, name, inner);
    const about = [this.roster.describe(), describeGroup(sessions)].filter(Boolean).join(' · ');
    const bottom: BorderLabels = {
      left: [scroller.hasBelow ? ['↓ End to follow', theme.alert] : [about, theme.faint]],
    };
    return scrolled(
      box({ top: labelGroupBorder(opened, members, width), bottom, focused }, { rows }, width, height),
      scroller,
    );
  }
}
