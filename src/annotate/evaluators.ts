// From the ids that a researcher names to the models that are asked.
import { splitModelId } from '../models/model-id.js';
import type { Price } from '../session/model-spec.js';
import { UNKNOWN_PROVIDER } from '../session/placeholders.js';
import type { Study } from '../store/study.js';
import { evaluatorSpec, type JobTerms } from './jobs.js';
import { modelsOf } from './rubrics.js';

/** In place of an id: each session's own model. */
export const SELF = 'self';

const isKnown = (id: string): boolean => splitModelId(id).provider !== UNKNOWN_PROVIDER;

/** The study's own models, but for imported ones whose provider is not known. */
export function usualEvaluators({ record }: Study): string[] {
  return modelsOf(record).filter(isKnown);
}

export function evaluatorsNamed(
  { record, sessions }: Study,
  ids: readonly string[],
  prices: ReadonlyMap<string, Price> = new Map(),
): Pick<JobTerms, 'evaluators' | 'self'> {
  const specsOf = (some: readonly string[]): JobTerms['evaluators'] =>
    [...new Set(some)].map((id) => evaluatorSpec(record, id, prices.get(id)));
  const own = sessions.map(({ session }) => session.header.model.id).filter(isKnown);
  return { evaluators: specsOf(ids.filter((id) => id !== SELF)), self: ids.includes(SELF) ? specsOf(own) : undefined };
}

export function evaluatorIds({ evaluators, self }: JobTerms): string[] {
  return [...evaluators.map(({ id }) => id), ...(self ? [SELF] : [])];
}
