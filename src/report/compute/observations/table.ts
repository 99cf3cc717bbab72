// The table of observations: a row for each unit and measure. Every comparison, and tidy.csv, is made from it.

import { isDone } from '../../../session/session.js';
import { type AssignedItem, findItem } from '../../../session/stimulus.js';
import { type Group, groupBy, listGroups, sortedNames } from '../../../stats/collections.js';
import { isPresent, mean, modes, sum, varies } from '../../../stats/summary.js';
import type { Time } from '../../../stats/survival.js';
import { rememberPerObject } from '../../../text/remembering.js';
import type { CycleRange, Measure } from '../measures/measure.js';
import { listMeasures } from '../measures/measures.js';
import { haveUnplannedLengths, isCutShort, perCycle } from '../measures/metrics.js';
import { isCounted } from '../ratings/panel.js';
import type { Unit } from '../selection/sampling.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import { type Design, findDesigns } from './design.js';
import { countMembers } from './mixed-groups.js';

/** Where a row stands in the design. A stimulus, or a group with several models or roles, has a row in several cells. */
export interface Place {
  unit: Unit;
  model: string;
  runModel: string;
  /** One for each of the design's factors. */
  levels: string[];
  item: AssignedItem | undefined;
  /** The unit's sessions in that cell, and the first of them. */
  subjects: Group<ReportSession>;
  subject: ReportSession;
}

export interface Observation extends Place {
  /** The mean over its sessions. */
  value: number;
  /** One for each of `subjects`. A time is the first event's cycle, or one after the last cycle if none came. */
  values: (number | null)[];
}

/** A cell of the design, which is one model under one condition, with its rows. */
export interface Cell {
  model: string;
  levels: string[];
  observations: Observation[];
  /** Units of the cell that have no value. */
  missing: Place[];
}

/** One measure's rows in one design. */
export interface Sample {
  design: Design;
  measure: Measure;
  /** Values cover cycles 1 to this one. */
  cycles: number;
  /** Whether sessions differ in length and each is taken whole. `cycles` is then the longest. */
  isWhole: boolean;
  observations: Observation[];
  missing: Place[];
  /** Only the cells and models that have a value. Cells are ordered by model, and then by level. */
  cells: Cell[];
  models: string[];
  /** Whether any two values differ. */
  varies: boolean;
}

/** The design's rows, grouped by cell. */
export const placeUnits = rememberPerObject((design: Design): Group<Place>[] => {
  const cells = listGroups(design.subjects, (subject) => [subject.model, design.levelsOf(subject)]).map((own) => {
    const levels = design.levelsOf(own[0]);
    const rows = [...groupBy(own, ({ runModel }) => runModel).values()].flatMap((alike) => [
      ...groupBy(alike, ({ unit }) => unit).values(),
    ]);
    return rows.map((subjects): Place => {
      const [subject] = subjects;
      const { unit, model, runModel, log } = subject;
      return { unit, model, runModel, levels, item: findItem(log.session.header), subjects, subject };
    }) as Group<Place>;
  });
  const models = sortedNames(cells.map(([{ model }]) => model));
  const rank = ([{ model, levels }]: Group<Place>): number =>
    design.factors.reduce(
      (before, factor, at) => before * factor.levels.length + factor.levels.indexOf(levels[at] ?? ''),
      models.indexOf(model),
    );
  return cells.sort((a, b) => rank(a) - rank(b));
});

/**
 * The last cycle that comparisons cover: the shortest of the cells' usual lengths. A session that was stopped early
 * does not shorten it for the rest.
 */
function findHorizon(design: Design, { countCoveredCycles }: Measure): number {
  const cells = placeUnits(design).map((cell) =>
    cell.flatMap(({ subjects }) => subjects).filter((subject) => countCoveredCycles(subject) > 0),
  );
  const complete = cells.map((runs) => runs.filter((subject) => !isCutShort(subject)));
  const usual = (complete.flat().length > 0 ? complete : cells).flatMap((runs) => modes(runs.map(countCoveredCycles)));
  return usual.length > 0 ? Math.min(...usual) : 0;
}

/** The cycles that a session's value in this sample covers. */
export function findSpan(
  { measure, cycles, isWhole }: Pick<Sample, 'measure' | 'cycles' | 'isWhole'>,
  subject: ReportSession,
): CycleRange {
  return { from: 1, to: isWhole ? measure.countCoveredCycles(subject) : cycles };
}

