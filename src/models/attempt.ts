// A single HTTP attempt at a model request, with its timeouts and size limits.
import * as z from 'zod';
import { isRecord } from '../session/messages.js';
import { getErrorMessage } from '../text/input-error.js';
import { connectionFault, RequestRejected, redirectFault, serviceFault } from './faults.js';
import { parseJson } from './lenient.js';
import { Meter } from './meter.js';
import { type Delta, ModelError, type StreamOptions } from './model.js';
import type { ServerResponse } from './network.js';
import { buildHeaders, findKeyProblem, type Provider } from './providers.js';
import { quote } from './quote.js';
import { encodeJson, type RequestBody, toRequestBody } from './request-body.js';

const MAX_REPLY_MB = 16;
const MAX_REPLY_BYTES = MAX_REPLY_MB * 2 ** 20;
/** The closing events of a Responses stream repeat the whole reply four times. */
const MAX_BYTES_BETWEEN_DELTAS = 5 * MAX_REPLY_BYTES;
const KEPT_OPENING_BYTES = 65_536;
/** Keep-alive pings reset the stall timer, but only for this many stall periods. */
const MAX_PING_ONLY_PERIODS = 6;
/** How long to wait for the body to end after the final event, so that the connection can be reused. */
const LINGER_MS = 250;

/** Endpoints that have answered this process at least once, so their address is known to be right. */
const reached = new Set<string>();
/** Cached, because Node resolves the module again on every dynamic import. */
let network: Promise<typeof import('./network.js')> | undefined;

/**
 * Gives the SDK a `fetch`, enforces time and size limits, and collects the streamed reply. The SDKs swallow or rewrap
 * errors, so the first error is kept here as the abort reason.
 */
export class Attempt {
  text = '';
  reasoning = '';
  /** Headers that a wire adds to its requests. */
  headers: Record<string, string> = {};
  readonly meter: Meter;

  readonly #provider: Provider;
  readonly #options: StreamOptions;
  #ended = new AbortController();
  /** The response to the request that `startStream` sent last. */
  #streamed: Promise<ServerResponse> | undefined;
  #silenceTimer: NodeJS.Timeout | undefined;
  #progressTimer: NodeJS.Timeout | undefined;
  #bytesSinceDelta = 0;
  #opening = Buffer.alloc(0);

  constructor(provider: Provider, options: StreamOptions) {
    this.#provider = provider;
    this.#options = options;
    this.meter = new Meter(provider);
  }

  /** Rejects with a `ModelError`, or with the reason of the caller's signal. Several runs add up to one bill. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.#options;
    signal.throwIfAborted();
    const ended = new AbortController();
    const cancel = (): void => ended.abort(signal.reason);
    signal.addEventListener('abort', cancel);
    this.#ended = ended;
    this.#bytesSinceDelta = 0;
    this.#silenceTimer = this.#stallAfter(this.#provider.stallMs);
    this.#progressTimer = this.#stallAfter(this.#provider.stallMs * MAX_PING_ONLY_PERIODS);
    try {
      return await work();
    } catch (error) {
      ended.abort(this.#classifyError(error));
      const { reason } = ended.signal;
      if (reason instanceof RequestRejected) this.meter.noteRefusal();
      signal.throwIfAborted();
      // Once output has streamed, the error must not count as a rejection, because those are resent as if they were
      // free.
      throw this.meter.replyBytes > 0 ? new ModelError(reason.kind, reason.message, reason.details) : reason;
    } finally {
      signal.removeEventListener('abort', cancel);
      clearTimeout(this.#silenceTimer);
      clearTimeout(this.#progressTimer);
      this.#silenceTimer = this.#progressTimer = undefined;
    }
  }

  /**
   * Uses only the URL and body of the SDK's request. The SDK adds headers from the process's environment for any host.
   */
  readonly fetch = async (url: string | URL | Request, { body }: RequestInit = {}): Promise<Response> => {
    const form = body instanceof FormData ? new Response(body) : undefined;
    const headers = form && { 'content-type': form.headers.get('content-type') ?? '' };
    const received = this.#start(url, form ? toRequestBody(await form.text()) : encodeJson(body), headers);
    return new Response(this.#toWebStream(await received));
  };

  /**
   * Like `fetch`, but it does not wait: the reply, and any failure, come from `readStream`. An SDK keeps two copies of
   * the whole history until it has a response, which a provider may take many seconds to begin.
   */
  startStream(url: string | URL | Request, { body }: RequestInit): void {
    this.#streamed = this.#start(url, encodeJson(body));
    this.#streamed.catch(() => {});
  }

  /** Gives `take` each piece of the reply until it returns true or the reply ends. */
  async readStream(take: (piece: Uint8Array) => boolean): Promise<void> {
    const ended = this.#ended;
    const received = await this.#streamed;
    if (!received) throw new Error('No request was sent.');
    try {
      for (;;) {
        const piece = await this.#readPiece(received, ended);
        if (!piece || take(piece)) return;
      }
    } finally {
      void linger(received);
    }
  }

  emit(kind: Delta['kind'], text: string | null | undefined): void {
    if (!text) return;
    this.noteRead();
    this.meter.replyBytes += Buffer.byteLength(text);
    if (this.meter.replyBytes > MAX_REPLY_BYTES) throw this.#tooLarge();
    this.noteProgress();
    if (kind === 'text') this.text += text;
    if (kind === 'reasoning') this.reasoning += text;
    this.#options.onDelta({ kind, text });
  }

  /** Resets the progress timer and the size limit, because useful data has arrived. */
  noteProgress(): void {
    this.#bytesSinceDelta = 0;
    this.#progressTimer?.refresh();
  }

  /**
   * Reports that the prompt is now cached. A local server caches per slot, so there other requests must wait until this
   * one ends.
   */
  noteRead(): void {
    if (!this.#provider.free) this.#options.onRead?.();
  }

  /** The fault for a stream that ended before its final event. Some servers send plain JSON in its place. */
  unfinished(): ModelError {
    const { name, urlVariable } = this.#provider;
    const opening = this.#opening.toString();
    const body = parseJson(opening);
    if ([body].flat().some((each) => isRecord(each) && each.error)) return serviceFault(this.#provider, body);
    if (/^\s*[{[<]/.test(opening)) {
      return new ModelError('request', `${name} answered with something other than a stream. Check ${urlVariable}.`);
    }
    return new ModelError('transient', `${name} ended the stream before the reply was finished.`);
  }

  #start(url: string | URL | Request, body: RequestBody | undefined, headers = {}): Promise<ServerResponse> {
    const ended = this.#ended;
    return this.#send(String(url), body, headers).catch((fault: unknown) => {
      ended.abort(fault);
      throw fault;
    });
  }

  /** Redirects are not followed, because they would send the history to another address. */
  async #send(url: string, body: RequestBody | undefined, ownHeaders: object): Promise<ServerResponse> {
    const provider = this.#provider;
    const keyProblem = findKeyProblem(provider);
    if (keyProblem) throw new ModelError('key', keyProblem);

    network ??= import('./network.js');
    const { callServer } = await network;
    let wasSent = false;
    const onSent = (): void => {
      this.meter.noteSent(body?.bytes ?? 0, wasSent);
      wasSent = true;
    };
    const headers = { ...buildHeaders(provider), ...this.headers, ...ownHeaders };
    const outgoing = { headers, body, proxy: provider.proxy, signal: this.#ended.signal, onSent };
    const received = await callServer(url, outgoing).catch((error: unknown) => {
      throw connectionFault(provider, error, { wasSent, wasReachable: reached.has(provider.baseUrl) });
    });
    reached.add(provider.baseUrl);
    this.meter.served.header = received.header('x-ms-served-model') || null;
    this.#silenceTimer?.refresh();
    this.#opening = Buffer.alloc(0);

    if (received.status >= 400) throw serviceFault(provider, await readErrorBody(received), received);
    if (received.status >= 300) throw redirectFault(provider, received);
    if (received.unknownEncoding) {
      const unasked = `${quote(received.unknownEncoding, provider.key())}, which is not supported`;
      throw new ModelError(
        'request',
        `${provider.name} compressed its reply with ${unasked}. Check the settings of its gateway.`,
      );
    }
    return received;
  }

  #toWebStream(received: ServerResponse): ReadableStream<Uint8Array> {
    const ended = this.#ended;
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      const piece = await this.#readPiece(received, ended);
      if (piece) controller.enqueue(piece);
      else controller.close();
    };
    return new ReadableStream({ pull, cancel: () => void linger(received) }, { highWaterMark: 0 });
  }

