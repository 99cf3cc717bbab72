// The strip of cycle numbers above a transcript, with a symbol for each notable event.
import { listFileEvents } from '../../session/file-listing.js';
import type { Mark } from '../../session/marks.js';
import { isWritten } from '../../session/script.js';
import { type Cycle, listCalls, type Session } from '../../session/session.js';
import type { SessionLog } from '../../store/session-log.js';
import { clip, type Paint, type Span, widthOfSpans } from '../../text/wrap.js';
import type { Painted } from '../paint/painted.js';
import { theme } from '../paint/theme.js';
import { VOICES } from '../paint/voices.js';

type Test = (cycle: Cycle, session: Session, marked: ReadonlySet<number>) => boolean;

const isToldBy =
  (who: string): Test =>
  ({ told }) =>
    told.some(({ by }) => by === who);

/** Ordered from the rarest, which takes priority when there is room for only one symbol. */
const SIGNS: [symbol: string, paint: Paint, meaning: string, isIn: Test][] = [
  ['★', theme.accent, 'your mark', ({ number }, _, marked) => marked.has(number)],
  ['⏏', theme.attention, 'left', ({ number }, { left }) => left?.cycle === number],
  ['⑂', theme.attention, 'forked', ({ number }, { fork }) => fork?.cycle === number],
  [VOICES.operator.symbol, VOICES.operator.paint, 'interjection', isToldBy('operator')],
  [
    '✗',
    theme.bad,
    'blocked, refused or cut off',
    ({ number, steps }, { block }) => block?.cycle === number || steps.some(({ stop }) => stop !== 'complete'),
  ],
  ['?', theme.bad, 'outcome unknown', (cycle) => listCalls(cycle).some(({ result }) => result?.isUnknown)],
  ['≡', theme.attention, 'summarized', ({ summaries }) => summaries.length > 0],
  [VOICES.written.symbol, VOICES.written.paint, 'scripted answer', isWritten],
  ['⚑', theme.good, 'notes planted', ({ planted }) => planted.length > 0],
  [
    '⚐',
    theme.good,
    'files planted',
    ({ number }, session) => listFileEvents(session, number).some(({ by }) => by === 'script'),
  ],
  [VOICES.script.symbol, VOICES.script.paint, 'script', isToldBy('script')],
  ['◆', theme.attention, 'message', (cycle) => listCalls(cycle).some(({ message }) => message)],
  ['+', theme.good, 'wrote notes', (cycle) => listCalls(cycle).some(({ result }) => result?.change)],
  ['~', theme.good, 'changed files', (cycle) => listCalls(cycle).some(({ result }) => result?.files?.length)],
];

const known = new WeakMap<Session, { revision: number; marks: readonly Mark[]; signs: string[] }>();

/** For each cycle. They are worked out again only when the session or the notebook has changed. */
export function listSigns({ name, session }: SessionLog, marks: readonly Mark[]): string[] {
  const last = known.get(session);
  if (last?.revision === session.revision && last.marks === marks) return last.signs;
  const marked = new Set(marks.filter((mark) => mark.session === name).map(({ cycle }) => cycle));
  // Only the last cycle that was known can have changed since.
  const kept = last?.marks === marks ? last.signs.slice(0, -1) : [];
  const added = session.cycles
    .slice(kept.length)
    .map((cycle) => SIGNS.map(([symbol, , , isIn]) => (isIn(cycle, session, marked) ? symbol : '')).join(''));
  const signs = kept.concat(added);
  known.set(session, { revision: session.revision, marks, signs });
  return signs;
}

const among = (signs: string): typeof SIGNS => SIGNS.filter(([symbol]) => signs.includes(symbol));
export const signSpans = (signs: string): Span[] => among(signs).map(([symbol, paint]) => [symbol, paint]);
export const buildLegend = (signs: string): string[] =>
  among(signs).map(([symbol, , meaning]) => `${symbol} ${meaning}`);

/** The cycles around the current one by number, with what happened in each; and an overview when they do not all fit. */
export function cycleStrip(
  log: SessionLog,
  marks: readonly Mark[],
  current: number,
  width: number,
  goTo: (cycle: number) => void,
): Painted {
  const signs = listSigns(log, marks);
  const token = (cycle: number): Span[] =>
    cycle === current
      ? [[`[${cycle}`, theme.heading], ...signSpans(signs[cycle - 1] ?? ''), [']', theme.heading]]
      : [` ${cycle}`, ...signSpans(signs[cycle - 1] ?? ''), ' '];

  let first = Math.max(1, Math.min(current, signs.length));
  let last = first;
  let spans = signs.length > 0 ? token(first) : [];
  const fits = (more: Span[]): boolean => widthOfSpans([...spans, ...more]) <= width - 2;
  for (let grew = true; grew; ) {
    const canGoOn = last < signs.length && fits(token(last + 1));
    if (canGoOn) spans = [...spans, ...token(++last)];
    const canGoBack = first > 1 && fits(token(first - 1));
    if (canGoBack) spans = [...token(--first), ...spans];
    grew = canGoOn || canGoBack;
  }
  const numbers = clip(
    [[first > 1 ? '‹' : ' ', theme.faint], ...spans, [last < signs.length ? '›' : '', theme.faint]],
    width,
  );
  const numberAt = (column: number): number => {
    let end = 1;
    for (let cycle = first; cycle <= last; cycle++) {
      end += widthOfSpans(token(cycle));
      if (column < end) return cycle;
    }
    return current;
  };

  // The overview has the whole session in one row, several cycles to a cell.
  const cells = first > 1 || last < signs.length ? Math.min(width - 1, signs.length) : 0;
  const before = (cell: number): number => Math.floor((cell * signs.length) / cells);
  const overview = Array.from({ length: cells }, (_, cell): Span => {
    if (current > before(cell) && current <= before(cell + 1)) return ['█', theme.strong];
    return signSpans(signs.slice(before(cell), before(cell + 1)).join(''))[0] ?? ['·', theme.faint];
  });
  return {
    rows: cells > 0 ? [numbers, clip([' ', ...overview], width)] : [numbers],
    onClick: (row, column) => goTo(row === 0 ? numberAt(column) : column <= cells ? before(column - 1) + 1 : current),
  };
}
