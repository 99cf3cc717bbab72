// Updates a folder that exports or reports are written to repeatedly. A manifest lists what was written, so that stale
// files can be removed. The folder may come from someone else, so a file is never removed on the manifest's word alone.
import { readdirSync, readSync } from 'node:fs';
import { rename, rmdir, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { listParents } from '../session/workspace.js';
import { unique } from '../stats/collections.js';
import { listSome } from '../text/suggest.js';
import {
  type FileSet,
  findEntry,
  findPlain,
  hashFile,
  MANIFEST_FILES,
  noteWriting,
  readManifest,
  writeManifest,
} from './output-manifest.js';
import { checkOutputs, type Output, withOutputFolder, writeCheckedOutputs } from './outputs.js';
import { entryAt, withPlain } from './plain-files.js';
import { clearStaged } from './staging.js';

/** A file that was changed this long after it was made has been edited. */
const WRITING_MS = 1000;

/** An existing file whose name fits the format, and that is not part of the current output. */
export interface OldFile {
  name: string;
  modifiedMs: number;
  /** Its first bytes as text, or all of them. */
  read(bytes?: number): string;
}

export interface OutputFormat {
  /** Every name that it can write, and no other. */
  names: RegExp;
  subfolder?: string;
  /** Set when its files lie in folders within `subfolder`. Otherwise a name has one folder before it at most. */
  isNested?: true;
  make(): Output[] | Promise<Output[]>;
  /**
   * Judges a file by what it holds. `maybe` is removed only if the manifest has its hash. `own` needs no manifest, since
   * versions before format 3 wrote none.
   */
  recognize(file: OldFile, find: (name: string) => OldFile | undefined): 'own' | 'maybe' | 'other';
}

export interface FolderContent {
  /** Only files that were written under the same owner can be stale. */
  owner: string;
  formats: Record<string, OutputFormat>;
  wanted: readonly string[];
  /** The ids of the sessions that the files hold. */
  sessions: readonly string[];
  isWithdrawn(id: string): boolean;
}

export interface FolderChanges {
  written: string[];
  removed: string[];
  /** Stale files that were edited, or that may not be this program's. */
  kept: string[];
  /** The new names of files that the user made or edited, and whose names the output needed. */
  backups: string[];
}

function openOld(folder: string, name: string): (OldFile & { isEdited: boolean }) | undefined {
  const entry = findPlain(folder, name);
  if (!entry) return undefined;
  const read = (bytes = entry.size): string => {
    const start = Buffer.alloc(Math.min(bytes, entry.size));
    return withPlain(join(folder, name), 'read', (file) => start.toString('utf8', 0, readSync(file, start)));
  };
  const isEdited = entry.birthtimeMs > 0 && entry.mtimeMs - entry.birthtimeMs > WRITING_MS;
  return { name, modifiedMs: entry.mtimeMs, read, isEdited };
}

/** Names come from the folder's own listing, and never from the manifest, so none can lead out of it. */
function listNames(folder: string, { names, subfolder, isNested }: OutputFormat): string[] {
  const list = (prefix: string): string[] =>
    readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) =>
      isNested && entry.isDirectory() ? list(`${prefix}${entry.name}/`) : `${prefix}${entry.name}`,
    );
  const all = entryAt(join(folder, subfolder ?? ''))?.isDirectory() ? list(subfolder ? `${subfolder}/` : '') : [];
  return all.filter((name) => names.test(name));
}

async function findStale(
  folder: string,
  format: OutputFormat,
  own: FileSet | undefined,
  isSpared: (name: string) => boolean,
): Promise<Pick<FolderChanges, 'removed' | 'kept'>> {
  const [removed, kept]: [string[], string[]] = [[], []];
  for (const name of listNames(folder, format).filter((each) => !isSpared(each))) {
    const file = openOld(folder, name);
    const listed = own?.files[name];
    if (!file) continue;
    const verdict = format.recognize(file, (other) => openOld(folder, other));
    if (!listed && verdict === 'other') continue;
    const isOwn = listed
      ? verdict !== 'other' && (await hashFile(folder, name)) === listed
      : verdict === 'own' && !file.isEdited;
    (isOwn ? removed : kept).push(name);
  }
  return { removed, kept };
}

/** Whether a version before format 3, which kept no manifest, has written here. */
function hasOlderOutput(folder: string, { formats }: FolderContent): boolean {
  const find = (name: string): OldFile | undefined => openOld(folder, name);
  return Object.values(formats).some((format) =>
    listNames(folder, format).some((name) => {
      const file = find(name);
      return file && format.recognize(file, find) === 'own';
    }),
  );
}

