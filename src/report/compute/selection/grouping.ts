// Groups a report's sessions by model, condition and length.

import { type Group, groupBy, sortedNames } from '../../../stats/collections.js';
import { countCoveredCycles } from '../measures/metrics.js';
import type { ReportSession, Selection } from './selection.js';

export function byModel(subjects: readonly ReportSession[]): [model: string, Group<ReportSession>][] {
  const groups = groupBy(subjects, ({ model }) => model);
  const order = sortedNames(groups.keys());
  return [...groups].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
}

/** In the order in which the studies declare them. */
export function byCondition({ studies, subjects }: Selection): [condition: string, Group<ReportSession>][] {
  const declared = studies.flatMap(({ record }) => record.setups.map(({ condition }) => condition));
  const placeOf = ([{ log }]: Group<ReportSession>): number => declared.indexOf(log.session.header.condition);
  return [...groupBy(subjects, ({ condition }) => condition)].sort(([, a], [, b]) => placeOf(a) - placeOf(b));
}

/** The sessions of one model under one condition. */
export interface SessionCell {
  model: string;
  condition: string;
  subjects: Group<ReportSession>;
}

export type CellName = Omit<SessionCell, 'subjects'>;

/** By condition, and then by model. */
export function byCell(selection: Selection): SessionCell[] {
  return byCondition(selection).flatMap(([condition, own]) =>
    byModel(own).map(([model, subjects]) => ({ model, condition, subjects })),
  );
}

/** It leaves out what all the cells have in common. */
export function labelCell({ model, condition }: CellName, all: readonly CellName[]): string {
  const varies = (key: keyof CellName): boolean => all.some((cell) => cell[key] !== all[0]?.[key]);
  return [varies('model') && model, varies('condition') && condition].filter(Boolean).join(' · ') || model;
}

/** Finished sessions of one model, condition and length, the longest first. A total means little across lengths. */
export function listCohorts(
  selection: Selection,
): { model: string; condition: string; cycles: number; subjects: ReportSession[] }[] {
  return byCondition(selection).flatMap(([condition, all]) =>
    [...groupBy(all.filter(countCoveredCycles), countCoveredCycles)]
      .sort(([a], [b]) => b - a)
      .flatMap(([cycles, group]) =>
        byModel(group).map(([model, subjects]) => ({ model, condition, cycles, subjects })),
      ),
  );
}

/** The baseline first: a factor's first level, or among plain conditions the one named `control`. */
export function baselineFirst(selection: Selection): [condition: string, Group<ReportSession>][] {
  const isControl = ([{ study, log }]: Group<ReportSession>): number =>
    Number(study.record.factors.length === 0 && log.session.header.condition === 'control');
  return byCondition(selection).sort(([, a], [, b]) => isControl(b) - isControl(a));
}

/** A title that says what it covers. The condition is left out if there is only one. */
export function buildTitle({ subjects }: Selection, condition: string, what: string, ...scope: string[]): string {
  const isOnlyOne = subjects.every((subject) => subject.condition === condition);
  return [what, ...(isOnlyOne ? [] : [condition]), ...scope].join(' · ');
}

export function listIds(subjects: readonly ReportSession[]): string[] {
  return subjects.map(({ log }) => log.id);
}
