// The calls of WASI that the compiled programs use, on a process's files.
import { readClock } from '../system/clock.js';
import { Exit, fail } from '../system/errors.js';
import { type FileStatus, resizeFile } from '../system/file-tree.js';
import { DiskFile, type OpenFile } from '../system/open-files.js';
import { MOST_DESCRIPTORS, type Process } from '../system/process.js';
import type { Machine, SystemCalls } from './machine.js';

/** WASI has no pipes, and its C library takes a socket for one. */
const TYPES = { device: 2, folder: 3, file: 4, pipe: 6, link: 7 };
const OPEN = { create: 1, folder: 2, exclusive: 4, truncate: 8 };
const [APPEND, FOLLOW_LINKS, RIGHT_TO_READ, RIGHT_TO_WRITE] = [1, 1, 2n, 64n];
/** The C library opens all paths relative to this descriptor, which no process can reach. */
const ROOT_FD = MOST_DESCRIPTORS;

/** A folder is read in several calls, and may change between them. */
const listings = new WeakMap<OpenFile, Buffer[]>();

function encodeFolderEntry(name: string, index: number): Buffer {
  const entry = Buffer.concat([Buffer.alloc(24), Buffer.from(name)]);
  // The place of the next entry, and an inode number, which must not be 0.
  for (const at of [0, 8]) entry.writeUInt32LE(index + 1, at);
  entry.writeUInt32LE(entry.length - 24, 16);
  return entry;
}

export function getDiskFile(process: Process, fd: number): DiskFile {
  const file = process.getFile(fd);
  return file instanceof DiskFile ? file : fail('ESPIPE');
}

