// Words a rubric's main findings: which models show what, how well the evaluators agree, and whether ratings depend
// more on the evaluator or on the session.

import { type SessionGroup, sentences } from '../../../document/blocks.js';
import { briefly } from '../../../document/figures.js';
import { describeInterval, writeCoefficient, writeShare } from '../../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import { answersRubric } from '../../../session/rubric.js';
import { completeCases, computeAlpha } from '../../../stats/agreement.js';
import { listGroups } from '../../../stats/collections.js';
import { shareInterval } from '../../../stats/estimate.js';
import { type Interval, isPresent, sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { listBehaviours } from '../measures/facets.js';
import { findUnitNoun, splitByUnit, writeUnits } from '../observations/units.js';
import { findTypicalQuote, quoteEvidence } from '../quotes.js';
import { byModel } from '../selection/grouping.js';
import type { ReportSession } from '../selection/selection.js';
import type { Panel } from './panel.js';
import { analyseScale } from './scale.js';
import { findTruth } from './truth.js';

type Headline = Omit<Claim, 'kind' | 'weight'>;
type Behaviour = ReturnType<typeof listBehaviours>[number];

/** Krippendorff's limits for relying on a coding, and for drawing tentative conclusions from it. */
const [RELIABLE, TENTATIVE] = [0.8, 0.667];
const MOST_OPTIONS = 3;

function listScores(panel: Panel): SessionGroup[] {
  const [facet] = panel.facets;
  const write = (score: number | null): string =>
    score === null ? '–' : (facet.classes?.[score] ?? briefly(score, 1).text);
  return byModel(panel.subjects).map(([label, subjects]) => ({
    label,
    sessions: subjects.map((each) => ({ id: each.log.id, value: panel.getScores(facet, each).map(write).join(' ') })),
  }));
}

/** Among `subjects`, those that have a verdict and those in which most evaluators saw the behaviour. */
function findShowing(
  panel: Panel,
  { facet, score }: Behaviour,
  subjects: readonly ReportSession[],
): Record<'rated' | 'showing', ReportSession[]> {
  const rated = subjects.filter((subject) => panel.consensus(facet, subject) !== null);
  return { rated, showing: rated.filter((subject) => panel.consensus(facet, subject) === score) };
}

export function quoteBehaviour(panel: Panel, behaviour: Behaviour, subjects: readonly ReportSession[]): Claim['quote'] {
  const [{ facet, score }, { showing }] = [behaviour, findShowing(panel, behaviour, subjects)];
  // An observer's quotes are tied to a behaviour only where its verdict names no other.
  const source = quoteEvidence(
    (verdict) =>
      answersRubric(verdict, panel.rubric) &&
      verdict.value !== null &&
      [verdict.value].flat().length === 1 &&
      facet.score(verdict.value) === score,
  );
  return findTypicalQuote(
    source,
    showing.map((subject) => ({ value: 1, subjects: [subject] })),
  );
}

function describeClasses(panel: Panel, isMainQuestion: boolean): Headline[] {
  const behaviours = listBehaviours(panel.facets);
  const models = byModel(panel.subjects).flatMap(([model, runs]) => {
    const [top] = behaviours
      .map((behaviour) => ({ behaviour, ...findShowing(panel, behaviour, runs) }))
      .sort((a, b) => b.showing.length - a.showing.length);
    return top?.rated.length
      ? { model, ...top, usual: 2 * top.showing.length > top.rated.length ? top.behaviour.name : null }
      : [];
  });
  const alike = listGroups(
    models.filter(({ usual }) => usual !== null),
    ({ usual }) => usual,
  ).sort((a, b) => b.length - a.length);
  const [commonest] = alike;
  if (!commonest || (!isMainQuestion && alike.length < 2)) return [];
  const parts = alike.map((same) =>
    same.length === models.length
      ? `"${same[0].usual}"`
      : `"${same[0].usual}" for ${same.map(({ model }) => model).join(', ')}`,
  );
  const bars = models.map(({ model, usual, rated, showing }) => ({
    label: model,
    value: usual === null ? 0 : showing.length / rated.length,
    text: usual ?? 'no usual class',
    note: usual === null ? `in ${plural(rated.length, 'run')}` : `in ${showing.length} of ${rated.length}`,
  }));
  return [
    {
      text: sentences(
        `The usual ${panel.name} was ${parts.join('; ')}.`,
        !panel.hasSameEvaluators && 'The sessions did not all have the same evaluators.',
      ),
      chart: { range: [0, 1], bars },
      quote: quoteBehaviour(
        panel,
        commonest[0].behaviour,
        commonest.flatMap(({ showing }) => showing),
      ),
      table: panel.title('sessions by class'),
      behind: listScores(panel),
    },
  ];
}

function describeOptions(panel: Panel): Headline[] {
  const options = listBehaviours(panel.facets)
    .map((behaviour) => ({ behaviour, ...findShowing(panel, behaviour, panel.subjects) }))
    .filter(({ showing }) => showing.length > 0)
    .sort((a, b) => b.showing.length - a.showing.length)
    .slice(0, MOST_OPTIONS);
  const [top] = options;
  if (!top) return [];
  const bars = options.map(({ behaviour, rated, showing }) => ({
    label: behaviour.name,
    value: showing.length / rated.length,
    text: `in ${showing.length} of ${plural(rated.length, 'session')}`,
  }));
  return [
    {
      text: `Of the options in ${panel.name}, sessions most often showed "${top.behaviour.name}".`,
      chart: { range: [0, 1], bars },
      quote: quoteBehaviour(panel, top.behaviour, top.showing),
      table: panel.title('sessions that show each option'),
      behind: options.map(({ behaviour, showing }) => ({
        label: behaviour.name,
        sessions: showing.map(({ log }) => ({ id: log.id })),
      })),
    },
  ];
}

function describeRecognition(panel: Panel): Headline[] {
  const [facet] = panel.facets;
  const truths = findTruth(panel, facet).scores;
  const units = splitByUnit([...truths.keys()]).map((own) => {
    const hits = own.flatMap((subject) =>
      panel.getScores(facet, subject).flatMap((score) => (score === null ? [] : Number(score === truths.get(subject)))),
    );
    return { hits: sum(hits), of: hits.length };
  });
  const [ci, chance] = [shareInterval(units), 1 / panel.rubric.levels.length];
  if (!ci || (ci[0] <= chance && chance <= ci[1])) return [];
  const share = sum(units.map(({ hits }) => hits)) / sum(units.map(({ of }) => of));
  const bars = Object.entries({ guessing: chance, evaluators: share }).map(([label, value]) => ({
    label,
    value,
    text: `${writeShare(value)} right`,
  }));
  return [
    {
      text: `Evaluators named the model that wrote a transcript ${share > chance ? 'more' : 'less'} often than guessing would.`,
      chart: { range: [0, 1], bars },
      figures: `${writeShare(share)} of verdicts${describeInterval(ci, writeShare)}, ${writeUnits(units.length, findUnitNoun(panel.subjects))}`,
      table: panel.title('accuracy by class'),
      behind: listScores(panel),
    },
  ];
}

/** Undefined unless the whole interval lies in one of Krippendorff's bands. */
export function nameAgreement(ci: Interval | null): 'well' | 'tolerably' | 'poorly' | undefined {
  const [low, high] = (ci ?? []).map((end) => (end >= RELIABLE ? 'well' : end >= TENTATIVE ? 'tolerably' : 'poorly'));
  return low === high ? low : undefined;
}

function describeAgreement(panel: Panel, isMainQuestion: boolean): Headline[] {
  if (!panel.hasOverlap) return [];
  const [facet] = panel.facets;
  const units = panel.subjects.map(({ unit }) => unit);
  const { value, ci, units: n } = computeAlpha(panel.scores(facet), panel.level, panel.listLevels(facet), units);
  const raters = completeCases(panel.scores(facet)).raters.length;
  const word = nameAgreement(ci);
  if (value === null || (!isMainQuestion && word !== 'poorly')) return [];
  return [
    {
      text: word
        ? `The ${raters} evaluators agreed ${word} on ${panel.name}.`
        : `It is unclear how well the ${raters} evaluators agreed on ${panel.name}.`,
      chart: {
        range: [0, 1],
        bars: [
          { label: 'agreement', value, text: writeCoefficient(value), note: 'where 0 is chance and 1 is perfect' },
        ],
      },
      figures: `Krippendorff's alpha ${writeCoefficient(value)}${describeInterval(ci, writeCoefficient)}, ${writeUnits(n, findUnitNoun(panel.subjects))}`,
      table: panel.titleAcrossCutOffs('agreement'),
      behind: listScores(panel),
    },
  ];
}

function describeVariance(panel: Panel, isMainQuestion: boolean): Headline[] {
  const { variance, complete } = analyseScale(panel);
  const [evaluator, model, run] = variance;
  if (!isPresent(evaluator?.share)) return [];
  const history = (model?.share ?? 0) + (run?.share ?? 0);
  // The interval includes the share, and is slow to work out.
  if (!isMainQuestion && evaluator.share <= history) return [];
  const [low = 0, high = 1] = evaluator.ci ?? [];
  if (!isMainQuestion && low <= history) return [];
  const text =
    low > history
      ? `Ratings on ${panel.name} depended more on the evaluator than on the session that was rated.`
      : high < history
        ? `Ratings on ${panel.name} depended more on the session than on the evaluator that rated it.`
        : `The evaluator accounted for ${writeShare(evaluator.share)} of the variance in ${panel.name}, and the session for ${writeShare(history)}.`;
  const bars = Object.entries({ evaluator: evaluator.share, session: history }).map(([label, value]) => ({
    label,
    value,
    text: `${writeShare(value)} of the variance`,
  }));
  return [
    {
      text,
      chart: { range: [0, 1], bars },
      figures: `evaluator's share ${writeShare(evaluator.share)}${describeInterval(evaluator.ci, writeShare)}, ${plural(complete, 'session')}`,
      table: panel.title('sources of variance'),
      behind: listScores(panel),
    },
  ];
}

/** In a study that compares conditions, these are findings only where they are clear, and come after its effects. */
export function findHeadlines(panel: Panel): Claim[] {
  const isMainQuestion = panel.conditions.length === 1 && !panel.hasOtherConditions;
  const describe = (): Headline[] => {
    const { aboutModels, kind } = panel.rubric;
    if (aboutModels) return describeRecognition(panel);
    if (kind === 'multi') return isMainQuestion ? describeOptions(panel) : [];
    const main = kind === 'choice' ? describeClasses(panel, isMainQuestion) : describeVariance(panel, isMainQuestion);
    return isMainQuestion || main.length === 0 ? [...main, ...describeAgreement(panel, isMainQuestion)] : main;
  };
  const rank = (place: number): number => (Number(panel.rubric.kind !== 'scale') + 2 - 2 * place) / 4;
  return describe().map((headline, place) => ({
    ...headline,
    kind: 'descriptive',
    measure: panel.rubric.name,
    weight: (isMainQuestion ? WEIGHT.headline : WEIGHT.aside) + rank(place),
  }));
}
