// Describes sessions in the output of commands.
import { describeSource } from '../session/imported.js';
import {
  finishedCycles,
  isDesignAssumed,
  isDone,
  isInterjected,
  isScriptedSession,
  lacks,
  type Session,
  sessionCost,
} from '../session/session.js';
import type { SessionStatus } from '../session/status.js';
import type { SessionLog } from '../store/session-log.js';
import type { Study } from '../store/study.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, print, printJson, tell } from './output.js';

/** A session as `--json` gives it. */
export interface SessionRow extends SessionStatus {
  id: string;
  study: string;
  model: string;
  servedBy: string[];
  condition: string;
  levels: Record<string, string>;
  paraphrase: number | null;
  group?: { id: string; name: string };
  /** The id of its row in the study's bank. `columns` has the rest of that row. */
  stimulus: string | null;
  columns?: Record<string, string>;
  cycles: number | null;
  cyclesPlanned: number | 'unlimited' | null;
  /** `unreported` counts the requests whose tokens are not in these sums. */
  usage: { input: number; output: number; unreported?: number };
  cost: number | null;
  scripted: boolean;
  left: Session['left'] | null;
  /** Whether the researcher has written to it with `say`. `pending` holds the texts that are not delivered yet. */
  interjected: boolean;
  pending?: string[];
  parent?: { id: string; cycle: number };
  /** The file that an imported session came from. */
  source?: string;
}

export function sessionRow(study: Study, log: SessionLog, standing = study.standingOf(log)): SessionRow {
  const { header, spend, fork, cycleTotal, servedBy, left } = log.session;
  const pending = log.pendingSaid.map(({ text }) => text);
  return {
    id: log.id,
    study: study.name,
    model: header.model.id,
    servedBy: [...servedBy],
    condition: header.condition,
    levels: header.levels,
    paraphrase: header.paraphrase,
    stimulus: header.stimulus?.id ?? null,
    columns: header.stimulus?.columns,
    group: header.group && { id: header.group.id, name: header.group.name },
    ...standing,
    cycles: lacks(log.session, 'cycles') ? null : finishedCycles(log.session),
    cyclesPlanned: isDesignAssumed(header) ? null : cycleTotal,
    usage: { input: spend.input, output: spend.output, unreported: spend.unreported || undefined },
    cost: sessionCost(log.session),
    scripted: isScriptedSession(header),
    left: left ?? null,
    interjected: isInterjected(log.session) || (pending.length > 0 && !isDone(log.session)),
    pending: pending.length > 0 ? pending : undefined,
    parent: fork && { id: fork.parent, cycle: fork.cycle },
    source: header.imported && describeSource(header.imported),
  };
}

/** Prints sessions that were just added to a study, and says who will run them. */
export function tellQueued(study: Study, names: readonly string[], { dir, json }: CommonOptions): ExitCode {
  study.refresh();
  const wanted = new Set(names);
  const added = study.sessions.filter(({ name }) => wanted.has(name));
  if (json) printJson(added.map((log) => sessionRow(study, log)));
  else print(added.map(({ id }) => id).join('\n'));

  if (study.held) tell('Queued. The process that is running the study will start the new sessions.');
  else if (added.every(({ session }) => isDone(session)))
    tell('The fork has no cycles left to run. To continue from there, fork with a higher --cycles.');
  else tell(`Queued. Run it with: ${commandLine(dir, 'resume', study.name)}`);
  return EXIT.done;
}
