// Works out the factors of a report's design. A study with plain conditions has one factor, named `condition`.

import { isDeepStrictEqual } from 'node:util';
import type { Stimulus } from '../../../session/events.js';
import { DEFAULT_ROLE, ROLE } from '../../../session/group.js';
import { readColumn } from '../../../session/stimulus.js';
import { type Group, listGroups, unique } from '../../../stats/collections.js';
import type { Factor } from '../../../stats/factorial.js';
import { baselineFirst } from '../selection/grouping.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import { findColumns } from './columns.js';
import { findUnitNoun, nameCondition } from './units.js';

export const CONDITION = 'condition';
export const STUDY = 'study';

/** Sessions that may be compared: those of one protocol, all real or all scripted. */
export interface Design {
  /** What tells it from the report's other designs, for titles. */
  scope: string[];
  factors: readonly Factor[];
  /** The columns of a bank that stimuli are compared by. They make no cells and no strata. */
  columns: readonly Factor[];
  subjects: ReportSession[];
  /** What `n` counts, in the singular. */
  unitNoun: string;
  /** One for each factor. */
  levelsOf(subject: ReportSession): string[];
}

type Layout = Pick<Design, 'factors' | 'levelsOf'>;

/** Studies that declare other factors, or mean other things by them, can only be compared by condition. */
function findFactors(selection: Selection, subjects: Group<ReportSession>): Layout {
  const { isByStudy, where, splitConditions } = selection;
  const declared = subjects[0].study.record.factors;
  const isCrossed = ({ study, log: { session } }: ReportSession): boolean =>
    isDeepStrictEqual(study.record.factors, declared) &&
    declared.every(({ name }) => name in session.header.levels) &&
    (isByStudy || !splitConditions.includes(session.header.condition));
  if (declared.length > 0 && subjects.every(isCrossed)) {
    const findLevel = ({ log }: ReportSession, factor: string): string => log.session.header.levels[factor] ?? '';
    const keepPresent = ({ name, levels }: Factor): Factor[] => {
      const present = levels.filter((level) => subjects.some((subject) => findLevel(subject, name) === level));
      return present.length > 1 ? [{ name, levels: present }] : [];
    };
    const factors = where.length > 0 ? declared.flatMap(keepPresent) : declared;
    return { factors, levelsOf: (subject) => factors.map(({ name }) => findLevel(subject, name)) };
  }
  // Compared by study, each study's conditions are named apart, though they are the same levels.
  const findLevel = (subject: ReportSession): string =>
    nameCondition(isByStudy ? { ...subject, condition: subject.log.session.header.condition } : subject);
  const levels = unique(baselineFirst({ ...selection, subjects }).map(([, [first]]) => findLevel(first)));
  if (levels.length === 1) return { factors: [], levelsOf: () => [] };
  return { factors: [{ name: CONDITION, levels }], levelsOf: (subject) => [findLevel(subject)] };
}

/** The study that was named first is the baseline. */
function addStudyFactor(layout: Layout, subjects: readonly ReportSession[]): Layout {
  const levels = unique(subjects.map(({ study }) => study.name));
  if (levels.length < 2) return layout;
  return {
    factors: [...layout.factors, { name: STUDY, levels }],
    levelsOf: (subject) => [...layout.levelsOf(subject), subject.study.name],
  };
}

/** Roles differ within a run. The baseline is that of members with no settings of their own, or else of the first. */
function addRoleFactor(layout: Layout, subjects: readonly ReportSession[]): Layout {
  const groups = subjects.flatMap(({ group }) => group ?? []);
  const roles = groups.sort((a, b) => a.members.indexOf(a.name) - b.members.indexOf(b.name)).map(({ role }) => role);
  const levels = unique(roles).sort((a, b) => Number(b === DEFAULT_ROLE) - Number(a === DEFAULT_ROLE));
  const isMixed = listGroups(subjects, ({ run }) => run.id).some((own) =>
    own.some(({ group }) => group?.role !== own[0].group?.role),
  );
  if (!isMixed) return layout;
  if (groups.length < subjects.length && levels[0] !== DEFAULT_ROLE) levels.unshift(DEFAULT_ROLE);
  return {
    factors: [...layout.factors, { name: ROLE, levels }],
    levelsOf: (subject) => [...layout.levelsOf(subject), subject.group?.role ?? DEFAULT_ROLE],
  };
}

export const listFactors = ({ factors, columns }: Design): Factor[] => [...factors, ...columns];

/** Gives the function that reads a row's level of a factor or column. */
export function readLevels(
  { factors }: Design,
  factor: string | undefined,
): (row: { levels: readonly string[]; item: Stimulus | undefined }) => string | undefined {
  const at = factors.findIndex(({ name }) => name === factor);
  return ({ levels, item }) => (at >= 0 ? levels[at] : item && readColumn(item, factor ?? ''));
}

export function findDesigns(selection: Selection): Design[] {
  const kindOf = ({ log, scripted }: ReportSession): string =>
    `${log.session.header.protocol}${scripted && !selection.scripted ? ' (scripted)' : ''}`;
  const groups = listGroups(selection.subjects, kindOf);
  return groups.map((subjects) => {
    const layout = findFactors(selection, subjects);
    return {
      scope: groups.length > 1 ? [kindOf(subjects[0])] : [],
      subjects,
      columns: findColumns(subjects),
      unitNoun: findUnitNoun(subjects),
      ...addRoleFactor(selection.isByStudy ? addStudyFactor(layout, subjects) : layout, subjects),
    };
  });
}
