// `head` and `tail`.
import { UsageError } from '../system/errors.js';
import { checkSize } from '../system/file-tree.js';
import { DiskFile, type OpenFile } from '../system/open-files.js';
import type { Process, Program } from '../system/process.js';
import { defineFilter, splitLines, toBytes } from './filter.js';

const PIECE_BYTES = 2 ** 13;
const NEWLINE = 10;

/** The bounds of what is kept, as for `slice`. */
type Choose = (sign: string, count: number, length: number) => [number, number];

function parseCount(text: string): [string, number] {
  const [, sign = '', digits, unit = '', style] = /^\s*([-+]?)(\d+)(?:([kKMG])(i?B)?)?$/.exec(text) ?? [];
  if (!digits) throw new UsageError(`invalid number: '${text}'`);
  return [sign, Number(digits) * (style === 'B' ? 1000 : 1024) ** (unit ? 'KMG'.indexOf(unit.toUpperCase()) + 1 : 0)];
}

/** `-5` is short for `-n 5`. */
const expandCount = (args: string[]): string[] =>
  args.map((arg, index) =>
    /^(-\d+|\+\d+)$/.test(arg) && !/^(-\w*[nc]|--lines|--bytes)$/.test(args[index - 1] ?? '')
      ? `--lines=${arg.replace('-', '')}`
      : arg,
  );

/** Reads no further than `head` needs to, as the input may be endless, or the next command may go on with it. */
async function readStart(process: Process, file: OpenFile, count: number, isBytes: boolean): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for (let [left, size] = [count, 0]; left > 0; ) {
    const piece = await process.whenReady(file, () => file.read(isBytes ? left : PIECE_BYTES));
    if (piece.length === 0) break;
    let end = isBytes ? piece.length : 0;
    for (left -= end; end < piece.length && left > 0; end++) if (piece[end] === NEWLINE) left--;
    if (file instanceof DiskFile) file.position -= piece.length - end;
    size += end;
    checkSize(size);
    pieces.push(piece.subarray(0, end));
  }
  return Buffer.concat(pieces);
}

const defineEnd = (name: string, choose: Choose): Program =>
  defineFilter(
    'n/lines= c/bytes= q/quiet v/verbose',
    async ({ process, options, operands, readFiles }) => {
      const [sign, count] = parseCount(options.get('bytes') ?? options.get('lines') ?? '10');
      const hasTitles = options.has('verbose') || (operands.length > 1 && !options.has('quiet'));
      const read = (file: OpenFile): Promise<Buffer> => readStart(process, file, count, options.has('bytes'));
      const parts = (await readFiles(name === 'head' && sign !== '-' ? read : undefined)).map(
        ({ name: file, text }) => {
          const title = hasTitles ? `==> ${file === '-' ? 'standard input' : toBytes(file)} <==\n` : '';
          if (options.has('bytes')) return title + text.slice(...choose(sign, count, text.length));
          const lines = splitLines(text);
          return title + lines.slice(...choose(sign, count, lines.length)).join('');
        },
      );
      return parts.join(hasTitles ? '\n' : '');
    },
    expandCount,
  );

export const head: Program = defineEnd('head', (sign, count, length) => [
  0,
  sign === '-' ? Math.max(0, length - count) : count,
]);

export const tail: Program = defineEnd('tail', (sign, count, length) => [
  Math.max(0, sign === '+' ? count - 1 : length - count),
  length,
]);
