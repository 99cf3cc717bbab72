// `cut`. Unlike GNU's, it does not tear apart a character outside ASCII.
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { defineFilter, splitCharacters, splitLines, toBytes } from './filter.js';

function parseRanges(list: string): [number, number][] {
  return list.split(/[, ]/).map((range) => {
    const [, from, dash, to] = /^(?!-?$)(\d*)(-?)(\d*)$/.exec(range) ?? [];
    const [first, last] = [Number(from || 1), dash ? Number(to || Infinity) : Number(from)];
    if (!(first >= 1 && first <= last)) throw new UsageError(`invalid list '${list}': positions are numbered from 1`);
    return [first, last];
  });
}

const USAGE = 'b/bytes= c/characters= f/fields= d/delimiter= s/only-delimited complement output-delimiter=';

export const cut: Program = defineFilter(USAGE, async ({ options, readFiles }) => {
  const [unit, other] = ['bytes', 'characters', 'fields'].filter((name) => options.has(name));
  if (!unit || other) throw new UsageError('you must specify one list of bytes, characters, or fields');
  if (unit !== 'fields' && options.has('delimiter')) throw new UsageError('a delimiter needs a list of fields');
  const delimiter = toBytes(options.get('delimiter') ?? '\t') || '\0';
  if (splitCharacters(delimiter).length > 1) throw new UsageError('the delimiter must be a single character');
  const joint = options.get('output-delimiter');
  if (unit !== 'fields' && joint !== undefined) throw new UsageError('--output-delimiter needs a list of fields here');

  const ranges = parseRanges(options.get(unit) ?? '');
  const isChosen = (_: string, index: number): boolean =>
    ranges.some(([first, last]) => index + 1 >= first && index + 1 <= last) !== options.has('complement');
  const cutLine = (line: string): string => {
    if (unit !== 'fields')
      return `${(unit === 'bytes' ? [...line] : splitCharacters(line)).filter(isChosen).join('')}\n`;
    if (!line.includes(delimiter)) return options.has('only-delimited') ? '' : `${line}\n`;
    const fields = line.split(delimiter).filter(isChosen);
    return `${fields.join(joint === undefined ? delimiter : toBytes(joint))}\n`;
  };
  const lines = (await readFiles()).flatMap(({ text }) => (delimiter === '\n' ? [text] : splitLines(text)));
  return lines.map((line) => cutLine(line.replace(/\n$/, ''))).join('');
});
