// Counts the sessions of each model that have failed in a row, so that a broken model is not tried thousands of times.
import type { Session } from '../../session/session.js';

export const MOST_FAILURES = 20;

export class FailureStreaks {
  private readonly byModel = new Map<string, number>();

  clear(): void {
    this.byModel.clear();
  }

  noteAnswer({ header }: Session): void {
    this.byModel.delete(header.model.id);
  }

  /** True for the one failure at which its model should be given up. */
  noteFailure({ header, block, lastFault }: Session): boolean {
    // A blocked request or a full context is one session's own, and says nothing of the next.
    if (block || lastFault === 'context') return false;
    const failures = (this.byModel.get(header.model.id) ?? 0) + 1;
    this.byModel.set(header.model.id, failures);
    return failures === MOST_FAILURES;
  }
}
