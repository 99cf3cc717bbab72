// Plays a demo model in the self-prompt protocol.
import type { ModelRequest } from '../model.js';
import script from './characters/self-prompt.json' with { type: 'json' };
import type { Character, ScriptedReply } from './script.js';
import { chance } from './script.js';

/** Undefined unless the request is one of self-prompt's two layers. */
export function playSelfPrompt(
  { name }: Character,
  { messages, tools, cacheKey }: ModelRequest,
): ScriptedReply | undefined {
  const told = messages.filter(({ role }) => role === 'user');
  if (!/interests you now/.test(told[0]?.text ?? '')) return undefined;
  const say = (text: string): ScriptedReply => ({ reasoning: '', text, calls: [] });
  if (told.length > 1) return say(script.reflection);

  const offered = script.choices.filter(({ tool }) => tools.some((each) => each.name === tool));
  const { tool, input } = offered[Math.floor(chance(`${name} ${cacheKey}`) * offered.length)] ?? {};
  if (tool === undefined) return say(script.withoutTools);
  if (messages.length > 1) return say(script.afterResult);
  return {
    reasoning: '',
    text: script.onChoosing,
    calls: [{ id: 'demo_choice', name: tool, arguments: JSON.stringify(input) }],
  };
}
