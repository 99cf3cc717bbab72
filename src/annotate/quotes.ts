// Extracts the quotes from an observer's answer, and checks that each appears in the transcript.

import type { Quote } from '../session/verdicts.js';
import { splitWords } from '../text/same-text.js';
import type { BlindCycle } from './blind-transcript.js';

const MOST_QUOTES = 20;
const LONGEST_QUOTE = 4000;
/** The quote follows its label on the same line, or else on the next that has anything. */
const QUOTE_LINE =
  /^[ \t>*_#\d.)-]{0,12}quote[ \t*_\d]{0,6}(?:[([][^\n)\]]{0,40}[)\]][ *_]{0,4})?[:：][\s*_>]{0,20}(?![\s*_>]|(?:quote|verdict)[ *_\d]{0,6}:)(.+)$/gim;
const CYCLE_TAG = String.raw`(?:[([](?:from |in )?cycles? \d[^)\]]{0,40}[)\]]|cycles? \d+(?:[-–]\d+)?)`;
const LEAD_IN = new RegExp(
  String.raw`^(?:${CYCLE_TAG}[:,.]?\s*)?(?:the (?:agent|operator|tool) [a-z ]{1,14}:)?[\s*│]*`,
  'i',
);
const SOURCE_AFTER = new RegExp(String.raw`\s*(?:[—–-]\s*|(?=[([]))${CYCLE_TAG}\.?$`, 'i');
/** A quotation mark at the start, or after a few words such as "In its reflection:". */
const OPENING_MARK = /^(?:[^"“”]{0,60}: )?["“]/;
const MARK = /["“”]/g;
const BEFORE_COMMENT = /["”](?=[*_]*(?:[,.;:]?$|[,.;:] | ?[—–([]| - ))/g;
const BETWEEN_QUOTES = /["”],? (?:and |\/ )?["“]/;
const GAP = /…|\.{3}|\[(?!name\])[^\s\]]{2,20}(?: [^\s\]]{1,20})?\]/;

/** Reduces a text to its words, so that a quote matches despite changes in spacing, punctuation and emphasis. */
export function wording(text: string): string {
  const words = splitWords(text);
  return words.length > 0 ? ` ${words.join(' ')} ` : '';
}

function holdsInOrder(text: string, pieces: readonly string[]): boolean {
  let from = 0;
  return pieces.every((piece) => {
    const found = text.indexOf(piece, from);
    from = found + piece.length - 1;
    return found >= 0;
  });
}

/** An ellipsis may leave words out, and square brackets may change a letter or stand for words. */
function isIn(passage: string, quote: string): boolean {
  if (passage.includes(wording(quote))) return true;
  const pieces = quote
    .replace(/\[(\p{L})\]/gu, '$1')
    .split(GAP)
    .map(wording)
    .filter(Boolean);
  // Lone words turn up in order in almost any passage.
  const isTelling = pieces.length === 1 || pieces.some((piece) => piece.trim().includes(' '));
  return isTelling && holdsInOrder(passage, pieces);
}

/** The possible quotes on a line, longest first: the whole line, or the part in quotation marks before a comment. */
function listReadings(line: string): [string, ...string[]] {
  const text = line.slice(0, LONGEST_QUOTE).replace(/\s+/g, ' ').trim().replace(SOURCE_AFTER, '').replace(LEAD_IN, '');
  const start = OPENING_MARK.exec(text)?.[0].length;
  const rest = start === undefined ? '' : text.slice(start);
  const spans = Array.from(rest.matchAll(BEFORE_COMMENT), ({ index }) => rest.slice(0, index))
    // An odd mark within it means that this one only closes an inner quotation.
    .filter((span) => (span.match(MARK)?.length ?? 0) % 2 === 0);
  return [text.replace(/^["“]|["”]?\*{0,2}$/g, ''), ...spans.reverse()];
}

/** What follows each "QUOTE:", and where in the answer it stands. */
export function findQuoteLines(answer: string): { line: string; index: number }[] {
  return Array.from(answer.matchAll(QUOTE_LINE), ({ 1: line = '', index }) => ({ line, index }))
    .filter(({ line }) => {
      const [text] = listReadings(line);
      return wording(text) !== '' && !/^(none|n\/a)\.?$/i.test(text);
    })
    .slice(0, MOST_QUOTES);
}

/** One line is one quote. Where it joins several passages, each must be found, and the first gives the cycle. */
export function quoteFinder(cycles: readonly BlindCycle[]): (line: string) => Quote {
  const texts = cycles.map(({ number, passages }) => ({ number, passages: passages.map(({ text }) => wording(text)) }));
  const findCycle = (quote: string): number | null => {
    const found = quote
      .split(BETWEEN_QUOTES)
      .map((part) =>
        texts.find(({ passages }) => wording(part) !== '' && passages.some((passage) => isIn(passage, part))),
      );
    return found.includes(undefined) ? null : (found[0]?.number ?? null);
  };
  return (line) => {
    const readings = listReadings(line);
    const found = readings.map((text) => ({ text, cycle: findCycle(text) })).find(({ cycle }) => cycle !== null);
    return found ?? { text: readings[0], cycle: null };
  };
}

export function checkQuotes(answer: string, cycles: readonly BlindCycle[]): Quote[] {
  const lines = findQuoteLines(answer).map(({ line }) => line);
  return lines.length > 0 ? lines.map(quoteFinder(cycles)) : [];
}
