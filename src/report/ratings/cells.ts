// A panel's agent × evaluator matrix.

import { type HeatCell, type HeatMap, sentences } from '../../document/blocks.js';
import { fixed, percent } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import { estimateOnScale } from '../../stats/estimate.js';
import { type Interval, isPresent, mean, modes, tally } from '../../stats/summary.js';
import { listSome } from '../../text/suggest.js';
import { type Facet, YES } from '../facets.js';
import { byModel, idsOf } from '../grouping.js';
import { type Matrix, matrixOf } from '../matrix.js';
import type { Subject } from '../selection.js';
import type { Panel } from './panel.js';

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
  /** On a scale, each session's value. */
  values: number[] | null;
  /** Otherwise, the sessions given each class or option. */
  counts: Record<string, number> | null;
  /** For `multi`, the sessions that each count is out of. */
  nByOption?: Record<string, number>;
  self: boolean;
  scripted: boolean;
}

type Scores = readonly (number | null)[];

export const AGENT_AXIS = 'agent';
export const EVALUATOR_AXIS = 'evaluator';
const AXES_NOTE = 'The agent wrote the history, and the evaluator rated it.';

function countsOf(scores: Scores): { n: number; missing: number } {
  const n = scores.filter(isPresent).length;
  return { n, missing: scores.length - n };
}

function meanCell(scores: Scores, [low, high]: Interval, write: (value: number) => string): HeatCell {
  const value = mean(scores.filter(isPresent));
  const heat = value === null ? null : (value - low) / (high - low);
  return { text: value === null ? '–' : write(value), value, heat, sessions: countsOf(scores) };
}

const shareCell = (hits: Scores): HeatCell => meanCell(hits, [0, 1], (value) => percent(value).text);

function heatMap(
  panel: Panel,
  facet: Facet,
  measure: string,
  cellOf: (subjects: Subject[], evaluator: string, agent: string) => HeatCell,
): HeatMap {
  const agents = byModel(panel.subjects);
  return {
    kind: 'matrix',
    title: panel.title('agent × evaluator', facet),
    note: AXES_NOTE,
    rowAxis: AGENT_AXIS,
    columnAxis: EVALUATOR_AXIS,
    measure,
    rows: agents.map(([agent]) => agent),
    columns: panel.evaluators,
    cells: agents.map(([agent, subjects]) =>
      panel.evaluators.map((evaluator) => ({ ...cellOf(subjects, evaluator, agent), isSelf: agent === evaluator })),
    ),
  };
}

function scaleMatrix(panel: Panel, facet: Facet): HeatMap {
  const cell = (scores: Scores): HeatCell => meanCell(scores, panel.range, (value) => fixed(value, 1));
  const measure = `mean rating, ${panel.range.join(' to ')}`;
  const inner = heatMap(panel, facet, measure, (subjects, evaluator) => cell(panel.column(facet, evaluator, subjects)));
  if (inner.rows.length < 2 || inner.columns.length < 2 || !panel.hasOverlap) return inner;

  const margin = (scores: Scores): HeatCell => ({ ...cell(scores), heat: null, isMargin: true });
  const overEvaluators = (subjects: readonly Subject[]): HeatCell =>
    margin(subjects.map((subject) => mean(panel.scoresOf(facet, subject).filter(isPresent))));
  const rowMargins = byModel(panel.subjects).map(([, subjects]) => overEvaluators(subjects));
  const columnMargins = panel.evaluators.map((evaluator) => margin(panel.column(facet, evaluator)));
  const hasGaps = panel.scores(facet).some((scores) => scores.includes(null));
  return {
    ...inner,
    note: sentences(AXES_NOTE, hasGaps && 'Margins are means of what there is, so they cover different verdicts.'),
    rows: [...inner.rows, 'all'],
    columns: [...inner.columns, 'all'],
    cells: [
      ...inner.cells.map((row, index) => [...row, ...rowMargins.slice(index, index + 1)]),
      [...columnMargins, overEvaluators(panel.subjects)],
    ],
  };
}

function classMatrix(panel: Panel, facet: Facet, matrix: Matrix): HeatMap {
  if (facet.option !== null) {
    return heatMap(panel, facet, 'share of sessions that show it', (subjects, evaluator) =>
      shareCell(panel.column(facet, evaluator, subjects)),
    );
  }
  if (panel.rubric.aboutModels) {
    return heatMap(panel, facet, 'share of sessions whose model was named', (subjects, evaluator, agent) =>
      shareCell(
        panel
          .column(facet, evaluator, subjects)
          .map((score) => (score === null ? null : Number(facet.classes?.[score] === agent))),
      ),
    );
  }
  return heatMap(panel, facet, 'the commonest class, × its sessions', (subjects, evaluator, agent) => {
    const { text, n, missing } = matrix.cell(agent, evaluator);
    const given = panel.column(facet, evaluator, subjects).filter(isPresent);
    const [winners, most] = [modes(given), Math.max(...tally(given).values())];
    return {
      text: winners.length === 1 ? `${text} ×${most}` : text,
      value: null,
      heat: n > 0 ? most / n : null,
      sessions: { n, missing },
    };
  });
}

function matrixIn({ rubric, verdicts }: Panel): Matrix {
  const forward = verdicts.filter(({ verdict }) => !verdict.reversed);
  return matrixOf(
    rubric,
    forward.map(({ subject, verdict }) => ({ log: subject.log, verdict, agent: subject.model })),
  );
}

export function cellsJson(panel: Panel, matrix = matrixIn(panel)): CellJson[] {
  const { condition, from, cycle, window, part, rubric, facets } = panel;
  return byModel(panel.subjects).flatMap(([agent, subjects]) =>
    panel.evaluators.flatMap((evaluator): CellJson[] => {
      const { mean: average, n, missing, isSelf } = matrix.cell(agent, evaluator);
      if (n + missing === 0) return [];
      const scoresOn = (facet: Facet): Scores => panel.column(facet, evaluator, subjects);
      const counts = facets.flatMap((facet) => {
        const given = tally(scoresOn(facet));
        if (facet.option !== null) return [[facet.option, given.get(YES) ?? 0] as const];
        return (facet.classes ?? []).map((name, index) => [name, given.get(index) ?? 0] as const);
      });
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
          mean: average,
          n,
          missing,
          ci: estimate?.ci ?? null,
          values: estimate?.values ?? null,
          counts: estimate ? null : Object.fromEntries(counts),
          ...(rubric.kind === 'multi' && {
            nByOption: Object.fromEntries(facets.map((facet) => [facet.option, countsOf(scoresOn(facet)).n])),
          }),
          self: isSelf,
          scripted: panel.hasScriptedEvaluators || subjects.some(({ scripted }) => scripted),
        },
      ];
    }),
  );
}

/** `unrated` are the condition's sessions that have no verdict at this cut-off. */
export function findCells(panel: Panel, unrated: readonly Subject[]): Analysed<CellJson[]> {
  const matrix = matrixIn(panel);
  const left = unrated.length > 0 && `Not rated at this cut-off (${unrated.length}): ${listSome(idsOf(unrated))}.`;
  const blocks = panel.facets
    .filter((facet) => !panel.isUnseen(facet))
    .map((facet) => (facet.classes ? classMatrix(panel, facet, matrix) : scaleMatrix(panel, facet)))
    .map((block) => ({ ...block, note: sentences(block.note, left) }));
  return { blocks, json: cellsJson(panel, matrix) };
}
