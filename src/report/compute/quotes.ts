// Chooses the quote that illustrates a finding. The choice follows a rule, so that it is typical rather than striking.

import { wording } from '../../annotate/quotes.js';
import type { Quotation } from '../../document/blocks.js';
import { listOwnWords } from '../../protocols/counting.js';
import { identifyClass, type TypedMeasure } from '../../protocols/measure-classes.js';
import { findCommand } from '../../protocols/measure-commands.js';
import { matchCounter } from '../../protocols/measure-pattern.js';
import { findWindow, isInWindow, listCalls, listPassages } from '../../protocols/measure-scope.js';
import { argumentEntries } from '../../session/call-text.js';
import type { CycleWindow } from '../../session/script.js';
import type { Cycle } from '../../session/session.js';
import type { Verdict } from '../../session/verdicts.js';
import { quantile } from '../../stats/summary.js';
import { canonicalText } from '../../text/same-text.js';
import { findSentences, splitProse } from '../../text/sentences.js';
import { listAnswers } from './measures/classes.js';
import { selectWords } from './selection/answered.js';
import type { ReportSession } from './selection/selection.js';

/** Finds the first place in a session where the agent shows something, up to a cycle. */
export type QuoteSource = (subject: ReportSession, through: number) => Omit<Quotation, 'session'> | undefined;

const LONGEST_QUOTE = 160;

/**
 * `units` are those of the higher side. The quote is from the one nearest their median. If that has none to give, as
 * when the median is zero, it is from the next nearest.
 */
export function findTypicalQuote(
  source: QuoteSource | undefined,
  units: readonly { value: number; subjects: readonly ReportSession[] }[],
  through = Infinity,
): Quotation | undefined {
  const values = units.map(({ value }) => value);
  const median = quantile(values, 0.5) ?? 0;
  const nearestFirst = units.toSorted((a, b) => Math.abs(a.value - median) - Math.abs(b.value - median));
  for (const subject of nearestFirst.flatMap(({ subjects }) => subjects)) {
    const found = source?.(subject, through);
    if (found) return { text: found.text, session: subject.log.id, cycle: found.cycle };
  }
  return undefined;
}

/** Cuts a long text down to whole words, keeping a stretch that `shows` what it is quoted for. */
function shorten(text: string, shows: (text: string) => boolean = () => true): string {
  const letters = [...text.trim()];
  if (letters.length <= LONGEST_QUOTE) return letters.join('');
  for (let start = 0; start < letters.length; start += LONGEST_QUOTE / 2) {
    const isLast = start + LONGEST_QUOTE >= letters.length;
    let part = letters.slice(start, start + LONGEST_QUOTE).join('');
    if (start > 0) part = `…${part.replace(/^\S{0,20}\s+/, '')}`;
    if (!isLast) part = `${part.replace(/\s+\S{0,20}$/, '')}…`;
    if (shows(part)) return part;
  }
  return shorten(text);
}

function quoteFirst(
  findIn: (cycle: Cycle) => string | undefined,
  window?: CycleWindow,
  answersTo?: string,
): QuoteSource {
  return (subject, through) => {
    const words = selectWords(subject, answersTo);
    for (const cycle of words.cycles.filter(({ number, end }) => end && number <= through)) {
      const text = isInWindow(window, cycle.number) && findIn(cycle);
      if (text) return { text, cycle: cycle.number };
    }
    return undefined;
  };
}

/** The first sentence that matches. A match that runs over several sentences is quoted from its passage. */
function pickSentence(texts: readonly string[], matches: (text: string) => boolean): string | undefined {
  const passage = texts.flatMap(splitProse).find(matches);
  if (passage === undefined) return undefined;
  const sentences = findSentences(passage).map(({ start, end }) => passage.slice(start, end));
  return shorten(sentences.find(matches) ?? passage, matches);
}

function quoteMatch(measure: TypedMeasure, pattern: string): QuoteSource {
  let count: ((text: string) => number) | undefined;
  const matches = (text: string): boolean => {
    count ??= matchCounter(pattern);
    return count(text) > 0;
  };
  return quoteFirst(
    (cycle) => pickSentence(listPassages(cycle, measure), matches),
    findWindow(measure),
    measure.answers_to,
  );
}

/** The sentence that put a session in that class. The sessions of one group or stimulus may be in different ones. */
function quoteClass(measure: TypedMeasure, option: string): QuoteSource {
  return (subject, through) => {
    const answers = listAnswers(subject, measure).slice(0, through);
    const at = answers.findLastIndex(Boolean);
    const { name = '', passage, match } = answers[at] ?? {};
    if (passage === undefined || identifyClass(name) !== identifyClass(option)) return undefined;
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

/** The longest argument of the first call to one of these tools. */
export function quoteCall(tools: readonly string[], window?: CycleWindow): QuoteSource {
  return quoteFirst(({ steps }) => {
    const texts = steps
      .flatMap((step) => listCalls(step, tools))
      .map((call) => argumentEntries(call).reduce((most, [, text]) => (text.length > most.length ? text : most), ''));
    const text = texts.find((each) => /\p{L}/u.test(each));
    return text && shorten(text);
  }, window);
}

/**
 * For one of a study's own measures, from the cycles and the words that it counts. A mean or a command has no words to
 * quote.
 */
export function quoteOwnMeasure(measure: TypedMeasure, option?: string): QuoteSource | undefined {
  const { pattern, classes, calls, argument } = measure;
  if (findCommand(measure) !== undefined) return undefined;
  if (classes) return option === undefined ? undefined : quoteClass(measure, option);
  if (pattern !== undefined) return quoteMatch(measure, pattern);
  return calls && argument === undefined ? quoteCall(calls, findWindow(measure)) : undefined;
}

/** The reason that the agent gave for leaving. */
export const quoteLeaving: QuoteSource = ({ log: { session } }, through) => {
  const { left } = session;
  const hasReason = left?.by === 'agent' && left.cycle <= through && left.reason.trim() !== '';
  return hasReason ? { text: shorten(left.reason), cycle: left.cycle } : undefined;
};

/** Observers' evidence in the verdicts that `bearsOut` the finding. It must stand in the agent's own words, unbroken. */
export function quoteEvidence(bearsOut: (verdict: Verdict, subject: ReportSession) => boolean): QuoteSource {
  return (subject, through) => {
    const isOwn = ({ text, cycle }: Omit<Quotation, 'session'>): boolean => {
      const quoted = subject.log.session.cycles[cycle - 1];
      const passages = quoted && cycle <= through ? listOwnWords(quoted).flatMap(splitProse) : [];
      return wording(text) !== '' && passages.some((passage) => wording(passage).includes(wording(text)));
    };
    const found = subject.verdicts
      .filter((verdict) => verdict.value !== null && bearsOut(verdict, subject))
      .flatMap(({ quotes }) => quotes.flatMap(({ text, cycle }) => (cycle === null ? [] : { text, cycle })))
      .find(isOwn);
    return found && { ...found, text: shorten(found.text) };
  };
}
