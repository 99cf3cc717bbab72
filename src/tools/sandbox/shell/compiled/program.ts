// The programs that are compiled to WebAssembly in vendor/commands: bash itself, and the commands that work on text.
import { Stop } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { createFileCalls } from './file-calls.js';
import { Binary, isCrash } from './machine.js';
import { createProcessCalls, type Image, Replacement } from './process-calls.js';

/** With `answer`, the image goes on from its saved calls. */
function runImage(image: Image, answer?: number): Program {
  return async (process) => {
    const { machine } = image;
    const calls = {
      ...createFileCalls(process, machine),
      ...createProcessCalls(process, image, (copy) => runImage(copy, 0)),
    };
    const outcome = await machine.run(calls, answer).catch((error: unknown) => error);
    if (isCrash(outcome)) throw new Stop(`${process.words[0]} crashed (${outcome.message})`);
    machine.binary.giveBack(machine);
    if (outcome === undefined) return 0;
    if (!(outcome instanceof Replacement)) throw outcome;
    process.endIfSignalled();
    return outcome.program(process);
  };
}

/** The build puts the files beside every chunk. */
function defineCompiled(file: string): Program {
  const binary = new Binary(new URL(file, import.meta.url));
  return (process) => runImage({ machine: binary.take(), jumps: new Map() })(process);
}

export const bash: Program = defineCompiled('bash.wasm');
/** It goes by the name under which it is run. */
export const compiledCommand: Program = defineCompiled('commands.wasm');
