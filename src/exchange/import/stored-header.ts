// Updates the header of a session that a study already has, when the same run is imported again.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listReplacedScores } from '../../session/imported.js';
import { UNKNOWN_MODEL } from '../../session/placeholders.js';
import { withRevision } from './conversation.js';
import type { ImportedSession } from './imported-session.js';
import type { IncomingLog } from './same-run.js';

export type ImportedHeader = ImportedSession['header'];

/** What the user chose at the first import stays, and so does the session's place in the design. */
function mergeHeaders(stored: ImportedHeader, { header, revision, namesModel }: IncomingLog): ImportedHeader {
  const { run, seed, levels, paraphrase, stimulus } = stored;
  const isUnnamed = stored.model.id === UNKNOWN_MODEL && namesModel;
  const model = isUnnamed ? header.model : withRevision({ ...header.model, id: stored.model.id }, revision);
  const lacks = header.imported.lacks.filter((what) => what !== 'model');
  return {
    ...header,
    run,
    seed,
    levels,
    paraphrase,
    ...(stimulus && { stimulus }),
    model,
    group: stored.group ?? header.group,
    at: lacks.includes('times') ? stored.at : header.at,
    // A conversation has no sides until the second model has spoken.
    condition: header.settings.partner && !stored.settings.partner ? header.condition : stored.condition,
    prompt: header.imported.from === 'contreact' ? stored.prompt || header.prompt : header.prompt,
    imported: { ...header.imported, lacks: model.id === UNKNOWN_MODEL ? ['model', ...lacks] : lacks },
  };
}

/** The header for a later state of the same log. */
export function renewHeader(stored: ImportedHeader, log: IncomingLog): ImportedHeader {
  const merged = mergeHeaders(stored, log);
  const formerDigests = [...(stored.imported.formerDigests ?? []), stored.imported.digest];
  return { ...merged, imported: { ...merged.imported, formerDigests } };
}

/** Adds new scores, and what versions before format 3 did not read from the same file. Undefined if nothing is new. */
export function amendHeader(
  stored: ImportedHeader,
  log: IncomingLog,
): { header: ImportedHeader; isRescored: boolean } | undefined {
  const fresh = log.header.imported;
  const scores = { ...stored.imported.scores, ...fresh.scores };
  const isRescored = !isDeepStrictEqual(scores, { ...stored.imported.scores });
  const isOld =
    !stored.imported.runId && stored.imported.from === fresh.from && stored.imported.file === basename(log.path);
  if (!isRescored && !isOld) return undefined;
  const { model, settings, imported } = mergeHeaders(stored, log);
  const { file, folder, within, runId, source } = fresh;
  const lacks = stored.imported.lacks.filter((what) => what !== 'model' || imported.lacks.includes(what));
  const header = isOld
    ? { ...stored, model, settings, imported: { ...stored.imported, file, folder, within, runId, source, lacks } }
    : stored;
  const replacedScores = listReplacedScores(stored.imported, fresh);
  return {
    isRescored,
    header: isRescored ? { ...header, imported: { ...header.imported, scores, replacedScores } } : header,
  };
}
