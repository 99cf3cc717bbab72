import { Box } from 'ink';
import { type ReactNode, useState } from 'react';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import { clickToChoose } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { createDraft, type Draft } from './editing.js';
import { List, type ListCell } from './list.js';
import { Divider, Panel } from './panel.js';
import { Clipped } from './scroll-box.js';
import { Line, Prose } from './text.js';
import { TextField } from './text-field.js';

interface SearchListProps<Item> {
  title: string;
  /** Shown before the number of items. */
  status?: string;
  find(typed: string): readonly Item[];
  toCells(item: Item): readonly ListCell[];
  /** Shown under the list for the item at the cursor. */
  describe?(item: Item): string;
  /** With this, Space ticks the item at the cursor. */
  onTick?(item: Item): void;
  /** The item is undefined when nothing matches. */
  onChoose(item: Item | undefined, typed: string): void;
  onCancel(): void;
}

const DESCRIPTION_ROWS = 2;

export const hasAllWords = (text: string, typed: string): boolean =>
  typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** A list that is filtered as the user types. */
export function SearchList<Item>(props: SearchListProps<Item>): ReactNode {
  const { title, status, find, toCells, describe, onTick, onChoose, onCancel } = props;
  const { rows } = useLab().screen.output;
  const [draft, setDraft] = useState(createDraft(''));
  const [wanted, setCursor] = useState(0);
  const typed = draft.text.trim();
  const shown = find(typed);
  const cursor = Math.max(0, Math.min(wanted, shown.length - 1));
  const current = shown[cursor];
  const height = Math.max(3, Math.min(12, Math.floor(rows / 2) - 2));

  const move = (by: number) => () => setCursor(cursor + by);
  useKeys('searchList', {
    tick: onTick && (() => current !== undefined && onTick(current)),
    choose: () => onChoose(current, typed),
    cancel: onCancel,
    down: move(1),
    up: move(-1),
    pageDown: move(height),
    pageUp: move(-height),
  });
  const narrow = (changed: Draft): void => {
    if (changed.text !== draft.text) setCursor(0);
    setDraft(changed);
  };

  const count = [status, `${shown.length} listed`].filter(Boolean).join(' · ');
  const onClick = clickToChoose(cursor, setCursor, onTick && 'space');
  return (
    <Panel title={title} status={[[count, theme.faint]]}>
      <Box height={height} flexDirection="column">
        <List items={shown} cursor={cursor} height={height} toCells={toCells} onClick={onClick} />
        {shown.length === 0 && <Line spans={[['Nothing matches.', theme.faint]]} />}
      </Box>
      <Divider />
      {describe && rows >= 20 && (
        <Box height={DESCRIPTION_ROWS} flexDirection="column">
          <Clipped most={DESCRIPTION_ROWS}>
            <Prose spans={[current === undefined ? '' : describe(current)]} />
          </Clipped>
        </Box>
      )}
      <TextField draft={draft} onChange={narrow} label={[['search ›', theme.accent]]} />
    </Panel>
  );
}
