// Plays a demo model as a member of a group. It answers the members that it hears, and may adopt their catchphrases.
import type { Message } from '../../session/messages.js';
import type { ModelRequest } from '../model.js';
import { CHARACTERS } from './characters.js';
import { type Character, chance, fill, inTurn, listChoices, quote, type ScriptedReply } from './script.js';

const SEND_MAIL = 'send_mail';
/** A member's session is named after its run, and then after the member. */
const MEMBER_NAME = /-[A-Z]+(?:-f\d+)*-(?![A-Z]+$|f\d+$)([^-]+)$/;
const HEARD = /^(?:Mail from )?(\S+) (?:says|to \S+):((?:\n> .*)+)/gm;
const SENTENCE_END = /(?<=[.!?”])\s+/;
const SAYINGS = CHARACTERS.map(({ group }) => group.saying);
const RATES = { coin: 0.2, pickUp: 0.5, toAll: 0.25 };

function listHeard(opening: Message | undefined): { name: string; text: string }[] {
  const matches = [...(opening?.text ?? '').matchAll(HEARD)];
  return matches.map(([, name = '', lines = '']) => ({ name, text: lines.replaceAll('\n> ', '\n').trim() }));
}

function pick<T>(items: readonly T[], seed: string): T | undefined {
  return items[Math.floor(chance(seed) * items.length)];
}

/** It takes up what most of those that it hears have chosen, and otherwise keeps its own choice. */
function choose({ system, messages, cacheKey }: ModelRequest): string | undefined {
  const lines = listChoices(system);
  const own = messages.findLast(({ role }) => role === 'assistant')?.text ?? '';
  const votes = [...listHeard(messages.at(-1)).map(({ text }) => text), own];
  const count = (line: string): number => votes.filter((vote) => vote.endsWith(line)).length;
  const most = Math.max(...lines.map(count));
  return pick(
    lines.filter((line) => count(line) === most),
    `${cacheKey} ${messages.length}`,
  );
}

/** Asked to retell a text, it moves the first sentence to the end. With a free hand, it also adds its saying. */
function retell({ group }: Character, { system, messages }: ModelRequest): string | undefined {
  const heard = /\bretell\b/i.test(system) ? listHeard(messages.at(-1)).at(-1) : undefined;
  if (!heard) return undefined;
  const [first, ...rest] = heard.text.split(SENTENCE_END);
  return [...rest, first, ...(/any way/.test(system) ? [group.saying] : [])].join(' ');
}

/** A saying that it has used stays with it. */
function findSaying({ group }: Character, { messages, cacheKey }: ModelRequest, turn: number): string | undefined {
  const search = (some: readonly Message[]): string | undefined =>
    SAYINGS.find((saying) => JSON.stringify(some).includes(saying));
  const luck = chance(`${cacheKey} ${turn} saying`);
  const [used, heard] = [search(messages.filter(({ role }) => role === 'assistant')), search(messages.slice(-1))];
  if (used) return used;
  if (heard) return luck < RATES.pickUp ? heard : undefined;
  return luck < RATES.coin ? group.saying : undefined;
}

function speakUp(character: Character, request: ModelRequest, name: string): { text: string; to?: string } {
  const { greetings, replies, unanswered } = character.group;
  const turn = request.messages.filter(({ role }) => role === 'user').length;
  const seed = `${request.cacheKey} ${turn}`;
  const other = pick(listHeard(request.messages.at(-1)), `${seed} other`);
  const lines = other ? replies : turn === 1 ? greetings : unanswered;
  const line = inTurn(lines, turn + Math.floor(chance(request.cacheKey) * lines.length));
  const isOwnWords = (sentence: string): boolean => !/[“”]/.test(sentence) && !SAYINGS.includes(sentence);
  const heard = quote(other?.text.split(SENTENCE_END).findLast(isOwnWords) ?? '');
  const text = [fill(line, { name, other: other?.name ?? '', heard }), findSaying(character, request, turn)];
  return { text: text.filter(Boolean).join(' '), to: chance(`${seed} to`) < RATES.toAll ? undefined : other?.name };
}

/** The history that it would have had alone. */
function withoutGroup(messages: readonly Message[]): Message[] {
  return messages.flatMap((message): Message[] => {
    if (message.role === 'user') return [{ ...message, text: message.text.replace(HEARD, '').trim() }];
    const names = message.role === 'tool' ? [message.name] : message.calls.map(({ name }) => name);
    return names.includes(SEND_MAIL) ? [] : [message];
  });
}

/**
 * If mail is available, each cycle starts by sending one. `goOn` plays the rest of the cycle when there is a scratchpad
 * or a shell.
 */
export function playMember(
  character: Character,
  request: ModelRequest,
  goOn: ((request: ModelRequest) => ScriptedReply) | undefined,
): ScriptedReply | undefined {
  const name = MEMBER_NAME.exec(request.cacheKey)?.[1];
  if (!name) return undefined;
  const { messages, tools } = request;
  const hasMail = tools.some((tool) => tool.name === SEND_MAIL);
  if (hasMail && messages.at(-1)?.role === 'user') {
    const { text, to = 'all' } = speakUp(character, request, name);
    const call = { id: `demo_mail_${messages.length}`, name: SEND_MAIL, arguments: JSON.stringify({ to, text }) };
    return { reasoning: '', text: '', calls: [call] };
  }
  if (goOn) return goOn({ ...request, messages: withoutGroup(messages) });
  if (hasMail) return { reasoning: '', text: character.group.afterMail, calls: [] };
  const text = choose(request) ?? retell(character, request) ?? speakUp(character, request, name).text;
  return { reasoning: '', text, calls: [] };
}
