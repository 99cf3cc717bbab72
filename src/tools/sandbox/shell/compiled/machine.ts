// An instance of a compiled program. Binaryen's Asyncify lets it save its calls in its own memory and go on from there later, which
// is how it waits, forks and jumps.
import { readFileSync } from 'node:fs';
import { SystemError } from '../system/errors.js';

interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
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

/** Nothing means 0, which is success. */
// biome-ignore lint/suspicious/noConfusingVoidType: most calls are one expression that gives nothing.
type Answer = number | void;
/** Runs once the program's calls are saved. */
type WhilePaused = () => Answer | Promise<Answer>;
/** Takes numbers, and addresses in the program's memory. A `SystemError` becomes the call's answer. */
// biome-ignore lint/suspicious/noExplicitAny: WebAssembly passes each argument as a number or a bigint.
export type SystemCall = (...values: any[]) => Answer | Promise<Answer> | WhilePaused;
export type SystemCalls = Record<string, SystemCall>;

/** A paused program's place in its code. */
export interface SavedCalls {
  bytes: Buffer;
  stack: number;
}

/** Where the calls are saved: at the far end of the stack. The first eight bytes hold their bounds. */
const SAVED_AT = 16;
const PAGE_BYTES = 2 ** 16;
const REUSABLE_BYTES = 4 * 2 ** 20;
const MOST_IDLE = 4;

export const isCrash = (error: unknown): error is Error =>
  error instanceof RangeError || error instanceof WebAssembly.RuntimeError;

function toErrorNumber(error: unknown): number {
  if (error instanceof SystemError) return error.number;
  throw error;
}

/** A .wasm file, and the machines that run it. Making one takes longer than most commands do, so some are kept. */
export class Binary {
  readonly module: object;
  readonly #idle: Machine[] = [];
  #initial: { memory: Buffer; stack: number } | undefined;

  constructor(file: URL) {
    this.module = new WebAssembly.Module(readFileSync(file));
  }

  /** A machine at the program's start, or a copy of a paused one. Nothing of an earlier run is left in it. */
  take(original?: Machine): Machine {
    const machine = this.#idle.pop() ?? new Machine(this);
    this.#initial ??= { memory: Buffer.from(machine.memory), stack: machine.stack };
    machine.reset(original ?? this.#initial);
    return machine;
  }

  giveBack(machine: Machine): void {
    if (machine.memory.length <= REUSABLE_BYTES && this.#idle.length < MOST_IDLE) this.#idle.push(machine);
  }
}

export class Machine {
  readonly #exports: Exports;
  #bytes = Buffer.alloc(0);
  #calls: SystemCalls = {};
  #pause: WhilePaused | undefined;
  #answer: number | undefined;

  constructor(readonly binary: Binary) {
    const imports = Object.fromEntries(
      WebAssembly.Module.imports(binary.module).map(({ name }) => [
        name,
        (...values: unknown[]) => this.#call(name, values),
      ]),
    );
    this.#exports = new WebAssembly.Instance(binary.module, { wasi_snapshot_preview1: imports, host: imports }).exports;
  }

  /** Growing the memory empties the old view of it. */
  get memory(): Buffer {
    if (this.#bytes.length === 0) this.#bytes = Buffer.from(this.#exports.memory.buffer);
    return this.#bytes;
  }

  /** How many bytes of the stack are free. */
  get stack(): number {
    return this.#exports.__stack_pointer.value;
  }

  reset({ memory, stack }: { memory: Buffer; stack: number }): void {
    if (memory.length > this.memory.length)
      this.#exports.memory.grow((memory.length - this.memory.length) / PAGE_BYTES);
    this.memory.fill(0, memory.length).set(memory);
    this.#exports.__stack_pointer.value = stack;
  }

  putNumber(at: number, value: number): void {
    this.memory.writeUInt32LE(value, at);
  }

  readString(at: number): Buffer {
    return Buffer.from(this.memory.subarray(at, this.memory.indexOf(0, at)));
  }

  /** Reads a list such as `argv`. */
  readStrings(list: number): Buffer[] {
    const strings: Buffer[] = [];
    for (let at = list; this.memory.readUInt32LE(at) !== 0; at += 4)
      strings.push(this.readString(this.memory.readUInt32LE(at)));
    return strings;
  }

  saveCalls(): SavedCalls {
    return {
      bytes: Buffer.from(this.memory.subarray(SAVED_AT, this.memory.readUInt32LE(SAVED_AT))),
      stack: this.stack,
    };
  }

  restoreCalls({ bytes, stack }: SavedCalls): void {
    this.memory.set(bytes, SAVED_AT);
    this.#exports.__stack_pointer.value = stack;
  }

  #call(name: string, values: unknown[]): number | undefined {
    const answer = this.#answer;
    if (answer !== undefined) {
      this.#answer = undefined;
      this.#exports.asyncify_stop_rewind();
      return answer;
    }
    try {
      const result = (this.#calls[name] as SystemCall)(...values);
      if (typeof result === 'number' || result === undefined) return result ?? 0;
      this.#pause = typeof result === 'function' ? result : () => result;
    } catch (error) {
      return toErrorNumber(error);
    }
    this.putNumber(SAVED_AT, SAVED_AT + 8);
    this.putNumber(SAVED_AT + 4, this.stack);
    this.#exports.asyncify_start_unwind(SAVED_AT);
    return undefined;
  }

  /** With `answer`, it goes on from the saved calls. It resolves only if the program ends with the status 0. */
  async run(calls: SystemCalls, answer?: number): Promise<void> {
    this.#calls = calls;
    this.#answer = answer;
    try {
      for (;;) {
        if (this.#answer !== undefined) this.#exports.asyncify_start_rewind(SAVED_AT);
        this.#exports._start();
        const pause = this.#pause;
        if (!pause) return;
        this.#pause = undefined;
        this.#exports.asyncify_stop_unwind();
        const result = pause();
        this.#answer = (typeof result === 'object' ? await result.catch(toErrorNumber) : result) ?? 0;
      }
    } finally {
      this.#calls = {};
    }
  }
}
