// Checks that a study's models have the keys and prices that they need, and that its spending has an end.

import { checkEmbedder, embeddingPriceKnown } from '../../models/embeddings.js';
import type { Environment } from '../../models/model.js';
import { checkModel } from '../../models/providers.js';
import { checkPriced, findPaidModel, listSpeakers } from '../../requests/budget.js';
import type { Setup } from '../../session/events.js';
import { listGroups } from '../../stats/collections.js';
import { InputError } from '../../text/input-error.js';

/** Throws unless every model has its key, and a price if there is a budget to keep. */
export async function checkCanRun(
  setups: readonly Pick<Setup, 'model' | 'settings'>[],
  budget: number | null,
  env: Environment,
  options?: { needsKey: boolean },
): Promise<void> {
  const models = listGroups(new Set(setups.flatMap(listSpeakers)), (model) => model).map(([model]) => model);
  const embedders = listEmbedders(setups);
  for (const model of models) checkModel(model, env, options);
  for (const id of embedders) checkEmbedder(id, env, options);
  if (budget === null) return;
  await checkPriced(models, env);
  for (const id of embedders) {
    if (await embeddingPriceKnown(id, env)) continue;
    throw new InputError(
      `A budget cannot be enforced, because the price of ${id} is unknown. Choose another embedding model.`,
    );
  }
}

export function modelsNeededBy(setups: readonly Pick<Setup, 'model' | 'settings'>[]): string[] {
  return [...new Set(setups.flatMap(listSpeakers).map(({ id }) => id)), ...listEmbedders(setups)];
}

function listEmbedders(setups: readonly Pick<Setup, 'settings'>[]): string[] {
  return [...new Set(setups.flatMap(({ settings }) => settings.embedding ?? []))];
}

/** A headless run with unlimited cycles needs a budget, because nothing else would stop the spending. */
export function checkSpendingEnds(setups: readonly Setup[], budget: number | null, env: Environment): void {
  const [endless] = setups.flatMap(
    (setup) => (setup.settings.cycles === 'unlimited' && findPaidModel(setup, env)) || [],
  );
  if (endless && budget === null) {
    throw new InputError(
      `Unlimited cycles on ${endless} need --budget in a headless run, because nothing else would stop the spending.`,
    );
  }
}
