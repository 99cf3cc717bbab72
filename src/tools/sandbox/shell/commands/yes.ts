// A `yes` that ends, as Python and node start only when they have all of their input.
import { SHELL_LIMITS } from '../../jobs.js';
import type { Program } from '../system/process.js';
import { defineCommand } from './filter.js';

const PIECE_BYTES = 2 ** 13;
const MOST_BYTES = (SHELL_LIMITS.pipedMegabytes * 2 ** 20) / 2;

export const yes: Program = defineCommand(async (process, args) => {
  const line = `${args.join(' ') || 'y'}\n`;
  const piece = Buffer.from(line.repeat(Math.ceil(PIECE_BYTES / line.length)));
  for (let written = 0; written < MOST_BYTES; written += piece.length) await process.write(1, piece);
  return 0;
});
