import * as z from 'zod';
import { formatSchema, setupSchema } from '../session/events.js';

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
  /** One for each model and condition. */
  setups: z.array(setupSchema),
  /** The planned sessions, in the order in which they start. */
  sessions: z.array(z.string()),
  /** The study as one study file would say it, flags included. More agents are planned from it. */
  design: z.record(z.string(), z.unknown()).optional(),
  /** USD by session, noted now and then, so that a budget still counts one that is moved away or cut. */
  spent: z.record(z.string(), z.number()).optional(),
  /** USD for lines that were cut from logs which have since run on. */
  spentInCuts: z.number().optional(),
  departures: z.array(z.string()),
  /** The study's own rubric files, as they read when it was planned. */
  rubrics: z.array(z.object({ file: z.string(), text: z.string() })),
});
export type StudyRecord = z.infer<typeof studyRecordSchema>;
