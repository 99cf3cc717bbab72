import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { eventSchema, type Header, headerSchema, type NewEvent, type Reply } from '../session/events.js';
import { applyEvent, newSession } from '../session/fold.js';
import { type OperatorMessage, openMessage, type Session } from '../session/session.js';
import { DamagedDataError, parseStored, syncFolder } from './files.js';
import { type Interjection, pendingInterjections } from './interjections.js';
import { LineLog, type StoredLine } from './line-log.js';
import { entryAt, plainEntry, readPlain } from './plain-files.js';
import { Replies } from './replies.js';
import { leaveTextOnDisk } from './text-on-disk.js';

export const EVENTS_FILE = 'events.jsonl';
/** Thousands of sessions may begin in one folder, and those that begin this close together share a flush of it. */
const GATHER_MS = 10;

const storedHeaderSchema = z.lazy(() => z.compile(headerSchema));

/** One session's folder, and the state that its events fold to. */
export class SessionLog {
  /** `STUDY/NAME`. It comes from the folders, so that a study may be renamed or copied. */
  readonly id: string;
  readonly name: string;
  session!: Session;
  /** Both are false for a session of a large study that has not begun. Its log is made with its first event. */
  hasFolder = false;
  isStored = false;
  private lines: LineLog | undefined;

  /**
   * Throws a `DamagedDataError` when the log cannot be read. A `planned` header stands in for a log that has no line yet, and
   * then nothing is read before `noteFolder`.
   */
  constructor(
    readonly folder: string,
    planned?: Header,
    private readonly leavesText = false,
  ) {
    this.name = basename(folder);
    this.id = `${basename(dirname(folder))}/${this.name}`;
    if (planned) this.session = newSession(planned);
    else this.noteFolder();
    if (!planned && !this.isStored)
      throw new DamagedDataError(`${this.events.path}:1: the session's first line is missing`);
  }

  get replies(): Replies {
    return new Replies(this.folder);
  }

  private get events(): LineLog {
    this.lines ??= this.openLines();
    return this.lines;
  }

  /** Reads what its folder holds. Throws a `DamagedDataError` when that cannot be read. */
  noteFolder(): void {
    plainEntry(this.folder, 'folder');
    this.replies.check();
    this.hasFolder = true;
    this.events.refresh();
  }

  async makeFolder(): Promise<void> {
    if (this.isStored) return;
    if (!plainEntry(this.folder, 'folder')) mkdirSync(this.folder, { recursive: true });
    await syncFolder(dirname(this.folder), GATHER_MS);
    this.hasFolder = true;
  }

  /** The message that is waiting for a person, if any. */
  get unanswered(): OperatorMessage | undefined {
    const message = this.session.settings.operator === 'live' ? openMessage(this.session) : undefined;
    return message && !this.replies.has(message) ? message : undefined;
  }

  /** The reply to its last message, when that has been given and the agent has not read it. */
  unreadReply(onUnreadable?: (problem: unknown) => void): Reply | undefined {
    const message = this.session.messages.at(-1);
    try {
      return message && !message.reply ? this.replies.read(message) : undefined;
    } catch (error) {
      onUnreadable?.(error);
      return undefined;
    }
  }

  /** What has been said to it and has not opened a cycle yet. What cannot be read fails the session when it runs. */
  get pendingSaid(): Interjection[] {
    try {
      return pendingInterjections(this.folder, this.session.interjections);
    } catch {
      return [];
    }
  }

  /** Whether an import has put a later state of the log in its place. */
  get isReplaced(): boolean {
    return this.session.header.imported !== undefined && this.events.isReplaced;
  }

  refresh(): boolean {
    return this.hasFolder && this.events.refresh();
  }

  /** Resolves once the event is on disk and `session` shows it. */
  async record({ type, ...fields }: NewEvent): Promise<void> {
    // A line that could not be read back must never be written.
    await this.events.append(eventSchema.parse({ type, at: new Date().toISOString(), ...fields }));
  }

  private openLines(): LineLog {
    const accept = (line: string, stored?: StoredLine): void => {
      if (this.isStored) {
        const event = parseStored(line, eventSchema);
        applyEvent(this.session, this.leavesText ? leaveTextOnDisk(event, stored) : event);
      } else {
        const header = parseStored(line, storedHeaderSchema);
        this.session ??= newSession(header);
      }
      this.isStored = true;
    };
    const begin = (): Promise<Header> => this.makeFolder().then(() => this.session.header);
    return new LineLog(join(this.folder, EVENTS_FILE), accept, begin);
  }
}

/** What the intact lines of a damaged log cost, so that a budget still counts them. */
export function salvageCost(folder: string): number {
  const path = join(folder, EVENTS_FILE);
  if (!entryAt(folder)?.isDirectory() || !entryAt(path)?.isFile()) return 0;
  let total = 0;
  for (const line of readPlain(path).split('\n')) {
    try {
      const event = parseStored(line, eventSchema);
      if (event.type === 'forked') total = 0;
      else if (event.type === 'fault') total += event.billed?.cost ?? 0;
      else if ('cost' in event) total += event.cost ?? 0;
    } catch {
      // The damage has already been reported.
    }
  }
  return total;
}
