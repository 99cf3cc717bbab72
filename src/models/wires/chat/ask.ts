import OpenAI from 'openai';
import type { Attempt } from '../../attempt.js';
import { contextFault } from '../../faults.js';
import { offersHosted, type Prompt } from '../../prompt.js';
import { readEvents } from '../events.js';
import { sdkOptions, type Target, type WireReply } from '../wire.js';
import { ChunkReader } from './reader.js';
import { requestOf } from './request.js';
import { checkCount, SMALLEST_CONTEXT } from './truncation.js';

export async function ask(prompt: Prompt, target: Target, attempt: Attempt): Promise<WireReply> {
  const { provider } = target;
  const client = new OpenAI(sdkOptions(provider, attempt));
  const response = await client.chat.completions.create(requestOf(prompt, target)).asResponse();
  const reader = new ChunkReader(prompt, target, attempt);
  const reply = reader.reply(await readEvents(response, reader));

  const { input: tokens, output } = attempt.charges.at(-1)?.usage ?? {};
  const hadNoRoom = provider.dialect.overflowsSilently || reply.stopDetail === 'length';
  const isEmpty = !reply.text && !reply.reasoning && reply.calls.length === 0;
  if (hadNoRoom && isEmpty && output === 0 && (tokens ?? 0) > SMALLEST_CONTEXT) {
    throw contextFault(provider, `had no room for a reply after ${tokens} tokens of history`);
  }
  if (provider.dialect.truncationFix === undefined || tokens === undefined) return reply;
  const { reading, isShort } = checkCount(prompt, tokens, [attempt.servedBy, reader.route].join(' '));
  if (isShort) throw contextFault(provider, `shortened the history to fit its context: it read only ${tokens} tokens`);
  // Search results count as input once and are then gone, so the next count may rightly be lower.
  return offersHosted(prompt, 'web_search') ? reply : { ...reply, own: { ...reply.own, reading } };
}
