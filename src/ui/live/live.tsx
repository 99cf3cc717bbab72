// Live mode: its components and key handlers.
import { type ReactNode, useContext, useState } from 'react';
import { isDone } from '../../session/session.js';
import { ActiveContext, useLab } from '../context.js';
import { InboxList } from '../inbox/inbox-list.js';
import { useReplyKey } from '../inbox/reply-box.js';
import { openSavedReplies } from '../inbox/saved-replies.js';
import { useWaitingClock } from '../inbox/waiting.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { offerFiles } from '../read/choose-file.js';
import { promptForSearch } from '../read/search-hits.js';
import { MOST_COLUMNS } from '../read/views.js';
import { Canvas } from '../widgets/canvas.js';
import { askFilter, askOrder } from '../widgets/list-query.js';
import { createScrollHandlers, cursorMoves } from '../widgets/use-scrolling.js';
import { useTicker } from '../widgets/use-ticker.js';
import { Cells } from './cells.js';
import { controls, studyControls } from './controls.js';
import { findInOtherGroup, findOtherMember } from './group-strips.js';
import { Layout } from './layout.js';
import { Roster } from './roster.js';
import { writeTo } from './say-box.js';

const CLOCK_MS = 1000;

/** The commands that change which agents are shown or ticked. */
function listCommands(lab: Lab, roster: Roster, layout: Layout): Handlers<'live'> {
  const { chosen, shown, cursor, ticked, fields } = roster;
  const hasSeveral = roster.opened.study.sessions.length > 1;
  const tick = (): void => {
    roster.toggleTicks(shown.slice(cursor, cursor + 1));
    roster.choose(cursor + 1);
  };
  const sort = async (): Promise<void> => {
    roster.order = await askOrder(lab, fields, roster.order, ['status', 'cycles', 'context', 'cost']);
    lab.render();
  };
  const clear = (): void => {
    if (roster.tickedInView.length === 0) roster.filter = '';
    ticked.clear();
  };
  const isInRows = layout.isTable || !chosen;
  const canClear = roster.tickedInView.length > 0 || roster.filter !== '';
  return {
    cells: isInRows && !canClear && roster.opened.study.isLarge && (() => roster.closeCell()),
    select: hasSeveral && chosen && tick,
    selectAll: hasSeveral && (() => roster.toggleTicks(shown)),
    sort: hasSeveral && sort,
    clear: isInRows && canClear && clear,
  };
}

/** Enter goes from the rows to the panes and on to Read mode, and Escape comes back. */
function viewCommands(lab: Lab, roster: Roster, layout: Layout): Handlers<'live'> {
  const { chosen, shown, cursor, tickedInView } = roster;
  if (!chosen) return {};
  const { isTable, isZoomed, perPage, showsThread } = layout;
  const hasSeveral = roster.opened.study.sessions.length > 1;
  const pages = Math.ceil(shown.length / perPage);
  const move = (by: number) => () => roster.choose((cursor + by + shown.length) % shown.length);
  const turn = (by: number) => () => roster.choose(((Math.floor(cursor / perPage) + by + pages) % pages) * perPage);
  const set = (view: Partial<Pick<Layout, 'showsRows' | 'isZoomed'>>) => () => Object.assign(layout, view);
  const side = isTable || showsThread ? layout.getPane(chosen).thoughts : layout.getPane(chosen).scratchpad;
  const latest = { cycle: Math.max(1, chosen.session.cycles.length), steps: Infinity };
  return {
    panes: isTable && set({ showsRows: false }),
    read:
      !isTable &&
      (() =>
        lab.read({
          view: 'reader',
          logs: [chosen],
          cycle: isDone(chosen.session) ? undefined : Math.max(1, chosen.session.cycles.length),
        })),
    rows: hasSeveral && !isTable && !isZoomed && set({ showsRows: true }),
    zoom: hasSeveral && set({ isZoomed: !isZoomed }),
    unzoom: isZoomed && set({ isZoomed: false }),
    next: !showsThread && shown.length > 1 && move(1),
    previous: !showsThread && shown.length > 1 && move(-1),
    nextPage: !showsThread && pages > 1 && turn(1),
    previousPage: !showsThread && pages > 1 && turn(-1),
    compare:
      tickedInView.length >= 2 && tickedInView.length <= MOST_COLUMNS
        ? () => lab.read({ view: 'reader', logs: tickedInView, cycle: 1 })
        : `First select 2 to ${MOST_COLUMNS} agents with space.`,
    files: offerFiles(lab, chosen, latest, (target) => lab.read(target)),
    sideDown: () => side.by(1),
    sideUp: () => side.by(-1),
  };
}

