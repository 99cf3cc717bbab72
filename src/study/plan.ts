// Resolves a study file and flags into sessions. It checks everything, and creates and spends nothing.
import { randomInt } from 'node:crypto';
import manifest from '../../package.json' with { type: 'json' };
import type { Tool } from '../agent/tool.js';
import { DEFAULT_LOCAL_MODEL } from '../models/local/names.js';
import type { Environment } from '../models/model.js';
import { checkSettings, DEFAULT_PROTOCOL, findProtocol, findRunnableProtocol } from '../protocols/protocols.js';
import { isPriced } from '../requests/budget.js';
import { FORMAT, type Header, type Setup } from '../session/events.js';
import type { Price } from '../session/model-spec.js';
import { seededRandom, seedFrom, shuffled } from '../stats/random.js';
import { freeName } from '../store/studies.js';
import type { StudyRecord } from '../store/study-record.js';
import { InputError } from '../text/input-error.js';
import { checkCanRun } from './can-run.js';
import { checkNames, chooseConditions, chooseModels } from './choices.js';
import { designOf } from './design.js';
import { runLetter, stemsAmong } from './session-names.js';
import { canHave, layer, mergedConditions, setupOf, toolsOf } from './setups.js';
import { type Overrides, overridesSchema, type StudyFile } from './study-file.js';
import type { StudySource } from './study-source.js';

export const MOST_SESSIONS = 2000;

export interface Plan {
  record: StudyRecord;
  /** By session name. */
  headers: Map<string, Header>;
  /** The files that the study file named, and that were read. */
  files: StudySource['files'];
}

export interface PlanOptions {
  dir: string;
  env: Environment;
  flags?: StudyFile;
  /** By model id. */
  prices?: ReadonlyMap<string, Price>;
  /** A script's own tools, offered after the protocol's. */
  tools?: readonly Tool[];
}

export async function planStudy(
  source: StudySource,
  { dir, env, flags = {}, prices, tools = [] }: PlanOptions,
): Promise<Plan> {
  const protocol = source.at(['protocol'], () =>
    findRunnableProtocol(flags.protocol ?? source.file.protocol ?? DEFAULT_PROTOCOL.name),
  );
  const conditions = chooseConditions(source, flags, protocol);
  const runs = flags.runs ?? source.file.runs ?? protocol.runs;
  const count = ((flags.models ?? source.file.models)?.length ?? 0) * conditions.size * runs;
  if (count > MOST_SESSIONS) throw new InputError(`That is ${count} sessions; a study can hold ${MOST_SESSIONS}.`);

  const models = chooseModels(source, flags, env, prices);
  // Its context shrinks where memory is short, and a first study must still finish.
  const isFirstStudy = models.every(({ id }) => id === DEFAULT_LOCAL_MODEL);
  const file: StudyFile = isFirstStudy ? { context: 'summarize', ...source.file } : source.file;
  const commonTools = toolsOf(protocol).filter((tool) => models.every((model) => canHave(model, tool)));
  const design = { protocol, commonTools, ownTools: tools.map(({ definition }) => definition) };
  checkNames(source, design);

  const setups: Setup[] = [];
  for (const model of models) {
    const priced = await isPriced(model, env);
    const under = (overrides: Overrides): Setup[] =>
      [...conditions].map(([name, own]) =>
        setupOf(design, name, layer(settingsOf(file), model, own, overrides), priced),
      );
    const flagged = under(settingsOf(flags));
    const merged = mergedConditions(under({}), flagged);
    if (merged) throw new InputError(`The flags would make conditions "${merged[0]}" and "${merged[1]}" the same.`);
    setups.push(...flagged);
  }
  for (const { settings } of setups) checkSettings(protocol.name, settings);
  const budget = flags.budget ?? file.budget ?? null;
  await checkCanRun(setups, budget, env, { needsKey: false });

  const createdAt = new Date().toISOString();
  const seed = flags.seed ?? file.seed ?? randomInt(2 ** 31);
  const headers = headersOf(setups, runs, { protocol: protocol.name, at: createdAt, seed });
  const record: StudyRecord = {
    format: FORMAT,
    name: flags.name ?? file.name ?? freeName(dir, `${protocol.name}-${createdAt.slice(0, 10)}`),
    protocol: protocol.name,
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
    setups,
    sessions: [...headers.keys()],
    design: designOf({ ...file, ...flags, seed, runs, models }, conditions, settingsOf(flags)),
    departures: protocol.departures(setups),
    rubrics: source.rubrics,
  };
  return { record, headers, files: source.files };
}

function settingsOf(file: StudyFile): Overrides {
  return Object.fromEntries(Object.entries(file).filter(([key]) => key in overridesSchema.shape));
}

/** Run by run, and within a run in a seeded order, so that no condition or model is always first. */
function headersOf(
  setups: readonly Setup[],
  runs: number,
  { protocol, at, seed }: Pick<Header, 'protocol' | 'at' | 'seed'>,
): Map<string, Header> {
  const stemOf = stemsAmong(setups);
  const random = seededRandom(seed);
  const headers = new Map<string, Header>();
  const taken = new Set<string>();

  for (let run = 1; run <= runs; run++) {
    for (const setup of shuffled(setups, random)) {
      const name = `${stemOf(setup)}-${runLetter(run)}`;
      // Some file systems ignore letter case.
      if (taken.has(name.toLowerCase()))
        throw new InputError(`Two sessions would be named ${name}. Rename a condition.`);
      taken.add(name.toLowerCase());
      headers.set(name, headerOf(setup, { protocol, at, run, seed: seedFrom(seed, name) }));
    }
  }
  return headers;
}

export function headerOf(setup: Setup, own: Pick<Header, 'protocol' | 'at' | 'run' | 'seed'>): Header {
  const tools = findProtocol(own.protocol).arrange?.(setup.tools, seededRandom(own.seed)) ?? setup.tools;
  return { type: 'session', format: FORMAT, ...own, ...setup, tools };
}
