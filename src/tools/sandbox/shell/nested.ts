// Lets one of the shell's custom commands run another command.
import type { CommandContext, ExecResult } from 'just-bash';

const isSettable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !/^(SHELL|BASH)OPTS$/.test(name);

/** Runs a command from within another, with that command's folder, input and environment. */
export async function runNested(
  context: CommandContext,
  name: string,
  args: string[],
  stdin = context.stdin,
): Promise<ExecResult> {
  const { exec, cwd, signal, exportedEnv: env = {} } = context;
  if (!exec) throw new Error('just-bash cannot run a command from another.');
  // just-bash sets `env` in the new shell, but does not export it from there.
  const exports = Object.keys(env)
    .filter(isSettable)
    .map((variable) => `${variable}="$${variable}" `);
  const command = `${exports.join('')}'${name.replaceAll("'", `'\\''`)}'`;
  const options = { cwd, env, args, stdin: String(stdin), stdinKind: 'bytes', signal } as const;
  // The rest of the result counts the output in bytes, which a redirection would then find wrong.
  const { stdout, stderr, exitCode } = await exec(command, options);
  return { stdout, stderr, exitCode };
}
