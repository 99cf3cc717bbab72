// Lists the sessions that a primary test lost, and checks whether its result holds in the worst case for those.
import { findPlannedModel, ROLE } from '../../../session/group.js';
import { findItem } from '../../../session/stimulus.js';
import { groupBy } from '../../../stats/collections.js';
import { type Losses, type StratumWithLosses, survivesLosses, survivesLostPairs } from '../../../stats/lost-units.js';
import { sum } from '../../../stats/summary.js';
import type { Study } from '../../../store/study.js';
import { listPlannedSessions } from '../../../study/planning/dealing.js';
import { pickSides } from '../comparisons/arrangement.js';
import { type Comparison, nameStrata } from '../comparisons/effects.js';
import { readLevels } from '../observations/design.js';
import { dropPartialGroups } from '../observations/mixed-groups.js';
import { getValues, joinRows, listValues, type Observation, type Place, type Sample } from '../observations/table.js';
import type { Unit } from '../selection/sampling.js';
import { CHOSEN_LOSSES, type Frozen, type Gap, PENDING } from './frozen.js';

type Position = Pick<Place, 'unit' | 'model' | 'runModel' | 'levels' | 'item'>;

/** One session. */
export interface Loss extends Position {
  gap: Gap;
}

const isAmong = (gaps: readonly Gap[], { gap }: Loss): boolean => gaps.includes(gap);
const isChosen = (loss: Loss): boolean => isAmong(CHOSEN_LOSSES, loss);

/** Gives the function that places a session whose log is gone or damaged. It needs another session of the same cell. */
function placeByName({ name: study, record }: Study, rows: readonly Place[]): (name: string) => Position | undefined {
  if (!record.bank && !record.setups.some(({ group }) => group)) {
    // The names in a cell differ only at the end.
    const nameCell = (name: string): string => name.replace(/-[^-]*$/, '');
    const cells = new Map(rows.map((row) => [nameCell(row.subject.log.name), row]));
    return (name) => {
      const row = cells.get(nameCell(name));
      return row && { ...row, unit: { id: `${study}/${name}`, noun: 'session' } };
    };
  }
  const planned = new Map(listPlannedSessions(record).map((place) => [place.name, place]));
  const cells = new Map(
    rows.map((row) => {
      const { header } = row.subject.log.session;
      return [JSON.stringify([findPlannedModel(header), header.model.id, header.condition, header.group?.role]), row];
    }),
  );
  const units = new Map(rows.map(({ unit }) => [unit.id, unit]));
  return (name) => {
    const { setup, stimulus, groupId } = planned.get(name) ?? {};
    const row =
      setup && cells.get(JSON.stringify([findPlannedModel(setup), setup.model.id, setup.condition, setup.group?.role]));
    if (!row) return undefined;
    const item = findItem({ ...setup, stimulus });
    const id = `${study}/${row.unit.noun === 'stimulus' ? item?.id : groupId}`;
    const unit = units.get(id) ?? { id, noun: row.unit.noun };
    units.set(id, unit);
    return { ...row, unit, item };
  };
}

export function listLosses(
  study: Study,
  { gaps, names }: Frozen,
  sample: Sample,
): { losses: Loss[]; unplaced: number } {
  const rows = [...sample.observations, ...sample.missing];
  const measured = new Set(listValues(sample.observations).map(({ subject }) => subject));
  const losses = rows.flatMap((row) =>
    row.subjects.flatMap((subject): Loss | [] =>
      measured.has(subject) ? [] : { ...row, gap: gaps.get(subject) ?? 'no value' },
    ),
  );
  const present = new Set(study.sessions.map(({ name }) => name));
  const absent = names.filter((name) => !present.has(name));
  if (absent.length === 0) return { losses, unplaced: 0 };
  const unmeasured = study.record.setups.some(({ group }) => group?.measured === false)
    ? new Set(
        listPlannedSessions(study.record).flatMap(({ name, setup }) => (setup.group?.measured === false ? name : [])),
      )
    : undefined;
  const removed = absent.filter((name) => !unmeasured?.has(name)).map(placeByName(study, rows));
  return {
    losses: [...losses, ...removed.flatMap((place): Loss | [] => (place ? { ...place, gap: 'removed' } : []))],
    unplaced: removed.filter((place) => !place).length,
  };
}

