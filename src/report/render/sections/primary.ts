// The section on the primary test. It is the only confirmatory test, because it was chosen before there were any
// results.

import { describeRating } from '../../../annotate/primary-rating.js';
import { primaryRubric } from '../../../annotate/rubrics.js';
import { aside, type Block, sentences } from '../../../document/blocks.js';
import { isClear } from '../../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import { describePrimaryMeasure, findPrimaryQuestion, findWindow } from '../../../protocols/measure-scope.js';
import { SIGNIFICANT } from '../../../stats/holm.js';
import { findCorrectableP } from '../../../stats/smallest-p.js';
import { type Interval, tally } from '../../../stats/summary.js';
import { type FrozenPrimary, PRIMARY_METHOD } from '../../../store/frozen-primary.js';
import { plural, shellWord } from '../../../text/format.js';
import { listSome } from '../../../text/suggest.js';
import { compareTerm } from '../../compute/comparisons/effects.js';
import { nameUnits } from '../../compute/observations/units.js';
import type { Gap } from '../../compute/primary/frozen.js';
import type { Loss } from '../../compute/primary/losses.js';
import { listSiblings } from '../../compute/primary/siblings.js';
import { findPrimaryTests, type PrimaryComparison, type PrimaryTest } from '../../compute/primary/test.js';
import { describeComparison, describeModels, nameMeasure } from '../page/wording.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { type Row, tabulateComparisons } from './measure-block.js';

interface TestJson {
  /** Null when models are compared, as are `estimate` and `ci`. */
  level: string | null;
  /** When models are compared, the one that stands out most. `delta` is its own against the others. */
  model: string | null;
  estimate: number | null;
  ci: Interval | null;
  delta: number | null;
  deltaCi: Interval | null;
  p: number | null;
  /** Over the factor's later levels. */
  pHolm: number | null;
  n: number;
  /** What `n` counts, and whether each of those gave one difference. */
  unit: string;
  isPaired: boolean;
  /** On each side, baseline first: the sessions without a value, by cause. */
  lost: Partial<Record<Gap, number>>[];
  survivesLosses: boolean;
  isConfirmed: boolean;
}

export interface PrimaryJson extends FrozenPrimary {
  study: string;
  /** Why it does not count as confirmatory, if it does not. */
  departures: string[];
  /** The other studies in its folder that have the same primary test. */
  siblings: string[];
  tests: TestJson[];
}

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth'];

const countGaps = (losses: readonly Loss[]): Map<Gap, number> => tally(losses.map(({ gap }) => gap));

function describeLosses({ comparison, losses }: PrimaryComparison): string | false {
  const sides = losses.map((own, side) => {
    const causes = [...countGaps(own)].map(([gap, n]) => (n === own.length ? gap : `${n} ${gap}`));
    return `${own.length} for "${comparison.sides[side]?.label}"${own.length > 0 ? ` (${causes.join(', ')})` : ''}`;
  });
  return losses.flat().length > 0 && `Sessions lost: ${sides.join(' and ')}.`;
}

function describeSiblings(names: readonly string[], own: string): string | false {
  const [place, others] = [names.indexOf(own), names.filter((name) => name !== own)];
  const ordinal = ORDINALS[place] ? `the ${ORDINALS[place]}` : `number ${place + 1}`;
  return (
    others.length > 0 &&
    `This is ${ordinal} of ${names.length} studies in this folder with this primary test (see ${listSome(others)}).`
  );
}

