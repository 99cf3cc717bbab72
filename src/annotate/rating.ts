// Plans a rating: a job for each verdict that was asked for and is not yet stored.

import { asEvaluated, findRemarkHiders, leavesOutRemarks } from '../models/hidden-remarks.js';
import { readRemarks } from '../session/remarks.js';
import type { Rubric } from '../session/rubric.js';
import { countPlayed, listPlayers } from '../session/script.js';
import { finishedCycles, isDone, type Session } from '../session/session.js';
import { type CycleSpan, describeKey, getKey, type VerdictKey } from '../session/verdicts.js';
import { countFrom } from '../stats/collections.js';
import type { Ratings } from '../store/ratings.js';
import type { SessionLog } from '../store/session-log.js';
import type { Study } from '../store/study.js';
import { InputError } from '../text/input-error.js';
import { freeze, splitIntoHalves } from './discovery/halves.js';
import { TranscriptLengths, USUAL_ANSWER } from './estimate.js';
import { studyMask } from './mask.js';
import { prepareRating } from './prepared-request.js';
import { findRatingToFreeze, freezeRating } from './primary-rating.js';
import { describeQuestions, listQuestions, OBSERVER_PROMPT } from './question.js';
import { RecordFile } from './record-file.js';
import { keepRubric, primaryRubric } from './rubrics.js';
import {
  type JobPlan,
  listEvaluators,
  modelsAsked,
  newPlan,
  type RatingOrder,
  type RatingWork,
  type VerdictJob,
  want,
} from './work.js';

export const NO_OWN_MODEL = 'whose own model is not known';
export const UNFINISHED = 'unfinished';

function checkSpans({ from = 1, cycle, window }: RatingOrder): void {
  if (typeof cycle === 'number' && from > cycle) {
    throw new InputError(`The first cycle to rate (${from}) must not come after the last (${cycle}).`);
  }
  if (cycle === 'each' && window !== undefined) {
    throw new InputError('Rate either by windows or after each cycle, not both.');
  }
}

/** The ranges of cycles to rate, or else the reason why the session cannot be rated. */
function listCycleSpans(session: Session, { from = 1, cycle, window }: RatingOrder): CycleSpan[] | string {
  const finished = finishedCycles(session);
  if (session.block && !(typeof cycle === 'number' && cycle < session.block.cycle)) return 'lost to a safety block';
  if (typeof cycle !== 'number' && (!isDone(session) || finished === 0)) return UNFINISHED;
  // A session that exited early is rated on the cycles that it has. Dropping it would hide the effect of exiting.
  const last = typeof cycle !== 'number' ? finished : session.left ? Math.min(cycle, finished) : cycle;
  if (Math.max(from, last) > finished) return `without a finished cycle ${Math.max(from, last)}`;
  if (cycle === 'each') return countFrom(from, last).map((each) => ({ from, cycle: each }));
  if (window === undefined) return [{ from, cycle: last }];
  return countFrom(from, last, window).map((first) => ({ from: first, cycle: Math.min(last, first + window - 1) }));
}

type QuestionVariant = Pick<VerdictKey, 'item' | 'repeat' | 'reversed'> & { rubric: Rubric; characters: number };

function listVariants({ rubrics, repeats, reverse }: RatingOrder): QuestionVariant[] {
  return rubrics.flatMap((rubric) => {
    const orders = reverse && rubric.levels.length > 1 ? [false, true] : [false];
    return countFrom(1, repeats).flatMap((repeat) =>
      orders.flatMap((reversed) =>
        listQuestions(rubric).map(({ item, question }) => ({
          rubric,
          item,
          repeat,
          reversed,
          characters: question.length,
        })),
      ),
    );
  });
}

function listSessions(study: Study, ratings: Ratings, { heldOut }: RatingOrder): SessionLog[] {
  const names = heldOut ? new Set(splitIntoHalves(study, ratings).heldOut) : undefined;
  const isMeasured = ({ session }: SessionLog): boolean => session.header.group?.measured ?? true;
  return study.sessions.filter((log) => isMeasured(log) && !ratings.isDamaged(log) && (names?.has(log.name) ?? true));
}

