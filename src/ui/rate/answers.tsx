// Shows the answers to an open question side by side.
import { type ReactNode, useMemo, useState } from 'react';
import { answersRubric, type Rubric } from '../../session/rubric.js';
import { modelAt } from '../../session/script.js';
import { describeKey, getKey, type Verdict } from '../../session/verdicts.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Span } from '../../text/wrap.js';
import { clip } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { stackVertically } from '../paint/painted.js';
import { clickToChoose } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { createScrollHandlers } from '../widgets/use-scrolling.js';
import type { AnswerColumn } from './answer-columns.js';
import { AnswerColumns } from './answer-columns.js';

interface AnswersProps {
  opened: OpenedStudy;
  rubric: Rubric;
  /** The one to start on. */
  first?: Verdict;
  back(): void;
}

type SessionAnswer = AnswerColumn & { log: SessionLog; result: Verdict };

const NARROWEST_COLUMN = 38;

/**
 * Sorted by run, so that adjacent answers come from different models and conditions. A session's answers stay together.
 */
function listAnswers({ study, rating }: OpenedStudy, rubric: Rubric): SessionAnswer[] {
  const showVerdict = (log: SessionLog, result: Verdict): SessionAnswer => {
    const { evaluator, cycle } = result;
    const isOwn = rubric.stance === 'inherit' && evaluator === modelAt(log.session.header, cycle).id;
    const about = `${isOwn ? 'itself' : evaluator}, ${describeKey(result)}`;
    return { id: `${log.name} ${getKey(result)}`, model: evaluator, title: log.name, about, rubric, result, log };
  };
  return study.sessions
    .toSorted((a, b) => a.session.header.run - b.session.header.run)
    .flatMap((log) =>
      rating.ratings
        .of(log)
        .all.filter((verdict) => answersRubric(verdict, rubric))
        .sort((a, b) => a.from - b.from || a.cycle - b.cycle)
        .map((verdict) => showVerdict(log, verdict)),
    );
}

export function Answers({ opened, rubric, first, back }: AnswersProps): ReactNode {
  const lab = useLab();
  const answers = useMemo(() => listAnswers(opened, rubric), [opened, rubric]);
  const [columns] = useState(() => new AnswerColumns(false));
  const [cursor, setCursor] = useState(() =>
    Math.max(
      0,
      answers.findIndex(({ result }) => result === first),
    ),
  );
  const [isZoomed, setZoomed] = useState(false);
  const current = answers[cursor];
  const moveTo = (index: number): void => setCursor(Math.max(0, Math.min(answers.length - 1, index)));
  columns.focus = cursor;
  useKeys('answers', {
    right: () => moveTo(cursor + 1),
    left: () => moveTo(cursor - 1),
    open: current && (() => lab.read({ view: 'reader', logs: [current.log], cycle: current.result.cycle })),
    zoom: () => setZoomed(!isZoomed),
    back,
  });
  useKeys('scrolling', createScrollHandlers(...(current ? [columns.getScroller(current.id)] : [])));

  const paint: Painter = (width, height) => {
    const across = isZoomed ? 1 : Math.max(1, Math.floor(width / NARROWEST_COLUMN));
    const title: Span = [` ${rubric.name} ${cursor + 1}/${answers.length} `, theme.strong];
    return stackVertically(
      { rows: [clip([title, rubric.question.replace(/\s+/g, ' ')], width)] },
      columns.paint(answers, width, height - 1, { across, onClick: clickToChoose(cursor, moveTo) }),
    );
  };
  return <Canvas paint={paint} />;
}
