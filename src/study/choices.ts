// Which models and conditions a study has, and whether the names in its file exist.
import type { Environment } from '../models/model.js';
import { checkModel } from '../models/providers.js';
import type { Protocol } from '../protocols/protocol.js';
import type { Price } from '../session/model-spec.js';
import type { FieldPath } from '../store/yaml-file.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { type Design, toolsOf } from './setups.js';
import type { ModelEntry, Overrides, StudyFile } from './study-file.js';
import { layersOf, type StudySource } from './study-source.js';

export const ONLY_CONDITION = 'default';

export function checkNames({ file, at }: StudySource, { protocol, ownTools }: Design): void {
  const check = (field: FieldPath, what: string, name: string, known: readonly string[]): void =>
    at(field, () => {
      if (!known.includes(name))
        throw new InputError(`${protocol.name} has no ${what} "${name}". ${suggest(name, known)}`);
    });
  const toolNames = [...toolsOf(protocol), ...ownTools].map(({ name }) => name);
  const twice = toolNames.find((name, index) => toolNames.indexOf(name) < index);
  if (twice) throw new InputError(`Two tools are named ${twice}.`);
  const variants = [...new Set(Object.values(protocol.conditions).flatMap(({ variant }) => variant ?? []))];

  for (const [field, { tools = [], wording = {}, variant }] of layersOf(file)) {
    for (const [index, name] of tools.entries()) check([...field, 'tools', index], 'tool', name, toolNames);
    for (const name of Object.keys(wording))
      check([...field, 'wording', name], 'text', name, Object.keys(protocol.wording));
    if (variant !== undefined) check([...field, 'variant'], 'variant', variant, variants);
  }
}

/** `-m` replaces the file's list, and a model that is in both keeps its settings from the file. */
export function chooseModels(
  source: StudySource,
  flags: StudyFile,
  env: Environment,
  prices?: ReadonlyMap<string, Price>,
): ModelEntry[] {
  const { file } = source;
  const inFile = new Map(file.models?.toReversed().map((model) => [model.id, model]));
  const models = flags.models?.map((model) => inFile.get(model.id) ?? model) ?? file.models;
  if (!models?.length) throw new InputError('Name at least one model: -m PROVIDER/ID, or "models:" in a study file.');

  const ids = new Set<string>();
  for (const [index, { id }] of models.entries()) {
    const check = (): void => {
      checkModel({ id }, env, { needsKey: false });
      if (ids.has(id)) {
        throw new InputError(`${id} is listed twice. Use runs to repeat a model, and conditions to vary its settings.`);
      }
    };
    if (flags.models) check();
    else source.at(['models', index], check);
    ids.add(id);
  }
  const stray = [...(prices?.keys() ?? [])].find((id) => !ids.has(id));
  if (stray) throw new InputError(`--price: ${stray} is not one of the study's models. ${suggest(stray, [...ids])}`);
  return models.map((model) => ({ ...model, price: prices?.get(model.id) ?? model.price }));
}

/** A condition with the name of one of the protocol's own starts from that one. */
export function chooseConditions(
  { file, at }: StudySource,
  flags: StudyFile,
  protocol: Protocol,
): Map<string, Overrides> {
  const known = new Map<string, Overrides>([[ONLY_CONDITION, {}]]);
  for (const [name, { operator, variant }] of Object.entries(protocol.conditions)) {
    // A condition that has an operator leaves it to the study to say who that is.
    const setsOperator = operator === 'off' || (operator && file.operator === 'off');
    known.set(name, { ...(setsOperator && { operator }), ...(variant && { variant }) });
  }
  for (const [name, overrides] of Object.entries(file.conditions ?? {})) {
    // A bare name that the protocol lacks is more likely misspelt than meant as a baseline, which is `name: {}`.
    if (overrides) known.set(name, { ...known.get(name), ...overrides });
  }
  const named = Object.keys(flags.conditions ?? file.conditions ?? {});
  const names = [named, protocol.usualConditions].find(({ length }) => length > 0) ?? [ONLY_CONDITION];

  return new Map(
    names.map((name) => {
      const overrides = known.get(name);
      if (overrides) return [name, overrides];
      const refuse = (): never => {
        throw new InputError(`There is no condition "${name}". ${suggest(name, [...known.keys()])}`);
      };
      return flags.conditions ? refuse() : at(['conditions', name], refuse);
    }),
  );
}
