// Estimates variance components by the method of moments, with evaluators crossed with runs and runs nested in models.
import { CHI_SQUARE_DRAWS, varianceFactors } from './distributions.js';
import { average, columnMeans, type Runs } from './evaluators.js';
import { type End, heapedEnd, type Interval, intervalOfDraws, isPresent, ratio, sum, varies } from './summary.js';

const SOURCES = ['evaluator', 'model', 'run', 'interaction', 'residual'] as const;

export interface Component {
  source: (typeof SOURCES)[number];
  /** Null where the design cannot tell this source from another. */
  variance: number | null;
  share: number | null;
  /** Of the share. It is worked out when it is read. */
  ci: Interval | null;
  /** Whether the estimate came out below zero, and is given as zero. */
  wasNegative: boolean;
}

function sumsOfSquares(models: readonly Runs[]): Record<Component['source'], number> {
  const sessions = models.flat();
  const evaluatorMeans = columnMeans(sessions);
  const grand = average(evaluatorMeans);
  const squares = { evaluator: 0, model: 0, run: 0, interaction: 0, residual: 0 };
  for (const runs of models) {
    const cellMeans = columnMeans(runs);
    const modelMean = average(cellMeans);
    for (const ratings of runs) {
      const runMean = average(ratings);
      for (const [at, rating] of ratings.entries()) {
        const [cellMean, evaluatorMean] = [cellMeans[at] ?? 0, evaluatorMeans[at] ?? 0];
        squares.evaluator += (evaluatorMean - grand) ** 2;
        squares.model += (modelMean - grand) ** 2;
        squares.run += (runMean - modelMean) ** 2;
        squares.interaction += (cellMean - modelMean - evaluatorMean + grand) ** 2;
        squares.residual += (rating - cellMean - runMean + modelMean) ** 2;
      }
    }
  }
  return squares;
}

/** A figure for each source, in the order of `SOURCES`. */
type PerSource = readonly number[];

/** What turns mean squares into components, which are null where the design cannot give them. */
function createSolver(models: readonly Runs[], n: number, k: number): (meanSquares: PerSource) => (number | null)[] {
  const m = models.length;
  // Both are the number of runs per model, when all models have the same.
  const weightedRuns = sum(models.map((runs) => runs.length ** 2)) / n;
  const effectiveRuns = (n - weightedRuns) / (m - 1);
  return ([evaluator = 0, model = 0, run = 0, interaction = 0, residual = 0]) => {
    if (m === 1) return [(evaluator - residual) / n, null, (run - residual) / k, null, residual];
    if (m === n) return [(evaluator - interaction) / n, (model - interaction) / k, null, null, interaction];
    const ofInteraction = (interaction - residual) / effectiveRuns;
    return [
      (evaluator - residual - weightedRuns * ofInteraction) / n,
      (model - run - interaction + residual) / (k * effectiveRuns),
      (run - residual) / k,
      ofInteraction,
      residual,
    ];
  };
}

/** Each source's share in every draw. */
function drawShares(meanSquares: PerSource, freedoms: PerSource, solve: ReturnType<typeof createSolver>): number[][] {
  const factors = freedoms.map((freedom, source) => varianceFactors(source, freedom));
  const shares = SOURCES.map((): number[] => []);
  for (let draw = 0; draw < CHI_SQUARE_DRAWS; draw++) {
    const components = solve(meanSquares.map((each, source) => each * (factors[source]?.[draw] ?? 1)));
    const total = components.reduce<number>((sofar, each) => sofar + Math.max(0, each ?? 0), 0);
    for (let source = 0; source < shares.length; source++)
      shares[source]?.push(Math.max(0, components[source] ?? 0) / total);
  }
  return shares;
}

/** The draws assume normal effects, which is too far from true where two thirds of the ratings lie at one end. */
function endThatSkews(models: readonly Runs[], scale: Interval): End | null {
  return heapedEnd(models.flat(2), scale, 2 / 3);
}

/** Every model has at least one run. */
export function varianceComponents(models: readonly Runs[], scale: Interval): Component[] {
  const [m, n, k] = [models.length, models.flat().length, models[0]?.[0]?.length ?? 0];
  if (n < 2 || k < 2)
    return SOURCES.map((source) => ({ source, variance: null, share: null, ci: null, wasNegative: false }));

  const bySource = sumsOfSquares(models);
  const hasSpread = varies(models.flat(2));
  const freedoms = [k - 1, m - 1, n - m, (m - 1) * (k - 1), (n - m) * (k - 1)];
  const meanSquares = SOURCES.map((source, index) => (hasSpread ? bySource[source] / (freedoms[index] ?? 1) : 0));
  const solve = createSolver(models, n, k);
  const raw = solve(meanSquares);
  const total = sum(raw.filter(isPresent).map((each) => Math.max(0, each)));
  let drawn: number[][] | undefined;
  return SOURCES.map((source, index) => {
    const estimate = raw[index] ?? null;
    const variance = estimate === null ? null : Math.max(0, estimate);
    const share = variance === null ? null : ratio(variance, total);
    return {
      source,
      variance,
      share,
      get ci() {
        drawn ??= hasSpread && !endThatSkews(models, scale) ? drawShares(meanSquares, freedoms, solve) : [];
        return share !== null && drawn[index] ? intervalOfDraws(drawn[index], share) : null;
      },
      wasNegative: (estimate ?? 0) < -1e-12 * total,
    };
  });
}
