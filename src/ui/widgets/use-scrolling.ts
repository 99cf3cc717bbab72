// Binds the usual keys and the mouse to scrollers and list cursors.
import { useState } from 'react';
import { useLab } from '../context.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import type { Scroller } from '../paint/scroller.js';
import type { ItemList } from '../paint/table.js';
import { clickToChoose } from '../paint/table.js';

export function createScrollHandlers(...scrollers: Scroller[]): Handlers<'scrolling'> {
  const each = (move: (scroller: Scroller) => void) => () => {
    for (const scroller of scrollers) move(scroller);
  };
  return {
    up: each((scroller) => scroller.by(-1)),
    down: each((scroller) => scroller.by(1)),
    pageUp: each((scroller) => scroller.page(-1)),
    pageDown: each((scroller) => scroller.page(1)),
    top: each((scroller) => scroller.to(0)),
    bottom: each((scroller) => scroller.toEnd()),
  };
}

export function cursorMoves(
  cursor: number,
  count: number,
  page: number,
  set: (to: number) => void,
): Handlers<'scrolling'> {
  const by = (rows: number) => () => set(Math.max(0, Math.min(count - 1, cursor + rows)));
  return { up: by(-1), down: by(1), pageUp: by(-page), pageDown: by(page), top: by(-count), bottom: by(count) };
}

export interface ListCursor<Item> extends ItemList<Item> {
  current: Item | undefined;
  moveTo(index: number): void;
}

/** A cursor that the usual keys and the mouse move. A click on it presses `key`. */
export function useListCursor<Item>(
  scope: 'scrolling' | 'choosing',
  items: readonly Item[],
  { start = 0, key = 'enter' } = {},
): ListCursor<Item> {
  const { rows } = useLab().screen.output;
  const [wanted, moveTo] = useState(start);
  const cursor = Math.max(0, Math.min(wanted, items.length - 1));
  useKeys(scope, cursorMoves(cursor, items.length, Math.floor(rows / 2), moveTo));
  return { items, cursor, current: items[cursor], moveTo, onClick: clickToChoose(cursor, moveTo, key) };
}
