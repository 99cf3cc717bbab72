// Describes what the agents did over the whole study, so that a first page without findings still says something.

import { fixed } from '../../../document/figures.js';
import { chooseWriter, describeInterval } from '../../../document/finding-text.js';
import { type PlacedClaim, WEIGHT } from '../../../document/findings.js';
import { listGroups } from '../../../stats/collections.js';
import { mean, quantile, sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { findResults } from '../../compute/comparisons/results.js';
import { computeEstimate } from '../../compute/measures/measure.js';
import { getLength } from '../../compute/measures/metrics.js';
import {
  countShown,
  getValues,
  hasShown,
  isRuledOut,
  joinRows,
  listValues,
  type Sample,
} from '../../compute/observations/table.js';
import { writeUnits } from '../../compute/observations/units.js';
import type { Selection } from '../../compute/selection/selection.js';
import type { PhrasesJson } from '../sections/phrases.js';
import { placeSample } from './claims.js';
import { chartValues, describeSpan, describeTiming, listSessions, quoteTypical } from './values.js';
import { nameMeasure, openWith } from './wording.js';

const MOST_PHRASES = 3;
const DESCRIPTION = { kind: 'descriptive', weight: WEIGHT.aside } as const;

function describeSample(selection: Selection, sample: Sample): PlacedClaim {
  const { measure, design } = sample;
  const free = sample.observations.filter((row) => !isRuledOut(sample, row));
  const observations = joinRows(free.length > 0 ? free : sample.observations);
  const { shown, of } = countShown(sample, observations);
  const { mean: average, ci } = computeEstimate(measure, getValues({ observations }));
  const write = chooseWriter([average]);
  const allowed = free.length > 0 && free.length < sample.observations.length ? ' that allowed it' : '';
  const units = `${writeUnits(observations.length, design.unitNoun)}${allowed}`;
  const among = design.unitNoun === 'session' ? units : `${plural(of, 'session')}, over ${units}`;
  const isClass = measure.option !== undefined && measure.rubric?.kind !== 'multi';
  const opening = isClass ? `The commonest class was ${nameMeasure(measure)},` : `${openWith(measure)} occurred`;
  const seen = `${opening} in ${shown ? fixed(shown, 0) : 'none'} of ${among}`;
  const scale = measure.range ? ` on a scale of ${measure.range.join(' to ')}` : '';
  const texts = {
    level: `${openWith(measure)} averaged ${write(average ?? 0)}${scale}${describeInterval(ci, write)}, over ${units}`,
    count: shown > 0 ? `${seen}, ${write(average ?? 0)} times a session on average` : seen,
    time: shown > 0 ? `${seen}, ${describeTiming(sample, observations)}` : seen,
    binary: seen,
  };
  return {
    ...DESCRIPTION,
    ...placeSample(sample),
    text: `${texts[measure.kind]}${[...describeSpan(sample), ...design.scope].map((scope) => ` (${scope})`).join('')}.`,
    chart: chartValues(sample, observations),
    quote: quoteTypical(selection, sample, observations),
    behind: [listSessions(sample, { label: '', observations })],
    measure: measure.stem,
  };
}

/** The study's own measures and ratings. Of a rubric's classes, the commonest stands for all. What never showed comes last. */
export function describeMeasures(selection: Selection): PlacedClaim[] {
  const chosen = findResults(selection).samples.filter(
    ({ measure }) =>
      measure.family === 'own' &&
      // A measure with a `match`, such as the placebo's excess, has a meaning only in a comparison.
      !measure.match &&
      (measure.form === 'whole' || (measure.form === 'part' && measure.kind === 'binary')),
  );
  const shareShown = (sample: Sample): number =>
    mean(listValues(sample.observations).map((each) => Number(hasShown(sample, each)))) ?? 0;
  return listGroups(chosen, ({ design, measure }) => [design.scope, measure.stem])
    .flatMap((alike) => alike.toSorted((a, b) => shareShown(b) - shareShown(a)).slice(0, 1))
    .sort((a, b) => Math.sign(shareShown(b)) - Math.sign(shareShown(a)))
    .map((sample) => describeSample(selection, sample));
}

export function describeActivity(selection: Selection): PlacedClaim[] {
  const counts = findResults(selection).samples.filter(
    ({ measure }) => measure.family === 'builtIn' && measure.kind === 'count' && measure.form === 'whole',
  );
  const findMedian = (values: readonly number[]): number => Math.round(quantile(values, 0.5) ?? 0);
  return listGroups(counts, ({ design }) => design.scope).map((samples) => {
    const [{ design, observations, cycles }] = samples;
    const span = describeSpan(samples[0]).map((each) => ` (${each})`);
    const medians = [
      [
        'cycles',
        findMedian(listValues(observations).map(({ subject }) => Math.min(cycles, getLength(subject)))),
      ] as const,
      ...samples.map(
        (sample) =>
          [sample.measure.label, findMedian(listValues(sample.observations).map(({ value }) => value))] as const,
      ),
    ];
    const parts = medians.flatMap(([label, median]) => (median > 0 ? `${label} ${fixed(median, 0)}` : []));
    const text = `Medians for a ${[...design.scope, 'session'].join(' ')}${span.join('')}: ${parts.join(', ')}.`;
    return { ...DESCRIPTION, text, section: 'activity', table: null, behind: [] };
  });
}

/** Each model's commonest phrase, where most of its runs have it. */
export function describePhrases(phrases: readonly PhrasesJson[], noun: string): PlacedClaim[] {
  const parts = listGroups(phrases, ({ model }) => model).flatMap((cells) => {
    const runs = sum(cells.map(({ sessions }) => sessions));
    const [commonest] = listGroups(
      cells.flatMap(({ distinctive, recurring }) => [...distinctive, ...recurring]),
      ({ text }) => text,
    )
      .map((found) => ({ text: found[0].text, count: sum(found.map(({ sessions }) => sessions)) }))
      .sort((a, b) => b.count - a.count);
    // Only a cell's first few phrases are known, so another condition may have more of this one.
    const bound = cells.length > 1 && commonest?.count !== runs ? 'at least ' : '';
    const first = cells.some(({ unread }) => unread > 0) ? 'the first ' : '';
    return commonest && 2 * commonest.count > runs
      ? `"${commonest.text}" in ${bound}${commonest.count} of ${first}${writeUnits(runs, noun === 'session' ? 'run' : noun)} of ${cells[0].model}`
      : [];
  });
  const text = `Phrases that the agents brought up: ${parts.slice(0, MOST_PHRASES).join('; ')}.`;
  return parts.length > 0 ? [{ ...DESCRIPTION, text, section: 'phrases', table: null, behind: [] }] : [];
}
