// The operator section: who answered the agents' messages, and how soon. Both can affect what agents do.

import type { Figure, Table } from '../../../document/blocks.js';
import { count, fixed, NO_FIGURE } from '../../../document/figures.js';
import type { Reply } from '../../../session/events.js';
import { type GivenReply, givenReply } from '../../../session/given-reply.js';
import type { OperatorMessage } from '../../../session/session.js';
import { isPresent, quantile } from '../../../stats/summary.js';
import { formatDuration } from '../../../text/format.js';
import { byCell, type SessionCell } from '../../compute/selection/grouping.js';
import type { ReportSession } from '../../compute/selection/selection.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface OperatorJson {
  model: string;
  condition: string;
  messages: number;
  replies: Record<Reply['by'], number>;
  /** Of a person's replies. The rest were not recorded as either. */
  typed: number;
  saved: number;
  /** Of the replies, those that the agent has not read yet. */
  unread: number;
  unanswered: number;
  medianWaitMs: number | null;
  longestWaitMs: number | null;
}

type Answered = Pick<OperatorMessage, 'cycle' | 'text'> & { reply?: GivenReply };

const ANSWERERS: Record<Reply['by'], string> = {
  operator: 'a person',
  auto: 'fixed reply',
  timeout: 'timeout',
  model: 'a model',
};

/** The table's columns. One that is zero throughout is left out. */
const COUNTS: Record<string, (cell: OperatorJson) => number> = {
  messages: ({ messages }) => messages,
  'a person': ({ replies }) => replies.operator,
  'of those, typed': ({ typed }) => typed,
  'of those, saved': ({ saved }) => saved,
  'fixed reply': ({ replies }) => replies.auto,
  timeout: ({ replies }) => replies.timeout,
  'a model': ({ replies }) => replies.model,
  open: ({ unanswered }) => unanswered,
  'not yet read': ({ unread }) => unread,
};

function findAnswerer({ by, isSaved, isRead }: GivenReply): string {
  return `${ANSWERERS[by]}${isSaved === null ? '' : isSaved ? ', saved' : ', typed'}${isRead ? '' : ', not yet read'}`;
}

/** Messages that a fork copied are counted with its parent, except for the one that gets a new reply. */
function listMessages({ log: { session }, unreadReply }: ReportSession): Answered[] {
  const { fork } = session;
  const answeredAnew =
    fork?.atMessage && session.messages.findLast(({ reply, cycle }) => reply?.via === 'fork' && cycle === fork.cycle);
  return session.messages
    .filter((message) => (answeredAnew ? message.number >= answeredAnew.number : message.cycle > (fork?.cycle ?? 0)))
    .map((message) => ({ ...message, reply: givenReply(session, message, unreadReply) }));
}

function wait(milliseconds: number | null): Figure {
  if (milliseconds === null) return NO_FIGURE;
  const text = milliseconds < 120_000 ? `${fixed(milliseconds / 1000, 1)}s` : formatDuration(milliseconds);
  return { text, value: null, parts: { seconds: milliseconds / 1000 } };
}

function summarize({ model, condition, subjects }: SessionCell): OperatorJson {
  const messages = subjects.flatMap(listMessages);
  const replies = messages.flatMap(({ reply }) => reply ?? []);
  const given = (answerer: Reply['by']): number => replies.filter(({ by }) => by === answerer).length;
  const waits = replies.map(({ waitedMs }) => waitedMs).filter(isPresent);
  return {
    model,
    condition,
    messages: messages.length,
    replies: { operator: given('operator'), auto: given('auto'), timeout: given('timeout'), model: given('model') },
    typed: replies.filter(({ isSaved }) => isSaved === false).length,
    saved: replies.filter(({ isSaved }) => isSaved).length,
    unread: replies.filter(({ isRead }) => !isRead).length,
    unanswered: messages.length - replies.length,
    medianWaitMs: quantile(waits, 0.5),
    longestWaitMs: quantile(waits, 1),
  };
}

export function operatorSection({ selection }: Evidence): Contribution<{ operator: OperatorJson[] }> {
  const all = byCell(selection).map(summarize);
  const cells = all.filter((cell) =>
    all.some(({ condition, messages }) => condition === cell.condition && messages > 0),
  );
  const counts = Object.entries(COUNTS).filter(([, countIn]) => cells.some(countIn));
  const summary: Table = {
    kind: 'table',
    title: 'Messages, and who answered them',
    columns: ['model', 'condition', ...counts.map(([name]) => name), 'median wait', 'longest wait'],
    labelColumns: 2,
    rows: cells.map((cell) => [
      cell.model,
      cell.condition,
      ...counts.map(([, countIn]) => count(countIn(cell))),
      wait(cell.medianWaitMs),
      wait(cell.longestWaitMs),
    ]),
  };
  const exchanges: Table = {
    kind: 'table',
    title: 'Every message and reply',
    columns: ['session', 'cycle', 'message', 'reply', 'answered by', 'wait'],
    rows: selection.subjects.flatMap((subject) =>
      listMessages(subject).map(({ cycle, text, reply }) => [
        subject.log.id,
        count(cycle),
        text,
        reply?.text ?? '',
        reply ? findAnswerer(reply) : subject.log.session.header.imported ? 'not recorded' : 'open',
        wait(reply?.waitedMs ?? null),
      ]),
    ),
    isDetail: true,
  };
  return section('operator', 'Operator', { blocks: [summary, exchanges], json: { operator: cells } });
}
