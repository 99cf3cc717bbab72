// Some servers drop old messages that do not fit, and answer as if nothing had happened.
// The only sign is a count of input tokens that is too low for what was sent.
import type { Turn } from '../../history.js';
import type { Prompt } from '../../prompt.js';
import { ownOf, type Reading } from './own.js';

/** No context is smaller, whereas made-up counts mostly are. */
export const SMALLEST_CONTEXT = 1024;
/** A word is at least one token; the rest is a margin. */
const MIN_TOKENS_PER_WORD = 0.8;
const MAX_TOKENS_PER_BYTE = 0.5;
/** What a template may add to the last turn only. */
const TEMPLATE_SLACK = 8;
const WORD = /\S+/g;

interface EarlierReading extends Reading {
  /** All that it counted should still be counted now. */
  isFloor: boolean;
}

/** `counter` names whoever counted: another host has another template. */
export function checkCount(prompt: Prompt, tokens: number, counter: string): { reading: Reading; isShort: boolean } {
  const { earlier, words } = readingsIn(prompt);
  const reading = { tokens, words, setup: `${counter} ${prompt.toolChoice} ${JSON.stringify(prompt.tools).length}` };
  return { reading, isShort: wasTruncated(prompt, earlier, reading) };
}

function wasTruncated(prompt: Prompt, earlier: readonly EarlierReading[], now: Reading): boolean {
  const counts = earlier.map((reading) => reading.tokens);
  if (![...counts, now.tokens].some((tokens) => tokens > SMALLEST_CONTEXT)) return false;
  // A proxy may report one figure whatever it is sent. A full context does too, but at a round size.
  const isConstant = counts.length > 0 && counts.every((tokens) => tokens === now.tokens);
  if (isConstant && now.tokens % SMALLEST_CONTEXT !== 0) return false;
  if (now.words * MIN_TOKENS_PER_WORD > now.tokens) return true;

  const grewBefore = counts.some((tokens, position) => tokens > (counts[position - 1] ?? tokens));
  const fellShort = earlier.some(
    ({ isFloor, setup, tokens, words }) =>
      isFloor &&
      setup === now.setup &&
      now.tokens + TEMPLATE_SLACK < tokens + (now.words - words) * MIN_TOKENS_PER_WORD,
  );
  return grewBefore && fellShort && bytesOf(prompt) * MAX_TOKENS_PER_BYTE > now.tokens;
}

function readingsIn({ system, turns }: Prompt): { earlier: EarlierReading[]; words: number } {
  const earlier: EarlierReading[] = [];
  const lastUserTurn = turns.findLastIndex((turn) => turn.role === 'user');
  let words = countWords(system);
  let reasonedSinceUser = false;
  for (const [position, turn] of turns.entries()) {
    const { reading, reasoning, details, tagged, said } = turn.role === 'assistant' ? ownOf(turn) : {};
    // Templates drop the reasoning before the latest user message, so a count that included some may rightly fall.
    const isFloor = position > lastUserTurn || !reasonedSinceUser;
    // A reading of other words was taken before the history was summarised.
    if (reading?.words === words) earlier.push({ ...reading, isFloor });
    reasonedSinceUser = turn.role === 'assistant' && (reasonedSinceUser || Boolean(reasoning ?? details ?? tagged));
    words += wordsOf(turn, said ?? turn.text);
  }
  return { earlier, words };
}

/** The words that any template shows. Some show a turn's text or its calls, but not both. */
function wordsOf(turn: Turn, said: string): number {
  const text = countWords(said);
  if (turn.role === 'user' || turn.calls.length === 0) return text;
  const calls = turn.calls.reduce((sum, call) => sum + countWords(call.arguments), 0);
  const results = turn.calls.reduce((sum, call) => sum + countWords(call.result.text), 0);
  return (text > 0 ? Math.min(text, calls) : calls) + results;
}

function countWords(text: string): number {
  let words = 0;
  // The whole history is counted for each request, so no list of its words is made.
  while (WORD.test(text)) words++;
  return words;
}

function bytesOf({ system, tools, turns }: Prompt): number {
  const shown = turns.map((turn) => (turn.role === 'user' ? turn.text : [turn.text, turn.calls]));
  return Buffer.byteLength(JSON.stringify([system, tools, shown]));
}
