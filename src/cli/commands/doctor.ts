// `untasked doctor` checks keys, endpoints and stored files without asking any model.
import { accessSync, constants, existsSync } from 'node:fs';
import { checkKey } from '../../models/list-models.js';
import type { Environment } from '../../models/model.js';
import { checkModel, type Provider } from '../../models/providers.js';
import { findProviders, findToolCaller } from '../../models/running-ollama.js';
import { currentModel, isDone } from '../../session/session.js';
import { Asks } from '../../store/asks.js';
import { findLinks, NEVER_FOLLOWED } from '../../store/plain-files.js';
import { Ratings } from '../../store/ratings.js';
import { openStudy } from '../../store/studies.js';
import { studyNamesIn } from '../../store/study-names.js';
import { describeStandings } from '../../study/describe.js';
import { alignColumns } from '../../text/columns.js';
import { getErrorMessage } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import { loadEnvironment } from '../environment.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson } from '../output.js';

const TIMEOUT_MS = 20_000;
const SYMBOLS = { ok: '✓', note: '!', problem: '✗' };

interface Check {
  subject: string;
  state: keyof typeof SYMBOLS;
  detail: string;
}

/** The message of the error that `work` throws, if it throws one. */
async function collectProblems(work: () => unknown): Promise<string[]> {
  try {
    await work();
    return [];
  } catch (error) {
    return [getErrorMessage(error)];
  }
}

function buildChecks(subject: string, problems: readonly string[], okDetail: string): Check[] {
  if (problems.length === 0) return [{ subject, state: 'ok', detail: okDetail }];
  return problems.map((detail) => ({ subject, state: 'problem', detail }));
}

async function checkProvider(provider: Provider): Promise<Check[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const problems = await collectProblems(() => checkKey(provider, signal));
  if (problems.length > 0 || provider.wire !== 'ollama') {
    return buildChecks(provider.name, problems, 'the endpoint answers, and accepts the key if it needs one');
  }
  const model = await findToolCaller(provider, signal).catch(() => undefined);
  const detail = model
    ? `it is running, and ${model} can call tools; "untasked models" lists its models`
    : 'it is running, but has no local model that can call tools; get one with "ollama pull qwen3"';
  return [{ subject: provider.name, state: model ? 'ok' : 'note', detail }];
}

async function checkProviders(env: Environment): Promise<Check[]> {
  const checks = await Promise.all((await findProviders(env)).map(checkProvider));
  const detail = 'none is configured; set a key such as OPENAI_API_KEY, or start Ollama';
  return checks.length > 0 ? checks.flat() : [{ subject: 'providers', state: 'note', detail }];
}

async function checkStudy(dir: string, name: string, env: Environment): Promise<Check[]> {
  const study = openStudy(dir, name);
  const problems = [
    ...study.damaged.map(({ problem }) => problem),
    ...new Ratings(study).problems.values(),
    ...(await collectProblems(() => study.notebook.read())),
  ];
  const notes = new Set(
    study.absent.length > 0 ? [`these planned sessions are missing: ${listSome(study.absent)}`] : [],
  );
  for (const log of study.sessions) {
    problems.push(...(await collectProblems(() => new Asks(log))));
    const message = log.session.messages.at(-1);
    if (message) problems.push(...(await collectProblems(() => log.replies.read(message))));
    if (isDone(log.session)) continue;
    for (const cause of await collectProblems(() => checkModel(currentModel(log.session), env)))
      notes.add(`to resume: ${cause}`);
  }
  for (const link of findLinks(study.folder)) {
    if (!problems.some((problem) => problem.includes(link))) notes.add(`${link} ${NEVER_FOLLOWED}`);
  }
  const standings = describeStandings(study.sessions.map((log) => study.standingOf(log))).join(', ');
  return [
    ...buildChecks(name, problems, `every file is readable (${standings})`),
    ...[...notes].map((detail): Check => ({ subject: name, state: 'note', detail })),
  ];
}

export async function doctor({ dir, json }: CommonOptions): Promise<ExitCode> {
  const env = loadEnvironment();
  const failing = (subject: string) => (error: unknown) => buildChecks(subject, [getErrorMessage(error)], '');
  const all = await checkProviders(env).catch(failing('providers'));
  if (existsSync(dir))
    all.push(...buildChecks(dir, await collectProblems(() => accessSync(dir, constants.W_OK)), 'writable'));
  for (const name of studyNamesIn(dir)) all.push(...(await checkStudy(dir, name, env).catch(failing(name))));

  if (json) printJson(all);
  else print(...alignColumns(all.map(({ state, subject, detail }) => [SYMBOLS[state], subject, detail])));
  return all.some(({ state }) => state === 'problem') ? EXIT.stoppedShort : EXIT.done;
}
