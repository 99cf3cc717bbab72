// The stimuli section: each measure's means by the columns of the bank, and its highest and lowest stimuli. No single
// stimulus is tested.
import { type Bars, type Block, sentences, type Table } from '../../../document/blocks.js';
import { chooseDigits, count, decimal } from '../../../document/figures.js';
import { isClear, shortenLine } from '../../../document/finding-text.js';
import { type PlacedClaim, WEIGHT } from '../../../document/findings.js';
import { groupBy } from '../../../stats/collections.js';
import type { Estimate } from '../../../stats/estimate.js';
import type { Factor } from '../../../stats/factorial.js';
import { findResults } from '../../compute/comparisons/results.js';
import { averageItems, type Extremes, findExtremes, listBankSamples, splitByColumn } from '../../compute/items.js';
import { computeEstimate, isAnyPrimary } from '../../compute/measures/measure.js';
import { getValues, listValues, type Observation, type Sample } from '../../compute/observations/table.js';
import type { Selection } from '../../compute/selection/selection.js';
import { nameMeasure } from '../page/wording.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { describeAxis, estimateRows, nameBlock } from './measure-block.js';

type Mean = Pick<Estimate, 'n' | 'mean' | 'ci'>;

export interface StimuliJson extends Mean {
  measure: string;
  byColumn: (Mean & { column: string; level: string })[];
  highest: { id: string; value: number }[];
  lowest: { id: string; value: number }[];
}

/** With more bars than this, a column's chart no longer shows the conditions or models apart. */
const MOST_BARS = 16;
const LONGEST_TEXT = 70;

const nameExtremes = (sample: Sample): string => `${nameBlock(sample)} · highest and lowest stimuli`;

function chartColumn(sample: Sample, column: Factor): Bars {
  const levels = splitByColumn(sample, column);
  const axes: [name: string, label: (row: Observation) => string][] = [
    ['model · condition', (row) => [row.model, ...row.levels].join(' · ')],
    ['condition', (row) => row.levels.join(', ')],
    ['model', (row) => row.model],
  ];
  const countLabels = (label: (row: Observation) => string): number => groupBy(sample.observations, label).size;
  const [axis, label] =
    axes
      .slice(sample.models.length > 1 && sample.design.factors.length > 0 ? 0 : 1)
      .find(([, each]) => countLabels(each) > 1 && countLabels(each) * levels.length <= MOST_BARS) ?? [];
  const bars = levels.flatMap(([level, rows]) =>
    [...groupBy(rows, (row) => label?.(row))].map(([name, own]) => ({
      label: [level, name].filter(Boolean).join(' · '),
      estimate: estimateRows(sample, averageItems(own)),
    })),
  );
  const labelAxis = [column.name, axis].filter(Boolean).join(' · ');
  return { kind: 'bars', title: nameBlock(sample, column.name), labelAxis, bars, ...describeAxis(sample) };
}

/** The row's longest cell is most likely what the agent was given. */
function quoteRow({ item }: Observation): string {
  const longest = Object.values(item?.columns ?? {}).reduce((a, b) => (b.length > a.length ? b : a), '');
  return shortenLine(longest, LONGEST_TEXT);
}

function tabulateExtremes(sample: Sample): Table {
  const isTime = sample.measure.kind === 'time';
  const { highest, lowest } = findExtremes(sample);
  const ends = Object.entries(isTime ? { soonest: lowest, latest: highest } : { highest, lowest });
  const digits = chooseDigits(highest.rows.map(({ value }) => value));
  return {
    kind: 'table',
    title: nameExtremes(sample),
    columns: ['extreme', 'stimulus', isTime ? 'mean cycle' : 'mean', 'sessions', 'text'],
    labelColumns: 2,
    rows: ends.flatMap(([end, { rows }]) =>
      rows.map((row) => [
        end,
        row.item?.id ?? '',
        decimal(row.value, digits),
        count(listValues([row]).length),
        quoteRow(row),
      ]),
    ),
    note: sentences(
      ...ends.map(([end, { tied }]) => tied > 0 && `The last of the ${end} ties with ${count(tied).text} more.`),
      isTime && `An event that never happened counts as cycle ${sample.cycles + 1}.`,
      'These are not tested, and would be less extreme in a new study.',
    ),
  };
}

