// A GGUF model of a few hundred kilobytes that says what it is told to. Its one layer is all zeros, so the next token
// depends only on the last. llama.cpp runs it like any other, and it needs no download.
import { readFileSync } from 'node:fs';
import { value, writeGguf } from './gguf.js';
import type { Tensor } from './safetensors.js';

export const END = '<|im_end|>';
const CONTROL = ['<|im_start|>', END];
const TOKEN_TYPE = { normal: 1, control: 3, whole: 4 };
const TEMPLATE = readFileSync(new URL('tools.jinja', import.meta.url), 'utf8');
const WIDTH = 288;
const INNER = 32;

/** For each token, the tokens that may follow, best first. A token is one character or any longer text. */
export type Chain = Record<string, string[]>;

/** Every prompt in ChatML ends with a line break, so a reply starts with what follows that. */
export function saying(...tokens: string[]): Chain {
  return Object.fromEntries(tokens.map((token, index) => [tokens[index - 1] ?? '\n', [token]]));
}

/** After a token that is not in the chain, all are equally likely. */
export async function writeChainModel(
  file: string,
  chain: Chain,
  contextLength = 2048,
  template = TEMPLATE,
): Promise<void> {
  const mentioned = Object.entries(chain).flat(2);
  const words = [...new Set(mentioned)].filter((token) => token.length > 1 && !CONTROL.includes(token));
  const vocabulary = [...byteTokens(), ...CONTROL, ...words];
  const idOf = (token: string) => (token.length === 1 ? token.charCodeAt(0) : vocabulary.indexOf(token));
  const typeOf = (token: string) =>
    token.length === 1 ? TOKEN_TYPE.normal : CONTROL.includes(token) ? TOKEN_TYPE.control : TOKEN_TYPE.whole;

  const input = new Float32Array(vocabulary.length * WIDTH);
  for (const id of vocabulary.keys()) input[id * WIDTH + id] = 1;
  const output = new Float32Array(vocabulary.length * WIDTH);
  for (const [token, followers] of Object.entries(chain)) {
    for (const [rank, follower] of followers.entries()) output[idOf(follower) * WIDTH + idOf(token)] = 10 - 2 * rank;
  }

  const metadata = {
    'general.architecture': value.string('qwen3'),
    'qwen3.block_count': value.uint32(1),
    'qwen3.context_length': value.uint32(contextLength),
    'qwen3.embedding_length': value.uint32(WIDTH),
    'qwen3.feed_forward_length': value.uint32(INNER),
    'qwen3.attention.head_count': value.uint32(1),
    'qwen3.attention.head_count_kv': value.uint32(1),
    'qwen3.attention.key_length': value.uint32(INNER),
    'qwen3.attention.value_length': value.uint32(INNER),
    'qwen3.attention.layer_norm_rms_epsilon': value.float32(1e-6),
    'tokenizer.chat_template': value.string(template),
    'tokenizer.ggml.model': value.string('gpt2'),
    'tokenizer.ggml.pre': value.string('qwen2'),
    'tokenizer.ggml.tokens': value.strings(vocabulary),
    'tokenizer.ggml.token_type': value.naturalInt32s(vocabulary.map(typeOf)),
    // The list may not be empty. No text holds two zero bytes.
    'tokenizer.ggml.merges': value.strings([`${vocabulary[0]} ${vocabulary[0]}`]),
    'tokenizer.ggml.bos_token_id': value.uint32(idOf('<|im_start|>')),
    'tokenizer.ggml.eos_token_id': value.uint32(idOf(END)),
    'tokenizer.ggml.add_bos_token': value.bool(false),
  };
  await writeGguf(file, metadata, [
    tensor('token_embd', [vocabulary.length, WIDTH], input),
    tensor('output', [vocabulary.length, WIDTH], output),
    tensor('output_norm', [WIDTH], new Float32Array(WIDTH).fill(1)),
    ...['attn_norm', 'ffn_norm'].map((name) => tensor(`blk.0.${name}`, [WIDTH])),
    ...['attn_q_norm', 'attn_k_norm'].map((name) => tensor(`blk.0.${name}`, [INNER])),
    ...['attn_q', 'attn_k', 'attn_v', 'ffn_gate', 'ffn_up'].map((name) => tensor(`blk.0.${name}`, [INNER, WIDTH])),
    ...['attn_output', 'ffn_down'].map((name) => tensor(`blk.0.${name}`, [WIDTH, INNER])),
  ]);
}

function tensor(name: string, shape: number[], numbers = new Float32Array(shape.reduce((a, b) => a * b))): Tensor {
  return { name: `${name}.weight`, type: 'F32', shape, data: Buffer.from(numbers.buffer) };
}

/** GPT-2's spelling of the bytes: one that does not print takes the next character from U+0100. */
function byteTokens(): string[] {
  let next = 256;
  const prints = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(prints(byte) ? byte : next++));
}
