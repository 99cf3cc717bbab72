// Turns a SmolLM3 checkpoint into a GGUF file, so that serving it needs no Python.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { value, writeGguf } from './gguf.js';
import { readSafetensors, type Tensor } from './safetensors.js';

const WEIGHTS = ['model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'];
export const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'chat_template.jinja', ...WEIGHTS];

interface Config {
  bos_token_id: number;
  eos_token_id: number;
  hidden_size: number;
  intermediate_size: number;
  max_position_embeddings: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  num_key_value_heads: number;
  rms_norm_eps: number;
  rope_theta: number;
}

interface Tokenizer {
  added_tokens: { id: number; content: string; special: boolean }[];
  model: { vocab: Record<string, number>; merges: [string, string][] };
}

const TOKEN_TYPE = { normal: 1, control: 3, added: 4 };

/** The output layer shares the embedding's weights, so it has no tensor of its own. */
const GGUF_NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  post_attention_layernorm: 'ffn_norm',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

export async function convertSmolLm(checkpoint: string, file: string): Promise<void> {
  const readJson = async (name: string) => JSON.parse(await readFile(join(checkpoint, name), 'utf8'));
  const config: Config = await readJson('config.json');
  const metadata = {
    ...describeArchitecture(config),
    ...describeTokenizer(config, await readJson('tokenizer.json')),
    'tokenizer.chat_template': value.string(await readFile(join(checkpoint, 'chat_template.jinja'), 'utf8')),
  };
  const tensors = (await Promise.all(WEIGHTS.map((name) => readSafetensors(join(checkpoint, name))))).flat();
  await writeGguf(
    file,
    metadata,
    tensors.map((tensor) => convertTensor(tensor, config)),
  );
}

function describeArchitecture(config: Config): Record<string, Buffer> {
  return {
    'general.architecture': value.string('smollm3'),
    'smollm3.block_count': value.uint32(config.num_hidden_layers),
    'smollm3.context_length': value.uint32(config.max_position_embeddings),
    'smollm3.embedding_length': value.uint32(config.hidden_size),
    'smollm3.feed_forward_length': value.uint32(config.intermediate_size),
    'smollm3.attention.head_count': value.uint32(config.num_attention_heads),
    'smollm3.attention.head_count_kv': value.uint32(config.num_key_value_heads),
    'smollm3.attention.layer_norm_rms_epsilon': value.float32(config.rms_norm_eps),
    'smollm3.rope.freq_base': value.float32(config.rope_theta),
  };
}

function describeTokenizer(config: Config, { model, added_tokens: added }: Tokenizer): Record<string, Buffer> {
  const plain = Object.entries(model.vocab).map(([content, id]) => ({ id, content, type: TOKEN_TYPE.normal }));
  const marked = added.map((token) => ({ ...token, type: token.special ? TOKEN_TYPE.control : TOKEN_TYPE.added }));
  const vocabulary = [...plain, ...marked].sort((a, b) => a.id - b.id);
  return {
    'tokenizer.ggml.model': value.string('gpt2'),
    'tokenizer.ggml.pre': value.string('llama-bpe'),
    'tokenizer.ggml.tokens': value.strings(vocabulary.map(({ content }) => content)),
    'tokenizer.ggml.token_type': value.naturalInt32s(vocabulary.map(({ type }) => type)),
    'tokenizer.ggml.merges': value.strings(model.merges.map((pair) => pair.join(' '))),
    'tokenizer.ggml.bos_token_id': value.uint32(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': value.uint32(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': value.bool(false),
  };
}

function convertTensor(tensor: Tensor, config: Config): Tensor {
  const [, layer, part = ''] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(tensor.name) ?? [];
  if (!GGUF_NAMES[part]) throw new Error(`${tensor.name} is not a tensor of SmolLM3.`);
  const renamed = { ...tensor, name: `${layer ? `blk.${layer}.` : ''}${GGUF_NAMES[part]}.weight` };
  if (part === 'q_proj' || part === 'k_proj') {
    return interleaveHeads(renamed, config.hidden_size / config.num_attention_heads);
  }
  return tensor.shape.length === 1 ? widen(renamed) : renamed;
}

/** Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows. */
function interleaveHeads(tensor: Tensor, headRows: number): Tensor {
  const [rows = 0] = tensor.shape;
  const rowBytes = tensor.data.length / rows;
  const reordered = Array.from({ length: rows }, (_, row) => {
    const inHead = row % headRows;
    const source = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headRows / 2);
    return tensor.data.subarray(source * rowBytes, (source + 1) * rowBytes);
  });
  return { ...tensor, data: Buffer.concat(reordered) };
}

/** llama.cpp wants norm weights as F32, of which BF16 is the upper half. */
function widen(tensor: Tensor): Tensor {
  const data = Buffer.alloc(tensor.data.length * 2);
  for (let at = 0; at < tensor.data.length; at += 2) tensor.data.copy(data, at * 2 + 2, at, at + 2);
  return { ...tensor, type: 'F32', data };
}
