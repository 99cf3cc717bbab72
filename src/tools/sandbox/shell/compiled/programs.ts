// The commands that are real programs, compiled to WebAssembly in vendor/commands. just-bash's own versions of these give
// wrong answers without an error, in too many ways to correct from outside.
import { type Command, type CommandContext, defineCommand, type ExecResult } from 'just-bash';
import { toResult } from '../streams.js';
import { defineWrapper } from '../wrapper.js';
import { isCrash, Machine } from './machine.js';
import { createSystem, Exit } from './system-calls.js';

const NAMES = 'awk cmp du egrep expr fgrep find grep jq nl od paste sed sort stat tac uniq xxd'.split(' ');
const CRASHED = 134;

/** Making a machine takes longer than most commands do, so one is kept. */
let idle: Machine | undefined;

async function runProgram(name: string, args: string[], context: CommandContext): Promise<ExecResult> {
  const machine = idle ?? new Machine();
  idle = undefined;
  const { calls, output, errors, closeFiles } = createSystem([context.cwd, name, ...args], context, machine.memory);
  let exitCode = 0;
  try {
    await machine.run(calls);
  } catch (error) {
    if (isCrash(error)) return { stdout: '', stderr: `${name}: stopped: ${error.message}\n`, exitCode: CRASHED };
    if (!(error instanceof Exit)) throw error;
    exitCode = error.status;
  }
  if (machine.isReusable) idle = machine;
  await closeFiles();
  return toResult(output.content, errors.content.toString(), exitCode);
}

export const compiledCommands: Command[] = [
  ...NAMES.map((name) => defineCommand(name, (args, context) => runProgram(name, args, context))),
  // just-bash's own rounds halves upward and takes `\377` for a character, but only it has `-v`, `%q` and `\u`.
  defineWrapper('printf', (args, runOriginal, context) => {
    const [format = ''] = args;
    const isCompiled = /%[-+ #\d.*]*[efg]|\\[0-7x]/.test(format) && !/^-|%[-\d]*[q(]|\\[uU"'?]/.test(format);
    return isCompiled ? runProgram('printf', args, context) : runOriginal(args);
  }),
  // just-bash's own takes `\xff` for a character too.
  defineWrapper('echo', (args, runOriginal, context) => {
    const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const [flags, text] = [args.slice(0, start).join(''), args.slice(start).join(' ')];
    if (!/e[^E]*$/.test(flags) || !/\\(x[89a-fA-F]|0[23][0-7]{2})/.test(text)) return runOriginal(args);
    if (/\\[uU]/.test(text)) throw new Error('\\u cannot be mixed with bytes outside ASCII here');
    return runProgram('printf', [flags.includes('n') ? '%b' : '%b\n', text], context);
  }),
];
