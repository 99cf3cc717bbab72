// The time that a command sees. It moves with processor time, and jumps ahead when every process is waiting, so it does not
// depend on the machine's load.
import { readCpuMs } from '../../cpu-time.js';

const wallNow = Date.now;
let offset = 0;
let reading = { cpuMs: 0, at: 0 };

/** It is asked very often, and reading the processor's time is a system call. */
export function readClock(): number {
  const at = wallNow();
  if (at !== reading.at) reading = { cpuMs: readCpuMs(), at };
  return Math.round(offset + reading.cpuMs);
}

export function setClock(time: number): void {
  reading = { cpuMs: readCpuMs(), at: wallNow() };
  offset = time - reading.cpuMs;
}

// just-bash takes no clock: its `date` and `touch` read this thread's.
globalThis.Date = new Proxy(Date, {
  construct: (target, values) => Reflect.construct(target, values.length > 0 ? values : [readClock()]),
  get: (target, name) => (name === 'now' ? readClock : Reflect.get(target, name)),
});
