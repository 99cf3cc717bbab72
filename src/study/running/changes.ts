// Checks and applies the changes that `resume` can make: a new total of cycles, a new budget and new settings.

import { checkSettings } from '../../protocols/protocols.js';
import { listSpeakers } from '../../requests/budget.js';
import { type CycleTotal, FORMAT, type NewEvent, type Settings, type SettingsChange } from '../../session/events.js';
import { finishedCycles, isDone, lastStep, type Session } from '../../session/session.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';
import type { Workload } from '../planning/estimate.js';
import { mergedConditions } from '../planning/setups.js';
import { atLeast } from './cycle-number.js';

export interface Changes extends SettingsChange {
  cycles?: CycleTotal;
  /** USD; null lifts the budget, and the default limit too. */
  budget?: number | null;
}

function computeTotal(
  { stopped, left, block, header, cycles, cycleTotal }: Session,
  total: CycleTotal | undefined,
): CycleTotal {
  return total === undefined || stopped || left || block || header.imported
    ? cycleTotal
    : atLeast(total, cycles.length);
}

/** The settings that would change. An agent without an operator has no tool to reach one, so it cannot be given one. */
function differing(settings: Settings, { context, operator, text_calls }: Changes): SettingsChange {
  return {
    ...(context && context !== settings.context && { context }),
    ...(operator && operator !== settings.operator && settings.operator !== 'off' && { operator }),
    ...(text_calls && text_calls !== settings.text_calls && { text_calls }),
  };
}

/** What is left of a session once the changes are made; nothing, if it is then done. */
export function workLeft(session: Session, changes: Changes = {}): Workload[] {
  const cycles = computeTotal(session, changes.cycles);
  if (session.block || isDone({ ...session, cycleTotal: cycles })) return [];
  const settings = { ...session.settings, ...differing(session.settings, changes), cycles };
  const usage = lastStep(session)?.usage;
  const held = usage ? usage.input + usage.output : undefined;
  return [{ ...session.header, settings, runs: 1, done: finishedCycles(session), held }];
}

/** The members of a group keep one total, also when it is lowered and some have begun a cycle that others have not. */
export function alignGroupTotal(changes: Changes, members: readonly SessionLog[]): Changes {
  const { cycles } = changes;
  const begun = Math.max(...members.map(({ session }) => session.cycles.length));
  return cycles === undefined ? changes : { ...changes, cycles: atLeast(cycles, begun) };
}

export function buildEvents(session: Session, changes: Changes): NewEvent[] {
  const cycles = computeTotal(session, changes.cycles);
  const settings = differing(session.settings, changes);
  const changesSettings = Object.keys(settings).length > 0 && workLeft(session, changes).length > 0;
  return [
    ...(cycles === session.cycleTotal ? [] : [{ type: 'cycles_set', cycles } as const]),
    ...(changesSettings ? [{ type: 'settings_changed', format: FORMAT, settings } as const] : []),
  ];
}

/** Whether settings would change within cycles that a session was planned with, which are those of a primary test. */
export function changesPlannedCycles({ sessions }: Study, changes: Changes): boolean {
  return sessions.some(({ session }) => {
    const { cycles } = session.header.settings;
    const isWithin = cycles === 'unlimited' || finishedCycles(session) < cycles;
    return isWithin && buildEvents(session, changes).some(({ type }) => type === 'settings_changed');
  });
}

export function checkChanges({ sessions, record }: Study, changes: Changes): void {
  const { cycles, budget, operator } = changes;
  const header = sessions.find(({ session }) => !session.header.priced)?.session.header;
  const unpriced = header && [...new Set(listSpeakers(header).map(({ id }) => id))].join(' or ');
  if (typeof budget === 'number' && unpriced) {
    throw new InputError(
      `This study has no price for ${unpriced}, so its cost is unknown and a budget cannot be enforced. ` +
        'Start a new study and set the price with --price MODEL=INPUT,OUTPUT.',
    );
  }
  const hasOperator = sessions.some(({ session }) => session.settings.operator !== 'off');
  if (operator === 'off' && hasOperator) {
    throw new InputError(
      '--operator: the agents have been told that there is an operator, so it cannot be off. Use auto, which replies without waiting for you.',
    );
  }
  if (operator && operator !== 'off' && !hasOperator) {
    throw new InputError('--operator: no agent of this study has an operator to write to.');
  }
  if (cycles !== undefined) {
    for (const { session, pendingSaid } of sessions.filter(({ session }) => !session.left)) {
      const from = session.cycles.length + (pendingSaid.length > 0 ? 2 : 1);
      checkSettings(session.header.protocol, { ...session.settings, cycles, group: session.header.group }, from);
    }
  }

  const changed = record.setups.map(({ settings, ...setup }) => ({
    ...setup,
    settings: { ...settings, ...differing(settings, changes), cycles: cycles ?? settings.cycles },
  }));
  const merged = mergedConditions(record.setups, changed);
  if (merged) throw new InputError(`That would make conditions "${merged[0]}" and "${merged[1]}" the same.`);
}
