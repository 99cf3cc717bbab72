// Converts a parsed conversation into a session, which does not yet have a name or a place in a study.

import { createHash } from 'node:crypto';
import { splitModelId } from '../../models/model-id.js';
import { leftAlone } from '../../protocols/left-alone/protocol.js';
import { IMPORTED } from '../../protocols/plain.js';
import { PROTOCOLS } from '../../protocols/protocols.js';
import { eventSchema, FORMAT, type Header, settingsSchema } from '../../session/events.js';
import { applyEvent, newSession } from '../../session/fold.js';
import { listReplacedScores } from '../../session/imported.js';
import type { ModelSpec } from '../../session/model-spec.js';
import { UNKNOWN_MODEL, UNKNOWN_PROVIDER } from '../../session/placeholders.js';
import type { Session } from '../../session/session.js';
import { seedFrom } from '../../stats/random.js';
import { ONLY_CONDITION } from '../../study/planning/cells.js';
import type { DesignMetadata } from '../design-metadata.js';
import type { RatingMetadata } from '../rating-metadata.js';
import { type Conversation, type Entry, type Imported, listAnswers, withRevision } from './conversation.js';
import { type ArrangedConversation, arrange } from './cycles.js';
import { buildEvents } from './events.js';
import { checkJsonText } from './json-meter.js';
import { checkCount, checkMemory, MOST_MESSAGES } from './limits.js';
import { isAsExported, restoredEvents } from './own-export.js';
import { withVisibleTextOnly } from './visible-text.js';

export interface ImportedSession
  extends Pick<Conversation, 'label' | 'responses' | 'notes' | 'hasRunId' | 'key' | 'revision'> {
  path: string;
  header: Header & { imported: Imported };
  /** The log's lines after its header. */
  lines: string;
  epoch: number;
  isFork: boolean;
  /** The name that it had when this lab exported it. */
  ownName?: string;
  /** What this lab's own export says of the study that it was in. */
  origin?: Pick<DesignMetadata, 'study' | 'setup' | 'batch' | 'unfilled'>;
  /** The hashes of its shorter prefixes, which identify earlier states of the same log. */
  earlier: Set<string>;
  callId?: string;
  /** Whether its model is the one that the log names. */
  namesModel: boolean;
  /** The names of its files, where it has several. */
  parts?: string[];
  ratings?: RatingMetadata;
}

/** A file's path here, and what a session's header says of it. */
export interface Source extends Pick<Imported, 'folder' | 'file'> {
  path: string;
}

export interface ImportFlags {
  model?: string;
  condition?: string;
}

export const hash = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/**
 * A running hash after each message. It covers only what was said, so it survives renaming, converting or rescoring the
 * log.
 */
function computeDigests({ exported, identity, entries }: Conversation): string[] {
  const getContent = (entry: Entry): unknown => (entry.role === 'assistant' ? [entry.text, entry.calls] : entry.text);
  const digests = [hash(exported?.identity ?? identity)];
  for (const entry of entries) digests.push(hash([digests.at(-1), entry.role, getContent(entry)]));
  return digests;
}

/** The first id that a service drew at random. No other run has it. */
export function findRandomCallId(session: Session): string | undefined {
  return session.cycles
    .flatMap(({ steps }) => steps)
    .flatMap(({ calls }) => calls)
    .find(({ id }) => /[a-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}/i.test(id))?.id;
}

function chooseModel(recorded: ModelSpec | undefined, named: string | undefined, notes: Set<string>): ModelSpec {
  if (named && (!recorded || splitModelId(recorded.id).provider === UNKNOWN_PROVIDER))
    return { ...recorded, id: named };
  if (named && named !== recorded?.id) notes.add(`the log names ${recorded?.id}, so --model is not used`);
  return recorded ?? { id: UNKNOWN_MODEL };
}

function listMissingParts(
  conversation: Conversation,
  { prompt, cycles }: ArrangedConversation,
  model: ModelSpec,
): Imported['lacks'] {
  const { from, harness, tools, entries, exported } = conversation;
  const answers = listAnswers(entries);
  const lacks: [Imported['lacks'][number], boolean][] = [
    ['model', model.id.startsWith(UNKNOWN_MODEL)],
    // Inspect records every message, so a sample without a system message had none.
    ['prompt', prompt === undefined && from !== 'inspect'],
    ['tools', tools === undefined],
    ['openings', cycles.some(({ opening }) => opening === undefined)],
    ['cycles', harness?.segmented === false],
    ['times', answers.length === 0 || answers.some(({ at }) => at === undefined)],
  ];
  return lacks.flatMap(([what, isLacking]) =>
    (exported && what !== 'model' ? exported.lacks.includes(what) : isLacking) ? [what] : [],
  );
}

/** Reports pool by condition, and a contreact run's metrics mean nothing for other transcripts. */
function getCondition({ exported, part, harness, from }: Conversation, named: string | undefined): string {
  if (part) return named ? `${named}-${part}` : part;
  return named ?? exported?.condition ?? (harness ? from : ONLY_CONDITION);
}

