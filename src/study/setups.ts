// Turns layers of overrides into what one model gets under one condition.
import { hostedToolsOf } from '../models/hosted-tools.js';
import type { Protocol } from '../protocols/protocol.js';
import { DEFAULT_RETRIES, type Settings, type Setup } from '../session/events.js';
import { givenIn } from '../session/given.js';
import type { ToolDefinition } from '../session/messages.js';
import { type ModelSpec, modelSpecSchema } from '../session/model-spec.js';
import type { ModelEntry, Overrides } from './study-file.js';

/** It gives no direction, no praise and no information. */
const NEUTRAL_REPLY = 'I have read your message. I have nothing to add.';

/** What is the same for every setup of a study. */
export interface Design {
  protocol: Protocol;
  /** Those of the protocol's tools that all the study's models can have. */
  commonTools: readonly ToolDefinition[];
  /** Tools that a script adds to the protocol's. */
  ownTools: readonly ToolDefinition[];
}

/** Flags win over all else, except that `--operator` says who answers and leaves a silent condition silent. */
export function layer(study: Overrides, model: ModelEntry, condition: Overrides, flags: Overrides): ModelEntry {
  const wording = { ...study.wording, ...model.wording, ...condition.wording };
  const merged = { ...study, ...model, ...condition, ...flags, wording };
  return condition.operator === 'off' ? { ...merged, operator: 'off' } : merged;
}

export function toolsOf({ tools, hostedTools }: Protocol): ToolDefinition[] {
  return [...tools.map(({ definition }) => definition), ...hostedTools];
}

/** A tool that a model cannot have is not offered, and never faked. */
export function canHave({ id, reasoning }: Pick<ModelSpec, 'id' | 'reasoning'>, tool: ToolDefinition): boolean {
  return !tool.hosted || hostedToolsOf(id, reasoning).some((name) => name === tool.name);
}

function settingsOf({ defaults }: Protocol, entry: ModelEntry): Settings {
  return {
    cycles: entry.cycles ?? defaults.cycles,
    steps_per_cycle: entry.steps_per_cycle ?? defaults.steps_per_cycle,
    // A protocol without an operator has no tool to reach one.
    operator: defaults.operator === 'off' ? 'off' : (entry.operator ?? defaults.operator),
    operator_timeout_ms: entry.operator_timeout ?? null,
    auto_reply: entry.auto_reply ?? NEUTRAL_REPLY,
    context: entry.context ?? 'pause',
    text_calls: entry.text_calls ?? 'mark',
    retries: entry.retries ?? DEFAULT_RETRIES,
    variant: entry.variant ?? defaults.variant,
    embedding: entry.embedding ?? null,
  };
}

/** `entry.prompt` is the prompt's text by now. */
export function setupOf(
  { protocol, commonTools, ownTools }: Design,
  condition: string,
  entry: ModelEntry,
  priced: boolean,
): Setup {
  const settings = settingsOf(protocol, entry);
  const palette = entry.palette === 'full' ? toolsOf(protocol) : commonTools;
  const wanted = (tool: ToolDefinition): boolean => entry.tools?.includes(tool.name) ?? true;
  const tools = palette.filter((tool) => wanted(tool) && canHave(entry, tool));
  const given = protocol.compose({ settings, wording: { ...protocol.wording, ...entry.wording }, tools });
  return {
    condition,
    model: modelSpecSchema.parse(entry),
    priced,
    settings,
    prompt: entry.prompt ?? given.prompt,
    tools: [...given.tools, ...ownTools.filter(wanted)],
    wording: given.wording,
  };
}

/** Two conditions that differ in `before` and no longer do in `after`, which lists the same setups once changed. */
export function mergedConditions(before: readonly Setup[], after: readonly Setup[]): [string, string] | undefined {
  const keyOf = (setup?: Setup): string => JSON.stringify(setup && [setup.model, setup.settings, givenIn(setup)]);
  const firsts = new Map<string, { condition: string; was: string }>();
  for (const [index, setup] of after.entries()) {
    const [key, was] = [keyOf(setup), keyOf(before[index])];
    const first = firsts.get(key) ?? { condition: setup.condition, was };
    if (first.was !== was) return [first.condition, setup.condition];
    firsts.set(key, first);
  }
  return undefined;
}