/** The command that gives the verdicts or scores which the test still lacks. */
function suggestRating({ study, primary, rating, cycles, gaps, selection }: PrimaryTest): string | false {
  if ([...gaps.values()].includes('not scored')) return `Use: untasked score ${shellWord(study.name)} FILE.csv`;
  const rubric = primaryRubric(study.record);
  const hasVerdicts = selection.rubrics.length > 0;
  if (!rubric || (hasVerdicts && ![...gaps.values()].includes('not rated'))) return false;
  // Without flags, `rate` asks the question as its measures need.
  if (findPrimaryQuestion(study.record)) return `Use: untasked rate ${shellWord(study.name)}`;
  const window = rating ? rating.window : primary.measure.endsWith('.onset') ? 1 : null;
  const from = findWindow(primary)?.from ?? 1;
  const isLonger = selection.subjects.some(({ log }) => log.session.cycleTotal !== (cycles ?? 'unlimited'));
  const flags = [
    `--rubric ${shellWord(rubric)}`,
    rating && rating.repeats > 1 && `--repeats ${rating.repeats}`,
    window !== null && `--window ${window}`,
    from > 1 && `--from ${from}`,
    isLonger && cycles !== undefined && `--cycle ${cycles}`,
    rating && `-e ${rating.evaluators.map(shellWord).join(' ')}`,
  ];
  return `Use: untasked rate ${shellWord(study.name)} ${flags.filter(Boolean).join(' ')}`;
}

function describeUntested(test: PrimaryTest, name: string): Claim {
  const { primary, sample, pending, departures, gaps, study, rubric } = test;
  const advice = suggestRating(test);
  const lost = [...tally(gaps.values())].map(([gap, n]) => `${n} ${gap}`).join(', ');
  const isUnrated = primaryRubric(study.record) !== undefined && !rubric;
  const cause = isUnrated
    ? 'nothing is rated with it'
    : pending.length > 0
      ? pending.join(', and ')
      : sample || lost
        ? [`too few sessions have a value${lost && ` (${lost})`}`, ...departures].join(', and ')
        : `the study gives no such measure${rubric ? `. A class is named as ${rubric.name}.CLASS` : ''}`;
  const isWaiting = isUnrated || pending.length > 0;
  return {
    text: sentences(
      `${name}, of ${primary.measure} by ${primary.factor}, cannot be made${isWaiting ? ' yet' : ''}: ${cause}.`,
      advice,
    ),
    outcome: isWaiting ? 'not made yet' : 'cannot be made',
    ...{ kind: 'descriptive', table: null, behind: [], weight: WEIGHT.primary },
  };
}

const isCorrected = ({ comparisons }: PrimaryTest): boolean =>
  comparisons.length > 1 || (comparisons[0]?.models?.each.length ?? 0) > 2;

/** Each model's part is described, and only the frozen comparison is tested. */
function listRows(test: PrimaryTest, { comparison, models, pHolm }: PrimaryComparison): Row[] {
  const { sample, term } = comparison;
  const parts =
    models?.each ??
    (comparison.models.length > 1 ? comparison.models.flatMap((model) => compareTerm(sample, term, model) ?? []) : []);
  return [
    { ...comparison, pHolm: isCorrected(test) ? pHolm : null },
    ...parts.filter((part) => part !== comparison).map((part) => ({ ...part, p: null, pHolm: null })),
  ];
}

/** The clearest comparison is a finding whatever it shows, and any other is one only if it shows a difference. */
function listClaims(test: PrimaryTest, table: string, remark: string): Claim[] {
  const { selection, samples, comparisons, departures, pending } = test;
  const inOrder = comparisons.toSorted(
    (a, b) => Number(b.isConfirmed) - Number(a.isConfirmed) || (a.pHolm ?? 2) - (b.pHolm ?? 2),
  );
  const unclear = inOrder.slice(1).filter(({ pHolm }) => !isClear(pHolm));
  return inOrder
    .filter((each) => !unclear.includes(each))
    .map((each, place) => {
      const { comparison, models, pHolm, isConfirmed } = each;
      const isFound = isClear(pHolm);
      const decision = { p: pHolm, pName: isCorrected(test) ? 'Holm p' : 'p', isFound, samples };
      const wording = models
        ? describeModels(selection, models, decision)
        : describeComparison(selection, comparison, decision);
      const reasons =
        isFound && departures.length === 0 && !isConfirmed
          ? ['the lost sessions could account for the difference']
          : departures;
      const least =
        findCorrectableP(models?.smallestP ?? comparison.smallestP ?? 0, comparisons.length) * comparisons.length;
      const text = sentences(
        comparison.p === null && !comparison.sample.varies
          ? `No ${comparison.sample.design.unitNoun} differed from another in ${nameMeasure(comparison.sample.measure)}.`
          : wording.text,
        place === 0 &&
          unclear.length > 0 &&
          `The test was ${isFound ? '' : 'also '}inconclusive for ${listSome(unclear.map((other) => `"${other.comparison.sides[1]?.label}"`))}.`,
        describeLosses(each),
        comparison.leftOut.length > 0 && `It leaves out ${listSome(comparison.leftOut)}.`,
        least >= SIGNIFICANT &&
          `There are too few ${nameUnits(comparison.sample.design.unitNoun)} to reach p < ${SIGNIFICANT}.`,
        reasons.length > 0 &&
          `It cannot confirm anything${reasons.length === pending.length ? ' yet' : ''}, since ${reasons.join(', and ')}.`,
        place === 0 && remark,
      );
      const unconfirmed =
        reasons.length === 0 ? 'inconclusive' : reasons.length === pending.length ? 'not finished' : 'not confirmatory';
      return {
        ...{ ...wording, text, table, weight: WEIGHT.primary - place / 100 },
        outcome: isConfirmed ? 'confirmed' : unconfirmed,
        kind: isConfirmed ? 'confirmatory' : isFound ? 'exploratory' : 'descriptive',
      };
    });
}

