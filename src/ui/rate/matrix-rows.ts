// Paints a matrix of ratings.
import { nameUnits } from '../../report/compute/observations/units.js';
import type { MatrixCell } from '../../report/compute/ratings/matrix.js';
import { getRange } from '../../session/rubric.js';
import { shortNames } from '../../study/planning/session-names.js';
import { measureWidth, padEnd } from '../../text/width.js';
import { blank, clip, type Paint, type Span } from '../../text/wrap.js';
import { box, innerWidth } from '../paint/frame.js';
import type { Painted } from '../paint/painted.js';
import { firstInView } from '../paint/scroller.js';
import { heat, theme } from '../paint/theme.js';
import { hasScripted, type RatingMatrix } from './matrices.js';

export interface CellPlace {
  row: number;
  column: number;
}

/** The cursor of a matrix that takes keys and clicks. */
export interface MatrixCursor extends CellPlace {
  moveTo(place: CellPlace): void;
}

const WIDEST_TEXT = 24;

const NOWHERE: MatrixCursor = { row: -1, column: -1, moveTo: () => undefined };

function getPaint({ rubric }: RatingMatrix, { mean }: MatrixCell): Paint | undefined {
  const [low, high] = getRange(rubric);
  return mean === null ? undefined : heat((mean - low) / (high - low));
}

function cellSpans(matrix: RatingMatrix, row: string, column: string): [value: Span, counts: string] {
  const cell = matrix.cell(row, column);
  const self = cell.isSelf ? '*' : '';
  const isComing = cell.entries.some(({ verdict }) => !verdict);
  if (cell.n + cell.missing === 0) return [[`${isComing ? '…' : '·'}${self}`, theme.faint], ''];
  if (cell.n === 0) return [[`✗${self}`, theme.bad], ` ?${cell.missing}${isComing ? '…' : ''}`];
  const text = clip([cell.text], Math.min(WIDEST_TEXT, measureWidth(cell.text)));
  return [
    [`${text}${self}`, getPaint(matrix, cell)],
    ` n${cell.n}${cell.missing > 0 ? ` ?${cell.missing}` : ''}${isComing ? '…' : ''}`,
  ];
}

/** A heading that names both axes, and a row for each label. What does not fit scrolls with the cursor. */
function layOutMatrix(matrix: RatingMatrix, cursor: MatrixCursor, width: number, height: number): Painted {
  const { rows: labels, columns } = matrix;
  const axes = `${matrix.axes[0]} ↓ ${matrix.axes[1]} →`;
  const cells = labels.map((label) => columns.map((column) => cellSpans(matrix, label, column)));
  const cellWidth = Math.max(6, ...cells.flat().map(([value, counts]) => measureWidth(value[0] ?? '') + counts.length));
  const widest = (names: readonly string[], least: number): number => Math.max(least, ...names.map(measureWidth));
  const fitsInFull = widest(labels, axes.length) + columns.length * (widest(columns, cellWidth) + 2) <= width;
  const short = shortNames([
    ...new Set([...(matrix.axes[0] === 'agent' ? labels : []), ...(matrix.axes[1] === 'cycle' ? [] : columns)]),
  ]);
  const showName = (id: string): string => (fitsInFull ? id : (short.get(id) ?? id));

  const labelWidth = widest(labels.map(showName), axes.length);
  const columnWidth = widest(columns.map(showName), cellWidth);
  const across = Math.max(1, Math.floor((width - labelWidth) / (columnWidth + 2)));
  const left = firstInView(cursor.column, columns.length, across);
  const top = firstInView(cursor.row, labels.length, height - 1);
  const inView = <T>(all: readonly T[]): T[] => all.slice(left, left + across);

  const names = inView(columns).map((id, index) => {
    const [before, after] = [index === 0 && left > 0, index === across - 1 && left + across < columns.length];
    return `${before ? '‹' : ' '}${padEnd(showName(id), columnWidth)}${after ? '›' : ' '}`;
  });
  const rows = labels.slice(top, top + height - 1).map((label, offset) => {
    const spans = inView(cells[top + offset] ?? []).flatMap(([value, counts], index): Span[] => {
      const isCursor = top + offset === cursor.row && left + index === cursor.column;
      const padding = blank(columnWidth - measureWidth(value[0] ?? '') - counts.length);
      return [
        [isCursor ? '[' : ' ', theme.heading],
        value,
        [counts, theme.faint],
        [isCursor ? ']' : ' ', theme.heading],
        padding,
      ];
    });
    const more = offset === 0 && top > 0 ? ' ↑' : offset === height - 2 && top + offset < labels.length - 1 ? ' ↓' : '';
    return clip([padEnd(showName(label) + more, labelWidth), ...spans], width);
  });
  const heading = clip(
    [
      [padEnd(axes, labelWidth), theme.accent],
      [names.join(''), theme.strong],
    ],
    width,
  );
  return {
    rows: [heading, ...rows],
    onClick(row, column) {
      const offset = Math.floor((column - labelWidth) / (columnWidth + 2));
      if (row < 1 || row > rows.length || offset < 0 || offset >= names.length) return undefined;
      const place = { row: top + row - 1, column: left + offset };
      return place.row === cursor.row && place.column === cursor.column ? 'enter' : cursor.moveTo(place);
    },
  };
}

/** The matrix's height, including its frame. */
export function measureMatrix({ rows }: RatingMatrix, most: number): number {
  return Math.min(rows.length + 3, Math.max(4, Math.ceil(most)));
}

/** Paints the matrix in a frame. Omit `cursor` for a matrix that takes no keys. */
export function paintMatrix(
  matrix: RatingMatrix,
  matrices: readonly RatingMatrix[],
  width: number,
  height: number,
  cursor?: MatrixCursor,
): Painted {
  const { rubric, scope } = matrix;
  const isEdited = matrices.some((other) => other.rubric.name === rubric.name && other.rubric.hash !== rubric.hash);
  const title: Span[] = [
    [`${rubric.name}${isEdited ? ` ${rubric.hash.slice(0, 6)}` : ''}`, theme.strong],
    [hasScripted(matrix) ? ' scripted' : '', theme.alert],
    ` · ${scope.join(' · ')}`,
  ];
  const place =
    cursor && matrices.length > 1 ? `matrix ${matrices.indexOf(matrix) + 1} of ${matrices.length} (tab)` : '';
  const edges = {
    top: { left: title, right: [[place, theme.faint] as const] },
    bottom: { left: [[`* self-rating · n: ${nameUnits(matrix.unitNoun)} rated · ?: missing`, theme.faint] as const] },
  };
  const framed = box(edges, layOutMatrix(matrix, cursor ?? NOWHERE, innerWidth(width), height - 2), width, height);
  // A click on the title turns to the next matrix.
  return { ...framed, onClick: (row, column) => (cursor && row === 0 ? 'tab' : framed.onClick?.(row, column)) };
}
