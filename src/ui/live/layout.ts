// Chooses and paints Live's view: the table above the current agent, a page of panes, or a group.
import type { SessionLog } from '../../store/session-log.js';
import { remembered } from '../../text/remembering.js';
import { blank, type Row, wrap } from '../../text/wrap.js';
import { divide, rule } from '../paint/frame.js';
import { type Painted, stackHorizontally, stackVertically } from '../paint/painted.js';
import type { Output } from '../terminal/screen.js';
import { paintAgentTable } from './agent-table.js';
import { describeActivity } from './doing.js';
import { linesOfPanes, pageLine, panesPerPage } from './grid.js';
import { GroupView } from './group-view.js';
import { Pane } from './pane.js';
import type { Roster } from './roster.js';

const SHORTEST_PANE = 4;
const TALL = 30;
const LEFT_BY_THE_TABLE = 10;

/** A long table leaves a part of a tall screen to the chosen agent. */
function tableRoom(height: number): number {
  return height >= TALL ? height - Math.max(LEFT_BY_THE_TABLE, Math.floor(height / 3)) : height;
}

export class Layout {
  /** Decided once, so that a new fork or a resize does not switch the view. */
  showsRows: boolean;
  isZoomed = false;
  readonly groups: GroupView;
  private wantsThread = true;

  private readonly panes = new Map<SessionLog, Pane>();

  constructor(
    private readonly roster: Roster,
    private readonly terminal: Output,
  ) {
    const { sessions, record } = roster.opened.study;
    const agents = Math.max(sessions.length, record.sessions.length);

    this.groups = new GroupView(roster);
    const opensOnThread = !roster.opened.study.isLarge && record.setups.every(({ group }) => group);
    this.showsRows = !opensOnThread && panesPerPage(agents, terminal.columns, terminal.rows) < agents;
  }

  get isTable(): boolean {
    return this.showsRows && !this.isZoomed;
  }

  get showsThread(): boolean {
    return this.wantsThread && !this.isTable && this.roster.chosen?.session.header.group !== undefined;
  }

  get perPage(): number {
    if (this.isTable) return Math.max(1, tableRoom(this.terminal.rows - 2) - 1);
    return panesPerPage(this.isZoomed ? 1 : this.roster.shown.length, this.terminal.columns, this.terminal.rows);
  }

  showThread(isShown: boolean): void {
    this.wantsThread = isShown;
    this.showsRows = false;
  }

  getPane(log: SessionLog): Pane {
    return remembered(this.panes, log, () => new Pane(this.roster, log));
  }

  paint(width: number, height: number, hasFocus: boolean): Painted {
    const { chosen } = this.roster;
    if (this.isTable || !chosen) return this.paintRows(width, height);
    if (!this.showsThread) return this.paintPage(width, height, hasFocus);
    return this.groups.paint(chosen, this.isZoomed ? undefined : this.getPane(chosen), width, height, hasFocus);
  }

  /** The table, and under it as much of the chosen agent as there is room for. */
  private paintRows(width: number, height: number): Painted {
    const { roster } = this;
    const { shown, chosen, opened } = roster;
    const hasPane = chosen && height - Math.min(shown.length + 1, tableRoom(height)) >= SHORTEST_PANE;
    roster.unseen.lookAt(hasPane ? [chosen] : []);
    const table = paintAgentTable(roster, width, tableRoom(height));
    const rest = height - table.rows.length;
    if (!chosen || rest < 2) return table;
    if (rest >= SHORTEST_PANE) return stackVertically(table, this.paintLine([chosen], width, rest, false));
    const doing = wrap([' ', ...describeActivity(opened, chosen)], width, 1).slice(0, rest - 1);
    return stackVertically(table, { rows: [rule(chosen.name, width), ...doing] });
  }

  private paintPage(width: number, height: number, hasFocus: boolean): Painted {
    const { roster, perPage, terminal } = this;
    const { shown, cursor } = roster;
    const head: Painted = {
      rows: shown.length > perPage || roster.describe() ? [pageLine(roster, perPage, width)] : [],
      onWheel: (_row, _column, direction) => roster.choose(roster.cursor + direction),
    };
    const page = shown.slice(cursor - (cursor % perPage)).slice(0, perPage);
    roster.unseen.lookAt(page);
    const counts = linesOfPanes(page.length, terminal.columns, terminal.rows);
    const lines = divide(height - head.rows.length, counts.length).map((lineHeight, line) =>
      this.paintLine(page.splice(0, counts[line]), width, lineHeight, hasFocus),
    );
    return stackVertically(head, ...lines);
  }

  private paintLine(logs: readonly SessionLog[], width: number, height: number, hasFocus: boolean): Painted {
    if (height < SHORTEST_PANE) return { rows: Array<Row>(Math.max(0, height)).fill(blank(width)) };
    const widths = divide(width, logs.length);
    const panes = logs.map((log, index) =>
      this.getPane(log).paint(widths[index] ?? 0, height, {
        focused: hasFocus && log === this.roster.chosen,
        alone: logs.length === 1,
      }),
    );
    return stackHorizontally(panes, widths);
  }
}
