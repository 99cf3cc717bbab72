// Whether a discovered behaviour's rate differs between conditions, or between models.
import { type SessionGroup, sentences, type Table } from '../../document/blocks.js';
import { type HolmContrast, pCells, sizesCell, whyNoInterval } from '../../document/contrast-text.js';
import { interval, percent, signed } from '../../document/figures.js';
import { differenceText, isClear, pText, SHARES } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { groupBy } from '../../stats/collections.js';
import type { Family } from '../../stats/holm.js';
import { contrastOf } from '../../stats/permutation.js';
import { plural } from '../../text/format.js';
import { byCondition, byModel } from '../grouping.js';
import type { Selection, Subject } from '../selection.js';
import type { CountedBehaviour, Counting } from './counted.js';

export interface ComparisonJson extends HolmContrast {
  behaviour: string;
  between: 'conditions' | 'models';
  sides: [a: string, b: string];
}

export interface Comparison {
  json: ComparisonJson;
  isEdited: boolean;
  behind: SessionGroup[];
}

type Side = [name: string, subjects: readonly Subject[]];

/** More sides than this are each compared with the first, not with every other. */
const MOST_FOR_ALL_PAIRS = 3;

export const markedName = ({ name, isEdited }: Pick<CountedBehaviour, 'name' | 'isEdited'>): string =>
  `${name}${isEdited ? ' (edited: exploratory)' : ''}`;

export function groupOf(label: string, subjects: readonly Subject[], { shown }: CountedBehaviour): SessionGroup {
  const sessions = subjects
    .filter((each) => shown.has(each))
    .map((each) => ({ id: each.log.id, value: shown.get(each) ? 'yes' : 'no' }));
  return { label, sessions };
}

function pairsOf(sides: readonly Side[]): [Side, Side][] {
  const bases = sides.length > MOST_FOR_ALL_PAIRS ? sides.slice(0, 1) : sides;
  return bases.flatMap((base, index) => sides.slice(index + 1).map((other): [Side, Side] => [base, other]));
}

/** Conditions are compared within each model, and models within each condition. */
export function comparisonsOf(selection: Selection, { subjects, behaviours }: Counting): Comparison[] {
  const ways = [
    { between: 'conditions', sides: byCondition({ ...selection, subjects }), within: 'model' },
    { between: 'models', sides: byModel(subjects), within: 'condition' },
  ] as const;
  return ways.flatMap(({ between, sides, within }) =>
    pairsOf(sides).flatMap(([[first, a], [second, b]]) =>
      behaviours.flatMap((behaviour): Comparison[] => {
        const valuesIn = (side: readonly Subject[], stratum: string): number[] =>
          side.flatMap((subject) => (subject[within] === stratum ? (behaviour.shown.get(subject) ?? []) : []));
        const strata = [...groupBy(a, (subject) => subject[within]).keys()].map((model) => ({
          model,
          a: valuesIn(a, model),
          b: valuesIn(b, model),
        }));
        const contrast = contrastOf(strata, 'binary');
        const json: ComparisonJson = {
          behaviour: behaviour.name,
          between,
          sides: [first, second],
          ...contrast,
          pHolm: null,
        };
        const behind = [groupOf(first, a, behaviour), groupOf(second, b, behaviour)];
        return contrast.models > 0 ? [{ json, isEdited: behaviour.isEdited, behind }] : [];
      }),
    ),
  );
}

const inPoints = (share: number): number => share * 100;

export function comparisonTable(title: string, comparisons: readonly Comparison[], { tests, tooSmall }: Family): Table {
  return {
    kind: 'table',
    title,
    columns: ['behaviour', 'comparison', 'rates', 'points', '95% CI', 'p', 'Holm p', 'n'],
    labelColumns: 2,
    isDetail: tooSmall === tests,
    rows: comparisons
      .filter(({ json }) => json.p !== null || json.difference !== 0)
      .map(({ json, isEdited }) => [
        markedName({ name: json.behaviour, isEdited }),
        `${json.sides[1]} against ${json.sides[0]}`,
        `${percent(json.b).text} v ${percent(json.a).text}`,
        signed(json.difference === null ? null : inPoints(json.difference), 0),
        interval(json.ci && [inPoints(json.ci[0]), inPoints(json.ci[1])], 0, whyNoInterval(json)),
        ...pCells(json),
        sizesCell([json.sides[1], json.n[1]], [json.sides[0], json.n[0]]),
      ]),
    note: sentences(
      'Held-out sessions only. p is two-sided, from shuffling sessions between conditions within each model, or between models within each condition.',
      `Holm's correction spans the ${plural(tests, 'test')} of every discovered behaviour, in every version that was rated; the intervals are uncorrected.`,
      comparisons.some(({ json }) => json.p === null) &&
        'What does not vary, or has one session on a side, is not tested.',
      'Observers can often see the condition in the tools or messages.',
    ),
  };
}

export function comparisonClaims(table: string, comparisons: readonly Comparison[]): Claim[] {
  return comparisons.flatMap(
    ({ json: { behaviour, sides, a, b, difference, ci, pHolm, n }, isEdited, behind }): Claim[] => {
      if (!isClear(pHolm) || difference === null) return [];
      const text = sentences(
        `The discovered behaviour "${behaviour}" shows in ${percent(b).text} of held-out sessions for ${sides[1]} and ${percent(a).text} for ${sides[0]}:`,
        `${differenceText(SHARES, difference, ci)} (n = ${n[0] + n[1]}, ${pText(pHolm, 'Holm p')}).`,
        isEdited && 'It was edited after those sessions had been rated.',
      );
      return [{ text, kind: 'exploratory', table, behind, weight: WEIGHT.clear + Math.abs(difference) }];
    },
  );
}
