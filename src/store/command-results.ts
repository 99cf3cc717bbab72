// Caches the results of measures' commands, by a hash of their inputs. The file can safely be deleted.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readIfPresent, withPlain } from './plain-files.js';

const FILE = 'measures.cache';

/** At most one of the two is set. */
const resultSchema = z.object({ value: z.number().optional(), cause: z.string().optional() });
export type CommandResult = z.infer<typeof resultSchema>;
const lineSchema = z.tuple([z.string(), resultSchema]);

/** A cache that cannot be read or written, as in a read-only folder, only costs time. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function readCommandResults(studyFolder: string): Map<string, CommandResult> {
  const lines = attempt(() => readIfPresent(join(studyFolder, FILE)))?.split('\n') ?? [];
  const entries = lines.map((line) => attempt(() => lineSchema.parse(JSON.parse(line))));
  return new Map(entries.filter((entry) => entry !== undefined));
}

/** The line break comes first, so that a line which a kill cut short spoils no other. */
export function addCommandResult(studyFolder: string, key: string, result: CommandResult): void {
  const line = `\n${JSON.stringify([key, result])}`;
  attempt(() => withPlain(join(studyFolder, FILE), 'create', (descriptor) => appendFileSync(descriptor, line)));
}
