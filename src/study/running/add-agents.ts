// Adds sessions to a study, planned from the same design as its first ones.

import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '../../models/model.js';
import { findAnalysis } from '../../protocols/protocols.js';
import { listSpeakers } from '../../requests/budget.js';
import type { CycleTotal, Header, Setup } from '../../session/events.js';
import { getPromptAndTools } from '../../session/given.js';
import { findPlannedModel } from '../../session/group.js';
import { findDeparture } from '../../session/hearing.js';
import type { Price } from '../../session/model-spec.js';
import { isDone } from '../../session/session.js';
import { seededRandom } from '../../stats/random.js';
import { addPlanned, MANY_SESSIONS } from '../../store/planned-sessions.js';
import type { SessionLog } from '../../store/session-log.js';
import { createTogether } from '../../store/session-sets.js';
import { createSession } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';
import { rememberPerObject } from '../../text/remembering.js';
import { checkCanRun } from '../planning/can-run.js';
import {
  countSessions,
  countTurns,
  dealItems,
  isSameCell,
  isSamePlace,
  isSameSetup,
  planRun,
  splitByRun,
} from '../planning/dealing.js';
import { buildStudyFile } from '../planning/design.js';
import { plannedWork, type Workload } from '../planning/estimate.js';
import { buildHeader } from '../planning/headers.js';
import { MOST_SESSIONS, planStudy } from '../planning/plan.js';
import { nameStimuli, stemsAmong } from '../planning/session-names.js';
import { sourceWithoutFile } from '../planning/study-source.js';

/** The models that get more runs by default. A model that only a group member uses is not one of them. */
export function listPlannedModels({ setups }: Study['record']): string[] {
  return [...new Set(setups.map(findPlannedModel))];
}

export interface Addition {
  models: readonly string[];
  /** For each model, condition and stimulus. */
  runs: number;
  /** All of the study's, unless given. */
  conditions?: readonly string[];
  prices?: ReadonlyMap<string, Price>;
}

/** A protocol's wording may have changed since the study was planned, and all models of a condition must get the same. */
function wordedAsPeers(setup: Setup, planned: readonly Setup[], stored: readonly Setup[]): Setup {
  const isPeer = (old: Setup): boolean =>
    isSamePlace(old, setup) &&
    planned.some(
      (again) => isSameSetup(again, old) && isDeepStrictEqual(getPromptAndTools(again), getPromptAndTools(setup)),
    );
  const { prompt, tools, wording } = stored.find(isPeer) ?? setup;
  return { ...setup, prompt, tools, wording };
}

/** A model that the study has gets the very setup that it had. A new one gets what the design gives any model. */
async function buildSetups({ record, folder }: Study, addition: Addition, env: Environment): Promise<Setup[]> {
  const design = buildStudyFile(record);
  if (!design)
    throw new InputError(
      `"${record.name}" has no study.yaml (it may have been imported), so no agent can be added to it.`,
    );
  const known = [...new Set(record.setups.map(({ condition }) => condition))];
  const stray = addition.conditions?.find((condition) => !known.includes(condition));
  if (stray) throw new InputError(`The study has no condition "${stray}". It has: ${known.join(', ')}.`);

  const count = countTurns(record);
  if (addition.runs % count !== 0)
    throw new InputError(
      `The study has ${count} paraphrases, so the number of runs to add must be a multiple of ${count}.`,
    );

  const repriced = record.setups.find(
    ({ model }) => addition.prices?.has(model.id) && !isDeepStrictEqual(addition.prices.get(model.id), model.price),
  );
  if (repriced)
    throw new InputError(`--price: ${repriced.model.id} is already in the study, so its price cannot be changed.`);

  // The study's own models are planned too, since they decide which tools all have in common.
  const ids = new Set([...record.setups.map(findPlannedModel), ...addition.models]);
  const source = {
    ...sourceWithoutFile({
      ...design,
      runs: count,
      budget: undefined,
      primary: undefined,
      measures: undefined,
      evaluators: undefined,
      stimuli: undefined,
    }),
    // Only the setups are wanted, and those are the same for every row.
    ...(record.bank && { bank: { ...record.bank, rows: record.bank.rows.slice(0, 1) }, hasVars: true }),
    storedModels: record.setups.flatMap(listSpeakers).map(({ id }) => id),
  };
  const flags = { models: [...ids].map((id) => ({ id })) };
  // No server is started for this. New agents copy its tools from the existing agents.
  const agree = async (): Promise<'unlisted'> => 'unlisted';
  const { record: planned } = await planStudy(source, { dir: folder, env, flags, prices: addition.prices, agree });
  const setups = planned.setups
    .filter(
      (setup) =>
        addition.models.includes(findPlannedModel(setup)) && (addition.conditions ?? known).includes(setup.condition),
    )
    .map(
      (setup) =>
        record.setups.find((old) => isSameSetup(old, setup)) ?? wordedAsPeers(setup, planned.setups, record.setups),
    );
  const unlisted = setups.find(({ tools }) => tools.some(({ mcp, parameters }) => mcp && !parameters.type));
  if (unlisted)
    throw new InputError(
      `The MCP tools of ${unlisted.model.id} are not known, because no agent in the study has the same prompt and tools. Run it as a new study.`,
    );
  await checkCanRun(setups, record.budget, env);
  return setups;
}

