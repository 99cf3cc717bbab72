// Chooses the default evaluators, and turns the ids that a researcher gives into model settings.

import { splitModelId } from '../models/model-id.js';
import { findWindow, listLengths } from '../protocols/measure-scope.js';
import type { Price } from '../session/model-spec.js';
import { UNKNOWN_PROVIDER } from '../session/placeholders.js';
import type { Rubric } from '../session/rubric.js';
import { listPlayers } from '../session/script.js';
import { unique } from '../stats/collections.js';
import type { Study } from '../store/study.js';
import { listModels, primaryRubric } from './rubrics.js';
import { evaluatorSpec, type JobOptions, type RatingOrder } from './work.js';

/** In place of an id: the model that played the last cycle that is rated. */
export const SELF = 'self';

const isKnown = (id: string): boolean => splitModelId(id).provider !== UNKNOWN_PROVIDER;

/** The study's own models, except imported ones whose provider is unknown. */
function listOwnModels({ record }: Study): string[] {
  return listModels(record).filter(isKnown);
}

/** The study file's evaluators, or else its own models. */
export function usualEvaluators(study: Study): string[] {
  return study.record.evaluators ?? listOwnModels(study);
}

/** The default model for work in which one model reads every session, such as digests. */
export function usualReader(study: Study): string[] {
  return listOwnModels(study).slice(0, 1);
}

export type UsualRating = Pick<RatingOrder, 'from' | 'cycle' | 'window' | 'repeats'> & { evaluators: string[] };

/**
 * The defaults for rating with these rubrics. Questions whose answers are measured are asked as their measures need, and
 * the primary test's rubric as it was frozen. Any other covers the whole session.
 */
export function chooseUsualRating(study: Study, rubrics: readonly Rubric[]): UsualRating {
  const { record } = study;
  const { primary, setups, repeats = 1 } = record;
  const readers = rubrics.map(({ name }) => Object.values(record.measures).filter((own) => own.answers_to === name));
  if (readers.every(({ length }) => length > 0)) {
    const [only, ...others] = unique(readers.flat().map(({ cycles }) => cycles));
    const { from, to } = findWindow({ cycles: only }) ?? {};
    return { evaluators: [SELF], repeats: 1, cycle: to && from === to && others.length === 0 ? to : 'each' };
  }
  const usual = { evaluators: usualEvaluators(study), repeats };
  if (!primary || rubrics.some(({ name }) => name !== primaryRubric(record))) return { ...usual, cycle: 'end' };
  const { from, to } = findWindow(primary) ?? {};
  return {
    ...usual,
    from,
    cycle: to ? Math.min(to, ...listLengths(setups)) : 'end',
    window: primary.rating && !primary.rating.later ? (primary.rating.window ?? undefined) : undefined,
  };
}

export function evaluatorsNamed(
  { record, sessions }: Study,
  ids: readonly string[],
  prices: ReadonlyMap<string, Price> = new Map(),
): Pick<JobOptions, 'evaluators' | 'self'> {
  const toSpecs = (some: readonly string[]): JobOptions['evaluators'] =>
    [...new Set(some)].map((id) => evaluatorSpec(record, id, prices.get(id)));
  const own = sessions.flatMap(({ session }) => listPlayers(session.header).map(({ id }) => id)).filter(isKnown);
  return { evaluators: toSpecs(ids.filter((id) => id !== SELF)), self: ids.includes(SELF) ? toSpecs(own) : undefined };
}

export function evaluatorIds({ evaluators, self }: JobOptions): string[] {
  return [...evaluators.map(({ id }) => id), ...(self ? [SELF] : [])];
}
