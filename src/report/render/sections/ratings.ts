// The ratings sections, one for each version of each rubric. They describe the evaluators, so they pool all conditions.
// Conditions and models are compared on ratings in the same sections as on any other measure.

import { FLAWED_VERSIONS } from '../../../annotate/rubrics.js';
import { aside, type Block, paragraph, sentences } from '../../../document/blocks.js';
import { type Analysed, type Claim, WEIGHT, warn } from '../../../document/findings.js';
import { findDiscovery } from '../../../session/discoveries.js';
import { answersRubric } from '../../../session/rubric.js';
import type { Verdict } from '../../../session/verdicts.js';
import { groupBy } from '../../../stats/collections.js';
import { isPresent } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { findUnitNoun, nameUnits } from '../../compute/observations/units.js';
import { tabulateAccuracy } from '../../compute/ratings/accuracy.js';
import { tabulatePanels } from '../../compute/ratings/agreement.js';
import { findAnswers } from '../../compute/ratings/answers.js';
import { findBias, findSelfBias } from '../../compute/ratings/bias.js';
import { drawMatrices } from '../../compute/ratings/cells.js';
import { tabulateClasses } from '../../compute/ratings/classes.js';
import { tabulateControls } from '../../compute/ratings/controls.js';
import { drawCutOffs } from '../../compute/ratings/cut-offs.js';
import { findDrift } from '../../compute/ratings/drift.js';
import { findHeadlines } from '../../compute/ratings/headlines.js';
import { buildRubricJson, type RubricJson, type VersionJson } from '../../compute/ratings/json.js';
import { findLabels } from '../../compute/ratings/labels.js';
import { isCounted, type Panel } from '../../compute/ratings/panel.js';
import { describeQuestionnaire } from '../../compute/ratings/questionnaire.js';
import { poolPanels, type RatedRubric, summarizeRubric } from '../../compute/ratings/rated.js';
import { tabulateScale } from '../../compute/ratings/scale.js';
import { findLabelsIn } from '../../compute/ratings/truth.js';
import { findVerdictFaults } from '../../compute/ratings/verdict-faults.js';
import { listIds } from '../../compute/selection/grouping.js';
import type { ReportSession, Selection } from '../../compute/selection/selection.js';
import type { Contribution, Evidence, ReportSection } from '../section.js';

const markAsDetails = (blocks: readonly Block[]): Block[] => blocks.map((block) => ({ ...block, isDetail: true }));

function tabulatePanel(panel: Panel): Block[] {
  if (!panel.facets.some((facet) => panel.scores(facet).flat().some(isPresent))) return [];
  // Where each session had its own evaluator, the matrix is only its diagonal.
  const isDiagonal = panel.evaluators.length > 1 && !panel.hasOverlap;
  const matrices =
    isDiagonal || panel.rubric.kind === 'multi' ? markAsDetails(drawMatrices(panel)) : drawMatrices(panel);
  const blocks =
    panel.rubric.kind === 'scale' ? [...matrices, ...tabulateScale(panel)] : [...tabulateClasses(panel), ...matrices];
  return [...blocks, ...tabulateControls(panel)];
}

function findFigures(
  rated: RatedRubric,
  name: string,
  isPageOnly: boolean,
): Omit<Analysed<never>, 'json'> & { claims: Claim[] } {
  const { rubric, fromStart, spans, series, parts } = rated;
  const summaries = summarizeRubric(rated);
  const whole = summaries.filter(({ from }) => from === 1);
  const isLabelledEarlier = (panel: Panel): boolean =>
    panel.subjects.some(
      (subject) =>
        findLabelsIn(panel, subject).length > 0 &&
        whole.every((summary) => !summary.has(subject) || summary.getCycle(subject) !== panel.getCycle(subject)),
    );
  const withTruth = [...summaries, ...poolPanels(fromStart.flat().filter(isLabelledEarlier))];
  const questionnaires = rubric.items.length > 0 ? summaries.map((panel) => describeQuestionnaire(rated, panel)) : [];
  const drift = findDrift(rubric.kind === 'scale' ? [...fromStart, ...spans, ...series] : []);
  const claims = [
    ...whole.flatMap(findHeadlines),
    ...withTruth.flatMap(findBias),
    ...whole.flatMap(findSelfBias),
    ...questionnaires.flatMap((each) => each.claims),
    ...drift.claims,
  ];
  if (isPageOnly) return { blocks: [], claims, inconclusive: drift.inconclusive };

  const windows = poolPanels(series.flat());
  const earlier = [...fromStart, ...spans]
    .flatMap((sequence) => (sequence.length > 3 ? sequence.slice(-1) : sequence))
    .filter((panel) => !summaries.includes(panel));
  const blocks = [
    ...summaries.flatMap(tabulatePanel),
    ...questionnaires.flatMap((each) => each.blocks),
    ...summaries.map((panel) => tabulatePanels(panel.titleAcrossCutOffs('agreement'), [panel])),
    ...withTruth.flatMap(tabulateAccuracy),
    ...[rated, ...parts.filter(({ part }) => !part.isItem)].flatMap(drawCutOffs),
    ...markAsDetails([
      ...earlier.flatMap(drawMatrices),
      tabulatePanels(`${name}: agreement by window`, windows),
      ...windows.flatMap(tabulateControls),
    ]),
  ];
  return { blocks, claims, inconclusive: drift.inconclusive };
}

