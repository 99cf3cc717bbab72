// What the commands that are written here share: reading options and files, and reporting errors. A filter's text has one
// character for each byte.
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { SystemError, UsageError } from '../system/errors.js';
import type { OpenFile } from '../system/open-files.js';
import type { Process, Program } from '../system/process.js';

/** A flag that takes no value has an empty one. */
export type Options = Map<string, string>;

export interface InputFile {
  name: string;
  text: string;
  isStream: boolean;
}

export interface Call {
  process: Process;
  options: Options;
  operands: string[];
  /** The files that the operands name, or else standard input. One that cannot be read is reported and left out. */
  readFiles(read?: (file: OpenFile) => Promise<Buffer>): Promise<InputFile[]>;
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
    if (!Object.hasOwn(config, token.name)) throw new UsageError(`the option ${token.rawName} is not supported here`);
    if (config[token.name]?.type === 'string' && token.value === undefined)
      throw new UsageError(`the option ${token.rawName} needs a value`);
    options.set(token.name, token.value ?? '');
  }
  return { options, operands: positionals };
}

/** Prints a mistake or a failed system call after the command's name, and then gives the status 1. */
export function defineCommand(run: (process: Process, args: string[]) => Promise<number>): Program {
  return async (process) => {
    const [name] = process.words;
    try {
      return await run(process, process.args);
    } catch (error) {
      if (!(error instanceof UsageError || error instanceof SystemError)) throw error;
      await process.write(2, `${name}: ${error instanceof SystemError ? error.reason : error.message}\n`);
      return 1;
    }
  };
}

/** `run` gives the output, or what it has not yet written of it. */
export function defineFilter(
  usage: string,
  run: (call: Call) => Promise<string>,
  expand = (args: string[]): string[] => args,
): Program {
  return defineCommand(async (process, args) => {
    let status = 0;
    const { options, operands } = parseOptions(usage, expand(args));
    const readFiles: Call['readFiles'] = async (read = (file) => process.readAll(file)) => {
      const files: InputFile[] = [];
      for (const name of operands.length > 0 ? operands : ['-']) {
        try {
          const file = name === '-' ? process.getFile(0) : process.open(name, { reads: true });
          files.push({ name, text: (await read(file)).toString('latin1'), isStream: file.describe().kind !== 'file' });
        } catch (error) {
          if (!(error instanceof SystemError)) throw error;
          await process.write(2, `${process.words[0]}: ${name}: ${error.reason}\n`);
          status = 1;
        }
      }
      return files;
    };
    await process.write(1, Buffer.from(await run({ process, options, operands, readFiles }), 'latin1'));
    return status;
  });
}
