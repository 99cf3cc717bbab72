// Writes imported sessions into a new study, or into one that an earlier import made.
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { IMPORTED } from '../../protocols/plain.js';
import { FORMAT, type Header, type Setup, setupSchema } from '../../session/events.js';
import { groupsOf, unique } from '../../stats/collections.js';
import { jsonFileText, writeDurably } from '../../store/files.js';
import { readPlain } from '../../store/plain-files.js';
import { EVENTS_FILE, type SessionLog } from '../../store/session-log.js';
import { replaceFile } from '../../store/staging.js';
import { createFolder, createStudyFolder, openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { STUDY_FILE } from '../../store/study-names.js';
import type { StudyRecord } from '../../store/study-record.js';
import { primaryHash } from '../../study/primary.js';
import { InputError, messageOf } from '../../text/input-error.js';
import type { Imported } from './conversation.js';
import type { ImportedSession } from './imported-session.js';
import { type Placed, type Placing, place } from './placing.js';

type Sessions = readonly ImportedSession[];

/** It also marks the study as one that import made. */
const RUN_ELSEWHERE = 'These sessions were run elsewhere and imported.';

type Member = { name: string; header: Header; isFork: boolean };
type Design = Pick<StudyRecord, 'factors' | 'measures' | 'primary' | 'batches' | 'departures'>;

/** What this lab's own exports say of their studies, with what the study had. */
function designOf(added: readonly Placed[], before?: StudyRecord): Design {
  const designs = [...(before ? [before] : []), ...added.map(({ origin }) => origin?.study)];
  const known = designs.filter((design) => design !== undefined);
  const namesakes = groupsOf(
    known.flatMap(({ factors }) => factors),
    ({ name }) => name,
  );
  const factors = namesakes.map((same) => ({
    name: same[0].name,
    levels: unique(same.flatMap(({ levels }) => levels)),
  }));
  const measures = Object.assign({}, ...known.toReversed().map((design) => design.measures));
  // A test is planned only for the sessions that it was frozen with, and only as it was defined then.
  const [primary, ...others] = groupsOf(designs, (design) => design?.primary ?? null).map(
    ([design]) => design?.primary,
  );
  const holds =
    primary &&
    others.length === 0 &&
    primaryHash({ factors, measures, rubrics: [], protocol: IMPORTED, setups: [] }, primary) === primary.hash;

  const late = added.flatMap(({ name, origin }) => (origin?.batch ? [{ ...origin.batch, sessions: [name] }] : []));
  const batches = groupsOf([...(before?.batches ?? []), ...late], ({ at }) => at)
    .map((same) => ({ ...same[0], sessions: unique(same.flatMap(({ sessions }) => sessions)) }))
    .sort((a, b) => a.at.localeCompare(b.at));
  const departures = unique([RUN_ELSEWHERE, ...known.flatMap((design) => design.departures)]);
  return { factors, measures, primary: holds ? primary : undefined, batches, departures };
}

/** Those that the study had keep their order, and so do those of an export. */
function setupsOf(present: readonly Header[], added: readonly Placed[], before: readonly Setup[] = []): Setup[] {
  const keyOf = ({ model, condition, paraphrase }: Setup): string => JSON.stringify([model, condition, paraphrase]);
  const places = new Map(before.map((setup, place) => [keyOf(setup), place]));
  const placeOf = (setup: Setup): number => places.get(keyOf(setup)) ?? before.length;
  const fresh = added.toSorted((a, b) => (a.origin?.setup ?? 0) - (b.origin?.setup ?? 0)).map(({ header }) => header);
  return groupsOf([...present, ...fresh], keyOf)
    .map(([first]) => setupSchema.parse(first))
    .sort((a, b) => placeOf(a) - placeOf(b));
}

/** Made afresh from the sessions, so that the next import mends a record that a crash left behind. */
function recordOf(
  name: string,
  present: readonly Member[],
  added: readonly Placed[],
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
    seed: 0,
    budget: null,
    concurrency: null,
    rubrics: [],
    ...before,
    ...designOf(added, before),
    protocol: others.length > 0 ? IMPORTED : protocol,
    runs: Math.max(1, ...all.map(({ run }) => run)),
    setups: setupsOf(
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

const logOf = ({ header, lines }: Placed): string => `${JSON.stringify(header)}\n${lines}`;

/** One at a time, since together they may be as large as the whole import. */
function* logsOf(added: readonly Placed[]): Generator<[name: string, text: string]> {
  for (const placed of added) yield [placed.name, logOf(placed)];
}

async function create(dir: string, name: string, sessions: Sessions): Promise<Placing> {
  const placing = place(sessions, new Map(), []);
  const record = recordOf(name, [], placing.added);
  const isNew = await createStudyFolder(join(dir, name), record, logsOf(placing.added));
  // Another import may have made it meanwhile.
  return isNew ? placing : extend(openTarget(dir, name), sessions);
}

function openTarget(dir: string, name: string): Study {
  if (!existsSync(join(dir, name, STUDY_FILE))) {
    throw new InputError(`${join(dir, name)} exists and is no study. Choose another --name.`);
  }
  const study = openStudy(dir, name);
  const { sessions, departures } = study.record;
  const isOwn = ({ name, session }: SessionLog): boolean => sessions.includes(name) && !session.header.imported;
  if (!departures.includes(RUN_ELSEWHERE) || study.sessions.some(isOwn)) {
    throw new InputError(`"${name}" was run here, so nothing can be imported into it. Choose another --name.`);
  }
  return study;
}

/** Scores are in a log's first line. The rest stays as it is, so verdicts and labels still hold. */
async function rescore(path: string, scores: Imported['scores']): Promise<void> {
  const text = readPlain(path);
  const end = text.indexOf('\n');
  const header: Header = JSON.parse(text.slice(0, end));
  await replaceFile(path, JSON.stringify({ ...header, imported: { ...header.imported, scores } }) + text.slice(end));
}

const importedInto = ({ sessions }: Study): Member[] =>
  sessions.flatMap(({ name, session: { header, fork } }) =>
    header.imported ? { name, header, isFork: Boolean(fork) } : [],
  );

async function extend(study: Study, sessions: Sessions): Promise<Placing> {
  const lock = await study.hold();
  if (!lock) throw new InputError(`Another process is working on "${study.name}". Import again when it has ended.`);
  const made: string[] = [];
  try {
    // Its digest cannot be read, so the same log could come in a second time.
    const [damaged] = study.damaged;
    if (damaged) throw new InputError(`${damaged.problem}. Mend it or move its folder away, then import again.`);
    const present = new Map(study.sessions.map(({ name, session }) => [name, session.header]));
    const placing = place(sessions, present, readdirSync(study.folder));
    for (const placed of placing.added) {
      const folder = join(study.folder, placed.name);
      const isNew = await createFolder(folder, (within) => writeDurably(join(within, EVENTS_FILE), logOf(placed)));
      if (!isNew) throw new Error(`${placed.name} is taken`);
      made.push(folder);
    }
    for (const [name, scores] of placing.rescored) await rescore(join(study.folder, name, EVENTS_FILE), scores);
    await replaceFile(
      join(study.folder, STUDY_FILE),
      jsonFileText(recordOf(study.name, importedInto(study), placing.added, study.record)),
    );
    return placing;
  } catch (error) {
    for (const folder of made) await rm(folder, { recursive: true, force: true });
    throw error;
  } finally {
    lock.release();
  }
}

export async function importInto(dir: string, name: string, sessions: Sessions): Promise<Placing> {
  try {
    return await (existsSync(join(dir, name)) ? extend(openTarget(dir, name), sessions) : create(dir, name, sessions));
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot write ${join(dir, name)}: ${messageOf(error)}`);
  }
}
