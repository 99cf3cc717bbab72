// Builds a request for the Responses API.
import type {
  ResponseCreateParamsStreaming,
  ResponseIncludable,
  ResponseInputItem,
  ResponseInputText,
  Tool,
} from 'openai/resources/responses/responses';
import * as z from 'zod';
import type { ToolDefinition } from '../../../session/messages.js';
import { findDeployment } from '../../endpoints.js';
import { gptTraits } from '../../families.js';
import type { AnsweredCall, AssistantTurn, Turn } from '../../history.js';
import { offersHosted, type Prompt } from '../../prompt.js';
import { GPT_MARK, markForGpt, toGptCacheKey } from '../gpt-cache.js';
import type { WireTarget } from '../wire.js';
import { isCall, itemSchema } from './items.js';
import { replayable } from './replay.js';

const ownSchema = z.array(itemSchema);

export function buildRequest(
  prompt: Prompt,
  { provider, spec, model, rules }: WireTarget,
): ResponseCreateParamsStreaming {
  const traits = gptTraits(model);
  const reasons = spec.reasoning !== undefined || traits?.reasons;
  const wantsSummary = spec.reasoning !== 'none' && !rules.has('no-summary');
  const leadsInput = traits?.readsInstructionsLast && prompt.system !== '';
  const lead: ResponseInputItem[] = leadsInput ? [{ role: 'developer', content: prompt.system }] : [];
  const inputOf = ({ turns }: Prompt): ResponseInputItem[] => [...lead, ...turns.flatMap(buildInputItems)];
  const include: ResponseIncludable[] = reasons ? ['reasoning.encrypted_content'] : [];
  if (offersHosted(prompt, 'web_search')) include.push('web_search_call.action.sources');
  return {
    model: findDeployment(provider, model),
    stream: true,
    store: false,
    // A project may default to a faster tier, at about twice the listed price.
    ...(!rules.has('no-service-tier') && { service_tier: 'default' }),
    instructions: leadsInput ? undefined : prompt.system || undefined,
    ...(traits?.cachesAtMarks ? cacheFields(prompt, inputOf) : { input: inputOf(prompt) }),
    ...(prompt.tools.length > 0 && {
      tools: prompt.tools.map(convertTool),
      tool_choice: prompt.toolChoice,
    }),
    ...(reasons && {
      reasoning: { effort: spec.reasoning, summary: wantsSummary ? 'auto' : undefined },
    }),
    ...(include.length > 0 && { include }),
    temperature: spec.temperature,
    top_p: spec.top_p,
    max_output_tokens: spec.max_tokens,
    prompt_cache_key: rules.has('no-cache-key') ? undefined : toGptCacheKey(prompt.cacheKey),
  };
}

function cacheFields(
  prompt: Prompt,
  inputOf: (part: Prompt) => ResponseInputItem[],
): Pick<ResponseCreateParamsStreaming, 'input' | 'prompt_cache_options'> {
  const { reused, cachesLong } = prompt;
  // The SDK's types have only the short lifetime.
  const options: object = { ...(reused && { mode: 'explicit' }), ...(cachesLong && { ttl: '12h' }) };
  return {
    input: markForGpt(prompt, inputOf, marked),
    ...((reused || cachesLong) && { prompt_cache_options: options }),
  };
}

function marked(item: ResponseInputItem): ResponseInputItem | undefined {
  const toMarkedParts = (text: string): ResponseInputText[] => [{ type: 'input_text', text, ...GPT_MARK }];
  if (item.type === 'function_call_output') return { ...item, output: toMarkedParts(String(item.output)) };
  const isInput = 'role' in item && 'content' in item && (item.role === 'user' || item.role === 'developer');
  return isInput ? { role: item.role, content: toMarkedParts(String(item.content)) } : undefined;
}

function convertTool({ name, description, parameters, hosted }: ToolDefinition): Tool {
  if (hosted) return name === 'web_search' ? { type: 'web_search' } : { type: 'image_generation' };
  // Left unsaid, strict mode is on, and makes every optional parameter required.
  return { type: 'function', name, description, parameters, strict: false };
}

function buildInputItems(turn: Turn): ResponseInputItem[] {
  if (turn.role === 'user') return [{ role: 'user', content: turn.text }];
  const results = turn.calls.map(
    ({ id, result }): ResponseInputItem => ({ type: 'function_call_output', call_id: id, output: result.text }),
  );
  return [...(ownItems(turn) ?? portableItems(turn)), ...results];
}

function portableItems({ text, calls }: AssistantTurn): ResponseInputItem[] {
  const message: ResponseInputItem[] = text ? [{ type: 'message', role: 'assistant', content: text }] : [];
  return [...message, ...calls.map((call): ResponseInputItem => ({ type: 'function_call', ...callFields(call) }))];
}

function ownItems(turn: AssistantTurn): ResponseInputItem[] | undefined {
  const items = ownSchema.safeParse(turn.own).data;
  if (items?.filter(isCall).length !== turn.calls.length) return undefined;
  const calls = turn.calls.map(callFields);
  const answered = items.map((item) => (isCall(item) ? { ...item, ...calls.shift() } : item));
  return replayable(answered) as ResponseInputItem[];
}

function callFields(call: AnsweredCall): { call_id: string; name: string; arguments: string } {
  return { call_id: call.id, name: call.name, arguments: call.arguments };
}
