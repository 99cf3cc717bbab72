import type { Usage } from '../session/messages.js';
import type { ModelSpec, Price } from '../session/model-spec.js';
import type { Environment } from './model.js';
import { splitModelId } from './model-id.js';
import { findProvider, type Provider } from './providers.js';
import type { Charge } from './usage.js';

/** The cost in USD of an attempt's requests; null when that of any is unknown. */
export type Pricer = (charges: readonly Charge[], servedBy: string | null) => number | null;

export const NO_CHARGE: Price = { input: 0, output: 0 };

/** The price to estimate with, or null when none is known. */
export async function priceOf(spec: ModelSpec, env: Environment): Promise<Price | null> {
  const provider = findProvider(spec.id, env);
  if (provider.wire === 'demo') return NO_CHARGE;
  if (spec.price) return spec.price;
  if (provider.free) return NO_CHARGE;
  if (!provider.pricedAs) return null;
  const { listedPrice } = await import('./price-library.js');
  return listedPrice(provider.pricedAs, splitModelId(spec.id).model);
}

export async function openPricer(spec: ModelSpec, provider: Provider): Promise<Pricer> {
  const costOf = await openRate(spec, provider);
  return (charges, servedBy) => {
    if (provider.free && !spec.price) return 0;
    // Each request is priced alone, because a tier goes by the size of one.
    const costs = charges.map(({ usage, billed, fees = 0 }) => {
      const tokens = usage && costOf(usage, servedBy);
      return billed ?? (tokens === null || fees === null ? null : tokens + fees);
    });
    const isKnown = costs.length > 0 && costs.every((cost) => cost !== null);
    return isKnown ? costs.reduce((sum, cost) => sum + cost) : null;
  };
}

type Rate = (usage: Usage, servedBy: string | null) => number | null;

async function openRate({ id, price }: ModelSpec, { pricedAs }: Provider): Promise<Rate> {
  if (price) return (usage) => costAt(price, usage);
  if (!pricedAs) return () => null;
  const { listedCost } = await import('./price-library.js');
  return (usage, servedBy) => listedCost(pricedAs, { asked: splitModelId(id).model, servedBy }, usage);
}

export function costAt(price: Price, { input, output, cacheRead = 0, cacheWrite = 0 }: Usage): number {
  const perMillion =
    (input - cacheRead - cacheWrite) * price.input +
    cacheRead * (price.cache_read ?? price.input) +
    cacheWrite * (price.cache_write ?? price.input) +
    output * price.output;
  return perMillion / 1e6;
}
