// Lets a report hold a study without its text. The long texts of a stored record stay in their file, and each is read
// again when its property is. Whatever reads a record therefore sees the same values, and can never take a text for empty.
import { isRecord } from '../session/messages.js';
import type { StoredLine } from './line-log.js';

/** A shorter text takes about as much memory as the note of where it is. */
const SHORTEST = 100;

const LINE = Symbol('line');
const PLACE = Symbol('place');

/** A record, or an item in one of its lists. */
type Fields = Record<string, unknown>;
type Place = readonly [list: string, index: number];
type OnDisk = Fields & { [LINE]: StoredLine; [PLACE]?: Place };

const LISTS = ['calls', 'answers'];

/** All records share these, and so share a hidden class. */
const ACCESSORS = new Map(
  ['text', 'reasoning', 'arguments', 'native'].map((key): [string, PropertyDescriptor] => [
    key,
    {
      enumerable: true,
      get(this: OnDisk): unknown {
        const [record, place] = [this[LINE].readAgain() as Fields, this[PLACE]];
        return (place ? (record[place[0]] as Fields[])[place[1]] : record)?.[key];
      },
    },
  ]),
);

const isLong = (value: unknown): boolean => (typeof value === 'string' ? value.length >= SHORTEST : isRecord(value));

/** It makes a copy, since V8 stores an object far less compactly once a value has been replaced by an accessor. */
function dropTexts(fields: Fields, line: StoredLine, place?: Place): Fields {
  const copy: Fields = {};
  let isOnDisk = false;
  for (const key in fields) {
    const [value, accessor] = [fields[key], ACCESSORS.get(key)];
    if (accessor && isLong(value)) {
      Object.defineProperty(copy, key, accessor);
      isOnDisk = true;
    } else if (!place && LISTS.includes(key) && Array.isArray(value)) {
      copy[key] = value.map((item, index) => dropTexts(item, line, [key, index]));
    } else copy[key] = value;
  }
  if (isOnDisk) Object.defineProperty(copy, LINE, { value: line });
  if (isOnDisk && place) Object.defineProperty(copy, PLACE, { value: place });
  return copy;
}

/** `record` was parsed from `line`, which is undefined if this process has just written it. */
export function leaveTextOnDisk<Parsed extends object>(record: Parsed, line: StoredLine | undefined): Parsed {
  return line && line.length >= 3 * SHORTEST ? (dropTexts(record as Fields, line) as Parsed) : record;
}
