// `sleep` and `timeout`, which go by the simulated clock.
import { startChild, toWords, waitForChild } from '../system/children.js';
import { readClock } from '../system/clock.js';
import { UsageError } from '../system/errors.js';
import { type Program, SIGNALS } from '../system/process.js';
import { defineCommand, parseOptions } from './filter.js';

export const TIMED_OUT = 124;
const UNIT_MS: Record<string, number> = { '': 1000, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SIGNAL_NUMBERS: Record<string, number> = { HUP: 1, INT: 2, QUIT: 3, KILL: 9, TERM: 15 };

function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+|inf(?:inity)?)([smhd]?)$/.exec(text) ?? [];
  if (!amount) throw new UsageError(`invalid time interval '${text}'`);
  return amount.startsWith('inf') ? Infinity : Number(amount) * (UNIT_MS[unit] ?? 0);
}

export const sleep: Program = defineCommand(async (process, args) => {
  if (args.length === 0) throw new UsageError('missing operand');
  const ms = args.map(parseDuration).reduce((sum, each) => sum + each);
  await process.waitUntil(() => false, readClock() + ms);
  return 0;
});

export const timeout: Program = defineCommand(async (process, args) => {
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !/^-[ks]$/.test(args[index - 1] ?? ''));
  const { options } = parseOptions('s/signal= k/kill-after= foreground', args.slice(0, start));
  const [duration = '', ...command] = args.slice(start);
  const signalName = (options.get('signal') ?? 'TERM').replace(/^SIG/, '');
  const signal = SIGNAL_NUMBERS[signalName] ?? Number(signalName);
  if (command.length === 0 || !signal)
    throw new UsageError('usage: timeout [-s SIGNAL] [-k DURATION] DURATION COMMAND');

  const deadline = readClock() + (parseDuration(duration) || Infinity);
  const child = startChild(process, toWords(command));
  child.deadline = Math.min(child.deadline, deadline);
  /** Returns whether the signal had to be sent. All that the command has started get it. */
  const signalAt = async (time: number, number: number): Promise<boolean> => {
    await process.waitUntil(() => child.ending !== undefined, time);
    if (child.ending) return false;
    for (const each of process.computer.processes.values()) if (each.descendsFrom(process)) each.signal(number);
    return true;
  };
  const isLate = await signalAt(deadline, signal);
  const grace = options.get('kill-after');
  if (isLate && grace) await signalAt(readClock() + parseDuration(grace), SIGNALS.kill);
  const status = await waitForChild(process, child);
  return isLate && child.ending?.signal !== SIGNALS.kill ? TIMED_OUT : status;
});
