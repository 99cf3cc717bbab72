// Prints or writes a whole report. It is loaded only when more than the first page is asked for.
import { FINDINGS } from '../document/blocks.js';
import { OVERVIEW } from '../document/page.js';
import type { ReportOptions } from '../report/evidence.js';
import { FORMATS, type Format } from '../report/render/formats/files.js';
import { writeReportFiles } from '../report/render/formats/folder.js';
import { latexDocument } from '../report/render/formats/latex.js';
import { markdownDocument } from '../report/render/formats/markdown.js';
import { plainLines, printedWidth } from '../report/render/terminal/plain-text.js';
import { buildReport, type Report } from '../report/report.js';
import { describeStale } from '../store/output-folder.js';
import type { Study } from '../store/study.js';
import { plural } from '../text/format.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { readChoices } from './flags.js';
import { print, printJson, tell } from './output.js';

export type OutputOptions = Partial<Record<'html' | 'out' | 'format' | 'section', string>> & {
  json?: boolean;
  full?: boolean;
};

const PRINTABLE: Partial<Record<Format, (report: Report) => string>> = { md: markdownDocument, latex: latexDocument };

function choosePrinter([format, ...others]: readonly Format[], json: boolean | undefined): (report: Report) => string {
  const printer = format && PRINTABLE[format];
  if (printer && others.length === 0 && !json) return printer;
  throw new InputError(
    '--format needs --out DIR. Without --out, only md or latex can be printed, one at a time and without --json.',
  );
}

/** A section is known by its name or its title, and `ratings` stands for every `ratings/NAME`. */
function sectionsNamed(text: string, { sections }: Report): string[] {
  const known = [FINDINGS, ...sections];
  return text.split(',').flatMap((word) => {
    const wanted = word.trim().toLowerCase();
    const found = known.filter(
      ({ name, title }) => `${name.toLowerCase()}/`.startsWith(`${wanted}/`) || title.toLowerCase() === wanted,
    );
    if (found.length > 0) return found.map(({ name }) => name);
    throw new InputError(
      `--section: this report has no section "${word.trim()}". ${suggest(
        wanted,
        known.map(({ name }) => name),
      )}`,
    );
  });
}

/** Checks the flags before any study is read, and returns the function that builds, prints and writes the report. */
export function planOutput(flags: OutputOptions): (studies: Study[], order: ReportOptions) => Promise<Report> {
  const { html, out, json, section, full, format } = flags;
  const formats = format === undefined ? undefined : readChoices('--format', format, FORMATS);
  const printer = formats && out === undefined ? choosePrinter(formats, json) : undefined;
  if (section !== undefined && (json || printer)) {
    throw new InputError(
      '--section prints plain text, so it cannot be combined with --json or --format. Those always include every section.',
    );
  }
  return async (studies, order) => {
    const built = await buildReport(studies, order);
    const names = section === undefined ? undefined : sectionsNamed(section, built);

    if (html !== undefined) {
      const { writePage } = await import('../report/render/formats/html.js');
      tell(await writePage(built, html));
    }
    if (out !== undefined) {
      const changes = await writeReportFiles(out, built, formats ?? FORMATS, full === true);
      tell(`Wrote ${plural(changes.written.length, 'file')} to ${out}.`);
      for (const line of describeStale(changes)) tell(line);
    }

    // With --out, --full chooses which files are written and prints nothing.
    const printsAll = full && out === undefined;
    if (json) printJson(built.json);
    else if (printer) print(printer(built));
    else if (printsAll || names) print(...plainLines(built, printedWidth(process.stdout.columns), names));
    const showsWarnings = !json && !printer && (names ? names.includes(OVERVIEW) : printsAll);
    if (!showsWarnings) for (const warning of built.json.warnings) tell(`untasked: ${warning}`);
    return built;
  };
}
