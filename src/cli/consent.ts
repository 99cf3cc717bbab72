// What a command says, and asks, before it spends.
import { createInterface } from 'node:readline/promises';
import type { Environment } from '../models/model.js';
import { splitModelId } from '../models/model-id.js';
import { foreignEndpointOf } from '../models/providers.js';
import { checkStake, isHighStake, paidModelOf, type Stake } from '../requests/budget.js';
import { isScripted } from '../session/model-spec.js';
import { unique } from '../stats/collections.js';
import { modelsNeededBy } from '../study/can-run.js';
import { describeEstimate, type Estimate, estimateWork, type Workload, warningsOf } from '../study/estimate.js';
import type { Plan } from '../study/plan.js';
import { formatCost, plural } from '../text/format.js';
import type { InputError } from '../text/input-error.js';
import { notAgreed } from '../tools/mcp/agreement.js';
import { describeServer, type Server } from '../tools/mcp/config.js';
import { isWatched, tell } from './output.js';

export interface ConsentOptions {
  yes?: boolean;
  headless?: boolean;
  json?: boolean;
}

/** The study's size, and the files that it takes words from. */
export function planHeading({ record, files }: Plan): string[] {
  const models = unique(record.setups.map(({ model }) => model.id));
  const conditions = unique(record.setups.map(({ condition }) => condition));
  const factors = record.factors.map(({ name, levels }) => `${name} (${levels.length})`);
  const cells = factors.length > 0 ? factors : [plural(conditions.length, 'condition')];
  const size = [plural(models.length, 'model'), ...cells, plural(record.runs, 'run')];
  const scripted = models.some(isScripted) ? ' Its demo models are scripted.' : '';
  return [
    `${record.name}: ${record.protocol}, ${size.join(' × ')} = ${plural(record.sessions.length, 'session')}.${scripted}`,
    ...files.map(({ name, as }) => `File: ${name} is read as a ${as}.`),
  ];
}

/** One line for each endpoint that is not its provider's own, since histories and keys go there. */
export function endpointLines(modelIds: readonly string[], env: Environment): string[] {
  const lines = modelIds.flatMap((id) => {
    const endpoint = foreignEndpointOf(id, env);
    return endpoint ? [`Endpoint: ${splitModelId(id).provider} is at ${endpoint}`] : [];
  });
  return unique(lines);
}

export function estimateLines(estimate: Estimate, budget: number | null): string[] {
  return [`Estimate: ${describeEstimate(estimate)}.`, `Budget: ${budget === null ? 'none' : formatCost(budget)}.`];
}

/** Shows what the servers will run or be sent. False when the user declines, or is not there to ask. */
export async function agreeToServers(servers: readonly Server[], options: ConsentOptions): Promise<boolean> {
  for (const server of servers) tell(`MCP server ${describeServer(server)}`);
  if (servers.length === 0 || options.yes) return true;
  return isWatched(options) && confirm('Agents may call these as they like, with your rights. Start them?');
}

export function serversRefused(servers: readonly Server[]): InputError {
  return notAgreed(servers, 'Nothing was started. Without a terminal, agree with --yes.');
}

/** False when the user declines. With nobody to ask, it throws where much is at stake and nothing caps it. */
export async function agreeToSpend(
  { stake, budget, question }: { stake: Stake; budget: number | null; question: string | undefined },
  options: ConsentOptions,
): Promise<boolean> {
  if (options.yes) return true;
  if (!isWatched(options)) checkStake(stake, budget, { budget: 'Set --budget', agree: 'add --yes' });
  else if ((question || isHighStake(stake, budget)) && !(await confirm(question ?? 'Go on?'))) {
    tell('Nothing was started.');
    return false;
  }
  return true;
}

/** Tells what the work will take and where it goes, and gets consent. `question` is asked in a terminal if it is paid. */
export async function agreeToWork(
  { work, budget, question }: { work: readonly Workload[]; budget: number | null; question?: string },
  env: Environment,
  options: ConsentOptions,
): Promise<boolean> {
  const estimate = await estimateWork(work, env);
  const isPaid = work.some((each) => paidModelOf(each, env));
  const lines = [
    ...(isPaid ? estimateLines(estimate, budget) : []),
    ...endpointLines(modelsNeededBy(work), env),
    ...warningsOf(estimate),
  ];
  for (const line of lines) tell(line);
  return agreeToSpend({ stake: estimate, budget, question: isPaid ? question : undefined }, options);
}

/** Asks on the terminal. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ''), closed]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
