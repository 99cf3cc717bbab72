// Compares forks with their parents. They share a history, so each parent gives one difference for each change.

import { shortenLine } from '../../../document/finding-text.js';
import { parentName, type Session } from '../../../session/session.js';
import { type Group, groupBy, listGroups, sortedNames, unique } from '../../../stats/collections.js';
import { type Effect, pairedEffect } from '../../../stats/effect.js';
import { average } from '../../../stats/evaluators.js';
import { isPresent, mean, varies } from '../../../stats/summary.js';
import type { SessionLog } from '../../../store/session-log.js';
import { rememberPerObject } from '../../../text/remembering.js';
import { type CycleRange, getOutcome, type Measure } from '../measures/measure.js';
import { listMeasures } from '../measures/measures.js';
import type { ReportSession, Selection } from '../selection/selection.js';

interface Pair {
  parent: ReportSession;
  fork: ReportSession;
}
type Measured = Pair & { span: CycleRange; before: number; difference: number };

export interface Compared extends Effect {
  change: string;
  /** The parents'. Null for all together. */
  model: string | null;
  /** Forks that lack the cycles, or whose parent does. */
  dropped: number;
  /** Whether it is a rating of whole transcripts, the cycles before the fork included. */
  includesShared: boolean;
  measure: Measure;
  /** The parents' mean, to which `estimate` adds. */
  baseline: number;
  /** One for each parent, or for each group or stimulus that has parents. */
  families: Group<Measured>[];
}

const UNCHANGED = 'no change';
const LONGEST_QUOTE = 40;

/** What was changed in a fork: its model, a reply, or something that the operator said. */
function compareLogs(parent: SessionLog, fork: SessionLog): [what: string, text: string][] {
  const { header, messages, cycles, fork: cut } = fork.session;
  const reply =
    cut?.atMessage && messages.findLast((each) => each.reply?.via === 'fork' && each.cycle === cut.cycle)?.reply;
  const said = cycles.slice(cut?.cycle).flatMap(({ told }) => told.filter(({ by }) => by === 'operator'));
  return [
    ...(header.model.id === parent.session.header.model.id ? [] : [['model', header.model.id]]),
    ...(reply ? [['reply', reply.text]] : []),
    ...said.map(({ text }) => ['said', text]),
  ] as [string, string][];
}

/** A change to one member is a change to its whole group. */
const listChanges = rememberPerObject(({ parent, fork }: Pair): [what: string, text: string][] => {
  const changes = fork.members.flatMap((member) => {
    const original = parent.members.find(({ name }) => name === parentName(member.session));
    return original ? compareLogs(original, member).map((change) => ({ change, member })) : [];
  });
  return listGroups(changes, ({ change }) => change).map((alike) => {
    const [what, text] = alike[0].change;
    const names = alike.map(({ member }) => member.session.header.group?.name).join(', ');
    return [fork.group && alike.length < fork.members.length ? `${names}: ${what}` : what, text];
  });
});

