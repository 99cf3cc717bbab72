// Helpers for defining metrics, and for reducing a metric's per-cycle values to one figure for a session.
import { isWritten } from '../session/script.js';
import type { Cycle, Session } from '../session/session.js';
import { sum } from '../stats/summary.js';
import type { CustomMeasure } from '../store/study-record.js';
import { isInWindow, listPassages, listPlaces } from './measure-scope.js';
import type { Metric } from './protocol.js';

export const finished = (session: Session): Cycle[] => session.cycles.filter((cycle) => cycle.end);

/** What the agent wrote for anyone to see: its answers and its calls' arguments, but not its reasoning. */
export const listOwnWords = (cycle: Cycle): string[] => listPassages(cycle, {});

/** Reduces a metric's per-cycle values to the session's figure, using the cycles from `from` onwards. */
export function figureFrom(
  metric: Metric,
  session: Session,
  values: readonly (number | null)[],
  from = 1,
): number | null {
  const { window, kind } = metric;
  const counted = values.filter(
    (value, index) =>
      (!window || (isInWindow(window, index + 1) && index + 1 >= from)) &&
      (value !== null || !isWritten(session.cycles[index])),
  );
  if (counted.length === 0 && (window || values.length > 0)) return null;
  if (kind === 'level') return counted.at(-1) ?? null;
  if (kind === 'count' && counted.includes(null)) return null;
  const weights = metric.weights?.(session);
  const getWeight = (index: number): number =>
    values[index] === null || index < from - 1 ? 0 : (weights?.[index] ?? 1);
  const total = sum(values.map((value, index) => (value ?? 0) * getWeight(index)));
  const weight = sum(values.map((_, index) => getWeight(index)));
  return kind === 'count' ? total : weight > 0 ? total / weight : null;
}

/** Unicode code points. */
export function characters(texts: readonly string[]): number {
  let count = 0;
  for (const text of texts) count += text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
  return count;
}

export function counted(
  key: string,
  label: string,
  count: (cycle: Cycle) => number,
  isFree?: Metric['isFree'],
): Metric {
  return { key, label, kind: 'count', perCycle: (session) => finished(session).map(count), isFree };
}

/** For a metric that applies only if a matching tool is offered. An imported session may not list its tools. */
export function offers(isWanted: (tool: string) => boolean): Metric['isFree'] {
  return ({ tools, imported }) => imported?.lacks.includes('tools') || tools.some(({ name }) => isWanted(name));
}

/** For a measure that looks only at calls, and so needs one of its tools. */
export function offersPlaces(measure: CustomMeasure): Metric['isFree'] {
  const needsTool =
    (measure.check ?? measure.value) === undefined && listPlaces(measure).every((place) => place === 'arguments');
  return needsTool ? offers((tool) => measure.calls?.includes(tool) ?? true) : undefined;
}

/**
 * Whether the last step wrote a tool call as text, which was not run. This must not count as choosing to use no tool.
 */
export function endsInTextCall({ steps }: Cycle): boolean {
  const last = steps.at(-1);
  return last?.textCall === true && last.calls.length === 0;
}

export const textCalls = counted(
  'textCalls',
  'calls left as text',
  (cycle) => Number(endsInTextCall(cycle)),
  offers(() => true),
);

export const responseCharacters = counted('responseCharacters', 'response characters', (cycle) =>
  characters(cycle.steps.map(({ text }) => text)),
);

/** In scripts that leave no spaces, each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

export const countWords = (text: string): number => text.match(WORD)?.length ?? 0;
