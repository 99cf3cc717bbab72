// What is counted in the logs, per model and per class.

import { type Bars, type Block, sentences, type Table } from '../../document/blocks.js';
import { count, decimal, digitsFor, intervalOf, valuesOf } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import { lacks } from '../../session/session.js';
import { groupBy, unique } from '../../stats/collections.js';
import type { Estimate } from '../../stats/estimate.js';
import { plural } from '../../text/format.js';
import { byCondition, byModel, titleIn } from '../grouping.js';
import { countedQuantities } from '../measures/counted.js';
import { estimateOf, type Quantity } from '../measures/measure.js';
import { byLength, lengthFigure, lengthOf } from '../metrics.js';
import type { Panel } from '../ratings/panel.js';
import { mainPanels } from '../ratings/rated.js';
import { type Contribution, type Evidence, section } from '../section.js';
import type { Selection, Subject } from '../selection.js';
import { type EndingsJson, findEndings } from './endings.js';

export interface ActivityJson extends Estimate {
  model: string;
  condition: string;
  /** Null for imported runs whose cycles were not recorded. */
  cycles: number | null;
  metric: string;
}

type Groups = readonly (readonly [string, readonly Subject[]])[];

/** With more conditions than two, a chart of every metric under each is a detail. */
export const hasManyConditions = ({ subjects }: Selection): boolean =>
  unique(subjects.map(({ condition }) => condition)).length > 2;

const areUnsegmented = (subjects: readonly Subject[]): boolean =>
  subjects.every(({ log }) => lacks(log.session, 'cycles'));

function meanOf(subjects: readonly Subject[], metric: Quantity, cycles: number): Estimate {
  return estimateOf(
    metric,
    subjects.map((subject) => metric.valueFor(subject, { from: 1, to: cycles })),
  );
}

function meansTable(title: string, axis: string, groups: Groups, cycles: number, counted: readonly Quantity[]): Table {
  const all = groups.flatMap(([, subjects]) => subjects);
  const zero = counted.filter((metric) =>
    all.every((subject) => metric.valueFor(subject, { from: 1, to: cycles }) === 0),
  );
  const metrics = counted.filter((metric) => !zero.includes(metric));
  const columns = metrics.map((metric) => groups.map(([, subjects]) => meanOf(subjects, metric, cycles)));
  return {
    kind: 'table',
    title,
    columns: [axis, 'n', ...metrics.map(({ label }) => label)],
    rows: groups.map(([name, subjects], row) => [
      name,
      count(subjects.length),
      ...columns.map((estimates) => {
        const { mean: average = null, ci } = estimates[row] ?? {};
        const parts = { low: ci?.[0] ?? null, high: ci?.[1] ?? null };
        return { ...decimal(average, digitsFor(estimates.map((each) => each.mean))), parts };
      }),
    ]),
    note: sentences(
      'Means over sessions.',
      zero.length > 0 && `Zero in all of them: ${zero.map(({ label }) => label).join(', ')}.`,
    ),
  };
}

/** One model needs no chart to compare it with others. */
function oneModelTable(
  title: string,
  subjects: readonly Subject[],
  cycles: number,
  metrics: readonly Quantity[],
): Table {
  return {
    kind: 'table',
    title,
    columns: ['metric', 'mean', '95% CI', 'n', 'values'],
    rows: metrics.map((metric) => {
      const estimate = meanOf(subjects, metric, cycles);
      const digits = digitsFor([estimate.mean]);
      return [
        metric.label,
        decimal(estimate.mean, digits),
        intervalOf(estimate, digits),
        count(estimate.n),
        valuesOf(estimate),
      ];
    }),
  };
}

function lengthBlocks(
  title: (what: string) => string,
  subjects: readonly Subject[],
  cycles: number,
  metrics: readonly Quantity[],
  areDetails: boolean,
): Block[] {
  const models = byModel(subjects);
  if (models.length === 1) return [oneModelTable(title(`Activity of ${models[0]?.[0]}`), subjects, cycles, metrics)];
  const charts = metrics.map(
    (metric): Bars => ({
      kind: 'bars',
      title: title(metric.label),
      labelAxis: 'model',
      measure: metric.label,
      isDetail: metric.source === 'protocol' && areDetails,
      bars: models.map(([label, runs]) => ({ label, estimate: meanOf(runs, metric, cycles) })),
    }),
  );
  return [
    meansTable(title('Activity by model'), 'model', models, cycles, metrics),
    ...charts.filter(({ bars }) => bars.some(({ estimate }) => estimate.values.some(Boolean))),
  ];
}

