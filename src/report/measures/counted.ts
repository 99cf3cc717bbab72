// What is counted in the log itself, as measures.
import type { Endpoint, Metric } from '../../protocols/protocol.js';
import { analysisOf } from '../../protocols/protocols.js';
import { unique } from '../../stats/collections.js';
import { canLeave, figureAt, lengthOf, metricsOf, perCycle, reachOf } from '../metrics.js';
import type { Selection, Subject } from '../selection.js';
import { type Measure, onsetOf, type Quantity, type Timing } from './measure.js';

export const LEFT = 'left';
export const PER_CYCLE = '.perCycle';

function measureOf(metric: Metric, source: Measure['source']): Quantity {
  return {
    key: metric.key,
    label: metric.label,
    source,
    kind: metric.kind === 'mean' ? 'level' : 'count',
    reachOf,
    isFree: ({ log }) => metric.isFree?.(log.session.header) ?? true,
    valueFor: (subject, { from, to } = { from: 1, to: reachOf(subject) }) => figureAt(subject, metric, to, from),
    seriesOf: (subject) => perCycle(subject, metric),
  };
}

/** A total mixes how much an agent did with how long it stayed. */
function rateOf(total: Quantity): Quantity {
  return {
    ...total,
    key: `${total.key}${PER_CYCLE}`,
    label: `${total.label} per cycle`,
    seriesOf: undefined,
    valueFor(subject, span = { from: 1, to: reachOf(subject) }) {
      const [value, cycles] = [total.valueFor(subject, span), Math.min(span.to, lengthOf(subject)) - span.from + 1];
      return value === null || cycles < 1 ? null : value / cycles;
    },
  };
}

const LEAVING: Timing = {
  kind: 'time',
  key: LEFT,
  label: LEFT,
  event: 'leaving',
  source: 'study',
  reachOf,
  isFree: ({ log }) => canLeave(log.session),
  timeOf(subject, from = 1) {
    const { left } = subject.log.session;
    const cycle = left?.cycle ?? lengthOf(subject);
    return cycle >= from ? { cycle, happened: left !== undefined } : null;
  },
};

export function countedMeasures({ measures }: Selection, subjects: readonly Subject[]): Measure[] {
  const mayLeave = subjects.some(({ log }) => canLeave(log.session));
  const counted = metricsOf(subjects).flatMap((metric) => {
    const isOwn = Object.hasOwn(measures, metric.key);
    const total = measureOf(metric, isOwn ? 'study' : 'protocol');
    const isCount = metric.kind === 'count';
    return [total, ...(isCount && mayLeave ? [rateOf(total)] : []), ...(isCount && isOwn ? [onsetOf(total)] : [])];
  });
  return mayLeave ? [LEAVING, ...counted] : counted;
}

export function endpointMeasures(subjects: readonly Subject[]): Quantity[] {
  const endpointsOf = ({ log }: Subject): readonly Endpoint[] =>
    analysisOf(log.session.header.protocol).endpoints ?? [];
  return unique(subjects.flatMap(endpointsOf)).map((endpoint) => ({
    key: endpoint.key,
    label: endpoint.label,
    source: 'protocol',
    kind: 'level',
    isEndpoint: true,
    reachOf,
    valueFor: (subject, { from, to } = { from: 1, to: reachOf(subject) }) =>
      to <= reachOf(subject) && endpointsOf(subject).includes(endpoint)
        ? endpoint.figureFor(subject.log.session, from, to)
        : null,
  }));
}

export function countedQuantities(selection: Selection, subjects: readonly Subject[]): Quantity[] {
  return countedMeasures(selection, subjects).filter((measure) => measure.kind !== 'time');
}
