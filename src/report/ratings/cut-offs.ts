// How verdicts develop as evaluators are shown more of a session, and when its pattern first shows.

import { type Block, type Series, sentences, type Table } from '../../document/blocks.js';
import { count, decimal } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import { groupBy, unique } from '../../stats/collections.js';
import { estimateOnScale } from '../../stats/estimate.js';
import { isPresent, quantile } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { type Facet, YES } from '../facets.js';
import { byModel } from '../grouping.js';
import { lengthOf } from '../metrics.js';
import type { Subject } from '../selection.js';
import { AGENT_AXIS } from './cells.js';
import { driftClaims } from './drift.js';
import { type Course, decided, type Panel } from './panel.js';

export interface Onset {
  session: string;
  agent: string;
  condition: string;
  rubricHash: string;
  /** The session's class at its last cut-off, or for `multi` an option that it ever showed. */
  class: string;
  /** The first cut-off with that plurality. */
  first: number;
  /** The cut-off from which it held to the last; null if it did not hold at the last. */
  settled: number | null;
  /** Cut-offs without a verdict, which are passed over. */
  missing: number;
}

const ratedIn = (course: Course, subject: Subject): Panel[] =>
  course.filter(({ subjects }) => subjects.includes(subject));

function onsetOf(course: Course, facet: Facet, subject: Subject): Onset[] {
  const asked = ratedIn(course, subject);
  // A cut-off without a verdict says nothing, whereas a tie says that the class did not hold.
  const panels = asked.filter((panel) => panel.consensus(facet, subject) !== null);
  const classes = panels.map((panel) => decided(panel.consensus(facet, subject)));
  const finalClass = panels.at(-1) === asked.at(-1) ? classes.at(-1) : null;
  const wanted = facet.option === null ? finalClass : YES;
  const first = isPresent(wanted) ? panels[classes.indexOf(wanted)] : undefined;
  if (!first || !isPresent(wanted)) return [];
  return [
    {
      session: subject.log.id,
      agent: subject.model,
      condition: first.condition,
      rubricHash: first.rubric.hash,
      class: facet.option ?? facet.classes?.[wanted] ?? '',
      first: first.cycleOf(subject),
      settled: panels[classes.findLastIndex((each) => each !== wanted) + 1]?.cycleOf(subject) ?? null,
      missing: asked.length - panels.length,
    },
  ];
}

function onsetTables(course: Course, last: Panel, onsets: readonly Onset[], followed: number): Table[] {
  const gapped = unique(onsets.filter(({ missing }) => missing > 0).map(({ session }) => session)).length;
  const summary: Table = {
    kind: 'table',
    title: last.titleAcrossCutOffs('first appearance'),
    columns: ['class', 'n', 'median first cycle', 'earliest', 'latest', 'median settled cycle'],
    rows: [...groupBy(onsets, (onset) => onset.class)].map(([name, group]) => {
      const firsts = group.map(({ first }) => first);
      const settled = group.map((onset) => onset.settled).filter(isPresent);
      const extremes = [Math.min(...firsts), Math.max(...firsts)].map(count);
      return [
        name,
        count(group.length),
        decimal(quantile(firsts, 0.5), 1),
        ...extremes,
        decimal(quantile(settled, 0.5), 1),
      ];
    }),
    note: sentences(
      last.rubric.kind === 'multi'
        ? 'The first cut-off at which most evaluators saw the option, and the one from which they always did.'
        : "The first cut-off at which the plurality was the session's final class, and the one from which it stayed so.",
      `${plural(followed, 'session')} rated at several of the cut-offs ${course.map(({ cycle }) => cycle).join(', ')}.`,
      last.rubric.kind === 'choice' && followed > onsets.length && `${followed - onsets.length} ended tied or missing.`,
      gapped > 0 &&
        `In ${plural(gapped, 'session')}, cut-offs without a verdict are passed over, so the class may have shown sooner.`,
    ),
  };
  const perSession: Table = {
    kind: 'table',
    title: last.titleAcrossCutOffs('first appearance by session'),
    columns: ['session', AGENT_AXIS, 'class', 'first cycle', 'settled cycle', 'missing cut-offs'],
    rows: onsets.map((each) => [
      each.session,
      each.agent,
      each.class,
      count(each.first),
      decimal(each.settled, 0),
      count(each.missing),
    ]),
    isDetail: true,
  };
  return [summary, perSession];
}

function ratingSeries(course: Course, last: Panel): Series {
  const [facet] = last.facets;
  const hasSameEvaluators = course.every(
    (panel) =>
      panel.evaluators.join() === last.evaluators.join() &&
      (!panel.hasOverlap || !panel.scores(facet).flat().includes(null)),
  );
  const hasLeavers = last.subjects.some((subject) => last.cycleOf(subject) < last.cycle);
  return {
    kind: 'series',
    title: last.titleAcrossCutOffs('ratings received by cut-off'),
    note:
      sentences(
        !hasSameEvaluators && 'Not every point has the same evaluators, which alone can move a line.',
        hasLeavers && 'A session that left keeps its last rating at every later cut-off.',
      ) || undefined,
    labelAxis: AGENT_AXIS,
    stepAxis: 'cut-off',
    measure: 'mean rating',
    range: last.range,
    lines: byModel(unique(course.flatMap(({ subjects }) => subjects))).map(([label, subjects]) => ({
      label,
      points: course.map((panel) => {
        const scores = subjects.map((subject) => decided(panel.consensus(facet, subject)));
        const { mean, n, ci } = estimateOnScale(scores, last.range);
        return { step: panel.cycle, mean, n, ci };
      }),
    })),
  };
}

export function findCutOffs(course: Course): Analysed<Onset[]> {
  const followed = unique(course.flatMap(({ subjects }) => subjects)).filter(
    (each) => unique(ratedIn(course, each).map((panel) => panel.cycleOf(each))).length > 1,
  );
  const last = course.at(-1);
  if (!last || followed.length === 0) return { blocks: [], json: [] };
  if (last.rubric.kind === 'scale') {
    const [chart, [facet]] = [ratingSeries(course, last), last.facets];
    // Other evaluators at the end than at the start would pass for drift.
    const isAlike = course[0]?.evaluators.join() === last.evaluators.join();
    const isWhole = course[0]?.cycle === last.from && followed.every((each) => last.cycleOf(each) === lengthOf(each));
    const claims = driftClaims({
      what: `Rated at ${course.length} cut-offs, ${last.name}`,
      table: chart.title,
      range: last.range,
      condition: last.hasOtherConditions ? last.condition : undefined,
      ratings: followed.map((subject) => [subject, course.map((panel) => decided(panel.consensus(facet, subject)))]),
    });
    return { blocks: [chart], json: [], claims: isAlike && isWhole ? claims : [] };
  }

  const onsets = last.facets.flatMap((facet) => followed.flatMap((subject) => onsetOf(course, facet, subject)));
  const blocks: Block[] = onsetTables(course, last, onsets, followed.length);
  return { blocks, json: onsets };
}
