// A client for one model's batch API. No call is retried here, and each rejects with the same errors as a live request.
import { createHash } from 'node:crypto';
import type { ModelSpec } from '../session/model-spec.js';
import { findBlockCategory } from '../session/safety-block.js';
import type { Answer } from '../session/verdicts.js';
import { InputError } from '../text/input-error.js';
import { Attempt } from './attempt.js';
import { hasBatches } from './discounts.js';
import { type Environment, ModelError, type ModelRequest } from './model.js';
import { splitModelId } from './model-id.js';
import { unlessContextFilled } from './open-model.js';
import { openPricer, type Pricer, usedBy } from './prices.js';
import { buildPrompt } from './prompt.js';
import { findProvider, type Provider } from './providers.js';
import { readLines } from './read-lines.js';
import { ServerRules } from './server-rules.js';
import type { BatchConnection, BatchRequest, BatchWire, RawResult, RemoteBatch } from './wires/batch-wire.js';

/** If no field is set, the request was never run and costs nothing. */
export interface BatchResult {
  completion?: Answer;
  fault?: ModelError;
  /** The request may have been billed, but its answer cannot be retrieved. */
  isLost?: boolean;
}

export class BatchQueue {
  readonly rules: ServerRules;

  static async open(spec: ModelSpec, env: Environment): Promise<BatchQueue> {
    const provider = findProvider(spec.id, env);
    if (!hasBatches(provider)) throw new InputError(`${provider.name} has no batch API.`);
    const [{ batches }, live, batched] = await Promise.all([
      provider.wire === 'messages' ? import('./wires/messages/batch.js') : import('./wires/responses/batch.js'),
      openPricer(spec, provider),
      openPricer(spec, provider, { inBatch: true }),
    ]);
    return new BatchQueue(spec, provider, batches, { live, batched });
  }

  private constructor(
    readonly spec: ModelSpec,
    readonly provider: Provider,
    private readonly wire: BatchWire,
    readonly costOf: Record<'live' | 'batched', Pricer>,
  ) {
    this.rules = ServerRules.of(spec.id, provider);
  }

  /** A short hash that identifies the key and endpoint without revealing either. */
  get account(): string {
    const { baseUrl, key, headers } = this.provider;
    return createHash('sha256')
      .update(JSON.stringify([baseUrl, key(), headers]))
      .digest('hex')
      .slice(0, 6);
  }

  buildBody(request: ModelRequest): object {
    const { spec, provider, rules } = this;
    const cachesLong = request.cachesLong && !rules.known.has('no-long-cache');
    const target = { spec, provider, model: splitModelId(spec.id).model, rules: rules.known };
    return this.wire.bodyOf(buildPrompt({ ...request, cachesLong }, spec, provider), target);
  }

  /** Prepares a batch. It is submitted only when the returned function is called. */
  async prepare(
    requests: readonly BatchRequest[],
    token: string,
    signal: AbortSignal,
  ): Promise<() => Promise<RemoteBatch>> {
    const create = await this.call(signal, (connection) => this.wire.prepare(requests, token, connection));
    return () => this.call(signal, create);
  }

  /**
   * Lists the account's batches, newest first, back to `since` on the provider's clock. Without `since`, it returns the
   * first page.
   */
  async list(since: number | undefined, signal: AbortSignal): Promise<RemoteBatch[]> {
    const all = new Map<string, RemoteBatch>();
    for (let after: string | undefined; ; ) {
      const { batches, hasMore } = await this.call(signal, (connection) => this.wire.page(after, connection));
      const last = batches.at(-1);
      if (last && all.has(last.id))
        throw new ModelError('request', `${this.provider.name} returned the same page of batches twice.`);
      for (const batch of batches) if (batch.createdAt >= (since ?? 0)) all.set(batch.id, batch);
      if (!hasMore || !last || since === undefined || last.createdAt < since) return [...all.values()];
      after = last.id;
    }
  }

  look(id: string, signal: AbortSignal): Promise<RemoteBatch> {
    return this.call(signal, (connection) => this.wire.look(id, connection));
  }

  async cancel(id: string, signal: AbortSignal): Promise<void> {
    await this.call(signal, (connection) => this.wire.cancel(id, connection));
  }

  /**
   * Passes each result to `accept`, in any order, until it returns false. Errors from `accept` are rethrown unchanged.
   */
  async readResults(
    { paths }: RemoteBatch,
    signal: AbortSignal,
    accept: (raw: RawResult) => Promise<boolean>,
  ): Promise<void> {
    let problem: { error: unknown } | undefined;
    const stop = (error: unknown): boolean => {
      problem = { error };
      return false;
    };
    await this.call(signal, async ({ attempt, provider }) => {
      for (const path of paths) {
        for await (const line of readLines(await attempt.fetch(provider.baseUrl + path))) {
          attempt.noteProgress();
          if (!(await accept(this.wire.readResult(JSON.parse(line), provider)).catch(stop))) return;
        }
      }
    });
    if (problem) throw problem.error;
  }

  /** `cachesLong` must be the value that the request was sent with. */
  readResult({ read }: RawResult, cachesLong: boolean): BatchResult {
    if (!read) return {};
    const attempt = this.attemptUnder(new AbortController().signal);
    attempt.meter.cachesLong = cachesLong;
    const { live, batched } = this.costOf;
    try {
      const reply = unlessContextFilled(read(attempt), this.provider);
      const { text, reasoning, stop } = reply;
      const completion = {
        text,
        reasoning,
        stop,
        servedBy: attempt.meter.servedBy,
        ...usedBy(attempt.meter, live, batched),
      };
      return { completion: { ...completion, blocked: findBlockCategory(reply, this.spec.id) } };
    } catch (error) {
      if (!(error instanceof ModelError)) {
        return {
          fault: new ModelError('request', `${this.provider.name} sent a result that could not be parsed.`),
          isLost: true,
        };
      }
      // If the error names a known server rule, a retry that follows the rule may succeed.
      const kind = error.kind === 'request' && this.rules.learnFrom(error) ? 'transient' : error.kind;
      return {
        fault: new ModelError(kind, error.message, {
          billed: attempt.meter.bill(batched).billed,
          blocked: error.details.blocked,
        }),
      };
    }
  }

  private attemptUnder(signal: AbortSignal): Attempt {
    return new Attempt(this.provider, { signal, onDelta() {} });
  }

  private call<T>(signal: AbortSignal, work: (connection: BatchConnection) => Promise<T>): Promise<T> {
    const attempt = this.attemptUnder(signal);
    return attempt.run(() => work({ provider: this.provider, attempt }));
  }
}
