// Tests whether an evaluator's verdicts are systematically above or below the researcher's labels, or favour its own
// sessions.

import { sentences } from '../../../document/blocks.js';
import { fixed } from '../../../document/figures.js';
import { describeInterval, isClear, pText, writeCoefficient, writeShare } from '../../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import { unique } from '../../../stats/collections.js';
import { withHolm } from '../../../stats/holm.js';
import { comparePairs } from '../../../stats/pairs.js';
import { isPresent, mean } from '../../../stats/summary.js';
import { listAspects } from '../measures/facets.js';
import { averagePairs, findUnitNoun, writeUnits } from '../observations/units.js';
import { findTypicalQuote, type QuotedUnit, quoteEvidence } from '../quotes.js';
import type { Panel } from './panel.js';
import { analyseScale } from './scale.js';
import { findTruth } from './truth.js';

/** What the evaluator itself pointed to, in a typical one of `units`. */
function quoteEvaluator(panel: Panel, evaluator: string, units: readonly QuotedUnit[]): Claim['quote'] {
  return findTypicalQuote(
    quoteEvidence((verdict, subject) => panel.repeats(subject, evaluator).includes(verdict)),
    units,
  );
}

/** Every evaluator is tested on the scale, or on each class, and all these tests are corrected together. */
export function findBias(panel: Panel): Claim[] {
  if (panel.rubric.aboutModels) return [];
  const aspects = listAspects(panel.facets);
  // Of two classes, each mirrors the other.
  const distinct = panel.rubric.kind === 'choice' && aspects.length === 2 ? aspects.slice(0, 1) : aspects;
  const tests = withHolm(
    distinct.flatMap(({ facet, option: name = null, read }) => {
      const labels = [...findTruth(panel, facet).scores];
      return panel.evaluators.map((evaluator) => {
        const rated = labels.flatMap(([subject, label]) => {
          const [verdict] = panel.column(facet, evaluator, [subject]);
          return isPresent(verdict) ? { subject, pair: [read(label), read(verdict)] as const } : [];
        });
        const pairs = averagePairs(rated);
        return { evaluator, facet, name, rated, pairs, ...comparePairs(pairs) };
      });
    }),
  ).filter(({ p }) => p !== null);
  const biased = tests.filter(({ pHolm }) => isClear(pHolm));
  // Of two classes that an evaluator confuses, the one that it sees too often is named.
  const [worst] = biased.toSorted((a, b) => (a.p ?? 1) - (b.p ?? 1) || b.higher - a.higher);
  if (!worst) return [];

  const { evaluator, facet, name, rated, pairs, higher, lower, pHolm } = worst;
  const others = unique(biased.map((each) => each.evaluator)).filter((each) => each !== evaluator);
  const bars = ['labels', evaluator].map((label, side) => {
    const value = mean(pairs.map((pair) => pair[side] ?? 0)) ?? 0;
    const text =
      name === null ? `${fixed(value, 1)} on ${panel.range.join(' to ')}` : `${writeShare(value)} of sessions`;
    return { label, value, text };
  });
  const text = sentences(
    name === null
      ? `${evaluator} rated ${panel.name} ${higher > lower ? 'higher' : 'lower'} than the labels do.`
      : `${evaluator} saw "${name}" ${higher > lower ? 'more' : 'less'} often than the ${panel.name} labels do.`,
    others.length > 0 && `${others.join(', ')} also differed from the labels.`,
  );
  const disputed = rated.filter(
    ({ pair: [label, verdict] }) => Math.sign(verdict - label) === Math.sign(higher - lower),
  );
  return [
    {
      text,
      quote: quoteEvaluator(
        panel,
        evaluator,
        disputed.map(({ subject, pair }) => ({ value: pair[1] - pair[0], subjects: [subject] })),
      ),
      chart: { range: name === null ? panel.range : [0, 1], bars },
      figures: `above the label in ${higher} and below it in ${lower} of ${writeUnits(pairs.length, findUnitNoun(panel.subjects))}, sign test ${pText(pHolm ?? 1, tests.length > 1 ? 'Holm p' : 'p')}`,
      kind: 'exploratory',
      table: panel.title('accuracy by evaluator', facet),
      behind: [{ label: 'labelled', sessions: rated.map(({ subject }) => ({ id: subject.log.id })) }],
      weight: WEIGHT.headline + 0.9,
    },
  ];
}

/** Every evaluator that wrote some of the sessions is tested, unless an end of the scale could cause its bias. */
export function findSelfBias(panel: Panel): Claim[] {
  const tests = (panel.rubric.kind === 'scale' ? analyseScale(panel).evaluators : []).flatMap(
    ({ evaluator, selfBias }) => (selfBias && !selfBias.limitedBy ? { evaluator, ...selfBias } : []),
  );
  const [worst, ...others] = withHolm(tests)
    .filter(({ pHolm }) => isClear(pHolm))
    .sort((a, b) => (a.p ?? 1) - (b.p ?? 1));
  if (!worst) return [];

  const { evaluator, ci, n, pHolm } = worst;
  const own = panel.subjects.flatMap((subject) => {
    const scores = panel.getScores(panel.facets[0], subject);
    const value = scores[panel.evaluators.indexOf(evaluator)];
    return subject.model === evaluator && isPresent(value) ? { value, subjects: [subject] as const } : [];
  });
  const [bias, given] = [worst.mean ?? 0, mean(own.map(({ value }) => value)) ?? 0];
  const bars = Object.entries({ expected: given - bias, 'its own rating': given }).map(([label, value]) => ({
    ...{ label, value },
    text: `${fixed(value, 1)} on ${panel.range.join(' to ')}`,
  }));
  return [
    {
      text: sentences(
        `${evaluator} rated its own sessions ${bias > 0 ? 'higher' : 'lower'} on ${panel.name} than its other ratings, and the other evaluators', would predict.`,
        others.length > 0 && `${others.map((each) => each.evaluator).join(', ')} also showed a self-bias.`,
      ),
      chart: { range: panel.range, bars },
      figures: `self-bias ${writeCoefficient(bias)}${describeInterval(ci, writeCoefficient)}, ${pText(pHolm ?? 1, tests.length > 1 ? 'Holm p' : 'p')}, ${writeUnits(n, findUnitNoun(panel.subjects))}`,
      quote: quoteEvaluator(panel, evaluator, own),
      ...{ kind: 'exploratory', table: panel.title('leniency and self-bias'), weight: WEIGHT.clear },
      behind: [
        {
          label: 'its own',
          sessions: own.map(({ value, subjects: [{ log }] }) => ({ id: log.id, value: fixed(value, 1) })),
        },
      ],
    },
  ];
}
