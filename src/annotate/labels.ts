// Checks and stores the labels that people give to sessions.
import { type Label, sortOutLabels, withLabel } from '../session/marks.js';
import type { Rubric, Value } from '../session/rubric.js';
import { shownHash } from '../session/shown.js';
import { seedFrom } from '../stats/random.js';
import type { NotebookContents } from '../store/notebook.js';
import type { Ratings } from '../store/ratings.js';
import type { SessionLog } from '../store/session-log.js';
import type { Study } from '../store/study.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { readValue } from './rubric-value.js';
import { keepRubric } from './rubrics.js';

export type NewLabel = Pick<Label, 'session' | 'cycle' | 'value' | 'blind' | 'rater'>;

const RATER = /^[\p{L}\p{N}][^\p{C}]{0,63}$/u;

/** Returns undefined for an empty name. */
export function readRater(text = ''): string | undefined {
  const name = text.normalize('NFC').replace(/\s+/g, ' ').trim();
  if (name === '' || RATER.test(name)) return name || undefined;
  throw new InputError(
    `"${name}" is not a valid name for a rater. Start with a letter or digit, and use at most 64 characters.`,
  );
}

export function readLabel(text: string, rubric: Rubric): Value {
  if (rubric.kind === 'text')
    throw new InputError(`${rubric.name} is answered in prose, so it cannot be used for labels.`);
  const value = readValue(text, rubric);
  if (value !== undefined) return value;
  const known = rubric.levels.map((level) => String(level.value));
  const help = rubric.kind === 'scale' ? `Choose from: ${known.join(', ')}.` : suggest(text, known);
  throw new InputError(`"${text}" is not a valid answer to ${rubric.name}. ${help}`);
}

function logNamed(study: Study, name: string): SessionLog {
  const log = study.sessions.find((each) => each.name === name);
  if (!log) throw new InputError(`${study.name} has no readable session ${name}.`);
  return log;
}

/** The label as it is stored, with hashes of the rubric's version and of the current transcript. */
export function stampLabel(study: Study, rubric: Rubric, { session, cycle, value, blind, rater }: NewLabel): Label {
  const shown = shownHash(logNamed(study, session).session, cycle);
  const at = new Date().toISOString();
  return {
    session,
    cycle,
    value,
    blind,
    ...(rater && { rater }),
    rubric: rubric.name,
    rubricHash: rubric.hash,
    shown,
    at,
  };
}

/** Whether a blind label takes precedence over `label`, which must be in the notebook. */
export function isOverruled(study: Study, { labels }: NotebookContents, label: Label): boolean {
  return !sortOutLabels(logNamed(study, label.session), labels).inForce.includes(label);
}

/** A sentence to show if a blind label takes precedence over the one that was just added. */
export function overruled(study: Study, pages: NotebookContents): string {
  const label = pages.labels.at(-1);
  return label && isOverruled(study, pages, label)
    ? ' This session also has a blind label, which reports use instead.'
    : '';
}

export async function addLabel(
  study: Study,
  ratings: Ratings,
  rubric: Rubric,
  label: NewLabel,
): Promise<NotebookContents> {
  const whole = stampLabel(study, rubric, label);
  await keepRubric(ratings, rubric);
  return study.notebook.update((pages) => {
    pages.labels = withLabel(pages.labels, whole);
  });
}

/**
 * The random order in which a blind pass draws its sample. It is the same every time, so a pass that is broken off goes
 * on with the same draw, and a report can tell which labels belong to it.
 */
export function inSampleOrder<T>(items: readonly T[], rubric: Rubric, logOf: (item: T) => SessionLog): T[] {
  const drawLot = ({ name, session }: SessionLog): number => seedFrom('sample', rubric.name, session.header.seed, name);
  return items
    .map((item) => ({ item, lot: drawLot(logOf(item)) }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ item }) => item);
}
