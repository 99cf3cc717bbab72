// Runs one command in a new shell on a new file system, so that nothing carries over from the command before.
import { posix } from 'node:path';
import { Bash, type BashOptions, defineCommand, type ExecResult, type IFileSystem, parse } from 'just-bash';
import { isWorkspacePath, MOST_WORKSPACE_BYTES, MOST_WORKSPACE_ENTRIES } from '../../../session/file-changes.js';
import { makeFile, type Workspace } from '../../../session/workspace.js';
import { diffWorkspaces } from '../../../session/workspace-diff.js';
import { getErrorMessage } from '../../../text/input-error.js';
import { type CommandJob, type CommandOutcome, HOME, SHELL_LIMITS } from '../jobs.js';
import { sleep, startClock, timeout } from './clock.js';
import { compiledCommands } from './compiled/programs.js';
import { date } from './date.js';
import { env } from './env.js';
import { type Inode, makeFolder, WorkspaceFileSystem } from './file-system.js';
import { base64 } from './filters/base64.js';
import { cut } from './filters/cut.js';
import { head, tail } from './filters/ends.js';
import { tr } from './filters/tr.js';
import { wc } from './filters/wc.js';
import { ls } from './ls.js';
import { NODE_BOOTSTRAP, node } from './node.js';
import { definePython } from './python.js';
import { forgetLoadedCode } from './rewriting/loading.js';
import { nameCauses } from './rewriting/redirections.js';
import { createRewriter, HELPER_COMMANDS } from './rewriting/rewrite.js';
import { rg } from './rg.js';
import { seq } from './seq.js';
import { defineWrapper } from './wrapper.js';
import { xargs } from './xargs.js';

const MEGABYTE = 2 ** 20;
const { commands, characters, pipedMegabytes } = SHELL_LIMITS;

/** A pipe starts its next command only when the last has ended, so `yes | head` needs a `yes` that ends. */
const yes = defineCommand('yes', async (args) => ({
  stdout: `${args.join(' ') || 'y'}\n`.repeat(commands),
  stderr: '',
  exitCode: 0,
}));

/** To just-bash's `cat`, /dev/stdin is the input of the whole script, even after a pipe. */
const cat = defineWrapper('cat', async (args, runOriginal) => {
  return runOriginal(args.map((arg) => (arg === '/dev/stdin' ? '-' : arg)));
});

const OPTIONS: BashOptions = {
  cwd: HOME,
  python: true,
  javascript: { bootstrap: NODE_BOOTSTRAP },
  sleep,
  customCommands: [
    ...['python3', 'python'].map(definePython),
    ...compiledCommands,
    ...[base64, cat, cut, date, env, head, rg, seq, tail, tr, wc, xargs],
    node,
    ...HELPER_COMMANDS,
    ls,
    timeout,
    yes,
  ],
  executionLimits: {
    maxCommandCount: commands,
    maxLoopIterations: 100 * commands,
    maxOutputSize: pipedMegabytes * MEGABYTE,
    maxStringLength: pipedMegabytes * MEGABYTE,
    // The limit on processor time stands in for these. Those in milliseconds go by the wall clock.
    maxJqIterations: Infinity,
    maxWorkUnits: Infinity,
    maxExecutionTimeMs: Infinity,
    maxExtensionCleanupTimeMs: Infinity,
    maxJsTimeoutMs: Infinity,
    maxPythonTimeoutMs: Infinity,
    maxSqliteTimeoutMs: Infinity,
  },
};

