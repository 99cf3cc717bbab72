// One session's column in the reader: its steps, and its scratchpad as of the current step.
import { stripVTControlCharacters } from 'node:util';
import type { Cycle, Step } from '../../session/session.js';
import { totalSpend } from '../../session/spend.js';
import { hasWorkspace } from '../../session/workspace.js';
import type { SessionLog } from '../../store/session-log.js';
import { describeCost, describeTokens, findSubstitutes } from '../../study/describe.js';
import { plural } from '../../text/format.js';
import { blank, clip, type Row } from '../../text/wrap.js';
import { currentStateRows } from '../live/pane.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import type { BorderLabels } from '../paint/frame.js';
import { hasCurrentHit } from '../paint/hits.js';
import { proseRows } from '../paint/prose.js';
import { listPaneEntries, type PaneEntry } from '../paint/scratchpad.js';
import { type Blocks, hasRowsBefore, Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { cycleBlocks, remarkRows, type TranscriptOptions } from '../paint/transcript.js';
import { digestRows, sessionDigest } from './digests.js';
import type { Position } from './position.js';

export type ViewSettings = Position & Omit<TranscriptOptions, 'width'>;

/** The part of the cycle that is on screen. */
export interface InView {
  /** The step at the top, where 0 is the cycle's opening. */
  step: number;
  lines: string[];
  hasHit: boolean;
}

const ROWS_ABOVE_A_HIT = 2;

/** Adds a blank row between non-empty blocks. */
function spaced(blocks: Blocks, width: number): Blocks {
  return {
    count: blocks.count,
    renderRows(block) {
      const rows = blocks.renderRows(block);
      return rows.length > 0 && hasRowsBefore(blocks, block) ? [blank(width), ...rows] : rows;
    },
  };
}

export class SessionColumn {
  /** Its blocks are the marks, the opening, each step, the ending, and what is happening now. */
  readonly steps = new Scroller();
  readonly scratchpad = new Scroller();
  private aim: 'hit' | 'last step' | undefined;
  private shown: Row[] = [];

  constructor(
    private readonly opened: OpenedStudy,
    readonly log: SessionLog,
  ) {}

  /** A scratchpad that was never written to is hidden, to leave more room for the steps. */
  get hasScratchpad(): boolean {
    return this.log.session.changes.length > 0 || hasWorkspace(this.log.session);
  }

  get inView(): InView {
    const lines = this.shown.map(stripVTControlCharacters);
    return { step: Math.max(0, this.steps.block - 1), lines, hasHit: this.shown.some(hasCurrentHit) };
  }

  /** The next paint scrolls there. */
  aimAt(aim: 'top' | 'hit' | 'last step'): void {
    this.steps.to(0);
    this.scratchpad.to(0);
    this.aim = aim === 'top' ? undefined : aim;
  }

  entriesAt({ cycle, steps }: Position): PaneEntry[] {
    return listPaneEntries(this.log.session, cycle, steps);
  }

  labelBottomBorder({ cycle: number, steps }: Position): BorderLabels {
    const { cycles, header } = this.log.session;
    const all = cycles[number - 1]?.steps ?? [];
    const isStepping = steps < all.length;
    const shown = steps === Infinity ? all : all.slice(steps - 1, steps);
    const spend = totalSpend(shown);
    const which =
      steps === Infinity ? plural(all.length, 'step') : `step ${isStepping ? steps : all.length} of ${all.length}`;
    const used = `${describeTokens(spend.input, spend)} in, ${describeTokens(spend.output, spend)} out · ${describeCost(spend, header.priced)}`;
    return {
      left: [`cycle ${number} · ${which}`, [shown.length > 0 ? ` · ${used}` : '', theme.faint]],
      right: [[this.steps.hint.replace(' more', ''), theme.accent]],
    };
  }

  stepRows(viewSettings: ViewSettings, width: number, height: number): Row[] {
    const { session } = this.log;
    const cycle = session.cycles[viewSettings.cycle - 1];
    const isLatest = viewSettings.cycle >= session.cycles.length && viewSettings.steps >= (cycle?.steps.length ?? 0);
    const present = isLatest ? currentStateRows(this.opened, this.log, width) : [];
    if (!cycle) {
      const last = session.cycles.length;
      const absence = last === 0 ? 'This session has not started.' : `This session has no cycle after ${last}.`;
      return [...proseRows(absence, width, { paint: theme.faint }), ...present];
    }

    const look = { ...viewSettings, width };
    const own = cycleBlocks(session, cycle, look, viewSettings.steps);
    const head = this.headRows(cycle, look);
    const rowsOf = (block: number): readonly Row[] =>
      block === 0 ? head : block > own.count ? present : own.renderRows(block - 1);
    const blocks = spaced({ count: own.count + 2, renderRows: rowsOf }, width);
    if (this.aim === 'hit') this.scrollToHit(blocks, cycle.steps.indexOf(viewSettings.find?.current?.part as Step));
    if (this.aim === 'last step' && viewSettings.steps > 1) this.steps.to(own.count - 1, 1);
    this.aim = undefined;
    this.shown = this.steps.window(blocks, height);
    return this.shown;
  }

  private scrollToHit(blocks: Blocks, stepIndex: number): void {
    for (let block = stepIndex < 0 ? 0 : stepIndex + 2; block < blocks.count; block++) {
      const row = blocks.renderRows(block).findIndex(hasCurrentHit);
      if (row < 0) continue;
      this.steps.to(block, row - ROWS_ABOVE_A_HIT);
      return;
    }
  }

  private headRows(cycle: Cycle, look: TranscriptOptions): Row[] {
    const { width } = look;
    const substitutes = findSubstitutes(this.log.session, cycle);
    const marks = this.opened.notes.pages.marks.filter(
      (mark) => mark.session === this.log.name && mark.cycle === cycle.number,
    );
    return [
      ...digestRows(sessionDigest(this.opened, this.log).lines.get(cycle.number), look),
      ...marks.flatMap(({ kind, text }) =>
        kind === 'note'
          ? remarkRows(`note: ${text}`, width, theme.accent, '★')
          : [clip([[`★ ${kind}${text && `: ${text}`}`, theme.accent]], width)],
      ),
      ...(substitutes.length > 0 ? remarkRows(`answered by ${substitutes.join(', ')}`, width) : []),
    ];
  }
}
