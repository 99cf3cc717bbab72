// The design and events of a session, as stored in an export's `untasked` metadata. The texts are left out, because the
// export has them as messages. An import combines the two again.
import { basename, join } from 'node:path';
import * as z from 'zod';
import { type Event, eventSchema, headerSchema, setupSchema } from '../session/events.js';
import { NO_RESULT } from '../session/placeholders.js';
import { isDesignAssumed, isDone } from '../session/session.js';
import { readPlain } from '../store/plain-files.js';
import { EVENTS_FILE, type SessionLog } from '../store/session-log.js';
import { bankSchema, type StudyRecord, studyRecordSchema } from '../store/study-record.js';
import { isSameSetup } from '../study/planning/dealing.js';

/** The omitted fields are in the session's metadata or in its messages. */
const ownHeaderSchema = headerSchema.omit({
  type: true,
  format: true,
  model: true,
  condition: true,
  prompt: true,
  tools: true,
  imported: true,
});

export const designMetadataSchema = z.object({
  header: ownHeaderSchema,
  study: studyRecordSchema
    .pick({ name: true, factors: true, measures: true, scores: true, primary: true, departures: true })
    .extend(studyRecordSchema.pick({ rubrics: true, seed: true }).partial().shape)
    .extend({ bank: bankSchema.omit({ rows: true }).optional() }),
  /** In a bank, the texts of its setup before its stimulus was filled in. */
  unfilled: setupSchema.pick({ prompt: true, settings: true, wording: true }).optional(),
  /** Where its setup stands in the study. The order of conditions decides which is the baseline. */
  setup: z.int(),
  /** Set when the session was added to its study later. */
  batch: studyRecordSchema.shape.batches.unwrap().element.omit({ sessions: true }).optional(),
  scores: headerSchema.shape.imported.unwrap().shape.scores,
  replacedScores: z.array(z.string()).optional(),
  isAssumed: z.literal(true).optional(),
  isDone: z.boolean(),
  events: z.array(eventSchema),
});
export type DesignMetadata = z.infer<typeof designMetadataSchema>;

/**
 * Also removes anything that could reveal the user's machine, such as error messages, and data that only the provider
 * can read.
 */
function withoutWords(event: Event): Event[] {
  switch (event.type) {
    case 'step': {
      const {
        native: _native,
        framing: _framing,
        notice: _notice,
        hostedCalls: _calls,
        written: _text,
        ...rest
      } = event;
      return [{ ...rest, text: '', reasoning: '', calls: [] }];
    }
    case 'turn':
      return [{ ...event, native: undefined, framing: undefined, notice: undefined }];
    case 'result':
      return [{ ...event, text: event.text === NO_RESULT ? NO_RESULT : '' }];
    case 'fault':
      return [{ ...event, message: '', partial: undefined }];
    case 'paused':
    case 'failed':
    case 'resumed':
      return [];
    default:
      return [event];
  }
}

export function buildDesignMetadata(
  { name, folder, session, isStored }: SessionLog,
  record: StudyRecord,
): { design: DesignMetadata } {
  const { factors, measures, scores, primary, departures, batches, setups, seed } = record;
  const rubrics = record.rubrics.map(({ file, text }) => ({ file: basename(file), text }));
  const setup = setups.findIndex((each) => isSameSetup(each, session.header));
  const bank = record.bank && { columns: record.bank.columns, factors: record.bank.factors };
  const planned = bank && setups[setup];
  const batch = batches.find(({ sessions }) => sessions.includes(name));
  // A running session's file may be ahead of what is being exported.
  const lines = isStored ? readPlain(join(folder, EVENTS_FILE)).split('\n', 1 + session.revision) : [];
  const design = {
    header: ownHeaderSchema.parse(session.header),
    study: { name: record.name, factors, measures, scores, primary, departures, rubrics, seed, bank },
    unfilled: planned && { prompt: planned.prompt, settings: planned.settings, wording: planned.wording },
    setup: setup < 0 ? setups.length : setup,
    batch: batch && { at: batch.at, finished: batch.finished, begun: batch.begun },
    scores: session.header.imported?.scores,
    replacedScores: session.header.imported?.replacedScores,
    isAssumed: isDesignAssumed(session.header) || undefined,
    isDone: isDone(session),
    events: lines.slice(1).flatMap((line) => withoutWords(eventSchema.parse(JSON.parse(line)))),
  };
  return { design };
}
