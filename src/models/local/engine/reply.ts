// Collects a reply as it is generated, and passes on its pieces.
import { randomBytes } from 'node:crypto';
import type { LlamaChatResponseChunk, LlamaChatResponseFunctionCallParamsChunk, LlamaTextJSON } from 'node-llama-cpp';
import type { ToolCall, ToolDefinition } from '../../../session/messages.js';
import type { Delta } from '../../model.js';
import { withoutSkipped } from './functions.js';

export class GrowingReply {
  text = '';
  reasoning = '';
  reasoningTokens = 0;
  /** The last may be unfinished. */
  readonly calls: ToolCall[] = [];
  /** One for each finished call. */
  readonly rawCalls: LlamaTextJSON[] = [];

  constructor(
    private readonly tools: readonly ToolDefinition[],
    private readonly onDelta: (delta: Delta) => void,
  ) {}

  readonly onResponseChunk = (chunk: LlamaChatResponseChunk): void => {
    const kind = chunk.segmentType === 'thought' ? 'reasoning' : 'text';
    if (kind === 'reasoning') this.reasoningTokens += chunk.tokens.length;
    // Formats put blank lines around a thought.
    const text = this[kind] ? chunk.text : chunk.text.trimStart();
    this[kind] += text;
    this.#emit(kind, text);
  };

  readonly onFunctionCallParamsChunk = (chunk: LlamaChatResponseFunctionCallParamsChunk): void => {
    // The grammar ends the arguments with blank lines.
    const text = chunk.paramsChunk.replace(/\n+$/, '');
    this.#currentCall(chunk.functionName).arguments += text;
    this.#emit('call-arguments', text);
  };

  readonly onFunctionCall = (call: { functionName: string; params: unknown; raw: LlamaTextJSON }): void => {
    const schema = this.tools.find(({ name }) => name === call.functionName)?.parameters;
    const written = withoutSkipped(call.params ?? {}, schema, schema?.$defs);
    this.#currentCall(call.functionName).arguments = JSON.stringify(written);
    this.rawCalls.push(call.raw);
  };

  #currentCall(name: string): ToolCall {
    const open = this.calls[this.rawCalls.length];
    if (open) return open;
    const call = { id: `call_${randomBytes(6).toString('hex')}`, name, arguments: '' };
    this.calls.push(call);
    this.#emit('call-name', name);
    return call;
  }

  #emit(kind: Delta['kind'], text: string): void {
    if (text) this.onDelta({ kind, text });
  }
}
