// The files that one command sees: the workspace as its home folder, an empty /tmp, and a read-only system around them.
import { posix } from 'node:path';
import { FILE_MODE, FOLDER_MODE } from '../../../../session/file-changes.js';
import {
  makeFile,
  readBytes,
  readRange,
  type Workspace,
  type WorkspaceEntry,
  type WorkspaceFile,
} from '../../../../session/workspace.js';
import { HOME, SHELL_LIMITS } from '../../jobs.js';
import { readClock } from './clock.js';
import { attempt, fail, Stop } from './errors.js';

export interface Inode {
  entry: WorkspaceEntry;
  /** Set when the command changes it. */
  modified?: number;
  children?: Map<string, Inode>;
  isSystem?: boolean;
}

/** Where a path leads. `node` is undefined if its folder has no such name. */
export interface Place {
  path: string;
  name: string;
  folder: Inode;
  node: Inode | undefined;
}

export interface FileStatus {
  kind: WorkspaceEntry['kind'] | 'pipe' | 'device';
  mode: number;
  size: number;
  modified: number;
  identity: number;
}

const MOST_LINKS = 40;
const LONGEST_NAME = 255;
const MOST_PARTS = 256;
const OWNER_READS = 0o400;
export const OWNER_WRITES = 0o200;

export const makeFolder = (mode = FOLDER_MODE): Inode => ({ entry: { kind: 'folder', mode }, children: new Map() });

export const makeSystemFolder = (children: Iterable<readonly [string, Inode]>): Inode => ({
  ...makeFolder(),
  isSystem: true,
  children: new Map(children),
});

function buildTree(workspace: Workspace): Inode {
  const home = makeFolder();
  const folders = new Map([['.', home]]);
  for (const [path, entry] of [...workspace].sort(([a], [b]) => a.length - b.length)) {
    const node: Inode = { entry, children: entry.kind === 'folder' ? new Map() : undefined };
    if (node.children) folders.set(path, node);
    folders.get(posix.dirname(path))?.children?.set(posix.basename(path), node);
  }
  return home;
}

export function* walk(folder: Inode, prefix: string): Generator<[string, WorkspaceEntry]> {
  for (const [name, node] of folder.children ?? []) {
    yield [prefix + name, node.entry];
    if (node.children) yield* walk(node, `${prefix}${name}/`);
  }
}

export const asFile = ({ entry }: Inode, path = ''): WorkspaceFile =>
  entry.kind === 'file' ? entry : fail('EISDIR', path);

function checkWritable({ entry, isSystem }: Inode, path: string): void {
  if (isSystem || (entry.kind !== 'link' && !(entry.mode & OWNER_WRITES))) fail('EACCES', path);
}

/** The file, if its owner may read it. */
export function checkReadable(node: Inode, path: string): Inode {
  return node.entry.kind !== 'link' && !(node.entry.mode & OWNER_READS) ? fail('EACCES', path) : node;
}

export function checkSize(bytes: number): void {
  const { pipedMegabytes } = SHELL_LIMITS;
  if (bytes > pipedMegabytes * 2 ** 20)
    throw new Stop(`a file or a program's input or output is over ${pipedMegabytes} MB`);
}

function setParts(node: Inode, parts: readonly Uint8Array[], size: number): void {
  node.entry = { kind: 'file', mode: asFile(node).mode, parts, size };
  node.modified = readClock();
}

/** Cuts the file short, or fills it up with zeros. */
export function resizeFile(node: Inode, size: number): void {
  checkSize(size);
  setParts(node, [Buffer.concat(asFile(node).parts, size)], size);
}

/** The file keeps `bytes`, so they must not change afterwards. */
export function writeAt(node: Inode, position: number, bytes: Uint8Array): void {
  const end = position + bytes.length;
  checkSize(end);
  if (position > asFile(node).size) resizeFile(node, position);
  const file = asFile(node);
  if (position < file.size) {
    const parts = [readRange(file, 0, position), bytes, readRange(file, Math.min(end, file.size), file.size)];
    setParts(node, parts, Math.max(end, file.size));
  } else setParts(node, [...(file.parts.length < MOST_PARTS ? file.parts : [readBytes(file)]), bytes], end);
}

export function setMode(node: Inode, mode: number, path = ''): void {
  if (node.isSystem || node.entry.kind === 'link') fail('EACCES', path);
  node.entry = { ...node.entry, mode: mode & 0o7777 };
}

export class FileTree {
  readonly root: Inode;
  readonly #home: Inode;
  readonly #began = readClock();
  readonly #identities = new Map<Inode, number>();

