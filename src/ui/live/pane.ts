// Paints one agent's pane: its transcript, its scratchpad and its status.
import type { Progress } from '../../requests/progress.js';
import { modelAt } from '../../session/script.js';
import { isDone, openMessage } from '../../session/session.js';
import type { SessionLog } from '../../store/session-log.js';
import { describeTokens, findSubstitutes } from '../../study/describe.js';
import { isPausedByFullContext } from '../../study/running/halts.js';
import { clip, type Row, type Span, widthOfSpans } from '../../text/wrap.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import {
  type BorderLabels,
  box,
  type FrameOptions,
  type FrameSection,
  fitNameToBorder,
  frame,
  innerWidth,
  rule,
} from '../paint/frame.js';
import { type Painted, scrolled, stackHorizontally, stackVertically } from '../paint/painted.js';
import { entryBlocks, entryLine, listPaneEntries, type PaneEntry, scratchpadTitle } from '../paint/scratchpad.js';
import { type Blocks, Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { buildTrace, traceSection } from '../paint/trace.js';
import { cycleParts, progressRows, remarkRows } from '../paint/transcript.js';
import { measureSilence, paintState, readState } from './agent-state.js';
import { describeCycle, shortCost } from './doing.js';
import type { Roster } from './roster.js';

/** At this width or more, a pane that fills the screen shows its scratchpad beside its transcript. */
const WIDE_ENOUGH_TO_SPLIT = 76;
const ROOM_FOR_A_TRACE = 9;
/** The share of a pane reserved for the scratchpad when the transcript could fill it. */
const SCRATCHPAD_SHARE = 1 / 4;
const UNSENT_REPLY = 'your draft was not sent, because another reply came first; press w in Live to open it';

export function labelSessionBorder(
  opened: OpenedStudy,
  log: SessionLog,
  width: number,
  withModel: boolean,
): BorderLabels {
  const right = [paintState(readState(opened.agents, log))];
  const name = fitNameToBorder(log.name, width, right);
  const model: Span = [` · ${modelAt(log.session.header, log.session.cycles.length).id}`, theme.faint];
  // Show the model only if its ellipsis would not replace the last letter of the name.
  const hasRoom = widthOfSpans([name, ' · …', '  ', ...right]) <= innerWidth(width);
  return { left: withModel && hasRoom ? [name, model] : [name], right };
}

/** Shown under the streamed text, so that a stalled request does not look active. */
export function silenceRows(progress: Progress, width: number): Row[] {
  const silence = measureSilence(progress);
  if (!silence) return [];
  return remarkRows(`no data for ${silence.time}`, width, silence.isStalled ? theme.bad : theme.faint, '◌');
}

/** The request under way, or why nothing is happening. */
function standingRows(opened: OpenedStudy, log: SessionLog, width: number): Row[] {
  const progress = opened.agents.getProgress(log);
  // The transcript already shows the safety block.
  if (log.session.block) return [];
  if (progress) return progressRows(progress, width).concat(silenceRows(progress, width));
  const { status, reason } = opened.agents.standingOf(log);
  const { symbol, paint, words } = readState(opened.agents, log);
  if (status === 'waiting') return remarkRows('waiting for your reply', width, paint, symbol);
  const reply = openMessage(log.session) ? remarkRows('a reply is waiting to be read', width, theme.good, '◀') : [];
  const fix = isPausedByFullContext(log.session) ? ' To continue, quit and resume with --context summarize.' : '';
  return reason
    ? [...reply, ...remarkRows(status === 'done' ? reason : `${words}: ${reason}${fix}`, width, paint, symbol)]
    : reply;
}

/** The rows after the last step: the agent's current state, and any messages waiting for its next cycle. */
export function currentStateRows(opened: OpenedStudy, log: SessionLog, width: number): Row[] {
  const state = isDone(log.session) ? 'never read' : 'pending';
  const pending = opened.interjections.listPending(log);
  return standingRows(opened, log, width).concat(
    pending.map(({ text }) => clip([[`✎ ${state}: `, theme.good], text], width)),
    opened.drafts.findUnsentReply(log) ? remarkRows(UNSENT_REPLY, width, theme.attention, '✎') : [],
  );
}

interface PaneOptions {
  focused: boolean;
  alone: boolean;
  isBesideThread?: boolean;
}

export class Pane {
  readonly thoughts = new Scroller(true);
  readonly scratchpad = new Scroller();

  constructor(
    private readonly roster: Roster,
    private readonly log: SessionLog,
  ) {}

  /** A part with nothing to show takes no room, and one with little leaves the rest to the other. */
  paint(width: number, height: number, { focused, alone, isBesideThread = false }: PaneOptions): Painted {
    const { roster, log } = this;
    const entries = listPaneEntries(log.session, log.session.cycles.length);
    const sideWidth = entries.length > 0 && alone && width >= WIDE_ENOUGH_TO_SPLIT ? Math.floor(width / 3) : 0;
    const inner = innerWidth(width - sideWidth);
    const trace = height >= ROOM_FOR_A_TRACE ? buildTrace(this.log.session) : undefined;
    const traced = trace?.points.some(({ value }) => value !== null) ? [traceSection(trace, inner)] : [];
    const room = traced.reduce((rest, section) => rest - section.height - 1, height - 2);
    const isBelow = entries.length > 0 && sideWidth === 0 && room >= 4;
    const least = isBelow ? 1 + Math.min(entries.length, Math.floor(room * SCRATCHPAD_SHARE)) : 0;
    const rows = this.thoughtRows(inner, room - least, isBesideThread);
    const below = isBelow ? Math.min(1 + entries.length, room - rows.length) : 0;
    const sections = [
      { rows, height: room - below },
      ...traced,
      ...(isBelow ? [this.scratchpadLines(entries, inner, below - 1)] : []),
    ];
    const { rows: framed } = frame(this.edges(width - sideWidth, focused, alone), sections, width - sideWidth);
    const split = height - (isBelow ? 1 + below : 0);
    const main = stackVertically(
      scrolled({ rows: framed.slice(0, split) }, this.thoughts),
      scrolled({ rows: framed.slice(split) }, this.scratchpad),
    );
    return {
      ...(sideWidth === 0
        ? main
        : stackHorizontally([main, this.scratchpadBox(entries, sideWidth, height)], [width - sideWidth, sideWidth])),
      onClick: () => (log === roster.chosen ? 'enter' : roster.choose(roster.shown.indexOf(log))),
    };
  }

  private scratchpadLines(entries: readonly PaneEntry[], width: number, height: number): FrameSection {
    const content: Blocks = {
      count: entries.length,
      renderRows: (at) => [entryLine(entries[at] as PaneEntry, width)],
    };
    return { divider: { left: scratchpadTitle(entries) }, rows: this.scratchpad.window(content, height), height };
  }

  private scratchpadBox(entries: readonly PaneEntry[], width: number, height: number): Painted {
    const { scratchpad } = this;
    const values = scratchpad.window(entryBlocks(entries, innerWidth(width)), height - 2);
    const bottom: BorderLabels = { right: [[scratchpad.hint && `J K ${scratchpad.hint}`, theme.faint]] };
    return scrolled(
      box({ top: { left: scratchpadTitle(entries) }, bottom }, { rows: values }, width, height),
      scratchpad,
    );
  }

  private thoughtRows(width: number, height: number, foldsHeard: boolean): Row[] {
    const { session } = this.log;
    const substitutes = findSubstitutes(session);
    const warning = [
      ...(substitutes.length > 0 ? remarkRows(`answered by ${substitutes.join(', ')}`, width) : []),
      ...this.roster.findFlags(this.log).flatMap(({ why }) => remarkRows(why, width, theme.bad, '⚑')),
    ].slice(0, Math.floor(height / 2));
    const [firstNew] = this.roster.unseen.listMarked(this.log);
    const rowsOf = (block: number): Row[] => {
      const cycle = session.cycles[block];
      if (!cycle) return currentStateRows(this.roster.opened, this.log, width);
      const parts = cycleParts(session, cycle, { width, foldsHeard }).map((rows, step) =>
        firstNew && firstNew === cycle.steps[step - 1] ? [rule('new', width, theme.heading), ...rows] : rows,
      );
      return [rule(`cycle ${cycle.number}`, width)].concat(...parts);
    };
    return [
      ...warning,
      ...this.thoughts.window({ count: session.cycles.length + 1, renderRows: rowsOf }, height - warning.length),
    ];
  }

  private edges(width: number, focused: boolean, withModel: boolean): FrameOptions {
    const { session } = this.log;
    const { spend } = session;
    const tokens = describeTokens(spend.input + spend.output, spend);
    const place: Span = this.thoughts.hasBelow
      ? ['↓ End to follow', theme.alert]
      : [`cycle ${describeCycle(session)}`, theme.faint];
    const { length: marked } = this.roster.unseen.listMarked(this.log);
    const tick: Span[] = this.roster.ticked.has(this.log) ? [['* ', theme.alert]] : [];
    const { left = [], right } = labelSessionBorder(
      this.roster.opened,
      this.log,
      width - widthOfSpans(tick),
      withModel,
    );
    return {
      top: { left: [...tick, ...left], right },
      bottom: {
        left: [place, [marked > 0 ? ` +${marked} new` : '', theme.heading]],
        right: [[`${tokens}${withModel ? ' tokens' : ''} · ${shortCost(session)}`, theme.faint]],
      },
      focused,
    };
  }
}
