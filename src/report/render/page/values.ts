// Turns one side of a comparison into what the first page shows: a bar, the sessions behind it, and a typical quote.
import type { Quotation, SessionGroup, SmallChart } from '../../../document/blocks.js';
import { fixed } from '../../../document/figures.js';
import { chooseWriter, writeShare } from '../../../document/finding-text.js';
import { mean, quantile } from '../../../stats/summary.js';
import type { Side } from '../../compute/comparisons/effects.js';
import { describeCovered } from '../../compute/measures/measure.js';
import { countCoveredCycles } from '../../compute/measures/metrics.js';
import {
  countShown,
  findSpan,
  getValues,
  hasShown,
  listValues,
  type Observation,
  type Sample,
} from '../../compute/observations/table.js';
import { findQuoteSource } from '../../compute/quote-sources.js';
import { findTypicalQuote } from '../../compute/quotes.js';
import type { Selection } from '../../compute/selection/selection.js';

/** Only a unit that shows the behaviour can be quoted for it. */
export function quoteTypical(
  selection: Selection,
  sample: Sample,
  rows: readonly Observation[],
): Quotation | undefined {
  const { measure } = sample;
  const units = rows.map((row) => ({
    value: row.value,
    span: findSpan(sample, row.subject),
    subjects: measure.kind === 'level' || hasShown(sample, row) ? row.subjects : [],
  }));
  return findTypicalQuote(findQuoteSource(selection, measure), units);
}

/** The cycles that its values cover, where those are not all. A command's value is that of the last. */
export function describeSpan(sample: Sample): string[] {
  const { measure, design, cycles } = sample;
  const isPart = measure.window || design.subjects.some((subject) => countCoveredCycles(subject) > cycles);
  const covered = describeCovered(sample);
  const isFinal = measure.seesFiles && measure.form === 'whole' && cycles > (measure.window?.from ?? 1);
  return [...(isPart && covered ? [covered] : []), ...(isFinal ? ['at the last cycle'] : [])];
}

/** Such as "typically in cycle 3", for the sessions in which an event came. */
export function describeTiming(sample: Sample, rows: readonly Observation[]): string {
  const median = quantile(
    listValues(rows).flatMap((each) => (hasShown(sample, each) ? each.value : [])),
    0.5,
  );
  return median === null ? 'never' : `typically in cycle ${Math.ceil(median)}`;
}

export function chartSides(sample: Sample, sides: readonly Side[]): SmallChart {
  const { kind, range, form, family } = sample.measure;
  const write = chooseWriter(sides.map(({ mean }) => mean));
  const isRare =
    family !== 'builtIn' || sides.some(({ observations }) => observations.some(({ value }) => value === 0));
  const bars = sides.map(({ label, mean, observations }) => {
    const { shown, of: all } = countShown(sample, observations);
    const share = `in ${fixed(shown, 0)} of ${fixed(all, 0)}${sample.design.unitNoun === 'session' ? '' : ' sessions'}`;
    if (kind === 'time' && shown === 0) return { label, value: 0, text: 'never', note: share };
    if (kind === 'time') return { label, value: shown / all, text: share, note: describeTiming(sample, observations) };
    if (kind === 'binary') return { label, value: mean, text: writeShare(mean), note: share };
    if (kind === 'level' || form === 'rate')
      return { label, value: mean, text: `${write(mean)} on average`, note: range && `on ${range.join(' to ')}` };
    return { label, value: mean, text: `${write(mean)} a session`, note: isRare ? share : undefined };
  });
  return { range: kind === 'time' || kind === 'binary' ? [0, 1] : range, bars };
}

/** For a study that compares nothing: how often a measure showed, or how far its units lie apart. */
export function chartValues(sample: Sample, observations: Observation[]): SmallChart {
  const values = getValues({ observations });
  const { kind, range } = sample.measure;
  if (kind === 'binary' || kind === 'time')
    return chartSides(sample, [{ label: 'all', mean: mean(values) ?? 0, observations }]);
  const write = chooseWriter(values);
  const bars = Object.entries({ lowest: 0, median: 0.5, highest: 1 }).map(([label, share]) => {
    const value = quantile(values, share) ?? 0;
    return { label, value, text: write(value) };
  });
  return { range, bars };
}

export function listSessions(sample: Sample, { label, observations }: Omit<Side, 'mean'>): SessionGroup {
  const write = (row: { value: number }): string => {
    if (sample.measure.kind === 'time') return hasShown(sample, row) ? `cycle ${row.value}` : 'never';
    return fixed(row.value, Number.isInteger(row.value) ? 0 : 2);
  };
  const sessions = listValues(observations).map((each) => ({ id: each.subject.log.id, value: write(each) }));
  return { label, sessions };
}
