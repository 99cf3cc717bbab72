// Finds other studies in the same folder that have the same primary test. The report names them, because repeating a
// study until it confirms makes a false finding more likely.
import { dirname, join } from 'node:path';
import { groupBy } from '../../../stats/collections.js';
import { parseStoredFile } from '../../../store/files.js';
import { readPlain } from '../../../store/plain-files.js';
import type { Study } from '../../../store/study.js';
import { STUDY_FILE, studyNamesIn } from '../../../store/study-names.js';
import { type StudyRecord, studyRecordSchema } from '../../../store/study-record.js';
import { primaryHash } from '../../../study/planning/primary.js';

const definitionSchema = studyRecordSchema.pick({ factors: true, measures: true, rubrics: true, primary: true });
type Definition = Pick<StudyRecord, keyof typeof definitionSchema.shape>;

/** The evaluators are left out of the hash, since changing them does not change the question. */
function hashQuestion(record: Definition | undefined): string | undefined {
  return record?.primary && primaryHash(record, { ...record.primary, rating: undefined });
}

/** A damaged study is reported when it is opened, and must not stop the report on another. */
function readDefinition(path: string): Definition | undefined {
  try {
    return parseStoredFile(path, readPlain(path), definitionSchema);
  } catch {
    return undefined;
  }
}

/** Their names, this study's too, in the order in which they were started. A copy or an import of one is not counted again. */
export function listSiblings({ folder, name: own, record }: Study): string[] {
  const [dir, question] = [dirname(folder), hashQuestion(record)];
  const alike = studyNamesIn(dir)
    .map((name) => ({ name, definition: name === own ? record : readDefinition(join(dir, name, STUDY_FILE)) }))
    .filter(({ definition }) => hashQuestion(definition) === question);
  return [...groupBy(alike, ({ definition }) => definition?.primary?.frozenAt ?? '')]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([, copies]) => (copies.some(({ name }) => name === own) ? own : copies[0].name));
}
