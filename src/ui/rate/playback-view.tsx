// The key handlers and timer of a playback. The keys are the same as in Read.
import { type ReactNode, useState } from 'react';
import { studyMask } from '../../annotate/mask.js';
import { prepareRating } from '../../annotate/prepared-request.js';
import type { StudyJob } from '../../annotate/work.js';
import { getKey } from '../../session/verdicts.js';
import { useLab } from '../context.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { stackVertically } from '../paint/painted.js';
import { labelUnblinded } from '../read/annotate.js';
import { requestPage } from '../read/pages.js';
import { changeSpeed, USUAL_SECONDS_PER_STEP } from '../read/position.js';
import { readerAt } from '../read/target.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { createScrollHandlers } from '../widgets/use-scrolling.js';
import { useTicker } from '../widgets/use-ticker.js';
import { findLikeQuestion } from './answer-list.js';
import { findMatrix, type RatingMatrix } from './matrices.js';
import { measureMatrix, paintMatrix } from './matrix-rows.js';
import { progressRow } from './outcome.js';
import { Playback } from './playback.js';
import type { RateNavigation } from './views.js';

/** At this height or more, the matrix is shown under the playback. */
const ROOM_FOR_THE_MATRIX = 30;

export function followJob(opened: OpenedStudy, job: StudyJob | undefined): Playback | undefined {
  if (job?.kind !== 'verdict') return undefined;
  return new Playback(opened, { log: job.log, rubric: job.rubric, span: job.verdictKey }, true);
}

function movingCommands(playback: Playback, { opened, replace }: RateNavigation): Handlers<'playback'> {
  const { question, quotes, quote, answers, columns } = playback;
  const byHand = (move: () => void) => () => {
    playback.isPlaying = false;
    playback.follows = false;
    move();
  };
  const turnQuote = (by: 1 | -1): (() => void) | string => {
    const next = quotes.at(quote ? (quotes.indexOf(quote) + by) % quotes.length : Math.min(0, by));
    return next ? byHand(() => playback.showQuote(next)) : 'No answer here has a quote from the transcript.';
  };
  const turnSession = (by: 1 | -1) => () => {
    const { sessions } = opened.study;
    const at = sessions.indexOf(question.log);
    const others = [...sessions.slice(at + 1), ...sessions.slice(0, at)];
    for (const log of by > 0 ? others : others.reverse()) {
      const like = findLikeQuestion(opened, question, log);
      if (like) return replace({ view: 'playback', playback: new Playback(opened, like) });
    }
    throw new Error(`No other session is rated on ${question.rubric.name}.`);
  };
  const focus = (by: number): (() => void) | false =>
    answers.length > 1 &&
    (() => {
      columns.focus = (columns.focus + by + answers.length) % answers.length;
    });
  const play = (): void => {
    playback.isPlaying = true;
    playback.goTo(playback.findStep(1) ?? { cycle: question.span.from, steps: 1 });
  };
  const pause = (): void => {
    playback.isPlaying = false;
  };
  return {
    nextCycle: byHand(() => playback.goToCycle(playback.position.cycle + 1)),
    previousCycle: byHand(() => playback.goToCycle(playback.position.cycle - 1)),
    nextStep: byHand(() => playback.goTo(playback.findStep(1))),
    previousStep: byHand(() => playback.goTo(playback.findStep(-1))),
    play: !playback.isPlaying && play,
    stopPlaying: playback.isPlaying && pause,
    nextHit: turnQuote(1),
    previousHit: turnQuote(-1),
    nextSession: turnSession(1),
    previousSession: turnSession(-1),
    focus: focus(1),
    focusBack: focus(-1),
  };
}

function openingCommands(lab: Lab, playback: Playback, { opened, open, back }: RateNavigation): Handlers<'playback'> {
  const { log, rubric, span } = playback.question;
  const { focused } = playback;
  const showRequest = (): void => {
    if (!focused) return;
    const { request } = prepareRating(playback.session, rubric, focused.verdictKey, studyMask(opened.study));
    open({ view: 'page', page: requestPage(`Sent to ${focused.verdictKey.evaluator} about ${log.name}`, request) });
  };
  const scrollAnswer = (by: 1 | -1): (() => void) | undefined =>
    focused && (() => playback.columns.getScroller(getKey(focused.verdictKey)).page(by));
  return {
    open: () => lab.read(readerAt(log, playback.position.cycle, playback.quote?.text ?? '')),
    label:
      span.from > 1 || rubric.kind === 'text'
        ? 'You can label only on a rubric with levels, and only from cycle 1.'
        : () => labelUnblinded({ lab, opened, log, cycle: span.cycle }, rubric),
    outline: () => open({ view: 'verdicts', log }),
    sent: showRequest,
    sideDown: scrollAnswer(1),
    sideUp: scrollAnswer(-1),
    back,
  };
}

export function PlaybackView({
  playback,
  matrices,
  ...navigation
}: RateNavigation & { playback: Playback; matrices: readonly RatingMatrix[] }): ReactNode {
  const lab = useLab();
  const { opened, replace } = navigation;
  const [seconds, setSeconds] = useState(USUAL_SECONDS_PER_STEP);
  useKeys('playback', {
    ...movingCommands(playback, navigation),
    ...openingCommands(lab, playback, navigation),
    faster: () => setSeconds(changeSpeed(seconds, 1)),
    slower: () => setSeconds(changeSpeed(seconds, -1)),
  });
  useKeys('scrolling', createScrollHandlers(playback.transcript));

  useTicker(playback.isPlaying && !lab.dialog ? seconds * 1000 : undefined, () => {
    const { rater, isRating } = opened.rating;
    const next = playback.findStep(1);
    playback.goTo(next);
    if (!next && !(playback.follows && isRating)) playback.isPlaying = false;
    else if (!next && playback.answers.every(({ verdict }) => verdict)) {
      // Follow the job that started last, because it has the most left to stream.
      const following = followJob(opened, [...(rater?.running ?? [])].at(-1));
      if (following) replace({ view: 'playback', playback: following });
    }
    lab.render();
  });

  const { log, span, rubric } = playback.question;
  const matrix = findMatrix(matrices, log, { ...span, rubric: rubric.name, rubricHash: rubric.hash });
  const paint: Painter = (width, height) => {
    const matrixRows =
      matrix && height >= ROOM_FOR_THE_MATRIX
        ? paintMatrix(matrix, matrices, width, measureMatrix(matrix, height / 4)).rows
        : [];
    const below = [...matrixRows, ...progressRow(opened.rating, width)];
    return stackVertically(playback.paint(width, height - below.length, `${seconds} s per step`), { rows: below });
  };
  return <Canvas paint={paint} />;
}
