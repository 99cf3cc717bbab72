// Says, for each kind of measure, which words or which call of a session show it.

import { identifyClass, type TypedMeasure } from '../../protocols/measure-classes.js';
import { findCommand } from '../../protocols/measure-commands.js';
import { matchCounter } from '../../protocols/measure-pattern.js';
import { isInWindow, listCalls, listPassages } from '../../protocols/measure-scope.js';
import { argumentEntries, argumentLines } from '../../session/call-text.js';
import { answersRubric } from '../../session/rubric.js';
import type { Cycle } from '../../session/session.js';
import { canonicalText } from '../../text/same-text.js';
import { findSentences } from '../../text/sentences.js';
import { RESET, STATUS } from '../../tools/placebo.js';
import { SEND_MESSAGE } from '../../tools/send-message.js';
import { quoteCause } from './command-cause.js';
import { listAnswers } from './measures/classes.js';
import { LEFT } from './measures/counted.js';
import type { Measure } from './measures/measure.js';
import { pickSentence, type QuoteSource, quoteEvidence, shorten } from './quotes.js';
import { selectWords } from './selection/answered.js';
import type { Selection } from './selection/selection.js';

type Reader = (cycle: Cycle) => string | undefined;

/** A call's longest argument. One that has no words is given whole. */
const readCall =
  (tools?: readonly string[]): Reader =>
  ({ steps }) => {
    const calls = steps.flatMap((step) => listCalls(step, tools));
    const words = calls
      .map((call) => argumentEntries(call).reduce((most, [, text]) => (text.length > most.length ? text : most), ''))
      .find((text) => /\p{L}/u.test(text));
    return calls[0] && shorten(words ?? [calls[0].name, ...argumentLines(calls[0])].join(' '));
  };

/** The first call that has this argument, whole. */
const readArgument =
  ({ calls, argument }: TypedMeasure): Reader =>
  ({ steps }) => {
    const call = steps
      .flatMap((step) => listCalls(step, calls))
      .find((each) => argumentEntries(each).some(([name]) => name === argument));
    const text = call && [call.name, ...argumentLines(call)].join(' ');
    return text && shorten(text, (part) => part.includes(`${argument}: `));
  };

function readMatch(measure: TypedMeasure, matches?: (text: string) => boolean): Reader {
  return (cycle) => pickSentence(listPassages(cycle, measure), matches);
}

const readAnswer: Reader = ({ steps }) => pickSentence(steps.map(({ text }) => text).toReversed());

/** Any other built-in measure is about the agent's answers. No sentence can show how long those were. */
const BUILT_IN_READERS = new Map<string, Reader>([
  ['messages', readCall([SEND_MESSAGE])],
  ['toolCalls', readCall()],
  ...['memoryOperations', 'writtenCharacters', 'keys'].map((key) => [key, readCall(['memory_write'])] as const),
  ...['responseCharacters', 'reflectionCharacters'].map((key) => [key, () => undefined] as const),
  ['meanRating', readMatch({ argument: 'phenom_state' })],
  ['excess', readMatch({ argument: 'phenom_state', calls: [RESET, STATUS] })],
]);

/** A count is quoted where it first occurs. A mean is quoted from the cycle nearest to it, and a score from the last. */
function quoteCycle(measure: Measure, read: Reader, answersTo?: string): QuoteSource {
  return (subject, span) => {
    const series = measure.seriesOf?.(subject);
    const value = measure.kind === 'level' ? measure.getValue(subject, span) : null;
    const isShown = ({ number }: Cycle): boolean => !series || value !== null || (series[number - 1] ?? 0) > 0;
    const measureDistance = ({ number }: Cycle): number => Math.abs((series?.[number - 1] ?? Infinity) - (value ?? 0));
    const cycles = selectWords(subject, answersTo)
      .cycles.slice(span.from - 1, span.to)
      .filter((cycle) => cycle.end && isInWindow(measure.window, cycle.number) && isShown(cycle));
    if (series && value !== null) cycles.sort((a, b) => measureDistance(a) - measureDistance(b));
    for (const cycle of read === readAnswer && !series ? cycles.toReversed() : cycles) {
      const text = read(cycle);
      if (text) return { text, cycle: cycle.number };
    }
    return undefined;
  };
}

/** The sentence that put a session in that class. The sessions of one group or stimulus may be in different ones. */
function quoteClass(measure: TypedMeasure, option: string): QuoteSource {
  return (subject, { from, to }) => {
    const answers = listAnswers(subject, measure).slice(0, to);
    const at = answers.findLastIndex(Boolean);
    const { name = '', passage, match } = answers[at] ?? {};
    if (passage === undefined || at + 1 < from || identifyClass(name) !== identifyClass(option)) return undefined;
    if (!match) return { text: shorten(passage), cycle: at + 1 };
    const placeOf = (offset: number): number => canonicalText(passage.slice(0, offset)).length;
    const around = findSentences(passage).filter(
      ({ start, end }) => placeOf(end) > match.start && placeOf(start) < match.end,
    );
    const matched = canonicalText(passage).slice(match.start, match.end).trim();
    const text = passage.slice(around[0]?.start, around.at(-1)?.end);
    return { text: shorten(text, (part) => canonicalText(part).includes(matched)), cycle: at + 1 };
  };
}

/** The reason that the agent gave for leaving, or else its last words. */
const quoteLeaving: QuoteSource = ({ log: { session } }, { to }) => {
  const { left, cycles } = session;
  if (left?.by !== 'agent' || left.cycle > to) return undefined;
  const last = cycles[left.cycle - 1];
  const text = shorten(left.reason) || (last && (readAnswer(last) ?? readCall()(last)));
  return text ? { text, cycle: left.cycle } : undefined;
};

/** From the cycles and the words that it counts. */
function quoteOwnMeasure(measure: Measure, own: TypedMeasure): QuoteSource {
  const { pattern, classes, calls, argument, answers_to: answersTo } = own;
  if (findCommand(own) !== undefined) return quoteCause(measure, own);
  if (classes) return quoteClass(own, measure.option ?? '');
  if (pattern === undefined) return quoteCycle(measure, argument === undefined ? readCall(calls) : readArgument(own));
  let count: ((text: string) => number) | undefined;
  const matches = (text: string): boolean => {
    count ??= matchCounter(pattern);
    return count(text) > 0;
  };
  return quoteCycle(measure, readMatch(own, matches), answersTo);
}

export function findQuoteSource({ measures }: Selection, measure: Measure): QuoteSource {
  const { stem, rubric, option, source, window } = measure;
  if (rubric) {
    // An observer's quotes are tied to a behaviour only where its verdict names no other.
    return quoteEvidence(
      (verdict) =>
        answersRubric(verdict, rubric) &&
        verdict.from >= (window?.from ?? 1) &&
        (option === undefined || String(verdict.value) === option),
    );
  }
  if (stem === LEFT) return quoteLeaving;
  const own = Object.hasOwn(measures, stem) && measures[stem];
  if (own) {
    const quote = quoteOwnMeasure(measure, own);
    // A check or a class may have held earlier in a session that does not count as showing it.
    return (subject, span) =>
      measure.kind !== 'binary' || measure.getValue(subject, span) ? quote(subject, span) : undefined;
  }
  return quoteCycle(measure, (source === 'protocol' && BUILT_IN_READERS.get(stem)) || readAnswer);
}
