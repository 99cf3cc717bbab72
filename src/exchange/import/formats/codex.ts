// Reads Codex rollout files. They hold Responses API items, mixed with events that repeat those items and count their
// tokens.
import * as z from 'zod';
import { buildUsage } from '../../../models/usage.js';
import type { Usage } from '../../../session/messages.js';
import { countSchema, effortSchema, timeSchema, wordSchema } from '../content.js';
import { type Answer, FORK, listAnswers, modelNamed, SUB_AGENT } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { checkHasNoWords, isModelsMessage } from '../lost-words.js';
import { type LogFormat, shortLabel } from './format.js';
import { ItemReader } from './responses.js';

const metaSchema = z.object({
  id: wordSchema,
  model_provider: z.string().nullish(),
  base_instructions: z.object({ text: z.string() }).nullish().catch(undefined),
  forked_from_id: wordSchema,
  /** Set if its history is in another file. */
  history_base: z.unknown().optional(),
  subagent_history_start_ordinal: countSchema,
});
type Meta = z.infer<typeof metaSchema>;
const contextSchema = z.object({ model: wordSchema, effort: effortSchema });

const tokensSchema = z.object({
  input_tokens: countSchema,
  cached_input_tokens: countSchema,
  cache_write_input_tokens: countSchema,
  output_tokens: countSchema,
  reasoning_output_tokens: countSchema,
});
const infoSchema = z.object({ total_token_usage: tokensSchema.nullish(), last_token_usage: tokensSchema }).nullish();

const readUsage = (tokens: z.infer<typeof tokensSchema>): Usage | null =>
  buildUsage({
    input: tokens.input_tokens,
    output: tokens.output_tokens,
    reasoning: tokens.reasoning_output_tokens,
    cacheRead: tokens.cached_input_tokens,
    cacheWrite: tokens.cache_write_input_tokens,
  });

/**
 * Assigns the token counts of older versions to their steps. A count is repeated until the next one, and may come
 * before or after its step.
 */
class TokenCounter {
  private total = '';
  private unmetered?: Answer;
  private early?: Usage | null;
  private last?: Answer;
  /** Whether the last step's count came before it. */
  wasEarly = false;

  noteStep(step: Answer): void {
    if (step === this.last) return;
    this.wasEarly = Boolean(this.early);
    step.usage = this.early ?? null;
    [this.last, this.unmetered, this.early] = [step, this.early ? undefined : step, undefined];
  }

  /** Whether the count is a new one. */
  noteCount(event: JsonNode): boolean {
    const info = event.field('info').parse(infoSchema);
    const total = JSON.stringify(info?.total_token_usage ?? info?.last_token_usage);
    if (!info || total === this.total) return false;
    const usage = readUsage(info.last_token_usage);
    if (this.unmetered) this.unmetered.usage = usage;
    else this.early = usage;
    [this.total, this.unmetered] = [total, undefined];
    return true;
  }

  /** A count never belongs to a step on the other side of a prompt or a summary. */
  reset(): void {
    [this.unmetered, this.early] = [undefined, undefined];
  }
}

const findPayload = (records: readonly JsonNode[], type: string): JsonNode | undefined =>
  records.find((record) => record.is('type', type))?.field('payload');

/** Such ids sort by the time at which they were made. */
const isTimedId = (id: unknown): id is string => typeof id === 'string' && /^[\da-f]{8}-[\da-f]{4}-7/.test(id);

/** How many lines a fork or a sub-agent has copied from its parent: those before its own first turn. */
function countInherited(records: readonly JsonNode[], meta: Meta | undefined): number {
  const { id, subagent_history_start_ordinal: start } = meta ?? {};
  const getTurnId = (record: JsonNode): unknown => record.field('payload').field('turn_id').value;
  const holdsParent = records.some(
    (each) => each.is('type', 'session_meta') && each.field('payload').field('id').value !== id,
  );
  let own = 0;
  if (start !== undefined) own = records.findIndex((record) => Number(record.field('ordinal').value) >= start);
  else if (holdsParent && isTimedId(id) && records.map(getTurnId).some(isTimedId)) {
    own = records.map(getTurnId).findIndex((turn) => isTimedId(turn) && turn >= id);
  }
  return own < 0 ? records.length : own;
}

