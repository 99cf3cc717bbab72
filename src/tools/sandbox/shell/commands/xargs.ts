// `xargs`. It runs one command at a time, whatever `-P` says.
import { NOT_EXECUTABLE, NOT_FOUND, runChild, toWords } from '../system/children.js';
import { UsageError } from '../system/errors.js';
import { NULL_DEVICE } from '../system/open-files.js';
import type { Program } from '../system/process.js';
import { defineCommand, type Options, parseOptions } from './filter.js';
import { readCode } from './tr.js';

const USAGE = '0/null d/delimiter= n/max-args= L/max-lines= I/replace= P/max-procs= r/no-run-if-empty';
const TAKES_NEXT = /^-[0r]*[dnLIP]$/;
const QUOTED = /'([^']*)'|"([^"]*)"|\\(.)|['"]/g;
/** A command that gives 255 ends the run. */
const [SOME_FAILED, ABORT] = [123, 255];

const unquote = (word: string): string =>
  word.replace(QUOTED, (quote, single, double, escaped) => {
    if (quote.length === 1) throw new UsageError('unmatched quote; quotes are special unless you use -0');
    return single ?? double ?? escaped;
  });

/** The items of each line. */
function splitInput(input: string, options: Options): string[][] {
  const delimiter = options.has('null') ? '\0' : options.get('delimiter');
  if (delimiter) {
    const items = input.split(String.fromCodePoint(readCode(delimiter)));
    return (items.at(-1) ? items : items.slice(0, -1)).map((item) => [item]);
  }
  const item = options.has('replace') ? /[^ \t].*/gs : /(?:'[^']*'|"[^"]*"|\\.|[^ \t])+/g;
  return input.split('\n').flatMap((line) => (/[^ \t]/.test(line) ? [line.match(item)?.map(unquote) ?? []] : []));
}

function listCalls(command: string[], input: string, options: Options): string[][] {
  const lines = splitInput(input, options);
  const mark = options.get('replace');
  if (mark) return lines.map(([item = '']) => command.map((word) => word.split(mark).join(item)));
  if (lines.length === 0) return options.has('no-run-if-empty') ? [] : [command];
  const units = options.has('max-lines') ? lines : lines.flat();
  const size = Number(options.get('max-lines') ?? options.get('max-args') ?? units.length);
  if (!Number.isInteger(size) || size < 1) throw new UsageError('invalid number');
  return Array.from({ length: Math.ceil(units.length / size) }, (_, index) =>
    command.concat(units.slice(index * size, (index + 1) * size).flat()),
  );
}

export const xargs: Program = defineCommand(async (process, args) => {
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_NEXT.test(args[index - 1] ?? ''));
  const { options } = parseOptions(USAGE, start < 0 ? args : args.slice(0, start));
  const input = await process.readAll(process.getFile(0));
  let status = 0;
  for (const call of listCalls(start < 0 ? ['echo'] : args.slice(start), input.toString(), options)) {
    const own = await runChild(process, toWords(call), [NULL_DEVICE]);
    if (own === NOT_EXECUTABLE || own === NOT_FOUND) return own;
    if (own === ABORT) throw new UsageError(`${call[0]}: exited with status ${ABORT}; aborting`);
    if (own !== 0) status = SOME_FAILED;
  }
  return status;
});
