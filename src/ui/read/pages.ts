// The reader's side pages.
import { agentHistory, framingAt, type Place } from '../../session/history.js';
import type { Message } from '../../session/messages.js';
import { changesOf, type ScratchpadEntry } from '../../session/scratchpad.js';
import type { SessionLog } from '../../store/session-log.js';
import { plural } from '../../text/format.js';
import { blank, type Row } from '../../text/wrap.js';
import { rule } from '../paint/frame.js';
import { wrapLines } from '../paint/prose.js';
import { valueRows } from '../paint/scratchpad.js';
import type { Page } from '../widgets/pager.js';

type Part = [heading: string, rowsOf: (width: number) => Row[]];

function pageOf(title: string, parts: readonly Part[]): Page {
  const content: Page['content'] = (width) => ({
    count: parts.length,
    rowsOf(block) {
      const [heading, rowsOf] = parts[block] as Part;
      return [rule(heading, width), ...rowsOf(width), blank(width)];
    },
  });
  return { title, content };
}

const verbatim = (heading: string, text: string): Part => [heading, (width) => wrapLines([text], width)];

function messageParts(message: Message, model: string): Part[] {
  if (message.role === 'user') return [verbatim('user', message.text)];
  if (message.role === 'tool')
    return [verbatim(`result of ${message.name}${message.isError ? ', as an error' : ''}`, message.text)];
  const { text, calls, native } = message;
  const lines = [text, ...calls.map((call) => `▸ ${call.name} ${call.arguments}`)].filter(Boolean);
  const own: Part = [
    "the same turn in the service's own form, with its reasoning",
    (width) => wrapLines([JSON.stringify(native?.content)], width),
  ];
  return [verbatim('assistant', lines.join('\n')), ...(native?.model === model ? [own] : [])];
}

/** The request that a step answered, rebuilt by the same fold that made it. */
export function sentPage({ name, session }: SessionLog, place: Place): Page {
  const { prompt, tools, model } = session.header;
  const { price: _, id, ...settings } = model;
  const messages = agentHistory(session, place);
  const framing = framingAt(session, place);
  const set = Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : [`${key}: ${value}`]));
  return pageOf(`Sent to ${name} at cycle ${place.cycle}, step ${place.step} · ${plural(messages.length, 'message')}`, [
    verbatim('model', [id, ...set].join('\n')),
    verbatim('system prompt', prompt),
    verbatim(
      'tools',
      tools.map((tool) => `${tool.name}: ${tool.description}\n  ${JSON.stringify(tool.parameters)}`).join('\n') ||
        'none',
    ),
    ...(framing ? [verbatim("what the model's chat format adds", framing)] : []),
    ...messages.flatMap((message) => messageParts(message, id)),
  ]);
}

export function keyHistoryPage({ name, session }: SessionLog, key: string): Page {
  const parts: Part[] = [];
  let before: string | undefined;
  for (const cycle of session.cycles) {
    for (const { value } of changesOf(cycle).filter((change) => change.key === key)) {
      const mark = value === null ? 'deleted' : before === undefined ? 'added' : 'changed';
      const entry: ScratchpadEntry = { key, value: value ?? before ?? '', mark, before };
      parts.push([
        `cycle ${cycle.number} · ${value === before ? 'written again, unchanged' : mark}`,
        (width) => valueRows(entry, width),
      ]);
      before = value ?? undefined;
    }
  }
  return pageOf(`History of "${key}" in ${name} · ${plural(parts.length, 'change')}`, parts);
}
