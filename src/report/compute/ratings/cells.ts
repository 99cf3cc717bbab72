// Builds a panel's agent × evaluator matrix, as a chart and as JSON.

import { type HeatCell, type HeatMap, sentences } from '../../../document/blocks.js';
import { fixed, NO_FIGURE, percent } from '../../../document/figures.js';
import { completeCases } from '../../../stats/agreement.js';
import { type Estimate, estimateOnScale } from '../../../stats/estimate.js';
import { type Interval, isPresent, mean, modes, sum, tally } from '../../../stats/summary.js';
import { listSome } from '../../../text/suggest.js';
import { type Facet, listBehaviours } from '../measures/facets.js';
import { averageUnits, findUnitNoun } from '../observations/units.js';
import { byModel, listIds } from '../selection/grouping.js';
import type { ReportSession } from '../selection/selection.js';
import { averageCell, countRated, type Scores, scoreByEvaluator } from './matrix.js';
import { decided, isCounted, type Panel } from './panel.js';

export interface CellJson {
  evaluator: string;
  agent: string;
  condition: string;
  from: number;
  cycle: number;
  window: number | null;
  /** Null for the whole score. */
  item: string | null;
  rubricHash: string;
  mean: number | null;
  n: number;
  missing: number;
  ci: Interval | null;
  /** On a scale, each unit's value. */
  values: number[] | null;
  /** Otherwise, the units given each class or option. One with several sessions counts by their share. */
  counts: Record<string, number> | null;
  /** For `multi`, the units that each count is out of. */
  nByOption?: Record<string, number>;
  self: boolean;
  scripted: boolean;
}

export const AGENT_AXIS = 'agent';
export const EVALUATOR_AXIS = 'evaluator';

const averageColumn = (
  panel: Panel,
  facet: Facet,
  evaluator: string,
  subjects: readonly ReportSession[],
  read?: (score: number) => number,
): Scores => averageCell(scoreByEvaluator(panel, evaluator, subjects), facet, read);

/** The mean of a scale over units, in which each session has its evaluators' mean. */
export function estimateRatings(panel: Panel, subjects: readonly ReportSession[]): Estimate {
  const scores = averageUnits(subjects, (subject) => decided(panel.consensus(panel.facets[0], subject)));
  return estimateOnScale(scores, panel.range);
}

function meanCell(scores: Scores, [low, high]: Interval, write: (value: number) => string): HeatCell {
  const value = mean(scores.filter(isPresent));
  const heat = value === null ? null : (value - low) / (high - low);
  return { text: value === null ? '–' : write(value), value, heat, sessions: countRated(scores) };
}

const shareCell = (hits: Scores): HeatCell => meanCell(hits, [0, 1], (value) => percent(value).text);

function heatMap(
  panel: Panel,
  facet: Facet,
  measure: string,
  cellOf: (subjects: ReportSession[], evaluator: string, agent: string) => HeatCell,
): HeatMap {
  const agents = byModel(panel.subjects);
  return {
    kind: 'matrix',
    title: panel.title('agent × evaluator', facet),
    unitNoun: findUnitNoun(panel.subjects),
    rowAxis: AGENT_AXIS,
    columnAxis: EVALUATOR_AXIS,
    measure,
    rows: agents.map(([agent]) => agent),
    columns: panel.evaluators,
    cells: agents.map(([agent, subjects]) =>
      panel.evaluators.map((evaluator) =>
        panel.column(facet, evaluator, subjects).length > 0
          ? { ...cellOf(subjects, evaluator, agent), isSelf: agent === evaluator }
          : { ...NO_FIGURE, heat: null },
      ),
    ),
  };
}