export function createFileCalls(process: Process, machine: Machine): SystemCalls {
  const { tree } = process.computer;
  const slice = (at: number, length: number): Buffer => machine.memory.subarray(at, at + length);
  const putLong = (at: number, value: number | bigint): void => void machine.memory.writeBigUInt64LE(BigInt(value), at);
  const readPath = (fd: number, at: number, length: number): string =>
    `${fd === ROOT_FD ? '' : getDiskFile(process, fd).path}/${slice(at, length)}`;

  function readBuffers(list: number, count: number): Buffer[] {
    const buffers: Buffer[] = [];
    for (let at = list; at < list + 8 * count; at += 8)
      buffers.push(slice(machine.memory.readUInt32LE(at), machine.memory.readUInt32LE(at + 4)));
    return buffers;
  }

  /** WASI has no permissions, so they are sent as the device number. */
  function putStatus(at: number, { kind, mode, size, modified, identity }: FileStatus): void {
    const time = BigInt(Math.max(0, modified)) * 1_000_000n;
    for (const [index, value] of [mode, identity, TYPES[kind], 1, size, time, time, time].entries())
      putLong(at + 8 * index, value);
  }

  const defineList = (name: string, strings: Buffer[]): SystemCalls => ({
    [`${name}_sizes_get`](count: number, size: number) {
      machine.putNumber(count, strings.length);
      machine.putNumber(
        size,
        strings.reduce((sum, { length }) => sum + length + 1, 0),
      );
    },
    [`${name}_get`](pointers: number, start: number) {
      let at = start;
      for (const [index, string] of strings.entries()) {
        machine.putNumber(pointers + 4 * index, at);
        at = machine.memory.writeUInt8(0, at + string.copy(machine.memory, at));
      }
    },
  });

  return {
    ...defineList('args', [Buffer.from(process.folder), ...process.words]),
    ...defineList('environ', process.environment),
    clock_time_get: (_clock, _precision, result) => putLong(result, BigInt(readClock()) * 1_000_000n),
    poll_oneoff: () => fail('EINVAL'),
    proc_exit(status) {
      throw new Exit(status & 255);
    },

    fd_prestat_get: () => fail('EBADF'),
    fd_read(fd, list, count, result) {
      const file = process.getFile(fd);
      return process.whenReady(file, () => {
        const lengths = readBuffers(list, count).map((buffer) => file.read(buffer.length).copy(buffer));
        machine.putNumber(
          result,
          lengths.reduce((sum, length) => sum + length, 0),
        );
      });
    },
    fd_write(fd, list, count, result) {
      const bytes = Buffer.concat(readBuffers(list, count));
      machine.putNumber(result, bytes.length);
      return process.write(fd, bytes);
    },
    fd_close: (fd) => process.close(fd),
    fd_renumber(fd, to) {
      process.attach(to, process.getFile(fd));
      process.close(fd);
    },
    fd_filestat_get: (fd, result) => putStatus(result, process.getFile(fd).describe()),
    fd_filestat_set_size(fd, size) {
      const { node, access } = getDiskFile(process, fd);
      return access.writes ? resizeFile(node, Number(size)) : fail('EINVAL');
    },
    fd_fdstat_set_flags: () => undefined,
    fd_fdstat_get(fd, result) {
      slice(result, 24).fill(255).fill(0, 0, 8);
      machine.memory[result] = fd === ROOT_FD ? TYPES.folder : TYPES[process.getFile(fd).describe().kind];
    },
    fd_tell: (fd, result) => putLong(result, getDiskFile(process, fd).position),
    fd_seek(fd, offset, origin, result) {
      const file = getDiskFile(process, fd);
      const position = Number(offset) + ([0, file.position][origin] ?? file.describe().size);
      file.position = position < 0 ? fail('EINVAL') : position;
      putLong(result, position);
    },
    fd_readdir(fd, at, length, first, result) {
      const folder = getDiskFile(process, fd);
      if (first === 0n) listings.set(folder, ['.', '..', ...tree.list(folder.path)].map(encodeFolderEntry));
      const entries = listings.get(folder)?.slice(Number(first)) ?? [];
      machine.putNumber(result, Buffer.concat(entries).copy(slice(at, length)));
    },

    path_open(fd, _lookup, at, length, how, rights, _inherited, flags, result) {
      const path = readPath(fd, at, length);
      if (how & OPEN.exclusive && tree.lookUp(path, 'keep')) fail('EEXIST');
      const file = process.open(path, {
        reads: (rights & RIGHT_TO_READ) !== 0n,
        writes: (rights & RIGHT_TO_WRITE) !== 0n,
        appends: (flags & APPEND) !== 0,
        creates: (how & OPEN.create) !== 0,
        truncates: (how & OPEN.truncate) !== 0,
      });
      if (how & OPEN.folder && file.describe().kind !== 'folder') fail('ENOTDIR');
      machine.putNumber(result, process.add(file));
    },
    path_filestat_get(fd, lookup, at, length, result) {
      const path = readPath(fd, at, length);
      const last = lookup & FOLLOW_LINKS ? 'follow' : 'keep';
      putStatus(result, process.findStream(path)?.describe() ?? tree.describe(tree.find(path, last)));
    },
    path_readlink(fd, path, length, at, size, result) {
      machine.putNumber(result, Buffer.from(tree.readLink(readPath(fd, path, length))).copy(slice(at, size)));
    },
    path_rename: (fd, path, length, toFd, to, toLength) =>
      tree.move(readPath(fd, path, length), readPath(toFd, to, toLength)),
    path_link: (fd, _lookup, path, length, toFd, to, toLength) =>
      tree.link(readPath(fd, path, length), readPath(toFd, to, toLength)),
    path_symlink: (target, length, fd, path, pathLength) =>
      tree.createSymbolicLink(String(slice(target, length)), readPath(fd, path, pathLength)),
    path_remove_directory: (fd, path, length) => tree.remove(readPath(fd, path, length)),
    path_unlink_file(fd, at, length) {
      const path = readPath(fd, at, length);
      return tree.find(path, 'keep').children ? fail('EISDIR') : tree.remove(path);
    },
  };
}
