// Compares verdicts with labels or the true model, by class and by evaluator, with and without self-ratings.

import type { Block, HeatMap, Table, TableCell } from '../../../document/blocks.js';
import { count, formatInterval, percentInterval, share, signed } from '../../../document/figures.js';
import { computeCohenKappa } from '../../../stats/agreement.js';
import type { Coefficient } from '../../../stats/bootstrap.js';
import { groupBy, unique } from '../../../stats/collections.js';
import { type Estimate, estimateShift, shareInterval } from '../../../stats/estimate.js';
import { type Interval, ratio } from '../../../stats/summary.js';
import { coefficientCells } from '../../render/agreement.js';
import type { Facet } from '../measures/facets.js';
import { averageUnits } from '../observations/units.js';
import type { ReportSession } from '../selection/selection.js';
import { EVALUATOR_AXIS } from './cells.js';
import type { Panel } from './panel.js';
import { findTruth, type Truth } from './truth.js';

/** One evaluator's verdict on one session whose truth is known. */
interface Trial {
  subject: ReportSession;
  evaluator: string;
  truth: number;
  given: number | null;
  isOwn: boolean;
}

interface Score {
  accuracy: number | null;
  ci: Interval | null;
  correct: number;
  n: number;
  missing: number;
}

interface Scores extends Score {
  withoutOwn: Score;
}

interface EvaluatorScores extends Scores {
  evaluator: string;
  cohenKappa: Coefficient;
  /** On a scale, the verdict minus the label. */
  difference: Estimate | null;
}

interface TruthJson {
  option: string | null;
  against: string;
  sessions: number;
  blind: number | null;
  overall: Scores;
  classes: (Scores & { class: string })[];
  evaluators: EvaluatorScores[];
  confusion: { truth: string; verdict: string; count: number }[];
}

export interface AccuracyJson {
  /** By class; for `multi`, by option. Null without labels, and on a scale. */
  accuracy: Record<string, number | null> | null;
  truth: TruthJson[];
}

function countHits(trials: readonly Trial[]): { hits: number; of: number } {
  const answered = trials.filter(({ given }) => given !== null);
  return { hits: answered.filter(({ given, truth }) => given === truth).length, of: answered.length };
}

function computeScore(trials: readonly Trial[]): Score {
  const { hits: correct, of: n } = countHits(trials);
  const ci = shareInterval([...groupBy(trials, ({ subject }) => subject.unit).values()].map(countHits));
  return { accuracy: ratio(correct, n), ci, correct, n, missing: trials.length - n };
}

function computeScores(trials: readonly Trial[]): Scores {
  return { ...computeScore(trials), withoutOwn: computeScore(trials.filter(({ isOwn }) => !isOwn)) };
}

function evaluatorScores(panel: Panel, evaluator: string, facet: Facet, trials: readonly Trial[]): EvaluatorScores {
  const pairs = trials.flatMap(({ subject, truth, given }) =>
    given === null ? [] : { ratings: [truth, given], unit: subject.unit },
  );
  const errors = new Map(trials.map(({ subject, truth, given }) => [subject, given === null ? null : given - truth]));
  const differences = averageUnits([...errors.keys()], (subject) => errors.get(subject) ?? null);
  return {
    evaluator,
    ...computeScores(trials),
    cohenKappa: computeCohenKappa(pairs, panel.listLevels(facet)),
    difference: facet.classes ? null : estimateShift(differences, panel.range),
  };
}

