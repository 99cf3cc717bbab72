// Starts a study from the home screen.
import { checkNameIsFree } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { checkCanRun, modelsNeededBy } from '../../study/planning/can-run.js';
import { createStudy } from '../../study/planning/design.js';
import type { Plan } from '../../study/planning/plan.js';
import { Runner } from '../../study/running/runner.js';
import { agreeToBudget } from '../../study/running/spending.js';
import type { Lab } from '../lab.js';
import { showStudy } from '../show-study.js';
import { downloadModels } from '../widgets/download.js';

export async function checkCanStart({ dir, env }: Lab, { record }: Plan): Promise<void> {
  checkNameIsFree(dir, record.name);
  await checkCanRun(record.setups, record.budget, env);
}

async function createAndRun(lab: Lab, { record, headers }: Plan): Promise<Study> {
  const study = await createStudy(lab.dir, record, headers);
  // The user saw the budget on the screen from which they started the study.
  if (record.budget !== null) await agreeToBudget(study, record.budget, lab.env);
  showStudy(lab, { study, runner: await Runner.hold(study, { env: lab.env, watched: true }) });
  return study;
}

/** Returns undefined if the user quit in the meantime. */
export async function startStudy(lab: Lab, plan: Plan): Promise<Study | undefined> {
  await checkCanStart(lab, plan);
  await downloadModels(lab, modelsNeededBy(plan.record.setups));
  return lab.isClosing ? undefined : lab.keyboard.waitFor(createAndRun(lab, plan));
}
