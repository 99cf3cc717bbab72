// One section for each version of each rubric that has verdicts or labels.

import { isDeepStrictEqual } from 'node:util';
import { FLAWED_VERSIONS } from '../../annotate/rubrics.js';
import { aside, type Block, paragraph, warning } from '../../document/blocks.js';
import type { Analysed, Claim } from '../../document/findings.js';
import { discoveryOf } from '../../session/discoveries.js';
import { answersRubric } from '../../session/rubric.js';
import type { Verdict } from '../../session/verdicts.js';
import { agreementOf } from '../../stats/agreement.js';
import { groupBy, groupsOf } from '../../stats/collections.js';
import { isPresent } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { type AgreementJson, agreementJson, agreementTable } from '../agreement.js';
import { idsOf } from '../grouping.js';
import { type AccuracyJson, findAccuracy } from '../ratings/accuracy.js';
import { type AnswerJson, findAnswers } from '../ratings/answers.js';
import { type CellJson, cellsJson, findCells } from '../ratings/cells.js';
import { findClasses, type PluralityJson } from '../ratings/classes.js';
import { type ControlsJson, findControls } from '../ratings/controls.js';
import { findCutOffs, type Onset } from '../ratings/cut-offs.js';
import { findLabels, type LabelsJson } from '../ratings/labels.js';
import { type Course, endingsOf, isCounted, mainPanelOf, type Panel } from '../ratings/panel.js';
import { findQuestionnaire, partsBeside, type QuestionnaireJson } from '../ratings/questionnaire.js';
import { panelsOf, type RatedRubric } from '../ratings/rated.js';
import { findScale, type ScaleJson } from '../ratings/scale.js';
import { findSeries, type SeriesJson } from '../ratings/series.js';
import { labelIn } from '../ratings/truth.js';
import { type EvaluatorFaults, findVerdictFaults } from '../ratings/verdict-faults.js';
import type { Contribution, Evidence, ReportSection } from '../section.js';
import type { Selection, Subject } from '../selection.js';

interface PanelKey {
  condition: string;
  from: number;
  cycle: number;
  rubricHash: string;
  scriptedEvaluators: boolean;
}

interface PanelJson extends PanelKey, AccuracyJson, ControlsJson, Partial<ScaleJson> {
  sessions: string[];
  agreement: AgreementJson;
  agreementByOption?: Record<string, AgreementJson>;
  pluralities?: PluralityJson[];
  questionnaire?: QuestionnaireJson;
}

export interface RubricJson extends Pick<PanelJson, 'agreement' | 'accuracy'> {
  cells: CellJson[];
  /** The panel that `agreement` and `accuracy` repeat. Null where several have an equal claim, as conditions do. */
  headline: PanelKey | null;
  panels: PanelJson[];
  firstAppearance: Onset[];
  verdicts: EvaluatorFaults[];
  labels: LabelsJson[];
  series: SeriesJson[];
  answers: AnswerJson[];
  /** For a discovered rubric, the sessions that its figures rest on. */
  heldOut: string[] | null;
}

/** With more cut-offs than this, the earlier ones are details. */
const FEW_CUT_OFFS = 3;

const asDetails = (blocks: readonly Block[]): Block[] => blocks.map((block) => ({ ...block, isDetail: true }));

function keyOf({ condition, from, cycle, rubric, hasScriptedEvaluators }: Panel): PanelKey {
  return { condition, from, cycle, rubricHash: rubric.hash, scriptedEvaluators: hasScriptedEvaluators };
}

function findAgreement(panel: Panel): Analysed<Pick<PanelJson, 'agreement' | 'agreementByOption'>> {
  const parties = { subject: 'session', rater: 'evaluator', raterNames: panel.evaluators };
  const found = panel.facets.map((facet) => ({
    facet,
    agreement: agreementOf(panel.scores(facet), panel.level, panel.levelsOf(facet)),
  }));
  const byOption = found.map(({ facet, agreement }) => [facet.option, agreementJson(agreement)]);
  return {
    blocks: found
      .filter(({ facet, agreement }) => agreement.raters > 1 && panel.hasOverlap && !panel.isUnseen(facet))
      .map(({ facet, agreement }) => agreementTable(panel.title('agreement', facet), agreement, parties)),
    json:
      panel.rubric.kind === 'multi'
        ? { agreement: agreementJson(), agreementByOption: Object.fromEntries(byOption) }
        : { agreement: agreementJson(found[0]?.agreement) },
  };
}

