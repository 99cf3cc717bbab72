// The questions put to one session. They are kept when the view closes, so that a paid answer is never lost.
import { checkTerms } from '../../annotate/annotator.js';
import { type Question, Questioner, UnsavedAnswer } from '../../annotate/ask.js';
import { Progress } from '../../requests/progress.js';
import { Asks } from '../../store/asks.js';
import type { SessionLog } from '../../store/session-log.js';
import { checkCycle } from '../../study/running/cycle-number.js';
import { rememberPerObject } from '../../text/remembering.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';

export class Questions {
  readonly asks: Asks;
  /** It stays after a failure, without its progress, so that the question need not be typed again. */
  latest: { text: string; progress?: Progress } | undefined;

  constructor(private readonly log: SessionLog) {
    this.asks = new Asks(log);
  }

  put(lab: Lab, opened: OpenedStudy, question: Question): void {
    checkCycle(this.log, question.cycle, 'finished');
    const questioner = new Questioner(this.log, this.asks, question, { env: lab.env, watched: true });
    const latest = { text: question.text, progress: new Progress() };
    this.latest = latest;
    questioner.on('progress', () => {
      latest.progress = questioner.progress ?? latest.progress;
      lab.screen.drawSoon();
    });
    const done = checkTerms(questioner.work.terms, lab.env)
      .then(() => questioner.answer())
      .then(
        () => {
          this.latest = undefined;
        },
        (error: unknown) => {
          if (error instanceof UnsavedAnswer) this.asks.all.push(error.exchange);
          this.latest = error instanceof UnsavedAnswer ? undefined : { text: question.text };
          throw error;
        },
      );
    opened.backgroundTasks.track({
      done,
      requestsInFlight: () => 1,
      interrupt: ({ now }) => (now || latest.progress.retry) && questioner.interrupt({ now: true }),
    });
  }
}

const recallQuestions = rememberPerObject((log: SessionLog) => new Questions(log));

export function questionsTo(log: SessionLog): Questions {
  const questions = recallQuestions(log);
  questions.asks.refresh();
  return questions;
}
