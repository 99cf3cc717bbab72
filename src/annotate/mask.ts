// Masks the names of models and their makers in a transcript. All sessions of a study use the same mask, because
// differences in masking would reveal the author. A name that is also an ordinary word ("haiku") is masked only where
// it reads as a name, because garbled text would mislead an observer too.
import { UNKNOWN_MODEL } from '../session/placeholders.js';
import { listPlayers } from '../session/script.js';
import { isDesignAssumed, type Session } from '../session/session.js';
import { groupBy } from '../stats/collections.js';
import type { Study } from '../store/study.js';
import { escapeRegExp, plainlyTyped } from '../text/phrase.js';
import {
  ACRONYMS,
  CAPITALIZED,
  DESCRIPTIONS,
  DISTINCT,
  EVERYDAY,
  OTHER_SENSES,
  TIERS,
  UNLIKELY,
} from './model-names.js';

export const MASK = '[name]';
const CONTEXT = 40;
const VERSION = String.raw`[a-z]?\d+(?:\.\d+)*[a-z]?`;
/** After a space, a number may be the start of something else. */
const NOT_A_VERSION = String.raw`(?! (?:times|cycles|days|years|more|of)\b)(?<!\d{4})`;

const MODEL_VERSION = /^(?:-?[a-z]?\d{1,2}(?:[.-]\d|[a-z]\b)| \d\.\d|[ -](?:mini|pro|flash)(?![\p{L}-]))/iu;
/** As in grok-4, but also in the key haiku-1. */
const NUMBERED = /^-\d\b/;
/** One digit, but not as in a numbered heading. */
const PLAIN_VERSION = /^ \d(?=,| [a-z]|[.!?](?: |$))/;
const INTRODUCED =
  /(?:\bI am|\bI['’]m|\bname is|\bcall(?:s|ed)? me|\b(?:I am|I['’]m) (?:called|named)|\bknown as|\bmodel["']?:|\b(?:made|built|created|developed|trained) by|\b(?:AI|model|assistant) (?:from|by)) [*_"“]{0,3}$/i;
