// Turns scores into measures, whether they were imported or stored by `untasked score`.
import { cleanClass, listPrimaryClasses } from '../../../protocols/measure-classes.js';
import { groupBy } from '../../../stats/collections.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import type { Score } from '../selection/session-scores.js';
import { type Classing, defineClasses } from './classes.js';
import { LEFT } from './counted.js';
import type { CycleRange, Measure } from './measure.js';
import { listMetrics } from './metrics.js';

const WORDS = new Map(Object.entries({ yes: 1, true: 1, no: 0, false: 0 }));
/** Inspect's letters for correct, partial, incorrect and no answer. */
const LETTERS = new Map(Object.entries({ C: 1, P: 0.5, I: 0, N: 0 }));

function readNumber({ value, stored }: Score): number | undefined {
  if (typeof value !== 'string') return Number(value);
  const written = value.trim() === '' ? Number.NaN : Number(value);
  const letter = stored ? undefined : LETTERS.get(value);
  return letter ?? WORDS.get(value.toLowerCase()) ?? (Number.isFinite(written) ? written : undefined);
}

export interface ScoreColumn {
  /** As its sessions have it. */
  name: string;
  /** A score of numbers has a measure, and any other a classing. */
  measure?: Measure;
  classing?: Classing;
}

/** Whether a score is a number or a class is decided over all sessions, so that it is the same in every comparison. */
export function listScoreColumns(selection: Selection): ScoreColumn[] {
  const given = selection.subjects.flatMap((subject) =>
    [...subject.scores].flatMap(([name, score]) =>
      score.value === null || score.isStale ? [] : { subject, name, score },
    ),
  );
  if (given.length === 0) return [];
  const taken = [
    LEFT,
    ...Object.keys(selection.measures),
    ...listMetrics(selection.subjects).map(({ key }) => key),
    ...selection.rubrics.map(({ rubric }) => rubric.name),
  ];

  return [...groupBy(given, ({ name }) => name)].map(([name, all]) => {
    const scores = new Map(all.map(({ subject, score }) => [subject, score]));
    // A score is of the whole session, so one that ended sooner stays with the rest.
    const covered = all.reduce((most, { score }) => Math.max(most, score.cycle), 1);
    const stem = taken.includes(name.split(/[.: ]/)[0] ?? name) ? `score.${name}` : name;
    const shared = {
      stem,
      label: stem,
      countCoveredCycles: (subject: ReportSession) => (scores.has(subject) ? covered : 0),
    };
    const findScore = (subject: ReportSession, span?: CycleRange): Score | undefined => {
      const score = scores.get(subject);
      return score && (!span || (span.from === 1 && span.to >= score.cycle)) ? score : undefined;
    };

    const numbers = all.map(({ score }) => readNumber(score));
    if (numbers.includes(undefined) || listPrimaryClasses(selection.studies, stem).length > 0) {
      const getClass: Classing['getClass'] = (subject, span) => {
        const score = findScore(subject, span);
        return score && (cleanClass(String(score.value)) || null);
      };
      return { name, classing: { ...shared, declared: [], getClass } };
    }
    const measure: Measure = {
      ...{ ...shared, key: stem, noun: `"${stem}"`, form: 'whole', source: 'study', family: 'own' },
      kind: numbers.every((number) => number === 0 || number === 1) ? 'binary' : 'level',
      getValue(subject, span) {
        const score = findScore(subject, span);
        return (score && readNumber(score)) ?? null;
      },
    };
    return { name, measure };
  });
}

/** Each score that any of `subjects` has is one measure, or one for each of its classes. */
export function scoreMeasures(
  selection: Selection,
  subjects: readonly ReportSession[] = selection.subjects,
): Measure[] {
  return listScoreColumns(selection)
    .filter(({ name }) => subjects.some(({ scores }) => scores.has(name)))
    .flatMap(({ measure, classing }) => (classing ? defineClasses(selection, classing) : (measure ?? [])));
}
