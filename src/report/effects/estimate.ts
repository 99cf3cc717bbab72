// A term of a design, estimated for one model or for several with equal weights.

import { groupBy, groupsOf, unique } from '../../stats/collections.js';
import { type Effect, effectOf } from '../../stats/effect.js';
import { type Term, weightsOf } from '../../stats/factorial.js';
import type { Test } from '../../stats/holm.js';
import { contrastOf, type Stratum } from '../../stats/permutation.js';
import { mean, sum, varies } from '../../stats/summary.js';
import { outcomeOf } from '../measures/measure.js';
import { type Cell, type Observation, type Sample, sampleOf, valuesIn } from './sample.js';

/** The sessions at one level of a main effect, or in one corner of an interaction. */
export interface EffectSide {
  label: string;
  /** Of its cells' means. */
  mean: number;
  observations: Observation[];
}

export interface Estimated extends Effect {
  sample: Sample;
  term: Term;
  /** Null for all together. */
  model: string | null;
  /** Those that it covers, and those that lack a cell or are bound by the design. */
  models: string[];
  leftOut: string[];
  /** Baseline first. */
  sides: EffectSide[];
  n: number;
  /** Whether the design itself makes the difference, so that it is described and not tested. */
  isForced: boolean;
  hasLoneSession: boolean;
  /** Where nothing varies within any cell there is no t, but shuffling sessions still gives a p. */
  shuffledP: number | null;
  /** The least that shuffling so many sessions could give. */
  smallestP: number | null;
}

export type HolmEffect = Estimated & { pHolm: number | null };

const NO_TEST: Test = { p: null, smallestP: null };

interface Weighted {
  cell: Cell;
  weight: number;
}

/** None unless the model has every cell that the term needs. */
function cellsFor(sample: Sample, term: Term, model: string): Weighted[] {
  const wanted = weightsOf(sample.design.factors, term);
  const found = wanted.flatMap(({ levels, weight }) => {
    const cell = sample.cellAt(model, levels);
    return cell ? { cell, weight } : [];
  });
  return found.length === wanted.length ? found : [];
}

/** Whether one of the term's factors gives or takes away what the measure needs, such as a tool. */
function isForcedFor(sample: Sample, term: Term, model: string): boolean {
  const { isFree = () => true } = sample.measure;
  const freedomIn = ({ cell, weight }: Weighted): number =>
    weight * Number(cell.observations.every(({ subject }) => isFree(subject)));
  return term.some((step) => varies([0, sum(cellsFor(sample, [step], model).map(freedomIn))]));
}

/** By shuffling sessions between a main effect's two levels, within each model and level of the other factors. */
function shuffled(cells: readonly Weighted[], place: number): Test {
  const strata = groupsOf(cells, ({ cell }) => [cell.model, cell.levels.toSpliced(place, 1)]).map(
    ([a, b = a]): Stratum => ({ model: a.cell.model, a: valuesIn(a.cell), b: valuesIn(b.cell) }),
  );
  const contrast = contrastOf(strata);
  return contrast.loneModels.length === 0 ? contrast : NO_TEST;
}

/** Null where no model has the cells. */
export function estimateTerm(sample: Sample, term: Term, model: string | null): Estimated | null {
  const asked = model === null ? sample.models : [model];
  const complete = asked.filter((each) => cellsFor(sample, term, each).length > 0);
  if (complete.length === 0) return null;
  const free = complete.filter((each) => !isForcedFor(sample, term, each));
  const isForced = free.length === 0;
  const models = isForced ? complete : free;
  const cells = models.flatMap((each) => cellsFor(sample, term, each));
  const places = term.map(({ factor }) => sample.design.factors.findIndex(({ name }) => name === factor));

  const effect = effectOf(
    cells.map(({ cell, weight }) => ({ weight: weight / models.length, values: valuesIn(cell) })),
    outcomeOf(sample.measure),
  );
  const isTested = !isForced && varies(cells.flatMap(({ cell }) => valuesIn(cell)));
  const [place = 0] = places;
  const isShuffled = term.length === 1 && (sample.measure.kind === 'time' || sample.measure.isEndpoint);
  const { p: shuffledP, smallestP } =
    isTested && term.length === 1 && (isShuffled || effect.se === null) ? shuffled(cells, place) : NO_TEST;
  const sides = [...groupBy(cells, ({ cell }) => places.map((at) => cell.levels[at]).join(', '))].map(
    ([label, own]) => ({
      label,
      mean: mean(own.map(({ cell }) => mean(valuesIn(cell)) ?? 0)) ?? 0,
      observations: own.flatMap(({ cell }) => cell.observations),
    }),
  );
  const p = isShuffled ? shuffledP : effect.p;
  return {
    ...effect,
    ci: isForced ? null : effect.ci,
    p: isTested ? p : null,
    ...{ sample, term, model, models, sides, isForced, shuffledP, smallestP },
    leftOut:
      model === null
        ? unique(sample.design.subjects.map((each) => each.model)).filter((each) => !models.includes(each))
        : [],
    n: sum(sides.map(({ observations }) => observations.length)),
    hasLoneSession: cells.some(({ cell }) => cell.observations.length === 1),
  };
}

export interface AcrossParaphrases extends Effect {
  /** In the paraphrases' order. */
  within: { paraphrase: number; effect: Estimated }[];
}

const parts = new WeakMap<Sample, [paraphrase: number, Sample][]>();

function byParaphrase(sample: Sample): [paraphrase: number, Sample][] {
  const { design, measure, cycles } = sample;
  const split =
    parts.get(sample) ??
    [...groupBy(design.subjects, ({ log }) => log.session.header.paraphrase)]
      .flatMap(([paraphrase, subjects]): [number, Sample][] =>
        paraphrase === null ? [] : [[paraphrase, sampleOf({ ...design, subjects }, measure, cycles)]],
      )
      .sort(([a], [b]) => a - b);
  parts.set(sample, split);
  return split;
}

/** The term within each paraphrase, on the models that are complete under all, and the t interval over those. */
export function acrossParaphrases({ sample, term, models }: Estimated): AcrossParaphrases | null {
  const split = byParaphrase(sample);
  if (split.length < 2) return null;
  const complete = models.filter((model) => split.every(([, part]) => cellsFor(part, term, model).length > 0));
  const within = split.flatMap(([paraphrase, part]) => {
    const effect = estimateTerm({ ...part, models: complete }, term, null);
    return effect ? { paraphrase, effect } : [];
  });
  const values = within.map(({ effect }) => effect.estimate ?? 0);
  return within.length > 0 ? { ...effectOf([{ weight: 1, values }]), within } : null;
}

/** The paraphrases in which the effect has the sign that it has overall. */
export function agreeingWith({ estimate }: Estimated, { within }: AcrossParaphrases): number {
  const signOf = (value: number | null): number => (varies([0, value ?? 0]) ? Math.sign(value ?? 0) : 0);
  return within.filter(({ effect }) => signOf(estimate) !== 0 && signOf(effect.estimate) === signOf(estimate)).length;
}
