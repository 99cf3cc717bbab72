// Picks out the sessions, cycles and verdicts that a primary test was frozen with, and gives the reason for each
// session that has no value. Neither later additions nor the report's flags change what is picked.

import { SELF } from '../../../annotate/evaluators.js';
import { inferFirstRating } from '../../../annotate/primary-rating.js';
import { primaryRubric } from '../../../annotate/rubrics.js';
import { findRemarkHiders } from '../../../models/hidden-remarks.js';
import { findPrimaryQuestion } from '../../../protocols/measure-scope.js';
import { listMetrics } from '../../../protocols/measures.js';
import { withoutRemarks } from '../../../session/remarks.js';
import { answersRubric, type Rubric } from '../../../session/rubric.js';
import { countPlayed, listPlayers, modelAt } from '../../../session/script.js';
import { finishedCycles, isDone, type Session } from '../../../session/session.js';
import type { Verdict } from '../../../session/verdicts.js';
import { countFrom, unique } from '../../../stats/collections.js';
import type { FrozenRating } from '../../../store/frozen-primary.js';
import type { Study } from '../../../store/study.js';
import { findOwnMeasure, findPrimaryScore, findPrimaryWindow } from '../../../study/planning/primary-measure.js';
import type { CycleRange } from '../measures/measure.js';
import { typeMeasures } from '../measures/own.js';
import { chooseVersion, findOwnAnswers } from '../selection/answered.js';
import { isMeasured, type ReportSession, type Selection } from '../selection/selection.js';

/** The researcher could have picked these sessions by their values. */
export const CHOSEN_LOSSES = ['stopped', 'spoken to', 'removed', 'left blank'] as const;
/** These may still get a value. */
export const PENDING = ['unfinished', 'not rated', 'not scored'] as const;
export type Gap = (typeof CHOSEN_LOSSES)[number] | (typeof PENDING)[number] | 'blocked' | 'no value';

export interface Frozen {
  /** Has only the frozen sessions, with only the frozen verdicts. */
  selection: Selection;
  /** The last cycle that it was planned to cover. Undefined if there was no limit. */
  cycles: number | undefined;
  /** The names of all the sessions that the study began with. */
  names: string[];
  /** Why a session cannot have a value, where that is known without measuring it. */
  gaps: Map<ReportSession, Gap>;
  rating?: FrozenRating;
  rubric?: Rubric;
}

function findSessionGap({ log: { session }, members }: ReportSession, cycles: number | undefined): Gap | undefined {
  const last = cycles ?? Infinity;
  const isSpokenTo = (each: Session): boolean =>
    each.cycles.some(({ number, told }) => number <= last && told.some(({ id }) => id));
  if (members.some((member) => isSpokenTo(member.session))) return 'spoken to';
  // A member that is not measured has no gap of its own, and yet stopping it changes its group.
  const isCutOff = (each: Session): boolean =>
    each.header.group?.measured === false && each.stopped && finishedCycles(each) < (cycles ?? 0);
  if (members.some((member) => isCutOff(member.session))) return 'stopped';
  if (session.block && session.block.cycle <= last) return 'blocked';
  if (session.left || finishedCycles(session) >= last) return undefined;
  if (!isDone(session)) return 'unfinished';
  return cycles === undefined ? undefined : 'stopped';
}

function findScoreGap(subject: ReportSession, name: string): Gap | undefined {
  const { scores, log } = subject;
  const [score, { cycles }] = [scores.get(name), log.session.header.settings];
  const gap = findSessionGap(subject, cycles === 'unlimited' ? undefined : cycles);
  return gap ?? (!score || score.isStale ? 'not scored' : score.value === null ? 'left blank' : undefined);
}

type PickedVerdicts = { verdicts: Verdict[]; gap?: Gap };

/** Each verdict is filed under its place among the frozen evaluators, so that `self` is one column like any other. */
function pickVerdicts(
  { verdicts, log: { session } }: ReportSession,
  rubric: Rubric,
  { evaluators, repeats, window }: FrozenRating,
  { from, to: last }: CycleRange,
): PickedVerdicts {
  if (last < from) return { verdicts: [], gap: 'no value' };
  const length = window ?? last - from + 1;
  const isFrozen = (verdict: Verdict): boolean =>
    answersRubric(verdict, rubric) &&
    !verdict.reversed &&
    verdict.repeat <= repeats &&
    verdict.window === window &&
    verdict.missing?.cause !== 'stale' &&
    verdict.from >= from &&
    (verdict.from - from) % length === 0 &&
    verdict.cycle === Math.min(last, verdict.from + length - 1);
  const columns = evaluators.map((id) =>
    verdicts
      .filter(
        (verdict) =>
          verdict.evaluator === (id === SELF ? modelAt(session.header, verdict.cycle).id : id) && isFrozen(verdict),
      )
      .map((verdict) => ({ ...verdict, evaluator: `frozen ${id}` })),
  );
  const windows = countFrom(from, last, length).filter(
    (first) =>
      rubric.stance !== 'observe' || countPlayed(session.cycles, first, Math.min(last, first + length - 1)) > 0,
  );
  const wanted = repeats * windows.length * Math.max(1, rubric.items.length);
  if (columns.some(({ length: given }) => given < wanted)) return { verdicts: [], gap: 'not rated' };
  const isRefused = columns.some((own) => own.every(({ missing }) => missing));
  return isRefused ? { verdicts: [], gap: 'no value' } : { verdicts: columns.flat() };
}

