// A message's content, which every format gives as text or as a list of parts.
import * as z from 'zod';
import { type HostedCall, isRecord, type ToolCall } from '../../session/messages.js';
import { type Result, writtenArguments } from './conversation.js';

export interface Content {
  text: string;
  reasoning: string;
  calls: ToolCall[];
  hostedCalls: HostedCall[];
  results: Result[];
}

type Part = Record<string, unknown>;

const MEDIA = /image|audio|video|file|document/;
const wordsIn = (value: unknown): string => (typeof value === 'string' ? value : '');
export const joined = (texts: readonly string[]): string => texts.filter((text) => text !== '').join('\n\n');

/** Encrypted reasoning has no words to keep. */
function reasoningIn(part: unknown): string {
  if (Array.isArray(part)) return joined(part.map(reasoningIn));
  if (!isRecord(part)) return wordsIn(part);
  const words = part.reasoning ?? part.thinking ?? part.reasoningText ?? part.reasoning_content ?? part.text;
  return (part.redacted ? '' : reasoningIn(words)) || reasoningIn(part.summary);
}

/** The fields in which a message may hold its reasoning. A server may fill several with the same words. */
const REASONING_FIELDS = [
  'reasoning_content',
  'reasoning',
  'thinking',
  'reasoning_text',
  'reasoning_details',
  'thinking_blocks',
];

export function reasoningBeside(message: unknown): string {
  return (isRecord(message) && REASONING_FIELDS.map((field) => reasoningIn(message[field])).find(Boolean)) || '';
}

/** Bedrock's parts have no type, but one field that is named for their kind. Gemini marks a thought with a flag. */
function typed(part: Part): Part {
  const { type, reasoningContent, toolUse, toolResult } = part;
  if (type !== undefined) return part;
  if (reasoningContent || part.thought === true) return { type: 'reasoning', reasoning: reasoningContent ?? part.text };
  if (isRecord(toolUse)) return { ...toolUse, type: 'tool_use', id: toolUse.toolUseId };
  if (isRecord(toolResult)) {
    const { toolUseId, status, content } = toolResult;
    const parts = [content ?? []].flat().map((each) => (isRecord(each) ? { type: 'text', ...typed(each) } : each));
    return { type: 'tool_result', tool_use_id: toolUseId, is_error: status === 'error', content: parts };
  }
  if ('json' in part) return { text: JSON.stringify(part.json) };
  if ('cachePoint' in part) return { text: '' };
  const medium = Object.keys(part).find((field) => MEDIA.test(field));
  return medium && !('text' in part) ? { type: medium } : part;
}

function readPart(part: Part): Partial<Content> {
  const type = wordsIn(part.type);
  if (/reasoning|thinking/.test(type)) return { reasoning: reasoningIn(part) };
  if (/^(|(input_|output_)?text|refusal)$/.test(type) && typeof (part.text ?? part.refusal) === 'string') {
    return { text: wordsIn(part.text ?? part.refusal) };
  }
  if (/^(tool_use|tool_call|function_call)$/.test(type)) {
    const call = { name: wordsIn(part.name), arguments: writtenArguments(part.input ?? part.args ?? part.arguments) };
    if (!part.tool_type) return { calls: [{ id: wordsIn(part.call_id ?? part.id), ...call }] };
    return {
      hostedCalls: [{ ...call, error: wordsIn(part.error) || undefined }],
      text: part.result ? `[result of ${call.name}, which the service ran]\n${writtenArguments(part.result)}` : '',
    };
  }
  if (type === 'tool_result') {
    const result = {
      callId: wordsIn(part.tool_use_id),
      text: resultText(part.content),
      isError: part.is_error === true,
    };
    return { results: [{ role: 'tool', ...result }] };
  }
  // A part of an unknown kind may hold words, so it is kept whole.
  return { text: MEDIA.test(type) ? `[non-text part: ${type}]` : `[non-text part: ${JSON.stringify(part)}]` };
}

function readContent(content: string | (string | Part)[] | null | undefined): Content {
  const parts = [content ?? []]
    .flat()
    .map((part) => (typeof part === 'string' ? { text: part } : readPart(typed(part))));
  const all = <T>(pick: (part: Partial<Content>) => T | T[]): T[] => parts.flatMap(pick);
  return {
    text: joined(all((part) => part.text ?? '')),
    reasoning: joined(all((part) => part.reasoning ?? '')),
    calls: all((part) => part.calls ?? []),
    hostedCalls: all((part) => part.hostedCalls ?? []),
    results: all((part) => part.results ?? []),
  };
}

const partsSchema = z.union([z.string(), z.array(z.union([z.string(), z.record(z.string(), z.unknown())])), z.null()], {
  error: 'expected text or a list of parts',
});

export const contentSchema = partsSchema.transform(readContent);
export const optionalContentSchema = partsSchema.optional().transform(readContent);

/** A tool may return any JSON. */
export function resultText(content: unknown): string {
  const isParts = Array.isArray(content) && content.every((part) => isRecord(part) && typeof part.type === 'string');
  return isParts ? readContent(content).text : writtenArguments(content ?? '');
}

/** A call may be both a part of the content and listed beside it. */
export function allCalls(listed: readonly ToolCall[], { calls }: Content): ToolCall[] {
  return [...listed, ...calls.filter(({ id }) => !listed.some((call) => call.id === id))];
}

export function spokenIn({ text, reasoning, hostedCalls }: Content): Pick<Content, 'text' | 'reasoning'> & {
  hostedCalls?: HostedCall[];
} {
  return { text, reasoning, ...(hostedCalls.length > 0 && { hostedCalls }) };
}
