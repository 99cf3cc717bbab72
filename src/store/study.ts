// A study on disk: its record, the logs of its sessions and its notebook.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Header } from '../session/events.js';
import { isScripted } from '../session/model-spec.js';
import { addSpend, NO_SPEND, ROUNDING_USD, type Spend } from '../session/spend.js';
import { computeStatus, type SessionStatus } from '../session/status.js';
import { sum } from '../stats/summary.js';
import { getErrorMessage } from '../text/input-error.js';
import { DamagedDataError, getVersion } from './files.js';
import { findWaitingStatus } from './groups.js';
import { isLocked, type Lock, takeLock, withLock } from './lock.js';
import { Notebook } from './notebook.js';
import { entryAt } from './plain-files.js';
import { MANY_SESSIONS, PLANNED_FILE, readPlanned } from './planned-sessions.js';
import { VERDICTS_FILE } from './rating-records.js';
import { formatRecord, readRecord } from './record-files.js';
import { EVENTS_FILE, SessionLog, salvageCost } from './session-log.js';
import { listFolder } from './session-sets.js';
import { SpendNotes } from './spend-notes.js';
import { clearStaged, replaceFile } from './staging.js';
import { STUDY_FILE } from './study-names.js';
import type { StudyRecord } from './study-record.js';

const RUN_LOCK = 'run.lock';
/** Listing a folder takes a millisecond for this many names, and polls spend about a hundredth of their time on it. */
const NAMES_PER_MS = 1000;
const POLLING_SHARE = 0.01;

