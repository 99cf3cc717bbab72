// Messages as OpenAI's Chat Completions takes them.
import * as z from 'zod';
import type { ToolCall, ToolDefinition } from '../../session/messages.js';
import {
  allCalls,
  contentSchema,
  joined,
  optionalContentSchema,
  reasoningBeside,
  resultText,
  spokenIn,
} from './content.js';
import { answerOf, type Conversation, type Entry, modelNamed, writtenArguments } from './conversation.js';
import type { Datum } from './datum.js';
import { stampSchema, stepStampSchema } from './stamp.js';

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

export const toolSchema = z
  .object({
    name: z.string(),
    description: z.string().nullish(),
    parameters: z.record(z.string(), z.unknown()).nullish(),
  })
  .transform(
    ({ name, description, parameters }): ToolDefinition => ({
      name,
      description: description ?? '',
      parameters: { type: 'object', properties: {}, ...parameters },
    }),
  );

const wrapperSchema = z.object({
  model: z.string().nullish(),
  system: optionalContentSchema,
  // Tools in any other form count as not recorded.
  tools: z
    .array(z.object({ function: toolSchema }).transform((tool) => tool.function))
    .optional()
    .catch(undefined),
  untasked: stampSchema.optional(),
});

function readAnswer(datum: Datum): Entry {
  if (!['content', 'tool_calls', 'function_call', 'refusal'].some((key) => datum.has(key))) {
    throw datum.error('the message has neither content nor calls');
  }
  const { content, refusal, tool_calls, function_call, untasked } = datum.parse(assistantSchema);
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
    reasoning: content.reasoning || reasoningBeside(datum.value),
    calls: allCalls(listed, content),
    stopDetail: refusal ? 'refusal' : '',
    ...untasked,
  });
}

function readMessage(datum: Datum): Entry[] {
  const { role } = datum.parse(z.object({ role: z.enum(ROLES, `expected one of ${ROLES.join(', ')}`) }));
  if (role === 'assistant') return [readAnswer(datum)];
  if (role === 'tool' || role === 'function') {
    const { content, tool_call_id, name, is_error } = datum.parse(resultSchema);
    return [{ role: 'tool', callId: tool_call_id ?? '', name: name ?? '', text: content, isError: is_error ?? false }];
  }
  const { text, results } = datum.field('content').parse(contentSchema);
  if (results.length > 0 && text === '') return results;
  return [...results, { role: role === 'user' ? 'user' : 'system', text }];
}

/** `wrapper` is the object whose `messages` these are, if there is one. */
export function readMessageList(messages: readonly Datum[], label: string, wrapper?: Datum): Conversation {
  const { model, system, tools, untasked } = wrapper?.parse(wrapperSchema) ?? {};
  return {
    from: 'messages',
    label,
    identity: model ?? null,
    model: modelNamed(model),
    prompt: system?.text || undefined,
    tools,
    stamp: untasked,
    entries: messages.flatMap(readMessage),
    notes: [],
  };
}
