// Lists a study's conditions: either those that it names, or every combination of its factors' levels.

import type { Protocol } from '../../protocols/protocol.js';
import type { Setup } from '../../session/events.js';
import { findColumnFactor, type StudyRecord } from '../../store/study-record.js';
import { suggest } from '../../text/suggest.js';
import { findClash } from './layers.js';
import type { WrittenSettings } from './settings.js';
import type { StudyFile } from './study-file.js';
import { type Layer, refuse, type StudySource } from './study-source.js';

export const ONLY_CONDITION = 'default';
export const MOST_CELLS = 2000;

export interface PlannedCondition {
  name: string;
  /** By factor. */
  levels: Record<string, string>;
  layers: Layer[];
}

function listPresets({ design }: Protocol, file: StudyFile): Map<string, WrittenSettings> {
  return new Map(
    Object.entries(design.conditions ?? {}).map(([name, { operator, variant }]) => {
      // A built-in condition only says whether there is an operator. The study chooses who that is.
      const setsOperator = operator === 'off' || (operator && file.operator === 'off');
      return [name, { ...(setsOperator && { operator }), ...(variant && { variant }) }];
    }),
  );
}

/** A condition with the name of one of the protocol's own starts from that one. */
function namedCells(source: StudySource, flags: StudyFile, protocol: Protocol): PlannedCondition[] {
  const { file } = source;
  const known = new Map([[ONLY_CONDITION, {}], ...listPresets(protocol, file)]);
  for (const [name, overrides] of Object.entries(file.conditions ?? {})) {
    // A bare name that the protocol lacks is probably misspelt. A baseline with no settings is written `name: {}`.
    if (overrides) known.set(name, { ...known.get(name), ...overrides });
  }
  const named = Object.keys(flags.conditions ?? file.conditions ?? {});
  const names = [named, protocol.design.usualConditions].find((each) => each?.length) ?? [ONLY_CONDITION];
  if (names.length > MOST_CELLS)
    refuse(source, ['conditions'], `that is ${names.length} conditions; a study can hold ${MOST_CELLS}.`);

  return names.map((name) => {
    const path = ['conditions', name];
    const unknown = (): string => `There is no condition "${name}". ${suggest(name, [...known.keys()])}`;
    const settings = known.get(name) ?? refuse(source, flags.conditions ? undefined : path, unknown());
    return { name, levels: {}, layers: [{ path, settings }] };
  });
}

/**
 * The factors, with their levels in the file's order, because the first is the baseline. Columns of the stimuli are
 * left out.
 */
export function listFactors({ file, keysAt, bank }: StudySource): StudyRecord['factors'] {
  const crossed = Object.entries(file.factors ?? {}).filter(([name]) => !findColumnFactor({ bank }, name));
  return crossed.map(([name, levels]) => {
    const order = keysAt(['factors', name]);
    return { name, levels: Object.keys(levels).sort((a, b) => order.indexOf(a) - order.indexOf(b)) };
  });
}

/** An item with settings of its own, and so with its own setup in each cell. `stored` is what that setup keeps of it. */
interface ItemSettings {
  stored: Pick<Setup, 'paraphrase'>;
  layers: Layer[];
}

/** Stimuli share a setup, so a study without paraphrases has one wording, which sets nothing. */
export function listWordings({ file: { paraphrases } }: StudySource): ItemSettings[] {
  if (!paraphrases?.length) return [{ stored: { paraphrase: null }, layers: [] }];
  return paraphrases.map((settings, index) => ({
    stored: { paraphrase: index + 1 },
    layers: [{ path: ['paraphrases', index], settings }],
  }));
}

function checkApart(source: StudySource, earlier: readonly Layer[], later: Layer): void {
  for (const layer of earlier) {
    const clash = findClash(layer, later);
    if (!clash) continue;
    const other = `${layer.path?.[0] === 'factors' ? 'factor' : 'condition'} "${String(layer.path?.[1])}"`;
    const fix = 'Let each set a variable, or add with add_to_prompt, script or extra_tools.';
    refuse(source, clash.path, `the ${other} sets ${clash.setting} too, so one would override the other. ${fix}`);
  }
}

/**
 * A level that has the name of one of the protocol's conditions starts from that condition, unless that would be
 * ambiguous.
 */
function getLevel(
  source: StudySource,
  presets: ReadonlyMap<string, WrittenSettings>,
  factor: string,
  level: string,
): Layer {
  const path = ['factors', factor, level];
  const levels = source.file.factors?.[factor] ?? {};
  const [own, preset = {}] = [levels[level], presets.get(level)];
  const [open] = Object.keys(preset).filter((setting) => own && !(setting in own));
  if (open && !Object.keys(levels).every((name) => presets.has(name)))
    refuse(source, path, `the protocol has a condition of this name too. Set ${open} here, or rename the level.`);
  return { path, settings: { ...preset, ...own } };
}

function crossedCells(source: StudySource, flags: StudyFile, protocol: Protocol): PlannedCondition[] {
  const { file } = source;
  if (file.conditions) refuse(source, ['conditions'], 'a study has factors or conditions, not both.');
  if (flags.conditions)
    refuse(
      source,
      undefined,
      '--conditions: this study has factors, so it must run all their combinations. Leave out --conditions.',
    );
  const count = listFactors(source).reduce((product, { levels }) => product * levels.length, 1);
  if (count > MOST_CELLS) refuse(source, ['factors'], `that is ${count} cells; a study can hold ${MOST_CELLS}.`);

  const presets = listPresets(protocol, file);
  let cells: PlannedCondition[] = [{ name: '', levels: {}, layers: [] }];
  for (const { name: factor, levels } of listFactors(source)) {
    cells = cells.flatMap((cell) =>
      levels.map((level) => {
        const layer = getLevel(source, presets, factor, level);
        checkApart(source, cell.layers, layer);
        const name = cell.name === '' ? level : `${cell.name}-${level}`;
        return { name, levels: { ...cell.levels, [factor]: level }, layers: [...cell.layers, layer] };
      }),
    );
  }
  const names = cells.map(({ name }) => name.toLowerCase());
  const twice = cells.find((_, index) => names.indexOf(names[index] ?? '') < index);
  if (twice) refuse(source, twice.layers.at(-1)?.path, `two cells would be named ${twice.name}. Rename a level.`);
  return cells;
}

export function planConditions(source: StudySource, flags: StudyFile, protocol: Protocol): PlannedCondition[] {
  const hasFactors = listFactors(source).length > 0;
  const cells = (hasFactors ? crossedCells : namedCells)(source, flags, protocol);
  const wordings = listWordings(source);
  const count = cells.length * wordings.length;
  if (count > MOST_CELLS)
    refuse(source, ['paraphrases'], `with these, there are ${count} cells; a study can hold ${MOST_CELLS}.`);
  const layers = [...new Set(cells.flatMap((cell) => cell.layers))];
  for (const own of wordings.flatMap((wording) => wording.layers)) checkApart(source, layers, own);
  return cells;
}
