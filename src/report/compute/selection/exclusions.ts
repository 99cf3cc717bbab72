// Leaves sessions and verdicts out of a report, and records the reason for each.
import { isScripted } from '../../../session/model-spec.js';
import { firstStep } from '../../../session/session.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy, listGroups } from '../../../stats/collections.js';
import { plural } from '../../../text/format.js';
import { formatVersion } from './reading.js';
import { assignStimuli } from './sampling.js';
import {
  type Exclusion,
  type Inclusion,
  isMeasured,
  isRunInterjected,
  type ReportSession,
  type Selection,
} from './selection.js';
import { filterSessions } from './where.js';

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

export function leaveOutSessions(selection: Selection, include: readonly Inclusion[]): void {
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

export function leaveOutVerdicts(selection: Selection, include: readonly Inclusion[]): void {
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
}
