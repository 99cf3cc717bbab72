import * as z from 'zod';
import { parseArguments, type ToolCall } from '../../../session/messages.js';
import { UNNAMED_CATEGORY } from '../../../session/safety-block.js';
import type { Attempt } from '../../attempt.js';
import { serviceFault } from '../../faults.js';
import { lenient, maybeCount, maybeText, parseJson } from '../../lenient.js';
import type { Provider } from '../../providers.js';
import { buildUsage } from '../../usage.js';
import type { EventReader } from '../events.js';
import { SEARCH_FEE } from '../fees.js';
import { type Block, blockSchema, isCall, isHostedCall } from './blocks.js';

/** A request that is blocked before any output is billed only in these categories. */
const BILLED_BLOCKS = ['bio', 'frontier_llm', 'reasoning_extraction'];

const countsSchema = z.object({
  input_tokens: maybeCount,
  output_tokens: maybeCount,
  cache_read_input_tokens: maybeCount,
  cache_creation_input_tokens: maybeCount,
  cache_creation: lenient(z.object({ ephemeral_1h_input_tokens: maybeCount })),
  output_tokens_details: lenient(z.object({ thinking_tokens: maybeCount })),
  server_tool_use: lenient(z.object({ web_search_requests: maybeCount })),
});
type Counts = z.infer<typeof countsSchema>;

const deltaSchema = z.object({
  text: maybeText,
  thinking: maybeText,
  signature: maybeText,
  partial_json: maybeText,
  citation: lenient(z.unknown()),
  stop_reason: maybeText,
  stop_details: lenient(z.object({ category: maybeText, explanation: maybeText })),
  container: lenient(z.object({ id: z.string() })),
});
type EventDelta = z.infer<typeof deltaSchema>;

const eventSchema = z.object({
  type: z.string(),
  index: maybeCount,
  message: lenient(z.object({ model: maybeText, usage: lenient(countsSchema) })),
  content_block: blockSchema.optional(),
  delta: deltaSchema.optional(),
  usage: lenient(countsSchema),
});

export interface StreamedMessage {
  blocks: Block[];
  calls: ToolCall[];
  hostedCalls: ToolCall[];
  stopReason: string;
  /** The category and explanation of a refusal. */
  stopNotes: string[];
  container: string | undefined;
  endedEarly: boolean;
}

/** `json` is a call's input as the model wrote it: the SDK's own accumulator would pass off a cut-off one as whole. */
interface PartialBlock {
  block: Block;
  json: string;
}

/** Folds the events of one Messages stream into a message. */
export class MessageReader implements EventReader {
  readonly #partials = new Map<number, PartialBlock>();
  #counts: Counts = {};
  #hasFinalCount = false;
  #ending: EventDelta | undefined;

  constructor(
    private readonly provider: Provider,
    private readonly attempt: Attempt,
  ) {}

  /** A paused turn has more to come, and what this part of it used must be known first. */
  get isFinished(): boolean {
    return this.#ending !== undefined && (this.#ending.stop_reason !== 'pause_turn' || this.#hasFinalCount);
  }

  read({ event, data }: { event?: string; data: string }): boolean {
    if (event === 'ping') return false;
    if (event === 'error') throw serviceFault(this.provider, parseJson(data) ?? data);
    const { type, index = 0, message, content_block, delta, usage } = eventSchema.parse(JSON.parse(data));
    if (type === 'error') throw serviceFault(this.provider, JSON.parse(data));
    this.attempt.meter.servedBy = message?.model || this.attempt.meter.servedBy;
    this.#hasFinalCount ||= usage?.output_tokens !== undefined;
    this.#count(usage ?? message?.usage);
    if (type === 'message_start') this.attempt.noteRead();
    if (type === 'content_block_start' && content_block) this.#start(index, content_block);
    if (type === 'content_block_delta' && delta) this.#extend(index, delta);
    if (type === 'message_delta' && delta?.stop_reason) this.#ending = delta;
    return type === 'message_stop';
  }

