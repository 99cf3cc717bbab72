// Renders a report as Markdown.

import { type Document, getText, type Table } from '../../../document/blocks.js';
import { codeBlock, escapeMarkdown } from '../../../text/markdown-escape.js';
import { safeLine } from '../../../text/safe.js';
import { buildTable, isNumeric } from '../tabulate.js';
import { type Dialect, listParagraphs } from './outline.js';

const escaped = (text: string): string => escapeMarkdown(safeLine(text));

function tableText(table: Table): string[] {
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const cell = (text: string): string => (/^[-+]\d[\d.,]*$/.test(text) ? text : escaped(text));
  const grid = [
    row(table.columns.map(escaped)),
    row(table.columns.map((_, column) => (isNumeric(table, column) ? '--:' : ':--'))),
    ...table.rows.map((cells) => row(cells.map(getText).map(cell))),
  ];
  return [`### ${escaped(table.title)}`, grid.join('\n'), ...(table.note ? [escaped(table.note)] : [])];
}

const MARKDOWN: Dialect = {
  escaped,
  strong: (text) => `**${text}**`,
  title: (text) => `# ${text}`,
  heading: (text) => `## ${text}`,
  finding: (text, quote, marker) => `${marker}${text}${quote ? `\n\n${' '.repeat(marker.length)}> ${quote}` : ''}`,
  exhibit: (block) =>
    block.kind === 'verbatim' ? [`### ${escaped(block.title)}`, codeBlock(block.text)] : tableText(buildTable(block)),
};

export const markdownDocument = (document: Document): string => listParagraphs(document, MARKDOWN).join('\n\n');
