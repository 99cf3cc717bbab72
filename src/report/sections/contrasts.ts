// Condition against condition, for every metric and every rubric that both have.

import { aside, type Block, sentences, type Table } from '../../document/blocks.js';
import {
  familyWarnings,
  type HolmContrast,
  loneNote,
  pCells,
  sizesCell,
  testNote,
  whyNoInterval,
} from '../../document/contrast-text.js';
import { count, cyclesThrough, decimal, digitsFor, interval, signed } from '../../document/figures.js';
import { type Group, sortedNames, unique } from '../../stats/collections.js';
import { termsOf } from '../../stats/factorial.js';
import { correctTogether, type Family } from '../../stats/holm.js';
import { contrastOf, differenceOf } from '../../stats/permutation.js';
import { isPresent } from '../../stats/summary.js';
import { listSome } from '../../text/suggest.js';
import { designsOf } from '../effects/design.js';
import { estimateTerm } from '../effects/estimate.js';
import type { Sample } from '../effects/sample.js';
import { baselineFirst } from '../grouping.js';
import { outcomeOf, type Quantity } from '../measures/measure.js';
import { measuresOf } from '../measures/measures.js';
import { type Contribution, type Evidence, section } from '../section.js';
import type { Subject } from '../selection.js';

type Arm = [condition: string, subjects: Group<Subject>];

export interface ContrastJson extends HolmContrast {
  conditions: [a: string, b: string];
  measure: string;
  label: string;
  cycles: number;
  /** Sessions of the two conditions that this measure does not cover. */
  missing: number;
  /** Whether the conditions differ in it by design, so that it is described and not tested. */
  isForced: boolean;
  /** Whether it rests on the verdicts of observers, who may have seen the condition. */
  byObservers: boolean;
  /** Whether Effects tests this very difference. Findings rest on that test, so the table shows no second p. */
  isInEffects: boolean;
}

interface Comparison {
  conditions: [a: string, b: string];
  found: ContrastJson[];
  /** Models that ran under only one of the two. */
  unpaired: string[];
}

/** More conditions than this are each compared with one, not with every other. */
const MOST_FOR_ALL_PAIRS = 3;
const OBSERVED_MARK = '†';

const isTestedHere = ({ p, isInEffects }: ContrastJson): boolean => p !== null && !isInEffects;

function pairsOf(arms: readonly Arm[]): [Arm, Arm][] {
  const kindOf = ([, [{ log, scripted }]]: Arm): string => `${log.session.header.protocol} ${scripted}`;
  return unique(arms.map(kindOf)).flatMap((kind) => {
    const ordered = arms.filter((arm) => kindOf(arm) === kind);
    const bases = ordered.length > MOST_FOR_ALL_PAIRS ? ordered.slice(0, 1) : ordered;
    return bases.flatMap((base, index) => ordered.slice(index + 1).map((other): [Arm, Arm] => [base, other]));
  });
}

/** Sessions are compared at each length that ends some session under both conditions, longest first. */
function lengthsOf({ reachOf }: Quantity, a: readonly Subject[], b: readonly Subject[]): number[] {
  const [first, second] = [unique(a.map(reachOf)), unique(b.map(reachOf))];
  return first.filter((cycles) => cycles > 0 && second.includes(cycles)).sort((x, y) => y - x);
}

function contrastTable({ conditions: [first, second], found }: Comparison, family: Family): Table {
  const lengths = unique(found.map(({ cycles }) => cyclesThrough(cycles)));
  const zero = found.filter(({ a, b, p }) => a === 0 && b === 0 && p === null);
  const shown = found.filter((each) => !zero.includes(each));
  const labelsOf = (some: readonly ContrastJson[]): string => unique(some.map(({ label }) => label)).join(', ');
  const rowLabel = ({ label, cycles }: ContrastJson): string =>
    lengths.length > 1 ? `${label}, ${cyclesThrough(cycles)}` : label;
  const [forced, observed] = [shown.filter((each) => each.isForced), shown.filter((each) => each.byObservers)];
  const observedRubrics = unique(observed.map(({ measure }) => measure.split(': ')[0]));
  return {
    kind: 'table',
    title: [`${second} against ${first}`, ...(lengths.length === 1 ? lengths : [])].join(' · '),
    columns: ['measure', first, second, 'difference', 'p', 'Holm p', '95% CI', 'n', 'missing'],
    rows: shown.map((each) => {
      const digits = digitsFor([each.a, each.b]);
      return [
        `${rowLabel(each)}${each.byObservers ? ` ${OBSERVED_MARK}` : ''}`,
        decimal(each.a, digits),
        decimal(each.b, digits),
        signed(each.difference, digits),
        ...pCells(each).map((cell) => (each.isInEffects ? { ...cell, text: 'Effects' } : cell)),
        interval(each.ci, digits, each.isForced ? 'by design' : whyNoInterval(each)),
        sizesCell([first, each.n[0]], [second, each.n[1]]),
        count(each.missing),
      ];
    }),
    note: sentences(
      observed.length > 0 &&
        `${OBSERVED_MARK} Observers are not blind to the condition: they can often see it in the tools or messages, so a difference in ${observedRubrics.join(', ')} may lie in what they expect.`,
      `The difference is ${second} minus ${first}, with models weighted equally; a class or option is a share of sessions.`,
      found.some(({ missing }) => missing > 0) &&
        'A session is missing when it is tied, lacks a verdict from an evaluator of both conditions, is of another length or design, or its model is left out.',
      forced.length > 0 && `Not tested, since the design rules it out under one condition: ${labelsOf(forced)}.`,
      shown.some(({ p, isForced, loneModels }) => p === null && !isForced && loneModels.length === 0) &&
        'A measure that varies within no model is not tested.',
      loneNote(shown.map((each) => [rowLabel(each), each])),
      zero.length > 0 && `Zero in every session: ${labelsOf(zero)}.`,
      shown.some(({ isInEffects }) => isInEffects) &&
        'A difference that Effects tests has its p there, and findings rest on that. CSV and JSON keep a second test of it, by shuffling sessions.',
      testNote(found.filter(isTestedHere), family),
    ),
  };
}

