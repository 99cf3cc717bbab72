// Checks whether a difference could be explained by the length of sessions.
import { SIGNIFICANT } from '../../../stats/holm.js';
import { mean } from '../../../stats/summary.js';
import { findSpan, type Observation, type Sample } from '../observations/table.js';
import { type Comparison, compareTerm } from './effects.js';
import { compareModels } from './models.js';

export interface LengthCheck {
  /** The same comparison, of the count per 1,000 words or per cycle. */
  rate: Comparison;
  per: 'words' | 'cycles';
  /** Each side's mean length, baseline first. */
  lengths: number[];
  /** Whether the total differs, the side with more is the longer one, and the rate does not differ in that direction. */
  onlyFollowsLength: boolean;
}

function compareRate(total: Comparison, rates: Sample): LengthCheck | null {
  const { sample, term, model, strata } = total;
  if (!rates.measure.rate || term.length > 1) return null;
  const rate =
    term.length === 1 ? compareTerm(rates, term, model) : compareModels(rates)?.each.find((row) => row.model === model);
  if (!rate) return null;
  const { per, lengthFor } = rates.measure.rate;
  const measureLength = ({ subjects }: Observation): number =>
    mean(subjects.map((subject) => lengthFor(subject, findSpan(sample, subject)))) ?? 0;
  const [a = 0, b = 0] = [0, 1].map(
    (side) => mean(strata.map((sides) => mean(sides[side]?.map(measureLength) ?? []) ?? 0)) ?? 0,
  );
  const direction = Math.sign(total.delta ?? 0);
  const differs = ({ p, delta }: Comparison): boolean => (p ?? 1) < SIGNIFICANT && Math.sign(delta ?? 0) === direction;
  return {
    rate,
    per,
    lengths: [a, b],
    onlyFollowsLength: differs(total) && !differs(rate) && Math.sign(b - a) === direction,
  };
}

/** Null unless it compares two sides on a count that has a rate. Of two rates, one that explains the total is given. */
export function checkLength(total: Comparison, samples: readonly Sample[]): LengthCheck | null {
  const { design, measure } = total.sample;
  const checks = samples
    .filter((rates) => rates.design === design && rates.measure.rate?.of === measure.key)
    .flatMap((rates) => compareRate(total, rates) ?? []);
  return checks.find(({ onlyFollowsLength }) => onlyFollowsLength) ?? checks[0] ?? null;
}
