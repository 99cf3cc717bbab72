// Paints the reader's panels (outline, cycle strip, steps and scratchpad) and handles the mouse on each.

import type { SessionLog } from '../../store/session-log.js';
import { paintGroupStrips } from '../live/group-strips.js';
import { measureThread } from '../live/group-view.js';
import { labelSessionBorder } from '../live/pane.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import {
  type BorderLabels,
  box,
  divide,
  type FrameSection,
  fitNameToBorder,
  frame,
  innerWidth,
} from '../paint/frame.js';
import { type Painted, scrolled, stackHorizontally, stackVertically } from '../paint/painted.js';
import { entryBlocks, entryLine, scratchpadTitle } from '../paint/scratchpad.js';
import type { TranscriptOptions } from '../paint/step.js';
import { clickToChoose } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { buildTrace, titledTraceRows, traceSection } from '../paint/trace.js';
import type { ViewSettings } from './column.js';
import { cycleStrip } from './cycle-strip.js';
import { labelOutlineBorder, outlineHeadRows, paintOutline } from './outline.js';
import type { ReaderState } from './reader-state.js';

const ROOM_FOR_A_TRACE = 12;
const ROOM_FOR_BOTH_SIDES = 60;
const SHORTEST_PREVIEW = 7;
const WIDEST_SCRATCHPAD = 70;

export class ReaderPanels {
  private readonly viewSettings: ViewSettings;

  constructor(
    private readonly opened: OpenedStudy,
    private readonly state: ReaderState,
    find: TranscriptOptions['find'],
    private readonly hasKeys: boolean,
  ) {
    this.viewSettings = {
      ...state.position,
      showsReasoning: state.showsReasoning,
      unfolded: state.unfolded,
      foldsHeard: state.showsThread,
      find,
    };
  }

  whole(width: number, height: number): Painted {
    const { showsOutline, isZoomed, log } = this.state;
    if (this.state.showsThread) return this.group(width, height);
    if (!showsOutline && isZoomed) return this.focused(width, height);
    if (!showsOutline && this.state.logs.length > 1) return this.cycle(width, height);
    const top = showsOutline ? this.outline(width, height) : this.strip(log, width, height);
    const rest = height - top.rows.length;
    return rest > 0 ? stackVertically(top, this.cycle(width, rest)) : top;
  }

  /** The thread has the focus, unless the scratchpad has. */
  private group(width: number, height: number): Painted {
    const { opened, state } = this;
    const { log, position, entry, isZoomed, column } = state;
    const strips = paintGroupStrips(opened, opened.study.sessions, log, width, (clicked) => state.turnTo(clicked));
    const top = isZoomed ? strips : stackVertically(strips, this.strip(log, width, 0));
    const [left, rest] = [isZoomed ? width : measureThread(width), height - top.rows.length];
    if (left === width && entry !== undefined) return stackVertically(top, this.scratchpad(width, rest));
    const thread = state.thread.paint(log, position.cycle, left, rest, this.hasKeys && entry === undefined);
    if (left === width) return stackVertically(top, thread);
    const right = width - left;
    const isStacked = right < ROOM_FOR_BOTH_SIDES && column.hasScratchpad && entry === undefined;
    const member = isStacked ? this.compared(log, right, rest) : this.cycle(right, rest);
    return stackVertically(top, stackHorizontally([thread, member], [left, right]));
  }

  private focused(width: number, height: number): Painted {
    const { log, entry } = this.state;
    return entry === undefined ? this.steps(log, width, height) : this.scratchpad(width, height);
  }

  private cycle(width: number, height: number): Painted {
    const { logs, log, column } = this.state;
    if (logs.length > 1) {
      const widths = divide(width, logs.length);
      return stackHorizontally(
        logs.map((each, index) => this.compared(each, widths[index] ?? 0, height)),
        widths,
      );
    }
    if (!column.hasScratchpad) return this.steps(log, width, height);
    if (width < ROOM_FOR_BOTH_SIDES) return this.focused(width, height);
    const side = Math.min(WIDEST_SCRATCHPAD, Math.floor(width * 0.36));
    return stackHorizontally(
      [this.steps(log, width - side, height), this.scratchpad(side, height)],
      [width - side, side],
    );
  }

  /** The outline leaves room for a preview of the current cycle, if the screen is tall enough. */
  private outline(width: number, room: number): Painted {
    const { opened, state } = this;
    const { log, position, isZoomed } = state;
    const count = log.session.cycles.length;
    const inner = innerWidth(width);
    const hasPreview = !isZoomed && room >= 2 * SHORTEST_PREVIEW;
    const most = hasPreview ? Math.min(room - SHORTEST_PREVIEW, Math.ceil(room * 0.7)) : room;
    const headRoom = Math.max(most - 2 - count, Math.floor((most - 2) * (hasPreview ? 0.4 : 0.7)));
    const head = outlineHeadRows(opened, log, { ...this.viewSettings, width: inner }, headRoom);
    const height = Math.min(most - 2 - head.length, hasPreview ? Math.max(1, count) : Infinity);
    const cursor = Math.min(position.cycle, count) - 1;
    const onClick = clickToChoose(cursor, (index) => state.goToCycle(index + 1));
    const content = stackVertically({ rows: head }, paintOutline(opened, log, { cursor, onClick }, inner, height));
    const edges = {
      top: labelSessionBorder(opened, log, width, true),
      bottom: labelOutlineBorder(opened, log, position.cycle),
      focused: this.hasKeys,
    };
    return box(edges, content, width, head.length + height + 2);
  }

