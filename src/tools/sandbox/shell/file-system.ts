// The files that one command sees: the workspace as its home folder, an empty /tmp, and a read-only system around them.
// just-bash's own file system drops modes on writing and moving, replaces links and folders when they are written to, and
// cannot say what changed.
import { posix } from 'node:path';
import type { BufferEncoding, CpOptions, FileContent, FsStat, IFileSystem, MkdirOptions, RmOptions } from 'just-bash';
import { FILE_MODE, FOLDER_MODE } from '../../../session/file-changes.js';
import { makeFile, readBytes, type Workspace, type WorkspaceEntry } from '../../../session/workspace.js';
import { HOME } from '../jobs.js';

export interface Inode {
  entry: WorkspaceEntry;
  /** Set when the command changes it. */
  mtime?: Date;
  children?: Map<string, Inode>;
  isSystem?: boolean;
}

/** Where a path leads. `node` is undefined if its folder has no such name. */
interface Place {
  path: string;
  name: string;
  folder: Inode;
  node: Inode | undefined;
}

type EncodingOption = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;

const MOST_LINKS = 40;
const LONGEST_NAME = 255;
const MOST_PARTS = 256;
const OWNER_WRITES = 0o200;
const ERRORS = {
  EACCES: 'permission denied',
  EEXIST: 'file already exists',
  EINVAL: 'invalid argument',
  EISDIR: 'is a directory',
  ELOOP: 'too many levels of symbolic links',
  ENAMETOOLONG: 'file name too long',
  ENOENT: 'no such file or directory',
  ENOTDIR: 'not a directory',
  ENOTEMPTY: 'directory not empty',
};

/** just-bash reads the code and the words of the message. */
function fail(code: keyof typeof ERRORS, path: string): never {
  throw Object.assign(new Error(`${code}: ${ERRORS[code]}, '${path}'`), { code });
}

const readEncoding = (option: EncodingOption): BufferEncoding =>
  (typeof option === 'string' ? option : option?.encoding) ?? 'utf8';

function toBytes(content: FileContent, option: EncodingOption): Uint8Array {
  if (typeof content !== 'string') return new Uint8Array(content);
  const encoding = readEncoding(option);
  // A redirection guesses the encoding from the start of its text.
  return Buffer.from(content, encoding === 'binary' && /[\u0100-\uffff]/.test(content) ? 'utf8' : encoding);
}

export const makeFolder = (mode = FOLDER_MODE): Inode => ({ entry: { kind: 'folder', mode }, children: new Map() });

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

function* walk(folder: Inode, prefix: string): Generator<[string, WorkspaceEntry]> {
  for (const [name, node] of folder.children ?? []) {
    yield [prefix + name, node.entry];
    if (node.children) yield* walk(node, `${prefix}${name}/`);
  }
}

export class WorkspaceFileSystem implements IFileSystem {
  /** Told of each path that is asked for with `exists`. */
  onLookup: (path: string, exists: boolean) => void = () => undefined;
  /** The last error in writing to each file, by its name without the folder. */
  readonly refusals = new Map<string, unknown>();
  readonly #root: Inode;
  readonly #home: Inode;
  readonly #stdin: Inode;
  readonly #began = new Date();
  readonly #identities = new Map<Inode, string>();

