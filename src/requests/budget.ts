import type { Environment } from '../models/model.js';
import { priceOf } from '../models/prices.js';
import { findProvider } from '../models/providers.js';
import type { Setup } from '../session/events.js';
import type { ModelSpec } from '../session/model-spec.js';
import { InputError } from '../text/input-error.js';

/** Whether what a model's requests cost will be known. */
export async function isPriced(model: ModelSpec, env: Environment): Promise<boolean> {
  return findProvider(model.id, env).reportsCost || (await priceOf(model, env)) !== null;
}

export function isFree(model: ModelSpec, env: Environment): boolean {
  return model.price ? model.price.input + model.price.output === 0 : findProvider(model.id, env).free;
}

/** The first of a setup's models that costs anything, be it the agent or its embedder. */
export function paidModelOf(
  { model, settings }: Pick<Setup, 'model' | 'settings'>,
  env: Environment,
): string | undefined {
  return [model, ...(settings.embedding ? [{ id: settings.embedding }] : [])].find((each) => !isFree(each, env))?.id;
}

/** A budget in dollars can be kept only where every price is known. */
export async function checkPriced(models: readonly ModelSpec[], env: Environment): Promise<void> {
  for (const model of models) {
    if (await isPriced(model, env)) continue;
    throw new InputError(
      `A budget cannot be kept, because the price of ${model.id} is unknown. Give it in USD per million tokens: ` +
        `--price ${model.id}=INPUT,OUTPUT, or "price: { input: 2, output: 12 }" on the model in a study file.`,
    );
  }
}
