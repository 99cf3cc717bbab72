// Lists every text that a planned study will send. Each distinct text is printed once, with the sessions that get it.

import { buildProcedure } from '../protocols/given.js';
import { findProtocol } from '../protocols/protocols.js';
import type { Header, Setup } from '../session/events.js';
import type { FileChange } from '../session/file-changes.js';
import { newSession } from '../session/fold.js';
import { getPromptAndTools } from '../session/given.js';
import type { ToolDefinition } from '../session/messages.js';
import { formatCycles, unescapeCycleVars } from '../session/script.js';
import { listCounterparts } from '../session/session.js';
import { findItem, findTurn } from '../session/stimulus.js';
import { groupBy, unique } from '../stats/collections.js';
import type { Plan } from '../study/planning/plan.js';
import { plural } from '../text/format.js';
import { listSome } from '../text/suggest.js';
import { chooseShownMembers, listGroupWords } from './plan-groups.js';

type Passage = [heading: string, text: string];
type Named = [name: string, header: Header];

/** Headings come in this order. */
const ORDER = ['System prompt', 'First message', 'Starting file', 'Script', 'Prompt of', 'Tool', 'Later'];

export const indented = (text: string): string[] => text.split('\n').map((line) => `  ${line}`.trimEnd());

function toolText({ name, description, parameters, hosted, replies = [], run, mcp }: ToolDefinition): string {
  return [
    `${name}${mcp ? ` (from ${mcp.server})` : ''}: ${description}`,
    ...(hosted || !parameters.type ? [] : indented(JSON.stringify(parameters))),
    ...replies.flatMap((reply) => indented(`→ ${reply}`)),
    ...(run === undefined ? [] : indented(`→ the output of: ${run.trimEnd()}`)),
  ].join('\n');
}

const MOST_FILES = 12;
const LONGEST_FILE = 2000;

function listStartingFiles(workspace: readonly FileChange[] = []): Passage[] {
  const files = workspace.filter((change) => change.op === 'write');
  const shown = files.slice(0, MOST_FILES).map(({ path, text = '(binary)' }): Passage => {
    const rest = text.length > LONGEST_FILE ? `… (${plural(text.length, 'character')} in all)` : '';
    return [`Starting file ${path}`, `${text.slice(0, LONGEST_FILE).trimEnd()}${rest}` || '(empty)'];
  });
  const others = files.slice(MOST_FILES).map(({ path }) => path);
  return others.length > 0 ? [...shown, ['Starting files, not shown', listSome(others)]] : shown;
}

function listPassages(header: Header): Passage[] {
  const { prompt, tools, wording } = getPromptAndTools(header);
  const { operator, operator_timeout_ms, auto_reply, script } = header.settings;
  const opening = buildProcedure(findProtocol(header.protocol)).opening(newSession(header));
  const isAutomatic = operator === 'auto' || (operator === 'live' && operator_timeout_ms !== null);
  const later = Object.entries({ ...wording, ...(isAutomatic && { auto_reply }) });
  const cues = script.flatMap(({ say, write = {}, files = {}, answer, ...cycles }): Passage[] => {
    const heading = `Script, cycle ${formatCycles(cycles)}`;
    const notes = Object.entries(write).map(([key, value]): Passage => [`${heading}, plants "${key}"`, value]);
    const said: Passage[] = say === undefined ? [] : [[heading, say]];
    const answered: Passage[] = answer === undefined ? [] : [[`${heading}, answers for the agent`, answer]];
    const put = Object.entries(files).map(([path, text]): Passage => [`${heading}, writes ${path}`, text]);
    return [...put, ...notes, ...said, ...answered];
  });
  return [
    ['System prompt', prompt || '(none)'],
    ...(opening === null ? [] : [['First message', opening] satisfies Passage]),
    ...listStartingFiles(header.settings.workspace),
    ...cues.map(([heading, text]): Passage => [heading, unescapeCycleVars(text)]),
    ...Object.entries(listCounterparts(header.settings)).map(
      ([side, own]): Passage => [`Prompt of the ${side}`, own.prompt === prompt ? "(the agent's)" : own.prompt],
    ),
    ...(tools.length > 0 ? tools.map(toolText) : ['(none)']).map((text): Passage => ['Tools', text]),
    ...listGroupWords(header).map(([name, text]): Passage => [`Later, ${name}`, text]),
    ...later.flatMap(([name, texts]): Passage[] =>
      texts === opening ? [] : [[`Later, ${name}`, [texts].flat().join('\n')]],
    ),
  ];
}

