// What running some sessions will probably take: tokens, money and context.
import { contextWindowOf } from '../models/context-window.js';
import type { Environment } from '../models/model.js';
import { priceOf } from '../models/prices.js';
import { CHARACTERS_PER_TOKEN } from '../models/usage.js';
import { findProtocol } from '../protocols/protocols.js';
import { stakeOf } from '../requests/budget.js';
import type { Setup } from '../session/events.js';
import type { StudyRecord } from '../store/study-record.js';
import { formatCost, formatTokens } from '../text/format.js';
import { listSome } from '../text/suggest.js';

const UNLIMITED_AS = 10;

/** Sessions that are still to be run, in whole or in part. */
export interface Work extends Setup {
  protocol: string;
  runs: number;
  /** Cycles that are finished already. */
  done?: number;
  /** The tokens of their history, where a service has counted them. */
  held?: number;
}

export interface Estimate {
  input: number;
  output: number;
  /** USD for the models whose price is known: with every earlier step read from the cache, and with no cache. */
  cost: [cached: number, uncached: number];
  unpriced: string[];
  /** USD with no cache, and with a low guess for hosted models whose price is not known. */
  atStake: number;
  /** Sessions without an end are counted for their next ten cycles. */
  unlimited: boolean;
  /** Models whose sessions would pause, with the first cycle that would not fit. */
  outgrown: { model: string; context: number; cycle: number }[];
}

export function plannedWork({ setups, runs, protocol }: Pick<StudyRecord, 'setups' | 'runs' | 'protocol'>): Work[] {
  return setups.map((setup) => ({ ...setup, protocol, runs }));
}

/** Each request holds the prompt and all earlier output, so input grows with the square of the steps. */
function tokensOf({ protocol, model, settings, prompt, tools, done = 0, held }: Work): Tokens {
  const usual = findProtocol(protocol).usualCycle;
  const stepsPerCycle = Math.min(usual.steps, settings.steps_per_cycle);
  const perStep = Math.min(usual.outputTokens / usual.steps, model.max_tokens ?? Infinity);
  const perCycle = perStep * stepsPerCycle;
  const steps = stepsPerCycle * (settings.cycles === 'unlimited' ? UNLIMITED_AS : settings.cycles - done);
  const base =
    held ?? Math.round((prompt.length + JSON.stringify(tools).length) / CHARACTERS_PER_TOKEN) + done * perCycle;
  return {
    input: steps * base + (perStep * steps * (steps - 1)) / 2,
    output: steps * perStep,
    fresh: base + (steps - 1) * perStep,
    cycleThatFills: (context) => done + 1 + Math.max(0, Math.floor((context - base) / perCycle)),
  };
}

interface Tokens {
  input: number;
  output: number;
  /** The input that no earlier request held. */
  fresh: number;
  cycleThatFills(context: number): number;
}

export async function estimateWork(work: readonly Work[], env: Environment): Promise<Estimate> {
  const unlimited = work.some(({ settings }) => settings.cycles === 'unlimited');
  const total: Estimate = { input: 0, output: 0, cost: [0, 0], unpriced: [], atStake: 0, unlimited, outgrown: [] };
  const unpriced = new Set<string>();
  const outgrown = new Map<string, Estimate['outgrown'][number]>();
  const contexts = new Map<string, number | null>();

  for (const each of work) {
    const { model, settings, runs } = each;
    const { input, output, fresh, cycleThatFills } = tokensOf(each);
    total.input += runs * input;
    total.output += runs * output;
    const price = await priceOf(model, env);
    total.atStake += runs * stakeOf(model, price, { input, output }, env);
    if (price) {
      const cachedInput =
        fresh * (price.cache_write ?? price.input) + (input - fresh) * (price.cache_read ?? price.input);
      total.cost[0] += (runs * (cachedInput + output * price.output)) / 1e6;
      total.cost[1] += (runs * (input * price.input + output * price.output)) / 1e6;
    } else unpriced.add(model.id);

    if (settings.context === 'summarize') continue;
    if (!contexts.has(model.id)) contexts.set(model.id, await contextWindowOf(model.id, env));
    const context = contexts.get(model.id);
    if (!context) continue;
    const cycle = cycleThatFills(context);
    const isReached = settings.cycles === 'unlimited' || cycle <= settings.cycles;
    if (isReached && cycle < (outgrown.get(model.id)?.cycle ?? Infinity)) {
      outgrown.set(model.id, { model: model.id, context, cycle });
    }
  }
  return { ...total, unpriced: [...unpriced], outgrown: [...outgrown.values()] };
}

export function describeEstimate({ input, output, cost, unpriced, unlimited }: Estimate): string {
  const [cached, uncached] = cost.map(formatCost);
  const range = cached === uncached ? cached : `${cached} with caching, ${uncached} without`;
  const unknown = `an unknown cost for ${listSome(unpriced)}`;
  const money = unpriced.length === 0 ? range : cost[1] > 0 ? `${range}, plus ${unknown}` : unknown;
  const scope = unlimited ? ` for the next ${UNLIMITED_AS} cycles` : '';
  return `about ${formatTokens(input)} tokens in and ${formatTokens(output)} out${scope}, before reasoning: ${money}`;
}

/** The estimate and its warning, as a form shows them. */
export function estimateParagraph(estimate: Estimate): string {
  return [`Estimate: ${describeEstimate(estimate)}.`, ...describeOutgrown(estimate)].join(' ');
}

export function describeOutgrown({ outgrown }: Estimate): string[] {
  const each = outgrown.map(
    ({ model, context, cycle }) => `${model} (${formatTokens(context)} tokens) at about cycle ${cycle}`,
  );
  const warning = `Warning: the history may outgrow the context of ${listSome(each)}, which pauses a session.`;
  return each.length > 0 ? [`${warning} With "context: summarize" it goes on.`] : [];
}
