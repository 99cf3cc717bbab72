// Paints borders, rules, columns and progress bars.
import { blank, clip, type Paint, type Row, type Span, widthOfSpans } from '../../text/wrap.js';
import type { Painted } from './painted.js';
import { stackVertically } from './painted.js';
import { theme } from './theme.js';

/** Text inside a border line. The left part is truncated first. */
export interface BorderLabels {
  left?: readonly Span[];
  right?: readonly Span[];
}

export interface FrameOptions {
  top: BorderLabels;
  bottom?: BorderLabels;
  /** Shown by a heavy line as well as by colour. */
  focused?: boolean;
  paint?: Paint;
}

/** Its rows are `innerWidth` wide. */
export interface FrameSection extends Painted {
  /** For the line above it; the first section has none. */
  divider?: BorderLabels;
  height: number;
}

const LIGHT = { top: '╭╮', middle: '├┤', bottom: '╰╯', across: '─', down: '│' };
const HEAVY = { top: '┏┓', middle: '┣┫', bottom: '┗┛', across: '━', down: '┃' };

/** A side's line and the space beside it. */
const INDENT = 2;

export const innerWidth = (width: number): number => Math.max(1, width - 2 * INDENT);

function label(spans: readonly Span[] | undefined, room: number): [text: string, width: number] {
  const width = Math.min(widthOfSpans(spans ?? []), room - 2);
  return spans && width > 0 ? [` ${clip(spans, width)} `, width + 2] : ['', 0];
}

export function frame(
  { top, bottom = {}, focused, paint: own }: FrameOptions,
  sections: readonly FrameSection[],
  width: number,
): Painted {
  const lines = focused ? HEAVY : LIGHT;
  const paint = own ?? (focused ? theme.accent : theme.faint);
  const edge = ([start = '', end = '']: string, words: BorderLabels): Painted => {
    const [right, rightWidth] = label(words.right, width - 2);
    const [left, leftWidth] = label(words.left, width - 2 - rightWidth);
    const fill = lines.across.repeat(Math.max(0, width - 2 - leftWidth - rightWidth));
    return { rows: [paint(start) + left + paint(fill) + right + paint(end)] };
  };
  const side = paint(lines.down);
  const empty = blank(innerWidth(width));
  const body = sections.flatMap(({ divider, rows, height, onClick, onWheel }): Painted[] => [
    ...(divider ? [edge(lines.middle, divider)] : []),
    {
      rows: Array.from({ length: Math.max(0, height) }, (_, row) => `${side} ${rows[row] ?? empty} ${side}`),
      onClick: (row, column) => onClick?.(row, column - INDENT),
      onWheel,
    },
  ]);
  return stackVertically(edge(lines.top, top), ...body, edge(lines.bottom, bottom));
}

/** A long name is cut in the middle, because its end identifies the run. */
export function shortenName(name: string, room: number): string {
  const tail = Math.floor(room / 2);
  return name.length <= room ? name : `${name.slice(0, room - tail - 1)}…${name.slice(name.length - tail)}`;
}

/** Fits a name into a top border that has `beside` on its right. */
export function fitNameToBorder(name: string, width: number, beside: readonly Span[] = []): Span {
  const room = Math.max(1, innerWidth(width) - (beside.length > 0 ? widthOfSpans(beside) + 2 : 0));
  return [shortenName(name, room), theme.strong];
}

/** A frame with one section, `height` rows in all. */
export function box(options: FrameOptions, content: Painted, width: number, height: number): Painted {
  return frame(options, [{ ...content, height: height - 2 }], width);
}

/** Splits `total` into `count` parts that differ by at most one. */
export function divide(total: number, count: number): number[] {
  return Array.from({ length: count }, (_, part) => Math.floor((total + count - 1 - part) / count));
}

/** A heading between lines, across the whole width. */
export function rule(title: string, width: number, paint: Paint = theme.faint): Row {
  const lead = `── ${title} `;
  return clip([[lead + '─'.repeat(Math.max(0, width - widthOfSpans([lead]))), paint]], width);
}

export function progressBar(share: number, cells: number): Span[] {
  const filled = Math.round(cells * Math.min(1, share));
  return [
    ['█'.repeat(filled), theme.accent],
    ['░'.repeat(cells - filled), theme.faint],
  ];
}
