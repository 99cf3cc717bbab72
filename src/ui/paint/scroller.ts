// Scrolls long content while laying out only the part in view.

import { remembered } from '../../text/remembering.js';
import type { Row } from '../../text/wrap.js';

/** Long content as blocks, so that only those in view are ever laid out. */
export interface Blocks {
  count: number;
  renderRows(block: number): readonly Row[];
}

interface Position {
  block: number;
  row: number;
}

export const oneBlock = (rows: readonly Row[]): Blocks => ({ count: 1, renderRows: () => rows });

function withRowsKept({ count, renderRows }: Blocks): Blocks {
  const known = new Map<number, readonly Row[]>();
  return { count, renderRows: (block) => remembered(known, block, () => renderRows(block)) };
}

function move(blocks: Blocks, from: Position, rows: number): Position {
  let { block } = from;
  let row = from.row + rows;
  while (row < 0 && block > 0) row += blocks.renderRows(--block).length;
  while (block < blocks.count - 1 && row >= blocks.renderRows(block).length) row -= blocks.renderRows(block++).length;
  return { block, row: Math.max(0, row) };
}

export function hasRowsBefore(blocks: Blocks, block: number): boolean {
  for (let before = block - 1; before >= 0; before--) if (blocks.renderRows(before).length > 0) return true;
  return false;
}

function rowsFrom(blocks: Blocks, top: Position, most: number): Row[] {
  const rows: Row[] = [];
  for (let { block, row } = top; block < blocks.count && rows.length < most; block++, row = 0) {
    rows.push(...blocks.renderRows(block).slice(row, row + most - rows.length));
  }
  return rows;
}

/**
 * A scroll position. Moves are recorded when a key is pressed, and applied at the next paint, when the size is known.
 */
export class Scroller {
  /** Whether the last window had content above or below it. */
  hasAbove = false;
  hasBelow = false;
  /** Where the last window began. */
  first: Position = { block: 0, row: 0 };
  private top: Position | 'end';
  private pending = 0;
  private height = 1;

  /** With `follows`, it starts at the end and stays there as content is added, until the user scrolls up. */
  constructor(private readonly follows = false) {
    this.top = follows ? 'end' : { block: 0, row: 0 };
  }

  /** The block at the top of the window. */
  get block(): number {
    return this.top === 'end' ? Infinity : this.top.block;
  }

  by(rows: number): void {
    this.pending += rows;
  }

  page(direction: 1 | -1): void {
    this.by(direction * Math.max(1, this.height - 1));
  }

  to(block: number, row = 0): void {
    this.top = { block, row: 0 };
    this.pending = row;
  }

  toEnd(): void {
    this.top = 'end';
    this.pending = 0;
  }

  window(content: Blocks, height: number): Row[] {
    this.height = height;
    if (content.count === 0) return [];
    const blocks = withRowsKept(content);
    const end = (): Position => move(blocks, { block: blocks.count, row: 0 }, -height);
    const start = this.top === 'end' || this.top.block >= blocks.count ? end() : this.top;
    let top = move(blocks, start, this.pending);
    // One row more than fits shows whether anything is below.
    let rows = rowsFrom(blocks, top, height + 1);
    if (rows.length < height) {
      top = end();
      rows = rowsFrom(blocks, top, height);
    }
    this.pending = 0;
    this.first = top;
    this.hasAbove = top.row > 0 || hasRowsBefore(blocks, top.block);
    this.hasBelow = rows.length > height;
    this.top = this.follows && !this.hasBelow ? 'end' : top;
    return rows.slice(0, height);
  }

  /** The block that holds a row of the last window. */
  blockAt(content: Blocks, row: number): number | undefined {
    return this.top === 'end' ? undefined : move(content, this.top, row).block;
  }

  /** A few words for a border: whether there is more. */
  get hint(): string {
    return `${this.hasAbove ? '↑' : ''}${this.hasBelow ? '↓' : ''}${this.hasAbove || this.hasBelow ? ' more' : ''}`;
  }
}

/** The first index to show, so that a list of `count` one-row items keeps `cursor` near the middle. */
export function firstInView(cursor: number, count: number, height: number): number {
  return Math.max(0, Math.min(cursor - Math.floor(height / 2), count - height));
}
