// Finds rubrics by name: first among those that the study file names, then in ./rubrics, then among the built-in ones.

import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Document } from 'yaml';
import { findPrimaryQuestion } from '../protocols/measure-scope.js';
import { isUnratedMeasure } from '../protocols/measures.js';
import { findAnalysis } from '../protocols/protocols.js';
import { type Discoveries, findDiscovery } from '../session/discoveries.js';
import { isOpenQuestion, RUBRIC_NAME, type Rubric, rubricBehind, stemOfMeasure } from '../session/rubric.js';
import { writeOutput } from '../store/outputs.js';
import { DATA_FILE, getRubricName, packagePath, rubricFiles } from '../store/package-files.js';
import { Ratings } from '../store/ratings.js';
import type { Study } from '../store/study.js';
import type { StudyRecord } from '../store/study-record.js';
import { readUserFile } from '../store/user-file.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { describeQuestions } from './question.js';
import { parseRubric } from './rubric-file.js';
import { continueVersion, isSameVersion } from './rubric-versions.js';

/** Earlier versions of the built-in rubrics that studies may hold, by hash, with what their readers must know. */
export const FLAWED_VERSIONS = new Map([
  [
    'f42e1b03d77a',
    'In this version of pei, levels 5, 7, 8 and 9 do not speak of felt experience, so any program with a memory can truthfully claim them. Rate again to use the corrected version. Its verdicts are reported separately.',
  ],
]);

type RubricSource = { file: string; text?: string };

export function listModels(record: StudyRecord): string[] {
  return [...new Set(record.setups.map(({ model }) => model.id))];
}

function readSources(record: StudyRecord): Map<string, RubricSource> {
  const files = rubricFiles().map((file) => ({ file }));
  return new Map([...files, ...record.rubrics].map((source) => [getRubricName(source.file), source]));
}

/** Where a rubric that the lab writes is put. */
export const getRubricPath = (name: string): string => join('rubrics', `${name}.yaml`);

/** Throws unless the lab may write a rubric of this name, without hiding or replacing another. */
export function checkNewName(record: StudyRecord, name: string, used: readonly { name: string }[]): void {
  if (!RUBRIC_NAME.test(name) || DATA_FILE.test(name)) {
    throw new InputError(
      `"${name}" is not a valid name for a rubric. Use letters, digits, dots, dashes and underscores, without ".yaml".`,
    );
  }
  const known = [...readSources(record).keys(), ...used.map((each) => each.name)];
  const taken = known.find((each) => each.toLowerCase() === name.toLowerCase());
  if (taken) throw new InputError(`There is already a rubric "${taken}". Choose another name.`);
}

export function writeRubric(name: string, document: Document): Promise<void> {
  return writeOutput(getRubricPath(name), document.toString({ lineWidth: 110 }));
}

/**
 * The name of the rubric behind the primary test, if it uses one. The rubric's file may be in another working folder.
 */
export function primaryRubric(record: StudyRecord): string | undefined {
  const measure = record.primary?.measure;
  if (measure === undefined || isUnratedMeasure(record, measure)) return findPrimaryQuestion(record);
  return rubricBehind(measure, [...readSources(record).keys()]) ?? stemOfMeasure(measure);
}

/** The default rubric in forms: the primary test's if it can be found, and otherwise the protocol's. */
export function usualRubric(record: StudyRecord): string {
  const primary = primaryRubric(record);
  return primary && readSources(record).has(primary) ? primary : findAnalysis(record.protocol).rubric;
}

export function rubricNames(record: StudyRecord): string[] {
  return [...new Set([usualRubric(record), ...readSources(record).keys()])];
}

/** `name` may also be the path of a rubric file. */
export function findRubric(record: StudyRecord, name: string): Rubric {
  const sources = readSources(record);
  const source = DATA_FILE.test(name) ? { file: name } : (sources.get(name) ?? sources.get(name.toLowerCase()));
  if (!source) throw new InputError(`There is no rubric "${name}". ${suggest(name, [...sources.keys()])}`);
  const { file, text = readUserFile(file) }: RubricSource = source;
  const rubric = parseRubric(file, text, listModels(record));
  if (rubric.aboutModels && rubric.levels.length < 2) {
    throw new InputError(
      `"${rubric.name}" asks which model wrote a session, so it needs a study of two or more models.`,
    );
  }
  return rubric;
}

/**
 * Finds a rubric to rate or label with. One that differs only typographically from a stored version counts as that
 * version.
 */
