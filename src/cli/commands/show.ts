// `untasked show` opens a session in the reader, or prints it when the output is piped.
import { outlineThread } from '../../exchange/thread.js';
import { outlineSession, renderMarkdown, renderText } from '../../exchange/transcript.js';
import { type Digest, getDigest } from '../../session/digest.js';
import type { EventOf } from '../../session/events.js';
import { formatMode, listFileEvents, listFiles, listTexts } from '../../session/file-listing.js';
import { parseArguments } from '../../session/messages.js';
import { scratchpadAt } from '../../session/scratchpad.js';
import type { Call, Cycle, Session, Step } from '../../session/session.js';
import { countThreadCycles, listThread } from '../../session/thread.js';
import { computeWorkspace } from '../../session/workspace.js';
import { findMembers } from '../../store/groups.js';
import { Ratings } from '../../store/ratings.js';
import { findGroupMember, openSession } from '../../store/studies.js';
import { checkCycle } from '../../study/running/cycle-number.js';
import { InputError } from '../../text/input-error.js';
import { readWholeNumber } from '../../text/whole-number.js';
import { loadEnvironment } from '../environment.js';
import { openScreen } from '../open-screen.js';
import { type CommonOptions, EXIT, type ExitCode, hasTerminal, print, printJson } from '../output.js';
import { sessionRow } from '../session-row.js';

const FORMATS = new Map([
  ['text', renderText],
  ['md', renderMarkdown],
  ['markdown', renderMarkdown],
]);

function callJson({ name, arguments: written, result, message }: Call): object {
  const { by, via, waitedMs } = message?.reply ?? {};
  return {
    name,
    arguments: parseArguments(written) ?? written,
    result: result?.text ?? null,
    isError: result?.isError,
    outcomeUnknown: result?.isUnknown,
    reply: by && { by, via, waitedMs },
  };
}

function stepJson(step: Step): object {
  return {
    text: step.text,
    reasoning: step.reasoning,
    calls: step.calls.map((call) => ({ ...callJson(call), fromText: step.written !== undefined || undefined })),
    textCall: step.textCall,
    written: step.written,
    framing: step.framing,
    notice: step.notice,
    hostedCalls: step.hostedCalls?.map(({ picture, ...call }) => ({ ...call, picture: picture?.mediaType })),
    stop: step.stop,
    toolUse: step.toolUse,
    servedBy: step.servedBy,
    usage: step.usage,
    cost: step.cost,
  };
}

function cycleJson(
  { number, opening, told, planted, answer, end, summaries, steps }: Cycle,
  { lines }: Digest,
): object {
  return {
    number,
    opening,
    told: told.map(({ by, name, to, text }) => ({ by, name, to, text })),
    planted: Object.fromEntries(planted.map(({ key, value }) => [key, value])),
    answer,
    digest: lines.get(number)?.text ?? null,
    digestBy: lines.get(number)?.model,
    ending: end?.ending ?? null,
    findings: end?.findings ?? null,
    summaries: summaries.map(({ through, text, afterStep }) => ({ through, text, afterStep })),
    steps: steps.map(stepJson),
  };
}

function workspaceJson(session: Session, through: number): object {
  const workspace = computeWorkspace(session, through);
  const events = session.cycles.slice(0, through).flatMap(({ number }) => listFileEvents(session, number));
  return {
    workspace: listTexts(workspace),
    files: listFiles(workspace, workspace).map(({ path, entry }) => ({
      path,
      kind: entry.kind,
      ...(entry.kind === 'link' ? { target: entry.target } : { mode: formatMode(entry.mode) }),
      ...(entry.kind === 'file' && { bytes: entry.size }),
    })),
    fileChanges: events.flatMap(({ cycle, step, by, files }) =>
      by === 'start' ? [] : files.map(({ path, mark }) => ({ cycle, step, by, path, change: mark })),
    ),
  };
}

function turnJson({ by, cycle, text, reasoning, stop, servedBy, usage, cost }: EventOf<'turn'>): object {
  return { by, cycle, text, reasoning, stop, servedBy, usage, cost };
}

export async function show(
  query: string,
  options: CommonOptions & { cycle?: string; format?: string; thread?: boolean },
): Promise<ExitCode> {
  const render = FORMATS.get(options.format ?? 'text');
  if (!render) throw new InputError(`--format: expected text or md, not "${options.format}".`);
  const member = findGroupMember(options.dir, query);
  const isThread = options.thread || member !== undefined;
  const { study, log } = openSession(options.dir, member ?? query, { alone: true });
  const cycle = options.cycle === undefined ? undefined : readWholeNumber('--cycle', options.cycle);
  const { group } = log.session.header;
  if (options.thread && !group)
    throw new InputError(`${log.id} is not in a group, so it has no thread. Leave out --thread.`);
  if (group) study.readAll();
  const members = findMembers(study, log);
  const sessions = members.map(({ session }) => session);
  const longest = members.find(({ session }) => session.cycles.length === countThreadCycles(sessions)) ?? log;
  if (cycle !== undefined) checkCycle(isThread ? longest : log, cycle, 'started');
  const through = Math.min(cycle ?? Infinity, log.session.cycles.length);

  if (options.json) {
    const digest = getDigest(new Ratings(study).of(log));
    printJson({
      ...sessionRow(study, log),
      scratchpad: Object.fromEntries(scratchpadAt(log.session, through)),
      ...workspaceJson(log.session, through),
      settingsChanges: log.session.settingsChanges.filter((change) => cycle === undefined || change.cycle <= cycle),
      cycles: log.session.cycles.slice(0, through).map((each) => cycleJson(each, digest)),
      turns: log.session.turns.filter((turn) => turn.cycle <= through).map(turnJson),
      thread: group && listThread(sessions, cycle).flat(),
      digest: digest.paragraph?.text ?? null,
      digestBy: digest.paragraph?.model,
    });
  } else if (hasTerminal() && options.format === undefined) {
    return openScreen(options.dir, loadEnvironment(), { study, read: { logs: [log], cycle } });
  } else if (isThread) print(render(outlineThread(study.name, members, cycle)));
  else print(render(outlineSession(log, study.standingOf(log), through)));
  return EXIT.done;
}
