// Processes that have the built program loaded, and are lent for one command at a time.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const RUNNER = fileURLToPath(new URL('./warm-process.mjs', import.meta.url));
/** For processes that run many tests. They take more memory, and spend much less time in collecting garbage. */
export const ROOMY_HEAP = ['--min-semi-space-size=32', '--max-semi-space-size=32', '--no-memory-reducer'];
const idle = [];

/** All that comes before `mark`, or before the stream's end. */
function textUntil(stream, mark) {
  return new Promise((resolve) => {
    let text = '';
    const end = () => {
      stream.off('data', add).off('end', end);
      resolve(text.replace(mark, ''));
    };
    const add = (piece) => {
      text += piece;
      if (text.endsWith(mark)) end();
    };
    stream.setEncoding('utf8').on('data', add).on('end', end);
  });
}

/** `busy` holds the process while it works, so that a test which gives up can end it. */
export async function runWarm(program, { parameters, cwd, env }, busy) {
  const child = idle.pop() ?? fork(RUNNER, [program], { env: { LANG: env.LANG }, execArgv: ROOMY_HEAP, silent: true });
  busy.push(child);
  const mark = randomUUID();
  const over = new AbortController();
  const ending = Promise.race(['message', 'exit'].map((event) => once(child, event, over)));
  const output = [child.stdout, child.stderr].map((stream) => textUntil(stream, mark));
  child.send({ parameters, cwd, env, mark });
  const [[code], stdout, stderr] = await Promise.all([ending, ...output]);
  over.abort();
  busy.splice(busy.indexOf(child), 1);
  if (child.connected) idle.push(child);
  return { code, stdout, stderr };
}
