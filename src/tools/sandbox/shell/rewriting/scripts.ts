// just-bash ignores a `#!` line, and would read `./tool.py` as bash. So a command that may name a file goes through `exec-file`.
import { posix } from 'node:path';
import {
  type Command,
  type CommandContext,
  type CommandNode,
  defineCommand,
  type ExecResult,
  type SimpleCommandNode,
  type WordNode,
} from 'just-bash';
import { runNested } from '../nested.js';
import { fillTemplate, hasEffects, isLiteral, makeWord, parseWord, readLiteralText } from './syntax.js';

const EXECUTE_BITS = 0o111;
const SYSTEM_COMMAND = /^(\/usr)?\/bin\/[\w-]+$/;
const BUILTINS =
  `. : [ alias break builtin cd command continue declare eval exec exit export getopts let local mapfile popd pushd
  read readarray readonly return set shift shopt source test type typeset unset wait`.split(/\s+/);

/** The interpreter and its options. */
function chooseInterpreter(path: string, source: string): string[] {
  const [, line] = /^#!\s*(?:\S*\/env\s+(?:-S\s*)?)?(\S.*)/.exec(source) ?? [];
  if (!line) return [path.endsWith('.py') ? 'python3' : /\.m?js$/.test(path) ? 'node' : 'bash'];
  const [program = '', ...options] = line.trim().split(/\s+/);
  return [
    posix
      .basename(program)
      .replace(/^python.*/, 'python3')
      .replace(/^(da|z)?sh$/, 'bash'),
    ...options,
  ];
}

async function searchPath(name: string, { fs, cwd, env }: CommandContext): Promise<string> {
  for (const folder of name.includes('/') ? [] : (env.get('PATH') ?? '').split(':')) {
    const path = `${folder || '.'}/${name}`;
    const stat = await fs.stat(fs.resolvePath(cwd, path)).catch(() => undefined);
    if (stat?.isFile && stat.mode & EXECUTE_BITS) return path;
  }
  return name;
}

export const execFile: Command = defineCommand('exec-file', async ([written = '', ...args], context) => {
  const { fs, cwd } = context;
  const name = await searchPath(written, context);
  const refuse = (cause: string, exitCode: number): ExecResult => ({
    stdout: '',
    stderr: `bash: ${name}: ${cause}\n`,
    exitCode,
  });

  const path = fs.resolvePath(cwd, name);
  const stat = await fs.stat(path).catch(() => undefined);
  if (!stat) return refuse('No such file or directory', 127);
  if (stat.isDirectory) return refuse('Is a directory', 126);
  if (!(stat.mode & EXECUTE_BITS)) return refuse('Permission denied', 126);
  if (SYSTEM_COMMAND.test(path)) return runNested(context, path, args);
  const source = await fs.readFile(path);
  const [interpreter = '', ...options] = chooseInterpreter(path, source);
  // just-bash's `bash` takes no option but -c.
  if (interpreter === 'bash' && options.length > 0)
    return runNested(context, interpreter, ['-c', `set ${options.join(' ')}; ${source}`, name, ...args]);
  return runNested(context, interpreter, [...options, name, ...args]);
});

/** Gets an exit status to pass on, and what `type -t` says of a command. */
export const noteScript: Command = defineCommand('note-script', async ([status, type], { env }) => {
  env.set('BASH_SCRIPT', type === 'file' ? 'yes' : '');
  return { stdout: '', stderr: '', exitCode: Number(status) };
});

/** `known` has the names of the shell's commands and of the script's functions. */
export function rewriteScriptCall(command: SimpleCommandNode, known: ReadonlySet<string>): CommandNode {
  const words = command.name ? [command.name, ...command.args] : [];
  const start = words.findIndex((word) => !/^(command|exec)$/.test(readLiteralText(word)));
  const name = words[start];
  if (!name) return command;
  const text = readLiteralText(name);
  if (isLiteral(name) && (known.has(text) || BUILTINS.includes(text) || SYSTEM_COMMAND.test(text))) return command;
  if (text.startsWith('-')) return command;

  const launcher = `/bin/${execFile.name}`;
  const launchWith = (word: WordNode): SimpleCommandNode => {
    const [first = word, ...args] = words.toSpliced(start, 0, word);
    return { ...command, name: first, args };
  };
  if (text.includes('/')) return launchWith(makeWord(launcher));
  if (hasEffects(name)) return command;
  const path = command.assignments.find((assignment) => assignment.name === 'PATH')?.value ?? parseWord('$PATH');
  const template = `{ /bin/${noteScript.name} $? "$(set -- WORDS; PATH=$1; type -t "\${2-}")" && :; COMMAND; }`;
  const asked: WordNode[] = [{ type: 'Word', parts: [{ type: 'DoubleQuoted', parts: path.parts }] }, name];
  return fillTemplate(template, launchWith(parseWord(`\${BASH_SCRIPT:+"${launcher}"}`)), asked);
}