function describeVersion({ selection, isPageOnly }: Evidence, rated: RatedRubric, name: string): Analysed<VersionJson> {
  const { rubric } = rated;
  const counted = selection.subjects.filter((subject) => isCounted(subject, rubric));
  const listVerdicts = ({ verdicts }: ReportSession): Verdict[] =>
    verdicts.filter((each) => answersRubric(each, rubric));
  const faults = findVerdictFaults(name, rubric, new Map(counted.map((subject) => [subject, listVerdicts(subject)])));
  const labels = findLabels(name, rubric, counted, rated.fromStart.flat());
  const answers = rubric.kind === 'text' ? findAnswers(selection, name, listVerdicts) : undefined;
  const figures = findFigures(rated, name, isPageOnly);
  // Discovered behaviours are counted on held-out sessions, in a section of their own.
  const isDiscovered = selection.subjects.some(({ discoveries }) => findDiscovery(discoveries, rubric));

  const verdicts = counted.flatMap(listVerdicts);
  const missing = verdicts.filter((verdict) => verdict.missing).length;
  const noun = findUnitNoun(counted);
  const heading = sentences(
    `${rubric.title}.`,
    verdicts.length > 0
      ? `${plural(verdicts.length, answers ? 'answer' : 'verdict')}, ${missing === 0 ? 'none' : missing} missing.`
      : 'No verdicts yet.',
    noun !== 'session' &&
      verdicts.length > 0 &&
      !answers &&
      `Means are over ${nameUnits(noun)}. Agreement is over sessions, and its intervals resample whole ${nameUnits(noun)}.`,
    isDiscovered && `It was discovered in this study, so only the ${plural(counted.length, 'held-out session')} count.`,
  );
  const flaw = verdicts.length > 0 && FLAWED_VERSIONS.get(rubric.hash);
  const flawed = flaw ? [{ ...warn(`an outdated version of ${rubric.name}`, flaw), weight: WEIGHT.clear }] : [];
  return {
    blocks: [
      aside(heading),
      ...(answers ? [paragraph(rubric.question), ...answers.blocks] : []),
      ...(isDiscovered ? markAsDetails(figures.blocks) : figures.blocks),
      ...faults.blocks,
      ...labels.blocks,
    ],
    claims: [...flawed, ...(faults.claims ?? []), ...(isDiscovered ? [] : figures.claims)],
    inconclusive: figures.inconclusive,
    json: {
      rated,
      verdicts: faults.json,
      labels: labels.json,
      answers: answers?.json ?? [],
      heldOut: isDiscovered ? listIds(counted) : null,
    },
  };
}

function findLastUse({ subjects }: Selection, { rubric }: RatedRubric): number {
  const uses = subjects.flatMap(({ verdicts, labels }) =>
    [...verdicts, ...labels].filter((each) => answersRubric(each, rubric)),
  );
  return uses.reduce((last, { at }) => Math.max(last, Date.parse(at)), 0);
}

export function ratingSections(evidence: Evidence): Contribution<{ ratings: Record<string, RubricJson> }> {
  const { selection, rated } = evidence;
  const sections: ReportSection[] = [];
  const entries = [...groupBy(rated, ({ rubric }) => rubric.name)].map(([name, unordered]) => {
    const versions = unordered.toSorted((a, b) => findLastUse(selection, b) - findLastUse(selection, a));
    const described = versions.map((version, index) => {
      const shown = versions.length > 1 ? `${name} (${version.rubric.hash})` : name;
      const place = `${index === 0 ? 'The last used' : 'An earlier one'} of ${versions.length} versions of ${name}. They differ in wording, so their verdicts and labels are never pooled.`;
      const { blocks, json, ...found } = describeVersion(evidence, version, shown);
      sections.push({
        name: `ratings/${name}${index > 0 ? `/${version.rubric.hash}` : ''}`,
        title: `Ratings: ${shown}`,
        blocks: [...(versions.length > 1 ? [aside(place)] : []), ...blocks],
        ...found,
      });
      return json;
    });
    return [name, buildRubricJson(selection, described)] as const;
  });
  return { sections, json: { ratings: Object.fromEntries(entries) } };
}
