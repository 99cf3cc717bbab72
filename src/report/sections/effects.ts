// Main effects and two-way interactions in every measure, for all models together and for each.
import { aside, type Block, type Effects, sentences } from '../../document/blocks.js';
import { fixed } from '../../document/figures.js';
import { groupBy, unique } from '../../stats/collections.js';
import { termsOf } from '../../stats/factorial.js';
import { SIGNIFICANT, withHolm } from '../../stats/holm.js';
import { type Interval, isPresent } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { effectClaims } from '../effects/claims.js';
import { type Estimated, estimateTerm, type HolmEffect as Row } from '../effects/estimate.js';
import { chartFrame, chartRow, effectsTitle, OBSERVERS_NOTE, termJson, termLabel } from '../effects/exhibits.js';
import type { Sample } from '../effects/sample.js';
import { isDerived } from '../measures/measure.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface EffectJson extends ReturnType<typeof termJson> {
  measure: string;
  model: string | null;
  estimate: number | null;
  ci: Interval | null;
  p: number | null;
  pHolm: number | null;
  /** Sessions in the cells that it is made of. */
  n: number;
  se: number | null;
  /** Null for a share, which is referred to the normal distribution. */
  df: number | null;
  cycles: number;
  /** Of each side, baseline first. */
  means: number[];
  leftOut: string[];
  isForced: boolean;
}

/** A pooled row that covers one model is that model's row again, and is tested and shown once. */
const isRepeat = (row: Estimated, rows: readonly Estimated[]): boolean =>
  rows.some(
    ({ model, term, models }) => model === null && term === row.term && models.length === 1 && models[0] === row.model,
  );

function rowsOf(sample: Sample): Estimated[] {
  const rows = termsOf(sample.design.factors).flatMap((term) =>
    [null, ...sample.models].flatMap((model) => estimateTerm(sample, term, model) ?? []),
  );
  return rows.filter((row) => !isRepeat(row, rows));
}

function noteOf({ measure, design }: Sample, rows: readonly Row[], tests: number): string {
  const leftOut = unique(rows.flatMap((row) => row.leftOut));
  const floors = rows.flatMap(({ p, smallestP }) => (p === null ? [] : (smallestP ?? [])));
  const floor = floors.length > 0 ? Math.min(...floors) : 0;
  return sentences(
    `A later level minus the baseline, with ${design.factors.length > 1 ? 'models and the other factors' : 'models'} weighted equally.`,
    rows.some(({ term }) => term.length === 2) && 'An interaction is a difference between two such differences.',
    measure.kind === 'time' &&
      "These are restricted mean times, and a session's value is its pseudo-value; a main effect's p is from shuffling sessions.",
    measure.isEndpoint && "A main effect's p is from shuffling sessions, as in the protocol's own section.",
    floor * tests >= SIGNIFICANT &&
      `The smallest p that these sessions could give is ${fixed(floor, 4)}, which cannot outlast the correction; a large p is then no evidence of no effect.`,
    measure.byObservers && OBSERVERS_NOTE,
    leftOut.length > 0 &&
      `Left out of some rows, for want of a cell or because its design decides the measure: ${listSome(leftOut)}.`,
    `Holm's correction spans the ${plural(tests, 'test')} of this section; the intervals are uncorrected.`,
  );
}

function chartsOf(sample: Sample, rows: readonly Row[], tests: number): Effects[] {
  return [...groupBy(rows, effectsTitle)].map(([title, own]) => {
    const isByModel = own[0].model !== null;
    return {
      ...chartFrame(sample.measure),
      title,
      labelAxis: 'effect',
      columns: ['p', 'Holm p', 'n'],
      effects: own.map((row) =>
        chartRow(`${termLabel(row.term)}${isByModel ? ` · ${row.model}` : ''}`, row, row.pHolm),
      ),
      note: noteOf(sample, own, tests),
      isDetail: isByModel && (sample.measure.source === 'protocol' || isDerived(sample.measure)),
    };
  });
}

function jsonOf(row: Row): EffectJson[] {
  const { sample, term, model, models, estimate, ci, p, pHolm, n, se, freedom, sides, leftOut, isForced } = row;
  const json = {
    ...{ measure: sample.measure.key, ...termJson(term), model, estimate, ci, p, pHolm, n, se },
    df: freedom === Infinity ? null : freedom,
    ...{ cycles: sample.cycles, means: sides.map(({ mean }) => mean), leftOut, isForced },
  };
  return model === null && models.length === 1 ? [json, { ...json, model: models[0] ?? null, leftOut: [] }] : [json];
}

export function effectsSection(evidence: Evidence): Contribution<{ effects: EffectJson[] }> {
  const rows = withHolm(evidence.samples.flatMap(rowsOf));
  const tests = rows.map(({ p }) => p).filter(isPresent).length;
  const bySample = [...groupBy(rows, ({ sample }) => sample)];
  const constant = unique(bySample.flatMap(([sample]) => (sample.varies ? [] : sample.measure.label)));
  const blocks: Block[] = [
    ...bySample.flatMap(([sample, own]) => (sample.varies ? chartsOf(sample, own, tests) : [])),
    ...(constant.length > 0 ? [aside(`The same in every session, and so not tested: ${constant.join(', ')}.`)] : []),
  ];
  return section('effects', 'Effects', {
    blocks,
    json: { effects: rows.flatMap(jsonOf) },
    claims: effectClaims(rows, evidence),
  });
}
