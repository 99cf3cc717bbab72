// Some Claude models return the text between their tool calls ("remarks") as thinking, where it cannot be told from
// reasoning. To keep comparisons fair, a study that compares such a model with another leaves out every model's remarks
// when it counts, rates or passes text to a partner.

import type { Setup } from '../session/events.js';
import type { ModelSpec } from '../session/model-spec.js';
import { withoutRemarks } from '../session/remarks.js';
import { listPlayers } from '../session/script.js';
import type { Session } from '../session/session.js';
import { unique } from '../stats/collections.js';
import { rememberPerObject } from '../text/remembering.js';
import { claudeTraits } from './families.js';

function returnsRemarksAsThinking({ id }: ModelSpec): boolean {
  return /fable|mythos/i.test(id) || (/opus|sonnet/i.test(id) && claudeTraits(id)?.bindsThinking === true);
}

/** Those of `models` that make it necessary to leave remarks out. None if there is nothing to compare. */
export function findRemarkHiders(models: readonly ModelSpec[]): string[] {
  const ids = (some: readonly ModelSpec[]): string[] => unique(some.map(({ id }) => id));
  return ids(models).length > 1 ? ids(models.filter(returnsRemarksAsThinking)) : [];
}

interface Planned {
  setups: readonly Setup[];
}

const hasRemarkHiders = rememberPerObject(
  (setups: Planned['setups']) => findRemarkHiders(setups.flatMap(listPlayers)).length > 0,
);

export const leavesOutRemarks = ({ setups }: Planned): boolean => hasRemarkHiders(setups);

/** The session as the study's evaluators, and its blind labellers, read it. */
export function asEvaluated(record: Planned, session: Session): Session {
  return leavesOutRemarks(record) ? withoutRemarks(session) : session;
}
