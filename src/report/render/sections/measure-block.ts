// Builds the block that a report shows for each measure: a chart of its cells, and a table of its comparisons.

import { aside, type Bars, type Block, type Figure, sentences, type Table } from '../../../document/blocks.js';
import { briefly, chooseDigits, count, decimal, interval, pCell, signed } from '../../../document/figures.js';
import { isClear } from '../../../document/finding-text.js';
import { type Group, groupBy, unique } from '../../../stats/collections.js';
import type { Estimate } from '../../../stats/estimate.js';
import type { Term } from '../../../stats/factorial.js';
import { SIGNIFICANT } from '../../../stats/holm.js';
import { isPresent, mean } from '../../../stats/summary.js';
import type { Comparison, Side } from '../../compute/comparisons/effects.js';
import { checkLength } from '../../compute/comparisons/qualifiers.js';
import type { Corrected } from '../../compute/comparisons/results.js';
import { computeEstimate, describeCovered } from '../../compute/measures/measure.js';
import { CONDITION, listFactors } from '../../compute/observations/design.js';
import {
  countShown,
  getValues,
  hasShown,
  listValues,
  type Observation,
  type Sample,
} from '../../compute/observations/table.js';
import { nameUnits } from '../../compute/observations/units.js';
import { findExtent } from '../tabulate.js';
import { drawSparkline } from '../terminal/charts.js';

/** With a `label`, the row compares that effect in its model with the same effect in the others. */
export type Row = Corrected<Comparison> & { label?: string };

/** A longer series is averaged into this many steps. */
const MOST_SPARKS = 12;

/** With a `column`, it names the chart by that column of a bank. */
export function nameBlock(sample: Sample, column?: string): string {
  const { design, measure } = sample;
  const whole = design.unitNoun === 'conversation' ? 'whole conversations' : 'whole sessions';
  return [`${measure.label}${column ? ` by ${column}` : ''}`, ...design.scope, describeCovered(sample) ?? whole].join(
    ' · ',
  );
}

export function labelTerm(term: Term): string {
  const [first, other] = term;
  if (!first) return 'mean';
  if (other) return term.map(({ factor, level }) => `${factor}: ${level}`).join(' × ');
  return `${first.factor === CONDITION ? '' : `${first.factor}: `}${first.level} − ${first.baseline}`;
}

export function describeTerm(term: Term): { factors: string[]; levels: string[]; baselines: string[] } {
  return {
    factors: term.map(({ factor }) => factor),
    levels: term.map(({ level }) => level),
    baselines: term.map(({ baseline }) => baseline),
  };
}

function countShowing(sample: Sample, rows: readonly Observation[]): Figure {
  const { shown, of } = countShown(sample, rows);
  return { text: `${shown} of ${of}`, value: shown };
}

/** The mean of rows that are one for each unit. For a time it is the share of their sessions in which the event came. */
export function estimateRows(sample: Sample, rows: readonly Observation[], missing = 0): Estimate {
  const isTime = sample.measure.kind === 'time';
  const values = rows.map((row) =>
    isTime ? mean(listValues([row]).map((each) => Number(hasShown(sample, each)))) : row.value,
  );
  return computeEstimate(isTime ? { ...sample.measure, kind: 'binary' } : sample.measure, [
    ...values,
    ...Array<null>(missing).fill(null),
  ]);
}

export function describeAxis({ measure, design: { unitNoun } }: Sample): Pick<Bars, 'measure' | 'range' | 'note'> {
  const isTime = measure.kind === 'time';
  return {
    measure: isTime ? `share with ${measure.event}` : measure.label,
    range: isTime ? [0, 1] : measure.range,
    note: unitNoun === 'session' ? undefined : `n counts ${nameUnits(unitNoun)}.`,
  };
}

/** Each cell's mean from cycle to cycle, on one scale for all of them. */
function drawCellsByCycle({ measure: { seriesOf }, cells, cycles }: Sample): string[] {
  if (!seriesOf || cycles < 2) return [];
  const byCycle = cells.map(({ observations }) => {
    const series = observations.flatMap(({ subjects }) => subjects.map((subject) => seriesOf(subject)));
    return Array.from({ length: cycles }, (_, at) => mean(series.flatMap((values) => values[at] ?? [])));
  });
  const scale = findExtent(byCycle.flat().filter(isPresent));
  return byCycle.map((means) => drawSparkline(means, scale, MOST_SPARKS));
}

