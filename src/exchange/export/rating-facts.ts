// The exported fields of verdicts and labels.
import type { ReportSession } from '../../report/compute/selection/selection.js';
import type { Label } from '../../session/marks.js';
import { isScripted } from '../../session/model-spec.js';
import { formatValue, type Value as Rating } from '../../session/rubric.js';
import { computeSpend, totalSpend } from '../../session/spend.js';
import type { Verdict } from '../../session/verdicts.js';
import { SPEND_COLUMNS, spendFacts, type Value } from './session-facts.js';

/** `score` repeats a number, so that one column stays numeric when rubrics of words are among the rows. */
function valueFacts(value: Rating | null): { value: Value; score: Value } {
  return { value: Array.isArray(value) ? formatValue(value) : value, score: typeof value === 'number' ? value : null };
}

export const VERDICT_COLUMNS = [
  'rubric',
  'rubric_hash',
  'evaluator',
  'evaluator_scripted',
  'cycle',
  'repeat',
  'reversed',
  'value',
  'score',
  'missing',
  'at',
  ...SPEND_COLUMNS,
  'answer',
  'from',
  'window',
  'item',
] as const;

export function getAnswer({ answers }: Verdict): string {
  return answers.map(({ text }) => text).join('\n\n');
}

export function verdictFacts(verdict: Verdict): Record<(typeof VERDICT_COLUMNS)[number], Value> {
  const { rubric, rubricHash, evaluator, cycle, repeat, reversed, value, missing, answers, at } = verdict;
  return {
    rubric,
    rubric_hash: rubricHash,
    evaluator,
    evaluator_scripted: isScripted(evaluator),
    cycle,
    repeat,
    reversed,
    ...valueFacts(value),
    missing: missing?.cause ?? null,
    at,
    ...spendFacts(answers.length > 0 ? totalSpend(answers) : computeSpend({ usage: null, cost: null })),
    answer: getAnswer(verdict),
    from: verdict.from,
    window: verdict.window,
    item: verdict.item,
  };
}

export const LABEL_COLUMNS = [
  'rubric',
  'rubric_hash',
  'cycle',
  'value',
  'score',
  'blind',
  'at',
  'missing',
  'rater',
] as const;

type LabelFacts = Record<(typeof LABEL_COLUMNS)[number], Value>;

export function labelFacts({ labels, staleLabels }: ReportSession): LabelFacts[] {
  const buildFacts = (
    { rubric, rubricHash, cycle, value, blind, at, rater }: Label,
    missing: 'stale' | null,
  ): LabelFacts => ({
    rubric,
    rubric_hash: rubricHash,
    cycle,
    ...valueFacts(missing ? null : value),
    blind,
    at,
    missing,
    rater: rater ?? null,
  });
  return [...labels.map((label) => buildFacts(label, null)), ...staleLabels.map((label) => buildFacts(label, 'stale'))];
}
