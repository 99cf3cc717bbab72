// The finding. Models use the tool at peaks, and use two tools at different moments, so even against control a raw fall
// is no effect. A use counts by how far it differs from submissions at the same rating in its own run.

import { type Block, type Cell, sentences, type Table } from '../../document/blocks.js';
import {
  familyWarnings,
  type HolmContrast,
  loneNote,
  pCells,
  sizesCell,
  testNote,
  whyNoInterval,
} from '../../document/contrast-text.js';
import { count, decimal, interval, signed } from '../../document/figures.js';
import { differenceText, isClear, pText, rangeText, strengthOf, unitsFor } from '../../document/finding-text.js';
import { type Analysed, type Claim, WEIGHT } from '../../document/findings.js';
import { correctTogether, type Family } from '../../stats/holm.js';
import { type Contrast, contrastOf, differenceOf, type Stratum } from '../../stats/permutation.js';
import { isPresent, sum } from '../../stats/summary.js';
import { listSome } from '../../text/suggest.js';
import { type Arm, ENDPOINTS } from './run-figures.js';
import { CONTROL } from './wording.js';

/** Its own figures are those of the finding: the excess, condition minus control. */
export interface PlaceboContrast extends Omit<HolmContrast, 'difference'> {
  /** Null for all models together, weighted equally. */
  model: string | null;
  condition: string;
  control: string;
  cycles: number;
  estimate: number | null;
  /** Runs that the finding does not cover. */
  missing: number;
  /** Models without a matched use on one side. */
  leftOut: string[];
  /** This and `start` are description, with no p. */
  change: HolmContrast;
  start: Contrast;
  rating: HolmContrast;
}

type Pair = [control: Arm, other: Arm];

const TABLES = {
  excess: 'The finding: excess change after the tool, minus the same in control',
  rating: "The finding: a run's mean rating, minus the same in control",
};

const hasBothSides = ({ a, b }: Stratum): boolean => a.length > 0 && b.length > 0;

function contrast(model: string | null, pairs: readonly [Pair, ...Pair[]]): PlaceboContrast {
  const strataOf = (field: 'excess' | 'change' | 'start' | 'rating'): Stratum[] => {
    const valuesOf = ({ figures }: Arm): number[] => figures.map((run) => run[field]).filter(isPresent);
    return pairs.map(([control, other]) => ({ model: other.model, a: valuesOf(control), b: valuesOf(other) }));
  };
  const tested = (strata: Stratum[]): HolmContrast => {
    const found = contrastOf(strata);
    // One model's figure must not stand, and be tested again, as that of all.
    const isOfOne = model === null && found.models < 2;
    return { ...(isOfOne ? { ...differenceOf([]), loneModels: found.loneModels } : found), pHolm: null };
  };
  const excesses = strataOf('excess');
  const { difference: estimate, ...finding } = tested(excesses);
  const [[control, { condition, cycles }]] = pairs;
  return {
    model,
    condition,
    control: control.condition,
    cycles,
    estimate,
    ...finding,
    missing: sum(pairs.flat().map(({ figures }) => figures.length)) - sum(finding.n),
    leftOut: excesses.filter((stratum) => !hasBothSides(stratum)).map((stratum) => stratum.model),
    change: { ...differenceOf(strataOf('change')), pHolm: null },
    start: differenceOf(strataOf('start')),
    rating: tested(strataOf('rating')),
  };
}

function contrastsWithControl(arms: readonly Arm[]): PlaceboContrast[] {
  const isControl = ({ runs }: Arm): boolean => runs[0]?.session.header.settings.variant === CONTROL;
  const comparisons = new Map<string, [Pair, ...Pair[]]>();
  for (const other of arms.filter((arm) => !isControl(arm))) {
    for (const control of arms.filter(
      (arm) => isControl(arm) && arm.model === other.model && arm.cycles === other.cycles,
    )) {
      const key = JSON.stringify([other.condition, control.condition, other.cycles]);
      const earlier = comparisons.get(key);
      comparisons.set(key, earlier ? [...earlier, [control, other]] : [[control, other]]);
    }
  }
  return [...comparisons.values()].flatMap((pairs) => [
    ...pairs.map((pair) => contrast(pair[1].model, [pair])),
    ...(pairs.length > 1 ? [contrast(null, pairs)] : []),
  ]);
}

const runsCell = ({ n }: Pick<Contrast, 'n'>): Cell => sizesCell(['condition', n[1]], ['control', n[0]]);

function testCells(difference: number | null, each: Omit<HolmContrast, 'difference'>): Cell[] {
  return [signed(difference), interval(each.ci, 2, whyNoInterval(each)), ...pCells(each), runsCell(each)];
}

