// A fork is a new session that begins with a copy of its parent's events, so it never needs the parent again.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../models/model.js';
import { checkNewModel } from '../../models/providers.js';
import { checkSettings } from '../../protocols/protocols.js';
import { findUnpricedModel } from '../../requests/budget.js';
import {
  type Counterpart,
  type CycleTotal,
  type Event,
  eventSchema,
  FORMAT,
  type Header,
} from '../../session/events.js';
import { findDeparture } from '../../session/hearing.js';
import type { ModelSpec, Price } from '../../session/model-spec.js';
import { listPlayers, listSwaps, modelAt } from '../../session/script.js';
import { isScriptedSession } from '../../session/session.js';
import { seedFrom } from '../../stats/random.js';
import { parseStored } from '../../store/files.js';
import { findMembers } from '../../store/groups.js';
import { type InterjectionRecord, interjectionFile } from '../../store/interjections.js';
import { EVENTS_FILE, type SessionLog } from '../../store/session-log.js';
import { createTogether } from '../../store/session-sets.js';
import { createSession } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import { listServers } from '../../tools/mcp/config.js';
import { checkCanRun } from '../planning/can-run.js';
import { nameSession } from '../planning/dealing.js';
import type { Workload } from '../planning/estimate.js';
import { canHave } from '../planning/offered-tools.js';
import { atLeast } from './cycle-number.js';
import { type Cut, listCuts } from './fork-cuts.js';
import { checkReply } from './inbox.js';

export const MOST_AT_ONCE = 100;
/** These events record how the parent was run, and are not part of its history. */
const NOT_COPIED = new Set<Event['type']>([
  'paused',
  'failed',
  'resumed',
  'stopped',
  'cycles_set',
  'fault',
  'cache_renewed',
]);

export interface ForkRequest {
  cycle: number;
  model?: string;
  price?: Price;
  /** Cuts at the cycle's first message, and answers that with this. */
  reply?: string;
  /** An interjection that starts the fork's first new cycle. */
  say?: Pick<InterjectionRecord, 'text' | 'via'>;
  /** The fork's total; by default its parent's, and with `say` at least one more than it keeps. */
  cycles?: CycleTotal;
  times: number;
}

/** One of the study's models comes with its own settings; any other takes the parent's, so that only one thing changes. */
export function chooseForkModel(study: Study, parent: SessionLog, id?: string, price?: Price): ModelSpec {
  const { header } = parent.session;
  const { model, condition } = header;
  const listed =
    listPlayers(header).find((player) => player.id === id) ??
    study.record.setups.find((setup) => setup.model.id === id && setup.condition === condition)?.model;
  const chosen = id === undefined || id === model.id ? model : (listed ?? { ...model, id, price: undefined });
  return { ...chosen, price: price ?? chosen.price };
}

function checkHasMessage({ id, session }: SessionLog, cycle: number): void {
  const cycles = [...new Set(session.messages.map((message) => String(message.cycle)))];
  if (cycles.includes(String(cycle))) return;
  const known = cycles.length > 0 ? `It sent messages in cycle ${listSome(cycles)}.` : 'It sent none at all.';
  throw new InputError(`${id} sent no message in cycle ${cycle}. ${known}`);
}

async function buildEvents(
  { log: parent, cycle, isGone }: Cut,
  reply: string | undefined,
  at: string,
): Promise<Event[]> {
  const text = parent.isStored ? await readFile(join(parent.folder, EVENTS_FILE), 'utf8') : '';
  const lines = text.split('\n').filter((line) => line.trim());
  const events: Event[] = [];
  for (const line of lines.slice(1)) {
    const event = parseStored(line, eventSchema);
    if (event.type === 'cycle_started' && event.cycle > cycle) break;
    const isDeparture = event.type === 'stopped' || (event.type === 'fault' && event.blocked !== undefined);
    if (!NOT_COPIED.has(event.type) || (isGone && isDeparture)) events.push(event);
    if (event.type === 'message' && event.cycle === cycle && reply !== undefined) {
      const { step, call } = event;
      return [
        ...events,
        { type: 'forked', at, cycle, parent: parent.id },
        { type: 'reply', at, cycle, step, call, text: reply, by: 'operator', via: 'fork', sentAt: at, waitedMs: 0 },
      ];
    }
    if (event.type === 'cycle_ended' && event.cycle === cycle && !isGone) break;
  }
  return [...events, { type: 'forked', at, cycle: Math.min(cycle, parent.session.cycles.length), parent: parent.id }];
}

