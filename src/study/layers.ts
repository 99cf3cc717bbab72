// Lays a study's settings over one another, and fills in its variables.
import { isRecord } from '../session/messages.js';
import { CYCLE_VARS, fill } from '../session/script.js';
import type { FieldPath } from '../store/yaml-file.js';
import { suggest } from '../text/suggest.js';
import type { WrittenSettings } from './settings.js';
import { type Layer, refuse, type StudySource } from './study-source.js';

const ADD_UP = new Set(['add_to_prompt', 'script', 'extra_tools']);
const BY_NAME = new Set(['vars', 'wording']);
const LONGEST_TEXT = 2_000_000;

export interface Merged {
  settings: WrittenSettings;
  /** Where the file gives a setting, or one item of a setting that adds up. */
  placeOf(setting: keyof WrittenSettings, item?: number): FieldPath | undefined;
}

/** One value that a layer gives: a setting, an item of one that adds up, or a named text. */
interface Piece {
  setting: string;
  name?: string;
  value: unknown;
  path?: FieldPath;
}

function piecesOf({ path, settings }: Layer): Piece[] {
  return Object.entries(settings).flatMap(([setting, value]): Piece[] => {
    const at = (...more: PropertyKey[]): FieldPath | undefined => path && [...path, setting, ...more];
    if (Array.isArray(value) && ADD_UP.has(setting))
      return value.map((item, index) => ({ setting, value: item, path: at(index) }));
    if (isRecord(value) && BY_NAME.has(setting))
      return Object.entries(value).map(([name, text]) => ({ setting, name, value: text, path: at(name) }));
    return value === undefined ? [] : [{ setting, value, path: at() }];
  });
}

const replaces = (later: Piece, earlier: Piece): boolean =>
  later.setting === earlier.setting && later.name === earlier.name && !ADD_UP.has(later.setting);

/** A setting that both give, so that one would silently undo the other. Variables are there to be replaced. */
export function clashOf(first: Layer, second: Layer): { setting: string; path?: FieldPath } | undefined {
  const earlier = piecesOf(first);
  return piecesOf(second).find((piece) => piece.setting !== 'vars' && earlier.some((other) => replaces(piece, other)));
}

function withTexts(
  value: unknown,
  path: FieldPath | undefined,
  change: (text: string, path?: FieldPath) => string,
): unknown {
  const within = (key: PropertyKey, inner: unknown): unknown => withTexts(inner, path && [...path, key], change);
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((inner, index) => within(index, inner));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key, path), within(key, inner)]));
}

/** A variable may hold others. `cell` names the sessions in an error. */
function filler(source: StudySource, vars: readonly Piece[], cell: string): (piece: Piece) => Piece {
  const values = new Map(vars.map(({ name = '', value }) => [name, String(value)]));
  return (piece) => {
    const later = piece.setting === 'script' ? CYCLE_VARS : [];
    const done = new Map<string, string>();
    const filled = (text: string, path: FieldPath | undefined, above: readonly string[] = []): string => {
      let length = text.length;
      return fill(text, (name) => {
        if (later.includes(name)) return undefined;
        if (CYCLE_VARS.includes(name)) refuse(source, path, `{{${name}}} is known only in a script.`);
        if (above.includes(name)) refuse(source, path, `{{${name}}} holds itself.`);
        const hint = (): string => (values.size > 0 ? ` ${suggest(name, [...values.keys(), ...later])}` : '');
        const value = values.get(name) ?? refuse(source, path, `no variable fills {{${name}}}${cell}.${hint()}`);
        const whole = done.get(name) ?? filled(value, path, [...above, name]);
        done.set(name, whole);
        length += whole.length;
        return length > LONGEST_TEXT ? refuse(source, path, 'filled in, this is over 2,000,000 characters.') : whole;
      });
    };
    return { ...piece, value: withTexts(piece.value, piece.path, filled) };
  };
}

/** Later layers win. */
export function mergeLayers(source: StudySource, layers: readonly Layer[], cell: string): Merged {
  const all = layers.flatMap(piecesOf);
  const keyOf = ({ setting, name }: Piece, index: number): string => `${setting} ${ADD_UP.has(setting) ? index : name}`;
  const kept = [...new Map(all.map((piece, index) => [keyOf(piece, index), piece])).values()];
  const withVars = filler(
    source,
    kept.filter(({ setting }) => setting === 'vars'),
    cell,
  );
  const pieces = kept
    .filter(({ setting }) => setting !== 'vars')
    .map((piece) => (source.hasVars ? withVars(piece) : piece));

  const of = (setting: string): Piece[] => pieces.filter((piece) => piece.setting === setting);
  const valueFor = (setting: string): unknown => {
    if (BY_NAME.has(setting)) return Object.fromEntries(of(setting).map(({ name, value }) => [name, value]));
    return ADD_UP.has(setting) ? of(setting).map(({ value }) => value) : of(setting)[0]?.value;
  };
  const given = new Set(pieces.map(({ setting }) => setting));
  return {
    settings: Object.fromEntries([...given].map((setting) => [setting, valueFor(setting)])),
    placeOf: (setting, item = 0) => of(setting)[item]?.path,
  };
}
