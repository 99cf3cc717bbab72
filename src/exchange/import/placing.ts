// Decides which sessions are new to a study, and what they are called there.
import { isDeepStrictEqual } from 'node:util';
import type { Header } from '../../session/events.js';
import { runLetter, slugOf } from '../../study/session-names.js';
import { NAME } from '../../study/study-file.js';
import type { Imported } from './conversation.js';
import type { ImportedSession } from './imported-session.js';
import { checkSessionCount } from './limits.js';

const LONGEST_LABEL = 50;
const FORKED_FROM = /^(\{"type":"forked",.*"parent":"[^"/]*\/)([^"]+)/gm;
const UNLIKE = 'reports pool it with sessions that had another prompt or other settings; --condition keeps them apart';

const setupKey = ({ protocol, prompt, model, settings }: Header): string =>
  JSON.stringify([protocol, prompt, model.temperature, model.reasoning, settings.operator, settings.partner?.model.id]);

export interface Placed extends Pick<ImportedSession, 'path' | 'header' | 'lines' | 'notes' | 'origin' | 'isFork'> {
  name: string;
}

export interface Placing {
  added: Placed[];
  /** `name` is the session that already has the same content. */
  skipped: { name: string; path: string }[];
  /** All the scores of sessions that were there already, where a log has new ones or others. */
  rescored: Map<string, Imported['scores']>;
}

/** A fork names its parent, which may have had to take another name here. */
function withParentsRenamed(added: readonly Placed[], renamed: ReadonlyMap<string, string>): Placed[] {
  return added.map((placed) => ({
    ...placed,
    lines: placed.lines.replace(
      FORKED_FROM,
      (_, start, parent) => start + (renamed.get(`${placed.origin?.study.name}/${parent}`) ?? parent),
    ),
  }));
}

/** `present` are the study's sessions by name, and `taken` is every name in its folder. */
export function place(
  sessions: readonly ImportedSession[],
  present: ReadonlyMap<string, Header>,
  taken: readonly string[],
): Placing {
  const placing: Placing = { added: [], skipped: [], rescored: new Map() };
  // Some file systems ignore letter case.
  const names = new Set([...taken, 'rubrics', 'study.json', 'notebook.json'].map((name) => name.toLowerCase()));
  const isFree = (name: string): boolean => NAME.test(name) && !names.has(name.toLowerCase());
  const byDigest = new Map([...present].map(([name, { imported }]) => [imported?.digest, name]));
  const armOf = ({ model, condition }: Header): string => JSON.stringify([model.id, condition]);
  const latest = new Map([...present.values()].sort((a, b) => a.run - b.run).map((header) => [armOf(header), header]));
  // A coding agent's log may change as it grows, as by a rewind, but it keeps the time of its first step.
  const startOf = ({ at, condition, imported }: Header): string => JSON.stringify([imported?.from, condition, at]);
  const byStart = new Map([...present].map(([name, header]) => [startOf(header), name]));
  const renamed = new Map<string, string>();

  for (const { path, header, lines, label, epoch, ownName, origin, isFork, earlier, responses, notes } of sessions) {
    const same = byDigest.get(header.imported.digest);
    if (same !== undefined) {
      placing.skipped.push({ name: same, path });
      if (origin && same !== ownName) renamed.set(`${origin.study.name}/${ownName}`, same);
      const fresh = placing.added.find(({ name }) => name === same)?.header.imported;
      const known = placing.rescored.get(same) ?? (fresh ?? present.get(same)?.imported)?.scores ?? {};
      const scores = { ...known, ...header.imported.scores };
      if (isDeepStrictEqual(scores, known)) continue;
      if (fresh) fresh.scores = scores;
      else placing.rescored.set(same, scores);
      continue;
    }
    // The letter also keeps a name from being an ordinary word, which blinding would mask in every transcript.
    const stem = slugOf(slugOf(label).slice(0, LONGEST_LABEL)) || 'log';
    let name = ownName ?? '';
    for (let letter = epoch; !isFree(name); letter++) name = `${stem}-${runLetter(letter)}`;
    const shorter = byDigest.get(earlier.findLast((digest) => byDigest.has(digest)) ?? '');
    const alike = responses && byStart.get(startOf(header));
    const shared = shorter ? `with all of ${shorter}` : alike && `as ${alike} does`;
    const overlap = shared ? [`it begins ${shared}; if they are one run, move that folder away`] : [];
    const before = latest.get(armOf(header));
    const unlike = before?.paraphrase === header.paraphrase && setupKey(before) !== setupKey(header) ? [UNLIKE] : [];
    const numbered = origin ? header : { ...header, run: (before?.run ?? 0) + 1 };
    if (origin && name !== ownName) renamed.set(`${origin.study.name}/${ownName}`, name);

    latest.set(armOf(header), numbered);
    names.add(name.toLowerCase());
    byDigest.set(header.imported.digest, name);
    placing.added.push({
      name,
      path,
      header: numbered,
      lines,
      origin,
      isFork,
      notes: [...notes, ...overlap, ...unlike],
    });
  }
  checkSessionCount('That would make', present.size + placing.added.length);
  return renamed.size > 0 ? { ...placing, added: withParentsRenamed(placing.added, renamed) } : placing;
}