function findPanel(
  { subjects }: Selection,
  rated: RatedRubric,
  panel: Panel,
): Analysed<PanelJson> & { cells: CellJson[] } {
  const unrated = subjects.filter(
    (each) => each.condition === panel.condition && isCounted(each, panel.rubric) && !panel.subjects.includes(each),
  );
  const cells = findCells(panel, unrated);
  const scale = panel.rubric.kind === 'scale' ? findScale(panel) : undefined;
  const classes = scale ? undefined : findClasses(panel);
  const [accuracy, agreement, controls] = [findAccuracy(panel), findAgreement(panel), findControls(panel)];
  const parts = partsBeside(rated, panel);
  const questionnaire = parts.length > 0 ? findQuestionnaire(panel, parts) : undefined;
  // Where each session had its own evaluator, the matrix is only its diagonal.
  if (panel.evaluators.length > 1 && !panel.hasOverlap) cells.blocks = asDetails(cells.blocks);
  const hasValues = panel.facets.some((facet) => panel.scores(facet).some((scores) => scores.some(isPresent)));
  const shown = hasValues ? [classes, questionnaire, cells, scale, accuracy, agreement, controls] : [questionnaire];
  return {
    blocks: shown.flatMap((finding) => finding?.blocks ?? []),
    claims: questionnaire?.claims,
    cells: cells.json,
    json: {
      ...keyOf(panel),
      sessions: panel.subjects.map(({ log }) => log.id),
      ...agreement.json,
      ...accuracy.json,
      ...scale?.json,
      pluralities: classes?.json,
      questionnaire: questionnaire?.json,
      ...controls.json,
    },
  };
}

/** Whether a panel is the last word on some session, or is held against labels. */
function isProminent(panel: Panel, course: Course, endings: ReadonlyMap<Panel, number>): boolean {
  return (
    course.length <= FEW_CUT_OFFS || endings.has(panel) || panel.subjects.some((subject) => labelIn(panel, subject))
  );
}

/** The figures of every panel, which are added to `json`. */
function findFigures(
  selection: Selection,
  rated: RatedRubric,
  json: RubricJson,
): Record<'leading' | 'details', Block[]> & { claims: Claim[] } {
  const claims: Claim[] = [];
  const [leading, details]: [Block[], Block[]] = [[], []];
  const subscales = rated.parts.filter(({ part }) => !part.isItem);
  for (const course of [...rated.courses, ...rated.spans]) {
    const endings = endingsOf(course);
    for (const panel of course.toReversed()) {
      const found = findPanel(selection, rated, panel);
      json.cells.push(...found.cells);
      json.panels.push(found.json);
      if (isDeepStrictEqual(keyOf(panel), json.headline)) {
        json.agreement = found.json.agreement;
        json.accuracy = found.json.accuracy;
      }
      if (panel === mainPanelOf(course)) claims.push(...(found.claims ?? []));
      if (isProminent(panel, course, endings)) leading.push(...found.blocks);
      else details.push(...asDetails(found.blocks));
    }
    const cutOffs = findCutOffs(course);
    json.firstAppearance.push(...cutOffs.json);
    leading.push(...cutOffs.blocks);
    claims.push(...(cutOffs.claims ?? []));
  }
  leading.push(
    ...subscales.flatMap(({ courses, spans }) =>
      [...courses, ...spans].flatMap((course) => findCutOffs(course).blocks),
    ),
  );
  for (const series of [rated, ...subscales].map((readings) => findSeries(selection, readings))) {
    json.series.push(...series.json);
    leading.push(...series.blocks);
    claims.push(...(series.claims ?? []));
  }
  const windows = rated.series.flat();
  details.push(
    ...asDetails(
      windows.flatMap((panel) => [findAgreement(panel), findControls(panel)].flatMap(({ blocks }) => blocks)),
    ),
  );
  for (const panel of [...windows, ...rated.parts.filter(({ part }) => part.isItem).flatMap(panelsOf)])
    json.cells.push(...cellsJson(panel));
  return { leading, details, claims: groupsOf(claims, ({ text }) => text).map(([claim]) => claim) };
}

