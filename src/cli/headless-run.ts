// Runs a study without the lab's screen, and writes its progress to stderr.

import { isSubstituted } from '../models/served-by.js';
import { describeTextCall, describeTurn } from '../session/describe.js';
import type { NewEvent } from '../session/events.js';
import { modelAt } from '../session/script.js';
import { formatProgress, isDone } from '../session/session.js';
import { INTERRUPTED } from '../session/status.js';
import { sum } from '../stats/summary.js';
import type { SessionLog } from '../store/session-log.js';
import {
  describeCost,
  describeEnding,
  describeStandings,
  describeStudyCost,
  describeTokens,
} from '../study/describe.js';
import { isOutOfMoney, isPausedByFullContext, OUT_OF_MONEY } from '../study/running/halts.js';
import { buildEntry, inboxOf } from '../study/running/inbox.js';
import { notifyOfRun } from '../study/running/notify/ntfy.js';
import type { Runner } from '../study/running/runner.js';
import { plural } from '../text/format.js';
import { loadEnvironment } from './environment.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, printJson, tell } from './output.js';
import { sessionRow } from './session-row.js';
import { interruptibly } from './signals.js';

function tellMessage(log: SessionLog, dir: string): void {
  const message = log.unanswered;
  if (!message) return;
  tell(`${log.id} writes, in cycle ${message.cycle}:`);
  for (const line of message.text.split('\n')) tell(`  │ ${line}`);
  tell(`  Answer with: ${commandLine(dir, 'reply', buildEntry(log, message).id, 'your reply')}`);
}

/** `isBrief` leaves out the routine progress of each cycle. */
function describeEvent({ session }: SessionLog, event: NewEvent, isBrief: boolean): string | undefined {
  switch (event.type) {
    case 'cycle_ended': {
      const { spend, header, cycles } = session;
      const cycle = cycles[event.cycle - 1];
      const tokens = `${describeTokens(spend.input + spend.output, spend)} tokens`;
      const parts = isBrief ? [] : [`cycle ${formatProgress(session)}`, tokens, describeCost(spend, header.priced)];
      const textCalls = new Set(cycle?.steps.map(describeTextCall));
      return [...parts, ...textCalls, cycle && describeEnding(session, cycle)].filter(Boolean).join(' · ');
    }
    case 'reply':
      return event.by === 'timeout' ? 'nobody answered in time, so the neutral reply was sent' : undefined;
    case 'summary':
      return `the context was full, so cycles 1 to ${event.through} were summarized`;
    case 'turn':
      return event.leaves === undefined ? describeTurn(event)?.replace(/^/, `its ${event.by}: `) : 'its partner left';
    case 'turn_summary':
      return `the context of its ${event.by} was full, so a summary replaced its first ${plural(event.through, 'exchange')}`;
    case 'call_sent':
      return event.isRestarted && 'its MCP server was restarted and lost its in-memory state';
    case 'fault':
      return event.kind === 'transient' || event.kind === 'unreachable'
        ? `a request failed: ${event.message}`
        : undefined;
    default:
      return undefined;
  }
}

/** Notes that are printed only once, however many steps cause them. */
function notesOn({ session }: SessionLog, step: Extract<NewEvent, { type: 'step' }>): string[] {
  const asked = modelAt(session.header, step.cycle).id;
  const fix =
    session.settings.text_calls === 'mark' ? ' Use --text-calls run to run such calls when they are well-formed.' : '';
  return [
    isSubstituted(asked, step.servedBy) && `${asked} was asked for, but ${step.servedBy} answered.`,
    step.textCall && step.written === undefined && `${asked} wrote a tool call as text, so it was not run.${fix}`,
    step.notice,
  ].flatMap((note) => (note ? [`Note: ${note}`] : []));
}

/** Starts printing progress. Call the function that it returns once the agents have stopped. */
async function narrate(runner: Runner, dir: string): Promise<() => void> {
  // Its table needs the widths of characters, which are slow to load.
  const progress = runner.study.isLarge
    ? new (await import('./large-run-progress.js')).LargeRunProgress(runner)
    : undefined;
  const tellAbout = (log: SessionLog, line: string): void =>
    progress ? progress.remark(log, line) : tell(`${log.id}: ${line}`);
  const told = new Set<string>();
  const tellOnce = (line: string): void => {
    if (!told.has(line)) tell(line);
    told.add(line);
  };
  runner.on('halt', (log, { type, reason }) => {
    // Running out of money pauses every session, and there may be thousands.
    if (OUT_OF_MONEY.test(reason)) tellOnce(`${runner.study.name}: paused: ${reason}`);
    else if (!progress || reason !== INTERRUPTED) tellAbout(log, `${type}: ${reason}`);
  });
  runner.on('event', (log, event) => {
    const line = describeEvent(log, event, progress !== undefined);
    if (line) tellAbout(log, line);
    if (event.type === 'cycle_ended') progress?.noteCycleEnd(log);
    if (event.type === 'message') tellMessage(log, dir);
    for (const note of event.type === 'step' ? notesOn(log, event) : []) tellOnce(note);
  });
  return () => progress?.close();
}

export async function runHeadless(runner: Runner, { dir, json }: CommonOptions): Promise<ExitCode> {
  const { study, unfinished } = runner;
  const scripted = study.scripted ? ' (scripted: no real model is involved)' : '';
  tell(`${study.name}${scripted}: running ${plural(unfinished.length, 'session')}.`);
  if (unfinished.some(({ session }) => session.settings.operator === 'live')) {
    tell('The operator is live: an agent that writes to you will wait for your reply. (--operator auto never waits.)');
  }
  for (const { log } of inboxOf(study)) tellMessage(log, dir);
  const endNarrating = await narrate(runner, dir);
  const endNotifying = notifyOfRun(runner, loadEnvironment(), tell);

  const interrupted = await interruptibly(
    () => runner.start(unfinished).then(() => runner.idle()),
    () => runner.interrupt({ now: true }),
  ).finally(() => runner.close());

  endNarrating();
  const standings = study.sessions.map((log) => runner.standingOf(log));
  const allDone = study.sessions.every(({ session }) => isDone(session));
  const marked = sum(study.sessions.map(({ session }) => session.textCalls.marked));
  const lost = marked > 0 ? [`${plural(marked, 'step')} wrote a tool call as text, which was not run`] : [];
  tell(`${study.name}: ${[...describeStandings(standings), describeStudyCost(study), ...lost].join(' · ')}`);
  const blocked = study.sessions.filter(({ session }) => session.block).length;
  if (blocked > 0) {
    tell(
      `A safety classifier blocked ${plural(blocked, 'session')}. A blocked request is not sent again, and reports leave its session out.`,
    );
  }
  if (runner.unfinished.length > 0) {
    const more = study.sessions.some(({ session }) => isOutOfMoney(session)) ? ['--budget', 'USD'] : [];
    const isFull = study.sessions.some(({ session }) => isPausedByFullContext(session));
    const room = isFull ? ['--context', 'summarize'] : [];
    tell(`Continue with: ${commandLine(dir, 'resume', study.name, ...more, ...room)}`);
  }
  if (json) printJson(study.sessions.map((log, index) => sessionRow(study, log, standings[index])));
  await endNotifying();
  return interrupted ? EXIT.interrupted : allDone ? EXIT.done : EXIT.stoppedShort;
}
