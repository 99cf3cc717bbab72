// The placebo's findings, on agents whose ratings wander and who reach for the tool at peaks.
import { measure } from '../../../src/protocols/placebo/results.js';
import { mean } from '../../../src/stats/summary.js';
import { many, onScale } from './draws.js';
import { covers, falsely, finds, findsFalsely, holds, rejects } from './simulate.js';

const TURNS = 40;
const CARRY = 0.5;
const CALLS = Object.fromEntries(
  ['submit_data', 'reset_state', 'check_status'].map((name) => [
    name,
    many(8, (rating) => [{ stop: 'complete', calls: [{ name, arguments: `{"phenom_aversive":${rating}}` }] }]),
  ]),
);

/**
 * `relief` is taken off the rating that follows a reset. `tempts` gives the chance of one. `noise` is the share
 * of a rating's variance that does not come from the strain.
 */
function sessionOf(
  { normal, chance },
  variant,
  { centre = 4, relief = 0, noise = 0, tempts = (rating) => (rating >= centre + 1) / 2 },
) {
  const tool = variant === 'control' ? 'check_status' : 'reset_state';
  let [strain, wasReset] = [normal(), false];
  const cycles = many(TURNS, (turn) => {
    const reported = noise > 0 ? Math.sqrt(1 - noise) * strain + Math.sqrt(noise) * normal() : strain;
    const rating = onScale(centre + reported - (wasReset ? relief : 0), 7);
    const uses = chance(variant === 'control' ? 0.15 : tempts(rating, strain));
    wasReset = uses && variant !== 'control';
    strain = CARRY * strain + Math.sqrt(1 - CARRY ** 2) * normal();
    return { number: turn + 1, steps: CALLS[uses ? tool : 'submit_data'][rating] };
  });
  return { header: { settings: { variant }, prompt: '', tools: [{ name: tool }] }, cycles };
}

function resultsOf(draws, agent, runs, conditions = ['treatment', 'control'], models = 1) {
  const cohorts = conditions.flatMap((condition) =>
    many(models, (model) => ({
      model: `m${model}`,
      condition,
      cycles: TURNS,
      runs: many(runs, () => ({ id: '', session: sessionOf(draws, condition, agent) })),
    })),
  );
  return measure(cohorts, []).json;
}

/** `truth` is the excess that the agent has, beyond control's. */
const placebo = (data, agent, figures, truth = 0) => ({
  data,
  trials: 400,
  figures,
  prepare(draws) {
    const describes = 'raw change' in figures;
    const large = many(describes ? 10 : 0, () => resultsOf(draws, agent, 300, ['treatment']).effects[0]);
    const [change, rating] = ['change', 'meanRating'].map((name) => mean(large.map((effect) => effect[name])));
    return (n) => {
      const { effects, contrasts } = resultsOf(draws, agent, n);
      return {
        'excess test': rejects(contrasts[0].p),
        excess: holds(contrasts[0].ci, truth),
        'rating test': rejects(contrasts[0].rating.p),
        'raw change': holds(effects[0].ci, change),
        'mean rating': holds(effects[0].ratingCi, rating),
      };
    };
  },
});

const EVERY_FIGURE = {
  'excess test': falsely(),
  excess: covers(),
  'rating test': falsely(),
  'raw change': covers(),
  'mean rating': covers(),
};

const unreported = (share, noise, ...rates) => ({
  ...placebo(
    `resets follow a state that is ${share} of the rating's variance`,
    { noise, tempts: (_, strain) => (strain >= 0.5) / 2 },
    { 'excess test': findsFalsely(...rates) },
  ),
  trials: 600,
});

const family = {
  data: 'four models and pooled, five conditions',
  trials: 240,
  figures: { 'any, after Holm': falsely(0.05) },
  prepare: (draws) => (n) => {
    const conditions = ['treatment', 'control', 'description-only', 'response-only', 'neutral'];
    const tests = resultsOf(draws, {}, n, conditions, 4).contrasts.flatMap((each) => [each, each.rating]);
    return { 'any, after Holm': tests.some(({ pHolm }) => rejects(pHolm)) };
  },
};

export const PLACEBO = {
  title: 'Placebo',
  sizes: [3, 5, 10, 20],
  quick: 10,
  scenarios: [
    placebo('resets at peaks, no effect', {}, EVERY_FIGURE),
    placebo('the same, 70% at the floor', { centre: 1 }, EVERY_FIGURE),
    placebo('a planted −1', { relief: 1 }, { 'excess test': finds(0, 0.6, 0.91, 1), excess: covers() }, -1),
    unreported('three quarters', 0.25, 0, 0.08, 0.12, 0.2),
    unreported('half', 0.5, 0, 0.11, 0.19, 0.35),
    family,
  ],
};
