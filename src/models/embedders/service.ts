// Embeddings from Ollama, or from an OpenAI-style endpoint.
import OpenAI from 'openai';
import * as z from 'zod';
import { Attempt } from '../attempt.js';
import { serviceFault } from '../faults.js';
import { lenient, maybeCount, parseJson } from '../lenient.js';
import { failWith } from '../meter.js';
import { ModelError } from '../model.js';
import type { Pricer } from '../prices.js';
import type { Provider } from '../providers.js';
import { buildUsage, type Charge, estimateTokens, totalUsage } from '../usage.js';
import { openClient } from '../wires/ollama/client.js';
import { sdkOptions } from '../wires/wire.js';
import type { Embedder } from './embedder.js';
import { meanDirection, type WeightedVector } from './embedder.js';

/**
 * A token is at least a byte, so OpenAI's 8,192 and Gemini's 2,048 always hold a piece. The smallest models of Ollama
 * and LM Studio read 256 tokens, and LM Studio may silently cut a longer text.
 */
const PIECE_BYTES: Readonly<Record<string, number>> = { openai: 8000, ollama: 750, lmstudio: 750 };
const USUAL_PIECE_BYTES = 2000;
const LEAST_PIECE_BYTES = 100;
const TOO_LONG = /too (long|large) to process|input.{0,40}too (long|large)|(less|fewer) than \d+ tokens/i;

const answerSchema = z.object({
  data: z.tuple([z.object({ embedding: z.array(z.number()).min(1) })]),
  usage: lenient(z.object({ prompt_tokens: maybeCount, cost: lenient(z.number().nonnegative()) })),
});

/** `price` is USD per million tokens, or null when unknown. */
export function openServiceEmbedder(provider: Provider, model: string, price: number | null): Embedder {
  const costOf: Pricer = (charges) => costAt(price, charges);
  return {
    async embed(text, signal, onAbort) {
      const attempt = new Attempt(provider, { signal, onDelta() {} });
      const done: WeightedVector[] = [];

      async function embedPieces(whole: string, maxBytes: number): Promise<void> {
        for (const piece of splitText(whole, maxBytes)) {
          const weight = Buffer.byteLength(piece);
          try {
            done.push({ vector: await attempt.run(() => ask(provider, model, piece, price, attempt)), weight });
          } catch (error) {
            const half = Math.ceil(weight / 2);
            if (!isTooLong(error) || half < LEAST_PIECE_BYTES) throw error;
            await embedPieces(piece, half);
          }
        }
      }

      try {
        await embedPieces(text, PIECE_BYTES[provider.name] ?? USUAL_PIECE_BYTES);
        if (new Set(done.map(({ vector }) => vector.length)).size > 1) {
          throw new ModelError('request', `${provider.name} sent embeddings of different sizes.`);
        }
      } catch (error) {
        failWith(attempt.meter.bill(costOf), error, { signal, onAbort });
      }
      return {
        vector: meanDirection(done),
        usage: totalUsage(attempt.meter.charges),
        cost: costOf(attempt.meter.charges, null),
      };
    },
  };
}

async function ask(
  provider: Provider,
  model: string,
  input: string,
  price: number | null,
  attempt: Attempt,
): Promise<number[]> {
  const body = await (provider.wire === 'ollama' ? askOllama : askOpenAi)(provider, model, input, attempt);
  const answer = answerSchema.safeParse(body).data;
  if (!answer) {
    if (z.object({ error: z.union([z.string(), z.object({})]) }).safeParse(body).success) {
      throw serviceFault(provider, body);
    }
    throw new ModelError('request', `${provider.name} sent no embedding. Check the model and ${provider.urlVariable}.`);
  }
  const usage = buildUsage({ input: answer.usage?.prompt_tokens, output: 0 });
  const stated = provider.dialect.billedIn === 'cost' ? answer.usage?.cost : undefined;
  // Gemini reports no usage, but an embedding's cost follows from its text alone.
  const estimate =
    usage || !price ? null : costAt(price, [{ usage: { input: estimateTokens(Buffer.byteLength(input)), output: 0 } }]);
  attempt.meter.charge({ usage, billed: stated ?? estimate ?? undefined });
  return answer.data[0].embedding;
}

async function askOpenAi(provider: Provider, model: string, input: string, attempt: Attempt): Promise<unknown> {
  const client = new OpenAI(sdkOptions(provider, attempt));
  // The SDK would ask for base64, which not every server sends.
  const response = await client.embeddings.create({ model, input, encoding_format: 'float' }).asResponse();
  return parseJson(await response.text());
}

/** Only Ollama's own API can be told to refuse a text that is too long. The answer is put in OpenAI's form. */
async function askOllama(provider: Provider, model: string, input: string, attempt: Attempt): Promise<unknown> {
  const answer = await openClient(provider, attempt.fetch).embed({ model, input, truncate: false });
  return { data: [{ embedding: answer.embeddings?.[0] }], usage: { prompt_tokens: answer.prompt_eval_count } };
}

function isTooLong(error: unknown): boolean {
  return error instanceof ModelError && (error.kind === 'context' || TOO_LONG.test(error.message));
}

function costAt(price: number | null, charges: readonly Charge[]): number | null {
  if (price === 0) return 0;
  const costs = charges.map(
    ({ usage, billed }) => billed ?? (usage && price !== null ? (usage.input * price) / 1e6 : null),
  );
  return costs.every((cost) => cost !== null) ? costs.reduce((sum, cost) => sum + cost, 0) : null;
}

/** Splits a text into the fewest pieces of at most `maxBytes` of UTF-8, between words where it can. */
function splitText(text: string, maxBytes: number): string[] {
  const pieces: string[] = [];
  let [piece, bytes] = ['', 0];
  for (const word of text.match(/\S+\s*|\s+/g) ?? []) {
    for (const part of Buffer.byteLength(word) > maxBytes ? word : [word]) {
      const size = Buffer.byteLength(part);
      if (bytes + size > maxBytes) {
        pieces.push(piece);
        [piece, bytes] = ['', 0];
      }
      piece += part;
      bytes += size;
    }
  }
  return [...pieces, piece].filter((each) => /\S/.test(each));
}
