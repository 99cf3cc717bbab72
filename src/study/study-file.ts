// What a study file or the flags may say. Flags pass through the same schema, so both mean the same.
import ms from 'ms';
import * as z from 'zod';
import { CONTEXT_MODES, OPERATOR_MODES, TEXT_CALL_MODES } from '../session/events.js';
import { REASONING_EFFORTS } from '../session/model-spec.js';
import { fields, numeric, oneOf, words } from '../store/yaml-file.js';
import { InputError } from '../text/input-error.js';

export const NAME = /^[\p{L}\p{N}](?:[\p{L}\p{N}._-]{0,62}[\p{L}\p{N}])?$/u;
const NAME_RULE =
  'a name has up to 64 letters, digits, dots, dashes and underscores, with a letter or digit at each end';

function whole(least: number, most: number, or = ''): z.ZodType<number> {
  // Worded only when needed, because the first use of a locale delays start-up.
  const error = (): string => `expected a whole number from ${least} to ${most.toLocaleString('en-US')}${or}`;
  return numeric(z.int({ error }).min(least, { error }).max(most, { error }));
}

function between(least: number, most: number): z.ZodType<number> {
  const error = `expected a number from ${least} to ${most}, with a point for decimals`;
  return numeric(z.number({ error }).min(least, error).max(most, error));
}

const DOLLARS = 'expected US dollars, such as 20 or 0.50';
const dollars = z.preprocess(
  (value) => (typeof value === 'string' ? value.replace(/^\s*\$/, '') : value),
  numeric(z.number({ error: DOLLARS }).nonnegative(DOLLARS)),
);

const MOST_CYCLES = 1_000_000;
const cycles = z.union([oneOf(['unlimited']), whole(1, MOST_CYCLES, ', or "unlimited"')], {
  error: 'expected a whole number from 1 to 1,000,000, or "unlimited"',
});

const DURATION = 'a time with its unit, such as 90s, 10m or 2h';
const duration = words(DURATION)
  .transform((text) => (/[a-z]$/i.test(text) ? ms(text as ms.StringValue) : Number.NaN))
  .pipe(z.number({ error: `expected ${DURATION}` }).positive(`expected ${DURATION}`));

/** One value stands for a list of one. */
function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

// YAML 1.1 tools rewrite `off` as `false`.
const operator = z.preprocess((value) => (value === false ? 'off' : value), oneOf(OPERATOR_MODES));
const price = fields({
  input: dollars,
  output: dollars,
  cache_read: dollars.optional(),
  cache_write: dollars.optional(),
});

const overridable = {
  cycles: cycles.optional(),
  steps_per_cycle: whole(1, 1000).optional(),
  operator: operator.optional(),
  operator_timeout: duration.nullable().optional(),
  auto_reply: words('the text of a reply').optional(),
  prompt: words('the name of a file, or the prompt itself').optional(),
  tools: listOf(words("a tool's name")).optional(),
  wording: z
    .record(
      z.string(),
      z.union([words('a text'), z.array(words('a text')).min(1)], { error: 'expected a text, or a list of texts' }),
      {
        error: 'expected texts by name, such as "task: …"',
      },
    )
    .optional(),
  variant: words("the name of one of the protocol's conditions").optional(),
  palette: oneOf(['common', 'full']).optional(),
  embedding: words('a model, as PROVIDER/ID').nullable().optional(),
  context: oneOf(CONTEXT_MODES).optional(),
  text_calls: oneOf(TEXT_CALL_MODES).optional(),
  retries: whole(0, 1000).optional(),
  temperature: between(0, 2).optional(),
  top_p: between(0, 1).optional(),
  max_tokens: whole(1, 10_000_000).optional(),
  reasoning: oneOf(REASONING_EFFORTS).optional(),
};
export const overridesSchema = fields(overridable);
export type Overrides = z.infer<typeof overridesSchema>;

const model = z.preprocess(
  (value) => (typeof value === 'string' ? { id: value } : value),
  fields({ id: words('a model, as PROVIDER/ID'), price: price.optional(), ...overridable }),
);
export type ModelEntry = z.infer<typeof model>;

const name = words('a name').pipe(z.string().regex(NAME, NAME_RULE));

/** A list names the protocol's own conditions; a map defines the study's. */
const conditions = z.preprocess(
  (value) => {
    const names = typeof value === 'string' ? value.split(',') : value;
    const isList = Array.isArray(names) && names.every((each) => typeof each === 'string');
    return isList ? Object.fromEntries(names.map((each) => [each.trim(), null])) : value;
  },
  z.record(name, overridesSchema.nullable(), {
    error: ({ code }) =>
      code === 'invalid_key' ? NAME_RULE : 'expected conditions such as "silent: { operator: off }"',
  }),
);

export const studyFileSchema = fields({
  $schema: z.string().optional(),
  name: name.optional(),
  protocol: words("a protocol's name").optional(),
  models: listOf(model).optional(),
  runs: whole(1, 1000).optional(),
  conditions: conditions.optional(),
  budget: dollars.optional(),
  concurrency: whole(1, 1000).optional(),
  seed: whole(0, 2 ** 31 - 1).optional(),
  rubrics: listOf(words('the name of a rubric file')).optional(),
  ...overridable,
});
export type StudyFile = z.infer<typeof studyFileSchema>;

/** One field, as it is typed into a form. */
export function readField<Field extends keyof StudyFile>(field: Field, text: string): NonNullable<StudyFile[Field]> {
  const parsed = studyFileSchema.safeParse({ [field]: text });
  const value = parsed.data?.[field];
  if (value === undefined || value === null) throw new InputError(`${field}: ${parsed.error?.issues[0]?.message}`);
  return value;
}
