// Creates studies in the studies folder, and finds studies and sessions by name.

import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Header } from '../session/events.js';
import { getErrorMessage, hasCode, InputError } from '../text/input-error.js';
import { listSome, suggest } from '../text/suggest.js';
import { DamagedDataError, syncFolder, writeDurably, writeNew } from './files.js';
import { writeEach } from './open-files.js';
import { listPlannedLines, MANY_SESSIONS, PLANNED_FILE } from './planned-sessions.js';
import { listRecordFiles } from './record-files.js';
import { EVENTS_FILE, type SessionLog } from './session-log.js';
import { withStagedFolder } from './staging.js';
import { countLogBytes, hasSession, listSessionNames, Study } from './study.js';
import { studyNamesIn } from './study-names.js';
import type { StudyRecord } from './study-record.js';

const OWNER_ONLY = 0o700;
/** To hold this much of logs and verdicts is quicker than to read it again, and takes about 150 MB. */
const MOST_BYTES_HELD = 50_000_000;

export interface SessionName {
  study: string;
  session: string;
}

const getId = ({ study, session }: SessionName): string => `${study}/${session}`;

/** `name` may also be the path of the study's folder, as a shell completes it. */
function findFolder(dir: string, name: string): string {
  const names = studyNamesIn(dir);
  const isPath = dirname(resolve(name)) === resolve(dir);
  const wanted = isPath ? basename(name) : name.replace(/\/$/, '');
  if (!names.includes(wanted)) throw new InputError(`There is no study "${name}" in ${dir}. ${suggest(name, names)}`);
  return join(dir, wanted);
}

/** `unread` leaves its sessions for later. */
export function openStudy(dir: string, name: string, { unread = false } = {}): Study {
  return new Study(findFolder(dir, name), unread ? [] : undefined);
}

/** For a study that is only read. If it is large, its long texts stay on disk, so that memory does not grow with them. */
export function openForAnalysis(dir: string, name: string): Study {
  const folder = findFolder(dir, name);
  return new Study(folder, undefined, countLogBytes(folder) > MOST_BYTES_HELD);
}

/** The closest kind of fit that there is: a whole id, a whole name, either in another letter case, or a part of an id. */
function sessionsFitting(all: readonly SessionName[], query: string): SessionName[] {
  const lower = query.toLowerCase();
  const fits: ((each: SessionName) => boolean)[] = [
    (each) => [getId(each), each.session].includes(query),
    (each) => [getId(each), each.session].some((whole) => whole.toLowerCase() === lower),
    (each) => getId(each).toLowerCase().includes(lower),
  ];
  return fits.map((fit) => all.filter(fit)).find((found) => found.length > 0) ?? [];
}

function listSessions(dir: string, studies = studyNamesIn(dir)): SessionName[] {
  return studies.flatMap((study) => listSessionNames(join(dir, study)).map((session) => ({ study, session })));
}

/** Lists the sessions once, for any number of queries: those of one study if that is given, or else all. */
export function sessionFinder(dir: string, within?: string): (query: string) => SessionName {
  const all = listSessions(dir, within === undefined ? undefined : [within]);
  return (query) => {
    const [only, ...others] = sessionsFitting(all, query);
    if (only && others.length === 0) return only;
    if (only) throw new InputError(`"${query}" matches several sessions: ${listSome([only, ...others].map(getId))}.`);
    const known = all.length > 0 ? `Choose from: ${listSome(all.map(getId))}.` : 'There are none.';
    throw new InputError(
      `No session ${within === undefined ? `in ${dir}` : `of ${within}`} matches "${query}". ${known}`,
    );
  };
}

function isWholeId(dir: string, query: string): boolean {
  const [study = '', session = '', ...rest] = query.split('/');
  return rest.length === 0 && studyNamesIn(dir).includes(study) && hasSession(join(dir, study), session);
}

/** If the query is the id of a group, returns the id of one of its members. */
export function findGroupMember(dir: string, query: string): string | undefined {
  if (isWholeId(dir, query)) return undefined;
  // The members of a group's forks have the same prefix, and longer names.
  const [first, ...others] = listSessions(dir)
    .filter((each) => [getId(each), each.session].some((whole) => whole.startsWith(`${query}-`)))
    .sort((a, b) => a.session.length - b.session.length);
  if (!first || others.some(({ study }) => study !== first.study)) return undefined;
  const { group } = openSession(dir, getId(first), { alone: true }).log.session.header;
  return group && [group.id, `${first.study}/${group.id}`].includes(query) ? getId(first) : undefined;
}

