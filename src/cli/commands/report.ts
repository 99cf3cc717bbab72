import { FINDINGS } from '../../document/blocks.js';
import { OVERVIEW } from '../../document/page.js';
import { readMeasuresFile } from '../../report/compute/measures/own.js';
import { type Exclusion, INCLUSIONS } from '../../report/compute/selection/selection.js';
import { openForAnalysis } from '../../report/open.js';
import { FORMATS, type Format } from '../../report/render/formats/files.js';
import { writeReportFiles } from '../../report/render/formats/folder.js';
import { latexDocument } from '../../report/render/formats/latex.js';
import { markdownDocument } from '../../report/render/formats/markdown.js';
import { plainLines, printedWidth, summaryLines } from '../../report/render/terminal/plain-text.js';
import { buildPage, buildReport, type Report } from '../../report/report.js';
import { describeStale } from '../../store/output-folder.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { suggest } from '../../text/suggest.js';
import { makeCommandProgress } from '../command-progress.js';
import { readChoice, readChoices } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type ReportOptions = CommonOptions &
  Partial<Record<'html' | 'include' | 'out' | 'format' | 'section' | 'measures' | 'by', string>> & {
    full?: boolean;
    where?: string[];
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

function chooseExitCode(excluded: readonly Exclusion[]): ExitCode {
  return excluded.some(({ reason }) => reason === 'damaged' || reason === 'unreadable') ? EXIT.stoppedShort : EXIT.done;
}

export async function report(studies: string[], options: ReportOptions): Promise<ExitCode> {
  const { dir, html, out, json, section, full, where } = options;
  const by = options.by === undefined ? undefined : readChoice('--by', options.by, ['study'] as const);
  const include = options.include === undefined ? [] : readChoices('--include', options.include, INCLUSIONS);
  const formats = options.format === undefined ? undefined : readChoices('--format', options.format, FORMATS);
  const printer = formats && out === undefined ? choosePrinter(formats, json) : undefined;
  if (section !== undefined && (json || printer)) {
    throw new InputError(
      '--section prints plain text, so it cannot be combined with --json or --format. Those always include every section.',
    );
  }
  const measures = options.measures === undefined ? undefined : readMeasuresFile(options.measures);
  const opened = studies.map((name) => openForAnalysis(dir, name));
  const order = { include, measures, where, by, onProgress: makeCommandProgress() };
  const width = printedWidth(process.stdout.columns);
  if (!json && !printer && !full && [section, html, out].every((option) => option === undefined)) {
    const page = await buildPage(opened, order);
    print(...summaryLines(page, width));
    return chooseExitCode(page.json.excluded);
  }
  const built = await buildReport(opened, order);
  const names = section === undefined ? undefined : sectionsNamed(section, built);

  if (html !== undefined) {
    const { writePage } = await import('../../report/render/formats/html.js');
    tell(`Wrote ${await writePage(built, html)}.`);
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
  else if (printsAll || names) print(...plainLines(built, width, names));
  const showsWarnings = !json && !printer && (names ? names.includes(OVERVIEW) : printsAll);
  if (!showsWarnings) for (const warning of built.json.warnings) tell(`untasked: ${warning}`);
  return chooseExitCode(built.json.excluded);
}
