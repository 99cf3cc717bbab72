// Prints what a study would run and what it would cost.
import type { Environment } from '../models/model.js';
import { checkModel, findForeignEndpoint, findProvider } from '../models/providers.js';
import { buildProcedure } from '../protocols/given.js';
import { findProtocol } from '../protocols/protocols.js';
import { listSpeakers } from '../requests/budget.js';
import { listGroups, unique } from '../stats/collections.js';
import { findSmallestP } from '../stats/smallest-p.js';
import { checkNameIsFree } from '../store/studies.js';
import { modelsNeededBy } from '../study/planning/can-run.js';
import { estimateWork, listWarnings, plannedWork } from '../study/planning/estimate.js';
import type { Plan } from '../study/planning/plan.js';
import { SELF } from '../study/planning/settings.js';
import { listPlanWarnings } from '../study/planning/warnings.js';
import { getErrorMessage } from '../text/input-error.js';
import { listSome } from '../text/suggest.js';
import { type BudgetTerms, endpointLines, estimateLines, planHeading } from './consent.js';
import { type CommonOptions, print, printJson, tell } from './output.js';
import { designLines } from './plan-design.js';
import { indented, wordingLines } from './plan-texts.js';

interface Framing {
  model: string;
  condition: string;
  framing: string | null;
  problem?: string;
}

/** The text that each local model's chat template adds. Sessions that differ only in tool order share it. */
async function readFramings({ record }: Plan, env: Environment): Promise<Framing[]> {
  const framings: Framing[] = [];
  for (const { model, condition, prompt: system, tools } of record.setups) {
    if (findProvider(model.id, env).wire !== 'local') continue;
    const { localFraming } = await import('../models/local/local-model.js');
    const request = {
      system,
      tools,
      messages: [],
      toolChoice: buildProcedure(findProtocol(record.protocol)).toolChoice,
      cacheKey: '',
    };
    const outcome = await localFraming(model, request, env).then(
      (framing) => ({ framing }),
      (error: unknown) => ({ framing: null, problem: getErrorMessage(error) }),
    );
    framings.push({ model: model.id, condition, ...outcome });
  }
  return framings;
}

function framingLines(framings: readonly Framing[]): string[] {
  return listGroups(framings, ({ model, framing }) => [model, framing]).flatMap((group) => {
    const [{ model, framing, problem }] = group;
    return [
      `\n── What the chat format of ${model} adds, under ${unique(group.map(({ condition }) => condition)).join(', ')} ──\n`,
      ...indented(framing ?? `This cannot be shown yet. ${problem}`),
    ];
  });
}

/** For a study without a primary test, which gets a warning of its own. */
function powerLines({ record: { setups, runs, factors, primary, bank } }: Plan): string[] {
  if (primary || bank || factors.length > 0 || unique(setups.map(({ condition }) => condition)).length < 2) return [];
  const p = findSmallestP(unique(setups.map(({ model }) => model.id)).map(() => [runs, runs]));
  return [`\nBetween two conditions, the smallest p-value that this design can give is ${Number(p.toPrecision(2))}.`];
}

/** Prints the problems that would stop a real run. They do not stop a dry run. */
function tellObstacles({ record }: Plan, env: Environment, dir: string): void {
  const checks = [
    () => checkNameIsFree(dir, record.name),
    ...record.setups.flatMap(listSpeakers).map((model) => () => checkModel(model, env)),
  ];
  const obstacles = checks.flatMap((check) => {
    try {
      check();
      return [];
    } catch (error) {
      return [getErrorMessage(error)];
    }
  });
  for (const obstacle of unique(obstacles)) tell(`Before a real run: ${obstacle}`);
}

export async function printPlan(
  plan: Plan,
  terms: BudgetTerms,
  env: Environment,
  { dir, json }: CommonOptions,
): Promise<void> {
  const { record } = plan;
  const estimate = await estimateWork(plannedWork(record), env);
  const framings = await readFramings(plan, env);
  const evaluators = (record.evaluators ?? []).filter((id) => id !== SELF);
  const models = [...modelsNeededBy(record.setups), ...evaluators];
  const endpoints = unique(models.flatMap((id) => findForeignEndpoint(id, env) ?? []));
  if (json) printJson({ ...record, estimate, files: plan.files, endpoints, framings });
  else {
    print(
      planHeading(plan),
      estimateLines(estimate, terms),
      endpointLines(models, env),
      listWarnings(estimate),
      listPlanWarnings(record),
      designLines(record),
      powerLines(plan),
      `\nStart order (seed ${record.seed}): ${listSome(record.sessions)}`,
      wordingLines(plan),
      framingLines(framings),
      record.departures.length > 0 ? ['\nDepartures from the source:'] : [],
      record.departures.map((departure) => `  - ${departure}`),
      '\nThis was a dry run: nothing was created or spent.',
    );
  }
  tellObstacles(plan, env, dir);
}
