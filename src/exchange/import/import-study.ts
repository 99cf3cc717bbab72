// Writes imported sessions into a new study, or adds them to a study that an earlier import created.
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import manifest from '../../../package.json' with { type: 'json' };
import { checkStudyRubrics } from '../../annotate/rubrics.js';
import { IMPORTED } from '../../protocols/plain.js';
import { FORMAT, type Header, type Setup, setupSchema } from '../../session/events.js';
import { listGroups, unique } from '../../stats/collections.js';
import { writeDurably } from '../../store/files.js';
import { Ratings } from '../../store/ratings.js';
import { listRecordFiles } from '../../store/record-files.js';
import { EVENTS_FILE, type SessionLog } from '../../store/session-log.js';
import { replaceFile } from '../../store/staging.js';
import { createFolder, createStudyFolder, openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { STUDY_FILE } from '../../store/study-names.js';
import type { Bank, Factor, StudyRecord } from '../../store/study-record.js';
import { primaryHash } from '../../study/planning/primary.js';
import { getErrorMessage, InputError } from '../../text/input-error.js';
import type { ImportedSession } from './imported-session.js';
import { type ImportPlan, type PlacedSession, place } from './placing.js';
import { logText, replaceHeader, replaceLog } from './replacing.js';
import { type RestoredCounts, restoreRatings } from './restoring.js';

type Sessions = readonly ImportedSession[];
export type Outcome = ImportPlan & { restored?: RestoredCounts };

/** It also marks the study as one that import made. */
const RUN_ELSEWHERE = 'These sessions were run elsewhere and imported.';

type Member = { name: string; header: Header; isFork: boolean };
type Design = Pick<
  StudyRecord,
  'factors' | 'bank' | 'measures' | 'scores' | 'primary' | 'batches' | 'departures' | 'rubrics' | 'seed'
>;

function mergeFactors(factors: readonly Factor[]): Factor[] {
  return listGroups(factors, ({ name }) => name).map((same) => ({
    name: same[0].name,
    levels: unique(same.flatMap(({ levels }) => levels)),
  }));
}

/**
 * Builds a stimulus bank from the sessions' own rows. Rows that share an id count as one stimulus, so they must be
 * equal.
 */
function mergeBanks(banks: readonly Omit<Bank, 'rows'>[], headers: readonly Header[]): Bank | undefined {
  const rows = listGroups(
    headers.flatMap(({ stimulus }) => stimulus ?? []),
    ({ id }) => id,
  ).map(([first, ...others]) => {
    if (others.every((other) => isDeepStrictEqual(other, first))) return first;
    throw new InputError(
      `Two different stimuli have the id "${first.id}". Import their studies under different names.`,
    );
  });
  if (rows.length === 0) return undefined;
  const columns = unique(banks.flatMap((bank) => bank.columns));
  return { columns, factors: mergeFactors(banks.flatMap(({ factors }) => factors)), rows };
}

/** Merges the designs in untasked's own exports with the design that the study already has. */
function buildDesign(added: readonly PlacedSession[], headers: readonly Header[], before?: StudyRecord): Design {
  const designs = [...(before ? [before] : []), ...added.map(({ origin }) => origin?.study)];
  const known = designs.filter((design) => design !== undefined);
  const factors = mergeFactors(known.flatMap((design) => design.factors));
  const bank = mergeBanks(
    known.flatMap((design) => design.bank ?? []),
    headers,
  );
  const measures = Object.assign({}, ...known.toReversed().map((design) => design.measures));
  // A study's rubrics outrank the user's files of the same name, so an export brings them only into a new study, and
  // only those that were planned for all of its sessions.
  const [first] = designs;
  const isShared = (rubric: unknown): boolean =>
    designs.every((design) => design?.rubrics?.some((other) => isDeepStrictEqual(other, rubric)));
  const rubrics =
    before?.rubrics ?? first?.rubrics?.filter(isShared).map(({ file, text }) => ({ file: basename(file), text })) ?? [];
  // A test is planned only for the sessions that it was frozen with, and only as it was defined then.
  const [primary, ...others] = listGroups(designs, (design) => design?.primary ?? null).map(
    ([design]) => design?.primary,
  );
  const holds =
    primary &&
    others.length === 0 &&
    primaryHash({ factors, bank, measures, rubrics, protocol: IMPORTED, setups: [] }, primary) === primary.hash;

  const late = added.flatMap(({ name, origin }) => (origin?.batch ? [{ ...origin.batch, sessions: [name] }] : []));
  const batches = listGroups([...(before?.batches ?? []), ...late], ({ at }) => at)
    .map((same) => ({ ...same[0], sessions: unique(same.flatMap(({ sessions }) => sessions)) }))
    .sort((a, b) => a.at.localeCompare(b.at));
  const departures = unique([RUN_ELSEWHERE, ...known.flatMap((design) => design.departures)]);
  return {
    factors,
    bank,
    measures,
    scores: first?.scores?.filter((name) => designs.every((design) => design?.scores?.includes(name))),
    primary: holds ? primary : undefined,
    batches,
    departures,
    rubrics,
    seed: first?.seed ?? 0,
  };
}

/** The study's setups. Existing ones keep their order, and so do those that come from an export. */
function buildSetups(
  present: readonly Header[],
  added: readonly PlacedSession[],
  before: readonly Setup[] = [],
): Setup[] {
  const toKey = ({ model, condition, paraphrase, group }: Setup): string =>
    JSON.stringify([model, condition, paraphrase, group?.name, group?.model]);
  const places = new Map(before.map((setup, place) => [toKey(setup), place]));
  const findPlace = (setup: Setup): number => places.get(toKey(setup)) ?? before.length;
  const fresh = added
    .toSorted((a, b) => (a.origin?.setup ?? 0) - (b.origin?.setup ?? 0))
    .map(({ header, origin }) => ({ ...header, ...origin?.unfilled }));
  // The header of a session in a bank has its stimulus filled in, and the study's setup has not.
  const kept = present.map((header) => (header.stimulus && before[findPlace(header)]) || header);
  return listGroups([...kept, ...fresh], toKey)
    .map(([first]) => setupSchema.parse(first))
    .sort((a, b) => findPlace(a) - findPlace(b));
}

/**
 * The record is rebuilt from the sessions each time, so that the next import repairs one that a crash left incomplete.
 */
function buildRecord(
  name: string,
  present: readonly Member[],
  added: readonly PlacedSession[],
  before?: StudyRecord,
): StudyRecord {
  const members = [...present, ...added];
  const all = members.map(({ header }) => header);
  const [protocol = IMPORTED, ...others] = unique(all.map((header) => header.protocol));
  return {
    format: FORMAT,
    name,
    createdAt: new Date().toISOString(),
    versions: { untasked: manifest.version, node: process.versions.node },
    budget: null,
    concurrency: null,
    ...before,
    ...buildDesign(added, all, before),
    protocol: others.length > 0 ? IMPORTED : protocol,
    runs: Math.max(1, ...all.map(({ run }) => run)),
    setups: buildSetups(
      present.map(({ header }) => header),
      added,
      before?.setups,
    ),
    sessions: unique([
      ...(before?.sessions ?? []),
      ...members.filter(({ isFork }) => !isFork).map((each) => each.name),
    ]),
  };
}

/** Each is made only when it is written, since together they may be as large as the whole import. */
function* buildLogs(added: readonly PlacedSession[]): Generator<[name: string, text: string]> {
  for (const placed of added) yield [placed.name, logText(placed)];
}

async function create(dir: string, name: string, sessions: Sessions): Promise<Outcome> {
  const placing = place(sessions, join(dir, name));
  const record = buildRecord(name, [], placing.added);
  checkStudyRubrics(record);
  const isNew = await createStudyFolder(join(dir, name), record, buildLogs(placing.added));
  // Another import may have made it meanwhile.
  return isNew ? { ...placing, restored: await restore(dir, name, placing) } : extend(dir, name, sessions);
}

async function holdingRatings<T>(study: Study, work: (ratings: Ratings) => Promise<T>): Promise<T> {
  const ratings = new Ratings(study);
  const lock = await ratings.hold();
  if (!lock) throw new InputError(`"${study.name}" is being rated. Import again when that has ended.`);
  return work(ratings).finally(() => lock.release());
}

/** The study is reopened, so that verdicts are checked against its current logs. */
async function restore(dir: string, name: string, { names }: ImportPlan): Promise<RestoredCounts | undefined> {
  if (![...names.keys()].some(({ ratings }) => ratings)) return undefined;
  const study = openStudy(dir, name);
  return holdingRatings(study, (ratings) => restoreRatings(study, ratings, names));
}

function openTarget(dir: string, name: string): Study {
  if (!existsSync(join(dir, name, STUDY_FILE))) {
    throw new InputError(`${join(dir, name)} already exists and is not a study. Choose another --name.`);
  }
  const study = openStudy(dir, name);
  const { sessions, departures } = study.record;
  const isOwn = ({ name, session }: SessionLog): boolean => sessions.includes(name) && !session.header.imported;
  if (!departures.includes(RUN_ELSEWHERE) || study.sessions.some(isOwn)) {
    throw new InputError(
      `"${name}" was not created by an import, so logs cannot be added to it. Choose another --name.`,
    );
  }
  return study;
}

/** The sessions that the study had, with their headers as this import leaves them. */
function listMembers({ sessions }: Study, { amended, replaced }: ImportPlan): Member[] {
  const headers = new Map([...amended, ...replaced.map(({ name, header }) => [name, header] as const)]);
  return sessions.flatMap(({ name, session: { header, fork } }) =>
    header.imported ? { name, header: headers.get(name) ?? header, isFork: Boolean(fork) } : [],
  );
}

async function replaceLogs(study: Study, replaced: readonly PlacedSession[]): Promise<void> {
  const byName = new Map(replaced.map((placed) => [placed.name, placed]));
  for (const log of study.sessions) {
    const placed = byName.get(log.name);
    if (placed) await replaceLog(study, log, placed);
  }
}

async function write(study: Study, placing: ImportPlan): Promise<void> {
  const record = buildRecord(study.name, listMembers(study, placing), placing.added, study.record);
  const made: string[] = [];
  try {
    for (const placed of placing.added) {
      const folder = join(study.folder, placed.name);
      const isNew = await createFolder(folder, (within) => writeDurably(join(within, EVENTS_FILE), logText(placed)));
      if (!isNew) throw new Error(`${placed.name} is taken`);
      made.push(folder);
    }
    if (placing.replaced.length > 0) await holdingRatings(study, () => replaceLogs(study, placing.replaced));
    for (const [name, header] of placing.amended) await replaceHeader(join(study.folder, name), header);
    for (const [name, text] of listRecordFiles(record)) await replaceFile(join(study.folder, name), text);
  } catch (error) {
    for (const folder of made) await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

async function extend(dir: string, name: string, sessions: Sessions): Promise<Outcome> {
  const study = openTarget(dir, name);
  const lock = await study.hold();
  if (!lock) throw new InputError(`Another process is working on "${study.name}". Import again when it has ended.`);
  try {
    // Its digest cannot be read, so the same log could come in a second time.
    const [damaged] = study.damaged;
    if (damaged) throw new InputError(`${damaged.problem}. Repair it or move its folder away, then import again.`);
    const present = new Map(study.sessions.map((log) => [log.name, log.session]));
    const placing = place(sessions, study.folder, present, readdirSync(study.folder));
    const [part] = placing.passedOver;
    if (part && placing.names.size === 0) throw new InputError(part.problem);
    await write(study, placing);
    return { ...placing, restored: await restore(dir, name, placing) };
  } finally {
    lock.release();
  }
}

export async function importInto(dir: string, name: string, sessions: Sessions): Promise<Outcome> {
  try {
    return await (existsSync(join(dir, name)) ? extend : create)(dir, name, sessions);
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`Cannot write ${join(dir, name)}: ${getErrorMessage(error)}`);
  }
}