/** A count and an onset need the answer after every cycle. Any other measure needs only the last. */
function pickAnswers(subject: ReportSession, rubric: Rubric, { from, to }: CycleRange): PickedVerdicts {
  const { record } = subject.study;
  const name = record.primary?.measure ?? '';
  const needsAll = name.endsWith('.onset') || findOwnMeasure(record, name)?.pattern !== undefined;
  const answers = findOwnAnswers(subject, rubric);
  const needed = countFrom(from, to).slice(needsAll ? 0 : -1);
  const verdicts = needed.flatMap((cycle) => answers.get(cycle) ?? []);
  return verdicts.length < needed.length ? { verdicts: [], gap: 'not rated' } : { verdicts };
}

export function pickFrozen(selection: Selection, study: Study): Frozen {
  const { record } = study;
  const added = new Set(record.batches.flatMap(({ sessions }) => sessions));
  const own = selection.everyone.filter((subject) => subject.study === study);
  const forks = new Set(own.flatMap(({ log }) => (log.session.fork ? log.name : [])));
  const names = new Set(record.sessions.filter((name) => !added.has(name) && !forks.has(name)));
  const planned = own.filter((subject) => names.has(subject.log.name) && isMeasured(subject));
  const scripted = planned.every((subject) => subject.scripted);
  const originals = planned.filter((subject) => subject.scripted === scripted);

  const headers = originals.map(({ log }) => log.session.header);
  const lengths = headers.flatMap(({ settings }) => (settings.cycles === 'unlimited' ? [] : settings.cycles));
  const window = findPrimaryWindow(record);
  const limits = unique([...lengths, ...(window?.to ? [window.to] : [])]);
  const score = findPrimaryScore(record);
  // A score is of a whole session, however long the others are.
  const cycles = limits.length > 0 ? (score ? Math.max : Math.min)(...limits) : undefined;
  const rubric = chooseVersion(selection.rubrics, primaryRubric(record), originals);
  const given = originals.flatMap(({ verdicts, log }) =>
    verdicts.flatMap((verdict) =>
      rubric && answersRubric(verdict, rubric) ? { verdict, agent: modelAt(log.session.header, verdict.cycle).id } : [],
    ),
  );
  const rating = record.primary?.rating ?? inferFirstRating(study, given);
  const remarkHiders = findRemarkHiders(headers.flatMap(listPlayers));
  const measures = typeMeasures(record.measures, [study]);
  const metrics = listMetrics({ protocol: record.protocol, measures });

  const question = findPrimaryQuestion(record);
  const pick = (original: ReportSession, span: CycleRange): PickedVerdicts => {
    if (!rubric || !rating) return { verdicts: [] };
    return question === undefined ? pickVerdicts(original, rubric, rating, span) : pickAnswers(original, rubric, span);
  };

  const gaps = new Map<ReportSession, Gap>();
  const subjects = originals.map((original): ReportSession => {
    const { session } = original.log;
    const span = { from: window?.from ?? 1, to: Math.min(cycles ?? Infinity, finishedCycles(session)) };
    const sessionGap = score ? findScoreGap(original, score) : findSessionGap(original, cycles);
    const picked = sessionGap ? { verdicts: [] } : pick(original, span);
    const words = remarkHiders.length > 0 ? withoutRemarks(session) : session;
    const subject = { ...original, condition: session.header.condition, words, metrics, verdicts: picked.verdicts };
    if (question && original.primaryAnswers) subject.answered = new Map([[question, original.primaryAnswers]]);
    const gap = sessionGap ?? picked.gap;
    if (gap) gaps.set(subject, gap);
    return subject;
  });
  const narrowed: Selection = {
    ...selection,
    ...{ studies: [study], subjects, everyone: subjects, scripted, remarkHiders, isByStudy: false },
    ...{ measures, splitConditions: [] },
    rubrics: selection.rubrics.filter((kept) => kept.rubric === rubric),
  };
  return { selection: narrowed, cycles, names: [...names], gaps, rating, rubric };
}
