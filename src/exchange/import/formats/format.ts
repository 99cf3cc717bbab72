// The interface that each log format implements, and helpers for the file layouts that several formats share.
import { parse } from 'node:path';
import { isRecord } from '../../../session/messages.js';
import { setupFieldsSchema } from '../content.js';
import type { Conversation } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { checkCount, checkSessionCount, MOST_MESSAGES } from '../limits.js';
import { checkNoOtherAnswers } from '../lost-words.js';

export interface LogFile {
  path: string;
  /** What its sessions are named after. */
  label: string;
  /** Its lines, the items of its list, or its one object. */
  records: readonly JsonNode[];
}

export interface LogFormat {
  /** Written a line at a time while the agent runs, so that a kill, or reading it early, may cut the last line. */
  isAppendedTo?: boolean;
  fits(record: JsonNode): boolean;
  read(file: LogFile): Conversation[];
  /** Where one run may be saved in several files: the id that those share. */
  findRunId?(records: readonly JsonNode[]): string | undefined;
}

export function buildLogFile(path: string, records: readonly JsonNode[]): LogFile {
  return { path, label: parse(path.replace(/\.zst$/i, '')).name, records };
}

/** Without all but the first group of any UUID. */
export const shortLabel = (label: string): string => label.replace(/(?<=[\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/g, '');

/** Reads each record on its own. If there are several, their labels are numbered. */
export function eachRecord<Item>(
  { path, label, records }: Omit<LogFile, 'records'> & { records: readonly Item[] },
  read: (record: Item, label: string) => Conversation | Conversation[],
): Conversation[] {
  checkSessionCount(`${path} has`, records.length);
  return records.flatMap((record, index) => read(record, records.length > 1 ? `${label}-${index + 1}` : label));
}

export interface MessageList {
  path: string;
  label: string;
  items: readonly JsonNode[];
  /** The object that holds the items, if any does. */
  wrapper?: JsonNode;
}

/** A format whose conversations are lists, which may also be found deep inside other JSON. */
export interface ListFormat extends LogFormat {
  isItem(node: JsonNode): boolean;
  readList(listing: MessageList): Conversation[];
}

const ID_FIELDS = ['id', 'run_id', 'session_id', 'conversation_id', 'uuid'];

/** Returns the innermost object, adding any scalar fields of the enclosing objects that it does not have itself. */
export function mergeWrappers(around: readonly JsonNode[]): JsonNode | undefined {
  const objects = around.filter(({ value }) => isRecord(value));
  const inherited = objects
    .flatMap(({ value }) => Object.entries(value as object))
    .filter(([, each]) => typeof each !== 'object');
  const inner = objects.at(-1);
  return inner?.as({ ...Object.fromEntries(inherited), ...(inner.value as object) });
}

/** A format whose records are the items of one conversation, or lists of items, or objects with those under `keys`. */
export function listFormat(
  keys: readonly string[],
  isItem: (node: JsonNode) => boolean,
  read: (listing: MessageList) => Conversation | Conversation[],
): ListFormat {
  const findLists = (record: JsonNode): JsonNode[] =>
    [record, ...keys.map((key) => record.field(key))].filter(({ value }) => Array.isArray(value));
  const readList = (listing: MessageList): Conversation[] => {
    const { path, items, wrapper } = listing;
    checkCount(`A conversation in ${path}`, items.length, MOST_MESSAGES, 'messages');
    const key = [
      wrapper?.path.filter((part) => typeof part === 'string'),
      ID_FIELDS.map((id) => wrapper?.field(id).value),
    ];
    // An untasked export has the model and its settings in its metadata.
    const setup = wrapper?.has('untasked') ? {} : wrapper?.parse(setupFieldsSchema);
    return [read(listing)].flat().map((conversation) => ({ key, ...setup, ...conversation }));
  };
  return {
    isItem,
    readList,
    fits: (record) => isItem(record) || findLists(record).some((list) => list.children().some(isItem)),
    read(file) {
      const { path, records } = file;
      if (records.some(isItem)) return readList({ path, label: file.label, items: records });
      return eachRecord(file, (record, label) => {
        // An object may hold one conversation in several forms.
        const lists = findLists(record);
        const list = lists.find((each) => each.items().some(isItem)) ?? lists[0] ?? record.field(keys[0] ?? '');
        const items = list.items();
        if (items.length === 0 && !record.has('untasked')) throw list.error('there are no messages');
        const conversations = readList({ path, label, items, wrapper: list === record ? undefined : record });
        if (!record.has('untasked')) checkNoOtherAnswers([record], conversations);
        return conversations;
      });
    },
  };
}
