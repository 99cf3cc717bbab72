// Sends requests to Anthropic's Messages API.
import Anthropic from '@anthropic-ai/sdk';
import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { rememberPerObject } from '../../../text/remembering.js';
import type { Attempt } from '../../attempt.js';
import { claudeTraits } from '../../families.js';
import type { Prompt } from '../../prompt.js';
import type { Provider } from '../../providers.js';
import { readEvents } from '../events.js';
import { ANY_ATTEMPT, type Stop, sdkOptions, sendThrough, type WireReply, type WireTarget } from '../wire.js';
import { isReadable, type NativeTurn } from './blocks.js';
import { buildConversation, type Conversation } from './conversation.js';
import { dropUnpairedBlocks, listHostedCalls } from './hosted.js';
import { MessageReader, readWholeMessage, type StreamedMessage } from './reader.js';
import { buildRequest, type MessagesRequest } from './request.js';

/** A turn that is still paused after so many requests counts as cut off. */
const MAX_REQUESTS = 10;
const NATURAL_ENDS = ['end_turn', 'tool_use', 'stop_sequence'];

export function createClient(provider: Provider, attempt: Pick<Attempt, 'fetch'>): Anthropic {
  return new Anthropic({ ...sdkOptions(provider, attempt), streamIdleTimeout: null, openTelemetry: false });
}

const getClient = rememberPerObject((provider: Provider) => createClient(provider, ANY_ATTEMPT));

export function buildUnstreamedRequest(prompt: Prompt, target: WireTarget): object {
  const conversation = buildConversation(prompt, claudeTraits(target.model)?.bindsThinking ?? false);
  return { ...buildRequest(prompt, conversation, target), stream: undefined };
}

export async function renew(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<void> {
  const body = { ...buildUnstreamedRequest(prompt, target), max_tokens: 0 };
  const response = await createClient(target.provider, attempt).post('/v1/messages', { body }).asResponse();
  readWholeMessage(await response.json(), target.provider, attempt);
}

export async function ask(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<WireReply> {
  const { sent, ...conversation } = send(prompt, target, attempt, []);
  let last = await readMessage(sent, target.provider, attempt);
  const parts = [last];
  while (last.stopReason === 'pause_turn' && parts.length < MAX_REQUESTS) {
    last = await readMessage(send(prompt, target, attempt, parts).sent, target.provider, attempt);
    parts.push(last);
  }

  const stop = readStop(last);
  const blocks = parts.flatMap((part) => part.blocks);
  const calls = parts.flatMap((part) => part.calls);
  const mayWait = stop.stop === 'complete' && calls.length > 0;
  const resumed = conversation.waiting.map(({ id = '', name = '', input }) => ({
    id,
    name,
    arguments: JSON.stringify(input ?? {}),
  }));
  const own: NativeTurn = {
    blocks: dropUnpairedBlocks(blocks, conversation.waiting, () => mayWait),
    prefix: conversation.fingerprint,
  };
  return {
    text: attempt.text,
    reasoning: attempt.reasoning,
    calls,
    hostedCalls: [
      ...listHostedCalls(resumed, blocks, false),
      ...listHostedCalls(
        parts.flatMap((part) => part.hostedCalls),
        blocks,
        mayWait,
      ),
    ],
    own,
    ...stop,
    endedEarly: last.endedEarly,
  };
}

/** A function of its own, so that the request is not kept in memory while the reply streams. */
function send(
  prompt: Prompt,
  target: WireTarget,
  attempt: Attempt,
  paused: readonly StreamedMessage[],
): Pick<Conversation, 'waiting' | 'fingerprint'> & { sent: Promise<unknown> } {
  const conversation = buildConversation(prompt, claudeTraits(target.model)?.bindsThinking ?? false);
  const body = buildContinuation(buildRequest(prompt, conversation, target), paused);
  const client = getClient(target.provider);
  // `messages.create` sends the same, but warns about older models on the console whatever the log level.
  const sent = client.post('/v1/messages', { body, stream: true, ...sendThrough(attempt) }).asResponse();
  return { sent, waiting: conversation.waiting, fingerprint: conversation.fingerprint };
}

async function readMessage(sent: Promise<unknown>, provider: Provider, attempt: Attempt): Promise<StreamedMessage> {
  await sent;
  const reader = new MessageReader(provider, attempt);
  return reader.message(await readEvents(attempt, reader));
}

/** A paused turn goes on when it is sent back as the last message. */
function buildContinuation(request: MessagesRequest, parts: readonly StreamedMessage[]): MessagesRequest {
  const content: object[] = parts.flatMap((part) => part.blocks).filter(isReadable);
  if (content.length === 0) return request;
  return {
    ...request,
    messages: [...request.messages, { role: 'assistant', content: content as ContentBlockParam[] }],
    container: parts.findLast((part) => part.container)?.container,
  };
}

export function readStop({ stopReason, stopNotes }: StreamedMessage): Stop {
  const stopDetail = [stopReason, ...stopNotes].join(': ');
  if (stopReason === 'refusal') return { stop: 'refusal', stopDetail };
  return { stop: NATURAL_ENDS.includes(stopReason) ? 'complete' : 'cut-off', stopDetail };
}
