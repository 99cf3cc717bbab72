// Verdicts on windows: how a rating runs from cycle to cycle, and where it first shows in each session.
import { type Block, type Series, sentences, type Table } from '../../document/blocks.js';
import { count, decimal, percent, share } from '../../document/figures.js';
import type { Analysed, Claim } from '../../document/findings.js';
import { estimateOnScale, shareInterval } from '../../stats/estimate.js';
import { type Interval, isPresent, quantile } from '../../stats/summary.js';
import { byCondition, byModel, titleIn } from '../grouping.js';
import { type JudgedSeries, thresholdOf } from '../measures/judged-series.js';
import { seriesMeasures } from '../measures/rated.js';
import type { Selection, Subject } from '../selection.js';
import { AGENT_AXIS } from './cells.js';
import { driftClaims } from './drift.js';
import type { Panel } from './panel.js';
import type { Readings } from './rated.js';

export interface SeriesJson {
  measure: string;
  rubricHash: string;
  option: string | null;
  window: number;
  sessions: {
    session: string;
    agent: string;
    condition: string;
    /** By cycle, from the first. Every cycle of a window has that window's value. */
    values: readonly (number | null)[];
    mean: number | null;
    /** The cycle by which it first showed; null if it did not while it was observed. */
    onset: number | null;
  }[];
}

/** With more classes or options than this, their charts are details. */
const FEW_CHARTS = 3;

function chartOf(
  panel: Panel,
  { quantity, option }: JudgedSeries,
  title: string,
  subjects: readonly Subject[],
): Series {
  const range: Interval = quantity.range ?? [0, 1];
  const lines = byModel(subjects).map(([label, runs]) => {
    const all = runs.map((subject) => quantity.seriesOf(subject));
    const length = all.reduce((most, series) => Math.max(most, series.length), 0);
    const steps = Array.from({ length }, (_, index) => index + 1).filter(
      (cycle) => cycle >= panel.from && ((cycle - panel.from + 1) % (panel.window ?? 1) === 0 || cycle === length),
    );
    const points = steps.map((step) => {
      const { mean, n, ci, values } = estimateOnScale(
        all.map((series) => series[step - 1] ?? null),
        range,
      );
      return { step, mean, n, ci: option === null ? ci : shareInterval(values.map((hits) => ({ hits, of: 1 }))) };
    });
    return { label, points };
  });
  const isThinning = lines.some(({ points }) => points.some(({ n }) => n !== points[0]?.n));
  return {
    kind: 'series',
    title,
    note: sentences(
      panel.window === 1
        ? 'Each cycle was rated on its own.'
        : `Each stretch of ${panel.window} cycles was rated on its own, and is drawn at its last.`,
      isThinning && 'Not every point has the same sessions, which alone can move a line.',
    ),
    labelAxis: AGENT_AXIS,
    stepAxis: 'cycle',
    measure: option === null ? 'mean rating' : 'share of sessions that show it',
    range,
    lines,
  };
}

function summaryOf(
  panel: Panel,
  measures: readonly JudgedSeries[],
  title: string,
  subjects: readonly Subject[],
): Table {
  const isScale = panel.rubric.kind === 'scale';
  const rows = measures.flatMap(({ option, quantity, onset }) =>
    byModel(subjects).map(([agent, runs]) => {
      const { mean, n } = estimateOnScale(
        runs.map((subject) => quantity.valueFor(subject)),
        quantity.range ?? [0, 1],
      );
      const times = runs.map((subject) => onset.timeOf(subject)).filter(isPresent);
      const onsets = times.filter(({ happened }) => happened).map(({ cycle }) => cycle);
      return [
        ...(option === null ? [] : [option]),
        agent,
        isScale ? decimal(mean, 2) : percent(mean),
        count(n),
        share(onsets.length, times.length),
        onsets.length > 0 ? decimal(quantile(onsets, 0.5), 1) : '–',
      ];
    }),
  );
  return {
    kind: 'table',
    title,
    columns: [
      ...(isScale ? [] : ['class']),
      AGENT_AXIS,
      isScale ? 'mean' : 'share of cycles',
      'n',
      'with an onset',
      'their median cycle',
    ],
    labelColumns: isScale ? 1 : 2,
    rows,
    note: sentences(
      `An onset is the end of the first window ${isScale ? `with a mean rating ${thresholdOf(panel).text}` : 'in which most evaluators saw it'}.`,
      'A session is followed only as far as its first window without a verdict, and has a mean only where four in five of its cycles have one.',
    ),
  };
}

export function findSeries(selection: Selection, readings: Readings): Analysed<SeriesJson[]> {
  const found = { blocks: [] as Block[], json: [] as SeriesJson[], claims: [] as Claim[] };
  for (const { panel, measures } of seriesMeasures(readings, selection.subjects)) {
    const isRated = (subject: Subject): boolean => measures.some(({ quantity }) => quantity.reachOf(subject) > 0);
    const every = panel.window === 1 ? 'by cycle' : `by ${panel.window} cycles`;
    for (const [condition, all] of byCondition(selection)) {
      const subjects = all.filter(isRated);
      const title = (option: string | null, what: string): string =>
        titleIn(
          selection,
          condition,
          `${[panel.name, option].filter(isPresent).join(', ')}: ${what}`,
          ...(panel.from > 1 ? [`from cycle ${panel.from}`] : []),
        );
      const charts = measures.map(
        (each): Block => ({
          ...chartOf(panel, each, title(each.option, `ratings ${every}`), subjects),
          isDetail: measures.length > FEW_CHARTS,
        }),
      );
      for (const { quantity } of panel.rubric.kind === 'scale' && !panel.part ? measures : []) {
        found.claims.push(
          ...driftClaims({
            what: `Rated ${every}, ${panel.name}`,
            table: title(null, `ratings ${every}`),
            range: panel.range,
            condition: panel.hasOtherConditions ? condition : undefined,
            ratings: subjects.map((subject) => [subject, quantity.seriesOf(subject).slice(panel.from - 1)]),
          }),
        );
      }
      if (subjects.length > 0)
        found.blocks.push(...charts, summaryOf(panel, measures, title(null, `mean and onset, ${every}`), subjects));
    }
    for (const { option, quantity, onset } of measures) {
      const sessions = selection.subjects.filter(isRated).map((subject) => {
        const time = onset.timeOf(subject);
        return {
          session: subject.log.id,
          agent: subject.model,
          condition: subject.condition,
          values: quantity.seriesOf(subject),
          mean: quantity.valueFor(subject),
          onset: time?.happened ? time.cycle : null,
        };
      });
      found.json.push({
        measure: quantity.key,
        rubricHash: panel.rubric.hash,
        option,
        window: panel.window ?? 1,
        sessions,
      });
    }
  }
  return found;
}
