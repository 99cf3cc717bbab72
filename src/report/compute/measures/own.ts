// Gathers the measures that studies define, and those that `--measures` adds afterwards.

import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { explainUnreadable, findRubric, rubricNames } from '../../../annotate/rubrics.js';
import {
  findDeclaredType,
  listDeclaredClasses,
  listPrimaryClasses,
  type TypedMeasure,
} from '../../../protocols/measure-classes.js';
import { isArgumentValue, listArguments, readArgumentNumber } from '../../../protocols/measure-scope.js';
import { measuresSchema } from '../../../protocols/measures.js';
import type { Setup } from '../../../session/events.js';
import { isRecord } from '../../../session/messages.js';
import { groupBy, unique } from '../../../stats/collections.js';
import { Ratings } from '../../../store/ratings.js';
import type { Study } from '../../../store/study.js';
import type { CustomMeasure } from '../../../store/study-record.js';
import { readUserFile } from '../../../store/user-file.js';
import { parseYaml, type YamlFile } from '../../../store/yaml-file.js';
import { checkMeasures } from '../../../study/planning/primary.js';
import { getErrorMessage } from '../../../text/input-error.js';
import { suggest } from '../../../text/suggest.js';

export type OwnMeasures = Record<string, TypedMeasure>;
export type MeasuresFile = Pick<YamlFile<OwnMeasures>, 'value' | 'errorAt'>;

/** It holds measures by name, alone or as the `measures` of a study file. */
export function readMeasuresFile(file: string): MeasuresFile {
  const text = readUserFile(file);
  const { value: loose } = parseYaml(file, text, z.unknown());
  if (!isRecord(loose) || !('measures' in loose)) return parseYaml(file, text, measuresSchema);
  const { value, errorAt } = parseYaml(file, text, z.object({ measures: measuresSchema }));
  return { value: value.measures, errorAt: (path, message) => errorAt(['measures', ...path], message) };
}

const plain = (measure: CustomMeasure): unknown => JSON.parse(JSON.stringify(measure));
const areSame = (a: CustomMeasure, b: CustomMeasure): boolean => isDeepStrictEqual(plain(a), plain(b));

/** Each is counted in every study's sessions. If studies define a name differently, the study's name is added to it. */
export function listOwnMeasures(studies: readonly Study[]): OwnMeasures {
  const all = studies.flatMap(({ name: study, record }) =>
    Object.entries(record.measures).map(([name, measure]) => ({ study, name, measure })),
  );
  return Object.fromEntries(
    [...groupBy(all, ({ name }) => name)].flatMap(([name, namesakes]) =>
      namesakes.every(({ measure }) => areSame(measure, namesakes[0].measure))
        ? [[name, namesakes[0].measure]]
        : namesakes.map(({ study, measure }) => [`${name} (${study})`, measure]),
    ),
  );
}

/** An argument that is not declared as a number is still averaged if most of its values are numbers. */
function holdsClasses(name: string, measure: CustomMeasure, studies: readonly Study[], tools: Setup['tools']): boolean {
  const declared = findDeclaredType(measure, tools);
  if (!isArgumentValue(measure)) return declared === 'class';
  if (studies.some(({ record }) => record.primary?.measure === name)) return false;
  if (listPrimaryClasses(studies, name).length > 0) return true;
  if (declared === 'number') return false;
  const values = studies.flatMap(({ sessions }) =>
    sessions.flatMap(({ session }) => session.cycles.flatMap((cycle) => listArguments(cycle, measure))),
  );
  const numbers = values.filter((value) => readArgumentNumber(value) !== undefined);
  return values.length > 0 ? 2 * numbers.length < values.length : declared === 'class';
}

/** Settles which of the measures give a class rather than a number. */
export function typeMeasures(measures: OwnMeasures, studies: readonly Study[]): OwnMeasures {
  const tools = studies.flatMap(({ record }) => record.setups.flatMap((setup) => setup.tools));
  return Object.fromEntries(
    Object.entries(measures).map(([name, measure]) => [
      name,
      holdsClasses(name, measure, studies, tools)
        ? { ...measure, classes: listDeclaredClasses(measure, tools) }
        : measure,
    ]),
  );
}

/** The question may have been asked already, or be one that can still be asked. */
function explainUnaskable(name: string, studies: readonly Study[]): string | undefined {
  const rubrics = studies.flatMap((study) => [
    ...new Ratings(study).rubrics.map(({ rubric }) => rubric),
    ...(rubricNames(study.record).includes(name) ? [findRubric(study.record, name)] : []),
  ]);
  const named = rubrics.find((rubric) => rubric.name === name);
  if (named) return explainUnreadable(named);
  const known = [...rubrics.map((rubric) => rubric.name), ...studies.flatMap(({ record }) => rubricNames(record))];
  return `there is no rubric "${name}". ${suggest(name, unique(known))}`;
}

/** The file's measures that no study has. A study's own measure cannot be redefined, as that could alter a frozen test. */
export function addedBy({ value, errorAt }: MeasuresFile, studies: readonly Study[]): OwnMeasures {
  const own = listOwnMeasures(studies);
  const added = Object.entries(value).filter(([name, measure]) => {
    const known = Object.hasOwn(own, name) ? own[name] : undefined;
    if (known && !areSame(known, measure))
      throw errorAt([name], 'the study has another measure of this name. Give this one a new name.');
    const fault = !known && measure.answers_to !== undefined && explainUnaskable(measure.answers_to, studies);
    if (fault) throw errorAt([name, 'answers_to'], fault);
    return !known;
  });
  const headers = studies.flatMap(({ sessions }) => sessions.map(({ session }) => session.header));
  const measures = Object.fromEntries(added);
  if (!headers.some(({ imported }) => imported))
    checkMeasures(
      {
        at: (path, check) => {
          try {
            return check();
          } catch (error) {
            throw errorAt(path.slice(1), getErrorMessage(error));
          }
        },
      },
      { setups: headers, measures },
      Math.max(
        ...studies.map(({ sessions }) => sessions.reduce((most, log) => Math.max(most, log.session.cycles.length), 0)),
      ),
    );
  return measures;
}
