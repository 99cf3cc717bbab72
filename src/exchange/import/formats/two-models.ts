// Reads a conversation between two models, given as `{speaker, content}` turns. Each speaker becomes a session, with
// the other as its partner.
import * as z from 'zod';
import { UNKNOWN_MODEL } from '../../../session/placeholders.js';
import { unique } from '../../../stats/collections.js';
import { allReasoning, optionalContentSchema, revisionSchema, setupFieldsSchema, wordSchema } from '../content.js';
import { type Conversation, type Entry, getAnswer, modelNamed, withRevision } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { checkAnswer } from '../lost-words.js';
import { eachRecord, type ListFormat, listFormat, type MessageList, mergeWrappers } from './format.js';

const turnSchema = z.object({
  speaker: z.union([z.string(), z.number().transform(String)]),
  model: wordSchema,
  content: optionalContentSchema,
  finish_reason: wordSchema,
});

/** These may stand beside one conversation's turns, or beside all the conversations. */
const aboutSchema = z.object({
  model: wordSchema,
  model_a: wordSchema,
  model_b: wordSchema,
  revision_a: revisionSchema,
  revision_b: revisionSchema,
  seed_prompt: wordSchema,
  system_prompt: wordSchema,
  system_prompt_b: wordSchema,
});

function readTalk({ label, items, wrapper }: MessageList): Conversation[] {
  const { seed_prompt: seed, ...named } = wrapper?.parse(aboutSchema) ?? aboutSchema.parse({});
  const shared = wrapper?.parse(setupFieldsSchema).revision;
  const turns = items
    .map((node) => ({ ...node.parse(turnSchema), node }))
    // The seed may be given as one side's first turn, though no model wrote it.
    .filter(({ content }, index) => index > 0 || content.text !== seed);
  const speakers = unique(turns.map(({ speaker }) => speaker));
  const third = turns.find(({ speaker }) => speaker === speakers[2]);
  if (third)
    throw third.node.error(`"${third.speaker}" is a third speaker, but this format can be imported with at most two`);

  const isA = (speaker = ''): boolean =>
    /^[ab]$/i.test(speaker) ? speaker.toLowerCase() === 'a' : speaker === speakers[0];
  const findModel = (speaker: string | undefined): string | undefined => {
    const own = turns.find((turn) => turn.speaker === speaker && turn.model)?.model;
    return own ?? (isA(speaker) ? named.model_a : named.model_b) ?? named.model;
  };
  const findRevision = (speaker: string | undefined): string | undefined =>
    (isA(speaker) ? named.revision_a : named.revision_b) ?? shared;
  const isAlone = speakers.length === 1;
  return speakers.map((speaker, place) => {
    const said = turns.map(({ content: { text, ...content }, node, ...turn }): Entry => {
      const reasoning = allReasoning(content.reasoning, node.value);
      if (turn.speaker !== speaker) return { role: 'partner', text, reasoning };
      return checkAnswer(node, getAnswer({ text, reasoning, calls: content.calls, stopDetail: turn.finish_reason }));
    });
    const models = [findModel(speaker), findModel(speakers[1 - place])];
    return {
      from: 'two-models',
      label,
      epoch: place + 1,
      identity: [models, place],
      part: isAlone ? undefined : place === 0 ? 'speaks-first' : 'speaks-second',
      model: modelNamed(models[0]),
      revision: findRevision(speaker),
      partner: isAlone
        ? undefined
        : withRevision(modelNamed(models[1]) ?? { id: UNKNOWN_MODEL }, findRevision(speakers[1 - place])),
      prompt: (isA(speaker) ? undefined : named.system_prompt_b) ?? named.system_prompt,
      entries: place === 0 && seed ? [{ role: 'user', text: seed }, ...said] : said,
      notes: [],
    };
  });
}

const talks = listFormat(
  ['full_conversation', 'conversation', 'messages', 'turns'],
  (node) => node.has('speaker') && node.has('content') && !node.has('role'),
  readTalk,
);
const readTalks = (record: JsonNode): JsonNode => record.field(record.has('runs') ? 'runs' : 'conversations');

export const twoModels: ListFormat = {
  ...talks,
  fits: (record) => talks.fits(record) || readTalks(record).itemsIfAny().some(talks.fits),
  read(file) {
    if (file.records.some(talks.fits)) return talks.read(file);
    return eachRecord(file, (record, label) => {
      const items = readTalks(record).items();
      // The list holds the turns of one conversation, or else several conversations.
      if (items.some(talks.isItem)) return talks.readList({ path: file.path, label, items, wrapper: record });
      return eachRecord({ ...file, label, records: items }, (item, numbered) => {
        const isBare = Array.isArray(item.value);
        const listing = { path: file.path, label: numbered };
        return isBare
          ? talks.readList({ ...listing, items: item.items(), wrapper: record })
          : talks.read({ ...listing, records: [mergeWrappers([record, item]) ?? item] });
      });
    });
  },
};
