// Unlike ripgrep in a pipe, just-bash's `rg` ignores case in a pattern without capitals, and numbers lines.
import type { Command } from 'just-bash';
import { defineWrapper } from './wrapper.js';

export const rg: Command = defineWrapper('rg', async (args, runOriginal) => {
  const hasOption = (option: RegExp): boolean => args.some((arg) => option.test(arg));
  return runOriginal([
    ...(hasOption(/^(-[a-zA-Z]*[iS]|--ignore-case|--smart-case)/) ? [] : ['--case-sensitive']),
    ...(hasOption(/^(-[a-zA-Z]*n|--line-number|--column|--vimgrep)/) ? [] : ['--no-line-number']),
    ...args,
  ]);
});
