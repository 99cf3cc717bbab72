// Parses JSON into nodes that remember their file and position, so that every error can name the file and line.
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { isRecord } from '../../session/messages.js';
import { InputError } from '../../text/input-error.js';
import { checkJsonText } from './json-meter.js';
import { type JsonPath, lineAt, lineOfMistake, lineOfValue, splitJoined } from './json-place.js';
import { checkCount, checkMemory, MOST_ITEMS } from './limits.js';
import { parseKeepingDigits } from './long-integers.js';

interface Origin {
  file: string;
  text: string;
  /** The file's line on which `text` begins. */
  line: number;
}

const STRING_OR_NOT_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;

/** A schema lists every fault that it finds, so in a longer text they could fill the memory. */
const LONGEST_TO_LIST_FAULTS = 200_000;
const NODES_BETWEEN_MEMORY_CHECKS = 5000;
let nodesMade = 0;

export class JsonNode {
  constructor(
    readonly value: unknown,
    private readonly origin: Origin,
    readonly path: JsonPath = [],
  ) {
    if (++nodesMade % NODES_BETWEEN_MEMORY_CHECKS === 0) checkMemory(origin.file);
  }

  has(key: string): boolean {
    return isRecord(this.value) && key in this.value;
  }

  /** Whether its field has one of these values. */
  is(key: string, ...values: string[]): boolean {
    const value = isRecord(this.value) ? this.value[key] : undefined;
    return typeof value === 'string' && values.includes(value);
  }

  field(key: string): JsonNode {
    return new JsonNode(isRecord(this.value) ? this.value[key] : undefined, this.origin, [...this.path, key]);
  }

  items(): JsonNode[] {
    if (!Array.isArray(this.value)) throw this.error('expected a list');
    return this.value.map((item, index) => new JsonNode(item, this.origin, [...this.path, index]));
  }

  itemsIfAny(): JsonNode[] {
    return Array.isArray(this.value) ? this.items() : [];
  }

  /** A list's items or an object's fields, where they are texts, lists or objects. A log may hold millions of numbers. */
  children(): JsonNode[] {
    const { value, origin, path } = this;
    const children: JsonNode[] = [];
    const add = (child: unknown, key: PropertyKey): void => {
      if (typeof child === 'string' || (child && typeof child === 'object'))
        children.push(new JsonNode(child, origin, [...path, key]));
    };
    if (Array.isArray(value)) value.forEach(add);
    else if (isRecord(value)) for (const [key, child] of Object.entries(value)) add(child, key);
    return children;
  }

  /** A node at the same position with a different value. */
  as(value: unknown): JsonNode {
    return new JsonNode(value, this.origin, this.path);
  }

  parse<T>(schema: z.ZodType<T>): T {
    if (this.origin.text.length > LONGEST_TO_LIST_FAULTS && !z.validate(schema, this.value)) this.throwIfLong(schema);
    const parsed = schema.safeParse(this.value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw this.error(issue?.message.replace(/^Invalid input: /, '') ?? 'this is not valid', issue?.path);
  }

  error(cause: string, inside: JsonPath = []): InputError {
    const { file, text, line } = this.origin;
    const path = [...this.path, ...inside];
    const field = path.length > 0 ? `${toDotPath(path)}: ` : '';
    return new InputError(`${file}:${line + lineOfValue(text, path) - 1}: ${field}${cause}.`);
  }

  /** For a large invalid value, finds the first invalid part and throws an error that names it. */
  private throwIfLong(schema: z.core.$ZodType): void {
    if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) this.throwIfLong(schema.unwrap());
    if (JSON.stringify(this.value ?? null).length <= LONGEST_TO_LIST_FAULTS) return;
    if (schema instanceof z.ZodArray) for (const item of this.items()) item.parse(schema.element as z.ZodType);
    if (schema instanceof z.ZodObject)
      for (const [key, part] of Object.entries(schema.shape)) this.field(key).parse(part);
    throw this.error('this is not valid');
  }
}

/** Unlike a file that a person wrote, a log may hold U+FFFD: models write it. */
export function decode(file: string, bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = legacyHookDecode(bytes);
    throw new InputError(`${file}:${lineAt(text, text.indexOf('\uFFFD'))}: this is not UTF-8 text. Save it as UTF-8.`);
  }
  // A text that is not all ASCII is now in the heap, beside which its parsed strings must fit.
  checkMemory(file, text.length);
  // Its bytes were measured as if they were UTF-8.
  if (encoding !== 'utf-8') checkJsonText(file, text);
  return text;
}

function parseText(origin: Origin): JsonNode | undefined {
  try {
    return new JsonNode(parseKeepingDigits(origin.text), origin);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Python writes NaN and Infinity into JSON, as Inspect does for a score without a value. */
function withFiniteNumbers(text: string): string {
  return /[:,[]\s*(NaN|-?Infinity)\s*[,\]}]/.test(text)
    ? text.replace(STRING_OR_NOT_FINITE, (_, string?: string) => string ?? 'null')
    : text;
}

function tryJson(file: string, text: string, line: number): JsonNode | undefined {
  const node = parseText({ file, text, line });
  const finite = node ? text : withFiniteNumbers(text);
  return finite === text ? node : parseText({ file, text: finite, line });
}

export function readJson(file: string, text: string, line = 1): JsonNode {
  const node = tryJson(file, text, line);
  if (node) return node;
  throw new InputError(`${file}:${line + lineOfMistake(withFiniteNumbers(text)) - 1}: this is not valid JSON.`);
}

/** A writer that is interrupted, or one of two, may leave records with no line break between them. */
function* readJoined(file: string, text: string, line: number): Generator<JsonNode> {
  const node = tryJson(file, text, line);
  if (node) yield node;
  else for (const piece of splitJoined(text)) yield readJson(file, piece.text, line + piece.line - 1);
}

function* linesWithText(text: string): Generator<{ text: string; line: number }, undefined> {
  let [line, counted] = [1, 0];
  for (const { 0: found, index } of text.matchAll(/\S[^\n]*/g)) {
    for (; counted < index; counted++) if (text[counted] === '\n') line++;
    counted += found.length;
    yield { text: found, line };
  }
}

/** One value for a JSON file, and one for each record of a JSONL file, whatever either is named. */
export function readValues(file: string, text: string): JsonNode[] {
  const [first, second] = linesWithText(text);
  if (!first) throw new InputError(`${file}:1: the file is empty.`);
  const looksLikeLines = second && /^\{.*\}\s*$/.test(second.text) && first.text.startsWith('{"');
  const whole = second && tryJson(file, text, 1);
  if (whole) return [whole];
  const values: JsonNode[] = [];
  for (const part of looksLikeLines ? linesWithText(text) : [{ text, line: 1 }]) {
    for (const value of readJoined(file, part.text, part.line)) {
      checkCount(file, values.push(value), MOST_ITEMS, 'records');
    }
  }
  return values;
}
