// Makes just-bash's JavaScript behave like the `node` that models know.
import { type Command, type CommandContext, defineCommand } from 'just-bash';
import { runNested } from './nested.js';
import { BYTE_ESCAPES, NO_NEWLINE, restoreBytes, toResult } from './streams.js';

const STDIN = '/dev/stdin';

const joinWrites = (output: string): string => output.replaceAll(`${NO_NEWLINE}\n`, '');

/** Runs before each script. Timers fire at once, in the order of their times. */
export const NODE_BOOTSTRAP = `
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
  globalThis.__dirname = path.dirname(path.resolve(process.argv[1] ?? '-'));
  globalThis.module = require.main = { exports: {} };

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
    timer.run();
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
}`;

async function translateNodeArguments(args: string[], { fs, cwd }: CommandContext): Promise<string[]> {
  const [first = '-', ...rest] = args;
  if (first === '-e' || first === '--eval') return ['-c', ...rest];
  if (first === '-p') return ['-c', `console.log(${rest[0]})`, ...rest.slice(1)];
  if (first === '-v') return ['--version'];
  const source = await fs.readFile(fs.resolvePath(cwd, first)).catch(() => '');
  const flags = /^(import|export)\s/m.test(source) ? ['--module'] : [];
  return source.startsWith('#!') ? [...flags, '-c', `//${source}`, ...rest] : [...flags, ...args];
}

export const node: Command = defineCommand('node', async (written, context) => {
  const { fs, stdin } = context;
  const args = await translateNodeArguments(written, context);
  // js-exec reads only its program from standard input.
  const outerInput = await fs.readFileBuffer(STDIN);
  await fs.writeFile(STDIN, String(stdin), 'binary');
  const result = await runNested(context, 'js-exec', args);
  await fs.writeFile(STDIN, outerInput);
  return toResult(restoreBytes(result.stdout), joinWrites(result.stderr), result.exitCode);
});