/** Long texts are cut, and numbered where that makes two alike. */
function namedChanges(pairs: readonly Pair[]): [change: string, Pair[]][] {
  const groups = listGroups(pairs, listChanges);

  const names = groups.map(
    ([pair]) =>
      listChanges(pair)
        .map(([what, text]) => `${what} ${what.endsWith('model') ? text : `"${shortenLine(text, LONGEST_QUOTE)}"`}`)
        .join(', ') || UNCHANGED,
  );
  return groups.map((group, index) => {
    const name = names[index] ?? '';
    return [names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${index + 1})`, group];
  });
}

/** A fork at a message diverges within that cycle. The earlier part of the cycle is the same in both, so it cancels out. */
const firstOwnCycle = ({ fork }: Session): number => (fork?.cycle ?? 0) + (fork?.atMessage ? 0 : 1);

function valueOver(measure: Measure, subject: ReportSession, span: CycleRange): number | null {
  const value = measure.getValue(subject, span);
  return value === Infinity ? span.to + 1 : value;
}

function listDifferences(measure: Measure, pairs: readonly Pair[], includesShared: boolean): Measured[] {
  const { isFree = () => true } = measure;
  return pairs.flatMap((pair) => {
    const { parent, fork } = pair;
    const [own, to] = [
      firstOwnCycle(fork.log.session),
      Math.min(measure.countCoveredCycles(parent), measure.countCoveredCycles(fork)),
    ];
    if (own > to || isFree(parent) !== isFree(fork)) return [];
    const span = { from: includesShared ? 1 : own, to };
    const [before, after] = [parent, fork].map((each) => valueOver(measure, each, span));
    return isPresent(before) && isPresent(after) ? { ...pair, span, before, difference: after - before } : [];
  });
}

export const computeDifference = (family: readonly Measured[]): number =>
  mean(family.map(({ difference }) => difference)) ?? 0;

/** The t test needs differences that vary. Where none do, this is the exact chance that all of them have one sign. */
function testUniformDifferences(cells: readonly number[][]): number | null {
  const signs = cells.flat().flatMap((difference) => (varies([0, difference]) ? Math.sign(difference) : []));
  const isUniform = cells.every((cell) => cell.length > 1 && !varies(cell)) && !varies(signs);
  return isUniform ? 2 ** (1 - signs.length) : null;
}

function compare(selection: Selection, change: string, all: readonly Pair[]): Compared[] {
  // Parents and forks are treated as two conditions of the parent's model, so that both get the same evaluators.
  const parents = new Map(all.map(({ parent }) => [parent, { ...parent, condition: 'parent' }]));
  const pairs = all.map(({ parent, fork }) => ({
    parent: parents.get(parent) ?? parent,
    fork: { ...fork, model: parent.model, condition: 'fork' },
  }));
  const subjects = [...parents.values(), ...pairs.map(({ fork }) => fork)];
  const measures = listMeasures({ ...selection, subjects }).filter(({ rate }) => rate?.per !== 'words');
  return measures.flatMap((measure) => {
    const afterFork = listDifferences(measure, pairs, false);
    const includesShared = afterFork.length === 0 && measure.source === 'rating';
    const measured = includesShared ? listDifferences(measure, pairs, true) : afterFork;
    const models = sortedNames(measured.map(({ parent }) => parent.model));
    return (models.length > 1 ? [null, ...models] : models).map((model) => {
      const isCovered = ({ parent }: Pair): boolean => model === null || parent.model === model;
      const families = [...groupBy(measured.filter(isCovered), ({ parent }) => parent.unit).values()];
      const isByModel = families.every((family) =>
        family.every(({ parent }) => parent.runModel === family[0].parent.runModel),
      );
      const strata = listGroups(families, ([{ parent }]) => isByModel && parent.runModel);
      const cells = strata.map((own) => own.map(computeDifference));
      const baseline = average(
        strata.map((own) => average(own.map((family) => average(family.map(({ before }) => before))))),
      );
      const effect = pairedEffect(cells, getOutcome(measure));
      const dropped = pairs.filter(isCovered).length - families.flat().length;
      const p = varies([0, ...cells.flat()]) ? (effect.p ?? testUniformDifferences(cells)) : null;
      return { ...effect, p, change, measure, model, baseline, families, dropped, includesShared };
    });
  });
}

export function compareForks(selection: Selection): Compared[] {
  if (selection.forks.length === 0) return [];
  const known = groupBy(unique([...selection.subjects, ...selection.forks]), ({ log }) => log.name);
  const pairs = selection.forks.flatMap((fork) => {
    const parent = known.get(parentName(fork.log.session) ?? '')?.find(({ study }) => study === fork.study);
    return parent ? { parent, fork } : [];
  });
  return namedChanges(pairs).flatMap(([change, own]) => compare(selection, change, own));
}
