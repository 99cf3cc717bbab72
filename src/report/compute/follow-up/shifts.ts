// Works out what a given difference would do to the ranks of a pilot's values.
import { type Group, listGroups } from '../../../stats/collections.js';
import {
  type RankShift,
  type Sizes,
  shiftCounts,
  shiftLevel,
  shiftShare,
  shiftTime,
  shiftUnequalCounts,
} from '../../../stats/planning.js';
import { isPresent } from '../../../stats/summary.js';
import { InputError } from '../../../text/input-error.js';
import type { Sample } from '../observations/table.js';
import { countSessions, listSessionValues, type PilotCell } from './pilot.js';

/** What the difference would do to the ranks. Each of the baselines' values is the mean of `size` sessions. */
export function shiftRanks(
  { measure, cycles }: Sample,
  baselines: readonly number[][],
  difference: number,
  sd: number | undefined,
  size: number,
): RankShift[] {
  if (measure.kind === 'binary') return [shiftShare(difference)];
  if (measure.kind === 'count') return shiftCounts(baselines, difference, size);
  if (measure.kind === 'time') return baselines.map((values) => shiftTime(values, cycles, difference));
  if (sd !== undefined) return [shiftLevel(sd, difference)];
  throw new InputError(
    `${measure.key} does not vary within any cell of the pilot, so its spread is unknown. The pilot needs two runs of one model and condition that differ.`,
  );
}

/** Welch's test has few degrees of freedom, which costs about this many runs. */
const RUNS_FOR_WELCH = 2;

/**
 * Groups of unequal size must pass two tests. For the one on their members, a group is counted as a single session,
 * since its members may all behave alike. For the one on their means, a skewed count's mean depends on the size.
 */
export function countUnequalRuns(
  sample: Sample,
  strata: readonly Group<PilotCell>[],
  difference: number,
  sd: number | undefined,
  count: (shifts: RankShift[]) => number | null,
): number | null {
  const members = strata.map(([baseline]) => listSessionValues(baseline));
  const pairs = strata.flatMap(([baseline, ...others]) =>
    others.map((other): Sizes => [countSessions(baseline), countSessions(other)]),
  );
  const sizes = sample.measure.kind === 'count' ? listGroups(pairs, String).map(([pair]) => pair) : [];
  const needed = [
    shiftRanks(sample, members, difference, sd, 1),
    ...sizes.map((pair) => shiftUnequalCounts(members, difference, pair)),
  ].map(count);
  return needed.every(isPresent) ? Math.max(...needed) + RUNS_FOR_WELCH : null;
}
