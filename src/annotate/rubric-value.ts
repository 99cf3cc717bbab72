// Reads one answer to a rubric, from an evaluator's verdict line or from a label. An ambiguous answer gives no value.

import type { Level, Rubric, Value } from '../session/rubric.js';
import { comparableText } from '../text/same-text.js';

const DECORATION = /^[\s*_`"'<[]+|[\s*_`"'>\].!]+$/g;
const SCALE_ANSWER = /^(?:level )?(-?\d+)(?: ?(?:\/|out of) ?(\d+))?(?![\w/]|[.,]\d)(.*)$/;
/** An angle bracket that is never closed means "less than", so it must not be stripped. */
const LESS_THAN = /^[^\w<]*<[^>]*$/;
const NAME_AFTER = /^[\s([:,.–—-]+|[\s)]+$/g;

function bare(text: string): string {
  return comparableText(text.replace(/[*`]/g, '')).replace(DECORATION, '');
}

/** Whether the text after a value is empty, or is only that level's name. */
function isOnlyName(rest: string, level: Level): boolean {
  const name = bare(rest.replace(NAME_AFTER, ''));
  return name === '' ? !/[–—-]/.test(rest) : name === bare(level.name.replace(NAME_AFTER, ''));
}

function readScale(text: string, levels: readonly Level[]): number | undefined {
  const [, number, outOf, rest = ''] = SCALE_ANSWER.exec(text) ?? [];
  const level = levels.find(({ value }) => value === Number(number));
  const top = Math.max(...levels.map(({ value }) => Number(value)));
  const fits = level && (outOf === undefined || Number(outOf) === top) && isOnlyName(rest, level);
  return fits ? Number(level.value) : undefined;
}

function readChoice(text: string, levels: readonly Level[]): string | undefined {
  const toWord = (level: Level): string => bare(String(level.value));
  const level =
    levels.find((each) => toWord(each) === text) ??
    levels.find((each) => text !== '' && bare(each.name) === text) ??
    levels.find((each) => text.startsWith(toWord(each)) && isOnlyName(text.slice(toWord(each).length), each));
  return level && String(level.value);
}

function readMulti(text: string, levels: readonly Level[]): string[] | undefined {
  if (text === 'none') return [];
  const chosen = text.split(/[,;]/).map((part) => readChoice(bare(part), levels));
  if (chosen.includes(undefined)) return undefined;
  return levels.map(({ value }) => String(value)).filter((value) => chosen.includes(value));
}

const READERS = { scale: readScale, choice: readChoice, multi: readMulti, text: () => undefined };

export function readValue(text: string, rubric: Pick<Rubric, 'kind' | 'levels'>): Value | undefined {
  return text.length > 2000 || LESS_THAN.test(text) ? undefined : READERS[rubric.kind](bare(text), rubric.levels);
}
