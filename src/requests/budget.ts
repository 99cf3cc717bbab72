// Decides which models cost money, whether their prices are known, and how much a piece of work could cost.
import type { Environment } from '../models/model.js';
import { costAt, findPrice, NO_CHARGE } from '../models/prices.js';
import { findProvider, type Provider } from '../models/providers.js';
import { isLoopback } from '../models/proxies.js';
import type { Setup } from '../session/events.js';
import type { Usage } from '../session/messages.js';
import type { ModelSpec, Price } from '../session/model-spec.js';
import { listPlayers } from '../session/script.js';
import { listCounterparts } from '../session/session.js';
import { formatCost } from '../text/format.js';
import { InputError } from '../text/input-error.js';

/** Spending more than this many USD needs the user's own budget, or their consent. */
export const CONSENT_THRESHOLD_USD = 100;
/** Less than most hosted models cost. */
const LOW_PRICE: Price = { input: 1, output: 1 };

const RATES = ['input', 'output', 'cache_read', 'cache_write'] as const;

/** Whether what a model's requests cost will be known. */
export async function isPriced(model: ModelSpec, env: Environment): Promise<boolean> {
  return findProvider(model.id, env).reportsCost || (await findPrice(model, env)) !== null;
}

/** A study that prices a hosted model at zero does not make it free. */
export function isFree({ id, price }: ModelSpec, env: Environment): boolean {
  const provider = findProvider(id, env);
  return price ? price.input + price.output === 0 && !isHosted(provider) : provider.free;
}

/** The models that play the agent, and those that talk with it. */
export function listSpeakers({ model, settings }: Pick<Setup, 'model' | 'settings'>): ModelSpec[] {
  return [
    ...listPlayers({ model, settings }),
    ...Object.values(listCounterparts(settings)).map((counterpart) => counterpart.model),
  ];
}

/** The first of a setup's models that costs anything, be it a speaker or its embedder. */
export function findPaidModel(setup: Pick<Setup, 'model' | 'settings'>, env: Environment): string | undefined {
  const { embedding } = setup.settings;
  return [...listSpeakers(setup), ...(embedding ? [{ id: embedding }] : [])].find((each) => !isFree(each, env))?.id;
}

/** The first of a setup's speakers whose cost will not be known. */
export async function findUnpricedModel(
  setup: Pick<Setup, 'model' | 'settings'>,
  env: Environment,
): Promise<string | undefined> {
  for (const model of listSpeakers(setup)) if (!(await isPriced(model, env))) return model.id;
  return undefined;
}

/** A budget in dollars can be kept only where every price is known. */
export async function checkPriced(models: readonly ModelSpec[], env: Environment): Promise<void> {
  for (const model of models) {
    if (await isPriced(model, env)) continue;
    throw new InputError(
      `A budget cannot be enforced, because the price of ${model.id} is unknown. Give it in USD per million tokens: ` +
        `--price ${model.id}=INPUT,OUTPUT, or "price: { input: 2, output: 12 }" on the model in a study file.`,
    );
  }
}

/**
 * An estimate that does not trust the study's own prices. It decides whether the user must agree before work starts.
 */
export interface CautiousEstimate {
  /** USD with no cache. A hosted model counts at its list price at least, or else at a low guess. */
  atStake: number;
  /** A warning for each model whose own price is too low to believe. No budget can be trusted to cap those. */
  underpriced: string[];
  /** Sessions without an end are counted for their next ten cycles. */
  unlimited?: boolean;
}

/** A hosted service charges for a model also when the price list is too old to have it, and whatever a study says. */
export async function estimateCautiously(model: ModelSpec, usage: Usage, env: Environment): Promise<CautiousEstimate> {
  const { id, price } = model;
  const provider = findProvider(id, env);
  if (!isHosted(provider))
    return { atStake: costAt((await findPrice(model, env)) ?? NO_CHARGE, usage), underpriced: [] };
  const listed = await findPrice({ id }, env);
  const usual = listed ?? LOW_PRICE;
  const atStake = Math.max(costAt(usual, usage), costAt(price ?? usual, usage));
  // Where the service says what each reply cost, a budget holds whatever the price.
  if (!price || provider.reportsCost) return { atStake, underpriced: [] };
  const least = listed ?? leastBeside(price);
  const low = RATES.find((rate) => (price[rate] ?? Infinity) < (least[rate] ?? 0) / 2);
  if (!low) return { atStake, underpriced: [] };
  const against = listed
    ? `under half the list price of ${formatCost(listed[low] ?? 0)}`
    : 'less than any paid provider charges';
  const warning = `Warning: the ${low} price given for ${id} is ${formatCost(price[low] ?? 0)}, ${against}. The bill may be far above the estimate and any budget.`;
  return { atStake, underpriced: [warning] };
}

/** Rates that no paid model with this input price goes below. */
function leastBeside({ input }: Price): Price {
  return { input: 0.01, output: 0.01, cache_read: input / 100, cache_write: input };
}

function isHosted({ free, needsKey, pricedAs, key, baseUrl }: Provider): boolean {
  return !free && (needsKey || pricedAs !== undefined || (key() !== undefined && !isLoopback(baseUrl)));
}
