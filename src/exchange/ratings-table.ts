// Reads a table of ratings and converts them to numbers, for `agree`.
import type { RatingTable } from '../stats/agreement.js';
import type { MeasurementLevel } from '../stats/alpha.js';
import { tally } from '../stats/summary.js';
import { errorAt, getKey, readNumber, readSheet, type Sheet } from '../store/sheet.js';
import { plural } from '../text/format.js';
import { InputError } from '../text/input-error.js';
import { listSome } from '../text/suggest.js';
import { type RatingCell, readRatingCells } from './ratings-layout.js';

export interface RatingsFile {
  level: MeasurementLevel;
  raters: string[];
  table: RatingTable;
  /** Notes on how anything ambiguous was read. */
  remarks: string[];
}

const NOT_AVAILABLE = /^(#?n\/?a|nan|null)$/i;
const NO_NUMBER = /^[-–—.?]$/;

function chooseMeasurementLevel({ path }: Sheet, given: readonly RatingCell[]): MeasurementLevel {
  if (given.every(({ text }) => readNumber(text) === undefined)) return 'nominal';
  throw new InputError(
    `${path}: the ratings are numbers, which could be categories or a scale. Give --level nominal, ordinal or interval.`,
  );
}

/** Classes are numbered as they come, and 2, 2.0 and 2,0 are one class. */
function classNumbers(given: readonly RatingCell[]): number[] {
  const numbers = new Map<string | number, number>();
  return given.map(({ text }) => {
    const name = readNumber(text) ?? getKey(text);
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return numbers.get(name) ?? 0;
  });
}

/** The first of `texts` that could be a fraction or thousands, such as 1,234, where the rest do not settle which. */
function findAmbiguous(texts: readonly string[], delimiter: string): string | undefined {
  const groupingMark = (text: string): string | undefined => /^[+−-]?[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1];
  const decimalMarks = new Set(texts.filter((text) => !groupingMark(text)).map((text) => /[.,]/.exec(text)?.[0]));
  // Where commas part the cells, the point is the decimal mark unless the file shows otherwise.
  if (delimiter === ',' && !decimalMarks.has(',')) decimalMarks.add('.');
  return texts.find((text) => groupingMark(text) && !decimalMarks.has(groupingMark(text)));
}

function scaleNumbers(sheet: Sheet, given: readonly RatingCell[], level: MeasurementLevel): number[] {
  const ambiguous = findAmbiguous(
    given.map(({ text }) => text),
    sheet.delimiter,
  );
  return given.map(({ row, rater, text }) => {
    const number = readNumber(text);
    if (number === undefined) {
      throw errorAt(sheet, row, `"${text}" (${rater}) is not a plain number, as --level ${level} needs.`);
    }
    if (text === ambiguous) {
      throw errorAt(
        sheet,
        row,
        `"${text}" (${rater}) could have a decimal mark or a thousands separator. Write ${text}0 or ${text.replace(/[.,]/, '')}.`,
      );
    }
    return number;
  });
}

function arrange(
  sheet: Sheet,
  cells: readonly RatingCell[],
  numbers: Map<RatingCell, number>,
): Pick<RatingsFile, 'raters' | 'table'> {
  const raters = new Map<string, string>();
  const subjects = new Map<string, Map<string, RatingCell>>();
  for (const cell of cells) {
    const [subject, rater] = [getKey(cell.subject), getKey(cell.rater)];
    const ratings = subjects.get(subject) ?? new Map<string, RatingCell>();
    const earlier = ratings.get(rater);
    if (earlier) {
      const cause = `"${cell.rater}" rates "${cell.subject}" here and in row ${earlier.row.line}.`;
      throw errorAt(sheet, cell.row, `${cause} Each subject needs a name of its own, and one rating per rater.`);
    }
    subjects.set(subject, ratings.set(rater, cell));
    if (!raters.has(rater)) raters.set(rater, cell.rater);
  }
  if (raters.size < 2)
    throw new InputError(`${sheet.path}: agreement needs two or more raters, and there is ${raters.size}.`);
  const getNumber = (cell: RatingCell | undefined): number | null => (cell && numbers.get(cell)) ?? null;
  const table = [...subjects.values()].map((ratings) =>
    [...raters.keys()].map((rater) => getNumber(ratings.get(rater))),
  );
  return { raters: [...raters.values()], table };
}

/** Without a level, words are nominal and numbers are refused. */
export function readRatingsFile(path: string, askedLevel?: MeasurementLevel): RatingsFile {
  const sheet = readSheet(path);
  const remarks = [...sheet.remarks];
  const cells = readRatingCells(sheet, remarks);

  const written = cells.filter(({ text }) => text !== '' && !NOT_AVAILABLE.test(text));
  const areNumbers =
    (askedLevel ?? 'nominal') !== 'nominal' ||
    written.every(({ text }) => NO_NUMBER.test(text) || readNumber(text) !== undefined);
  const mark = areNumbers ? undefined : written.find(({ text }) => NO_NUMBER.test(text));
  if (mark)
    remarks.push(
      `"${mark.text}" in row ${mark.row.line} is read as a class. Leave the cell empty for a missing rating.`,
    );
  const isMarkedMissing = ({ text }: RatingCell): boolean =>
    NOT_AVAILABLE.test(text) || (areNumbers && NO_NUMBER.test(text));
  const marked = cells.filter(isMarkedMissing);
  if (marked[0]) {
    remarks.push(
      `Read as missing: ${plural(marked.length, 'cell')} such as "${marked[0].text}" in row ${marked[0].row.line}.`,
    );
  }
  const given = cells.filter((cell) => cell.text !== '' && !isMarkedMissing(cell));
  if (given.length === 0) throw new InputError(`${path} holds no ratings.`);

  const level = askedLevel ?? chooseMeasurementLevel(sheet, given);
  const numbers = level === 'nominal' ? classNumbers(given) : scaleNumbers(sheet, given, level);
  const uses = tally(numbers);
  const lone = level === 'nominal' ? given.filter((_, index) => uses.get(numbers[index] ?? 0) === 1) : [];
  if (lone.length > 0) {
    remarks.push(
      `These classes appear only once, and may be typing mistakes: ${listSome(lone.map(({ text, row }) => `"${text}" in row ${row.line}`))}.`,
    );
  }
  const byCell = new Map(given.map((cell, index) => [cell, numbers[index] ?? 0]));
  return { level, remarks, ...arrange(sheet, cells, byCell) };
}
