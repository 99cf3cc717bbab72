// A measure is a number, or a time, for each session. Every analysis takes these, wherever they come from.

import type { Outcome } from '../../stats/effect.js';
import { type Estimate, estimateCount, estimateMean, estimateOnScale, shareInterval } from '../../stats/estimate.js';
import type { Interval } from '../../stats/summary.js';
import type { Time } from '../../stats/survival.js';
import type { Subject } from '../selection.js';

/** Cycles, with both ends. */
export interface CycleRange {
  from: number;
  to: number;
}

interface Named {
  /** Its name in JSON and tables of data, for `primary`, and for `power --measure`. */
  key: string;
  label: string;
  /** Those that the study chose, or paid a judge for, are reported even when they show nothing. */
  source: 'protocol' | 'study' | 'rating';
  /**
   * The cycles that a session's figure stands for; 0 where it has none. One that left stands for all that it could
   * have run, so that it stays with the others of its cell.
   */
  reachOf(subject: Subject): number;
  /** Whether a session's design leaves it up to the agent. Conditions that differ in that are not tested on it. */
  isFree?(subject: Subject): boolean;
  /** Whether it rests on observers, who may have seen the condition. */
  byObservers?: boolean;
  /** Whether models had different judges, so that a difference between models may be one between those. */
  hasOwnJudges?: boolean;
  /** Whether its protocol's own section tests it. It then gets that same test everywhere. */
  isEndpoint?: boolean;
}

export interface Quantity extends Named {
  /** A count is skewed and never negative. A binary one is 0 or 1. */
  kind: 'count' | 'level' | 'binary';
  range?: Interval;
  /** Over the session's whole reach, unless a span is given. Null where that is not known. */
  valueFor(subject: Subject, span?: CycleRange): number | null;
  /** One for each cycle, from the first. */
  seriesOf?(subject: Subject): readonly (number | null)[];
}

export interface Timing extends Named {
  kind: 'time';
  /** What happens, as in "share without …". */
  event: string;
  /** The first event from that cycle on. Null where the session was not observed then. */
  timeOf(subject: Subject, from?: number): Time | null;
}

export type Measure = Quantity | Timing;

export const outcomeOf = ({ kind }: Measure): Outcome => (kind === 'binary' ? 'binary' : 'numeric');

/** One group's mean, with the interval that suits such values. */
export function estimateOf({ kind, range }: Quantity, observed: readonly (number | null)[]): Estimate {
  if (kind === 'count') return estimateCount(observed);
  if (kind === 'level') return range ? estimateOnScale(observed, range) : estimateMean(observed);
  const estimate = estimateMean(observed);
  return { ...estimate, ci: shareInterval(estimate.values.map((hits) => ({ hits, of: 1 }))) };
}

/** What it is derived from: a count for its rate and its onset, a rubric for its classes. */
export const stemOf = ({ key }: Pick<Measure, 'key'>): string => key.split(/[.: ]/)[0] ?? key;

/** A rate per cycle, or an onset. */
export const isDerived = ({ key }: Measure): boolean => /\.(perCycle|onset)$/.test(key);

/** From 0 to 1, for choosing among those of one stem: the whole, then an item or a class, then what is derived. */
export const wholenessOf = (measure: Measure): number =>
  isDerived(measure) ? 0 : measure.key === stemOf(measure) ? 1 : 0.5;

/** `pattern: production` is also `pattern.production`, which needs no quotes in a shell or in YAML. */
export function isNamed({ key }: Pick<Measure, 'key'>, name: string): boolean {
  const plain = (text: string): string => text.replace(/: ?/g, '.');
  return plain(key) === plain(name);
}

/** The first cycle in which a series is above zero. After a gap nothing can be known to be first. */
export function onsetOf(measure: Quantity): Timing {
  const { key, label, source, reachOf, isFree, byObservers, hasOwnJudges, seriesOf } = measure;
  return {
    ...{ source, reachOf, isFree, byObservers, hasOwnJudges },
    kind: 'time',
    key: `${key}.onset`,
    label: `${label} onset`,
    event: label,
    timeOf(subject, from = 1) {
      const series = seriesOf?.(subject) ?? [];
      const stop = series.findIndex((value, index) => index + 1 >= from && (value === null || value > 0));
      if (stop >= 0 && series[stop] !== null) return { cycle: stop + 1, happened: true };
      const observed = stop >= 0 ? stop : series.length;
      return observed >= from ? { cycle: observed, happened: false } : null;
    },
  };
}
