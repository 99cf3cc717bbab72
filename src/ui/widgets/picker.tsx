// Menus for choosing one item or several.
import { Box } from 'ink';
import { type ReactNode, useState } from 'react';
import { plural } from '../../text/format.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import { theme } from '../paint/theme.js';
import { List, type ListCell, measureColumn } from './list.js';
import { Divider, Panel } from './panel.js';
import { Clipped, ScrollBox, useScroll } from './scroll-box.js';
import { hasAllWords, SearchList } from './search-list.js';
import { Prose } from './text.js';
import { useListCursor } from './use-scrolling.js';

export interface Choice<T> {
  value: T;
  label: string;
  /** Beside the label. */
  detail?: string;
  /** Under the list, while the cursor is on this choice. */
  about?: string;
}

export interface PickerOptions<T> {
  title: string;
  choices: readonly Choice<T>[];
  /** Above the list. */
  preface?: string;
  /** Where the cursor starts. */
  start?: number;
}

interface PickerProps<T> extends PickerOptions<T> {
  /** Set where several can be ticked. */
  ticked?: readonly T[];
  onDone(picked?: { ticked: T[]; current: T | undefined }): void;
}

const ABOUT_ROWS = 3;
/** The frame, the header, a notice and the hints. */
const OTHER_ROWS = 7;
const WIDEST_LABEL = 32;

function layOutChoices<T>(choices: readonly Choice<T>[], ticked?: readonly T[]): (choice: Choice<T>) => ListCell[] {
  const labels = choices.map(({ label }) => label);
  const width = measureColumn(labels, WIDEST_LABEL);
  return ({ value, label, detail }) => {
    const box = ticked ? (ticked.includes(value) ? '[x] ' : '[ ] ') : '';
    if (!detail) return [{ text: box + label }];
    return [
      { text: box + label, width: box.length + Math.max(width, measureColumn([label], 2 * WIDEST_LABEL)) },
      { text: detail, paint: theme.accent },
    ];
  };
}

function Picker<T>({ title, preface = '', choices, start, ticked: initial, onDone }: PickerProps<T>): ReactNode {
  const { columns, rows } = useLab().screen.output;
  const list = useListCursor('choosing', choices, { start, key: initial && 'space' });
  const [ticked, setTicked] = useState(initial ?? []);
  const { cursor, current } = list;
  const values = choices.map(({ value }) => value);
  useKeys('picker', {
    tick: initial && (() => setTicked(values.filter((value) => ticked.includes(value) !== (value === current?.value)))),
    choose: () => onDone({ ticked: values.filter((value) => ticked.includes(value)), current: current?.value }),
    cancel: () => onDone(),
  });

  const hasAbout = choices.some(({ about }) => about) && rows >= 20;
  const height = Math.min(choices.length, Math.max(3, Math.floor(rows * 0.6) - (hasAbout ? ABOUT_ROWS : 0)));
  const scroll = useScroll(rows - height - OTHER_ROWS);
  const isCut = scroll.below + scroll.offset > 0;
  useKeys('preface', isCut ? { down: scroll.moves.down, up: scroll.moves.up } : {});
  const more = scroll.below > 0 ? `${plural(scroll.below, 'more line')} of text (J to scroll)` : '';
  const place = height < choices.length ? `↑↓ ${cursor + 1} of ${choices.length}` : '↑↓';
  return (
    <Panel title={title} status={[[place, theme.faint]]} footer={[[more, theme.alert]]}>
      {preface !== '' && (
        <>
          <ScrollBox scroll={scroll}>
            <Prose spans={[preface]} />
          </ScrollBox>
          <Divider />
        </>
      )}
      <List {...list} height={height} toCells={layOutChoices(choices, initial && ticked)} />
      {hasAbout && (
        <Box height={ABOUT_ROWS + 1} flexDirection="column">
          <Divider />
          <Clipped most={ABOUT_ROWS}>
            <Prose spans={[current?.about?.slice(0, columns * ABOUT_ROWS) ?? '']} />
          </Clipped>
        </Box>
      )}
    </Panel>
  );
}

/** Each of these resolves with undefined when it is cancelled. */
export async function pick<T>(lab: Lab, options: PickerOptions<T>): Promise<T | undefined> {
  return lab.openDialog<T>((close) => <Picker {...options} onDone={(picked) => close(picked?.current)} />);
}

/** A menu for long lists, filtered as the user types. */
export function pickBySearch<T>(lab: Lab, title: string, choices: readonly Choice<T>[]): Promise<T | undefined> {
  return lab.openDialog<T>((close) => (
    <SearchList
      title={title}
      find={(typed) => choices.filter(({ label, detail = '' }) => hasAllWords(`${label} ${detail}`, typed))}
      toCells={layOutChoices(choices)}
      describe={({ about = '' }) => about}
      onChoose={(choice) => choice && close(choice.value)}
      onCancel={() => close()}
    />
  ));
}

/** If fewer than `wanted` items are selected, the one at the cursor is included too. */
export function pickSeveral<T>(
  lab: Lab,
  { wanted = 0, ...options }: PickerOptions<T> & { ticked: readonly T[]; wanted?: number },
): Promise<T[] | undefined> {
  return lab.openDialog<T[]>((close) => (
    <Picker
      {...options}
      onDone={(picked) => {
        if (picked?.current === undefined || picked.ticked.length >= wanted) close(picked?.ticked);
        else close([...new Set([...picked.ticked, picked.current])]);
      }}
    />
  ));
}
