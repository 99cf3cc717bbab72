// The factors that a report's sessions vary in. A study with plain conditions has one, named `condition`.
import { isDeepStrictEqual } from 'node:util';
import { groupsOf } from '../../stats/collections.js';
import type { Factor } from '../../stats/factorial.js';
import { baselineFirst } from '../grouping.js';
import type { Selection, Subject } from '../selection.js';

export const CONDITION = 'condition';

/** Sessions that may be compared: those of one protocol, all real or all scripted. */
export interface ComparedDesign {
  /** What tells it from the report's other designs, for titles. */
  scope: string[];
  factors: readonly Factor[];
  subjects: Subject[];
  /** One for each factor. */
  levelsOf(subject: Subject): string[];
}

/** Studies that declare other factors, or mean other things by them, can only be compared by condition. */
function factorsOf(
  selection: Selection,
  subjects: [Subject, ...Subject[]],
): Pick<ComparedDesign, 'factors' | 'levelsOf'> {
  const { factors } = subjects[0].study.record;
  const isCrossed = ({ study, log: { session } }: Subject): boolean =>
    isDeepStrictEqual(study.record.factors, factors) &&
    factors.every(({ name }) => name in session.header.levels) &&
    !selection.splitConditions.includes(session.header.condition);
  if (factors.length > 0 && subjects.every(isCrossed)) {
    return { factors, levelsOf: ({ log }) => factors.map(({ name }) => log.session.header.levels[name] ?? '') };
  }
  const levels = baselineFirst({ ...selection, subjects }).map(([condition]) => condition);
  if (levels.length === 1) return { factors: [], levelsOf: () => [] };
  return { factors: [{ name: CONDITION, levels }], levelsOf: ({ condition }) => [condition] };
}

export function designsOf(selection: Selection): ComparedDesign[] {
  const kindOf = ({ log, scripted }: Subject): string =>
    `${log.session.header.protocol}${scripted && !selection.scripted ? ' (scripted)' : ''}`;
  const groups = groupsOf(selection.subjects, kindOf);
  return groups.map((subjects) => ({
    scope: groups.length > 1 ? [kindOf(subjects[0])] : [],
    subjects,
    ...factorsOf(selection, subjects),
  }));
}
