// just-bash's `diff` says of a folder that it does not exist, and takes all bytes that are not UTF-8 for the same character.
import { isUtf8 } from 'node:buffer';
import { defineCommand } from '../commands/filter.js';
import { attempt, UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { consumeInput, defineBorrowedFilter } from './run.js';

export const diff: Program = defineCommand(async (process, args) => {
  const names = args.filter((arg) => !/^-./.test(arg));
  const contents: Buffer[] = [];
  for (const name of names) {
    const file = attempt(() => process.open(name === '-' ? '/dev/stdin' : name, { reads: true }));
    if (file?.describe().kind === 'folder') throw new UsageError(`${name}: folders cannot be compared here`);
    if (file) contents.push(await process.peekAll(file));
  }
  const [first, second] = contents;
  if (!first || !second || contents.every(isUtf8)) return defineBorrowedFilter('diff')(process);
  if (names.includes('-')) consumeInput(process);
  if (first.equals(second)) return 0;
  await process.write(1, `Binary files ${names.join(' and ')} differ\n`);
  return 1;
});
