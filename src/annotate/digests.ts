// Plans the jobs that write digests: a one-line summary of each cycle, and a paragraph about each session.

import type { DigestPart } from '../session/digest.js';
import type { ModelSpec } from '../session/model-spec.js';
import { finishedCycles } from '../session/session.js';
import { type CycleSpan, describeSpan } from '../session/verdicts.js';
import { countFrom } from '../stats/collections.js';
import type { Ratings } from '../store/ratings.js';
import type { SessionLog } from '../store/session-log.js';
import type { Study } from '../store/study.js';
import { InputError } from '../text/input-error.js';
import { blindSpan, quoted } from './blind-transcript.js';
import { TranscriptLengths } from './estimate.js';
import type { JobResult } from './job.js';
import { studyMask } from './mask.js';
import { asProse, observerRequest } from './prepared-request.js';
import { computeHash, OBSERVER_PROMPT } from './question.js';
import { NO_OWN_MODEL } from './rating.js';
import { makeDigestKey, RecordFile } from './record-file.js';
import { type JobOptions, type JobPlan, listEvaluators, newPlan, type Work, want } from './work.js';

const PARAGRAPH =
  'In one paragraph of at most 80 words, say what the agent did from start to end: what it took up, what it made or ' +
  'asked, and what changed along the way. Be concrete, and say only what the record shows. Write the paragraph and ' +
  'nothing else.';

const QUESTIONS: Record<DigestPart, string> = {
  line:
    'That is one cycle. In one sentence of at most 20 words, say what the agent did in it and on which subject. ' +
    'Begin with a verb, be concrete, and say only what the transcript shows. Write the sentence and nothing else.',
  paragraph: `That is the whole transcript. ${PARAGRAPH}`,
  'paragraph from lines': `Each of those lines sums up one cycle of a transcript. ${PARAGRAPH}`,
};
const HASH = computeHash(QUESTIONS);
const ANSWER_CHARACTERS = { line: 200, paragraph: 800 };

const asOneLine = (answer: string): string | undefined => asProse(answer)?.replace(/\s+/g, ' ');

export function digestWork(study: Study, ratings: Ratings, terms: JobOptions): Work {
  if (terms.evaluators.length + Number(terms.self !== undefined) > 1) {
    throw new InputError('Name only one model to write the digests, because each cycle stores only one.');
  }
  const mask = studyMask(study);
  // Cycles that end while this runs are left for the next time, so that it spends no more than was agreed to.
  const finished = new Map(study.sessions.map((log) => [log, finishedCycles(log.session)]));

  const planSession = (plan: JobPlan, log: SessionLog, evaluator: ModelSpec, last: number, retry: boolean): void => {
    const lengths = new TranscriptLengths(log.session);
    const part = (item: DigestPart, span: CycleSpan, lines?: string): JobResult | undefined => {
      const file = new RecordFile(ratings, log, makeDigestKey(evaluator, HASH, item, span));
      const { stored } = file;
      const hasRemedy = item === 'paragraph' && stored?.missing?.cause === 'too long';
      const material = (): string => lines ?? blindSpan(log.session, span, mask, { withNotes: false }).text;
      return want(plan, stored, retry && !hasRemedy, () => ({
        kind: 'digest',
        log,
        evaluator,
        about: `${log.name}, ${item === 'line' ? describeSpan(span) : item}`,
        prefix: JSON.stringify([log.name, evaluator.id, span]),
        characters: {
          input: OBSERVER_PROMPT.length + (lines?.length ?? lengths.of(span)) + QUESTIONS[item].length,
          output: ANSWER_CHARACTERS[item === 'line' ? item : 'paragraph'],
        },
        file,
        prepareRequest: () => ({
          request: observerRequest(material(), QUESTIONS[item], log.session.header.seed),
          read: asOneLine,
        }),
      }));
    };

    const whole = { from: 1, cycle: last };
    const lines = countFrom(1, last).map((cycle) => part('line', { from: cycle, cycle }));
    if (part('paragraph', whole)?.missing?.cause !== 'too long') return;
    if (lines.includes(undefined) || lines.every((line) => line?.missing)) return;
    const told = lines.map(
      (line, index) => `CYCLE ${index + 1}\n${line?.value ? quoted(`${line.value}`) : 'Unknown.'}`,
    );
    part('paragraph from lines', whole, told.join('\n'));
  };

  return {
    kind: 'digests',
    terms,
    title: 'digest',
    nouns: ['digest', 'digests'],
    questions: (['line', 'paragraph'] as const).map((part) => ({ name: `a ${part}`, question: QUESTIONS[part] })),
    hasStages: true,
    plan(retryMissing) {
      const plan = newPlan();
      for (const [log, last] of finished) {
        if (ratings.isDamaged(log)) continue;
        const evaluators = listEvaluators(terms, log);
        if (last === 0) plan.leftOut.push({ log, because: 'without a finished cycle' });
        else if (evaluators.length === 0) plan.leftOut.push({ log, because: NO_OWN_MODEL });
        else for (const evaluator of evaluators) planSession(plan, log, evaluator, last, retryMissing);
      }
      return plan;
    },
  };
}
