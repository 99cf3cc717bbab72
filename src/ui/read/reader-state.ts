// The reader's state: which sessions it shows, at which cycle and step, and with which display options.

import { findMembers } from '../../store/groups.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Hit } from '../../study/search.js';
import { remembered } from '../../text/remembering.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { SessionColumn } from './column.js';
import { lastCycle, type Position, wholeCycle } from './position.js';
import { ThreadColumn } from './thread-column.js';

export class ReaderState {
  position: Position;
  /** The session that keys act on. */
  log: SessionLog;
  showsOutline: boolean;
  /** Whether Escape leads from a cycle to the outline. */
  returnsToOutline: boolean;
  isZoomed = false;
  showsReasoning = false;
  unfolded = false;
  wantsThread = true;
  readonly thread: ThreadColumn;
  private wantedEntry: number | undefined;
  private readonly columns = new Map<SessionLog, SessionColumn>();

  /** Without a cycle, a session that has or will have several opens on its outline, unless it is in a group. */
  constructor(
    private readonly opened: OpenedStudy,
    public logs: SessionLog[],
    cycle: number | undefined,
  ) {
    this.log = logs[0] as SessionLog;
    this.position = wholeCycle(cycle ?? 1);
    this.thread = new ThreadColumn(opened);
    const { cycles, cycleTotal } = this.log.session;
    this.showsOutline = cycle === undefined && !this.isInGroup && (cycles.length > 1 || cycleTotal !== 1);
    this.returnsToOutline = this.showsOutline;
  }

  /** Whether it shows one session, and that is a member of a group. */
  get isInGroup(): boolean {
    return this.logs.length === 1 && this.log.session.header.group !== undefined;
  }

  get showsThread(): boolean {
    return this.isInGroup && this.wantsThread && !this.showsOutline;
  }

  /** A group's thread goes on after a member has left. */
  get lastCycle(): number {
    return lastCycle(this.showsThread ? findMembers(this.opened.study, this.log) : this.logs);
  }

  get column(): SessionColumn {
    return this.getColumn(this.log);
  }

  /** The scratchpad entry under the cursor, while the scratchpad has the focus. */
  get entry(): number | undefined {
    if (this.wantedEntry === undefined || !this.column.hasScratchpad) return undefined;
    return Math.max(0, Math.min(this.wantedEntry, this.column.entriesAt(this.position).length - 1));
  }

  getColumn(log: SessionLog): SessionColumn {
    return remembered(this.columns, log, () => new SessionColumn(this.opened, log));
  }

  focus(log: SessionLog, entry?: number): void {
    this.log = log;
    this.wantedEntry = entry;
    if (entry !== undefined) this.showOutline(false);
  }

  showOutline(isShown: boolean): void {
    if (isShown !== this.showsOutline) this.isZoomed = false;
    this.showsOutline = isShown;
    this.returnsToOutline ||= isShown;
    if (isShown) this.wantedEntry = undefined;
  }

  /** The outline has no steps, so going to one leaves it. */
  goTo(position: Position | undefined): void {
    if (!position) return;
    this.position = position;
    if (position.steps !== Infinity) this.showOutline(false);
    if (this.wantedEntry !== undefined) this.wantedEntry = 0;
    for (const log of this.logs) this.getColumn(log).aimAt(position.steps === Infinity ? 'top' : 'last step');
  }

  goToCycle(cycle: number): void {
    const nearest = Math.max(1, Math.min(this.lastCycle, cycle));
    if (nearest !== this.position.cycle || this.position.steps !== Infinity) this.goTo(wholeCycle(nearest));
  }

  goToHit({ log, cycle, where }: Pick<Hit, 'log' | 'cycle' | 'where'>): void {
    if (!this.logs.includes(log)) this.logs = [log];
    this.focus(log);
    this.goTo(wholeCycle(cycle));
    this.showOutline(where === 'session digest');
    this.column.aimAt('hit');
  }

  /** Another session takes the place of the one that has the focus. */
  turnTo(other: SessionLog): void {
    this.logs = this.logs.with(this.logs.indexOf(this.log), other);
    this.log = other;
    this.goTo(this.position);
  }
}
