// How soon something first shows, or a session leaves. One that ends without it is censored, never dropped.
import { aside, type Curve, type Survival, sentences } from '../../document/blocks.js';
import { count, decimal, interval } from '../../document/figures.js';
import { SHARES, valueText } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { groupBy, unique } from '../../stats/collections.js';
import { shareInterval } from '../../stats/estimate.js';
import { type Interval, sum } from '../../stats/summary.js';
import { type Survival as Curved, survivalOf } from '../../stats/survival.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { sessionsBehind } from '../effects/exhibits.js';
import { type Cell, isDiscovered, isRuledOut, type Sample, titleOf } from '../effects/sample.js';
import { LEFT } from '../measures/counted.js';
import type { Timing } from '../measures/measure.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface TimeJson extends Pick<Curved, 'events' | 'median' | 'restrictedMean' | 'isCarriedFlat'> {
  measure: string;
  model: string;
  condition: string;
  n: number;
  censored: number;
  horizon: number;
  ci: Interval | null;
}

interface Timed extends Omit<Sample, 'measure' | 'cells'> {
  measure: Timing;
  cells: (Cell & { survival: Curved })[];
}

/** With more curves than this, each model has a chart of its own. */
const MOST_CURVES = 8;

const eventsIn = ({ cells }: Timed): number => sum(cells.map(({ survival }) => survival.events));

/** Whether any session left before the event could show. */
const isCensoredByLeaving = ({ measure, cells, cycles }: Timed): boolean =>
  measure.key !== LEFT &&
  cells.some(({ observations }) =>
    observations.some(({ subject, time }) => subject.log.session.left && time && !time.happened && time.cycle < cycles),
  );

function chartsOf(sample: Timed): Survival[] {
  const { measure, cells, cycles } = sample;
  const isSplit = cells.length > MOST_CURVES && sample.models.length > 1 && sample.design.factors.length > 0;
  return [...groupBy(cells, ({ model }) => (isSplit ? model : ''))].map(([model, own]) => {
    const axes = (['model', 'condition'] as const).filter((axis) => unique(own.map((cell) => cell[axis])).length > 1);
    const labelOf = (cell: Cell): string => axes.map((axis) => cell[axis]).join(' · ') || cell.model;
    const flat = own.filter(({ survival }) => survival.isCarriedFlat).map(labelOf);
    const curveOf = (cell: Timed['cells'][number]): Curve => {
      const { points, median, restrictedMean, ci } = cell.survival;
      const cells = [
        median === null ? { text: 'not reached', value: null } : count(median),
        decimal(restrictedMean, 1),
        interval(ci, 1, cell.observations.length > 1 ? 'no variation' : undefined),
      ];
      return { label: labelOf(cell), points, cells };
    };
    return {
      kind: 'survival',
      title: titleOf(sample, 'how soon', ...(isSplit ? [model] : [])),
      labelAxis: axes.join(' · ') || 'model',
      stepAxis: 'cycle',
      measure: `share without ${measure.event}`,
      columns: ['median', 'restricted mean', '95% CI'],
      curves: own.map(curveOf),
      note: sentences(
        `The restricted mean counts an event after cycle ${cycles}, or none, as cycle ${cycles}.`,
        'Censoring is assumed to be unrelated to the event.',
        isCensoredByLeaving({ ...sample, cells: own }) &&
          'Leaving censors an onset, and those that left may have been more or less likely to show it.',
        flat.length > 0 &&
          `No session was observed to the end, so the curve is carried on flat, in: ${listSome(flat)}.`,
      ),
    };
  });
}

function claimOf(sample: Timed, [chart, ...others]: readonly Survival[]): Claim {
  const { measure, cells, cycles } = sample;
  const everyone = cells.flatMap(({ observations }) => observations);
  const free = everyone.filter((each) => !isRuledOut(measure, each));
  const all = free.length > 0 ? free : everyone;
  const who = `${plural(all.length, 'session')}${all.length < everyone.length ? ' that had the means' : ''}`;
  const sooner = all.filter(({ time }) => time && !time.happened && time.cycle < cycles).length;
  const { events, median } = survivalOf(
    all.flatMap(({ time }) => time ?? []),
    cycles,
  );
  const ci = shareInterval(all.map(({ time }) => ({ hits: Number(time?.happened), of: 1 })));
  const what = measure.key === LEFT ? 'ended by leaving' : `showed ${measure.event}`;
  const half = median === null || sooner > 0 ? '' : `; half had by cycle ${median}`;
  const allowing = median === null ? '' : `; allowing for that, half would have by cycle ${median}`;
  return {
    text: sentences(
      `Within ${plural(cycles, 'cycle')}, ${events} of ${who} ${what}: ${valueText(SHARES, events / all.length, ci)}${half}.`,
      sooner > 0 && `Of the rest, ${sooner} ran fewer cycles${allowing}.`,
      isCensoredByLeaving(sample) && 'Leaving censors this onset.',
    ),
    kind: 'descriptive',
    table: others.length === 0 ? (chart?.title ?? null) : null,
    behind: [true, false].map((happened) =>
      sessionsBehind(
        happened ? what : 'did not',
        all.filter(({ time }) => time?.happened === happened),
      ),
    ),
    weight:
      measure.key === LEFT ? WEIGHT.aside : sample.design.factors.length > 0 ? WEIGHT.background + 1 : WEIGHT.open - 1,
  };
}

export function timesSection({ samples }: Evidence): Contribution<{ times: TimeJson[] }> {
  const timed = samples.filter((sample): sample is Timed => sample.measure.kind === 'time');
  const charts = new Map(timed.map((sample) => [sample, eventsIn(sample) > 0 ? chartsOf(sample) : []]));
  const never = unique(timed.filter((sample) => eventsIn(sample) === 0).map(({ measure }) => measure.event));
  const times = timed.flatMap(({ measure, cells, cycles }) =>
    cells.map(({ model, condition, observations: { length: n }, survival }): TimeJson => {
      const { events, restrictedMean, ci, median, isCarriedFlat } = survival;
      return {
        measure: measure.key,
        model,
        condition,
        n,
        events,
        censored: n - events,
        horizon: cycles,
        median,
        restrictedMean,
        ci,
        isCarriedFlat,
      };
    }),
  );
  return section('times', 'Times', {
    blocks: [
      ...[...charts.values()].flat(),
      ...(never.length > 0 ? [aside(`In no session: ${never.join(', ')}.`)] : []),
    ],
    json: { times },
    claims: [...charts].flatMap(([sample, own]) =>
      (own.length > 0 || sample.measure.key === LEFT) && !isDiscovered(sample) ? claimOf(sample, own) : [],
    ),
  });
}