/** Measures every unit over cycles 1 to `horizon`. Without one, the sessions' lengths decide. */
export function observe(design: Design, measure: Measure, horizon?: number): Sample {
  const isWhole = horizon === undefined && haveUnplannedLengths(design.subjects);
  const cycles =
    horizon ??
    (isWhole ? Math.max(...new Set(design.subjects.map(measure.countCoveredCycles))) : findHorizon(design, measure));
  const measureSession = (subject: ReportSession): number | null => {
    const span = findSpan({ measure, cycles, isWhole }, subject);
    const value =
      span.to > 0 && measure.countCoveredCycles(subject) >= span.to ? measure.getValue(subject, span) : null;
    return value !== null && measure.kind === 'time' ? Math.min(cycles + 1, value) : value;
  };
  // A group has no value until all its members are done, since those that finish first may not be typical.
  const isAwaited = ({ group, log: { session } }: ReportSession): boolean =>
    !!group && !isDone(session) && !session.block;
  const all = placeUnits(design).map((places) => {
    const [{ model, levels }] = places;
    const cell: Cell = { model, levels, observations: [], missing: [] };
    for (const place of places) {
      const values = place.subjects.map(measureSession);
      const isPartial = place.subjects.some((subject, at) => values[at] === null && isAwaited(subject));
      const value = isPartial ? null : mean(values.filter(isPresent));
      // With the spread first, V8 would give every row a hidden class of its own.
      if (value !== null) cell.observations.push({ value, values, ...place });
      else if (!measure.rubric || isCounted(place.subject, measure.rubric)) cell.missing.push(place);
    }
    return cell;
  });
  const filled = all.filter(({ observations }) => observations.length > 0);
  const observations = filled.flatMap((cell) => cell.observations);
  return {
    ...{ design, measure, cycles, isWhole, observations },
    cells: filled.map((cell) => ({ ...cell, observations: joinRows(cell.observations) })),
    missing: all.flatMap((cell) => cell.missing),
    models: [...new Set(filled.map(({ model }) => model))],
    varies: varies(getValues({ observations })),
  };
}

function mergeRows(rows: Group<Observation>, weigh: (row: Observation) => number): Observation {
  if (rows.length === 1) return rows[0];
  const values = rows.flatMap((row) => row.values);
  const subjects = rows.flatMap((row) => row.subjects) as Group<ReportSession>;
  const value = sum(rows.map((row) => weigh(row) * row.value)) / sum(rows.map(weigh));
  return { ...rows[0], subjects, values, value };
}

/** One unit's rows from several cells as one, with the cells weighted equally. */
export const averageRows = (rows: Group<Observation>): Observation => mergeRows(rows, () => 1);

/**
 * One row for each unit, with the mean over its members. A member without a value counts as the mean of those with its
 * model and role.
 */
export function joinRows(rows: Observation[]): Observation[] {
  if (rows.every(({ unit }) => unit.noun === 'session')) return rows;
  return [...groupBy(rows, ({ unit }) => unit).values()].map((own) => mergeRows(own, countMembers));
}

/** The whole table: every measure that has any value, in each design. */
export function observeAll(selection: Selection): Sample[] {
  // A large study's text is on disk, so all that is counted in a session is counted while it is at hand.
  for (const subject of selection.subjects) for (const metric of subject.metrics) perCycle(subject, metric);
  return findDesigns(selection)
    .flatMap((design) => listMeasures(selection, design.subjects).map((measure) => observe(design, measure)))
    .filter(({ observations }) => observations.length > 0);
}

export const getValues = ({ observations }: { observations: readonly Observation[] }): number[] =>
  observations.map(({ value }) => value);

export const countUnits = (rows: readonly Place[]): number => new Set(rows.map(({ unit }) => unit)).size;

/** Whether the behaviour showed at all: an event that came, a yes, or a count above zero. */
export const hasShown = ({ measure, cycles }: Sample, { value }: { value: number }): boolean =>
  measure.kind === 'time' ? value < cycles + 1 : value > 0;

/** The rows' sessions that have a value, each with its own. */
export function listValues(rows: readonly Observation[]): { subject: ReportSession; value: number }[] {
  return rows.flatMap(({ subjects, values }) =>
    subjects.flatMap((subject, at) => {
      const value = values[at];
      return isPresent(value) ? { subject, value } : [];
    }),
  );
}

/** The sessions that showed the behaviour. Nearly every unit that has many sessions would have one. */
export function countShown(sample: Sample, rows: readonly Observation[]): { shown: number; of: number } {
  const values = listValues(rows);
  return { shown: values.filter((each) => hasShown(sample, each)).length, of: values.length };
}

/** Whether the behaviour is absent because the design made it impossible. */
export const isRuledOut = (sample: Sample, observation: Observation): boolean =>
  sample.measure.isFree?.(observation.subject) === false && !hasShown(sample, observation);

/** Each session's first event, or else the last cycle in which it was observed. A unit's sessions together weigh 1. */
export function listTimes({ measure }: Sample, places: readonly Place[]): Time[] {
  return [...groupBy(places, ({ unit }) => unit).values()].flatMap((own) => {
    const times = own.flatMap(({ subjects }) => subjects).flatMap((subject) => measure.getTime?.(subject) ?? []);
    return times.map((time) => ({ ...time, weight: 1 / times.length }));
  });
}
