// Corrects the rates that evaluators found, using the researcher's labels on a random sample of sessions.

import { inSampleOrder } from '../../../annotate/labels.js';
import type { Rubric } from '../../../session/rubric.js';
import { groupBy } from '../../../stats/collections.js';
import { type FlagGroup, type Flags, type MoreLabels, moreLabels } from '../../../stats/corrected-rate.js';
import { isPresent } from '../../../stats/summary.js';
import type { Study } from '../../../store/study.js';
import { plural } from '../../../text/format.js';
import { listBehaviours } from '../measures/facets.js';
import { select } from '../selection/select.js';
import type { ReportSession } from '../selection/selection.js';
import type { Panel } from './panel.js';
import { type RatedRubric, ratedRubrics, summarizeRubric } from './rated.js';
import { combineLabels, findLabelsIn } from './truth.js';

export interface Rate {
  /** A class, or an option. */
  class: string;
  /** Null for all together. */
  condition: string | null;
  model: string | null;
  flags: Flags;
}

export interface Correction {
  panel: Panel;
  /** The sessions that have a verdict, and those of them that are in the labelled sample. */
  judged: ReportSession[];
  sample: ReportSession[];
  /** Whether the sample is the blind pass's draw, and so known to be random. */
  isDrawn: boolean;
  /** Those over all sessions come first. */
  rates: Rate[];
  more: MoreLabels | null;
}

/** The blind pass puts the sessions in a random order. The sample ends at the first one without a label, so nobody can
 * choose what is in it. If most labels lie outside that sample, all are used, and the report says that they may be biased.
 */
function findSample(panel: Panel, judged: readonly ReportSession[]): Pick<Correction, 'sample' | 'isDrawn'> {
  const isLabelled = (subject: ReportSession): boolean => findLabelsIn(panel, subject).length > 0;
  const order = inSampleOrder(judged, panel.rubric, ({ log }) => log);
  const gap = order.findIndex((each) => !isLabelled(each));
  const [drawn, labelled] = [gap < 0 ? order : order.slice(0, gap), order.filter(isLabelled)];
  const isDrawn = 2 * drawn.length > labelled.length || labelled.length === 0;
  return { sample: isDrawn ? drawn : labelled, isDrawn };
}

/** A cell is corrected by its own labels only, since a judge may err differently in another. */
function listGroups(
  judged: readonly ReportSession[],
): (Pick<Rate, 'condition' | 'model'> & { members: readonly ReportSession[] })[] {
  const conditions = [...groupBy(judged, ({ condition }) => condition)];
  return [
    ...(conditions.length > 1 ? [{ condition: null, model: null, members: judged }] : []),
    ...conditions.flatMap(([condition, members]) => {
      const each = [...groupBy(members, ({ model }) => model)].map(([model, own]) => ({
        condition,
        model,
        members: own,
      }));
      return each.length > 1 ? [{ condition, model: null, members }, ...each] : each;
    }),
  ];
}

function correctPanel(panel: Panel): Correction {
  const judged = panel.subjects.filter((subject) =>
    panel.facets.some((facet) => panel.consensus(facet, subject) !== null),
  );
  const { sample, isDrawn } = findSample(panel, judged);
  const labels = new Map(sample.map((subject) => [subject, findLabelsIn(panel, subject)]));
  const behaviours = listBehaviours(panel.facets);
  const rates = listGroups(judged).flatMap(({ members, ...group }) =>
    behaviours.map(({ facet, name, score }): Rate => {
      const countGroup = (isFlagged: boolean): FlagGroup => {
        const own = members.filter((subject) => (panel.consensus(facet, subject) === score) === isFlagged);
        const labelled = own.map((subject) => combineLabels(facet, labels.get(subject) ?? [])).filter(isPresent);
        return {
          sessions: own.length,
          labelled: labelled.length,
          showing: labelled.filter((each) => each === score).length,
        };
      };
      return { class: name, ...group, flags: [countGroup(true), countGroup(false)] };
    }),
  );
  const [more = null] = rates
    .slice(0, behaviours.length)
    .flatMap(({ flags }) => moreLabels(flags) ?? [])
    .sort((a, b) => b.narrowing - a.narrowing);
  return { panel, judged, sample, isDrawn, rates, more };
}

/** One for each version of each rubric of classes or options that has verdicts. */
export function findCorrections(rated: readonly RatedRubric[]): Correction[] {
  return rated
    .filter(({ rubric }) => (rubric.kind === 'choice' || rubric.kind === 'multi') && !rubric.aboutModels)
    .flatMap(summarizeRubric)
    .filter(({ from }) => from === 1)
    .map(correctPanel)
    .filter(({ judged }) => judged.length > 0);
}

export function writeAdvice({ sample, more }: Correction): string {
  if (!more) return 'More labels would hardly narrow the corrected rates; more sessions would.';
  if (sample.length === 0) return `About ${plural(more.labels, 'label')} would give corrected rates.`;
  return `About ${plural(more.labels, 'more label')} would narrow the corrected rates by ${Math.round(100 * more.narrowing)}%.`;
}

/** The advice that a blind pass shows. It is empty if the rubric has no rates to correct. */
export async function labelAdvice(study: Study, rubric: Rubric): Promise<string> {
  const rated = ratedRubrics(await select([study], [])).filter((each) => each.rubric.hash === rubric.hash);
  const [correction] = findCorrections(rated);
  return correction ? writeAdvice(correction) : '';
}