function readItems(records: readonly JsonNode[], meter: TokenCounter, firstModel: string | undefined): ItemReader {
  const reader = new ItemReader();
  let servedBy = firstModel ?? null;
  // Newer versions record each response's tokens as it ends, and go on with the running counts too.
  let hasRecords = false;

  for (const record of records) {
    const payload = record.field('payload');
    // The first rollouts had the items bare.
    const item = record.is('type', 'response_item') ? payload : !record.has('payload') && record.has('type') && record;
    if (item) {
      if (item.is('type', 'ghost_snapshot')) continue;
      const step = reader.add(item, record.field('timestamp').parse(timeSchema));
      if (step) meter.noteStep(Object.assign(step, { servedBy }));
      else if (item.is('role', 'user')) meter.reset();
      // Versions that count a response before its items also put each result straight after its call.
      reader.resultsEndSteps = !meter.wasEarly;
    } else if (record.is('type', 'turn_context')) {
      servedBy = payload.parse(contextSchema).model ?? servedBy;
      reader.endStep();
    } else if (record.is('type', 'compacted')) {
      const summary = payload.field('message').parse(wordSchema);
      const last = reader.entries.at(-1);
      // The response that wrote the summary is logged like any other, but it answered nobody.
      if (last?.role === 'assistant' && last.text && summary?.endsWith(last.text)) reader.entries.pop();
      if (summary) reader.give({ role: 'system', text: summary });
      reader.notes.add('its context was compacted, and the tokens for that are left out');
      meter.reset();
    } else if (record.is('type', 'token_usage_record')) {
      const step = reader.endStep();
      if (step) step.usage = readUsage(payload.field('usage').parse(tokensSchema));
      hasRecords = true;
    } else if (payload.is('type', 'token_count')) {
      if (!hasRecords && meter.noteCount(payload)) reader.endStep();
    } else if (payload.is('type', 'thread_rolled_back'))
      reader.notes.add('some turns were rolled back, and they are kept');
    else if ([record, payload].some(isModelsMessage)) checkHasNoWords(record.has('payload') ? payload : record);
  }
  return reader;
}

export const codex: LogFormat = {
  isAppendedTo: true,
  fits: (record) =>
    (record.is('type', 'session_meta', 'response_item') && record.has('payload')) || record.is('record_type', 'state'),
  read({ label, records }) {
    const header = findPayload(records, 'session_meta');
    const meta = header?.parse(metaSchema);
    const inherited = countInherited(records, meta);
    const own = records.slice(inherited);
    const first = findPayload(own, 'turn_context')?.parse(contextSchema);

    // The parent's last count may be repeated after the copy.
    const meter = new TokenCounter();
    const copied = records.slice(0, inherited).map((record) => record.field('payload'));
    for (const event of copied) if (event.is('type', 'token_count')) meter.noteCount(event);
    meter.reset();
    const { entries, notes } = readItems(own, meter, first?.model);

    const isFork = Boolean(meta?.forked_from_id || meta?.history_base);
    if (inherited > 0 || meta?.history_base) notes.add('it continues another rollout, whose history is not included');
    else if (isFork) notes.add('it may repeat steps and tokens of the rollout that it was forked from');
    const model = modelNamed(
      first?.model && meta?.model_provider ? `${meta.model_provider}/${first.model}` : first?.model,
    );
    const runId = meta?.id ?? records[0]?.field('id').parse(wordSchema);
    return [
      {
        from: 'codex',
        label: shortLabel(label),
        identity: runId ?? null,
        hasRunId: runId !== undefined,
        responses: {
          ids: listAnswers(entries).map(({ at }, index) => `${runId ?? label} ${index} ${at}`),
          sessionId: runId,
          hasTakenBack: own.some((record) => record.is('type', 'compacted')),
        },
        part: header?.field('source').has('subagent') ? SUB_AGENT : isFork ? FORK : undefined,
        model: model && { ...model, reasoning: first?.effort },
        prompt: meta?.base_instructions?.text,
        entries,
        notes: [...notes],
      },
    ];
  },
};
