// Renders a study's quotes, notes and bookmarks as Markdown.
import type { Header } from '../session/events.js';
import { inReadingOrder, type Mark } from '../session/marks.js';
import { isScripted } from '../session/model-spec.js';
import { isOwnWords } from '../session/passages.js';
import { modelAt } from '../session/script.js';
import { isScriptedSession } from '../session/session.js';
import type { Study } from '../store/study.js';
import { blockQuote, escapeMarkdown } from '../text/markdown-escape.js';

const HEADINGS = { quote: 'Quotes', note: 'Notes', bookmark: 'Bookmarks' } as const;

/**
 * Credits a quote to the model that wrote it, which may be the partner or the operator. Text that the agent only
 * received is marked as such.
 */
function findSpeaker(header: Header, { where = 'text', cycle }: Mark): (string | false)[] {
  const player = modelAt(header, cycle).id;
  if (where === 'written') return ['written by the script'];
  if (where.startsWith('partner') || where === 'reply reasoning') {
    const id = header.settings[where === 'reply reasoning' ? 'operator_model' : 'partner']?.model.id;
    return [where, id ?? false, id !== undefined && isScripted(id) && 'scripted'];
  }
  if (!isOwnWords({ where })) return [`${where} to ${player}`];
  return [player, isScriptedSession(header) && 'scripted', where !== 'text' && where];
}

function describeSource(study: Study, mark: Mark): string {
  const header = study.sessions.find(({ name }) => name === mark.session)?.session.header;
  const about = (header ? findSpeaker(header, mark) : [mark.where !== 'text' && mark.where]).filter(Boolean).join(', ');
  return escapeMarkdown(`${study.name}/${mark.session}, cycle ${mark.cycle}${about ? ` (${about})` : ''}`);
}

export function marksMarkdown(study: Study, marks: readonly Mark[]): string {
  const formatEntry = (mark: Mark): string => {
    const source = describeSource(study, mark);
    if (mark.kind === 'quote') return `${blockQuote(mark.text)}\n>\n> — ${source}`;
    return mark.kind === 'note' ? `**${source}:** ${escapeMarkdown(mark.text)}` : `- ${source}`;
  };
  const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const entries = inReadingOrder(marks).filter((mark) => mark.kind === kind);
    return entries.length > 0 ? [`## ${heading}`, ...entries.map(formatEntry)] : [];
  });
  return [`# ${escapeMarkdown(study.name)}`, ...sections].join('\n\n');
}