  private cycleStrip(log: SessionLog, width: number): Painted {
    const { opened, state } = this;
    return cycleStrip(log, opened.notes.pages.marks, state.position.cycle, width, (cycle) => state.goToCycle(cycle));
  }

  private strip(log: SessionLog, width: number, room: number): Painted {
    const { state } = this;

    const trace = room >= ROOM_FOR_A_TRACE ? buildTrace(log.session) : undefined;
    return {
      ...stackVertically(this.cycleStrip(log, width), {
        rows: trace ? titledTraceRows(trace, width, state.position.cycle) : [],
      }),
      onWheel: (_row, _column, direction) => state.goToCycle(state.position.cycle + direction),
    };
  }

  /** A click on reasoning folds or unfolds it. */
  private stepRows(log: SessionLog, width: number, height: number): Painted {
    const { state } = this;
    const column = state.getColumn(log);
    return {
      rows: column.stepRows(this.viewSettings, width, height),
      onClick: (row) => {
        if (/^(▌ )?┊/.test(column.inView.lines[row] ?? '')) state.showsReasoning = !state.showsReasoning;
      },
    };
  }

  /** A click anywhere in a session's frame gives it the focus, and the wheel scrolls its steps. */
  private withStepsMouse(framed: Painted, log: SessionLog): Painted {
    const { state } = this;
    return {
      ...scrolled(framed, state.getColumn(log).steps),
      onClick: (row, column) => {
        framed.onClick?.(row, column);
        state.focus(log);
        state.showOutline(false);
      },
    };
  }

  private steps(log: SessionLog, width: number, height: number): Painted {
    const { showsOutline, showsThread, entry, position } = this.state;
    const column = this.state.getColumn(log);
    const steps = this.stepRows(log, innerWidth(width), height - 2);
    const top: BorderLabels = showsOutline
      ? { left: [[`cycle ${position.cycle}`, theme.strong]] }
      : labelSessionBorder(this.opened, log, width, true);
    const focused = this.hasKeys && !showsOutline && !showsThread && entry === undefined;
    return this.withStepsMouse(
      box({ top, bottom: column.labelBottomBorder(position), focused }, steps, width, height),
      log,
    );
  }

  private scratchpad(width: number, height: number): Painted {
    const { state } = this;
    const { column, position, entry, log } = state;
    const blocks = entryBlocks(column.entriesAt(position), innerWidth(width), entry);
    const rows = column.scratchpad.window(blocks, height - 2);
    const { hint } = column.scratchpad;
    const edges = {
      top: { left: scratchpadTitle(column.entriesAt(position), log.session.changes.length === 0) },
      bottom: { right: [[hint && `${entry === undefined ? 'tab' : 'J K'} ${hint}`, theme.faint] as const] },
      focused: this.hasKeys && entry !== undefined,
    };
    return {
      ...scrolled(box(edges, { rows }, width, height), column.scratchpad),
      onClick(row) {
        const clicked = row >= 1 && row <= rows.length ? column.scratchpad.blockAt(blocks, row - 1) : undefined;
        state.focus(log, clicked ?? entry ?? 0);
        return clicked !== undefined && clicked === entry ? 'enter' : undefined;
      },
    };
  }

  /** Paints a session in a single narrow frame, for comparing it with others. */
  private compared(log: SessionLog, width: number, height: number): Painted {
    const { state } = this;
    const { position } = state;
    const column = state.getColumn(log);
    const inner = innerWidth(width);
    const entries = column.entriesAt(position);
    const lines = Math.max(0, Math.floor((height - 4) / 5));
    const trace = height >= ROOM_FOR_A_TRACE ? buildTrace(log.session) : undefined;
    const keys = entries.slice(0, lines).map((entry) => entryLine(entry, inner));
    const below: FrameSection[] = [
      ...(trace ? [traceSection(trace, inner, position.cycle)] : []),
      ...(column.hasScratchpad
        ? [{ divider: { left: scratchpadTitle(entries, log.session.changes.length === 0) }, rows: keys, height: lines }]
        : []),
    ];
    const stepsHeight = below.reduce((rest, section) => rest - section.height - 1, height - 3);
    const strip = this.cycleStrip(log, inner);
    // Beside a thread, the strip is above both.
    const head = { ...strip, rows: strip.rows.slice(0, state.showsThread ? 0 : 1) };
    const steps = stackVertically(head, this.stepRows(log, inner, stepsHeight + 1 - head.rows.length));
    const edges = {
      top: { left: [fitNameToBorder(log.name, width)] },
      bottom: column.labelBottomBorder(position),
      focused: log === state.log && !state.showsOutline && !state.showsThread,
    };
    return this.withStepsMouse(frame(edges, [{ ...steps, height: stepsHeight + 1 }, ...below], width), log);
  }
}
