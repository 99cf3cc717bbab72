// `tr`. It works on bytes, as GNU's does, unless a set holds a character outside ASCII, which GNU's would tear apart.
import { StringDecoder } from 'node:string_decoder';
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { type Call, defineFilter } from './filter.js';

const CLASSES: Record<string, RegExp> = {
  alnum: /[A-Za-z\d]/,
  alpha: /[A-Za-z]/,
  blank: /[ \t]/,
  cntrl: /[^ -~]/,
  digit: /\d/,
  graph: /[!-~]/,
  lower: /[a-z]/,
  print: /[ -~]/,
  punct: /[!-/:-@[-`{-~]/,
  space: /\s/,
  upper: /[A-Z]/,
  xdigit: /[\dA-Fa-f]/,
};
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ONE = String.raw`(\\[0-7]{1,3}|\\.|.)`;
const ITEM = new RegExp(String.raw`\[:(\w+):\]|\[${ONE}\*(\d*)\]|\[=(.)=\]|${ONE}(?:-${ONE})?`, 'gsu');

const listRange = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index));

export function readCode(written: string): number {
  if (/^\\[0-7]/.test(written)) return Number.parseInt(written.slice(1), 8);
  const letter = written.replace(/^\\(.)/su, (_, escaped) => ESCAPES[escaped] ?? escaped);
  return letter.codePointAt(0) ?? 0;
}

/** `[x*]` repeats to `fill` characters. */
function expandSet(set: string, fill = 1): string[] {
  return [...set.matchAll(ITEM)].flatMap(([item, name, repeated, times, equivalent, from = '', to = from]) => {
    if (repeated) return Array(Math.min(Number(times) || fill, fill)).fill(String.fromCodePoint(readCode(repeated)));
    if (equivalent) return equivalent;
    if (name && !Object.hasOwn(CLASSES, name)) throw new UsageError(`invalid character class '${name}'`);
    if (name) return listRange(0, 127).filter((letter) => CLASSES[name]?.test(letter));
    if (readCode(from) > readCode(to)) throw new UsageError(`the ends of the range '${item}' are in reverse order`);
    return listRange(readCode(from), readCode(to));
  });
}

/** The options end at the first set, as the second may be like `-_`. */
function markEndOfOptions(args: string[]): string[] {
  const end = args.findIndex((arg) => arg === '--' || !/^-./.test(arg));
  return end < 0 || args[end] === '--' ? args : [...args.slice(0, end), '--', ...args.slice(end)];
}

async function runTr({ process, options, operands }: Call): Promise<string> {
  const [deletes, squeezes, isComplement] = ['delete', 'squeeze-repeats', 'complement'].map((name) =>
    options.has(name),
  );
  const [first, second, extra] = operands;
  if (first === undefined || (!second && deletes === squeezes)) throw new UsageError('missing operand');
  if ((extra ?? (deletes && !squeezes ? second : undefined)) !== undefined) throw new UsageError('extra operand');

  const listed = expandSet(first);
  const from = isComplement ? listRange(0, 255).filter((letter) => !listed.includes(letter)) : listed;
  const to = expandSet(second ?? '', from.length);
  const places = new Map(from.map((letter, index) => [letter, index]));
  const [inFirst, inSecond] = [new Set(listed), new Set(to)];
  const isInFirst = (letter: string): boolean => inFirst.has(letter) !== isComplement;

  let last = '';
  const translate = (text: string): string => {
    let output = '';
    for (const read of text) {
      if (deletes && isInFirst(read)) continue;
      const letter = (!deletes && isInFirst(read) && (to[places.get(read) ?? -1] ?? to.at(-1))) || read;
      const isRepeat = squeezes && letter === last && (second ? inSecond.has(letter) : isInFirst(letter));
      if (!isRepeat) output += letter;
      last = letter;
    }
    return output;
  };

  // The input may be endless, as in `tr -dc a-z < /dev/urandom | head -c 8`.
  const encoding = /\P{ASCII}/u.test(operands.join('')) ? 'utf8' : 'latin1';
  const decoder = new StringDecoder(encoding);
  for await (const piece of process.readPieces(process.getFile(0)))
    await process.write(1, Buffer.from(translate(decoder.write(piece)), encoding));
  return Buffer.from(translate(decoder.end()), encoding).toString('latin1');
}

export const tr: Program = defineFilter('c/complement d/delete s/squeeze-repeats', runTr, markEndOfOptions);
