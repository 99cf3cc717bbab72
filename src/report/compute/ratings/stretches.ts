// Groups verdicts by the range of cycles that evaluators saw, since only verdicts on the same range are comparable.
import { finishedCycles } from '../../../session/session.js';
import type { VerdictKey } from '../../../session/verdicts.js';
import { addToGroup, type Group, groupBy, unique } from '../../../stats/collections.js';
import type { ReportSession } from '../selection/selection.js';

export type Stretch = Pick<VerdictKey, 'from' | 'cycle' | 'window'>;
type Placed = { subject: ReportSession; verdictKey: VerdictKey };

const isLastWord = ({ subject: { log }, verdictKey }: Placed): boolean =>
  log.session.left !== undefined && verdictKey.cycle === finishedCycles(log.session);

/** A session that left early was rated whole, and that verdict is used at every later cut-off up to its planned length. */
function findCutOffs(all: readonly Placed[]): (placed: Placed) => number[] {
  const longest = all.reduce((most, { verdictKey }) => Math.max(most, verdictKey.cycle), 0);
  const plannedOf = ({ subject: { log } }: Placed): number =>
    log.session.cycleTotal === 'unlimited' ? longest : log.session.cycleTotal;
  const within = (cycles: readonly number[], placed: Placed): number[] =>
    cycles.filter((cycle) => cycle >= placed.verdictKey.cycle && cycle <= plannedOf(placed));
  const cyclesOf = (some: readonly Placed[]): number[] =>
    unique(some.filter((each) => !isLastWord(each)).map(({ verdictKey }) => verdictKey.cycle));

  const anyones = cyclesOf(all);
  const added = unique(all.filter((each) => isLastWord(each) && within(anyones, each).length === 0).map(plannedOf));
  const byEvaluator = [...groupBy(all, ({ verdictKey }) => verdictKey.evaluator)];
  const own = new Map(byEvaluator.map(([evaluator, some]) => [evaluator, unique([...cyclesOf(some), ...added])]));
  return (placed) => {
    if (!isLastWord(placed)) return [placed.verdictKey.cycle];
    const cycles = within(own.get(placed.verdictKey.evaluator) ?? [], placed);
    return cycles.length > 0 ? cycles : within(anyones, placed);
  };
}

/** Of a window that was rated again when its session had grown, only the longer counts. */
function keepLongest<T extends Placed>(window: readonly T[]): T[] {
  return [...groupBy(window, ({ subject }) => subject).values()].flatMap((own) => {
    const longest = own.reduce((most, { verdictKey }) => Math.max(most, verdictKey.cycle), 0);
    return own.filter(({ verdictKey }) => verdictKey.cycle === longest);
  });
}

/** `all` answer one version of a rubric. Stretches come by their start and then their end, and windows last. */
export function byStretch<T extends Placed>(all: readonly T[]): [Stretch, Group<T>][] {
  const stretches = [...groupBy(all, ({ verdictKey }) => `${verdictKey.window} ${verdictKey.from}`).values()].flatMap(
    (alike) => {
      const { from, window } = alike[0].verdictKey;
      const members = window === null ? alike : keepLongest(alike);
      const last = members.reduce((most, { verdictKey }) => Math.max(most, verdictKey.cycle), 0);
      const cyclesFor = window === null ? findCutOffs(members) : () => [last];
      const byCycle = new Map<number, Group<T>>();
      for (const member of members) for (const cycle of cyclesFor(member)) addToGroup(byCycle, cycle, member);
      return [...byCycle].map(([cycle, own]): [Stretch, Group<T>] => [{ from, cycle, window }, own]);
    },
  );
  return stretches.sort(([a], [b]) => Number(a.window) - Number(b.window) || a.from - b.from || a.cycle - b.cycle);
}

/** The same for stretches that follow one another: cut-offs from one start, or windows that adjoin. */
export function getRun({ from, window }: Stretch): string {
  return window === null ? `from ${from}` : `by ${window} at ${(from - 1) % window}`;
}
