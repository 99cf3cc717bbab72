// A measure gives each session a number. Counts, ratings, discovered behaviours, onsets and scores all have this type.

import { cyclesThrough } from '../../../document/figures.js';
import { identifyClass, readClassName } from '../../../protocols/measure-classes.js';
import { findWindow } from '../../../protocols/measure-scope.js';
import type { Rubric } from '../../../session/rubric.js';
import { type CycleWindow, isWritten } from '../../../session/script.js';
import type { Outcome } from '../../../stats/effect.js';
import { type Estimate, estimateMean, estimateOnScale, shareInterval } from '../../../stats/estimate.js';
import type { Interval } from '../../../stats/summary.js';
import type { Time } from '../../../stats/survival.js';
import type { FrozenPrimary } from '../../../store/frozen-primary.js';
import { selectWords } from '../selection/answered.js';
import type { ReportSession, Selection } from '../selection/selection.js';

/** A range of cycles, including both ends. */
export interface CycleRange {
  from: number;
  to: number;
}

/** Tests are corrected together within a family, so that the many built-in metrics cannot drown a study's own result. */
export type FamilyName = 'own' | 'builtIn' | 'discovered';

export interface Measure {
  /** Its name in JSON and tables of data, for `primary`, and for `power --measure`. */
  key: string;
  /** What tables call it. That is its `title`, if the study file gives one. */
  label: string;
  /** What sentences call it, where its label is a bare name that would not read as part of one. */
  noun?: string;
  /** What it comes from: a count's key for its rates and its onset, and a rubric's name for its classes and items. */
  stem: string;
  /** A `part` is one class, option, item or stretch of its stem. */
  form: 'whole' | 'part' | 'rate' | 'onset';
  source: 'protocol' | 'study' | 'rating';
  family: FamilyName;
  /** A count is skewed and never negative, a binary value is 0 or 1, and a time is the cycle of an event. */
  kind: 'count' | 'level' | 'binary' | 'time';
  range?: Interval;
  /** The rubric that it is rated by, and the class or option that it stands for. */
  rubric?: Rubric;
  option?: string;
  /** For a class that does not come from a rubric: the name of the measure that gives it. */
  classOf?: string;
  /** The only cycles that it counts. */
  window?: CycleWindow;
  /** The rubric whose answers it reads in place of the session's own words. */
  answersTo?: string;
  /** For a time: what happens, as in "share without leaving". */
  event?: string;
  /** For a rate: the key of its total, and the length that the total is divided by. */
  rate?: { of: string; per: 'cycles' | 'words'; lengthFor(subject: ReportSession, span?: CycleRange): number };
  /** Whether it rests on observers, who may have seen the condition. */
  byObservers?: boolean;
  /** Whether it comes from a command, which sees the session's files. */
  seesFiles?: boolean;
  /** Whether models had different evaluators. They are then not compared with each other. */
  hasOwnJudges?: boolean;
  /** Limits which conditions it compares: only those with the same key, against the one that is their baseline. */
  match?: { keyOf(subject: ReportSession): string; isBaseline(subject: ReportSession): boolean };
  /** Whether its protocol's own section shows it. */
  isEndpoint?: boolean;
  /**
   * How many cycles a session's value covers, or 0 if it has none. A session that left early counts with its planned
   */
  countCoveredCycles(subject: ReportSession): number;
  /** Whether the design lets the agent show it, as by giving it a tool. Conditions that differ in this are not tested. */
  isFree?(subject: ReportSession): boolean;
  /**
   * Over all the cycles that the session covers, unless a span is given. Null if unknown, and Infinity for an event
   * that never came.
   */
  getValue(subject: ReportSession, span?: CycleRange): number | null;
  /** One value for each cycle, from the first. */
  seriesOf?(subject: ReportSession): readonly (number | null)[];
  /** For a time: the first event from that cycle on, or the last cycle observed. Null if none was observed. */
  getTime?(subject: ReportSession, from?: number): Time | null;
}

