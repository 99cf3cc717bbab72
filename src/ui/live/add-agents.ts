// The form that adds sessions to an existing study.
import { sum } from '../../stats/summary.js';
import { countTurns } from '../../study/planning/dealing.js';
import { estimateParagraph, estimateWork } from '../../study/planning/estimate.js';
import { readField } from '../../study/planning/study-file.js';
import { addAgents, listPlannedModels, listWorkloads } from '../../study/running/add-agents.js';
import { plural } from '../../text/format.js';
import { getErrorMessage } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { downloadModels } from '../widgets/download.js';
import { type FormContents, fieldsOn, submitForm } from '../widgets/form.js';
import { pickModels } from '../widgets/model-picker.js';
import { pickSeveral } from '../widgets/picker.js';
import { prompt } from '../widgets/prompt.js';

export async function addAgentsTo(lab: Lab, opened: OpenedStudy): Promise<void> {
  const { study } = opened;
  const known = [...new Set(study.record.setups.map(({ condition }) => condition))];
  const addition = {
    models: listPlannedModels(study.record),
    runs: countTurns(study.record),
    conditions: known,
  };
  const field = fieldsOn(addition);
  const choices = known.map((name) => ({ value: name, label: name }));
  const describeAction = async (): Promise<FormContents['action']> => {
    const work = await listWorkloads(study, addition, lab.env);
    return {
      label: `Add and run ${plural(Math.round(sum(work.map(({ runs }) => runs))), 'session')}`,
      detail: "with the study's own settings and budget",
      about: await estimateWork(work, lab.env).then(estimateParagraph, getErrorMessage),
    };
  };
  const read = async (): Promise<FormContents> => ({
    action: await describeAction().catch((error: unknown) => ({
      label: 'Cannot add',
      detail: '',
      about: getErrorMessage(error),
    })),
    fields: [
      field('models', 'Models', addition.models.join(', '), () =>
        pickModels(lab, 'Models to add runs for', addition.models),
      ),
      field('runs', 'Runs of each', String(addition.runs), () =>
        prompt(lab, { title: 'Runs to add', read: (text) => readField('runs', text) }),
      ),
      field('conditions', 'Conditions', addition.conditions.join(', '), () =>
        pickSeveral(lab, { title: 'Conditions', choices, ticked: addition.conditions, wanted: 1 }),
      ),
    ],
  });
  await submitForm(lab, `Add agents to ${study.name}`, read, async () => {
    await downloadModels(lab, addition.models);
    lab.tell(`Added ${listSome(await opened.addAndStart(() => addAgents(study, addition, lab.env)))}.`);
  });
}
