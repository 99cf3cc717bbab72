// Tabulates the answers to an open question.
import type { Table } from '../../../document/blocks.js';
import type { Analysed } from '../../../document/findings.js';
import { describeKey, type Quote, type Verdict } from '../../../session/verdicts.js';
import { unique } from '../../../stats/collections.js';
import { buildTitle, byCondition, byModel } from '../selection/grouping.js';
import type { ReportSession, Selection } from '../selection/selection.js';

export interface AnswerJson extends Pick<Verdict, 'evaluator' | 'rubricHash' | 'from' | 'cycle' | 'repeat'> {
  session: string;
  agent: string;
  condition: string;
  /** Null exactly when `missing` gives a cause. */
  text: string | null;
  missing: string | null;
  quotes: Quote[];
}

function buildAnswerJson({ log, model: agent, condition }: ReportSession, verdict: Verdict): AnswerJson {
  const { evaluator, rubricHash, from, cycle, repeat, value, missing, quotes } = verdict;
  const text = typeof value === 'string' ? value : null;
  return {
    session: log.id,
    agent,
    condition,
    evaluator,
    rubricHash,
    from,
    cycle,
    repeat,
    text,
    missing: missing?.cause ?? null,
    quotes,
  };
}

export function findAnswers(
  selection: Selection,
  name: string,
  answersOf: (subject: ReportSession) => Verdict[],
): Analysed<AnswerJson[]> {
  const isMeasured = selection.subjects.some((each) => answersOf(each).some(({ rubric }) => each.answered.has(rubric)));
  const tables = byCondition(selection).map(([condition, subjects]): Table => {
    const given = byModel(subjects).flatMap(([, runs]) =>
      runs.flatMap((subject) => answersOf(subject).map((verdict) => ({ subject, verdict }))),
    );
    const stretches = unique(given.map(({ verdict }) => describeKey(verdict)));
    const isUniform = stretches.length === 1;
    return {
      kind: 'table',
      title: buildTitle(selection, condition, `${name}: answers`, ...(isUniform ? stretches : [])),
      columns: ['session', 'answered by', ...(isUniform ? [] : ['about']), 'answer'],
      labelColumns: isUniform ? 2 : 3,
      rows: given.map(({ subject, verdict }) => [
        subject.log.id,
        verdict.evaluator,
        ...(isUniform ? [] : [describeKey(verdict)]),
        verdict.missing ? `(missing: ${verdict.missing.cause})` : String(verdict.value),
      ]),
      note: `These are the models' own words.${isMeasured ? '' : ' They are not used in any statistic.'}`,
    };
  });
  return {
    blocks: tables,
    json: selection.subjects.flatMap((subject) =>
      answersOf(subject).map((verdict) => buildAnswerJson(subject, verdict)),
    ),
  };
}
