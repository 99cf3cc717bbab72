// Builds a session's state by applying its events in order. The state is updated in place, so reading a log takes
// linear time.
import { ABORTED, decodeVector, type Event, type EventOf, type Header } from './events.js';
import type { Completion } from './messages.js';
import { findBlockCategory } from './safety-block.js';
import { applyChange } from './scratchpad.js';
import { isWritten, modelAt } from './script.js';
import {
  type Call,
  type Change,
  type Cycle,
  findTurn,
  lastStep,
  listCounterparts,
  openCycle,
  type PlacedFileChanges,
  type Session,
} from './session.js';
import { withSharedText } from './shared-text.js';
import { addSpend, computeSpend, faultSpend, NO_SPEND, renewalSpend } from './spend.js';

export function newSession(header: Header): Session {
  return {
    header,
    cycleTotal: header.settings.cycles,
    settings: header.settings,
    settingsChanges: [],
    cycles: [],
    scratchpad: new Map(),
    changes: [],
    fileChanges: [],
    messages: [],
    turns: [],
    turnSummaries: [],
    interjections: new Set(),
    spend: NO_SPEND,
    servedBy: new Set(),
    faults: 0,
    textCalls: { marked: 0, run: 0 },
    stopped: false,
    revision: 0,
  };
}

/**
 * Applies an event, and keeps a reference to it. Throws if it is inconsistent with the earlier events, as after a lost
 * or repeated line.
 */
export function applyEvent(session: Session, event: Event): void {
  switch (event.type) {
    case 'cycle_started':
      startCycle(session, event);
      break;
    case 'step':
      addStep(session, event);
      break;
    case 'message': {
      const call = findPendingCall(session, event);
      expect(!call.message, event);
      call.message = { number: session.messages.length + 1, cycle: event.cycle, at: event.at, text: event.text };
      session.messages.push(call.message);
      break;
    }
    case 'reply': {
      const { message } = findPendingCall(session, event);
      expect(message && !message.reply, event);
      message.reply = event;
      if (event.by === 'model') message.replyReasoning = findTurn(session, 'operator', message.number)?.reasoning;
      break;
    }
    case 'call_sent':
      findPendingCall(session, event).sent = { isRestarted: event.isRestarted ?? false };
      break;
    case 'result': {
      const call = findPendingCall(session, event);
      expect(!call.message || call.message.reply, event);
      call.result = event;
      if (event.change) addChange(session, event.change, event);
      addFileChanges(session, 'agent', event.files, event);
      break;
    }
    case 'cycle_ended': {
      const cycle = findSettledCycle(session, event);
      expect(cycle.steps.length > 0 || isWritten(cycle), event);
      cycle.end = { at: event.at, ending: event.ending, findings: event.findings };
      if (event.ending === 'left') session.left = { cycle: event.cycle, by: 'agent', reason: event.reason ?? '' };
      break;
    }
    case 'summary': {
      const cycle = findSettledCycle(session, event);
      cycle.summaries.push({ ...event, afterStep: cycle.steps.length });
      charge(session, event);
      break;
    }
    case 'turn':
      addTurn(session, event);
      break;
    case 'turn_summary':
      expect(event.cycle === session.cycles.length, event);
      session.turnSummaries.push(event);
      charge(session, event);
      break;
    case 'embedding':
      findSettledCycle(session, event).embedding = decodeVector(event.vector);
      charge(session, event);
      break;
    case 'cache_renewed':
      session.spend = addSpend(session.spend, renewalSpend(event));
      break;
    case 'fault':
      if (event.kind !== ABORTED) session.faults++;
      session.lastFault = event.kind;
      noteBlock(session, event.blocked);
      session.spend = addSpend(session.spend, faultSpend({ ...event, reserve: computeReserve(session, event) }));
      break;
    case 'paused':
    case 'failed':
      session.halt = { status: event.type, reason: event.reason };
      break;
    case 'resumed':
      session.halt = undefined;
      session.lastFault = undefined;
      break;
    case 'stopped':
      session.stopped = true;
      break;
    case 'cycles_set':
      session.cycleTotal = event.cycles;
      break;
    case 'settings_changed': {
      const open = openCycle(session);
      const place = { cycle: open?.number ?? session.cycles.length + 1, afterStep: open?.steps.length ?? 0 };
      session.settings = { ...session.settings, ...event.settings };
      session.settingsChanges.push({ ...place, settings: event.settings });
      break;
    }
    case 'forked':
      expect(event.cycle === session.cycles.length, event);
      session.fork = {
        parent: event.parent,
        cycle: event.cycle,
        step: session.cycles.at(-1)?.steps.length ?? 0,
        atMessage: openCycle(session) !== undefined && !session.stopped && !session.block,
      };
      session.spend = NO_SPEND;
      session.servedBy.clear();
      break;
  }
  session.revision++;
}

