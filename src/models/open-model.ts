// Opens a model by its id, and connects it to its provider's wire, prices and server rules.
import type { Completion, Used } from '../session/messages.js';
import type { ModelSpec } from '../session/model-spec.js';
import { Attempt } from './attempt.js';
import { buildCompletion } from './completion.js';
import { nameEndpoint } from './endpoint-name.js';
import { contextFault } from './faults.js';
import { failWith } from './meter.js';
import type { Environment, Model, StreamOptions } from './model.js';
import { splitModelId } from './model-id.js';
import { openPricer, type Pricer, usedBy } from './prices.js';
import { buildPrompt } from './prompt.js';
import type { WireName } from './provider-rows.js';
import { checkModel, findForeignEndpoint, findProvider, type Provider } from './providers.js';
import { quote } from './quote.js';
import { ServerRules } from './server-rules.js';
import { FULL_CONTEXT_STOP, type Wire, type WireReply, type WireTarget } from './wires/wire.js';

export interface OpenOptions {
  env: Environment;
  /** Someone is watching, so a scripted model takes its time. */
  watched?: boolean;
}

interface WireModule {
  ask: Wire;
  renew?: Wire<void>;
  /** Makes the server ready for the model, before a request. */
  prepare?(target: WireTarget, env: Environment, signal: AbortSignal): Promise<WireTarget>;
}

/** An SDK is slow to load, so only the one in use is. */
const WIRES: Record<WireName, () => Promise<WireModule>> = {
  responses: () => import('./wires/responses/ask.js'),
  messages: () => import('./wires/messages/ask.js'),
  chat: () => import('./wires/chat/ask.js'),
  ollama: () => import('./wires/ollama/ask.js'),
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

  const [{ ask, renew, prepare }, costOf] = await Promise.all([WIRES[provider.wire](), openPricer(spec, provider)]);
  const rules = ServerRules.of(spec.id, provider);
  const plain: WireTarget = { provider, spec, model: splitModelId(spec.id).model, rules: rules.known };
  const customUrl = findForeignEndpoint(spec.id, env);
  const send = <Reply>(wire: Wire<Reply>, asked: Parameters<Wire>, options: StreamOptions): Promise<Reply> => {
    const [prompt, target, attempt] = asked;
    return rules
      .keep((kept) => {
        const cachesLong = Boolean(prompt.cachesLong) && !kept.has('no-long-cache');
        attempt.meter.cachesLong = cachesLong;
        return attempt.run(() => wire({ ...prompt, cachesLong }, { ...target, rules: kept }, attempt));
      })
      .catch((error: unknown) => failWith(attempt.meter.bill(costOf), error, options));
  };
  const askWhole: Wire = async (prompt, target, attempt) =>
    unlessContextFilled(await ask(prompt, target, attempt), target.provider);

  return {
    id: spec.id,
    async complete(request, options): Promise<Completion> {
      const prompt = buildPrompt(request, spec, provider);
      const target = prepare ? await prepare(plain, env, options.signal) : plain;
      const attempt = new Attempt(target.provider, options);
      const { endedEarly, notice: told, ...reply } = await send(askWhole, [prompt, target, attempt], options);
      const notice = [rules.takeNotice(), told, warnOfOllama(spec.id, provider)].filter(Boolean).join(' ');
      const spent = spentBy(attempt, costOf, Boolean(endedEarly) && !(provider.free && !spec.price));
      return {
        ...buildCompletion(spec.id, request, prompt, reply),
        servedBy: attempt.meter.servedBy,
        ...(customUrl && { endpoint: nameEndpoint(customUrl) }),
        ...(target.loaded && { contextLength: target.loaded.context }),
        ...spent,
        ...(notice && { notice }),
      };
    },
    renew:
      renew &&
      (async (request, options): Promise<Used> => {
        const attempt = new Attempt(provider, options);
        await send(renew, [buildPrompt(request, spec, provider), plain, attempt], options);
        return spentBy(attempt, costOf, true);
      }),
  };
}

/** Ollama speaks the other three wires too, but on those it cannot be told to keep a whole history. */
function warnOfOllama(modelId: string, { wire, baseUrl }: Provider): string | undefined {
  if (wire === 'ollama' || new URL(baseUrl).port !== '11434') return undefined;
  const fix = `Use ollama/${splitModelId(modelId).model} instead`;
  return `${modelId} is on Ollama's port. Through this API, Ollama silently drops messages that do not fit its context. ${fix}.`;
}

/** A reply that the context cut short is not the model's own choice, and no later request would fit. */
export function unlessContextFilled<Reply extends Omit<WireReply, 'own'>>(reply: Reply, provider: Provider): Reply {
  const { stop, stopDetail, text, reasoning } = reply;
  if (stop !== 'cut-off' || !FULL_CONTEXT_STOP.test(stopDetail)) return reply;
  throw contextFault(provider, `ran out of context during the reply (${quote(stopDetail, provider.key())})`, {
    partial: { text, reasoning },
  });
}

/** A completion has either a cost or a reserve, so the reserve includes any part of the cost that was reported. */
function spentBy(attempt: Attempt, costOf: Pricer, mayLackUsage: boolean): Used {
  const { billed, reserve } = mayLackUsage ? attempt.meter.bill(costOf) : {};
  if (reserve !== undefined) return { usage: null, cost: null, reserve: reserve + (billed?.cost ?? 0) };
  return usedBy(attempt.meter, costOf);
}
