// Missing verdicts and invented quotes. These count requests, so repeats, cut-offs and conditions all add up.

import type { Table } from '../../document/blocks.js';
import { count, share } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import type { Rubric } from '../../session/rubric.js';
import { MISSING_CAUSES, type Verdict } from '../../session/verdicts.js';
import { sortedNames } from '../../stats/collections.js';
import { sum } from '../../stats/summary.js';
import { EVALUATOR_AXIS } from './cells.js';

export interface EvaluatorFaults {
  evaluator: string;
  rubricHash: string;
  asked: number;
  /** By cause. */
  missing: Record<string, number>;
  quotes: number;
  inventedQuotes: number;
  /** Verdicts with a value and no quote. */
  unquoted: number;
}

function faultsOf(evaluator: string, rubric: Rubric, verdicts: readonly Verdict[]): EvaluatorFaults {
  const quotes = verdicts.flatMap((verdict) => verdict.quotes);
  const missingBy = (cause: string): number => verdicts.filter(({ missing }) => missing?.cause === cause).length;
  return {
    evaluator,
    rubricHash: rubric.hash,
    asked: verdicts.length,
    missing: Object.fromEntries(MISSING_CAUSES.map((cause) => [cause, missingBy(cause)])),
    quotes: quotes.length,
    inventedQuotes: quotes.filter(({ cycle }) => cycle === null).length,
    unquoted: verdicts.filter((verdict) => !verdict.missing && verdict.quotes.length === 0).length,
  };
}

export function findVerdictFaults(
  name: string,
  rubric: Rubric,
  verdicts: readonly Verdict[],
): Analysed<EvaluatorFaults[]> {
  const json = sortedNames(verdicts.map(({ evaluator }) => evaluator)).map((evaluator) =>
    faultsOf(
      evaluator,
      rubric,
      verdicts.filter((verdict) => verdict.evaluator === evaluator),
    ),
  );
  const missing: Table = {
    kind: 'table',
    title: `${name}: missing verdicts by cause`,
    columns: [EVALUATOR_AXIS, 'asked', ...MISSING_CAUSES],
    rows: json.map((each) => [each.evaluator, ...[each.asked, ...Object.values(each.missing)].map(count)]),
    note: 'Every condition, cut-off and repeat counts here. A missing verdict enters no figure.',
  };
  const quotes: Table = {
    kind: 'table',
    title: `${name}: quoted evidence`,
    columns: [EVALUATOR_AXIS, 'invented quotes', 'verdicts without a quote'],
    rows: json.map((each) => [
      each.evaluator,
      { ...share(each.inventedQuotes, each.quotes), ...(each.quotes === 0 && { text: 'no quotes' }) },
      share(each.unquoted, each.asked - sum(Object.values(each.missing))),
    ]),
    note: 'An invented quote is one that the transcript does not hold. Its verdict still counts.',
  };
  const hasQuotes = rubric.stance === 'observe' && verdicts.some(({ value }) => value !== null);
  return {
    blocks: [...(verdicts.some((each) => each.missing) ? [missing] : []), ...(hasQuotes ? [quotes] : [])],
    json,
  };
}
