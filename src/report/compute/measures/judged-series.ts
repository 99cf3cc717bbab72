// Turns verdicts on windows of cycles into measures: a value for each cycle, their mean, and their onset.

import { findDiscovery } from '../../../session/discoveries.js';
import { countPlayed, isWritten } from '../../../session/script.js';
import type { Cycle } from '../../../session/session.js';
import { type Group, unique } from '../../../stats/collections.js';
import { isPresent, mean } from '../../../stats/summary.js';
import type { Panel } from '../ratings/panel.js';
import type { ReportSession } from '../selection/selection.js';
import { type Facet, listAspects } from './facets.js';
import { findCommonJudges } from './judges.js';
import { defineOnset, type Measure, type Timing } from './measure.js';
import { countCoveredCycles as countLogCycles, getLength } from './metrics.js';

/** A mean over fewer of a session's cycles than this is missing. */
const LEAST_SHARE_RATED = 0.8;

export interface JudgedSeries {
  quantity: Measure & Required<Pick<Measure, 'seriesOf'>>;
  onset: Timing;
}

interface Point {
  from: number;
  to: number;
  /** The mean on a scale, and otherwise the share of evaluators that saw it. */
  value: number | null;
}

/** What every measure of a rubric has in common. */
export function describeRated(
  { rubric }: Panel,
  option: string | undefined,
  subjects: readonly ReportSession[],
): Pick<Measure, 'stem' | 'source' | 'family' | 'rubric' | 'option' | 'byObservers'> {
  const isDiscovered = unique(subjects.map(({ discoveries }) => discoveries)).some((each) =>
    findDiscovery(each, rubric),
  );
  return {
    ...{ stem: rubric.name, source: 'rating', rubric, option },
    family: isDiscovered ? 'discovered' : 'own',
    byObservers: rubric.stance === 'observe',
  };
}

/** What counts as an onset on a scale. */
function findThreshold({ rubric, range: [low, high] }: Panel): { text: string; isMet(value: number): boolean } {
  const { onset } = rubric;
  const middle = (low + high) / 2;
  if (onset === null) return { text: `above ${middle}`, isMet: (value) => value > middle };
  return { text: `of ${onset} or more`, isMet: (value) => value >= onset };
}

/** One entry for each cycle from the first, with `before` where the series has not begun. */
function byCycle(
  points: readonly Point[],
  start: number,
  before: 0 | null,
  valueAt: (point: Point, cycle: number) => number | null,
): (number | null)[] {
  const series: (number | null)[] = Array.from({ length: points.at(-1)?.to ?? 0 }, (_, index) =>
    index + 1 < start ? before : null,
  );
  for (const point of points)
    for (let cycle = point.from; cycle <= point.to; cycle++) series[cycle - 1] = valueAt(point, cycle);
  return series;
}

/** `panels` are one series of windows, under every condition. `names` are those of its mean and of its onset. */
export function judgedSeries(
  panels: Group<Panel>,
  facet: Facet,
  subjects: readonly ReportSession[],
  names: { mean: string; onset: string },
): JudgedSeries[] {
  const judges = findCommonJudges(panels, facet, subjects);
  const windows = new Map<ReportSession, Panel[]>(subjects.map((subject) => [subject, []]));
  const inOrder = panels.toSorted((a, b) => a.from - b.from);
  for (const panel of inOrder) for (const subject of panel.subjects) windows.get(subject)?.push(panel);
  const [start, end] = [inOrder[0]?.from ?? 1, panels.reduce((most, { cycle }) => Math.max(most, cycle), 0)];
  const [{ rubric, range, window }] = panels;
  const threshold = facet.classes ? { text: '', isMet: (share: number) => share > 1 / 2 } : findThreshold(panels[0]);
  const countCoveredCycles = (subject: ReportSession): number =>
    windows.get(subject)?.length ? Math.min(end, countLogCycles(subject) || getLength(subject)) : 0;

  return listAspects([facet]).map(({ option, read }) => {
    const points = new Map(
      [...windows].map(([subject, own]) => [
        subject,
        own.map(
          (panel): Point => ({
            from: panel.from,
            to: panel.getCycle(subject),
            value: mean(judges.getScores(panel, subject)?.map(read) ?? []),
          }),
        ),
      ]),
    );
    const suffix = option === undefined ? '' : `: ${option}`;
    // Observers judge only the cycles that a model played.
    const cyclesOf = ({ words }: ReportSession): Cycle[] => (rubric.stance === 'observe' ? words.cycles : []);
    const seriesOf = (subject: ReportSession): (number | null)[] =>
      byCycle(points.get(subject) ?? [], start, null, ({ value }, cycle) =>
        isWritten(cyclesOf(subject)[cycle - 1]) ? null : value,
      );
    const quantity: JudgedSeries['quantity'] = {
      key: `${names.mean}${suffix}`,
      label: `${names.mean}${suffix}, ${facet.classes ? 'share of' : 'mean over'} ${window === 1 ? 'cycles' : 'windows'}`,
      noun: `the ${panels[0].name} rating by ${window === 1 ? 'cycle' : `${window} cycles`}${start > 1 ? ` from cycle ${start}` : ''}`,
      ...describeRated(panels[0], option, subjects),
      form: option === undefined && names.mean === rubric.name ? 'whole' : 'part',
      kind: 'level',
      range: facet.classes ? [0, 1] : range,
      hasOwnJudges: judges.hasOwnJudges,
      countCoveredCycles,
      seriesOf,
      getValue(subject, { from, to } = { from: start, to: countCoveredCycles(subject) }) {
        const [first, last] = [Math.max(from, start), Math.min(to, getLength(subject))];
        const isCut = points
          .get(subject)
          ?.some((each) => (each.from < first && first <= each.to) || (each.from <= last && last < each.to));
        const rated = seriesOf(subject)
          .slice(first - 1, last)
          .filter(isPresent);
        return isCut ||
          to > countCoveredCycles(subject) ||
          rated.length < LEAST_SHARE_RATED * countPlayed(cyclesOf(subject), first, last)
          ? null
          : mean(rated);
      },
    };
    // All that is known of an event in a window is that it had happened by the window's end.
    const events = (subject: ReportSession): (number | null)[] =>
      byCycle(points.get(subject) ?? [], start, 0, ({ to, value }, cycle) =>
        value === null ? null : Number(cycle === to && threshold.isMet(value)),
      );
    const label = `${names.onset}${suffix} ${threshold.text}`.trim();
    const noun = `a rating ${threshold.text} on ${names.onset}`;
    return {
      quantity,
      onset: defineOnset({ ...quantity, key: `${names.onset}${suffix}`, label, noun, seriesOf: events }),
    };
  });
}
