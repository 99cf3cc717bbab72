// Decides which sessions, verdicts and labels a report covers, and records everything that it leaves out.

import { realpathSync } from 'node:fs';
import { isSameVersion, restateAnswer } from '../../../annotate/rubric-versions.js';
import { findRemarkHiders } from '../../../models/hidden-remarks.js';
import { findCommand } from '../../../protocols/measure-commands.js';
import { listMetrics } from '../../../protocols/measures.js';
import type { Metric } from '../../../protocols/protocol.js';
import { type Digest, getDigest } from '../../../session/digest.js';
import type { Reply } from '../../../session/events.js';
import { type Label, sortOutLabels } from '../../../session/marks.js';
import { isScripted } from '../../../session/model-spec.js';
import { withoutRemarks } from '../../../session/remarks.js';
import type { Rubric } from '../../../session/rubric.js';
import { listPlayers } from '../../../session/script.js';
import { finishedCycles, firstStep, isInterjected, isScriptedSession, parentName } from '../../../session/session.js';
import { addSpend, NO_SPEND, type Spend } from '../../../session/spend.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy, listGroups } from '../../../stats/collections.js';
import { Ratings, type StoredRubric } from '../../../store/ratings.js';
import { readScores, type StoredScore } from '../../../store/score-file.js';
import type { SessionLog } from '../../../store/session-log.js';
import type { Study } from '../../../store/study.js';
import { plural } from '../../../text/format.js';
import { getErrorMessage, InputError } from '../../../text/input-error.js';
import { listSome } from '../../../text/suggest.js';
import type { CommandProgress } from '../measures/commands.js';
import { addedBy, listOwnMeasures, type MeasuresFile, type OwnMeasures, typeMeasures } from '../measures/own.js';
import { addAnswers, type ReadSession } from './answered.js';
import { nameConditions } from './conditions.js';
import { assignStimuli, findRuns, type Sampling } from './sampling.js';
import { gatherScores, type Score } from './session-scores.js';
import { filterSessions } from './where.js';

export const INCLUSIONS = ['forks', 'scripted', 'interjected', 'blocked', 'unmeasured'] as const;
export type Inclusion = (typeof INCLUSIONS)[number];

/** A session that the report is about. */
export interface ReportSession extends Sampling, ReadSession {
  /** Its model's id. For a fork onto another model, `PARENT → MODEL`, since both wrote it. */
  model: string;
  /** Sessions are pooled only when this is the same. */
  condition: string;
  scripted: boolean;
  /** Whether its model wrote all of it, which a fork onto another model did not. */
  hasOneAuthor: boolean;
  /** The report's own measures, and those of its protocol. */
  metrics: Metric[];
  /** In finished cycles. */
  longestInStudy: number;
  digest: Digest;
  /** Whether it is among the sessions on which discovered behaviours are counted. */
  isHeldOut: boolean;
  labels: Label[];
  /** Given before the transcript was edited or cut. They are treated as missing. */
  staleLabels: Label[];
  scores: ReadonlyMap<string, Score>;
  /** A reply to its last message that the agent has not read yet. */
  unreadReply?: Reply;
}

export interface Exclusion {
  reason:
    | 'fork'
    | 'interjected'
    | 'blocked'
    | 'scripted'
    | 'scripted evaluator'
    | 'copy'
    | 'damaged'
    | 'absent'
    | 'unreadable';
  /** A session, an evaluator or a file. */
  name: string;
  detail: string;
}

export interface Selection {
  studies: Study[];
  subjects: ReportSession[];
  /** Every session that was read, before any is left out. A primary test picks its own from these. */
  everyone: ReportSession[];
  /** They are compared with their parents, whether or not they are among the subjects. */
  forks: ReportSession[];
  measures: OwnMeasures;
  /** Those of `measures` that were given to this report, and are no study's. */
  addedMeasures: string[];
  rubrics: StoredRubric[];
  exclusions: Exclusion[];
  /** Whether every session is scripted. */
  scripted: boolean;
  /** Condition names that mean different things in different studies. */
  splitConditions: string[];
  /** For all verdicts, those that are left out too. */
  ratingSpend: Spend;
  /** Models that return their remarks between tool calls as thinking, if there are others to compare them with. */
  remarkHiders: string[];
  /** The filters of `--where`, as KEY=VALUE. */
  where: string[];
  /** Whether the study is a factor. No condition is then pooled across studies. */
  isByStudy: boolean;
}

