// A simulated clock for all that runs in this process. It stands still while anything is at work, and then jumps to the
// end of the next sleep. It covers `Date` and `node:timers/promises`, so limits on silence still go by real time.
import { createHook } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

/** Sleeps end on this grid, so that polling does not make the jumps tiny. */
export const TICK_MS = 5000;
const QUIET_ROUNDS = 2;

/** Modules that load meanwhile look idle, so load them first. Each tick takes a few real milliseconds. */
export async function onSimulatedClock<T>(work: () => Promise<T>, tickMs = TICK_MS): Promise<T> {
  const [RealDate, realSleep] = [Date, timers.setTimeout];
  let now = Math.ceil(RealDate.now() / tickMs) * tickMs;
  const sleepers = new Set<{ until: number; wake(): void }>();

  globalThis.Date = new Proxy(RealDate, {
    construct: (_, given) => Reflect.construct(RealDate, given.length > 0 ? given : [now]),
    get: (_, name) => (name === 'now' ? () => now : RealDate[name]),
  });
  timers.setTimeout = (ms = 0, value, { signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => sleepers.delete(sleeper) && reject(signal?.reason);
      const wake = () => {
        signal?.removeEventListener('abort', abort);
        resolve(value);
      };
      const sleeper = { until: now + Math.max(1, Math.ceil(ms / tickMs)) * tickMs, wake };
      sleepers.add(sleeper);
      signal?.addEventListener('abort', abort, { once: true });
    });
  syncBuiltinESMExports();

  let [callbacks, quiet] = [0, 0];
  const hook = createHook({ before: () => void callbacks++ }).enable();
  const driver = setInterval(() => {
    const isBusy = callbacks > 1 || process.getActiveResourcesInfo().some((name) => /Req|Connect|Write/.test(name));
    [callbacks, quiet] = [0, isBusy ? 0 : quiet + 1];
    if (quiet < QUIET_ROUNDS || sleepers.size === 0) return;
    now = Math.min(...[...sleepers].map(({ until }) => until));
    for (const sleeper of sleepers) if (sleeper.until === now && sleepers.delete(sleeper)) sleeper.wake();
  }, 1);

  try {
    return await work();
  } finally {
    clearInterval(driver);
    hook.disable();
    [globalThis.Date, timers.setTimeout] = [RealDate, realSleep];
    syncBuiltinESMExports();
    for (const { wake } of sleepers) wake();
  }
}
