// For measures with `answers_to`: a view of a session in which each cycle holds only what a copy of the agent answered
// after it. Patterns, choices and commands read that view as they read any session.

import { isPlannedRubric } from '../../../annotate/rubrics.js';
import { findPrimaryQuestion } from '../../../protocols/measure-scope.js';
import type { Discoveries } from '../../../session/discoveries.js';
import { answersRubric, isOpenQuestion, type Rubric } from '../../../session/rubric.js';
import { modelAt } from '../../../session/script.js';
import type { Cycle, Session, Step } from '../../../session/session.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy, unique } from '../../../stats/collections.js';
import type { StoredRubric } from '../../../store/ratings.js';
import type { SessionLog } from '../../../store/session-log.js';
import type { Study } from '../../../store/study.js';
import type { CustomMeasure } from '../../../store/study-record.js';
import { remembered, rememberPerObject } from '../../../text/remembering.js';

export interface ReadSession {
  study: Study;
  log: SessionLog;
  /** Its session as words are counted in it: without remarks, if the report has a model that hides them. */
  words: Session;
  /** By rubric, the view of it that measures with `answers_to` read. */
  answered: ReadonlyMap<string, Session>;
  /** The view that its study's primary test reads. In a report on several studies, its version may be another. */
  primaryAnswers?: Session;
  verdicts: Verdict[];
  /** Its study's. */
  discoveries: Discoveries;
}

/** What a measure reads: the session's own words, or else the answers to that rubric. */
export function selectWords({ log, words, answered }: ReadSession, rubric: string | undefined): Session {
  return rubric === undefined ? words : (answered.get(rubric) ?? { ...log.session, cycles: [] });
}

/** The version of a rubric that the first session's study began with, or else the one that was used first. */
export function chooseVersion(
  rubrics: readonly StoredRubric[],
  name: string | undefined,
  subjects: readonly ReadSession[],
): Rubric | undefined {
  const verdicts = subjects.flatMap((subject) => subject.verdicts.filter(({ rubric }) => rubric === name));
  const used = rubrics
    .map(({ rubric }) => ({
      rubric,
      times: verdicts
        .filter((each) => answersRubric(each, rubric))
        .map(({ at }) => at)
        .sort(),
    }))
    .filter(({ times }) => times.length > 0)
    .sort((a, b) => (a.times[0] ?? '').localeCompare(b.times[0] ?? ''));
  const [first] = subjects;
  const planned = first && used.find(({ rubric }) => isPlannedRubric(first.study.record, rubric, first.discoveries));
  return (planned ?? used[0])?.rubric;
}

/** By cycle: the first answer of the session's own model, given its whole history up to there. */
export function findOwnAnswers({ log, verdicts }: ReadSession, rubric: Rubric | undefined): Map<number, Verdict> {
  const isOwn = (verdict: Verdict): boolean =>
    rubric !== undefined &&
    isOpenQuestion(rubric) &&
    answersRubric(verdict, rubric) &&
    verdict.evaluator === modelAt(log.session.header, verdict.cycle).id &&
    verdict.from === 1 &&
    verdict.window === null &&
    verdict.repeat === 1 &&
    verdict.missing?.cause !== 'stale';
  return new Map(verdicts.filter(isOwn).map((verdict) => [verdict.cycle, verdict]));
}

function buildStep({ cycle, at, value, answers: [answer] }: Verdict): Step[] {
  if (!answer || typeof value !== 'string') return [];
  return [{ ...answer, text: value, calls: [], stopDetail: '', cycle, number: 1, at, ms: null }];
}

const findViews = rememberPerObject<ReadSession, Map<Rubric | undefined, Session>>(() => new Map());

/** A cycle without an answer has no steps. */
function viewAnswers(subject: ReadSession, rubric: Rubric | undefined): Session {
  return remembered(findViews(subject), rubric, () => {
    const answers = findOwnAnswers(subject, rubric);
    const cycles = subject.log.session.cycles.map(({ answer: _written, ...cycle }): Cycle => {
      const verdict = answers.get(cycle.number);
      // Commands' results are kept by a cycle's `end`, so the view needs its own.
      return { ...cycle, steps: verdict ? buildStep(verdict) : [], end: cycle.end && { ...cycle.end } };
    });
    return { ...subject.log.session, cycles };
  });
}

/** Gives each session its views. Answers to different versions of a question are never pooled. */
export function addAnswers(
  subjects: readonly ReadSession[],
  rubrics: readonly StoredRubric[],
  measures: Record<string, CustomMeasure>,
): void {
  const names = unique(Object.values(measures).flatMap(({ answers_to: name }) => name ?? []));
  if (names.length === 0) return;
  const versions = names.map((name) => [name, chooseVersion(rubrics, name, subjects)] as const);
  for (const [{ record }, own] of groupBy(subjects, ({ study }) => study)) {
    const question = findPrimaryQuestion(record);
    const frozen = chooseVersion(rubrics, question, own);
    for (const subject of own) {
      subject.answered = new Map(versions.map(([name, rubric]) => [name, viewAnswers(subject, rubric)]));
      if (question !== undefined) subject.primaryAnswers = viewAnswers(subject, frozen);
    }
  }
}