/** `alone` leaves the study's other sessions unread. */
export function openSession(dir: string, query: string, { alone = false } = {}): { study: Study; log: SessionLog } {
  const [first = '', second = ''] = query.split('/');
  const found = isWholeId(dir, query) ? { study: first, session: second } : sessionFinder(dir)(query);
  const study = new Study(join(dir, found.study), alone ? [found.session] : undefined);
  const log = study.sessions.find(({ name }) => name === found.session);
  if (log) return { study, log };
  const damage = study.damaged.find(({ id }) => id === getId(found));
  throw new DamagedDataError(damage?.problem ?? `The folder of ${getId(found)} is gone.`);
}

export function checkNameIsFree(dir: string, name: string): void {
  if (existsSync(join(dir, name))) throw nameTaken(dir, name);
}

/** `base`, or else the first of `base-2`, `base-3`… that no study has. */
export function freeName(dir: string, base: string): string {
  let name = base;
  for (let number = 2; existsSync(join(dir, name)); number++) name = `${base}-${number}`;
  return name;
}

/** Fills a hidden folder and then renames it, so that the folder appears whole or not at all. False if it exists. */
export async function createFolder(path: string, fill: (staged: string) => Promise<void>): Promise<boolean> {
  try {
    await withStagedFolder(path, async (staged) => {
      await fill(staged);
      await syncFolder(staged);
      await rename(staged, path);
      await syncFolder(dirname(path));
    });
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return false;
    throw error;
  }
}

export interface BinaryFile {
  bytes: Buffer;
  isExecutable: boolean;
}

/** By their paths within a folder. A path that ends in a slash is an empty folder. */
type Files = Iterable<[path: string, content: string | BinaryFile]>;

export function writeWithin(folder: string, files: Files): Promise<void> {
  return writeEach(files, async ([name, content]) => {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    if (name.endsWith('/')) await mkdir(path, { recursive: true });
    else if (typeof content === 'string') await writeDurably(path, content);
    else await writeNew(path, content.bytes, { durable: true, mode: content.isExecutable ? 0o777 : undefined });
    await syncFolder(dirname(path));
  });
}

function logText(records: readonly object[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** False when a session of that name exists. */
export function createSession(
  studyFolder: string,
  name: string,
  records: readonly object[],
  files: Files = [],
): Promise<boolean> {
  return createFolder(join(studyFolder, name), (staged) =>
    writeWithin(staged, [[EVENTS_FILE, logText(records)], ...files]),
  );
}

/** `logs` holds the text of each session's log, by name. False when the folder exists. A new folder of studies is private. */
export async function createStudyFolder(
  folder: string,
  record: StudyRecord,
  logs: Iterable<[name: string, text: string]>,
  files: Files = [],
): Promise<boolean> {
  await mkdir(dirname(dirname(folder)), { recursive: true });
  await mkdir(dirname(folder), { recursive: true, mode: OWNER_ONLY });
  function* listFiles(): Files {
    yield* listRecordFiles(record);
    yield* files;
    for (const [name, text] of logs) yield [join(name, EVENTS_FILE), text];
  }
  return createFolder(folder, (staged) => writeWithin(staged, listFiles()));
}

export async function createStudy(
  dir: string,
  record: StudyRecord,
  headers: Map<string, Header>,
  files: Files = [],
): Promise<Study> {
  checkNameIsFree(dir, record.name);
  const folder = join(dir, record.name);
  const isLarge = headers.size > MANY_SESSIONS;
  const logs = isLarge ? [] : [...headers].map(([name, header]): [string, string] => [name, logText([header])]);
  const planned: Files = isLarge ? [[PLANNED_FILE, logText(listPlannedLines(headers))]] : [];
  const created = await createStudyFolder(folder, record, logs, [...files, ...planned]).catch((error: unknown) => {
    throw new InputError(`Cannot create ${folder}: ${getErrorMessage(error)}`);
  });
  if (!created) throw nameTaken(dir, record.name);
  return new Study(folder);
}

function nameTaken(dir: string, name: string): InputError {
  return new InputError(
    `"${name}" already exists in ${dir}. Continue it with "untasked resume ${name}", or choose another --name.`,
  );
}