function planSession(study: Study, parent: SessionLog, order: ForkRequest): Workload {
  const { header, cycleTotal } = parent.session;
  const first = order.cycle + Number(order.reply === undefined);
  const due = modelAt(header, first);
  const next = chooseForkModel(study, parent, order.model ?? due.id, order.price);
  const isChanged = next.id !== due.id;
  const model = isChanged || next.id === header.model.id ? next : header.model;
  const script = header.settings.script.map((cue) =>
    order.price && cue.model?.id === next.id ? { ...cue, model: { ...cue.model, price: order.price } } : cue,
  );
  // The fork's model takes over from one that the script has swapped in. Later swaps still happen.
  if (isChanged && listSwaps(header).some(({ from }) => from <= first)) script.push({ from: first, to: first, model });
  const priced = (side: Counterpart | null): Counterpart | null =>
    order.price && side?.model.id === next.id ? { ...side, model: { ...side.model, price: order.price } } : side;
  const { partner, operator_model } = header.settings;
  const settings = {
    ...header.settings,
    script,
    partner: priced(partner),
    operator_model: priced(operator_model),
    cycles: atLeast(order.cycles ?? cycleTotal, order.cycle + (order.say ? 1 : 0)),
  };
  return { ...header, model, settings, runs: order.times, done: order.cycle - Number(order.reply !== undefined) };
}

interface Copy {
  cut: Cut;
  order: ForkRequest;
  work: Workload;
}

/** The order's changes are for `parent` alone. The other members of its group get only the new total. */
function planCopies(study: Study, parent: SessionLog, order: ForkRequest): Copy[] {
  const { cycle, model = '', say, reply, times } = order;
  const isChanged = say !== undefined || ![modelAt(parent.session.header, cycle + 1).id, ''].includes(model);
  const cuts = listCuts(study, parent, { cycle, atMessage: reply !== undefined, isChanged });
  // One that has gone may have missed a new total.
  const total = cuts.find(({ log }) => findDeparture(log.session) === undefined)?.log.session.cycleTotal;
  const { cycles } = planSession(study, parent, { ...order, cycles: order.cycles ?? total }).settings;
  return cuts.map((cut) => {
    const own = cut.log === parent ? { ...order, cycles } : { cycle: cut.cycle, cycles, times };
    return { cut, order: own, work: planSession(study, cut.log, own) };
  });
}

/** What `forkSession` would add. */
export function forkWork(study: Study, parent: SessionLog, order: ForkRequest): Workload[] {
  return planCopies(study, parent, order).flatMap(({ cut, work }) => (cut.isGone ? [] : work));
}

/** A notice about the state that a fork cannot copy from its parent. */
export function forkNotice(study: Study, log: SessionLog): string | undefined {
  const servers = listServers(findMembers(study, log).map(({ session }) => session.header));
  if (servers.length === 0) return undefined;
  return `A fork cannot copy the state of an MCP server. It starts a new instance of ${listSome(servers)}, or shares the parent's if the server is reached over HTTP.`;
}

/** Checks that the copy can run, and gives its header but for the seed, and its events. */
async function prepareCopy(
  study: Study,
  { cut, order, work }: Copy,
  at: string,
  env: Environment,
): Promise<[Header, ...Event[]]> {
  const { model, settings } = work;
  const { header } = cut.log.session;
  checkSettings(header.protocol, { ...settings, group: header.group }, order.cycle + (order.say ? 2 : 1));
  if (!study.record.setups.flatMap(listPlayers).some(({ id }) => id === model.id)) checkNewModel(model, env);
  if (!cut.isGone) await checkCanRun([{ model, settings }], study.record.budget, env);
  const own: Header = {
    ...header,
    format: FORMAT,
    imported: undefined,
    scriptedHistory: isScriptedSession(header) || undefined,
    at,
    model,
    priced: (await findUnpricedModel({ model, settings }, env)) === undefined,
    settings,
    tools: header.tools.filter((tool) => canHave(model, tool)),
  };
  return [own, ...(await buildEvents(cut, order.reply, at))];
}

/** Returns the new sessions' names, which for a member are its whole group's. Whichever process runs the study starts them. */
export async function forkSession(
  study: Study,
  parent: SessionLog,
  order: ForkRequest,
  env: Environment,
): Promise<string[]> {
  const copies = planCopies(study, parent, order);
  if (order.times > MOST_AT_ONCE) throw new InputError(`At most ${MOST_AT_ONCE} forks can be made at once.`);
  if (order.say) checkReply(order.say.text, 'text');
  if (order.reply !== undefined) {
    checkReply(order.reply);
    checkHasMessage(parent, order.cycle);
  }

  const at = new Date().toISOString();
  const logs: [Header, ...Event[]][] = [];
  for (const copy of copies) logs.push(await prepareCopy(study, copy, at, env));
  const taken = new Set(study.sessions.map(({ name }) => name));
  const made: string[] = [];

  for (let number = 1; made.length < order.times * copies.length; number++) {
    const id = `${parent.session.header.group?.id ?? parent.name}-f${number}`;
    const names = logs.map(([header]) => nameSession(id, header));
    // A fork that was moved out of the study keeps its name reserved, because its spending is recorded under that name.
    if (names.some((name) => taken.has(name) || study.hasSpent(name))) continue;
    const create = (name: string, index: number): Promise<boolean> => {
      const [header, ...events] = logs[index] as [Header, ...Event[]];
      const own = { ...header, seed: seedFrom(header.seed, name), group: header.group && { ...header.group, id } };
      const said = copies[index]?.order.say;
      return createSession(
        study.folder,
        name,
        [own, ...events],
        said ? [interjectionFile({ ...said, sentAt: at })] : [],
      );
    };
    if (await createTogether(study.folder, names, create)) made.push(...names);
  }
  return made;
}
