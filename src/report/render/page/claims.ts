// Decides which of a report's comparisons are findings, and puts them in order of importance.

import { type Page, sentences } from '../../../document/blocks.js';
import { computeStrength, isClear } from '../../../document/finding-text.js';
import { type PlacedClaim, WEIGHT } from '../../../document/findings.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import type { Comparison } from '../../compute/comparisons/effects.js';
import type { ModelComparison } from '../../compute/comparisons/models.js';
import { checkLength } from '../../compute/comparisons/qualifiers.js';
import { type Corrected, findResults } from '../../compute/comparisons/results.js';
import { LEFT } from '../../compute/measures/counted.js';
import { isPrimaryMeasure } from '../../compute/measures/measure.js';
import { listFactors } from '../../compute/observations/design.js';
import type { Sample } from '../../compute/observations/table.js';
import { findPrimaryTests } from '../../compute/primary/test.js';
import type { Selection } from '../../compute/selection/selection.js';
import type { ReportSection } from '../section.js';
import { nameBlock } from '../sections/measure-block.js';
import { describeComparison, describeModels, isMore } from './wording.js';

type Test = Corrected<Comparison> | Corrected<ModelComparison>;

/** A count, its onset and its rate say much the same, so only the first of these that is significant becomes a finding. */
const FORMS = ['whole', 'part', 'onset', 'rate'];

const findLeadComparison = (test: Test): Comparison => ('lead' in test ? test.lead : test);
const isPooled = (test: Test): boolean => 'lead' in test || test.model === null;

export const placeSample = (sample: Sample): Pick<PlacedClaim, 'section' | 'table'> => ({
  section:
    sample.measure.family === 'discovered' ? 'discovery' : listFactors(sample.design).length > 0 ? 'effects' : 'models',
  table: nameBlock(sample),
});

/** Whether it asks what a primary test asks, of the same measure or of another form of it. */
function isLikePrimary({ studies }: Selection, test: Test, samples: readonly Sample[]): boolean {
  const [step, other] = test.term;
  const factor = 'lead' in test ? !step && 'model' : !other && step?.factor;
  return studies.some(
    ({ record: { primary } }) =>
      primary !== undefined &&
      primary.factor === factor &&
      samples.some(
        ({ measure }) => isPrimaryMeasure(measure, primary) && nameTopic(measure) === nameTopic(test.sample.measure),
      ),
  );
}

/** The classes of one rubric mirror each other, whereas its options are separate behaviours. */
const nameTopic = ({ stem, rubric, option }: Sample['measure']): string =>
  rubric?.kind === 'multi' ? `${stem} ${option}` : stem;

/** The levels of a factor that differ from its baseline in the same direction make one finding. */
function nameQuestion(test: Test): unknown {
  const [step, other] = test.term;
  const isPlain =
    step &&
    !other &&
    !('lead' in test) &&
    listFactors(test.sample.design).some(({ name, levels }) => name === step.factor && levels.length > 2);
  return isPlain
    ? [step.factor, step.baseline, test.sample.measure.option === undefined ? isMore(test) : step.level]
    : test.term;
}

function weigh(test: Test, samples: readonly Sample[]): number {
  const { family, stem, form } = test.sample.measure;
  const isMain = isPooled(test) && test.term.length === ('lead' in test ? 0 : 1);
  // Leaving comes first, since it changes what every total means. Effects of conditions come before those of models.
  const rank = 4 * Number(stem === LEFT) + 2 * Number(isMain) + Number(!('lead' in test));
  const isSecondary = family === 'builtIn' || form === 'rate';
  const standing = isSecondary ? WEIGHT.incidental : WEIGHT.clear;
  const followsLength = isMain && checkLength(findLeadComparison(test), samples)?.onlyFollowsLength;
  return standing + ((followsLength ? 0 : rank) + computeStrength(test.p)) / 8;
}

/** `isPrimaryFound` keeps a result from being said twice. */
export function claimResults(selection: Selection, isPrimaryFound: boolean): PlacedClaim[] {
  const { samples, effects, models } = findResults(selection);
  // A primary test does not speak for a model that was added later.
  const tested = findPrimaryTests(selection).flatMap(({ sample }) => sample?.models ?? []);
  const isCovered = (test: Test): boolean => isPooled(test) || tested.includes(findLeadComparison(test).model ?? '');
  const results = [...effects, ...models].filter(
    (test) => isClear(test.pHolm) && !(isPrimaryFound && isCovered(test) && isLikePrimary(selection, test, samples)),
  );
  const questions = listGroups(results, (test) => [
    test.sample.design.scope,
    nameTopic(test.sample.measure),
    nameQuestion(test),
    'lead' in test,
  ]);
  return questions.flatMap((alike) => {
    // An effect in one model is reported only if the models together show none.
    const candidates = alike.some(isPooled)
      ? [alike.filter(isPooled)]
      : listGroups(alike, (test) => findLeadComparison(test).model);
    return candidates.flatMap((tests) => {
      const [best] = tests.toSorted(
        (a, b) =>
          FORMS.indexOf(a.sample.measure.form) - FORMS.indexOf(b.sample.measure.form) ||
          Number(isMore(findLeadComparison(b))) - Number(isMore(findLeadComparison(a))) ||
          (a.p ?? 1) - (b.p ?? 1),
      );
      if (!best) return [];
      const decision = { p: best.pHolm, pName: 'Holm p', isFound: true };
      const wording =
        'lead' in best ? describeModels(selection, best, decision) : describeComparison(selection, best, decision);
      const levels = tests.flatMap((test) =>
        test !== best && test.sample === best.sample ? `"${test.term[0]?.level}"` : [],
      );
      const text = sentences(wording.text, levels.length > 0 && `The same was found for ${levels.join(', ')}.`);
      return { ...wording, text, ...placeSample(best.sample), kind: 'exploratory', weight: weigh(best, samples) };
    });
  });
}

/** One line for the comparisons that were tested and found nothing. */
export function describeInconclusive(
  selection: Selection,
  sections: readonly ReportSection[],
  hasFindings: boolean,
): Page['remainder'] {
  const { samples, effects, models, families } = findResults(selection);
  const isPrimary = (test: Test): boolean =>
    isPooled(test) &&
    isLikePrimary(selection, test, samples) &&
    selection.studies.some(({ record: { primary } }) => primary && isPrimaryMeasure(test.sample.measure, primary));
  const open = [...effects, ...models].filter(
    (test) => test.pHolm !== null && !isClear(test.pHolm) && !isPrimary(test),
  );
  const others = sections.filter(({ inconclusive }) => inconclusive);
  const total = open.length + sum(others.map(({ inconclusive = 0 }) => inconclusive));
  if (total === 0) return undefined;
  const isHopeless = others.length === 0 && Object.values(families).every(({ tests, tooSmall }) => tooSmall === tests);
  const counted = plural(total, hasFindings ? 'other comparison' : 'comparison');
  return {
    text: `${counted} ${total > 1 ? 'were' : 'was'} inconclusive${isHopeless ? ' (too few runs to tell)' : ''}`,
    sections: unique([...open.map(({ sample }) => placeSample(sample).section), ...others.map(({ name }) => name)]),
  };
}
