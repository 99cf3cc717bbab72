// The interface that each wire (one provider API) implements.
import type { Completion } from '../../session/messages.js';
import type { ModelSpec } from '../../session/model-spec.js';
import type { Attempt } from '../attempt.js';
import type { Prompt } from '../prompt.js';
import type { Provider } from '../providers.js';
import type { RuleName } from '../server-rules.js';

export interface WireTarget {
  provider: Provider;
  spec: ModelSpec;
  /** The model's id at its provider. */
  model: string;
  rules: ReadonlySet<RuleName>;
  /** Set if untasked told the server to load the model. It holds the context size and the output limit in effect. */
  loaded?: { context: number; maxTokens: number | undefined; notice: string | undefined };
}

export type Stop = Pick<Completion, 'stop' | 'stopDetail'>;

/** The stop reasons for a full context: Claude's and GLM's, Mistral's, LM Studio's, and those that gateways coin. */
export const FULL_CONTEXT_STOP = /model_length|context_?(window|length|size|limit|overflow|full)/i;

export interface WireReply extends Stop, Pick<Completion, 'text' | 'reasoning' | 'calls' | 'hostedCalls' | 'notice'> {
  /** What the wire needs to send this turn back to the same model. It returns as a turn's `own`. */
  own: unknown;
  /** The stream ended between the finished reply and its final event. */
  endedEarly?: boolean;
}

/** Asks once. Deltas, usage and the serving model go to the attempt as they arrive, so that a failure keeps them. */
export type Wire<Reply = WireReply> = (prompt: Prompt, target: WireTarget, attempt: Attempt) => Promise<Reply>;

/** SDK options that turn off its own keys, timeouts, retries and logging, which are all handled elsewhere. */
export function sdkOptions(provider: Provider, { fetch }: Pick<Attempt, 'fetch'>): SdkOptions {
  return {
    baseURL: provider.baseUrl,
    // Without one, an SDK would look for credentials of its own.
    apiKey: 'replaced-when-sent',
    fetch,
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
  };
}

/**
 * Stands in for the attempt in a client that all streamed requests share, since a client is slow to make. Each request
 * names its own with `sendThrough`, and its reply is read with `readEvents`.
 */
export const ANY_ATTEMPT: Pick<Attempt, 'fetch'> = {
  async fetch(url, init): Promise<Response> {
    const { attempt, body } = init as RequestInit & { attempt: Attempt };
    attempt.startStream(url, { body });
    return new Response();
  },
};

export function sendThrough(attempt: Attempt): { fetchOptions: object } {
  return { fetchOptions: { attempt } };
}

interface SdkOptions {
  baseURL: string;
  apiKey: string;
  fetch: Attempt['fetch'];
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
}
