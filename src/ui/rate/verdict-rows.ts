// Paints a job's result as rows: the model's answers, its checked quotes, and its verdict if it has one.
import { describeResult } from '../../annotate/describe.js';
import type { JobResult } from '../../annotate/job.js';
import { isSubstituted } from '../../models/served-by.js';
import type { Rubric } from '../../session/rubric.js';
import type { Quote } from '../../session/verdicts.js';
import { rememberLatest } from '../../text/remembering.js';
import type { Row } from '../../text/wrap.js';
import { rule } from '../paint/frame.js';
import { isRaw } from '../paint/markdown.js';
import { theme } from '../paint/theme.js';
import { answerRows, remarkRows } from '../paint/transcript.js';

export interface ResultPart {
  rows: Row[];
  quote?: Quote;
}

/** Markdown is parsed anew whenever it is laid out, and a frame is drawn many times a second. */
const recallParts = rememberLatest<ResultPart[]>();

function quoteRows({ text, cycle, session }: Quote, width: number, isChosen: boolean): Row[] {
  if (cycle === null) return remarkRows(`not in the transcript: ${text}`, width, theme.bad, '✗');
  const place = `${session ? `${session}, ` : ''}cycle ${cycle}`;
  return remarkRows(`${place}: ${text}`, width, isChosen ? theme.selected : theme.good, isChosen ? '▶' : '✓');
}

function outcomeRows(result: JobResult, rubric: Rubric | undefined, width: number): Row[] {
  if (result.missing) return remarkRows(describeResult(result), width, theme.bad, '✗');
  // A free-text answer has no separate verdict.
  if (!rubric || rubric.kind === 'text') return [];
  const level = rubric.levels.find(({ value }) => value === result.value);
  return remarkRows([describeResult(result), level?.name].filter(Boolean).join(' · '), width, theme.heading, '=');
}

export function layOutResult(
  result: JobResult,
  model: string,
  rubric: Rubric | undefined,
  width: number,
  chosen?: Quote,
): ResultPart[] {
  const look = `${width} ${isRaw()} ${chosen ? result.quotes.indexOf(chosen) : -1}`;
  return recallParts(result, look, () => {
    const answers = result.answers.flatMap((answer, index) => [
      ...(index > 0 ? [rule('asked again for just the verdict', width)] : []),
      ...answerRows(answer, width),
      ...(isSubstituted(model, answer.servedBy) ? remarkRows(`answered by ${answer.servedBy}`, width) : []),
    ]);
    return [
      { rows: result.quotes.length > 0 ? [...answers, rule('checked quotes', width)] : answers },
      ...result.quotes.map((quote) => ({ quote, rows: quoteRows(quote, width, quote === chosen) })),
      { rows: outcomeRows(result, rubric, width) },
    ];
  });
}
