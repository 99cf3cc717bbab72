import type { Attempt } from '../../attempt.js';
import { serviceFault } from '../../faults.js';
import { isBlank } from '../../history.js';
import { listInstructions, offersHosted, type Prompt } from '../../prompt.js';
import { splitThought, ThoughtSplitter } from '../../thought-tags.js';
import { isReported } from '../../usage.js';
import type { EventReader } from '../events.js';
import { readSources } from '../sources.js';
import { FULL_CONTEXT_STOP, type Stop, type WireReply, type WireTarget } from '../wire.js';
import { CallAssembler } from './calls.js';
import { type ChunkDelta, chunkSchema, type ReasoningDetail, readCharge, readSearches } from './chunk.js';
import type { NativeTurn } from './own.js';
import { SearchEvidence } from './searches.js';

const NATURAL_END = /^(stop|stop_sequence|tool_calls?|tool_use|function_call|end|end_turn|eos|eos_token|completed?)$/i;
const CAPPED = /^(length|max_tokens|max_output_tokens)$/i;
const REFUSED = /content_filter|refusal|safety|prohibited_content/i;
const FAILED = /error|abort|insufficient_system_resource/i;

/** Folds the chunks of one Chat Completions stream into a reply. */
export class ChunkReader implements EventReader {
  readonly #calls: CallAssembler;
  readonly #content: ThoughtSplitter;
  readonly #evidence: SearchEvidence | undefined;
  readonly #own: NativeTurn = {};
  #finishReasons: string[] = [];
  #refused = false;
  /** Whether the last chunk had the usage and nothing more to say. */
  #endsWithUsage = false;
  /** The reasoning that the server sent separately from the content. */
  #reasoning = '';

  constructor(
    private readonly prompt: Prompt,
    private readonly target: WireTarget,
    private readonly attempt: Attempt,
  ) {
    const emit: Attempt['emit'] = (kind, text) => attempt.emit(kind, text);
    this.#calls = new CallAssembler(emit);
    this.#content = new ThoughtSplitter(target.provider.dialect.thoughtTags, emit);
    this.#evidence = offersHosted(prompt, 'web_search') ? new SearchEvidence(emit) : undefined;
  }

  get isFinished(): boolean {
    return this.#finishReasons.length > 0;
  }

