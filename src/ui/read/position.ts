// A position in a transcript, and how stepping and playback move it.
import type { SessionLog } from '../../store/session-log.js';

export interface Position {
  cycle: number;
  /** How many of the cycle's steps are shown; Infinity for all. */
  steps: number;
}

/** In seconds per step. */
const SPEEDS = [8, 4, 2, 1, 0.5, 0.25, 0.1];
export const USUAL_SECONDS_PER_STEP = 2;

export function changeSpeed(seconds: number, faster: 1 | -1): number {
  return SPEEDS[SPEEDS.indexOf(seconds) + faster] ?? seconds;
}

export const wholeCycle = (cycle: number): Position => ({ cycle, steps: Infinity });

export function lastCycle(logs: readonly SessionLog[]): number {
  return Math.max(1, ...logs.map(({ session }) => session.cycles.length));
}

function countSteps(logs: readonly SessionLog[], cycle: number): number {
  return Math.max(1, ...logs.map(({ session }) => session.cycles[cycle - 1]?.steps.length ?? 0));
}

/** Undefined at the end. From a whole cycle, stepping starts at that cycle's first step. */
export function nextStep(logs: readonly SessionLog[], { cycle, steps }: Position): Position | undefined {
  if (steps === Infinity) return { cycle, steps: 1 };
  if (steps < countSteps(logs, cycle)) return { cycle, steps: steps + 1 };
  return cycle < lastCycle(logs) ? { cycle: cycle + 1, steps: 1 } : undefined;
}

export function previousStep(logs: readonly SessionLog[], { cycle, steps }: Position): Position | undefined {
  const shown = Math.min(steps, countSteps(logs, cycle));
  if (shown > 1) return { cycle, steps: shown - 1 };
  return cycle > 1 ? { cycle: cycle - 1, steps: countSteps(logs, cycle - 1) } : undefined;
}

/** A fork with its parent, or a parent with its latest forks; and the first cycle in which they can differ. */
export function findForkFamily(
  log: SessionLog,
  all: readonly SessionLog[],
  most: number,
): { logs: SessionLog[]; cycle: number } | undefined {
  // The study may have been renamed since the fork was made.
  const isParent = (parent: SessionLog, { session }: SessionLog): boolean =>
    session.fork?.parent.split('/').at(-1) === parent.name;
  const parent = all.find((each) => isParent(each, log));
  const forks = parent ? [log] : all.filter((each) => isParent(log, each)).slice(1 - most);
  const partings = forks.flatMap(({ session: { fork } }) => (fork ? [fork.cycle + (fork.atMessage ? 0 : 1)] : []));
  return forks.length > 0 ? { logs: [parent ?? log, ...forks], cycle: Math.min(...partings) } : undefined;
}
