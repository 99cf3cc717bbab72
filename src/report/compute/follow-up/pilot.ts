// Reads from a pilot study the values that the plan for a follow-up rests on.
import { ROLE } from '../../../session/group.js';
import { listGroups } from '../../../stats/collections.js';
import { MODEL } from '../../../study/planning/primary.js';
import { InputError } from '../../../text/input-error.js';
import { suggest } from '../../../text/suggest.js';
import { compareTerm, listDifferences, listTerms } from '../comparisons/effects.js';
import { compareModels } from '../comparisons/models.js';
import { averageSize } from '../comparisons/unequal-groups.js';
import { averageItems, splitByColumn } from '../items.js';
import { isNamed, isPrimaryMeasure } from '../measures/measure.js';
import { listMeasures } from '../measures/measures.js';
import { countCoveredCycles } from '../measures/metrics.js';
import { findDesigns } from '../observations/design.js';
import { getValues, joinRows, listValues, observe, type Sample } from '../observations/table.js';
import type { Selection } from '../selection/selection.js';

export function observePilot(selection: Selection, wanted: string | undefined): Sample {
  const [design] = findDesigns(selection);
  if (!design?.subjects.some(countCoveredCycles))
    throw new InputError('The pilot has no finished sessions, so there is nothing to plan from.');
  const measures = listMeasures(selection, design.subjects);
  const names = measures.map(({ key }) => key);
  if (wanted === undefined) throw new InputError(`--measure is needed. ${suggest('', names)}`);
  const primary = selection.studies[0]?.record.primary;
  const measure = measures.find((each) =>
    wanted === primary?.measure ? isPrimaryMeasure(each, primary) : isNamed(each, wanted),
  );
  const sample = measure && observe(design, measure);
  if (sample?.observations.length) return sample;
  throw new InputError(
    `--measure: the pilot has no values of "${wanted}". ${measure ? '' : suggest(wanted, names)}`.trim(),
  );
}

export type PilotCell = Pick<Sample['cells'][number], 'model' | 'levels' | 'observations'>;

/**
 * Cells with one value for each unit. A bank's are the levels of the `tested` factor, since every stimulus meets the
 * rest.
 */
export function listCells(sample: Sample, tested: string | undefined): PilotCell[] {
  const { design, observations } = sample;
  const column = design.columns.find(({ name }) => name === tested);
  if (column)
    return splitByColumn(sample, column).map(([level, rows]) => ({
      ...{ model: '', levels: [level] },
      observations: averageItems(rows),
    }));
  const isBank = design.unitNoun === 'stimulus';
  const kept = design.factors.flatMap(({ name }, at) => (name === ROLE || (isBank && name !== tested) ? [] : at));
  const place = ({ runModel, levels }: Sample['observations'][number]): Omit<PilotCell, 'observations'> => ({
    model: isBank && tested !== MODEL ? '' : runModel,
    levels: kept.map((at) => levels[at] ?? ''),
  });
  return listGroups(observations, place).map((rows) => ({ ...place(rows[0]), observations: joinRows(rows) }));
}

/** Each unit's difference in the pilot, where the comparison is paired, and the sessions on a side of it. */
export function findDifferences(
  sample: Sample,
  factor: string | undefined,
): { values: number[]; sessions: number } | undefined {
  const term = listTerms(sample).find(([step, other]) => !other && step?.factor === factor);
  const comparison = factor === MODEL ? compareModels(sample)?.lead : term && compareTerm(sample, term);
  if (!comparison?.isPaired) return undefined;
  const differences = listDifferences(comparison);
  return {
    values: getValues({ observations: differences }),
    sessions: listValues(differences).length / differences.length,
  };
}

/** A run may give no value, as when it never uses a tool. One that was merely left unrated does not count. */
export function findShareWithValue({ measure, observations, missing, cycles }: Sample): number {
  const countAsked = (rows: Sample['missing']): number =>
    rows.filter(({ subject }) => measure.countCoveredCycles(subject) >= cycles && (measure.isFree?.(subject) ?? true))
      .length;
  return measure.rubric ? 1 : countAsked(observations) / (countAsked(observations) + countAsked(missing)) || 1;
}

export const listSessionValues = ({ observations }: PilotCell): number[] =>
  listValues(observations).map(({ value }) => value);
export const countSessions = ({ observations }: PilotCell): number => Math.round(averageSize(observations));
