// Lets one process run at a time, in the order in which they became ready to, so that a command's result does not depend on the
// machine's load.
import { readClock, setClock } from './clock.js';
import { Stop } from './errors.js';

interface Waiter {
  isReady(): boolean;
  wakesAt: number;
  resume(): void;
}

export class Scheduler {
  /** Once it is set, no process waits any longer, and each is to end. */
  failure: unknown;
  readonly #waiting: Waiter[] = [];

  /** Joins the queue, while the present process goes on. */
  enqueue(isReady: () => boolean = () => true, wakesAt = Infinity): Promise<void> {
    return new Promise((resume) => this.#waiting.push({ isReady, wakesAt, resume }));
  }

  /** Call it when the present process has joined the queue or has ended. */
  runNext(): void {
    for (;;) {
      const now = readClock();
      const index = this.#waiting.findIndex(({ isReady, wakesAt }) => this.failure || wakesAt <= now || isReady());
      if (index >= 0) {
        this.#waiting.splice(index, 1)[0]?.resume();
        return;
      }
      const next = Math.min(...this.#waiting.map(({ wakesAt }) => wakesAt));
      if (next < Infinity) setClock(Math.ceil(next));
      else this.failure = new Stop('its processes would wait forever');
    }
  }
}
