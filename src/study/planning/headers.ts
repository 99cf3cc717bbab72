// Writes the header of a planned session: its setup with its stimulus filled in, its seed and its order of tools.

import { findProtocol } from '../../protocols/protocols.js';
import { FORMAT, type Header } from '../../session/events.js';
import { fillStimulus } from '../../session/stimulus.js';
import { seededRandom, seedFrom } from '../../stats/random.js';
import type { PlannedSession } from './dealing.js';

/** `study.seed` is the study's, from which the session gets its own. */
export function buildHeader(planned: PlannedSession, study: Pick<Header, 'protocol' | 'at' | 'seed'>): Header {
  const { name, run, stimulus, groupId } = planned;
  const { protocol, at } = study;
  const seed = seedFrom(study.seed, name);
  const { group, ...setup } = fillStimulus(planned.setup, stimulus);
  return {
    type: 'session',
    ...{ format: FORMAT, protocol, at, run, seed },
    ...(stimulus && { stimulus }),
    ...setup,
    tools: findProtocol(protocol).procedure?.arrange?.(setup.tools, seededRandom(seed)) ?? setup.tools,
    ...(group && { group: { id: groupId, ...group } }),
  };
}
