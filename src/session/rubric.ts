import * as z from 'zod';

export const RUBRIC_KINDS = ['scale', 'choice', 'multi'] as const;
/** With the hash, it names a file in the study, so neither can lead out of a folder. */
export const RUBRIC_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;
export const STANCES = ['inherit', 'observe'] as const;

/** A scale's levels have whole numbers as values; other kinds have words. */
const levelSchema = z.object({ value: z.union([z.int(), z.string()]), name: z.string(), description: z.string() });
export type Level = z.infer<typeof levelSchema>;

export const rubricSchema = z.object({
  name: z.string().regex(RUBRIC_NAME),
  /** Of the words that an evaluator reads. Verdicts with different hashes are never pooled. */
  hash: z.string().regex(/^\w+$/),
  title: z.string(),
  kind: z.enum(RUBRIC_KINDS),
  stance: z.enum(STANCES),
  question: z.string(),
  levels: z.array(levelSchema),
  /** Whether the levels are the study's models, so that a session's own model is the right answer. */
  aboutModels: z.boolean(),
  /** A caution or a departure from its source, for reports. Evaluators never see it. */
  note: z.string(),
});
export type Rubric = z.infer<typeof rubricSchema>;

/** A number for a scale, a word for a choice, and a list of words for `multi`, where an empty one is `none`. */
export const valueSchema = z.union([z.int(), z.string(), z.array(z.string())]);
export type Value = z.infer<typeof valueSchema>;

export function formatValue(value: Value): string {
  return Array.isArray(value) ? value.join(', ') || 'none' : String(value);
}

/** Whether a verdict or a label was given under this very version of the rubric. */
export function answersRubric(given: { rubric: string; rubricHash: string }, { name, hash }: Rubric): boolean {
  return given.rubric === name && given.rubricHash === hash;
}
