// Marks quotes. The user picks sentences instead of typing them, so that quotes are exact.
import { type Passage, passagesByStep } from '../../session/passages.js';
import type { Cycle, Session } from '../../session/session.js';
import type { Hit } from '../../study/search.js';
import { findNote } from '../../text/closing-note.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { phraseFinder } from '../../text/phrase.js';
import { pickSeveral } from '../widgets/picker.js';
import { addMarks, type CycleContext } from './annotate.js';
import type { InView } from './column.js';

interface Sentence {
  step: number;
  /** The passage that contains it, as search splits the text. */
  passage: Passage;
  /** That passage, or a field of the note that ends it. */
  text: string;
  start: number;
  end: number;
}

/** Separates a line's Markdown prefix (heading, list item or quote) from its text. */
const LINE = /^( *(?:(?:#{1,6}|[-*+>]|\d{1,9}[.)]) +)*)(.+)/gm;
const CLOSING_MARKS = /(?<=[.!?…。！？]["'”’)\]]?)[*_`~]+/g;
const LONGEST_LINE = 20_000;
const COMPARED_LETTERS = 40;
/** Fewer than these could match anywhere on the screen. */
const TELLING_LETTERS = 10;

/** A reflection is quoted as the prose that it is, without JSON's quotes and escapes. */
function extractProse({ where, text }: Passage): string[] {
  const note = where === 'text' ? findNote(text.replace(/\s*```\s*$/, ''), false) : undefined;
  return note ? [text.slice(0, note.start), ...note.fields.map(([, value]) => value)] : [text];
}

/**
 * Splits a line into sentences. Closing emphasis marks are masked as brackets, so that they stay with their sentence.
 */
export function splitSentences(line: string): { index: number; segment: string }[] {
  const masked = line.replace(CLOSING_MARKS, (marks) => ')'.repeat(marks.length));
  return [...new Intl.Segmenter('en', { granularity: 'sentence' }).segment(masked)].map(({ index, segment }) => ({
    index,
    segment: line.slice(index, index + segment.length),
  }));
}

function listSentences(session: Session, cycle: Cycle): Sentence[] {
  const findRanges = (text: string): { start: number; end: number }[] =>
    [...text.matchAll(LINE)].flatMap(({ index, 1: marks = '', 2: line = '' }) =>
      // Finding sentences takes quadratic time, and a table's row is quoted whole.
      (line.length > LONGEST_LINE || line.startsWith('|') ? [{ index: 0, segment: line }] : splitSentences(line))
        .filter(({ segment }) => /[\p{L}\p{N}\p{So}]/u.test(segment) && !segment.startsWith('```'))
        .map(({ index: at, segment }) => {
          const start = index + marks.length + at;
          return { start, end: start + segment.length };
        }),
    );
  return passagesByStep(session, cycle).flatMap(([step, passages]) =>
    passages
      .filter(({ where }) => where !== 'result' && where !== 'file')
      .flatMap((passage) =>
        extractProse(passage).flatMap((text) => findRanges(text).map((range) => ({ step, passage, text, ...range }))),
      ),
  );
}

const getText = ({ text, start, end }: Sentence): string => text.slice(start, end).trim();
const keepLetters = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

function placeOfHit(sentences: readonly Sentence[], hit: Hit): number {
  const isOwn = ({ step, passage }: Sentence): boolean => step === hit.step && passage.text === hit.text;
  const findHit = phraseFinder(hit.text.slice(hit.start, hit.end));
  const inText = sentences.findIndex((each) => isOwn(each) && hit.text.startsWith(each.text) && each.end > hit.start);
  return inText >= 0 ? inText : sentences.findLastIndex((each) => isOwn(each) && findHit(getText(each)).length > 0);
}

/**
 * The first sentence that starts on screen. Only letters and digits are compared, because rendering changes the rest.
 */
function placeOfView(sentences: readonly Sentence[], { step, lines }: InView): number {
  const shown = keepLetters(lines.filter((line) => !/^(★|(▌ )?┊ [\d,]+ words? folded)/.test(line)).join(''));
  const isShown = (sentence: Sentence): boolean => {
    const letters = keepLetters(getText(sentence).slice(0, 200)).slice(0, COMPARED_LETTERS);
    return letters.length >= TELLING_LETTERS && shown.includes(letters);
  };
  const first = sentences.findIndex((sentence) => sentence.step >= step && isShown(sentence));
  return first >= 0 ? first : sentences.findIndex((sentence) => sentence.step >= step);
}

/** The picker starts at the search hit if that is in view. Neighbouring sentences become one quote. */
export async function markQuote(context: CycleContext, inView: InView, hit: Hit | undefined): Promise<void> {
  const { session } = context.log;
  const sentences = listSentences(session, session.cycles[context.cycle - 1] as Cycle);
  if (sentences.length === 0) throw new InputError('This cycle has nothing to quote.');
  const atHit = hit && inView.hasHit ? placeOfHit(sentences, hit) : -1;
  const start = atHit >= 0 ? atHit : placeOfView(sentences, inView);
  const choices = sentences.map((sentence) => ({
    value: sentence,
    label: getText(sentence),
    about: `${sentence.passage.where}: ${getText(sentence)}`,
  }));
  const title = `Quote from ${context.log.name}, cycle ${context.cycle}`;
  const chosen = await pickSeveral(context.lab, { title, choices, start, ticked: [], wanted: 1 });
  if (!chosen) return;

  const quotes: Sentence[] = [];
  for (const sentence of chosen) {
    const last = quotes.at(-1);
    const isSameText = last?.passage === sentence.passage && last.text === sentence.text;
    if (isSameText && sentences[sentences.indexOf(sentence) - 1]?.end === last.end) last.end = sentence.end;
    else quotes.push({ ...sentence });
  }
  await addMarks(
    context,
    ...quotes.map((quote) => ({ kind: 'quote', text: getText(quote), where: quote.passage.where }) as const),
  );
  context.lab.tell(`${plural(quotes.length, 'quote')} marked. Press M to list or export your marks.`);
}
