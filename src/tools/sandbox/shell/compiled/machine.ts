// An instance of commands.wasm. It runs one program at a time, and lets it wait for asynchronous system calls.
import { readFileSync } from 'node:fs';
import { type SystemCall, toErrorNumber } from './system-calls.js';

interface Exports {
  memory: { buffer: ArrayBuffer };
  __stack_pointer: { value: number };
  _start(): void;
  asyncify_start_unwind(at: number): void;
  asyncify_stop_unwind(): void;
  asyncify_start_rewind(at: number): void;
  asyncify_stop_rewind(): void;
}

/** TypeScript has these types only together with a browser's. */
declare const WebAssembly: {
  Module: { new (bytes: Uint8Array): object; imports(module: object): { name: string }[] };
  Instance: new (module: object, imports: object) => { exports: Exports };
  RuntimeError: ErrorConstructor;
};

/** Where a waiting program keeps its calls: the far end of its stack. The first eight bytes hold the bounds. */
const SAVED_CALLS = { at: 16, end: 2 ** 17 };
const REUSABLE_BYTES = 4 * 2 ** 20;

/** The build puts the file beside every chunk. */
const programs = new WebAssembly.Module(readFileSync(new URL('commands.wasm', import.meta.url)));

export const isCrash = (error: unknown): error is Error =>
  error instanceof RangeError || error instanceof WebAssembly.RuntimeError;

export class Machine {
  readonly #exports: Exports;
  readonly #start: { memory: Buffer; stack: number };
  #bytes = Buffer.alloc(0);
  #calls: Record<string, SystemCall> = {};
  #waiting: Promise<unknown> | undefined;
  #answer: number | undefined;

  constructor() {
    const imports = Object.fromEntries(
      WebAssembly.Module.imports(programs).map(({ name }) => [
        name,
        (...values: unknown[]) => this.#call(name, values),
      ]),
    );
    this.#exports = new WebAssembly.Instance(programs, { wasi_snapshot_preview1: imports, host: imports }).exports;
    this.#start = { memory: Buffer.from(this.memory()), stack: this.#exports.__stack_pointer.value };
  }

  /** Growing the memory empties the old view of it. */
  readonly memory = (): Buffer => {
    if (this.#bytes.length === 0) this.#bytes = Buffer.from(this.#exports.memory.buffer);
    return this.#bytes;
  };

  get isReusable(): boolean {
    return this.memory().length <= REUSABLE_BYTES;
  }

  /** A call that returns a promise unwinds the program, which is wound back to that call when the promise has settled. */
  #call(name: string, values: unknown[]): number | undefined {
    const answer = this.#answer;
    if (answer !== undefined) {
      this.#answer = undefined;
      this.#exports.asyncify_stop_rewind();
      return answer;
    }
    try {
      const result = (this.#calls[name] as SystemCall)(...values);
      if (typeof result !== 'object') return result ?? 0;
      this.#waiting = result;
    } catch (error) {
      return toErrorNumber(error);
    }
    this.memory().writeUInt32LE(SAVED_CALLS.at + 8, SAVED_CALLS.at);
    this.memory().writeUInt32LE(SAVED_CALLS.end, SAVED_CALLS.at + 4);
    this.#exports.asyncify_start_unwind(SAVED_CALLS.at);
    return undefined;
  }

  /** Nothing of an earlier run is left in the memory. */
  async run(calls: Record<string, SystemCall>): Promise<void> {
    const program = this.#exports;
    this.memory().fill(0, this.#start.memory.length).set(this.#start.memory);
    program.__stack_pointer.value = this.#start.stack;
    this.#calls = calls;
    try {
      for (program._start(); this.#waiting; program._start()) {
        program.asyncify_stop_unwind();
        this.#answer = Number((await this.#waiting.catch(toErrorNumber)) ?? 0);
        this.#waiting = undefined;
        program.asyncify_start_rewind(SAVED_CALLS.at);
      }
    } finally {
      this.#calls = {};
    }
  }
}
