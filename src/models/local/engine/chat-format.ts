// Configures the model's chat template for one request's reasoning effort and tool choice.
import {
  type ChatModelFunctions,
  type ChatWrapper,
  type ChatWrapperGeneratedContextState,
  type LlamaModel,
  LlamaText,
  TokenBias,
} from 'node-llama-cpp';
import type { ModelSpec } from '../../../session/model-spec.js';
import { remembered, rememberPerObject } from '../../../text/remembering.js';
import type { Prompt } from '../../prompt.js';
import { buildHistory } from './chat-history.js';
import { formatWithTools } from './tool-format.js';

type Effort = ModelSpec['reasoning'];

const LEVELS = {
  none: 'low',
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'high',
  max: 'high',
} as const;

/** Finding a format renders the model's template many times. */
const recallFormats = rememberPerObject((_: LlamaModel) => new Map<Effort, ChatWrapper>());

/** The tools are declared whatever the choice, so that the history stays valid and its prefix cached. */
export function configureFormat(
  model: LlamaModel,
  effort: Effort,
  functions: ChatModelFunctions,
  toolChoice: Prompt['toolChoice'],
): ChatWrapper {
  const format = remembered(recallFormats(model), effort, () => resolveFormat(model, effort));
  const generateContextState: ChatWrapper['generateContextState'] = (options) => {
    const state = format.generateContextState({ ...options, availableFunctions: functions });
    return toolChoice === 'required' ? startingWithCall(state) : state;
  };
  return Object.assign(Object.create(format), { generateContextState });
}

/** The text that the template adds around the system prompt and the first message, which appear as placeholders. */
export function renderFraming(format: ChatWrapper, { system }: Pick<Prompt, 'system'>): string {
  const turns = [{ role: 'user', text: '{first message}' } as const];
  const chatHistory = buildHistory({ system: system && '{system prompt}', turns });
  return format.generateContextState({ chatHistory }).contextText.toString();
}

/** Bans the token that starts a tool call, in formats that have such a token. */
export function biasAgainstCalls(model: LlamaModel, { settings }: ChatWrapper): TokenBias {
  const { call, parallelism } = settings.functions;
  const openers = LlamaText(parallelism?.call.sectionPrefix ?? '', call.prefix)
    .tokenize(model.tokenizer)
    .filter((token) => /^[<[].*(tool|call).*[>\]]$/i.test(model.detokenize([token], true)));
  return new TokenBias(model.tokenizer).set(openers, 'never');
}

function resolveFormat(model: LlamaModel, effort: Effort): ChatWrapper {
  if (effort === undefined) return formatWithTools(model, {});
  const reasoning = effort !== 'none';
  return formatWithTools(model, {
    gemma4: { reasoning },
    jinjaTemplate: { reasoning },
    harmony: { reasoningEffort: LEVELS[effort] },
    muse: { reasoningStrength: LEVELS[effort] },
    ...(!reasoning && { qwen: { thoughts: 'discourage' }, seed: { thinkingBudget: 0 } }),
  });
}

/** Forces the reply to begin with a tool call. */
function startingWithCall(state: ChatWrapperGeneratedContextState): ChatWrapperGeneratedContextState {
  const usual = state.prefixTriggers?.find((trigger) => trigger.type === 'functionCall');
  const opening = usual?.replaceTrigger === false ? usual.triggers[0] : undefined;
  const inject = LlamaText(opening ?? [], usual?.inject ?? []);
  const { contextText, stopGenerationTriggers } = state;
  return { contextText, stopGenerationTriggers, noPrefixTrigger: { type: 'functionCall', inject } };
}
