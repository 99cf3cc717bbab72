// Counts what the requests of one attempt used, so that the attempt can be billed even if it fails.
import type { Usage } from '../session/messages.js';
import { findDeployedModel } from './endpoints.js';
import { type Bill, ModelError, type StreamOptions } from './model.js';
import { costAt, type Pricer, UNLISTED_PRICE } from './prices.js';
import type { Provider } from './providers.js';
import { type Charge, estimateTokens, isReported, totalUsage } from './usage.js';

export class Meter {
  /** Whether the request asks for the long cache lifetime. Only Anthropic reports those writes separately. */
  cachesLong = false;
  /** How much the model has written, over all requests. */
  replyBytes = 0;
  /** One for each request that the service may have read, and did not refuse. */
  readonly charges: Charge[] = [];
  /** The model that answered, by the reply's body and by Azure's header. */
  readonly served: Record<'body' | 'header', string | null> = { body: null, header: null };

  readonly #provider: Provider;
  /** The sizes of the last request, and of what had been written before it. */
  #last = { requestBytes: 0, earlierReplyBytes: 0 };

  constructor(provider: Provider) {
    this.#provider = provider;
  }

  /** Null if the body only echoes a deployment name, which does not identify the model. */
  get servedBy(): string | null {
    const { body, header } = this.served;
    return header ?? (body && findDeployedModel(this.#provider, body) ? null : body);
  }

  set servedBy(name: string | null) {
    this.served.body = name;
  }

  /** If the HTTP client starts the same request again, it is still charged only once. */
  noteSent(requestBytes: number, isRepeat: boolean): void {
    if (!isRepeat) this.charges.push({ usage: null });
    this.#last = { requestBytes, earlierReplyBytes: this.replyBytes };
  }

  /** A request that was refused before the model wrote anything costs only what the service has reported. */
  noteRefusal(): void {
    const last = this.charges.at(-1);
    if (!last || this.replyBytes > this.#last.earlierReplyBytes) return;
    if (isReported(last)) last.isInterim = false;
    else this.charges.pop();
  }

  /** Records what the current request has used so far. */
  charge({ usage: counted, ...charge }: Charge): void {
    const { cacheWriteLong: reported, ...usage } = counted ?? { input: 0, output: 0 };
    const cacheWriteLong = reported ?? (this.cachesLong ? usage.cacheWrite : 0);
    const parted = counted && { ...usage, ...(cacheWriteLong ? { cacheWriteLong } : {}) };
    this.charges[Math.max(0, this.charges.length - 1)] = { ...charge, usage: parted };
  }

  /** The bill for an unfinished attempt: the usage that was reported, and an estimate of the rest. */
  bill(costOf: Pricer): Bill {
    const known = this.charges.filter(isReported);
    const guess = this.#estimateUnreported();
    return {
      ...(known.length > 0 && { billed: { usage: totalUsage(known), cost: costOf(known, this.servedBy) } }),
      ...(guess && { reserve: costOf([{ usage: guess }], this.servedBy) ?? costAt(UNLISTED_PRICE, guess) }),
    };
  }

  #estimateUnreported(): Usage | undefined {
    const last = this.charges.at(-1);
    if (!last || (isReported(last) && !last.isInterim)) return undefined;
    const { requestBytes, earlierReplyBytes } = this.#last;
    return {
      input: last.usage ? 0 : estimateTokens(requestBytes),
      output: estimateTokens(this.replyBytes - earlierReplyBytes),
    };
  }
}

/** Rethrows an attempt's error with its bill attached. After an abort, the bill goes to `onAbort` instead. */
export function failWith(bill: Bill, error: unknown, { signal, onAbort }: Omit<StreamOptions, 'onDelta'>): never {
  if (signal.aborted) onAbort?.(bill);
  signal.throwIfAborted();
  throw error instanceof ModelError ? new ModelError(error.kind, error.message, { ...error.details, ...bill }) : error;
}
