// The programs of the simulated computer, the system folders that hold them, and how a file is run.
import { makeFile, readRange } from '../../../session/workspace.js';
import { date } from './borrowed/date.js';
import { diff } from './borrowed/diff.js';
import { node } from './borrowed/node.js';
import { python } from './borrowed/python.js';
import { rg } from './borrowed/rg.js';
import { defineBorrowed, defineBorrowedFilter } from './borrowed/run.js';
import { base64 } from './commands/base64.js';
import { cut } from './commands/cut.js';
import { head, tail } from './commands/ends.js';
import { env } from './commands/env.js';
import { sleep, timeout } from './commands/timing.js';
import { tr } from './commands/tr.js';
import { wc } from './commands/wc.js';
import { xargs } from './commands/xargs.js';
import { yes } from './commands/yes.js';
import { bash, compiledCommand } from './compiled/program.js';
import { toWords } from './system/children.js';
import { fail } from './system/errors.js';
import { type Inode, makeSystemFolder } from './system/file-tree.js';
import type { Computer, Program } from './system/process.js';

const COMPILED = `awk basename cmp comm dirname du egrep expr fgrep find grep jq ln ls md5sum nl od paste printenv readlink realpath
  rm sed seq sha1sum sha256sum sort stat tac tee truncate uniq xxd`;
const BORROWED = 'chmod clear cp hostname mkdir mktemp mv rmdir touch tree whoami';
const BORROWED_FILTERS = `column expand file fold gunzip gzip html-to-markdown join rev split sqlite3 strings unexpand
  xan yq zcat`;
/** `xargs` and `find` need these as programs too. */
const BUILTINS = ['[', 'echo', 'false', 'kill', 'printf', 'pwd', 'test', 'true'];

/** toybox's `cat` passes input on as it arrives, but only just-bash's has options such as `-n`. */
const cat: Program = (process) =>
  (process.args.some((arg) => /^-./.test(arg)) ? defineBorrowedFilter('cat') : compiledCommand)(process);

/** just-bash's `tar` restores permissions only with `-p`. */
const tar: Program = (process) => {
  process.words = [...process.words, ...toWords(['-p'])];
  return defineBorrowedFilter('tar')(process);
};

const nameEach = (names: string, define: (name: string) => Program): [string, Program][] =>
  names.split(/\s+/).map((name) => [name, define(name)]);

const PROGRAMS = new Map([
  ...nameEach('bash sh', () => bash),
  ...nameEach(COMPILED, () => compiledCommand),
  ...nameEach(BORROWED, defineBorrowed),
  ...nameEach(BORROWED_FILTERS, defineBorrowedFilter),
  ...nameEach('python python3', () => python),
  // `node` runs just-bash's `js-exec`, which just-bash first looks for in /usr/bin.
  ...nameEach('js-exec', () => node),
  ...Object.entries({
    base64,
    cat,
    cut,
    date,
    diff,
    env,
    head,
    node,
    rg,
    sleep,
    tail,
    tar,
    timeout,
    tr,
    wc,
    xargs,
    yes,
  }),
]);

/** A program's file holds its name, so that a copy of it runs too. */
const MARK = '\0program ';
const FIRST_LINE_BYTES = 256;
const MOST_INTERPRETERS = 4;

const makeProgramFile = (text: string): Inode => ({ entry: makeFile(text, 0o755), isSystem: true });
const wrapBuiltin = (command: string): Inode => makeProgramFile(`#!/bin/bash\nbuiltin ${command} "$@"\n`);
const bin = makeSystemFolder([
  ...[...PROGRAMS.keys()].map((name) => [name, makeProgramFile(MARK + name)] as const),
  ...BUILTINS.map((name) => [name, wrapBuiltin(name)] as const),
  ['which', wrapBuiltin('type -P')],
]);

export const SYSTEM_FOLDERS: ReadonlyMap<string, Inode> = new Map([
  ['bin', bin],
  ['usr', makeSystemFolder([['bin', bin]])],
  [
    'dev',
    makeSystemFolder([
      ['fd', makeSystemFolder([])],
      ['null', { entry: makeFile('', 0o666), isSystem: true }],
    ]),
  ],
]);

/** The interpreter of a script, and its one argument if it has any. Python is found wherever the script expects it. */
function readInterpreter(path: string, start: string): string[] {
  const [, program, argument] = /^#![ \t]*([^\s]+\r?)[ \t]*([^\n]*)/.exec(start) ?? [];
  if (program)
    return [program.replace(/^.*\/python[\d.]*$/, '/usr/bin/python3'), ...(argument ? [argument.trim()] : [])];
  if (/\.(py|m?js)$/.test(path)) return [path.endsWith('.py') ? '/usr/bin/python3' : '/usr/bin/node'];
  return fail('ENOEXEC', path);
}

export const load: Computer['load'] = (written, given, process) => {
  let [path, words] = [written, given];
  for (let depth = 0; depth <= MOST_INTERPRETERS; depth++) {
    const { entry } = process.computer.tree.find(process.resolve(path));
    if (entry.kind !== 'file' || !(entry.mode & 0o111)) fail('EACCES', path);
    const start = readRange(entry, 0, Math.min(entry.size, FIRST_LINE_BYTES)).toString();
    const name = start.startsWith(MARK) ? start.slice(MARK.length) : '';
    const program = PROGRAMS.get(name);
    if (program) return { program, words: program === bash ? words : [Buffer.from(name), ...words.slice(1)] };
    const interpreter = readInterpreter(path, start);
    words = [...toWords([...interpreter, path]), ...words.slice(1)];
    path = interpreter[0] ?? '';
  }
  return fail('ELOOP', written);
};
