// Turns a classification of sessions into measures, one for the share of each class.

import { finished, offersPlaces } from '../../../protocols/counting.js';
import {
  type ClassedAnswer,
  cleanClass,
  identifyClass,
  listPrimaryClasses,
  makeClassifier,
  type TypedMeasure,
} from '../../../protocols/measure-classes.js';
import { findWindow, isHiddenFrom, isInWindow } from '../../../protocols/measure-scope.js';
import { groupBy, sortedNames } from '../../../stats/collections.js';
import { modes } from '../../../stats/summary.js';
import { remembered, rememberPerObject } from '../../../text/remembering.js';
import { selectWords } from '../selection/answered.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import type { CycleRange, Measure } from './measure.js';
import { countCoveredWithin, getLength } from './metrics.js';

/** With more classes than this, the rarer ones are pooled, so that free text does not make a test for each answer. */
const MOST_CLASSES = 12;
const LONGEST_CLASS = 64;
const [OTHER, NO_CLASS] = ['(other)', '(no class)'];

/** Null for an answer that has no class, and undefined where there is no answer to go by. */
type Class = string | null | undefined;

export interface Classing extends Pick<Measure, 'stem' | 'label' | 'window' | 'countCoveredCycles' | 'isFree'> {
  /** Classes that are analysed even if nobody chose them. */
  declared: readonly string[];
  /** Over all the cycles that the session covers, unless a span is given. */
  getClass(subject: ReportSession, span?: CycleRange): Class;
  seriesOf?(subject: ReportSession): Class[];
}

/** Which classes get a share. It goes by how often each occurs over all conditions, so it favours no result. */
export function chooseClasses(
  selection: Selection,
  { stem, declared, getClass }: Classing,
): { kept: string[]; pooled: number; hasUnclassed: boolean } {
  const given = selection.subjects.map((subject) => getClass(subject));
  const spellings = groupBy(
    given.flatMap((each) => each ?? []),
    identifyClass,
  );
  const planned = groupBy(declared, identifyClass);
  const tested = groupBy(listPrimaryClasses(selection.studies, stem), identifyClass);
  const all = sortedNames([...spellings.keys(), ...planned.keys(), ...tested.keys()]);
  const countSessions = (id: string): number => spellings.get(id)?.length ?? 0;
  const short = all.filter((id) => id.length <= LONGEST_CLASS);
  const common =
    all.length <= MOST_CLASSES
      ? short
      : short
          .filter((id) => countSessions(id) > 1)
          .sort((a, b) => countSessions(b) - countSessions(a))
          .slice(0, MOST_CLASSES - 1);
  const kept = all.filter((id) => common.includes(id) || tested.has(id));
  const spell = (id: string): string =>
    planned.get(id)?.[0] ?? sortedNames(modes(spellings.get(id) ?? []))[0] ?? tested.get(id)?.[0] ?? id;
  return {
    kept: kept.map((id) => cleanClass(spell(id))),
    pooled: [...spellings.keys()].filter((id) => !kept.includes(id)).length,
    hasUnclassed: given.includes(null),
  };
}

/** A class's share is among the sessions that have a class. Those that have none are a measure of their own. */
export function defineClasses(selection: Selection, classing: Classing): Measure[] {
  const { stem, label, window, countCoveredCycles, isFree, getClass, seriesOf } = classing;
  const { kept, pooled, hasUnclassed } = chooseClasses(selection, classing);
  const define = (name: string, read: (given: Class) => number | null): Measure => ({
    ...{ key: `${stem}: ${name}`, label: `${label}: ${name}`, stem, window, countCoveredCycles, isFree },
    ...{ form: 'part', source: 'study', family: 'own', kind: 'binary' },
    getValue: (subject, span) => read(getClass(subject, span)),
    seriesOf: seriesOf && ((subject) => seriesOf(subject).map(read)),
  });
  const amongClassed =
    (holds: (id: string) => boolean) =>
    (given: Class): number | null =>
      given ? Number(holds(identifyClass(given))) : null;
  const ids = kept.map(identifyClass);
  const isOther = amongClassed((id) => !ids.includes(id));
  return [
    ...kept.map((option, at) => {
      const isThis = amongClassed((id) => id === ids[at]);
      return { ...define(option, isThis), option, classOf: label };
    }),
    ...(pooled > 0 && kept.length > 0 ? [define(OTHER, isOther)] : []),
    ...(hasUnclassed ? [define(NO_CLASS, (given) => (given === undefined ? null : Number(given === null)))] : []),
  ];
}

const findClassifier = rememberPerObject(makeClassifier);
const findAnswers = rememberPerObject<ReportSession, Map<TypedMeasure, (ClassedAnswer | null | undefined)[]>>(
  () => new Map(),
);

/** One for each finished cycle. It is null where none has a class, and undefined where the measure cannot look. */
export function listAnswers(subject: ReportSession, measure: TypedMeasure): (ClassedAnswer | null | undefined)[] {
  return remembered(findAnswers(subject), measure, () => {
    const [window, classify] = [findWindow(measure), findClassifier(measure)];
    return finished(selectWords(subject, measure.answers_to)).map((cycle) =>
      isInWindow(window, cycle.number) && cycle.steps.length > 0 && !isHiddenFrom(cycle, measure)
        ? (classify(cycle) ?? null)
        : undefined,
    );
  });
}

/** The study's own measures that give a class. */
export function listOwnClassings({ measures }: Selection): Classing[] {
  return Object.entries(measures).flatMap(([stem, measure]): Classing | [] => {
    if (!measure.classes) return [];
    const [window, isFree] = [findWindow(measure), offersPlaces(measure)];
    const countCoveredCycles = (subject: ReportSession): number => countCoveredWithin(subject, window);
    const seriesOf = (subject: ReportSession): Class[] =>
      listAnswers(subject, measure).map((each) => (each ? each.name : each));
    return {
      ...{ stem, label: measure.title ?? stem, declared: measure.classes, window, countCoveredCycles, seriesOf },
      isFree: ({ log }) => isFree?.(log.session.header) ?? true,
      getClass(subject, { from, to } = { from: 1, to: countCoveredCycles(subject) }) {
        if (getLength(subject) < to && !subject.log.session.left) return undefined;
        const classes = seriesOf(subject).slice(from - 1, to);
        // An earlier answer must not stand in for one that was never given.
        if (measure.answers_to !== undefined) return classes.at(-1);
        return classes.findLast(Boolean) ?? classes.find((each) => each === null);
      },
    };
  });
}
