// What the text filters share: reading options and files, and reporting errors. Their text has one character for each byte.
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { type Command, type CommandContext, defineCommand } from 'just-bash';
import { describeFileError, readInput, toResult } from '../streams.js';

/** A flag that takes no value has an empty one. */
export type Options = Map<string, string>;

export interface Call {
  options: Options;
  operands: string[];
  /** The files that the operands name, or else standard input. One that cannot be read is reported and left out. */
  readFiles(names?: string[]): Promise<{ name: string; text: string }[]>;
}

export const toText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
export const toBytes = (text: string): string => Buffer.from(text).toString('latin1');
/** Each keeps its newline. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
export const splitCharacters = (bytes: string): string[] => bytes.match(/[\xc2-\xf4][\x80-\xbf]{1,3}|./gs) ?? [];

/** Each entry of `usage` is like `n/lines=`: a letter if it has one, a name, and `=` if it takes a value. */
export function parseOptions(usage: string, args: string[]): { options: Options; operands: string[] } {
  const config: NonNullable<ParseArgsConfig['options']> = {};
  for (const [, short, name = '', takesValue] of usage.matchAll(/(?:(\w)\/)?([\w-]+)(=)?/g))
    config[name] = { type: takesValue ? 'string' : 'boolean', ...(short && { short }) };
  const { tokens, positionals } = parseArgs({ args, options: config, strict: false, tokens: true });
  const options: Options = new Map();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    if (!Object.hasOwn(config, token.name)) throw new Error(`the option ${token.rawName} is not supported here`);
    if (config[token.name]?.type === 'string' && token.value === undefined)
      throw new Error(`the option ${token.rawName} needs a value`);
    options.set(token.name, token.value ?? '');
  }
  return { options, operands: positionals };
}

async function readFile(name: string, context: CommandContext): Promise<string> {
  if (name === '-' || name === '/dev/stdin') return readInput(context).toString('latin1');
  return context.fs.readFile(context.fs.resolvePath(context.cwd, name), 'latin1');
}

/** just-bash prints what `run` throws after the command's name, and gives the status 1. */
export function defineFilter(
  name: string,
  usage: string,
  run: (call: Call) => Promise<string>,
  expand = (args: string[]): string[] => args,
): Command {
  return defineCommand(name, async (args, context) => {
    let errors = '';
    const { options, operands } = parseOptions(usage, expand(args));
    const readFiles: Call['readFiles'] = async (names = operands) => {
      const files = [];
      for (const file of names.length > 0 ? names : ['-']) {
        try {
          files.push({ name: file, text: await readFile(file, context) });
        } catch (error) {
          errors += `${name}: ${file}: ${describeFileError(error)}\n`;
        }
      }
      return files;
    };
    const output = await run({ options, operands, readFiles });
    return toResult(Buffer.from(output, 'latin1'), errors, errors ? 1 : 0);
  });
}
