import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { cpus } from 'node:os';

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export const spreadOf = (times) =>
  `p50 ${percentile(times, 0.5).toFixed(1)} ms, p95 ${percentile(times, 0.95).toFixed(1)} ms (n = ${times.length})`;

export function printMachine() {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`);
}

/** Writes `keys` to a pseudo-terminal, and resolves with the milliseconds until its output holds `wanted`. */
export function timeUntil(terminal, keys, wanted) {
  return new Promise((resolve, reject) => {
    const deadline = setTimeout(() => reject(new Error(`The screen never showed "${wanted}".`)), 180_000).unref();
    let seen = '';
    const started = performance.now();
    const listener = terminal.onData((data) => {
      seen = seen.slice(-200) + data;
      if (!seen.includes(wanted)) return;
      listener.dispose();
      clearTimeout(deadline);
      resolve(performance.now() - started);
    });
    if (keys) terminal.write(keys);
  });
}

export const median = (values) => percentile(values, 0.5);

/** The processor time, in milliseconds, of a process and of its children that have ended. Needs Linux. */
export function readProcessorMs(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
  return { own: 10 * (ticks[11] + ticks[12]), children: 10 * (ticks[13] + ticks[14]) };
}

/** Runs a whole process in the workspace. Peak memory and processor time are read from /proc, so it needs Linux. */
export async function timeProcess(lab, program, parameters) {
  const before = readProcessorMs('self').children;
  const started = performance.now();
  const { child, done } = lab.spawn(program, parameters);
  let megabytes = 0;
  const watch = setInterval(async () => {
    const status = await readFile(`/proc/${child.pid}/status`, 'utf8').catch(() => '');
    megabytes = Math.max(megabytes, Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024);
  }, 20);
  const { code, stderr } = await done;
  const ms = performance.now() - started;
  clearInterval(watch);
  if (code !== 0) throw new Error(`${parameters.join(' ')} exited with ${code}:\n${stderr}`);
  return { ms, megabytes, processorMs: readProcessorMs('self').children - before };
}

/** Runs the sides in turn, round after round, so that a busy moment falls on all of them. Gives each one's medians. */
export async function compare(rounds, sides) {
  const trials = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(sides)) trials[name].push(await measure());
  }
  const mediansOf = (rows) => Object.keys(rows[0]).map((key) => [key, median(rows.map((row) => row[key]))]);
  return Object.fromEntries(Object.entries(trials).map(([name, rows]) => [name, Object.fromEntries(mediansOf(rows))]));
}

export const describe = ({ ms, processorMs, megabytes }) =>
  `${ms.toFixed(0)} ms (${processorMs} of processor time), ${megabytes.toFixed(0)} MB`;
export const ratio = (value, base) => `${(value / base).toFixed(2)}×`;
