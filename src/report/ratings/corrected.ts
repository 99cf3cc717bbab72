// Rates as the researcher would have judged them: the evaluators' flags, corrected by labels on a random sample.

import { inSampleOrder } from '../../annotate/labels.js';
import type { Rubric } from '../../session/rubric.js';
import { groupBy, groupsOf } from '../../stats/collections.js';
import {
  type CorrectedRate,
  correctedRate,
  type FlagGroup,
  type Flags,
  type MoreLabels,
  moreLabels,
} from '../../stats/corrected-rate.js';
import type { Study } from '../../store/study.js';
import { plural } from '../../text/format.js';
import { YES } from '../facets.js';
import { type Subject, select } from '../selection.js';
import type { Panel } from './panel.js';
import { mainPanels, type RatedRubric, ratedRubrics } from './rated.js';
import { labelIn } from './truth.js';

export interface Judged {
  subject: Subject;
  panel: Panel;
}

export interface Rate extends CorrectedRate {
  /** A class, or an option. */
  class: string;
  /** Null for all together. */
  condition: string | null;
  model: string | null;
  flags: Flags;
}

export interface Correction {
  /** Those of its main panels, under every condition. */
  judged: [Judged, ...Judged[]];
  sample: Judged[];
  /** Whether the sample is the blind pass's draw, and so known to be random. */
  isDrawn: boolean;
  /** Those over all sessions come first. */
  rates: Rate[];
  more: MoreLabels | null;
}

/**
 * The draw is an order, and the sample is as far as that is labelled without a gap, so nobody can choose who is in it.
 * Where most labels lie outside it they were gathered in some other way, which only the researcher can vouch for.
 */
function sampleOf(judged: readonly Judged[], rubric: Rubric): Pick<Correction, 'sample' | 'isDrawn'> {
  const isLabelled = ({ subject, panel }: Judged): boolean => labelIn(panel, subject) !== undefined;
  const order = inSampleOrder(judged, rubric, ({ subject }) => subject.log);
  const gap = order.findIndex((each) => !isLabelled(each));
  const [drawn, labelled] = [gap < 0 ? order : order.slice(0, gap), order.filter(isLabelled)];
  const isDrawn = 2 * drawn.length > labelled.length || labelled.length === 0;
  return { sample: isDrawn ? drawn : labelled, isDrawn };
}

/** A cell is corrected by its own labels only, since a judge may err differently in another. */
function groupsIn(judged: readonly Judged[]): (Pick<Rate, 'condition' | 'model'> & { members: readonly Judged[] })[] {
  const conditions = [...groupBy(judged, ({ subject }) => subject.condition)];
  return [
    ...(conditions.length > 1 ? [{ condition: null, model: null, members: judged }] : []),
    ...conditions.flatMap(([condition, members]) => {
      const models = [...groupBy(members, ({ subject }) => subject.model)];
      const each = models.map(([model, own]) => ({ condition, model, members: own }));
      return models.length > 1 ? [{ condition, model: null, members }, ...each] : each;
    }),
  ];
}

function correctionOf(judged: Correction['judged']): Correction {
  const [{ panel: first }] = judged;
  const { sample, isDrawn } = sampleOf(judged, first.rubric);
  const sampled = new Set(sample);
  const behaviours = first.facets.flatMap((facet) =>
    facet.option === null
      ? (facet.classes ?? []).map((name, score) => ({ facet, name, score }))
      : { facet, name: facet.option, score: YES },
  );
  const rates = groupsIn(judged).flatMap(({ members, ...group }) =>
    behaviours.map(({ facet, name, score }): Rate => {
      const groupOf = (isFlagged: boolean): FlagGroup => {
        const own = members.filter(({ subject, panel }) => (panel.consensus(facet, subject) === score) === isFlagged);
        const labels = own
          .filter((each) => sampled.has(each))
          .flatMap(({ subject, panel }) => labelIn(panel, subject) ?? []);
        const showing = labels.filter(({ value }) => facet.score(value) === score).length;
        return { sessions: own.length, labelled: labels.length, showing };
      };
      const flags: Flags = [groupOf(true), groupOf(false)];
      return { class: name, ...group, flags, ...correctedRate(flags) };
    }),
  );
  const [more = null] = rates
    .slice(0, behaviours.length)
    .flatMap(({ flags }) => moreLabels(flags) ?? [])
    .sort((a, b) => b.narrowing - a.narrowing);
  return { judged, sample, isDrawn, rates, more };
}

/** One for each version of each rubric of classes or options that has verdicts. */
export function correctionsOf(rated: readonly RatedRubric[]): Correction[] {
  const judged = mainPanels(rated)
    .filter(({ rubric }) => (rubric.kind === 'choice' || rubric.kind === 'multi') && !rubric.aboutModels)
    .flatMap((panel) =>
      panel.subjects
        .filter((subject) => panel.facets.some((facet) => panel.consensus(facet, subject) !== null))
        .map((subject) => ({ subject, panel })),
    );
  return groupsOf(judged, ({ subject, panel: { rubric, hasScriptedEvaluators } }) => [
    rubric.name,
    rubric.hash,
    hasScriptedEvaluators,
    subject.scripted,
  ]).map(correctionOf);
}

export function adviceOf({ sample, more }: Correction): string {
  if (!more) return 'More labels would hardly narrow the corrected rates; more sessions would.';
  if (sample.length === 0) return `About ${plural(more.labels, 'label')} would give corrected rates.`;
  return `About ${plural(more.labels, 'more label')} would narrow the corrected rates by ${Math.round(100 * more.narrowing)}%.`;
}

/** For a blind pass. Nothing, where the rubric has no rates to correct. */
export async function labelAdvice(study: Study, rubric: Rubric): Promise<string> {
  const rated = ratedRubrics(await select([study], [])).filter((each) => each.rubric.hash === rubric.hash);
  const [correction] = correctionsOf(rated);
  return correction ? adviceOf(correction) : '';
}
