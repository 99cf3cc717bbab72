// Steps and cycles as rows. Reasoning, text, calls and replies each have a symbol of their own as well as a style.
import type { Delta } from '../../models/model.js';
import type { Progress } from '../../requests/progress.js';
import { argumentEntries, hostedOutcome } from '../../session/call-text.js';
import { type Call, type Cycle, type Session, type Step, type Summary, spokenOpening } from '../../session/session.js';
import { pictureFiles } from '../../store/pictures.js';
import { describeChangesAt, describeEnding, describeReplier, describeTextCall } from '../../study/describe.js';
import { formatDuration, plural } from '../../text/format.js';
import { blank, clip, type Paint, type Row, type Span, wrap } from '../../text/wrap.js';
import { arrivingArguments } from './arriving-arguments.js';
import { hitMarker } from './hits.js';
import { GrowingProse, type ProseStyle, proseRows } from './prose.js';
import { theme } from './theme.js';

export interface Look {
  width: number;
  foldsReasoning?: boolean;
  /** Shows long arguments and results whole. Left out where no key unfolds them. */
  unfolded?: boolean;
  /** Whatever holds a hit is unfolded. A cycle as `part` stands for its opening. */
  find?: { pattern: RegExp; current?: { part: Step | Cycle; ordinal: number } };
}

const FOLDED_ROWS = 4;
const LONGEST_INLINE_ARGUMENT = 40;
const REMEMBERED_STEPS = 200;

const TEXT: ProseStyle = { markdown: true };
const REASONING: ProseStyle = { markdown: true, paint: theme.reasoning, gutter: '┊ ' };
const ARGUMENT: ProseStyle = { gutter: '  ' };
const MESSAGE: ProseStyle = { markdown: true, paint: theme.attention, gutter: '  ' };
export const TOLD: ProseStyle = { paint: theme.good, gutter: '  ', lead: '› ' };
const RESULT: ProseStyle = { paint: theme.faint, gutter: '    ', lead: '  ↳ ' };
const ERROR: ProseStyle = { paint: theme.bad, gutter: '    ', lead: '  ✗ ' };
const STREAMING: Record<Delta['kind'], ProseStyle> = {
  text: TEXT,
  reasoning: REASONING,
  'call-name': { paint: theme.accent, gutter: '  ', lead: '▸ ' },
  'call-arguments': { paint: theme.faint, gutter: '  ' },
};

export function remarkRows(text: string, width: number, paint: Paint = theme.bad, symbol = '!'): Row[] {
  return wrap([[`${symbol} ${text}`, paint]], width, 2);
}

class StepPainter {
  private readonly mark: ProseStyle['mark'];

  constructor(
    private readonly look: Look,
    ordinal?: number,
  ) {
    this.mark = look.find && hitMarker(look.find.pattern, ordinal);
  }

  rowsOf(step: Step): Row[] {
    const { reasoning, hostedCalls = [], text, calls, stop, stopDetail, notice, written } = step;
    const { width } = this.look;
    const textCall = describeTextCall(step);
    return [
      ...(notice ? remarkRows(notice, width, theme.attention) : []),
      ...this.reasoningRows(reasoning),
      ...hostedCalls.flatMap((call) =>
        this.callRows({
          ...call,
          id: '',
          result: { text: hostedOutcome(call).join('\n'), isError: call.error !== undefined },
        }),
      ),
      ...this.whole(text, TEXT),
      ...(stop === 'complete' ? [] : remarkRows(`${stop} (${stopDetail})`, width)),
      ...(textCall ? remarkRows(textCall, width, written === undefined ? theme.bad : theme.faint) : []),
      ...calls.flatMap((call) => this.callRows(call)),
    ];
  }

  private reasoningRows(reasoning: string): Row[] {
    if (reasoning.trim() === '' || !this.look.foldsReasoning || this.hasHit(reasoning))
      return this.whole(reasoning, REASONING);
    const words = plural(reasoning.trim().split(/\s+/).length, 'word');
    return [clip([[`┊ reasoning, ${words}, folded`, theme.reasoning]], this.look.width)];
  }

  private callRows(call: Call): Row[] {
    const { width } = this.look;
    const { name, message, result } = call;
    const entries = argumentEntries(call);
    if (message) {
      const { reply } = message;
      return [
        ...wrap([[`◆ ${name}`, theme.alert]], width),
        ...entries.flatMap(([, text]) => this.whole(text, MESSAGE)),
        ...(reply ? remarkRows(describeReplier(reply), width, theme.good, '◀') : []),
        ...this.whole(reply?.text ?? '', { ...ARGUMENT, paint: theme.good }),
      ];
    }
    const first = entries[0]?.[1] ?? '';
    // A key and its value explain themselves. More arguments than that, or a number, need their names.
    const isNamed = entries.length > 2 || entries.some(([, text]) => /^[\d.]+$/.test(text));
    const isInline = !isNamed && first.length <= LONGEST_INLINE_ARGUMENT && !first.includes('\n');
    const inline: Span[] = isInline ? [[first, theme.strong]] : [];
    return [
      ...wrap([[`▸ ${name} `, theme.accent], ...(this.mark?.(inline) ?? inline)], width, 2),
      ...entries
        .slice(isInline ? 1 : 0)
        .flatMap(([key, text]) => this.folded(isNamed ? `${key}: ${text}` : text, ARGUMENT)),
      ...(result ? this.folded(result.text, result.isError ? ERROR : RESULT) : []),
    ];
  }

