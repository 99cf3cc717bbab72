// Arranges the report's panels as Rate mode's matrices, including verdicts that are still pending.
import { listFacets } from '../../report/compute/measures/facets.js';
import { findUnitNoun } from '../../report/compute/observations/units.js';
import {
  type CellScores,
  type MatrixCell,
  scoreByConsensus,
  scoreByEvaluator,
  summarizeCell,
  summarizeShare,
} from '../../report/compute/ratings/matrix.js';
import { Panel, type Pool, poolVerdicts } from '../../report/compute/ratings/panel.js';
import { getRun, type Stretch } from '../../report/compute/ratings/stretches.js';
import { type SessionKind, selectEachKind } from '../../report/compute/selection/select.js';
import type { ReportSession, Selection } from '../../report/compute/selection/selection.js';
import { findDiscovery } from '../../session/discoveries.js';
import { isScripted } from '../../session/model-spec.js';
import type { Rubric } from '../../session/rubric.js';
import { scoredVerdicts } from '../../session/scores.js';
import { describeSpan, type Verdict, type VerdictKey } from '../../session/verdicts.js';
import { type Group, groupBy, sortedNames, unique } from '../../stats/collections.js';
import type { SessionLog } from '../../store/session-log.js';
import { remembered } from '../../text/remembering.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { listRubrics } from './answer-list.js';

/** A verdict, or the job that will produce it. */
interface MatrixEntry {
  log: SessionLog;
  subject: ReportSession;
  verdictKey: VerdictKey;
  verdict?: Verdict;
}

type RatingMatrixCell = MatrixCell & { isSelf: boolean; entries: MatrixEntry[] };

export interface RatingMatrix {
  key: string;
  rubric: Rubric;
  /** What it covers, in a few words each. */
  scope: string[];
  /** Sessions that a report leaves out, such as forks, have matrices of their own. */
  isLeftOut: boolean;
  /** What its `n` counts. */
  unitNoun: string;
  /** What its rows and columns are. Matrices of windows or discovered behaviours combine all evaluators. */
  axes: ['agent', 'evaluator' | 'cycle'] | ['behaviour', 'agent'];
  lastCycle: number;
  rows: string[];
  columns: string[];
  entries: MatrixEntry[];
  cell(row: string, column: string): RatingMatrixCell;
}

type Layout = Pick<RatingMatrix, 'axes' | 'rows' | 'columns' | 'cell'>;

/** One of the report's panels, with the verdicts that have arrived so far. */
interface GrowingPanel {
  stretch: Stretch;
  entries: Group<MatrixEntry>;
  /** Undefined until the first verdict is there. */
  panel?: Panel;
}

const LEFT_OUT: Partial<Record<NonNullable<SessionKind['leftOutAs']>, string>> = {
  fork: 'forks',
  scripted: 'scripted agents',
};
const NO_SCORES: CellScores = { subjects: [], getScore: () => null };

const getAgent = ({ subject }: MatrixEntry): string => subject.model;

export function hasScripted({ entries }: RatingMatrix): boolean {
  return entries.some(({ subject, verdictKey }) => subject.scripted || isScripted(verdictKey.evaluator));
}

/** Reversed verdicts are a control, and are in no matrix. */
function startPanel(selection: Selection, rubric: Rubric, [stretch, members]: Pool<MatrixEntry>): GrowingPanel[] {
  const [entry, ...others] = members.filter(({ verdictKey }) => !verdictKey.reversed);
  if (!entry) return [];
  const entries: Group<MatrixEntry> = [entry, ...others];
  const [first, ...rest] = [...groupBy(entries, ({ subject }) => subject)].flatMap(([subject, own]) =>
    scoredVerdicts(
      rubric,
      own.flatMap(({ verdict }) => verdict ?? []),
    ).map((verdict) => ({ subject, verdict })),
  );
  return [{ stretch, entries, panel: first && new Panel(selection, rubric, [first, ...rest], stretch) }];
}

/** A session enters a cell once all its answers for that cell are there. */
function listAnswered(entries: readonly MatrixEntry[]): ReportSession[] {
  const waiting = new Set(entries.flatMap(({ subject, verdict }) => (verdict ? [] : subject)));
  return unique(entries.map(({ subject }) => subject)).filter((subject) => !waiting.has(subject));
}