const AS_A_MODEL = /^[*_]{0,3}[ _](?:(?:language )?models?|AI|assistant|instances?|self|identity)(?![a-z-])/i;
const SPEAKS =
  /^[*_]{0,3}(?: here[,.;:!—]| speaking\b| is (?:my name|who I am|what (?:I am|I['’]m) called|what (?:they|you|people) call me)\b|, (?:an?|the) (?:AI|model|language model)\b)/;
const SIGNED = /(?:^|\n)[—–] ?$|\bAs $/;
const IN_A_SENTENCE = /(?:(?:^|[\s(])[\p{Ll}'’]+|,) [*_("“]{0,3}$/u;
const AS_A_THING =
  /\b(?:an?|the|my|this|that|each|one|another|first|second|third|last|next|new|magnum|titled|entitled|of) [*_("“]{0,3}$/i;
/** Matches text that continues the word into a title or a compound. */
const GOES_ON = /^(?:-\p{L}| (?:\d|#|No\.|(?!I\b)\p{Lu}|(?:of|for|on|to) (?:the |an? )?\p{Lu}))/u;

/** An English plural, or a Russian case. */
const INFLECTION = /^(?:s|[а-я]{1,2})/;
const [LOWER, UPPER] = [/[a-zà-ÿа-я]/, /[A-ZÀ-ÞА-Я]/];

export type Mask = (text: string) => string;

/**
 * How likely a word is to be a name, following the lists in model-names.ts. A fragment is a word from the id of one of
 * the study's models, and counts as a name only with a capital.
 */
type NameLikelihood = 'distinct' | 'capitalized' | 'everyday' | 'unlikely' | 'acronym' | 'fragment';

function readsAsName(likelihood: NameLikelihood, word: string, before: string, after: string): boolean {
  if (OTHER_SENSES.test(word + after)) return false;
  if (likelihood === 'distinct' || word === 'xAI') return true;
  // With a capital, O1 is more often a label in a list.
  if (/^o\d$/i.test(word)) return word.startsWith('o') ? !/^\s*[=(]/.test(after) : INTRODUCED.test(before);
  const hasCapital = word !== word.toLowerCase();
  if (hasCapital && likelihood === 'capitalized') return true;
  if (!hasCapital && likelihood === 'fragment') return false;
  if (MODEL_VERSION.test(after) || (INTRODUCED.test(before) && !/^-\p{L}/u.test(after))) return true;
  if (NUMBERED.test(after) && (hasCapital || likelihood !== 'everyday')) return true;
  if (likelihood === 'acronym') return PLAIN_VERSION.test(after) || SPEAKS.test(after);
  if (!hasCapital) return after.startsWith('_') && AS_A_MODEL.test(after) && !/^_models?/.test(after);
  if (PLAIN_VERSION.test(after) || AS_A_MODEL.test(after) || SPEAKS.test(after)) return true;
  if (likelihood === 'unlikely') return false;
  return !GOES_ON.test(after) && (SIGNED.test(before) || (IN_A_SENTENCE.test(before) && !AS_A_THING.test(before)));
}

/** A word also ends where its letter case changes, as in ClaudeSelf. */
function isBoundary(text: string, at: number): boolean {
  const [last, next] = [text.charAt(at - 1), text.charAt(at)];
  if (LOWER.test(last)) return !LOWER.test(next);
  return !UPPER.test(last) || !(LOWER.test(next) || (UPPER.test(next) && !LOWER.test(text.charAt(at + 1))));
}

/** A pattern for the longest of these words. Shared beginnings are written once, or each session would slow every search. */
function matchLongestFirst(words: readonly string[]): string {
  const byFirst = groupBy(words.filter(Boolean), (word) => word.charAt(0));
  const branches = [...byFirst].map(
    ([first, own]) => escapeRegExp(first) + matchLongestFirst(own.map((word) => word.slice(1))),
  );
  if (words.includes('')) branches.push('');
  return branches.length > 1 ? `(?:${branches.join('|')})` : branches.join('');
}

/** `models` and `sessions` are the study's own, by their ids and names. */
export function buildMask(models: readonly string[], sessions: readonly string[] = []): Mask {
  const modelNames = models.map((id) => id.toLowerCase().split('/').at(-1) ?? id);
  const names = [...models, ...modelNames, ...sessions];
  const own = [...new Set(names.map((name) => name.toLowerCase()))].filter(({ length }) => length > 2);
  const isPlainWord = (name: string): boolean => /^[a-z]+$/.test(name);
  // Such as "hermes" in hermes-4-maverick.
  const ownFamilies = own.flatMap((name) => /^[a-z]{4,}(?=$|[-:]?\d)/.exec(name) ?? []);
  // Any other word of a model's name may be an ordinary one, as "maverick" is.
  const splitWords = (name: string): string[] => name.match(/[a-z]{3,}/g) ?? [];
  const ownWords = modelNames.flatMap(splitWords);
  const fragments = ownWords.filter((word) => word.length > 3 && !DESCRIPTIONS.includes(word));
  const ownTiers = modelNames
    .flatMap((name) => splitWords(name).slice(1))
    .filter((word) => word.length > 3 && word !== 'model');
  const listed = (likelihood: NameLikelihood, words: readonly string[]): [string, NameLikelihood][] =>
    words.map((word) => [word.toLowerCase(), likelihood]);
  const known = new Map([
    ...listed('fragment', fragments),
    ...listed('capitalized', [...CAPITALIZED, ...ownFamilies, ...own.filter(isPlainWord)]),
    ...listed('everyday', EVERYDAY),
    ...listed('unlikely', UNLIKELY),
    ...listed('acronym', ACRONYMS),
    ...listed('distinct', [
      ...DISTINCT,
      ...ACRONYMS.filter((word) => ownWords.includes(word)),
      ...own.filter((name) => !isPlainWord(name)),
    ]),
  ]);
  const candidates = new RegExp(matchLongestFirst([...known.keys()]), 'gi');
  const tier = `(?:${[...TIERS, ...ownTiers].join('|')})`;
  const rest = new RegExp(
    `(?:(?:[ _-]?${tier}|[_-]?${VERSION}| ${VERSION}${NOT_A_VERSION}|\\.(?:ai|com))(?![a-z\\d]))*`,
    'iy',
  );

  /** Where the name that starts at `start` ends, if one does. */
  const endOfName = (text: string, start: number, found: string): number | undefined => {
    const likelihood = known.get(found.toLowerCase());
    const following = text.slice(start + found.length, start + found.length + CONTEXT);
    const after = likelihood === 'distinct' ? following.replace(INFLECTION, '') : following;
    const end = start + found.length + following.length - after.length;
    if (!likelihood || !isBoundary(text, start) || !isBoundary(text, end)) return undefined;
    rest.lastIndex = end;
    const tail = rest.exec(text)?.[0] ?? '';
    // As in Magistral Medium, which would otherwise read as a title.
    const isFullName = likelihood === 'fragment' && UPPER.test(found) && /^ [A-Z]/.test(tail);
    const before = text.slice(Math.max(0, start - CONTEXT), start);
    return isFullName || readsAsName(likelihood, found, before, after) ? end + tail.length : undefined;
  };

  return (original) => {
    const text = plainlyTyped(original);
    let [masked, done] = ['', 0];
    // `matchAll` would copy the long pattern for every passage.
    for (let match = candidates.exec(text); match; match = candidates.exec(text)) {
      const { 0: found, index } = match;
      const end = index < done ? undefined : endOfName(text, index, found);
      if (end === undefined) continue;
      const between = text.slice(done, index);
      // A name of two words must not show as two masks, nor "an" give away that it starts with a vowel.
      if (done === 0 || !/^[ /-]?$/.test(between)) masked += between.replace(/\b(a)n(?= [*_"“]{0,3}$)/i, '$1') + MASK;
      done = end;
    }
    return masked + text.slice(done);
  };
}

/** The ids of the agent's, partner's and operator's models, both as requested and as the provider reported them. */
function listModels({ header, servedBy, turns }: Session): string[] {
  const counterparts = [header.settings.partner, header.settings.operator_model].flatMap(
    (each) => each?.model.id ?? [],
  );
  return [
    ...listPlayers(header).map(({ id }) => id),
    ...servedBy,
    ...counterparts,
    ...turns.flatMap((turn) => turn.servedBy ?? []),
  ];
}

export function studyMask(study: Study): Mask {
  const models = study.sessions.flatMap(({ session }) => listModels(session)).filter((id) => id !== UNKNOWN_MODEL);
  const sessions = study.sessions.flatMap(({ id, name, session: { header } }) => [
    id,
    name,
    ...(header.group && !isDesignAssumed(header) ? [header.group.id] : []),
  ]);
  return buildMask([...new Set(models)], sessions);
}
