// Sends one request to a Chat Completions server, and detects a history that the server silently truncated.
import { createHash } from 'node:crypto';
import OpenAI from 'openai';
import { rememberPerObject } from '../../../text/remembering.js';
import type { Attempt } from '../../attempt.js';
import { contextFault } from '../../faults.js';
import type { Prompt } from '../../prompt.js';
import type { Provider } from '../../providers.js';
import { readEvents } from '../events.js';
import { ANY_ATTEMPT, sdkOptions, sendThrough, type WireReply, type WireTarget } from '../wire.js';
import { ChunkReader } from './reader.js';
import { buildRequest } from './request.js';

/** No real context is smaller than this. Smaller token counts may be placeholders from a proxy, and are not checked. */
const SMALLEST_CONTEXT = 1024;

const getClient = rememberPerObject((provider: Provider) => new OpenAI(sdkOptions(provider, ANY_ATTEMPT)));

export async function ask(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<WireReply> {
  const { provider } = target;
  const { cacheKeyHeader, overflowsSilently, mayTruncate } = provider.dialect;
  // A session's name may hold characters that a header cannot.
  if (cacheKeyHeader) attempt.headers[cacheKeyHeader] = createHash('sha256').update(prompt.cacheKey).digest('hex');
  await send(prompt, target, attempt);
  const reader = new ChunkReader(prompt, target, attempt);
  const reply = reader.reply(await readEvents(attempt, reader));

  const { input: tokens = 0, output } = attempt.meter.charges.at(-1)?.usage ?? {};
  if (tokens <= SMALLEST_CONTEXT) return reply;
  const isEmpty = !reply.text && !reply.reasoning && reply.calls.length === 0;
  if ((overflowsSilently || reply.stopDetail === 'length') && isEmpty && output === 0) {
    throw contextFault(provider, `had no room for a reply after ${tokens} tokens of history`);
  }
  // A word is at least one token.
  if (mayTruncate && tokens < countWords(prompt)) {
    throw contextFault(provider, `shortened the history to fit its context: it read only ${tokens} tokens`);
  }
  return reply;
}

/** A function of its own, so that the request is not kept in memory while the reply streams. */
function send(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<Response> {
  const { completions } = getClient(target.provider).chat;
  return completions.create(buildRequest(prompt, target), sendThrough(attempt)).asResponse();
}

/** Counts only what every template shows: some leave out a turn's text or its calls when it has both. */
function countWords({ system, turns }: Prompt): number {
  const texts = turns.flatMap((turn) =>
    turn.role === 'user' || turn.calls.length === 0 ? turn.text : turn.calls.map(({ result }) => result.text),
  );
  return [system, ...texts].reduce((sum, text) => sum + (text.match(/\S+/g)?.length ?? 0), 0);
}
