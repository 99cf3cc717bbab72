// Makes just-bash's JavaScript behave like the `node` that models know.
import { type Command, defineCommand } from 'just-bash';
import { runChild, toWords } from '../system/children.js';
import { attempt, Stop, UsageError } from '../system/errors.js';
import { makeCollector, makeInput } from '../system/open-files.js';
import type { Process, Program } from '../system/process.js';
import { BYTE_ESCAPES, NO_NEWLINE, restoreBytes } from './escapes.js';
import { ProcessFileSystem } from './file-system.js';
import { WATCH, WATCH_BOOTSTRAP, watchFloatingPromises } from './floating-promises.js';
import { defineWithOutput, peekInput, runBorrowed } from './run.js';

/** A program's file in /usr/bin, which just-bash needs to find before it runs the command of that name. */
const RUN_CHILD = 'env';

const joinWrites = (output: string): string => output.replaceAll(`${NO_NEWLINE}\n`, '');

/** Runs before each script. Timers fire at once, in the order of their times. */
const NODE_BOOTSTRAP = `
process.argv.unshift('node');
{
  const fs = require('fs');
  const { readFileSync } = fs;
  fs.readFileSync = (path, options) => readFileSync(path === 0 ? '/dev/stdin' : path, options);

  const escapeBytes = (data, encoding) =>
    typeof data !== 'object' && typeof encoding !== 'string'
      ? data
      : Buffer.from(data, encoding).toString('hex').replace(/../g, (hex) => String.fromCharCode(${BYTE_ESCAPES} + parseInt(hex, 16)));
  process.stdout = { write: (data, encoding) => console.log(escapeBytes(data, encoding) + '${NO_NEWLINE}') };
  process.stderr = { write: (text) => console.error(text + '${NO_NEWLINE}') };
  for (const name of ['writeFileSync', 'appendFileSync']) {
    const write = fs[name];
    const streams = new Map([[1, 'stdout'], ['/dev/stdout', 'stdout'], [2, 'stderr'], ['/dev/stderr', 'stderr']]);
    fs[name] = (path, ...rest) => (streams.has(path) ? process[streams.get(path)].write : write.bind(fs, path))(...rest);
  }

  const path = require('path');
  globalThis.__filename = path.resolve(process.argv[1] ?? '-');
  globalThis.__dirname = path.dirname(__filename);
  globalThis.module = require.main = { exports: {} };

  const children = require('child_process');
  const { spawnSync } = children;
  const start = (words, { input = '', cwd = '' } = {}) => spawnSync('${RUN_CHILD}', [String(input), cwd, ...words]);
  children.spawnSync = (name, args, options) => start([name, ...(Array.isArray(args) ? args : [])], options);
  children.execSync = (command, options) => {
    const result = start(['bash', '-c', command], options);
    if (result.status !== 0) throw Object.assign(new Error('Command failed: ' + command), result);
    return result.stdout;
  };
  children.exec = (command, ...rest) => {
    const { status, stdout, stderr } = start(['bash', '-c', command], rest[0]);
    const error = status === 0 ? null : Object.assign(new Error('Command failed: ' + command), { code: status });
    if (typeof rest.at(-1) === 'function') setTimeout(rest.at(-1), 0, error, stdout, stderr);
  };

  const timers = new Map();
  let [now, lastId] = [0, 0];
  const fireNext = async () => {
    for (let turn = 0; turn < 100; turn++) await null;
    const [next] = [...timers].sort(([, a], [, b]) => a.at - b.at);
    if (!next) return;
    const [id, timer] = next;
    now = timer.at;
    if (timer.repeats) timer.at += timer.ms;
    else timers.delete(id);
    ${WATCH}((async () => timer.run())());
    if (timer.repeats) fireNext();
  };
  const schedule = (repeats) => (callback, ms = 1, ...values) => {
    timers.set(++lastId, { at: now + ms, ms, repeats, run: () => callback(...values) });
    fireNext();
    return lastId;
  };
  globalThis.setTimeout = schedule(false);
  globalThis.setInterval = schedule(true);
  globalThis.clearTimeout = globalThis.clearInterval = (id) => void timers.delete(id);

  let exitCode;
  const exit = process.exit;
  process.exit = (code = exitCode) => exit(code);
  Object.defineProperty(process, 'exitCode', {
    get: () => exitCode,
    set(code) {
      exitCode = code;
      setTimeout(process.exit, Infinity);
    },
  });
}`;

