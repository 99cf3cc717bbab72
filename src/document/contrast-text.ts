// What every table of tested differences shows and says, whichever section it is in.
import { type Family, SIGNIFICANT } from '../stats/holm.js';
import { type Contrast, SAMPLED } from '../stats/permutation.js';
import { plural } from '../text/format.js';
import { listSome } from '../text/suggest.js';
import { type Block, type Figure, sentences, warning } from './blocks.js';
import { fixed, pValue } from './figures.js';

export type HolmContrast = Contrast & { pHolm: number | null };

export const pCell = (p: number | null): Figure => (p === null ? { text: '–', value: null } : pValue(p));

export function pCells({ p, pHolm }: Pick<HolmContrast, 'p' | 'pHolm'>): Figure[] {
  return [p, pHolm].map(pCell);
}

/** Sessions on each side, by the sides' names. */
export function sizesCell(...sides: [name: string, n: number][]): Figure {
  const text = sides.map(([, n]) => n).join(' v ');
  return { text, value: sides.reduce((total, [, n]) => total + n, 0), parts: Object.fromEntries(sides) };
}

/** Why a contrast that was to be tested has no interval. */
export function whyNoInterval({
  p,
  models,
  loneModels,
}: Pick<Contrast, 'p' | 'models' | 'loneModels'>): string | undefined {
  if (p !== null || models === 0) return undefined;
  return loneModels.length > 0 ? 'one session' : 'no variation';
}

/** Names the models that a group of one session kept out of a test. Each row comes with its label. */
export function loneNote(rows: readonly [label: string, Pick<Contrast, 'p' | 'loneModels'>][]): string {
  const lone = rows.filter(([, { loneModels }]) => loneModels.length > 0);
  if (lone.length === 0) return '';
  const untested = lone.filter(([, { p }]) => p === null).map(([label]) => label);
  const leftOut = new Map<string, string[]>();
  for (const [label, { p, loneModels }] of lone) {
    for (const model of p === null ? [] : loneModels) leftOut.set(model, [...(leftOut.get(model) ?? []), label]);
  }
  return sentences(
    'One session under a condition shows no spread, so it cannot be tested against several.',
    untested.length > 0 && `Not tested for that reason: ${listSome(untested)}.`,
    ...[...leftOut].map(([model, labels]) => `${model} is therefore left out of: ${listSome(labels)}.`),
  );
}

/** Each table says this, because an exported one stands alone. */
export function testNote(
  contrasts: readonly Pick<Contrast, 'p' | 'smallestP' | 'isExact'>[],
  { tests }: Family,
): string {
  const made = contrasts.filter(({ p }) => p !== null);
  if (made.length === 0) return '';
  const floors = made.map(({ smallestP }) => smallestP ?? 1);
  const range = [...new Set([Math.min(...floors), Math.max(...floors)].map((p) => fixed(p, 4)))].join(' to ');
  return sentences(
    'p is two-sided, from shuffling sessions within each model',
    made.every(({ isExact }) => isExact) ? '(every arrangement).' : `(up to ${fixed(SAMPLED, 0)} arrangements).`,
    `The smallest p that these sessions could give is ${range}.`,
    `Holm's correction spans the ${plural(tests, 'test')} of this section; the intervals are uncorrected.`,
  );
}

/** `uneven` names the tests in which some model has twice the sessions on one side. */
export function familyWarnings({ tests, smallestP, tooSmall }: Family, uneven: readonly string[]): Block[] {
  const reach = `times ${tests}, is not below ${SIGNIFICANT}`;
  const size =
    tooSmall === tests
      ? `There are too few sessions for any finding here: the smallest p that they could give, ${fixed(smallestP ?? 1, 4)}, ${reach}.`
      : `${tooSmall} of the ${tests} tests have too few sessions to stand out alone: the smallest p that each could give, ${reach}.`;
  const skew = `Group sizes differ twofold or more in: ${listSome([...new Set(uneven)])}. If the groups also differ in skew, or the smaller is a noisy pair, p can be too small there, and the interval too narrow.`;
  return [
    ...(tooSmall > 0 ? [warning(`${size} A large p is then no evidence of no effect.`)] : []),
    ...(uneven.length > 0 ? [warning(skew)] : []),
  ];
}
