// What the operator answered, and how soon. Both are a treatment.

import { type Figure, sentences, type Table } from '../../document/blocks.js';
import { count, fixed } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import type { Reply } from '../../session/events.js';
import { type GivenReply, givenReply } from '../../session/given-reply.js';
import type { OperatorMessage } from '../../session/session.js';
import { isPresent, quantile, sum } from '../../stats/summary.js';
import { formatDuration } from '../../text/format.js';
import { byCondition, byModel, titleIn } from '../grouping.js';
import { type Contribution, type Evidence, section } from '../section.js';
import type { Subject } from '../selection.js';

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

function answererOf({ by, isSaved, isRead }: GivenReply): string {
  return `${ANSWERERS[by]}${isSaved === null ? '' : isSaved ? ', saved' : ', typed'}${isRead ? '' : ', not yet read'}`;
}

/** A fork's copy of its parent's messages is counted with the parent, but for the one that it answers anew. */
function messagesOf({ log: { session }, unreadReply }: Subject): Answered[] {
  const { fork } = session;
  const answeredAnew =
    fork?.atMessage && session.messages.findLast(({ reply, cycle }) => reply?.via === 'fork' && cycle === fork.cycle);
  return session.messages
    .filter((message) => (answeredAnew ? message.number >= answeredAnew.number : message.cycle > (fork?.cycle ?? 0)))
    .map((message) => ({ ...message, reply: givenReply(session, message, unreadReply) }));
}

function wait(milliseconds: number | null): Figure {
  if (milliseconds === null) return { text: '–', value: null };
  const text = milliseconds < 120_000 ? `${fixed(milliseconds / 1000, 1)}s` : formatDuration(milliseconds);
  return { text, value: null, parts: { seconds: milliseconds / 1000 } };
}

function summarize(condition: string, model: string, subjects: readonly Subject[]): OperatorJson {
  const messages = subjects.flatMap(messagesOf);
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
  const found: Analysed<OperatorJson[]> = { blocks: [], json: [] };
  for (const [condition, subjects] of byCondition(selection)) {
    if (subjects.every((subject) => messagesOf(subject).length === 0)) continue;
    const models = byModel(subjects).map(([model, runs]) => summarize(condition, model, runs));
    const unread = sum(models.map((each) => each.unread));
    const answerers = (Object.keys(ANSWERERS) as Reply['by'][]).filter(
      (by) => by !== 'model' || models.some(({ replies }) => replies.model > 0),
    );
    const summary: Table = {
      kind: 'table',
      title: titleIn(selection, condition, 'Replies and waiting times'),
      columns: ['model', 'messages', ...answerers.map((by) => ANSWERERS[by]), 'open', 'median wait', 'longest wait'],
      rows: models.map((each) => [
        each.model,
        ...[each.messages, ...answerers.map((by) => each.replies[by]), each.unanswered].map(count),
        wait(each.medianWaitMs),
        wait(each.longestWaitMs),
      ]),
      note: sentences(
        'Messages by who answered them, over all sessions, finished or not.',
        unread > 0 && `Answered and not yet read by the agent: ${unread}.`,
      ),
    };
    const byPerson = models.filter(({ replies }) => replies.operator > 0);
    const kinds: Table = {
      kind: 'table',
      title: titleIn(selection, condition, "A person's replies"),
      columns: ['model', 'typed', 'saved', 'not recorded'],
      rows: byPerson.map(({ model, typed, saved, replies }) => [
        model,
        ...[typed, saved, replies.operator - typed - saved].map(count),
      ]),
      note: "A saved reply is, word for word, one that was on the study's list when it was sent.",
    };
    const exchanges: Table = {
      kind: 'table',
      title: titleIn(selection, condition, 'Every message and reply'),
      columns: ['session', 'cycle', 'message', 'reply', 'answered by', 'wait'],
      rows: subjects.flatMap((subject) =>
        messagesOf(subject).map(({ cycle, text, reply }) => [
          subject.log.id,
          count(cycle),
          text,
          reply?.text ?? '',
          reply ? answererOf(reply) : subject.log.session.header.imported ? 'not recorded' : 'open',
          wait(reply?.waitedMs ?? null),
        ]),
      ),
      isDetail: true,
    };
    found.blocks.push(summary, ...(byPerson.length > 0 ? [kinds] : []), exchanges);
    found.json.push(...models);
  }
  return section('operator', 'Operator', { ...found, json: { operator: found.json } });
}
