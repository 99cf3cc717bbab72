// The reader. It shows one session, or up to four side by side at the same cycle.
import { type ReactNode, useState } from 'react';
import { finishedCycles } from '../../session/session.js';
import { findMembers } from '../../store/groups.js';
import { checkPhrase, type Hit } from '../../study/search.js';
import { readWholeNumber } from '../../text/whole-number.js';
import { spread } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useReplyKey } from '../inbox/reply-box.js';
import { type Handlers, useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import { findInOtherGroup, findOtherMember } from '../live/group-strips.js';
import { type Painted, stackVertically } from '../paint/painted.js';
import { isFile } from '../paint/scratchpad.js';
import { theme } from '../paint/theme.js';
import { Canvas } from '../widgets/canvas.js';
import { refuse } from '../widgets/confirm.js';
import { prompt } from '../widgets/prompt.js';
import { createScrollHandlers, cursorMoves } from '../widgets/use-scrolling.js';
import { useTicker } from '../widgets/use-ticker.js';
import { addNote, labelSession, toggleBookmark } from './annotate.js';
import { offerFiles } from './choose-file.js';
import { chooseSessions } from './choose-sessions.js';
import { forkFrom } from './fork-form.js';
import { keyHistoryPage, sentPage } from './pages.js';
import { changeSpeed, findForkFamily, lastCycle, nextStep, previousStep, USUAL_SECONDS_PER_STEP } from './position.js';
import { questionsTo } from './questions.js';
import { markQuote } from './quote.js';
import { ReaderPanels } from './reader-panels.js';
import { ReaderSearch } from './reader-search.js';
import { ReaderState } from './reader-state.js';
import { MOST_COLUMNS, type Navigation, type ViewProps } from './views.js';

const ITEMS_PER_PAGE = 10;

interface Parts extends Navigation {
  lab: Lab;
  state: ReaderState;
  search: ReaderSearch;
}

/** The commands that are about the cycle in view, which must exist. */
function cycleCommands({ lab, opened, open, state, search }: Parts): Handlers<'reader'> {
  const { log, column, position, entry } = state;
  const { cycle, steps } = position;
  const context = { lab, opened, log, cycle };
  const shown = log.session.cycles[cycle - 1];
  const finished = finishedCycles(log.session);
  const ifThere = (command: () => unknown): (() => unknown) | string =>
    shown ? command : `${log.name} has no cycle ${cycle}.`;
  const ifFinished = (command: () => unknown): (() => unknown) =>
    finished > 0 ? command : () => refuse(lab, `${log.name} has not finished a cycle yet.`);
  const step = Math.max(1, Math.min(steps, shown?.steps.length ?? 0));
  const { hit } = search;
  const chosen = entry === undefined ? undefined : column.entriesAt(position)[entry];
  return {
    quote: ifThere(() => {
      state.showOutline(false);
      return markQuote(context, column.inView, hit?.log === log && hit.cycle === cycle ? hit : undefined);
    }),
    bookmark: ifThere(() => toggleBookmark(context)),
    note: ifThere(() => addNote(context)),
    label: ifFinished(() => labelSession(context)),
    fork: ifThere(() => forkFrom(context)),
    sent: ifThere(() => open({ view: 'page', page: sentPage(opened.study, log, { cycle, step }) })),
    ask: ifFinished(() => open({ view: 'ask', log, cycle: Math.min(cycle, finished), questions: questionsTo(log) })),
    history: chosen && !isFile(chosen) && (() => open({ view: 'page', page: keyHistoryPage(log, chosen.key) })),
    file:
      chosen && isFile(chosen) && (() => open({ view: 'file', log, file: chosen, ...position, phrase: search.phrase })),
    files: offerFiles(lab, log, position, open),
  };
}

function searchCommands({ lab, open, state, search }: Parts): Handlers<'reader'> {
  const goTo = (hit: Hit | undefined): void => {
    search.at = hit;
    if (hit) state.goToHit(hit);
  };
  const find = async (): Promise<void> => {
    const asked = await prompt(lab, {
      title: `Find in ${state.logs.map(({ name }) => name).join(', ')}`,
      read: (text) => ({ phrase: checkPhrase(text), everywhere: false }),
      readAlternative: (text) => ({ phrase: checkPhrase(text), everywhere: true }),
    });
    if (!asked) return;
    if (asked.everywhere) return open({ view: 'search', phrase: asked.phrase });
    search.lookFor({ phrase: asked.phrase });
    goTo(search.neighbour(1));
    lab.render();
  };
  const turn = (direction: 1 | -1): (() => void) | string =>
    search.hits.length > 0 ? () => goTo(search.neighbour(direction)) : 'There are no hits. Press / to search.';
  return { find, nextHit: turn(1), previousHit: turn(-1) };
}

function movingCommands({ lab, opened, open, state, search }: Parts): Handlers<'reader'> {
  const { logs, log, position } = state;
  const { sessions } = opened.study;
  const last = state.lastCycle;
  const jump = async (): Promise<void> => {
    const read = (text: string): number => readWholeNumber('Cycle', text, [1, last]);
    state.goToCycle((await prompt(lab, { title: `Go to cycle (1 to ${last})`, read })) ?? position.cycle);
    lab.render();
  };
  const turn = (by: number): (() => void) | string => {
    const others = sessions.filter((each) => each === log || !logs.includes(each));
    const other = others.at((others.indexOf(log) + by) % others.length) ?? log;
    return other === log ? 'There is no other session.' : () => state.turnTo(other);
  };
  const compare = async (): Promise<void> => {
    const chosen = await chooseSessions(lab, sessions, logs);
    if (!chosen) return;
    const { phrase, at } = search;
    const query = phrase === undefined ? undefined : { phrase, at: at && chosen.includes(at.log) ? at : undefined };
    open({ view: 'reader', logs: chosen, cycle: Math.min(position.cycle, lastCycle(chosen)), query });
  };
  const family = findForkFamily(log, sessions, MOST_COLUMNS);
  return {
    nextCycle: () => state.goToCycle(position.cycle + 1),
    previousCycle: () => state.goToCycle(position.cycle - 1),
    nextStep: () => state.goTo(nextStep(logs, position)),
    previousStep: () => state.goTo(previousStep(logs, position)),
    lastCycle: () => state.goToCycle(last),
    jump,
    nextSession: !state.isInGroup && turn(1),
    previousSession: !state.isInGroup && turn(-1),
    compare,
    parent: family
      ? () => open({ view: 'reader', ...family })
      : 'This session has neither a parent nor a fork in the study.',
    marks: () => open({ view: 'marks' }),
  };
}

function groupCommands({ opened, state }: Parts): Handlers<'reader'> {
  if (!state.isInGroup) return {};
  const { sessions } = opened.study;
  const toMember = (by: number) => () => state.turnTo(findOtherMember(opened, sessions, state.log, by));
  const toGroup = (by: number) => () => state.turnTo(findInOtherGroup(sessions, state.log, by));
  const hasOthers = findMembers(opened.study, state.log).length < sessions.length;
  return {
    nextMember: toMember(1),
    previousMember: toMember(-1),
    nextGroup: hasOthers && toGroup(1),
    previousGroup: hasOthers && toGroup(-1),
    thread() {
      state.wantsThread = !state.showsThread;
      state.showOutline(false);
    },
  };
}

function viewingCommands({ state, search, back }: Parts, ownsSearch: boolean): Handlers<'reader'> {
  const { logs, log, column, entry, showsOutline, isZoomed } = state;
  const toggle = (setting: 'isZoomed' | 'showsReasoning' | 'unfolded') => () => {
    state[setting] = !state[setting];
  };
  const focus = (by: number): (() => void) | false =>
    logs.length > 1
      ? () => state.focus(logs.at((logs.indexOf(log) + by) % logs.length) ?? log)
      : column.hasScratchpad && (() => state.focus(log, entry === undefined ? 0 : undefined));
  const second = showsOutline || (state.showsThread && entry === undefined) ? column.steps : column.scratchpad;
  return {
    open: showsOutline && (() => state.showOutline(false)),
    outline: () => state.showOutline(!showsOutline),
    zoom: toggle('isZoomed'),
    reasoning: toggle('showsReasoning'),
    unfold: toggle('unfolded'),
    focus: focus(1),
    focusBack: focus(-1),
    sideDown: () => second.by(1),
    sideUp: () => second.by(-1),
    back() {
      if (isZoomed) state.isZoomed = false;
      else if (ownsSearch && search.phrase !== undefined) search.lookFor(undefined);
      else if (!showsOutline && state.returnsToOutline) state.showOutline(true);
      else back();
    },
  };
}

function scrollingCommands(state: ReaderState): Handlers<'scrolling'> {
  const { logs, log, column, position, entry } = state;
  if (state.showsOutline) {
    const count = Math.max(1, log.session.cycles.length);
    return cursorMoves(Math.min(position.cycle, count) - 1, count, ITEMS_PER_PAGE, (to) => state.goToCycle(to + 1));
  }
  if (entry === undefined && state.showsThread) return createScrollHandlers(state.thread.scroller);
  if (entry === undefined) return createScrollHandlers(...logs.map((each) => state.getColumn(each).steps));
  return cursorMoves(entry, column.entriesAt(position).length, ITEMS_PER_PAGE, (to) => {
    state.focus(log, to);
    column.scratchpad.to(to);
  });
}

export function Reader({ logs, cycle, query, ...navigation }: ViewProps<'reader'>): ReactNode {
  const lab = useLab();
  const [{ state, search }] = useState(() => {
    const first = new ReaderState(navigation.opened, logs, cycle);
    if (query?.at && query.at.cycle === cycle) first.goToHit(query.at);
    return { state: first, search: new ReaderSearch(navigation.opened, first, query) };
  });
  const [playing, setPlaying] = useState({ on: false, seconds: USUAL_SECONDS_PER_STEP });
  const parts = { ...navigation, lab, state, search };

  const { seconds } = playing;
  const speedUp = (by: 1 | -1) => () => setPlaying({ ...playing, seconds: changeSpeed(seconds, by) });
  const play = (): void => {
    if (state.position.steps === Infinity) state.goTo(nextStep(state.logs, state.position));
    setPlaying({ ...playing, on: true });
  };
  useKeys('reader', {
    ...cycleCommands(parts),
    ...searchCommands(parts),
    ...movingCommands(parts),
    ...groupCommands(parts),
    ...viewingCommands(parts, !query),
    play: !playing.on && play,
    stopPlaying: playing.on && (() => setPlaying({ ...playing, on: false })),
    faster: speedUp(1),
    slower: speedUp(-1),
  });
  useKeys('scrolling', scrollingCommands(state));
  useReplyKey(navigation.opened, state.log);
  useTicker(playing.on && !lab.dialog && !state.showsOutline ? seconds * 1000 : undefined, () => {
    const next = nextStep(state.logs, state.position);
    state.goTo(next);
    setPlaying({ ...playing, on: next !== undefined });
  });

  const { summary, look } = search;
  const paint = (width: number, height: number): Painted => {
    const pace = playing.on ? `▶ playing, ${seconds} s per step (< >) ` : '';
    const status = summary || pace ? [spread([[` ${summary}`, theme.accent]], [[pace, theme.good]], width)] : [];
    const panels = new ReaderPanels(navigation.opened, state, look, !lab.dialog);
    return stackVertically(panels.whole(width, height - status.length), { rows: status });
  };
  return <Canvas paint={paint} />;
}
