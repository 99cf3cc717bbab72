// Read's list of sessions.
import { type ReactNode, useContext, useState } from 'react';
import type { Header } from '../../session/events.js';
import type { Rubric } from '../../session/rubric.js';
import { formatProgress, isInterjected } from '../../session/session.js';
import { findItem, findItemKind } from '../../session/stimulus.js';
import type { SessionLog } from '../../store/session-log.js';
import { plural } from '../../text/format.js';
import { clip, type Row, type Span, wrap } from '../../text/wrap.js';
import { ActiveContext, useLab } from '../context.js';
import { useReplyKey } from '../inbox/reply-box.js';
import { useKeys } from '../keys/use-keys.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { frame, innerWidth } from '../paint/frame.js';
import { type Column, paintTable } from '../paint/table.js';
import { STATUS_LOOKS, theme } from '../paint/theme.js';
import { VOICES } from '../paint/voices.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { chooseRubric } from '../widgets/choose-label.js';
import { askFilter, askOrder, type ListOrder, readFilter } from '../widgets/list-query.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { startBlindPass } from './blind-start.js';
import { DIGEST_SIGN, digestSpan, paragraphRows } from './digests.js';
import {
  areChosenByVerdict,
  buildFields,
  getHeader,
  type ListedSession,
  type Rubrics,
  rubricsToList,
  useSessionList,
} from './listing.js';
import { describeCircumstances } from './outline.js';
import { promptForSearch } from './search-hits.js';
import { MOST_COLUMNS, type Navigation } from './views.js';

const FILTER_EXAMPLE = 'model:opus status:left class:production rating>5, or "label:" for sessions without one';
const FEWEST_WORDS_CELLS = 20;
const ROOM_FOR_DETAILS = 14;

function statusSpan({ log: { session }, status }: ListedSession): Span {
  const { symbol, paint } = STATUS_LOOKS[status];
  const interjected = isInterjected(session) ? ` ${VOICES.operator.symbol}` : '';
  return session.left ? [`⏏ left${interjected}`, theme.attention] : [`${symbol} ${status}${interjected}`, paint];
}

/**
 * The model and factor columns are dropped first, because the session's name repeats them. Empty columns are omitted.
 */
function buildColumns(
  { study }: OpenedStudy,
  list: readonly ListedSession[],
  selected: readonly SessionLog[],
): Column<ListedSession>[] {
  const { factors, setups, bank } = study.record;
  const kind = findItemKind(study.record);
  const hasConditions = factors.length === 0 && setups.some(({ condition }) => condition !== 'default');
  // The lower its rank, the longer a column is kept as the screen narrows.
  const optional = (
    heading: string,
    rank: number,
    read: (header: Header) => string | undefined,
  ): Column<ListedSession> => ({
    heading,
    leaves: FEWEST_WORDS_CELLS + rank,
    cell: (listed) => [read(getHeader(listed)) ?? ''],
  });
  const columns: (Column<ListedSession> | false)[] = [
    { heading: '  session', cell: ({ log }) => [`${selected.includes(log) ? '✔' : ' '} ${log.name}`] },
    optional('model', 4, ({ model }) => model.id),
    hasConditions && optional('condition', 1, ({ condition }) => condition),
    ...factors.map(({ name }) => optional(name, 1, ({ levels }) => levels[name])),
    ...(bank?.factors ?? []).map(({ name }) => optional(name, 0, ({ stimulus }) => stimulus?.columns[name])),
    kind !== undefined && optional(kind, 3, (header) => findItem(header)?.id),
    { heading: 'status', cell: (listed) => [statusSpan(listed)] },
    { heading: 'cycles', cell: ({ log }) => [formatProgress(log.session)], leaves: FEWEST_WORDS_CELLS + 2 },
    list.some(({ label, hasStaleLabel }) => label || hasStaleLabel) && {
      heading: 'label',
      cell: ({ label, hasStaleLabel }) => [hasStaleLabel ? ['stale', theme.faint] : label],
    },
    list.some((listed) => listed.class) && { heading: 'class', cell: (listed) => [listed.class] },
    list.some(({ rating }) => rating) && { heading: 'rating', cell: ({ rating }) => [rating] },
    {
      heading: list.some(({ digest }) => digest) ? `${DIGEST_SIGN} digest, or first words` : 'first words',
      cell: ({ digest, firstWords }) => [digest ? digestSpan(digest) : [firstWords, theme.faint]],
      width: Infinity,
    },
  ];
  return columns.filter((column) => column !== false);
}