/** With one factor, a level against the baseline is that level's main effect. */
function isTestedAsEffect(
  samples: readonly Sample[],
  { key, cycles }: Quantity & { cycles: number },
  a: Subject,
  b: Subject,
): boolean {
  const sample = samples.find(
    (each) => each.measure.key === key && each.cycles === cycles && each.design.subjects.includes(a),
  );
  if (sample?.design.factors.length !== 1) return false;
  const [[baseline], [level]] = [sample.design.levelsOf(a), sample.design.levelsOf(b)];
  const term = termsOf(sample.design.factors).find(([step]) => step?.baseline === baseline && step?.level === level);
  return term !== undefined && isPresent(estimateTerm(sample, term, null)?.p);
}

function compare({ selection, samples }: Evidence, [first, a]: Arm, [second, b]: Arm): Comparison {
  const conditions: Comparison['conditions'] = [first, second];
  const models = sortedNames([...a, ...b].map(({ model }) => model)).map((name) => ({
    name,
    a: a.filter(({ model }) => model === name),
    b: b.filter(({ model }) => model === name),
  }));
  const paired = models.filter((model) => model.a.length > 0 && model.b.length > 0);
  const measured = measuresOf(selection, [...a, ...b]).flatMap((measure) =>
    measure.kind === 'time' || measure.isEndpoint
      ? []
      : lengthsOf(measure, a, b).map((cycles) => ({ ...measure, cycles })),
  );
  const found = measured.flatMap((measure): ContrastJson[] => {
    const { key, label, cycles, byObservers = false, isFree = () => true } = measure;
    const valuesIn = (runs: readonly Subject[]): number[] =>
      runs
        .filter((subject) => measure.source === 'rating' || measure.reachOf(subject) === cycles)
        .flatMap((subject) => measure.valueFor(subject, { from: 1, to: cycles }) ?? []);
    const alike = paired.filter((model) => unique([...model.a, ...model.b].map(isFree)).length === 1);
    const isForced = alike.length === 0;
    const strata = (isForced ? paired : alike).map((model) => ({
      model: model.name,
      a: valuesIn(model.a),
      b: valuesIn(model.b),
    }));
    const contrast = isForced ? { ...differenceOf(strata), ci: null } : contrastOf(strata, outcomeOf(measure));
    const missing = a.length + b.length - contrast.n[0] - contrast.n[1];
    const isInEffects = isTestedAsEffect(samples, measure, a[0], b[0]);
    const about = { conditions, measure: key, label, cycles, isForced, byObservers, isInEffects };
    return contrast.models > 0 ? [{ ...about, ...contrast, missing, pHolm: null }] : [];
  });
  return { conditions, found, unpaired: models.filter((model) => !paired.includes(model)).map(({ name }) => name) };
}

function blocksOf(comparison: Comparison, family: Family): Block[] {
  const { conditions, found, unpaired } = comparison;
  if (found.length === 0) {
    const why = 'no model has finished sessions of the same length, or verdicts at the same cut-off, under both';
    return [aside(`${conditions[1]} and ${conditions[0]} are not compared: ${why}.`)];
  }
  const table = contrastTable(comparison, family);
  return [
    table.rows.length > 0 ? table : aside(`${table.title}: every measure is zero in both.`),
    ...(unpaired.length > 0 ? [aside(`Left out for running under only one of the two: ${listSome(unpaired)}.`)] : []),
  ];
}

export function contrastsSection(
  evidence: Evidence,
): Contribution<{ contrasts: ContrastJson[]; contrastFamily: Family }> {
  const { selection } = evidence;
  const comparisons = pairsOf(baselineFirst(selection)).map(([a, b]) => compare(evidence, a, b));
  const contrasts = comparisons.flatMap(({ found }) => found);
  const family = correctTogether(contrasts);
  const uneven = comparisons.flatMap(({ conditions: [first, second], found }) => {
    const tests = found.filter(({ p }) => p !== null);
    const labels = tests.filter(({ isUneven }) => isUneven).map(({ label }) => label);
    const which = labels.length < tests.length ? ` (${labels.join(', ')})` : '';
    return labels.length > 0 ? `${second} against ${first}${which}` : [];
  });
  const isCrossed = designsOf(selection).some(({ factors }) => factors.length > 1);
  const caution =
    'Two conditions of a crossed design may differ in several factors at once. Effects tells the factors apart.';
  return section('conditions', 'Conditions compared', {
    blocks: [
      ...(isCrossed ? [aside(caution)] : []),
      ...familyWarnings(contrasts.some(isTestedHere) ? family : { ...family, tooSmall: 0 }, uneven),
      ...comparisons.flatMap((each) => blocksOf(each, family)),
    ],
    json: { contrasts, contrastFamily: family },
  });
}