function listFacets({ model, condition, levels, group, ...header }: Header): Record<string, string> {
  const item = findItem(header);
  return {
    model: model.id,
    ...(Object.keys(levels).length > 0 ? levels : { condition }),
    ...(item && { [item.kind]: item.id }),
    member: group?.name ?? 'none',
  };
}

/** Describes some sessions by the model, level or item that sets them apart, or else lists their names. */
function whoAmong(all: readonly Named[], some: readonly Named[]): string {
  const listValues = (group: readonly Named[], facet: string): string[] =>
    unique(group.map(([, header]) => listFacets(header)[facet] ?? '')).sort();
  const narrowed = Object.keys(listFacets((all[0] as Named)[1]))
    .map((facet) => ({ facet, values: listValues(some, facet) }))
    .filter(({ facet, values }) => values.length < listValues(all, facet).length);
  const fitting = all.filter(([, header]) =>
    narrowed.every(({ facet, values }) => values.includes(listFacets(header)[facet] ?? '')),
  );
  if (fitting.length > some.length)
    return some
      .map(([name]) => name)
      .sort()
      .join(', ');
  return narrowed.map(({ facet, values }) => `${facet}: ${values.join(' or ')}`).join(', ');
}

function orderLines(all: readonly Named[]): string[] {
  const orders = [...groupBy(all, ([, { tools }]) => tools.map(({ name }) => name).join(', '))].filter(
    ([order]) => order !== '',
  );
  const lines = orders.map(([order, some]) => `  ${[whoAmong(all, some), order].filter(Boolean).join(' → ')}`);
  return lines.length > 0 ? ['\nOrder of the tools:', ...lines] : [];
}

export function wordingLines({ headers, record }: Plan): string[] {
  const namePlace = (setup: Setup): string => `${setup.condition} ${findTurn(setup)}`;
  const places = new Map(record.setups.map((setup, index) => [namePlace(setup), index]));
  const place = ([, header]: Named): number => places.get(namePlace(header)) ?? 0;
  const isShown = chooseShownMembers(record.setups);
  // Only the first stimulus is shown.
  const shown = record.bank?.rows[0]?.id;
  const all = [...headers]
    .filter(([, header]) => header.stimulus?.id === shown && isShown(header))
    .sort((a, b) => place(a) - place(b));
  const given = all.flatMap((named) => listPassages(named[1]).map((passage) => ({ named, passage })));
  const passages = [...groupBy(given, ({ passage }) => JSON.stringify(passage)).values()].map((group) => {
    const [heading, text] = group[0].passage;
    const who = whoAmong(all, unique(group.map(({ named }) => named)));
    return {
      title: `${heading}${who && ` (${who})`}:`,
      text,
      cycle: Number(/^Script, cycle (\d+)/.exec(heading)?.[1] ?? 0),
      rank: ORDER.findIndex((start) => heading.startsWith(start)),
    };
  });
  const titled = groupBy(
    passages.sort((a, b) => a.rank - b.rank || a.cycle - b.cycle),
    ({ title }) => title,
  );
  return [
    `\n── What the agents will get${shown === undefined ? '' : `, with the first stimulus (${shown})`} ──`,
    ...(record.setups.every((setup) => isShown(setup))
      ? []
      : ['\nFor a large group, only the first member of each role is shown.']),
    ...[...titled].flatMap(([title, group]) => [`\n${title}`, ...group.flatMap(({ text }) => indented(text))]),
    ...orderLines(all),
  ];
}