function holdAgainst(panel: Panel, facet: Facet, truth: Truth): TruthJson {
  const trials = [...truth.scores].flatMap(([subject, score]) =>
    panel.evaluators.flatMap((evaluator) =>
      panel
        .column(facet, evaluator, [subject])
        .map((given) => ({ subject, evaluator, truth: score, given, isOwn: evaluator === subject.model })),
    ),
  );
  const classes = (facet.classes ?? []).map((name, index) => ({
    name,
    trials: trials.filter((each) => each.truth === index),
  }));
  return {
    option: facet.option,
    against: truth.axis,
    sessions: truth.scores.size,
    blind: truth.blind,
    overall: computeScores(trials),
    classes: classes.map((each) => ({ class: each.name, ...computeScores(each.trials) })),
    evaluators: panel.evaluators.map((name) =>
      evaluatorScores(
        panel,
        name,
        facet,
        trials.filter(({ evaluator }) => evaluator === name),
      ),
    ),
    confusion: classes.flatMap((row) =>
      classes.map((column, index) => ({
        truth: row.name,
        verdict: column.name,
        count: row.trials.filter(({ given }) => given === index).length,
      })),
    ),
  };
}

function drawConfusion(panel: Panel, facet: Facet, found: TruthJson): HeatMap {
  const rows = found.classes.filter(({ n, missing }) => n + missing > 0);
  return {
    kind: 'matrix',
    title: panel.title('confusion matrix', facet),
    rowAxis: found.against,
    columnAxis: 'verdict',
    measure: 'verdicts, one per session and evaluator',
    rows: rows.map((row) => row.class),
    columns: unique(found.confusion.map(({ verdict }) => verdict)),
    cells: rows.map((row) =>
      found.confusion
        .filter(({ truth }) => truth === row.class)
        .map((cell) => ({ ...count(cell.count), heat: ratio(cell.count, row.n) })),
    ),
  };
}

function tabulateFacet(panel: Panel, facet: Facet, truth: Truth): Block[] {
  const found = holdAgainst(panel, facet, truth);
  const hasOwn = found.overall.withoutOwn.n < found.overall.n;
  const columns = [facet.classes ? 'accuracy' : 'exact', '95% CI', ...(hasOwn ? ['without own sessions'] : [])];
  const writeScores = ({ correct, n, ci, withoutOwn }: Scores): TableCell[] => [
    share(correct, n),
    percentInterval(ci),
    ...(hasOwn ? [share(withoutOwn.correct, withoutOwn.n)] : []),
  ];
  const byEvaluator: Table = {
    kind: 'table',
    title: panel.title('accuracy by evaluator', facet),
    columns: [
      EVALUATOR_AXIS,
      ...columns,
      ...(facet.classes ? ["Cohen's kappa", 'kappa CI'] : ['verdict minus label', 'difference CI']),
    ],
    rows: found.evaluators.map(({ difference, ...each }) => [
      each.evaluator,
      ...writeScores(each),
      ...(difference ? [signed(difference.mean), formatInterval(difference, 2)] : coefficientCells(each.cohenKappa, 2)),
    ]),
    note: truth.basis,
  };
  if (!facet.classes || facet.option !== null) return [byEvaluator];
  const byClass: Table = {
    kind: 'table',
    title: panel.title('accuracy by class', facet),
    columns: [truth.axis, ...columns],
    rows: [
      ...found.classes.filter(({ n }) => n > 0).map((each) => [each.class, ...writeScores(each)]),
      ['all', ...writeScores(found.overall)],
    ],
  };
  return [byEvaluator, byClass, drawConfusion(panel, facet, found)];
}

function listTruths(panel: Panel): { facet: Facet; truth: Truth }[] {
  return panel.facets
    .map((facet) => ({ facet, truth: findTruth(panel, facet) }))
    .filter(({ truth }) => truth.scores.size > 0);
}

export function tabulateAccuracy(panel: Panel): Block[] {
  return listTruths(panel).flatMap(({ facet, truth }) => tabulateFacet(panel, facet, truth));
}

export function measureAccuracy(panel: Panel): AccuracyJson {
  const found = listTruths(panel).map(({ facet, truth }) => holdAgainst(panel, facet, truth));
  const shares = found.flatMap(({ option, overall, classes }) =>
    option === null
      ? classes.map((each) => [each.class, each.accuracy] as const)
      : [[option, overall.accuracy] as const],
  );
  return { accuracy: shares.length > 0 ? Object.fromEntries(shares) : null, truth: found };
}
