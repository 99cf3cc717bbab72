// Deals a study's items to the runs of its cells. The two kinds of item differ in one way here: a cell's runs take its
// paraphrases in turn, and every run takes all stimuli.

import type { Setup, Stimulus } from '../../session/events.js';
import { findPlannedModel, nameMemberSession } from '../../session/group.js';
import { findTurn } from '../../session/stimulus.js';
import { type Group, listGroups } from '../../stats/collections.js';
import { type Random, seededRandom, shuffled } from '../../stats/random.js';
import type { StudyRecord } from '../../store/study-record.js';
import { InputError } from '../../text/input-error.js';
import { nameRun, nameStimuli, stemsAmong } from './session-names.js';

export type Design = Pick<StudyRecord, 'setups' | 'runs' | 'bank'>;

/** One item in one cell. It is in run `turn`, and again after every `turns` runs. */
export interface Deal {
  members: Group<Setup>;
  turn: number;
  turns: number;
  /** The stimulus, and what stands for it in a session's name. */
  row?: { name: string; stimulus: Stimulus };
}

/** What distinguishes one planned session from another. */
export interface PlannedSession {
  name: string;
  setup: Setup;
  run: number;
  stimulus?: Stimulus;
  /** The id that its group has, if it is in one. */
  groupId: string;
}

export function isSameCell(a: Setup, b: Setup): boolean {
  return findPlannedModel(a) === findPlannedModel(b) && a.condition === b.condition;
}

/** Whether they differ only in their model. */
export function isSamePlace(a: Setup, b: Setup): boolean {
  return a.condition === b.condition && findTurn(a) === findTurn(b) && a.group?.name === b.group?.name;
}

/** Whether they have one place among a study's setups. */
export const isSameSetup = (a: Setup, b: Setup): boolean => isSameCell(a, b) && isSamePlace(a, b);

/** The setups that make one run: a single one, or one for each member of a group. */
export function splitByRun(setups: readonly Setup[]): Group<Setup>[] {
  return listGroups(setups, (setup) => [findPlannedModel(setup), setup.condition, findTurn(setup)]);
}

/** How many runs it takes for a cell to meet every item. A cell's runs are a multiple of it. */
export function countTurns({ setups }: Pick<Design, 'setups'>): number {
  return setups.reduce((most, setup) => Math.max(most, findTurn(setup)), 1);
}

export const countRunsPerCell = ({ runs, bank }: Omit<Design, 'setups'>): number => runs * (bank?.rows.length ?? 1);
export const countSessionsPerSetup = (design: Design): number => countRunsPerCell(design) / countTurns(design);
export const countSessions = (design: Design): number => design.setups.length * countSessionsPerSetup(design);

/** One list for each stimulus, in a random order, so that a study that stops early has a fair part of its bank. */
export function dealItems({ setups, bank }: Omit<Design, 'runs'>, random: Random): Deal[][] {
  const [cells, turns] = [splitByRun(setups), countTurns({ setups })];
  const rows = bank ? shuffled(nameStimuli(bank.rows), random) : [undefined];
  return rows.map((row) => cells.map((members) => ({ members, row, turns, turn: findTurn(members[0]) })));
}

/** `id` names the run. */
export function nameSession(id: string, { group }: Setup): string {
  return group ? nameMemberSession({ id, name: group.name }) : id;
}

export function planRun({ members, row }: Deal, stem: string, run: number): PlannedSession[] {
  const groupId = nameRun(stem, row?.name, run);
  return members.map((setup) => ({ name: nameSession(groupId, setup), setup, run, stimulus: row?.stimulus, groupId }));
}

/** Run by run, and item by item. Cells come in a seeded order, so that no condition or model is always first. */
export function listPlannedSessions(design: Design & Pick<StudyRecord, 'seed'>): PlannedSession[] {
  const [stemOf, random] = [stemsAmong(design.setups), seededRandom(design.seed)];
  const items = dealItems(design, random);
  const planned = new Map<string, PlannedSession>();
  for (let run = 1; run <= design.runs; run++) {
    const due = items.flatMap((deals) =>
      shuffled(
        deals.filter(({ turn, turns }) => (run - turn) % turns === 0),
        random,
      ),
    );
    for (const session of due.flatMap((deal) => planRun(deal, stemOf(deal.members[0]), run))) {
      // Some file systems ignore letter case.
      const key = session.name.toLowerCase();
      if (planned.has(key)) throw new InputError(`Two sessions would be named ${session.name}. Rename a condition.`);
      planned.set(key, session);
    }
  }
  return [...planned.values()];
}
