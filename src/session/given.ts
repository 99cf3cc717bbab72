// Reads the prompt, tool descriptions and wording from a session's setup.
import type { Setup, Wording } from './events.js';

/** All the text that an agent may be given. Tools are sorted by name, since their order may differ between runs. */
export function getPromptAndTools({ prompt, tools, wording }: Setup): Pick<Setup, 'prompt' | 'tools' | 'wording'> {
  return { prompt, tools: tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)), wording };
}

/** A named text of a wording; a list reads as its lines. */
export function describeWording(wording: Wording, name: string): string {
  return [wording[name] ?? ''].flat().join('\n');
}
