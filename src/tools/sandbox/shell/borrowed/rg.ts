// Unlike ripgrep in a pipe, just-bash's `rg` ignores case in a pattern without capitals, and numbers lines. Its words are made
// only of ASCII.
import { NULL_DEVICE } from '../system/open-files.js';
import type { Program } from '../system/process.js';
import { consumeInput, defineWithOutput, type Output, peekInput, runBorrowed } from './run.js';

const TAKES_VALUE =
  /^(-[a-zA-Z]*[ABCMTdfgjmrt]|--(i?glob|type(-not)?|replace|max-\w+|(\w+-)?context|sort|color|file))$/;
const OTHER_LETTER = String.raw`[^\x00-\x7f\P{L}]`;
const WORD = String.raw`\p{L}\p{M}\p{Nd}_`;

/** Widens `\w` and `\W`. */
const widenWordClass = (pattern: string): string =>
  pattern.replace(/\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/g, (token) => {
    if (token.startsWith('[')) return token.replace(/\\./g, (escaped) => (escaped === '\\w' ? WORD : escaped));
    return token === '\\w' ? `[${WORD}]` : token === '\\W' ? `[^${WORD}]` : token;
  });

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

const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const rg: Program = defineWithOutput(async (process, written) => {
  const hasOption = (option: RegExp): boolean => written.some((arg) => option.test(arg));
  const input = await peekInput(process);
  const defaults = [
    ...(hasOption(/^(-[a-zA-Z]*[iS]|--ignore-case|--smart-case)/) ? [] : ['--case-sensitive']),
    ...(hasOption(/^(-[a-zA-Z]*n|--line-number|--column|--vimgrep)/) ? [] : ['--no-line-number']),
  ];

  const hasPatternFile = hasOption(/^(-[a-zA-Z]*f|--file)$/);
  const patterns = hasPatternFile ? [] : findPatterns(written);
  const isPath = (arg: string, index: number): boolean =>
    !arg.startsWith('-') && !patterns.includes(index) && !TAKES_VALUE.test(written[index - 1] ?? '');
  const hasInput = process.descriptors.has(0) && process.getFile(0) !== NULL_DEVICE;
  const readsInput = hasInput && !written.some(isPath) && !hasOption(/^--files$/);
  if (readsInput) consumeInput(process);
  // With empty input, it would search the working folder.
  const paths = readsInput && input.length === 0 ? ['/dev/null'] : [];
  const run = (args: string[]): Promise<Output> => runBorrowed(process, ['rg', ...defaults, ...args, ...paths], input);

  const isFixed = hasOption(/^(-[a-zA-Z]*F|--fixed-strings)/);
  const args = written.map((arg, index) => (patterns.includes(index) && !isFixed ? widenWordClass(arg) : arg));
  if (hasOption(/^(-[a-zA-Z]*w[a-zA-Z]*|--word-regexp)$/) || (!isFixed && hasOption(/\\b/))) {
    const probe = args.flatMap((arg, index) => {
      if (patterns.includes(index)) return widenToNeighbours(isFixed ? escapePattern(arg) : arg);
      if (/^(-[vwF]+|--word-regexp|--invert-match|--fixed-strings)$/.test(arg)) return [];
      return /^-[a-zA-Z]+$/.test(arg) ? arg.replace(/[vwF]/g, '') : arg;
    });
    if (hasPatternFile || (await run(['--quiet', ...probe])).exitCode === 0) {
      const stderr = 'rg: -w and \\b do not know letters outside ASCII here. Use grep\n';
      return { stdout: Buffer.alloc(0), stderr, exitCode: 2 };
    }
  }
  return run(args);
});
