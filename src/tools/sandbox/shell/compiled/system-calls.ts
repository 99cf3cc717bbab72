// The system that a compiled program sees: the calls of WASI that it uses, and four of our own, on the shell's files.
// Each takes numbers and addresses in the program's memory. One that returns nothing has succeeded.
import { posix } from 'node:path';
import { type CommandContext, type FsStat, unsafeBytesFromLatin1 } from 'just-bash';
import { runNested } from '../nested.js';
import { readInput, readOutput } from '../streams.js';
import { OpenFile } from './open-file.js';

const ERROR_NUMBERS: Record<string, number> = {
  EACCES: 2,
  EBADF: 8,
  EEXIST: 20,
  EINVAL: 28,
  EISDIR: 31,
  ELOOP: 32,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
};
const TYPES = { stream: 0, folder: 3, file: 4, link: 7 };
const OPEN = { create: 1, folder: 2, exclusive: 4, truncate: 8 };
const [APPEND, FOLLOW_LINKS, RIGHT_TO_WRITE] = [1, 1, 64n];
const ROOT_FD = 3;
const STREAMS = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];

export class Exit {
  constructor(readonly status: number) {}
}

function fail(code: string): never {
  throw new Error(`${code}:`);
}

/** Throws again what is not a file system's error. */
export function toErrorNumber(error: unknown): number {
  const number = error instanceof Error && ERROR_NUMBERS[error.message.split(':', 1)[0] ?? ''];
  if (!number) throw error;
  return number;
}

const readType = (stat: FsStat): number =>
  stat.isDirectory ? TYPES.folder : stat.isSymbolicLink ? TYPES.link : TYPES.file;

// biome-ignore lint/suspicious/noExplicitAny: WebAssembly passes each argument as a number or a bigint.
export type SystemCall = (...values: any[]) => number | void | Promise<void> | Promise<number>;

export interface System {
  calls: Record<string, SystemCall>;
  output: OpenFile;
  errors: OpenFile;
  /** Stores the files that the program has left open. */
  closeFiles(): Promise<void>;
}

