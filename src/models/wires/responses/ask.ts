import OpenAI from 'openai';
import type { Attempt } from '../../attempt.js';
import type { Prompt } from '../../prompt.js';
import { readEvents } from '../events.js';
import { sdkOptions, type Target, type WireReply } from '../wire.js';
import { ResponseReader } from './reader.js';
import { requestOf } from './request.js';

export async function ask(prompt: Prompt, target: Target, attempt: Attempt): Promise<WireReply> {
  const client = new OpenAI(sdkOptions(target.provider, attempt));
  const reader = new ResponseReader(target.provider, attempt, prompt.toolChoice !== 'none');
  const response = await client.responses.create(requestOf(prompt, target)).asResponse();
  await readEvents(response, reader);
  return reader.reply();
}
