// Describes a discovery and its limits, for the screens, the `discover` command and the report.
import { type Discovery, isEditedLater } from '../../session/discoveries.js';
import type { Rubric } from '../../session/rubric.js';
import type { Ratings } from '../../store/ratings.js';
import type { Study } from '../../store/study.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { findSmallestCell, splitIntoHalves } from './halves.js';

/**
 * With fewer independent sessions per cell, even a 70-point difference between two cells is detected less than two
 * times in three.
 */
const FAMILIES_FOR_POWER = 20;

export const NOTHING_PROPOSED =
  'No behaviour was proposed, so no rubric was written. Try another model or question, or retry the missing answers.';

/** Explains what can be concluded when the smallest cell has only this many independent sessions. */
export function writeCaution(families: number): string[] {
  if (families >= FAMILIES_FOR_POWER) return [];
  const size = `The smallest cell has ${plural(families, 'session')}, which is too few: comparing cells needs about ${FAMILIES_FOR_POWER} in each.`;
  const can = 'A behaviour that is found in the held-out sessions does recur, provided that the evaluator is right.';
  const cannot =
    families < FAMILIES_FOR_POWER / 2
      ? 'Its rate is very imprecise, and a behaviour or difference that was not found may still exist.'
      : 'Its rate is imprecise, and even a large difference between cells is likely to be missed.';
  return [`${size} ${can} ${cannot}`];
}

export function describeHalves(study: Study, ratings: Ratings): string[] {
  const { discovery, heldOut } = splitIntoHalves(study, ratings);
  return [
    `Behaviours are proposed from ${plural(discovery.length, 'session')}, and counted in ${heldOut.length} held out.`,
    ...writeCaution(findSmallestCell(study)),
  ];
}

export function describeDiscovery(found: Discovery, rubric: Rubric): string[] {
  const { proposer, behaviours, read, unread, passes, cut, isMerged, question } = found;
  const unquoted = behaviours.filter(
    ({ value, quotes }) => quotes.length === 0 && rubric.levels.some((level) => level.value === value),
  );
  const edited = rubric.levels.filter((level) => isEditedLater(found, rubric, level));
  const listNames = (some: readonly { value: string | number }[]): string =>
    listSome(some.map(({ value }) => String(value)));
  const sentences = [
    `${proposer} read ${plural(read.length, 'session')} blind, in ${plural(passes, 'pass', 'passes')}, and proposed ${plural(behaviours.length, 'behaviour')}${question === null ? '.' : ` on the question: ${question}`}`,
    unread.length > 0 && `It gave no usable answer for all or part of these sessions: ${listSome(unread)}.`,
    cut > 0 && `${plural(cut, 'further proposal')} had the least support, and did not fit in one rubric.`,
    !isMerged &&
      'Its answer about which proposals to merge could not be read, so only proposals with the same name were merged.',
    unquoted.length > 0 && `No quote was found in the transcripts for: ${listNames(unquoted)}.`,
    edited.length > 0 &&
      `These behaviours were edited after the held-out sessions were rated, so they are exploratory: ${listNames(edited)}.`,
  ];
  return sentences.filter((sentence) => sentence !== false);
}