export function createSystem(argv: string[], context: CommandContext, memory: () => Buffer): System {
  const { fs } = context;
  const [output, errors] = [new OpenFile(), new OpenFile()];
  const files = new Map([output, errors, new OpenFile(undefined, '/', true)].map((file, index) => [index + 1, file]));
  const stats = new WeakMap<OpenFile, FsStat>();
  const modes = new Map<number, number>();
  let lastFd = ROOT_FD;

  function find(fd: number): OpenFile {
    // just-bash takes the input from the commands that follow as soon as one looks at it.
    if (fd === 0 && !files.has(0)) files.set(0, new OpenFile(readInput(context)));
    return files.get(fd) ?? fail('EBADF');
  }
  function add(file: OpenFile): number {
    files.set(++lastFd, file);
    return lastFd;
  }
  async function store(file: OpenFile, mode?: number): Promise<void> {
    if (file.path && file.isChanged) await fs.writeFile(file.path, file.content);
    if (file.path && mode !== undefined) await fs.chmod(file.path, mode);
    file.isChanged = false;
  }

  const slice = (at: number, length: number): Buffer => memory().subarray(at, at + length);
  const putNumber = (at: number, value: number): void => void memory().writeUInt32LE(value, at);
  const putLong = (at: number, value: number | bigint): void => void memory().writeBigUInt64LE(BigInt(value), at);
  const readPath = (fd: number, at: number, length: number): string =>
    posix.resolve(find(fd).path ?? fail('ENOTDIR'), slice(at, length).toString());

  function putStat(at: number, stat: FsStat | undefined): void {
    slice(at, 64).fill(0);
    if (!stat) return;
    const time = BigInt(stat.mtime.getTime()) * 1_000_000n;
    const fields = [stat.mode & 0o7777, Number(stat.identity) || 0, readType(stat), 1, stat.size, time, time, time];
    for (const [index, value] of fields.entries()) putLong(at + 8 * index, value);
  }

  function transfer(method: 'read' | 'write', fd: number, parts: number, count: number, result: number): void {
    const file = find(fd);
    if (file.isFolder) fail('EISDIR');
    let total = 0;
    for (let at = parts; at < parts + 8 * count; at += 8)
      total += file[method](slice(memory().readUInt32LE(at), memory().readUInt32LE(at + 4)));
    putNumber(result, total);
  }

  const defineList = (name: string, texts: string[]): Record<string, SystemCall> => ({
    [`${name}_sizes_get`](count: number, size: number) {
      putNumber(count, texts.length);
      putNumber(size, Buffer.byteLength(texts.join('')) + texts.length);
    },
    [`${name}_get`](pointers: number, start: number) {
      let at = start;
      for (const [index, text] of texts.entries()) {
        putNumber(pointers + 4 * index, at);
        at += memory().write(`${text}\0`, at);
      }
    },
  });

  async function open(path: string, how: number, isWritten: boolean): Promise<OpenFile> {
    if (STREAMS.includes(path)) return find(STREAMS.indexOf(path));
    if (how & OPEN.exclusive && (await fs.exists(path))) fail('EEXIST');
    if (how & OPEN.truncate) await fs.writeFile(path, '');
    else if (isWritten) await fs.appendFile(path, '');
    const stat = await fs.stat(path);
    if (how & OPEN.folder && !stat.isDirectory) fail('ENOTDIR');
    const file = new OpenFile(stat.isFile ? await fs.readFileBuffer(path) : undefined, path, stat.isDirectory);
    stats.set(file, stat);
    return file;
  }

  const remove: SystemCall = (fd, path, length) => fs.rm(readPath(fd, path, length));

  const calls: Record<string, SystemCall> = {
    ...defineList('args', argv),
    ...defineList(
      'environ',
      Object.entries(context.exportedEnv ?? {}).map((pair) => pair.join('=')),
    ),
    clock_time_get: (_clock, _precision, result) => putLong(result, BigInt(Date.now()) * 1_000_000n),
    proc_exit(status) {
      throw new Exit(status & 255);
    },

    fd_prestat_get: (fd, result) => (fd === ROOT_FD ? putLong(result, 1n << 32n) : fail('EBADF')),
    fd_prestat_dir_name: (_fd, result) => void memory().write('/', result),
    fd_read: (fd, parts, count, result) => transfer('read', fd, parts, count, result),
    fd_write: (fd, parts, count, result) => transfer('write', fd, parts, count, result),
    fd_filestat_get: (fd, result) => putStat(result, stats.get(find(fd))),
    fd_tell: (fd, result) => putLong(result, find(fd).position),
    fd_renumber: (fd, to) => void files.set(to, find(fd)),
    fd_fdstat_set_flags: () => undefined,
    fd_fdstat_get(fd, result) {
      slice(result, 24).fill(255).fill(0, 0, 8);
      if (fd !== 0 && find(fd).isFolder) memory()[result] = TYPES.folder;
    },
    fd_seek(fd, offset, origin, result) {
      const file = find(fd);
      const position = Number(offset) + ([0, file.position, file.content.length][origin] ?? 0);
      file.position = position < 0 ? fail('EINVAL') : position;
      putLong(result, position);
    },
    fd_close(fd) {
      if (fd <= ROOT_FD) return undefined;
      const file = find(fd);
      files.delete(fd);
      return file.isChanged || modes.has(fd) ? store(file, modes.get(fd)) : undefined;
    },
    async fd_readdir(fd, at, length, first, result) {
      const names = await fs.readdir(find(fd).path ?? '');
      const entries = names.map((name, index) => {
        const entry = Buffer.concat([Buffer.alloc(24), Buffer.from(name)]);
        entry.writeUInt32LE(index + 1, 0);
        entry.writeUInt32LE(entry.length - 24, 16);
        return entry;
      });
      putNumber(result, Buffer.concat(entries.slice(Number(first))).copy(slice(at, length)));
    },

    async path_open(fd, _lookup, path, length, how, rights, _inherited, flags, result) {
      const file = await open(readPath(fd, path, length), how, (rights & RIGHT_TO_WRITE) !== 0n);
      if (flags & APPEND) file.position = file.content.length;
      putNumber(result, add(file));
    },
    async path_filestat_get(fd, lookup, path, length, result) {
      putStat(result, await fs[lookup & FOLLOW_LINKS ? 'stat' : 'lstat'](readPath(fd, path, length)));
    },
    async path_readlink(fd, path, length, at, size, result) {
      putNumber(result, Buffer.from(await fs.readlink(readPath(fd, path, length))).copy(slice(at, size)));
    },
    path_rename: (fd, path, length, toFd, to, toLength) =>
      fs.mv(readPath(fd, path, length), readPath(toFd, to, toLength)),
    path_remove_directory: remove,
    path_unlink_file: remove,

    dup: (fd) => add(find(fd)),
    open_buffer: () => add(new OpenFile()),
    // The mode may forbid writing, so it is set when the file is closed.
    fchmod: (fd, mode) => void modes.set(fd, mode),
    async run(words, length, inputFd, outputFd) {
      for (const file of files.values()) await store(file);
      const [name = '', ...args] = slice(words, length - 1)
        .toString()
        .split('\0');
      const input = inputFd < 0 ? '' : find(inputFd).content.toString('latin1');
      const result = await runNested(context, name, args, unsafeBytesFromLatin1(input));
      find(outputFd).write(readOutput(result));
      errors.write(Buffer.from(result.stderr));
      return result.exitCode;
    },
  };

  return {
    calls,
    output,
    errors,
    async closeFiles() {
      for (const file of files.values()) await store(file);
    },
  };
}
