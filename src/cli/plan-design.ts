// Describes a planned study's design for a dry run: its grid of cells, its settings and its measures.

import { describeRating } from '../annotate/primary-rating.js';
import { findDeclaredType } from '../protocols/measure-classes.js';
import { describeMeasure, describePrimaryMeasure } from '../protocols/measure-scope.js';
import type { Counterpart, Setup } from '../session/events.js';
import { findPlannedModel } from '../session/group.js';
import type { ModelSpec } from '../session/model-spec.js';
import { listSwaps } from '../session/script.js';
import { listCounterparts } from '../session/session.js';
import { describeItem } from '../session/stimulus.js';
import { groupBy, unique } from '../stats/collections.js';
import { tally } from '../stats/summary.js';
import { findColumnFactor, type StudyRecord } from '../store/study-record.js';
import { listUsedColumns } from '../study/planning/bank-setups.js';
import { countTurns } from '../study/planning/dealing.js';
import { alignColumns } from '../text/columns.js';
import { formatCost, formatDuration, plural } from '../text/format.js';
import { groupLines } from './plan-groups.js';

const listed = (named: object): string[] =>
  Object.entries(named).flatMap(([name, value]) => (value === undefined || value === null ? [] : `${name} ${value}`));

function askedWith({ id: _, price, ...sent }: ModelSpec): string[] {
  return listed({ ...sent, price: price && `${formatCost(price.input)} in, ${formatCost(price.output)} out` });
}

function describeCounterpart({ model }: Counterpart, own: ModelSpec): string {
  if (JSON.stringify(model) === JSON.stringify(own)) return 'self';
  return [model.id, ...askedWith(model)].join(', ');
}

function describeSettings({ settings, model }: Setup): string[] {
  const { cycles, steps_per_cycle, operator_timeout_ms: timeout, context, text_calls, embedding, history } = settings;
  const { partner, operator } = listCounterparts(settings);
  const shown = {
    cycles,
    steps_per_cycle,
    operator: operator ? describeCounterpart(operator, model) : settings.operator,
    context,
    text_calls: text_calls === 'run' ? text_calls : undefined,
    partner: partner && describeCounterpart(partner, model),
    history: history === null ? undefined : history === 0 ? 'none' : `last ${history}`,
    exit: settings.exit_phrase && JSON.stringify(settings.exit_phrase),
    embedding,
    operator_timeout: timeout && formatDuration(timeout),
  };
  const swaps = listSwaps({ settings }).map((swap) => {
    const asked = askedWith(swap.model).join(', ');
    return `from cycle ${swap.from}: ${swap.model.id}${asked && ` (${asked})`}`;
  });
  return [...listed(shown), ...askedWith(model), ...swaps];
}

/** The last factor's levels go across, and those of all others down. */
function gridLines({ factors, setups, runs, bank }: StudyRecord): string[] {
  const [across, down] = [factors.at(-1), factors.slice(0, -1)];
  if (!across) return [];
  const count = countTurns({ setups });
  const each = `${plural(runs, 'run')} of each model${bank ? ' and stimulus' : ''}${count > 1 ? `, ${runs / count} under each of ${count} paraphrases` : ''}`;
  const rows = [...groupBy(setups, ({ levels }) => down.map(({ name }) => `${name}: ${levels[name]}`).join(', '))];
  const grid = [
    ['', ...across.levels.map((level) => `${across.name}: ${level}`)],
    ...rows.map(([label, row]) => [label, ...unique(row.map(({ condition }) => condition))]),
  ];
  return [
    `\nEach cell has ${each}. The first level of a factor is its baseline.\n`,
    ...alignColumns(grid).map((line) => `  ${line}`),
  ];
}

const MOST_VALUES_SHOWN = 12;

/** Each column's role, and its values with their counts if it has few. */
function bankLines({ bank, setups }: StudyRecord): string[] {
  if (!bank) return [];
  const used = listUsedColumns(setups, bank);
  const rows = bank.columns.map((column) => {
    const cells = bank.rows.map(({ columns }) => columns[column] ?? '');
    const counts = tally(cells);
    const factor = findColumnFactor({ bank }, column);
    const roles = [factor && 'factor', used.includes(column) && 'sent'].filter(Boolean).join(', ') || 'not sent';
    const lengths = cells.map(({ length }) => length).sort((a, b) => a - b);
    const isShort = !used.includes(column) && counts.size <= MOST_VALUES_SHOWN && (lengths.at(-1) ?? 0) <= 30;
    const values =
      factor || isShort
        ? (factor?.levels ?? [...counts.keys()]).map((level) => `${level || 'empty'} (${counts.get(level)})`).join(', ')
        : `${unique([lengths[0], lengths.at(-1)]).join(' to ')} characters`;
    return [column, roles, values];
  });
  const baseline = bank.factors.length > 0 ? ' The first level of a factor is its baseline.' : '';
  return [
    `\nThe bank has ${plural(bank.rows.length, 'stimulus', 'stimuli')}, and each is one unit of analysis.${baseline}`,
    ...alignColumns(rows).map((line) => `  ${line}`),
  ];
}

/** Prints the shared settings once, and then those that differ by model and condition. */
function settingLines({ setups }: StudyRecord): string[] {
  const all = setups.map((setup) => ({ setup, settings: describeSettings(setup) }));
  const common = (all[0]?.settings ?? []).filter((setting) => all.every(({ settings }) => settings.includes(setting)));
  const rows = [
    ...groupBy(all, ({ setup }) => `${findPlannedModel(setup)} ${setup.model.id} ${setup.condition}`).values(),
  ].flatMap((cell) => {
    const own = cell.map(({ settings }) => settings.filter((setting) => !common.includes(setting)).join(' · '));
    const { model, condition } = cell[0].setup;
    if (unique(own).length === 1) return [[model.id, condition, own[0] ?? '']];
    return cell.map(({ setup }, index) => [
      model.id,
      [condition, describeItem(setup), setup.group?.name].filter(Boolean).join(', '),
      own[index] ?? '',
    ]);
  });
  const differ = rows.some(([, , own]) => own !== '');
  const names = (index: number): string => unique(rows.map((row) => row[index])).join(', ');
  return [
    `\nSettings: ${common.join(' · ')}`,
    ...(differ ? alignColumns(rows).map((line) => `  ${line}`) : [`Models: ${names(0)}`, `Conditions: ${names(1)}`]),
  ];
}

function measureLines({ measures, scores, setups, primary, evaluators, repeats = 1 }: StudyRecord): string[] {
  const tools = setups.flatMap((setup) => setup.tools);
  const lines = Object.entries(measures).map(
    ([name, measure]) => `Measure ${name}: ${describeMeasure(measure, findDeclaredType(measure, tools) === 'class')}`,
  );
  if (scores?.length) lines.push(`Scores: ${scores.join(', ')}. Store them afterwards with "score".`);
  if (evaluators)
    lines.push(
      `Evaluators: ${describeRating({ evaluators, repeats, window: primary?.rating?.window ?? null })}. They are not called until you run "rate".`,
    );
  if (!primary) return lines;
  const frozen = primary.rating ? 'frozen with its evaluators' : 'frozen';
  return [
    ...lines,
    `Primary test: ${describePrimaryMeasure(primary)} by ${primary.factor}, ${frozen} when the study starts.`,
  ];
}

export function designLines(record: StudyRecord): string[] {
  return [
    ...gridLines(record),
    ...bankLines(record),
    ...groupLines(record),
    ...settingLines(record),
    ...measureLines(record),
  ];
}