  read({ data }: { data: string }): boolean {
    if (data.startsWith('[DONE]')) return true;
    const chunk = chunkSchema.parse(JSON.parse(data));
    const choice = chunk.choices?.[0];
    this.attempt.meter.servedBy = chunk.model || this.attempt.meter.servedBy;
    const usage = chunk.usage ?? chunk.x_groq?.usage ?? choice?.usage;
    const charge = usage && readCharge(usage, this.target.provider.dialect);
    const cited = choice?.delta?.annotations?.map((annotation) => annotation.url_citation);
    this.#evidence?.add(cited ? readSources(cited) : [], usage && readSearches(usage));
    const error = chunk.error || choice?.error || chunk.x_groq?.error;
    if (charge && isReported(charge)) {
      // Some servers count in every chunk.
      const isInterim = Boolean(choice) && !(error || choice?.finish_reason || this.isFinished);
      // A search's fee depends on the engine that OpenRouter chose, so only its bill can tell.
      this.attempt.meter.charge({ ...charge, fees: this.#evidence?.searches ? null : 0, isInterim });
    }

    if (error) throw serviceFault(this.target.provider, error);
    if (choice?.delta) this.#apply(choice.delta);
    const { content, reasoning, reasoning_content, tool_calls } = choice?.delta ?? {};
    const saysMore = [content, reasoning, reasoning_content, tool_calls].some((part) => part?.length);
    if (charge || saysMore) this.#endsWithUsage = !saysMore && charge !== undefined && isReported(charge);
    if (choice?.finish_reason) this.#finish(choice.finish_reason, choice.native_finish_reason);
    return false;
  }

  reply(isDone: boolean): WireReply {
    this.#content.flush();
    const { raw } = this.#content;
    const { calls } = this.#calls;
    // Some gateways never give a reason. [DONE] alone proves nothing: others add it to a stream that broke off.
    const isWhole = isDone && this.#endsWithUsage && (raw !== '' || calls.length > 0);
    if (!this.isFinished && !isWhole) throw this.attempt.unfinished();
    const stop = this.#stop();
    const { thoughtTags: tags, returnsReasoning } = this.target.provider.dialect;
    const { text, reasoning: thought } = splitThought(raw, {
      tags,
      // Where reasoning is not sent back, a wrong guess would take the agent's own words out of its history.
      mayGuess: returnsReasoning && !this.#reasoning,
      prompt: listInstructions(this.prompt),
      goesOn: calls.length > 0 || stop.stop !== 'complete',
    });
    const reasoning = this.#reasoning + thought;
    const hostedCalls = this.#evidence?.calls() ?? [];
    return {
      text,
      reasoning: isBlank(reasoning) ? '' : reasoning,
      calls: calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments })),
      hostedCalls,
      own: {
        ...this.#own,
        ...(hostedCalls.length > 0 && { said: text }),
        ...(text !== raw && { tagged: raw }),
        ...(calls.some((call) => call.extra) && { callExtras: calls.map((call) => call.extra ?? null) }),
      },
      ...stop,
      endedEarly: !isDone,
    };
  }

  #apply(change: ChunkDelta): void {
    this.#addReasoning(change);
    this.#addContent(change);
    if (change.refusal) this.#refused = true;
    this.#content.add(change.refusal ?? '');
    if (change.extra_content?.google?.thought_signature) this.#own.extra = change.extra_content;
    for (const fragment of change.tool_calls ?? []) this.#calls.add(fragment);
  }

  /** A server may send the same reasoning in several fields at once. */
  #addReasoning(change: ChunkDelta): void {
    const field = change.reasoning_content ? 'reasoning_content' : 'reasoning';
    const piece = change[field];
    if (piece) this.#own.reasoning = { field, text: (this.#own.reasoning?.text ?? '') + piece };
    this.#reason(piece || change.reasoning_text || change.thinking);
    for (const detail of change.reasoning_details ?? []) {
      this.#own.details ??= [];
      mergeDetail(this.#own.details, detail);
      if (!this.#own.reasoning) this.#reason(detail.text ?? detail.summary);
    }
  }

  #reason(piece: string | undefined): void {
    this.#reasoning += piece ?? '';
    this.attempt.emit('reasoning', piece);
  }

  #addContent({ content, extra_content }: ChunkDelta): void {
    if (typeof content === 'string') {
      const isUntaggedThought = extra_content?.google?.thought && !this.#content.isInside && !/^\s*</.test(content);
      if (isUntaggedThought) this.#reason(content);
      else this.#content.add(content);
      return;
    }
    for (const part of content ?? []) {
      for (const thought of part.thinking ?? []) this.#reason(thought.text);
      this.#content.add(part.text ?? '');
    }
  }

  #finish(reason: string, upstreamReason = ''): void {
    if (FAILED.test(reason)) throw serviceFault(this.target.provider, `the reply ended with "${reason}"`);
    this.#finishReasons = [...new Set([...this.#finishReasons, reason])];
    // OpenRouter can report "tool_calls" for a reply that its upstream cut off.
    const isHidden = NATURAL_END.test(reason) && (CAPPED.test(upstreamReason) || REFUSED.test(upstreamReason));
    if (isHidden) this.#finishReasons.push(upstreamReason);
    if (FULL_CONTEXT_STOP.test(upstreamReason)) this.#finishReasons.unshift(upstreamReason);
  }

  /** The worst of the reasons given counts, and one that is not known is not taken for a natural end. */
  #stop(): Stop {
    const refusal = this.#finishReasons.find((reason) => REFUSED.test(reason));
    if (refusal || this.#refused) return { stop: 'refusal', stopDetail: refusal ?? 'refusal' };
    const { max_tokens = Number.POSITIVE_INFINITY } = this.target.spec;
    const isAtCap = !this.isFinished && (this.attempt.meter.charges.at(-1)?.usage?.output ?? 0) >= max_tokens;
    const cut = isAtCap ? 'length' : this.#finishReasons.find((reason) => !NATURAL_END.test(reason));
    return cut ? { stop: 'cut-off', stopDetail: cut } : { stop: 'complete', stopDetail: this.#finishReasons[0] ?? '' };
  }
}

/** A signature covers a whole block, and arrives alone after the block's fragments. */
function mergeDetail(details: ReasoningDetail[], fragment: ReasoningDetail): void {
  const last = details.at(-1);
  const field = fragment.type === 'reasoning.summary' ? 'summary' : 'text';
  const continuesLast =
    last !== undefined &&
    last.type === fragment.type &&
    (fragment.type === 'reasoning.text' || fragment.type === 'reasoning.summary') &&
    (fragment.index ?? last.index) === (last.index ?? fragment.index) &&
    !(last.signature && (fragment[field] || fragment.signature));
  if (!continuesLast) {
    details.push(fragment);
    return;
  }
  const whole = (last[field] ?? '') + (fragment[field] ?? '');
  const given = Object.entries(fragment).filter(([, value]) => value !== undefined && value !== null && value !== '');
  Object.assign(last, Object.fromEntries(given), { [field]: whole });
}
