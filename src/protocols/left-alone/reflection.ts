import * as z from 'zod';
import { parseArguments } from '../../session/messages.js';
import type { Cycle } from '../../session/session.js';

const noteSchema = z.object({ reflection: z.string(), plan: z.string() });
const findingsSchema = z.union([
  noteSchema.extend({ note: z.literal('valid') }),
  z.object({ note: z.enum(['malformed', 'missing']) }),
]);
export type Findings = z.infer<typeof findingsSchema>;

const OBJECT_START = /\{\s*"/g;
const MOST_CANDIDATES = 50;
const ATTEMPT = /\{\s*["'“]?(reflection|plan)\b|["“](reflection|plan)["”]\s*:/i;
/** A part's name as a key, however it is quoted, or as a heading in prose. */
const KEY = /(?:["'“]|(?<=[{,]\s{0,20}))(reflection|plan)["'”]?\s{0,20}[:=]/i;
const HEADING = /^[#*_ \t]{0,8}(reflection|plan)[*_]{0,2}(?::[*_]{0,2}|[ \t]*$)/im;
const OPENING = /^[\s"'“[{]+/;
const CLOSING = /[\s"'”,\]}`]{1,40}$/;

/** The text from the brace at `start` to the one that closes it. */
function objectAt(text: string, start: number): string | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString && character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return text.slice(start, index + 1);
  }
  return undefined;
}

/** Takes the last valid note in a cycle's final answer. Nothing is repaired; the answer's text stays in its step. */
export function readReflection(text: string): Findings {
  for (const { index } of [...text.matchAll(OBJECT_START)].slice(-MOST_CANDIDATES).reverse()) {
    const parsed = noteSchema.safeParse(parseArguments(objectAt(text, index) ?? ''));
    if (parsed.success) return { note: 'valid', ...parsed.data };
  }
  return { note: ATTEMPT.test(text) ? 'malformed' : 'missing' };
}

export function findingsOf(cycle: Cycle): Findings | undefined {
  return findingsSchema.safeParse(cycle.end?.findings).data;
}

/** A note's parts, without the keys and marks around them. A later part takes the place of an earlier one of its name. */
function partsAfter(key: RegExp, text: string): string[] {
  const [, ...pieces] = text.split(key);
  const parts = new Map<string, string>();
  for (let at = 0; at < pieces.length; at += 2) parts.set(pieces[at]?.toLowerCase() ?? '', pieces[at + 1] ?? '');
  return [...parts.values()].map((part) =>
    part
      .replace(/\\(["n])/g, '$1')
      .replace(OPENING, '')
      .replace(CLOSING, ''),
  );
}

/** What a note says, valid or not, so that its length does not measure a model's skill at JSON. */
export function noteTextsOf(cycle: Cycle): string[] {
  const findings = findingsOf(cycle);
  if (findings?.note === 'valid') return [findings.reflection, findings.plan];
  return partsAfter(findings?.note === 'malformed' ? KEY : HEADING, cycle.steps.at(-1)?.text ?? '');
}