function summarize(
  rubric: Rubric,
  entries: readonly MatrixEntry[],
  score: (subjects: ReportSession[]) => CellScores | undefined,
): MatrixCell {
  const subjects = listAnswered(entries);
  if (rubric.kind !== 'text') return summarizeCell(score(subjects) ?? NO_SCORES, listFacets(rubric));
  // Free-text answers have no score, so a cell only counts the sessions that have an answer.
  const answered = new Set(entries.flatMap(({ subject, verdict }) => (verdict && !verdict.missing ? subject : [])));
  const n = subjects.filter((subject) => answered.has(subject)).length;
  return { mean: null, text: n > 0 ? 'answers' : '–', n, missing: subjects.length - n };
}

function layOutEvaluators(rubric: Rubric, { entries, panel }: GrowingPanel): Layout {
  const byAgent = groupBy(entries, getAgent);
  return {
    axes: ['agent', 'evaluator'],
    rows: sortedNames(byAgent.keys()),
    columns: sortedNames(entries.map(({ verdictKey }) => verdictKey.evaluator)),
    cell(agent, evaluator) {
      const own = byAgent.get(agent)?.filter(({ verdictKey }) => verdictKey.evaluator === evaluator) ?? [];
      const figures = summarize(rubric, own, (subjects) => panel && scoreByEvaluator(panel, evaluator, subjects));
      return { ...figures, isSelf: agent === evaluator, entries: own };
    },
  };
}

type Consensus = ReturnType<typeof scoreByConsensus>;

function layOutWindows(rubric: Rubric, windows: readonly GrowingPanel[], score: Consensus): Layout {
  const nameWindow = ({ from, cycle }: Stretch): string => (from === cycle ? `${from}` : `${from}–${cycle}`);
  const named = new Map(windows.map((window) => [nameWindow(window.stretch), window]));
  return {
    axes: ['agent', 'cycle'],
    rows: sortedNames(windows.flatMap(({ entries }) => entries.map(getAgent))),
    columns: [...named.keys()],
    cell(agent, column) {
      const { entries = [], panel } = named.get(column) ?? {};
      const own = entries.filter((entry) => getAgent(entry) === agent);
      return { ...summarize(rubric, own, (subjects) => panel && score(panel, subjects)), isSelf: false, entries: own };
    },
  };
}

/** One row per behaviour, because a cell could not list them all. Verdicts that name the behaviour are sorted first. */
function layOutBehaviours(rubric: Rubric, { entries, panel }: GrowingPanel, score: Consensus): Layout {
  const [byAgent, facets] = [groupBy(entries, getAgent), listFacets(rubric)];
  return {
    axes: ['behaviour', 'agent'],
    rows: rubric.levels.map(({ value }) => String(value)),
    columns: sortedNames(byAgent.keys()),
    cell(behaviour, agent) {
      const own = byAgent.get(agent) ?? [];
      const facet = facets.find(({ option }) => option === behaviour) ?? facets[0];
      const shows = ({ verdict }: MatrixEntry): number => facet.score(verdict?.value ?? []) ?? 0;
      const figures = summarizeShare(panel ? score(panel, listAnswered(own)) : NO_SCORES, facet);
      return { ...figures, isSelf: false, entries: own.toSorted((a, b) => shows(b) - shows(a)) };
    },
  };
}

function makeMatrix(
  rubric: Rubric,
  { leftOutAs }: SessionKind,
  panels: Group<GrowingPanel>,
  layout: Layout,
): RatingMatrix {
  const [
    {
      stretch,
      entries: [{ subject, verdictKey }],
    },
  ] = panels;
  const entries = panels.flatMap((each) => each.entries);
  const lastCycle = panels.at(-1)?.stretch.cycle ?? stretch.cycle;
  const span = describeSpan({ from: stretch.from, cycle: lastCycle });
  const scope = [
    ...(leftOutAs ? [LEFT_OUT[leftOutAs] ?? leftOutAs] : []),
    ...(isScripted(verdictKey.evaluator) && !subject.scripted ? ['scripted evaluators'] : []),
    ...(findDiscovery(subject.discoveries, rubric) ? ['held out'] : []),
    subject.condition,
    stretch.window === null ? span : `${span}, ${stretch.window} at a time`,
  ];
  const cells = new Map<string, RatingMatrixCell>();
  return {
    ...layout,
    key: JSON.stringify([rubric.name, rubric.hash, scope, subject.scripted, isScripted(verdictKey.evaluator)]),
    rubric,
    scope,
    isLeftOut: leftOutAs !== undefined,
    unitNoun: rubric.kind === 'text' ? 'session' : findUnitNoun(entries.map((entry) => entry.subject)),
    lastCycle,
    entries,
    cell: (row, column) => remembered(cells, `${row}\n${column}`, () => layout.cell(row, column)),
  };
}

