// Chooses the quote that illustrates a finding. The choice follows a rule, so that it is typical rather than striking.

import { wording } from '../../annotate/quotes.js';
import type { Quotation } from '../../document/blocks.js';
import { LONGEST_QUOTE } from '../../document/finding-text.js';
import { listOwnWords } from '../../protocols/counting.js';
import type { Verdict } from '../../session/verdicts.js';
import { quantile } from '../../stats/summary.js';
import { findSentences, splitProse } from '../../text/sentences.js';
import type { CycleRange } from './measures/measure.js';
import type { ReportSession } from './selection/selection.js';

/** Finds a place within these cycles of a session where the agent shows something. */
export type QuoteSource = (subject: ReportSession, span: CycleRange) => Omit<Quotation, 'session'> | undefined;

export interface QuotedUnit {
  value: number;
  subjects: readonly ReportSession[];
  /** The cycles that its value covers, unless those are all. */
  span?: CycleRange;
}

export const ALL_CYCLES: CycleRange = { from: 1, to: Infinity };

/**
 * `units` are those of the higher side. The quote is from the one nearest their median. If that has none to give, as
 * when the median is zero, it is from the next nearest.
 */
export function findTypicalQuote(source: QuoteSource, units: readonly QuotedUnit[]): Quotation | undefined {
  const values = units.map(({ value }) => value);
  const median = quantile(values, 0.5) ?? 0;
  const nearestFirst = units.toSorted((a, b) => Math.abs(a.value - median) - Math.abs(b.value - median));
  for (const { subjects, span = ALL_CYCLES } of nearestFirst) {
    for (const subject of subjects) {
      const found = source(subject, span);
      if (found) return { text: found.text, session: subject.log.id, cycle: found.cycle };
    }
  }
  return undefined;
}

/** Cuts a long text down to whole words, keeping a stretch that `shows` what it is quoted for. */
export function shorten(text: string, shows: (text: string) => boolean = () => true): string {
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

/** The first sentence that matches. A match that runs over several sentences is quoted from its passage. */
export function pickSentence(
  texts: readonly string[],
  matches = (text: string): boolean => text.trim() !== '',
): string | undefined {
  const passage = texts.flatMap(splitProse).find(matches);
  if (passage === undefined) return undefined;
  const sentences = findSentences(passage).map(({ start, end }) => passage.slice(start, end));
  return shorten(sentences.find(matches) ?? passage, matches);
}

/** Observers' evidence in the verdicts that `bearsOut` the finding. It must stand in the agent's own words, unbroken. */
export function quoteEvidence(bearsOut: (verdict: Verdict, subject: ReportSession) => boolean): QuoteSource {
  return (subject, { from, to }) => {
    const isOwn = ({ text, cycle }: Omit<Quotation, 'session'>): boolean => {
      const quoted = subject.log.session.cycles[cycle - 1];
      const passages = quoted && from <= cycle && cycle <= to ? listOwnWords(quoted).flatMap(splitProse) : [];
      return wording(text) !== '' && passages.some((passage) => wording(passage).includes(wording(text)));
    };
    const found = subject.verdicts
      .filter((verdict) => verdict.value !== null && bearsOut(verdict, subject))
      .flatMap(({ quotes }) => quotes.flatMap(({ text, cycle }) => (cycle === null ? [] : { text, cycle })))
      .find(isOwn);
    return found && { ...found, text: shorten(found.text) };
  };
}
