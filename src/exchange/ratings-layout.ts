// Finds the ratings in a spreadsheet, which has either one column per rater or the columns subject, rater and value. An
// ambiguous layout is an error.

import {
  cellAt,
  columnNamed,
  errorAt,
  getKey,
  type HeadedTable,
  readNumber,
  type Sheet,
  type SheetRow,
  tableUnder,
} from '../store/sheet.js';
import { InputError } from '../text/input-error.js';
import { listSome } from '../text/suggest.js';

export interface RatingCell {
  row: SheetRow;
  subject: string;
  rater: string;
  text: string;
}

const SUBJECT_NAMES = ['subject', 'session', 'item', 'unit', 'target', 'id', 'transcript', 'participant', 'case'];
const RATER_NAMES = ['rater', 'evaluator', 'coder', 'judge', 'annotator', 'observer'];
const VALUE_NAMES = ['value', 'rating', 'score', 'label', 'verdict'];
const FACT = /^(study|session|(agent.)?model|agent|condition|run|cycles?|rubric|status|date|rater|evaluator)$/;
const SUMMARY = /^(\w+ )?(total|sum|mean|average|avg|median|sd|majority|consensus)s?(.(rating|score|vote))?:?$/;
const NOTES = /^(note|comment|remark)s?$/;

function findSubjectColumn(header: SheetRow): number | undefined {
  const first = header.cells.findIndex(Boolean);
  return columnNamed(header, ...SUBJECT_NAMES) ?? (/[\s_.-]id$/i.test(cellAt(header, first)) ? first : undefined);
}

const findLongColumns = (header: SheetRow): (number | undefined)[] => [
  findSubjectColumn(header),
  columnNamed(header, ...RATER_NAMES),
  columnNamed(header, ...VALUE_NAMES),
];

/** If no column is named as the subjects, throws unless the header and the subjects are clear from the cells. */
function checkUnnamed(sheet: Sheet, { header, body }: HeadedTable, column: number): void {
  const listRatings = (rows: readonly SheetRow[]): string[] => rows.flatMap(({ cells }) => cells.slice(column + 1));
  const mayBeRatings = (texts: readonly string[], rows: readonly SheetRow[]): boolean => {
    const given = new Set(listRatings(rows).map(getKey));
    return texts.some((text) => text !== '' && (readNumber(text) !== undefined || given.has(getKey(text))));
  };
  const subjects = body.map((row) => cellAt(row, column)).filter((text, index) => text !== String(index + 1));
  const isHeaderInDoubt =
    mayBeRatings(listRatings([header]), body) ||
    (body.length > 2 && !mayBeRatings(listRatings(body.slice(0, 1)), body.slice(1)));
  if (isHeaderInDoubt || mayBeRatings(subjects, body)) {
    const doubt = isHeaderInDoubt
      ? 'this row may not be a header'
      : `the column "${cellAt(header, column)}" may hold subjects or ratings`;
    throw errorAt(sheet, header, `${doubt}. Give the table a header that names its subjects, as in "subject,A,B".`);
  }
}

function wideCells(sheet: Sheet, table: HeadedTable, remarks: string[]): RatingCell[] {
  const { header, body } = table;
  const named = findSubjectColumn(header);
  const subjects = named ?? header.cells.findIndex((_, column) => body.some((row) => cellAt(row, column) !== ''));
  // R and pandas leave the name of the subjects' column empty.
  if (named === undefined && cellAt(header, subjects) !== '') checkUnnamed(sheet, table, subjects);

  // A column without a name before the subjects is a margin, or holds row numbers.
  const others = [...header.cells.entries()].filter(
    ([column, name]) => column > subjects || (column < subjects && name),
  );
  const raters = others.filter(([, name]) => !NOTES.test(getKey(name)));
  const stray = raters.find(([, name]) => FACT.test(getKey(name)) || SUMMARY.test(getKey(name)));
  if (stray) {
    const forms = 'Remove or rename it: give one column per rater, or the columns subject, rater and value.';
    throw errorAt(sheet, header, `the column "${stray[1]}" does not look like a rater. ${forms}`);
  }
  const listNames = (columns: readonly [number, string][]): string =>
    listSome(columns.flatMap(([, name]) => name || []));
  const notes = listNames(others.filter((column) => !raters.includes(column)));
  if (notes) remarks.push(`Not read as a rater: ${notes}.`);
  remarks.push(
    `Row ${header.line} is read as the header: subjects in column ${subjects + 1}, and the raters ${listNames(raters)}.`,
  );

  return body.flatMap((row) => {
    const subject = cellAt(row, subjects);
    if (SUMMARY.test(getKey(subject)))
      throw errorAt(sheet, row, `"${subject}" looks like a summary, not a subject. Remove the row.`);
    if (row.cells.filter(Boolean).length === 1)
      remarks.push(`Row ${row.line} ("${subject}") is read as a subject that nobody rated.`);
    const cells = raters.map(([column, rater]) => ({ row, subject, rater, text: cellAt(row, column) }));
    const unnamed = cells.find(({ rater, text }) => rater === '' && text !== '');
    if (unnamed) throw errorAt(sheet, row, `"${unnamed.text}" is in a column that the header does not name.`);
    return cells.filter(({ rater }) => rater !== '');
  });
}

/** `remarks` gets how the columns were read, and what was passed over. */
export function readRatingCells(sheet: Sheet, remarks: string[]): RatingCell[] {
  // A title is narrower than the table under it.
  const wide = sheet.rows.filter(({ cells }) => cells.length > 2 && cells.filter(Boolean).length > 1);
  const header =
    wide.find(
      (row) => !findLongColumns(row).includes(undefined) || findSubjectColumn(row) === row.cells.findIndex(Boolean),
    ) ?? wide[0];
  if (!header) {
    const forms = 'a column of subjects and two or more of raters, or the columns subject, rater and value';
    throw new InputError(`${sheet.path}: expected ${forms}.`);
  }
  const table = tableUnder(sheet, header);
  const long = findLongColumns(header);
  const cells = long.includes(undefined)
    ? wideCells(sheet, table, remarks)
    : table.body.map((row) => {
        const [subject = '', rater = '', text = ''] = long.map((column) => cellAt(row, column));
        return { row, subject, rater, text };
      });
  const unplaced = cells.find(({ subject, rater }) => subject === '' || rater === '');
  if (unplaced) throw errorAt(sheet, unplaced.row, `the ${unplaced.subject === '' ? 'subject' : 'rater'} is empty.`);
  return cells;
}