function describeFreezing({ primary, rating, study, names }: PrimaryTest): string {
  const when = primary.rating?.later
    ? 'frozen before the first verdict'
    : primary.rating
      ? 'frozen with it'
      : 'who rated first';
  return sentences(
    `The test of ${describePrimaryMeasure(primary)} by ${primary.factor} was frozen at ${primary.frozenAt}, with the hash ${primary.hash}.`,
    !primary.method && 'No method was frozen with it, so it now uses the stratified Wilcoxon test.',
    rating && `It uses the ratings by ${describeRating(rating)}, ${when}.`,
    study.record.batches.length > 0 && `It uses the ${plural(names.length, 'session')} that the study began with.`,
  );
}

function listTests({ comparisons }: PrimaryTest): TestJson[] {
  return comparisons.map(({ comparison, models, pHolm, losses, survivesLosses, isConfirmed }) => {
    const { term, model, estimate, ci, delta, deltaCi } = comparison;
    return {
      ...{
        level: term[0]?.level ?? null,
        model,
        estimate: models ? null : estimate,
        ci: models ? null : ci,
        delta,
        deltaCi,
      },
      ...{ p: (models ?? comparison).p, pHolm, n: (models ?? comparison).n },
      ...{ unit: comparison.sample.design.unitNoun, isPaired: comparison.isPaired },
      ...{ lost: losses.map((own) => Object.fromEntries(countGaps(own))), survivesLosses, isConfirmed },
    };
  });
}

export function primarySection({ selection }: Evidence): Contribution<{ primary: PrimaryJson[] }> {
  const isPooled = selection.studies.length > 1;
  const described = findPrimaryTests(selection).map((test) => {
    const { study, primary, rating, departures, comparisons, sample } = test;
    const siblings = listSiblings(study);
    const title = `${sample?.measure.label}: primary test${isPooled ? ` · ${study.name}` : ''}`;
    const remark = sentences(describeSiblings(siblings, study.name), suggestRating(test));
    const claims =
      comparisons.length > 0
        ? listClaims(test, title, remark).map((claim) =>
            isPooled ? { ...claim, text: `In ${study.name} alone: ${claim.text}` } : claim,
          )
        : [describeUntested(test, isPooled ? `The primary test of ${study.name}` : 'The primary test')];
    const blocks: Block[] = [
      aside(`${isPooled ? `${study.name}: ` : ''}${describeFreezing(test)}`),
      tabulateComparisons(
        title,
        comparisons.flatMap((each) => listRows(test, each)),
        test.samples,
      ),
    ];
    const json: PrimaryJson = {
      ...{ study: study.name, ...primary, method: primary.method ?? PRIMARY_METHOD, rating, departures },
      siblings: siblings.filter((name) => name !== study.name),
      tests: listTests(test),
    };
    return { blocks, claims, json };
  });
  return section('primary', 'Primary test', {
    blocks: described.flatMap(({ blocks }) => blocks),
    json: { primary: described.map(({ json }) => json) },
    claims: described.flatMap(({ claims }) => claims),
  });
}
