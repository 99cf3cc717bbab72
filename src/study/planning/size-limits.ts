// Limits on the size of a planned study. A small file can describe an enormous study, because every cell gets its own
// copy of each text and script.

import { sum } from '../../stats/summary.js';
import { InputError } from '../../text/input-error.js';
import { countSessionsPerSetup, type Design } from './dealing.js';
import type { WrittenSettings } from './settings.js';

/** In characters, over all models, cells and paraphrases. */
export const LARGEST_DESIGN = 30_000_000;
/** The same over all sessions, since each log begins with its setup. */
export const LARGEST_HEADERS = 500_000_000;
/** The estimate goes through every cycle, and through every script line in each. */
const MOST_ESTIMATE_STEPS = 300_000_000;
const STEPS_PER_CYCLE = 10;
const UNLIMITED_CYCLES = 10_000;

export const DESIGN_TOO_LARGE =
  'This study is too large: its texts, scripts and variables, counted once for each model and cell, come to over 30,000,000 characters. Shorten them, or split the study.';

/** Called with each of one model's setups before it is built, so that planning stops as soon as a limit is passed. */
export function createSizeCheck(models: number): (merged: { settings: WrittenSettings; size: number }) => void {
  let [characters, steps] = [0, 0];
  return ({ settings: { cycles = 1, script = [] }, size }) => {
    characters += models * size;
    if (characters > LARGEST_DESIGN) throw new InputError(DESIGN_TOO_LARGE);
    steps +=
      models * (cycles === 'unlimited' ? UNLIMITED_CYCLES * script.length : cycles * (STEPS_PER_CYCLE + script.length));
    if (steps <= MOST_ESTIMATE_STEPS) return;
    const lines = script.length > 1 ? ` with ${script.length.toLocaleString('en-US')} script lines` : '';
    throw new InputError(
      `This study is too long to plan: ${cycles.toLocaleString('en-US')} cycles${lines}, for each model and cell. Use fewer cycles, script lines or cells.`,
    );
  };
}

export function checkHeadersFit(design: Design): void {
  if (
    countSessionsPerSetup(design) * sum(design.setups.map((setup) => JSON.stringify(setup).length)) <=
    LARGEST_HEADERS
  )
    return;
  throw new InputError(
    'This study is too large: its prompts, scripts and tools, counted once for each session, come to over 500,000,000 characters. Shorten them, or use fewer runs.',
  );
}
