// Stores the researcher's labels, marks, saved replies and drafts, using lowdb. Logs never depend on this file.
import { join } from 'node:path';
import { type Adapter, Low } from 'lowdb';
import PQueue from 'p-queue';
import * as z from 'zod';
import { FORMAT, formatSchema } from '../session/events.js';
import { labelSchema, markSchema } from '../session/marks.js';
import { getVersion, jsonFileText, parseStoredFile } from './files.js';
import { withLock } from './lock.js';
import { readIfPresent } from './plain-files.js';
import { replaceFile } from './staging.js';

const contentsSchema = z.looseObject({
  format: formatSchema,
  labels: z.array(labelSchema).default([]),
  marks: z.array(markSchema).default([]),
  /** Marks on steps that a later import of the same log no longer has. */
  staleMarks: z.array(markSchema).optional(),
  /** By session, the digest of the last imported log whose marks have been moved to the cycles of its successor. */
  marksMovedFrom: z.record(z.string(), z.string()).optional(),
  savedReplies: z.array(z.string()).default([]),
  /** Unsent replies, by `SESSION:MESSAGE`. */
  drafts: z.record(z.string(), z.string()).default({}),
});
export type NotebookContents = z.infer<typeof contentsSchema>;

export const emptyNotebook = (): NotebookContents => contentsSchema.parse({ format: FORMAT });

/** lowdb's own file adapter never calls fsync. */
function durableFile(path: string): Adapter<NotebookContents> {
  return {
    read: async () => {
      const text = readIfPresent(path);
      return text === undefined ? null : parseStoredFile(path, text, contentsSchema);
    },
    write: (pages) => replaceFile(path, jsonFileText({ ...pages, format: FORMAT })),
  };
}

export class Notebook {
  private readonly path: string;
  private readonly lockPath: string;
  private readonly writes = new PQueue({ concurrency: 1 });

  constructor(studyFolder: string) {
    this.path = join(studyFolder, 'notebook.json');
    this.lockPath = join(studyFolder, 'notebook.lock');
  }

  get version(): string {
    return getVersion(this.path);
  }

  async read(): Promise<NotebookContents> {
    return (await this.open()).data;
  }

  /** Applies `change` to the latest pages under a lock, so that writes from several processes all survive. */
  update(change: (pages: NotebookContents) => void): Promise<NotebookContents> {
    const write = async (): Promise<NotebookContents> => {
      const database = await this.open();
      await database.update(change);
      return database.data;
    };
    return this.writes.add(() => withLock(this.lockPath, write));
  }

  private async open(): Promise<Low<NotebookContents>> {
    const database = new Low(durableFile(this.path), emptyNotebook());
    await database.read();
    return database;
  }
}
