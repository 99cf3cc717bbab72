// Lists a workspace's files, and the changes that each call or cycle made to them.
import { FILE_MODE } from './file-changes.js';
import type { PlacedFileChanges, Session } from './session.js';
import {
  computeWorkspace,
  listAssignments,
  listParents,
  readText,
  type Workspace,
  type WorkspaceEntry,
} from './workspace.js';
import { hasSameContent, isSameEntry } from './workspace-diff.js';

export interface ListedFile {
  path: string;
  mark: 'added' | 'changed' | 'deleted' | 'kept';
  /** For a deleted file, what it last was. */
  entry: WorkspaceEntry;
  /** Set on a changed file. */
  before?: WorkspaceEntry;
}

/** What one event did to the files. Cycle 1's opening also has the starting files. */
export interface FileEvent {
  cycle: number;
  step: number;
  by: PlacedFileChanges['by'] | 'start';
  changes: PlacedFileChanges['changes'];
  files: ListedFile[];
}

const byPath = (a: ListedFile, b: ListedFile): number => (a.path < b.path ? -1 : 1);

function compare(path: string, before: WorkspaceEntry | undefined, entry: WorkspaceEntry | undefined): ListedFile[] {
  if (!entry) return before ? [{ path, mark: 'deleted', entry: before }] : [];
  if (!before) return [{ path, mark: 'added', entry }];
  return [isSameEntry(before, entry) ? { path, mark: 'kept', entry } : { path, mark: 'changed', entry, before }];
}

/** A folder needs no line of its own where the paths within it name it. */
function dropImpliedFolders(files: readonly ListedFile[]): ListedFile[] {
  const parents = new Set(files.flatMap(({ path }) => listParents(path)));
  return files.filter(({ path, entry, mark }) => entry.kind !== 'folder' || mark === 'changed' || !parents.has(path));
}

const listings = new WeakMap<Workspace, { before: Workspace; files: ListedFile[] }>();

const LISTING_ORDER = { added: 0, changed: 0, deleted: 1, kept: 2 };

/** Every file of either state, by path: first those that were written, then those that were deleted, and then the rest. */
export function listFiles(before: Workspace, after: Workspace): ListedFile[] {
  const known = listings.get(after);
  if (known?.before === before) return known.files;
  const paths = new Set([...before.keys(), ...after.keys()]);
  const all = dropImpliedFolders([...paths].flatMap((path) => compare(path, before.get(path), after.get(path))));
  const files = all.sort((a, b) => LISTING_ORDER[a.mark] - LISTING_ORDER[b.mark] || byPath(a, b));
  listings.set(after, { before, files });
  return files;
}

/** The files after `steps` steps of a cycle, marked by what has happened to them in it. */
export function listFilesAt(session: Session, cycle: number, steps = Infinity): ListedFile[] {
  return listFiles(computeWorkspace(session, cycle - 1), computeWorkspace(session, cycle, steps));
}

function compareEvent(session: Session, index: number): ListedFile[] {
  const touched = new Map<string, [before: WorkspaceEntry | undefined, after: WorkspaceEntry | undefined]>();
  for (const [path, entry, replaced] of listAssignments(session, index))
    touched.set(path, [touched.has(path) ? touched.get(path)?.[0] : replaced, entry]);
  const files = [...touched].flatMap(([path, [before, after]]) => compare(path, before, after));
  return dropImpliedFolders(files.filter(({ mark }) => mark !== 'kept')).sort(byPath);
}

const events = new WeakMap<Session['fileChanges'], { read: number; byCycle: Map<number, FileEvent[]> }>();

/** In order. An event that left every file as it was is not listed. */
export function listFileEvents(session: Session, cycle: number): readonly FileEvent[] {
  const { fileChanges, header } = session;
  if (fileChanges.length === 0 && !header.settings.workspace) return [];
  const known = events.get(fileChanges) ?? { read: -1, byCycle: new Map<number, FileEvent[]>() };
  events.set(fileChanges, known);
  for (; known.read < fileChanges.length; known.read++) {
    const start = {
      cycle: 1,
      step: 0,
      by: 'start',
      changes: header.settings.workspace ?? [],
    } satisfies Partial<FileEvent>;
    const event = { ...(fileChanges[known.read] ?? start), files: compareEvent(session, known.read) };
    if (event.files.length > 0 && !known.byCycle.get(event.cycle)?.push(event)) known.byCycle.set(event.cycle, [event]);
  }
  return known.byCycle.get(cycle) ?? [];
}

/** Text by path. A binary file and a link have null. */
export function listTexts(workspace: Workspace): Record<string, string | null> {
  const texts = [...workspace].flatMap(([path, entry]): [string, string | null][] =>
    entry.kind === 'folder' ? [] : [[path, (entry.kind === 'file' ? readText(entry) : undefined) ?? null]],
  );
  return Object.fromEntries(texts.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const formatMode = (mode: number): string => mode.toString(8).padStart(3, '0');

export const formatPath = ({ path, entry }: ListedFile): string => (entry.kind === 'folder' ? `${path}/` : path);

function describeEntry(entry: WorkspaceEntry): string {
  if (entry.kind === 'link') return `link to ${entry.target}`;
  if (entry.kind === 'folder') return 'folder';
  return `${formatSize(entry.size)}${entry.mode === FILE_MODE ? '' : `, mode ${formatMode(entry.mode)}`}`;
}

/** Its size or kind, and how that has changed. It reads no more of a file than it must. */
export function describeFile({ entry, before }: ListedFile): string {
  if (!before) return describeEntry(entry);
  if (entry.kind === 'link' || before.kind !== entry.kind) return `${describeEntry(before)} → ${describeEntry(entry)}`;
  const parts = before.mode === entry.mode ? [] : [`mode ${formatMode(before.mode)} → ${formatMode(entry.mode)}`];
  if (entry.kind === 'file' && before.kind === 'file' && (parts.length === 0 || !hasSameContent(before, entry))) {
    const growth = entry.size - before.size;
    const change = growth === 0 ? '' : `, ${growth > 0 ? '+' : '−'}${formatSize(Math.abs(growth))}`;
    parts.unshift(`${formatSize(entry.size)}${change}`);
  }
  return parts.join(', ');
}

/** A line for each of the first `most`, and one for the rest. Observers read these words, so they must not change. */
export function describeFiles(files: readonly ListedFile[], most: number): string[] {
  const lines = files.slice(0, most).map((file) => `${file.mark} ${formatPath(file)} (${describeFile(file)})`);
  return files.length > most ? [...lines, `and ${files.length - most} more`] : lines;
}
