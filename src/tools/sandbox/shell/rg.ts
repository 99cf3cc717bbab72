// Unlike ripgrep in a pipe, just-bash's `rg` ignores case in a pattern without capitals, and numbers lines. Its words are made
// only of ASCII.
import type { Command } from 'just-bash';
import { widenWordClass } from './letters.js';
import { defineWrapper } from './wrapper.js';

const TAKES_VALUE =
  /^(-[a-zA-Z]*[ABCMTdfgjmrt]|--(i?glob|type(-not)?|replace|max-\w+|(\w+-)?context|sort|color|file))$/;
const OTHER_LETTER = String.raw`[^\x00-\x7f\P{L}]`;

function findPatterns(args: string[]): number[] {
  const marked = [...args.keys()].filter((index) => /^(-[a-zA-Z]*e|--regexp)$/.test(args[index - 1] ?? ''));
  if (marked.length > 0) return marked;
  return [args.findIndex((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''))];
}

/** Matches where the pattern begins or ends beside a letter outside ASCII, or anywhere if it holds one. */
function widenToNeighbours(pattern: string): string {
  const bare = `(?:${pattern.replace(/\\./g, (escaped) => (escaped === '\\b' ? '' : escaped))})`;
  return /[^\p{ASCII}\P{L}]/u.test(pattern) ? bare : `${OTHER_LETTER}${bare}|${bare}${OTHER_LETTER}`;
}

export const rg: Command = defineWrapper('rg', async (written, runOriginal) => {
  const hasOption = (option: RegExp): boolean => written.some((arg) => option.test(arg));
  const run = (args: string[]): ReturnType<typeof runOriginal> =>
    runOriginal([
      ...(hasOption(/^(-[a-zA-Z]*[iS]|--ignore-case|--smart-case)/) ? [] : ['--case-sensitive']),
      ...(hasOption(/^(-[a-zA-Z]*n|--line-number|--column|--vimgrep)/) ? [] : ['--no-line-number']),
      ...args,
    ]);
  if (hasOption(/^(-[a-zA-Z]*[Ff]|--fixed-strings|--file)/)) return run(written);

  const patterns = findPatterns(written);
  const args = written.map((arg, index) => (patterns.includes(index) ? widenWordClass(arg) : arg));
  if (hasOption(/^(-[a-zA-Z]*w[a-zA-Z]*|--word-regexp)$|\\b/)) {
    const probe = args.flatMap((arg, index) => {
      if (patterns.includes(index)) return widenToNeighbours(arg);
      if (/^(-[vw]+|--word-regexp|--invert-match)$/.test(arg)) return [];
      return /^-[a-zA-Z]+$/.test(arg) ? arg.replace(/[vw]/g, '') : arg;
    });
    if ((await run(['--quiet', ...probe])).exitCode === 0)
      return { stdout: '', stderr: 'rg: -w and \\b do not know letters outside ASCII here. Use grep\n', exitCode: 2 };
  }
  return run(args);
});
