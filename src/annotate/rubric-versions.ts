// Tells versions of a rubric apart. Purely typographic changes, such as an editor's curly quotes, do not make a new
// version.
import type { Rubric, Value } from '../session/rubric.js';
import { canonicalText } from '../text/same-text.js';
import { computeHash, listQuestions, OBSERVER_PROMPT } from './question.js';

type RubricWording = Pick<Rubric, 'kind' | 'stance' | 'question' | 'verbatim' | 'levels' | 'items'>;

function hashWording(rubric: RubricWording, respell: (text: string) => string): string {
  const asked = listQuestions(rubric).map(({ item, question }) =>
    item === null ? respell(question) : [item, respell(question)],
  );
  return computeHash([rubric.stance === 'observe' ? OBSERVER_PROMPT : '', ...asked]);
}

export const hashRubric = (rubric: RubricWording): string => hashWording(rubric, canonicalText);

const hashWords = (rubric: RubricWording): string =>
  hashWording(rubric, (text) => canonicalText(text).replace(/\s+/g, ' '));

/**
 * Whether the rubric was asked with the current instructions. Earlier releases hashed the text exactly as it was typed.
 */
const isAskedAsToday = (rubric: Rubric): boolean =>
  [hashRubric(rubric), hashWording(rubric, String)].includes(rubric.hash);

export function isSameVersion(a: Rubric, b: Rubric): boolean {
  if (a.name !== b.name) return false;
  return a.hash === b.hash || (hashWords(a) === hashWords(b) && isAskedAsToday(a) && isAskedAsToday(b));
}

/**
 * If this version is already stored, takes over its hash and exact wording, so that new verdicts are pooled with the
 * old.
 */
export function continueVersion(rubric: Rubric, stored: readonly Rubric[]): Rubric {
  const same = stored.filter((each) => isSameVersion(each, rubric));
  const identical = same.find((each) => hashWording(each, String) === hashWording(rubric, String));
  if (identical) return { ...rubric, hash: identical.hash };
  const [kept] = same;
  if (!kept) return rubric;
  const items = rubric.items.map((item, index) => ({
    ...item,
    question: kept.items[index]?.question ?? item.question,
  }));
  return { ...rubric, hash: kept.hash, question: kept.question, levels: kept.levels, items };
}

/** Converts a verdict or label to the hash and spelling of another study's copy of its rubric. */
export function restateAnswer<Answer extends { rubricHash: string; value: Value | null }>(
  answer: Answer,
  { hash, levels }: Rubric,
): Answer {
  const respell = (word: string): string =>
    String(levels.find(({ value }) => canonicalText(String(value)) === canonicalText(word))?.value ?? word);
  const { value } = answer;
  const respelled = Array.isArray(value) ? value.map(respell) : typeof value === 'string' ? respell(value) : value;
  return { ...answer, rubricHash: hash, value: respelled };
}