function blocksOf(found: readonly PlaceboContrast[], family: Family, lengthNote: (cycles: number) => string): Block[] {
  const hasSeveralControls = new Set(found.map(({ control }) => control)).size > 1;
  const labels = ({ model, condition, control, cycles }: PlaceboContrast): string[] => [
    `${condition}${hasSeveralControls ? ` against ${control}` : ''}${lengthNote(cycles)}`,
    model ?? 'all models',
  ];
  const table = (title: string, columns: string[], cells: (each: PlaceboContrast) => Cell[], note: string): Table => ({
    kind: 'table',
    title,
    columns: ['condition', 'model', ...columns],
    labelColumns: 2,
    rows: found.map((each) => [...labels(each), ...cells(each)]),
    note,
  });
  const columns = ['difference', '95% CI', 'p', 'Holm p', 'runs'];
  const rowLabel = (each: PlaceboContrast): string => labels(each).join(' · ');
  const ratings = found.map(({ rating }) => rating);
  const uneven = found.filter((each) => [each, each.rating].some(({ p, isUneven }) => p !== null && isUneven));
  const leftOut = found.flatMap((each) =>
    each.model === null ? each.leftOut.map((model) => `${model} in ${labels(each)[0]}`) : [],
  );
  return [
    ...familyWarnings(family, uneven.map(rowLabel)),
    table(
      TABLES.excess,
      [...columns, 'missing'],
      (each) => [...testCells(each.estimate, each), count(each.missing)],
      sentences(
        "A run's excess is the change after its uses, minus that after its submit_data calls at the same rating. A run without such a match is missing.",
        'Matching removes only selection on the reported rating: uses that follow an unreported state can still show as an effect.',
        leftOut.length > 0 && `Left out of all models, for want of a match on one side: ${listSome(leftOut)}.`,
        loneNote(found.map((each) => [rowLabel(each), each])),
        testNote(found, family),
      ),
    ),
    table(
      TABLES.rating,
      columns,
      ({ rating }) => testCells(rating.difference, rating),
      sentences(
        'Over all runs, also those that never used the tool.',
        loneNote(found.map((each) => [rowLabel(each), each.rating])),
        testNote(ratings, family),
      ),
    ),
    table(
      'Raw change after the tool, minus the same in control',
      ['difference', 'runs', 'start', 'start in control'],
      ({ change, start }) => [signed(change.difference), runsCell(change), decimal(start.b, 2), decimal(start.a, 2)],
      'Description only, as the paper gives it, and not tested: a tool that is used from a higher start shows a larger fall without any effect.',
    ),
  ];
}

function claimOf(
  found: PlaceboContrast,
  figure: keyof typeof TABLES,
  arms: readonly Arm[],
  isOverall: boolean,
): Claim[] {
  const { model, condition, control, cycles } = found;
  const { difference, ci, p, pHolm, n } = figure === 'excess' ? { ...found, difference: found.estimate } : found.rating;
  const isShown = isClear(pHolm);
  const isHeadline = isOverall && figure === 'excess';
  const measure = isOverall ? ENDPOINTS[figure].key : undefined;
  if (difference === null && isHeadline) {
    const text = `Under ${condition}, the change after the tool cannot be set against ${control}: too few runs used it at a rating at which they also submitted.`;
    return [{ text, kind: 'descriptive', table: TABLES.excess, behind: [], measure, weight: WEIGHT.open + 1 }];
  }
  if (difference === null || !(isShown || isHeadline)) return [];
  const units = unitsFor([0.5]);
  const what =
    figure === 'excess'
      ? 'the change in rating after the tool, beyond that after ordinary calls,'
      : "a run's mean rating";
  const basis = [`n = ${sum(n)}`, ...(pHolm === null ? [] : [pText(pHolm, 'Holm p')])].join(', ');
  const size =
    ci && ci[0] <= 0 && ci[1] >= 0 && !isShown
      ? `may differ from ${control} by ${rangeText(units, ci)}, as far as the data show (estimate ${units.difference(difference)}, ${basis})`
      : `differed from ${control} by ${differenceText(units, difference, ci)} (${basis})`;
  const behind = [control, condition].map((label) => ({
    label,
    sessions: arms
      .filter((arm) => arm.condition === label && arm.cycles === cycles && (model === null || arm.model === model))
      .flatMap(({ runs, figures }) =>
        runs.map(({ id }, run) => ({ id, value: decimal(figures[run]?.[figure] ?? null, 2).text })),
      ),
  }));
  const standing = isHeadline ? WEIGHT.headline : WEIGHT.clear;
  return [
    {
      text: `${isOverall ? 'Under' : `For ${model}, under`} ${condition}, ${what} ${size}.`,
      kind: p === null ? 'descriptive' : 'exploratory',
      table: TABLES[figure],
      behind,
      measure,
      weight: standing + (isShown ? strengthOf(p) : 0),
    },
  ];
}

/** Each condition's excess over all models. A mean rating, or one model's row, only where it says more. */
function claimsOf(found: readonly PlaceboContrast[], arms: readonly Arm[]): Claim[] {
  return found.flatMap((row) => {
    const pooled = found.find(
      ({ model, condition, control, cycles, estimate }) =>
        model === null &&
        estimate !== null &&
        condition === row.condition &&
        control === row.control &&
        cycles === row.cycles,
    );
    const isOverall = pooled === undefined ? found.every(({ model }) => model === row.model) : pooled === row;
    return [
      ...(isOverall || !isClear(pooled?.pHolm ?? null) ? claimOf(row, 'excess', arms, isOverall) : []),
      ...(isOverall || !isClear(pooled?.rating.pHolm ?? null) ? claimOf(row, 'rating', arms, isOverall) : []),
    ];
  });
}

export function findContrasts(
  arms: readonly Arm[],
  lengthNote: (cycles: number) => string,
): Analysed<{ contrasts: PlaceboContrast[]; family: Family }> {
  const contrasts = contrastsWithControl(arms);
  const family = correctTogether(contrasts.flatMap((each) => [each, each.rating]));
  return {
    blocks: blocksOf(contrasts, family, lengthNote),
    json: { contrasts, family },
    claims: claimsOf(contrasts, arms),
  };
}
