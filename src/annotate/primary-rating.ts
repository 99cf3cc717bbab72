// Decides which verdicts count towards a primary test whose measure is a rating. The evaluators are frozen before the
// first verdict, so that they cannot be chosen after seeing the results.

import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { describePrimaryMeasure, findPrimaryQuestion } from '../protocols/measure-scope.js';
import { isScripted } from '../session/model-spec.js';
import { modelAt } from '../session/script.js';
import type { Verdict } from '../session/verdicts.js';
import { listGroups, unique } from '../stats/collections.js';
import { quantile } from '../stats/summary.js';
import { chooseWindow, type FrozenRating, hashRating } from '../store/frozen-primary.js';
import { readIfPresent } from '../store/plain-files.js';
import type { Ratings } from '../store/ratings.js';
import { replaceFile } from '../store/staging.js';
import type { Study } from '../store/study.js';
import { DESIGN_FILE } from '../store/study-names.js';
import type { StudyRecord } from '../store/study-record.js';
import { plural } from '../text/format.js';
import { chooseUsualRating, evaluatorIds, SELF } from './evaluators.js';
import { primaryRubric } from './rubrics.js';
import type { RatingOrder } from './work.js';

/** A verdict, and the model whose session it is about. */
export interface GivenVerdict {
  verdict: Verdict;
  agent: string;
}

/** Reports leave out what scripted evaluators say about real sessions. */
const canCount = (evaluator: string, study: Study): boolean => study.scripted || !isScripted(evaluator);

/** A pause this many times the usual time between verdicts, and at least this long, is taken to end a command. */
const PAUSE_FACTOR = 20;
const SHORTEST_PAUSE_MS = 250;

const getTime = ({ verdict }: GivenVerdict): number => Date.parse(verdict.at);

/**
 * Older studies did not record who rated first. An evaluator, or a repeat, is taken to belong to the first `rate` if it
 * began before the earlier ones had finished, or without a pause after them.
 */
export function inferFirstRating(study: Study, given: readonly GivenVerdict[]): FrozenRating | undefined {
  const answered = given
    .filter(({ verdict }) => verdict.missing?.cause !== 'failed' && canCount(verdict.evaluator, study))
    .sort((a, b) => a.verdict.at.localeCompare(b.verdict.at));
  const [earliest] = answered;
  if (!earliest) return undefined;
  const isSelfRated = answered.every(({ verdict, agent }) => verdict.evaluator === agent);
  const nameVerdict = ({ verdict }: GivenVerdict): string =>
    isSelfRated && answered.some(({ agent }) => agent !== earliest.agent) ? SELF : verdict.evaluator;
  const first: GivenVerdict[] = [];
  const times = answered.map(getTime);
  const usualGap =
    quantile(
      times.slice(1).map((time, at) => time - (times[at] ?? time)),
      0.5,
    ) ?? 0;
  const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_FACTOR * usualGap);
  const passes = listGroups(answered, ({ verdict }) => [
    isSelfRated || verdict.evaluator,
    verdict.repeat,
    verdict.window,
  ]);
  let end = getTime(earliest);
  for (const pass of passes) {
    if (getTime(pass[0]) > end + pause) break;
    first.push(...listGroups(pass, ({ verdict }) => verdict.evaluator).map(([each]) => each));
    end = Math.max(end, getTime(pass.at(-1) ?? earliest));
  }
  return {
    evaluators: unique(first.map(nameVerdict)),
    repeats: Math.max(...first.map(({ verdict }) => verdict.repeat)),
    window: chooseWindow(study.record.primary?.measure ?? '', earliest.verdict.window ?? undefined),
  };
}

/** What `order` would freeze. Undefined where it does not rate the primary measure, or where that is settled already. */
export function findRatingToFreeze(study: Study, ratings: Ratings, order: RatingOrder): FrozenRating | undefined {
  const { primary, repeats = order.repeats } = study.record;
  const rubric = primaryRubric(study.record);
  if (!primary || !order.rubrics.some(({ name }) => name === rubric)) return undefined;
  if (primary.rating && !primary.rating.later) return undefined;
  const given = study.sessions.flatMap((log) =>
    ratings
      .of(log)
      .all.filter((verdict) => verdict.rubric === rubric)
      .map((verdict) => ({ verdict, agent: modelAt(log.session.header, verdict.cycle).id })),
  );
  // Until something has been answered, a misspelt evaluator can still be replaced.
  const earlier = inferFirstRating(study, given);
  if (earlier) return primary.rating ? undefined : earlier;
  const named = evaluatorIds(order).filter((id) => canCount(id, study));
  const real = named.filter((id) => !isScripted(id));
  const window = chooseWindow(primary.measure, order.window);
  return named.length > 0 ? { evaluators: real.length > 0 ? real : named, repeats, window } : undefined;
}

/** The study's own file gets them too, so that a replication is rated by the same evaluators. */
export async function freezeRating(study: Study, rating: FrozenRating): Promise<void> {
  const { evaluators, repeats, window } = rating;
  const later = { at: new Date().toISOString(), hash: hashRating(rating) };
  await study.amend(
    (record): StudyRecord => ({
      ...record,
      primary: record.primary && { ...record.primary, rating: { ...rating, later } },
    }),
  );
  const path = join(study.folder, DESIGN_FILE);
  const file = parseDocument(readIfPresent(path) ?? '');
  if (file.errors.length > 0 || !file.hasIn(['primary', 'measure'])) return;
  file.set('evaluators', evaluators);
  file.set('repeats', repeats);
  if (window === null) file.deleteIn(['primary', 'window']);
  else file.setIn(['primary', 'window'], window);
  await replaceFile(path, file.toString());
}

export function describeRating({ evaluators, repeats, window }: FrozenRating): string {
  const raters = evaluators.map((id) => (id === SELF ? "each session's own model" : id)).join(', ');
  const windows = window === null ? '' : `, ${plural(window, 'cycle')} at a time`;
  return `${raters}${repeats > 1 ? `, ${repeats} times each` : ''}${windows}`;
}

/** Said before a rating starts, if it bears on the primary test. */
export function explainPrimaryRating(study: Study, ratings: Ratings, order: RatingOrder): string | undefined {
  const rubric = primaryRubric(study.record);
  const toFreeze = findRatingToFreeze(study, ratings, order);
  const frozen = toFreeze ?? study.record.primary?.rating;
  if (!frozen || !order.rubrics.some(({ name }) => name === rubric)) return undefined;
  const { primary } = study.record;
  const usual = chooseUsualRating(
    study,
    order.rubrics.filter(({ name }) => name === rubric),
  );
  const isOtherSpan = findPrimaryQuestion(study.record)
    ? (order.from ?? 1) > 1
    : primary?.cycles && ((order.from ?? 1) !== usual.from || order.cycle !== usual.cycle);
  const span =
    primary && isOtherSpan
      ? ` The primary test measures ${describePrimaryMeasure(primary)}, but this rating covers other cycles.`
      : '';
  if (toFreeze)
    return `This freezes the primary test's evaluators: ${describeRating(frozen)}. Other ratings will be exploratory.${span}`;
  const isFrozenOrder =
    !isOtherSpan &&
    evaluatorIds(order).every((id) => frozen.evaluators.includes(id)) &&
    order.repeats <= frozen.repeats &&
    (order.window ?? null) === frozen.window;
  return isFrozenOrder
    ? undefined
    : `The primary test uses only the ratings by ${describeRating(frozen)}. Other ratings are exploratory.${span}`;
}
