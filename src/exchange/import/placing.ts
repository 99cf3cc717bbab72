// Decides which imported sessions are new to a study, which it already has, and which replace an existing one.

import { relative, resolve } from 'node:path';
import type { Header } from '../../session/events.js';
import { applyEvent, newSession } from '../../session/fold.js';
import type { Session } from '../../session/session.js';
import { groupBy } from '../../stats/collections.js';
import { pairSides } from '../../store/conversations.js';
import { slugify } from '../../study/planning/session-names.js';
import { listSome } from '../../text/suggest.js';
import { separateGroups } from './group-ids.js';
import { findRandomCallId, hash, type ImportedSession } from './imported-session.js';
import { checkSessionCount } from './limits.js';
import { asFork, FILED_AS_FORK } from './overlaps.js';
import { gatherEvidence, holdsSteps, type IncomingLog, isLonger, relate, type StoredSession } from './same-run.js';
import { SessionRoll } from './session-roll.js';
import type { ImportedHeader } from './stored-header.js';
import { amendHeader, renewHeader } from './stored-header.js';

const LONGEST_LABEL = 50;
const FORKED_FROM = /^(\{"type":"forked",.*"parent":"[^"/]*\/)([^"]+)/gm;

export interface PlacedSession
  extends Pick<ImportedSession, 'path' | 'header' | 'lines' | 'notes' | 'origin' | 'isFork'> {
  name: string;
}

export interface ImportPlan {
  added: PlacedSession[];
  /** Later states of sessions that were there. */
  replaced: PlacedSession[];
  /** `name` is the session that already has all that the log holds. */
  skipped: { name: string; path: string }[];
  /** New first lines for sessions whose events stay as they are. */
  amended: Map<string, ImportedHeader>;
  /** Those of them whose scores have changed. */
  rescored: Set<string>;
  passedOver: { path: string; problem: string }[];
  /** The session that each log of the import became, or was found to be. */
  names: Map<ImportedSession, string>;
}

export function foldLog(header: Header, lines: string): Session {
  const session = newSession(header);
  for (const line of lines.split('\n')) if (line !== '') applyEvent(session, JSON.parse(line));
  return session;
}

/** Identifies a file by its path relative to the study, which stays the same when a folder that holds both is moved. */
function locate(session: ImportedSession, studyFolder: string): IncomingLog {
  const { path, key, responses, label, lines } = session;
  const source = hash(responses?.sessionId ?? [relative(resolve(studyFolder, '..'), resolve(path)), key]);
  const header = { ...session.header, imported: { ...session.header.imported, source } };
  let folded: Session | undefined;
  return {
    ...session,
    header,
    stem: slugify(slugify(label).slice(0, LONGEST_LABEL)) || 'log',
    read: () => {
      folded ??= foldLog(header, lines);
      return folded;
    },
  };
}

class ImportPlanner {
  readonly placing: ImportPlan = {
    added: [],
    replaced: [],
    skipped: [],
    amended: new Map(),
    rescored: new Set(),
    passedOver: [],
    names: new Map(),
  };
  private readonly held: StoredSession[];
  private readonly byDigest: Map<string, StoredSession[]>;
  /** The sessions that this import will write, by name. */
  private readonly pending = new Map<string, PlacedSession>();
  private readonly roll: SessionRoll;

  constructor(present: ReadonlyMap<string, Session>, taken: readonly string[]) {
    this.held = [...present].flatMap(([name, session]) => {
      const { imported } = session.header;
      if (!imported) return [];
      const header = { ...session.header, imported };
      return { name, header, callId: findRandomCallId(session), read: () => session, foundIn: new Set<string>() };
    });
    this.byDigest = groupBy(this.held, ({ header }) => header.imported.digest);
    this.roll = new SessionRoll(
      [...present.values()].map(({ header }) => header),
      taken,
    );
  }

  /** This method and the next two return the name of the log's session, if they find one. */
  findEqual(log: IncomingLog): string | undefined {
    const { digest, runId } = log.header.imported;
    const same = this.byDigest
      .get(digest)
      ?.find(({ header: { imported } }) => imported.digest === digest && (imported.runId ?? runId) === runId);
    if (!same) return undefined;
    // An export may have the same messages and yet be further on, as when a cycle has ended since.
    if (log.origin && isLonger(log.read(), same.read())) return this.replace(same, log);
    this.amend(same, log);
    return this.skip(same, log);
  }

  findSameRun(log: IncomingLog, isCandidate: (held: StoredSession) => boolean): string | undefined {
    const { digest, runId } = log.header.imported;
    const candidates = this.held.filter(isCandidate);
    const related = candidates
      .map((held) => ({ held, relation: relate(log, held) }))
      .filter(({ relation }) => relation);
    const [longest] = related
      .filter(({ relation }) => relation === 'later')
      .sort((a, b) => b.held.read().revision - a.held.read().revision);
    if (longest) return this.replace(longest.held, log);
    const wasOnce = ({ header: { imported }, foundIn }: StoredSession): boolean =>
      imported.runId === runId && !foundIn.has(log.path) && Boolean(imported.formerDigests?.includes(digest));
    const fuller = related.find(({ relation }) => relation === 'earlier')?.held ?? candidates.find(wasOnce);
    return fuller && this.skip(fuller, log);
  }

  add(given: IncomingLog): string | undefined {
    const relatives = given.responses ? this.held.map((held) => ({ held, relation: relate(given, held) })) : [];
    const whole = relatives.find(({ relation }) => relation === 'part')?.held;
    if (whole) {
      const problem = `${given.path}: it has only some turns of the run ${whole.name}. Import all of that run's files together.`;
      this.placing.passedOver.push({ path: given.path, problem });
      return undefined;
    }
    const original = relatives.find(
      ({ held, relation }) => relation === 'fork' && held.header.condition === given.header.condition,
    );
    const log = original ? asFork(given, original.held.name) : given;
    const { path, lines, origin, isFork, earlier, callId, read } = log;
    const { name, header, warning } = this.roll.enrol(log);
    const shorter = [...earlier].flatMap((digest) => this.byDigest.get(digest) ?? []).at(-1);

    const notes = [
      shorter &&
        `it begins with all of ${shorter.name}, but may be a different run; if it is the same run, move that session's folder away`,
      warning,
    ].flatMap((note) => note || []);
    const placed = { name, path, header, lines, origin, isFork, notes: [...log.notes, ...notes] };

    this.pending.set(name, placed);
    this.placing.added.push(placed);
    const held = { name, header, callId, read, foundIn: new Set([path]) };
    this.held.push(held);
    this.index(held);
    return name;
  }

  private index(held: StoredSession): void {
    const { digest } = held.header.imported;
    this.byDigest.set(digest, [...(this.byDigest.get(digest) ?? []), held]);
  }

  private skip(held: StoredSession, { path }: IncomingLog): string {
    held.foundIn.add(path);
    this.placing.skipped.push({ name: held.name, path });
    return held.name;
  }

  private amend(held: StoredSession, log: IncomingLog): void {
    const amended = amendHeader(held.header, log);
    if (!amended) return;
    held.header = amended.header;

    const pending = this.pending.get(held.name);
    if (pending) pending.header = held.header;
    else this.placing.amended.set(held.name, held.header);
    if (amended.isRescored && !pending) this.placing.rescored.add(held.name);
  }

  private replace(held: StoredSession, log: IncomingLog): string {
    const { name, header: stored } = held;
    const { path, lines, origin, isFork } = log;
    const header = renewHeader(stored, log);
    // Versions before format 3 made a session of each file of a run.
    const isPiece = (other: StoredSession): boolean =>
      other !== held &&
      !other.header.imported.runId &&
      Boolean(log.parts?.includes(other.header.imported.file)) &&
      holdsSteps(log.read(), other.read());
    const pieces = this.held.filter(isPiece).map((other) => other.name);
    const repeats =
      pieces.length > 0
        ? [`it now includes the turns of ${listSome(pieces)}, so move those folders away to avoid counting them twice`]
        : [];
    // It keeps the condition that it had.
    const notes = [...log.notes.filter((note) => !note.startsWith(FILED_AS_FORK)), ...repeats];
    const placed = { name, path, header, lines, origin, isFork, notes };

    const pending = this.pending.get(name);
    if (pending) {
      this.placing.skipped.push({ name, path: pending.path });
      Object.assign(pending, placed);
    } else {
      this.pending.set(name, placed);
      this.placing.replaced.push(placed);
      this.placing.amended.delete(name);
    }
    Object.assign(held, { header, callId: log.callId, read: log.read });
    held.foundIn.add(path);
    this.index(held);
    return name;
  }
}

/** What the sessions of an export's study are called here, where that is another name. */
export function makeRenamer(names: ImportPlan['names']): (study: string | undefined, name: string) => string {
  const renamed = new Map([...names].map(([{ origin, ownName }, name]) => [`${origin?.study.name}/${ownName}`, name]));
  return (study, name) => renamed.get(`${study}/${name}`) ?? name;
}

/** `present` are the study's sessions by name, and `taken` is every name in its folder. */
export function place(
  sessions: readonly ImportedSession[],
  studyFolder: string,
  present: ReadonlyMap<string, Session> = new Map(),
  taken: readonly string[] = [],
): ImportPlan {
  const placer = new ImportPlanner(present, taken);
  const { placing } = placer;
  // The surest matches come first, so that no log takes the session of another that is a better fit.
  const passes: ((log: IncomingLog) => string | undefined)[] = [
    (log) => placer.findEqual(log),
    (log) => placer.findSameRun(log, (held) => gatherEvidence(log, held).isSameSource),
    (log) => placer.findEqual(log) ?? placer.findSameRun(log, () => true) ?? placer.add(log),
  ];
  for (const pass of passes) {
    for (const session of sessions.filter((each) => !placing.names.has(each))) {
      const name = pass(locate(session, studyFolder));
      if (name !== undefined) placing.names.set(session, name);
    }
  }
  checkSessionCount('That would make', present.size + placing.added.length);

  separateGroups(
    placing.added,
    [...present.values()].map(({ header }) => header),
  );
  for (const [side, group] of pairSides([...placing.replaced, ...placing.added]))
    side.header = { ...side.header, group };

  const rename = makeRenamer(placing.names);
  for (const placed of [...placing.added, ...placing.replaced].filter(({ isFork, origin }) => isFork && origin)) {
    placed.lines = placed.lines.replace(
      FORKED_FROM,
      (_, start, parent) => start + rename(placed.origin?.study.name, parent),
    );
  }
  return placing;
}
