// Queues requests, and slows them down after a provider's rate limit.
import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';
import { ModelError } from '../models/model.js';
import { sleep, waitAfter } from '../models/retry.js';

/** The gap between the starts of requests doubles at each rate limit, within these bounds, and shrinks with each success. */
const GAP_MS = { least: 20, most: 5000 };
const GAP_SHRINKS_TO = 0.9;

/** `halt` withdraws work that has not begun, and leaves alone what has. */
export async function runInTurn<T>(queue: PQueue, halt: AbortSignal, work: () => Promise<T>, priority = 0): Promise<T> {
  halt.throwIfAborted();
  const queued = new AbortController();
  const withdraw = (): void => queued.abort(halt.reason);
  halt.addEventListener('abort', withdraw, { once: true });
  const begin = (): Promise<T> => {
    halt.removeEventListener('abort', withdraw);
    return work();
  };
  return queue.add(begin, { signal: queued.signal, priority });
}

let sliceEndsAt = 0;
let lastInLine: Promise<void> = Promise.resolve();

/**
 * Resumes callers one after another, and lets the event loop run after each slice of their work. Encoding a
 * long history takes milliseconds, and keys and streams would otherwise wait while a whole group does it at once.
 */
export function awaitTimeSlice(sliceMs: number): Promise<void> {
  lastInLine = lastInLine.then(async () => {
    // The next tick comes once the previous caller has done all that it can without waiting.
    await new Promise((resolve) => process.nextTick(resolve));
    if (performance.now() < sliceEndsAt) return;
    await setImmediate();
    sliceEndsAt = performance.now() + sliceMs;
  });
  return lastInLine;
}

export function isRateLimit(error: unknown): error is ModelError {
  return error instanceof ModelError && error.details.isRateLimit === true;
}

interface ThrottleOptions {
  retries: number;
  halt: AbortSignal;
  /** `at` is the earliest time at which it may be sent. */
  onWait(wait: { cause: string; at: number }): void;
}

/** One provider's rate limit. It belongs to the account, so it slows all requests to that provider together. */
export class Throttle {
  private readonly line = new PQueue({ concurrency: 1 });
  private gapMs = 0;
  private opensAt = 0;
  private cause = '';
  /** Requests that are refused together count as one refusal. */
  private refusals = 0;
  private refusalsAtSuccess = 0;
  private inFlight = 0;

  /** Tries again after a rate limit, and gives up only after `retries` in a row with no request served meanwhile. */
  async send<T>(attempt: (onSent: () => void) => Promise<T>, paced: ThrottleOptions): Promise<T> {
    const refusalsAtStart = this.refusals;
    for (;;) {
      if (this.gapMs > 0 || this.line.pending > 0) await this.waitInLine(paced);
      let refusalsAtSending: number | undefined;
      const onSent = (): void => {
        refusalsAtSending = this.refusals;
        this.inFlight++;
      };
      try {
        const result = await attempt(onSent);
        this.speedUp();
        return result;
      } catch (error) {
        if (!isRateLimit(error)) throw error;
        const retried = this.refusals - Math.max(refusalsAtStart, this.refusalsAtSuccess);
        if (retried >= paced.retries && this.inFlight === 1) throw error;
        if (refusalsAtSending === this.refusals) this.slowDown(error);
      } finally {
        if (refusalsAtSending !== undefined) this.inFlight--;
      }
    }
  }

  private waitInLine({ halt, onWait }: ThrottleOptions): Promise<void> {
    const at = this.opensAt + this.line.size * this.gapMs;
    if (at > Date.now()) onWait({ cause: this.cause, at });
    return runInTurn(this.line, halt, async () => {
      while (this.opensAt > Date.now()) await sleep(this.opensAt - Date.now(), halt);
      this.opensAt = Date.now() + this.gapMs;
    });
  }

  private slowDown(fault: ModelError): void {
    this.opensAt = Math.max(this.opensAt, Date.now() + waitAfter(fault, this.refusals - this.refusalsAtSuccess));
    this.gapMs = Math.min(GAP_MS.most, Math.max(GAP_MS.least, 2 * this.gapMs));
    this.cause = fault.message;
    this.refusals++;
  }

  private speedUp(): void {
    this.refusalsAtSuccess = this.refusals;
    const isOver = this.gapMs < 1 && this.opensAt <= Date.now();
    this.gapMs = isOver ? 0 : this.gapMs * GAP_SHRINKS_TO;
  }
}