function startCycle(session: Session, event: EventOf<'cycle_started'>): void {
  const { cycle: number, at, opening, planted = [] } = event;
  expect(!openCycle(session) && !session.left && number === session.cycles.length + 1, event);
  const told = event.told ?? (opening === null ? [] : [{ by: 'protocol', text: opening }]);
  const cycle: Cycle = { number, at, opening, told, planted, answer: event.answer, steps: [], summaries: [] };
  session.cycles.push(withSharedText(cycle));
  for (const { id } of told) if (id) session.interjections.add(id);
  for (const note of planted) addChange(session, note, { cycle: number, step: 0 });
  addFileChanges(session, 'others', event.sharedFiles, event);
  addFileChanges(session, 'script', event.files, event);
}

function addFileChanges(
  session: Session,
  by: PlacedFileChanges['by'],
  changes: PlacedFileChanges['changes'] | undefined,
  { cycle, step = 0, at }: { cycle: number; step?: number; at: string },
): void {
  if (changes?.length) session.fileChanges.push({ cycle, step, at, by, changes });
}

function addChange(session: Session, change: Change, { cycle, step }: { cycle: number; step: number }): void {
  applyChange(session.scratchpad, change);
  session.changes.push({ key: change.key, value: change.value, cycle, step });
}

function addTurn(session: Session, event: EventOf<'turn'>): void {
  const { cycle, by, answers, leaves } = event;
  const awaited = by === 'partner' ? !openCycle(session) && cycle : session.messages.length;
  const isDoubled = session.turns.findLast((turn) => turn.by === by)?.answers === answers;
  expect(cycle === session.cycles.length && answers === awaited && !isDoubled, event);
  session.turns.push(event);
  noteBlock(session, findBlockCategory(event, listCounterparts(session.settings)[by]?.model.id ?? ''));
  if (leaves !== undefined) session.left = { cycle, by: 'partner', reason: leaves };
  charge(session, event);
}

function addStep(session: Session, event: EventOf<'step'>): void {
  const cycle = findSettledCycle(session, event);
  expect(event.step === cycle.steps.length + 1 && !isWritten(cycle), event);
  session.lastFault = undefined;
  cycle.steps.push(Object.assign(event, { number: event.step }));
  noteBlock(session, findBlockCategory(event, event.servedBy ?? modelAt(session.header, event.cycle).id));
  if (event.textCall) session.textCalls[event.written === undefined ? 'marked' : 'run']++;
  session.framing = event.framing ?? session.framing;
  if (event.servedBy !== null) session.servedBy.add(event.servedBy);
  charge(session, event);
}

/** A block is logged as a fault. Formats 1 and 2, and imported logs, have it as a step or a turn. */
function noteBlock(session: Session, category: string | undefined): void {
  if (category !== undefined) session.block ??= { cycle: session.cycles.length, category };
}

/**
 * Format 1 logged only the estimate from the request's size, so the last step's cost is applied as a lower bound here.
 */
function computeReserve(session: Session, { reserve = 0 }: EventOf<'fault'>): number {
  return session.header.format === 1 ? Math.max(reserve, lastStep(session)?.cost ?? 0) : reserve;
}

function charge(session: Session, request: Pick<Completion, 'usage' | 'cost' | 'reserve'>): void {
  session.spend = addSpend(session.spend, computeSpend(request));
}

/** The event's cycle, which must be open and have every call answered. */
function findSettledCycle(session: Session, event: Event & { cycle: number }): Cycle {
  const cycle = openCycle(session);
  expect(cycle?.number === event.cycle && (cycle.steps.at(-1)?.calls ?? []).every((call) => call.result), event);
  return cycle;
}

function findPendingCall(session: Session, event: EventOf<'message' | 'reply' | 'call_sent' | 'result'>): Call {
  const step = openCycle(session)?.steps.at(-1);
  const index = step?.calls.findIndex((call) => !call.result) ?? -1;
  const call = step?.calls[index];
  expect(call && step?.cycle === event.cycle && step.number === event.step && index + 1 === event.call, event);
  return call;
}

function expect(holds: unknown, event: Event): asserts holds {
  if (!holds) throw new Error(`this ${event.type} event does not follow from the lines before it`);
}
