const MAX_UNREAD_BYTES = 65_536;

/** The pieces of a response that have arrived and are not yet read. A `Readable` would cost a run 3% more time. */
export class PieceQueue implements AsyncIterable<Buffer> {
  #pieces: Buffer[] = [];
  #bytes = 0;
  #hasEnded = false;
  #wake: (() => void) | undefined;

  /** `onEmpty` is called whenever the reader has to wait. */
  constructor(private readonly onEmpty: () => void) {}

  /** False if the writer should wait for `onEmpty`. */
  push(piece: Buffer): boolean {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
    this.#wake?.();
    return this.#bytes < MAX_UNREAD_BYTES;
  }

  end(): void {
    this.#hasEnded = true;
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer, void> {
    while (this.#bytes > 0 || !this.#hasEnded) {
      if (this.#bytes > 0) {
        this.#bytes = 0;
        yield Buffer.concat(this.#pieces.splice(0));
      } else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
          this.onEmpty();
        });
      }
    }
  }
}
