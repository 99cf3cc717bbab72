// Live's table, with one row per agent.

import { finishedCycles, isDone } from '../../session/session.js';
import { unique } from '../../stats/collections.js';
import type { SessionLog } from '../../store/session-log.js';
import { formatTokens } from '../../text/format.js';
import { rememberLatest } from '../../text/remembering.js';
import { clip, type Span } from '../../text/wrap.js';
import { progressBar, shortenName } from '../paint/frame.js';
import type { Painted } from '../paint/painted.js';
import type { Column, ItemList } from '../paint/table.js';
import { clickToChoose, fitColumns, paintTable } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { paintState } from './agent-state.js';
import { describeActivity, describeCycle, shortCost } from './doing.js';
import { contextUsed } from './flags.js';
import type { Roster } from './roster.js';

const BAR_CELLS = 5;
const WIDEST_NAME = 28;

function contextCell(roster: Roster, log: SessionLog): Span[] {
  const [used, window] = [contextUsed(log.session), roster.getWindow(log)];
  if (used === null) return [['–', theme.faint]];
  return [window ? `${Math.round((used / window) * 100)}%` : formatTokens(used)];
}

function barCell({ session }: SessionLog): Span[] {
  if (session.cycleTotal === 'unlimited') return [];
  // Rounded down, so that only a finished session fills the bar.
  return progressBar(Math.floor((BAR_CELLS * finishedCycles(session)) / session.cycleTotal) / BAR_CELLS, BAR_CELLS);
}

function newCell(steps: number): Span[] {
  return steps > 0 ? [[steps > 99 ? '99+' : `+${steps}`, theme.heading]] : [];
}

function nowCell(roster: Roster, log: SessionLog): Span[] {
  const flags = unique(roster.findFlags(log).map(({ name }) => name)).join(', ');
  const isPending = roster.opened.interjections.listPending(log).length > 0;
  return [
    [isPending ? `✎ ${isDone(log.session) ? 'never read' : 'pending'} ` : '', theme.good],
    [flags && `⚑ ${flags} · `, theme.bad],
    ...describeActivity(roster.opened, log),
  ];
}

export function buildAgentColumns(roster: Roster, width: number): Column<SessionLog>[] {
  const levels = roster.opened.study.record.factors.map(
    ({ name }): Column<SessionLog> => ({
      heading: name.toUpperCase(),
      leaves: 32,
      cell: ({ session }) => [session.header.levels[name] ?? ''],
    }),
  );
  const nameRoom = Math.min(WIDEST_NAME, Math.floor(width / 3));
  return [
    { heading: 'AGENT', cell: ({ name }) => [shortenName(name, nameRoom)] },
    ...levels,
    { heading: 'STATE', width: 15, cell: (log) => [paintState(roster.getState(log))] },
    { heading: '', leaves: 40, cell: barCell },
    { heading: 'CYCLE', leaves: 8, cell: ({ session }) => [describeCycle(session)] },
    { heading: 'NEW', leaves: 12, width: 3, cell: (log) => newCell(roster.unseen.count(log)) },
    { heading: 'CONTEXT', leaves: 32, width: 7, cell: (log) => contextCell(roster, log) },
    { heading: 'COST', leaves: 16, cell: ({ session }) => [shortCost(session)] },
    { heading: 'NOW', width: Infinity, cell: (log) => nowCell(roster, log) },
  ];
}

/** Columns are measured when the study or the list changes, and not for each frame of streaming text. */
const recallColumns = rememberLatest<Column<SessionLog>[]>();

export function paintAgentTable(roster: Roster, width: number, height: number): Painted {
  const { shown, cursor, opened } = roster;
  const list: ItemList<SessionLog> = {
    items: shown,
    cursor,
    onClick: clickToChoose(cursor, (index) => roster.choose(index)),
    isTicked: (log) => roster.ticked.has(log),
  };
  const about = [roster.describe(), shown.length >= height && `${cursor + 1}/${shown.length}`]
    .filter(Boolean)
    .join(' · ');
  const columns = recallColumns(shown, `${opened.revision} ${width} ${about}`, () =>
    fitColumns(buildAgentColumns(roster, width), list, width, height),
  );
  const table = paintTable(columns, list, width, height, [about && ` ${about} `, theme.accent]);
  if (shown.length > 0) return table;
  const absence = roster.isSelecting ? 'Loading agents…' : 'No agent matches the filter. Press esc to clear it.';
  return { rows: [...table.rows, clip([`  ${absence}`], width)] };
}
