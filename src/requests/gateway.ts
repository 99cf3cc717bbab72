// All requests to models go through the gateway. It queues them, enforces the spending limit, retries them when that
// may help, and accounts for their cost whether they succeed or fail.
import PQueue from 'p-queue';
import { type Embedder, openEmbedder } from '../models/embeddings.js';
import { unlessBlocked } from '../models/faults.js';
import {
  type Bill,
  type Delta,
  type Environment,
  type FaultDetails,
  type Model,
  ModelError,
  type ModelRequest,
  needsUserAction,
} from '../models/model.js';
import { openModel } from '../models/open-model.js';
import { findProvider } from '../models/providers.js';
import { withRetries } from '../models/retry.js';
import { ABORTED } from '../session/events.js';
import type { Completion, Used } from '../session/messages.js';
import type { ModelSpec } from '../session/model-spec.js';
import { computeSpend, type Fault, faultSpend, type Spend } from '../session/spend.js';
import { createPromiseCache, remembered, rememberPerObject } from '../text/remembering.js';
import { isFree, isPriced } from './budget.js';
import { Ledger, type Limit } from './ledger.js';
import type { Progress } from './progress.js';
import { awaitTimeSlice, isRateLimit, runInTurn, Throttle } from './turns.js';
import { openRequestPricer, type RequestCosts, type RequestPricer } from './worst-case.js';

export interface GatewayOptions {
  env: Environment;
  /** Someone is watching, so keys come first and a scripted model takes its time. */
  watched: boolean;
  /** Requests in flight per provider; null leaves each provider its own default. */
  concurrency: number | null;
  findLimit(): Limit | null;
  /** What already counts against the limit. */
  spentBefore?: Spend;
  /** If set, an error that would affect every request to a model makes its later requests fail without being sent. */
  givesUpOnModels?: boolean;
}

/** The options and callbacks of whoever sends a request. */
export interface Sender {
  retries: number;
  /** Ends the wait for a turn or between attempts. */
  halt: AbortSignal;
  /** Ends an attempt in flight too. */
  abort: AbortSignal;
  progress: Progress;
  onProgress(): void;
  /** The service has read the request, and has it in its cache. */
  onRead?(): void;
  /**
   * Called just before a paid request is sent. `reserve` is the cost in USD to assume if no outcome is ever recorded.
   */
  onSend?(reserve: number): void;
  /** Stores a failed attempt, the last one too. Nothing more is sent until it resolves. */
  onFault(fault: Fault): Promise<void>;
  /** USD for the sender's previous request like this one. By default, that of the model's last request here. */
  lastCost?: number | null;
}

type OnAbort = (bill: Bill) => void;

interface Sending<T> {
  model: ModelSpec;
  sender: Sender;
  /** Absent where nothing is reserved. */
  costs?: RequestCosts;
  attempt(onAbort: OnAbort): Promise<T>;
}

/** Requests cost less when they are encoded in a row, but a key would have to wait for them. */
const UNWATCHED_SLICE_MS = 10;
const DROPPED_IN_FLIGHT = { kind: ABORTED, message: 'The request was dropped in flight.' };

export class Gateway {
  readonly ledger: Ledger;
  private readonly providers = new Map<string, { queue: PQueue; throttle: Throttle }>();
  private readonly capacities = new Map<string, { name: string; concurrency: number }>();
  private readonly isFree = rememberPerObject((model: ModelSpec): boolean => isFree(model, this.env));
  private readonly models = createPromiseCache<{ model: Model; price: RequestPricer | undefined }>();
  private readonly embedders = createPromiseCache<Embedder>();
  private readonly lastCosts = new Map<string, number>();
  private readonly fatalErrors = new Map<string, ModelError>();

  constructor(private readonly options: GatewayOptions) {
    this.ledger = new Ledger(options.findLimit, options.spentBefore);
  }

  get env(): Environment {
    return this.options.env;
  }

  /** Its provider, with the number of requests that may be in flight there. */
  findCapacity({ id }: ModelSpec): { name: string; concurrency: number } {
    return remembered(this.capacities, id, () => {
      const { name, concurrency } = findProvider(id, this.options.env);
      return { name, concurrency: this.options.concurrency ?? concurrency };
    });
  }

  /**
   * Runs `work`, which sends requests to `model` and stores what comes of them, within its provider's concurrency.
   * `halt` withdraws work that has not begun. A higher `priority` starts sooner.
   */
  async turn<T>(model: ModelSpec, halt: AbortSignal, work: () => Promise<T>, priority = 0): Promise<T> {
    const begin = (): Promise<T> => {
      this.ledger.check({ isFree: this.isFree(model) });
      return work();
    };
    return runInTurn(this.getProvider(model).queue, halt, begin, priority);
  }

  /** `ms` is how long the attempt that succeeded took. */
  async complete(spec: ModelSpec, request: ModelRequest, sender: Sender): Promise<Completion & { ms: number }> {
    const { model, price } = await this.getModel(spec);
    await awaitTimeSlice(this.options.watched ? 0 : UNWATCHED_SLICE_MS);
    const onDelta = (delta: Delta): void => {
      sender.progress.add(delta);
      sender.onProgress();
    };
    const attempt = async (onAbort: OnAbort): Promise<Completion & { ms: number }> => {
      const started = performance.now();
      const completion = await model.complete(request, {
        signal: sender.abort,
        onDelta,
        onAbort,
        onRead: sender.onRead,
      });
      return { ...unlessBlocked(completion, spec.id), ms: Math.round(performance.now() - started) };
    };
    return this.send({ model: spec, sender, costs: price?.(request), attempt });
  }

