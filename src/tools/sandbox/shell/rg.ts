// Unlike ripgrep in a pipe, just-bash's `rg` ignores case in a pattern without capitals, and numbers lines.
import { type Command, defineCommand } from 'just-bash';

export const rg: Command = defineCommand('rg', async (args, { origCommand }) => {
  if (!origCommand) throw new Error('just-bash has no rg.');
  const hasOption = (option: RegExp): boolean => args.some((arg) => option.test(arg));
  return origCommand([
    ...(hasOption(/^(-[a-zA-Z]*[iS]|--ignore-case|--smart-case)/) ? [] : ['--case-sensitive']),
    ...(hasOption(/^(-[a-zA-Z]*n|--line-number|--column|--vimgrep)/) ? [] : ['--no-line-number']),
    ...args,
  ]);
});
