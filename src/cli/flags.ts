// Parses flag values. A flag that is also a field of a study file is checked by the study file's schema.

import { text as readAll } from 'node:stream/consumers';
import type { Price } from '../session/model-spec.js';
import { type StudyFile, studyFileSchema } from '../study/planning/study-file.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';

export function studyFlags(flags: Partial<Record<keyof StudyFile, unknown>>): StudyFile {
  const given = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  const parsed = studyFileSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = String(issue?.path[0]);
  throw new InputError(`--${field === 'models' ? 'model' : field.replaceAll('_', '-')}: ${issue?.message}`);
}

/** `-m a b`, `-m a -m b` and `-m a,b` all mean the same. */
export function listFlag(values: readonly string[] | undefined): string[] | undefined {
  return values?.flatMap((value) => value.split(',')).map((value) => value.trim());
}

/** `-` reads it from standard input. */
export async function textArgument(given: string): Promise<string> {
  return given === '-' ? (await readAll(process.stdin)).replace(/\r?\n$/, '') : given;
}

export function readChoice<Choice extends string>(flag: string, word: string, known: readonly Choice[]): Choice {
  const choice = known.find((each) => each === word.trim().toLowerCase());
  if (!choice) throw new InputError(`${flag}: "${word}" is not a valid value. ${suggest(word, known)}`);
  return choice;
}

export function readChoices<Choice extends string>(flag: string, text: string, known: readonly Choice[]): Choice[] {
  return text.split(',').map((word) => readChoice(flag, word, known));
}

export function priceFlags(values: readonly string[] = []): Map<string, Price> {
  return new Map(
    values.map((value) => {
      const [, model, rates = ''] = /^(.+)=(\d*\.?\d+(?:,\d*\.?\d+){1,3})$/.exec(value) ?? [];
      const [input = 0, output = 0, cache_read, cache_write] = rates.split(',').map(Number);
      if (!model) {
        const form = 'MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]]';
        throw new InputError(`--price: expected ${form} in USD per million tokens, not "${value}".`);
      }
      const cached = {
        ...(cache_read !== undefined && { cache_read }),
        ...(cache_write !== undefined && { cache_write }),
      };
      return [model, { input, output, ...cached }];
    }),
  );
}

/** `--price` for a command that asks one model. `role` says which model that is. */
export function readOnlyPrice(values: readonly string[] | undefined, id: string, role: string): Price | undefined {
  const prices = priceFlags(values);
  const stray = [...prices.keys()].find((priced) => priced !== id);
  if (stray)
    throw new InputError(`--price: ${stray} is not ${role}. Give the price of ${id}, or choose the model with -m.`);
  return prices.get(id);
}
