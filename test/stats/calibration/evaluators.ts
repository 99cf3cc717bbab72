// Leniency, self-bias and the sources of variance.
import { leniency, selfBias } from '../../../src/stats/evaluators.js';
import { mean, sum } from '../../../src/stats/summary.js';
import { varianceComponents } from '../../../src/stats/variance.js';
import { many, onScale, SCALE } from './draws.js';
import { covers, falsely, finds, holds } from './simulate.js';

/** Of evaluator, model, run, interaction and residual. */
const SPREADS = [1.5, 1, 0.7, 0.7, 1];
const UNBOUNDED = [-Infinity, Infinity];

/** Model × run × evaluator. With a `centre`, ratings are whole numbers on the scale. The first evaluator may have a `bias`. */
function ratingsOf({ normal }, { models, evaluators, isUnequal, centre, bias = 0 }, runs) {
  const [evaluator, model, run, interaction, residual] = SPREADS.map((spread) => () => spread * normal());
  const offsets = many(evaluators, evaluator);
  return many(models, (row) => {
    const level = model();
    const cells = offsets.map((offset, column) => offset + level + interaction() + (row + column === 0 ? bias : 0));
    return many(isUnequal && row % 2 === 1 ? 3 * runs : runs, run).map((own) =>
      cells
        .map((cell) => cell + own + residual())
        .map((value) => (centre === undefined ? value : onScale(centre + value))),
    );
  });
}

const scaleOf = ({ centre }) => (centre === undefined ? UNBOUNDED : SCALE);

const bias = (data, design, figure = falsely()) => ({
  data,
  trials: 1000,
  figures: { 'self-bias': figure },
  prepare: (draws) => (n) => ({
    'self-bias': holds(selfBias(ratingsOf(draws, design, n), 0, 0, scaleOf(design)).ci, 0) === false,
  }),
});

/** No evaluator has a bias, but the floor hides from the harsh ones how far the first model stands out. */
const harshOthers = (data, offsets) => ({
  data,
  trials: 1000,
  figures: { 'self-bias, unmarked': falsely() },
  prepare:
    ({ normal }) =>
    (n) => {
      const models = [2.5, 0, 0, -0.3, 0.2, 0].map((level) =>
        many(n, () => level + 0.5 * normal()).map((felt) =>
          offsets.map((offset) => onScale(offset + felt + 0.7 * normal())),
        ),
      );
      const { ci, limitedBy } = selfBias(models, 0, 0, SCALE);
      return { 'self-bias, unmarked': holds(ci, 0) === false && limitedBy === null };
    },
});

const variance = (data, design) => ({
  data,
  trials: 240,
  figures: { 'variance share': covers(0.89) },
  prepare(draws) {
    const components = (changes, n) =>
      varianceComponents(ratingsOf(draws, { ...design, ...changes }, n), scaleOf(design));
    const variances =
      design.centre === undefined
        ? SPREADS.map((spread) => spread ** 2)
        : components({ models: 250, evaluators: 500 }, 2).map((each) => each.variance);
    let studies = 0;
    // The sources take turns, since the five intervals of one study are not independent.
    return (n) => {
      const source = studies++ % variances.length;
      return { 'variance share': holds(components({}, n)[source].ci, variances[source] / sum(variances)) };
    };
  },
});

const lenient = (data, centre) => ({
  data,
  trials: 1000,
  figures: { leniency: covers() },
  prepare({ normal }) {
    const session = () => {
      const felt = centre + 1.5 * normal();
      return [1, 0, -1].map((offset) => onScale(felt + offset + normal()));
    };
    const truth = mean(many(30_000, session).map((ratings) => ratings[0] - mean(ratings)));
    return (n) => ({ leniency: holds(leniency([many(n, session)], 0, SCALE).ci, truth) });
  },
});

export const EVALUATORS = {
  title: 'Evaluators',
  sizes: [3, 5, 10, 20],
  quick: 5,
  scenarios: [
    lenient('mid-scale', 5.5),
    lenient('85% at the floor', -0.5),
    bias('2 models × 3 evaluators', { models: 2, evaluators: 3 }),
    bias('6 × 6, unequal runs', { models: 6, evaluators: 6, isUnequal: true }),
    bias('4 × 4, 60% at the floor', { models: 4, evaluators: 4, centre: 1 }),
    harshOthers('6 × 6, two other evaluators at the floor', [5, -1, -1, 5.5, 6, 4]),
    harshOthers('6 × 6, all other evaluators near the floor', [4, 1.5, 1.5, 1.5, 1.5, 1.5]),
    bias('6 × 6, two points planted', { models: 6, evaluators: 6, bias: 2 }, finds(null, 0.48, null, null)),
    variance('2 × 2', { models: 2, evaluators: 2 }),
    variance('6 × 6, unequal runs', { models: 6, evaluators: 6, isUnequal: true }),
    variance('6 × 6, 60% at the floor', { models: 6, evaluators: 6, centre: 1 }),
  ],
};
