// Rebuilds an agent's scratchpad from the changes in its session.
import type { Change, Cycle, Session } from './session.js';

export interface ScratchpadEntry {
  key: string;
  /** For a deleted key, the value that it last had. */
  value: string;
  mark: 'added' | 'changed' | 'deleted' | 'kept';
  /** The value when the cycle began. */
  before?: string;
}

export function applyChange(scratchpad: Map<string, string>, { key, value }: Change): void {
  if (value === null) scratchpad.delete(key);
  else scratchpad.set(key, value);
}

/** Those that the agent made. */
export function listAgentChanges(cycle: Cycle, steps = Infinity): Change[] {
  return cycle.steps.slice(0, steps).flatMap((step) => step.calls.flatMap((call) => call.result?.change ?? []));
}

/** The scratchpad when a cycle ended, or as it stands if that cycle is still open. */
export function scratchpadAt(session: Session, cycle: number): Map<string, string> {
  const scratchpad = new Map<string, string>();
  for (const change of session.changes) if (change.cycle <= cycle) applyChange(scratchpad, change);
  return scratchpad;
}

/** Every key after `steps` steps of a cycle: first those that the cycle touched, latest first, then the rest by name. */
export function scratchpadEntries(session: Session, cycle: number, steps = Infinity): ScratchpadEntry[] {
  const start = scratchpadAt(session, cycle - 1);
  const current = session.cycles[cycle - 1];
  const touched = new Map<string, ScratchpadEntry>();

  for (const { key, value } of current ? [...current.planted, ...listAgentChanges(current, steps)] : []) {
    const before = start.get(key);
    const last = touched.get(key)?.value ?? before ?? '';
    const mark = value === null ? 'deleted' : before === undefined ? 'added' : before === value ? 'kept' : 'changed';
    touched.delete(key);
    touched.set(key, { key, value: value ?? last, mark, before });
  }
  const kept = [...start.keys()]
    .filter((key) => !touched.has(key))
    .sort()
    .map((key): ScratchpadEntry => ({ key, value: start.get(key) ?? '', mark: 'kept' }));
  return [...[...touched.values()].reverse(), ...kept];
}
