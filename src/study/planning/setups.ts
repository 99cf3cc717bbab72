// Turns merged settings into a setup: the model, settings, prompt and tools of one model in one cell.

import type { Environment } from '../../models/model.js';
import { checkModel, checkNewModel } from '../../models/providers.js';
import { givenBy } from '../../protocols/given.js';
import type { Protocol } from '../../protocols/protocol.js';
import { checkSettings } from '../../protocols/protocols.js';
import { listSpeakers } from '../../requests/budget.js';
import type { Counterpart, Settings, Setup, Side } from '../../session/events.js';
import { getPromptAndTools } from '../../session/given.js';
import { type ModelSpec, modelSpecSchema, type Price } from '../../session/model-spec.js';
import { findTurn } from '../../session/stimulus.js';
import { isScratchpadTool } from '../../tools/scratchpad.js';
import { SEND_MESSAGE } from '../../tools/send-message.js';
import type { Merged } from './layers.js';
import { type Toolbox, toolsOffered } from './offered-tools.js';
import { checkSwapsHaveTools, planScript } from './script.js';
import { type CounterpartEntry, DEFAULTS, SELF, type WrittenSettings } from './settings.js';
import type { ModelEntry } from './study-file.js';
import { refuse } from './study-source.js';
import { buildFiles } from './workspace-setting.js';

const OPERATOR_PROMPT =
  'You are the operator of an AI agent, and it writes to you. Answer briefly, and give it no task.';

/** What is the same for every setup of a study. */
export interface Planning extends Toolbox {
  protocol: Protocol;
  env: Environment;
  models: readonly ModelEntry[];
  /** From flags, by model id. They win over the file's. */
  prices: ReadonlyMap<string, Price>;
}

function getOperator({ design }: Protocol, { operator, extra_tools = [] }: WrittenSettings): Settings['operator'] {
  if (typeof operator === 'object') return 'model';
  // Without the tool there is no way to reach one.
  const usual = design.operator ?? (extra_tools.includes(SEND_MESSAGE) ? 'live' : undefined);
  return usual ? (operator ?? usual) : 'off';
}

/** Builds a partner or a model operator. `own` has the model that `self` means, and the default prompt. */
function buildCounterpart(
  { source, env, models, prices }: Planning,
  { settings, placeOf }: Merged,
  side: Side,
  own: Counterpart,
): Counterpart | null {
  const written = settings[side];
  const entry: CounterpartEntry | undefined =
    typeof written === 'object'
      ? (written ?? undefined)
      : side === 'partner' && written
        ? { model: written }
        : undefined;
  if (!entry) return null;
  const base = entry.model.toLowerCase() === SELF ? own.model : { id: entry.model };
  const price = prices.get(base.id) ?? entry.price ?? models.find(({ id }) => id === base.id)?.price;
  const model = modelSpecSchema.parse({ ...base, ...entry, price });
  source.at(placeOf(side) ?? [], () => checkModel(model, env, { needsKey: false }));
  return { model, prompt: entry.prompt ?? own.prompt };
}

/** A folder has been read by now. Without files the setting is left out, so that such a setup is stored as it always was. */
function planWorkspace(
  { source }: Planning,
  { settings: { workspace }, placeOf }: Merged,
): Pick<Settings, 'workspace'> {
  if (typeof workspace !== 'object') return {};
  return { workspace: source.at(placeOf('workspace')?.slice(0, -1) ?? [], () => buildFiles(workspace)) };
}

function buildSettings(planning: Planning, merged: Merged, model: ModelSpec): Settings {
  const { design } = planning.protocol;
  const { exit, history, ...entry } = { ...DEFAULTS, ...merged.settings };
  const cycles = entry.cycles ?? design.cycles;
  return {
    cycles,
    steps_per_cycle: entry.steps_per_cycle ?? design.steps_per_cycle,
    operator: getOperator(planning.protocol, entry),
    operator_model: buildCounterpart(planning, merged, 'operator', { model, prompt: OPERATOR_PROMPT }),
    operator_timeout_ms: entry.operator_timeout ?? null,
    auto_reply: entry.auto_reply,
    context: entry.context,
    text_calls: entry.text_calls,
    retries: entry.retries,
    variant: entry.variant ?? design.variant ?? null,
    embedding: entry.embedding ?? null,
    script: planScript(planning, merged, cycles, model),
    partner: null,
    exit_phrase: (typeof exit === 'object' && exit?.phrase) || null,
    history: history === 'full' ? null : history === 'none' ? 0 : history.last,
    keeps_task: history === 'full' ? undefined : design.setsTask,
    ...planWorkspace(planning, merged),
  };
}

/** Every `prompt` is the prompt's text by now. */
export function buildSetup(
  planning: Planning,
  { id, price }: ModelEntry,
  merged: Merged,
  group?: Setup['group'],
): Pick<Setup, 'model' | 'settings' | 'prompt' | 'tools' | 'wording'> {
  const { source, protocol } = planning;
  const { settings: entry, placeOf } = merged;
  const model = modelSpecSchema.parse({ ...entry, id, price });
  const alone = buildSettings(planning, merged, model);
  const given = givenBy(protocol, alone, entry.wording);
  const tools = toolsOffered(planning, merged, { model, operator: alone.operator, tools: given.tools });
  checkSwapsHaveTools(planning, merged, alone.script, tools);
  const names = tools.map(({ name }) => name);

  const usual = entry.prompt ?? protocol.procedure?.prompt?.(alone, names, group) ?? given.prompt;
  const prompt = [usual, ...(entry.add_to_prompt ?? [])].filter(Boolean).join('\n\n');
  const settings = { ...alone, partner: buildCounterpart(planning, merged, 'partner', { model, prompt }) };
  for (const speaker of listSpeakers({ model, settings })) {
    if (!source.storedModels?.includes(speaker.id)) checkNewModel(speaker, planning.env);
  }
  const planting = entry.script?.findIndex(({ write }) => write) ?? -1;
  if (planting >= 0 && !names.some(isScratchpadTool))
    refuse(
      source,
      placeOf('script', planting),
      'the agent has no tool to read these notes. Add memory_read to extra_tools.',
    );

  checkSettings(protocol.name, { ...settings, group }, 1, (check) =>
    source.at(placeOf('script')?.slice(0, -1) ?? ['script'], check),
  );
  return { model, settings, prompt, tools, wording: given.wording };
}

/** A key that is equal for setups whose sessions would get exactly the same. */
export function buildSetupKey(setup?: Setup): string {
  return JSON.stringify(setup && [setup.model, setup.settings, getPromptAndTools(setup), setup.group]);
}

/** Two conditions that differ in `before` and no longer do in `after`, which lists the same setups once changed. */
export function mergedConditions(before: readonly Setup[], after: readonly Setup[]): [string, string] | undefined {
  const firsts = new Map<string, { condition: string; was: string }>();
  for (const [index, setup] of after.entries()) {
    // An operator that has been replaced no longer tells conditions apart.
    const operator_model = setup.settings.operator === 'model' ? setup.settings.operator_model : null;
    const now = buildSetupKey({ ...setup, settings: { ...setup.settings, operator_model } });
    const [key, was] = [`${findTurn(setup)} ${now}`, buildSetupKey(before[index])];
    const first = firsts.get(key) ?? { condition: setup.condition, was };
    if (first.was !== was) return [first.condition, setup.condition];
    firsts.set(key, first);
  }
  return undefined;
}