/** The study may have been given a new total of cycles since it was planned. */
function currentTotal({ sessions }: Study, { condition, settings }: Setup): CycleTotal {
  const peer = sessions.find(({ session }) => !session.fork && session.header.condition === condition)?.session;
  return peer && peer.cycleTotal !== peer.header.settings.cycles ? peer.cycleTotal : settings.cycles;
}

function findLastRun({ sessions }: Study, setup: Setup): SessionLog | undefined {
  return sessions.findLast(({ session }) => !session.fork && isSameSetup(session.header, setup));
}

/** What the names of a setup's sessions have started with. A model's short name changes when a similar one is added. */
function findStem(study: Study, setup: Setup): string | undefined {
  const last = findLastRun(study, setup);
  const id = last?.session.header.stimulus?.id;
  const row = nameStimuli(study.record.bank?.rows ?? []).find(({ stimulus }) => stimulus.id === id);
  return (last?.session.header.group?.id ?? last?.name)
    ?.replace(/-[A-Z]+$/, '')
    .slice(0, row && -`-${row.name}`.length);
}

/** A session that left or was stopped may not have the latest total of cycles. */
function withCurrentTotals(study: Study, setups: readonly Setup[]): Setup[] {
  return splitByRun(setups).flatMap((members) => {
    const runs = members.flatMap((setup) => findLastRun(study, setup)?.session ?? []);
    const last = runs.find((session) => findDeparture(session) === undefined) ?? runs[0];
    const cycles = last?.cycleTotal ?? currentTotal(study, members[0]);
    return members.map((setup) => ({ ...setup, settings: { ...setup.settings, cycles } }));
  });
}

/** What `addAgents` would add. */
export async function listWorkloads(study: Study, addition: Addition, env: Environment): Promise<Workload[]> {
  const setups = withCurrentTotals(study, await buildSetups(study, addition, env));
  return plannedWork({ ...study.record, setups, runs: addition.runs });
}

/** Returns the new sessions' names. Whichever process runs the study starts them. */
export async function addAgents(study: Study, addition: Addition, env: Environment): Promise<string[]> {
  const setups = await buildSetups(study, addition, env);
  const names: string[] = [];
  await study.amend(async (record) => {
    study.refresh();
    const added = { ...record, setups: withCurrentTotals(study, setups), runs: addition.runs };
    const total = record.sessions.length + countSessions(added);
    if (total > MOST_SESSIONS) throw new InputError(`A study can hold ${MOST_SESSIONS} sessions.`);
    const all = [...record.setups, ...setups.filter((setup) => !record.setups.some((old) => isSameCell(old, setup)))];
    const stemOf = stemsAmong(all);
    const chooseStem = rememberPerObject((setup: Setup) => findStem(study, setup) ?? stemOf(setup));
    const sessions = study.sessions.map(({ session }) => session).filter(({ fork }) => !fork);
    const taken = new Set([...record.sessions, ...study.sessions.map(({ name }) => name)]);
    const planned = new Map<string, Header>();

    for (const deal of dealItems(added, seededRandom(record.seed)).flat()) {
      for (let run = deal.turn, left = addition.runs / deal.turns; left > 0; run += deal.turns) {
        const members = planRun(deal, chooseStem(deal.members[0]), run);
        if (members.some(({ name }) => taken.has(name))) continue;
        const at = new Date().toISOString();
        const fresh = new Map(members.map((member) => [member.name, buildHeader(member, { ...record, at })]));
        const create = (name: string): Promise<boolean> => createSession(study.folder, name, [fresh.get(name) ?? {}]);
        if (total > MANY_SESSIONS) for (const [name, header] of fresh) planned.set(name, header);
        else if (!(await createTogether(study.folder, [...fresh.keys()], create))) continue;
        names.push(...fresh.keys());
        left--;
      }
    }
    // They count only once the record names them.
    if (planned.size > 0) await addPlanned(study.folder, planned);
    const departures = findAnalysis(record.protocol).departures?.(all) ?? [];
    const batch = {
      at: new Date().toISOString(),
      sessions: names,
      finished: sessions.filter(isDone).length,
      begun: sessions.filter(({ cycles }) => cycles.length > 0).length,
    };
    const batches = [...record.batches, batch];
    return { ...record, setups: all, sessions: [...record.sessions, ...names], departures, batches };
  });
  return names;
}
