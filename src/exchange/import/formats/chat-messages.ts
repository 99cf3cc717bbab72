// Messages as OpenAI's Chat Completions takes them.
import * as z from 'zod';
import type { ToolCall } from '../../../session/messages.js';
import {
  allCalls,
  contentSchema,
  optionalContentSchema,
  reasoningBeside,
  resultText,
  spokenIn,
  toolsSchema,
} from '../content.js';
import { answerOf, type Conversation, type Entry, joined, modelNamed, writtenArguments } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { stampSchema, stepStampSchema } from '../stamp.js';
import { type Listing, type LogFormat, listFormat } from './format.js';

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool', 'function'] as const;
const id = z.union([z.string(), z.number().transform(String)]).nullish();
const functionSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });

const assistantSchema = z.object({
  content: optionalContentSchema,
  refusal: z.string().nullish(),
  tool_calls: z.array(z.object({ id, function: functionSchema })).nullish(),
  function_call: functionSchema.nullish(),
  untasked: stepStampSchema.optional(),
});

const resultSchema = z.object({
  content: z.unknown().transform(resultText),
  tool_call_id: id,
  name: z.string().nullish(),
  is_error: z.boolean().nullish(),
});

const wrapperSchema = z.object({
  model: z.string().nullish(),
  system: optionalContentSchema,
  tools: toolsSchema,
  untasked: stampSchema.optional(),
});

function readAnswer(node: JsonNode): Entry {
  if (!['content', 'tool_calls', 'function_call', 'refusal'].some((key) => node.has(key))) {
    throw node.error('the message has neither content nor calls');
  }
  const { content, refusal, tool_calls, function_call, untasked } = node.parse(assistantSchema);
  const listed = [...(tool_calls ?? []), ...(function_call ? [{ id: '', function: function_call }] : [])].map(
    (call): ToolCall => ({
      id: call.id ?? '',
      name: call.function.name,
      arguments: writtenArguments(call.function.arguments),
    }),
  );
  return answerOf({
    ...spokenIn(content),
    text: joined([content.text, refusal ?? '']),
    reasoning: content.reasoning || reasoningBeside(node.value),
    calls: allCalls(listed, content),
    stopDetail: refusal ? 'refusal' : '',
    ...untasked,
  });
}

export function readMessage(node: JsonNode): Entry[] {
  const { role } = node.parse(z.object({ role: z.enum(ROLES, `expected one of ${ROLES.join(', ')}`) }));
  if (role === 'assistant') return [readAnswer(node)];
  if (role === 'tool' || role === 'function') {
    const { content, tool_call_id, name, is_error } = node.parse(resultSchema);
    // Some keep several results in one message, each a part with its own call's id.
    const { results = [] } = (!tool_call_id && contentSchema.safeParse(node.field('content').value).data) || {};
    if (results.length > 0) return results;
    return [{ role: 'tool', callId: tool_call_id ?? '', name: name ?? '', text: content, isError: is_error ?? false }];
  }
  const { text, results } = node.field('content').parse(contentSchema);
  if (results.length > 0 && text === '') return results;
  return [...results, { role: role === 'user' ? 'user' : 'system', text }];
}

function readMessageList({ label, items, wrapper }: Listing): Conversation {
  const { model, system, tools, untasked } = wrapper?.parse(wrapperSchema) ?? {};
  return {
    from: 'messages',
    label,
    identity: model ?? null,
    model: modelNamed(model),
    prompt: system?.text || undefined,
    tools,
    stamp: untasked,
    entries: items.flatMap(readMessage),
    notes: [],
  };
}

const lists = listFormat(['messages', 'conversations', 'conversation'], (node) => node.has('role'), readMessageList);

export const chatMessages: LogFormat = {
  ...lists,
  // An exported session may have no message yet.
  fits: (record) => lists.fits(record) || Array.isArray(record.field('messages').value),
};
