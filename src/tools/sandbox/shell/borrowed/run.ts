// Runs one of just-bash's commands in a process. Such a command takes all of its input at once, and gives its output at the end.
import {
  Bash,
  type BashOptions,
  defineCommand as defineJustBashCommand,
  type ExecResult,
  stdoutAsBytes,
} from 'just-bash';
import { SHELL_LIMITS } from '../../jobs.js';
import { defineCommand } from '../commands/filter.js';
import { readClock } from '../system/clock.js';
import { Stop } from '../system/errors.js';
import type { OpenFile } from '../system/open-files.js';
import type { Process, Program } from '../system/process.js';
import { ProcessFileSystem } from './file-system.js';

export interface Output {
  stdout: Buffer;
  stderr: string;
  exitCode: number;
}

const MOST_BYTES = SHELL_LIMITS.pipedMegabytes * 2 ** 20;
const [POLL_MS, LONGEST_POLL_MS] = [20, 60_000];
const LIMITS: BashOptions['executionLimits'] = {
  maxOutputSize: MOST_BYTES,
  maxStringLength: MOST_BYTES,
  maxLoopIterations: 10_000_000,
  // The limit on processor time stands in for these. Those in milliseconds go by the wall clock.
  maxJqIterations: Infinity,
  maxWorkUnits: Infinity,
  maxExecutionTimeMs: Infinity,
  maxExtensionCleanupTimeMs: Infinity,
  maxJsTimeoutMs: Infinity,
  maxPythonTimeoutMs: Infinity,
  maxSqliteTimeoutMs: Infinity,
};

/** Aborts when the simulated clock reaches `deadline`. */
async function runUntil<Value>(
  deadline: number,
  controller: AbortController,
  run: () => Promise<Value>,
): Promise<Value> {
  let poll: NodeJS.Timeout | undefined;
  const check = (): void => {
    const leftMs = deadline - readClock();
    if (leftMs <= 0) controller.abort();
    // Waking more often would look like progress to the watchdog of a command that is blocked.
    else if (leftMs < Infinity) poll = setTimeout(check, Math.min(LONGEST_POLL_MS, Math.max(POLL_MS, leftMs)));
  };
  check();
  try {
    return await run();
  } finally {
    clearTimeout(poll);
  }
}

export const peekInput = async (process: Process): Promise<Buffer> =>
  process.descriptors.has(0) ? process.peekAll(process.getFile(0)) : Buffer.alloc(0);

export const consumeInput = (process: Process): unknown => process.descriptors.get(0)?.file.read(Infinity);

/** `input` stays to be read by the next command, unless this one opens /dev/stdin. */
export async function runBorrowed(
  process: Process,
  [name = '', ...args]: string[],
  input: Buffer = Buffer.alloc(0),
  options: BashOptions = {},
  controller = new AbortController(),
): Promise<Output> {
  const named = process.args.flatMap((arg): OpenFile | [] =>
    /^\/dev\/(stdin|fd\/\d+)$/.test(arg) ? (process.findStream(arg) ?? []) : [],
  );
  for (const file of named) await process.peekAll(file);
  const fs = new ProcessFileSystem(process);
  // The result of a whole script is always text, so the command's own is kept.
  let own: ExecResult | undefined;
  const keeper = defineJustBashCommand(name, async (_, { origCommand }) => {
    own = await origCommand?.(args);
    return { stdout: '', stderr: '', exitCode: 0 };
  });
  const customCommands = [keeper, ...(options.customCommands ?? [])];
  const bash = new Bash({ fs, cwd: process.folder, executionLimits: LIMITS, ...options, customCommands });
  const [env, stdin] = [Object.fromEntries(process.variables), input.toString('latin1')];
  const whole = await runUntil(process.deadline, controller, () =>
    bash.exec(`/usr/bin/${name}`, { env, replaceEnv: true, stdin, stdinKind: 'bytes', signal: controller.signal }),
  );
  const result = own ?? whole;
  // This is the turn of a `timeout` that has run out.
  if (readClock() >= process.deadline) await process.waitUntil(() => true);
  process.endIfSignalled();
  const limit = /^(?:bash: )?(.*?),? increase executionLimits\./m.exec(result.stderr)?.[1];
  if (limit) throw new Stop(limit.slice(0, 200));
  return { ...result, stdout: Buffer.from(String(stdoutAsBytes(result)), 'latin1') };
}

/** Defines a program whose output comes all at once. */
export const defineWithOutput = (run: (process: Process, args: string[]) => Promise<Output>): Program =>
  defineCommand(async (process, args) => {
    const { stdout, stderr, exitCode } = await run(process, args);
    await process.write(1, stdout);
    await process.write(2, stderr);
    return exitCode;
  });

/** For a command that never reads its standard input. */
export const defineBorrowed = (name: string): Program =>
  defineWithOutput((process, args) => runBorrowed(process, [name, ...args]));

/** just-bash does not say whether a command has read its input, so this goes by its arguments. */
function readsInput(process: Process, name: string, args: string[]): boolean {
  if (name === 'tar' && /^(-?\w*c|--create)/.test(args[0] ?? '')) return false;
  if (args.includes('-')) return true;
  if (name === 'sqlite3') return args.filter((arg) => !arg.startsWith('-')).length < 2;
  if (name === 'tar') return !args.some((arg, index) => /^(-\w*f|--file)/.test(index === 0 ? `-${arg}` : arg));
  const exists = (arg: string): boolean =>
    /^\/dev\/fd\//.test(arg) || (/[^.]/.test(arg) && process.computer.tree.lookUp(process.resolve(arg)) !== undefined);
  return !args.some(exists);
}

export const defineBorrowedFilter = (name: string): Program =>
  defineWithOutput(async (process, args) => {
    const output = await runBorrowed(process, [name, ...args], await peekInput(process));
    // A file that is absent must not cost a `while read` loop the rest of its list.
    if (readsInput(process, name, args) && !(output.exitCode && /No such file/.test(output.stdout + output.stderr)))
      consumeInput(process);
    return output;
  });