/** A default design for a session that was run by another program. */
function assumedDesign(
  conversation: Conversation,
  { cycles }: ArrangedConversation,
  digest: string,
): DesignMetadata['header'] {
  const { from, harness, partner, entries } = conversation;
  const answers = listAnswers(entries);
  return {
    at: answers.find(({ at }) => at)?.at ?? new Date().toISOString(),
    protocol: from === 'contreact' ? leftAlone.name : IMPORTED,
    run: 1,
    seed: seedFrom(digest),
    levels: {},
    paraphrase: null,
    priced: answers.length > 0 && answers.every(({ cost }) => cost !== null),
    settings: settingsSchema.parse({
      cycles: Math.max(1, cycles.length),
      steps_per_cycle: leftAlone.design.steps_per_cycle,
      operator: harness?.hasOperator ? 'live' : 'off',
      operator_timeout_ms: null,
      auto_reply: '',
      context: 'pause',
      retries: 0,
      partner: partner && { model: partner, prompt: '' },
    }),
    wording: {},
  };
}

/** The design from untasked's own export, if the messages still match it. */
function exportedDesign(
  { exported }: Conversation,
  arranged: ArrangedConversation,
  flags: ImportFlags,
): DesignMetadata | undefined {
  if (!exported?.design) return undefined;
  if (!isAsExported(exported.design, arranged)) {
    arranged.notes.add('messages were added or removed after the export, so only its messages are restored');
    return undefined;
  }
  const { header, study } = exported.design;
  const protocol = PROTOCOLS.some(({ name }) => name === header.protocol) ? header.protocol : IMPORTED;
  // With a new condition name, the session no longer belongs to a cell of its original design.
  return flags.condition
    ? {
        ...exported.design,
        header: { ...header, protocol, levels: {} },
        study: { ...study, factors: [], primary: undefined },
      }
    : { ...exported.design, header: { ...header, protocol } };
}

/** Claude Code names a project's folder after its whole path, which must not get into an export. */
function hideProjectPath(path: string, from: Imported['from']): string {
  return from === 'claude-code' ? path.replace(/(?<=^|\/)(?:[A-Z]-)?-[^/]*-(?![^/]*\.jsonl$)/g, '') : path;
}

/** `twins` counts how often each digest has come up in the file so far. */
export function buildImportedSession(
  asSaved: Conversation,
  { path, folder, file }: Source,
  flags: ImportFlags,
  twins: Map<string, number>,
): ImportedSession {
  checkCount(`A conversation in ${path}`, asSaved.entries.length, MOST_MESSAGES, 'messages');
  checkMemory(path);
  for (const { calls } of listAnswers(asSaved.entries))
    for (const call of calls) checkJsonText(`A call in ${path}`, call.arguments);
  // In untasked's own exports, reasoning is already separate from the text, and calls written as text are already
  // marked.
  const conversation = asSaved.exported ? asSaved : withVisibleTextOnly(asSaved);
  const { from, exported, label, epoch = 1, responses, key, revision, within } = conversation;
  const hasRunId = conversation.hasRunId || exported !== undefined;
  const arranged = arrange(conversation);
  const design = exportedDesign(conversation, arranged, flags);
  const named = chooseModel(exported?.model ?? conversation.model, flags.model, arranged.notes);
  const sampling = Object.entries(conversation.sampling ?? {}).filter(([, value]) => value !== undefined);
  const model = withRevision({ ...named, ...Object.fromEntries(sampling) }, revision);

  // Equal conversations in one file are separate runs that happen to agree.
  const earlier = computeDigests(asSaved);
  const content = earlier.pop() ?? '';
  const before = exported || from === 'inspect' ? 0 : (twins.get(content) ?? 0);
  twins.set(content, before + 1);
  const digest = before > 0 ? hash([content, before]) : content;

  const scores = { ...design?.scores, ...conversation.scores };
  const header: ImportedSession['header'] = {
    type: 'session',
    format: FORMAT,
    ...(design?.header ?? assumedDesign(conversation, arranged, digest)),
    condition: getCondition(conversation, flags.condition),
    model,
    prompt: arranged.prompt ?? '',
    tools: exported?.tools ?? conversation.tools ?? [],
    imported: {
      from,
      folder: folder && hideProjectPath(folder, from),
      file: hideProjectPath(file, from),
      within,
      digest,
      runId: hash([
        exported?.identity ?? conversation.identity,
        ...(hasRunId ? [] : [conversation.model?.id, revision]),
      ]),
      lacks: listMissingParts(conversation, arranged, model),
      hasDesign: (design && !design.isAssumed) || undefined,
      scores: Object.keys(scores).length > 0 ? scores : undefined,
      replacedScores: listReplacedScores(design, { scores }),
    },
  };

  // A log that could not be read back must never be written.
  const session = newSession(header);
  const events = design ? restoredEvents(design, arranged) : buildEvents(conversation, arranged, header.at);
  let length = 0;
  const lines = events.map((event) => {
    applyEvent(session, eventSchema.parse(event));
    const line = `${JSON.stringify(event)}\n`;
    length += line.length;
    // Joining the lines takes as much again.
    checkMemory(path, length);
    return line;
  });
  if (asSaved.lacksRatings)
    arranged.notes.add(
      'its verdicts and labels were exported by an older version, without their rubrics; export the study again to restore them',
    );
  if (responses && session.servedBy.size > 1) {
    arranged.notes.add('more than one model answered, and the session is listed under the first');
  }
  return {
    path,
    header,
    lines: lines.join(''),
    label,
    epoch,
    responses,
    isFork: session.fork !== undefined,
    ownName: exported?.name,
    origin: design && { study: design.study, setup: design.setup, batch: design.batch, unfilled: design.unfilled },
    hasRunId,
    key,
    revision,
    callId: findRandomCallId(session),
    namesModel: conversation.model !== undefined,
    ratings: exported?.ratings,
    earlier: new Set(earlier),
    notes: [...conversation.notes, ...arranged.notes],
  };
}
