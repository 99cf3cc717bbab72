// JSON.parse rounds integers above 2^53, such as the ids in a tool call's arguments. These functions keep the original
// digits beside the rounded number, and write them back. Node 20 gives a reviver no access to the source text.
import { randomUUID } from 'node:crypto';

const MAY_HAVE_LONG_INTEGER = /[:,[]\s*-?\d{16,}\s*[,\]}]/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Starts a string that stands for a long integer. It is random, so no log can contain it. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

/** By the object or array that holds them, and then by key. */
const originalDigits = new WeakMap<object, Map<string, string>>();

function markIfLong(token: string): string {
  return /^-?[1-9]\d*$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token;
}

export function parseKeepingDigits(text: string): unknown {
  const marked = MAY_HAVE_LONG_INTEGER.test(text) ? text.replace(STRING_OR_NUMBER, markIfLong) : text;
  const root = { value: JSON.parse(marked) };
  // A reviver would overflow the stack on deeply nested input.
  const holders: Record<string, unknown>[] = marked.length === text.length ? [] : [root];
  for (const holder of holders) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'object' && value !== null) holders.push(value as Record<string, unknown>);
      if (typeof value !== 'string' || !value.startsWith(MARK)) continue;
      const digits = value.slice(MARK.length);
      holder[key] = Number(digits);
      originalDigits.set(holder, (originalDigits.get(holder) ?? new Map<string, string>()).set(key, digits));
    }
  }
  return root.value;
}

export function stringifyKeepingDigits(value: unknown): string {
  return JSON.stringify(value, function mark(this: object, key: string, inner: unknown): unknown {
    const digits = originalDigits.get(this)?.get(key);
    return digits === undefined ? inner : `${MARK}${digits}`;
  }).replace(MARKED, '$1');
}
