// Words a comparison as a finding, with a sentence, a small chart, its figures and a typical quote.

import { sentences } from '../../../document/blocks.js';
import { fixed } from '../../../document/figures.js';
import { chooseWriter, describeInterval, pText, writeCoefficient } from '../../../document/finding-text.js';
import type { Claim } from '../../../document/findings.js';
import { ROLE } from '../../../session/group.js';
import type { Term } from '../../../stats/factorial.js';
import { quantile, sum } from '../../../stats/summary.js';
import { type Comparison, compareTerm, listDifferences, type Side } from '../../compute/comparisons/effects.js';
import { averageModel, type ModelComparison } from '../../compute/comparisons/models.js';
import { checkLength } from '../../compute/comparisons/qualifiers.js';
import { findResults } from '../../compute/comparisons/results.js';
import { compareOverItems } from '../../compute/items.js';
import type { Measure } from '../../compute/measures/measure.js';
import { CONDITION, listFactors, readLevels, STUDY } from '../../compute/observations/design.js';
import {
  countShown,
  countUnits,
  hasShown,
  isRuledOut,
  listValues,
  type Place,
  type Sample,
} from '../../compute/observations/table.js';
import { writeUnits } from '../../compute/observations/units.js';
import type { Selection } from '../../compute/selection/selection.js';
import { nameBlock } from '../sections/measure-block.js';
import { chartSides, describeSpan, listSessions, quoteTypical } from './values.js';

export type Wording = Pick<Claim, 'text' | 'chart' | 'figures' | 'quote' | 'behind' | 'measure' | 'plot'>;

/** The p that decides, and what it decided. A difference that is not found gets no direction and no quote. */
export interface Decision {
  p: number | null;
  pName?: string;
  isFound: boolean;
  /** The table that the comparison was made from, where that is not the report's. */
  samples?: readonly Sample[];
}

const MOST_BARS = 6;
/** The difference between two sides' shares of missing values from which a finding mentions them. */
const UNEVEN_LOSSES = 0.2;

/** What a sentence is about. An onset is about the behaviour that it is the onset of. */
export function nameMeasure({ label, noun, event, option, rubric, classOf = rubric?.name }: Measure): string {
  return option !== undefined && classOf ? `"${option}" (${classOf})` : (noun ?? event ?? label);
}

export const openWith = (measure: Measure): string =>
  nameMeasure(measure).replace(/^./u, (letter) => letter.toUpperCase());

/** Whether the second side shows more of the behaviour. For a time, that is the sooner one. */
export const isMore = ({ sample, delta }: Comparison): boolean => (delta ?? 0) > 0 !== (sample.measure.kind === 'time');

/** The verb agrees with the noun before any preposition or participle, as in "lines written". A name in quotes is singular. */
export function chooseVerb(name: string): 'was' | 'were' {
  const [noun = ''] = name.split(/,| (?:about|at|by|for|from|in|of|on|over|per|that|to|with) /);
  return /[^sui]s(?: (?:\w+e[dn]|built|kept|left|lost|made|read|run|sent|set|spent|told))?$/.test(noun)
    ? 'were'
    : 'was';
}

/** Such as "Goodbyes were more frequent". */
function describeChange(comparison: Comparison): string {
  const { sample, sides } = comparison;
  const { kind, form, family } = sample.measure;
  const [name, more] = [openWith(sample.measure), isMore(comparison)];
  if (kind === 'time') {
    const shares = sides.map(({ observations }) => countShown(sample, observations)).map(({ shown, of }) => shown / of);
    const [when, often] = more ? ['sooner', 'more often'] : ['later', 'less often'];
    if (shares.includes(0)) return `${name} came ${often}`;
    return `${name} came ${shares.every((share) => share === 1) ? when : `${when} or ${often}`}`;
  }
  const isTally = kind === 'count' && form !== 'rate';
  if (isTally && family === 'builtIn') return `There were ${more ? 'more' : 'fewer'} ${nameMeasure(sample.measure)}`;
  const verb = chooseVerb(name);
  if (!isTally && kind !== 'binary') return `${name} ${verb} ${more ? 'higher' : 'lower'}`;
  return `${name} ${verb} ${more ? 'more' : 'less'} ${isTally ? 'frequent' : 'common'}`;
}

/** The circumstances of a step's level, and then of its baseline. */
function describeStep({ factor, level, baseline }: Term[number]): [string, string] {
  if (factor === STUDY) return [`in the study ${level}`, `in ${baseline}`];
  if (factor === ROLE) return [`among members with the role "${level}"`, `among those with the role "${baseline}"`];
  if (factor === CONDITION) return [`in the condition "${level}"`, `in "${baseline}"`];
  return [`when ${factor} was "${level}"`, `when it was "${baseline}"`];
}

