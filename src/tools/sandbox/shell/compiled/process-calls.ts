// The calls that the C files in vendor/commands add to WASI: processes, pipes, signals, jumps and the lab's limits.
import { makeFile } from '../../../../session/workspace.js';
import { OUT_OF_MEMORY, SHELL_LIMITS } from '../../jobs.js';
import { runChild } from '../system/children.js';
import { readClock } from '../system/clock.js';
import { attempt, fail, Stop } from '../system/errors.js';
import { setMode } from '../system/file-tree.js';
import { DiskFile, PipeReader } from '../system/open-files.js';
import { Process, type Program, SIGNALS } from '../system/process.js';
import { getDiskFile } from './file-calls.js';
import type { Machine, SavedCalls, SystemCalls } from './machine.js';

/** In the order of their numbers in bash-system.c. */
const TREATMENTS = [undefined, 'ignore', 'catch'] as const;
/** With more processes than this, a fork gives the others a turn. */
const CROWD = 16;
/** After this many commands, the other processes get a turn. */
const COMMANDS_PER_TURN = 256;
/** Saved calls must fit into what is left of the stack. bash saves them at each call of a function. */
const MOST_SAVED_BYTES = 2 ** 18;

/** Thrown to go on with another program in the same process. */
export class Replacement {
  constructor(readonly program: Program) {}
}

/** A compiled program as it runs. */
export interface Image {
  machine: Machine;
  /** What `setjmp` has saved. */
  jumps: Map<number, SavedCalls>;
}

function createSignalCalls(process: Process, machine: Machine): SystemCalls {
  const { computer, treatments, pendingSignals } = process;
  return {
    send_signal(id, number) {
      const isForAll = id === 0 || id === -1;
      const targets = [...computer.processes.values()].filter((each) => isForAll || each.id === id);
      if (targets.length === 0) fail('ESRCH');
      for (const target of targets) if (target.parent) target.signal(number);
      process.endIfSignalled();
    },
    treat_signal(number, choice, old) {
      machine.putNumber(old, TREATMENTS.indexOf(treatments.get(number)));
      if (choice < 0) return;
      const treatment = TREATMENTS[choice];
      if (treatment) treatments.set(number, treatment);
      else treatments.delete(number);
      if (treatment === 'ignore') pendingSignals.delete(number);
      process.endIfSignalled();
    },
    take_signal(blocked: bigint, result) {
      const isDue = (each: number): boolean => treatments.has(each) && !((blocked >> BigInt(each - 1)) & 1n);
      const number = [...pendingSignals].find(isDue) ?? 0;
      pendingSignals.delete(number);
      machine.putNumber(result, number);
    },
  };
}

function createDescriptorCalls(process: Process, machine: Machine): SystemCalls {
  return {
    duplicate: (fd, least, result) => machine.putNumber(result, process.add(process.getFile(fd), least)),
    duplicate_to: (fd, copy) => process.attach(copy, process.getFile(fd)),
    close_on_execute(fd, closes, result) {
      const descriptor = process.descriptors.get(fd) ?? fail('EBADF');
      machine.putNumber(result, Number(descriptor.closesOnExecute));
      if (closes >= 0) descriptor.closesOnExecute = closes > 0;
    },
    make_pipe(reader, writer) {
      const pipe = new PipeReader();
      machine.putNumber(reader, process.add(pipe));
      machine.putNumber(writer, process.add(pipe.writer));
    },
    open_buffer(result) {
      const file = new DiskFile(process.computer.tree, { entry: makeFile('') }, '', { reads: true, writes: true });
      machine.putNumber(result, process.add(file));
    },
    fchmod: (fd, mode) => setMode(getDiskFile(process, fd).node, mode),
    set_umask(mask, old) {
      machine.putNumber(old, process.umask);
      process.umask = mask;
    },
    async wait_for_input(fd, ms, result) {
      const file = process.getFile(fd);
      await process.waitUntil(() => !file.isBlocked, readClock() + ms);
      machine.putNumber(result, Number(!file.isBlocked));
    },
  };
}