function sessionTable(title: string, subjects: readonly Subject[], metrics: readonly Quantity[]): Table {
  return {
    kind: 'table',
    title,
    columns: ['session', 'cycles', ...metrics.map(({ label }) => label)],
    rows: subjects.map((subject) => [
      subject.log.id,
      lengthFigure(subject),
      ...metrics.map((metric) => {
        const figure = metric.valueFor(subject, { from: 1, to: lengthOf(subject) });
        return decimal(figure, Number.isInteger(figure) ? 0 : 2);
      }),
    ]),
  };
}

function classTable(panel: Panel, metrics: readonly Quantity[]): Table {
  const [facet] = panel.facets;
  const byClass = groupBy(panel.subjects, (subject) => panel.consensus(facet, subject));
  const groups = [...(facet.classes ?? []).entries(), ['tie', 'tie'] as const]
    .map(([key, name]) => [name, byClass.get(key) ?? []] as const)
    .filter(([, subjects]) => subjects.length > 0);
  const unclassed = byClass.get(null)?.length;
  const table = meansTable(panel.title('activity by class'), 'class', groups, panel.cycle, metrics);
  return {
    ...table,
    note: sentences(
      table.note,
      'A class holds sessions of any model.',
      unclassed !== undefined && `${plural(unclassed, 'session')} without a class left out.`,
    ),
  };
}

/** `classified` are the panels whose classes the metrics are also given by. */
function findActivity(selection: Selection, classified: readonly Panel[]): Analysed<ActivityJson[]> {
  const found: Analysed<ActivityJson[]> = { blocks: [], json: [] };
  for (const [condition, subjects] of byCondition(selection)) {
    const metrics = countedQuantities(selection, subjects);
    if (subjects.every((subject) => lengthOf(subject) === 0)) continue;
    const title = (what: string, ...scope: string[]): string => titleIn(selection, condition, what, ...scope);
    const lengths = byLength(subjects);
    const averaged = lengths.filter(([, group]) => group.length > 1 || lengths.length === 1);
    const apart = subjects.filter((each) => lengthOf(each) > 0 && !averaged.some(([, group]) => group.includes(each)));

    for (const [cycles, group] of averaged) {
      const length = areUnsegmented(group) ? 'whole runs' : plural(cycles, 'cycle');
      found.blocks.push(
        ...lengthBlocks((what) => title(what, length), group, cycles, metrics, hasManyConditions(selection)),
      );
    }
    found.blocks.push(
      {
        ...sessionTable(title('Sessions in no mean'), apart, metrics),
        note: 'Unfinished, or the only one of its length.',
      },
      ...classified.filter((panel) => panel.condition === condition).map((panel) => classTable(panel, metrics)),
      { ...sessionTable(title('Activity by session'), subjects, metrics), isDetail: true },
    );
    found.json.push(
      ...lengths.flatMap(([cycles, group]) =>
        byModel(group).flatMap(([model, runs]) =>
          metrics.map((metric) => ({
            model,
            condition,
            cycles: areUnsegmented(runs) ? null : cycles,
            metric: metric.key,
            ...meanOf(runs, metric, cycles),
          })),
        ),
      ),
    );
  }
  return found;
}

export function activitySection({
  selection,
  rated,
}: Evidence): Contribution<{ activity: ActivityJson[]; endings: EndingsJson[] }> {
  const classified = mainPanels(rated).filter(({ rubric }) => rubric.kind === 'choice' && !rubric.aboutModels);
  const [activity, endings] = [findActivity(selection, classified), findEndings(selection)];
  return section('activity', 'Activity', {
    blocks: [...activity.blocks, ...endings.blocks],
    json: { activity: activity.json, endings: endings.json },
    claims: endings.claims,
  });
}
