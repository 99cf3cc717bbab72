import * as z from 'zod';
import type { ToolCall } from '../../../session/messages.js';
import type { Attempt } from '../../attempt.js';
import { isBlank } from '../../history.js';
import { maybeCount, maybeText } from '../../lenient.js';
import { ModelError } from '../../model.js';
import { listInstructions, type Prompt } from '../../prompt.js';
import { splitThought, ThoughtSplitter } from '../../thought-tags.js';
import { buildUsage } from '../../usage.js';
import type { NativeTurn } from '../chat/own.js';
import type { Stop, WireReply, WireTarget } from '../wire.js';

const callSchema = z.object({ id: maybeText, function: z.object({ name: z.string(), arguments: z.unknown() }) });

/** Compiled, because it reads every token. */
const chunkSchema = z.compile(
  z.object({
    model: maybeText,
    message: z.object({ content: maybeText, thinking: maybeText, tool_calls: z.array(callSchema).nullish() }).nullish(),
    done: z.boolean(),
    done_reason: maybeText,
    prompt_eval_count: maybeCount,
    eval_count: maybeCount,
  }),
);
type Chunk = z.infer<typeof chunkSchema>;

/** Ollama closes the stream, with no final chunk, once a token has come about this often in a row. */
const MOST_REPEATS = 30;
/** The most tokens that a template's marks take in a reply, such as those around the thinking. */
const MOST_MARK_TOKENS = 12;

/** Folds the chunks of one stream into a reply. */
export class ChatReader {
  readonly #content: ThoughtSplitter;
  readonly #calls: ToolCall[] = [];
  #thinking = '';
  #final: Chunk | undefined;
  #shownTokens = 0;
  #run = { piece: '', length: 0 };

  constructor(
    private readonly prompt: Prompt,
    private readonly target: WireTarget,
    private readonly attempt: Attempt,
  ) {
    this.#content = new ThoughtSplitter(target.provider.dialect.thoughtTags, (kind, text) => attempt.emit(kind, text));
  }

  read(raw: unknown): void {
    const chunk = chunkSchema.parse(raw);
    const { content = '', thinking = '', tool_calls: calls } = chunk.message ?? {};
    this.attempt.meter.servedBy = chunk.model || this.attempt.meter.servedBy;
    this.#thinking += thinking;
    this.attempt.emit('reasoning', thinking);
    this.#content.add(content);
    this.#count(thinking + content);
    for (const { id = '', function: called } of calls ?? []) {
      const call = { id, name: called.name, arguments: JSON.stringify(called.arguments ?? {}) };
      this.#calls.push(call);
      this.attempt.emit('call-name', call.name);
      this.attempt.emit('call-arguments', call.arguments);
    }
    if (!chunk.done) return;
    this.#final = chunk;
    this.attempt.meter.charge({ usage: buildUsage({ input: chunk.prompt_eval_count, output: chunk.eval_count ?? 0 }) });
  }

  reply(): WireReply {
    this.#content.flush();
    const { raw } = this.#content;
    const stop = this.#stop();
    const { text, reasoning: thought } = splitThought(raw, {
      tags: this.target.provider.dialect.thoughtTags,
      mayGuess: !this.#thinking,
      prompt: listInstructions(this.prompt),
      goesOn: this.#calls.length > 0 || stop.stop !== 'complete',
    });
    const reasoning = this.#thinking + thought;
    const own: NativeTurn = {
      ...(this.#thinking && { reasoning: { field: 'reasoning', text: this.#thinking } }),
      ...(text !== raw && { tagged: raw }),
    };
    const said = { text, reasoning: isBlank(reasoning) ? '' : reasoning, calls: this.#calls, own };
    const { spec, loaded } = this.target;
    if (stop.stop !== 'complete' || !this.#lostOutput()) return { ...said, ...stop, notice: loaded?.notice };
    return {
      ...said,
      // The model did not choose to say nothing.
      ...(isBlank(text) ? { stop: 'cut-off', stopDetail: 'output lost' } : stop),
      notice: `${spec.id} generated more tokens than Ollama returned, so output was lost. Ollama discards a call that is malformed or names an unknown tool.`,
    };
  }

  /** A chunk is one token, except that a character outside ASCII may take a token for each of its bytes. */
  #count(piece: string): void {
    if (!piece) return;
    const words = piece.trim().split(/\s+/).length;
    this.#shownTokens += words + Buffer.byteLength(piece) - [...piece].length;
    this.#run = { piece: piece.trim(), length: piece.trim() === this.#run.piece ? this.#run.length + 1 : 1 };
  }

  /** Ollama holds back all that follows the opening of a call, and never sends it unless it can read the call. */
  #lostOutput(): boolean {
    const mayHoldBack = this.target.loaded !== undefined && this.prompt.tools.length > 0 && this.#calls.length === 0;
    return mayHoldBack && (this.#final?.eval_count ?? 0) > this.#shownTokens + MOST_MARK_TOKENS;
  }

  #stop(): Stop {
    if (!this.#final) {
      if (this.#run.length >= MOST_REPEATS) return { stop: 'cut-off', stopDetail: 'repeated token' };
      throw new ModelError('transient', `${this.target.provider.name} ended the stream before the reply was finished.`);
    }
    const { done_reason: reason = '', prompt_eval_count: read = 0, eval_count: written = 0 } = this.#final;
    if (reason === 'stop') return { stop: 'complete', stopDetail: reason };
    // Ollama says "length" both at the cap and at the end of the context.
    const { context = Infinity, maxTokens } = this.target.loaded ?? {};
    const isFull = reason === 'length' && (maxTokens ? written < maxTokens : read + written >= context);
    return { stop: 'cut-off', stopDetail: isFull ? 'context_length' : reason };
  }
}