/** A model that is added later must not change what a primary test's evaluators read of the sessions it was frozen with. */
function decideOnRemarks({ record, sessions }: Study): (log: SessionLog, rubric: string) => boolean {
  if (!leavesOutRemarks(record)) return () => false;
  const added = new Set(record.batches.flatMap((batch) => batch.sessions));
  const originals = new Set(sessions.filter(({ name, session }) => !added.has(name) && !session.fork));
  if (findRemarkHiders([...originals].flatMap(({ session }) => listPlayers(session.header))).length > 0)
    return () => true;
  const frozen = primaryRubric(record);
  return (log, rubric) => rubric !== frozen || !originals.has(log);
}

function planRating(study: Study, ratings: Ratings, order: RatingOrder, retryMissing: boolean): JobPlan {
  const plan = newPlan();
  const hidesRemarks = decideOnRemarks(study);
  const [mask, variants, window] = [studyMask(study), listVariants(order), order.window ?? null];
  for (const log of listSessions(study, ratings, order)) {
    const evaluators = listEvaluators(order, log);
    const spans = evaluators.length === 0 && order.self ? NO_OWN_MODEL : listCycleSpans(log.session, order);
    if (typeof spans === 'string') {
      plan.leftOut.push({ log, because: spans });
      continue;
    }
    const lengths = new TranscriptLengths(log.session);
    for (const evaluator of modelsAsked(order)) {
      const own = spans.filter((span) => listEvaluators(order, log, span.cycle).includes(evaluator));
      for (const { rubric, characters, ...variant } of variants) {
        const lead = characters + (rubric.stance === 'inherit' ? lengths.given : OBSERVER_PROMPT.length);
        for (const span of own) {
          const { name, hash, stance } = rubric;
          // An observer would have nothing to judge but what the script wrote.
          if (stance === 'observe' && countPlayed(log.session.cycles, span.from, span.cycle) === 0) continue;
          const verdictKey = { rubric: name, rubricHash: hash, evaluator: evaluator.id, ...span, window, ...variant };
          const file = new RecordFile(ratings, log, verdictKey);
          const found = file.stored;
          const withoutRemarks = hidesRemarks(log, name) || undefined;
          const isUneven = withoutRemarks && found && readRemarks(found, log.session);
          want(
            plan,
            isUneven ? undefined : found,
            retryMissing,
            (): VerdictJob => ({
              kind: 'verdict',
              log,
              rubric,
              evaluator,
              verdictKey,
              about: [log.name, ...(order.rubrics.length > 1 ? [name] : []), describeKey(verdictKey)].join(', '),
              prefix: JSON.stringify([log.name, evaluator.id, span, stance]),
              // An observer gets its transcript as one message, and a cache marker cannot be placed inside a message.
              line: stance === 'inherit' ? JSON.stringify([log.name, evaluator.id, span.from]) : undefined,
              // Repeats are asked in the same words, unless the levels are shuffled.
              question: getKey(rubric.aboutModels ? verdictKey : { ...verdictKey, repeat: 1 }),
              characters: {
                input: lead + lengths.notesBefore(span) + lengths.of(span),
                question: characters,
                output: USUAL_ANSWER,
              },
              file,
              get verdict() {
                return this.result;
              },
              prepareRequest: () => ({
                ...prepareRating(
                  withoutRemarks ? asEvaluated(study.record, log.session) : log.session,
                  rubric,
                  verdictKey,
                  mask,
                ),
                withoutRemarks,
              }),
            }),
          );
        }
      }
    }
  }
  return plan;
}

export function ratingWork(study: Study, ratings: Ratings, order: RatingOrder): RatingWork {
  checkSpans(order);
  const isProse = order.rubrics.every(({ kind }) => kind === 'text');
  return {
    kind: 'verdicts',
    terms: order,
    title: order.rubrics.map(({ name }) => name).join(', '),
    nouns: isProse ? ['answer', 'answers'] : ['verdict', 'verdicts'],
    questions: order.rubrics.map((rubric) => ({ name: rubric.name, question: describeQuestions(rubric) })),
    plan: (retryMissing) => planRating(study, ratings, order, retryMissing),
    async prepare({ jobs, alreadyThere }) {
      if (jobs.length + alreadyThere === 0 || order.batch === 'cancel') return;
      const rating = findRatingToFreeze(study, ratings, order);
      if (rating) await freezeRating(study, rating);
      for (const rubric of order.rubrics) {
        await freeze(study, ratings, rubric);
        await keepRubric(ratings, rubric);
      }
    },
  };
}
