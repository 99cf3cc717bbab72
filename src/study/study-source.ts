// Reads a study file, with the prompt and rubric files that it names.
import { realpathSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import type { StudyRecord } from '../store/study-record.js';
import { readFileBeside, readUserFile } from '../store/user-file.js';
import { type FieldPath, parseYaml } from '../store/yaml-file.js';
import { InputError } from '../text/input-error.js';
import { slugOf } from './session-names.js';
import { type Overrides, type StudyFile, studyFileSchema } from './study-file.js';

export interface StudySource {
  /** Every `prompt` in it holds the prompt's text. */
  file: StudyFile;
  rubrics: StudyRecord['rubrics'];
  /** Every file that it names, since what they hold goes to models. */
  files: { name: string; as: 'prompt' | 'rubric' }[];
  /** Runs `check`, and puts the file, line and field before any complaint that it has. */
  at<T>(path: FieldPath, check: () => T): T;
}

/** One word, or one line that ends like a file's name. */
const FILE_NAME = /^(\S+|.*\.[A-Za-z]{1,8})$/;

/** A study file gets shared, and must not send a file of keys or settings to a model. */
const PROSE_FILE = /\.(md|txt)$/i;

/** A study that flags alone describe. */
export function sourceWithoutFile(file: StudyFile = {}): StudySource {
  return { file, rubrics: [], files: [], at: (_, check) => check() };
}

/** Each place in a study file that can hold settings. */
export function layersOf(file: StudyFile): [FieldPath, Overrides][] {
  return [
    [[], file],
    ...(file.models ?? []).map((model, index): [FieldPath, Overrides] => [['models', index], model]),
    ...Object.entries(file.conditions ?? {}).map(([name, overrides]): [FieldPath, Overrides] => [
      ['conditions', name],
      overrides ?? {},
    ]),
  ];
}

export function readStudyFile(path: string): StudySource {
  return parseStudy(path, readUserFile(path));
}

/** A study that a script gives as a value. Files that it names are looked for in the working folder. */
export function readStudyValue(value: unknown): StudySource {
  return parseStudy('study', JSON.stringify(value, null, 2));
}

function parseStudy(path: string, text: string): StudySource {
  const { value: file, errorAt } = parseYaml(path, text, studyFileSchema);
  const at = <T>(field: FieldPath, check: () => T): T => {
    try {
      return check();
    } catch (error) {
      throw error instanceof InputError ? errorAt(field, error.message) : error;
    }
  };
  const prompts = new Map<string, string>();
  const readPrompt = (name: string): string => {
    const prompt = prompts.get(name) ?? readFileBeside(path, name).trim();
    if (![name, realpathSync(resolve(dirname(path), name))].every((each) => PROSE_FILE.test(each))) {
      throw new InputError(`"${name}" is not a .md or .txt file, and only those are read as prompts.`);
    }
    if (prompt === '') throw new InputError(`${name} is empty.`);
    prompts.set(name, prompt);
    return prompt;
  };

  for (const [field, overrides] of layersOf(file)) {
    const { prompt } = overrides;
    if (prompt && FILE_NAME.test(prompt)) overrides.prompt = at([...field, 'prompt'], () => readPrompt(prompt));
  }
  const rubrics = (file.rubrics ?? []).map((name, index) => ({
    file: name,
    text: at(['rubrics', index], () => readFileBeside(path, name)),
  }));
  file.name ??= slugOf(basename(path, extname(path))) || undefined;
  const files = [
    ...[...prompts.keys()].map((name) => ({ name, as: 'prompt' as const })),
    ...rubrics.map(({ file: name }) => ({ name, as: 'rubric' as const })),
  ];
  return { file, rubrics, files, at };
}
