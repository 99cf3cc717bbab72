// Lays a report out as paragraphs of marked-up text. Markdown and LaTeX differ only in their `Dialect`.
import type { Block, Document, Finding, Paragraph } from '../../../document/blocks.js';
import { describeQuote, groupFindings, listWarnings, spellOut } from '../../../document/page.js';

/** All but `escaped` and `exhibit` are given text that is already escaped. */
export interface Dialect {
  escaped(text: string): string;
  strong(text: string): string;
  title(text: string): string;
  heading(text: string): string;
  /** `marker` is the finding's number, such as "1. ", or else empty. */
  finding(text: string, quote: string | undefined, marker: string): string;
  exhibit(block: Exclude<Block, Paragraph>): string[];
}

export function listParagraphs(document: Document, dialect: Dialect): string[] {
  const { title, notice, headline, remainder, sections } = document;
  const { escaped, strong, heading } = dialect;
  const writeFinding = (finding: Finding, marker: string): string =>
    dialect.finding(escaped(spellOut(finding)), finding.quote && escaped(describeQuote(finding.quote)), marker);
  const writeBlock = (block: Block): string | string[] =>
    block.kind === 'paragraph'
      ? `${block.tone === 'warning' ? `${strong('Note:')} ` : ''}${escaped(block.text)}`
      : dialect.exhibit(block);
  return [
    ...(notice ? [strong(escaped(notice))] : []),
    dialect.title(escaped(title)),
    escaped(headline),
    ...listWarnings(document).map(({ text }) => `${strong('Warning:')} ${escaped(text)}`),
    ...groupFindings(document, true).flatMap((group) => [
      heading(escaped(group.heading)),
      ...group.findings.map((finding, index) => writeFinding(finding, group.isNumbered ? `${index + 1}. ` : '')),
    ]),
    ...(remainder ? [`${escaped(remainder.text)}.`] : []),
    ...sections.flatMap((section) => [heading(escaped(section.title)), ...section.blocks.flatMap(writeBlock)]),
  ];
}
