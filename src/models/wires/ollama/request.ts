// Builds a request for Ollama's chat API.
import type { ChatRequest, Message, Tool } from 'ollama/browser';
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { parseArguments } from '../../../session/messages.js';
import type { Prompt } from '../../prompt.js';
import { buildMessages } from '../chat/messages.js';
import type { WireTarget } from '../wire.js';

/** The client's types lack the two fields that stop Ollama from dropping what does not fit. */
type Request = ChatRequest & { stream: true; truncate: false; shift: false };

export function buildRequest(prompt: Prompt, target: WireTarget): Request {
  const { provider, spec, model, loaded } = target;
  const { reasoning, max_tokens, temperature, top_p } = spec;
  return {
    model,
    stream: true,
    truncate: false,
    shift: false,
    messages: convertMessages(buildMessages(prompt, target)),
    ...(prompt.tools.length > 0 && {
      tools: prompt.tools.map((tool) => ({ type: 'function', function: tool }) as Tool),
    }),
    think: reasoning === 'none' ? false : (reasoning as Request['think']),
    options: {
      num_ctx: loaded?.context,
      num_predict: max_tokens,
      temperature: temperature ?? provider.sampling?.temperature,
      top_p: top_p ?? provider.sampling?.top_p,
    },
  };
}

/** Ollama's messages are those of Chat Completions, with parsed arguments, named results and `thinking`. */
function convertMessages(messages: readonly ChatCompletionMessageParam[]): Message[] {
  const toolNames = new Map<string, string>();
  return messages.map((message) => {
    const plain = { role: message.role, content: String(message.content) };
    if (message.role === 'tool') {
      return { ...plain, tool_call_id: message.tool_call_id, tool_name: toolNames.get(message.tool_call_id) };
    }
    if (message.role !== 'assistant') return plain;
    const calls = message.tool_calls?.filter((call) => call.type === 'function');
    for (const call of calls ?? []) toolNames.set(call.id, call.function.name);
    return {
      ...plain,
      thinking: 'reasoning' in message ? String(message.reasoning) : undefined,
      tool_calls: calls?.map(({ id, function: { name, arguments: text } }) => ({
        id,
        function: { name, arguments: parseArguments(text) ?? {} },
      })),
    };
  });
}
