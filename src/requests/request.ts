import { type Bill, type Delta, type Model, ModelError, type ModelRequest } from '../models/model.js';
import { withRetries } from '../models/retry.js';
import { ABORTED } from '../session/events.js';
import type { Completion } from '../session/messages.js';
import type { Progress } from './progress.js';

export const DEFAULT_RETRIES = 10;

interface Fault extends Bill {
  kind: string;
  message: string;
}

function faultOf(error: unknown, wasAborted: boolean): Fault | undefined {
  if (!(error instanceof ModelError)) {
    return wasAborted ? { kind: ABORTED, message: 'The request was dropped in flight.', reserve: 0 } : undefined;
  }
  const { billed, reserve } = error.details;
  return { kind: error.kind, message: error.message, billed, reserve };
}

export interface RequestOptions {
  retries: number;
  /** Ends the wait between attempts. */
  halt: AbortSignal;
  /** Ends an attempt in flight too. */
  abort: AbortSignal;
  progress: Progress;
  onProgress(): void;
  /** Throws to forbid the attempt. */
  beforeAttempt?(): void;
  /** Called for every failed attempt, the last one too. */
  onFault?(fault: Fault): Promise<void>;
}

/** Any request to a model, with its retries. */
export function persist<T>(attempt: () => Promise<T>, options: RequestOptions): Promise<T> {
  const { retries, halt, abort, progress, onProgress, beforeAttempt, onFault } = options;
  const tryOnce = async (): Promise<T> => {
    halt.throwIfAborted();
    beforeAttempt?.();
    progress.retry = undefined;
    onProgress();
    try {
      return await attempt();
    } catch (error) {
      const fault = faultOf(error, abort.aborted);
      progress.parts = [];
      if (fault) await onFault?.(fault);
      throw error;
    }
  };
  const onRetry = (fault: ModelError, waitMs: number): void => {
    progress.retry = { cause: fault.message, at: Date.now() + waitMs };
    onProgress();
  };
  return withRetries(tryOnce, { signal: halt, retries, onRetry });
}

/** `ms` is how long the attempt that succeeded took. */
export function sendRequest(
  model: Model,
  request: ModelRequest,
  options: RequestOptions,
): Promise<Completion & { ms: number }> {
  const onDelta = (delta: Delta): void => {
    options.progress.add(delta);
    options.onProgress();
  };
  let billOnAbort: Bill | undefined;
  const onAbort = (bill: Bill): void => {
    billOnAbort = bill;
  };
  const attempt = async (): Promise<Completion & { ms: number }> => {
    const started = performance.now();
    const completion = await model.complete(request, { signal: options.abort, onDelta, onAbort });
    return { ...completion, ms: Math.round(performance.now() - started) };
  };
  return persist(attempt, { ...options, onFault: async (fault) => options.onFault?.({ ...fault, ...billOnAbort }) });
}
