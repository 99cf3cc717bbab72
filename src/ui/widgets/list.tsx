// Lists and tables with a cursor, drawn by Ink.
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { measureWidth } from '../../text/width.js';
import type { Paint, Span } from '../../text/wrap.js';
import { getPaint, getText } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { innerWidth } from '../paint/frame.js';
import { firstInView } from '../paint/scroller.js';
import type { Column, ItemList } from '../paint/table.js';
import { fitColumns } from '../paint/table.js';
import { COLOURS, theme } from '../paint/theme.js';
import { MouseBox } from './canvas.js';
import { Line } from './text.js';

export interface ListCell {
  text: string;
  paint?: Paint;
  /** Without it, the cell takes the room that is left. */
  width?: number;
}

interface ListProps<Item> extends ItemList<Item> {
  /** The most rows to show. Only those are rendered. */
  height: number;
  toCells(item: Item, index: number): readonly ListCell[];
}

export function measureColumn(texts: readonly string[], most: number): number {
  return texts.reduce((widest, text) => Math.max(widest, Math.min(most, measureWidth(text.slice(0, most)))), 0);
}

/** The cursor is an arrow as well as a style. */
function ListRow({ cells, isCurrent }: { cells: readonly ListCell[]; isCurrent?: boolean }): ReactNode {
  return (
    <Box flexShrink={0} height={1}>
      <Box width={2} flexShrink={0}>
        {isCurrent && <Text color={COLOURS.accent}>▶</Text>}
      </Box>
      {cells.map(({ text, paint, width }, index) => (
        <Line
          // biome-ignore lint/suspicious/noArrayIndexKey: a cell is known by its column
          key={index}
          spans={[[text, paint ?? (isCurrent ? theme.strong : undefined)]]}
          {...(width === undefined ? { flexGrow: 1, flexBasis: 0 } : { width, marginRight: 2 })}
        />
      ))}
    </Box>
  );
}

export function List<Item>({ items, cursor, height, toCells, onClick }: ListProps<Item>): ReactNode {
  const first = firstInView(cursor, items.length, height);
  return (
    <MouseBox flexDirection="column" flexShrink={0} onClick={(row) => onClick?.(first + row)}>
      {items.slice(first, first + height).map((item, row) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: rows hold no state, and are reused as the list scrolls
        <ListRow key={row} cells={toCells(item, first + row)} isCurrent={first + row === cursor} />
      ))}
    </MouseBox>
  );
}

interface TableProps<Item> extends Omit<ListProps<Item>, 'toCells'> {
  columns: readonly Column<Item>[];
}

/** A list under a row of headings, for a panel that is as wide as the screen. */
export function Table<Item>({ columns: all, ...list }: TableProps<Item>): ReactNode {
  const columns = fitColumns(all, list, innerWidth(useLab().screen.output.columns), list.height);
  const joinCells = (read: (column: (typeof columns)[number]) => readonly Span[]): ListCell[] =>
    columns.map((column) => {
      const spans = read(column);
      return {
        text: spans.map(getText).join(''),
        paint: getPaint(spans[0] ?? ''),
        width: column === columns.at(-1) ? undefined : column.width,
      };
    });
  return (
    <>
      <ListRow cells={joinCells(({ heading }) => [[heading, theme.faint]])} />
      <List {...list} toCells={(item) => joinCells(({ cell, width }) => cell(item, width))} />
    </>
  );
}
