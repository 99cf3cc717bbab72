// Paints lists and tables that have a cursor, and chooses which of a table's columns fit.
import { measureWidth } from '../../text/width.js';
import { blank, clip, getPaint, getText, type Row, type Span, spread, widthOfSpans } from '../../text/wrap.js';
import type { Painted } from './painted.js';
import { stackVertically } from './painted.js';
import { firstInView } from './scroller.js';
import { theme } from './theme.js';

export interface ItemList<Item> {
  items: readonly Item[];
  /** -1 for none. */
  cursor: number;
  /** It may return the name of a key, which is then pressed. */
  onClick?(index: number): unknown;
  isTicked?(item: Item): boolean;
}

export interface Column<Item> {
  heading: string;
  /** `width` is Infinity while the column is being measured. */
  cell(item: Item, width: number): readonly Span[];
  /** A fixed width, for a column whose content changes often. Infinity suits a last column of prose. */
  width?: number;
  /** Longer cells are cut. */
  widest?: number;
  /** Makes it optional: it is shown only if it has content, and leaves this much room for the last column. */
  leaves?: number;
}

const GAP = 2;
/** The room for the cursor. */
const MARGIN = 2;
const WIDEST_CELL = 40;
/** Columns are as wide as the items near the cursor need, so that a long list costs no more than a short one. */
const MEASURED_ITEMS = 150;

/** A click moves the cursor, and a click on the cursor presses `key`. */
export function clickToChoose(
  cursor: number,
  moveTo: (index: number) => void,
  key = 'enter',
): (index: number) => unknown {
  return (index) => (index === cursor ? key : moveTo(index));
}

/** The columns that fit, each with its width. The last takes the room that is left. */
export function fitColumns<Item>(
  columns: readonly Column<Item>[],
  { items, cursor }: ItemList<Item>,
  width: number,
  height: number,
): (Column<Item> & { width: number })[] {
  const stretch = Math.floor(Math.max(0, cursor) / MEASURED_ITEMS) * MEASURED_ITEMS;
  const near = items.slice(Math.max(0, stretch - height), stretch + MEASURED_ITEMS + height);
  const sized = columns.map((column) => {
    const content =
      column.width ??
      Math.min(
        column.widest ?? WIDEST_CELL,
        Math.floor(width / 2),
        Math.max(0, ...near.map((item) => widthOfSpans(column.cell(item, Infinity)))),
      );
    const isEmpty = content === 0 && column.leaves !== undefined;
    return { ...column, width: isEmpty ? 0 : Math.max(content, measureWidth(column.heading)) };
  });
  const last = sized.pop();
  if (!last) return [];
  let room = width - MARGIN;
  const kept = sized
    .toSorted((a, b) => (a.leaves ?? -1) - (b.leaves ?? -1))
    .filter(({ width: own, leaves }) => {
      const fits = leaves === undefined || (own > 0 && room - own - GAP >= Math.min(leaves, last.width));
      if (fits) room -= own + GAP;
      return fits;
    });
  return [...sized.filter((column) => kept.includes(column)), { ...last, width: Math.max(0, room) }];
}

/** The cursor is an arrow as well as a style. Only the rows in view are made. */
export function paintList<Item>(
  { items, cursor, onClick, isTicked }: ItemList<Item>,
  renderItem: (item: Item, index: number) => readonly Span[],
  width: number,
  height: number,
): Painted {
  const first = firstInView(cursor, items.length, height);
  const rows = items.slice(first, first + height).map((item, offset): Row => {
    const isCurrent = first + offset === cursor;
    const spans = renderItem(item, first + offset);
    const painted = isCurrent ? spans.map((span): Span => [getText(span), getPaint(span) ?? theme.strong]) : spans;
    return clip(
      [isCurrent ? ['▶', theme.accent] : ' ', isTicked?.(item) ? ['*', theme.alert] : ' ', ...painted],
      width,
    );
  });
  return { rows, onClick: (row) => row < rows.length && onClick?.(first + row) };
}

/** Pads or cuts a cell to its column, and adds the gap after it. A cell that is cut keeps only its first style. */
function fillColumn(spans: readonly Span[], width: number): readonly Span[] {
  const spare = width - widthOfSpans(spans);
  if (spare >= 0) return [...spans, blank(spare + GAP)];
  return [[clip(spans.map(getText), width), getPaint(spans[0] ?? '')], blank(GAP)];
}

/** A row of headings, with `note` at its right, and a list under it. */
export function paintTable<Item>(
  all: readonly Column<Item>[],
  list: ItemList<Item>,
  width: number,
  height: number,
  note: Span = '',
): Painted {
  const columns = fitColumns(all, list, width, height);
  const joinCells = (read: (column: (typeof columns)[number]) => readonly Span[]): Span[] =>
    columns.flatMap((column) => (column === columns.at(-1) ? read(column) : fillColumn(read(column), column.width)));
  const headings = spread([blank(MARGIN), ...joinCells(({ heading }) => [[heading, theme.faint]])], [note], width);
  return stackVertically(
    { rows: [headings] },
    paintList(list, (item) => joinCells((column) => column.cell(item, column.width)), width, height - 1),
  );
}