  /** Restarts a request's lifetime in the cache. Only for a model that `canRenew`. */
  async renew(spec: ModelSpec, request: ModelRequest, sender: Sender): Promise<Used> {
    const { model, price } = await this.getModel(spec);
    const { renew } = model;
    if (!renew) throw new Error(`${spec.id} has no cache to renew.`);
    return this.send({
      model: spec,
      sender,
      costs: price?.(request, { writesNothing: true }),
      attempt: (onAbort) => renew(request, { signal: sender.abort, onDelta() {}, onAbort }),
    });
  }

  /** An embedding costs a fraction of a cent, so nothing is reserved for it. */
  async embed(id: string, text: string, sender: Sender): ReturnType<Embedder['embed']> {
    const embedder = await this.embedders(id, () => openEmbedder(id, this.options.env));
    return this.send({ model: { id }, sender, attempt: (onAbort) => embedder.embed(text, sender.abort, onAbort) });
  }

  private getModel(spec: ModelSpec): ReturnType<Gateway['models']> {
    return this.models(JSON.stringify(spec), async () => ({
      model: await openModel(spec, this.options),
      price: await openRequestPricer(spec, this.env),
    }));
  }

  private async send<T extends Used>(sending: Sending<T>): Promise<T> {
    const { model, sender } = sending;
    const fatalError = this.fatalErrors.get(model.id);
    if (fatalError) throw fatalError;
    const { halt, retries } = sender;
    const onWait = (retry: Progress['retry']): void => {
      sender.progress.retry = retry;
      sender.onProgress();
    };
    const { throttle } = this.getProvider(model);
    try {
      return await withRetries(
        () => throttle.send((onSent) => this.withinLimit(sending, onSent), { retries, halt, onWait }),
        {
          signal: halt,
          retries,
          isFinal: isRateLimit,
          onRetry: ({ message: cause }, waitMs) => onWait({ cause, at: Date.now() + waitMs }),
        },
      );
    } catch (error) {
      const isFatal = error instanceof ModelError && (needsUserAction(error) || error.kind === 'unreachable');
      if (isFatal && this.options.givesUpOnModels) this.fatalErrors.set(model.id, error);
      throw error;
    }
  }

  private async withinLimit<T extends Used>(sending: Sending<T>, onSent: () => void): Promise<T> {
    const { model, sender, costs } = sending;
    const { progress, halt, onProgress } = sender;
    halt.throwIfAborted();
    progress.retry = undefined;
    this.ledger.check({ isFree: this.isFree(model) });
    try {
      if (costs) {
        const reserve = (): void => this.ledger.reserve(sending, this.computeReserve(model, sender, costs.worst) ?? 0);
        await this.ledger.whenRoom(halt, reserve, () => {
          progress.waitsForRoom = true;
          onProgress();
        });
        halt.throwIfAborted();
        sender.onSend?.(this.computeReserve(model, sender, costs.input) ?? 0);
      }
      progress.waitsForRoom = false;
      onProgress();
      onSent();
      return await this.tryOnce(sending);
    } finally {
      this.ledger.release(sending);
    }
  }

  private async tryOnce<T extends Used>({ model, sender, attempt }: Sending<T>): Promise<T> {
    let billOnAbort: Bill = {};
    const result = await attempt((bill) => {
      billOnAbort = bill;
    }).catch(async (error: unknown) => {
      sender.progress.parts = [];
      if (error instanceof ModelError) await this.fail(model, sender, error, error.details);
      else if (sender.abort.aborted) await this.fail(model, sender, DROPPED_IN_FLIGHT, billOnAbort);
      throw error;
    });

    // Without a price the cost stays unknown, because a reserve would look like a complete estimate.
    const hasReserve = result.reserve !== undefined && (await isPriced(model, this.options.env));
    const billed = { ...result, reserve: hasReserve ? this.computeReserve(model, sender, result.reserve) : undefined };
    this.ledger.count(computeSpend(billed));
    if (billed.cost !== null) this.lastCosts.set(model.id, billed.cost);
    return billed;
  }

  private fail(
    model: ModelSpec,
    sender: Sender,
    { kind, message }: Pick<Fault, 'kind' | 'message'>,
    { billed, reserve: guess, partial, blocked }: FaultDetails,
  ): Promise<void> {
    const reserve = this.computeReserve(model, sender, guess);
    const dropped = reserve !== undefined && { dropped: true as const, reserve };
    const fault: Fault = { kind, message, billed, partial, blocked, ...dropped };
    this.ledger.count(faultSpend(fault));
    return sender.onFault(fault);
  }

  /**
   * `guess` is based on what was sent and streamed. Hidden reasoning does not stream, so the previous request's cost is
   * a lower bound.
   */
  private computeReserve(model: ModelSpec, { lastCost }: Sender, guess: number | undefined): number | undefined {
    if (guess === undefined || this.isFree(model)) return undefined;
    return Math.max(guess, lastCost ?? this.lastCosts.get(model.id) ?? 0);
  }

  private getProvider(model: ModelSpec): { queue: PQueue; throttle: Throttle } {
    const { name, concurrency } = this.findCapacity(model);
    return remembered(this.providers, name, () => ({ queue: new PQueue({ concurrency }), throttle: new Throttle() }));
  }
}
