import { finishedCycles, isScriptedSession, lacks, sessionCost } from '../session/session.js';
import type { Standing } from '../session/status.js';
import type { SessionLog } from '../store/session-log.js';
import type { Study } from '../store/study.js';

/** A session as `--json` gives it. */
export interface SessionRow extends Standing {
  id: string;
  study: string;
  model: string;
  servedBy: string[];
  condition: string;
  cycles: number | null;
  cyclesPlanned: number | 'unlimited' | null;
  /** `unreported` counts the requests whose tokens are not in these sums. */
  usage: { input: number; output: number; unreported?: number };
  cost: number | null;
  scripted: boolean;
  parent?: { id: string; cycle: number };
}

export function sessionRow(study: Study, log: SessionLog, standing = study.standingOf(log)): SessionRow {
  const { header, spend, fork, cycleTotal, servedBy } = log.session;
  return {
    id: log.id,
    study: study.name,
    model: header.model.id,
    servedBy: [...servedBy],
    condition: header.condition,
    ...standing,
    cycles: lacks(log.session, 'cycles') ? null : finishedCycles(log.session),
    cyclesPlanned: header.imported ? null : cycleTotal,
    usage: { input: spend.input, output: spend.output, unreported: spend.unreported || undefined },
    cost: sessionCost(log.session),
    scripted: isScriptedSession(header),
    parent: fork && { id: fork.parent, cycle: fork.cycle },
  };
}
