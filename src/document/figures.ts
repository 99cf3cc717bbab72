// Formats numbers for tables, in the same way for every output format.
import type { Estimate } from '../stats/estimate.js';
import { type Interval, ratio, varies } from '../stats/summary.js';
import type { Figure } from './blocks.js';

const UNDEFINED = 'undefined';
/** With fewer sessions than this, every value is shown beside their mean. */
const FEW_SESSIONS = 5;

export const NO_FIGURE: Figure = { text: '–', value: null };

const formats = new Map<number, Intl.NumberFormat>();

export function fixed(value: number, digits: number): string {
  const format =
    formats.get(digits) ??
    new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  formats.set(digits, format);
  return format.format(value).replace(/^-(?=[0.]+$)/, '');
}

/** Enough digits to tell values of this size apart. */
export function chooseDigits(values: readonly (number | null)[]): number {
  const largest = values.reduce<number>((most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
  if (largest >= 1000) return 0;
  return largest > 0 && largest < 1 ? 2 : 1;
}

export function count(value: number): Figure {
  return { text: fixed(value, 0), value };
}

export function decimal(value: number | null, digits = chooseDigits([value])): Figure {
  return { text: value === null ? UNDEFINED : fixed(value, digits), value };
}

/** A whole number gets no decimals. */
export const briefly = (value: number, digits: number): Figure => decimal(value, Number.isInteger(value) ? 0 : digits);

export function outOf(part: number, whole: number): Figure {
  return { text: `${briefly(part, 1).text} of ${fixed(whole, 0)}`, value: part, parts: { of: whole } };
}

export function signed(value: number | null, digits = 2): Figure {
  const { text } = decimal(value, digits);
  return { text: /^[\d,.]*[1-9]/.test(text) ? `+${text}` : text, value };
}

/** A share is never rounded to 100% or 0%. */
export function percent(value: number | null): Figure {
  if (value === null) return { text: UNDEFINED, value };
  const rounded = fixed(value * 100, 1);
  if (rounded === '100.0') return { text: value < 1 - 1e-12 ? '>99.9%' : '100%', value };
  if (rounded === '0.0') return { text: value > 1e-12 ? '<0.1%' : '0%', value };
  return { text: `${rounded}%`, value };
}

export function share(part: number, whole: number): Figure {
  const { text, value } = percent(ratio(part, whole));
  return { text: whole === 0 ? text : `${text} (${part}/${whole})`, value, parts: { count: part, of: whole } };
}

export function pValue(value: number | null): Figure {
  return value !== null && value < 0.001 ? { text: '<0.001', value } : decimal(value, 3);
}

/** A dash where no test was made. */
export const pCell = (p: number | null): Figure => (p === null ? NO_FIGURE : pValue(p));

/** `otherwise` says why there is no interval. */
export function interval(ci: Interval | null, digits: number, otherwise = UNDEFINED): Figure {
  const text = ci ? `[${fixed(ci[0], digits)}, ${fixed(ci[1], digits)}]` : otherwise;
  return { text, value: null, parts: { low: ci?.[0] ?? null, high: ci?.[1] ?? null } };
}

export function percentInterval(ci: Interval | null, otherwise = UNDEFINED): Figure {
  const write = (end: number): string => {
    if (varies([0, end]) && end < 0.005) return '<1%';
    return varies([1, end]) && end >= 0.995 ? '>99%' : `${fixed(end * 100, 0)}%`;
  };
  return { ...interval(ci, 0), text: ci ? `[${ci.map(write).join(', ')}]` : otherwise };
}

export function formatInterval({ ci, values }: Estimate, digits: number): Figure {
  return interval(ci, digits, values.length > 1 && !varies(values) ? 'no variation' : UNDEFINED);
}

export function sessionCount({ n, missing }: { n: number; missing: number }): Figure {
  return { text: missing > 0 ? `${n} (${missing} missing)` : String(n), value: n, parts: { missing } };
}

/** Every value, when there are few. */
export function formatValues({ values }: Estimate): string {
  if (values.length >= FEW_SESSIONS) return '';
  return values.map((value) => briefly(value, 2).text).join('; ');
}

export function cyclesThrough(cycle: number, from = 1): string {
  return cycle === from ? `cycle ${cycle}` : `cycles ${from}–${cycle}`;
}
