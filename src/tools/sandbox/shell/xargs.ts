// just-bash's `xargs` ignores quotes, skips its command when the input is empty, and refuses `-n1` and `-I{}`.
import { type Command, defineCommand, EMPTY_BYTES } from 'just-bash';
import { type Options, parseOptions } from './filters/filter.js';
import { runNested } from './nested.js';
import { readInput, readOutput, toResult } from './streams.js';

const USAGE = '0/null d/delimiter= n/max-args= L/max-lines= I/replace= P/max-procs= r/no-run-if-empty';
const TAKES_NEXT = /^-[0r]*[dnLIP]$/;
const QUOTED = /'([^']*)'|"([^"]*)"|\\(.)|['"]/g;
const SOME_FAILED = 123;

const unquote = (word: string): string =>
  word.replace(QUOTED, (quote, single, double, escaped) => {
    if (quote.length === 1) throw new Error('unmatched quote; quotes are special unless you use -0');
    return single ?? double ?? escaped;
  });

/** The items of each line. */
function splitInput(input: string, options: Options): string[][] {
  const delimiter = options.has('null') ? '\0' : options.get('delimiter')?.replace('\\n', '\n').replace('\\t', '\t');
  if (delimiter) {
    const items = input.split(delimiter);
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
  if (!Number.isInteger(size) || size < 1) throw new Error('invalid number');
  return Array.from({ length: Math.ceil(units.length / size) }, (_, index) =>
    command.concat(units.slice(index * size, (index + 1) * size).flat()),
  );
}

export const xargs: Command = defineCommand('xargs', async (args, context) => {
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_NEXT.test(args[index - 1] ?? ''));
  const { options } = parseOptions(USAGE, start < 0 ? args : args.slice(0, start));
  const calls = listCalls(start < 0 ? ['echo'] : args.slice(start), readInput(context).toString(), options);
  const outputs: Buffer[] = [];
  let [errors, status] = ['', 0];
  for (const [name = '', ...rest] of calls) {
    const result = await runNested(context, name, rest, EMPTY_BYTES);
    outputs.push(readOutput(result));
    errors += result.stderr;
    if (result.exitCode !== 0) status = result.exitCode > 125 ? result.exitCode : SOME_FAILED;
    if (status > 125) break;
  }
  return toResult(Buffer.concat(outputs), errors, status);
});
