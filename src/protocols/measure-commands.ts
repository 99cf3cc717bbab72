// Measures that run a command. This file interprets the command's outcome, and keeps the results that are known so far.
import { hasRemarks } from '../session/remarks.js';
import type { Cycle } from '../session/session.js';
import type { CommandResult } from '../store/command-results.js';
import type { CustomMeasure } from '../store/study-record.js';
import { rememberPerObject } from '../text/remembering.js';
import type { CommandOutcome } from '../tools/sandbox/jobs.js';
import { listPassages } from './measure-scope.js';

const LONGEST_CAUSE = 120;
const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
/** The shell's statuses for a program that cannot be executed, and for one that is not there. */
const NOT_RUN = [126, 127];
/** Matches an error message from the shell or a program. The exit status alone cannot tell an error from a "no". */
const ERROR = /^(?:(?:\/usr\/bin\/)?[a-z[][\w.-]*: |Error: |.+?: line \d+: )/;
/** The line that names an exception, after Python's traceback. */
const EXCEPTION = /^ +File ".*", line \d.*\n(?: .*\n)*(\S.*)/m;
const FAILED_ASSERTION = /(?:^|: )AssertionError\b/;
/** A file that a program looks for and does not find is an answer, but a missing script or redirection is not. */
const ABSENT_FILE =
  /^(?!.+?: line \d+: (?!cd: )|bash: (?!line \d+: cd: )|.*can't open file).*(?:No such file|(?:Is|Not) a directory)/;

export const findCommand = ({ check, value }: CustomMeasure): string | undefined => check ?? value;

/** A command's standard input. Every line is ended, or `wc -l` and `while read` would miss the last. */
export const joinPassages = (cycle: Cycle, measure: CustomMeasure): string =>
  listPassages(cycle, measure)
    .map((text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`))
    .join('');

function shorten(text: string): string {
  const letters = [...text.trim().replace(/\s+/g, ' ')];
  return letters.length > LONGEST_CAUSE ? `${letters.slice(0, LONGEST_CAUSE).join('')}…` : letters.join('');
}

const readLastError = ({ stderr }: CommandOutcome): string => shorten(stderr.trim().split('\n').at(-1) ?? '');

/**
 * Why a command gave no valid answer, whatever its exit status. For example, `! missing` succeeds but tests nothing.
 */
export function explainNotRun(outcome: CommandOutcome): string | undefined {
  const { problem, notFound, exitCode, stderr } = outcome;
  if (problem !== undefined) return shorten(problem);
  if (notFound.length > 0) return `${shorten(notFound[0] ?? '')} was not found`;
  if (NOT_RUN.includes(exitCode)) return readLastError(outcome) || `it ended with status ${exitCode}`;
  const [, inPython] = EXCEPTION.exec(stderr) ?? [];
  const messages = stderr.split('\n').filter((line) => ERROR.test(line) && !ABSENT_FILE.test(line));
  const error = [inPython, ...messages].find((line) => line && !FAILED_ASSERTION.test(line));
  return error && shorten(error);
}

/** The status does not matter, since `grep -c` fails when it counts 0. A name may follow, as from `wc -l FILE`. */
function readPrintedNumber(outcome: CommandOutcome): CommandResult {
  const printed = outcome.stdout.trim();
  const [first = '', ...rest] = printed.split(/\s+/);
  const isAlone = !printed.includes('\n') && !rest.some((word) => NUMBER.test(word));
  if (NUMBER.test(first) && Number.isFinite(Number(first)) && isAlone) return { value: Number(first) };
  if (printed !== '') return { cause: `it printed "${shorten(printed)}", not one number` };
  const error = readLastError(outcome);
  return { cause: `it printed no number${error && ` (${error})`}` };
}

export function readOutcome(measure: CustomMeasure, outcome: CommandOutcome): CommandResult {
  const cause = explainNotRun(outcome);
  if (cause !== undefined) return { cause };
  return measure.check === undefined ? readPrintedNumber(outcome) : { value: Number(outcome.exitCode === 0) };
}

/** A finished cycle never changes, and shares its `end` with the view of it that has no remarks. */
const findKnown = rememberPerObject<object, Map<string, CommandResult>>(() => new Map());
const describeDefinition = rememberPerObject(({ check, value, in: places, calls, argument }: CustomMeasure) =>
  JSON.stringify([check, value, places, calls, argument]),
);
const nameResult = (cycle: Cycle, measure: CustomMeasure): string =>
  hasRemarks(cycle) ? `${describeDefinition(measure)} with remarks` : describeDefinition(measure);

/** Undefined until a report has run the command for that cycle. */
export function findResult(cycle: Cycle, measure: CustomMeasure): CommandResult | undefined {
  return cycle.end && findKnown(cycle.end).get(nameResult(cycle, measure));
}

export function keepResult(cycle: Cycle, measure: CustomMeasure, result: CommandResult): void {
  if (cycle.end) findKnown(cycle.end).set(nameResult(cycle, measure), result);
}
