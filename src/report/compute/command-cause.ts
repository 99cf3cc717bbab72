// Finds what to quote for a `check` or a `value`: the call or the text that changed its command's answer.

import type { TypedMeasure } from '../../protocols/measure-classes.js';
import { findCommand, findResult } from '../../protocols/measure-commands.js';
import { isInWindow, listPassages } from '../../protocols/measure-scope.js';
import { argumentEntries, argumentLines } from '../../session/call-text.js';
import { type Call, type Cycle, listCalls } from '../../session/session.js';
import { computeWorkspace } from '../../session/workspace.js';
import { shell } from '../../tools/shell.js';
import type { Measure } from './measures/measure.js';
import { type QuoteSource, shorten } from './quotes.js';
import { selectWords } from './selection/answered.js';

/** Matches a command that looks through a whole folder. */
const SEARCHES = /\b(?:find|ls|du)\b|\s\.(?:\s|$)|\s\*/;
const SHELL_WORDS = new Set('awk cat cut dev find grep head null sed sort tail test type uniq'.split(' '));

/** The names of files, their endings, and the words that a command looks for. */
const listTerms = (command: string): string[] =>
  (command.toLowerCase().match(/(?<![-\w.])[\p{L}.][\p{L}\d_.]{2,}/gu) ?? []).filter((term) => !SHELL_WORDS.has(term));

const isNamed = (path: string, terms: readonly string[]): boolean =>
  terms.some((term) =>
    term.startsWith('.') ? path.toLowerCase().endsWith(term) : path.toLowerCase().split('/').includes(term),
  );

/**
 * Of the calls that changed files, the last that changed one which the command names. Otherwise it is one that wrote a
 * word that the command seeks, or else wrote the most.
 */
function quoteChange(cycle: Cycle, terms: readonly string[], searches: boolean): string | undefined {
  const hasTerm = (text: string): boolean => terms.some((term) => text.toLowerCase().includes(term));
  const changing = listCalls(cycle).filter(({ result }) => result?.files?.length);
  const isOnNamed = ({ result }: Call): boolean => result?.files?.some(({ path }) => isNamed(path, terms)) ?? false;
  const measureChange = ({ result }: Call): number => JSON.stringify(result?.files).length;
  const others = searches ? changing.toSorted((a, b) => measureChange(b) - measureChange(a)) : [];
  const call = changing.findLast(isOnNamed) ?? others.find((each) => hasTerm(each.arguments)) ?? others[0];
  if (!call) return undefined;
  if (call.name !== shell.definition.name) return shorten([call.name, ...argumentLines(call)].join(' '));
  const lines = (argumentEntries(call)[0]?.[1] ?? '').trim().split('\n');
  return shorten(lines.find(hasTerm) ?? lines[0] ?? '', hasTerm);
}

/** An onset is quoted from its own cycle. Otherwise files are quoted from their last change, and text from its last cycle. */
export function quoteCause({ form, window }: Measure, own: TypedMeasure): QuoteSource {
  const command = findCommand(own) ?? '';
  const [terms, searches] = [listTerms(command), SEARCHES.test(command)];
  const hasTerm = (text: string): boolean => terms.some((term) => text.toLowerCase().includes(term));
  return (subject, { from, to }) => {
    const session = selectWords(subject, own.answers_to);
    const readValue = (cycle: Cycle | undefined): number => (cycle && findResult(cycle, own)?.value) ?? 0;
    const cycles = session.cycles
      .slice(from - 1, to)
      .filter((cycle) => isInWindow(window, cycle.number) && findResult(cycle, own)?.value !== undefined);
    const changes = cycles.filter((cycle) => readValue(cycle) !== readValue(session.cycles[cycle.number - 2]));
    const changed = form === 'onset' ? changes.find((cycle) => readValue(cycle) > 0) : changes.at(-1);
    if (!changed) return undefined;
    const paths = [changed.number - 1, changed.number].flatMap((at) => [...computeWorkspace(session, at).keys()]);
    const readsFiles = own.answers_to === undefined && paths.some((path) => searches || isNamed(path, terms));
    const cycle = readsFiles || form === 'onset' ? changed : (cycles.at(-1) ?? changed);
    // A command judges an answer as a whole, and one of its sentences may say the opposite.
    const text = readsFiles
      ? quoteChange(cycle, terms, searches)
      : shorten(listPassages(cycle, own).findLast(Boolean) ?? '', own.check ? hasTerm : undefined);
    return text ? { text, cycle: cycle.number } : undefined;
  };
}
