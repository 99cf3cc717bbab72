import type { Completion } from './messages.js';

export interface Spend {
  input: number;
  output: number;
  /** USD for the requests whose cost is known. */
  knownCost: number;
  /** Requests whose tokens, or whose cost, the service left unknown. */
  unmetered: number;
  unpriced: number;
  /** Paid requests that broke off or were dropped before the service said what they used. They are in no sum above. */
  dropped: number;
  /** USD that a budget sets aside for those. */
  reserved: number;
}

export const NO_SPEND: Spend = {
  input: 0,
  output: 0,
  knownCost: 0,
  unmetered: 0,
  unpriced: 0,
  dropped: 0,
  reserved: 0,
};

export function spendOf({ usage, cost, reserve }: Pick<Completion, 'usage' | 'cost' | 'reserve'>): Spend {
  if (reserve !== undefined) return droppedSpend(reserve);
  return {
    ...NO_SPEND,
    input: usage?.input ?? 0,
    output: usage?.output ?? 0,
    knownCost: cost ?? 0,
    unmetered: usage ? 0 : 1,
    unpriced: cost === null ? 1 : 0,
  };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    knownCost: a.knownCost + b.knownCost,
    unmetered: a.unmetered + b.unmetered,
    unpriced: a.unpriced + b.unpriced,
    dropped: a.dropped + b.dropped,
    reserved: a.reserved + b.reserved,
  };
}

export function droppedSpend(reserved: number): Spend {
  return { ...NO_SPEND, dropped: 1, reserved };
}

/** USD, or null when any part of it is unknown. */
export function costOf(spend: Spend): number | null {
  return spend.unpriced > 0 ? null : Number(spend.knownCost.toFixed(10));
}

/** Sums of prices carry rounding errors. */
export function hasSpent({ knownCost, reserved }: Spend, budget: number): boolean {
  return knownCost + reserved >= budget - 1e-9;
}
