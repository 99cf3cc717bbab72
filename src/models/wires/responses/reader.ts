import * as z from 'zod';
import type { ToolCall } from '../../../session/messages.js';
import type { Attempt } from '../../attempt.js';
import { serviceFault } from '../../faults.js';
import { lenient, maybeCount, maybeText } from '../../lenient.js';
import type { Provider } from '../../providers.js';
import { buildUsage } from '../../usage.js';
import type { EventReader } from '../events.js';
import type { Stop, WireReply } from '../wire.js';
import { listHostedCalls, readHostedArguments, readHostedName, withoutResults } from './hosted.js';
import { getText, type Item, isCall, isHostedCall, itemSchema } from './items.js';
import { computeFees, toolUsageSchema } from './tool-usage.js';

const responseSchema = toolUsageSchema.extend({
  model: maybeText,
  input_transformations: lenient(z.array(z.object({ type: maybeText, reason: maybeText }))),
  status: maybeText,
  output: lenient(z.array(itemSchema)),
  error: lenient(z.unknown()),
  incomplete_details: lenient(z.object({ reason: maybeText })),
  usage: lenient(
    z.object({
      input_tokens: maybeCount,
      output_tokens: maybeCount,
      input_tokens_details: lenient(z.object({ cached_tokens: maybeCount, cache_write_tokens: maybeCount })),
      output_tokens_details: lenient(z.object({ reasoning_tokens: maybeCount })),
    }),
  ),
});
type ResponseState = z.infer<typeof responseSchema>;

const eventSchema = z.object({
  type: maybeText,
  error: lenient(z.unknown()),
  output_index: maybeCount,
  item_id: maybeText,
  delta: maybeText,
  item: itemSchema.optional(),
  response: responseSchema.optional(),
});
type ResponseEvent = z.infer<typeof eventSchema>;

const PARAGRAPH = '\n\n';

/** Why OpenAI kept earlier reasoning from the model. It also does so at the end of a turn, which is as designed. */
const WITHHELD_BECAUSE: Readonly<Record<string, string>> = {
  organization_mismatch: "it was written under another organization's key",
  end_user_mismatch: 'it was written for another end user',
  model_mismatch: 'another model wrote it',
  prefix_mismatch: 'the history before it has changed',
};

/** Folds the events of one Responses stream into a reply. */
export class ResponseReader implements EventReader {
  readonly #items = new Map<number, Item>();
  readonly #finished = new Set<number>();
  #refused = false;
  #ending: { response: ResponseState | undefined; isComplete: boolean } | undefined;

  constructor(
    private readonly provider: Provider,
    private readonly attempt: Attempt,
    private readonly mayCall: boolean,
    private readonly maxTokens?: number,
  ) {}

  /** Only the final event says that no more items follow, unless the last one is known to be the answer. */
  get isFinished(): boolean {
    const last = [...this.#items.values()].at(-1);
    const isAnswer = last?.type === 'message' && (last.phase ? last.phase === 'final_answer' : !this.mayCall);
    return isAnswer && last.status !== 'incomplete' && this.#finished.size === this.#items.size;
  }

  read({ data }: { data: string }): boolean {
    if (data.startsWith('[DONE]')) return true;
    const raw: unknown = JSON.parse(data);
    const event = eventSchema.parse(raw);
    const { type, error, delta, item, response } = event;
    if (response) this.#note(response);
    if (error) throw serviceFault(this.provider, error);
    switch (type) {
      case 'response.refusal.delta':
        this.#refused = true;
        this.attempt.emit('text', delta);
        break;
      case 'response.output_text.delta':
        this.attempt.emit('text', delta);
        break;
      case 'response.reasoning_summary_part.added':
        if (this.attempt.reasoning) this.attempt.emit('reasoning', PARAGRAPH);
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        this.attempt.emit('reasoning', delta);
        break;
      case 'response.function_call_arguments.delta':
        this.#addArguments(this.#findIndex(event), delta ?? '');
        break;
      case 'response.output_item.added':
        this.attempt.noteRead();
        if (item) this.#keep(event.output_index ?? this.#items.size, item);
        break;
      case 'response.output_item.done':
        if (item) this.#finish(this.#findIndex(event), item);
        break;
      case 'error':
        throw serviceFault(this.provider, raw);
      case 'response.failed':
        throw serviceFault(this.provider, response?.error ?? 'the response failed');
      case 'response.completed':
      case 'response.incomplete':
        this.#ending = { response, isComplete: type === 'response.completed' && response?.status !== 'incomplete' };
    }
    return this.#ending !== undefined;
  }

  /** llama-server does not number its items, and a call has only its `call_id` there. */
  #findIndex({ output_index, item_id, item }: ResponseEvent): number {
    if (output_index !== undefined) return output_index;
    const open = [...this.#items].filter(([index]) => !this.#finished.has(index));
    const ids = [item_id, item?.id, item?.call_id].filter(Boolean);
    const found =
      open.find(([, { id, call_id }]) => ids.includes(id) || ids.includes(call_id)) ??
      open.findLast(([, { type }]) => type === (item?.type ?? 'function_call'));
    return found?.[0] ?? this.#items.size;
  }

  #note(response: ResponseState): void {
    const { model, usage, output } = response;
    this.attempt.meter.servedBy = model || this.attempt.meter.servedBy;
    if (!usage) return;
    const counts = {
      input: usage.input_tokens,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details?.reasoning_tokens,
      cacheRead: usage.input_tokens_details?.cached_tokens,
      cacheWrite: usage.input_tokens_details?.cache_write_tokens,
    };
    const fees = computeFees(response, output?.length ? output : [...this.#items.values()]);
    this.attempt.meter.charge({ usage: buildUsage(counts), fees });
  }

  #keep(index: number, item: Item): void {
    const known = this.#items.get(index);
    this.#items.set(index, item);
    if (!known && isHostedCall(item)) this.attempt.emit('call-name', readHostedName(item));
    if (!isCall(item)) return;
    if (!known) this.attempt.emit('call-name', item.name);
    if (!known?.arguments) this.attempt.emit('call-arguments', item.arguments);
  }

  #finish(index: number, item: Item): void {
    this.#keep(index, item);
    if (isHostedCall(item)) this.attempt.emit('call-arguments', readHostedArguments(item));
    this.#finished.add(index);
  }

