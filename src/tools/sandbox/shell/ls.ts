// just-bash's `ls -l` gives every file the same mode and hides links, so an agent would think that `chmod` had failed.
import type { Command, IFileSystem } from 'just-bash';
import { defineWrapper } from './wrapper.js';

const LONG_ROW = /^\S{10}( 1 user user +\S+ \w{3} +\d+ +\S+ )(.*)$/;

async function correctRow(fs: IFileSystem, folder: string, row: string, isClassified: boolean): Promise<string> {
  const [, middle, name = ''] = LONG_ROW.exec(row) ?? [];
  if (!middle) return row;
  const path = fs.resolvePath(folder, isClassified ? name.replace(/[*@/]$/, '') : name);
  const stat = await fs.lstat(path).catch(() => undefined);
  if (!stat) return row;
  const bits = [...'rwxrwxrwx'].map((letter, index) => (stat.mode & (0o400 >> index) ? letter : '-')).join('');
  if (stat.isSymbolicLink) return `l${bits}${middle}${name} -> ${await fs.readlink(path)}`;
  return `${stat.isDirectory ? 'd' : '-'}${bits}${middle}${name}`;
}

export const ls: Command = defineWrapper('ls', async (args, runOriginal, { fs, cwd }) => {
  const result = await runOriginal(args);
  const hasFlag = (letter: string): boolean => args.some((arg) => /^-\w+$/.test(arg) && arg.includes(letter));
  if (!hasFlag('l')) return result;

  const operand = args.find((arg) => !arg.startsWith('-')) ?? '.';
  const rows = result.stdout.split('\n');
  let folder = cwd;
  for (const [index, row] of rows.entries()) {
    // A folder's rows follow its total, and its name is on the line above if there are several.
    if (/^total \d+$/.test(row)) folder = fs.resolvePath(cwd, rows[index - 1]?.slice(0, -1) ?? operand);
    else rows[index] = await correctRow(fs, folder, row, hasFlag('F'));
  }
  return { ...result, stdout: rows.join('\n') };
});
