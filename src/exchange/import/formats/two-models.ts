// Two models in conversation, as turns `{speaker, content}`. Each speaker is a session, with the other as its partner.
import * as z from 'zod';
import { UNKNOWN_MODEL } from '../../../session/placeholders.js';
import { unique } from '../../../stats/collections.js';
import { optionalContentSchema, reasoningBeside, wordSchema } from '../content.js';
import { answerOf, type Conversation, type Entry, modelNamed } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { eachRecord, type Listing, type LogFormat, listFormat } from './format.js';

const turnSchema = z.object({
  speaker: z.union([z.string(), z.number().transform(String)]),
  model: wordSchema,
  content: optionalContentSchema,
  finish_reason: wordSchema,
});

/** These may stand beside one conversation's turns, or beside all the conversations. */
const aboutSchema = z
  .object({
    model: wordSchema,
    model_a: wordSchema,
    model_b: wordSchema,
    seed_prompt: wordSchema,
    system_prompt: wordSchema,
    system_prompt_b: wordSchema,
    temperature: z.number().optional().catch(undefined),
  })
  .partial();
type About = z.infer<typeof aboutSchema>;

function readTalk({ label, items, wrapper }: Listing, shared: About): Conversation[] {
  const { seed_prompt: seed, temperature, ...named } = { ...shared, ...wrapper?.parse(aboutSchema) };
  const turns = items
    .map((node) => ({ ...node.parse(turnSchema), node }))
    // The seed may be given as one side's first turn, though no model wrote it.
    .filter(({ content }, index) => index > 0 || content.text !== seed);
  const speakers = unique(turns.map(({ speaker }) => speaker));
  const third = turns.find(({ speaker }) => speaker === speakers[2]);
  if (third) throw third.node.error(`"${third.speaker}" is a third speaker, and a session has only one partner`);

  const isA = (speaker = ''): boolean =>
    /^[ab]$/i.test(speaker) ? speaker.toLowerCase() === 'a' : speaker === speakers[0];
  const modelOf = (speaker: string | undefined): string | undefined => {
    const own = turns.find((turn) => turn.speaker === speaker && turn.model)?.model;
    return own ?? (isA(speaker) ? named.model_a : named.model_b) ?? named.model;
  };
  const isAlone = speakers.length === 1;
  return speakers.map((speaker, place) => {
    const said = turns.map(({ content: { text, ...content }, node, ...turn }): Entry => {
      const reasoning = content.reasoning || reasoningBeside(node.value);
      if (turn.speaker !== speaker) return { role: 'partner', text, reasoning };
      return answerOf({ text, reasoning, calls: content.calls, stopDetail: turn.finish_reason });
    });
    const models = [modelOf(speaker), modelOf(speakers[1 - place])];
    return {
      from: 'two-models',
      label,
      epoch: place + 1,
      identity: [models, place],
      part: isAlone ? undefined : place === 0 ? 'speaks-first' : 'speaks-second',
      model: modelNamed(models[0]),
      sampling: { temperature },
      partner: isAlone ? undefined : (modelNamed(models[1]) ?? { id: UNKNOWN_MODEL }),
      prompt: (isA(speaker) ? undefined : named.system_prompt_b) ?? named.system_prompt,
      entries: place === 0 && seed ? [{ role: 'user', text: seed }, ...said] : said,
      notes: [],
    };
  });
}

const talks = (shared: About): LogFormat =>
  listFormat(
    ['full_conversation', 'conversation', 'messages', 'turns'],
    (node) => node.has('speaker') && node.has('content') && !node.has('role'),
    (listing) => readTalk(listing, shared),
  );
const { fits: isTalk } = talks({});
const talksIn = (record: JsonNode): JsonNode => record.field(record.has('runs') ? 'runs' : 'conversations');

export const twoModels: LogFormat = {
  fits: (record) => isTalk(record) || talksIn(record).itemsIfAny().some(isTalk),
  read(file) {
    if (file.records.some(isTalk)) return talks({}).read(file);
    return eachRecord(file, (record, label) =>
      talks(record.parse(aboutSchema)).read({ ...file, label, records: talksIn(record).items() }),
    );
  },
};
