// Turns the study's measures into columns. A measure has the same column name in every exported file.

import type { Metric } from '../../protocols/protocol.js';
import { listOwnClassings } from '../../report/compute/measures/classes.js';
import { listMeasures } from '../../report/compute/measures/measures.js';
import { figureAt, getLength, listMetrics, perCycle } from '../../report/compute/measures/metrics.js';
import { listScoreColumns } from '../../report/compute/measures/scores.js';
import type { ReportSession, Selection } from '../../report/compute/selection/selection.js';
import { type Column, columnNamer, measureColumns } from '../../report/render/formats/tidy.js';
import { isInterjected } from '../../session/session.js';
import { groupBy, listGroups } from '../../stats/collections.js';
import { remembered } from '../../text/remembering.js';
import { listDesignColumns } from './design-columns.js';
import type { Row } from './session-facts.js';

export interface MeasureColumns {
  /** The measures that are counted from the log. They also have a value for each cycle. */
  metrics: string[];
  /** All measures: the metrics, followed by times and ratings. */
  measures: string[];
  measuresOf(subject: ReportSession): Row;
  metricsIn(subject: ReportSession, cycle: number): Row;
}

export function buildRow(columns: readonly Pick<Column, 'name' | 'getValue'>[], subject: ReportSession): Row {
  return Object.fromEntries(columns.map((column) => [column.name, column.getValue(subject)]));
}

export function nameMeasures(selection: Selection, reserved: readonly string[]): MeasureColumns {
  const { subjects } = selection;
  const factors = listDesignColumns(subjects, []).map(({ name }) => name);
  const newName = columnNamer([...reserved, ...factors]);
  const names = new Map<string, string>();
  const nameColumn = (kind: string, key: string): string => remembered(names, key, () => newName(kind, key));
  const metrics = [...groupBy(listMetrics(subjects), ({ key }) => nameColumn('metric', key)).keys()];
  const counted = new Set(names.keys());
  // A rating is the mean of the evaluators that all the compared sessions had. Sessions that a report leaves out
  // are therefore measured apart, so that they change no figure of the others.
  const kinds = listGroups(subjects, ({ scripted, log: { session } }) => [
    scripted,
    !!session.fork,
    isInterjected(session),
  ]);
  const others = new Map(
    kinds.flatMap((kind) => {
      const measures = listMeasures(selection, kind).filter(({ key }) => !counted.has(key));
      const columns = measures.flatMap((measure) => measureColumns(measure, nameColumn));
      return kind.map((subject) => [subject, columns] as const);
    }),
  );
  // A class is also given as it was written, since a rare one has no share of its own.
  const scored = listScoreColumns(selection).flatMap(({ classing }) => classing ?? []);
  const classes = [...listOwnClassings(selection), ...scored].map(({ stem, getClass }) => ({
    name: nameColumn('metric', stem),
    getValue: (subject: ReportSession) => getClass(subject) ?? null,
  }));
  const buildCounts = (subject: ReportSession, figure: (metric: Metric) => number | null | undefined): Row =>
    Object.fromEntries(
      listMetrics([subject]).map((metric) => [nameColumn('metric', metric.key), figure(metric) ?? null]),
    );
  return {
    metrics,
    measures: [...names.values()],
    measuresOf: (subject) => ({
      ...buildCounts(subject, (metric) => figureAt(subject, metric, getLength(subject))),
      ...buildRow(others.get(subject) ?? [], subject),
      ...buildRow(classes, subject),
    }),
    metricsIn: (subject, cycle) => buildCounts(subject, (metric) => perCycle(subject, metric)[cycle - 1]),
  };
}
