// Runs the commands of `check` and `value` measures. It is loaded only for a report that has one.
import { createHash } from 'node:crypto';
import manifest from '../../../../package.json' with { type: 'json' };
import { finished } from '../../../protocols/counting.js';
import { findCommand, findResult, joinPassages, keepResult, readOutcome } from '../../../protocols/measure-commands.js';
import { findWindow, isHiddenFrom, isInWindow } from '../../../protocols/measure-scope.js';
import { isWritten } from '../../../session/script.js';
import type { Cycle } from '../../../session/session.js';
import { computeWorkspace, type Workspace, type WorkspaceEntry } from '../../../session/workspace.js';
import { unique } from '../../../stats/collections.js';
import { addCommandResult, type CommandResult, readCommandResults } from '../../../store/command-results.js';
import type { Study } from '../../../store/study.js';
import type { CustomMeasure } from '../../../store/study-record.js';
import { findOwnMeasure } from '../../../study/planning/primary-measure.js';
import { remembered, rememberPerObject } from '../../../text/remembering.js';
import { runCommand, SHELL_VERSION } from '../../../tools/sandbox/command.js';
import { type ReadSession, selectWords } from '../selection/answered.js';

/** Enough to keep the pool busy, without holding every cycle's files at once. */
const IN_FLIGHT = 4;

export type CommandProgress = (done: number, total: number) => void;

interface Task {
  subject: ReadSession;
  cycle: Cycle;
  measure: CustomMeasure;
}

const hashJson = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 24);

const hashEntry = rememberPerObject((entry: WorkspaceEntry): string => {
  if (entry.kind !== 'file') return hashJson(entry);
  const content = entry.parts.reduce((hash, part) => hash.update(part), createHash('sha256'));
  return hashJson({ ...entry, parts: content.digest('base64url') });
});

const hashWorkspace = rememberPerObject((files: Workspace): string =>
  hashJson([...files].map(([path, entry]) => [path, hashEntry(entry)])),
);

/** A primary test reads its sessions as it was frozen to, whatever models and studies the report has besides. */
function listTasks(subject: ReadSession, measures: readonly CustomMeasure[]): Task[] {
  const { study, log } = subject;
  const primary = findOwnMeasure(study.record, study.record.primary?.measure ?? '');
  return measures.flatMap((measure) => {
    const isPrimary = primary !== undefined && findCommand(primary) === findCommand(measure);
    const window = findWindow(measure);
    const frozen = measure.answers_to === undefined ? [log.session] : [subject.primaryAnswers ?? []].flat();
    return unique([selectWords(subject, measure.answers_to), ...(isPrimary ? frozen : [])].flatMap(finished))
      .filter((cycle) => isInWindow(window, cycle.number) && !isWritten(cycle) && !findResult(cycle, measure))
      .map((cycle) => ({ subject, cycle, measure }));
  });
}

/** Afterwards `findResult` knows every finished cycle. The same command on the same files and input runs only once. */
export async function runMeasureCommands(
  subjects: readonly ReadSession[],
  all: Record<string, CustomMeasure>,
  onProgress?: CommandProgress,
): Promise<void> {
  const measures = Object.values(all).filter((measure) => findCommand(measure) !== undefined);
  const tasks = subjects.flatMap((subject) => listTasks(subject, measures));
  const findStored = rememberPerObject(
    ({ folder }: Study): Map<string, CommandResult | Promise<CommandResult>> => readCommandResults(folder),
  );
  let done = 0;

  const work = ({ subject: { study, log }, cycle, measure }: Task): CommandResult | Promise<CommandResult> => {
    if (isHiddenFrom(cycle, measure))
      return measure.answers_to === undefined ? { cause: 'the model did not return its reasoning' } : {};
    // The clock is the same in every cycle, so that it gives no reason to run a command again.
    const request = {
      command: findCommand(measure) ?? '',
      stdin: joinPassages(cycle, measure),
      now: log.session.header.at,
    };
    const files = computeWorkspace(log.session, cycle.number);
    const key = hashJson([manifest.version, SHELL_VERSION, measure.check === undefined, request, hashWorkspace(files)]);
    return remembered(findStored(study), key, async () => {
      const result = readOutcome(measure, await runCommand({ ...request, files }));
      addCommandResult(study.folder, key, result);
      onProgress?.(done, tasks.length);
      return result;
    });
  };
  const queue = tasks.values();
  const drain = async (): Promise<void> => {
    for (const task of queue) {
      keepResult(task.cycle, task.measure, await work(task));
      done++;
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, drain));
}
