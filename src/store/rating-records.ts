// Reads or replaces a whole file of verdicts, to move it between studies. `Ratings` is what follows such a file and
// appends to it.
import { join } from 'node:path';
import { type RatingRecord, ratingRecordSchema } from '../session/verdicts.js';
import { parseStored } from './files.js';
import { LineLog } from './line-log.js';
import { replaceFile } from './staging.js';

export const VERDICTS_FILE = 'verdicts.jsonl';

/** `folder` is a session's, or the study's for what was asked about many sessions at once. */
export function readRatingRecords(folder: string): RatingRecord[] {
  const records: RatingRecord[] = [];
  new LineLog(join(folder, VERDICTS_FILE), (line) => records.push(parseStored(line, ratingRecordSchema))).refresh();
  return records;
}

/** Only for the holder of the lock on ratings. */
export function replaceRatingRecords(folder: string, records: readonly RatingRecord[]): Promise<void> {
  return replaceFile(join(folder, VERDICTS_FILE), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}
