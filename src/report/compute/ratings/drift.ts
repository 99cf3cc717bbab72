// Tests whether ratings change from the start of a session to its end. Each session is compared with itself.

import { fixed } from '../../../document/figures.js';
import { isClear, pText } from '../../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy } from '../../../stats/collections.js';
import { withHolm } from '../../../stats/holm.js';
import { comparePairs } from '../../../stats/pairs.js';
import { isPresent, mean } from '../../../stats/summary.js';
import { getLength } from '../measures/metrics.js';
import { averagePairs, findUnitNoun, writeUnits } from '../observations/units.js';
import { findTypicalQuote, quoteEvidence } from '../quotes.js';
import type { ReportSession } from '../selection/selection.js';
import type { Panel, PanelSequence } from './panel.js';
import { findLastPanels } from './panel.js';

type Ends = { subject: ReportSession; pair: [first: number, last: number] };

/** Only evaluators who rated both ends count, since a change of evaluators would pass for drift. */
function findEnds(sequence: PanelSequence): Ends[] {
  const [first] = sequence;
  if (!first || first.cycle > first.from + (first.window ?? 1) - 1) return [];
  const [facet] = first.facets;
  return [...findLastPanels(sequence)].flatMap(([subject, last]): Ends | [] => {
    if (last.getCycle(subject) !== getLength(subject) || last.getCycle(subject) <= first.cycle) return [];
    const rated = first.evaluators
      .map((evaluator) => [first, last].map((panel) => panel.column(facet, evaluator, [subject])[0]))
      .filter((both) => both.every(isPresent));
    const [from, to] = [0, 1].map((end) => mean(rated.map((both) => both[end] ?? 0)));
    return isPresent(from) && isPresent(to) ? { subject, pair: [from, to] } : [];
  });
}

/** `sequences` are one scale's, by cut-off or by window. They are corrected together. */
export function findDrift(sequences: readonly PanelSequence[]): { claims: Claim[]; inconclusive: number } {
  const tests = withHolm(
    sequences.map((sequence) => {
      const ends = findEnds(sequence);
      const pairs = averagePairs(ends);
      return { sequence, panel: sequence[0] as Panel, ends, pairs, ...comparePairs(pairs) };
    }),
  ).filter(({ p }) => p !== null);
  const claims = tests.flatMap(({ sequence, panel, ends, pairs, pHolm, higher, lower }): Claim | [] => {
    if (!isClear(pHolm)) return [];
    const [verb, moved] = higher > lower ? ['rose', higher] : ['fell', lower];
    const where = panel.hasOtherConditions ? ` under ${panel.condition}` : '';
    const bars = ['at the start', 'at the end'].map((label, end) => {
      const value = mean(pairs.map((pair) => pair[end] ?? 0)) ?? 0;
      return { label, value, text: `${fixed(value, 1)} on ${panel.range.join(' to ')}` };
    });
    const last = findLastPanels(sequence);
    const isAtHigherEnd = (verdict: Verdict, subject: ReportSession): boolean =>
      (higher > lower ? last.get(subject) : panel)?.repeats(subject, verdict.evaluator).includes(verdict) ?? false;
    const units = ends.map(({ subject, pair }) => ({ value: pair[Number(higher > lower)] ?? 0, subjects: [subject] }));
    return {
      quote: findTypicalQuote(quoteEvidence(isAtHigherEnd), units),
      text: `Ratings on ${panel.name} ${verb} in the course of a session${where}.`,
      chart: { range: panel.range, bars },
      figures: `${verb} in ${moved} of ${writeUnits(pairs.length, findUnitNoun(panel.subjects))}, sign test ${pText(pHolm, tests.length > 1 ? 'Holm p' : 'p')}`,
      ...{ kind: 'exploratory', measure: panel.rubric.name, table: null, weight: WEIGHT.clear },
      behind: [...groupBy(ends, ({ subject }) => subject.model)].map(([label, runs]) => ({
        label,
        sessions: runs.map(({ subject, pair }) => ({
          id: subject.log.id,
          value: pair.map((value) => fixed(value, 1)).join(' → '),
        })),
      })),
    };
  });
  return { claims, inconclusive: tests.length - claims.length };
}
