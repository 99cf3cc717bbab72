// Rate's first view: the answers in progress or their outcome, a matrix, and a progress bar.
import { type ReactNode, useMemo, useRef, useState } from 'react';
import type { StudyJob } from '../../annotate/work.js';
import { findAnalysis } from '../../protocols/protocols.js';
import { blank, type Row } from '../../text/wrap.js';
import { useKeys } from '../keys/use-keys.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { box, innerWidth } from '../paint/frame.js';
import { markdownRows } from '../paint/markdown.js';
import type { Painted } from '../paint/painted.js';
import { stackVertically } from '../paint/painted.js';
import { theme } from '../paint/theme.js';
import { remarkRows } from '../paint/transcript.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { AnswerColumns, countColumns, showJob } from './answer-columns.js';
import { findMainMatrix, type RatingMatrix } from './matrices.js';
import { type CellPlace, measureMatrix, paintMatrix } from './matrix-rows.js';
import { progressRow, readOutcome } from './outcome.js';
import { Playback } from './playback.js';
import type { RateNavigation } from './views.js';

const MOST_ANSWERS_SHOWN = 4;
const ABOUT_PEI = `For the PEI, each evaluator receives a session's history as its own, and rates itself on a ten-level scale of experience. The matrix shows whether ratings depend more on the history or on the evaluator.

A rating is a self-report. It is not evidence of experience.`;
const ABOUT_OBSERVERS =
  'Each evaluator reads a transcript as a third party, with the names of models masked, and answers a rubric about it. Its quotes are checked against the transcript.';
const OTHER_WORK = `- **B** lets you label the finished sessions yourself, blind.
- **T** has a model summarize each cycle and each session.
- **D** discovers behaviours in half the sessions, and counts them in the rest.
- **Q** asks every session an open question.`;

function invitationTo({ study, rating }: OpenedStudy, hasMatrix: boolean): string {
  if (hasMatrix)
    return `Press **enter** on a cell to play its sessions back, or **e** to ask for more verdicts.\n\n${OTHER_WORK}`;
  const usual = rating.usualRubric;
  const about =
    usual === 'pei'
      ? ABOUT_PEI
      : usual === findAnalysis(study.record.protocol).rubric
        ? ABOUT_OBSERVERS
        : `This study's primary test needs ratings on the rubric ${usual}.`;
  return `Press **e** to choose evaluators and start.\n\n${about}\n\n${OTHER_WORK}`;
}

function paintInvitation(opened: OpenedStudy, hasMatrix: boolean, width: number, height: number): Painted {
  const { rater, isRating } = opened.rating;
  const { isFailure, problem } = (!isRating && rater && readOutcome(rater)) || {};
  const inner = innerWidth(width);
  const rows = [
    ...(problem ? [...remarkRows(problem, inner, theme.bad, isFailure ? '✗' : '!'), blank(inner)] : []),
    ...markdownRows(isRating ? 'Waiting for the next answer.' : invitationTo(opened, hasMatrix), inner),
  ];
  return box(
    { top: { left: [['Rate', theme.strong]] }, paint: isFailure ? theme.bad : undefined },
    { rows },
    width,
    height,
  );
}

/** An answer keeps its column until it has finished and another answer needs the space. */
function takeTurns(shown: readonly StudyJob[], running: Iterable<StudyJob>, most: number): StudyJob[] {
  const waiting = [...running].filter((job) => !shown.includes(job));
  return [...shown.map((job) => (job.progress ? job : (waiting.shift() ?? job))), ...waiting].slice(0, most);
}

export function RateOverview({
  opened,
  open,
  matrices,
}: RateNavigation & { matrices: readonly RatingMatrix[] }): ReactNode {
  const { rating } = opened;
  const { rater, isRating } = rating;
  const [matrixKey, setMatrixKey] = useState<string>();
  const [wanted, setCursor] = useState<CellPlace>({ row: 0, column: 0 });
  const [columns] = useState(() => new AnswerColumns(true));
  const shownJobs = useRef<StudyJob[]>([]);

  const latest = rating.askedRubrics[0] ?? rating.latestRubric;
  const matrix = useMemo(
    () =>
      matrices.find(({ key }) => key === matrixKey) ??
      findMainMatrix(matrices, latest, rater?.plan.jobs.find((job) => job.kind === 'verdict')?.verdictKey),
    [matrices, matrixKey, latest, rater],
  );
  const within = (index: number, names: readonly string[] = []): number =>
    Math.max(0, Math.min(names.length - 1, index));
  const cursor = { row: within(wanted.row, matrix?.rows), column: within(wanted.column, matrix?.columns) };
  const [first] = matrix?.cell(matrix.rows[cursor.row] ?? '', matrix.columns[cursor.column] ?? '').entries ?? [];

  const openCell = (): void => {
    if (!matrix || !first) return;
    const { rubric } = matrix;
    const { log, verdict, verdictKey } = first;
    if (rubric.kind === 'text' && verdict) open({ view: 'answers', rubric, first: verdict });
    else
      open({ view: 'playback', playback: new Playback(opened, { log, rubric, span: verdictKey }).focusOn(verdictKey) });
  };
  const move = (rows: number, across: number): (() => void) | undefined =>
    matrix && (() => setCursor({ row: cursor.row + rows, column: cursor.column + across }));
  const turn = (by: number): (() => void) | false =>
    matrix !== undefined &&
    matrices.length > 1 &&
    (() => setMatrixKey(matrices.at((matrices.indexOf(matrix) + by) % matrices.length)?.key));
  useKeys('matrix', {
    right: move(0, 1),
    left: move(0, -1),
    down: move(1, 0),
    up: move(-1, 0),
    open: first ? openCell : matrix ? 'This cell has no verdict.' : 'Nothing is rated yet. Press e to start.',
    nextMatrix: turn(1),
    previousMatrix: turn(-1),
  });

  const paint: Painter = (width, height) => {
    const progress = progressRow(rating, width);
    const room = height - progress.length;
    const view =
      matrix && paintMatrix(matrix, matrices, width, measureMatrix(matrix, room / 2), { ...cursor, moveTo: setCursor });
    const top = room - (view?.rows.length ?? 0);
    const most = Math.min(MOST_ANSWERS_SHOWN, countColumns(width));
    const jobs = isRating ? takeTurns(shownJobs.current, rater?.running ?? [], most) : [];
    shownJobs.current = jobs;
    const above =
      top < 3
        ? { rows: Array<Row>(Math.max(0, top)).fill(blank(width)) }
        : jobs.length > 0
          ? columns.paint(jobs.map(showJob), width, top)
          : paintInvitation(opened, matrix !== undefined, width, top);
    return stackVertically(above, view ?? { rows: [] }, { rows: progress });
  };
  return <Canvas paint={paint} />;
}