/** Renames each of these files that the user made or edited, and returns the new names. */
async function backUpUserFiles(
  folder: string,
  content: FolderContent,
  before: readonly FileSet[],
  names: readonly string[],
): Promise<string[]> {
  const isOlder = before.length === 0 && hasOlderOutput(folder, content);
  const backups: string[] = [];
  for (const name of names) {
    const file = openOld(folder, name);
    if (!file || (isOlder && !file.isEdited)) continue;
    const hash = await hashFile(folder, name);
    if (before.some(({ files }) => files[name] === hash)) continue;
    let backup = `${name}.bak`;
    for (let number = 2; findEntry(folder, backup) || names.includes(backup); number++) backup = `${name}.bak${number}`;
    await rename(join(folder, name), join(folder, backup));
    backups.push(backup);
  }
  return backups;
}

async function update(folder: string, content: FolderContent): Promise<FolderChanges> {
  const { owner, formats, wanted, sessions, isWithdrawn } = content;
  const before = await readManifest(folder);
  const changes: FolderChanges = { written: [], removed: [], kept: [], backups: [] };
  const [outputs, sets]: [Output[], FileSet[]] = [[], []];

  for (const [name, format] of Object.entries(formats)) {
    const own = before.find((set) => set.owner === owner && set.format === name);
    // A format that was not asked for is left as it is, unless it holds a session that has been withdrawn.
    const isWanted = wanted.includes(name);
    if (!isWanted && !own?.sessions.some(isWithdrawn)) continue;
    const made = await format.make();
    const set: FileSet = { owner, format: name, sessions: [...sessions], files: {} };
    for (const file of made) {
      const isFree =
        isWanted ||
        !findEntry(folder, file.name) ||
        (await hashFile(folder, file.name)) === (own?.files[file.name] ?? '');
      if (isFree) outputs.push(noteWriting(folder, set, file));
      else changes.kept.push(file.name);
    }
    const others = before.filter((each) => each !== own).flatMap(({ files }) => Object.keys(files));
    const spared = new Set([...made.map((file) => file.name), ...others]);
    const { removed, kept } = await findStale(folder, format, own, (each) => spared.has(each));
    changes.removed.push(...removed);
    changes.kept.push(...kept);
    // These stay listed, so that they are named again for as long as they are there.
    for (const each of kept) if (own?.files[each]) set.files[each] = own.files[each];
    sets.push(set);
  }

  changes.written = outputs.map(({ name }) => name);
  // A file may take the place of a stale folder, or a folder that of a stale file. Those are checked once it is gone.
  const stale = new Set(changes.removed);
  const emptied = new Set(changes.removed.flatMap((name) => listParents(name).slice(1)));
  const takesPlace = (name: string): boolean => emptied.has(name) || listParents(name).some((each) => stale.has(each));
  checkOutputs(folder, [...changes.written.filter((name) => !takesPlace(name)), ...stale, ...MANIFEST_FILES]);
  changes.backups = await backUpUserFiles(folder, content, before, changes.written);
  // These go before anything is written, while the files by which they are recognized are still there.
  for (const name of changes.removed) await unlink(join(folder, name));
  for (const name of [...emptied].sort().reverse())
    if (readdirSync(join(folder, name)).length === 0) await rmdir(join(folder, name));
  checkOutputs(folder, changes.written.filter(takesPlace));
  await writeCheckedOutputs(folder, outputs);

  const written = new Set(changes.written);
  const untouched = before
    .filter((old) => !sets.some((set) => set.owner === old.owner && set.format === old.format))
    .map((old) => ({
      ...old,
      files: Object.fromEntries(Object.entries(old.files).filter(([name]) => !written.has(name))),
    }))
    .filter(({ files }) => Object.keys(files).length > 0);
  await writeManifest(folder, [...untouched, ...sets]);
  for (const each of unique(changes.written.map((name) => dirname(name)))) await clearStaged(join(folder, each));
  return { ...changes, kept: unique(changes.kept) };
}

export function updateFolder(named: string, content: FolderContent): Promise<FolderChanges> {
  return withOutputFolder(named, (folder) => update(folder, content));
}

/** What to tell the user about the files that were already there. */
export function describeStale({ removed, kept, backups }: FolderChanges): string[] {
  return [
    ...(backups.length > 0
      ? [`Files that you made or edited were in the way, and are now: ${listSome(backups)}.`]
      : []),
    ...(removed.length > 0 ? [`Removed as out of date: ${listSome(removed)}.`] : []),
    ...(kept.length > 0
      ? [
          `These files are not part of this output, but were kept because you may have made or edited them: ${listSome(kept)}.`,
        ]
      : []),
  ];
}
