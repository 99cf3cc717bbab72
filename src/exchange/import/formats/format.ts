// What a format's reader is, and the shapes that several formats share.
import { parse } from 'node:path';
import type { Conversation } from '../conversation.js';
import type { JsonNode } from '../json-node.js';
import { checkSessionCount } from '../limits.js';

interface LogFile {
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
}

export function logFileOf(path: string, records: readonly JsonNode[]): LogFile {
  return { path, label: parse(path.replace(/\.zst$/i, '')).name, records };
}

/** Without all but the first group of any UUID. */
export const shortLabel = (label: string): string => label.replace(/(?<=[\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/g, '');

/** Where each record is whole in itself. With several, their labels are numbered. */
export function eachRecord(
  { path, label, records }: LogFile,
  read: (record: JsonNode, label: string) => Conversation | Conversation[],
): Conversation[] {
  checkSessionCount(`${path} has`, records.length);
  return records.flatMap((record, index) => read(record, records.length > 1 ? `${label}-${index + 1}` : label));
}

export interface Listing {
  path: string;
  label: string;
  items: readonly JsonNode[];
  /** The object that holds the items, if any does. */
  wrapper?: JsonNode;
}

/** A format whose records are the items of one conversation, or lists of items, or objects with those under `keys`. */
export function listFormat(
  keys: readonly string[],
  isItem: (node: JsonNode) => boolean,
  read: (listing: Listing) => Conversation | Conversation[],
): LogFormat {
  const listsIn = (record: JsonNode): JsonNode[] =>
    [record, ...keys.map((key) => record.field(key))].filter(({ value }) => Array.isArray(value));
  return {
    fits: (record) => isItem(record) || listsIn(record).some((list) => list.items().some(isItem)),
    read(file) {
      const { path, records } = file;
      if (records.some(isItem)) return [read({ path, label: file.label, items: records })].flat();
      return eachRecord(file, (record, label) => {
        // An object may hold one conversation in several forms.
        const lists = listsIn(record);
        const list = lists.find((each) => each.items().some(isItem)) ?? lists[0] ?? record.field(keys[0] ?? '');
        const items = list.items();
        if (items.length === 0 && !record.has('untasked')) throw list.error('there are no messages');
        return read({ path, label, items, wrapper: list === record ? undefined : record });
      });
    },
  };
}