  /** `system` holds the root's other folders. No command can change them, so all commands share them. */
  constructor(system: ReadonlyMap<string, Inode>, workspace: Workspace) {
    this.#home = buildTree(workspace);
    const home = makeSystemFolder([[posix.basename(HOME), this.#home]]);
    this.root = makeSystemFolder([...system, ['home', home], ['tmp', makeFolder(0o1777)]]);
  }

  /** The home folder as it stands. An entry that was not touched is the same object as before. */
  readWorkspace(): Workspace {
    return new Map(walk(this.#home, ''));
  }

  locate(path: string, last: 'follow' | 'keep'): Place {
    if (path === '' || path.includes('\0')) fail('ENOENT', path);
    const split = (text: string): string[] => text.split('/').filter((name) => name !== '' && name !== '.');
    const trail: Place[] = [{ path: '/', name: '', folder: this.root, node: this.root }];
    const followsLast = last === 'follow' || path.endsWith('/');
    const rest = split(path);
    for (let links = 0; ; ) {
      const place = trail.at(-1) as Place;
      const name = rest.shift();
      if (name === undefined)
        return path.endsWith('/') && place.node?.entry.kind === 'file' ? fail('ENOTDIR', path) : place;
      const folder = place.node ?? fail('ENOENT', path);
      const node = (folder.children ?? fail('ENOTDIR', path)).get(name);
      if (name === '..') trail.length = Math.max(1, trail.length - 1);
      else if (node?.entry.kind === 'link' && (rest.length > 0 || followsLast)) {
        if (++links > MOST_LINKS) fail('ELOOP', path);
        rest.unshift(...split(node.entry.target));
        if (node.entry.target.startsWith('/')) trail.length = 1;
      } else trail.push({ path: `${trail.length > 1 ? place.path : ''}/${name}`, name, folder, node });
    }
  }

  find(path: string, last: 'follow' | 'keep' = 'follow'): Inode {
    return this.locate(path, last).node ?? fail('ENOENT', path);
  }

  /** Undefined if the path leads nowhere, for whatever reason. */
  lookUp(path: string, last: 'follow' | 'keep' = 'follow'): Inode | undefined {
    return attempt(() => this.locate(path, last).node);
  }

  /** Without a node, it removes the name. */
  #put({ folder, name, path }: Place, node?: Inode): void {
    checkWritable(folder, path);
    if (name.length > LONGEST_NAME) fail('ENAMETOOLONG', path);
    if (node) folder.children?.set(name, node);
    else folder.children?.delete(name);
  }

  create(path: string, node: Inode): void {
    const place = this.locate(path, 'keep');
    if (place.node) fail('EEXIST', path);
    node.modified ??= readClock();
    this.#put(place, node);
  }

  createSymbolicLink(target: string, path: string): void {
    this.create(path, { entry: { kind: 'link', target: target || fail('ENOENT', path) } });
  }

  /** The log has no hard links, so the two names are separate files once the command has ended. */
  link(existing: string, path: string): void {
    const node = this.find(existing);
    if (node.children || node.isSystem) fail('EACCES', existing);
    this.create(path, node);
  }

  /** The file at `path`, which is created if there is none. */
  openToWrite(path: string, newMode = FILE_MODE): Inode {
    const place = this.locate(path, 'follow');
    if (place.node) {
      asFile(place.node, path);
      checkWritable(place.node, path);
      return place.node;
    }
    if (path.endsWith('/')) fail('EISDIR', path);
    const node = { entry: makeFile('', newMode), modified: readClock() };
    this.#put(place, node);
    return node;
  }

  describe(node: Inode): FileStatus {
    const { entry } = node;
    const identity = this.#identities.get(node) ?? this.#identities.size + 1;
    this.#identities.set(node, identity);
    return {
      kind: entry.kind,
      mode: entry.kind === 'link' ? 0o777 : entry.mode,
      size: entry.kind === 'file' ? entry.size : entry.kind === 'link' ? entry.target.length : 0,
      modified: node.modified ?? new Date(entry.modified ?? this.#began).getTime(),
      identity,
    };
  }

  list(path: string): string[] {
    return [...(checkReadable(this.find(path), path).children ?? fail('ENOTDIR', path)).keys()].sort();
  }

  readLink(path: string): string {
    const { entry } = this.find(path, 'keep');
    return entry.kind === 'link' ? entry.target : fail('EINVAL', path);
  }

  /** Removes a file, a link or an empty folder. */
  remove(path: string): void {
    const place = this.locate(path, 'keep');
    if ((place.node ?? fail('ENOENT', path)).children?.size) fail('ENOTEMPTY', path);
    this.#put(place);
  }

  move(from: string, to: string): void {
    const [source, target] = [this.locate(from, 'keep'), this.locate(to, 'keep')];
    const node = source.node ?? fail('ENOENT', from);
    if (source.path === target.path) return;
    if (to.endsWith('/') && !node.children) fail('ENOTDIR', to);
    if (target.path.startsWith(posix.join(source.path, '/'))) fail('EINVAL', to);
    if (target.node && !target.node.children !== !node.children) fail(node.children ? 'ENOTDIR' : 'EISDIR', to);
    if (target.node?.children?.size) fail('ENOTEMPTY', to);
    checkWritable(source.folder, from);
    this.#put(target, node);
    this.#put(source);
  }
}