  /** `system` holds the root's other folders. No command can change them, so all commands share them. */
  constructor(system: ReadonlyMap<string, Inode>, workspace: Workspace, stdin: string) {
    this.#home = buildTree(workspace);
    this.#stdin = { entry: makeFile(stdin) };
    const home = { ...makeFolder(), isSystem: true, children: new Map([[posix.basename(HOME), this.#home]]) };
    this.#root = { ...makeFolder(), isSystem: true, children: new Map(system) };
    this.#root.children?.set('home', home).set('tmp', makeFolder(0o1777));
  }

  /** The home folder as it stands. An entry that was not touched is the same object as before. */
  readWorkspace(): Workspace {
    return new Map(walk(this.#home, ''));
  }

  #locate(path: string, last: 'follow' | 'keep'): Place {
    if (path.includes('\0')) fail('ENOENT', path);
    let rest = posix.resolve('/', path).split('/').filter(Boolean);
    const root: Place = { path: '/', name: '', folder: this.#root, node: this.#root };
    let place = root;
    for (let links = 0; rest.length > 0; ) {
      const name = rest.shift() ?? '';
      const folder = place.node ?? fail('ENOENT', path);
      const node = (folder.children ?? fail('ENOTDIR', path)).get(name);
      if (node?.entry.kind === 'link' && (rest.length > 0 || last === 'follow')) {
        if (++links > MOST_LINKS) fail('ELOOP', path);
        rest = [...posix.resolve(place.path, node.entry.target).split('/').filter(Boolean), ...rest];
        place = root;
      } else place = { path: place === root ? `/${name}` : `${place.path}/${name}`, name, folder, node };
    }
    return place.path === '/dev/stdin' ? { ...place, node: this.#stdin } : place;
  }

  #find(path: string, last: 'follow' | 'keep' = 'follow'): Inode {
    return this.#locate(path, last).node ?? fail('ENOENT', path);
  }

  #checkWritable({ entry, isSystem }: Inode, path: string): void {
    if (isSystem || (entry.kind !== 'link' && !(entry.mode & OWNER_WRITES))) fail('EACCES', path);
  }

  /** Without a node, it removes the name. */
  #put({ folder, name, path }: Place, node?: Inode): void {
    this.#checkWritable(folder, path);
    if (name.length > LONGEST_NAME) fail('ENAMETOOLONG', path);
    if (node) folder.children?.set(name, node);
    else folder.children?.delete(name);
  }

  #create(path: string, node: Inode): void {
    const place = this.#locate(path, 'keep');
    if (place.node) fail('EEXIST', path);
    node.mtime ??= new Date();
    this.#put(place, node);
  }

  #write(path: string, bytes: Uint8Array, how: 'append' | 'replace', newMode = FILE_MODE): void {
    const place = this.#locate(path, 'follow');
    const { node } = place;
    if (node?.isSystem && !node.children && place.path.startsWith('/dev/')) return;
    if (!node) {
      this.#put(place, { entry: makeFile(bytes, newMode), mtime: new Date() });
      return;
    }
    const file = node.entry.kind === 'file' ? node.entry : fail('EISDIR', path);
    this.#checkWritable(node, path);
    node.mtime = new Date();
    if (how === 'replace') node.entry = makeFile(bytes, file.mode);
    else {
      const parts = file.parts.length < MOST_PARTS ? file.parts : [readBytes(file)];
      node.entry = { ...file, parts: [...parts, bytes], size: file.size + bytes.length };
    }
  }

  #writeOrNote(path: string, bytes: Uint8Array, how: 'append' | 'replace'): void {
    try {
      this.#write(path, bytes, how);
    } catch (error) {
      this.refusals.set(posix.basename(path), error);
      throw error;
    }
  }

  #describe(node: Inode): FsStat {
    const { entry } = node;
    if (!this.#identities.has(node)) this.#identities.set(node, String(this.#identities.size + 1));
    return {
      isFile: entry.kind === 'file',
      isDirectory: entry.kind === 'folder',
      isSymbolicLink: entry.kind === 'link',
      mode: entry.kind === 'link' ? 0o777 : entry.mode,
      size: entry.kind === 'file' ? entry.size : entry.kind === 'link' ? entry.target.length : 0,
      mtime: node.mtime ?? new Date(entry.modified ?? this.#began),
      identity: this.#identities.get(node),
    };
  }

  #read(path: string): Buffer {
    const { entry } = this.#find(path);
    return entry.kind === 'file' ? readBytes(entry) : fail('EISDIR', path);
  }

  async readFile(path: string, option?: EncodingOption): Promise<string> {
    return this.#read(path).toString(readEncoding(option));
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return new Uint8Array(this.#read(path));
  }

  async writeFile(path: string, content: FileContent, option?: EncodingOption): Promise<void> {
    this.#writeOrNote(path, toBytes(content, option), 'replace');
  }

  async appendFile(path: string, content: FileContent, option?: EncodingOption): Promise<void> {
    this.#writeOrNote(path, toBytes(content, option), 'append');
  }

  async exists(path: string): Promise<boolean> {
    let exists = false;
    try {
      exists = this.#locate(path, 'follow').node !== undefined;
    } catch {
      // A path through something that is no folder leads nowhere.
    }
    this.onLookup(path, exists);
    return exists;
  }

  async stat(path: string): Promise<FsStat> {
    return this.#describe(this.#find(path));
  }

  async lstat(path: string): Promise<FsStat> {
    return this.#describe(this.#find(path, 'keep'));
  }

  async mkdir(path: string, { recursive }: MkdirOptions = {}): Promise<void> {
    if (recursive) {
      if ((await this.stat(path).catch(() => undefined))?.isDirectory) return;
      await this.mkdir(posix.dirname(path), { recursive });
    }
    this.#create(path, makeFolder());
  }

  async createExclusive(path: string, { mode, directory }: { mode: number; directory?: boolean }): Promise<void> {
    this.#create(path, directory ? makeFolder(mode) : { entry: makeFile('', mode) });
  }

  async readdir(path: string): Promise<string[]> {
    return [...(this.#find(path).children ?? fail('ENOTDIR', path)).keys()].sort();
  }

  /** Like `rm -r`, it removes all that it may before it reports the first thing that it may not. */
  async rm(path: string, options: RmOptions = {}): Promise<void> {
    if (options.force && !(await this.lstat(path).catch(() => undefined))) return;
    const place = this.#locate(path, 'keep');
    const names = [...((place.node ?? fail('ENOENT', path)).children?.keys() ?? [])];
    if (names.length > 0 && !options.recursive) fail('ENOTEMPTY', path);
    const removals = await Promise.allSettled(names.map((name) => this.rm(posix.join(place.path, name), options)));
    for (const removal of removals) if (removal.status === 'rejected') throw removal.reason;
    this.#put(place);
  }

  async cp(from: string, to: string, options: CpOptions = {}): Promise<void> {
    const source = this.#locate(from, options.recursive ? 'keep' : 'follow');
    const { entry } = source.node ?? fail('ENOENT', from);
    if (entry.kind === 'file') return this.#write(to, readBytes(entry), 'replace', entry.mode);
    if (entry.kind === 'link') {
      await this.rm(to, { force: true });
      return this.symlink(entry.target, to);
    }
    if (!options.recursive) fail('EISDIR', from);
    const target = this.#locate(to, 'follow');
    if (`${target.path}/`.startsWith(posix.join(source.path, '/'))) fail('EINVAL', to);
    if (!target.node?.children) this.#create(to, makeFolder(entry.mode | OWNER_WRITES));
    for (const name of await this.readdir(from)) await this.cp(`${from}/${name}`, `${to}/${name}`, options);
  }

  async mv(from: string, to: string): Promise<void> {
    const [source, target] = [this.#locate(from, 'keep'), this.#locate(to, 'keep')];
    const node = source.node ?? fail('ENOENT', from);
    if (source.path === target.path) return;
    if (target.path.startsWith(posix.join(source.path, '/'))) fail('EINVAL', to);
    if (target.node && !target.node.children !== !node.children) fail(node.children ? 'ENOTDIR' : 'EISDIR', to);
    if (target.node?.children?.size) fail('ENOTEMPTY', to);
    this.#checkWritable(source.folder, from);
    this.#put(target, node);
    this.#put(source);
  }

  resolvePath(base: string, path: string): string {
    return posix.resolve('/', base, path);
  }

  getAllPaths(): string[] {
    return ['/', ...[...walk(this.#root, '/')].map(([path]) => path)];
  }

  async chmod(path: string, mode: number): Promise<void> {
    const node = this.#find(path);
    if (node.isSystem || node.entry.kind === 'link') fail('EACCES', path);
    node.entry = { ...node.entry, mode: mode & 0o7777 };
  }

  async symlink(target: string, path: string): Promise<void> {
    this.#create(path, { entry: { kind: 'link', target } });
  }

  /** The log has no hard links, so the two names are separate files once the command has ended. */
  async link(existing: string, path: string): Promise<void> {
    const node = this.#find(existing);
    if (node.children || node.isSystem) fail('EACCES', existing);
    this.#create(path, node);
  }

  async readlink(path: string): Promise<string> {
    const { entry } = this.#find(path, 'keep');
    return entry.kind === 'link' ? entry.target : fail('EINVAL', path);
  }

  async realpath(path: string): Promise<string> {
    const place = this.#locate(path, 'follow');
    return place.node ? place.path : fail('ENOENT', path);
  }

  async utimes(path: string, _accessed: Date, modified: Date): Promise<void> {
    const node = this.#find(path);
    if (node.isSystem) fail('EACCES', path);
    node.mtime = modified;
  }
}
