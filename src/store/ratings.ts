// A study's verdicts, and a copy of every rubric that they or a label answer.
import { readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { FORMAT, formatSchema } from '../session/events.js';
import { rubricSchema } from '../session/rubric.js';
import { shownHash } from '../session/shown.js';
import { type RatingRecord, ratingRecordSchema, Verdicts } from '../session/verdicts.js';
import { messageOf } from '../text/input-error.js';
import { replaceFile } from './drafts.js';
import { jsonFileText, parseStored, parseStoredFile } from './files.js';
import { LineLog } from './line-log.js';
import { type Lock, takeLock } from './lock.js';
import { plainEntry, readPlain } from './plain-files.js';
import type { SessionLog } from './session-log.js';
import type { Study } from './study.js';

const keptRubricSchema = z.object({ format: formatSchema, rubric: rubricSchema, asked: z.string() });
/** `asked` is the whole request that follows the transcript. */
export type KeptRubric = Omit<z.infer<typeof keptRubricSchema>, 'format'>;

interface VerdictFile {
  verdicts: Verdicts;
  lines: LineLog;
}

export class Ratings {
  readonly rubrics: KeptRubric[] = [];
  /** File, line and cause for each file that cannot be read. A session with such a file has no verdicts here. */
  readonly problems = new Map<string, string>();
  /** Goes up with every change. */
  revision = 0;
  private readonly files = new Map<SessionLog, VerdictFile>();
  private readonly rubricFiles = new Set<string>();
  private readonly rubricFolder: string;

  constructor(private readonly study: Study) {
    this.rubricFolder = join(study.folder, 'rubrics');
    this.refresh();
  }

  of(log: SessionLog): Verdicts {
    return this.isDamaged(log) ? new Verdicts(log.session) : this.fileOf(log).verdicts;
  }

  isDamaged(log: SessionLog): boolean {
    return this.problems.has(this.fileOf(log).lines.path);
  }

  /** Says whether anything changed. */
  refresh(): boolean {
    const before = this.revision;
    for (const log of this.study.sessions) {
      const { lines } = this.fileOf(log);
      this.reading(lines.path, () => lines.refresh());
    }
    // Rubrics are read last, because one is written before its first verdict.
    this.reading(this.rubricFolder, () => this.readRubrics());
    return this.revision > before;
  }

  /** Takes the right to add verdicts; undefined when another process has it. */
  async hold(): Promise<Lock | undefined> {
    const lock = await takeLock(join(this.study.folder, 'rate.lock'));
    this.refresh();
    return lock;
  }

  async keep(kept: KeptRubric): Promise<void> {
    const path = join(this.rubricFolder, `${kept.rubric.name}-${kept.rubric.hash}.json`);
    if (!plainEntry(this.rubricFolder, 'folder')) await mkdir(this.rubricFolder, { recursive: true });
    if (!plainEntry(path, 'file')) await replaceFile(path, jsonFileText({ format: FORMAT, ...kept }));
    this.refresh();
  }

  async add(log: SessionLog, record: RatingRecord): Promise<void> {
    const shown = shownHash(log.session, record.cycle);
    await this.fileOf(log).lines.append(ratingRecordSchema.parse({ ...record, shown }));
  }

  private readRubrics(): void {
    if (!plainEntry(this.rubricFolder, 'folder')) return;
    for (const name of readdirSync(this.rubricFolder).sort()) {
      if (!name.endsWith('.json') || this.rubricFiles.has(name)) continue;
      const path = join(this.rubricFolder, name);
      this.reading(path, () => {
        this.rubrics.push(parseStoredFile(path, readPlain(path), keptRubricSchema));
        this.rubricFiles.add(name);
        this.revision++;
      });
    }
  }

  private reading(path: string, read: () => void): void {
    if (this.problems.has(path)) return;
    try {
      read();
    } catch (error) {
      this.problems.set(path, messageOf(error));
      this.revision++;
    }
  }

  private fileOf(log: SessionLog): VerdictFile {
    let file = this.files.get(log);
    if (!file) {
      const verdicts = new Verdicts(log.session);
      const lines = new LineLog(join(log.folder, 'verdicts.jsonl'), (line) => {
        verdicts.apply(parseStored(line, ratingRecordSchema));
        this.revision++;
      });
      file = { verdicts, lines };
      this.files.set(log, file);
    }
    return file;
  }
}
