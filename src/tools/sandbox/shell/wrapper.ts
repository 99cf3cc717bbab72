// Puts a correction around one of just-bash's own commands.
import { type Command, type CommandContext, defineCommand, type ExecResult } from 'just-bash';

type Run = (args: string[]) => Promise<ExecResult>;

export const defineWrapper = (
  name: string,
  wrap: (args: string[], runOriginal: Run, context: CommandContext) => Promise<ExecResult>,
): Command =>
  defineCommand(name, (args, context) => {
    if (!context.origCommand) throw new Error(`just-bash has no ${name}.`);
    return wrap(args, context.origCommand, context);
  });
