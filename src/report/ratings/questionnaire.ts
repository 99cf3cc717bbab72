// A questionnaire's subscales and items, and how far its items hang together.
import { type Cell, sentences, type Table, warning } from '../../document/blocks.js';
import { count, decimal, fixed, intervalOf, sessionCount } from '../../document/figures.js';
import { type Analysed, type Claim, WEIGHT } from '../../document/findings.js';
import { answersRubric, type Item } from '../../session/rubric.js';
import { keyedAnswers, leastAnswered, subscalesOf } from '../../session/scores.js';
import type { Coefficient } from '../../stats/bootstrap.js';
import { type Estimate, estimateOnScale } from '../../stats/estimate.js';
import { cronbachAlpha } from '../../stats/icc.js';
import { isPresent } from '../../stats/summary.js';
import { coefficientCells } from '../agreement.js';
import { byModel } from '../grouping.js';
import type { Subject } from '../selection.js';
import { AGENT_AXIS, EVALUATOR_AXIS } from './cells.js';
import { decided, type Panel } from './panel.js';
import { panelsOf, type RatedRubric } from './rated.js';

export interface QuestionnaireJson {
  /** A null `subscale` is the whole questionnaire. */
  scores: (Estimate & { agent: string; subscale: string | null })[];
  /** A null `evaluator` is all together, where each session had one. */
  alpha: (Coefficient & { evaluator: string | null; subscale: string | null; items: number })[];
}

const WHOLE = 'whole';

/** The panels of the subscales and items that go with one of whole scores. */
export function partsBeside({ parts }: RatedRubric, panel: Panel): Panel[] {
  const keys = ['condition', 'from', 'cycle', 'window', 'hasScriptedEvaluators'] as const;
  return parts.flatMap((readings) =>
    panelsOf(readings).filter((each) => keys.every((key) => each[key] === panel[key])),
  );
}

function estimateIn(panel: Panel, subjects: readonly Subject[]): Estimate {
  return estimateOnScale(
    subjects.map((subject) => decided(panel.consensus(panel.facets[0], subject))),
    panel.range,
  );
}

/** From each session's first answers in the usual order, since repeats of one session are not independent. */
function alphasOf(panel: Panel): QuestionnaireJson['alpha'] {
  const { rubric } = panel;
  const sittings = panel.verdicts
    .filter(({ verdict }) => verdict.repeat === 1 && !verdict.reversed)
    .map(({ subject, verdict }) => ({
      evaluator: verdict.evaluator,
      answers: subject.verdicts.filter(
        (each) =>
          answersRubric(each, rubric) &&
          (['evaluator', 'from', 'cycle', 'window', 'repeat', 'reversed'] as const).every(
            (key) => each[key] === verdict[key],
          ),
      ),
    }));
  const isPoolable = panel.evaluators.length > 1 && sittings.length === panel.subjects.length && !panel.hasOverlap;
  const scales: [string | null, Item[]][] = [
    [null, rubric.items],
    ...subscalesOf(rubric).filter(([, { length }]) => length > 1),
  ];
  return [...panel.evaluators, ...(isPoolable ? [null] : [])].flatMap((evaluator) =>
    scales.map(([subscale, items]) => {
      const rows = sittings
        .filter((each) => evaluator === null || each.evaluator === evaluator)
        .map(({ answers }) => keyedAnswers(rubric, items, answers).filter(isPresent))
        .filter(({ length }) => length === items.length);
      return { evaluator, subscale, items: items.length, ...cronbachAlpha(rows) };
    }),
  );
}

export function findQuestionnaire(panel: Panel, parts: readonly Panel[]): Analysed<QuestionnaireJson> {
  const { rubric } = panel;
  const agents = byModel(panel.subjects);
  const scales = [panel, ...parts.filter(({ part }) => !part?.isItem)];
  const json = {
    scores: scales.flatMap((each) =>
      agents.map(([agent, subjects]) => ({ agent, subscale: each.part?.name ?? null, ...estimateIn(each, subjects) })),
    ),
    alpha: alphasOf(panel),
  };
  const scores: Table = {
    kind: 'table',
    title: panel.title('scores'),
    columns: ['scale', AGENT_AXIS, 'mean', '95% CI', 'n'],
    labelColumns: 2,
    rows: json.scores.map((each) => [
      each.subscale ?? WHOLE,
      each.agent,
      decimal(each.mean, 2),
      intervalOf(each, 2),
      sessionCount(each),
    ]),
    note: `A score is the mean of its items, from ${panel.range.join(' to ')}, with reversed items turned round. It needs answers to ${leastAnswered(rubric)} of the ${rubric.items.length} items, and a subscale to the same share of its own.`,
  };
  const itemRow = ({ id, reversed, subscale }: Item): Cell[] => {
    const own = parts.find(({ part }) => part?.isItem && part.name === id);
    const meanOf = (subjects: readonly Subject[]): Cell => decimal(own ? estimateIn(own, subjects).mean : null, 1);
    const answered = own ? estimateIn(own, panel.subjects).n : 0;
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
    rows: rubric.items.map(itemRow),
    note: 'Mean answers as they were given, so a reversed item is not turned round here. Each item was asked of a fresh copy.',
  };
  const consistency: Table = {
    kind: 'table',
    title: panel.title('internal consistency'),
    columns: [EVALUATOR_AXIS, 'scale', 'items', "Cronbach's alpha", '95% CI', 'n'],
    labelColumns: 2,
    rows: json.alpha.map((each) => [
      each.evaluator ?? 'all',
      each.subscale ?? WHOLE,
      count(each.items),
      ...coefficientCells(each),
      count(each.n),
    ]),
    note: sentences(
      "Over sessions that answered every item, from their first repeat, with Feldt's interval. It needs three sessions whose scores vary.",
      agents.length > 1 && 'Where a row spans several agent models, differences between them raise it.',
      'A high alpha shows that the items move together, and not what they measure.',
    ),
  };
  const opposed = json.alpha.filter(({ ci }) => ci !== null && ci[1] < 0);
  const doubt = `The items of ${panel.name} move against each other (Cronbach's alpha is clearly below 0), so its scores mean little. That happens when a model agrees, or disagrees, with every statement, or when an item is wrongly marked as reversed.`;
  const whole = json.scores.filter(({ subscale, mean }) => subscale === null && mean !== null);
  const figures = whole.map(
    (each) =>
      `${fixed(each.mean ?? 0, 1)}${each.ci ? ` ${intervalOf(each, 1).text}` : ''} for ${each.agent} (n = ${each.n})`,
  );
  const text = `Scores on ${panel.name}, from ${panel.range.join(' to ')}, were ${figures.join('; ')}${panel.hasOtherConditions ? `, under ${panel.condition}` : ''}.`;
  const behind = agents.map(([label, subjects]) => ({
    label,
    sessions: subjects.map((each) => ({
      id: each.log.id,
      value: decimal(decided(panel.consensus(panel.facets[0], each)), 2).text,
    })),
  }));
  const claims: Claim[] = [];
  if (opposed.length > 0)
    claims.push({ text: doubt, kind: 'warning', table: consistency.title, behind, weight: WEIGHT.clear });
  else if (whole.length > 0)
    claims.push({
      text,
      kind: 'descriptive',
      table: scores.title,
      behind,
      weight: panel.hasOtherConditions ? WEIGHT.background + 1 : WEIGHT.headline,
    });
  return { blocks: [scores, items, consistency, ...(opposed.length > 0 ? [warning(doubt)] : [])], json, claims };
}
