// Builds a Chat Completions request.
import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from 'openai/resources/chat/completions';
import type { ToolDefinition } from '../../../session/messages.js';
import type { ModelSpec } from '../../../session/model-spec.js';
import { findCacheTerms } from '../../discounts.js';
import { findDeployment } from '../../endpoints.js';
import { claudeTraits, geminiThinking, gptTraits } from '../../families.js';
import type { Prompt } from '../../prompt.js';
import type { ChatDialect } from '../../provider-rows.js';
import { claudeThinks } from '../../settings.js';
import { claudeCacheFields } from '../claude-cache.js';
import { GPT_MARK, markForGpt, toGptCacheKey } from '../gpt-cache.js';
import type { WireTarget } from '../wire.js';
import { buildMessages } from './messages.js';

type Fields = (spec: ModelSpec, model: string) => object;

const GEMINI_BUDGETS: Record<string, number> = { minimal: 1024, low: 1024, medium: 8192, high: 24_576 };

const REASONING_FIELDS: Record<ChatDialect['reasoningFields'], Fields> = {
  effort: ({ reasoning }) => ({ reasoning_effort: reasoning }),
  template: templateReasoning,
  openrouter: openRouterReasoning,
  gemini: geminiReasoning,
};

/** Only fields that the server is known to take: Gemini, for one, refuses any other. */
export function buildRequest(prompt: Prompt, target: WireTarget): ChatCompletionCreateParamsStreaming {
  const { provider, spec, model, rules } = target;
  const isRouter = provider.name === 'openrouter';
  const capField = !isRouter && gptTraits(model)?.reasons ? 'max_completion_tokens' : 'max_tokens';
  return {
    model: findDeployment(provider, model),
    stream: true,
    ...(!rules.has('no-stream-options') && { stream_options: { include_usage: true } }),
    ...buildMessageFields(prompt, target),
    ...(prompt.tools.length > 0 && {
      tools: prompt.tools.map(convertTool) as ChatCompletionTool[],
      tool_choice: prompt.toolChoice,
    }),
    temperature: spec.temperature,
    top_p: spec.top_p,
    [capField]: spec.max_tokens,
    ...REASONING_FIELDS[provider.dialect.reasoningFields](spec, model),
    ...(isRouter && routerFields(prompt, spec)),
  };
}

/** OpenRouter passes cache marks on to Claude and GPT. */
function buildMessageFields(
  prompt: Prompt,
  target: WireTarget,
): Pick<ChatCompletionCreateParamsStreaming, 'messages' | 'prompt_cache_key' | 'prompt_cache_options'> {
  const toMessages = (part: Prompt): ChatCompletionMessageParam[] => buildMessages(part, target);
  if (!findCacheTerms(target.spec, target.provider)) return { messages: toMessages(prompt) };
  if (!gptTraits(target.model)) return claudeCacheFields(prompt, toMessages(prompt), (part) => toMessages(part).length);
  return {
    messages: markForGpt(prompt, toMessages, markMessage),
    prompt_cache_key: toGptCacheKey(prompt.cacheKey),
    ...(prompt.reused && { prompt_cache_options: { mode: 'explicit' } }),
  };
}

function markMessage(message: ChatCompletionMessageParam): ChatCompletionMessageParam | undefined {
  if (message.role === 'assistant' || message.role === 'function') return undefined;
  return { ...message, content: [{ type: 'text', text: String(message.content), ...GPT_MARK }] };
}

/** Only OpenRouter has hosted tools on this wire. */
function convertTool(tool: ToolDefinition): object {
  return tool.hosted ? { type: `openrouter:${tool.name}` } : { type: 'function', function: tool };
}

function routerFields(prompt: Prompt, spec: ModelSpec): object {
  const settings = [spec.temperature, spec.top_p, spec.max_tokens, spec.reasoning];
  const insists = prompt.toolChoice === 'required' || settings.some((setting) => setting !== undefined);
  return {
    // Otherwise OpenRouter cuts the middle out of a history that a small context cannot hold.
    plugins: [{ id: 'context-compression', enabled: false }],
    // Otherwise it drops what the chosen host does not support, and says nothing.
    ...(insists && { provider: { require_parameters: true } }),
  };
}

/** These servers leave reasoning to the model's chat template, and templates differ in the switch that they read. */
function templateReasoning({ reasoning }: ModelSpec): object {
  if (reasoning === undefined) return {};
  if (reasoning === 'none') return { chat_template_kwargs: { enable_thinking: false } };
  return { reasoning_effort: reasoning, chat_template_kwargs: { enable_thinking: true, reasoning_effort: reasoning } };
}

function openRouterReasoning(spec: ModelSpec, model: string): object {
  if (spec.reasoning !== undefined) return { reasoning: { effort: spec.reasoning } };
  const claude = claudeTraits(model);
  const reasons = claude ? claudeThinks(spec, claude) : gptTraits(model)?.reasons || geminiThinking(model);
  return reasons ? { reasoning: { enabled: true } } : {};
}

/** Thoughts are shown only when asked for in `thinking_config`, which may not be mixed with `reasoning_effort`. */
function geminiReasoning({ reasoning }: ModelSpec, model: string): object {
  const thinking = geminiThinking(model);
  if (thinking === undefined || reasoning === 'none') return { reasoning_effort: reasoning };
  const amount =
    reasoning &&
    (thinking === 'level' ? { thinking_level: reasoning } : { thinking_budget: GEMINI_BUDGETS[reasoning] });
  return { extra_body: { google: { thinking_config: { include_thoughts: true, ...amount } } } };
}