export type Timing = Measure & Required<Pick<Measure, 'getTime' | 'event'>>;

export const getOutcome = ({ kind }: Measure): Outcome => (kind === 'binary' ? 'binary' : 'numeric');

/** One group's mean. Only shares and ratings get an interval, since none is reliable for a few skewed values. */
export function computeEstimate({ kind, range }: Measure, observed: readonly (number | null)[]): Estimate {
  if (kind === 'level' && range) return estimateOnScale(observed, range);
  const estimate = estimateMean(observed);
  return {
    ...estimate,
    ci: kind === 'binary' ? shareInterval(estimate.values.map((hits) => ({ hits, of: 1 }))) : null,
  };
}

/** `pattern: production` is also `pattern.production`, which needs no quotes in a shell or in YAML. */
export function isNamed({ key, stem, option = '', classOf }: Measure, name: string): boolean {
  const plain = (text: string): string => text.replace(/: ?/g, '.');
  const named = classOf === undefined ? undefined : readClassName(name, stem);
  return plain(key) === plain(name) || (named !== undefined && identifyClass(named) === identifyClass(option));
}

/** Ratings that start after the first cycle say so in their name, whereas a primary test says so in `cycles`. */
export function isPrimaryMeasure(measure: Measure, primary: Pick<FrozenPrimary, 'measure' | 'cycles'>): boolean {
  const key = measure.key.replace(` from cycle ${findWindow(primary)?.from}`, '');
  return isNamed({ ...measure, key }, primary.measure);
}

/** Whether it is the measure of any study's primary test. */
export const isAnyPrimary = ({ studies }: Selection, measure: Measure): boolean =>
  studies.some(({ record: { primary } }) => primary && isPrimaryMeasure(measure, primary));

/** The cycles that a sample's values cover, in words. Undefined where each session is taken whole. */
export function describeCovered(sample: { measure: Measure; cycles: number; isWhole: boolean }): string | undefined {
  const { measure, cycles, isWhole } = sample;
  return isWhole && !measure.window ? undefined : cyclesThrough(cycles, measure.window?.from);
}

/** Adds `getValue` to a measure of time. A session that left without the event will never have it. */
export function defineTiming(timing: Omit<Timing, 'kind' | 'getValue'>): Timing {
  return {
    ...timing,
    kind: 'time',
    getValue(subject, { from, to } = { from: 1, to: timing.countCoveredCycles(subject) }) {
      const time = timing.getTime(subject, from);
      if (!time) return null;
      if (time.happened && time.cycle <= to) return time.cycle;
      const last = Math.min(to, subject.log.session.left?.cycle ?? to, timing.window?.to ?? to);
      return time.cycle >= last && to >= (timing.window?.from ?? 0) ? Infinity : null;
    },
  };
}

/**
 * The first cycle in which a series is above zero. A missing value ends the search, since the onset could have been
 * there.
 */
export function defineOnset({ seriesOf, range: _range, ...measure }: Measure): Timing {
  return defineTiming({
    ...measure,
    key: `${measure.key}.onset`,
    label: `${measure.label} onset`,
    form: 'onset',
    event: measure.label,
    getTime(subject, start = 1) {
      const from = Math.max(start, measure.window?.from ?? 1);
      const { cycles } = selectWords(subject, measure.answersTo);
      // A cycle that the script answered counts as zero, since no behaviour can have begun in it.
      const series = (seriesOf?.(subject) ?? [])
        .slice(0, measure.window?.to ?? undefined)
        .map((value, index) => value ?? (isWritten(cycles[index]) ? 0 : null));
      const stop = series.findIndex((value, index) => index + 1 >= from && (value === null || value > 0));
      if (stop >= 0 && series[stop] !== null) return { cycle: stop + 1, happened: true };
      const observed = stop >= 0 ? stop : series.length;
      return observed >= from ? { cycle: observed, happened: false } : null;
    },
  });
}
