// Runs one command on a new computer, so that nothing carries over from the command before.
import { posix } from 'node:path';
import { isWorkspacePath, MOST_WORKSPACE_BYTES, MOST_WORKSPACE_ENTRIES } from '../../../session/file-changes.js';
import type { Workspace } from '../../../session/workspace.js';
import { diffWorkspaces } from '../../../session/workspace-diff.js';
import { getErrorMessage } from '../../../text/input-error.js';
import { type CommandJob, type CommandOutcome, HOME, SHELL_LIMITS } from '../jobs.js';
import { load, SYSTEM_FOLDERS } from './programs.js';
import { runChild, toWords } from './system/children.js';
import { readClock, setClock } from './system/clock.js';
import { Stop } from './system/errors.js';
import { FileTree } from './system/file-tree.js';
import { makeCollector, makeInput, NULL_DEVICE, type OpenFile } from './system/open-files.js';
import { type Computer, Process, SIGNALS } from './system/process.js';
import { Scheduler } from './system/scheduler.js';

const MEGABYTE = 2 ** 20;
const { characters, backgroundSeconds } = SHELL_LIMITS;
const ENVIRONMENT = { HOME, USER: posix.basename(HOME), PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
const SYNTAX_ERROR = /(?<=^|\n)bash: -c: line \d+: (.*)\n(?:bash: -c: .*\n)*$/;

/** Keeps the start and the end. */
function shorten(text: string): string {
  if (text.length <= characters) return text;
  const [head, tail] = [text.slice(0, characters / 2), text.slice(-characters / 2)];
  return `${head}\n[${text.length - characters} characters are left out here]\n${tail}`;
}

function findExcess(files: Workspace): string | undefined {
  const bytes = [...files.values()].reduce(
    (sum, entry) => sum + (entry.kind === 'file' ? entry.size : entry.kind === 'link' ? entry.target.length : 0),
    0,
  );
  if (bytes > MOST_WORKSPACE_BYTES) return `the home folder can hold at most ${MOST_WORKSPACE_BYTES / MEGABYTE} MB`;
  if (files.size > MOST_WORKSPACE_ENTRIES)
    return `the home folder can hold at most ${MOST_WORKSPACE_ENTRIES} files and folders`;
  return [...files.keys()].every(isWorkspacePath) ? undefined : 'a path is too long';
}

/** Resolves when no other process is left, even after a failure. */
async function waitForOthers(first: Process, wakesAt = Infinity): Promise<boolean> {
  const { processes, scheduler } = first.computer;
  const isAlone = (): boolean => [...processes.values()].every((each) => each === first || each.ending);
  while (!isAlone() && readClock() < wakesAt) {
    const turn = scheduler.enqueue(isAlone, wakesAt);
    scheduler.runNext();
    await turn;
  }
  return isAlone();
}

/** Gives bash's exit status. Jobs that it leaves in the background get a while to finish. */
async function runShell(first: Process, args: string[], streams: OpenFile[]): Promise<number> {
  const status = await runChild(first, toWords(['bash', ...args]), streams).catch(() => 1);
  if (!(await waitForOthers(first, readClock() + backgroundSeconds * 1000))) {
    streams[2]?.write(Buffer.from(`bash: background jobs were ended ${backgroundSeconds} seconds after the command\n`));
    for (const process of first.computer.processes.values()) process.signal(SIGNALS.kill);
    await waitForOthers(first);
  }
  return status;
}

/** bash has run the lines before the mistake. Their changes are discarded, so that a broken command never half works. */
async function findSyntaxError(first: Process, command: string, stderr: string): Promise<string | undefined> {
  const message = SYNTAX_ERROR.exec(stderr)?.[1];
  if (message === undefined) return undefined;
  // The message may be that of a `bash -c` within the command.
  const errors = makeCollector();
  await runShell(first, ['-nc', command], [NULL_DEVICE, errors.writer, errors.writer]);
  return errors.size > 0 ? shorten(message.replace(/^(?!syntax error)/, 'syntax error: ')) : undefined;
}

export async function execute({ command, files, stdin, variables, now }: CommandJob): Promise<CommandOutcome> {
  setClock(Date.parse(now));
  const computer: Computer = {
    tree: new FileTree(SYSTEM_FOLDERS, files),
    scheduler: new Scheduler(),
    processes: new Map(),
    lastId: 0,
    commandCount: 0,
    notFound: new Set(),
    guardsVariables: variables !== undefined,
    load,
  };
  const first = new Process(computer);
  first.folder = HOME;
  first.variables = Object.entries({ ...variables, ...ENVIRONMENT });
  if (command.includes('\0')) computer.scheduler.failure = new Stop('a command cannot hold a null character');

  const [output, errors] = [makeCollector(), makeCollector()];
  const input = stdin === undefined ? NULL_DEVICE : makeInput(Buffer.from(stdin));
  const exitCode = await runShell(first, ['-c', command], [input, output.writer, errors.writer]);
  const [stdout, stderr] = [shorten(String(output.peek())), String(errors.peek())];
  const notFound = [...computer.notFound];

  const { failure } = computer.scheduler;
  const after = computer.tree.readWorkspace();
  const changes = failure ? [] : diffWorkspaces(files, after);
  // A workspace that a script has filled past a limit can still be read and emptied.
  const grows = changes.some(({ op }) => op !== 'remove');
  const excess = grows ? findExcess(after) : undefined;
  const problem = failure ? getErrorMessage(failure) : ((await findSyntaxError(first, command, stderr)) ?? excess);
  if (problem === undefined) return { stdout, stderr: shorten(stderr), exitCode, notFound, changes };
  return { stdout, stderr: '', exitCode: exitCode || 1, problem, notFound, changes: [] };
}
