// GNU's `seq` prints as many decimals as the first number or the step was written with. just-bash's goes by the values of all three.
import type { Command } from 'just-bash';
import { defineWrapper } from './wrapper.js';

const isNumber = (arg: string): boolean => /^-?[\d.]+$/.test(arg);
const countDecimals = (numbers: string[]): number =>
  Math.max(0, ...numbers.map((each) => each.split('.')[1]?.length ?? 0));

export const seq: Command = defineWrapper('seq', async (args, runOriginal) => {
  const numbers = args.filter(isNumber);
  const decimals = countDecimals(numbers.slice(0, -1));
  if (decimals === countDecimals(numbers.map((each) => String(Number(each))))) return runOriginal(args);
  if (numbers.length < args.length) throw new Error('options are not supported here with these decimals');
  const result = await runOriginal(args);
  return { ...result, stdout: result.stdout.replace(/.+/g, (line) => Number(line).toFixed(decimals)) };
});
