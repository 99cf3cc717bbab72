/** The pause before the next computation: at least `leastMs`, and at least `times` as long as the last one took. */
const REST = { leastMs: 300, times: 10 };
/** How long a frame waits for a computation. */
const SLICE_MS = 15;
/** Shorter, since several kinds of work may take their turns before a key does. */
const BETWEEN_KEYS_MS = 4;

/** Calls `step` until it returns false or the time is up. Returns whether work remains. */
export function workForASlice(step: () => boolean, ms = SLICE_MS): boolean {
  const deadline = performance.now() + ms;
  while (step()) if (performance.now() >= deadline) return true;
  return false;
}

export interface ValueRequest<T> {
  /** Identifies what to compute. A value cached for a different query is never returned. */
  query: unknown;
  /** Changes whenever the value may have changed. */
  version: unknown;
  /** Yields after each small step. */
  compute(): Generator<void, T>;
  /** Set for work that may be long even in a small study. It is called as the work goes on in the background. */
  onProgress?(): void;
}

export class ThrottledValue<T> {
  private known: { query: unknown; version: unknown; value: T } | undefined;
  private underWay: ValueRequest<T> | undefined;
  private restsUntil = 0;
  private waking: NodeJS.Timeout | undefined;

  constructor(
    private readonly study: { readonly isLarge: boolean },
    private readonly redraw: () => void,
  ) {}

  /** Undefined until the first answer to this query is ready. */
  read(request: ValueRequest<T>): T | undefined {
    const { known, underWay, study } = this;
    const isAnswered = known !== undefined && known.query === request.query;
    const mayWait = isAnswered && study.isLarge;
    const restMs = mayWait ? this.restsUntil - performance.now() : 0;
    if (!study.isLarge && !request.onProgress) this.start(request, Infinity);
    else if (underWay ? underWay.query !== request.query : !isAnswered || known.version !== request.version) {
      if (restMs <= 0 || underWay) this.start(request, mayWait ? 0 : SLICE_MS);
      else this.wakeAfter(restMs);
    }
    return this.known?.query === request.query ? this.known?.value : undefined;
  }

  stop(): void {
    this.underWay = undefined;
  }

  /** This frame waits for the first `nowMs` of the work. */
  private start(request: ValueRequest<T>, nowMs: number): void {
    const steps = request.compute();
    let workedMs = 0;
    this.underWay = request;
    const step = (): boolean => {
      const next = steps.next();
      if (next.done) this.known = { query: request.query, version: request.version, value: next.value };
      return !next.done;
    };
    const work = (ms: number): boolean => {
      const from = performance.now();
      const hasMore = ms === 0 || workForASlice(step, ms);
      workedMs += performance.now() - from;
      this.restsUntil = performance.now() + Math.max(REST.leastMs, REST.times * workedMs);
      if (hasMore) setImmediate(goOn);
      else this.stop();
      return hasMore;
    };
    const goOn = (): void => {
      if (this.underWay !== request) return;
      if (work(BETWEEN_KEYS_MS)) request.onProgress?.();
      else this.redraw();
    };
    work(nowMs);
  }

  private wakeAfter(ms: number): void {
    this.waking ??= setTimeout(() => {
      this.waking = undefined;
      this.redraw();
    }, ms).unref();
  }
}
