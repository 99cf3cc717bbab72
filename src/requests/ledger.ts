// Enforces the spending limit. Every request in flight, live or batched, reserves its maximum cost, and a new one
// starts only while some money is left. The limit can therefore be exceeded by one answer at most.
import { EventEmitter, once } from 'node:events';
import PQueue from 'p-queue';
import { addSpend, NO_SPEND, ROUNDING_USD, type Spend } from '../session/spend.js';
import { formatCost } from '../text/format.js';
import { runInTurn } from './turns.js';

/** An estimate leaves out reasoning, so a bill may well be this many times as large. */
export const ESTIMATE_MARGIN = 3;
const LEAST_DEFAULT_USD = 10;

export interface Limit {
  usd: number;
  /** False for the limit that applies without a budget. That one counts only the costs that are known. */
  isBudget: boolean;
  /** The message when it is reached. It is logged, and `OUT_OF_MONEY` matches its beginning. */
  reached: string;
}

export class LimitReached extends Error {}

export function budgetLimit(usd: number): Limit {
  return { usd, isBudget: true, reached: `the budget of ${formatCost(usd)} is spent` };
}

/** The limit on work that has no budget, from its estimate in USD without caching. */
export function defaultLimit(estimate: number): Limit {
  const usd = Math.max(LEAST_DEFAULT_USD, ESTIMATE_MARGIN * estimate);
  const reached = `the spending limit of ${formatCost(usd)} is reached. The estimate was ${formatCost(estimate)}. Set a budget to go further`;
  return { usd, isBudget: false, reached };
}

export class Ledger {
  /** All that has been counted here. */
  spent: Spend = NO_SPEND;
  /** USD by request or batch, and their sum. */
  private readonly reservations = new Map<unknown, number>();
  private reserved = 0;
  private readonly waiting = new PQueue({ concurrency: 1 });
  private readonly changes = new EventEmitter<{ change: [] }>();

  /** `spentBefore` already counts against the limit. */
  constructor(
    readonly findLimit: () => Limit | null,
    private readonly spentBefore: Spend = NO_SPEND,
  ) {}

  /** USD that is not spent. Dropped requests count at their reserve. */
  get unspent(): number {
    const { spent, spentBefore } = this;
    const used = spent.knownCost + spent.reserved + spentBefore.knownCost + spentBefore.reserved;
    return (this.findLimit()?.usd ?? Infinity) - used;
  }

  /** USD that is neither spent nor reserved. */
  get room(): number {
    return this.unspent - this.reserved;
  }

  /** Whether another request may start. Throws if the limit is reached. */
  hasRoom(): boolean {
    this.check({ isFree: false });
    return this.room > ROUNDING_USD;
  }

  /** Throws if the limit is reached. A budget of zero allows what is free. */
  check({ isFree }: { isFree: boolean }): void {
    const limit = this.findLimit();
    if (!limit) return;
    if (limit.isBudget && this.spent.unpriced > 0) {
      throw new LimitReached('a provider did not report what a request cost, so the budget cannot be enforced');
    }
    if (this.unspent <= ROUNDING_USD && !(isFree && this.unspent === limit.usd)) throw new LimitReached(limit.reached);
  }

  count(spend: Spend): void {
    this.spent = addSpend(this.spent, spend);
  }

  /** Calls `begin` as soon as there is room, in the order of asking. It must reserve before it returns. */
  async whenRoom(halt: AbortSignal, begin: () => void, onWait?: () => void): Promise<void> {
    if (this.waiting.pending === 0 && this.hasRoom()) return begin();
    onWait?.();
    await runInTurn(this.waiting, halt, async () => {
      while (!this.hasRoom()) await once(this.changes, 'change', { signal: halt }).catch(() => halt.throwIfAborted());
      begin();
    });
  }

  /** Sets what is reserved for a request or a batch. */
  reserve(key: unknown, usd: number): void {
    this.reserved += usd - (this.reservations.get(key) ?? 0);
    this.reservations.set(key, usd);
  }

  /** Ends a reservation. Count the real cost first. */
  release(key: unknown): void {
    this.reserve(key, 0);
    this.reservations.delete(key);
    if (this.reservations.size === 0) this.reserved = 0;
    this.reconsider();
  }

  /** Lets those that wait look again, as after a change of the limit. */
  reconsider(): void {
    this.changes.emit('change');
  }
}
