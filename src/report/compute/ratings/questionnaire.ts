// Summarizes a questionnaire's subscales and items, and measures its internal consistency.

import type { Table, TableCell } from '../../../document/blocks.js';
import { count, decimal } from '../../../document/figures.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import { answersRubric, type QuestionnaireItem } from '../../../session/rubric.js';
import { keyedAnswers, listSubscales } from '../../../session/scores.js';
import { computeCronbachAlpha } from '../../../stats/agreement.js';
import type { Coefficient } from '../../../stats/bootstrap.js';
import type { Estimate } from '../../../stats/estimate.js';
import { isPresent } from '../../../stats/summary.js';
import { coefficientCells } from '../../render/agreement.js';
import { byModel } from '../selection/grouping.js';
import type { ReportSession } from '../selection/selection.js';
import { EVALUATOR_AXIS, estimateRatings } from './cells.js';
import type { Panel } from './panel.js';
import { isSameKind, type RatedRubric, summarizeRubric } from './rated.js';

export interface QuestionnaireJson {
  /** A null `subscale` is the whole questionnaire. */
  scores: (Estimate & { agent: string; subscale: string | null })[];
  /** A null `evaluator` is all together, where each session had one. */
  alpha: (Coefficient & { evaluator: string | null; subscale: string | null; items: number })[];
}

const WHOLE = 'whole';

/** The panels of the subscales and items that go with one of whole scores. */
function findParts(rated: RatedRubric, panel: Panel): Panel[] {
  const isBeside = (other: Panel): boolean =>
    isSameKind(other, panel) && other.condition === panel.condition && other.cycle === panel.cycle;
  const isSummary = summarizeRubric(rated).includes(panel);
  return rated.parts.flatMap((part) =>
    (isSummary ? summarizeRubric(part) : [...part.fromStart, ...part.spans].flat()).filter(isBeside),
  );
}

/** From each session's first answers in the usual order, since repeats of one session are not independent. */
function computeAlphas(panel: Panel): QuestionnaireJson['alpha'] {
  const { rubric } = panel;
  const sittings = panel.verdicts
    .filter(({ verdict }) => verdict.repeat === 1 && !verdict.reversed)
    .map(({ subject, verdict }) => ({
      evaluator: verdict.evaluator,
      unit: subject.unit,
      answers: subject.verdicts.filter(
        (each) =>
          answersRubric(each, rubric) &&
          (['evaluator', 'from', 'cycle', 'window', 'repeat', 'reversed'] as const).every(
            (key) => each[key] === verdict[key],
          ),
      ),
    }));
  const isPoolable = panel.evaluators.length > 1 && sittings.length === panel.subjects.length && !panel.hasOverlap;
  const scales: [string | null, QuestionnaireItem[]][] = [
    [null, rubric.items],
    ...listSubscales(rubric).filter(([, { length }]) => length > 1),
  ];
  return [...panel.evaluators, ...(isPoolable ? [null] : [])].flatMap((evaluator) =>
    scales.map(([subscale, items]) => {
      const rows = sittings
        .filter((each) => evaluator === null || each.evaluator === evaluator)
        .map(({ answers, unit }) => ({ ratings: keyedAnswers(rubric, items, answers).filter(isPresent), unit }))
        .filter(({ ratings }) => ratings.length === items.length);
      return {
        evaluator,
        subscale,
        items: items.length,
        ...computeCronbachAlpha(rows, panel.listLevels(panel.facets[0])),
      };
    }),
  );
}

export function measureQuestionnaire(rated: RatedRubric, panel: Panel): QuestionnaireJson {
  const scales = [panel, ...findParts(rated, panel).filter(({ part }) => !part?.isItem)];
  const scores = scales.flatMap((each) =>
    byModel(panel.subjects).map(([agent, subjects]) => ({
      agent,
      subscale: each.part?.name ?? null,
      ...estimateRatings(each, subjects),
    })),
  );
  return { scores, alpha: computeAlphas(panel) };
}

export function describeQuestionnaire(rated: RatedRubric, panel: Panel): { blocks: Table[]; claims: Claim[] } {
  const [parts, agents, alphas] = [findParts(rated, panel), byModel(panel.subjects), computeAlphas(panel)];
  const itemRow = ({ id, reversed, subscale }: QuestionnaireItem): TableCell[] => {
    const own = parts.find(({ part }) => part?.isItem && part.name === id);
    const meanOf = (subjects: readonly ReportSession[]): TableCell =>
      decimal(own ? estimateRatings(own, subjects).mean : null, 1);
    const answered = panel.subjects.filter((subject) => own && own.consensus(own.facets[0], subject) !== null).length;
    return [
      `${id}${reversed ? ' (reversed)' : ''}`,
      subscale ?? '',
      ...agents.map(([, subjects]) => meanOf(subjects)),
      count(panel.subjects.length - answered),
    ];
  };
  const items: Table = {
    kind: 'table',
    title: panel.title('items'),
    columns: ['item', 'subscale', ...agents.map(([agent]) => agent), 'missing'],
    labelColumns: 2,
    rows: panel.rubric.items.map(itemRow),
    note: 'These are the mean answers as they were given. Reversed items are not reverse-scored here.',
  };
  const consistency: Table = {
    kind: 'table',
    title: panel.title('internal consistency'),
    columns: [EVALUATOR_AXIS, 'scale', 'items', "Cronbach's alpha", '95% CI', 'n'],
    labelColumns: 2,
    rows: alphas.map((each) => [
      each.evaluator ?? 'all',
      each.subscale ?? WHOLE,
      count(each.items),
      ...coefficientCells(each, 2),
      count(each.n),
    ]),
  };
  const doubt: Claim = {
    text: `The items of ${panel.name} are negatively correlated (Cronbach's alpha is clearly below 0), so its scores mean little. That happens when a model agrees, or disagrees, with every statement, or when an item is wrongly marked as reversed.`,
    brief: `the items of ${panel.name} contradict each other`,
    ...{ kind: 'warning', table: consistency.title, behind: [], weight: WEIGHT.clear },
  };
  return { blocks: [items, consistency], claims: alphas.some(({ ci }) => ci !== null && ci[1] < 0) ? [doubt] : [] };
}
