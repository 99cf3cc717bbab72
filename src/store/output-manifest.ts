// Records which files an export or a report has written to a folder. The manifest is written last, so until then each file is
// noted in a journal. Otherwise the files of an interrupted export would be taken for the user's, and kept.
import { createHash } from 'node:crypto';
import { createReadStream, type Stats, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { isWorkspacePath } from '../session/file-changes.js';
import { listParents } from '../session/workspace.js';
import { unique } from '../stats/collections.js';
import { jsonFileText, parseStored } from './files.js';
import { type Output, writeCheckedOutputs } from './outputs.js';
import { entryAt, openPlain, readPlain, withPlain } from './plain-files.js';

const MANIFEST = '.untasked-files.json';
const JOURNAL = '.untasked-files.jsonl';
export const MANIFEST_FILES: readonly string[] = [MANIFEST, JOURNAL];

const setSchema = z.object({
  owner: z.string(),
  format: z.string(),
  sessions: z.array(z.string()),
  /** SHA-256, by name. */
  files: z.record(z.string(), z.string()),
});
export type FileSet = z.infer<typeof setSchema>;
const manifestSchema = z.object({ sets: z.array(setSchema) });

/** Undefined unless it is a plain file, reached through no link. */
export function findPlain(folder: string, name: string): Stats | undefined {
  const entry = findEntry(folder, name);
  return entry?.isFile() ? entry : undefined;
}

export function findEntry(folder: string, name: string): Stats | undefined {
  const isReached = listParents(name).every((parent) => entryAt(join(folder, parent))?.isDirectory());
  return isReached ? entryAt(join(folder, name)) : undefined;
}

export async function hashFile(folder: string, name: string): Promise<string | undefined> {
  if (!findPlain(folder, name)) return undefined;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream('', { fd: openPlain(join(folder, name), 'read') })) hash.update(chunk);
  return hash.digest('hex');
}

/** Without a record that can be read, files are known only by what they hold. */
function readLeniently<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export async function readManifest(folder: string): Promise<FileSet[]> {
  const sets = readLeniently(() => parseStored(readPlain(join(folder, MANIFEST)), manifestSchema).sets);
  const lines = readLeniently(() => readPlain(join(folder, JOURNAL)).split('\n'));
  for (const noted of lines.flatMap((line) => readLeniently(() => [parseStored(line, setSchema)]))) {
    const known = sets.find(({ owner, format }) => owner === noted.owner && format === noted.format);
    const set = known ?? { ...noted, files: {} };
    if (!known) sets.push(set);
    if (noted.sessions.length > 0) set.sessions = unique([...set.sessions, ...noted.sessions]);
    // A file is noted just before it takes the old one's place, so it may not have.
    for (const [name, hash] of Object.entries(noted.files))
      if (isWorkspacePath(name) && (await hashFile(folder, name)) === hash) set.files[name] = hash;
  }
  return sets;
}

/** A set's sessions are listed only with its first file. */
const inJournal = new WeakSet<FileSet>();

/** The same output, which is added to `set` and to the journal once all of it has been made. */
export function noteWriting(folder: string, set: FileSet, { name, content }: Output): Output {
  function* passOn(): Output['content'] {
    const hash = createHash('sha256');
    for (const piece of typeof content === 'string' ? [content] : content) {
      hash.update(piece);
      yield piece;
    }
    const files = { [name]: hash.digest('hex') };
    const line = JSON.stringify({ ...set, sessions: inJournal.has(set) ? [] : set.sessions, files });
    withPlain(join(folder, JOURNAL), 'create', (journal) => writeFileSync(journal, `\n${line}`));
    inJournal.add(set);
    Object.assign(set.files, files);
  }
  return { name, content: passOn() };
}

export async function writeManifest(folder: string, sets: readonly FileSet[]): Promise<void> {
  await writeCheckedOutputs(folder, [{ name: MANIFEST, content: jsonFileText({ sets }) }]);
  await rm(join(folder, JOURNAL), { force: true });
}