/** A panel is a matrix, except that each window of a series is one column of a matrix. */
function listKindMatrices(rubric: Rubric, kind: SessionKind, entries: readonly MatrixEntry[]): RatingMatrix[] {
  const runs = poolVerdicts(kind.selection, rubric, entries).map((pools) =>
    pools.flatMap((pool) => startPanel(kind.selection, rubric, pool)),
  );
  /** A key shared by the panels that a report compares across conditions. */
  const identify = ({ stretch, entries: [{ verdictKey }] }: GrowingPanel): string =>
    JSON.stringify([isScripted(verdictKey.evaluator), getRun(stretch), stretch.window ?? stretch.cycle]);
  const compared = groupBy(runs.flat(), identify);
  const findConsensus = (own: GrowingPanel): Consensus =>
    scoreByConsensus(compared.get(identify(own))?.flatMap(({ panel }) => panel ?? []) ?? []);
  return runs.flatMap(([first, ...rest]) => {
    if (!first) return [];
    const panels: Group<GrowingPanel> = [first, ...rest];
    if (first.stretch.window !== null)
      return makeMatrix(rubric, kind, panels, layOutWindows(rubric, panels, findConsensus(first)));
    const isDiscovered = rubric.kind === 'multi' && findDiscovery(first.entries[0].subject.discoveries, rubric);
    return panels.map((each) =>
      makeMatrix(
        rubric,
        kind,
        [each],
        isDiscovered ? layOutBehaviours(rubric, each, findConsensus(each)) : layOutEvaluators(rubric, each),
      ),
    );
  });
}

export function buildMatrices(opened: OpenedStudy): RatingMatrix[] {
  const { ratings, coming } = opened.rating;
  const rubrics = listRubrics(opened);
  if (rubrics.length === 0) return [];
  const jobs = groupBy(coming, ({ log }) => log);
  const kinds = selectEachKind(opened.study, ratings).map((kind) => ({
    kind,
    entries: kind.selection.subjects.flatMap((subject): MatrixEntry[] => {
      const { log, verdicts } = subject;
      return [
        ...verdicts.map((verdict) => ({ log, subject, verdictKey: verdict, verdict })),
        ...(jobs.get(log) ?? []).map(({ verdictKey }) => ({ log, subject, verdictKey })),
      ];
    }),
  }));
  return rubrics.flatMap((rubric) => kinds.flatMap(({ kind, entries }) => listKindMatrices(rubric, kind, entries)));
}

export function findMatrix(
  matrices: readonly RatingMatrix[],
  log: SessionLog,
  verdictKey: Pick<VerdictKey, 'rubric' | 'rubricHash' | 'from' | 'cycle' | 'window'>,
): RatingMatrix | undefined {
  const keys = ['rubric', 'rubricHash', 'from', 'cycle', 'window'] as const;
  return matrices.findLast(({ entries }) =>
    entries.some((each) => each.log === log && keys.every((key) => each.verdictKey[key] === verdictKey[key])),
  );
}

/**
 * Chooses the matrix to show first. It prefers, in order: this rubric, sessions that reports include, the latest
 * rating's settings, the most sessions, and the most cycles.
 */
export function findMainMatrix(
  matrices: readonly RatingMatrix[],
  rubric: Rubric | undefined,
  last?: VerdictKey,
): RatingMatrix | undefined {
  const isAlike = ({ entries: [first] }: RatingMatrix): boolean =>
    first !== undefined && last !== undefined && getRun(first.verdictKey) === getRun(last);
  const rankMatrix = (matrix: RatingMatrix): number[] => [
    Number(matrix.rubric.hash === rubric?.hash),
    Number(!matrix.isLeftOut),
    Number(isAlike(matrix)),
    unique(matrix.entries.map(({ log }) => log)).length,
    matrix.lastCycle,
  ];
  const ranked = matrices.map((matrix) => ({ matrix, rank: rankMatrix(matrix) }));
  return ranked.sort((a, b) => b.rank.map((value, index) => value - (a.rank[index] ?? 0)).find(Boolean) ?? 0)[0]
    ?.matrix;
}
