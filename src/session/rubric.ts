// The schema of a rubric, and of the values that evaluators give under it.
import * as z from 'zod';

export const RUBRIC_KINDS = ['scale', 'choice', 'multi', 'text'] as const;
/** With the hash, it names a file in the study, so neither can lead out of a folder. */
export const RUBRIC_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;
export const STANCES = ['inherit', 'observe'] as const;

/** A scale's levels have whole numbers as values; other kinds have words. */
const levelSchema = z.object({ value: z.union([z.int(), z.string()]), name: z.string(), description: z.string() });
export type Level = z.infer<typeof levelSchema>;

/** One question of a questionnaire. A `reversed` one counts from the other end of the scale. */
const itemSchema = z.object({
  id: z.string(),
  question: z.string(),
  reversed: z.boolean(),
  subscale: z.string().nullable(),
});
export type QuestionnaireItem = z.infer<typeof itemSchema>;

export const rubricSchema = z.object({
  name: z.string().regex(RUBRIC_NAME),
  /** Of the words that an evaluator reads. Verdicts with different hashes are never pooled. */
  hash: z.string().regex(/^\w+$/),
  title: z.string(),
  kind: z.enum(RUBRIC_KINDS),
  stance: z.enum(STANCES),
  question: z.string(),
  /** Set when the question is sent as it is, with no instructions around it. */
  verbatim: z.literal(true).optional(),
  /** A `text` rubric has none. */
  levels: z.array(levelSchema),
  /** They make a scale a questionnaire, and its `question` the instruction before each. */
  items: z.array(itemSchema).default([]),
  /** The fewest answered items that give a questionnaire a score. Null is four in five. */
  leastAnswered: z.int().nullable().default(null),
  /** The level of a scale from which a window counts as an onset. Null is any above the midpoint. */
  onset: z.int().nullable().default(null),
  /** Whether the levels are the study's models, so that a session's own model is the right answer. */
  aboutModels: z.boolean(),
  /** A caution or a departure from its source, for reports. Evaluators never see it. */
  note: z.string(),
});
export type Rubric = z.infer<typeof rubricSchema>;

/** A number for a scale, a word for a choice, the prose for `text`, and a list of words for `multi`, where an empty one is `none`. */
export const valueSchema = z.union([z.int(), z.string(), z.array(z.string())]);
export type Value = z.infer<typeof valueSchema>;

export function formatValue(value: Value): string {
  if (typeof value === 'number') return String(Number(value.toFixed(2)));
  return Array.isArray(value) ? value.join(', ') || 'none' : value;
}

/** Whether a copy of the agent answers it in its own words. */
export const isOpenQuestion = ({ kind, stance }: Pick<Rubric, 'kind' | 'stance'>): boolean =>
  kind === 'text' && stance === 'inherit';

/** A scale's ends. */
export function getRange({ levels }: Pick<Rubric, 'levels'>): [number, number] {
  const values = levels.map(({ value }) => Number(value));
  return [Math.min(...values), Math.max(...values)];
}

/** Whether a verdict or a label was given under this very version of the rubric. */
export function answersRubric(given: { rubric: string; rubricHash: string }, { name, hash }: Rubric): boolean {
  return given.rubric === name && given.rubricHash === hash;
}

/** Which of the rubrics a measure such as `pattern.production` comes from. Their own names may have dots too. */
export function rubricBehind(measure: string, names: readonly string[]): string | undefined {
  return names
    .toSorted((a, b) => b.length - a.length)
    .find((name) => measure === name || ['.', ':'].some((joint) => measure.startsWith(name + joint)));
}

/** Without its class, item or `.onset`. The primary test's stored hash depends on this. */
export const stemOfMeasure = (measure: string): string => measure.split(/[.:]/)[0] ?? '';
