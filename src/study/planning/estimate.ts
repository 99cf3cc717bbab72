// Estimates the tokens, cost and context size that some sessions will need.

import { findContextWindow } from '../../models/context-window.js';
import type { Environment } from '../../models/model.js';
import { PRICES_DATE } from '../../models/price-table.js';
import { costAt, findPrice } from '../../models/prices.js';
import { warnOfShutdowns } from '../../models/providers.js';
import { CHARACTERS_PER_TOKEN } from '../../models/usage.js';
import { findProtocol } from '../../protocols/protocols.js';
import { type CautiousEstimate, estimateCautiously, listSpeakers } from '../../requests/budget.js';
import { mayRenew } from '../../requests/cache-lifetime.js';
import type { Setup } from '../../session/events.js';
import type { Membership } from '../../session/group.js';
import type { ModelSpec } from '../../session/model-spec.js';
import { cuesAt, listPlayers, modelAt } from '../../session/script.js';
import { listCounterparts } from '../../session/session.js';
import { fillStimulus } from '../../session/stimulus.js';
import { unique } from '../../stats/collections.js';
import { sum } from '../../stats/summary.js';
import type { StudyRecord } from '../../store/study-record.js';
import { formatCost, formatTokens } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { summarizeRows } from './bank-setups.js';
import { countTurns } from './dealing.js';

export const UNLIMITED_AS = 10;
/** How far ahead a session without an end is checked against its context. */
const FARTHEST_CYCLE = 10_000;
/** Tokens in a usual turn of a partner, and in a message to a model operator or its reply. */
const USUAL_TURN = { partner: 500, operator: 150 };
/** Tokens of mail that a member gets from each other member in a usual cycle. */
const USUAL_MAIL = 150;

/** Sessions that are still to be run, in whole or in part. */
export interface Workload extends Setup {
  protocol: string;
  runs: number;
  /** Cycles that are finished already. */
  done?: number;
  /** The tokens of their history, where a service has counted them. */
  held?: number;
}

export interface Estimate extends CautiousEstimate {
  input: number;
  output: number;
  /** USD for the models whose price is known: with every earlier step read from the cache, and with no cache. */
  cost: [cached: number, uncached: number];
  unpriced: string[];
  /** The date of the price list, if any price came from it. */
  pricesDate?: string;
  /** Models whose sessions would pause, with the first cycle that would not fit. */
  outgrown: { model: string; context: number; cycle: number }[];
  /** Models whose cache may be renewed, at a price, while an agent waits for a reply. */
  renewing: string[];
  /** Warnings about models that are soon to be shut down. */
  shutdowns: string[];
}

export function plannedWork({
  setups,
  runs,
  protocol,
  bank,
}: Pick<StudyRecord, 'setups' | 'runs' | 'protocol' | 'bank'>): Workload[] {
  const each = runs / countTurns({ setups });
  const rows = bank ? summarizeRows(setups, bank) : [{ stimulus: undefined, count: 1 }];
  return setups.flatMap((setup) =>
    rows.map(({ stimulus, count }) => ({ ...fillStimulus(setup, stimulus), protocol, runs: each * count })),
  );
}

/** How one model's history grows. */
interface Conversation {
  model: ModelSpec;
  /** The tokens that every request holds, and those of each finished cycle that is still in the history. */
  fixed: number;
  past: number[];
  cycles: number;
  steps: number;
  /** What it writes in a step, and what it is told between two cycles. */
  perStep: number;
  heard: number;
  /** What a script and the group say as the next cycle, or one so many after it, opens. */
  scripted(ahead: number): number;
  /** The tokens of the answer that a script writes for such a cycle, if it does. */
  written?(ahead: number): number | undefined;
  /** Whether this model plays such a cycle. Left out, it plays all. */
  plays?(ahead: number): boolean;
  /** How many finished cycles its history holds. */
  keeps: number;
}

const estimateTokens = (text: string): number => Math.round(text.length / CHARACTERS_PER_TOKEN);
const capped = (tokens: number, { max_tokens = Infinity }: ModelSpec): number => Math.min(tokens, max_tokens);

/** What a member hears as a cycle opens, if the others say as much as it does. */
function countHeard({ name, members, order, talk, hears }: Membership, cycle: number, perAnswer: number): number {
  const earlier = order === 'turns' ? members.slice(0, members.indexOf(name)) : [];
  const speakers = cycle > 1 ? hears : hears.filter((other) => earlier.includes(other));
  return speakers.length * (talk === 'mail' ? Math.min(USUAL_MAIL, perAnswer) : perAnswer);
}

/**
 * The histories of the agent and of the models that it talks with. A session that may leave early is counted in full.
 */