  #addArguments(index: number, piece: string): void {
    const item = this.#items.get(index);
    if (item) item.arguments = (item.arguments ?? '') + piece;
    this.attempt.emit('call-arguments', piece);
  }

  reply(): WireReply {
    if (!this.#ending && !this.isFinished) throw this.attempt.unfinished();
    const { response, isComplete = true } = this.#ending ?? {};
    const finishedCalls = [...this.#finished].flatMap((index) => this.#items.get(index)?.call_id ?? []);
    response?.output?.forEach((item, index) => {
      if (!this.#finished.has(index) && !finishedCalls.includes(item.call_id ?? '')) this.#finish(index, item);
    });
    const items = [...this.#items].sort(([a], [b]) => a - b).map(([, item]) => item);
    const messages = items.filter((item) => item.type === 'message');
    const finalText = messages.map(getText).join('');
    // Some proxies send whole items and no deltas.
    if (!this.attempt.reasoning) this.attempt.emit('reasoning', joinSummaries(items));
    if (finalText.startsWith(this.attempt.text)) this.attempt.emit('text', finalText.slice(this.attempt.text.length));

    const { text, reasoning } = this.attempt;
    this.#refused ||= messages.some((message) => message.content?.some((part) => part.refusal));
    return {
      text,
      reasoning,
      calls: items.filter(isCall).map(readCall),
      hostedCalls: listHostedCalls(items),
      // Items that lack some of the text would send back less than the model said.
      own: finalText === text ? items.map(withoutResults) : undefined,
      ...this.#stop(isComplete, response?.incomplete_details?.reason),
      notice: describeWithheld(response, this.provider),
      endedEarly: !this.#ending,
    };
  }

  #stop(isComplete: boolean, reason = 'incomplete'): Stop {
    if (this.#refused) return { stop: 'refusal', stopDetail: 'refusal' };
    // llama-server and Ollama say "completed" also for a reply that ran into its cap.
    const isAtCap = this.maxTokens !== undefined && this.#ending?.response?.usage?.output_tokens === this.maxTokens;
    if (isComplete && isAtCap) return { stop: 'cut-off', stopDetail: 'max_output_tokens' };
    if (isComplete) return { stop: 'complete', stopDetail: 'completed' };
    return { stop: reason === 'content_filter' ? 'refusal' : 'cut-off', stopDetail: reason };
  }
}

/** A response that was not streamed, read as the event that would have closed it. */
export function readWholeResponse(response: unknown, provider: Provider, attempt: Attempt): WireReply {
  const reader = new ResponseReader(provider, attempt, false);
  const type = responseSchema.parse(response).status === 'failed' ? 'response.failed' : 'response.completed';
  reader.read({ data: JSON.stringify({ type, response }) });
  return reader.reply();
}

function describeWithheld(response: ResponseState | undefined, { name }: Provider): string | undefined {
  const reasons = (response?.input_transformations ?? [])
    .filter(({ type, reason }) => type === 'reasoning' && reason !== 'turn_boundary')
    .map(({ reason = '' }) => (Object.hasOwn(WITHHELD_BECAUSE, reason) ? WITHHELD_BECAUSE[reason] : 'of a new rule'));
  if (reasons.length === 0) return undefined;
  return `${name} withheld some earlier reasoning from the model, because ${[...new Set(reasons)].join(' and ')}.`;
}

function joinSummaries(items: readonly Item[]): string {
  return items.flatMap((item) => item.summary?.flatMap((part) => part.text || []) ?? []).join(PARAGRAPH);
}

function readCall(item: Item): ToolCall {
  return { id: item.call_id ?? '', name: item.name ?? '', arguments: item.arguments ?? '' };
}
