import type { Tool } from '../agent/tool.js';
import type { Environment } from '../models/model.js';
import { checkStake } from '../requests/budget.js';
import { createStudy, openStudy } from '../store/studies.js';
import type { Study } from '../store/study.js';
import { studyNamesIn } from '../store/study-names.js';
import { checkCanRun, checkSpendingEnds } from './can-run.js';
import { workLeft } from './changes.js';
import { estimateWork, plannedWork, type Work } from './estimate.js';
import { planStudy } from './plan.js';
import { Runner } from './runner.js';
import type { StudyFile } from './study-file.js';
import { readStudyValue } from './study-source.js';

/** What a study file may say. A model may be just its id, and a time is text such as `10m`. */
export type StudyInput = { name: string; models: (string | NonNullable<StudyFile['models']>[number])[] } & Omit<
  StudyFile,
  'name' | 'models' | 'operator_timeout' | 'conditions'
> & { operator_timeout?: string; conditions?: StudyFile['conditions'] | string[] };

export interface RunOptions {
  /** Where studies are stored; `./sessions` unless given. */
  dir?: string;
  /** Keys and base URLs; `process.env` unless given. */
  env?: Environment;
  /** Offered to every agent, after the protocol's own. */
  tools?: readonly Tool[];
  /** Runs also when there is no budget and the estimate is over $100. */
  yes?: boolean;
}

async function checkConsent(work: Work[], budget: number | null, { env, yes }: Required<RunOptions>): Promise<void> {
  if (yes || budget !== null) return;
  checkStake((await estimateWork(work, env)).atStake, budget, 'Give the study one, or pass the option yes: true.');
}

async function createFrom(input: StudyInput, options: Required<RunOptions>): Promise<Study> {
  const { dir, env, tools } = options;
  const { record, headers } = await planStudy(readStudyValue(input), { dir, env, tools });
  await checkCanRun(record.setups, record.budget, env);
  checkSpendingEnds(record.setups, record.budget, env);
  await checkConsent(plannedWork(record), record.budget, options);
  return createStudy(dir, record, headers);
}

/** Runs a study until no agent can go on. If one of that name exists, it is continued as it was first planned. */
export async function runStudy(input: StudyInput, options: RunOptions = {}): Promise<Study> {
  const { dir = './sessions', env = process.env, tools = [], yes = false } = options;
  const settled = { dir, env, tools, yes };
  const exists = studyNamesIn(dir).includes(input.name);
  const study = exists ? openStudy(dir, input.name) : await createFrom(input, settled);
  if (exists)
    await checkConsent(
      study.sessions.flatMap(({ session }) => workLeft(session)),
      study.record.budget,
      settled,
    );
  const runner = await Runner.hold(study, { env, watched: false, tools });
  try {
    await runner.start(runner.unfinished);
    await runner.idle();
  } finally {
    await runner.close();
  }
  return study;
}
