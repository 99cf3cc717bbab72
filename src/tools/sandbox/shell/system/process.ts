// A process of the simulated computer, with its descriptors, its children and its signals.
import { SHELL_LIMITS } from '../../jobs.js';
import { Exit, fail, Stop, SystemError } from './errors.js';
import { checkReadable, checkSize, type FileTree, resizeFile } from './file-tree.js';
import { type Access, DEVICES, DiskFile, type OpenFile, PipeReader } from './open-files.js';
import type { Scheduler } from './scheduler.js';

export const SIGNALS = { kill: 9, pipe: 13, terminate: 15, child: 17 };
/** These do nothing unless they are caught. No process can be suspended here. */
const HARMLESS_SIGNALS = [0, 17, 18, 19, 20, 21, 22, 23, 28];
const STREAM_PATHS = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];
export const MOST_DESCRIPTORS = 1024;

/** Runs to its end in a process, and gives the exit status. */
export type Program = (process: Process) => Promise<number>;

/** What all the processes of one command share. */
export interface Computer {
  tree: FileTree;
  scheduler: Scheduler;
  /** By id. Each stays until its parent has seen it end. */
  processes: Map<number, Process>;
  lastId: number;
  commandCount: number;
  notFound: Set<string>;
  /** Set if the environment holds a tool's arguments, which must never run as code. */
  guardsVariables: boolean;
  /** The program in a file, and the words that it gets. */
  load(path: string, words: Buffer[], process: Process): { program: Program; words: Buffer[] };
}

export class Process {
  readonly id: number;
  readonly descriptors = new Map<number, { file: OpenFile; closesOnExecute: boolean }>();
  /** Those that are not listed have their default effect. */
  readonly treatments: Map<number, 'ignore' | 'catch'>;
  readonly pendingSignals = new Set<number>();
  /** The program's name and arguments, and its `NAME=value` pairs, as bytes. */
  words: Buffer[];
  environment: Buffer[];
  folder: string;
  umask: number;
  /** When the nearest `timeout` around it ends. */
  deadline: number;
  ending: Exit | undefined;

  /** A copy of `parent`, which does not run until it is started. */
  constructor(
    readonly computer: Computer,
    readonly parent?: Process,
  ) {
    if (computer.processes.size >= SHELL_LIMITS.processes)
      throw new Stop(`a command can have at most ${SHELL_LIMITS.processes} processes at once`);
    this.id = ++computer.lastId;
    computer.processes.set(this.id, this);
    this.treatments = new Map(parent?.treatments);
    this.words = parent?.words ?? [];
    this.environment = parent?.environment ?? [];
    this.folder = parent?.folder ?? '/';
    this.umask = parent?.umask ?? 0o022;
    this.deadline = parent?.deadline ?? Infinity;
    for (const [fd, { file, closesOnExecute }] of parent?.descriptors ?? []) this.attach(fd, file, closesOnExecute);
  }

  get args(): string[] {
    return this.words.slice(1).map(String);
  }

  get variables(): Map<string, string> {
    const pairs = this.environment.map((pair) => String(pair).split('='));
    return new Map(pairs.map(([name = '', ...value]) => [name, value.join('=')]));
  }

  set variables(variables: Iterable<readonly [string, string]>) {
    this.environment = [...variables].map((pair) => Buffer.from(pair.join('=')));
  }

  get children(): Process[] {
    return [...this.computer.processes.values()].filter(({ parent }) => parent === this);
  }

  descendsFrom(ancestor: Process): boolean {
    return this.parent !== undefined && (this.parent === ancestor || this.parent.descendsFrom(ancestor));
  }

  /** It runs when its turn comes. */
  start(program: Program): void {
    const { scheduler } = this.computer;
    const run = async (): Promise<Exit> => {
      try {
        await scheduler.enqueue();
        this.endIfSignalled();
        return new Exit((await program(this)) & 255);
      } catch (error) {
        if (error instanceof Exit) return error;
        // A program could not even report its error, as its standard error is closed.
        if (error instanceof SystemError) return new Exit(1);
        scheduler.failure ??= error;
        return new Exit(0, SIGNALS.kill);
      }
    };
    void run().then((ending) => {
      this.ending = ending;
      for (const fd of this.descriptors.keys()) this.close(fd);
      for (const child of this.children) if (child.ending) child.forget();
      if (this.parent?.ending) this.forget();
      else this.parent?.signal(SIGNALS.child);
      scheduler.runNext();
    });
  }

  forget(): void {
    this.computer.processes.delete(this.id);
  }

