// Sends requests to OpenAI's Responses API.
import OpenAI from 'openai';
import { rememberPerObject } from '../../../text/remembering.js';
import type { Attempt } from '../../attempt.js';
import type { Prompt } from '../../prompt.js';
import type { Provider } from '../../providers.js';
import { readEvents } from '../events.js';
import { ANY_ATTEMPT, sdkOptions, sendThrough, type WireReply, type WireTarget } from '../wire.js';
import { ResponseReader, readWholeResponse } from './reader.js';
import { buildRequest } from './request.js';

/** The smallest output limit that is allowed, in case a proxy ignores `prewarm`. */
const FEWEST_TOKENS = 16;

const getClient = rememberPerObject((provider: Provider) => new OpenAI(sdkOptions(provider, ANY_ATTEMPT)));

export async function renew(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<void> {
  const request = buildRequest(prompt, target);
  const prompt_cache_options = { ...request.prompt_cache_options, prewarm: true };
  const body = { ...request, stream: false, max_output_tokens: FEWEST_TOKENS, prompt_cache_options } as const;
  const response = await new OpenAI(sdkOptions(target.provider, attempt)).responses.create(body).asResponse();
  readWholeResponse(await response.json(), target.provider, attempt);
}

export async function ask(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<WireReply> {
  const reader = new ResponseReader(target.provider, attempt, prompt.toolChoice !== 'none', target.spec.max_tokens);
  await send(prompt, target, attempt);
  await readEvents(attempt, reader);
  return reader.reply();
}

/** A function of its own, so that the request is not kept in memory while the reply streams. */
function send(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<Response> {
  return getClient(target.provider).responses.create(buildRequest(prompt, target), sendThrough(attempt)).asResponse();
}
