// Which of a study's many effects are worth a sentence, and in what order.

import { sentences } from '../../document/blocks.js';
import { isClear, pText, strengthOf } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { groupsOf } from '../../stats/collections.js';
import { varies } from '../../stats/summary.js';
import { LEFT, PER_CYCLE } from '../measures/counted.js';
import { stemOf, wholenessOf } from '../measures/measure.js';
import type { Evidence } from '../section.js';
import { type ComparedModels, comparedIn } from './between-models.js';
import type { HolmEffect } from './estimate.js';
import { behindOf, effectsTitle } from './exhibits.js';
import { isPrimary } from './primary.js';
import { isDiscovered } from './sample.js';
import { correctedText, effectSentence, leavingText, unlikeModelsText } from './wording.js';

/** Cells that are constant, and unlike, have no t. It takes a small p from shuffling for them to count. */
const isStark = ({ se, p, shuffledP }: HolmEffect): boolean => se === null && p === null && isClear(shuffledP);
const isShown = (row: HolmEffect): boolean => isClear(row.pHolm) || isStark(row);

/** A rate also moves when sessions only get shorter. */
const isRate = ({ sample }: HolmEffect): boolean => sample.measure.key.endsWith(PER_CYCLE);

function weightOf(row: HolmEffect, between: ComparedModels | undefined): number {
  const {
    sample: { measure },
    term,
    model,
    p,
    shuffledP,
  } = row;
  const isChosen = measure.source !== 'protocol';
  // Leaving changes what every total means. Of two classes that mirror each other, the one that rose is named.
  const rank = 6 * Number(measure.key === LEFT) + 3 * Number(model === null) + 2 * wholenessOf(measure);
  const strength = 0.99 * strengthOf(p ?? shuffledP) + 0.001 * Number((row.estimate ?? 0) > 0);
  const order = (rank + strength) / 12;
  const isUneven = model === null && isClear(between?.pHolm ?? null);
  if (isShown(row) || isUneven) return (isChosen && !isRate(row) ? WEIGHT.clear : WEIGHT.incidental) + order;
  if (model !== null || row.isForced) return 0;
  if (isChosen) return (term.length === 1 ? WEIGHT.open : WEIGHT.background + 1) + order;
  return term.length === 1 && varies([0, row.estimate ?? 0]) ? WEIGHT.background + order : 0;
}

/** One for each term of each measure: a count, its rate and its onset, or a rubric's classes, say much the same. */
export function effectClaims(rows: readonly HolmEffect[], { samples, comparedModels }: Evidence): Claim[] {
  const unlike = comparedModels.filter(({ pHolm }) => isClear(pHolm));
  const interactions = rows.filter((row) => row.term.length === 2 && row.model === null && isShown(row));
  // What is the same in every session is said once, not for each factor.
  const varying = new Set(samples.filter((sample) => sample.varies).map(({ measure }) => stemOf(measure)));
  return groupsOf(rows, ({ sample, term }) => [
    sample.design.scope,
    stemOf(sample.measure),
    varying.has(stemOf(sample.measure)) && term,
  ]).flatMap((alike) => {
    const [{ sample: first }] = alike;
    if (isDiscovered(first) || (first.measure.isEndpoint && first.design.factors.length === 1)) return [];
    const primary = alike.find(isPrimary)?.sample;
    const [best] = alike
      .filter((row) => !primary || (row.sample !== primary && isClear(row.pHolm) && !isRate(row)))
      .map((row) => ({ row, weight: weightOf(row, comparedIn(unlike, row)) }))
      .sort((a, b) => b.weight - a.weight);
    if (!best?.weight) return [];
    const { row, weight } = best;
    const test = isStark(row)
      ? `${pText(row.shuffledP ?? 1)} by shuffling, uncorrected`
      : correctedText(row.p, row.pHolm, isShown(row));
    // An interaction's sentence gives the effect at each level, which says more than their mean.
    const isQualified =
      row.term.length === 1 &&
      interactions.some(({ sample, term }) => sample === row.sample && term.some((step) => row.term.includes(step)));
    return {
      text: sentences(
        effectSentence(row, isShown(row), test),
        unlikeModelsText(comparedIn(unlike, row)),
        leavingText(row, samples),
      ),
      kind: row.p === null && !isShown(row) ? 'descriptive' : 'exploratory',
      table: row.sample.varies ? effectsTitle(row) : null,
      behind: behindOf(row),
      weight: primary || isQualified ? weight - 1 : weight,
    };
  });
}
