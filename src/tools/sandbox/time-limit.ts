// Decides when a job has run out of time, in a way that does not depend on the machine's load. A job may use so much
// processor time, and may be stuck for as long. Being stuck is counted in ticks, which leaves out time spent suspended.
import type { Worker } from 'node:worker_threads';
import { readCpuMs } from './cpu-time.js';

export const TICK_MS = 50;
/** A job is stuck if it was waiting in this many rounds in a row, which together last as long as its limit. */
const ROUNDS = 5;
/** A job that can run gets at least half of what is on offer, and one that waits uses next to nothing. */
const WAITING_SHARE = 0.2;
const PROBE_MS = 50;
/** An idle thread's busy time is the difference of two clocks, so it is never quite still. */
const CLOCK_NOISE_MS = 0.01;

/** Spins briefly, to learn what share of a processor this process gets when it wants one. */
function measureOfferedShare(): number {
  const [cpuMs, wallMs] = [readCpuMs(), performance.now()];
  while (readCpuMs() - cpuMs < PROBE_MS);
  return PROBE_MS / (performance.now() - wallMs);
}

export class TimeLimit {
  #startCpuMs = readCpuMs();
  #round = { cpuMs: this.#startCpuMs, ticks: 0, wakings: 0 };
  #waitingRounds = 0;
  #loop = { idle: 0, active: 0 };

  constructor(
    private readonly limitMs: number,
    private readonly interpreter: Worker,
  ) {}

  get isStuck(): boolean {
    return this.#waitingRounds >= ROUNDS;
  }

  /** Call it once every `TICK_MS`. */
  isExceeded(): boolean {
    const loop = this.interpreter.performance.eventLoopUtilization();
    if (loop.idle > this.#loop.idle && loop.active > this.#loop.active + CLOCK_NOISE_MS) this.#round.wakings++;
    this.#loop = loop;
    if (++this.#round.ticks * TICK_MS >= this.limitMs / ROUNDS) {
      this.#waitingRounds = this.#wasWaiting() ? this.#waitingRounds + 1 : 0;
      this.#round = { cpuMs: readCpuMs(), ticks: 0, wakings: 0 };
    }
    return this.isStuck || readCpuMs() - this.#startCpuMs > this.limitMs;
  }

  /** A starved job uses little of a processor too, so the question is whether it could have had more. */
  #wasWaiting(): boolean {
    const { cpuMs, ticks, wakings } = this.#round;
    const usedShare = (readCpuMs() - cpuMs) / (ticks * TICK_MS);
    // Python and node wake the interpreter for each file and each line of output. Under load, that is mostly waiting.
    if (usedShare >= WAITING_SHARE || wakings >= ticks * WAITING_SHARE) return false;
    // A starved job runs during the probe, and gets about half of its time.
    this.#startCpuMs += PROBE_MS / 2;
    return usedShare < WAITING_SHARE * measureOfferedShare();
  }
}
