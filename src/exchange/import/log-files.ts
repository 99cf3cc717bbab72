// Finds the log files under the given paths, and reads them all before anything is written.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, normalize, resolve, sep } from 'node:path';
import { type Group, groupBy, sortedNames, unique } from '../../stats/collections.js';
import { unreadable } from '../../store/user-file.js';
import { InputError } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import type { Conversation } from './conversation.js';
import { AGENT_FOLDER, SOURCES_FOLDER, TRAJECTORY_FILE } from './formats/atif.js';
import { CONFIG_FILE, HISTORY_FILE } from './formats/contreact.js';
import { buildLogFile } from './formats/format.js';
import { FORMATS_READ, type OpenedLog, openLog } from './formats/formats.js';
import { buildImportedSession, type ImportedSession, type ImportFlags, type Source } from './imported-session.js';
import { checkSessionCount, checkSize, FILE_MEGABYTES, IMPORT_MEGABYTES, MOST_FILES } from './limits.js';
import { findRepeatedSessions, withForksApart } from './overlaps.js';

const LOG_NAME = /\.(json|jsonl|ndjson|eval|jsonl\.zst)$/i;

interface ReadLogs {
  sessions: ImportedSession[];
  /** Files in a folder that gave no session. JSON that is not a log at all has no `problem`. */
  passedOver: { path: string; problem?: string }[];
}

interface FoundFile extends Source {
  /** False for one that was only found in a folder. */
  isNamed: boolean;
}

/** An error in a path that the user named ends the import. A file that was only found in a folder is skipped. */
function attempt<T>({ path, isNamed }: FoundFile, { passedOver }: ReadLogs, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const cause = error instanceof RangeError ? new Error('its values are nested too deeply') : error;
    const problem = cause instanceof InputError ? cause : unreadable(path, cause);
    if (isNamed) throw problem;
    passedOver.push({ path, problem: problem.message });
    return undefined;
  }
}

/** The folder's name as exports will show it. For a path outside the working folder, only the last part is kept. */
function nameFolder(path: string): string | undefined {
  const parts = normalize(path)
    .split(sep)
    .filter((part) => part !== '' && part !== '.');
  const isLocal = !isAbsolute(path) && !parts.includes('..');
  if (isLocal) return parts.join('/') || undefined;
  return resolve(path) === homedir() ? undefined : basename(resolve(path)) || undefined;
}

function findLogFiles(paths: readonly string[], logs: ReadLogs): FoundFile[] {
  const files: FoundFile[] = [];
  const folders = new Set<string>();
  let seen = 0;

  const listNames = (found: FoundFile): string[] => {
    const { path, isNamed } = found;
    // A link that leads nowhere matters only if it might have been a log.
    const mayBeLog = isNamed || LOG_NAME.test(path);
    if (!statSync(path, { throwIfNoEntry: mayBeLog })?.isDirectory()) {
      if (mayBeLog) files.push(isNamed ? { ...found, folder: nameFolder(dirname(path)), file: basename(path) } : found);
      return [];
    }
    if (folders.has(realpathSync(path))) return [];
    folders.add(realpathSync(path));
    const names = sortedNames(readdirSync(path));
    const unread = names.includes(HISTORY_FILE) ? [CONFIG_FILE] : [];
    if (basename(path) === AGENT_FOLDER && names.includes(TRAJECTORY_FILE) && names.includes(SOURCES_FOLDER)) {
      const sources = join(path, SOURCES_FOLDER);
      logs.passedOver.push({
        path: sources,
        problem: `${sources}: it duplicates ${TRAJECTORY_FILE}, which was made from it.`,
      });
      unread.push(SOURCES_FOLDER);
    }
    return names.filter((name) => !name.startsWith('.') && !unread.includes(name));
  };
  const visit = (found: FoundFile): void => {
    if (++seen > MOST_FILES)
      throw new InputError(`${found.path}: one import can search at most ${MOST_FILES} files. Name a smaller folder.`);
    for (const name of attempt(found, logs, () => listNames(found)) ?? []) {
      const file = found.isNamed ? name : `${found.file}/${name}`;
      visit({ path: join(found.path, name), folder: found.folder, file, isNamed: false });
    }
  };
  for (const path of paths) visit({ path, folder: nameFolder(path), file: '', isNamed: true });
  return files;
}

function openFile({ path, isNamed }: FoundFile): OpenedLog | null {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  checkSize(path, stats.size, FILE_MEGABYTES);
  const log = openLog(path, readFileSync(path));
  if (!log && isNamed) throw new InputError(`${path}:1: expected ${FORMATS_READ}.`);
  return log ?? null;
}

