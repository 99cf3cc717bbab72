// Turns ratings into measures: the evaluators' mean on a scale, or whether most of them chose a class or an option.

import { type Group, groupBy, listGroups } from '../../../stats/collections.js';
import { isPresent } from '../../../stats/summary.js';
import { decided, findConsensus, type Panel } from '../ratings/panel.js';
import type { RatedRubric, Readings } from '../ratings/rated.js';
import { getRun } from '../ratings/stretches.js';
import type { ReportSession } from '../selection/selection.js';
import type { Facet } from './facets.js';
import { listAspects } from './facets.js';
import { describeRated, type JudgedSeries, judgedSeries } from './judged-series.js';
import { findCommonJudges } from './judges.js';
import type { Measure } from './measure.js';

/** `panels` may start at several cycles. The measure's own figure is over those that start at `start`. */
function facetMeasures(
  panels: Group<Panel>,
  start: number,
  facet: Facet,
  subjects: readonly ReportSession[],
): Measure[] {
  /** Each session's outcome by the cycle at which a stretch starts, and then by its cut-off. */
  const outcomes = new Map(subjects.map((subject) => [subject, new Map<number, Map<number, number | null>>()]));
  let hasOwnJudges = false;
  for (const alike of listGroups(panels, ({ from, cycle }) => [from, cycle])) {
    const judges = findCommonJudges(alike, facet, subjects);
    hasOwnJudges ||= judges.hasOwnJudges;
    for (const panel of alike) {
      for (const subject of panel.subjects) {
        const outcome = decided(findConsensus(facet, judges.getScores(panel, subject) ?? []));
        const own = outcomes.get(subject);
        own?.set(panel.from, (own.get(panel.from) ?? new Map()).set(panel.cycle, outcome));
      }
    }
  }

  const [{ rubric, range, part }] = panels;
  const since = start > 1 ? ` from cycle ${start}` : '';
  const name = `${panels[0].name}${since}`;
  const countCoveredCycles = (subject: ReportSession): number =>
    Math.max(0, ...(outcomes.get(subject)?.get(start)?.keys() ?? []));
  const label = `${panels[0].name} ${rubric.items.length > 0 && !part?.isItem ? 'score' : 'rating'}${since}`;
  return listAspects([facet]).map(({ option, read }) => ({
    key: option === undefined ? name : `${name}: ${option}`,
    label: option === undefined ? label : `${name}: ${option}`,
    noun: `the ${label}`,
    ...describeRated(panels[0], option, subjects),
    form: option === undefined && !part && start === 1 ? 'whole' : 'part',
    kind: facet.classes ? 'binary' : 'level',
    range: facet.classes ? [0, 1] : range,
    hasOwnJudges,
    window: start > 1 ? { from: start, to: null } : undefined,
    countCoveredCycles,
    getValue(subject, { from, to } = { from: start, to: countCoveredCycles(subject) }) {
      // Asked for a whole session, a measure that starts later gives its own stretch of it.
      const outcome = outcomes
        .get(subject)
        ?.get(from === 1 ? start : from)
        ?.get(to);
      return isPresent(outcome) ? read(outcome) : null;
    },
  }));
}

const byKindOfEvaluator = (panels: readonly Panel[]): Group<Panel>[] =>
  listGroups(panels, ({ hasScriptedEvaluators }) => hasScriptedEvaluators);

/** One list for each cycle at which ratings start, and each kind of evaluator. */
export function wholeMeasures(
  { fromStart, spans }: Readings,
  subjects: readonly ReportSession[],
): { panel: Panel; measures: Measure[] }[] {
  return byKindOfEvaluator([...fromStart, ...spans].flat()).flatMap((panels) =>
    [...groupBy(panels, ({ from }) => from)].map(([start, own]) => ({
      panel: own[0],
      measures: own[0].facets.flatMap((facet) => facetMeasures(start === 1 ? panels : own, start, facet, subjects)),
    })),
  );
}

/** The finest series has the rubric's own name, unless a rating of whole sessions has that. */
export function seriesMeasures(
  { fromStart, series }: Readings,
  subjects: readonly ReportSession[],
): { panel: Panel; measures: JudgedSeries[] }[] {
  return byKindOfEvaluator(series.flat()).flatMap((panels) => {
    const inOrder = panels.toSorted((a, b) => Number(a.window) - Number(b.window) || a.from - b.from);
    const hasWhole = fromStart.flat().some(({ name }) => name === panels[0].name);
    return listGroups(inOrder, getRun).map((windows, index) => {
      const [panel] = windows;
      const every = panel.window === 1 ? 'cycle' : `${panel.window} cycles`;
      const full = `${panel.name} by ${every}${panel.from > 1 ? ` from cycle ${panel.from}` : ''}`;
      const names = { mean: index === 0 && !hasWhole ? panel.name : full, onset: index === 0 ? panel.name : full };
      return { panel, measures: panel.facets.flatMap((facet) => judgedSeries(windows, facet, subjects, names)) };
    });
  });
}

/** For comparing `subjects` with each other. */
export function ratedMeasures(rated: readonly RatedRubric[], subjects: readonly ReportSession[]): Measure[] {
  const measuresIn = (readings: Readings): Measure[] => [
    ...wholeMeasures(readings, subjects).flatMap(({ measures }) => measures),
    ...seriesMeasures(readings, subjects).flatMap(({ measures }) =>
      measures.flatMap(({ quantity, onset }) => [quantity, onset]),
    ),
  ];
  const scored = rated.filter(({ rubric }) => !rubric.aboutModels);
  return [...scored.flatMap(measuresIn), ...scored.flatMap(({ parts }) => parts.flatMap(measuresIn))];
}
