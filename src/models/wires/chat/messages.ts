// Converts a prompt to Chat Completions messages.
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { type AssistantTurn, EMPTY, type Turn } from '../../history.js';
import type { Prompt } from '../../prompt.js';
import type { ChatDialect } from '../../provider-rows.js';
import type { WireTarget } from '../wire.js';
import type { ExtraContent, ReasoningDetail } from './chunk.js';
import { findOwn, type NativeTurn } from './own.js';

/** Gemini demands a signature on a turn's first call, and takes this one for a call that it did not make. */
const SKIP_SIGNATURE: ExtraContent = { google: { thought_signature: 'skip_thought_signature_validator' } };

export function buildMessages({ system, turns }: Prompt, target: WireTarget): ChatCompletionMessageParam[] {
  const said = (target.rules.has('alternating-roles') ? withUserTurnsJoined(turns) : turns).flatMap((turn) =>
    turnMessages(turn, target),
  );
  const history = target.rules.has('answer-after-results') ? said.flatMap(withAnswerBefore) : said;
  return system ? [{ role: 'system', content: system }, ...history] : history;
}

function withUserTurnsJoined(turns: readonly Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const earlier = turn.role === 'user' && joined.at(-1)?.role === 'user' ? joined.pop() : undefined;
    joined.push(earlier ? { role: 'user', text: `${earlier.text}\n\n${turn.text}` } : turn);
  }
  return joined;
}

/** This turn is only in the request: the model did not write it, so no log has it. */
function withAnswerBefore(
  message: ChatCompletionMessageParam,
  position: number,
  all: ChatCompletionMessageParam[],
): ChatCompletionMessageParam[] {
  const followsResult = message.role === 'user' && all[position - 1]?.role === 'tool';
  return followsResult ? [{ role: 'assistant', content: EMPTY }, message] : [message];
}

function turnMessages(turn: Turn, { provider: { dialect }, rules }: WireTarget): ChatCompletionMessageParam[] {
  if (turn.role === 'user') return [{ role: 'user', content: turn.text }];
  const own = findOwn(turn);
  const content = (dialect.returnsReasoning && own.tagged) || (own.said ?? turn.text);
  if (!content && turn.calls.length === 0 && !dialect.keepsEmptyTurns) return [];

  const extras = callExtras(turn, own, dialect);
  const calls = turn.calls.map((call, position) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: call.arguments },
    extra_content: extras[position],
  }));
  const message = {
    role: 'assistant' as const,
    // Hosted services refuse empty text, and chat templates stumble over null.
    content: content || (dialect.keepsEmptyTurns ? '' : null),
    ...(rules.has('reasoning-in-every-turn') && { reasoning_content: own.reasoning?.text ?? EMPTY }),
    ...(dialect.returnsReasoning && !rules.has('no-reasoning-back') && reasoningFields(own)),
    ...(calls.length > 0 && { tool_calls: calls }),
    extra_content: own.extra,
  };
  return [
    message,
    ...turn.calls.map(({ id, result }) => ({ role: 'tool' as const, tool_call_id: id, content: result.text })),
  ];
}

function callExtras({ calls }: AssistantTurn, own: NativeTurn, dialect: ChatDialect): (ExtraContent | undefined)[] {
  const extras = calls.map((_, position) => own.callExtras?.[position] ?? undefined);
  if (dialect.reasoningFields !== 'gemini' || extras[0]?.google?.thought_signature) return extras;
  if (!own.extra && !own.callExtras) return calls.map(() => SKIP_SIGNATURE);
  return [own.extra ?? SKIP_SIGNATURE, ...extras.slice(1)];
}

function reasoningFields({ details, reasoning }: NativeTurn): object {
  if (!details) return reasoning ? { [reasoning.field]: reasoning.text } : {};
  const valid = details.filter((detail) => !lacksSignature(detail));
  return valid.length > 0 ? { reasoning_details: valid } : {};
}

/** Claude refuses thinking that was cut off before it was signed. */
function lacksSignature({ type, format, signature }: ReasoningDetail): boolean {
  return type === 'reasoning.text' && String(format).startsWith('anthropic') && !signature;
}