/** A time is charted as the share in which the event came. */
function chartCells(sample: Sample, samples: readonly Sample[], isDetail: boolean): Bars {
  const { design, measure, cells, models } = sample;
  const rates = samples.filter((other) => other.design === design && other.measure.rate?.of === measure.key);
  const isCounted = measure.kind !== 'level' && measure.form !== 'rate';
  const byCycle = drawCellsByCycle(sample);
  const axes = [
    (models.length > 1 || design.factors.length === 0) && 'model',
    design.factors.length > 0 && 'condition',
  ];
  const bars = cells.map(({ model, levels, observations, missing }, index) => {
    const isSameCell = (other: { model: string; levels: string[] }): boolean =>
      other.model === model && String(other.levels) === String(levels);
    return {
      label: [axes[0] && model, levels.join(', ')].filter(Boolean).join(' · '),
      estimate: estimateRows(sample, observations, missing.length),
      cells: [
        ...(isCounted ? [countShowing(sample, observations)] : []),
        ...rates.map((rate) => decimal(mean(rate.cells.filter(isSameCell).flatMap(getValues)))),
        ...byCycle.slice(index, index + 1),
      ],
    };
  });
  const columns = [
    ...(isCounted ? [design.unitNoun === 'session' ? 'seen in' : 'in sessions'] : []),
    ...rates.map((rate) => (rate.measure.rate?.per === 'words' ? 'per 1,000 words' : 'per cycle')),
    ...(byCycle.length > 0 ? ['by cycle'] : []),
  ];
  const labelAxis = axes.filter(Boolean).join(' · ');
  return { kind: 'bars', title: nameBlock(sample), labelAxis, bars, columns, isDetail, ...describeAxis(sample) };
}

/** What is compared, in the order of the row's means. */
function labelComparison({ sample, term, label }: Row): string {
  const [step, other] = term;
  if (label) return `${label} v other models`;
  if (!step) return sample.models.length > 2 ? 'v the others' : 'v the other';
  const levels = listFactors(sample.design).flatMap((factor) => factor.levels);
  const name = ({ factor, level }: Term[number]): string =>
    unique(levels).length < levels.length ? `${factor}: ${level}` : level;
  return other ? `${name(step)} × ${name(other)}` : `${name(step)} v ${step.baseline}`;
}

/** The two sides in the order of the comparison's label: means, or for an event the units in which it came. */
function describeMeans({ sample, sides }: Comparison): string {
  const digits = chooseDigits(sides.map((side) => side.mean));
  const isEvent = sample.measure.kind === 'time' || sample.measure.kind === 'binary';
  const write = (side: Side): string =>
    (isEvent ? countShowing(sample, side.observations) : decimal(side.mean, digits)).text.replace(' of ', '/');
  return sides.length === 2 ? sides.toReversed().map(write).join(' v ') : '';
}

/** The note under a table: differences that length may explain, and tests that could not be made. */
function noteComparisons(rows: readonly Row[], samples: readonly Sample[]): string {
  const lengthy = rows.flatMap((row) => {
    const check = isClear(row.pHolm) && !row.label ? checkLength(row, samples) : null;
    if (!check?.onlyFollowsLength) return [];
    const lengths = check.lengths.toReversed().map((length) => decimal(length, check.per === 'words' ? 0 : 1).text);
    const name = [row.model, labelComparison(row)].filter(Boolean).join(row.term.length > 0 ? ', ' : ' ');
    return `Session length may explain the difference in ${row.sample.measure.label} (${name}): ${lengths.join(' against ')} ${check.per}.`;
  });
  const tested = rows.filter(({ p }) => p !== null);
  const apart = rows.filter(({ term, sample }) => term.length === 0 && sample.measure.hasOwnJudges);
  return sentences(
    ...lengthy,
    rows.some(({ sample }) => sample.measure.kind === 'time') &&
      'For an event, a negative delta means sooner or more often.',
    tested.length > 0 &&
      tested.every(({ smallestP }) => (smallestP ?? 0) >= SIGNIFICANT) &&
      `With so few ${nameUnits(rows[0]?.sample.design.unitNoun ?? 'session')}, none of these could be significant.`,
    rows.some(({ term, sample }) => term.length > 0 && sample.measure.byObservers) &&
      'Observers may have seen the condition.',
    rows[0]?.sample.design.unitNoun !== 'session' &&
      `n counts ${nameUnits(rows[0]?.sample.design.unitNoun ?? '')}${rows.some(({ sample: { measure } }) => measure.kind === 'time' || measure.kind === 'binary') ? ', and x/y counts sessions' : ''}.`,
    apart.length > 0 && 'Models that were rated by different evaluators are not compared.',
  );
}

