import type { Completion } from '../session/messages.js';
import type { ModelSpec } from '../session/model-spec.js';
import { Attempt, failWith } from './attempt.js';
import { completionOf } from './completion.js';
import { contextFault } from './faults.js';
import type { Environment, Model } from './model.js';
import { splitModelId } from './model-id.js';
import { openPricer, type Pricer } from './prices.js';
import { promptOf } from './prompt.js';
import type { WireName } from './provider-rows.js';
import { checkModel, findProvider, type Provider } from './providers.js';
import { quote } from './quote.js';
import { ServerRules } from './server-rules.js';
import { totalUsage } from './usage.js';
import { FULL_CONTEXT_STOP, type Target, type Wire, type WireReply } from './wires/wire.js';

export interface OpenOptions {
  env: Environment;
  /** Someone is watching, so a scripted model takes its time. */
  watched?: boolean;
}

/** An SDK is slow to load, so only the one in use is. */
const WIRES: Record<WireName, () => Promise<{ ask: Wire }>> = {
  responses: () => import('./wires/responses/ask.js'),
  messages: () => import('./wires/messages/ask.js'),
  chat: () => import('./wires/chat/ask.js'),
};

export async function openModel(spec: ModelSpec, { env, watched = false }: OpenOptions): Promise<Model> {
  checkModel(spec, env, { needsKey: false });
  const provider = findProvider(spec.id, env);
  if (provider.wire === 'demo') {
    const { openDemoModel } = await import('./demo/demo-model.js');
    return openDemoModel(spec.id, { paced: watched });
  }
  if (provider.wire === 'local') {
    const { openLocalModel } = await import('./local/local-model.js');
    return openLocalModel(spec, provider, env);
  }

  const [{ ask }, costOf] = await Promise.all([WIRES[provider.wire](), openPricer(spec, provider)]);
  const target = { provider, spec, model: splitModelId(spec.id).model };
  const rules = ServerRules.of(spec.id, provider);
  return {
    id: spec.id,
    async complete(request, options): Promise<Completion> {
      const prompt = promptOf(request, spec, provider);
      const attempt = new Attempt(provider, options);
      const askOnce = async (kept: Target['rules']): Promise<WireReply> =>
        unlessContextFilled(await ask(prompt, { ...target, rules: kept }, attempt), provider);
      const { endedEarly, ...reply } = await rules
        .keep((kept) => attempt.run(() => askOnce(kept)))
        .catch((error: unknown) => failWith(attempt.bill(costOf), error, options));
      const notice = rules.takeNotice();
      const spent = spentBy(attempt, costOf, Boolean(endedEarly) && !(provider.free && !spec.price));
      return {
        ...completionOf(spec.id, request, prompt, reply),
        servedBy: attempt.servedBy,
        ...spent,
        ...(notice && { notice }),
      };
    },
  };
}

/** A reply that the context cut short is not the model's own choice, and no later request would fit. */
function unlessContextFilled(reply: WireReply, provider: Provider): WireReply {
  const { stop, stopDetail, text, reasoning } = reply;
  if (stop !== 'cut-off' || !FULL_CONTEXT_STOP.test(stopDetail)) return reply;
  throw contextFault(provider, `ran out of context during the reply (${quote(stopDetail, provider.key())})`, {
    partial: { text, reasoning },
  });
}

/** A completion has either a cost or a reserve, so a reserve takes in whatever part was reported. */
function spentBy(
  attempt: Attempt,
  costOf: Pricer,
  mayLackUsage: boolean,
): Pick<Completion, 'usage' | 'cost' | 'reserve'> {
  const { billed, reserve } = mayLackUsage ? attempt.bill(costOf) : {};
  if (reserve !== undefined) return { usage: null, cost: null, reserve: reserve + (billed?.cost ?? 0) };
  return { usage: totalUsage(attempt.charges), cost: costOf(attempt.charges, attempt.servedBy) };
}
