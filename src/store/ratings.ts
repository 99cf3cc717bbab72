// Stores a study's verdicts and discoveries, and a copy of every rubric that a verdict or a label refers to.
import { readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { type Discoveries, discoveriesSchema, NO_DISCOVERIES } from '../session/discoveries.js';
import { FORMAT, formatSchema } from '../session/events.js';
import { rubricSchema } from '../session/rubric.js';
import { shownHash } from '../session/shown.js';
import { type RatingRecord, ratingRecordSchema, Verdicts } from '../session/verdicts.js';
import { getErrorMessage } from '../text/input-error.js';
import { getVersion, jsonFileText, parseStored, parseStoredFile } from './files.js';
import { LineLog } from './line-log.js';
import { type Lock, takeLock } from './lock.js';
import { plainEntry, readPlain } from './plain-files.js';
import { VERDICTS_FILE } from './rating-records.js';
import type { SessionLog } from './session-log.js';
import { replaceFile } from './staging.js';
import type { Study } from './study.js';
import { leaveTextOnDisk } from './text-on-disk.js';

const keptRubricSchema = z.object({ format: formatSchema, rubric: rubricSchema, asked: z.string() });
/** `asked` is the whole request that follows the transcript. */
export type StoredRubric = Omit<z.infer<typeof keptRubricSchema>, 'format'>;

interface VerdictFile {
  verdicts: Verdicts;
  lines: LineLog;
}

export class Ratings {
  discoveries: Discoveries = NO_DISCOVERIES;
  /** Goes up with every change. */
  revision = 0;
  private readonly faults = new Map<string, string>();
  /** A session's file is read when it is first needed, so that a screen about one need not wait for all. */
  private readonly unread: Set<SessionLog | undefined>;
  private readonly files = new Map<SessionLog | undefined, VerdictFile>();
  private readonly kept = new Map<string, StoredRubric>();
  /** Of the files that are replaced whole, as they were last read. */
  private readonly versions = new Map<string, string>();
  private readonly discoveryFile: string;
  private readonly rubricFolder: string;

  constructor(private readonly study: Study) {
    this.rubricFolder = join(study.folder, 'rubrics');
    this.discoveryFile = join(study.folder, 'discovery.json');
    this.unread = new Set(study.sessions);
    this.refresh();
  }

  /** File, line and cause for each file that cannot be read. A session with such a file has no verdicts here. */
  get problems(): ReadonlyMap<string, string> {
    if (this.unread.size > 0) {
      this.unread.clear();
      this.refresh();
    }
    return this.faults;
  }

  get rubrics(): StoredRubric[] {
    return [...this.kept.values()];
  }

  /** Without a session, what was asked about many at once. */
  of(log?: SessionLog): Verdicts {
    return this.isDamaged(log) ? new Verdicts(log?.session) : this.getFile(log).verdicts;
  }

  isDamaged(log?: SessionLog): boolean {
    return this.faults.has(this.getFile(log).lines.path);
  }

  /** Says whether anything changed. Of the sessions' verdicts, only those of `logs` are looked at. */
  refresh(logs = this.study.sessions): boolean {
    const before = this.revision;
    for (const log of [undefined, ...logs]) {
      if (this.unread.has(log)) continue;
      if (this.files.get(log)?.lines.isReplaced) this.files.delete(log);
      const { lines } = this.getFile(log);
      this.reading(lines.path, () => lines.refresh());
    }
    // These are read last, because they are written before the verdicts that need them.
    this.readChanged(this.discoveryFile, discoveriesSchema, (found) => {
      this.discoveries = found;
    });
    this.reading(this.rubricFolder, () => this.readRubrics());
    return this.revision > before;
  }

  /** Takes the right to add verdicts; undefined when another process has it. */
  async hold(): Promise<Lock | undefined> {
    const lock = await takeLock(join(this.study.folder, 'rate.lock'));
    this.refresh();
    return lock;
  }

  /** How a rubric is scored and described may change while its hash stays, and then the copy follows. */
  async keep(kept: StoredRubric): Promise<void> {
    const path = join(this.rubricFolder, `${kept.rubric.name}-${kept.rubric.hash}.json`);
    if (!plainEntry(this.rubricFolder, 'folder')) await mkdir(this.rubricFolder, { recursive: true });
    const known = this.kept.get(path);
    if (!plainEntry(path, 'file') || (known && !isDeepStrictEqual(known.rubric, kept.rubric))) {
      await replaceFile(path, jsonFileText({ format: FORMAT, ...kept }));
    }
    this.refresh();
  }

  /** Throws where a file of the discoveries is damaged, since the halves must never be drawn twice. */
  checkDiscoveries(): void {
    const problem = this.faults.get(this.discoveryFile) ?? this.faults.get(this.getFile().lines.path);
    if (problem) throw new Error(problem);
  }

  /** Only for the holder of the lock. */
  async amendDiscoveries(change: Partial<Discoveries>): Promise<void> {
    this.checkDiscoveries();
    const amended = { ...this.discoveries, ...change };
    if (isDeepStrictEqual(amended, this.discoveries)) return;
    await replaceFile(this.discoveryFile, jsonFileText(amended));
    this.refresh();
  }

  async add(log: SessionLog | undefined, record: RatingRecord): Promise<void> {
    const shown = record.shown ?? (log && shownHash(log.session, record.cycle));
    await this.getFile(log).lines.append(ratingRecordSchema.parse({ ...record, shown }));
  }

  private readRubrics(): void {
    if (!plainEntry(this.rubricFolder, 'folder')) return;
    for (const name of readdirSync(this.rubricFolder).sort()) {
      const path = join(this.rubricFolder, name);
      if (name.endsWith('.json')) this.readChanged(path, keptRubricSchema, (kept) => this.kept.set(path, kept));
    }
  }

  private readChanged<T>(path: string, schema: z.ZodType<T>, accept: (content: T) => void): void {
    this.reading(path, () => {
      if (!plainEntry(path, 'file') || this.versions.get(path) === getVersion(path)) return;
      this.versions.set(path, getVersion(path));
      accept(parseStoredFile(path, readPlain(path), schema));
      this.revision++;
    });
  }

  private reading(path: string, read: () => void): void {
    if (this.faults.has(path)) return;
    try {
      read();
    } catch (error) {
      this.faults.set(path, getErrorMessage(error));
      this.revision++;
    }
  }

  private getFile(log?: SessionLog): VerdictFile {
    let file = this.files.get(log);
    if (!file) {
      const verdicts = new Verdicts(log?.session);
      const lines = new LineLog(join((log ?? this.study).folder, VERDICTS_FILE), (line, stored) => {
        const record = parseStored(line, ratingRecordSchema);
        verdicts.apply(this.study.leavesText ? leaveTextOnDisk(record, stored) : record);
        this.revision++;
      });
      file = { verdicts, lines };
      this.files.set(log, file);
      this.unread.delete(log);
      this.reading(lines.path, () => lines.refresh());
    }
    return file;
  }
}
