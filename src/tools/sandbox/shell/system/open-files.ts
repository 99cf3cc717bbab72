// What a file descriptor can stand for: a file or folder, an end of a pipe, or a device. Processes share these, and with them
// the position in a file.
import { randomBytes } from 'node:crypto';
import { readRange } from '../../../../session/workspace.js';
import { readClock } from './clock.js';
import { fail } from './errors.js';
import { asFile, checkSize, type FileStatus, type FileTree, type Inode, writeAt } from './file-tree.js';

const PIPE_BYTES = 2 ** 16;
const NOTHING = Buffer.alloc(0);
/** Above those of all files, so that no two streams look like the same file. */
let lastIdentity = 2 ** 32;

export abstract class OpenFile {
  /** How many descriptors stand for it, in all processes. */
  holders = 0;
  readonly #identity = ++lastIdentity;

  /** Whether a read or a write would have to wait. */
  get isBlocked(): boolean {
    return false;
  }

  /** Empty at the end. */
  read(_most: number): Buffer {
    return fail('EBADF');
  }

  /** All that is left to read, which stays there. */
  peek(): Buffer {
    return NOTHING;
  }

  /** It keeps `bytes`, so they must not change afterwards. */
  write(_bytes: Buffer): void {
    fail('EBADF');
  }

  describe(): FileStatus {
    const kind = this instanceof Device ? 'device' : 'pipe';
    return { kind, mode: 0o666, size: 0, modified: readClock(), identity: this.#identity };
  }
}

export interface Access {
  reads?: boolean;
  writes?: boolean;
  appends?: boolean;
}

export class DiskFile extends OpenFile {
  position = 0;

  constructor(
    private readonly tree: FileTree,
    readonly node: Inode,
    readonly path: string,
    readonly access: Access,
  ) {
    super();
  }

  override peek(most = Infinity): Buffer {
    return readRange(asFile(this.node, this.path), this.position, this.position + most);
  }

  override read(most: number): Buffer {
    const bytes = this.access.reads ? this.peek(most) : fail('EBADF');
    this.position += bytes.length;
    return bytes;
  }

  override write(bytes: Buffer): void {
    if (!this.access.writes) fail('EBADF');
    if (this.access.appends) this.position = asFile(this.node).size;
    writeAt(this.node, this.position, bytes);
    this.position += bytes.length;
  }

  override describe(): FileStatus {
    return this.tree.describe(this.node);
  }
}

export class PipeReader extends OpenFile {
  readonly writer: PipeWriter = new PipeWriter(this);
  /** Lifted for a program that needs all of its input before it starts. */
  capacity = PIPE_BYTES;
  size = 0;
  #pieces: Buffer[] = [];

  get hasEnded(): boolean {
    return this.writer.holders === 0;
  }

  override get isBlocked(): boolean {
    return this.size === 0 && !this.hasEnded;
  }

  add(bytes: Buffer): void {
    this.size += bytes.length;
    checkSize(this.size);
    this.#pieces.push(bytes);
  }

  override peek(): Buffer {
    if (this.#pieces.length !== 1) this.#pieces = [Buffer.concat(this.#pieces)];
    return this.#pieces[0] ?? NOTHING;
  }

  override read(most: number): Buffer {
    const all = this.peek();
    this.#pieces = [all.subarray(most)];
    this.size = Math.max(0, all.length - most);
    return all.subarray(0, most);
  }
}

class PipeWriter extends OpenFile {
  constructor(private readonly reader: PipeReader) {
    super();
  }

  override get isBlocked(): boolean {
    return this.reader.size >= this.reader.capacity && this.reader.holders > 0;
  }

  override write(bytes: Buffer): void {
    if (this.reader.holders === 0) fail('EPIPE');
    this.reader.add(bytes);
  }
}

/** A pipe that holds `bytes` and then ends. */
export function makeInput(bytes: Buffer): PipeReader {
  const pipe = new PipeReader();
  pipe.add(bytes);
  return pipe;
}

/** A pipe that keeps all that is written to it, for its maker to read afterwards. */
export const makeCollector = (): PipeReader => Object.assign(new PipeReader(), { capacity: Infinity, holders: 1 });

class Device extends OpenFile {
  constructor(private readonly produce: (count: number) => Buffer) {
    super();
  }

  override read(most: number): Buffer {
    return this.produce(Math.min(most, PIPE_BYTES));
  }

  override peek(): Buffer {
    return this.produce(PIPE_BYTES);
  }

  override write(): void {}
}

export const NULL_DEVICE: OpenFile = new Device(() => NOTHING);

export const DEVICES: ReadonlyMap<string, OpenFile> = new Map([
  ['/dev/null', NULL_DEVICE],
  ['/dev/zero', new Device((count) => Buffer.alloc(count))],
  ['/dev/random', new Device(randomBytes)],
  ['/dev/urandom', new Device(randomBytes)],
]);