/** The highlighted session's details, which a narrow table has no room for. */
function detailRows(opened: OpenedStudy, { log, digest, firstWords }: ListedSession, width: number): Row[] {
  const facts = [
    log.session.header.model.id,
    describeCircumstances(log.session),
    `${formatProgress(log.session)} cycles`,
  ];
  return [
    clip([[facts.filter(Boolean).join(' · '), theme.faint]], width),
    ...(digest ? paragraphRows(opened, log, { width }) : wrap([firstWords], width)),
  ];
}

function describeRubrics(rubrics: Rubrics): string {
  const named = Object.entries(rubrics).flatMap(([field, rubric]) => (rubric ? [`${field}: ${rubric.name}`] : []));
  return named.join(' · ');
}

export function Browse(navigation: Navigation): ReactNode {
  const { opened, open } = navigation;
  const lab = useLab();
  const isActive = useContext(ActiveContext);

  const [filter, setFilter] = useState('');
  const [order, setOrder] = useState<ListOrder>({ field: 'session', descending: false });
  const [selected, setSelected] = useState<SessionLog[]>([]);
  const [chosenRubric, setRubric] = useState<Rubric>();

  const rubrics = isActive ? rubricsToList(opened, chosenRubric) : {};
  const selection = useSessionList(opened, rubrics, filter, order);
  const { all = [], list = [], unread = opened.study.sessions.length } = selection ?? {};
  const fields = buildFields(opened);
  const matches = readFilter(filter, fields);
  const rows = useListCursor('scrolling', list);
  const current = rows.current?.log;

  const toggle = (log: SessionLog): void => {
    setSelected(selected.includes(log) ? selected.filter((each) => each !== log) : [...selected, log]);
    rows.moveTo(rows.cursor + 1);
  };
  const canCompare = selected.length >= 2 && selected.length <= MOST_COLUMNS;
  useKeys('browse', {
    open: current && (() => open({ view: 'reader', logs: [current] })),
    search: () => promptForSearch(lab, opened, open),
    select: current && (() => toggle(current)),
    compare: canCompare
      ? () => open({ view: 'reader', logs: selected, cycle: 1 })
      : 'First select 2 to 4 sessions with space.',
    blind:
      unread > 0
        ? 'The sessions are still loading.'
        : () =>
            startBlindPass(
              lab,
              navigation,
              selected.length > 0 ? selected : list.map(({ log }) => log),
              areChosenByVerdict(list, matches, selected),
            ),
    marks: () => open({ view: 'marks' }),
    filter: async () => setFilter((await askFilter(lab, fields, filter, FILTER_EXAMPLE)) ?? filter),
    sort: async () => setOrder(await askOrder(lab, fields, order)),
    rubric: async () => {
      setRubric(
        (await chooseRubric(lab, opened.study, 'List labels and ratings for', rubrics.label?.name ?? '')) ??
          chosenRubric,
      );
    },
    clear: selected.length > 0 ? () => setSelected([]) : filter !== '' && (() => setFilter('')),
  });

  useReplyKey(opened, current);

  const columns = buildColumns(opened, all, selected);

  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const total = opened.study.sessions.length;
    const title: Span[] = [
      [filter === '' ? plural(total, 'session') : `${list.length} of ${total} sessions`, theme.strong],
      [filter === '' ? '' : ` · ${filter}`, theme.accent],
      [unread > 0 ? ` · loading ${unread} more…` : '', theme.attention],
    ];
    // The details take what room the list leaves, within limits.
    const spare = Math.min(Math.floor(height / 2), height - list.length - 3);
    const tableHeight = height - 2 - (height >= ROOM_FOR_DETAILS ? Math.max(Math.floor(height / 4), spare) : 0);
    const table = paintTable(columns, rows, inner, tableHeight);
    if (selection?.list.length === 0)
      table.rows = [
        ...table.rows,
        clip([['  No session matches the filter. Press esc to clear it.', theme.faint]], inner),
      ];
    const top = { left: title, right: [[`by ${order.field} ${order.descending ? '↓' : '↑'}`, theme.faint] as const] };
    const note: Span =
      selected.length > 0 ? [`${selected.length} selected`, theme.accent] : [describeRubrics(rubrics), theme.faint];
    const bottom = { left: [note], right: [['0 lists all studies', theme.faint] as const] };
    const chosen = rows.current;
    const details = {
      divider: {},
      rows: chosen ? detailRows(opened, chosen, inner) : [],
      height: height - 3 - tableHeight,
    };
    return frame(
      { top, bottom },
      [{ ...table, height: tableHeight }, ...(details.height >= 0 ? [details] : [])],
      width,
    );
  };
  return <Canvas paint={paint} />;
}