/** Such as "higher in 31 and lower in 6 of 40 stimuli". */
function describeUnits(comparison: Comparison, n: number): string {
  const { sample, isPaired } = comparison;
  const units = writeUnits(n, sample.design.unitNoun);
  if (!isPaired || n !== comparison.n) return units;
  const differences = listDifferences(comparison).map(({ value }) => value);
  const [up, down] = [1, -1].map((sign) => fixed(differences.filter((each) => sign * each > 1e-9).length, 0));
  return sample.measure.kind === 'time'
    ? `sooner in ${down} and later in ${up} of ${units}`
    : `higher in ${up} and lower in ${down} of ${units}`;
}

function describeFigures(comparison: Comparison, { p, pName }: Decision, n: number, name = "Cliff's delta"): string {
  const { sample, delta, deltaCi } = comparison;
  const hint = sample.measure.kind === 'time' && comparison.term.length < 2 ? '; below 0 is sooner' : '';
  const parts = [
    delta !== null && `${name} ${writeCoefficient(delta)}${describeInterval(deltaCi, writeCoefficient, hint)}`,
    p !== null && pText(p, pName),
    name === "Cliff's delta" ? describeUnits(comparison, n) : writeUnits(n, sample.design.unitNoun),
    ...describeSpan(sample),
    ...sample.design.scope,
  ];
  return parts.filter(Boolean).join(', ');
}

/** An event that never came ranks last, even in a unit that ended before the other side's events came. */
function describeShortRuns(comparison: Comparison): string | false {
  const { sample, sides } = comparison;
  const [later, sooner] = isMore(comparison) ? sides : sides.toReversed();
  if (sample.measure.kind !== 'time' || !later || !sooner) return false;
  const times = listValues(sooner.observations).flatMap((each) => (hasShown(sample, each) ? each.value : []));
  const usual = Math.ceil(quantile(times, 0.5) ?? 0);
  const sessions = listValues(later.observations);
  const short = sessions.filter(
    (each) => !hasShown(sample, each) && (sample.measure.getTime?.(each.subject)?.cycle ?? 0) < usual,
  );
  const all = sessions.length;
  return (
    2 * short.length >= all &&
    `Session length may explain this: ${short.length} of ${all} for "${later.label}" ended before cycle ${usual} without it.`
  );
}

/** Where one side lacks many more values than the other, as when an evaluator refuses its high ratings. */
function describeMissing({ sample, term: [step], model, models, sides }: Comparison): string | false {
  const readLevel = readLevels(sample.design, step?.factor);
  const isOn = (place: Place, side: number): boolean =>
    step
      ? models.includes(place.model) && readLevel(place) === sides[side]?.label
      : sample.models.includes(place.model) && Number(place.model === model) === side;
  const counts = sides.map(({ label, observations }, side) => {
    const present = listValues(observations).length;
    const places = [...sample.observations, ...sample.missing].filter((place) => isOn(place, side));
    const measured = listValues(sample.observations.filter((row) => isOn(row, side))).length;
    const missing = sum(places.map(({ subjects }) => subjects.length)) - measured;
    return { text: `${missing} for "${label}"`, share: missing / (missing + present) };
  });
  const [a = 0, b = 0] = counts.map(({ share }) => share);
  return (
    Math.abs(a - b) >= UNEVEN_LOSSES &&
    `Missing values may explain this: ${counts.map(({ text }) => text).join(' and ')}.`
  );
}

/** The caveats that follow a significant difference. */
function qualify(selection: Selection, comparison: Comparison, { samples }: Decision): string {
  const { sample, sides, estimate, delta } = comparison;
  const length = checkLength(comparison, samples ?? findResults(selection).samples);
  const versus = (values: readonly number[]): string => values.toReversed().map(chooseWriter(values)).join(' against ');
  const ruledOut = countUnits(
    sides.flatMap(({ observations }) => observations).filter((row) => isRuledOut(sample, row)),
  );
  return sentences(
    length?.onlyFollowsLength &&
      `Session length may explain this: ${versus(length.lengths)} ${length.per} a session, with ${versus(length.rate.sides.map(({ mean }) => mean))} per ${length.per === 'words' ? '1,000 words' : 'cycle'}.`,
    estimate * (delta ?? 0) < 0 &&
      sample.measure.kind !== 'time' &&
      'The means differ in the opposite direction, because of a few extreme values.',
    describeShortRuns(comparison),
    // A primary test accounts for its own losses.
    !samples && describeMissing(comparison),
    comparison.term.length > 0 && sample.measure.byObservers && 'Observers may have seen the condition.',
    ruledOut > 0 && `The design made it impossible in ${writeUnits(ruledOut, sample.design.unitNoun)}.`,
  );
}

function illustrate(
  selection: Selection,
  sample: Sample,
  sides: readonly Side[],
  higher: Side | undefined,
): Omit<Wording, 'text'> {
  return {
    chart: chartSides(sample, sides),
    quote: higher && quoteTypical(selection, sample, higher.observations),
    behind: sides.map((side) => listSessions(sample, side)),
    measure: sample.measure.stem,
    plot: nameBlock(sample),
  };
}

