// Builds a request for the Messages API.
import type { MessageCreateParamsStreaming, OutputConfig, ToolUnion } from '@anthropic-ai/sdk/resources/messages';
import type { ToolDefinition } from '../../../session/messages.js';
import type { ModelSpec } from '../../../session/model-spec.js';
import { findDeployment } from '../../endpoints.js';
import { type ClaudeTraits, claudeTraits } from '../../families.js';
import { isBlank } from '../../history.js';
import { findMessagesCap } from '../../output-limit.js';
import type { Prompt } from '../../prompt.js';
import { claudeThinks, thinkingBudget } from '../../settings.js';
import { chooseCacheMark, claudeCacheFields } from '../claude-cache.js';
import type { WireTarget } from '../wire.js';
import { buildConversation, type Conversation } from './conversation.js';

/** The SDK's types no longer have the sampling settings, which older models still take. */
export type MessagesRequest = MessageCreateParamsStreaming & Pick<ModelSpec, 'temperature' | 'top_p'>;
type ThinkingFields = Pick<MessagesRequest, 'thinking' | 'output_config'>;

const TOOL_CHOICES = { auto: 'auto', none: 'none', required: 'any' } as const;

export function buildRequest(
  prompt: Prompt,
  conversation: Conversation,
  { provider, spec, model }: WireTarget,
): MessagesRequest {
  const traits = claudeTraits(model);
  return {
    model: findDeployment(provider, model),
    stream: true,
    max_tokens: findMessagesCap(spec, model),
    system: buildSystemPrompt(prompt),
    ...claudeCacheFields(prompt, conversation.messages, (part) => buildConversation(part, false).messages.length),
    ...(prompt.tools.length > 0 && {
      tools: prompt.tools.map(convertTool),
      tool_choice: { type: TOOL_CHOICES[prompt.toolChoice] },
    }),
    ...thinkingFields(spec, traits, conversation.mayThink),
    temperature: spec.temperature,
    top_p: spec.top_p,
  };
}

function buildSystemPrompt(prompt: Prompt): MessagesRequest['system'] {
  const { system: text, reused } = prompt;
  if (isBlank(text)) return undefined;
  return reused?.includes(0) ? [{ type: 'text', text, ...chooseCacheMark(prompt) }] : text;
}

function convertTool({ name, description, parameters, hosted }: ToolDefinition): ToolUnion {
  // Later versions run code to filter the results, which would be a second tool, and not every model has them.
  if (hosted) return { type: 'web_search_20250305', name: 'web_search' };
  return { name, description, input_schema: { ...parameters, type: 'object' } };
}

function thinkingFields(spec: ModelSpec, traits: ClaudeTraits | undefined, mayThink: boolean): ThinkingFields {
  if (spec.reasoning === 'none') {
    return traits?.thinking === 'none' ? {} : { thinking: { type: traits?.thinkingOff ?? 'disabled' } };
  }
  if (traits ? !claudeThinks(spec, traits) : spec.reasoning === undefined) return {};
  if (traits?.thinking === 'budgeted') {
    return mayThink ? { thinking: { type: 'enabled', budget_tokens: thinkingBudget(spec) } } : {};
  }
  // `minimal` has been refused before it gets here.
  const effort = spec.reasoning as OutputConfig['effort'];
  return { thinking: { type: 'adaptive', display: 'summarized' }, ...(effort && { output_config: { effort } }) };
}