function toSessions(conversations: readonly Conversation[], source: Source, flags: ImportFlags): ImportedSession[] {
  if (conversations.some(({ responses }) => responses?.ids.length === 0)) {
    throw new InputError(`${source.path}: the model never answered.`);
  }
  const twins = new Map<string, number>();
  return conversations.map((conversation) => buildImportedSession(conversation, source, flags, twins));
}

type RunFile = { found: FoundFile; log: OpenedLog };

const findFirst = ({ log }: RunFile, field: string): string | undefined =>
  log.records.map((record) => record.field(field).value).find((value) => typeof value === 'string');

/** The files of each run, in the order of their turns. Folders that repeat a turn are copies or branches of the run. */
function groupRuns(parts: readonly RunFile[]): Group<RunFile>[] {
  return [...groupBy(parts, ({ log }) => log.runId).values()].flatMap((files) => {
    const starts = files.flatMap((part) => findFirst(part, 'uuid') ?? []);
    const hasCopies = unique(starts).length < starts.length;
    const times = new Map(files.map((part) => [part, Date.parse(findFirst(part, 'timestamp') ?? '')]));
    // The files are in the order of their names, and one without a time stays after the one before it.
    const names = sortedNames(files.map(({ found }) => found.path));
    const byName = files.toSorted((a, b) => names.indexOf(a.found.path) - names.indexOf(b.found.path));
    let latest = 0;
    for (const part of byName) {
      latest = times.get(part) || latest;
      times.set(part, latest);
    }
    const inOrder = byName.toSorted((a, b) => (times.get(a) ?? 0) - (times.get(b) ?? 0));
    return [...groupBy(inOrder, ({ found }) => hasCopies && dirname(found.path)).values()];
  });
}

function readRun(parts: Group<RunFile>, flags: ImportFlags): ImportedSession[] {
  const [{ found, log }] = parts;
  if (parts.length === 1) return toSessions(log.read(), found, flags);
  const file = buildLogFile(
    found.path,
    parts.flatMap((part) => part.log.records),
  );
  const [folder, ...others] = unique(parts.map((part) => dirname(resolve(part.found.path))));
  const label = folder && others.length === 0 ? basename(folder) : file.label;
  const notes = [
    `it is joined from ${parts.length} files`,
    ...unique(parts.slice(1).flatMap((part) => part.log.notes)),
  ];
  return toSessions(log.read({ ...file, label }), found, flags).map((session) => ({
    ...session,
    parts: parts.map((part) => basename(part.found.path)),
    notes: [...session.notes, ...notes],
  }));
}

function withoutRepeats({ sessions, passedOver }: ReadLogs): ReadLogs {
  const repeated = findRepeatedSessions(sessions);
  for (const [{ path }, fuller] of repeated) {
    passedOver.push({ path, problem: `${path}: ${basename(fuller.path)} already contains all of its steps.` });
  }
  const rest = sessions.filter((session) => !repeated.has(session));
  return { sessions: withForksApart(rest), passedOver };
}

export function readLogs(paths: readonly string[], flags: ImportFlags): ReadLogs {
  const logs: ReadLogs = { sessions: [], passedOver: [] };
  const digests = new Set<string>();
  let bytes = 0;

  const keep = (found: FoundFile, read: () => ImportedSession[]): void => {
    for (const session of attempt(found, logs, read) ?? []) {
      logs.sessions.push(session);
      digests.add(session.header.imported.digest);
      bytes += Buffer.byteLength(session.lines);
    }
    checkSessionCount(`With ${found.path}, that is`, digests.size);
    checkSize(`With ${found.path}, this import`, bytes, IMPORT_MEGABYTES);
  };

  const parts: RunFile[] = [];
  for (const found of findLogFiles(paths, logs)) {
    const log = attempt(found, logs, () => openFile(found));
    if (log === null) logs.passedOver.push({ path: found.path });
    else if (log?.runId) parts.push({ found, log });
    else if (log) keep(found, () => toSessions(log.read(), found, flags));
  }
  for (const run of groupRuns(parts)) keep(run[0].found, () => readRun(run, flags));
  if (logs.sessions.length > 0) return withoutRepeats(logs);
  const problems = logs.passedOver.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new InputError(`No log in ${listSome(paths)} can be read.\n${problems.join('\n')}`);
  throw new InputError(`There is no log in ${listSome(paths)}: expected ${FORMATS_READ}.`);
}
