import { isAscii, isUtf8, transcode } from 'node:buffer';
import {
  appendFileSync,
  closeSync,
  fdatasync,
  fstatSync,
  ftruncateSync,
  readSync,
  type Stats,
  unlinkSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { getErrorMessage } from '../text/input-error.js';
import { remembered } from '../text/remembering.js';
import { DamagedDataError, flushFolder } from './files.js';
import { inWritingTurn } from './open-files.js';
import { entryAt, openPlain, plainEntry, withPlain } from './plain-files.js';

const NEWLINE = 0x0a;

const datasync = promisify(fdatasync);

/** File systems reuse inode numbers, so the creation time is part of a file's identity. */
const identify = (file: Stats | undefined): string | undefined => file && `${file.ino} ${file.birthtimeMs}`;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** For long text that is not plain ASCII, `transcode` is about twice as fast as `toString`. */
const decode = (bytes: Buffer): string =>
  isAscii(bytes) ? bytes.toString() : transcode(bytes, 'utf8', 'utf16le').toString('utf16le');

/** Where a record is in its file. */
export class StoredLine {
  constructor(
    private readonly log: LineLog,
    private readonly start: number,
    /** In bytes. */
    readonly length: number,
  ) {}

  /** It was validated when it was first read. */
  readAgain(): unknown {
    return this.log.readAgain(this.start, this.length);
  }
}

/** Records are mostly read again in order, and several times over, so the bytes after one are read with it and kept. */
const READ_AHEAD = 1 << 20;
let lastRead: { log: LineLog; start: number; bytes: Buffer; records: Map<number, unknown> } | undefined;

/**
 * An append-only file of JSON lines. Anyone may follow it; only the holder of its lock may append.
 * It is open only while a line is being written.
 */
export class LineLog {
  /** Bytes that have been read or written as whole records. */
  private end = 0;
  private newlines = 0;
  private lacksNewline = false;
  private hasLines = false;
  private writing: Promise<unknown> = Promise.resolve();
  private pendingWrites = 0;
  /** Of the file that was first read. */
  private identity: string | undefined;

  /**
   * `accept` gets every line once, in order, whether it was read or appended. It throws on one that is wrong.
   * `begin` is called before a write to a log without lines, and gives the record that goes first.
   */
  constructor(
    readonly path: string,
    private readonly accept: (line: string, stored?: StoredLine) => void,
    private readonly begin?: () => Promise<unknown>,
  ) {}

  /** Whether another file has taken its place, as at an import. It must then be read anew, by another `LineLog`. */
  get isReplaced(): boolean {
    if (this.identity === undefined || this.pendingWrites > 0) return false;
    return (identify(entryAt(this.path)) ?? this.identity) !== this.identity;
  }

  /**
   * Reads what was added since the last call, and says whether there was any. A torn last line is passed over.
   * After a `DamagedDataError` the log must not be used again.
   */
  refresh(): boolean {
    if (this.pendingWrites > 0) return false;
    const bytes = this.bytesAfterEnd();
    const ended = bytes.lastIndexOf(NEWLINE) + 1;
    const whole = ended === bytes.length || isJson(bytes.toString('utf8', ended)) ? bytes : bytes.subarray(0, ended);
    if (whole.length === 0) return false;

    const isText = isUtf8(whole);
    const lines = (isText ? decode(whole) : whole.toString()).split('\n');
    let start = 0;
    for (const [index, line] of lines.entries()) {
      const end = index + 1 < lines.length ? whole.indexOf(NEWLINE, start) : whole.length;
      try {
        if (!isText && line.includes('\uFFFD')) throw new Error('this is not UTF-8 text');
        if (line.trim() !== '') this.take(line, new StoredLine(this, this.end + start, end - start));
      } catch (error) {
        throw new DamagedDataError(`${this.path}:${this.newlines + index + 1}: ${getErrorMessage(error)}`);
      }
      start = end + 1;
    }
    this.end += whole.length;
    this.newlines += lines.length - 1;
    this.lacksNewline = whole.length > ended;
    return true;
  }

  /** The record in those bytes. Throws a `DamagedDataError` if the file has been replaced or rewritten since. */
  readAgain(start: number, length: number): unknown {
    if (lastRead?.log !== this || start < lastRead.start || start + length > lastRead.start + lastRead.bytes.length) {
      const size = Math.max(length, Math.min(READ_AHEAD, this.end - start));
      const bytes = this.isReplaced ? Buffer.alloc(0) : this.readBytes(start, size);
      lastRead = { log: this, start, bytes, records: new Map() };
    }
    const { bytes, records, start: first } = lastRead;
    return remembered(records, start, () => {
      try {
        return JSON.parse(decode(bytes.subarray(start - first, start - first + length)).trim());
      } catch {
        throw new DamagedDataError(`${this.path} was changed while it was being read. Try again.`);
      }
    });
  }

  /** Resolves once the record is on disk and accepted. After a failure the log is as it was, and may be tried again. */
  append(record: unknown): Promise<void> {
    return this.appendAll([record]);
  }

  appendAll(records: readonly unknown[]): Promise<void> {
    this.pendingWrites++;
    const written = this.writing.then(() => this.write(records)).finally(() => this.pendingWrites--);
    this.writing = written.catch(() => undefined);
    return written;
  }

  private take(line: string, stored?: StoredLine): void {
    this.accept(line, stored);
    this.hasLines = true;
  }

  private async write(records: readonly unknown[]): Promise<void> {
    const all = this.begin && !this.hasLines ? [await this.begin(), ...records] : records;
    const lines = all.map((record) => JSON.stringify(record));
    const bytes = Buffer.from(`${this.lacksNewline ? '\n' : ''}${lines.join('\n')}\n`);
    await inWritingTurn(() => this.appendDurably(bytes));
    this.end += bytes.length;
    this.newlines += lines.length + Number(this.lacksNewline);
    this.lacksNewline = false;
    for (const line of lines) this.take(line);
  }

  private async appendDurably(bytes: Buffer): Promise<void> {
    const descriptor = openPlain(this.path, this.end === 0 ? 'create' : 'append');
    try {
      if (fstatSync(descriptor).size !== this.end) this.setTornLineAside(descriptor);
      try {
        // Only the flush waits for the disk, so only that is worth a trip to another thread.
        appendFileSync(descriptor, bytes);
        await datasync(descriptor);
        if (this.end === 0) await flushFolder(dirname(this.path));
      } catch (error) {
        ftruncateSync(descriptor, this.end);
        throw error;
      }
    } finally {
      closeSync(descriptor);
    }
  }

  /** Moves an incomplete last line to a file beside the log, so that the next record starts on its own line. */
  private setTornLineAside(descriptor: number): void {
    const torn = this.bytesAfterEnd();
    if (torn.length === 0 || torn.includes(NEWLINE)) throw new Error(`${this.path} was changed by another process`);
    const aside = `${this.path}.torn`;
    // To refuse a link here would lose the record, which may be paid for.
    if (entryAt(aside)?.isFile() === false) unlinkSync(aside);
    withPlain(aside, 'create', (file) => appendFileSync(file, Buffer.concat([torn, Buffer.of(NEWLINE)])));
    ftruncateSync(descriptor, this.end);
  }

  private bytesAfterEnd(): Buffer {
    const file = plainEntry(this.path, 'file');
    this.identity ??= identify(file);
    const size = file?.size ?? 0;
    return size > this.end ? this.readBytes(this.end, size - this.end) : Buffer.alloc(0);
  }

  private readBytes(start: number, size: number): Buffer {
    const bytes = Buffer.allocUnsafe(size);
    const length = withPlain(this.path, 'read', (file) => readSync(file, bytes, 0, size, start));
    return bytes.subarray(0, length);
  }
}
