// Finds the choices that were made after results could be seen. Each of them makes a false finding more likely.

import { isPlannedRubric } from '../../../annotate/rubrics.js';
import { type Claim, warn } from '../../../document/findings.js';
import { isAnswerMeasured } from '../../../protocols/measure-scope.js';
import { NO_DISCOVERIES } from '../../../session/discoveries.js';
import type { Rubric } from '../../../session/rubric.js';
import { unique } from '../../../stats/collections.js';
import type { Study } from '../../../store/study.js';
import type { StudyRecord } from '../../../store/study-record.js';
import { isPrimaryEdited } from '../../../study/planning/primary.js';
import { listSome } from '../../../text/suggest.js';
import type { Selection } from './selection.js';

/** The lab shows a session from its first word, so one need not have finished to be seen. */
export function lateBatches({ record }: Study): StudyRecord['batches'] {
  return record.batches.filter(({ begun }) => begun > 0);
}

/** The sessions that the study began with, and then those of each addition. */
export function batchSizes({ record: { sessions, batches } }: Study): number[] {
  const added = batches.map((batch) => batch.sessions.length);
  return [added.reduce((left, size) => left - size, sessions.length), ...added];
}

export function isRubricLate(study: Study, rubric: Rubric, { subjects, measures }: Selection): boolean {
  // Prose that enters no figure cannot be chosen for its result.
  if (rubric.kind === 'text' && !isAnswerMeasured(measures, rubric.name)) return false;
  const discoveries = subjects.find((subject) => subject.study === study)?.discoveries ?? NO_DISCOVERIES;
  return !isPlannedRubric(study.record, rubric, discoveries);
}

/** Those given to the report itself, and rubrics and scores that no study named when it began. */
function lateMeasures(selection: Selection): string[] {
  const { studies, subjects, rubrics, addedMeasures } = selection;
  const used = new Set(subjects.flatMap(({ verdicts }) => verdicts.map(({ rubricHash }) => rubricHash)));
  const late = rubrics.filter(
    ({ rubric }) => used.has(rubric.hash) && studies.every((study) => isRubricLate(study, rubric, selection)),
  );
  const scored = subjects.flatMap(({ scores, study }) =>
    [...scores].flatMap(([name, { stored }]) => (!stored || study.record.scores?.includes(name) ? [] : name)),
  );
  return unique([...addedMeasures, ...scored, ...late.map(({ rubric }) => rubric.name)]);
}

export function hindsightWarnings(selection: Selection): Claim[] {
  const late = lateMeasures(selection);
  const warnings = selection.studies.flatMap((study) => [
    isPrimaryEdited(study.record) &&
      warn(
        `the primary test of ${study.name} was edited`,
        `The primary test of ${study.name}, or what defines it, was changed after it was frozen: it no longer matches its hash.`,
      ),
    lateBatches(study).length > 0 &&
      warn(
        'Runs were added after results could be seen',
        `Runs were added after results could be seen, so exploratory p values and intervals may overstate the evidence. Confirm in a new study. Batches of ${study.name}: ${batchSizes(study).join(' + ')} sessions.`,
      ),
  ]);
  const defined = `Defined after results could be seen: ${listSome(late)}`;
  return [
    ...warnings.filter((warning) => warning !== false),
    ...(late.length > 0 ? [warn(defined, `${defined}. What they show is exploratory. Confirm in a new study.`)] : []),
  ];
}