/** One side's lost units. A unit that is still among `rows` is lost by the share of its sessions that are. */
function countOthers(losses: readonly Loss[], rows: readonly Observation[]): number {
  const kept = groupBy(rows, ({ unit }) => unit);
  const shares = [...groupBy(losses, ({ unit }) => unit)].map(
    ([unit, { length }]) => length / (length + listValues(kept.get(unit) ?? []).length),
  );
  return sum(shares);
}

function holdsInPairs(comparison: Comparison, lost: [Loss[], Loss[]], correction: number): boolean {
  const chosen = new Set(lost.flat().flatMap((loss) => (isChosen(loss) ? loss.unit : [])));
  const isKept = ({ unit }: Position): boolean => !chosen.has(unit);
  const strata = comparison.strata.map((sides) => sides.map((rows) => rows.filter(isKept)));
  const [a = 0, b = 0] = lost.map((own, side) =>
    countOthers(
      own.filter(isKept),
      strata.flatMap((sides) => sides[side] ?? []),
    ),
  );
  const pairs = pickSides({ strata: strata.filter(([rows]) => rows?.length) });
  const losses = { chosen: chosen.size, other: Math.round(Math.abs(a - b)) };
  return pairs.length > 0 && survivesLostPairs(pairs, losses, comparison.delta ?? 0, correction);
}

/** If the researcher ended one of a unit's sessions, the whole unit counts as lost, since the choice affects them all. */
export function weighLosses(
  comparison: Comparison,
  all: readonly Loss[],
  pHolm: number | null,
): { losses: [Loss[], Loss[]]; survivesLosses: boolean } {
  const { sample, term, model, delta, p, isPaired } = comparison;
  const [[step], { design }] = [term, sample];
  const readLevel = readLevels(design, step?.factor);
  const findSide = (place: Position): number =>
    step ? [step.baseline, step.level].indexOf(readLevel(place) ?? '') : Number(place.model === model);
  const lost = all.filter((loss) => findSide(loss) >= 0 && !isAmong(PENDING, loss));
  const losses: [Loss[], Loss[]] = [lost.filter((loss) => findSide(loss) === 0), lost.filter(findSide)];
  const correction = p && pHolm ? pHolm / p : 1;
  if (lost.length === 0) return { losses, survivesLosses: true };
  if (isPaired) return { losses, survivesLosses: holdsInPairs(comparison, losses, correction) };

  // Stimuli are compared in one stratum, by their means over all cells.
  const isBank = design.unitNoun === 'stimulus';
  const nameLevels = nameStrata(design, step ? [step.factor, ROLE] : []);
  const nameStratum = (place: Position): string => (isBank ? '' : `${step && place.runModel}\0${nameLevels(place)}`);
  const chosen = new Set<Unit>(lost.filter(isChosen).map(({ unit }) => unit));
  const tested = new Set(comparison.strata.flat(2).map(nameStratum));
  const whole = step ? dropPartialGroups(sample.observations, nameStrata(design, [ROLE])) : sample.observations;
  const rows = (isBank ? comparison.strata.flat(2) : whole).filter(({ unit }) => !chosen.has(unit));
  const [observed, lostIn] = [groupBy(rows, nameStratum), groupBy(lost, nameStratum)];
  // A stratum that lost a whole side is no longer in the test, and is put back with the rest.
  const strata = [...new Set([...tested, ...lostIn.keys()])].flatMap((name): StratumWithLosses | [] => {
    const [a = [], b = []] = [0, 1].map((side) =>
      joinRows(observed.get(name)?.filter((row) => findSide(row) === side) ?? []),
    );
    const countLosses = (side: number, kept: readonly Observation[]): Losses => {
      const own = lostIn.get(name)?.filter((loss) => findSide(loss) === side) ?? [];
      const others = own.filter(({ unit }) => !chosen.has(unit));
      return { chosen: new Set(own.filter(isChosen).map(({ unit }) => unit)).size, other: countOthers(others, kept) };
    };
    if (!tested.has(name) && a.length * b.length > 0) return [];
    const values = { a: getValues({ observations: a }), b: getValues({ observations: b }) };
    return { ...values, lost: { a: countLosses(0, a), b: countLosses(1, b) } };
  });
  return { losses, survivesLosses: survivesLosses(strata, delta ?? 0, correction) };
}
