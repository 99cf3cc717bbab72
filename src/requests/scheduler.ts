// Decides when a request may start: within its provider's concurrency, and within the budget.
import PQueue from 'p-queue';
import type { Provider } from '../models/providers.js';
import { hasSpent, type Spend } from '../session/spend.js';
import { formatCost } from '../text/format.js';

export class BudgetReached extends Error {}

export interface Limits {
  /** Requests in flight per provider; null leaves each provider its own default. */
  concurrency: number | null;
  /** USD. */
  budget(): number | null;
  spend(): Spend;
}

export class Scheduler {
  private readonly queues = new Map<string, PQueue>();
  private readonly unpricedAtStart: number;

  constructor(private readonly limits: Limits) {
    this.unpricedAtStart = limits.spend().unpriced;
  }

  /**
   * `work` must have added its cost to `spend` by the time it ends, so that the budget is overshot only by work in
   * flight. `halt` withdraws work that has not begun; work that has begun goes on. A higher `priority` starts sooner.
   */
  async turn<T>(provider: Provider, halt: AbortSignal, work: () => Promise<T>, priority = 0): Promise<T> {
    halt.throwIfAborted();
    const queued = new AbortController();
    const withdraw = (): void => queued.abort(halt.reason);
    halt.addEventListener('abort', withdraw, { once: true });
    const begin = (): Promise<T> => {
      halt.removeEventListener('abort', withdraw);
      this.checkBudget(provider);
      return work();
    };
    return this.queueOf(provider).add(begin, { signal: queued.signal, priority });
  }

  checkBudget(provider: Provider): void {
    const budget = this.limits.budget();
    if (budget === null) return;
    const spend = this.limits.spend();
    if (spend.unpriced > this.unpricedAtStart) {
      throw new BudgetReached('a service did not report what a request cost, so the budget cannot be kept');
    }
    // A budget of zero means "only what is free".
    const isFreeAnyway = provider.free && spend.knownCost + spend.reserved === 0;
    if (hasSpent(spend, budget) && !isFreeAnyway) {
      throw new BudgetReached(`the budget of ${formatCost(budget)} is spent`);
    }
  }

  private queueOf({ name, concurrency }: Provider): PQueue {
    const queue = this.queues.get(name) ?? new PQueue({ concurrency: this.limits.concurrency ?? concurrency });
    this.queues.set(name, queue);
    return queue;
  }
}
