// Bounds on what some billed requests could have cost. Renewals ask for nothing, and are in none of them.
import { groupBy } from '../../src/stats/collections.js';
import { TARIFFS } from './stand-in/biller.js';

export const total = (values) => values.reduce((sum, value) => sum + value, 0);
const asked = (billed) => billed.filter(({ isRenewal }) => !isRenewal);
const outputCost = ({ model, usage }) => (usage.output * TARIFFS[model].output) / 1e6;

export const paidFor = (billed) => total(billed.map(({ cost }) => cost));

export const listPriceOf = (billed) =>
  total(asked(billed).map((each) => (each.usage.input * TARIFFS[each.model].input) / 1e6 + outputCost(each)));

/**
 * For one session whose waits are known beforehand. Its first requests, of whatever number is best, are cached for long,
 * and each later wait is bridged by renewals or paid for by writing again.
 */
function waitingCost(requests) {
  const { shortMs, write, longWrite, read, input } = TARIFFS[requests[0].model];
  const held = requests.map(({ usage }) => usage.input);
  const costWith = (long) => {
    const kept = held[long - 1] ?? 0;
    const waits = requests.slice(long + 1).map(({ at }, index) => {
      const before = long + index;
      const renewals = Math.max(0, Math.ceil((at - requests[before].at) / shortMs) - 1);
      return Math.min(renewals * read * held[before], (write - read) * (held[before] - kept));
    });
    return (longWrite - write) * kept + total(waits);
  };
  return (Math.min(...requests.map((_, long) => costWith(long))) * input) / 1e6;
}

/** What a token costs that is sent at these times. It is written anew after each lapse, wherever that pays. */
function costAtTimes(times, lifetimeMs, write, read) {
  const runs = [];
  for (const [index, time] of times.entries()) {
    if (index === 0 || time - times[index - 1] >= lifetimeMs) runs.push(0);
    runs[runs.length - 1]++;
  }
  return total(runs.map((uses) => Math.min(uses, write + (uses - 1) * read)));
}

/** `timeOf` says when a request counts as run. Each token gets the lifetime that is best for it, however short its prefix. */
function cachedCostOf(billed, timeOf) {
  const blocks = new Map();
  for (const request of billed) {
    for (const [index, { hash, tokens }] of request.prefixes.entries()) {
      const block = blocks.get(hash) ?? { ...TARIFFS[request.model], times: [] };
      block.tokens = tokens - (request.prefixes[index - 1]?.tokens ?? 0);
      block.times.push(timeOf(request));
      blocks.set(hash, block);
    }
  }
  const inputCost = ({ tokens, times, shortMs, longMs, write, longWrite, read, input }) => {
    times.sort((a, b) => a - b);
    const each = Math.min(costAtTimes(times, shortMs, write, read), costAtTimes(times, longMs, longWrite, read));
    return (tokens * each * input) / 1e6;
  };
  const share = billed[0].inBatchAt === undefined ? 1 : 0.5;
  return share * (total([...blocks.values()].map(inputCost)) + total(billed.map(outputCost)));
}

/** If no entry ever lapsed. Nobody can reach this where the waits, or a batch, take longer than the short lifetime. */
export const floorOf = (billed) => cachedCostOf(asked(billed), () => 0);

/** For someone who knew every time beforehand. Live ratings can all be sent at once, and batched ones all in one batch. */
export const leastForRatings = (billed) => cachedCostOf(billed, ({ inBatchAt = 0 }) => inBatchAt);

export function leastForSessions(billed) {
  const sessions = groupBy(asked(billed), ({ session }) => session);
  return floorOf(billed) + total([...sessions.values()].map(waitingCost));
}