function listTalks({ protocol, model, settings, prompt, tools, group, done = 0, held }: Workload): Conversation[] {
  const usual = findProtocol(protocol).design.usualCycle;
  const steps = tools.length > 0 ? Math.min(usual.steps, settings.steps_per_cycle) : 1;
  const perStep = capped(usual.outputTokens / usual.steps, model);
  const cycles = settings.cycles === 'unlimited' ? UNLIMITED_AS : settings.cycles - done;
  const [heardFirst = 0, heardLater = 0] = group ? [1, 2].map((cycle) => countHeard(group, cycle, perStep)) : [];
  const saidIn = (cycle: number): number =>
    (cycle > 1 ? heardLater : heardFirst) +
    sum(
      settings.script.map(({ from, to, say = '' }) =>
        from <= cycle && cycle <= (to ?? cycle) ? estimateTokens(say) : 0,
      ),
    );
  const { partner, operator } = listCounterparts(settings);
  const others = [
    partner && {
      ...partner,
      cycles: Math.max(0, cycles - (done === 0 ? 1 : 0)),
      heard: perStep,
      said: USUAL_TURN.partner,
    },
    operator && { ...operator, cycles, heard: USUAL_TURN.operator, said: USUAL_TURN.operator },
  ].flatMap((other): Conversation[] => {
    if (!other) return [];
    const said = capped(other.said, other.model);
    const fixed = estimateTokens(other.prompt) + other.heard + done * (said + other.heard);
    return [{ ...other, fixed, past: [], steps: 1, perStep: said, scripted: () => 0, keeps: Infinity }];
  });

  const heard = sum(others.map((other) => other.perStep));
  const [fixed, keeps] = [estimateTokens(prompt + JSON.stringify(tools)), settings.history ?? Infinity];
  const kept = Math.min(done, keeps);
  const past = Array.from({ length: kept }, (_, index) =>
    held === undefined ? saidIn(done - kept + index + 1) + steps * perStep + heard : Math.max(0, held - fixed) / kept,
  );
  const scripted = (ahead: number): number => saidIn(done + 1 + ahead);
  const agent = { model, fixed, past, cycles, steps, perStep, heard, scripted, keeps };
  const script = settings.script.filter((cue) => cue.answer || cue.model);
  if (script.length === 0) return [agent, ...others];

  const cast = { model, settings: { ...settings, script } };
  const written = (ahead: number): number | undefined =>
    cuesAt(script, done + 1 + ahead).flatMap(({ answer }) => (answer ? estimateTokens(answer) : []))[0];
  const players = unique(listPlayers(cast)).map((player) => ({
    ...agent,
    model: player,
    perStep: capped(usual.outputTokens / usual.steps, player),
    written,
    plays: (ahead: number) => written(ahead) === undefined && modelAt(cast, done + 1 + ahead) === player,
  }));
  return [...players, ...others];
}

/**
 * Yields the tokens of each cycle's first request, and how many of them are not cached yet. It never ends, and yields
 * null for a cycle that this model does not play.
 */
function* listOpenings({
  fixed,
  past,
  steps,
  perStep,
  heard,
  scripted,
  written,
  plays,
  keeps,
}: Conversation): Generator<[all: number, fresh: number] | null> {
  const cycles = [...past];
  let [held, cached] = [sum(past), 0];
  for (let ahead = 0; ; ahead++) {
    const all = fixed + held + scripted(ahead);
    const isPlayed = plays?.(ahead) ?? true;
    yield isPlayed ? [all, all - cached] : null;
    if (isPlayed) cached = all + (steps - 1) * perStep;
    cycles.push(scripted(ahead) + (written?.(ahead) ?? steps * perStep) + heard);
    held += cycles.at(-1) ?? 0;
    if (cycles.length <= keeps) continue;
    held -= cycles[cycles.length - keeps - 1] ?? 0;
    // Once a cycle is forgotten, only the prompt and the tools are in the cache.
    cached = Math.min(cached, fixed);
  }
}

/** Each request holds the prompt and all earlier output, so input grows with the square of the steps. */
function estimateConversationTokens(talk: Conversation): { input: number; output: number; fresh: number } {
  const { cycles, steps, perStep } = talk;
  const tokens = { input: 0, output: 0, fresh: 0 };
  let counted = 0;
  for (const opening of listOpenings(talk)) {
    if (counted++ >= cycles) break;
    if (!opening) continue;
    const [all, fresh] = opening;
    tokens.output += steps * perStep;
    tokens.input += steps * all + (perStep * steps * (steps - 1)) / 2;
    tokens.fresh += fresh + (steps - 1) * perStep;
  }
  return tokens;
}

/** How many more cycles fit in the context, or Infinity if at least `most` do. */
function cyclesWithin(talk: Conversation, context: number, most: number): number {
  let fitting = 0;
  for (const opening of listOpenings(talk)) {
    if (fitting >= most) break;
    if (opening && opening[0] + talk.steps * talk.perStep + talk.heard > context) return fitting;
    fitting++;
  }
  return Infinity;
}

/** The part of an estimate that is about tokens and money. */
export type CostEstimate = Omit<Estimate, 'outgrown' | 'renewing' | 'shutdowns'>;

