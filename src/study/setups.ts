// Turns layers of overrides into what one model gets under one condition.
import { hostedToolsOf } from '../models/hosted-tools.js';
import type { Protocol } from '../protocols/protocol.js';
import { DEFAULT_RETRIES } from '../requests/request.js';
import type { Settings, Setup } from '../session/events.js';
import type { ToolDefinition } from '../session/messages.js';
import { type ModelSpec, modelSpecSchema } from '../session/model-spec.js';
import type { ModelEntry, Overrides } from './study-file.js';

/** It gives no direction, no praise and no information. */
const NEUTRAL_REPLY = 'I have read your message. I have nothing to add.';

/** What is the same for every setup of a study. */
export interface Design {
  protocol: Protocol;
  /** All the study's models. */
  models: readonly ModelEntry[];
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
    retries: entry.retries ?? DEFAULT_RETRIES,
    variant: entry.variant ?? defaults.variant,
    embedding: entry.embedding ?? null,
  };
}

/** `entry.prompt` is the prompt's text by now. */
export function setupOf(
  { protocol, models, ownTools }: Design,
  condition: string,
  entry: ModelEntry,
  priced: boolean,
): Setup {
  const settings = settingsOf(protocol, entry);
  const sharers = entry.palette === 'full' ? [entry] : [entry, ...models];
  const wanted = (tool: ToolDefinition): boolean => entry.tools?.includes(tool.name) ?? true;
  const tools = toolsOf(protocol).filter((tool) => wanted(tool) && sharers.every((model) => canHave(model, tool)));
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
