// The queue of sessions that wait to start in a large study. Only a few run at once for each provider, and the next
// starts when one ends. A waiting session therefore uses no resources, and a started one finishes while its history is
// still cached.

import { groupBy } from '../../stats/collections.js';
import { splitByGroup } from '../../store/groups.js';
import type { SessionLog } from '../../store/session-log.js';

/**
 * Sessions to run for each request that a provider accepts at once. They also spend time on tools, the disk and other
 * models.
 */
const SESSIONS_PER_REQUEST = 4;
/** A session that waits for a person frees its place, unless this many are waiting already. */
const MOST_AWAITING_REPLIES = 1000;

/** The sessions of one provider that were started together. */
interface Lane {
  /** The next is last. The members of a group are launched together. */
  waiting: SessionLog[][];
  freePlaces: number;
}

export interface BacklogHooks {
  providerOf(log: SessionLog): { name: string; concurrency: number };
  /** False if the session was not launched after all. */
  launch(log: SessionLog, oneCycle: boolean): boolean;
}

export class Backlog {
  private readonly waiting = new Map<SessionLog, { lane: Lane; oneCycle: boolean }>();
  private readonly launched = new Map<SessionLog, Lane>();
  private readonly awaitingReplies = new Set<SessionLog>();

  constructor(private readonly hooks: BacklogHooks) {}

  get sessions(): SessionLog[] {
    return [...this.waiting.keys()];
  }

  has(log: SessionLog): boolean {
    return this.waiting.has(log);
  }

  /**
   * Launches them in this order, which must be that of their rounds. They get places of their own, since those of sessions
   * that were added earlier may all be held by later rounds, which wait for these.
   */
  add(logs: readonly SessionLog[], oneCycle: boolean): void {
    for (const waiting of groupBy(splitByGroup(logs), ([first]) => this.hooks.providerOf(first).name).values()) {
      const freePlaces = SESSIONS_PER_REQUEST * this.hooks.providerOf(waiting[0][0]).concurrency;
      const lane = { waiting: waiting.toReversed(), freePlaces };
      for (const log of waiting.flat()) this.waiting.set(log, { lane, oneCycle });
      this.fill(lane);
    }
  }

  /** False if it was not waiting. */
  withdraw(log: SessionLog): boolean {
    return this.waiting.delete(log);
  }

  noteEnd(log: SessionLog): void {
    this.awaitingReplies.delete(log);
    this.findFreePlace(log);
  }

  /** `members` are the session that waits for a reply and the rest of its group, who wait with it. */
  noteMessage(members: readonly SessionLog[]): void {
    if (this.awaitingReplies.size >= MOST_AWAITING_REPLIES) return;
    for (const log of members.filter((member) => this.launched.has(member))) {
      this.awaitingReplies.add(log);
      this.findFreePlace(log);
    }
  }

  private findFreePlace(log: SessionLog): void {
    const lane = this.launched.get(log);
    if (!lane) return;
    this.launched.delete(log);
    lane.freePlaces++;
    this.fill(lane);
  }

  private fill(lane: Lane): void {
    while (lane.freePlaces > 0 && lane.waiting.length > 0) {
      const members = lane.waiting.pop() ?? [];
      const awaitsReply = this.awaitingReplies.size < MOST_AWAITING_REPLIES && members.some((log) => log.unanswered);
      for (const log of members) {
        const entry = this.waiting.get(log);
        if (entry?.lane !== lane) continue;
        this.waiting.delete(log);
        if (!this.hooks.launch(log, entry.oneCycle)) continue;
        if (awaitsReply) this.awaitingReplies.add(log);
        else {
          this.launched.set(log, lane);
          lane.freePlaces--;
        }
      }
    }
  }
}
