// Tries the command of a primary test's measure before the study runs, because it cannot be corrected once the test is
// frozen.

import { explainNotRun, findCommand } from '../../protocols/measure-commands.js';
import { stemOfMeasure } from '../../session/rubric.js';
import { applyFileChanges, EMPTY_WORKSPACE } from '../../session/workspace.js';
import type { StudyRecord } from '../../store/study-record.js';
import { findOwnMeasure } from './primary-measure.js';
import { refuse, type StudySource } from './study-source.js';

/** Mistakes in the command itself, as against errors that come from the trial's empty input or from a file that is not there yet. */
const MISTAKES = [
  /^(?:awk: |jq: error: )?(?:syntax error|calling undefined function|\S+ is not defined at)/i,
  /^(?:sed: bad pattern|find: bad arg)|is not supported here/,
  /(?:invalid|unrecognized|unknown) (?:option|predicate|command|regular expression)/,
  /^(?:Syntax|Indentation|Name)Error: |unexpected token in expression|' is not defined$/,
];

/** Refuses only errors that no agent could fix. A script that the agent is meant to write may not exist yet. */
export async function checkPrimaryCommand(source: StudySource, record: StudyRecord): Promise<void> {
  const name = record.primary?.measure ?? '';
  const measure = findOwnMeasure(record, name) ?? {};
  const command = findCommand(measure);
  if (command === undefined) return;
  const { runCommand } = await import('../../tools/sandbox/command.js');
  const files = applyFileChanges(EMPTY_WORKSPACE, record.setups[0]?.settings.workspace ?? []);
  const outcome = await runCommand({ command, files, stdin: '' });
  const notFound = outcome.notFound.filter((program) => !program.includes('/'));
  const cause = explainNotRun({ ...outcome, notFound }) ?? '';
  const path = ['measures', stemOfMeasure(name), measure.check === undefined ? 'value' : 'check'];
  if (notFound.length > 0 || MISTAKES.some((mistake) => mistake.test(cause)))
    refuse(source, path, `the primary test's command cannot run: ${cause}.`);
}
