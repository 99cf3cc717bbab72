// What is counted in the logs, cycle by cycle.
import { aside, type Series } from '../../document/blocks.js';
import { groupBy } from '../../stats/collections.js';
import { listSome } from '../../text/suggest.js';
import { byCondition, byModel, idsOf, titleIn } from '../grouping.js';
import { countedQuantities } from '../measures/counted.js';
import { estimateOf, type Quantity } from '../measures/measure.js';
import { lengthOf } from '../metrics.js';
import { type Contribution, type Evidence, section } from '../section.js';
import type { Selection, Subject } from '../selection.js';
import { hasManyConditions } from './activity.js';

type Points = Series['lines'][number]['points'];

export interface CycleActivityJson {
  model: string;
  condition: string;
  metric: string;
  points: Points;
}

function pointsOf(subjects: readonly Subject[], measure: Quantity): Points {
  const series = subjects.map((subject) => measure.seriesOf?.(subject) ?? []);
  return Array.from({ length: Math.max(...subjects.map(lengthOf)) }, (_, index) => {
    const { mean, ci, n } = estimateOf(
      measure,
      series.map((values) => values[index] ?? null),
    );
    return { step: index + 1, mean, n, ci };
  });
}

/** The study's own measures set its conditions side by side, and a protocol's metrics the models. */
function chartsOf(selection: Selection, measure: Quantity, lines: readonly CycleActivityJson[]): Series[] {
  const isByCondition = measure.source === 'study' && lines.some(({ condition }) => condition !== lines[0]?.condition);
  const [outer, labelAxis] = isByCondition ? (['model', 'condition'] as const) : (['condition', 'model'] as const);
  const what = `${measure.label} by cycle`;
  return [...groupBy(lines, (line) => line[outer])]
    .filter(
      ([, own]) =>
        own.some(({ points }) => points.length > 1) && own.some(({ points }) => points.some(({ mean }) => mean)),
    )
    .map(([name, own]) => ({
      kind: 'series',
      title: isByCondition ? `${what} · ${name}` : titleIn(selection, name, what),
      labelAxis,
      stepAxis: 'cycle',
      measure: `mean ${measure.label}`,
      lines: own.map((line) => ({ label: line[labelAxis], points: line.points })),
      isDetail: measure.source === 'protocol' && hasManyConditions(selection),
    }));
}

export function cyclesSection({ selection }: Evidence): Contribution<{ activityByCycle: CycleActivityJson[] }> {
  const subjects = selection.subjects.filter((subject) => lengthOf(subject) > 0);
  const conditions = byCondition({ ...selection, subjects });
  const measures = countedQuantities(selection, subjects).filter(({ seriesOf }) => seriesOf);
  const json = conditions.flatMap(([condition, own]) =>
    measures
      .filter(({ key }) => own[0].metrics.some((metric) => metric.key === key))
      .flatMap((measure) =>
        byModel(own).map(([model, runs]) => ({
          model,
          condition,
          metric: measure.key,
          points: pointsOf(runs, measure),
        })),
      ),
  );
  const charts = measures.flatMap((measure) =>
    chartsOf(
      selection,
      measure,
      json.filter(({ metric }) => metric === measure.key),
    ),
  );
  const shorter = conditions.flatMap(([, own]) => {
    const longest = Math.max(...own.map(lengthOf));
    return own.filter((subject) => lengthOf(subject) < longest);
  });
  const remark = aside(
    `Each point is over the sessions that finished that cycle. Shorter than others of their condition: ${listSome(idsOf(shorter))}.`,
  );
  return section('cycles', 'Activity by cycle', {
    blocks: charts.length > 0 && shorter.length > 0 ? [remark, ...charts] : charts,
    json: { activityByCycle: json },
  });
}
