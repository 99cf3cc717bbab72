// Shows a study file's cost estimate or errors, and lets the user edit it until they start it or cancel.

import { checkStudyRubrics } from '../../annotate/rubrics.js';
import { findForeignEndpoint } from '../../models/providers.js';
import { modelsNeededBy } from '../../study/planning/can-run.js';
import { estimateParagraph, estimateWork, plannedWork } from '../../study/planning/estimate.js';
import { planStudy } from '../../study/planning/plan.js';
import { readStudyFile, type StudySource } from '../../study/planning/study-source.js';
import { listPlanWarnings } from '../../study/planning/warnings.js';
import { formatCost, plural } from '../../text/format.js';
import { getErrorMessage, InputError } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import { describeServer, type Server } from '../../tools/mcp/config.js';
import type { Lab } from '../lab.js';
import { confirm } from '../widgets/confirm.js';
import { type Choice, pick } from '../widgets/picker.js';
import { editableFields } from './edit-study-file.js';
import { checkCanStart, startStudy } from './start-study.js';

interface Review {
  lines: string[];
  /**
   * Set if the study can start. It holds the reviewed version, so that a later edit to the file is never run unseen.
   */
  ready?: { source: StudySource; sessions: number };
}

async function review(lab: Lab, path: string): Promise<Review> {
  const { dir, env } = lab;
  const lines: string[] = [];
  try {
    const source = readStudyFile(path);
    const plan = await planStudy(source, { dir, env, agree: async () => 'unlisted' });
    const { record } = plan;
    checkStudyRubrics(record);
    const models = modelsNeededBy(record.setups);
    const factors = [...record.factors, ...(record.bank?.factors ?? [])].map(
      ({ name, levels }) => `${name} (${levels.join(', ')})`,
    );
    const stimuli = record.bank ? [plural(record.bank.rows.length, 'stimulus', 'stimuli')] : [];
    lines.push(
      `${record.name}: ${[record.protocol, listSome(models), ...factors, ...stimuli, plural(record.runs, 'run')].join(' · ')}`,
      `${estimateParagraph(await estimateWork(plannedWork(record), env))} Budget: ${record.budget === null ? 'none, so the default limit applies' : formatCost(record.budget)}.`,
      ...listPlanWarnings(record),
      ...new Set(
        models
          .flatMap((id) => findForeignEndpoint(id, env) ?? [])
          .map((at) => `Transcripts and API keys will be sent to ${at}`),
      ),
      ...plan.files.map(({ name, as, holds }) => `${name} is read as a ${as}.${holds ? ` ${holds}` : ''}`),
    );
    await checkCanStart(lab, plan);
    return { lines, ready: { source, sessions: record.sessions.length } };
  } catch (error) {
    return { lines: [`✗ ${getErrorMessage(error)}`, ...lines] };
  }
}

async function start(lab: Lab, source: StudySource): Promise<void> {
  const agree = async (servers: readonly Server[]): Promise<'yes'> => {
    const listed = servers.map((server) => `MCP server ${describeServer(server)}`).join('\n');
    const question = `${listed}\nAgents can call these servers freely, with your permissions. Start them?`;
    if (await confirm(lab, question)) return 'yes';
    throw new InputError('Nothing was started.');
  };
  await startStudy(lab, await planStudy(source, { dir: lab.dir, env: lab.env, agree }));
}

/** Returns false if the user cancelled. */
export async function setUpFromFile(lab: Lab, path: string): Promise<boolean> {
  while (!lab.isClosing) {
    const { lines, ready } = await review(lab, path);
    const begin = ready && (() => start(lab, ready.source));
    const choices: Choice<() => unknown>[] = [
      ...(begin ? [{ value: begin, label: `Start ${plural(ready.sessions, 'session')}` }] : []),
      ...editableFields(lab, path).map(({ label, value, edit }) => ({ value: edit, label, detail: value })),
      { value: () => lab.host.editFile(path), label: 'Edit the file', detail: 'in $VISUAL or $EDITOR' },
      { value: () => undefined, label: 'Reload the file', detail: 'after editing it in another window' },
    ];
    const step = await pick(lab, { title: path, preface: lines.join('\n'), choices });
    if (!step) break;
    try {
      await step();
      if (step === begin) return true;
    } catch (error) {
      lab.complain(error);
    }
  }
  lab.tell('Nothing was started.');
  return false;
}