/** Gives just-bash the prepared script in place of the file. The script itself reads the file as it is. */
class ScriptFileSystem extends ProcessFileSystem {
  script: string | undefined;

  override async readFile(...request: Parameters<ProcessFileSystem['readFile']>): Promise<string> {
    const { script } = this;
    this.script = undefined;
    return script ?? super.readFile(...request);
  }
}

async function prepareScript(process: Process, fs: ScriptFileSystem, args: string[]): Promise<string[]> {
  const [first = '-', ...rest] = args;
  if (first === '-p') return ['-c', `console.log(${rest[0]})`, ...rest.slice(1)];
  if (first === '-v') return ['--version'];
  const isInline = first === '-e' || first === '--eval';
  const file = isInline
    ? undefined
    : attempt(() => process.open(first === '-' ? '/dev/stdin' : first, { reads: true }));
  const written = file ? String(await process.readAll(file)) : isInline ? rest.shift() : undefined;
  if (written === undefined) return args;

  const isModule = /^(import|export)\s/m.test(written);
  const source = watchFloatingPromises(written.replace(/^#!/, '//'), isModule ? 'module' : 'script');
  const flags = isModule ? ['--module'] : [];
  if (isInline || first === '-') return [...flags, '-c', source || ';', ...rest];
  fs.script = source;
  return [...flags, ...args];
}

/** What `child_process` calls, so that a child is a process like any other. */
const defineChildRunner = (process: Process, controller: AbortController): Command =>
  defineCommand(RUN_CHILD, async ([input = '', folder = '', ...words]) => {
    const [output, errors] = [makeCollector(), makeCollector()];
    const streams = [makeInput(Buffer.from(input)), output.writer, errors.writer];
    const command = ['bash', '-c', 'cd "$0" && exec "$@"', folder, ...words];
    try {
      const exitCode = await runChild(process, toWords(folder ? command : words), streams);
      return { stdout: String(output.peek()), stderr: String(errors.peek()), exitCode };
    } catch (error) {
      // The process is to end, but the script would see only a child that failed, and go on.
      if (error instanceof Stop) process.computer.scheduler.failure ??= error;
      controller.abort();
      throw error;
    }
  });

/** just-bash has one engine. A script holds it while it waits for a child, which is when another could start. */
let holder: Process | undefined;

export const node: Program = defineWithOutput(async (process, written) => {
  const fs = new ScriptFileSystem(process);
  const args = await prepareScript(process, fs, written);
  // A script reads its input from /dev/stdin, where it must all have arrived.
  await peekInput(process);
  const controller = new AbortController();
  const options = {
    fs,
    javascript: { bootstrap: WATCH_BOOTSTRAP + NODE_BOOTSTRAP },
    customCommands: [defineChildRunner(process, controller)],
  };
  if (holder && process.descendsFrom(holder)) throw new UsageError('one script cannot start another here');
  await process.waitUntil(() => !holder);
  holder = process;
  try {
    const { stdout, stderr, exitCode } = await runBorrowed(
      process,
      ['js-exec', ...args],
      undefined,
      options,
      controller,
    );
    // An error in a module such as `fs` is reported as the bootstrap's, and any other with the wrong line.
    const errors = joinWrites(stderr).replace(/^(js-exec: bootstrap error|at .*?:\d+:\d+\)?): /m, 'node: ');
    return { stdout: restoreBytes(String(stdout)), stderr: errors, exitCode };
  } finally {
    holder = undefined;
  }
});