  async #readPiece({ body }: ServerResponse, ended: AbortController): Promise<Uint8Array | undefined> {
    try {
      const { done, value } = await body.next();
      if (done) return undefined;
      this.#receive(value);
      return value;
    } catch (error) {
      const broken = `${this.#provider.name} dropped the connection during the reply.`;
      ended.abort(error instanceof ModelError ? error : new ModelError('transient', broken));
      // This is a plain `Error`, because a wire treats a `ModelError` as an error that the provider sent.
      throw new Error(broken);
    }
  }

  #receive(piece: Uint8Array): void {
    this.#silenceTimer?.refresh();
    this.#bytesSinceDelta += piece.length;
    if (this.#bytesSinceDelta > MAX_BYTES_BETWEEN_DELTAS) throw this.#tooLarge();
    if (this.#opening.length < KEPT_OPENING_BYTES && !this.meter.replyBytes) {
      this.#opening = Buffer.concat([this.#opening, piece]);
    }
  }

  #classifyError(error: unknown): ModelError {
    const { name, key } = this.#provider;
    if (error instanceof ModelError) return error;
    if (error instanceof SyntaxError || error instanceof z.ZodError) {
      return new ModelError('transient', `${name} sent a reply that could not be parsed.`);
    }
    return new ModelError('request', `The request to ${name} failed: ${quote(getErrorMessage(error), key())}`);
  }

  #stallAfter(ms: number): NodeJS.Timeout {
    const message = `${this.#provider.name} stalled: it sent nothing for ${ms / 1000} s. Raise UNTASKED_STALL_SECONDS to wait longer.`;
    return setTimeout(() => this.#ended.abort(new ModelError('transient', message)), ms);
  }

  #tooLarge(): ModelError {
    return new ModelError('request', `${this.#provider.name} sent a reply over the limit of ${MAX_REPLY_MB} MB.`);
  }
}

async function readErrorBody(received: ServerResponse): Promise<unknown> {
  let body = Buffer.alloc(0);
  try {
    for await (const piece of received.body) {
      body = Buffer.concat([body, piece]);
      if (body.length > KEPT_OPENING_BYTES) break;
    }
  } catch {
    // The status alone still tells the kind of fault.
  }
  return parseJson(body.toString()) ?? body.toString().replace(/<[^<>]*>/g, ' ');
}

/** Closes only this response, because the attempt may go on with another request. */
async function linger({ body, close }: ServerResponse): Promise<void> {
  const timer = setTimeout(close, LINGER_MS);
  try {
    while (!(await body.next()).done);
  } catch {
    // The reply has been read, so nothing is lost.
  }
  clearTimeout(timer);
}
