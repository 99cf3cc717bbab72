// Analyses a measure by item, which is a paraphrase or a stimulus: a figure for each item, and an estimate over them.
import { readColumn } from '../../session/stimulus.js';
import { type Group, groupBy, listGroups } from '../../stats/collections.js';
import { type Effect, pairedEffect } from '../../stats/effect.js';
import type { Factor } from '../../stats/factorial.js';
import { type Comparison, compareTerm } from './comparisons/effects.js';
import { findResults } from './comparisons/results.js';
import { averageRows, getValues, type Observation, type Sample } from './observations/table.js';
import type { Selection } from './selection/selection.js';

const MOST_EXTREMES = 3;

export interface Extremes {
  /** The most extreme first. Where the next stimulus has the same value, `tied` counts those that are not listed. */
  rows: Observation[];
  tied: number;
}

/** `estimate`, `ci` and `p` come from a t test in which each item's figure is one value. */
export interface OverItems extends Pick<Effect, 'estimate' | 'ci' | 'p'> {
  /** One for each item. */
  effects: number[];
  models: string[];
  /** How many of them have the sign of the effect over all sessions. */
  agreeing: number | null;
  /** Whether one item points up and another down. */
  dependsOnWording: boolean;
}

const splitByItem = (rows: readonly Observation[]): Group<Observation>[] => [
  ...groupBy(rows, ({ item, unit }) => (item?.isUnit ? unit : item?.id)).values(),
];

/** One row for each item, with its cells weighted equally. A unit has only one row in a cell to begin with. */
export function averageItems(rows: readonly Observation[]): Observation[] {
  return splitByItem(rows).map((own) => {
    if (own[0].item?.isUnit) return averageRows(own);
    return averageRows(listGroups(own, ({ model, levels }) => [model, levels]).map(averageRows) as Group<Observation>);
  });
}

/** The sample of each item that is pooled with the others, in order, on the models that have values under all. */
function splitPooled(sample: Sample): Sample[] {
  const items = splitByItem(sample.observations.filter(({ item }) => item && !item.isUnit));
  const models = sample.models.filter((model) => items.every((rows) => rows.some((row) => row.model === model)));
  return items
    .sort(([a], [b]) => Number(a.item?.id) - Number(b.item?.id))
    .map((rows) => ({ ...sample, models, observations: rows.filter(({ model }) => models.includes(model)) }));
}

function estimateOverItems(effects: number[], models: string[] = []): OverItems | null {
  if (effects.length < 2) return null;
  const { estimate, ci, p } = pairedEffect([effects]);
  return { estimate, ci, p, agreeing: null, dependsOnWording: false, effects, models };
}

/** The effect within each pooled item. Where items are the units, `comparison` is over them already, and this is null. */
export function compareOverItems({ sample, term, model, delta, isForced }: Comparison): OverItems | null {
  if (isForced || term.length === 0) return null;
  const within = splitPooled(sample).flatMap((part) => compareTerm(part, term, model) ?? []);
  const signs = within.map((comparison) => Math.sign(comparison.delta ?? 0));
  const effects = within.map(({ estimate }) => estimate);
  const over = estimateOverItems(effects, within[0]?.models);
  const agreeing = signs.filter((sign) => sign !== 0 && sign === Math.sign(delta ?? 0)).length;
  return over && { ...over, agreeing, dependsOnWording: signs.includes(1) && signs.includes(-1) };
}

/** The mean within each pooled item. Means are not tested. */
export function averageOverItems(sample: Sample): OverItems | null {
  const parts = splitPooled(sample);
  const observations = averageItems(parts.flatMap((part) => part.observations));
  const over = estimateOverItems(getValues({ observations }), parts[0]?.models);
  return over && { ...over, p: null };
}

export function findExtremes({ observations }: Sample): Record<'highest' | 'lowest', Extremes> {
  const rows = averageItems(observations).sort((a, b) => ((a.item?.id ?? '') < (b.item?.id ?? '') ? -1 : 1));
  const pick = (sign: number): Extremes => {
    const sorted = rows.toSorted((a, b) => sign * (a.value - b.value));
    const first = sorted
      .slice(0, Math.min(MOST_EXTREMES, sorted.length >> 1))
      .filter(({ value }) => value !== sorted.at(-1)?.value);
    return {
      rows: first,
      tied: sorted.slice(first.length).filter(({ value }) => value === first.at(-1)?.value).length,
    };
  };
  return { highest: pick(-1), lowest: pick(1) };
}

export function splitByColumn({ observations }: Sample, { name, levels }: Factor): [level: string, Observation[]][] {
  const rows = groupBy(observations, ({ item }) => item && readColumn(item, name));
  return levels.flatMap((level) => (rows.has(level) ? [[level, rows.get(level) ?? []]] : []));
}

/** The measures that vary over a bank, without their rates and onsets. The study's own come first. */
export function listBankSamples(selection: Selection): Sample[] {
  return findResults(selection).samples.filter(
    ({ design, measure: { form }, varies }) =>
      design.unitNoun === 'stimulus' && varies && (form === 'whole' || form === 'part'),
  );
}