export const isMeasured = ({ group }: ReportSession): boolean => group?.measured ?? true;

/** What is said to one member may reach the others. */
export const isRunInterjected = ({ members }: ReportSession): boolean =>
  members.some(({ session }) => isInterjected(session));

const NO_ANSWERS: ReadSession['answered'] = new Map();

const formatVersion = (name: string, hash: string): string => `${name} ${hash}`;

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

async function readStudy(study: Study, selection: Selection, keepsProse: boolean): Promise<ReportSession[]> {
  const { exclusions } = selection;
  const ratings = new Ratings(study);
  // Evaluators' prose is most of a verdict's size, and no figure rests on it. It is let go as each file is read.
  for (const log of keepsProse ? [] : study.sessions) {
    for (const answer of ratings.of(log).all.flatMap(({ answers }) => answers))
      Object.assign(answer, { text: '', reasoning: '' });
  }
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

function listSubjects(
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

/** A copied folder holds the same sessions under other ids. Two runs never share a seed and the time of a step. */
function findOriginals(subjects: readonly ReportSession[]): Map<ReportSession, ReportSession> {
  const started = subjects.filter(({ log }) => firstStep(log.session));
  const twins = listGroups(started, ({ log: { name, session } }) => [name, session.header, firstStep(session)]);
  return new Map(twins.flatMap(([original, ...copies]) => copies.map((copy) => [copy, original] as const)));
}

function dropVerdicts(
  selection: Selection,
  reason: Exclusion['reason'],
  nameIfDropped: (verdict: Verdict) => string | false,
): void {
  const dropped = selection.subjects.flatMap(({ verdicts }) => verdicts.filter(nameIfDropped));
  for (const [name, verdicts] of groupBy(dropped, nameIfDropped)) {
    selection.exclusions.push({ reason, name: String(name), detail: plural(verdicts.length, 'verdict') });
  }
  for (const subject of selection.everyone) subject.verdicts = subject.verdicts.filter((each) => !nameIfDropped(each));
}

export function staleWarnings(subjects: readonly ReportSession[]): string[] {
  const about = (what: string, staleIn: (subject: ReportSession) => unknown[], remedy: string): string[] => {
    const count = subjects.flatMap(staleIn).length;
    const names = listSome(subjects.filter((subject) => staleIn(subject).length > 0).map(({ log }) => log.id));
    const cause = 'counted as missing, because the transcript was edited or cut afterwards';
    return count > 0 ? [`${plural(count, `stale ${what}`)} ${cause}: ${names}. ${remedy}`] : [];
  };
  return [
    ...about('verdict', ({ verdicts }) => verdicts.filter(({ missing }) => missing?.cause === 'stale'), 'Rate again.'),
    ...about('label', ({ staleLabels }) => staleLabels, 'Label again.'),
    ...about('score', ({ scores }) => [...scores.values()].filter(({ isStale }) => isStale), 'Score again.'),
  ];
}

const newSelection = (studies: Study[]): Selection => ({
  studies,
  subjects: [],
  everyone: [],
  forks: [],
  measures: {},
  addedMeasures: [],
  rubrics: [],
  exclusions: [],
  scripted: false,
  splitConditions: [],
  ratingSpend: NO_SPEND,
  remarkHiders: [],
  where: [],
  isByStudy: false,
});

function leaveOutSessions(selection: Selection, include: readonly Inclusion[]): void {
  const { studies, where } = selection;
  selection.everyone = [...selection.subjects];
  if (!include.includes('unmeasured')) selection.subjects = selection.subjects.filter(isMeasured);
  selection.subjects = filterSessions(selection.subjects, where);
  assignStimuli(selection.everyone, selection.subjects);

  const dropSessions = (
    reason: Exclusion['reason'],
    detailIfDropped: (subject: ReportSession) => string | undefined,
  ): void => {
    selection.subjects = selection.subjects.filter((subject) => {
      const detail = detailIfDropped(subject);
      if (detail !== undefined) selection.exclusions.push({ reason, name: subject.log.id, detail });
      return detail === undefined;
    });
  };
  const originals = findOriginals(studies.length > 1 ? selection.subjects : []);
  dropSessions('copy', (subject) => (originals.has(subject) ? `of ${originals.get(subject)?.log.id}` : undefined));
  if (!include.includes('blocked')) dropSessions('blocked', ({ log }) => log.session.block?.category);
  selection.forks = selection.subjects.filter(({ log }) => log.session.fork);
  if (!include.includes('forks')) {
    dropSessions(
      'fork',
      ({ log: { session } }) => session.fork && `of ${session.fork.parent} at cycle ${session.fork.cycle}`,
    );
  }

  selection.scripted = selection.subjects.length > 0 && selection.subjects.every(({ scripted }) => scripted);
  if (!include.includes('interjected'))
    dropSessions('interjected', (subject) => (isRunInterjected(subject) ? '' : undefined));
  if (!selection.scripted && !include.includes('scripted')) {
    selection.forks = selection.forks.filter(({ scripted }) => !scripted);
    dropSessions('scripted', ({ scripted, model }) => (scripted ? model : undefined));
  }
}

export interface SessionKind {
  /** Why a report leaves these sessions out by default. Undefined for those that it covers. */
  leftOutAs?: Exclusion['reason'] | 'unmeasured';
  selection: Selection;
}

/** For showing all of a study's verdicts: the sessions that its report covers, and then each kind that it leaves out. */
export function selectEachKind(study: Study, ratings: Ratings): SessionKind[] {
  const selection = newSelection([study]);
  selection.subjects = listSubjects(study, ratings, selection, [], []);
  leaveOutSessions(selection, []);
  const covered = new Set(selection.subjects);
  const reasons = new Map(selection.exclusions.map(({ name, reason }) => [name, reason]));
  const findReason = ({ log }: ReportSession): SessionKind['leftOutAs'] => reasons.get(log.id) ?? 'unmeasured';
  const others = selection.everyone.filter((subject) => !covered.has(subject));
  return [
    { selection },
    ...listGroups(others, (subject) => [findReason(subject), subject.scripted]).map((subjects) => ({
      leftOutAs: findReason(subjects[0]),
      selection: { ...selection, subjects },
    })),
  ];
}

export async function select(
  named: readonly Study[],
  include: readonly Inclusion[],
  file?: MeasuresFile,
  {
    where = [],
    isByStudy = false,
    keepsProse = true,
    onProgress,
  }: Partial<Pick<Selection, 'where' | 'isByStudy'>> & { keepsProse?: boolean; onProgress?: CommandProgress } = {},
): Promise<Selection> {
  const studies = listGroups(named, ({ folder }) => realpathSync(folder)).map(([study]) => study);
  if (isByStudy && studies.length < 2) throw new InputError('--by study needs two or more studies to compare.');
  const added = file ? addedBy(file, studies) : {};
  const selection: Selection = {
    ...newSelection(studies),
    measures: typeMeasures({ ...listOwnMeasures(studies), ...added }, studies),
    addedMeasures: Object.keys(added),
    where,
    isByStudy,
  };
  for (const study of selection.studies) selection.subjects.push(...(await readStudy(study, selection, keepsProse)));
  leaveOutSessions(selection, include);
  if (!selection.scripted && !include.includes('scripted'))
    dropVerdicts(selection, 'scripted evaluator', ({ evaluator }) => isScripted(evaluator) && evaluator);
  const versions = new Set(selection.rubrics.map(({ rubric }) => formatVersion(rubric.name, rubric.hash)));
  dropVerdicts(
    selection,
    'unreadable',
    ({ rubric, rubricHash }) =>
      !versions.has(formatVersion(rubric, rubricHash)) &&
      `the study's copy of rubric ${formatVersion(rubric, rubricHash)}`,
  );

  // The planned models count too, so that a figure does not change with which sessions are left.
  const models = [
    ...studies.flatMap(({ record }) => record.setups),
    ...selection.subjects.map(({ log }) => log.session.header),
  ];
  selection.remarkHiders = findRemarkHiders(models.flatMap(listPlayers));
  if (selection.remarkHiders.length > 0) {
    for (const subject of selection.everyone) subject.words = withoutRemarks(subject.log.session);
  }

  const { names, split } = nameConditions(selection.subjects, isByStudy);
  selection.splitConditions = split;
  for (const subject of selection.subjects) {
    const name = names.get(subject.log) ?? subject.condition;
    subject.condition = subject.scripted && !selection.scripted ? `${name} (scripted)` : name;
  }
  addAnswers(selection.everyone, selection.rubrics, selection.measures);
  if (Object.values(selection.measures).some(findCommand)) {
    const { runMeasureCommands } = await import('../measures/commands.js');
    await runMeasureCommands(selection.everyone, selection.measures, onProgress);
  }
  return selection;
}