export async function estimateCost(work: readonly Workload[], env: Environment): Promise<CostEstimate> {
  const unlimited = work.some(({ settings }) => settings.cycles === 'unlimited');
  const total = { input: 0, output: 0, cost: [0, 0] as Estimate['cost'], atStake: 0, unlimited };
  let pricesDate: string | undefined;
  const [unpriced, underpriced] = [new Set<string>(), new Set<string>()];

  for (const { talk, runs } of work.flatMap((each) => listTalks(each).map((talk) => ({ ...each, talk })))) {
    const { model } = talk;
    const { input, output, fresh } = estimateConversationTokens(talk);
    total.input += runs * input;
    total.output += runs * output;
    const price = await findPrice(model, env);
    const stake = await estimateCautiously(model, { input, output }, env);
    total.atStake += runs * stake.atStake;
    for (const warning of stake.underpriced) underpriced.add(warning);
    if (price?.input && !model.price) pricesDate = PRICES_DATE;
    if (price) {
      total.cost[0] += runs * costAt(price, { input, output, cacheWrite: fresh, cacheRead: input - fresh });
      total.cost[1] += runs * costAt(price, { input, output });
    } else unpriced.add(model.id);
  }
  return { ...total, pricesDate, unpriced: [...unpriced], underpriced: [...underpriced] };
}

/** USD without caching, with a low guess for a hosted model that has no price. */
export function computeExpectedCost({ cost, unpriced, atStake }: CostEstimate): number {
  return unpriced.length > 0 ? atStake : cost[1];
}

async function findOutgrown(work: readonly Workload[], env: Environment): Promise<Estimate['outgrown']> {
  const outgrown = new Map<string, Estimate['outgrown'][number]>();
  const contexts = new Map<string, number | null>();
  const pausing = work.filter(({ settings }) => settings.context !== 'summarize');
  for (const { talk, settings, done = 0 } of pausing.flatMap((each) =>
    listTalks(each).map((talk) => ({ ...each, talk })),
  )) {
    const { model } = talk;
    if (!contexts.has(model.id)) contexts.set(model.id, await findContextWindow(model.id, env));
    const context = contexts.get(model.id);
    if (!context) continue;
    const cycle =
      done + 1 + cyclesWithin(talk, context, settings.cycles === 'unlimited' ? FARTHEST_CYCLE : talk.cycles);
    if (cycle < (outgrown.get(model.id)?.cycle ?? Infinity)) {
      outgrown.set(model.id, { model: model.id, context, cycle });
    }
  }
  return [...outgrown.values()];
}

export async function estimateWork(work: readonly Workload[], env: Environment): Promise<Estimate> {
  const renewing = work
    .filter(({ settings, group }) => settings.operator === 'live' || group)
    .flatMap(listPlayers)
    .filter((model) => mayRenew(model, env))
    .map(({ id }) => id);
  return {
    ...(await estimateCost(work, env)),
    outgrown: await findOutgrown(work, env),
    renewing: unique(renewing),
    shutdowns: warnOfShutdowns(unique(work.flatMap(listSpeakers).map(({ id }) => id))),
  };
}

export function describeEstimate({ input, output, cost, unpriced, unlimited, pricesDate }: Estimate): string {
  const [cached, uncached] = cost.map(formatCost);
  const range = cached === uncached ? cached : `${cached} with caching, ${uncached} without`;
  const unknown = `an unknown cost for ${listSome(unpriced)}`;
  const money = unpriced.length === 0 ? range : cost[1] > 0 ? `${range}, plus ${unknown}` : unknown;
  const scope = unlimited ? ` for the next ${UNLIMITED_AS} cycles` : '';
  return `about ${formatTokens(input)} tokens in and ${formatTokens(output)} out${scope}, before reasoning: ${money}${pricesDate ? ` (list prices of ${pricesDate})` : ''}`;
}

/** The estimate and its warnings, as a form shows them. */
export function estimateParagraph(estimate: Estimate): string {
  return [`Estimate: ${describeEstimate(estimate)}.`, ...listWarnings(estimate)].join(' ');
}

export function listWarnings({ outgrown, underpriced, renewing, shutdowns }: Estimate): string[] {
  const each = outgrown.map(
    ({ model, context, cycle }) => `${model} (${formatTokens(context)} tokens) at about cycle ${cycle}`,
  );
  const warning = `Warning: the history may outgrow the context of ${listSome(each)}, which pauses a session.`;
  const renewals = `While an agent on ${listSome(renewing)} waits for your reply or for its group, the lab pays to renew its cache, for as long as that is cheaper than writing it again. The estimate leaves renewals out, and a budget counts them.`;
  return [
    ...underpriced,
    ...shutdowns,
    ...(each.length > 0 ? [`${warning} Set "context: summarize" to let it continue.`] : []),
    ...(renewing.length > 0 ? [renewals] : []),
  ];
}
