// Paints evaluators' answers side by side as they stream, each ending in its verdict.
import { describeResult } from '../../annotate/describe.js';
import type { Job } from '../../annotate/job.js';
import type { StudyJob } from '../../annotate/work.js';
import type { Rubric } from '../../session/rubric.js';
import { totalSpend } from '../../session/spend.js';
import { getKey, type Quote } from '../../session/verdicts.js';
import { describeCost } from '../../study/describe.js';
import { remembered } from '../../text/remembering.js';
import type { Span } from '../../text/wrap.js';
import { paintState, readRequestState } from '../live/agent-state.js';
import { silenceRows } from '../live/pane.js';
import { box, divide, fitNameToBorder, innerWidth } from '../paint/frame.js';
import type { Painted } from '../paint/painted.js';
import { scrolled, stackHorizontally } from '../paint/painted.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { progressRows } from '../paint/transcript.js';
import type { Answer } from './answer-list.js';
import { layOutResult, type ResultPart } from './verdict-rows.js';

const NARROWEST_COLUMN = 26;

export const countColumns = (width: number): number => Math.max(1, Math.floor(width / NARROWEST_COLUMN));

export interface AnswerColumn extends Pick<Job, 'about' | 'progress' | 'result'> {
  id: string;
  model: string;
  /** Shown in place of the model's name. */
  title?: string;
  /** Absent for a digest or a proposal. */
  rubric?: Rubric;
}

interface ColumnOptions {
  /** The most columns to show. */
  across?: number;
  /** The quote to highlight. */
  chosen?: Quote;
  /** `quote` is the one that was clicked, if any. It may return the name of a key, which is then pressed. */
  onClick?(index: number, quote: Quote | undefined): unknown;
}

function describeOutcome({ result, progress, rubric }: AnswerColumn): Span {
  if (result?.missing) return [`✗ ${result.missing.cause}`, theme.bad];
  if (result) return rubric && rubric.kind !== 'text' ? [`verdict ${describeResult(result)}`, theme.heading] : '✓';
  return progress ? paintState(readRequestState(progress, 'answering')) : ['○ queued', theme.faint];
}

/** A column for any kind of job, labelled with what the job is about. */
export function showJob(job: StudyJob): AnswerColumn {
  const { file, evaluator, about, progress, result } = job;
  const rubric = job.kind === 'verdict' ? job.rubric : undefined;
  return { id: file.id, model: evaluator.id, about, progress, result, rubric };
}

/** A column for one of several answers to the same question, labelled only with its item, repeat and direction. */
export function showAnswer({ verdictKey, progress, verdict }: Answer, rubric: Rubric): AnswerColumn {
  const { evaluator, item, repeat, reversed } = verdictKey;
  const variant = [item !== null && `item ${item}`, repeat > 1 && `repeat ${repeat}`, reversed && 'reversed'];
  const about = variant.filter(Boolean).join(', ');
  return { id: getKey(verdictKey), model: evaluator, about, progress, result: verdict, rubric };
}

export class AnswerColumns {
  /** The index of the focused answer. */
  focus = 0;
  private first = 0;

  private readonly scrollers = new Map<string, Scroller>();

  /** With `follows`, each column stays at the end of its answer. */
  constructor(private readonly follows: boolean) {}

  getScroller(id: string): Scroller {
    return remembered(this.scrollers, id, () => new Scroller(this.follows));
  }

  /** The focus is shown only where the columns take clicks. */
  paint(
    answers: readonly AnswerColumn[],
    width: number,
    height: number,
    { across: most = countColumns(width), chosen, onClick }: ColumnOptions = {},
  ): Painted {
    const across = Math.min(answers.length, most);
    this.focus = Math.max(0, Math.min(this.focus, answers.length - 1));
    this.first = Math.min(Math.max(this.first, this.focus - across + 1), this.focus, answers.length - across);
    const widths = divide(width, across);

    const columns = answers.slice(this.first, this.first + across).map((answer, offset) => {
      const [own, index] = [widths[offset] ?? width, this.first + offset];
      const parts = this.layOut(answer, innerWidth(own), chosen);
      const scroller = this.getScroller(answer.id);
      const rows = scroller.window({ count: parts.length, renderRows: (at) => parts[at]?.rows ?? [] }, height - 2);
      const findQuote = (row: number): Quote | undefined =>
        parts.find((part) => part.quote && part.rows.includes(rows[row] ?? ''))?.quote;

      const place: Span[] = across < answers.length ? [[`${index + 1}/${answers.length}`, theme.faint]] : [];
      const { model, title, about, result } = answer;
      const fits = model.length + (place.length > 0 ? 8 : 0) <= innerWidth(own);
      const cost = result && describeCost(totalSpend(result.answers));
      const notes = [scroller.hint.replace(' more', ''), about, own > 2 * NARROWEST_COLUMN - 10 && cost];
      const edges = {
        top: {
          left: [fitNameToBorder(title ?? (fits ? model : model.replace(/^.*\//, '')), own, place)],
          right: place,
        },
        bottom: {
          left: [[notes.filter(Boolean).join(' · '), theme.faint] as const],
          right: [describeOutcome(answer)],
        },
        focused: onClick && answers.length > 1 && index === this.focus,
      };
      const framed = scrolled(box(edges, { rows }, own, height), scroller);
      return { ...framed, onClick: (row: number) => onClick?.(index, findQuote(row - 1)) };
    });
    return stackHorizontally(columns, widths);
  }

  private layOut(
    { result, model, progress, rubric }: AnswerColumn,
    width: number,
    chosen: Quote | undefined,
  ): ResultPart[] {
    if (result) return layOutResult(result, model, rubric, width, chosen);
    return [{ rows: progress ? progressRows(progress, width).concat(silenceRows(progress, width)) : [] }];
  }
}
