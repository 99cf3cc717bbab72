// What a wire with a batch queue offers. Each call is one try, since neither service takes an idempotency key.
import type { Attempt } from '../attempt.js';
import type { ModelError } from '../model.js';
import type { Prompt } from '../prompt.js';
import type { Provider } from '../providers.js';
import type { Target, WireReply } from './wire.js';

/** A batch as its service sees it. */
export interface RemoteBatch {
  id: string;
  /** By the service's clock. */
  createdAt: number;
  /** Ours, or null for another's batch. Undefined where the service keeps none, and only the results tell. */
  token?: string | null;
  isEnded: boolean;
  total: number;
  /** Requests that have a result. */
  done: number;
  isCancelled: boolean;
  /** Why none of it was run. */
  refusal?: ModelError;
  /** It was refused for the size of all that is queued. */
  isOverQuota?: boolean;
  /** Where its results are. */
  paths: string[];
}

export interface BatchRequest {
  id: string;
  body: object;
}

/** Without `read`, it expired or was cancelled before it was run. `read` throws the service's complaint. */
export interface RawResult {
  id: string;
  read?(attempt: Attempt): Omit<WireReply, 'own'>;
}

export interface BatchWire {
  bodyOf(prompt: Prompt, target: Target): object;
  /** Does what commits to nothing, and gives the call that does. */
  prepare(
    requests: readonly BatchRequest[],
    token: string,
    line: BatchLine,
  ): Promise<(line: BatchLine) => Promise<RemoteBatch>>;
  /** The newest first. */
  page(after: string | undefined, line: BatchLine): Promise<{ batches: RemoteBatch[]; hasMore: boolean }>;
  look(id: string, line: BatchLine): Promise<RemoteBatch>;
  cancel(id: string, line: BatchLine): Promise<unknown>;
  resultIn(json: unknown, provider: Provider): RawResult;
}

/** To a service, for one try. */
export interface BatchLine {
  provider: Provider;
  attempt: Attempt;
}

export async function jsonOf(call: { asResponse(): Promise<Response> }): Promise<unknown> {
  return (await call.asResponse()).json();
}