async function copySystem(from: IFileSystem, path: string): Promise<Inode> {
  if ((await from.stat(path)).isFile) {
    return { entry: makeFile(await from.readFileBuffer(path), /bin\//.test(path) ? 0o755 : 0o644), isSystem: true };
  }
  const folder = { ...makeFolder(), isSystem: true };
  for (const name of await from.readdir(path))
    folder.children?.set(name, await copySystem(from, posix.join(path, name)));
  return folder;
}

/** /bin, /usr, /dev and /proc, as just-bash lays them out. */
const system = (await copySystem(new Bash(OPTIONS).fs, '/')).children ?? new Map();
// just-bash's /dev/zero is empty, so `head -c 100 /dev/zero` would give nothing without an error.
system.get('dev')?.children?.delete('zero');

const rewriter = createRewriter(system.get('bin')?.children?.keys() ?? []);

/** just-bash has no hook for this. Its search for a command ends by asking whether /usr/bin exists, if it found nothing. */
function watchForMissingCommands(fs: WorkspaceFileSystem): Set<string> {
  const names = new Set<string>();
  let missed: string | undefined;
  fs.onLookup = (path, exists) => {
    if (path === '/usr/bin' && missed) names.add(posix.basename(missed));
    missed = exists ? undefined : path;
  };
  return names;
}

/** Bash's arithmetic runs a `$(…)` that it finds in a variable's value. Each such command passes here before it runs. */
function guardVariables(values: readonly string[], onCode: () => never): BashOptions['logger'] {
  const squeeze = (text: unknown): string =>
    String(text)
      .replace(/[\s\\]/g, '')
      .replaceAll('`', '$(');
  // A `$(` that is never closed takes in what follows the value.
  const unclosed = values
    .flatMap((value) => /\$\(([^)]+)$/.exec(value)?.[1] ?? [])
    .map(squeeze)
    .filter(Boolean);
  const isInValue = (code: string): boolean =>
    values.some((value) => squeeze(value).includes(`$(${code}`)) || unclosed.some((start) => code.startsWith(start));
  return {
    debug: () => undefined,
    info: (event, data) => event === 'exec' && isInValue(squeeze(data?.command)) && onCode(),
  };
}

function findSyntaxError(command: string): string | undefined {
  try {
    const { statements } = parse(command);
    const deferred = statements.find(({ deferredError }) => deferredError)?.deferredError;
    if (deferred) return deferred.message;
    // just-bash accepts a final `|` or `&&`. A statement that ends so takes in the next line.
    const continued = parse(`${command}\n\n:`).statements[statements.length - 1];
    return continued?.sourceText?.endsWith('\n\n:') ? 'unexpected end of file' : undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}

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

const LIMIT_STATUS = 126;

/** just-bash reports its limits only in words, often with advice to whoever embeds it. A script may go on after one. */
function findLimit({ stderr, exitCode }: ExecResult): string | undefined {
  const lines = stderr.trimEnd().split('\n');
  const last = exitCode === LIMIT_STATUS ? lines.slice(-1).find((line) => line.includes(' exceeded')) : undefined;
  const line = lines.find((each) => each.includes(' increase executionLimits.')) ?? last;
  return line?.replace(/^bash: |,? increase executionLimits\..*/g, '').slice(0, 200);
}

export async function execute({
  command,
  files,
  stdin = '',
  variables = {},
  now,
}: CommandJob): Promise<CommandOutcome> {
  startClock(Date.parse(now));
  forgetLoadedCode();
  const fs = new WorkspaceFileSystem(system, files, stdin);
  const missing = watchForMissingCommands(fs);
  const refuse = (problem: string, exitCode = 2, stdout = ''): CommandOutcome => ({
    stdout,
    stderr: '',
    exitCode,
    problem,
    notFound: [...missing],
    changes: [],
  });

  const syntaxError = findSyntaxError(command);
  if (syntaxError) return refuse(syntaxError.startsWith('syntax error') ? syntaxError : `syntax error: ${syntaxError}`);

  let problem: string | undefined;
  const logger = guardVariables(Object.values(variables), () => {
    problem = 'an argument that should be a number holds a command';
    throw new Error(problem);
  });
  const bash = new Bash({ ...OPTIONS, fs, logger, env: { ...variables, HOME, USER: posix.basename(HOME) } });
  bash.registerTransformPlugin(rewriter);
  const result = await bash.exec(command, { stdin, rawScript: true }).catch((error: unknown) => {
    problem ??= getErrorMessage(error).replace(/^E[A-Z]+: /, '');
  });
  if (!result || problem !== undefined) return refuse(problem ?? '');

  const [stdout = '', stderr = ''] = [result.stdout, result.stderr].map((text) =>
    shorten(nameCauses(text, fs.refusals)),
  );
  const after = fs.readWorkspace();
  const changes = diffWorkspaces(files, after);
  // A workspace that a script has filled past a limit can still be read and emptied.
  problem = findLimit(result) ?? (changes.some(({ op }) => op !== 'remove') ? findExcess(after) : undefined);
  if (problem !== undefined) return refuse(problem, result.exitCode || 1, stdout);
  return { stdout, stderr, exitCode: result.exitCode, notFound: [...missing], changes };
}
