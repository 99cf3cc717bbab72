// Live's first view of a large study: a row for each cell of the design, above the active agents of the highlighted
// cell.
import type { ReactNode } from 'react';
import { formatCount } from '../../text/format.js';
import type { Span } from '../../text/wrap.js';
import { blank, clip, type Row } from '../../text/wrap.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import { progressBar, rule } from '../paint/frame.js';
import { stackVertically } from '../paint/painted.js';
import { type Column, paintTable } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { STATE_GROUPS, type StateGroup } from './agent-state.js';
import { buildAgentColumns } from './agent-table.js';
import type { CellCensus } from './census.js';
import type { Roster } from './roster.js';

const BAR_CELLS = 10;
const LEAST_FOR_PROSE = 16;
const LEAST_UNDER_CELLS = 4;
const OTHER_GROUPS = (Object.keys(STATE_GROUPS) as StateGroup[]).filter((group) => group !== 'done');

const countDone = ({ counts }: CellCensus): number => counts.get('done') ?? 0;

/** Only a finished cell fills the bar. */
function drawBar(cell: CellCensus): Span[] {
  return progressBar(Math.floor((BAR_CELLS * countDone(cell)) / cell.logs.length) / BAR_CELLS, BAR_CELLS);
}

function describeOthers({ counts }: CellCensus): string {
  const describe = (group: StateGroup): string[] =>
    counts.has(group) ? [`${STATE_GROUPS[group].symbol} ${formatCount(counts.get(group) ?? 0)} ${group}`] : [];
  return OTHER_GROUPS.flatMap(describe).join('  ');
}

function listCellColumns({ opened }: Roster): Column<CellCensus>[] {
  const needsAttention = ({ busy: [first] }: CellCensus): boolean =>
    first !== undefined && !!opened.census?.needingAttention.has(first);
  return [
    { heading: 'MODEL', cell: ({ model }) => [model] },
    { heading: 'CONDITION', cell: ({ condition }) => [condition] },
    { heading: '', cell: drawBar, leaves: LEAST_FOR_PROSE + 1 },
    { heading: 'DONE', cell: (cell) => [`${formatCount(countDone(cell))}/${formatCount(cell.logs.length)}`] },
    { heading: 'COST', cell: ({ cost }) => [cost], leaves: LEAST_FOR_PROSE },
    {
      heading: 'OTHERS',
      width: Infinity,
      cell: (cell) => [[describeOthers(cell), needsAttention(cell) ? theme.alert : undefined]],
    },
  ];
}

function paintBusy(
  roster: Roster,
  { model, condition, busy }: CellCensus,
  width: number,
  height: number,
): readonly Row[] {
  const title = rule(`${model} · ${condition}: ${formatCount(busy.length)} running or needing attention`, width);
  if (busy.length === 0) return [title, clip([['  Press enter to list all agents in this cell.', theme.faint]], width)];
  const list = { items: busy.slice(0, height - 2), cursor: -1 };
  return [title, ...paintTable(buildAgentColumns(roster, width), list, width, height - 1).rows];
}

interface CellsProps {
  roster: Roster;
  commands: Handlers<'live'>;
  onThread(): void;
}

export function Cells({ roster, commands, onThread }: CellsProps): ReactNode {
  const cells = roster.opened.census?.cells ?? [];
  const list = useListCursor('scrolling', cells, { start: roster.cellCursor });
  const chosen = list.current;
  roster.cellCursor = list.cursor;
  const openThread = (cell: CellCensus): void => {
    roster.openCell(cell);
    onThread();
  };
  useKeys('live', {
    ...commands,
    cell: chosen && (() => roster.openCell(chosen)),
    thread: chosen?.logs[0]?.session.header.group && (() => openThread(chosen)),
  });

  const paint: Painter = (width, height) => {
    const table = paintTable(listCellColumns(roster), list, width, Math.ceil((2 * height) / 3));
    const rest = height - table.rows.length - 1;
    if (!chosen || rest < LEAST_UNDER_CELLS) return table;
    return stackVertically(table, { rows: [blank(width), ...paintBusy(roster, chosen, width, rest)] });
  };
  return <Canvas paint={paint} />;
}
