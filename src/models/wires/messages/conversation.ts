// Converts a prompt to the form that the Messages API takes.
import { createHash } from 'node:crypto';
import type { ContentBlockParam, MessageParam } from '@anthropic-ai/sdk/resources/messages';
import type { AnsweredCall, AssistantTurn, Turn } from '../../history.js';
import type { Prompt } from '../../prompt.js';
import { type Block, isCall, isReadable, isThinking, type NativeTurn, ownSchema } from './blocks.js';
import { dropUnpairedBlocks, findOpenCalls } from './hosted.js';

export interface Conversation {
  messages: MessageParam[];
  /** Of the system prompt, the tools and all the messages. */
  fingerprint: string;
  /** False in the middle of a round of tool calls that did not start with thinking. */
  mayThink: boolean;
  /** Hosted calls of the last turn, which the service runs before it answers. */
  waiting: Block[];
}

/** Messages of one role in a row stay apart: the service merges them, and merging here would change the prefix. */
export function buildConversation({ system, tools, turns }: Prompt, bindsThinking: boolean): Conversation {
  const messages: MessageParam[] = [];
  const hash = createHash('sha256').update(JSON.stringify([system, tools.map(toolIdentity)]));
  const fingerprint = (): string => hash.copy().digest('base64url');
  const add = (role: 'user' | 'assistant', content: object[]): void => {
    if (content.length === 0) return;
    messages.push({ role, content: content as ContentBlockParam[] });
    hash.update(JSON.stringify(messages.at(-1)));
  };

  let roundStart: Block | undefined;
  let waiting: Block[] = [];
  for (const [position, turn] of turns.entries()) {
    if (turn.role === 'user') {
      add('user', [{ type: 'text', text: turn.text }]);
      continue;
    }
    const own = findOwn(turn);
    const sendable = own && {
      ...own,
      blocks: dropUnpairedBlocks(own.blocks, waiting, (call) => isAnswered(call, turns[position + 1], tools)),
    };
    const blocks = sendable
      ? ownBlocks(sendable, turn, bindsThinking ? fingerprint() : undefined)
      : portableBlocks(turn);
    waiting = findOpenCalls(blocks);
    add('assistant', blocks);
    add('user', turn.calls.map(resultBlock));
    if (blocks.length > 0) roundStart = turn.calls.length > 0 ? (roundStart ?? blocks[0]) : undefined;
  }
  return {
    messages,
    fingerprint: fingerprint(),
    mayThink: roundStart === undefined || isThinking(roundStart),
    waiting,
  };
}

function toolIdentity({ name, description, parameters, hosted }: Prompt['tools'][number]): unknown[] {
  return hosted ? [name] : [name, description, parameters];
}

function findOwn(turn: AssistantTurn): NativeTurn | undefined {
  const own = ownSchema.safeParse(turn.own).data;
  return own?.blocks.filter(isCall).length === turn.calls.length ? own : undefined;
}

/** Whether a waiting call has its result in the next turn, or will get it now. A user message in between ends it. */
function isAnswered(call: Block, next: Turn | undefined, tools: Prompt['tools']): boolean {
  if (!next) return tools.some((tool) => tool.hosted && tool.name === call.name);
  return next.role === 'assistant' && Boolean(findOwn(next)?.blocks.some((block) => block.tool_use_id === call.id));
}

/** Thinking that is bound to another prefix, as after a summary, would fail the whole request, so it is left out. */
function ownBlocks(own: NativeTurn, turn: AssistantTurn, boundTo: string | undefined): Block[] {
  const keepsThinking = boundTo === undefined || boundTo === own.prefix;
  const calls = turn.calls.map(callBlock);
  const blocks = own.blocks
    .filter((block) => isReadable(block) && (keepsThinking || !isThinking(block)))
    .map((block) => (isCall(block) ? { ...block, ...calls.shift() } : block));
  // A message may not end in thinking.
  return blocks.slice(0, blocks.findLastIndex((block) => !isThinking(block)) + 1);
}

function portableBlocks({ text, calls }: AssistantTurn): Block[] {
  return [...(text ? [{ type: 'text', text }] : []), ...calls.map(callBlock)];
}

function callBlock(call: AnsweredCall): Block {
  return { type: 'tool_use', id: call.id, name: call.name, input: JSON.parse(call.arguments) };
}

function resultBlock({ id, result }: AnsweredCall): ContentBlockParam {
  return { type: 'tool_result', tool_use_id: id, content: result.text, ...(result.isError && { is_error: true }) };
}
