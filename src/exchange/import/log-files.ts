// Finds the files that paths stand for, and reads them all before anything is written.
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sortedNames } from '../../stats/collections.js';
import { unreadable } from '../../store/user-file.js';
import { InputError } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import { AGENT_FOLDER, SOURCES_FOLDER, TRAJECTORY_FILE } from './formats/atif.js';
import { CONFIG_FILE, HISTORY_FILE } from './formats/contreact.js';
import { conversationsIn, FORMATS_READ } from './formats/formats.js';
import { type ImportedSession, type ImportFlags, importedSessionOf } from './imported-session.js';
import { checkSessionCount, checkSize, FILE_MEGABYTES, IMPORT_MEGABYTES, MOST_FILES } from './limits.js';
import { repeatedIn, withForksApart } from './overlaps.js';

const LOG_NAME = /\.(json|jsonl|ndjson|eval|jsonl\.zst)$/i;

interface ReadLogs {
  sessions: ImportedSession[];
  /** What was found in a folder and gave no session. JSON that is no log at all has no `problem`. */
  passedOver: { path: string; problem?: string }[];
}

interface Found {
  path: string;
  /** False for one that was only found in a folder. */
  isNamed: boolean;
}

/** Trouble with what the user named ends the import. Anything else is passed over. */
function attempt<T>({ path, isNamed }: Found, { passedOver }: ReadLogs, read: () => T): T | undefined {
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

function findLogFiles(paths: readonly string[], logs: ReadLogs): Found[] {
  const files: Found[] = [];
  const folders = new Set<string>();
  let seen = 0;

  const namesIn = ({ path, isNamed }: Found): string[] => {
    // A link that leads nowhere matters only if it might have been a log.
    const mayBeLog = isNamed || LOG_NAME.test(path);
    if (!statSync(path, { throwIfNoEntry: mayBeLog })?.isDirectory()) {
      if (mayBeLog) files.push({ path, isNamed });
      return [];
    }
    if (folders.has(realpathSync(path))) return [];
    folders.add(realpathSync(path));
    const names = sortedNames(readdirSync(path));
    const unread = names.includes(HISTORY_FILE) ? [CONFIG_FILE] : [];
    if (basename(path) === AGENT_FOLDER && names.includes(TRAJECTORY_FILE) && names.includes(SOURCES_FOLDER)) {
      const sources = join(path, SOURCES_FOLDER);
      logs.passedOver.push({ path: sources, problem: `${sources}: ${TRAJECTORY_FILE} was made from it.` });
      unread.push(SOURCES_FOLDER);
    }
    return names.filter((name) => !name.startsWith('.') && !unread.includes(name));
  };
  const visit = (found: Found): void => {
    if (++seen > MOST_FILES)
      throw new InputError(`${found.path}: one import looks through at most ${MOST_FILES} files.`);
    for (const name of attempt(found, logs, () => namesIn(found)) ?? []) {
      visit({ path: join(found.path, name), isNamed: false });
    }
  };
  for (const path of paths) visit({ path, isNamed: true });
  return files;
}

function sessionsIn({ path, isNamed }: Found, flags: ImportFlags): ImportedSession[] {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  checkSize(path, stats.size, FILE_MEGABYTES);
  const conversations = conversationsIn(path, readFileSync(path));
  if (!conversations && isNamed) throw new InputError(`${path}:1: expected ${FORMATS_READ}.`);
  if (conversations?.some(({ responses }) => responses?.ids.length === 0)) {
    throw new InputError(`${path}: the model never answered.`);
  }
  const twins = new Map<string, number>();
  return (conversations ?? []).map((conversation) => importedSessionOf(conversation, path, flags, twins));
}

function withoutRepeats({ sessions, passedOver }: ReadLogs): ReadLogs {
  const repeated = repeatedIn(sessions);
  for (const [{ path }, fuller] of repeated) {
    passedOver.push({ path, problem: `${path}: ${basename(fuller.path)} holds all of its steps.` });
  }
  const rest = sessions.filter((session) => !repeated.has(session));
  return { sessions: withForksApart(rest), passedOver };
}

export function readLogs(paths: readonly string[], flags: ImportFlags): ReadLogs {
  const logs: ReadLogs = { sessions: [], passedOver: [] };
  const digests = new Set<string>();
  let bytes = 0;

  for (const found of findLogFiles(paths, logs)) {
    const { path } = found;
    const sessions = attempt(found, logs, () => sessionsIn(found, flags));
    if (sessions?.length === 0) logs.passedOver.push({ path });
    for (const session of sessions ?? []) {
      logs.sessions.push(session);
      digests.add(session.header.imported.digest);
      bytes += Buffer.byteLength(session.lines);
    }
    checkSessionCount(`With ${path}, that is`, digests.size);
    checkSize(`With ${path}, this import`, bytes, IMPORT_MEGABYTES);
  }
  if (logs.sessions.length > 0) return withoutRepeats(logs);
  const problems = logs.passedOver.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new InputError(`No log in ${listSome(paths)} can be read.\n${problems.join('\n')}`);
  throw new InputError(`There is no log in ${listSome(paths)}: expected ${FORMATS_READ}.`);
}