export function findRubricInStudy(study: Study, name: string): Rubric {
  const stored = new Ratings(study).rubrics.map(({ rubric }) => rubric);
  // A study that was imported or copied may come without the rubric's file.
  const [only, ...others] = readSources(study.record).has(name) ? [] : stored.filter((rubric) => rubric.name === name);
  return only && others.length === 0 ? only : continueVersion(findRubric(study.record, name), stored);
}

/** The fields outside its hash that can still change a figure. */
function getScoring({ items, leastAnswered, onset }: Rubric): unknown {
  return [items.map(({ reversed, subscale }) => [reversed, subscale]), leastAnswered, onset];
}

const isScoredAlike = (a: Rubric, b: Rubric): boolean =>
  isSameVersion(a, b) && isDeepStrictEqual(getScoring(a), getScoring(b));

/** Whether the rubric was fixed before anyone could see the sessions that it is used on. */
export function isPlannedRubric(record: StudyRecord, rubric: Rubric, discoveries: Discoveries): boolean {
  const discovery = findDiscovery(discoveries, rubric);
  if (discovery) return discovery.frozen?.hash === rubric.hash;
  const builtIn = rubricFiles().filter((file) => file.startsWith(packagePath('rubrics')));
  return [...record.rubrics, ...builtIn.map((file) => ({ file, text: undefined }))]
    .filter(({ file }) => getRubricName(file) === rubric.name)
    .some(({ file, text }) => text === undefined || isScoredAlike(parseRubric(file, text, listModels(record)), rubric));
}

/** The names that a rubric's measures have in a study file. */
function listMeasureNames({ name, kind, levels, items, aboutModels }: Rubric): string[] {
  if (kind === 'text' || aboutModels) return [];
  const parts =
    kind === 'scale' ? items.flatMap(({ id, subscale }) => [id, subscale ?? id]) : levels.map(({ value }) => value);
  const wholes = [...(kind === 'scale' ? [name] : []), ...new Set(parts.map((part) => `${name}.${part}`))];
  return [...wholes, ...wholes.map((whole) => `${whole}.onset`)];
}

/**
 * Checks that the rubric gives the primary measure. Otherwise the mistake would show only after the study was paid for.
 */
function checkRatedPrimary(record: StudyRecord): void {
  const [measure, name] = [record.primary?.measure.replace(/: ?/g, '.'), primaryRubric(record)];
  if (measure === undefined || name === undefined || findPrimaryQuestion(record)) return;
  const known = listMeasureNames(findRubric(record, name));
  if (known.some((each) => each.replace(/: ?/g, '.') === measure)) return;
  const help =
    known.length > 0
      ? suggest(measure, known)
      : 'Its answers cannot be compared statistically, so choose another rubric.';
  throw new InputError(`primary.measure: the rubric ${name} gives no measure "${measure}". ${help}`);
}

/** Why a measure cannot read the answers to this rubric. */
export function explainUnreadable(rubric: Rubric): string | undefined {
  return isOpenQuestion(rubric)
    ? undefined
    : `a measure reads what a copy of the agent wrote, so ${rubric.name} needs "kind: text" and "stance: inherit".`;
}

/** The study must hold the question, so that it is fixed with the measure. */
function checkAnsweredRubrics({ measures }: StudyRecord, rubrics: readonly Rubric[]): void {
  const names = rubrics.map(({ name }) => name);
  for (const [key, { answers_to: name }] of Object.entries(measures)) {
    if (name === undefined) continue;
    const rubric = rubrics.find((each) => each.name === name);
    const hint = names.length > 0 ? suggest(name, names) : '';
    const fault = rubric ? explainUnreadable(rubric) : `list the file of "${name}" under "rubrics". ${hint}`;
    if (fault) throw new InputError(`measures.${key}.answers_to: ${fault.trim()}`);
  }
}

/** Checks the rubrics that a study names, before the study is created. */
export function checkStudyRubrics(record: StudyRecord): void {
  const rubrics = record.rubrics.map(({ file, text }) => parseRubric(file, text, listModels(record)));
  checkAnsweredRubrics(record, rubrics);
  checkRatedPrimary(record);
}

/** Copies the rubric into the study, so that its figures can be read after the file is edited or lost. */
export function keepRubric(ratings: Ratings, rubric: Rubric): Promise<void> {
  return ratings.keep({ rubric, asked: describeQuestions(rubric) });
}
