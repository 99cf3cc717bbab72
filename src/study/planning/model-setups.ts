// Builds one model's setups for every condition and wording, and checks that they differ from each other.

import { isDeepStrictEqual } from 'node:util';
import type { Setup } from '../../session/events.js';
import { describeItem, findTurn } from '../../session/stimulus.js';
import { InputError } from '../../text/input-error.js';
import { remembered } from '../../text/remembering.js';
import { listWordings, type PlannedCondition } from './cells.js';
import { splitByRun } from './dealing.js';
import { checkSharedWorkspace, listMembers, type Member, planMember, withoutGroup } from './groups.js';
import { mergeLayers } from './layers.js';
import { readSettings, type WrittenSettings } from './settings.js';
import { buildSetup, buildSetupKey, mergedConditions, type Planning } from './setups.js';
import { createSizeCheck } from './size-limits.js';
import type { ModelEntry } from './study-file.js';
import { type Layer, refuse, type StudySource } from './study-source.js';

/** `--max-tokens` caps every answer in a study, so it reaches partners and model operators too. */
export function withCappedCounterparts<Settings extends WrittenSettings>(
  settings: Settings,
  max_tokens?: number,
): Settings {
  const { partner, operator } = settings;
  if (max_tokens === undefined) return settings;
  return {
    ...settings,
    ...(partner && { partner: { ...(typeof partner === 'string' ? { model: partner } : partner), max_tokens } }),
    ...(typeof operator === 'object' && { operator: { ...operator, max_tokens } }),
  };
}

function findModelLayer({ file }: StudySource, model: ModelEntry): Layer {
  const index = file.models?.findIndex(({ id }) => id === model.id) ?? -1;
  return { path: index < 0 ? undefined : ['models', index], settings: readSettings(model) };
}

/** Flags override everything else, except that `--operator` does not override `operator: off` in a condition. */
function buildSetups(
  planning: Planning,
  model: ModelEntry,
  cells: readonly PlannedCondition[],
  flags: WrittenSettings,
): Setup[] {
  const { source } = planning;
  const top: Layer = { path: [], settings: readSettings(source.file) };
  const checkSize = createSizeCheck(planning.models.length);
  return cells.flatMap(({ name, levels, layers }) =>
    listWordings(source).flatMap(({ stored, layers: worded }) => {
      const item = describeItem(stored);
      const where = `${cells.length > 1 ? ` in ${name}` : ''}${item ? ` under ${item}` : ''}`;
      const listLayers = (own: ModelEntry): Layer[] => [top, findModelLayer(source, own), ...layers, ...worded];
      const plan = (member?: Member): Setup => {
        const own = member?.model ?? model;
        const isSilent = [...layers, ...(member?.layers ?? [])].some(({ settings }) => settings.operator === 'off');
        const last = { settings: isSilent ? { ...flags, operator: undefined } : flags };
        const all = [...listLayers(own), ...(member?.layers ?? []), last].map(withoutGroup);
        const merged = mergeLayers(member ? { ...source, hasVars: true } : source, all, where);
        checkSize(merged);
        const capped = { ...merged, settings: withCappedCounterparts(merged.settings, flags.max_tokens) };
        const setup = member ? planMember(planning, own, capped, member.membership) : buildSetup(planning, own, capped);
        return { condition: name, levels, ...stored, priced: true, ...setup };
      };
      const setups = listMembers(planning, model, listLayers(model))?.map(plan) ?? [plan()];
      checkSharedWorkspace(source, setups);
      return setups;
    }),
  );
}

/**
 * Named conditions may be identical, for example to measure noise. A level or a paraphrase that changes nothing is a
 * mistake.
 */
function checkDistinct(source: StudySource, cells: readonly PlannedCondition[], setups: readonly Setup[]): void {
  const firsts = new Map<string, Setup>();
  const wordings: string[] = [];
  for (const members of splitByRun(setups)) {
    const [setup] = members;
    const [item, at] = [describeItem(setup), findTurn(setup) - 1];
    const likeness = members.map(buildSetupKey).join();
    const first = remembered(firsts, `${item} ${likeness}`, () => setup);
    wordings[at] = (wordings[at] ?? '') + likeness;
    const factor = Object.keys(setup.levels).findIndex((name) => setup.levels[name] !== first.levels[name]);
    const [layers, others] = [setup, first].map(
      ({ condition }) => cells.find(({ name }) => name === condition)?.layers,
    );
    const isUndone = item && !isDeepStrictEqual(layers?.[0]?.settings, others?.[0]?.settings);
    if (factor < 0 && !isUndone) continue;
    const path = layers?.[Math.max(0, factor)]?.path;
    const under = item ? ` under ${item}` : '';
    refuse(
      source,
      path,
      `the cells ${first.condition} and ${setup.condition} are identical${under}. Give them different settings.`,
    );
  }
  const twice = wordings.findIndex((wording, index) => wordings.indexOf(wording) < index);
  if (twice >= 0) {
    const first = wordings.indexOf(wordings[twice] ?? '') + 1;
    refuse(
      source,
      ['paraphrases', twice],
      `paraphrases ${first} and ${twice + 1} are identical. Change or remove one.`,
    );
  }
}

/** Undefined for a file that cannot be run without its flags. */
function unflagged(planning: Planning, model: ModelEntry, cells: readonly PlannedCondition[]): Setup[] | undefined {
  try {
    return buildSetups(planning, model, cells, {});
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function buildGrid(
  planning: Planning,
  model: ModelEntry,
  cells: readonly PlannedCondition[],
  flags: WrittenSettings,
): Setup[] {
  const setups = buildSetups(planning, model, cells, flags);
  const before = Object.keys(flags).length > 0 ? unflagged(planning, model, cells) : undefined;
  const merged = before && mergedConditions(before, setups);
  if (merged)
    throw new InputError(
      `The flags would make conditions "${merged[0]}" and "${merged[1]}" the same. Leave out the flag that overrides their difference.`,
    );
  checkDistinct(planning.source, cells, setups);
  return setups;
}
