// A file as a compiled program holds it open: all of its bytes, and a position in them.
import { SHELL_LIMITS } from '../../jobs.js';

const MOST_BYTES = SHELL_LIMITS.pipedMegabytes * 2 ** 20;

export class OpenFile {
  position = 0;
  isChanged = false;
  #bytes: Buffer;
  #size: number;

  /** A stream has no path. */
  constructor(
    content: Uint8Array = new Uint8Array(),
    readonly path?: string,
    readonly isFolder = false,
  ) {
    this.#bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    this.#size = content.length;
  }

  get content(): Buffer {
    return this.#bytes.subarray(0, this.#size);
  }

  read(into: Uint8Array): number {
    const count = this.#bytes.copy(into, 0, Math.min(this.position, this.#size), this.#size);
    this.position += count;
    return count;
  }

  write(bytes: Uint8Array): number {
    const end = this.position + bytes.length;
    if (end > MOST_BYTES) throw new RangeError(`output over ${SHELL_LIMITS.pipedMegabytes} MB`);
    if (end > this.#bytes.length) this.#bytes = Buffer.concat([this.content], Math.max(256, 2 * end));
    this.#bytes.set(bytes, this.position);
    this.position = end;
    this.#size = Math.max(this.#size, end);
    this.isChanged = true;
    return bytes.length;
  }
}