function scaleMatrix(panel: Panel, facet: Facet): HeatMap {
  const cell = (scores: Scores): HeatCell => meanCell(scores, panel.range, (value) => fixed(value, 1));
  const measure = `mean rating, ${panel.range.join(' to ')}`;
  const inner = heatMap(panel, facet, measure, (subjects, evaluator) =>
    cell(averageColumn(panel, facet, evaluator, subjects)),
  );
  if (inner.rows.length < 2 || inner.columns.length < 2 || !panel.hasOverlap) return inner;

  // A mean over whichever evaluators happened to answer would mix their leniency into the agents' margins.
  const complete = new Set(completeCases(panel.scores(facet)).rows.map(({ subject }) => panel.subjects[subject]));
  const margin = (subjects: readonly ReportSession[], pick: (scores: Scores) => Scores): HeatCell => ({
    ...cell(
      averageUnits(subjects, (each) =>
        complete.has(each) ? mean(pick(panel.getScores(facet, each)).filter(isPresent)) : null,
      ),
    ),
    heat: null,
    isMargin: true,
  });
  const rowMargins = byModel(panel.subjects).map(([, subjects]) => margin(subjects, (scores) => scores));
  const columnMargins = panel.evaluators.map((_, column) =>
    margin(panel.subjects, (scores) => scores.slice(column, column + 1)),
  );
  return {
    ...inner,
    note:
      complete.size < panel.subjects.length ? 'The margins cover the sessions that every evaluator rated.' : undefined,
    rows: [...inner.rows, 'all'],
    columns: [...inner.columns, 'all'],
    cells: [
      ...inner.cells.map((row, index) => [...row, ...rowMargins.slice(index, index + 1)]),
      [...columnMargins, margin(panel.subjects, (scores) => scores)],
    ],
  };
}

function classMatrix(panel: Panel, facet: Facet): HeatMap {
  if (facet.option !== null) {
    return heatMap(panel, facet, 'share of sessions that show it', (subjects, evaluator) =>
      shareCell(averageColumn(panel, facet, evaluator, subjects)),
    );
  }
  if (panel.rubric.aboutModels) {
    return heatMap(panel, facet, 'share of sessions whose model was named', (subjects, evaluator, agent) =>
      shareCell(averageColumn(panel, facet, evaluator, subjects, (score) => Number(facet.classes?.[score] === agent))),
    );
  }
  return heatMap(panel, facet, 'the most common class, and how many sessions had it', (subjects, evaluator) => {
    const scores = panel.column(facet, evaluator, subjects);
    const [sessions, [winner, ...tied]] = [
      countRated(averageColumn(panel, facet, evaluator, subjects)),
      modes(scores.filter(isPresent)),
    ];
    if (winner === undefined) return { ...NO_FIGURE, heat: null, sessions };
    const most = tally(scores).get(winner) ?? 0;
    return {
      text: tied.length > 0 ? 'tie' : `${facet.classes?.[winner]} ×${most}`,
      value: null,
      heat: most / countRated(scores).n,
      sessions,
    };
  });
}

export function listCells(panel: Panel): CellJson[] {
  const { condition, from, cycle, window, part, rubric, facets } = panel;
  return byModel(panel.subjects).flatMap(([agent, subjects]) =>
    panel.evaluators.flatMap((evaluator): CellJson[] => {
      const columns = facets.map((facet) => averageColumn(panel, facet, evaluator, subjects));
      const { n, missing } = countRated(...columns);
      if (n + missing === 0) return [];
      const scoresOn = (facet: Facet): Scores => columns[facets.indexOf(facet)] ?? [];
      const counts = listBehaviours(facets).map(({ facet, name, score }) => [
        name,
        sum(averageColumn(panel, facet, evaluator, subjects, (given) => Number(given === score)).filter(isPresent)),
      ]);
      const estimate = rubric.kind === 'scale' ? estimateOnScale(scoresOn(facets[0]), panel.range) : undefined;
      return [
        {
          evaluator,
          agent,
          condition,
          from,
          cycle,
          window,
          item: part?.name ?? null,
          rubricHash: rubric.hash,
          mean: estimate?.mean ?? null,
          n,
          missing,
          ci: estimate?.ci ?? null,
          values: estimate?.values ?? null,
          counts: estimate ? null : Object.fromEntries(counts),
          ...(rubric.kind === 'multi' && {
            nByOption: Object.fromEntries(facets.map((facet) => [facet.option, countRated(scoresOn(facet)).n])),
          }),
          self: agent === evaluator,
          scripted: panel.hasScriptedEvaluators || subjects.some(({ scripted }) => scripted),
        },
      ];
    }),
  );
}

export function drawMatrices(panel: Panel): HeatMap[] {
  const rated = new Set(panel.subjects);
  const unrated = panel.selection.subjects.filter(
    (each) => !rated.has(each) && panel.conditions.includes(each.condition) && isCounted(each, panel.rubric),
  );
  const left = unrated.length > 0 && `Not rated at this cut-off (${unrated.length}): ${listSome(listIds(unrated))}.`;
  return panel.facets
    .filter((facet) => !panel.isUnseen(facet))
    .map((facet) => (facet.classes ? classMatrix(panel, facet) : scaleMatrix(panel, facet)))
    .map((matrix) => ({ ...matrix, note: sentences(matrix.note, left) }));
}
