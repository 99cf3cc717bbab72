// A session as plain text or Markdown.
import { argumentLines, hostedOutcome } from '../session/call-text.js';
import type { Reply } from '../session/events.js';
import { scratchpadAt } from '../session/scratchpad.js';
import {
  type Call,
  type Cycle,
  isScriptedSession,
  progressOf,
  type Session,
  type Step,
  spokenOpening,
} from '../session/session.js';
import type { Standing } from '../session/status.js';
import type { SessionLog } from '../store/session-log.js';
import {
  describeChangesAt,
  describeCost,
  describeEnding,
  describeReplier,
  describeTextCall,
  substitutesOf,
} from '../study/describe.js';
import { codeBlock, escapeMarkdown } from '../text/markdown-escape.js';

/** `label` is the lab's wording, though it may hold a name that a model chose; `text` is quoted whole. */
interface Entry {
  label: string;
  text?: string;
}

interface Outline {
  title: string;
  facts: string;
  sections: { heading: string; entries: Entry[] }[];
}

function callEntries(call: Call, unread: Reply | undefined): Entry[] {
  const { reply } = call.message ?? {};
  const waiting = unread ? { label: 'reply, not yet read', text: unread.text } : { label: 'no reply yet' };
  const outcome = reply
    ? { label: describeReplier(reply), text: reply.text }
    : call.result
      ? { label: 'result', text: call.result.text }
      : call.message
        ? waiting
        : { label: 'not run yet' };
  return [{ label: `call ${call.name}`, text: argumentLines(call).join('\n') }, outcome];
}

function stepEntries(step: Step, unread: Reply | undefined): Entry[] {
  const { reasoning, hostedCalls = [], text, calls, stop, stopDetail } = step;
  const textCall = describeTextCall(step);
  return [
    ...(reasoning.trim() ? [{ label: 'reasoning', text: reasoning.trim() }] : []),
    ...hostedCalls.flatMap((call) => [
      { label: `call ${call.name}, run by the service`, text: argumentLines(call).join('\n') },
      { label: 'result', text: hostedOutcome(call).join('\n') },
    ]),
    ...(text.trim() ? [{ label: 'agent', text: text.trim() }] : []),
    ...(stop === 'complete' ? [] : [{ label: `${stop} (${stopDetail})` }]),
    ...(textCall ? [{ label: textCall }] : []),
    ...calls.flatMap((call) => callEntries(call, unread)),
  ];
}

function cycleEntries(session: Session, cycle: Cycle, unread: Reply | undefined): Entry[] {
  const after = (step: number): Entry[] => [
    ...describeChangesAt(session, cycle, step).map((label) => ({ label })),
    ...cycle.summaries
      .filter(({ afterStep }) => afterStep === step)
      .map(({ through, text }) => ({ label: `summary that replaces cycles 1 to ${through}`, text })),
  ];
  const ending = cycle.end ? describeEnding(session, cycle) : 'unfinished';
  const opening = spokenOpening(cycle);
  const told = opening === undefined ? [] : [{ label: 'told', text: opening }];
  const entries = [
    ...told,
    ...after(0),
    ...cycle.steps.flatMap((step) => [...stepEntries(step, unread), ...after(step.number)]),
  ];
  return ending ? [...entries, { label: ending }] : entries;
}

function outlineOf(log: SessionLog, { status, reason }: Standing, through: number): Outline {
  const { id, session } = log;
  const unread = log.unreadReply();
  const { header, fork, spend } = session;
  const facts = [
    header.model.id,
    isScriptedSession(header) && 'scripted',
    ...substitutesOf(session).map((served) => `answered by ${served}`),
    `condition ${header.condition}`,
    fork && `fork of ${fork.parent} at cycle ${fork.cycle}`,
    reason ? `${status} (${reason})` : status,
    `${progressOf(session)} cycles`,
    describeCost(spend, header.priced),
  ];
  const scratchpad = [...scratchpadAt(session, through)].map(([label, text]) => ({ label, text }));
  return {
    title: id,
    facts: facts.filter(Boolean).join(' · '),
    sections: [
      ...session.cycles
        .slice(0, through)
        .map((cycle) => ({ heading: `Cycle ${cycle.number}`, entries: cycleEntries(session, cycle, unread) })),
      { heading: `Scratchpad at cycle ${through}`, entries: scratchpad.length > 0 ? scratchpad : [{ label: 'empty' }] },
    ],
  };
}

const oneLine = (label: string): string => label.replace(/\s+/g, ' ');

export function transcriptText(log: SessionLog, standing: Standing, through: number): string {
  const { title, facts, sections } = outlineOf(log, standing, through);
  const entryText = ({ label, text }: Entry): string =>
    `[${oneLine(label)}]${text ? `\n${text.replace(/(^|\n)(?=.)/g, '$1  ')}` : ''}`;
  const body = sections.flatMap(({ heading, entries }) => [`── ${heading} ──`, ...entries.map(entryText)]);
  return [`${title}\n${facts}`, ...body].join('\n\n');
}

export function transcriptMarkdown(log: SessionLog, standing: Standing, through: number): string {
  const { title, facts, sections } = outlineOf(log, standing, through);
  const entryText = ({ label, text }: Entry): string =>
    `**${escapeMarkdown(oneLine(label).trim())}**${text ? `\n\n${codeBlock(text)}` : ''}`;
  const body = sections.flatMap(({ heading, entries }) => [`## ${heading}`, ...entries.map(entryText)]);
  return [`# ${escapeMarkdown(title)}`, escapeMarkdown(facts), ...body].join('\n\n');
}
