// Renders a report as LaTeX. A single table needs only the booktabs and graphicx packages.

import { type Chart, type Document, getText, type Table } from '../../../document/blocks.js';
import { buildTable, isNumeric } from '../tabulate.js';
import { escaped } from './latex-text.js';
import { type Dialect, listParagraphs } from './outline.js';

const LONGEST_UNWRAPPED = 60;
/** A float cannot break across pages, and rows below the foot of one are silently lost. */
const LINES_PER_PAGE = 44;

function pageText(table: Table, notice: string | null, placement: string): string {
  const isProse = (column: number): boolean =>
    table.rows.some((row) => getText(row[column] ?? '').length > LONGEST_UNWRAPPED);
  const alignment = table.columns.map((_, column) =>
    isNumeric(table, column) ? 'r' : isProse(column) ? 'p{9cm}' : 'l',
  );
  const row = (cells: readonly string[]): string => `${cells.map(escaped).join(' & ')} \\\\`;
  return [
    `\\begin{table}[${placement}]`,
    '\\centering\\small',
    `\\caption{${notice ? `\\textbf{${escaped(notice)}} ` : ''}${escaped(table.title)}}`,
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${alignment.join('')}}`,
    '\\toprule',
    row(table.columns),
    '\\midrule',
    ...table.rows.map((cells) => row(cells.map(getText))),
    '\\bottomrule',
    '\\end{tabular}}',
    ...(table.note ? [`\\par\\smallskip{\\footnotesize ${escaped(table.note)}\\par}`] : []),
    '\\end{table}',
  ].join('\n');
}

function tableText(table: Table, notice: string | null, placement: string): string {
  const pages: Table['rows'][] = [];
  let lines = Infinity;
  for (const row of table.rows) {
    const height = Math.ceil(Math.max(1, ...row.map((cell) => getText(cell).length)) / LONGEST_UNWRAPPED);
    if (lines + height > LINES_PER_PAGE) {
      pages.push([]);
      lines = 0;
    }
    pages.at(-1)?.push(row);
    lines += height;
  }
  const titleOf = (index: number): string => (index === 0 ? table.title : `${table.title} (continued)`);
  return pages
    .map((rows, index) => pageText({ ...table, rows, title: titleOf(index) }, notice, placement))
    .join('\n\n');
}

export function latexTable(block: Table | Chart, notice: string | null): string {
  return tableText(buildTable(block), notice, 'htbp');
}

const LATEX: Dialect = {
  escaped,
  strong: (text) => `\\textbf{${text}}`,
  title: (text) => `{\\LARGE ${text}}`,
  heading: (text) => `\\section*{${text}}`,
  finding: (text, quote) => (quote ? `${text}\n\\begin{quote}${quote}\\end{quote}` : text),
  // Details would run off the page, and are left to their own files.
  exhibit: (block) => (block.kind === 'verbatim' || block.isDetail ? [] : [tableText(buildTable(block), null, 'H')]),
};

export function latexDocument(document: Document): string {
  const preamble = [
    '\\documentclass{article}',
    '\\usepackage[T1]{fontenc}',
    '\\usepackage[margin=2cm]{geometry}',
    '\\usepackage{booktabs,float,graphicx,lmodern,parskip}',
    '\\begin{document}',
  ];
  return [preamble.join('\n'), ...listParagraphs(document, LATEX), '\\end{document}'].join('\n\n');
}
