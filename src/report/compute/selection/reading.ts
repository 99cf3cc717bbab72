// Reads a study's sessions for a report, each with its verdicts, labels and scores.
import { isSameVersion, restateAnswer } from '../../../annotate/rubric-versions.js';
import { listMetrics } from '../../../protocols/measures.js';
import { getDigest } from '../../../session/digest.js';
import { type Label, sortOutLabels } from '../../../session/marks.js';
import type { Rubric } from '../../../session/rubric.js';
import { listPlayers } from '../../../session/script.js';
import { finishedCycles, isScriptedSession, parentName } from '../../../session/session.js';
import { addSpend, NO_SPEND } from '../../../session/spend.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy } from '../../../stats/collections.js';
import { Ratings, type StoredRubric } from '../../../store/ratings.js';
import { readScores, type StoredScore } from '../../../store/score-file.js';
import type { SessionLog } from '../../../store/session-log.js';
import type { Study } from '../../../store/study.js';
import { getErrorMessage } from '../../../text/input-error.js';
import type { ReadSession } from './answered.js';
import { findRuns } from './sampling.js';
import type { Exclusion, ReportSession, Selection } from './selection.js';
import { gatherScores } from './session-scores.js';

const NO_ANSWERS: ReadSession['answered'] = new Map();

export const formatVersion = (name: string, hash: string): string => `${name} ${hash}`;

/** The session and those that it was forked from, as far as they are still there. */
function findLineage(logs: ReadonlyMap<string | undefined, SessionLog>, log: SessionLog): SessionLog[] {
  const line = new Set([log]);
  for (const { session } of line) {
    const parent = logs.get(parentName(session));
    if (parent) line.add(parent);
  }
  return [...line];
}

/**
 * Adds a study's rubrics to those of the studies before it. Where one of those is the same version, however it was typed,
 * the function that is returned puts the study's answers under it. One study's own series are never merged.
 */
function poolRubrics(
  own: readonly StoredRubric[],
  pooled: StoredRubric[],
): <Answer extends Verdict | Label>(answer: Answer) => Answer {
  const nameVersion = ({ rubric }: StoredRubric): string => formatVersion(rubric.name, rubric.hash);
  const earlier = [...pooled];
  const targets = new Map<string, Rubric>();
  for (const kept of own) {
    const isAlike = ({ rubric }: StoredRubric): boolean => isSameVersion(rubric, kept.rubric);
    const same =
      earlier.find((each) => nameVersion(each) === nameVersion(kept)) ??
      (own.filter(isAlike).length === 1 ? earlier.find(isAlike) : undefined);
    if (same) targets.set(nameVersion(kept), same.rubric);
    else pooled.push(kept);
  }
  return (answer) => {
    const target = targets.get(formatVersion(answer.rubric, answer.rubricHash));
    return target ? restateAnswer(answer, target) : answer;
  };
}

function readStoredScores({ name, folder }: Study, exclusions: Exclusion[]): StoredScore[] {
  try {
    return readScores(folder);
  } catch (error) {
    exclusions.push({ reason: 'unreadable', name: `the scores of ${name}`, detail: getErrorMessage(error) });
    return [];
  }
}

export async function readStudy(study: Study, selection: Selection): Promise<ReportSession[]> {
  const { exclusions } = selection;
  const ratings = new Ratings(study);
  const labels = await study.notebook.read().then(
    (pages) => pages.labels,
    (error: unknown) => {
      exclusions.push({ reason: 'unreadable', name: `the labels of ${study.name}`, detail: getErrorMessage(error) });
      return [];
    },
  );
  for (const { id, problem } of study.damaged) exclusions.push({ reason: 'damaged', name: id, detail: problem });
  for (const name of study.absent) exclusions.push({ reason: 'absent', name: `${study.name}/${name}`, detail: '' });
  for (const [name, detail] of ratings.problems) exclusions.push({ reason: 'unreadable', name, detail });
  return listSubjects(study, ratings, selection, labels, readStoredScores(study, exclusions));
}

export function listSubjects(
  study: Study,
  ratings: Ratings,
  selection: Selection,
  labels: readonly Label[],
  storedScores: readonly StoredScore[],
): ReportSession[] {
  const { exclusions } = selection;
  const restate = poolRubrics(ratings.rubrics, selection.rubrics);
  selection.ratingSpend = addSpend(selection.ratingSpend, ratings.of().spend);
  const heldOut = new Set(ratings.discoveries.halves.heldOut);

  const scores = groupBy(storedScores, ({ session }) => session);
  const labelsByName = groupBy(labels, ({ session }) => session);
  const metrics = listMetrics({ protocol: study.record.protocol, measures: selection.measures });
  const longestInStudy = Math.max(0, ...study.sessions.map(({ session }) => finishedCycles(session)));
  const byName = new Map(study.sessions.map((log) => [log.name, log]));
  const findRun = findRuns(study.name, study.sessions);
  return study.sessions.map((log) => {
    const { model, condition } = log.session.header;
    const line = findLineage(byName, log);
    const authors = line
      .map(({ session }) => session.header.model.id)
      .filter((author, index, all) => author !== all[index + 1])
      .reverse()
      .join(' → ');
    // What a damaged file's verdicts cost is unknown.
    const spend = ratings.isDamaged(log) ? { ...NO_SPEND, unpriced: 1 } : ratings.of(log).spend;
    selection.ratingSpend = addSpend(selection.ratingSpend, spend);
    const { inForce, stale } = sortOutLabels(log, labelsByName.get(log.name) ?? []);
    return {
      study,
      log,
      words: log.session,
      answered: NO_ANSWERS,
      model: authors,
      ...findRun(log, authors),
      condition,
      scripted: isScriptedSession(log.session.header),
      hasOneAuthor:
        line.every(({ session }) => listPlayers(session.header).every(({ id }) => id === model.id)) &&
        !line.at(-1)?.session.fork,
      metrics,
      longestInStudy,
      verdicts: ratings.of(log).all.map(restate),
      digest: getDigest(ratings.of(log)),
      discoveries: ratings.discoveries,
      isHeldOut: heldOut.has(log.name),
      labels: inForce.map(restate),
      staleLabels: stale,
      scores: gatherScores(log.session, scores.get(log.name)),
      unreadReply: log.unreadReply((problem) =>
        exclusions.push({ reason: 'unreadable', name: `a reply to ${log.id}`, detail: getErrorMessage(problem) }),
      ),
    };
  });
}
