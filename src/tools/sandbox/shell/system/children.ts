// Lets a program such as `xargs` or `find` run a command, as bash would.
import { SystemError } from './errors.js';
import type { OpenFile } from './open-files.js';
import { Process, type Program } from './process.js';

export const [NOT_EXECUTABLE, NOT_FOUND] = [126, 127];
const SIGNALLED = 128;

export const toWords = (texts: readonly string[]): Buffer[] => texts.map((text) => Buffer.from(text));

function searchPath(process: Process, name: string): string {
  if (name.includes('/')) return name;
  const folders = (process.variables.get('PATH') ?? '/usr/bin').split(':');
  const isProgram = (path: string): boolean => {
    const entry = process.computer.tree.lookUp(process.resolve(path))?.entry;
    return entry?.kind === 'file' && (entry.mode & 0o111) !== 0;
  };
  const path = folders.map((folder) => `${folder || '.'}/${name}`).find(isProgram);
  if (!path) process.computer.notFound.add(name);
  return path ?? '';
}

/** Runs the command in place of the process's own program. */
export async function becomeCommand(process: Process, words: Buffer[]): Promise<number> {
  const name = String(words[0]);
  const path = searchPath(process, name);
  let program: Program;
  try {
    program = process.load(path, words);
  } catch (error) {
    if (!(error instanceof SystemError)) throw error;
    if (error.code === 'ENOEXEC') return becomeCommand(process, [...toWords(['/bin/bash', path]), ...words.slice(1)]);
    await process.write(2, `${process.words[0]}: ${name}: ${error.reason}\n`);
    return error.code === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE;
  }
  return program(process);
}

/** `streams` replace the first descriptors, where they are given. */
export function startChild(parent: Process, words: Buffer[], streams: (OpenFile | undefined)[] = []): Process {
  const child = new Process(parent.computer, parent);
  for (const [fd, file] of streams.entries()) if (file) child.attach(fd, file);
  child.start(() => becomeCommand(child, words));
  return child;
}

/** Gives the status as bash reports it. */
export async function waitForChild(parent: Process, child: Process): Promise<number> {
  await parent.waitUntil(() => child.ending !== undefined);
  child.forget();
  const { status = 0, signal = 0 } = child.ending ?? {};
  return signal ? SIGNALLED + signal : status;
}

export const runChild = (parent: Process, words: Buffer[], streams?: (OpenFile | undefined)[]): Promise<number> =>
  waitForChild(parent, startChild(parent, words, streams));
