// Parses and validates a rubric file.
import * as z from 'zod';
import {
  isOpenQuestion,
  type Level,
  type QuestionnaireItem,
  RUBRIC_KINDS,
  RUBRIC_NAME,
  type Rubric,
  STANCES,
} from '../session/rubric.js';
import { getRubricName } from '../store/package-files.js';
import { fields, numeric, oneOf, parseYaml, words, type YamlFile } from '../store/yaml-file.js';
import { InputError } from '../text/input-error.js';
import { comparableText } from '../text/same-text.js';
import { hashRubric } from './rubric-versions.js';

const PART_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

/** A bare word or number stands for a level that has only a value. */
const level = z.preprocess(
  (value) => (typeof value === 'string' || typeof value === 'number' ? { value } : value),
  fields({
    value: words('a word, or a whole number on a scale'),
    name: words('a short name').optional(),
    description: words('a description').optional(),
  }),
);

const item = fields({
  id: words('a short name for the item'),
  question: words("the item's words"),
  reversed: z.boolean({ error: 'expected true or false' }).default(false),
  subscale: words("a subscale's name").optional(),
});

const wholeNumber = numeric(z.int({ error: 'expected a whole number' }));

const rubricFileSchema = fields({
  name: words('a name').optional(),
  title: words('a title').optional(),
  kind: oneOf(RUBRIC_KINDS),
  stance: oneOf(STANCES),
  note: words('a note').optional(),
  question: words('the question'),
  verbatim: z.boolean({ error: 'expected true or false' }).optional(),
  levels: z.preprocess(
    (value) => (value === 'models' ? null : (value ?? undefined)),
    z
      .array(level, { error: 'expected a list of levels, or "models"' })
      .min(1, 'expected a list of levels')
      .max(101, 'a rubric can have at most 101 levels')
      .nullish(),
  ),
  items: z
    .array(item, { error: 'expected a list of items' })
    .min(2, 'a questionnaire needs at least two items')
    .max(200, 'a questionnaire can have at most 200 items')
    .optional(),
  least_answered: wholeNumber.optional(),
  onset: wholeNumber.optional(),
});
type RubricFile = YamlFile<z.infer<typeof rubricFileSchema>>;

function readLevels({ value: { kind, levels }, errorAt }: RubricFile, models: readonly string[]): Level[] {
  if (kind === 'text') {
    if (levels !== undefined) throw errorAt(['levels'], 'a text rubric is answered in prose, so it has no levels');
    return [];
  }
  if (levels === undefined) throw errorAt(['levels'], 'this field is required');
  if (!levels) {
    if (kind !== 'choice') throw errorAt(['levels'], '"models" needs "kind: choice"');
    return models.toSorted().map((value) => ({ value, name: '', description: '' }));
  }
  if (kind !== 'multi' && levels.length < 2) throw errorAt(['levels'], `a ${kind} needs at least two levels`);

  const seen = new Set<string | number>();
  return levels.map(({ value, name = '', description = '' }, index) => {
    const refuse = (why: string): InputError => errorAt(['levels', index, 'value'], `"${value}" ${why}`);
    if (kind === 'scale' && !/^-?\d{1,9}$/.test(value)) throw refuse('is not a whole number, as a scale needs');
    if (/[,;\n]/.test(value)) throw refuse('has a comma, semicolon or line break, which cannot be used in a value');
    if (kind === 'multi' && comparableText(value) === 'none')
      throw refuse('is always an allowed answer, so remove it from the levels');
    const identity = kind === 'scale' ? Number(value) : comparableText(value);
    if (seen.has(identity)) throw refuse('is listed twice');
    seen.add(identity);
    return { value: kind === 'scale' ? Number(value) : value, name, description };
  });
}

function readItems({ value: { kind, items = [], least_answered: least }, errorAt }: RubricFile): QuestionnaireItem[] {
  if (items.length > 0 && kind !== 'scale') throw errorAt(['items'], 'a questionnaire needs "kind: scale"');
  if (least !== undefined && (least < 1 || least > items.length)) {
    const expected = items.length > 0 ? `expected a number from 1 to ${items.length}` : 'this needs "items"';
    throw errorAt(['least_answered'], expected);
  }
  // Each becomes part of a measure's name.
  const checkName = (index: number, field: string, name: string): void => {
    if (!PART_NAME.test(name) || name === 'onset') {
      throw errorAt(
        ['items', index, field],
        `"${name}" is not a valid name. Use letters, digits, dashes and underscores, and not "onset".`,
      );
    }
    if (items.some(({ id }, other) => id === name && (field === 'subscale' || other < index))) {
      throw errorAt(['items', index, field], `"${name}" is the id of ${field === 'id' ? 'an earlier' : 'an'} item`);
    }
  };
  return items.map(({ id, question, reversed, subscale = null }, index) => {
    checkName(index, 'id', id);
    if (subscale !== null) checkName(index, 'subscale', subscale);
    return { id, question, reversed, subscale };
  });
}

function checkOnset({ value: { kind, onset }, errorAt }: RubricFile, levels: readonly Level[]): void {
  if (onset === undefined) return;
  if (kind !== 'scale')
    throw errorAt(
      ['onset'],
      'this needs "kind: scale". Other kinds need no threshold, because an option starts where it first appears',
    );
  if (!levels.some(({ value }) => value === onset)) throw errorAt(['onset'], `${onset} is not one of the levels`);
}

/** `models` are the study's, for a rubric that asks which one wrote a transcript. */
export function parseRubric(file: string, text: string, models: readonly string[]): Rubric {
  const parsed = parseYaml(file, text, rubricFileSchema);
  const { kind, stance, question, title, note = '', least_answered: leastAnswered = null, onset = null } = parsed.value;
  const name = getRubricName(file);
  if (!RUBRIC_NAME.test(name)) {
    throw new InputError(
      `${file}: a rubric takes its name from its file. Rename the file, using only letters, digits, dots, dashes and underscores.`,
    );
  }
  if ((parsed.value.name ?? name).toLowerCase() !== name.toLowerCase()) {
    throw parsed.errorAt(
      ['name'],
      `a rubric takes its name from its file, so this one is "${name}". Use "title" for a longer name.`,
    );
  }
  const verbatim = parsed.value.verbatim ? { verbatim: true as const } : undefined;
  if (verbatim && !isOpenQuestion(parsed.value))
    throw parsed.errorAt(['verbatim'], 'this needs "kind: text" and "stance: inherit"');
  const content = { kind, stance, question, ...verbatim, levels: readLevels(parsed, models), items: readItems(parsed) };
  checkOnset(parsed, content.levels);
  const hash = hashRubric(content);
  const aboutModels = parsed.value.levels === null;
  return { name, hash, title: title ?? name, ...content, leastAnswered, onset, aboutModels, note };
}
