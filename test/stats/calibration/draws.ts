// Seeded data for simulations, awkward kinds included.
import { randomGamma, randomNormal, randomPoisson } from 'd3-random';
import { seededRandom } from '../../../src/stats/random.js';
import { sum } from '../../../src/stats/summary.js';

export const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const SCALE = [1, 10];

/** A whole number on a scale from 1 to `top`. */
export const onScale = (value, top = 10) => Math.min(top, Math.max(1, Math.round(value)));

export function drawsFrom(seed) {
  const random = seededRandom(seed);
  const uniform = () => (random(2 ** 30) + 0.5) / 2 ** 30;
  const [gamma, poisson] = [randomGamma.source(uniform), randomPoisson.source(uniform)];
  return {
    uniform,
    normal: randomNormal.source(uniform)(),
    chance: (share) => Number(uniform() < share),
    /** Negative binomial. */
    count: (mean, shape) => poisson(gamma(shape, mean / shape)())(),
    /** An index, with these chances. */
    among(shares) {
      const drawn = uniform();
      return shares.slice(1).filter((_, index) => sum(shares.slice(0, index + 1)) <= drawn).length;
    },
  };
}
