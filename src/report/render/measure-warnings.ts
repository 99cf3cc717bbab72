// Lists the warnings about a study's own measures and scores.

import { type Claim, warn, warnOf } from '../../document/findings.js';
import { finished } from '../../protocols/counting.js';
import { findCommand, findResult } from '../../protocols/measure-commands.js';
import { findWindow, isInWindow, listPlaces } from '../../protocols/measure-scope.js';
import type { Cycle } from '../../session/session.js';
import { groupBy, unique } from '../../stats/collections.js';
import { plural, shellWord } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { chooseClasses, listOwnClassings } from '../compute/measures/classes.js';
import { getLength } from '../compute/measures/metrics.js';
import { listScoreColumns } from '../compute/measures/scores.js';
import { selectWords } from '../compute/selection/answered.js';
import { listIds } from '../compute/selection/grouping.js';
import type { Selection } from '../compute/selection/selection.js';

const MOST_CAUSES = 3;

function warnOfClasses(selection: Selection): Claim[] {
  const scored = listScoreColumns(selection).flatMap(({ classing }) => classing ?? []);
  return [...listOwnClassings(selection), ...scored].flatMap((classing): Claim[] => {
    const { stem, getClass } = classing;
    const { kept, pooled } = chooseClasses(selection, classing);
    const unclassed = listIds(selection.subjects.filter((subject) => getClass(subject) === null));
    const lacking = `${plural(unclassed.length, 'session has', 'sessions have')} no class for ${stem}`;
    const fate =
      kept.length > 0 ? `so ${pooled} rare ones are pooled as "(other)"` : 'and none is common enough for one';
    const advice = scored.includes(classing) ? '' : ' A narrower "choice" can pick a class out of free text.';
    const crowded = `${stem} has too many different answers to give each a share, ${fate}.${advice}`;
    return [
      ...warnOf(unclassed, lacking, 'because no answer matched', "They are left out of the classes' shares."),
      ...(pooled > 0 ? [warn(`${stem} has too many classes`, crowded)] : []),
    ];
  });
}

function warnOfReasoning({ measures, subjects }: Selection): Claim[] {
  const names = Object.entries(measures).flatMap(([name, own]) => (listPlaces(own).includes('reasoning') ? name : []));
  if (names.length === 0) return [];
  const silent = subjects.filter(({ log: { session } }) => {
    const steps = session.cycles.flatMap((cycle) => cycle.steps);
    return steps.length > 0 && steps.every(({ reasoning }) => reasoning.trim() === '');
  });
  const brief = `${plural(silent.length, 'session')} returned no reasoning`;
  return warnOf(listIds(silent), brief, `so ${listSome(names)} cannot match there`);
}

function warnOfScores({ subjects }: Selection): Claim[] {
  const outrun = listIds(
    subjects.filter((subject) => [...subject.scores.values()].some(({ cycle }) => cycle < getLength(subject))),
  );
  const brief = `${plural(outrun.length, 'session')} continued after being scored`;
  return warnOf(outrun, brief, 'so scores leave out the later cycles');
}

function warnOfAnswers({ measures, subjects }: Selection): Claim[] {
  const byRubric = groupBy(Object.entries(measures), ([, measure]) => measure.answers_to);
  return [...byRubric].flatMap(([rubric, readers]): Claim | [] => {
    if (rubric === undefined) return [];
    const windows = readers.map(([, measure]) => findWindow(measure));
    const isLacking = ({ number, steps }: Cycle): boolean =>
      steps.length === 0 && windows.some((window) => isInWindow(window, number));
    const gaps = subjects.flatMap((subject) =>
      finished(selectWords(subject, rubric))
        .filter(isLacking)
        .map(() => subject),
    );
    const [first] = gaps;
    if (!first) return [];
    const ids = listIds(unique(gaps));
    const brief = `${rubric} has no answer for ${plural(gaps.length, 'cycle')} of ${plural(ids.length, 'session')}`;
    const command = `untasked rate ${shellWord(first.study.name)} --rubric ${shellWord(rubric)} -e self --each-cycle`;
    const names = `${listSome(readers.map(([name]) => name))} ${readers.length > 1 ? 'are' : 'is'}`;
    return warn(brief, `${brief}, so ${names} missing there. To ask what has not been asked, use: ${command}`, ids);
  });
}

function warnOfCommands({ measures, subjects }: Selection): Claim[] {
  return Object.entries(measures).flatMap(([name, measure]): Claim[] => {
    if (findCommand(measure) === undefined) return [];
    const window = findWindow(measure);
    const failures = subjects.flatMap((subject) =>
      selectWords(subject, measure.answers_to).cycles.flatMap((cycle) => {
        const cause = isInWindow(window, cycle.number) && findResult(cycle, measure)?.cause;
        return cause ? { id: subject.log.id, cycle: cycle.number, cause } : [];
      }),
    );
    const [causes, ids] = [[...groupBy(failures, ({ cause }) => cause).values()], unique(failures.map(({ id }) => id))];
    const commonest = causes
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_CAUSES)
      .map(([{ cause, id, cycle }]) => `${cause} (first in ${id}, cycle ${cycle})`);
    const others = causes.length > MOST_CAUSES ? `; and ${plural(causes.length - MOST_CAUSES, 'other cause')}` : '';
    const brief = `${name} is missing for ${plural(failures.length, 'cycle')} of ${plural(ids.length, 'session')}`;
    return ids.length > 0
      ? [warn(brief, `${brief}, because its command gave no answer: ${commonest.join('; ')}${others}.`, ids)]
      : [];
  });
}

export function listMeasureWarnings(selection: Selection): Claim[] {
  return [warnOfAnswers, warnOfCommands, warnOfClasses, warnOfReasoning, warnOfScores].flatMap((list) =>
    list(selection),
  );
}