function describeSample(sample: Sample): StimuliJson {
  const average = (rows: readonly Observation[]): Mean => {
    const { n, mean, ci } = computeEstimate(sample.measure, getValues({ observations: averageItems(rows) }));
    return { n, mean, ci };
  };
  const list = ({ rows }: Extremes): StimuliJson['highest'] =>
    rows.map(({ item, value }) => ({ id: item?.id ?? '', value }));
  const { highest, lowest } = findExtremes(sample);
  return {
    ...{ measure: sample.measure.key, ...average(sample.observations) },
    byColumn: sample.design.columns.flatMap((column) =>
      splitByColumn(sample, column).map(([level, rows]) => ({ column: column.name, level, ...average(rows) })),
    ),
    ...{ highest: list(highest), lowest: list(lowest) },
  };
}

/** The primary test's measure and the study's other whole ones, or else the first that there is. */
function listMain(selection: Selection, samples: readonly Sample[]): Sample[] {
  const isPrimary = ({ measure }: Sample): boolean => isAnyPrimary(selection, measure);
  const own = samples.filter(
    (each) => !isPrimary(each) && each.measure.family === 'own' && each.measure.form === 'whole',
  );
  const main = [...samples.filter(isPrimary), ...own];
  return main.length > 0 ? main : samples.slice(0, 1);
}

/** For the first page. Where many stimuli tie at the top, naming three of them would mislead. */
export function describeStimuli(selection: Selection): PlacedClaim[] {
  const [sample] = listMain(selection, listBankSamples(selection));
  if (!sample) return [];
  const isTime = sample.measure.kind === 'time';
  const { rows, tied } = findExtremes(sample)[isTime ? 'lowest' : 'highest'];
  const [top] = rows;
  if (!top || tied > rows.length) return [];
  const digits = chooseDigits([top.value]);
  const named = rows.map(({ item, value }) => `${item?.id} (${decimal(value, digits).text})`).join(', ');
  const name = nameMeasure(sample.measure);
  const end = isTime ? `in which ${name} came soonest, by mean cycle,` : `with the highest means for ${name}`;
  const sessions = listValues(rows).map(({ subject }) => ({ id: subject.log.id }));
  return [
    {
      text: `The stimuli ${end} were ${named}${tied > 0 ? `, with ${tied} more tied` : ''}.`,
      ...{ kind: 'descriptive', weight: WEIGHT.aside, section: 'stimuli', table: nameExtremes(sample) },
      behind: [{ label: 'highest', sessions }],
    },
  ];
}

export function stimuliSection({ selection }: Evidence): Contribution<{ stimuli: StimuliJson[] }> {
  const samples = listBankSamples(selection);
  const main = listMain(selection, samples);
  const found = findResults(selection).effects.filter(({ pHolm }) => isClear(pHolm));
  const blocks = samples.flatMap((sample): Block[] => {
    const isFound = ({ name }: Factor): boolean =>
      found.some((row) => row.sample === sample && row.term.some(({ factor }) => factor === name));
    const [isMain, isOwn] = [main.includes(sample), sample.measure.family !== 'builtIn'];
    const charts = sample.design.columns
      .filter((column) => isMain || isOwn || isFound(column))
      .map((column) => ({ ...chartColumn(sample, column), isDetail: !isMain && !isFound(column) }));
    return [...charts, ...(isMain || isOwn ? [{ ...tabulateExtremes(sample), isDetail: !isMain }] : [])];
  });
  return section('stimuli', 'Stimuli', { blocks, json: { stimuli: samples.map(describeSample) } });
}
