// A process's view of the files, in the form that just-bash's commands use.
import { posix } from 'node:path';
import type { BufferEncoding, CpOptions, FileContent, FsStat, IFileSystem, MkdirOptions, RmOptions } from 'just-bash';
import { makeFile, readBytes } from '../../../../session/workspace.js';
import { remembered } from '../../../../text/remembering.js';
import { attempt, fail } from '../system/errors.js';
import {
  asFile,
  checkReadable,
  type FileStatus,
  type FileTree,
  makeFolder,
  OWNER_WRITES,
  resizeFile,
  setMode,
  walk,
  writeAt,
} from '../system/file-tree.js';
import type { Process } from '../system/process.js';

type EncodingOption = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;

const readEncoding = (option: EncodingOption): BufferEncoding =>
  (typeof option === 'string' ? option : option?.encoding) ?? 'utf8';

const toBytes = (content: FileContent, option: EncodingOption): Buffer =>
  typeof content === 'string' ? Buffer.from(content, readEncoding(option)) : Buffer.from(content);

const toStat = ({ kind, mode, size, modified, identity }: FileStatus): FsStat => ({
  isFile: kind !== 'folder' && kind !== 'link',
  isDirectory: kind === 'folder',
  isSymbolicLink: kind === 'link',
  mode,
  size,
  mtime: new Date(modified),
  identity: String(identity),
});

export class ProcessFileSystem implements IFileSystem {
  readonly #tree: FileTree;
  /** A command may read a stream more than once, as it can a file. */
  readonly #streamed = new Map<string, Buffer>();

  constructor(private readonly process: Process) {
    this.#tree = process.computer.tree;
  }

  #read(path: string): Buffer {
    const stream = this.process.findStream(path);
    if (!stream) return readBytes(asFile(checkReadable(this.#tree.find(path), path), path));
    return remembered(this.#streamed, path, () => stream.read(Infinity));
  }

  async readFile(path: string, option?: EncodingOption): Promise<string> {
    return this.#read(path).toString(readEncoding(option));
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return new Uint8Array(this.#read(path));
  }

  async writeFile(path: string, content: FileContent, option?: EncodingOption): Promise<void> {
    this.process.open(path, { writes: true, creates: true, truncates: true }).write(toBytes(content, option));
  }

  async appendFile(path: string, content: FileContent, option?: EncodingOption): Promise<void> {
    this.process.open(path, { writes: true, creates: true, appends: true }).write(toBytes(content, option));
  }

  async exists(path: string): Promise<boolean> {
    return (attempt(() => this.process.findStream(path)) ?? this.#tree.lookUp(path)) !== undefined;
  }

  #describe(path: string, last: 'follow' | 'keep'): FsStat {
    const stream = this.process.findStream(path);
    if (stream) return toStat({ ...stream.describe(), size: (this.#streamed.get(path) ?? stream.peek()).length });
    return toStat(this.#tree.describe(this.#tree.find(path, last)));
  }

  async stat(path: string): Promise<FsStat> {
    // Python and `tar` ask only this. If they saw no links, `rmtree` would empty the folders that links lead to.
    return this.#describe(path, /^(python|tar)/.test(String(this.process.words[0])) ? 'keep' : 'follow');
  }

  async lstat(path: string): Promise<FsStat> {
    return this.#describe(path, 'keep');
  }

  async mkdir(path: string, { recursive }: MkdirOptions = {}): Promise<void> {
    if (recursive && !this.#tree.lookUp(path)) await this.mkdir(posix.dirname(path || fail('ENOENT')), { recursive });
    if (recursive && this.#tree.lookUp(path)?.children) return;
    this.#tree.create(path, makeFolder(0o777 & ~this.process.umask));
  }

  async createExclusive(path: string, { mode, directory }: { mode: number; directory?: boolean }): Promise<void> {
    this.#tree.create(path, directory ? makeFolder(mode) : { entry: makeFile('', mode) });
  }

  async readdir(path: string): Promise<string[]> {
    return this.#tree.list(path);
  }

  async rm(path: string, options: RmOptions = {}): Promise<void> {
    const node = this.#tree.lookUp(path, 'keep');
    if (options.force && !node) return;
    const names = options.recursive ? [...(node?.children?.keys() ?? [])] : [];
    for (const name of names) await this.rm(`${path}/${name}`, options);
    this.#tree.remove(path);
  }

  async cp(from: string, to: string, options: CpOptions = {}): Promise<void> {
    if (this.process.findStream(from) ?? this.process.findStream(to)) return this.writeFile(to, this.#read(from));
    const source = this.#tree.locate(from, options.recursive ? 'keep' : 'follow');
    const { entry } = checkReadable(source.node ?? fail('ENOENT', from), from);
    if (entry.kind === 'file') {
      const copy = this.#tree.openToWrite(to, entry.mode & ~this.process.umask);
      resizeFile(copy, 0);
      return writeAt(copy, 0, readBytes(entry));
    }
    if (entry.kind === 'link') {
      await this.rm(to, { force: true });
      return this.symlink(entry.target, to);
    }
    if (!options.recursive) fail('EISDIR', from);
    const target = this.#tree.locate(to, 'follow');
    if (`${target.path}/`.startsWith(posix.join(source.path, '/'))) fail('EINVAL', to);
    if (!target.node?.children) this.#tree.create(to, makeFolder(entry.mode | OWNER_WRITES));
    for (const name of this.#tree.list(from)) await this.cp(`${from}/${name}`, `${to}/${name}`, options);
  }

  async mv(from: string, to: string): Promise<void> {
    this.#tree.move(from, to);
  }

  /** A path that leads nowhere stays as it is, so that using it fails. Tidied up, '' would be the working folder. */
  resolvePath(base: string, path: string): string {
    const whole = path === '' || path.startsWith('/') ? path : `${base}/${path}`;
    const place = attempt(() => this.#tree.locate(whole, 'keep'));
    if (!place) return whole;
    return !place.node && path.endsWith('/') ? `${place.path}/` : place.path;
  }

  getAllPaths(): string[] {
    return ['/', ...[...walk(this.#tree.root, '/')].map(([path]) => path)];
  }

  async chmod(path: string, mode: number): Promise<void> {
    setMode(this.#tree.find(path), mode, path);
  }

  async symlink(target: string, path: string): Promise<void> {
    this.#tree.createSymbolicLink(target, path);
  }

  async link(existing: string, path: string): Promise<void> {
    this.#tree.link(existing, path);
  }

  async readlink(path: string): Promise<string> {
    return this.#tree.readLink(path);
  }

  async realpath(path: string): Promise<string> {
    if (this.process.findStream(path)) return path;
    const place = this.#tree.locate(path, 'follow');
    return place.node ? place.path : fail('ENOENT', path);
  }

  async utimes(path: string, _accessed: Date, modified: Date): Promise<void> {
    const node = this.#tree.find(path);
    if (node.isSystem) fail('EACCES', path);
    node.modified = modified.getTime();
  }
}
