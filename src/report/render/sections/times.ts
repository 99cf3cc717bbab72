// The times section: how soon a behaviour first appears, or a session leaves, in each condition. The tests are in each
// measure's block.
import type { Survival as SurvivalChart, Table, TableCell } from '../../../document/blocks.js';
import { count, decimal, outOf } from '../../../document/figures.js';
import { groupBy } from '../../../stats/collections.js';
import { estimateOnScale } from '../../../stats/estimate.js';
import type { Interval } from '../../../stats/summary.js';
import { computeSurvival, type Survival } from '../../../stats/survival.js';
import { findResults } from '../../compute/comparisons/results.js';
import { countUnits, listTimes, type Place, placeUnits, type Sample } from '../../compute/observations/table.js';
import { averageUnits, nameCondition, nameUnits } from '../../compute/observations/units.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { nameBlock } from './measure-block.js';

export interface TimeJson extends Pick<Survival, 'events' | 'median' | 'restrictedMean' | 'isCarriedFlat'> {
  measure: string;
  model: string;
  condition: string;
  n: number;
  censored: number;
  horizon: number;
  /** Of the restricted mean. Null if a unit was censored before the horizon. */
  ci: Interval | null;
}

const countTimed = (sample: Sample, places: readonly Place[]): number =>
  countUnits(places.filter(({ subjects }) => subjects.some((subject) => sample.measure.getTime?.(subject))));

function describeCells(sample: Sample): TimeJson[] {
  const { design, measure, cycles: horizon } = sample;
  return placeUnits(design).flatMap((places) => {
    const [times, [{ model, subject }]] = [listTimes(sample, places), places];
    if (times.length === 0) return [];
    const { events, median, restrictedMean, isCarriedFlat } = computeSurvival(times, horizon);
    const n = countTimed(sample, places);
    const cycles = averageUnits(
      places.flatMap(({ subjects }) => subjects),
      (each) => {
        const time = measure.getTime?.(each);
        return time ? Math.min(time.cycle, horizon) : null;
      },
    );
    const isComplete = horizon > 1 && times.every(({ cycle, happened }) => happened || cycle >= horizon);
    return {
      ...{ measure: measure.key, model, condition: nameCondition(subject), n, horizon },
      ...{ events, censored: n - events, median, restrictedMean, isCarriedFlat },
      ci: isComplete ? estimateOnScale(cycles, [1, horizon]).ci : null,
    };
  });
}

/** One curve for each condition, or for each model where there is only one. */
function drawCurves(sample: Sample): { label: string; n: number; survival: Survival }[] {
  const nameCurve = ({ model, levels }: Place): string => levels.join(', ') || model;
  return [...groupBy(placeUnits(sample.design).flat(), nameCurve)].flatMap(([label, places]) => {
    const times = listTimes(sample, places);
    return times.length > 0
      ? { label, n: countTimed(sample, places), survival: computeSurvival(times, sample.cycles) }
      : [];
  });
}

function describeMedian({ events, median }: Survival): TableCell {
  return median === null ? { text: events === 0 ? 'never' : 'not reached', value: null } : count(median);
}

export function timesSection({ selection }: Evidence): Contribution<{ times: TimeJson[] }> {
  const { samples } = findResults(selection);
  const timed = samples.filter(({ measure }) => measure.kind === 'time');
  const drawn = timed.map((sample) => ({ sample, curves: drawCurves(sample) }));
  const table: Table = {
    kind: 'table',
    title: 'Onsets and leaving',
    columns: ['event', 'among', 'occurred in', 'median cycle'],
    labelColumns: 2,
    rows: drawn.flatMap(({ sample: { measure, design }, curves }) =>
      curves.map(({ label, n, survival }) => [
        [measure.event, ...design.scope].join(' · '),
        label,
        outOf(survival.events, n),
        describeMedian(survival),
      ]),
    ),
    note: timed
      .filter(({ design }) => design.unitNoun !== 'session')
      .map(
        ({ design }) =>
          `The counts are of ${nameUnits(design.unitNoun)}, and each counts as the share of its sessions that had the event.`,
      )[0],
  };
  const charts = drawn
    .filter(({ curves }) => curves.some(({ survival }) => survival.events > 0))
    .map(
      ({ sample, curves }): SurvivalChart => ({
        kind: 'survival',
        title: `${nameBlock(sample)} · how soon`,
        labelAxis: sample.design.factors.length > 0 ? 'condition' : 'model',
        stepAxis: 'cycle',
        measure: `share without ${sample.measure.event}`,
        columns: ['median', 'restricted mean'],
        curves: curves.map(({ label, survival }) => ({
          label,
          points: survival.points,
          cells: [describeMedian(survival), decimal(survival.restrictedMean, 1)],
        })),
        isDetail: sample.measure.form !== 'whole',
      }),
    );
  return section('times', 'Times', { blocks: [table, ...charts], json: { times: timed.flatMap(describeCells) } });
}
