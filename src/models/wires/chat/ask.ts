import OpenAI from 'openai';
import type { Attempt } from '../../attempt.js';
import { contextFault } from '../../faults.js';
import { offersHosted, type Prompt } from '../../prompt.js';
import { readEvents } from '../events.js';
import { sdkOptions, type Target, type WireReply } from '../wire.js';
import { ChunkReader } from './reader.js';
import { requestOf } from './request.js';
import { checkCount } from './truncation.js';

export async function ask(prompt: Prompt, target: Target, attempt: Attempt): Promise<WireReply> {
  const { provider } = target;
  const client = new OpenAI(sdkOptions(provider, attempt));
  const response = await client.chat.completions.create(requestOf(prompt, target)).asResponse();
  const maySearch = offersHosted(prompt, 'web_search');
  const reader = new ChunkReader(provider, attempt, maySearch);
  const reply = reader.reply(await readEvents(response, reader));

  const tokens = attempt.charges[0]?.usage?.input;
  if (provider.dialect.truncationFix === undefined || tokens === undefined) return reply;
  const { reading, isShort } = checkCount(prompt, tokens, [attempt.servedBy, reader.route].join(' '));
  if (isShort) throw contextFault(provider, `shortened the history to fit its context: it read only ${tokens} tokens`);
  // Search results count as input once and are then gone, so the next count may rightly be lower.
  return maySearch ? reply : { ...reply, own: { ...reply.own, reading } };
}
