// Writes the figures, lists and quotations in a report's sentences.
import { SIGNIFICANT } from '../stats/holm.js';
import type { Interval } from '../stats/summary.js';
import { plural } from '../text/format.js';
import { fixed, pValue } from './figures.js';

type Writer = (value: number) => string;

export const writeShare: Writer = (value) => `${fixed(100 * value, 0)}%`;

/** For Cliff's delta and for agreement, with a true minus sign. */
export const writeCoefficient: Writer = (value) => fixed(value, 2).replace('-', '−');

/** Writes values with the digits that figures of these sizes need. */
export function chooseWriter(sizes: readonly (number | null)[]): Writer {
  const largest = Math.max(...sizes.map((size) => Math.abs(size ?? 0)));
  const digits =
    largest >= 100 ? 0 : largest >= 2 || largest < 1e-9 ? 1 : Math.max(2, 1 - Math.floor(Math.log10(largest)));
  return (value) => fixed(value, digits);
}

/** It follows its estimate, and is empty where there is no interval. */
export function describeInterval(ci: Interval | null, write: Writer, hint = ''): string {
  return ci ? ` (95% CI ${ci.map(write).join(' to ')}${hint})` : '';
}

export function pText(p: number, name = 'p'): string {
  return `${name} ${pValue(p).text.replace(/^(<?)/, (less) => `${less || '='} `)}`;
}

/** Such as "a, b and c". */
export const joinList = (items: Iterable<string>): string => new Intl.ListFormat('en-GB').format(items);

export const LONGEST_QUOTE = 160;

/** "3 runs", or "2 to 3 runs". */
export function formatRange(values: readonly number[], noun: string): string {
  const [fewest, most] = [Math.min(...values), Math.max(0, ...values)];
  return `${fewest < most ? `${fewest} to ` : ''}${plural(most, noun)}`;
}

/** Puts a text on one line, and cuts it to `most` characters. */
export function shortenLine(text: string, most: number): string {
  const letters = [...text.replace(/\s+/g, ' ').trim()];
  return letters.length > most ? `${letters.slice(0, most).join('')}…` : letters.join('');
}

export const isClear = (p: number | null): p is number => p !== null && p < SIGNIFICANT;

/** Rises from 0 to 1 as p falls. It orders claims that have the same `WEIGHT`. */
export const computeStrength = (p: number | null): number =>
  p === null ? 0 : 1 - 1 / (1 - Math.log10(Math.max(p, 1e-300)));
