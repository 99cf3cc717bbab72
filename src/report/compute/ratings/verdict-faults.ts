// Counts missing verdicts and invented quotes. Every request counts, over all repeats, cut-offs and conditions.

import type { Table } from '../../../document/blocks.js';
import { count, share } from '../../../document/figures.js';
import { type Analysed, type Claim, WEIGHT, warn } from '../../../document/findings.js';
import type { Rubric } from '../../../session/rubric.js';
import { MISSING_CAUSES, type Verdict } from '../../../session/verdicts.js';
import { groupBy, listGroups, sortedNames } from '../../../stats/collections.js';
import { plural, shellWord } from '../../../text/format.js';

import type { ReportSession } from '../selection/selection.js';
import { EVALUATOR_AXIS } from './cells.js';

const MANY_MISSING = 0.1;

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

function countFaults(evaluator: string, rubric: Rubric, verdicts: readonly Verdict[]): EvaluatorFaults {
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

/** Ratings are compared only where the same evaluators gave them, so without one in common the measure drops out. */
function warnOfOtherEvaluators({ name }: Rubric, bySession: ReadonlyMap<ReportSession, readonly Verdict[]>): Claim[] {
  const answered = [...bySession].flatMap(([subject, own]) =>
    own.flatMap(({ evaluator, missing }) => (missing ? [] : { subject, evaluator })),
  );
  const groups = listGroups(answered, ({ subject }) => [subject.study.name, subject.condition]).map((own) => ({
    study: own[0].subject.study.name,
    evaluators: sortedNames(own.map(({ evaluator }) => evaluator)),
  }));
  const isShared = (evaluator: string): boolean => groups.every(({ evaluators }) => evaluators.includes(evaluator));
  const { evaluators = [] } = groups[0] ?? {};
  const [first = ''] = evaluators;
  const lacking = groups.find((group) => !group.evaluators.includes(first));
  if (!lacking || evaluators.some(isShared)) return [];
  const brief = `no evaluator rated ${name} in every ${groups.every(({ study }) => study === lacking.study) ? 'condition' : 'study'}`;
  const command = ['untasked', 'rate', lacking.study, '--rubric', name, '-e', first].map(shellWord).join(' ');
  return [warn(brief, `Ratings are not compared, as ${brief}. Use: ${command}`)];
}

export function findVerdictFaults(
  name: string,
  rubric: Rubric,
  bySession: ReadonlyMap<ReportSession, readonly Verdict[]>,
): Analysed<EvaluatorFaults[]> {
  const verdicts = [...bySession.values()].flat();
  const byEvaluator = groupBy(verdicts, ({ evaluator }) => evaluator);
  const json = sortedNames(byEvaluator.keys()).map((each) => countFaults(each, rubric, byEvaluator.get(each) ?? []));
  const causes = MISSING_CAUSES.filter((cause) => json.some(({ missing }) => missing[cause]));
  const hasQuotes = rubric.stance === 'observe';
  const table: Table = {
    kind: 'table',
    title: `${name}: ${hasQuotes ? 'missing verdicts and quotes' : 'missing verdicts'}`,
    columns: [EVALUATOR_AXIS, 'asked', ...causes, ...(hasQuotes ? ['invented quotes', 'without a quote'] : [])],
    rows: json.map(({ evaluator, asked, missing, quotes, inventedQuotes, unquoted }) => [
      evaluator,
      ...[asked, ...causes.map((cause) => missing[cause] ?? 0)].map(count),
      ...(hasQuotes
        ? [{ ...share(inventedQuotes, quotes), ...(quotes === 0 && { text: 'no quotes' }) }, count(unquoted)]
        : []),
    ]),
    isDetail: causes.length === 0 && json.every(({ inventedQuotes }) => inventedQuotes === 0),
  };

  // Evaluators may fail or refuse on just those sessions that differ.
  const missing = verdicts.filter((verdict) => verdict.missing).length;
  const sessions = [...bySession].flatMap(([{ log }, own]) => (own.some((each) => each.missing) ? log.id : []));
  const text = `${missing} of ${plural(verdicts.length, 'verdict')} on ${rubric.name} are missing, so its results may not be representative of all sessions.`;
  const gaps = {
    ...warn(`${plural(missing, 'verdict')} on ${rubric.name} missing`, text, sessions),
    table: table.title,
    weight: WEIGHT.clear,
  };
  return {
    blocks: hasQuotes || causes.length > 0 ? [table] : [],
    json,
    claims: [
      ...(missing > MANY_MISSING * verdicts.length ? [gaps] : []),
      ...(rubric.kind === 'text' ? [] : warnOfOtherEvaluators(rubric, bySession)),
    ],
  };
}
