// Turns a study file and flags into planned sessions. It checks everything, but creates nothing and spends nothing.

import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import type { Tool } from '../../agent/tool.js';
import { leavesOutRemarks } from '../../models/hidden-remarks.js';
import { DEFAULT_LOCAL_MODEL } from '../../models/local/names.js';
import type { Environment } from '../../models/model.js';
import { DEFAULT_PROTOCOL, findAnalysis, findRunnableProtocol } from '../../protocols/protocols.js';
import { findUnpricedModel, listSpeakers } from '../../requests/budget.js';
import { FORMAT, type Header } from '../../session/events.js';
import type { ToolDefinition } from '../../session/messages.js';
import type { Price } from '../../session/model-spec.js';
import { freeName } from '../../store/studies.js';
import type { StudyRecord } from '../../store/study-record.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { suggest } from '../../text/suggest.js';
import { notAgreed, rememberAgreement } from '../../tools/mcp/agreement.js';
import { findServer, type Server } from '../../tools/mcp/config.js';
import { checkBankFits } from './bank-setups.js';
import { checkCanRun } from './can-run.js';
import { listFactors, listWordings, MOST_CELLS, planConditions } from './cells.js';
import { checkEvaluators, checkNames, chooseModels } from './choose-models.js';
import { countRunsPerCell, countSessions, listPlannedSessions } from './dealing.js';
import { buildDesign } from './design.js';
import { checkModelsDiffer } from './groups.js';
import { buildHeader } from './headers.js';
import { buildGrid } from './model-setups.js';
import { checkMeasures, countUsualRuns, freezePrimary } from './primary.js';
import { checkPrimaryCommand } from './primary-command.js';
import { checkScores } from './primary-measure.js';
import { readSettings } from './settings.js';
import type { Planning } from './setups.js';
import { checkHeadersFit } from './size-limits.js';
import type { StudyFile } from './study-file.js';
import { refuse, type StudySource } from './study-source.js';

export const MOST_SESSIONS = 20_000;

export interface Plan {
  record: StudyRecord;
  /** By session name. */
  headers: Map<string, Header>;
  /** The files that the study file named, and that were read. */
  files: StudySource['files'];
  /** The MCP servers that it names. */
  servers: Server[];
}

export interface PlanOptions {
  dir: string;
  env: Environment;
  flags?: StudyFile;
  /** By model id. */
  prices?: ReadonlyMap<string, Price>;
  /** A script's own tools, offered after the protocol's. */
  tools?: readonly Tool[];
  /**
   * Shows the MCP servers that the study names, and says whether they may be started. `once` is for a plan that will
   * not be run, and `unlisted` plans without their tools. Without this, a study that names any is refused.
   */
  agree?(servers: readonly Server[]): Promise<'yes' | 'once' | 'unlisted'>;
}

/** If the study gives no number, the protocol's default is rounded up to a multiple of the number of paraphrases. */
function chooseRuns(source: StudySource, flags: StudyFile, usual: number): number {
  const count = listWordings(source).length;
  const runs = flags.runs ?? source.file.runs ?? Math.ceil(usual / count) * count;
  if (runs % count === 0) return runs;
  const message = `${plural(runs, 'run')} cannot be divided evenly among ${count} paraphrases. Use ${Math.ceil(runs / count) * count}.`;
  return flags.runs ? refuse(source, undefined, `--runs: ${message}`) : refuse(source, ['runs'], message);
}

function checkCount(sessions: number): void {
  if (sessions > MOST_SESSIONS)
    throw new InputError(`That is ${sessions} sessions; a study can hold ${MOST_SESSIONS}.`);
}

