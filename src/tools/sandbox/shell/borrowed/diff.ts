// just-bash's `diff` says of a folder that it does not exist, which a check would take for a "no".
import { defineCommand } from '../commands/filter.js';
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { defineBorrowedFilter } from './run.js';

export const diff: Program = defineCommand(async (process, args) => {
  const folder = args.find((arg) => arg !== '' && process.computer.tree.lookUp(process.resolve(arg))?.children);
  if (folder) throw new UsageError(`${folder}: folders cannot be compared here`);
  return defineBorrowedFilter('diff')(process);
});
