// `untasked add` adds sessions to a study with its existing settings.
import { openStudy } from '../../store/studies.js';
import { modelsNeededBy } from '../../study/planning/can-run.js';
import { countTurns } from '../../study/planning/dealing.js';
import { addAgents, listPlannedModels, listWorkloads } from '../../study/running/add-agents.js';
import { agreeToMore } from '../consent.js';
import { loadEnvironment } from '../environment.js';
import { listFlag, priceFlags, studyFlags } from '../flags.js';
import { fetchLocalModels } from '../local-models.js';
import { type CommonOptions, EXIT, type ExitCode } from '../output.js';
import { tellQueued } from '../session-row.js';

interface AddOptions extends CommonOptions {
  model?: string[];
  runs?: string;
  conditions?: string;
  price?: string[];
  yes?: boolean;
}

export async function add(name: string, options: AddOptions): Promise<ExitCode> {
  const study = openStudy(options.dir, name);
  const env = loadEnvironment();
  const addition = {
    models: listFlag(options.model) ?? listPlannedModels(study.record),
    runs: studyFlags({ runs: options.runs }).runs ?? countTurns(study.record),
    conditions: listFlag(options.conditions === undefined ? undefined : [options.conditions]),
    prices: priceFlags(options.price),
  };
  const work = await listWorkloads(study, addition, env);
  if (!(await agreeToMore(study, { work }, env, options))) return EXIT.stoppedShort;
  await fetchLocalModels(modelsNeededBy(work), env, options);
  return tellQueued(study, await addAgents(study, addition, env), options);
}
