// The first screen of Results: one list of the report's findings and then its sections. An item may span several rows.
import { blank, clip, type Row } from '../../text/wrap.js';
import type { Painted } from '../paint/painted.js';
import type { ItemList } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { CURSOR_CELLS, type LaidOutReport } from './messages.js';

interface ContentsRow {
  row: Row;
  /** Its place among the findings and the sections. */
  item?: number;
}

/** The rows in view, which take in all of the chosen item where that fits. */
export function paintContents(
  { width, page, sections }: LaidOutReport,
  { cursor, onClick }: Omit<ItemList<unknown>, 'items'>,
  height: number,
): Painted & { hasMore: boolean } {
  const findings = page.filter(({ finding }) => finding);
  const itemRows = (rows: readonly Row[], item?: number): ContentsRow[] =>
    rows.map((row) => ({ item, row: clip([[item === cursor ? '▌' : '', theme.accent]], CURSOR_CELLS) + row }));
  const inner = width - CURSOR_CELLS;
  const all = [
    ...page.flatMap((part) => itemRows(part.rows, part.finding && findings.indexOf(part))),
    ...itemRows([blank(inner), clip([['Sections', theme.heading]], inner)]),
    ...sections.flatMap(({ title }, index) => itemRows([clip([title], inner)], findings.length + index)),
  ];
  const isChosen = ({ item }: ContentsRow): boolean => item === cursor;
  const wanted = Math.min(all.length, all.findLastIndex(isChosen) + 3) - height;
  const first = Math.max(0, Math.min(wanted, all.findIndex(isChosen)));
  const shown = all.slice(first, first + height);
  return {
    rows: shown.map(({ row }) => row),
    hasMore: first + height < all.length,
    onClick(row) {
      const item = shown[row]?.item;
      return item !== undefined && onClick?.(item);
    },
  };
}
