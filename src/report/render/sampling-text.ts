// Writes the sentences in Methods about stimulus banks and groups, and about how their units were compared.
import { sentences } from '../../document/blocks.js';
import { joinList } from '../../document/finding-text.js';
import type { Group } from '../../session/group.js';
import { readColumn } from '../../session/stimulus.js';
import { groupBy, listGroups, unique } from '../../stats/collections.js';
import { tally } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import type { Comparison } from '../compute/comparisons/effects.js';
import { haveUnequalGroups } from '../compute/comparisons/unequal-groups.js';
import { findColumns } from '../compute/observations/columns.js';
import { findUnitNoun, splitByUnit, writeUnits } from '../compute/observations/units.js';
import type { ReportSession } from '../compute/selection/selection.js';

const TALKS: Record<Group['talk'], string> = {
  aloud: "heard each other's closing text",
  mail: 'could write to each other by mail',
  none: 'did not hear each other',
};

/** How many runs there are of each model, condition and stimulus. */
export function countRuns(
  subjects: readonly ReportSession[],
  nameCondition: (subject: ReportSession) => string,
): number[] {
  const nameCell = (subject: ReportSession): string =>
    `${subject.runModel}\0${nameCondition(subject)}\0${subject.unit.noun === 'stimulus' && subject.unit.id}`;
  return [...groupBy(subjects, nameCell).values()].map((own) => new Set(own.map(({ run }) => run)).size);
}

export function describeBank(subjects: readonly ReportSession[]): string {
  if (findUnitNoun(subjects) !== 'stimulus') return '';
  const stimuli = splitByUnit(subjects).flatMap(([first]) => first?.log.session.header.stimulus ?? []);
  const columns = findColumns(subjects).map(({ name, levels }) => {
    const counts = tally(stimuli.map((stimulus) => readColumn(stimulus, name)));
    const countLevel = (level: string): string =>
      `${counts.get(level)} ${/^\p{L}/u.test(level) ? '' : 'with '}${level}`;
    return `${name} (${levels.map(countLevel).join(', ')})`;
  });
  const differing = columns.length > 0 ? `, which differed in ${joinList(columns)}` : '';
  return `Every model and condition was given the same bank of ${writeUnits(stimuli.length, 'stimulus')}${differing}.`;
}

function describeGroup({ group, members, runModel }: ReportSession): string {
  if (!group) return '';
  const headers = members.map(({ session }) => session.header);
  const traits = headers.flatMap(({ group: own, model }) => {
    const said = [
      model.id !== runModel && `was played by ${model.id}`,
      own && own.role !== 'member' && `had settings of its own (role "${own.role}")`,
      own?.talk !== 'none' &&
        own &&
        own.hears.length < own.members.length - 1 &&
        `heard ${own.hears.length > 0 ? `only ${joinList(own.hears)}` : 'nobody'}`,
      own?.measured === false && 'was not measured',
    ].flatMap((each) => each || []);
    return said.length > 0 ? `${own?.name} ${joinList(said)}.` : [];
  });
  const order = group.order === 'turns' ? 'took turns' : 'ran each cycle at the same time';
  const did = [order, TALKS[group.talk], ...(group.shared ? ['shared one workspace'] : [])];
  return sentences(`a run was a group of ${plural(group.members.length, 'agent')}, which ${joinList(did)}.`, ...traits);
}

export function describeGroups(subjects: readonly ReportSession[]): string {
  const members = subjects.filter(({ run }) => run.noun === 'group');
  const cells = listGroups(members, ({ runModel, condition }) => [runModel, condition]).map(([first]) => first);
  const kinds = [...groupBy(cells, describeGroup)];
  const isUniform = kinds.length === 1 && members.length === subjects.length;
  const nameCells = (own: readonly ReportSession[]): string =>
    (['condition', 'runModel'] as const)
      .map((key) => [own, subjects].map((some) => unique(some.map((subject) => subject[key]))))
      .flatMap(([named = [], all = []]) => (named.length < all.length ? joinList(named) : []))
      .join(', with ');
  return sentences(
    ...kinds.map(([text, own]) =>
      isUniform || !nameCells(own) ? text.replace(/^a/, 'A') : `Under ${nameCells(own)}, ${text}`,
    ),
  );
}

export function describeUnitValues(subjects: readonly ReportSession[], comparisons: readonly Comparison[]): string {
  const isBank = findUnitNoun(subjects) === 'stimulus';
  const hasGroups = subjects.some(({ group }) => group);
  const paired = comparisons.find(({ isPaired }) => isPaired);
  return sentences(
    hasGroups &&
      `The value of a ${subjects.find(({ group }) => group)?.run.noun} was the mean over its measured members.`,
    comparisons.some(({ isPaired, term, strata }) => !isPaired && term.length < 2 && haveUnequalGroups(strata)) &&
      "Where groups differed in size, Welch's test on their members' mean ranks also had to be significant.",
    isBank && 'A stimulus was averaged over its runs first.',
    isBank &&
      findColumns(subjects).length > 0 &&
      'For a column of the bank, each stimulus had one value, its mean over the models and conditions.',
    paired &&
      `Where each ${paired.sample.design.unitNoun} was on both sides of a comparison, it gave one difference, and the differences were tested by a paired permutation test, both of ranks and of values (capped at five times their median size), of which the larger p was used.`,
  );
}