async function planWith(
  written: StudySource,
  { dir, env, flags = {}, prices = new Map(), tools = [] }: PlanOptions,
  listingOf: Planning['listingOf'],
): Promise<Omit<Plan, 'servers'>> {
  const protocol = written.at(['protocol'], () =>
    findRunnableProtocol(flags.protocol ?? written.file.protocol ?? DEFAULT_PROTOCOL.name),
  );
  const cells = planConditions(written, flags, protocol);
  const modelCount = (flags.models ?? written.file.models)?.length ?? 0;
  if (modelCount * cells.length > MOST_CELLS)
    throw new InputError(`That is ${modelCount * cells.length} cells over all models; a study can hold ${MOST_CELLS}.`);
  const runs = chooseRuns(written, flags, countUsualRuns(written, protocol.design.runs, modelCount, cells.length));
  checkCount(modelCount * cells.length * countRunsPerCell({ runs, bank: written.bank }));

  const models = chooseModels(written, flags, env, prices);
  // The default local model gets a smaller context when memory is short, and a first study must still finish.
  const isFirstStudy = models.every(({ id }) => id === DEFAULT_LOCAL_MODEL);
  const file: StudyFile = isFirstStudy ? { context: 'summarize', ...written.file } : written.file;
  const source = { ...written, file };
  const ownTools = tools.map(({ definition }) => definition);
  const planning = { source, protocol, env, models, prices, ownTools, listingOf };
  checkNames(planning);
  checkEvaluators(source, env);

  const setups = models.flatMap((model) => buildGrid(planning, model, cells, readSettings(flags)));
  // Only now are the members of groups known.
  checkCount(countSessions({ setups, runs, bank: source.bank }));
  checkModelsDiffer(source, setups);
  const speakers = [...new Set(setups.flatMap(listSpeakers).map(({ id }) => id))];
  const stray = [...prices.keys()].find((id) => !speakers.includes(id));
  if (stray) throw new InputError(`--price: ${stray} is not one of the study's models. ${suggest(stray, speakers)}`);
  for (const setup of setups) setup.priced = (await findUnpricedModel(setup, env)) === undefined;
  if (leavesOutRemarks({ setups }))
    for (const { settings, group } of setups)
      if (settings.partner || group?.talk === 'aloud') settings.hides_remarks = true;
  const budget = flags.budget ?? file.budget ?? null;
  await checkCanRun(setups, budget, env, { needsKey: false });

  const createdAt = new Date().toISOString();
  const seed = flags.seed ?? file.seed ?? randomInt(2 ** 31);
  checkBankFits(source, { setups, protocol: protocol.name, runs });
  const bank = source.bank && { columns: source.bank.columns, factors: source.bank.factors, rows: source.bank.rows };
  checkHeadersFit({ setups, runs, bank });
  const headers = new Map(
    listPlannedSessions({ setups, runs, bank, seed }).map((session) => [
      session.name,
      buildHeader(session, { protocol: protocol.name, at: createdAt, seed }),
    ]),
  );
  const planned = {
    protocol: protocol.name,
    setups,
    factors: listFactors(source),
    ...(bank && { bank }),
    measures: file.measures ?? {},
    scores: file.scores,
    rubrics: source.rubrics,
  };
  checkMeasures(source, planned);
  checkScores(source, planned);
  const record: StudyRecord = {
    format: FORMAT,
    name: flags.name ?? file.name ?? freeName(dir, `${protocol.name}-${createdAt.slice(0, 10)}`),
    createdAt,
    versions: {
      untasked: manifest.version,
      node: process.versions.node,
      openai: manifest.dependencies.openai,
      '@anthropic-ai/sdk': manifest.dependencies['@anthropic-ai/sdk'],
    },
    seed,
    runs,
    budget,
    concurrency: flags.concurrency ?? file.concurrency ?? null,
    ...planned,
    primary: freezePrimary(source, planned, { frozenAt: createdAt, sessions: headers.size }),
    evaluators: file.evaluators,
    repeats: file.repeats,
    sessions: [...headers.keys()],
    batches: [],
    design: buildDesign({ ...file, ...flags, seed, runs, models }, cells, readSettings(flags), prices, bank),
    departures: findAnalysis(protocol.name).departures?.(setups) ?? [],
  };
  return { record, headers, files: source.files };
}

/** All else is checked before any server is started to list its tools. */
export async function planStudy(source: StudySource, options: PlanOptions): Promise<Plan> {
  const { dir, env, agree } = options;
  const named = new Map<string, Server>();
  const unlisted = await planWith(source, options, (name) => {
    named.set(name, named.get(name) ?? findServer(name, env));
    return undefined;
  });
  await checkPrimaryCommand(source, unlisted.record);
  const servers = [...named.values()];
  if (servers.length === 0) return { ...unlisted, servers };
  if (!agree) throw notAgreed(servers, 'Start this study with "untasked run", which asks for your consent.');
  const answer = await agree(servers);
  if (answer === 'unlisted') return { ...unlisted, servers };

  const { listTools } = await import('../../tools/mcp/connection.js');
  const listings = new Map<string, ToolDefinition[]>();
  for (const server of servers) listings.set(server.name, await listTools(server));
  const plan = await planWith(source, options, (name) => listings.get(name));
  if (answer === 'yes') await rememberAgreement({ ...plan.record, folder: join(dir, plan.record.name) }, servers, env);
  return { ...plan, servers };
}