  private whole(text: string, style: ProseStyle): Row[] {
    return proseRows(text, this.look.width, { ...style, mark: this.mark });
  }

  private folded(text: string, style: ProseStyle): Row[] {
    const { width, unfolded } = this.look;
    if (unfolded || this.hasHit(text)) return this.whole(text, style);
    const head = text.slice(0, width * FOLDED_ROWS * 2);
    const rows = this.whole(head, style);
    if (head === text && rows.length <= FOLDED_ROWS) return rows;
    const more = `… folded, ${plural(text.length, 'character')}${unfolded === false ? '; o unfolds' : ''}`;
    return [...rows.slice(0, FOLDED_ROWS - 1), ...proseRows(more, width, { gutter: style.gutter, paint: theme.faint })];
  }

  private hasHit(text: string): boolean {
    return this.look.find !== undefined && text.search(this.look.find.pattern) >= 0;
  }
}

const laidOut = new Map<Step, { key: string; rows: Row[] }>();

export function stepRows(step: Step, look: Look): Row[] {
  const { width, foldsReasoning, unfolded, find } = look;
  const ordinal = find?.current?.part === step ? find.current.ordinal : undefined;
  const settled = step.calls.map(({ message, result }) => (result ? 3 : message?.reply ? 2 : message ? 1 : 0));
  const key = [width, foldsReasoning, unfolded, find?.pattern, ordinal, ...settled].join();
  const known = laidOut.get(step);
  if (known?.key === key) return known.rows;

  const rows = new StepPainter(look, ordinal).rowsOf(step);
  if (laidOut.size >= REMEMBERED_STEPS) laidOut.clear();
  laidOut.set(step, { key, rows });
  return rows;
}

function openingRows(cycle: Cycle, { width, find }: Look): Row[] {
  const mark = find && hitMarker(find.pattern, find.current?.part === cycle ? find.current.ordinal : undefined);
  return proseRows(spokenOpening(cycle) ?? '', width, { ...TOLD, mark });
}

function pictureRows(step: Step, { width }: Look): Row[] {
  return pictureFiles(step).flatMap(([file]) =>
    remarkRows(`${file}, in the session's folder`, width, theme.accent, '▣'),
  );
}

function summaryRows({ through, text }: Summary, { width }: Look): Row[] {
  const title = `the context was full; from here on, this summary replaces cycles 1 to ${through}`;
  return [...remarkRows(title, width, theme.attention, '≡'), ...proseRows(text, width, { ...TEXT, gutter: '  ' })];
}

/** The cycle's first `steps` steps with what happened between them, as one list of rows for each. */
export function cycleParts(session: Session, cycle: Cycle, look: Look, steps = Infinity): Row[][] {
  const { fork } = session;
  const after = (step: number): Row[] => [
    ...(fork?.cycle === cycle.number && fork.step === step
      ? remarkRows(
          `forked here from ${fork.parent}${fork.atMessage ? ', with the reply above' : ''}`,
          look.width,
          theme.attention,
          '⑂',
        )
      : []),
    ...describeChangesAt(session, cycle, step).flatMap((text) => remarkRows(text, look.width, theme.attention, '≡')),
    ...cycle.summaries.filter(({ afterStep }) => afterStep === step).flatMap((summary) => summaryRows(summary, look)),
  ];
  const ending = steps >= cycle.steps.length && describeEnding(session, cycle);
  return [
    [...openingRows(cycle, look), ...after(0)],
    ...cycle.steps
      .slice(0, steps)
      .map((step) => stepRows(step, look).concat(pictureRows(step, look), after(step.number))),
    ending ? remarkRows(ending, look.width, theme.attention) : [],
  ];
}

/** With an empty row between parts. */
export function spaced(parts: readonly (readonly Row[])[], width: number): Row[] {
  const filled = parts.filter((rows) => rows.length > 0);
  return ([] as Row[]).concat(...filled.flatMap((rows, index) => (index > 0 ? [[blank(width)], rows] : [rows])));
}

const growing = new WeakMap<Delta, GrowingProse>();

/** A request under way: what has streamed, or why it is being tried again. */
export function progressRows({ parts, retry }: Progress, width: number): Row[] {
  if (retry) {
    const wait = formatDuration(retry.at - Date.now() + 999);
    return remarkRows(`trying again in ${wait}: ${retry.cause}`, width, theme.bad, '↻');
  }
  const streamed = parts.map((part) => {
    let prose = growing.get(part);
    if (prose?.width !== width) {
      prose = new GrowingProse(width, STREAMING[part.kind]);
      growing.set(part, prose);
    }
    return prose.rowsOf(part.kind === 'call-arguments' ? arrivingArguments(part.text) : part.text);
  });
  return parts.length > 0 ? ([] as Row[]).concat(...streamed) : [clip([['…', theme.faint]], width)];
}

/** An answer that is no step of a session: an evaluator's, or one to a question. */
export function answerRows(answer: Pick<Step, 'reasoning' | 'text'>, width: number): Row[] {
  return [...proseRows(answer.reasoning, width, REASONING), ...proseRows(answer.text, width, TEXT)];
}