/** The side that shows the most of the behaviour. For a time, that is the soonest. */
function findHighest({ measure }: Sample, sides: readonly Side[]): Side | undefined {
  return sides.toSorted((a, b) => a.mean - b.mean).at(measure.kind === 'time' ? 0 : -1);
}

/** The baseline and every other level of an effect's factor, if there are few. Otherwise its own two. */
function listLevels({ sample, term: [step], model, sides }: Comparison): Side[] {
  const levels = listFactors(sample.design).find(({ name }) => name === step?.factor)?.levels ?? [];
  if (!step || levels.length > MOST_BARS || sample.measure.match) return sides;
  return levels.flatMap(
    (level) =>
      sides.find(({ label }) => label === level) ?? compareTerm(sample, [{ ...step, level }], model)?.sides[1] ?? [],
  );
}

/** For an effect or an interaction, in one model or in all. */
export function describeComparison(selection: Selection, comparison: Comparison, decision: Decision): Wording {
  const { sample, term, sides, models, n } = comparison;
  const [step, other] = term;
  const [here, there] = step ? describeStep(step) : [];
  const name = nameMeasure(sample.measure);
  const within = models.length === 1 && sample.models.length > 1 ? `For ${models[0]}: ` : '';
  if (step && other) {
    return {
      ...illustrate(selection, sample, sides, findHighest(sample, sides)),
      text: `${within}The effect of ${step.factor} on ${name} depended on ${other.factor}.`,
      figures: describeFigures(comparison, decision, n, "Difference in Cliff's delta"),
    };
  }
  const { form, option } = sample.measure;
  const aspect = form === 'onset' ? 'the onset of ' : option === undefined ? '' : 'the share of ';
  const cause = `${step?.factor === CONDITION ? 'the ' : ''}${step?.factor} ("${step?.level}" against "${step?.baseline}")`;
  const wording = compareOverItems(comparison);
  const found = (): string =>
    sentences(
      wording?.dependsOnWording && 'The result depends on the wording.',
      `${within}${describeChange(comparison)} ${here} than ${there}.`,
      qualify(selection, comparison, decision),
      wording &&
        (wording.dependsOnWording || sample.measure.family !== 'builtIn') &&
        `The difference has this direction in ${wording.agreeing} of ${wording.effects.length} paraphrases.`,
    );
  return {
    ...illustrate(selection, sample, sides, decision.isFound ? sides[Number(isMore(comparison))] : undefined),
    text: decision.isFound ? found() : `${within}It is unclear whether ${cause} changed ${aspect}${name}.`,
    chart: chartSides(sample, listLevels(comparison)),
    plot: nameBlock(sample, sample.design.columns.find((column) => column.name === step?.factor)?.name),
    figures: describeFigures(comparison, decision, n),
  };
}

/** For the model that stands out most, in a measure or in one of its effects. */
export function describeModels(selection: Selection, compared: ModelComparison, decision: Decision): Wording {
  const { sample, term, each, lead, n } = compared;
  const name = nameMeasure(sample.measure);
  const [step] = term;
  if (step) {
    const sides = (2 * each.length > MOST_BARS ? [lead] : [lead, ...each.filter((row) => row !== lead)]).flatMap(
      (row) => row.sides.map((side) => ({ ...side, label: `${row.model} · ${side.label}` })),
    );
    return {
      ...illustrate(selection, sample, sides, findHighest(sample, sides)),
      text: `The effect of ${step.factor} on ${name} was different for ${lead.model} than for ${each.length > 2 ? 'the other models' : each.find((row) => row !== lead)?.model}.`,
      figures: describeFigures(lead, decision, n, "Difference in Cliff's delta"),
    };
  }
  const everyModel = each.toReversed().map(({ model }) => ({
    label: model ?? '',
    mean: averageModel(sample, model ?? ''),
    observations: sample.observations.filter((row) => row.model === model),
  }));
  // A model's own mean can contradict the test where it includes conditions that were not compared for all.
  const isBalanced =
    new Set(lead.strata.flat(2).flatMap(({ subjects }) => subjects)).size ===
      sum(sample.observations.map(({ subjects }) => subjects.length)) &&
    (lead.isPaired || lead.strata.every((own) => new Set(own.flat().map(({ model }) => model)).size === each.length));
  const sides = isBalanced && each.length <= MOST_BARS ? everyModel : lead.sides;
  const found = (): string =>
    sentences(
      `${describeChange(lead)} for ${lead.model} than for ${lead.sides[0]?.label}.`,
      qualify(selection, lead, decision),
    );
  return {
    ...illustrate(selection, sample, sides, decision.isFound ? lead.sides[Number(isMore(lead))] : undefined),
    text: decision.isFound ? found() : `It is unclear whether ${name} differed between the models.`,
    figures: describeFigures(lead, decision, n),
  };
}
