import * as z from 'zod';
import type { Price } from '../session/model-spec.js';
import { messageOf } from '../text/input-error.js';
import { Attempt } from './attempt.js';
import { lenient, maybeCount, maybeText, parseJson } from './lenient.js';
import { DEFAULT_LOCAL_MODEL } from './local/catalog.js';
import type { Environment } from './model.js';
import { ModelError } from './model.js';
import { DEMO_MODELS } from './model-id.js';
import { NO_CHARGE } from './prices.js';
import { configuredProviders, hasEndpoint, type Provider } from './providers.js';

export interface ListedModel {
  /** `PROVIDER/ID`. */
  id: string;
  contextWindow: number | null;
  price: Price | null;
}

/** OpenRouter gives USD per token as text, and -1 where it varies. */
const perMillion = lenient(
  z
    .string()
    .regex(/^\d*\.?\d+(e-\d+)?$/)
    .transform((perToken) => Number((Number(perToken) * 1e6).toPrecision(12))),
);
const entrySchema = z.object({
  id: z.string(),
  context_length: maybeCount,
  max_input_tokens: maybeCount,
  max_model_len: maybeCount,
  lifecycle: maybeText,
  pricing: lenient(
    z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: perMillion,
      input_cache_write: perMillion,
    }),
  ),
});
type Entry = z.infer<typeof entrySchema>;
/** Ollama lists null when it has no models. */
const pageSchema = z.object({ data: z.array(entrySchema).nullable(), has_more: lenient(z.boolean()) });

const PATIENCE_MS = 20_000;
const MAX_PAGES = 20;

export async function listModels(provider: Provider, signal: AbortSignal): Promise<ListedModel[]> {
  if (provider.wire === 'demo') return DEMO_MODELS.map((id) => ({ id, contextWindow: null, price: NO_CHARGE }));
  if (provider.wire === 'local') return [{ id: DEFAULT_LOCAL_MODEL, contextWindow: null, price: NO_CHARGE }];
  const entries = await entriesOf(provider, signal);
  const { pricedAs = '' } = provider;
  const library = pricedAs ? await import('./price-library.js') : undefined;
  return entries
    .filter((entry) => entry.lifecycle !== 'retired')
    .map((entry) => {
      const model = provider.name === 'gemini' ? entry.id.replace(/^models\//, '') : entry.id;
      const statedWindow = entry.context_length || entry.max_input_tokens || entry.max_model_len;
      return {
        id: `${provider.name}/${model}`,
        contextWindow: statedWindow || (library?.listedContextWindow(pricedAs, model) ?? null),
        price: statedPrice(entry, provider) ?? library?.listedPrice(pricedAs, model) ?? null,
      };
    })
    .sort((a, b) => a.id.localeCompare(b.id, 'en'));
}

/** Resolves when the endpoint answers and takes the key. It spends no tokens. */
export async function checkKey(provider: Provider, signal: AbortSignal): Promise<void> {
  if (!hasEndpoint(provider)) return;
  // OpenRouter lists its models to anyone.
  if (provider.name === 'openrouter') await get(provider, '/key', z.object({ data: z.object({}) }), signal);
  else await entriesOf(provider, signal);
}

async function entriesOf(provider: Provider, signal: AbortSignal): Promise<Entry[]> {
  if (provider.wire !== 'messages') return (await get(provider, '/models', pageSchema, signal)).data ?? [];
  const entries: Entry[] = [];
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const last = entries.at(-1);
    const query = new URLSearchParams({ limit: '1000', ...(last && { after_id: last.id }) });
    const page = await get(provider, `/v1/models?${query}`, pageSchema, signal);
    entries.push(...(page.data ?? []));
    if (!page.has_more) return entries;
  }
  throw new ModelError('request', `${provider.name} lists more than ${MAX_PAGES} pages of models.`);
}

function get<T>(provider: Provider, path: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
  const impatient = { ...provider, stallMs: Math.min(provider.stallMs, PATIENCE_MS) };
  const attempt = new Attempt(impatient, { signal, onDelta() {} });
  return attempt.run(async () => {
    const response = await attempt.fetch(provider.baseUrl + path);
    const parsed = schema.safeParse(parseJson(await response.text()));
    if (parsed.success) return parsed.data;
    throw new ModelError(
      'request',
      `${provider.name} does not answer as a model server. Check ${provider.urlVariable}.`,
    );
  });
}

/** Other servers state prices too, but not in a known unit. */
function statedPrice({ pricing }: Entry, provider: Provider): Price | undefined {
  if (provider.free) return NO_CHARGE;
  if (provider.name !== 'openrouter' || pricing?.prompt === undefined || pricing.completion === undefined)
    return undefined;
  return {
    input: pricing.prompt,
    output: pricing.completion,
    ...(pricing.input_cache_read !== undefined && { cache_read: pricing.input_cache_read }),
    ...(pricing.input_cache_write !== undefined && { cache_write: pricing.input_cache_write }),
  };
}

/** What the configured providers offer, then the models that need none. One that cannot be asked is a problem, not an end. */
export async function offeredModels(env: Environment): Promise<{ models: ListedModel[]; problems: string[] }> {
  const problems: string[] = [];
  const listings = await Promise.all(
    configuredProviders(env).map((provider) =>
      listModels(provider, AbortSignal.timeout(PATIENCE_MS)).catch((error: unknown) => {
        problems.push(`The models of ${provider.name} cannot be listed. ${messageOf(error)}`);
        return [];
      }),
    ),
  );
  const free = [DEFAULT_LOCAL_MODEL, ...DEMO_MODELS].map((id) => ({ id, contextWindow: null, price: NO_CHARGE }));
  return { models: [...listings.flat(), ...free], problems };
}
