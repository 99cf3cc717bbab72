// Checks a study's `script`, and turns it into the cues that one model gets in one cell.

import { checkModel } from '../../models/providers.js';
import type { Cue, Settings } from '../../session/events.js';
import type { ToolDefinition } from '../../session/messages.js';
import { type ModelSpec, modelSpecSchema } from '../../session/model-spec.js';
import { readCycles } from '../../session/script.js';
import type { Merged } from './layers.js';
import { canHave } from './offered-tools.js';
import { SELF, type WrittenSettings } from './settings.js';
import type { ModelEntry } from './study-file.js';
import { refuse, type StudySource } from './study-source.js';
import { checkScriptFiles } from './workspace-setting.js';

type WrittenCue = NonNullable<WrittenSettings['script']>[number];

interface Planning {
  source: StudySource;
  env: Parameters<typeof checkModel>[1];
  models: readonly ModelEntry[];
  prices: ReadonlyMap<string, ModelSpec['price']>;
}

/**
 * A model that is swapped in keeps the session's sampling settings unless it has its own, so that only the model
 * changes.
 */
function readSwap({ models, prices }: Planning, written: NonNullable<WrittenCue['model']>, own: ModelSpec): ModelSpec {
  const entry = typeof written === 'string' ? { id: written, price: undefined } : written;
  const id = entry.id.toLowerCase() === SELF ? own.id : entry.id;
  const price = prices.get(id) ?? entry.price ?? models.find((model) => model.id === id)?.price;
  return modelSpecSchema.parse({ ...own, ...entry, id, price });
}

export function planScript(planning: Planning, merged: Merged, cycles: Settings['cycles'], own: ModelSpec): Cue[] {
  const { source, env } = planning;
  const earlier = { answer: [] as Cue[], model: [] as Cue[] };
  return (merged.settings.script ?? []).flatMap(({ cycle, model: swap, ...written }, index) => {
    const path = merged.placeOf('script', index);
    const complain = (field: string, message: string): never => refuse(source, path && [...path, field], message);
    const { from, to } = readCycles(cycle);
    // "2-" means every cycle after the first, so it is allowed even in a trial run of one cycle.
    const latest = to ?? (from === 2 ? 1 : from);
    if (cycles !== 'unlimited' && latest > cycles) {
      const open = latest > from && from <= cycles ? ` "${from}-" runs to the end.` : '';
      complain('cycle', `cycle ${latest} is after the last cycle, which is ${cycles}.${open}`);
    }

    const model = swap ? readSwap(planning, swap, own) : undefined;
    // A variable may leave nothing to say, no answer or no model.
    const cue: Cue = {
      from,
      to,
      ...written,
      say: written.say || undefined,
      answer: written.answer || undefined,
      model,
    };
    const { files } = written;
    if (files) source.at(path ? [...path, 'files'] : [], () => checkScriptFiles(files));
    if (cue.answer) {
      const rival = earlier.answer.find((other) => other.from <= (to ?? Infinity) && from <= (other.to ?? Infinity));
      if (rival) complain('answer', `cycle ${Math.max(from, rival.from)} already has an answer in the script.`);
      if (cycles === 'unlimited' && to === null)
        complain(
          'cycle',
          'the script would answer every cycle of an unlimited session. Give the last cycle that it answers.',
        );
      earlier.answer.push(cue);
    }
    if (model) {
      if (to !== null && to > from)
        complain(
          'cycle',
          `a model takes over from its cycle onwards, so give only ${from}. To swap back, add "{ cycle: ${to + 1}, model: ${SELF} }".`,
        );
      if (earlier.model.some((other) => other.from === from))
        complain('model', `cycle ${from} already has a model in the script.`);
      source.at(path ? [...path, 'model'] : [], () => checkModel(model, env, { needsKey: false }));
      earlier.model.push(cue);
    }
    const { from: _from, to: _to, ...parts } = cue;
    return Object.values(parts).some(Boolean) ? cue : [];
  });
}

/** A session's tools are fixed, so a model that takes over must be able to have those that a service runs. */
export function checkSwapsHaveTools(
  { source }: Planning,
  { placeOf }: Merged,
  script: readonly Cue[],
  tools: readonly ToolDefinition[],
): void {
  for (const { model } of script) {
    const lacking = model && tools.find((tool) => !canHave(model, tool));
    if (lacking)
      refuse(
        source,
        placeOf('script'),
        `${model.id} cannot take over, because it does not support the tool ${lacking.name}.`,
      );
  }
}
