// The main thread of a sandbox process. It runs no untrusted code, so it is always free to enforce the limits on the
// thread that does, and to end the process if the main program exits.
import { Worker } from 'node:worker_threads';
import { getErrorMessage } from '../../text/input-error.js';
import {
  type Job,
  type JobOutcome,
  OUT_OF_MEMORY,
  type ProcessMessage,
  SHELL_LIMITS,
  type ThreadMessage,
} from './jobs.js';
import { TICK_MS, TimeLimit } from './time-limit.js';

const MEGABYTE = 2 ** 20;
/** Each interpreter has a lower limit of its own. This one covers what those miss. */
const MOST_MEGABYTES = 1024;
/** A process that holds more than this after a job is replaced, so that the next job has as much room as any other. */
const REUSABLE_MEGABYTES = 300;

process.env.TZ = 'UTC';
const end = (): unknown => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', end);
// The main program may have exited while this file was loading.
if (!process.connected) end();

const send = (message: ProcessMessage): unknown => process.send?.(message, () => {});
const usedMegabytes = (): number => process.memoryUsage.rss() / MEGABYTE;

const thread = new Worker(new URL('./interpreter.worker.js', import.meta.url), {
  env: {},
  resourceLimits: { maxOldGenerationSizeMb: SHELL_LIMITS.megabytes },
});

let seconds = 0;
let printed = '';
let watchdog: NodeJS.Timeout | undefined;

function finish(ending: Omit<JobOutcome, 'printed'>, isSound: boolean): void {
  if (!watchdog) return;
  clearInterval(watchdog);
  watchdog = undefined;
  send({ outcome: { printed, ...ending }, isReusable: isSound && usedMegabytes() < REUSABLE_MEGABYTES });
}

const stop = (problem: string): void => finish({ problem }, false);

function startWatchdog(): NodeJS.Timeout {
  const time = new TimeLimit(seconds * 1000, thread);
  return setInterval(() => {
    if (usedMegabytes() > MOST_MEGABYTES) stop(OUT_OF_MEMORY);
    else if (time.isExceeded()) finish({ problem: `stopped after ${seconds} seconds`, wasStuck: time.isStuck }, false);
  }, TICK_MS);
}

process.on('message', (job: Job) => {
  seconds = job.seconds;
  printed = '';
  thread.postMessage(job);
});

thread.on('message', (message: ThreadMessage) => {
  if (message === 'started') {
    watchdog = startWatchdog();
    send(message);
  } else if ('print' in message) printed += message.print;
  else finish(message, true);
});

thread.on('error', (error: NodeJS.ErrnoException) => {
  // An error before the job has started is this program's own, and must not be reported to the agent as the job's.
  if (!watchdog) throw error;
  stop(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? OUT_OF_MEMORY : describe(error));
});

/** Any other message could hold a path of the host's. */
function describe(error: unknown): string {
  return error instanceof RangeError ? getErrorMessage(error) : 'the interpreter crashed';
}
