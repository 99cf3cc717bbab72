// The schema of study.json, which holds a study's resolved design.
import * as z from 'zod';
import { formatSchema, setupSchema, stimulusSchema } from '../session/events.js';
import { frozenPrimarySchema, storedCyclesSchema } from './frozen-primary.js';

export const MEASURE_PLACES = ['text', 'reasoning', 'arguments'] as const;

/** Beside `pattern`, `choice`, `check` or `value`, the other fields say which words it reads. */
const customMeasureSchema = z.object({
  pattern: z.string().optional(),
  choice: z.string().optional(),
  check: z.string().optional(),
  value: z.string().optional(),
  calls: z.array(z.string()).optional(),
  argument: z.string().optional(),
  in: z.array(z.enum(MEASURE_PLACES)).optional(),
  /** The name of a rubric. */
  answers_to: z.string().optional(),
  cycles: storedCyclesSchema.optional(),
  /** What sentences call it. No hash covers it. */
  title: z.string().optional(),
});
export type CustomMeasure = z.infer<typeof customMeasureSchema>;

/** The first level is the baseline. */
const factorSchema = z.object({ name: z.string(), levels: z.array(z.string()) });
export type Factor = z.infer<typeof factorSchema>;

export const bankSchema = z.object({
  /** In the file's order, without `id`. */
  columns: z.array(z.string()),
  /** The columns that the study names as factors. They vary between stimuli, and make no cells. */
  factors: z.array(factorSchema),
  rows: z.array(stimulusSchema),
});
export type Bank = z.infer<typeof bankSchema>;

/** The resolved study. */
export const studyRecordSchema = z.object({
  format: formatSchema,
  name: z.string(),
  protocol: z.string(),
  createdAt: z.iso.datetime(),
  versions: z.record(z.string(), z.string()),
  seed: z.int(),
  runs: z.int().positive(),
  /** USD. */
  budget: z.number().nonnegative().nullable(),
  /** Requests in flight per provider; null leaves each provider its own default. */
  concurrency: z.int().positive().nullable(),
  /** One for each model, condition and paraphrase. */
  setups: z.array(setupSchema),
  factors: z.array(factorSchema).default([]),
  /** With a bank, the setups' texts still hold `{{column}}`, and `runs` is for each row. */
  bank: bankSchema.optional(),
  measures: z.record(z.string(), customMeasureSchema).default({}),
  /** The scores that were declared before it ran. */
  scores: z.array(z.string()).optional(),
  primary: frozenPrimarySchema.optional(),
  /** Who rates by default, and how often. */
  evaluators: z.array(z.string()).optional(),
  repeats: z.int().positive().optional(),
  /** Each time that runs were added, with how many sessions had finished, and had begun, by then. */
  batches: z
    .array(z.object({ at: z.iso.datetime(), sessions: z.array(z.string()), finished: z.int(), begun: z.int() }))
    .default([]),
  /** The planned sessions, in the order in which they start. */
  sessions: z.array(z.string()),
  /** The study as one study file would say it, flags included. More agents are planned from it. */
  design: z.record(z.string(), z.unknown()).optional(),
  /** USD by session, noted now and then, so that a budget still counts one that is moved away or cut. */
  spent: z.record(z.string(), z.number()).optional(),
  /** USD spent on lines that were cut from logs that have since been continued. */
  spentInCuts: z.number().nonnegative().optional(),
  departures: z.array(z.string()),
  /** The study's own rubric files, as they read when it was planned. */
  rubrics: z.array(z.object({ file: z.string(), text: z.string() })),
});
export type StudyRecord = z.infer<typeof studyRecordSchema>;

export function findColumnFactor({ bank }: Pick<StudyRecord, 'bank'>, name: string): Factor | undefined {
  return bank?.factors.find((factor) => factor.name === name);
}