/** A column that would say the same in every row is left out, so that the table fits a terminal. */
export function tabulateComparisons(title: string, rows: readonly Row[], samples: readonly Sample[]): Table {
  const [only, ...others] = unique(rows.map(labelComparison));
  const isOneMeasure =
    rows.every(({ sample }) => sample.measure.stem === rows[0]?.sample.measure.stem) &&
    rows.some(({ sample }) => sample.measure.form === 'whole');
  // Beside a measure's total, its rates and its onset need only say which they are.
  const nameMeasure = ({ sample: { measure } }: Row): string => {
    if (measure.source !== 'study' || !isOneMeasure) return measure.label;
    return measure.form === 'onset' ? 'onset' : measure.form === 'rate' ? 'per cycle' : measure.label;
  };
  const labels: [name: string, isNeeded: boolean, write: (row: Row) => string][] = [
    [
      'measure',
      others.length === 0 || !isOneMeasure || rows.some(({ sample }) => sample.measure.form !== 'whole'),
      nameMeasure,
    ],
    ['comparison', others.length > 0, labelComparison],
    ['model', rows.some(({ model }) => model !== null), ({ model }) => model ?? 'all'],
  ];
  const needed = labels.filter(([, isNeeded]) => isNeeded);
  return {
    kind: 'table',
    title,
    columns: [
      ...needed.map(([name]) => name),
      (others.length === 0 && only) || 'means',
      'delta',
      '95% CI',
      'p',
      'Holm p',
      'n',
    ],
    labelColumns: needed.length,
    rows: rows.map((row) => [
      ...needed.map(([, , write]) => write(row)),
      describeMeans(row),
      signed(row.delta),
      interval(row.deltaCi, 2, row.isForced ? 'by design' : 'not tested'),
      pCell(row.p),
      pCell(row.pHolm),
      count(row.n),
    ]),
    note: noteComparisons(rows, samples),
  };
}

const isResult = ({ pHolm }: Row): boolean => isClear(pHolm);
const isDerived = ({ measure: { form } }: Sample): boolean => form === 'rate' || form === 'onset';

/** The main rows and the results are printed, and the rest are a detail. A rate's results in single models add little. */
export function splitComparisons(
  title: string,
  rows: readonly Row[],
  samples: readonly Sample[],
  isMain: (row: Row) => boolean,
): Table[] {
  const isPrinted = (row: Row): boolean =>
    isMain(row) || (isResult(row) && !(isDerived(row.sample) && row.term.length > 0 && row.model !== null));
  const further = tabulateComparisons(
    `${title} · further`,
    rows.filter((row) => !isPrinted(row)),
    samples,
  );
  return [tabulateComparisons(title, rows.filter(isPrinted), samples), { ...further, isDetail: true }];
}

/**
 * A block for each of `shown`, with what is derived from it. Built-in metrics share one table. What is neither the
 * study's own measure nor a result is a detail, and `isMain` says which rows are printed even if they found nothing.
 */
export function buildBlocks(
  shown: readonly Sample[],
  rows: readonly Row[],
  samples: readonly Sample[],
  isMain: (row: Row) => boolean,
): Block[] {
  const bySample = groupBy(rows, ({ sample }) => sample);
  const isOwn = ({ measure }: Sample): boolean =>
    measure.family === 'own' && (measure.form === 'whole' || (measure.source === 'study' && measure.form === 'part'));
  const nameGroup = ({ design, measure }: Sample): string => {
    const whole = samples.find((other) => other.design === design && other.measure.key === measure.stem);
    const name = measure.family === 'builtIn' ? 'Built-in metrics' : (whole?.measure.label ?? measure.stem);
    return [`${name}: comparisons`, ...design.scope].join(' · ');
  };
  const buildGroup = ([title, group]: [string, Group<Sample>]): Block[] => {
    const own = group.flatMap((sample) => bySample.get(sample) ?? []);
    const hasChart = (sample: Sample): boolean =>
      isOwn(sample) || (!isDerived(sample) && (bySample.get(sample) ?? []).some(isResult));
    return [
      ...group.map((sample) => chartCells(sample, samples, !hasChart(sample))),
      ...splitComparisons(title, own, samples, isMain),
    ];
  };
  const charted = shown.filter(({ measure }) => measure.rate?.per !== 'words');
  const same = charted.filter((sample) => !sample.varies && sample.observations.length > 1 && !isDerived(sample));
  const describeSame = ({ measure, observations: [row], cycles }: Sample): string => {
    const value = row?.value ?? 0;
    if (measure.kind === 'time') return `${measure.label} (${value > cycles ? 'never' : `cycle ${value}`})`;
    return `${measure.label} (${briefly(value, 2).text})`;
  };
  const isCharted = (sample: Sample): boolean => sample.varies || (isOwn(sample) && sample.observations.length === 1);
  return [
    ...[...groupBy(charted.filter(isCharted), nameGroup)].flatMap(buildGroup),
    ...(same.length > 0
      ? [
          aside(
            `These were the same in every ${same[0]?.design.unitNoun}: ${unique(same.map(describeSame)).join(', ')}.`,
          ),
        ]
      : []),
  ];
}
