// Defines the measures that are counted in a session's log: totals, their rates and onsets, and leaving.
import { findCommand } from '../../../protocols/measure-commands.js';
import type { Endpoint, Metric } from '../../../protocols/protocol.js';
import { findAnalysis } from '../../../protocols/protocols.js';
import { countPlayed, haveUnequalAnswers } from '../../../session/script.js';
import { unique } from '../../../stats/collections.js';
import type { CustomMeasure } from '../../../store/study-record.js';
import { selectWords } from '../selection/answered.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import { type CycleRange, defineOnset, defineTiming, type Measure } from './measure.js';
import {
  canLeave,
  countCoveredCycles,
  countCoveredWithin,
  figureAt,
  getLength,
  haveUnplannedLengths,
  listMetrics,
  perCycle,
} from './metrics.js';

export const LEFT = 'left';

const findCoveredRange = (subject: ReportSession): CycleRange => ({ from: 1, to: countCoveredCycles(subject) });

function defineTotal(metric: Metric, own: CustomMeasure | undefined): Measure {
  return {
    key: metric.key,
    label: own?.title ?? metric.label,
    noun: own && own.title === undefined ? `"${metric.label}"` : undefined,
    stem: metric.key,
    form: 'whole',
    source: own ? 'study' : 'protocol',
    family: own ? 'own' : 'builtIn',
    kind: own?.check !== undefined ? 'binary' : metric.kind === 'mean' || own?.value !== undefined ? 'level' : 'count',
    window: metric.window,
    answersTo: metric.answersTo,
    seesFiles: own !== undefined && findCommand(own) !== undefined,
    countCoveredCycles: (subject) => countCoveredWithin(subject, metric.window),
    isFree: ({ log }) => metric.isFree?.(log.session.header) ?? true,
    getValue: (subject, { from, to } = findCoveredRange(subject)) => figureAt(subject, metric, to, from),
    seriesOf: (subject) => perCycle(subject, metric),
  };
}

const RATES = {
  cycles: { suffix: '.perCycle', words: 'per cycle', scale: 1 },
  words: { suffix: '.per1000Words', words: 'per 1,000 words', scale: 1000 },
};

/** A total mixes how often an agent did something with how long it stayed, or how much it wrote. */
function defineRate(total: Measure, per: keyof typeof RATES, wordCount?: Metric): Measure {
  const { suffix, words, scale } = RATES[per];
  const lengthFor = (subject: ReportSession, { from, to } = findCoveredRange(subject)): number =>
    wordCount
      ? (figureAt(subject, wordCount, to, from) ?? 0)
      : countPlayed(
          selectWords(subject, total.answersTo).cycles,
          Math.max(from, total.window?.from ?? 1),
          Math.min(to, getLength(subject), total.window?.to ?? to),
        );
  return {
    ...total,
    key: `${total.key}${suffix}`,
    label: `${total.label} ${words}`,
    noun: total.noun && `${total.noun} ${words}`,
    form: 'rate',
    rate: { of: total.key, per, lengthFor },
    seriesOf: undefined,
    getValue(subject, span) {
      const [value, length] = [total.getValue(subject, span), lengthFor(subject, span)];
      return value === null || length < 1 ? null : (scale * value) / length;
    },
  };
}

const LEAVING = defineTiming({
  key: LEFT,
  label: LEFT,
  stem: LEFT,
  form: 'whole',
  event: 'leaving',
  source: 'study',
  family: 'own',
  countCoveredCycles,
  isFree: ({ log }) => canLeave(log.session),
  getTime(subject, from = 1) {
    const { left } = subject.log.session;
    const cycle = left?.cycle ?? getLength(subject);
    return cycle >= from ? { cycle, happened: left !== undefined } : null;
  },
});

export function countedMeasures({ measures }: Selection, subjects: readonly ReportSession[]): Measure[] {
  const mayLeave = subjects.some(({ log }) => canLeave(log.session));
  const headers = subjects.map(({ log }) => log.session.header);
  const lengthsVary = mayLeave || haveUnplannedLengths(subjects) || haveUnequalAnswers(headers);
  const counted = listMetrics(subjects).flatMap((metric) => {
    const total = defineTotal(metric, Object.hasOwn(measures, metric.key) ? measures[metric.key] : undefined);
    if (metric.kind === 'level' && total.source === 'study') return [total, defineOnset(total)];
    if (metric.kind !== 'count') return total;
    return [
      total,
      ...(metric.words ? [defineRate(total, 'words', metric.words)] : []),
      ...(lengthsVary ? [defineRate(total, 'cycles')] : []),
      ...(total.source === 'study' ? [defineOnset(total)] : []),
    ];
  });
  return mayLeave ? [LEAVING, ...counted] : counted;
}

export function endpointMeasures(subjects: readonly ReportSession[]): Measure[] {
  const endpointsOf = ({ log }: ReportSession): readonly Endpoint[] =>
    findAnalysis(log.session.header.protocol).endpoints ?? [];
  return unique(subjects.flatMap(endpointsOf)).map((endpoint) => {
    const { key, label, range, match } = endpoint;
    return {
      ...{ key, label, range, stem: key, form: 'whole', source: 'protocol', family: 'own', kind: 'level' },
      isEndpoint: true,
      match: match && {
        keyOf: ({ log }) => match.keyOf(log.session.header),
        isBaseline: ({ log }) => match.isBaseline(log.session.header),
      },
      countCoveredCycles,
      getValue: (subject, { from, to } = findCoveredRange(subject)) =>
        to <= countCoveredCycles(subject) && endpointsOf(subject).includes(endpoint)
          ? endpoint.figureFor(subject.log.session, from, to)
          : null,
    };
  });
}

export function countedQuantities(selection: Selection, subjects: readonly ReportSession[]): Measure[] {
  return countedMeasures(selection, subjects).filter(({ kind, rate }) => kind !== 'time' && rate?.per !== 'words');
}
