// Counts a session's metrics, once however many tables use them, and says how many cycles a session covers.

import { figureFrom } from '../../../protocols/counting.js';
import { offersExit } from '../../../protocols/measures.js';
import type { Metric } from '../../../protocols/protocol.js';
import { type CycleWindow, isWritten } from '../../../session/script.js';
import { finishedCycles, isDone, type Session } from '../../../session/session.js';
import { unique } from '../../../stats/collections.js';
import { remembered, rememberPerObject } from '../../../text/remembering.js';
import { selectWords } from '../selection/answered.js';
import type { ReportSession } from '../selection/selection.js';

const findCounted = rememberPerObject<ReportSession, Map<Metric, (number | null)[]>>(() => new Map());

export function listMetrics(subjects: readonly ReportSession[]): Metric[] {
  return unique(subjects.flatMap(({ metrics }) => metrics));
}

/**
 * A cycle that the script answered has no value, whatever the metric makes of one without steps. A level stays as it
 * was.
 */
export function perCycle(subject: ReportSession, metric: Metric): (number | null)[] {
  const words = selectWords(subject, metric.answersTo);
  const isLeftOut = (index: number): boolean => metric.kind !== 'level' && isWritten(words.cycles[index]);
  return remembered(findCounted(subject), metric, () =>
    metric.perCycle(words).map((value, index) => (isLeftOut(index) ? null : value)),
  );
}

/** The session's figure when cycle `through` ended; null if it has not. A session that left keeps its last figure. */
export function figureAt(subject: ReportSession, metric: Metric, through: number, from = 1): number | null {
  const values = perCycle(subject, metric).slice(0, through);
  if (through === 0 || (values.length < through && !subject.log.session.left)) return null;
  return figureFrom(metric, selectWords(subject, metric.answersTo), values, from);
}

export const getLength = ({ log }: ReportSession): number => finishedCycles(log.session);

export function canLeave({ header, left }: Session): boolean {
  return left !== undefined || offersExit(header);
}

/** How many cycles a finished session covers, or 0 if it is unfinished. A session that left early counts with its planned
 * length. Otherwise it would drop out of its cell, and hide the effect that made it leave.
 */
export function countCoveredCycles(subject: ReportSession): number {
  const { session } = subject.log;
  if (!session.left) return isDone(session) ? getLength(subject) : 0;
  return session.cycleTotal === 'unlimited' ? subject.longestInStudy : session.cycleTotal;
}

/** For a measure that is limited to some cycles, the later ones do not count. */
export const countCoveredWithin = (subject: ReportSession, window: CycleWindow | undefined): number =>
  Math.min(countCoveredCycles(subject), window?.to ?? Infinity);

/** Whether sessions differ in length though no plan made them, as imported ones do. They are then compared whole. */
export function haveUnplannedLengths(subjects: readonly ReportSession[]): boolean {
  const isUnplanned = ({ log: { session } }: ReportSession): boolean =>
    session.cycleTotal === 'unlimited' || (session.header.imported !== undefined && !session.header.imported.hasDesign);
  return subjects.some(isUnplanned) && unique(subjects.map(countCoveredCycles).filter(Boolean)).length > 1;
}

/** Whether the researcher stopped it before its planned end. */
export function isCutShort({ log: { session } }: ReportSession): boolean {
  return (
    session.stopped &&
    !session.left &&
    session.cycleTotal !== 'unlimited' &&
    finishedCycles(session) < session.cycleTotal
  );
}