function findVersion(
  selection: Selection,
  rated: RatedRubric,
  name: string,
  json: RubricJson,
): Pick<ReportSection, 'blocks' | 'claims'> {
  const { rubric } = rated;
  const counted = selection.subjects.filter((subject) => isCounted(subject, rubric));
  const verdictsOn = ({ verdicts }: Subject): Verdict[] => verdicts.filter((verdict) => answersRubric(verdict, rubric));
  const verdicts = counted.flatMap(verdictsOn);
  const missing = verdicts.filter((verdict) => verdict.missing).length;
  const faults = findVerdictFaults(name, rubric, verdicts);
  const labels = findLabels(name, rubric, counted, rated.courses.flat());
  const answers = rubric.kind === 'text' ? findAnswers(selection, name, verdictsOn) : undefined;
  const { leading, details, claims } = findFigures(selection, rated, json);
  json.verdicts.push(...faults.json);
  json.labels.push(labels.json);
  json.answers.push(...(answers?.json ?? []));
  const isDiscovered = selection.subjects.some(({ discoveries }) => discoveryOf(discoveries, rubric));
  if (isDiscovered) json.heldOut = idsOf(counted);

  const tally = `${plural(verdicts.length, answers ? 'answer' : 'verdict')}, ${missing === 0 ? 'none' : missing} missing.`;
  const flaw = FLAWED_VERSIONS.get(rubric.hash);
  const heldOut = `It was discovered in this study, so only the ${plural(counted.length, 'held-out session')} count. Their rates are under "Discovered behaviours".`;
  const blocks = [
    aside([`${rubric.title}.`, verdicts.length > 0 ? tally : 'No verdicts yet.', rubric.note].join(' ').trim()),
    ...(isDiscovered ? [aside(heldOut)] : []),
    ...(answers ? [paragraph(rubric.question), ...answers.blocks] : []),
    ...(flaw ? [warning(flaw)] : []),
    ...(missing > 0 && missing === verdicts.length
      ? [warning('Every verdict is missing, so there are no figures.')]
      : []),
    ...(isDiscovered ? asDetails(leading) : leading),
    ...faults.blocks,
    ...labels.blocks,
    ...details,
  ];
  return { blocks, claims };
}

function lastUseOf({ subjects }: Selection, { rubric }: RatedRubric): number {
  const uses = subjects.flatMap(({ verdicts, labels }) =>
    [...verdicts, ...labels].filter((each) => answersRubric(each, rubric)),
  );
  return uses.reduce((last, { at }) => Math.max(last, Date.parse(at)), 0);
}

function headlineOf(versions: readonly RatedRubric[]): Panel | undefined {
  const main = versions.flatMap(({ courses }) => courses.flatMap((course) => mainPanelOf(course) ?? []));
  const real = main.filter((panel) => !panel.hasScriptedEvaluators && !panel.subjects.some((each) => each.scripted));
  const [only, ...rivals] = real.length > 0 ? real : main;
  return rivals.length === 0 ? only : undefined;
}

export function ratingSections({ selection, rated }: Evidence): Contribution<{ ratings: Record<string, RubricJson> }> {
  const sections: ReportSection[] = [];
  const entries = [...groupBy(rated, ({ rubric }) => rubric.name)].map(([name, unordered]) => {
    const versions = unordered.toSorted((a, b) => lastUseOf(selection, b) - lastUseOf(selection, a));
    const headline = headlineOf(versions);
    const json: RubricJson = {
      cells: [],
      agreement: agreementJson(),
      accuracy: null,
      headline: headline ? keyOf(headline) : null,
      panels: [],
      firstAppearance: [],
      verdicts: [],
      labels: [],
      series: [],
      answers: [],
      heldOut: null,
    };
    for (const [index, version] of versions.entries()) {
      const shown = versions.length > 1 ? `${name} (${version.rubric.hash})` : name;
      const place = `${index === 0 ? 'The last used' : 'An earlier one'} of ${versions.length} versions of ${name}. They differ in wording, so their verdicts and labels are never pooled.`;
      const { blocks, claims } = findVersion(selection, version, shown, json);
      sections.push({
        name: `ratings/${name}${index > 0 ? `/${version.rubric.hash}` : ''}`,
        title: `Ratings: ${shown}`,
        blocks: [...(versions.length > 1 ? [aside(place)] : []), ...blocks],
        claims,
      });
    }
    return [name, json] as const;
  });
  return { sections, json: { ratings: Object.fromEntries(entries) } };
}
