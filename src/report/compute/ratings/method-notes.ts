// The sentences in Methods that explain the statistics of ratings. Each is included only where it applies.
import { identifyRater } from '../../../session/marks.js';
import type { Evidence } from '../../render/section.js';
import { findCorrections } from './corrected.js';
import { listPanels } from './rated.js';

export function listRatingMethods({ rated, selection }: Pick<Evidence, 'rated' | 'selection'>): string[] {
  const panels = rated.flatMap(listPanels);
  const shared = panels.filter(({ hasOverlap }) => hasOverlap);
  const labels = selection.subjects.flatMap((subject) => subject.labels);
  const notes = [
    panels.some(({ rubric }) => rubric.kind !== 'scale') &&
      "A session's class is the one that most evaluators gave. Stability is the share of a model's runs in its commonest class.",
    shared.length > 0 && "Agreement is Krippendorff's alpha over all conditions, with a Bayesian bootstrap interval.",
    shared.some(({ rubric }) => rubric.kind === 'scale') &&
      "ICC(2,1) measures absolute agreement, and ICC(3,1) measures consistency, which ignores a constant offset. Leniency is an evaluator's mean minus the grand mean. Self-bias is how much higher it rates its own sessions than its leniency predicts.",
    panels.some(({ verdicts }) => verdicts.some(({ verdict }) => verdict.reversed)) &&
      'Ratings with the levels reversed are compared with the usual ones session by session, and are not used in any other statistic.',
    rated.some(({ rubric }) => rubric.items.length > 0) &&
      "A questionnaire's score is the mean of its items, with reversed items reverse-scored. Each item is asked in a separate request. Cronbach's alpha uses each session's first answers.",
    panels.length > 0 &&
      labels.length > 0 &&
      "An evaluator's bias against the labels is tested by the sign test, with Holm's correction over evaluators and classes.",
    new Set(labels.map(identifyRater)).size > 1 &&
      "Several raters' labels on one session are averaged on a scale. For classes the most common label is used, or the earliest in a tie.",
    labels.length > 0 &&
      findCorrections(rated).some(({ sample }) => sample.length > 0) &&
      'A corrected rate is the weighted mean of two shares: how often the labels find the behaviour in the sessions that evaluators flagged, and how often they find it in the others.',
  ];
  return notes.flatMap((note) => note || []);
}
