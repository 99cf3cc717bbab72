// A loopback server that plays every provider, and refuses what the real one is known to refuse.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { chat } from './chat.js';
import { errorReply, jsonReply } from './errors.js';
import { listingOf } from './listing.js';
import { messages } from './messages.js';
import { play, sendRaw } from './play.js';
import { responses } from './responses.js';
import { demand } from './rules.js';
import type { StandInReply, StandInRequest, WireName, WireServer } from './types.js';

export type { Fault, HostedUse, SeenMessage, StandInReply, StandInRequest } from './types.js';

export type Respond = (request: StandInRequest) => StandInReply | Promise<StandInReply>;

export interface StandIn {
  /** `${url}/NAME/v1` is also an endpoint for any other name, and takes any key. */
  url: string;
  /** The base URL and key of every built-in provider. */
  env: Record<string, string>;
  /** The completion requests that reached `respond`. */
  requests: StandInRequest[];
  /** Why each of the others was answered with a 400. An error thrown by `respond` lands here too. */
  refusals: string[];
  /** How many connections it has accepted. */
  connections(): number;
  close(): Promise<void>;
}

const HOSTED = ['openai', 'anthropic', 'openrouter', 'gemini', 'xai'];
const PROVIDERS = [...HOSTED, 'ollama', 'llamacpp', 'lmstudio', 'vllm'];
const WIRES: Record<WireName, WireServer> = { responses, messages, chat };

export async function startStandIn({ respond }: { respond: Respond }): Promise<StandIn> {
  const requests: StandInRequest[] = [];
  const refusals: string[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(incoming.url ?? '', 'http://127.0.0.1');
    const [, provider = '', path = ''] = /^\/([^/]+)\/v1\/(.*)$/.exec(pathname) ?? [];
    try {
      const json = await readText(incoming);
      const key = incoming.headers.authorization?.replace('Bearer ', '') ?? incoming.headers['x-api-key']?.toString();
      const needsKey = HOSTED.includes(provider) && !(provider === 'openrouter' && path === 'models');
      if (needsKey && key !== keyOf(provider)) return sendRaw(response, errorReply('bad-key', provider, key));
      demand(provider !== 'anthropic' || incoming.headers['anthropic-version'], 'anthropic-version is required');
      if (path === 'models')
        return sendRaw(response, jsonReply(200, listingOf(provider, searchParams.get('after_id'))));
      if (path === 'key') return sendRaw(response, jsonReply(200, { data: { limit: null } }));

      const wire = wireAt(provider, path);
      if (!wire) return sendRaw(response, errorReply({ status: 404, message: 'No such route.' }, provider));
      const request = readRequest(json, provider, wire, incoming);
      requests.push(request);
      await play(await respond(request), request, WIRES[wire], response);
    } catch (error) {
      if (response.destroyed) return;
      const message = error instanceof Error ? error.message : String(error);
      refusals.push(message);
      if (response.headersSent) response.destroy();
      else sendRaw(response, errorReply({ status: 400, message }, provider));
    }
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, serve).listen(0, '127.0.0.1');
  let connections = 0;
  server.on('connection', () => connections++);
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: Object.fromEntries(PROVIDERS.flatMap((provider) => variablesOf(provider, url))),
    requests,
    refusals,
    connections: () => connections,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function wireAt(provider: string, path: string): WireName | undefined {
  if (provider === 'anthropic') return path === 'messages' ? 'messages' : undefined;
  if (provider === 'openai' && path === 'responses') return 'responses';
  return path === 'chat/completions' ? 'chat' : undefined;
}

function readRequest(json: string, provider: string, wire: WireName, { headers }: IncomingMessage): StandInRequest {
  const body = JSON.parse(json, /\\ud[89a-f]/i.test(json) ? refuseLoneSurrogates : undefined);
  demand(body.model, 'model is required');
  demand(body.stream === true, 'The stand-in only streams');
  return { provider, wire, model: body.model, ...WIRES[wire].read(body, provider), body, headers };
}

function refuseLoneSurrogates(field: string, value: unknown): unknown {
  demand(!/\p{Cs}/u.test(typeof value === 'string' ? value : field), 'The body is not valid JSON: lone surrogate');
  return value;
}

function variablesOf(provider: string, url: string): [string, string][] {
  const prefix = provider.toUpperCase();
  return [
    [`${prefix}_BASE_URL`, provider === 'anthropic' ? `${url}/${provider}` : `${url}/${provider}/v1`],
    [`${prefix}_API_KEY`, keyOf(provider)],
  ];
}

function keyOf(provider: string): string {
  return `sk-${provider}-0f4c9d27b1e8`;
}
