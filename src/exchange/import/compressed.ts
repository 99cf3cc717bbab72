// Zips and Zstandard files. fflate's one-call reader has no Zstandard, so it only lists members, and its stream unpacks them.
import { type AsyncFlateStreamHandler, Unzip, type UnzipDecoder, UnzipInflate, unzipSync } from 'fflate';
import { Decompress } from 'fzstd';
import { sum } from '../../stats/summary.js';
import { InputError, messageOf } from '../../text/input-error.js';
import { ARCHIVE_MEGABYTES, checkSize, FILE_MEGABYTES } from './limits.js';

/** Small, so that a member which is larger than it claims is caught early. */
const CHUNK = 16 * 1024;

class UnzipZstandard implements UnzipDecoder {
  static compression = 93;
  ondata: AsyncFlateStreamHandler = () => {};
  private readonly stream = new Decompress((data, final) => this.ondata(null, new Uint8Array(data), final ?? false));

  push(chunk: Uint8Array, final: boolean): void {
    this.stream.push(chunk, final);
  }
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

export function isZstandard(bytes: Uint8Array): boolean {
  return [0x28, 0xb5, 0x2f, 0xfd].every((byte, at) => bytes[at] === byte);
}

function reading<T>(file: string, kind: 'zip' | 'file', read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`${file}: the ${kind} is damaged (${messageOf(error)}).`);
  }
}

/** Codex may compress its older rollouts. */
export function decompress(file: string, bytes: Uint8Array): Uint8Array {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const stream = new Decompress((chunk) => {
    size += chunk.length;
    checkSize(`${file}, unpacked,`, size, FILE_MEGABYTES);
    chunks.push(new Uint8Array(chunk));
  });
  reading(file, 'file', () => stream.push(bytes, true));
  return Buffer.concat(chunks);
}

/** Each member's name, and its size once unpacked. */
export function listZip(file: string, bytes: Uint8Array): Map<string, number> {
  const sizes = new Map<string, number>();
  const filter = ({ name, originalSize }: { name: string; originalSize: number }): false => {
    sizes.set(name, originalSize);
    return false;
  };
  reading(file, 'zip', () => unzipSync(bytes, { filter }));
  return sizes;
}

/** Of members with one name the last counts, as when Inspect has run a sample again. */
export function unpack(file: string, bytes: Uint8Array, wanted: ReadonlyMap<string, number>): Map<string, Uint8Array> {
  const checkTotal = (total: number): void => checkSize(`${file}, unpacked,`, total, ARCHIVE_MEGABYTES);
  const checkMember = (name: string, size: number): void => checkSize(`${file}: ${name}`, size, FILE_MEGABYTES);
  for (const [name, size] of wanted) checkMember(name, size);
  checkTotal(sum(wanted.values()));

  const members = new Map<string, Uint8Array>();
  let total = 0;
  const stream = new Unzip((member) => {
    if (!wanted.has(member.name)) return;
    const chunks: Uint8Array[] = [];
    let size = 0;
    member.ondata = (error, chunk, final) => {
      if (error) throw error;
      size += chunk.length;
      total += chunk.length;
      checkMember(member.name, size);
      checkTotal(total);
      chunks.push(chunk);
      if (final) members.set(member.name, Buffer.concat(chunks.splice(0)));
    };
    member.start();
  });
  stream.register(UnzipInflate);
  stream.register(UnzipZstandard);

  reading(file, 'zip', () => {
    for (let at = 0; at < bytes.length; at += CHUNK) {
      stream.push(bytes.subarray(at, at + CHUNK), at + CHUNK >= bytes.length);
    }
    for (const [name, size] of wanted) if (members.get(name)?.length !== size) throw new Error(`${name} is not whole`);
  });
  return members;
}
