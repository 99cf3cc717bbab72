// Painted rows with mouse handlers, and ways to combine them that keep the handlers' coordinates right.
import type { Row } from '../../text/wrap.js';
import type { Scroller } from './scroller.js';

const ROWS_PER_NOTCH = 3;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches the terminal's sequence for moving to a column
const MOVE = /\x1b\[(\d+)G/g;

/**
 * Rows and columns count from 0 within the area. A handler may return the name of a key, which is then pressed. Without
 * `onWheel`, the wheel presses up and down.
 */
export interface MouseHandlers {
  onClick?(row: number, column: number): unknown;
  onWheel?(row: number, column: number, direction: 1 | -1): unknown;
}

export interface Painted extends MouseHandlers {
  rows: readonly Row[];
}

export function turnWheel(area: MouseHandlers | undefined, row: number, column: number, direction: 1 | -1): unknown {
  if (area?.onWheel) return area.onWheel(row, column, direction);
  return direction < 0 ? 'up' : 'down';
}

/** Lets the wheel scroll a panel, even if it does not have the keys. */
export function scrolled(panel: Painted, scroller: Scroller): Painted {
  return { ...panel, onWheel: (_row, _column, direction) => scroller.by(direction * ROWS_PER_NOTCH) };
}

/** Finds the part that contains an offset, and the offset within that part. */
function partAt(sizes: readonly number[], place: number): [part: number, within: number] {
  let within = place;
  for (const [part, size] of sizes.entries()) {
    if (within < size) return [part, within];
    within -= size;
  }
  return [-1, 0];
}

function joined(
  rows: Row[],
  find: (row: number, column: number) => [Painted | undefined, row: number, column: number],
): Painted {
  return {
    rows,
    onClick(row, column) {
      const [panel, ...place] = find(row, column);
      return panel?.onClick?.(...place);
    },
    onWheel: (row, column, direction) => turnWheel(...find(row, column), direction),
  };
}

export function stackVertically(...panels: Painted[]): Painted {
  const heights = panels.map(({ rows }) => rows.length);
  return joined(
    panels.flatMap(({ rows }) => rows),
    (row, column) => {
      const [part, within] = partAt(heights, row);
      return [panels[part], within, column];
    },
  );
}

export function stackHorizontally(panels: readonly Painted[], widths: readonly number[]): Painted {
  const columns = panels.map(({ rows }) => rows);
  return joined(sideBySide(columns, widths), (row, column) => {
    const [part, within] = partAt(widths, column);
    return [panels[part], row, within];
  });
}

/**
 * Joins columns of equal height. Each is placed at an absolute position, so that a glyph of unexpected width cannot
 * shift its neighbours.
 */
function sideBySide(columns: readonly (readonly Row[])[], widths: readonly number[]): Row[] {
  let start = 1;
  const placers = widths.map((width) => {
    const own = start;
    start += width;
    // A column may be made of columns itself, whose positions count from its own left edge.
    const shift = (_: string, position: string): string => `\x1b[${Number(position) + own - 1}G`;
    return (row: Row): Row => (own === 1 ? row : `\x1b[${own}G${row.replace(MOVE, shift)}`);
  });
  return (columns[0] ?? []).map((_, row) =>
    columns.map((column, index) => placers[index]?.(column[row] ?? '')).join(''),
  );
}