/** Run Z comes before run AA, and fork 9 before fork 10. */
function sortByName<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  const toSortKey = (name: string): string => name.replace(/(?<=-)[A-Z]+(?=-|$)|\d+/g, (part) => part.padStart(6));
  const keyed = items.map((item) => ({ item, key: toSortKey(nameOf(item)) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

export interface DamagedSession {
  id: string;
  /** File, line and cause. */
  problem: string;
  knownCost: number;
}

const hasLog = (studyFolder: string, name: string): boolean => existsSync(join(studyFolder, name, EVENTS_FILE));

/** Whether a session of just that name has a log. */
export function hasSession(studyFolder: string, name: string): boolean {
  return listFolder(studyFolder).includes(name) && hasLog(studyFolder, name);
}

/** The size of all its sessions' logs and verdicts. */
export function countLogBytes(studyFolder: string): number {
  const paths = listFolder(studyFolder)
    .filter((name) => hasLog(studyFolder, name))
    .flatMap((name) => [EVENTS_FILE, VERDICTS_FILE].map((file) => join(studyFolder, name, file)));
  return sum(paths.map((path) => entryAt(path)?.size ?? 0));
}

/** With those that have not begun. */
export function listSessionNames(studyFolder: string): string[] {
  const names = new Set<string>();
  try {
    for (const [name] of readPlanned(studyFolder)) names.add(name);
  } catch {
    // Opening the study reports the damage.
  }
  for (const name of listFolder(studyFolder)) if (!names.has(name) && hasLog(studyFolder, name)) names.add(name);
  return sortByName([...names], String);
}

/** A study's folder, read into memory. `refresh` follows what other processes add to it. */
export class Study {
  readonly name: string;
  readonly notebook: Notebook;
  record: StudyRecord;
  /** By name; sessions that appear later are added at the end. */
  sessions: readonly SessionLog[] = [];
  readonly damaged: DamagedSession[] = [];
  /** Whether a process, this one or another, is running the agents. */
  held = false;
  private readonly seen = new Set<string>();
  /** The sessions that have no folder yet, by name. */
  private readonly folderless = new Map<string, SessionLog>();
  private readonly notes: SpendNotes;
  /** The record whose planned sessions have all been looked for. */
  private plannedBy: StudyRecord | undefined;
  private listedAt = 0;
  private heldHere = false;
  private recordVersion = '';

  /** With `only`, no other session is read until `readAll`. With `leavesText`, long texts stay on disk. */
  constructor(
    readonly folder: string,
    private only?: readonly string[],
    readonly leavesText = false,
  ) {
    this.name = basename(folder);
    this.notebook = new Notebook(folder);
    this.record = this.readRecord();
    this.notes = new SpendNotes(folder, this.record);
    this.refresh();
  }

  /** Whether it has too many sessions to show a line for each. */
  get isLarge(): boolean {
    return Math.max(this.sessions.length, this.record.sessions.length) > MANY_SESSIONS;
  }

  get scripted(): boolean {
    return this.sessions.length > 0 && this.sessions.every((log) => isScripted(log.session.header.model.id));
  }

  /** A session counts with what it was noted to have spent, where its log no longer shows as much. */
  get spend(): Spend {
    const { spent, spentInCuts } = this.notes;
    let total = { ...NO_SPEND, knownCost: spentInCuts };
    for (const log of this.sessions) {
      if (log.session.spend !== NO_SPEND) total = addSpend(total, log.session.spend);
      total.knownCost += this.findShortfall(log.name, log.session.spend.knownCost);
    }
    for (const { id, knownCost } of this.damaged)
      total.knownCost += knownCost + this.findShortfall(basename(id), knownCost);
    for (const [name, cost] of spent) if (!this.seen.has(name)) total.knownCost += cost;
    return total;
  }

  /** Whether a log that can run on shows less than it was noted to have spent. */
  get hasCutLog(): boolean {
    return this.sessions.some(({ name, session }) => this.findShortfall(name, session.spend.knownCost) > 0);
  }

  /** Whether a session of that name is noted to have spent anything, though it may have been moved away since. */
  hasSpent(name: string): boolean {
    return Boolean(this.notes.spent.get(name));
  }

  /** Planned sessions whose folders are gone. */
  get absent(): string[] {
    return this.only ? [] : this.record.sessions.filter((name) => !this.seen.has(name));
  }

  standingOf(log: SessionLog): SessionStatus {
    const standing = computeStatus(log.session, { held: this.held, inInbox: log.unanswered !== undefined });
    const isRunning = standing.status === 'running' || standing.status === 'queued';
    return (isRunning && findWaitingStatus(this, log)) || standing;
  }

  /** Whether sessions have been left unread, so that no figure about the whole study holds. */
  get isPartial(): boolean {
    return this.only !== undefined;
  }

  readAll(): void {
    finish(this.readOneByOne());
  }

  /** As `readAll`, with a stop after each session. */
  *readOneByOne(): Generator<void> {
    if (!this.only) return;
    const hadSome = this.sessions.length > 0;
    yield* this.discoverSessions(undefined);
    this.only = undefined;
    if (hadSome) this.sessions = sortByName(this.sessions, ({ name }) => name);
  }

  /** Says whether anything changed. Only `logs` are followed, unless the lock or the record has changed. */
  refresh(logs = this.sessions): boolean {
    this.listedAt = 0;
    return this.poll(logs);
  }

  /** As `refresh`, for a timer. In a study of thousands it looks for new folders only every second or two. */
  poll(logs = this.sessions): boolean {
    const wasHeld = this.held;
    // The lock is read first, so that a run which ends meanwhile is not taken for an interrupted one.
    this.held = this.heldHere || isLocked(join(this.folder, RUN_LOCK));
    const isAmended = getVersion(join(this.folder, STUDY_FILE)) !== this.recordVersion;
    if (isAmended) this.record = this.readRecord();
    const isTurned = isAmended || this.held !== wasHeld;
    const isNoted = this.notes.refresh();
    const grew = !this.heldHere && this.followLogs(isTurned ? this.sessions : logs);
    const listingMs = this.isLarge ? this.seen.size / NAMES_PER_MS : 0;
    const isDue = isTurned || Math.abs(Date.now() - this.listedAt) >= listingMs / POLLING_SHARE;
    return (isDue && finish(this.discoverSessions(this.only))) || grew || isNoted || isTurned;
  }

  /** Takes the right to append to the study's logs; undefined when another process has it. */
  async hold(): Promise<Lock | undefined> {
    const lock = await takeLock(join(this.folder, RUN_LOCK));
    if (!lock) return undefined;
    await Promise.all([this.folder, dirname(this.folder)].map(clearStaged));
    this.readAll();
    this.refresh();
    this.heldHere = true;
    return {
      release: () => {
        this.heldHere = false;
        this.held = false;
        lock.release();
      },
    };
  }

  /** Any process may do this, so it works on the latest record, under a lock of its own. */
  amend(change: (record: StudyRecord) => StudyRecord | Promise<StudyRecord>): Promise<void> {
    return withLock(join(this.folder, 'study.lock'), async () => {
      const record = await change(this.readRecord());
      await replaceFile(join(this.folder, STUDY_FILE), formatRecord(record));
      this.record = record;
    });
  }

  /**
   * Records each session's spending. If a log now shows less than before, the difference is kept separately, so new
   * lines cannot hide it. In a large study, the note also distinguishes a session that was moved away from one that has
   * not begun.
   */
  noteSpend(): Promise<void> {
    const { isLarge, notes } = this;
    const isNews = ({ name, session, isStored }: SessionLog): boolean =>
      isStored && session.spend.knownCost !== (notes.spent.get(name) ?? (isLarge ? undefined : 0));
    return notes.note(this.sessions.filter(isNews).map(({ name, session }) => [name, session.spend.knownCost]));
  }

  /** The USD that a session was noted to have spent and that its log no longer shows. */
  private findShortfall(name: string, shown: number): number {
    const shortfall = (this.notes.spent.get(name) ?? 0) - shown;
    return shortfall > ROUNDING_USD ? shortfall : 0;
  }

  private readRecord(): StudyRecord {
    this.recordVersion = getVersion(join(this.folder, STUDY_FILE));
    return readRecord(this.folder);
  }

  private followLogs(logs: readonly SessionLog[]): boolean {
    let changed = false;
    for (const log of logs) {
      try {
        if (log.isReplaced) {
          this.sessions = this.sessions.map((other) =>
            other === log ? new SessionLog(log.folder, undefined, this.leavesText) : other,
          );
          changed = true;
        } else changed = log.refresh() || changed;
      } catch (error) {
        this.setAside(log.name, error);
        changed = true;
      }
    }
    return changed;
  }

  /** Stops after each session, and says whether it found anything. */
  private *discoverSessions(only: readonly string[] | undefined): Generator<void, boolean> {
    if (only?.every((name) => this.seen.has(name) && !this.folderless.has(name))) return false;
    const planned = yield* this.findPlanned(only);
    const listed = only ? only.filter((name) => entryAt(join(this.folder, name))) : listFolder(this.folder);
    this.listedAt = Date.now();
    const fresh = listed.filter((name) => !this.seen.has(name) && !planned.has(name));
    const found: SessionLog[] = [];
    const before = this.seen.size;
    for (const name of sortByName([...fresh, ...planned.keys()], String)) {
      const header = planned.get(name);
      if (!header && !hasLog(this.folder, name)) continue;
      this.seen.add(name);
      try {
        const log = new SessionLog(join(this.folder, name), header, this.leavesText);
        if (header) this.folderless.set(name, log);
        found.push(log);
      } catch (error) {
        this.setAside(name, error);
      }
      yield;
    }
    if (found.length > 0) this.sessions = [...this.sessions, ...found];

    const begun = this.folderless.size > 0 ? listed.flatMap((name) => this.folderless.get(name) ?? []) : [];
    for (const log of begun) {
      this.folderless.delete(log.name);
      try {
        if (!log.hasFolder) log.noteFolder();
      } catch (error) {
        this.setAside(log.name, error);
      }
      yield;
    }
    return this.seen.size > before || begun.length > 0;
  }

  /** The headers of the sessions that are new here and have not been noted to have begun. */
  private *findPlanned(only: readonly string[] | undefined): Generator<void, Map<string, Header>> {
    const { record, notes } = this;
    const planned = new Map<string, Header>();
    if (this.plannedBy === record) return planned;
    if (!only) this.plannedBy = record;
    const isWanted = (name: string): boolean =>
      !this.seen.has(name) && !notes.spent.has(name) && (!only || only.includes(name));
    const wanted = new Set(record.sessions.filter(isWanted));
    try {
      for (const [name, header] of wanted.size > 0 ? readPlanned(this.folder) : []) {
        if (wanted.has(name)) planned.set(name, header);
        yield;
      }
    } catch (error) {
      const id = `${this.name}/${PLANNED_FILE}`;
      if (!this.damaged.some((each) => each.id === id))
        this.damaged.push({ id, problem: getErrorMessage(error), knownCost: 0 });
    }
    return planned;
  }

  private setAside(name: string, error: unknown): void {
    this.sessions = this.sessions.filter((log) => log.name !== name);
    const knownCost = error instanceof DamagedDataError ? salvageCost(join(this.folder, name)) : 0;
    this.damaged.push({ id: `${this.name}/${name}`, problem: getErrorMessage(error), knownCost });
  }
}

function finish<T>(work: Generator<void, T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
