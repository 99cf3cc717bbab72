// A conversation as a session that has neither a name nor a place in a study yet.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { splitModelId } from '../../models/model-id.js';
import { leftAlone } from '../../protocols/left-alone/protocol.js';
import { IMPORTED } from '../../protocols/plain.js';
import { PROTOCOLS } from '../../protocols/protocols.js';
import { eventSchema, FORMAT, type Header, settingsSchema } from '../../session/events.js';
import { applyEvent, newSession } from '../../session/fold.js';
import type { ModelSpec } from '../../session/model-spec.js';
import { UNKNOWN_MODEL, UNKNOWN_PROVIDER } from '../../session/placeholders.js';
import { seedFrom } from '../../stats/random.js';
import { ONLY_CONDITION } from '../../study/cells.js';
import type { DesignStamp } from '../design-stamp.js';
import { answersOf, type Conversation, type Entry, type Imported } from './conversation.js';
import { type Arrangement, arrange } from './cycles.js';
import { eventsOf } from './events.js';
import { isAsExported, restoredEvents } from './own-export.js';
import { withVisibleTextOnly } from './visible-text.js';

export interface ImportedSession extends Pick<Conversation, 'label' | 'responses' | 'notes'> {
  path: string;
  header: Header & { imported: Imported };
  /** The log's lines after its header. */
  lines: string;
  epoch: number;
  isFork: boolean;
  /** The name that it had when this lab exported it. */
  ownName?: string;
  /** What this lab's own export says of the study that it was in. */
  origin?: Pick<DesignStamp, 'study' | 'setup' | 'batch'>;
  /** The digests that it had while it was shorter. */
  earlier: string[];
}

export interface ImportFlags {
  model?: string;
  condition?: string;
}

const hash = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/** One after each message. They are of what was said, so a log that is renamed, converted or scored again keeps them. */
function digestsOf({ stamp, identity, entries }: Conversation): string[] {
  const saidIn = (entry: Entry): unknown => (entry.role === 'assistant' ? [entry.text, entry.calls] : entry.text);
  const digests = [hash(stamp?.identity ?? identity)];
  for (const entry of entries) digests.push(hash([digests.at(-1), entry.role, saidIn(entry)]));
  return digests;
}

function chooseModel(recorded: ModelSpec | undefined, named: string | undefined, notes: Set<string>): ModelSpec {
  if (named && (!recorded || splitModelId(recorded.id).provider === UNKNOWN_PROVIDER))
    return { ...recorded, id: named };
  if (named && named !== recorded?.id) notes.add(`the log names ${recorded?.id}, so --model is not used`);
  return recorded ?? { id: UNKNOWN_MODEL };
}

function lacksOf(conversation: Conversation, { prompt, cycles }: Arrangement, model: ModelSpec): Imported['lacks'] {
  const { from, harness, tools, entries, stamp } = conversation;
  const answers = answersOf(entries);
  const lacks: [Imported['lacks'][number], boolean][] = [
    ['model', model.id === UNKNOWN_MODEL],
    // Inspect records every message, so a sample without a system message had none.
    ['prompt', prompt === undefined && from !== 'inspect'],
    ['tools', tools === undefined],
    ['openings', cycles.some(({ opening }) => opening === undefined)],
    ['cycles', harness?.segmented === false],
    ['times', answers.length === 0 || answers.some(({ at }) => at === undefined)],
  ];
  return lacks.flatMap(([what, isLacking]) =>
    (stamp && what !== 'model' ? stamp.lacks.includes(what) : isLacking) ? [what] : [],
  );
}

/** Reports pool by condition, and a contreact run's metrics mean nothing for other transcripts. */
function conditionOf({ stamp, part, harness, from }: Conversation, named: string | undefined): string {
  if (part) return named ? `${named}-${part}` : part;
  return named ?? stamp?.condition ?? (harness ? from : ONLY_CONDITION);
}

/** What stands in for the design of a session that was run elsewhere. */
function assumedDesign(conversation: Conversation, { cycles }: Arrangement, digest: string): DesignStamp['header'] {
  const { from, harness, partner, entries } = conversation;
  const answers = answersOf(entries);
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

/** The design in this lab's own export, as far as it still holds. */
function exportedDesign({ stamp }: Conversation, arranged: Arrangement, flags: ImportFlags): DesignStamp | undefined {
  if (!stamp?.design) return undefined;
  if (!isAsExported(stamp.design, arranged)) {
    arranged.notes.add('messages were added or removed after the export, so nothing but its messages comes back');
    return undefined;
  }
  const { header, study } = stamp.design;
  const protocol = PROTOCOLS.some(({ name }) => name === header.protocol) ? header.protocol : IMPORTED;
  // Under another condition's name it is in no cell of its design.
  return flags.condition
    ? {
        ...stamp.design,
        header: { ...header, protocol, levels: {} },
        study: { ...study, factors: [], primary: undefined },
      }
    : { ...stamp.design, header: { ...header, protocol } };
}

/** `twins` counts how often each digest has come up in the file so far. */
export function importedSessionOf(
  asSaved: Conversation,
  path: string,
  flags: ImportFlags,
  twins: Map<string, number>,
): ImportedSession {
  // This lab's own exports are parted and marked already.
  const conversation = asSaved.stamp ? asSaved : withVisibleTextOnly(asSaved);
  const { from, stamp, label, epoch = 1, responses } = conversation;
  const arranged = arrange(conversation);
  const design = exportedDesign(conversation, arranged, flags);
  const named = chooseModel(stamp?.model ?? conversation.model, flags.model, arranged.notes);
  const model = { ...named, ...conversation.sampling };

  // Equal conversations in one file are separate runs that happen to agree.
  const earlier = digestsOf(asSaved);
  const content = earlier.pop() ?? '';
  const before = stamp || from === 'inspect' ? 0 : (twins.get(content) ?? 0);
  twins.set(content, before + 1);
  const digest = before > 0 ? hash([content, before]) : content;

  const scores = { ...design?.scores, ...conversation.scores };
  const header: ImportedSession['header'] = {
    type: 'session',
    format: FORMAT,
    ...(design?.header ?? assumedDesign(conversation, arranged, digest)),
    condition: conditionOf(conversation, flags.condition),
    model,
    prompt: arranged.prompt ?? '',
    tools: stamp?.tools ?? conversation.tools ?? [],
    imported: {
      from,
      file: basename(path),
      digest,
      lacks: lacksOf(conversation, arranged, model),
      hasDesign: (design && !design.isAssumed) || undefined,
      scores: Object.keys(scores).length > 0 ? scores : undefined,
    },
  };

  // A log that could not be read back must never be written.
  const session = newSession(header);
  const events = design ? restoredEvents(design, arranged) : eventsOf(conversation, arranged, header.at);
  const lines = events.map((event) => {
    applyEvent(session, eventSchema.parse(event));
    return `${JSON.stringify(event)}\n`;
  });
  if (responses && session.servedBy.size > 1) {
    arranged.notes.add('more than one model answered, and it is filed under the first');
  }
  return {
    path,
    header,
    lines: lines.join(''),
    label,
    epoch,
    responses,
    isFork: session.fork !== undefined,
    ownName: stamp?.name,
    origin: design && { study: design.study, setup: design.setup, batch: design.batch },
    earlier,
    notes: [...conversation.notes, ...arranged.notes],
  };
}
