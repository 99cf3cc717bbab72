// just-bash's `date` prints a field with a flag or a width, such as `%-d` or `%3N`, as it was written.
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { defineWithOutput, runBorrowed } from './run.js';

/** Each field goes between two marks that `date` copies, with its flag in front. */
const MARKED = /\uf000([-_^]|\d)(.*?)\uf000/g;

function applyFlag(_: string, flag: string, field: string): string {
  if (flag === '^') return field.toUpperCase();
  if (/\d/.test(flag)) return field.slice(0, Number(flag));
  const short = field.replace(/^[0 ]+(?=.)/, '');
  return flag === '_' ? short.padStart(field.length) : short;
}

/** just-bash takes 30 February for a day in March. */
function isPastEndOfMonth(text: string): boolean {
  const day = `${text.replace(/T?\d\d?:\d\d\S*( [-+]\d{4})?|UTC|GMT/g, '')} UTC`;
  const [written, middle] = [day, day.replace(/\b(29|30|31)\b/, '15')].map((each) => new Date(each).getUTCMonth());
  return Number(written) > Number(middle);
}

export const date: Program = defineWithOutput(async (process, args) => {
  const given = /(?:^|\n)(?:-d|--date)[\n=]?(.*)/.exec(args.join('\n'))?.[1];
  if (given && isPastEndOfMonth(given)) throw new UsageError(`invalid date '${given}'`);
  const mark = (format: string): string =>
    format.replace(/%%|%([-_^]|\d(?=N))(\w)/g, (all, flag, letter) => (flag ? `\uf000${flag}%${letter}\uf000` : all));
  const result = await runBorrowed(process, ['date', ...args.map((arg) => (arg.startsWith('+') ? mark(arg) : arg))]);
  return { ...result, stdout: Buffer.from(String(result.stdout).replace(MARKED, applyFlag)) };
});
