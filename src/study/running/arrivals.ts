// Notices the sessions that are added to a study, by any process, while this one holds it.
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';

export function sortAsPlanned({ record }: Study, logs: readonly SessionLog[]): SessionLog[] {
  const order = new Map(record.sessions.map((name, index) => [name, index]));
  const ranked = logs.map((log) => ({ log, rank: order.get(log.name) ?? order.size }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ log }) => log);
}

export class Arrivals {
  private readonly known: Set<SessionLog>;
  private lookedAt: Study['sessions'] | undefined;

  constructor(private readonly study: Study) {
    this.known = new Set(study.sessions);
  }

  isKnown(log: SessionLog): boolean {
    return this.known.has(log);
  }

  /** Those that are new since the last call, in the planned order. */
  take({ isPoll }: { isPoll: boolean }): SessionLog[] {
    try {
      if (isPoll) this.study.poll();
      else this.study.refresh();
    } catch {
      // The study's folder cannot be listed just now. That must not end the agents.
      return [];
    }
    if (this.study.sessions === this.lookedAt) return [];
    this.lookedAt = this.study.sessions;
    const added = this.lookedAt.filter((log) => !this.known.has(log));
    for (const log of added) this.known.add(log);
    return sortAsPlanned(this.study, added);
  }
}
