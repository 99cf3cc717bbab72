// A service caches a beginning only once it has read it, and not for long. So of the requests that share one, one goes
// ahead, and the rest follow as soon as it has been read. Only what is shared is marked, since writing costs extra.

import type { ModelRequest } from '../models/model.js';
import { type Group, groupsOf } from '../stats/collections.js';

/** What a request has in common with others. */
export interface Sharing {
  /** The same where all but the last message is. */
  prefix: string;
  /** Within a prefix, the same where the last message is too. */
  question: string;
  /** The same for prefixes that begin one another, the shortest of which has the least `length`. */
  line?: string;
  length: number;
}

export interface CachePlace {
  /** A higher one starts sooner, while its cache is warm. */
  priority: number;
  reusedIn(request: ModelRequest): number[];
  onRead(): void;
}

/** Each line of prefixes, from its shortest on, with the jobs of each prefix. */
export function linesOf<Job>(jobs: readonly Job[], sharingOf: (job: Job) => Sharing): Group<Job>[][] {
  return groupsOf(jobs, (job) => sharingOf(job).line ?? sharingOf(job).prefix).map((line) =>
    groupsOf(line, (job) => sharingOf(job).prefix).sort(([a], [b]) => sharingOf(a).length - sharingOf(b).length),
  );
}

/** `run` must not reject. A job that ends without having been read lets the others go too. */
export async function inCacheOrder<Job>(
  jobs: readonly Job[],
  sharingOf: (job: Job) => Sharing,
  run: (job: Job, place: CachePlace) => Promise<void>,
): Promise<void> {
  const ends: Promise<void>[] = [];
  /** Resolves once it has been read, with the number of messages in its prefix. `after` is such a promise. */
  const start = (
    job: Job,
    after: Promise<number | undefined> | undefined,
    shares: { prefix: boolean; question: boolean },
  ): Promise<number | undefined> =>
    new Promise((resolve) => {
      let own: number | undefined;
      const onRead = (): void => resolve(own);
      const begin = (earlier?: number): Promise<void> =>
        run(job, {
          priority: after ? 1 : 0,
          onRead,
          reusedIn({ messages }) {
            own = messages.length - 1;
            const counts = [earlier, shares.prefix && own, shares.question && own + 1];
            return [...new Set(counts.filter((count) => typeof count === 'number'))];
          },
        });
      ends.push((after ? after.then(begin) : begin()).then(onRead));
    });

  for (const line of linesOf(jobs, sharingOf)) {
    let shorter: Promise<number | undefined> | undefined;
    for (const group of line) {
      const prefix = group.length > 1 || group !== line.at(-1);
      let first: Promise<number | undefined> | undefined;
      for (const [job, ...repeats] of groupsOf(group, (each) => sharingOf(each).question)) {
        const shares = { prefix, question: repeats.length > 0 };
        const read = start(job, first ?? shorter, shares);
        first ??= read;
        for (const repeat of repeats) void start(repeat, read, shares);
      }
      shorter = first;
    }
  }
  await Promise.all(ends);
}
