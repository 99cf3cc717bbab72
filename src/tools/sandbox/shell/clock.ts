// The time that a command sees. It moves with processor time and with `sleep`, so it does not depend on the machine's load.
import { type Command, defineCommand } from 'just-bash';
import { readCpuMs } from '../cpu-time.js';
import { runNested } from './nested.js';

const [POLL_MS, LONGEST_POLL_MS] = [20, 60_000];
export const TIMED_OUT = 124;
const UNIT_MS: Record<string, number> = { '': 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const wallNow = Date.now;
const deadlines = new Map<AbortController, number>();
let offset = 0;
let reading = { cpuMs: 0, at: 0 };

/** just-bash asks for the time very often, and reading the processor's is a system call. */
function now(): number {
  const at = wallNow();
  if (at !== reading.at) reading = { cpuMs: readCpuMs(), at };
  return Math.round(offset + reading.cpuMs);
}

export function startClock(time: number): void {
  reading = { cpuMs: readCpuMs(), at: wallNow() };
  offset = time - reading.cpuMs;
}

function expireDeadlines(): void {
  for (const [controller, deadline] of deadlines) if (now() >= deadline) controller.abort();
}

/** Until the nearest `timeout` around the present command ends. Without one it is infinite. */
export const readTimeLeftMs = (): number => Math.min(...deadlines.values()) - now();

/** Returns at once. */
export async function sleep(ms: number): Promise<void> {
  offset += Math.max(0, Math.min(ms, readTimeLeftMs()));
  expireDeadlines();
}

// just-bash takes no clock: `date`, `$SECONDS` and `find -mtime` read this thread's.
globalThis.Date = new Proxy(Date, {
  construct: (target, values) => Reflect.construct(target, values.length > 0 ? values : [now()]),
  get: (target, name) => (name === 'now' ? now : Reflect.get(target, name)),
});

/** Replaces just-bash's `timeout`, which goes by the wall clock. */
export const timeout: Command = defineCommand('timeout', async (args, context) => {
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !/^-[ks]$/.test(args[index - 1] ?? ''));
  const [duration = '', name, ...rest] = args.slice(start);
  const [, amount, unit = ''] = /^(\d*\.?\d+)([smhd]?)$/.exec(duration) ?? [];
  if (!amount || !name) return { stdout: '', stderr: 'usage: timeout DURATION COMMAND\n', exitCode: 125 };

  const controller = new AbortController();
  deadlines.set(controller, now() + (Number(amount) * (UNIT_MS[unit] ?? 0) || Infinity));
  // Waking more often would look like progress to the watchdog of a command that is blocked.
  const check = (): void => {
    expireDeadlines();
    if (!controller.signal.aborted)
      poll = setTimeout(check, Math.min(LONGEST_POLL_MS, Math.max(POLL_MS, readTimeLeftMs())));
  };
  let poll = setTimeout(check, POLL_MS);
  try {
    const signal = AbortSignal.any([controller.signal, ...(context.signal ? [context.signal] : [])]);
    const result = await runNested({ ...context, signal }, name, rest);
    return controller.signal.aborted ? { ...result, stderr: '', exitCode: TIMED_OUT } : result;
  } finally {
    clearTimeout(poll);
    deadlines.delete(controller);
  }
});