  /** Prepares the process for another program, and returns that. */
  load(path: string, words: Buffer[]): Program {
    const loaded = this.computer.load(path, words, this);
    this.words = loaded.words;
    for (const [fd, { closesOnExecute }] of this.descriptors) if (closesOnExecute) this.close(fd);
    for (const [signal, treatment] of this.treatments) if (treatment === 'catch') this.treatments.delete(signal);
    return loaded.program;
  }

  /** Lets the other processes run until `isReady` holds or the clock reaches `wakesAt`. */
  async waitUntil(isReady: () => boolean, wakesAt = Infinity): Promise<void> {
    const { scheduler } = this.computer;
    const turn = scheduler.enqueue(() => isReady() || this.#findFatalSignal() !== undefined, wakesAt);
    scheduler.runNext();
    await turn;
    this.endIfSignalled();
  }

  signal(number: number): void {
    const treatment = this.treatments.get(number);
    if (treatment === 'catch' || (!treatment && !HARMLESS_SIGNALS.includes(number))) this.pendingSignals.add(number);
  }

  #findFatalSignal(): number | undefined {
    for (const number of this.pendingSignals)
      if (!this.treatments.has(number) && !HARMLESS_SIGNALS.includes(number)) return number;
    return undefined;
  }

  endIfSignalled(): void {
    if (this.computer.scheduler.failure) throw this.computer.scheduler.failure;
    const signal = this.#findFatalSignal();
    if (signal !== undefined) throw new Exit(0, signal);
  }

  resolve(path: string): string {
    return path.startsWith('/') ? path : `${this.folder}/${path || fail('ENOENT')}`;
  }

  getFile(fd: number): OpenFile {
    return this.descriptors.get(fd)?.file ?? fail('EBADF');
  }

  attach(fd: number, file: OpenFile, closesOnExecute = false): void {
    if (fd < 0 || fd >= MOST_DESCRIPTORS) fail('EBADF');
    file.holders++;
    if (this.descriptors.has(fd)) this.close(fd);
    this.descriptors.set(fd, { file, closesOnExecute });
  }

  /** Returns the first free descriptor from `least` on, which now stands for the file. */
  add(file: OpenFile, least = 0): number {
    let fd = least;
    while (this.descriptors.has(fd)) fd++;
    this.attach(fd, file);
    return fd;
  }

  close(fd: number): void {
    this.getFile(fd).holders--;
    this.descriptors.delete(fd);
  }

  /** The device or the descriptor that a path such as /dev/null or /dev/fd/63 names. */
  findStream(path: string): OpenFile | undefined {
    const fd = Number(/^\/dev\/fd\/(\d+)$/.exec(path)?.[1] ?? STREAM_PATHS.indexOf(path));
    return fd < 0 ? DEVICES.get(path) : (this.descriptors.get(fd)?.file ?? fail('ENOENT', path));
  }

  open(written: string, access: Access & { creates?: boolean; truncates?: boolean }): OpenFile {
    const { tree } = this.computer;
    const path = this.resolve(written);
    const stream = this.findStream(path);
    if (stream) return stream;
    if (!access.creates) tree.find(path);
    const node = access.writes || access.creates ? tree.openToWrite(path, 0o666 & ~this.umask) : tree.find(path);
    if (access.reads) checkReadable(node, path);
    if (access.truncates) resizeFile(node, 0);
    return new DiskFile(tree, node, path, access);
  }

  /** Runs `use` at once if the file is ready, as a compiled program is slower if it has to wait. */
  whenReady<Value>(file: OpenFile, use: () => Value): Value | Promise<Value> {
    return file.isBlocked ? this.waitUntil(() => !file.isBlocked).then(use) : use();
  }

  write(fd: number, data: Buffer | string): void | Promise<void> {
    if (data.length === 0) return undefined;
    const file = this.getFile(fd);
    return this.whenReady(file, () => {
      try {
        file.write(typeof data === 'string' ? Buffer.from(data) : data);
      } catch (error) {
        if (error instanceof SystemError && error.code === 'EPIPE') this.signal(SIGNALS.pipe);
        this.endIfSignalled();
        throw error;
      }
    });
  }

  async *readPieces(file: OpenFile, most = Infinity): AsyncGenerator<Buffer> {
    for (;;) {
      const piece = await this.whenReady(file, () => file.read(most));
      if (piece.length === 0) return;
      yield piece;
    }
  }

  async readAll(file: OpenFile): Promise<Buffer> {
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of this.readPieces(file)) {
      size += piece.length;
      checkSize(size);
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }

  /** Waits for all of a file's input, but leaves it there to be read. */
  async peekAll(file: OpenFile): Promise<Buffer> {
    if (file instanceof PipeReader && !file.hasEnded) {
      file.capacity = Infinity;
      await this.waitUntil(() => file.hasEnded);
    }
    return file.peek();
  }
}