function groupCommands(roster: Roster, layout: Layout): Handlers<'live'> {
  const { chosen, shown, opened, filter } = roster;
  if (!chosen?.session.header.group) return {};
  const { showsThread } = layout;
  const thread = (): void => layout.showThread(!showsThread);
  if (!showsThread) return { thread };
  // A large study's cell may hold only some members of a group.
  const among = filter === '' ? opened.study.sessions : shown;
  const toMember = (by: number) => () => roster.goTo(findOtherMember(opened, among, chosen, by));
  const hasOthers = findInOtherGroup(shown, chosen, 1) !== chosen;
  const toGroup = (by: number) => hasOthers && (() => roster.goTo(findInOtherGroup(shown, chosen, by)));
  return {
    thread,
    nextMember: toMember(1),
    previousMember: toMember(-1),
    nextGroup: toGroup(1),
    previousGroup: toGroup(-1),
  };
}

/** The commands that also work in the list of cells. */
function studyCommands(lab: Lab, roster: Roster): Handlers<'live'> {
  const { opened, showsCells } = roster;
  const [chosen, ticked] = showsCells ? [undefined, []] : [roster.chosen, roster.tickedInView];
  const meant = chosen && opened.inbox.of(chosen);
  const among = opened.inbox.waiting.filter(({ log }) => ticked.length === 0 || ticked.includes(log));
  const answered = meant && among.includes(meant) ? meant : among[0];
  const goToAttention = (): void => {
    const needingAttention = roster.findNextNeedingAttention();
    if (needingAttention) roster.goTo(needingAttention);
  };
  const filter = async (): Promise<void> => {
    const text = await askFilter(lab, roster.fields, roster.filter, 'opus status:waiting flag:repeats cost>0.5');
    roster.filter = text ?? roster.filter;
    roster.showsCells &&= text === undefined;
    lab.render();
  };
  return {
    attention: opened.census?.needingAttention.size ? goToAttention : 'No agent needs attention.',
    ...studyControls(lab, opened),
    filter: opened.study.sessions.length > 1 && filter,
    search: (showsCells || chosen !== undefined) && (() => promptForSearch(lab, opened, (target) => lab.read(target))),
    savedReply: answered
      ? () => openSavedReplies(lab, opened, answered, among)
      : `No ${ticked.length > 0 ? 'selected agent' : 'message'} is waiting.`,
  };
}

export function Live({ opened }: { opened: OpenedStudy }): ReactNode {
  const lab = useLab();
  const [roster] = useState(() => new Roster(lab, opened));
  const [layout] = useState(() => new Layout(roster, lab.screen.output));
  const isActive = useContext(ActiveContext);
  if (isActive && !roster.showsCells) roster.refresh();
  else roster.unseen.lookAt([]);
  // Retry and silence timers must keep counting when no token arrives to trigger a frame.
  const hasClock = opened.agents.runner?.running.some((log) => opened.agents.getProgress(log));
  useTicker(hasClock ? CLOCK_MS : undefined, () => lab.screen.drawSoon());
  useWaitingClock(opened);

  const commands = isActive ? studyCommands(lab, roster) : {};
  return roster.showsCells ? (
    <Cells roster={roster} commands={commands} onThread={() => layout.showThread(true)} />
  ) : (
    <Agents roster={roster} layout={layout} commands={commands} />
  );
}

function Agents({
  roster,
  layout,
  commands,
}: {
  roster: Roster;
  layout: Layout;
  commands: Handlers<'live'>;
}): ReactNode {
  const lab = useLab();
  const { chosen, shown, cursor, opened } = roster;
  useKeys('live', {
    ...commands,
    ...controls(lab, opened, roster.targets),
    ...listCommands(lab, roster, layout),
    ...viewCommands(lab, roster, layout),
    ...groupCommands(roster, layout),
    say: chosen && (() => writeTo(lab, opened, roster.targets)),
  });
  useReplyKey(opened, chosen);
  useKeys(
    'scrolling',
    layout.isTable || !chosen
      ? cursorMoves(cursor, shown.length, layout.perPage, (index) => roster.choose(index))
      : createScrollHandlers(layout.showsThread ? layout.groups.getThread(chosen) : layout.getPane(chosen).thoughts),
  );

  return (
    <>
      <Canvas paint={(width, height) => layout.paint(width, height, !lab.dialog)} />
      {!lab.dialog && !layout.isTable && <InboxList opened={opened} />}
    </>
  );
}