function createLimitCalls(process: Process, machine: Machine): SystemCalls {
  const { computer } = process;
  return {
    begin_command(counts) {
      if (!counts) return undefined;
      if (++computer.commandCount > SHELL_LIMITS.commands)
        throw new Stop(`a call can run at most ${SHELL_LIMITS.commands.toLocaleString('en')} commands`);
      return computer.commandCount % COMMANDS_PER_TURN === 0 ? process.waitUntil(() => true) : undefined;
    },
    // bash's arithmetic runs the command in a value such as `a[$(rm file)]`.
    substitute_in_subscript() {
      if (computer.guardsVariables) throw new Stop("a tool cannot run a command within an array's subscript");
    },
    note_missing: (name) => void computer.notFound.add(String(machine.readString(name))),
    run_out_of_memory() {
      throw new Stop(OUT_OF_MEMORY);
    },
  };
}

/** `resume` gives the program that goes on from a copy of a paused image. */
export function createProcessCalls(process: Process, image: Image, resume: (copy: Image) => Program): SystemCalls {
  const { machine, jumps } = image;
  return {
    ...createSignalCalls(process, machine),
    ...createDescriptorCalls(process, machine),
    ...createLimitCalls(process, machine),

    read_process_ids(own, parent) {
      machine.putNumber(own, process.id);
      machine.putNumber(parent, process.parent?.id ?? 0);
    },
    fork: (result) => () => {
      const child = new Process(process.computer, process);
      child.start(resume({ machine: machine.binary.take(machine), jumps: new Map(jumps) }));
      machine.putNumber(result, child.id);
      // A loop that starts jobs in the background must let them finish.
      return process.computer.processes.size > CROWD ? process.waitUntil(() => true) : undefined;
    },
    execute(folder, path, words, environment) {
      // bash keeps the links by which it reached the folder, but `..` must lead to the folder's own parent.
      const written = String(machine.readString(folder));
      process.folder = attempt(() => process.computer.tree.locate(written, 'follow').path) ?? written;
      const program = process.load(String(machine.readString(path)), machine.readStrings(words));
      process.environment = machine.readStrings(environment);
      throw new Replacement(program);
    },
    wait_for_child(id, blocks, result, status) {
      const children = process.children.filter((child) => id <= 0 || child.id === id);
      if (children.length === 0) fail('ECHILD');
      const findEnded = (): Process | undefined => children.find(({ ending }) => ending);
      const isInterrupted = (): boolean => [...process.pendingSignals].some((number) => number !== SIGNALS.child);
      const answer = (): void => {
        const child = findEnded();
        machine.putNumber(result, child?.id ?? (blocks ? fail('EINTR') : 0));
        if (child?.ending && status) machine.putNumber(status, (child.ending.status << 8) | child.ending.signal);
        child?.forget();
      };
      if (!blocks || findEnded()) return answer();
      return process.waitUntil(() => findEnded() !== undefined || isInterrupted()).then(answer);
    },
    async run(words, input, output, result) {
      const streams = [process.getFile(input), process.getFile(output)];
      machine.putNumber(result, await runChild(process, machine.readStrings(words), streams));
    },

    set_jump: (buffer) => () => {
      const calls = machine.saveCalls();
      if (calls.bytes.length > MOST_SAVED_BYTES) throw new Stop('the recursion is too deep');
      // A later `setjmp` on the same buffer at the same depth replaces this one, so a loop does not pile them up.
      const place = calls.bytes.length * 2 ** 32 + buffer;
      jumps.set(place, calls);
      machine.memory.writeDoubleLE(place, buffer);
    },
    jump: (place, value) => () => {
      machine.restoreCalls(jumps.get(place) as SavedCalls);
      return value;
    },
  };
}
