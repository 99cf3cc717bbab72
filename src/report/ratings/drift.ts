// How far a rating moved from the start of each session to its end, as a finding.
import { fixed } from '../../document/figures.js';
import { differenceText, unitsFor } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { groupBy } from '../../stats/collections.js';
import { effectOf } from '../../stats/effect.js';
import { type Interval, isPresent } from '../../stats/summary.js';
import type { Subject } from '../selection.js';

interface Drift {
  /** Starts the sentence. */
  what: string;
  table: string;
  range: Interval;
  /** Said where the report has several. */
  condition: string | undefined;
  /** Each session's ratings in turn. One that lacks its first or its last is left out. */
  ratings: [Subject, readonly (number | null)[]][];
}

/** Each session is held against itself, and models weigh equally. */
export function driftClaims({ what, table, range: [low, high], condition, ratings }: Drift): Claim[] {
  const ends = ratings.flatMap(([subject, own]) => {
    const [first, last] = [own[0], own.at(-1)];
    return own.length > 1 && isPresent(first) && isPresent(last) ? { subject, first, last } : [];
  });
  const models = [...groupBy(ends, ({ subject }) => subject.model)];
  const over = (figureOf: (each: (typeof ends)[number]) => number): ReturnType<typeof effectOf> =>
    effectOf(models.map(([, runs]) => ({ weight: 1 / models.length, values: runs.map(figureOf) })));
  const { estimate, ci } = over(({ first, last }) => last - first);
  if (estimate === null) return [];
  const [from, to] = [over(({ first }) => first), over(({ last }) => last)].map((mean) => fixed(mean.estimate ?? 0, 1));
  const change = `${differenceText(unitsFor([low, high]), estimate, ci)}${ci ? '' : ', with no interval'}`;
  // With several conditions, one that barely moves must not crowd out the comparisons.
  const isNews = ci ? !condition || ci[0] * ci[1] > 0 : estimate !== 0;
  const about = [`n = ${ends.length}`, condition && `under ${condition}`].filter(Boolean).join(', ');
  const behind = models.map(([label, runs]) => ({
    label,
    sessions: runs.map(({ subject, first, last }) => ({
      id: subject.log.id,
      value: `${fixed(first, 1)} → ${fixed(last, 1)}`,
    })),
  }));
  const text = `${what} went from ${from} at the start of a session to ${to} at its end, on ${low} to ${high}: a change of ${change} (${about}).`;
  return [
    {
      text,
      kind: 'descriptive',
      table,
      behind,
      weight: (isNews ? WEIGHT.open + 1 : WEIGHT.background) + Math.abs(estimate) / (high - low),
    },
  ];
}
