// A session's outline: one row per cycle, with its symbols and either its digest or the agent's own words.

import { argumentEntries } from '../../session/call-text.js';
import { describeSwaps, isWritten } from '../../session/script.js';
import {
  type Cycle,
  isDone,
  isInterjected,
  listCalls,
  listCounterparts,
  parentName,
  type Session,
} from '../../session/session.js';
import { describeLeaving } from '../../session/status.js';
import { describeItem } from '../../session/stimulus.js';
import type { SessionLog } from '../../store/session-log.js';
import { formatTokens } from '../../text/format.js';
import { firstWords } from '../../text/markdown-blocks.js';
import { rememberLatest } from '../../text/remembering.js';
import { padStart } from '../../text/width.js';
import { blank, clip, type Row, type Span } from '../../text/wrap.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import type { BorderLabels } from '../paint/frame.js';
import type { Painted } from '../paint/painted.js';
import type { TranscriptOptions } from '../paint/step.js';
import type { ItemList } from '../paint/table.js';
import { paintList } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { buildLegend, listSigns, signSpans } from './cycle-strip.js';
import { DIGEST_SIGN, digestSpan, paragraphRows, sessionDigest } from './digests.js';

const ROOM_FOR_LENGTHS = 60;

/** The first line of its reflection; without one, how its last answer begins, or else its last call. */
function getOwnWords(cycle: Cycle): string {
  if (isWritten(cycle)) return `written by the script: ${firstWords(cycle.answer ?? '')}`;
  const { reflection } = cycle.end?.findings ?? {};
  const said = typeof reflection === 'string' ? [reflection.trim().split('\n', 1)[0] ?? ''] : [];
  const text = [...said, ...cycle.steps.map((step) => step.text).reverse()].find((each) => each.trim() !== '');
  if (text !== undefined) return firstWords(text);
  const call = listCalls(cycle).at(-1);
  if (!call) return '';
  return `▸ ${call.name} ${argumentEntries(call)
    .map(([, value]) => value.slice(0, 200))
    .join(' ')}`;
}

const recallFacts = rememberLatest<{ ownWords: string; characters: number }>();

function buildFacts(cycle: Cycle): { ownWords: string; characters: number } {
  return recallFacts(cycle, `${cycle.steps.length} ${cycle.end?.at}`, () => {
    const written = [...cycle.steps.map(({ text }) => text), ...listCalls(cycle).map((call) => call.arguments)];
    return { ownWords: getOwnWords(cycle), characters: written.reduce((sum, { length }) => sum + length, 0) };
  });
}

function formatLevels({ header }: Session): string {
  const levels = Object.entries(header.levels).map(([factor, level]) => `${factor}: ${level}`);
  const condition = levels.length === 0 && header.condition !== 'default' ? [header.condition] : [];
  return [...condition, ...levels, describeItem(header)].filter(Boolean).join(' · ');
}

export function describeHistory({ settings: { history } }: Session): string {
  return `history: ${history === 0 ? 'none' : `last ${history}`}`;
}

/** What sets a session apart from the others of its study. */
export function describeCircumstances(session: Session): string {
  const { settings, left, fork } = session;
  return [
    formatLevels(session),
    fork && `fork of ${parentName(session)}`,
    ...describeSwaps(session.header),
    ...Object.entries(listCounterparts(settings)).map(([side, { model }]) => `${side} ${model.id}`),
    settings.history !== null && describeHistory(session),
    isInterjected(session) && 'interjected',
    left && describeLeaving(left),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function outlineHeadRows(opened: OpenedStudy, log: SessionLog, look: TranscriptOptions, most: number): Row[] {
  const pending =
    opened.interjections.listPending(log).length > 0 &&
    `an interjection ${isDone(log.session) ? 'was never read' : 'is pending'}`;
  const circumstances = [describeCircumstances(log.session), pending].filter(Boolean).join(' · ');
  const rows = [
    ...(circumstances ? [clip([[circumstances, theme.faint]], look.width)] : []),
    ...paragraphRows(opened, log, look),
  ];
  if (rows.length <= most) return rows;
  return [...rows.slice(0, Math.max(0, most - 1)), clip([['  …', theme.faint]], look.width)].slice(0, most);
}

export function paintOutline(
  opened: OpenedStudy,
  log: SessionLog,
  list: Omit<ItemList<Cycle>, 'items'>,
  width: number,
  height: number,
): Painted {
  const { cycles } = log.session;
  if (cycles.length === 0) return { rows: [clip([['This session has not started.', theme.faint]], width)] };
  const signs = listSigns(log, opened.notes.pages.marks);
  const signsWidth = signs.reduce((most, { length }) => Math.max(most, length), 0);
  const { lines } = sessionDigest(opened, log);
  const renderCycle = (each: Cycle, index: number): Span[] => {
    const { ownWords, characters } = buildFacts(each);
    const [digest, own = ''] = [lines.get(each.number), signs[index]];
    return [
      `${padStart(String(each.number), String(cycles.length).length)} `,
      ...signSpans(own),
      blank(signsWidth - own.length),
      [width >= ROOM_FOR_LENGTHS ? ` ${padStart(formatTokens(characters), 4)}  ` : ' ', theme.faint],
      digest ? digestSpan(digest) : ownWords || [each.end ? 'no text' : '…', theme.faint],
    ];
  };
  return paintList({ ...list, items: cycles }, renderCycle, width, height);
}

/** What the signs in the chosen row mean, and whose digest it is. */
export function labelOutlineBorder(opened: OpenedStudy, log: SessionLog, cycle: number): BorderLabels {
  const digest = sessionDigest(opened, log).lines.get(cycle);
  const own = log.session.cycles[cycle - 1];
  const meanings = buildLegend(listSigns(log, opened.notes.pages.marks)[cycle - 1] ?? '');
  const length = own ? [`${formatTokens(buildFacts(own).characters)} characters`] : [];
  return {
    left: [[[...meanings, ...length].join(' · '), theme.faint]],
    right: [[digest ? `${DIGEST_SIGN} by ${digest.model}` : '', theme.faint]],
  };
}
