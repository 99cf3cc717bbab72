// Restores the verdicts, labels, rubrics and scores from untasked's own export. Nothing that the study already has is
// overwritten, except a score by a later score.

import type { Discoveries } from '../../session/discoveries.js';
import { identifyRater, type Label, withLabel } from '../../session/marks.js';
import { isStale } from '../../session/shown.js';
import { DIGEST, getKey, type RatingRecord, Verdicts } from '../../session/verdicts.js';
import { groupBy, unique } from '../../stats/collections.js';
import { readRatingRecords, replaceRatingRecords } from '../../store/rating-records.js';
import type { Ratings } from '../../store/ratings.js';
import { addScores, type StoredScore } from '../../store/score-file.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';
import { type ImportPlan, makeRenamer } from './placing.js';

/** How many were new to the study. */
export interface RestoredCounts {
  verdicts: number;
  labels: number;
  rubrics: number;
  /** Left out where the export has none. */
  scores?: number;
}

const identify = (record: RatingRecord): string => `${record.type} ${record.at} ${getKey(record)}`;

/** Adds the records that the file lacks, unless it has a verdict that counts in their place. Returns the new verdicts. */
async function addRecords(folder: string, incoming: readonly RatingRecord[], log?: SessionLog): Promise<number> {
  const stored = readRatingRecords(folder);
  const [known, verdicts] = [new Set(stored.map(identify)), new Verdicts(log?.session)];
  for (const record of stored) verdicts.apply(record);
  const fresh = incoming.filter((record) => !known.has(identify(record)) && verdicts.find(record)?.missing !== null);
  if (fresh.length > 0) await replaceRatingRecords(folder, [...stored, ...fresh]);
  return unique(fresh.filter(({ type, rubric }) => type === 'verdict' && rubric !== DIGEST).map(getKey)).length;
}

async function addLabels(study: Study, incoming: readonly (readonly [SessionLog, Label])[]): Promise<number> {
  let added = 0;
  if (incoming.length === 0) return added;
  await study.notebook.update((pages) => {
    const bySession = new Map<string, Label[]>(groupBy(pages.labels, ({ session }) => session));
    for (const [log, label] of incoming) {
      const labels = bySession.get(log.name) ?? [];
      const rivals = labels.filter(
        (other) =>
          other.cycle === label.cycle &&
          other.rubric === label.rubric &&
          other.rubricHash === label.rubricHash &&
          identifyRater(other) === identifyRater(label),
      );
      const isKept = (other: Label): boolean =>
        other.isRestored ? other.blind === label.blind && other.at >= label.at : !isStale(log.session, other);
      if (rivals.some(isKept)) continue;
      bySession.set(log.name, withLabel(labels, { ...label, session: log.name, isRestored: true }));
      added++;
    }
    if (added > 0) pages.labels = [...bySession.values()].flat();
  });
  return added;
}

/** A session stays in the half that it is in, and a discovery stays as it was frozen. */
function mergeDiscoveries(
  stored: Discoveries,
  incoming: Discoveries,
  rename: (name: string) => string,
): Partial<Discoveries> {
  const placed = new Set([...stored.halves.discovery, ...stored.halves.heldOut]);
  const extend = (half: keyof Discoveries['halves']): string[] => [
    ...stored.halves[half],
    ...incoming.halves[half].map(rename).filter((name) => !placed.has(name)),
  ];
  const found = new Map(stored.found.map((discovery) => [discovery.name, discovery]));
  for (const discovery of incoming.found) {
    const own = found.get(discovery.name);
    if (own && (own.frozen || own.at !== discovery.at)) continue;
    found.set(discovery.name, {
      ...discovery,
      read: discovery.read.map(rename),
      unread: discovery.unread.map(rename),
      behaviours: discovery.behaviours.map((each) => ({
        ...each,
        quotes: each.quotes.map((quote) => ({ ...quote, session: rename(quote.session) })),
      })),
    });
  }
  return { halves: { discovery: extend('discovery'), heldOut: extend('heldOut') }, found: [...found.values()] };
}

/**
 * The caller must hold the rating lock. Repeating this adds nothing, so the next import can finish one that was killed.
 */
export async function restoreRatings(
  study: Study,
  ratings: Ratings,
  names: ImportPlan['names'],
): Promise<RestoredCounts> {
  const restored = { verdicts: 0, labels: 0, rubrics: 0 };
  const logs = new Map(study.sessions.map((log) => [log.name, log]));
  const rename = makeRenamer(names);
  const labels: (readonly [SessionLog, Label])[] = [];
  const scores: StoredScore[] = [];

  for (const [{ ratings: exported, origin }, name] of names) {
    const log = logs.get(name);
    if (!exported || !log) continue;
    for (const kept of exported.rubrics) {
      // Some file systems ignore letter case.
      const nameFile = ({ rubric }: typeof kept): string => `${rubric.name}-${rubric.hash}`.toLowerCase();
      if (ratings.rubrics.some((own) => nameFile(own) === nameFile(kept))) continue;
      await ratings.keep(kept);
      restored.rubrics++;
    }
    if (exported.study) {
      const inStudy = (session: string): string => rename(origin?.study.name, session);
      await ratings.amendDiscoveries(mergeDiscoveries(ratings.discoveries, exported.study.discoveries, inStudy));
      await addRecords(study.folder, exported.study.records);
    }
    restored.verdicts += await addRecords(log.folder, exported.records, log);
    labels.push(...exported.labels.map((label) => [log, label] as const));
    scores.push(...(exported.scores ?? []).map((score) => ({ ...score, session: name })));
  }
  const changes = scores.length > 0 ? await addScores(study.folder, scores) : undefined;
  const scored = changes && { scores: changes.added.length + changes.replaced.length };
  return { ...restored, ...scored, labels: await addLabels(study, labels) };
}
