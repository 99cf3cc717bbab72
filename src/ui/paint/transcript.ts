// Paints cycles as rows: the messages that the agent received, its steps, and any request in progress.
import type { Delta } from '../../models/model.js';
import { type Progress, WAITS_FOR_ROOM } from '../../requests/progress.js';
import type { Cycle, Session, Step } from '../../session/session.js';
import { type Entry, findUnheardTurn, walkStep } from '../../session/transcript.js';
import { pictureFiles } from '../../store/pictures.js';
import { readCycle } from '../../study/describe.js';
import { formatDuration } from '../../text/format.js';
import { remembered, rememberLatest, rememberPerObject } from '../../text/remembering.js';
import { clip, type Row } from '../../text/wrap.js';
import { arrivingArguments } from './arriving-arguments.js';
import { paintEntries } from './entries.js';
import { GrowingMarkdown } from './growing-markdown.js';
import { isRaw, markdownRows } from './markdown.js';
import { GrowingProse, type ProseStyle, withGutter } from './prose.js';
import type { Blocks } from './scroller.js';
import { findHits, REASONING, remarkRows, type TranscriptOptions } from './step.js';
import { theme } from './theme.js';
import { PROMPT_STYLE, voiceRows } from './voices.js';

export { PROMPT_STYLE, remarkRows, type TranscriptOptions };

const REMEMBERED_PARTS = 400;

const STREAMING: Record<Delta['kind'], ProseStyle> = {
  text: {},
  reasoning: REASONING,
  'call-name': { paint: theme.accent, gutter: '  ', lead: '▸ ' },
  'call-arguments': { paint: theme.faint, gutter: '  ' },
};

const recallRows = rememberLatest<Row[]>(REMEMBERED_PARTS);

/** A part is laid out again only when the look or its own `state` has changed. */
function kept(part: object, look: TranscriptOptions, layOut: () => Row[], state = ''): Row[] {
  const { width, showsReasoning, unfolded, foldsHeard, find } = look;
  const ordinal = find?.current?.part === part ? find.current.ordinal : undefined;
  const key = `${width} ${isRaw()} ${showsReasoning} ${unfolded} ${foldsHeard} ${ordinal} ${state} ${find?.phrase}`;
  return recallRows(part, key, layOut);
}

/** Entries are only ever added, and a call gains its message, its reply and its result in turn. */
function describeGrowth(entries: readonly Entry[]): string {
  const getStage = (entry: Entry): number =>
    entry.type !== 'call' ? 0 : entry.result ? 3 : entry.message?.reply ? 2 : entry.message ? 1 : 0;
  return entries.map(getStage).join('');
}

export function stepRows(step: Step, look: TranscriptOptions, entries = walkStep(step)): Row[] {
  const layOut = (): Row[] => paintEntries(entries, look, findHits(step, look)).concat(pictureRows(step, look));
  return kept(step, look, layOut, describeGrowth(entries));
}

function pictureRows(step: Step, { width }: TranscriptOptions): Row[] {
  return pictureFiles(step).flatMap(([file]) =>
    remarkRows(`${file}, in the session's folder`, width, theme.accent, '▣'),
  );
}

/** Frames come many times a second, and a session changes far less often. */
const recallCycle = rememberLatest<Entry[][]>(REMEMBERED_PARTS);

/** The cycle's opening, its first `steps` steps and its closing. */
export function cycleBlocks(session: Session, cycle: Cycle, look: TranscriptOptions, steps = Infinity): Blocks {
  const shown = Math.min(steps, cycle.steps.length);
  return {
    count: shown + 2,
    renderRows(block) {
      if (block > shown && shown < cycle.steps.length) return [];
      const entries = recallCycle(cycle, session.revision, () => readCycle(session, cycle))[block] ?? [];
      const step = cycle.steps[block - 1];
      if (step) return stepRows(step, look, entries);
      const part = block === 0 ? cycle : findUnheardTurn(session, cycle);
      const layOut = (): Row[] => paintEntries(entries, look, findHits(part, look));
      return part ? kept(part, look, layOut, describeGrowth(entries)) : layOut();
    },
  };
}

export function cycleParts(
  session: Session,
  cycle: Cycle,
  look: TranscriptOptions,
  steps?: number,
): (readonly Row[])[] {
  const { count, renderRows: rowsOf } = cycleBlocks(session, cycle, look, steps);
  return Array.from({ length: count }, (_, block) => rowsOf(block));
}

/** Cached by width too, because a member's text may stream in both its pane and its group's thread. */
const recallLayouts = rememberPerObject((_: Delta) => new Map<string, GrowingMarkdown | GrowingProse>());

export function arrivingRows(part: Delta, width: number): readonly Row[] {
  const isMarkdown = !isRaw() && (part.kind === 'text' || part.kind === 'reasoning');
  const layout = remembered(
    recallLayouts(part),
    `${width} ${isMarkdown}`,
    () => new (isMarkdown ? GrowingMarkdown : GrowingProse)(width, STREAMING[part.kind]),
  );
  return layout.renderRows(part.kind === 'call-arguments' ? arrivingArguments(part.text) : part.text);
}

/** A request in progress: the text streamed so far, or the reason for a retry. */
export function progressRows(progress: Progress, width: number): Row[] {
  const paintRequest = (room: number): Row[] => requestRows(progress, room);
  if (progress.speaker === 'agent') return paintRequest(width);
  if (progress.speaker === 'partner') return voiceRows('partner', 'partner', width, paintRequest);
  return [
    ...remarkRows('operator (a model)', width, theme.good, '◀'),
    ...withGutter(paintRequest(Math.max(1, width - 2)), { gutter: '  ' }, true),
  ];
}

function requestRows({ parts, retry, waitsForRoom }: Progress, width: number): Row[] {
  if (waitsForRoom) return remarkRows(WAITS_FOR_ROOM, width, theme.faint, '○');
  if (retry) {
    // Under a rate limit, a request that is due still waits behind the provider's others.
    const ms = retry.at - Date.now();
    const when = ms > 0 ? `in ${formatDuration(ms + 999)}` : 'when the rate limit allows';
    return remarkRows(`retrying ${when}: ${retry.cause}`, width, theme.bad, '↻');
  }
  const streamed = parts.map((part) => arrivingRows(part, width));
  return parts.length > 0 ? ([] as Row[]).concat(...streamed) : [clip([['…', theme.faint]], width)];
}

/** Paints an answer that is not part of a session, such as an evaluator's. */
export function answerRows(answer: Pick<Step, 'reasoning' | 'text'>, width: number): Row[] {
  const { reasoning, text } = answer;
  return kept(answer, { width }, () => [...markdownRows(reasoning, width, REASONING), ...markdownRows(text, width)]);
}