  /** Counts are cumulative, and a later event may leave some out. */
  #count(counts: Counts | undefined): void {
    if (!counts) return;
    const given = Object.entries(counts).filter(([, value]) => value !== undefined);
    this.#counts = { ...this.#counts, ...Object.fromEntries(given) };
    const {
      input_tokens: fresh,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
    } = this.#counts;
    const usage = buildUsage({
      input: fresh === undefined ? undefined : fresh + (cacheRead ?? 0) + (cacheWrite ?? 0),
      output: this.#counts.output_tokens,
      reasoning: this.#counts.output_tokens_details?.thinking_tokens,
      cacheRead,
      cacheWrite,
      cacheWriteLong: this.#counts.cache_creation?.ephemeral_1h_input_tokens,
    });
    this.attempt.meter.charge({ usage, fees: this.#searches() * SEARCH_FEE, isInterim: !this.#hasFinalCount });
  }

  /** A search that failed is not billed, and has no list of results. */
  #searches(): number {
    const isFound = ({ block }: PartialBlock): boolean =>
      block.type === 'web_search_tool_result' && Array.isArray(block.content);
    return this.#counts.server_tool_use?.web_search_requests ?? [...this.#partials.values()].filter(isFound).length;
  }

  #start(index: number, block: Block): void {
    this.#partials.set(index, { block, json: '' });
    this.attempt.emit('reasoning', block.thinking);
    this.attempt.emit('text', block.text);
    if (isCall(block) || isHostedCall(block)) this.attempt.emit('call-name', block.name);
  }

  #extend(index: number, { text, thinking, signature, partial_json, citation }: EventDelta): void {
    const partial = this.#partials.get(index);
    if (!partial) throw new SyntaxError('A delta came for a block that never started.');
    const { block } = partial;
    if (text) block.text = (block.text ?? '') + text;
    if (thinking) block.thinking = (block.thinking ?? '') + thinking;
    if (signature) block.signature = (block.signature ?? '') + signature;
    if (citation) block.citations = [...(Array.isArray(block.citations) ? block.citations : []), citation];
    partial.json += partial_json ?? '';
    this.attempt.emit('text', text);
    this.attempt.emit('reasoning', thinking);
    this.attempt.emit('call-arguments', partial_json);
  }

  message(isDone: boolean): StreamedMessage {
    if (!this.#ending?.stop_reason || !(isDone || this.isFinished)) throw this.attempt.unfinished();
    // The opening event's count of output is a placeholder.
    if (isDone && !this.#hasFinalCount) this.attempt.meter.charge({ usage: null });
    const { stop_reason, stop_details, container } = this.#ending;
    const partials = [...this.#partials.values()];
    const isBlockedAtOnce = stop_reason === 'refusal' && stop_details && partials.length === 0;
    if (isBlockedAtOnce && !BILLED_BLOCKS.includes(stop_details.category ?? '')) {
      this.attempt.meter.charge({ usage: this.attempt.meter.charges.at(-1)?.usage ?? null, billed: 0 });
    }
    return {
      blocks: partials.map(({ block, json }) => (json ? { ...block, input: parseArguments(json) ?? {} } : block)),
      calls: partials.filter(({ block }) => isCall(block)).map(readCall),
      hostedCalls: partials.filter(({ block }) => isHostedCall(block)).map(readCall),
      stopReason: stop_reason,
      stopNotes:
        stop_reason === 'refusal'
          ? [stop_details?.category ?? UNNAMED_CATEGORY, stop_details?.explanation ?? []].flat()
          : [],
      container: container?.id,
      endedEarly: !isDone,
    };
  }
}

const wholeSchema = z.looseObject({ content: z.array(z.unknown()), usage: z.unknown().optional() });

/** A message that was not streamed, read as the events that would have brought it. */
export function readWholeMessage(body: unknown, provider: Provider, attempt: Attempt): StreamedMessage {
  const { content, usage, ...message } = wholeSchema.parse(body);
  const reader = new MessageReader(provider, attempt);
  const events = [
    { type: 'message_start', message },
    ...content.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
    { type: 'message_delta', delta: message, usage },
  ];
  for (const event of events) reader.read({ data: JSON.stringify(event) });
  return reader.message(true);
}

function readCall({ block, json }: PartialBlock): ToolCall {
  return { id: block.id ?? '', name: block.name ?? '', arguments: json || JSON.stringify(block.input ?? {}) };
}
