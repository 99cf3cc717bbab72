// `head` and `tail`. just-bash's read `-c 1K` as 1 and `-c +5` as 5, and lack `-n -2`.
import type { Command } from 'just-bash';
import { defineFilter, splitLines, toBytes } from './filter.js';

/** The bounds of what is kept, as for `slice`. */
type Choose = (sign: string, count: number, length: number) => [number, number];

function parseCount(text: string): [string, number] {
  const [, sign = '', digits, unit = '', style] = /^\s*([-+]?)(\d+)(?:([kKMG])(i?B)?)?$/.exec(text) ?? [];
  if (!digits) throw new Error(`invalid number: '${text}'`);
  return [sign, Number(digits) * (style === 'B' ? 1000 : 1024) ** (unit ? 'KMG'.indexOf(unit.toUpperCase()) + 1 : 0)];
}

/** `-5` is short for `-n 5`. */
const expandCount = (args: string[]): string[] =>
  args.map((arg, index) =>
    /^(-\d+|\+\d+)$/.test(arg) && !/^(-\w*[nc]|--lines|--bytes)$/.test(args[index - 1] ?? '')
      ? `--lines=${arg.replace('-', '')}`
      : arg,
  );

const defineEnd = (name: string, choose: Choose): Command =>
  defineFilter(
    name,
    'n/lines= c/bytes= q/quiet v/verbose',
    async ({ options, operands, readFiles }) => {
      const [sign, count] = parseCount(options.get('bytes') ?? options.get('lines') ?? '10');
      const hasTitles = options.has('verbose') || (operands.length > 1 && !options.has('quiet'));
      const parts = (await readFiles()).map(({ name: file, text }) => {
        const title = hasTitles ? `==> ${file === '-' ? 'standard input' : toBytes(file)} <==\n` : '';
        if (options.has('bytes')) return title + text.slice(...choose(sign, count, text.length));
        const lines = splitLines(text);
        return title + lines.slice(...choose(sign, count, lines.length)).join('');
      });
      return parts.join(hasTitles ? '\n' : '');
    },
    expandCount,
  );

export const head: Command = defineEnd('head', (sign, count, length) => [
  0,
  sign === '-' ? Math.max(0, length - count) : count,
]);

export const tail: Command = defineEnd('tail', (sign, count, length) => [
  Math.max(0, sign === '+' ? count - 1 : length - count),
  length,
]);
