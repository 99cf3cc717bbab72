// The pool of isolated processes that runs all code from models and study files.
import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { join, sep } from 'node:path';
import PQueue from 'p-queue';
import { packagePath } from '../../store/package-files.js';
import type { Job, JobOutcome, ProcessMessage } from './jobs.js';

/** With two, one endless loop holds up nobody else. A process that has run Python takes over 200 MB. */
const PROCESSES = 2;
const IDLE_MS = 60_000;
const KEPT_LOG_CHARACTERS = 500;

/** Node's permission model is a second wall behind the interpreters: the process may read the program, and write nothing. */
export function listPermissionFlags(): string[] {
  const { resolve } = createRequire(import.meta.url);
  const shell = resolve('just-bash');
  const modules = `${sep}node_modules${sep}`;
  const packages = shell.slice(0, shell.indexOf(modules) + modules.length);
  // If just-bash is reached through a link, Node reads the link's folder too.
  const searched = resolve.paths('just-bash')?.find((folder) => existsSync(join(folder, 'just-bash')));
  const folders = new Set([packagePath('dist') + sep, packages, searched ? searched + sep : packages]);
  const readable = [packagePath('package.json'), ...folders];
  return [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    '--allow-worker',
    // Node 20 fails on a path that lies within another.
    ...readable
      .filter((path) => ![...folders].some((folder) => folder !== path && path.startsWith(folder)))
      .map((path) => `--allow-fs-read=${path}`),
  ];
}

/** The process ended in the middle of a job that it had begun. */
class Crash extends Error {}

class SandboxProcess {
  hasEnded = false;
  readonly #child: ChildProcess;
  #log = '';
  #onMessage?: (message: ProcessMessage) => void;
  #onEnd?: (cause: string) => void;
  #idleTimer?: NodeJS.Timeout;

  constructor() {
    this.#child = fork(packagePath('dist', 'sandbox.worker.js'), [], {
      // A small young generation frees each job's copy of the files soon. Python is compiled for each run, and every
      // background thread that does so keeps the memory that it used.
      execArgv: ['--no-warnings', '--max-semi-space-size=2', '--v8-pool-size=1', ...listPermissionFlags()],
      env: {},
      cwd: packagePath('dist'),
      // Ctrl-C is for the lab, which lets a call finish. The process ends itself when the lab's end of the channel closes.
      detached: process.platform !== 'win32',
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const onEnd = (cause: string): void => {
      this.hasEnded = true;
      this.#onEnd?.(cause);
    };
    this.#child.on('message', (message: ProcessMessage) => this.#onMessage?.(message));
    this.#child.on('error', (error) => onEnd(error.message));
    this.#child.on('close', (code, signal) => onEnd(`${signal ?? `exit code ${code}`} ${this.#log}`.trim()));
    this.#child.stderr?.on('data', (text) => {
      this.#log = (this.#log + text).slice(-KEPT_LOG_CHARACTERS);
    });
  }

  run(job: Job, signal?: AbortSignal): Promise<JobOutcome> {
    clearTimeout(this.#idleTimer);
    this.#keepLabAlive('ref');
    let hasStarted = false;
    let onAbort = (): void => undefined;
    return new Promise<JobOutcome>((resolve, reject) => {
      onAbort = () => {
        this.end();
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', onAbort);
      this.#onEnd = (cause) =>
        reject(hasStarted ? new Crash(cause) : new Error(`The sandbox's process could not start: ${cause}`));
      this.#onMessage = (message) => {
        hasStarted = true;
        if (message === 'started') return;
        if (!message.isReusable) this.end();
        resolve(message.outcome);
      };
      // Sending fails only when the process has gone, which `close` reports.
      this.#child.send?.(job, () => {});
    }).finally(() => {
      signal?.removeEventListener('abort', onAbort);
      this.#keepLabAlive('unref');
      this.#idleTimer = setTimeout(() => this.end(), IDLE_MS).unref();
    });
  }

  #keepLabAlive(method: 'ref' | 'unref'): void {
    for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) handle?.[method]();
  }

  end(): void {
    this.hasEnded = true;
    this.#child.kill('SIGKILL');
  }
}

const queue = new PQueue({ concurrency: PROCESSES });
let idle: SandboxProcess[] = [];

async function runInFreeProcess(job: Job, signal?: AbortSignal): Promise<JobOutcome> {
  signal?.throwIfAborted();
  idle = idle.filter(({ hasEnded }) => !hasEnded);
  const sandbox = idle.pop() ?? new SandboxProcess();
  try {
    return await sandbox.run(job, signal);
  } finally {
    idle.push(sandbox);
  }
}

/**
 * A job changes nothing outside its process, so it is run again if the system ends that process. It is also run again if it was
 * stuck, as Python on rare occasions hangs in a sound program.
 */
async function runWithRetry(job: Job, signal?: AbortSignal): Promise<JobOutcome> {
  try {
    const first = await runInFreeProcess(job, signal).catch(() => undefined);
    if (first && !first.wasStuck) return first;
    signal?.throwIfAborted();
    // Whatever ended that process may have ended the idle ones too, so the second try gets a new one.
    for (const sandbox of idle) sandbox.end();
    return await runInFreeProcess(job, signal);
  } catch (error) {
    if (error instanceof Crash) return { printed: '', problem: 'the interpreter crashed' };
    throw error;
  }
}

/** Waits for a free process, which does not count against the job's time. Rejects only on abort, or if no process can start. */
export function runJob(job: Job, signal?: AbortSignal): Promise<JobOutcome> {
  return queue.add(() => runWithRetry(job, signal), { signal });
}
