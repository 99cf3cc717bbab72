// Makes all HTTP requests to model servers and the hub. undici is slow to load, so this module is imported on the first
// request.
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { Agent, type Dispatcher, fetch, Pool, ProxyAgent, type RequestInit } from 'undici';
import type { Environment } from './model.js';
import { PieceQueue } from './piece-queue.js';
import { findProxy, findProxyProblem, type HttpProxy } from './proxies.js';
import type { RequestBody } from './request-body.js';

export interface ServerRequest {
  headers: Record<string, string>;
  body: RequestBody | undefined;
  proxy: HttpProxy | undefined;
  signal: AbortSignal;
  /** Called when the connection is open and the request is being written. */
  onSent(): void;
}

export interface ServerResponse {
  status: number;
  /** By lower-case name. */
  header(name: string): string | undefined;
  /** Unpacked, unless `unknownEncoding` is set. If the connection breaks, it fails only after all that had come. */
  body: AsyncGenerator<Uint8Array, void>;
  unknownEncoding: string | undefined;
  /** Drops the connection, if the response has not ended. */
  close(): void;
}

/** A model may think for longer than undici's 300 seconds, so callers keep their own time. TCP keep-alive is on. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(NO_TIMEOUTS);
/** A proxy gets as long to open a tunnel as a server gets to accept a connection. */
const clientFactory = (origin: URL, options: object): Pool => new Pool(origin, { ...options, headersTimeout: 10_000 });
const proxied = new Map<string, Dispatcher>();

/** undici's own unpacking is experimental, and says so on the screen. These give what they can of a cut stream. */
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const unbrotli = (): Transform => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
const UNPACKERS = new Map(Object.entries({ gzip: unzip, 'x-gzip': unzip, deflate: unzip, br: unbrotli }));

/** A request to a model server. Not by `fetch`, which refuses ports such as 6000, and costs a quarter more CPU a study. */
export function callServer(url: string, request: ServerRequest): Promise<ServerResponse> {
  const { origin, pathname, search } = new URL(url);
  const { body, proxy, signal } = request;
  const headers = {
    ...request.headers,
    'accept-encoding': 'gzip, br',
    ...(body && { 'content-length': String(body.bytes) }),
  };
  const options = { origin, path: pathname + search, method: body ? 'POST' : 'GET', headers };
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // undici's manual allows an iterable, though its types do not.
    const pieces = body?.pieces as Readable | undefined;
    getDispatcher(proxy).dispatch({ ...options, body: pieces }, handleResponse(request, resolve, reject));
  });
}

/** For downloads, which are redirected from host to host: each is reached through its own proxy, or none. */
export function fetchFollowing(url: string, init: RequestInit, env: Environment): Promise<Response> {
  const dispatcher = direct.compose(
    () => (options, handler) => getDispatcher(findProxy(options.origin ?? url, env)).dispatch(options, handler),
  );
  return fetch(url, { ...init, dispatcher }) as Promise<Response>;
}

function getDispatcher(proxy: HttpProxy | undefined): Dispatcher {
  if (!proxy) return direct;
  const uri = proxy.url();
  if (!uri) throw new Error(findProxyProblem(proxy));
  const agent = proxied.get(uri) ?? new ProxyAgent({ ...NO_TIMEOUTS, uri, clientFactory });
  proxied.set(uri, agent);
  return agent;
}

function handleResponse(
  { signal, onSent }: ServerRequest,
  resolve: (response: ServerResponse) => void,
  reject: (error: unknown) => void,
): Dispatcher.DispatchHandler {
  let connection: Dispatcher.DispatchController | undefined;
  let breakage: Error | undefined;
  const received = new PieceQueue(() => connection?.resume());
  const abort = (): void => {
    reject(signal.reason);
    connection?.abort(signal.reason);
  };
  const end = (): void => {
    signal.removeEventListener('abort', abort);
    connection = undefined;
    received.end();
  };
  const close = (): void => connection?.abort(new Error('The rest of the response is not needed.'));
  async function* read(unpacker: Transform | undefined): ServerResponse['body'] {
    try {
      yield* unpacker ? pipeline(received, unpacker, () => {}) : received;
    } finally {
      close();
    }
    if (breakage) throw breakage;
  }
  signal.addEventListener('abort', abort);
  return {
    onRequestStart(controller): void {
      connection = controller;
      // The request may have been withdrawn while it waited for its connection.
      if (signal.aborted) abort();
      else onSent();
    },
    onResponseStart(_, status, headers): void {
      if (status < 200) return;
      const header = (name: string): string | undefined => headers[name]?.toString();
      const encoding = header('content-encoding')?.toLowerCase() || 'identity';
      const unpacker = UNPACKERS.get(encoding)?.();
      const unknownEncoding = unpacker || encoding === 'identity' ? undefined : encoding;
      resolve({ status, header, body: read(unpacker), unknownEncoding, close });
    },
    onResponseData(controller, piece): void {
      if (!received.push(piece)) controller.pause();
    },
    onResponseEnd: end,
    onResponseError(_, error): void {
      reject(error);
      // It is thrown after what is still unread, which may be the end of a paid reply.
      breakage = error;
      end();
    },
  };
}
