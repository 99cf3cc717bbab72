// A table with a cursor, a short summary above it, and the highlighted row's details below it.
import type { ReactNode } from 'react';
import { getText, type Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import { markdownRows } from '../paint/markdown.js';
import type { Column } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { Canvas } from '../widgets/canvas.js';
import { Table } from '../widgets/list.js';
import { Divider, Panel } from '../widgets/panel.js';
import { Line } from '../widgets/text.js';
import { useListCursor } from '../widgets/use-scrolling.js';

export interface ResultRow {
  cells: Span[];
  details?: string;
  commands: Omit<Handlers<'resultTable'>, 'back'>;
}

interface ResultTableProps {
  title: string;
  /** A line each. */
  summary: Span[];
  headings: string[];
  rows: ResultRow[];
  back(): void;
}

/** The header, the hints, a notice, the borders, the headings and one row of details. */
const OTHER_ROWS = 8;

export function ResultTable({ title, summary, headings, rows, back }: ResultTableProps): ReactNode {
  const { dialog, screen } = useLab();
  const list = useListCursor('scrolling', rows);
  const { cursor, current } = list;
  useKeys('resultTable', { ...current?.commands, back });

  // A dialog may need half of the screen.
  const room = Math.floor(screen.output.rows / (dialog ? 2 : 1)) - OTHER_ROWS - summary.length;
  const detailHeight = !dialog && rows.some(({ details }) => details) ? Math.floor(room / 3) : 0;
  const widest = Math.floor(screen.output.columns / 4);
  const columns = headings.map(
    (heading, index): Column<ResultRow> => ({ heading, widest, cell: ({ cells }) => [cells[index] ?? ''] }),
  );
  const height = Math.max(1, room - detailHeight);
  return (
    <Panel
      title={title}
      look="plain"
      footer={[[rows.length > height ? `${cursor + 1}/${rows.length}` : '', theme.faint]]}
    >
      {summary.map((line) => (
        <Line key={getText(line)} spans={[line]} />
      ))}
      {rows.length > 0 && <Table {...list} columns={columns} height={height} />}
      {detailHeight > 0 && <Divider />}
      <Canvas paint={(width) => ({ rows: markdownRows(current?.details ?? '', width) })} />
    </Panel>
  );
}
