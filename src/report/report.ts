// Builds a report: one document that every format renders, and the same findings as JSON.

import { type Document, withoutEmpty } from '../document/blocks.js';
import { answersRubric } from '../session/rubric.js';
import type { Family } from '../stats/holm.js';
import type { Study } from '../store/study.js';
import { sortedNames, unique } from './collections.js';
import { coursesOf, mainPanelOf } from './ratings/panel.js';
import { type ActivityJson, type CycleActivityJson, findActivity, findActivityByCycle } from './sections/activity.js';
import { type ContrastJson, findContrasts } from './sections/contrasts.js';
import { type EndingsJson, findEndings } from './sections/endings.js';
import { findMasking, type MaskingJson } from './sections/masking.js';
import { methodBlocks, rubricNotes } from './sections/methods.js';
import { findOperator, type OperatorJson } from './sections/operator.js';
import { findOverview, noticeOf, type OverviewJson } from './sections/overview.js';
import { findModelPhrases, type PhrasesJson } from './sections/phrases.js';
import { findProtocolResults, loadProtocolResults } from './sections/protocol-results.js';
import { findRatings, type RatedRubric, type RubricJson } from './sections/ratings.js';
import { type Inclusion, type Selection, type Subject, select } from './selection.js';
import { type Served, servedModels } from './served.js';

/** A protocol with results of its own adds them under its key. */
interface ReportJson extends OverviewJson {
  scripted: boolean;
  notice: string | null;
  ratings: Record<string, RubricJson>;
  contrasts: ContrastJson[];
  contrastFamily: Family;
  activity: ActivityJson[];
  activityByCycle: CycleActivityJson[];
  endings: EndingsJson[];
  operator: OperatorJson[];
  phrases: PhrasesJson[];
  masking: MaskingJson[];
  models: Served[];
  departures: string[];
}

export interface Report extends Document {
  json: ReportJson;
  /** For formats that hold transcripts and verdicts. */
  subjects: Subject[];
}

/** Scales come first. A rubric with neither verdicts nor labels is left out. */
function ratedRubrics(selection: Selection): RatedRubric[] {
  const labels = selection.subjects.flatMap((subject) => subject.labels);
  return selection.rubrics
    .map(({ rubric }) => ({ rubric, courses: coursesOf(selection, rubric) }))
    .filter(({ rubric, courses }) => courses.length > 0 || labels.some((label) => answersRubric(label, rubric)))
    .sort((a, b) => Number(b.rubric.kind === 'scale') - Number(a.rubric.kind === 'scale'));
}

export async function buildReport(
  studies: readonly Study[],
  options: { include: readonly Inclusion[] },
): Promise<Report> {
  const measures = await loadProtocolResults(studies);
  // Nothing is awaited after this, so sessions that are still running cannot change under the analyses.
  const selection = await select(studies, options.include);
  const rated = ratedRubrics(selection);
  const courses = rated.flatMap((each) => each.courses);
  const main = courses.flatMap((course) => mainPanelOf(course) ?? []);
  const classified = main.filter(({ rubric }) => rubric.kind === 'choice' && !rubric.aboutModels);
  const served = servedModels(selection);

  const overview = findOverview(selection, served);
  const own = findProtocolResults(selection, measures, main);
  const ratings = findRatings(selection, rated);
  const contrasts = findContrasts(selection, courses);
  const activity = findActivity(selection, classified);
  const activityByCycle = findActivityByCycle(selection);
  const endings = findEndings(selection);
  const operator = findOperator(selection);
  const phrases = findModelPhrases(selection);
  const masking = findMasking(selection);
  const notice = noticeOf(selection);
  return {
    title: overview.json.studies.join(', '),
    notice,
    models: sortedNames(served.map(({ model }) => model)),
    sections: withoutEmpty([
      { title: 'Overview', blocks: overview.blocks },
      ...own.sections,
      ...ratings.sections,
      { title: 'Blinding', blocks: masking.blocks },
      { title: 'Conditions compared', blocks: contrasts.blocks },
      { title: 'Activity', blocks: [...activity.blocks, ...endings.blocks] },
      { title: 'Activity by cycle', blocks: activityByCycle.blocks },
      { title: 'Operator', blocks: operator.blocks },
      { title: 'Phrases', blocks: phrases.blocks },
      { title: 'Methods', blocks: methodBlocks(selection, served) },
    ]),
    subjects: selection.subjects,
    json: {
      scripted: selection.scripted,
      notice,
      ...overview.json,
      ...own.json,
      ratings: ratings.json,
      ...contrasts.json,
      activity: activity.json,
      activityByCycle: activityByCycle.json,
      endings: endings.json,
      operator: operator.json,
      phrases: phrases.json,
      masking: masking.json,
      models: served,
      departures: unique([...selection.studies.flatMap(({ record }) => record.departures), ...rubricNotes(selection)]),
    },
  };
}
