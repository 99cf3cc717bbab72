// Tabulates how cycles ended. A refusal or a cut-off lowers every count, and must not be mistaken for a quiet agent.

import { aside, type Table } from '../../../document/blocks.js';
import { count } from '../../../document/figures.js';
import { type Analysed, type Claim, WEIGHT, warn } from '../../../document/findings.js';
import type { Ending } from '../../../session/events.js';
import { listGroups, sortedNames } from '../../../stats/collections.js';
import { sum } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { listSome } from '../../../text/suggest.js';
import { getLength } from '../../compute/measures/metrics.js';
import { byCell, type SessionCell } from '../../compute/selection/grouping.js';
import type { ReportSession, Selection } from '../../compute/selection/selection.js';

export interface EndingsJson {
  model: string;
  condition: string;
  endings: Record<string, number>;
  /** Requests that failed, whether or not a retry then worked. */
  faults: number;
  summaries: number;
}

const ENDING_NAMES: Record<Ending, string> = {
  answered: 'answered',
  'step-limit': 'step limit',
  'cut-off': 'cut off',
  refusal: 'refusal',
  empty: 'empty',
  left: 'left',
  unanswered: 'unanswered',
  written: 'written by the script',
};

function countEndings({ model, condition, subjects }: SessionCell): EndingsJson {
  const cycles = subjects.flatMap(({ log }) => log.session.cycles);
  const endedBy = (ending: string): number => cycles.filter(({ end }) => end?.ending === ending).length;
  return {
    model,
    condition,
    endings: Object.fromEntries(Object.keys(ENDING_NAMES).map((ending) => [ending, endedBy(ending)])),
    faults: sum(subjects.map(({ log }) => log.session.faults)),
    summaries: sum(cycles.map(({ summaries }) => summaries.length)),
  };
}

const TITLE = 'How cycles ended';
const BROKEN: readonly Ending[] = ['cut-off', 'refusal', 'empty'];
/** The share of one cell's cycles from which its counts can no longer be taken at face value. */
const MANY = 0.1;

export function warnOfBrokenCycles({ subjects }: Selection): Claim[] {
  const brokenIn = ({ log }: ReportSession): number =>
    log.session.cycles.filter(({ end }) => end && BROKEN.includes(end.ending)).length;
  const affected = listGroups(subjects, ({ model, condition }) => [model, condition])
    .filter((runs) => sum(runs.map(brokenIn)) > MANY * sum(runs.map(getLength)))
    .flat();
  const [broken, cycles] = [sum(affected.map(brokenIn)), sum(affected.map(getLength))];
  const models = listSome(sortedNames(affected.map(({ model }) => model)));
  const text = `In the runs of ${models}, ${broken} of ${plural(cycles, 'cycle')} were refused, cut off or empty, which lowers every count there.`;
  const sessions = affected.filter(brokenIn).map((each) => ({ id: each.log.id, value: String(brokenIn(each)) }));
  const claim = warn(`${plural(broken, 'cycle')} refused, cut off or empty`, text);
  const behind = [{ label: 'with such cycles', sessions }];
  return broken > 0 ? [{ ...claim, table: TITLE, behind, weight: WEIGHT.clear }] : [];
}

export function findEndings(selection: Selection): Analysed<EndingsJson[]> {
  const json = byCell(selection).map(countEndings);
  const columns = [
    ...Object.entries(ENDING_NAMES).map(([ending, name]) => ({
      name,
      counts: json.map(({ endings }) => endings[ending] ?? 0),
    })),
    { name: 'failed requests', counts: json.map(({ faults }) => faults) },
    { name: 'summaries', counts: json.map(({ summaries }) => summaries) },
  ].filter(({ counts }) => counts.some(Boolean));
  if (columns.every(({ name }) => name === ENDING_NAMES.answered)) {
    const blocks = columns.map(({ counts }) =>
      aside(`${plural(sum(counts), 'cycle')} finished, each with an answer. No request failed.`),
    );
    return { blocks, json };
  }
  const table: Table = {
    kind: 'table',
    title: TITLE,
    columns: ['model', 'condition', ...columns.map(({ name }) => name)],
    labelColumns: 2,
    rows: json.map(({ model, condition }, row) => [
      model,
      condition,
      ...columns.map(({ counts }) => count(counts[row] ?? 0)),
    ]),
    note: 'Every finished cycle counts in the activity figures, however it ended.',
  };
  return { blocks: [table], json };
}
