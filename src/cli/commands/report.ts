// `untasked report` prints the findings of one or more studies.
import { readMeasuresFile } from '../../report/compute/measures/own.js';
import { type Exclusion, INCLUSIONS } from '../../report/compute/selection/selection.js';
import { buildPage } from '../../report/first-page.js';
import { printedWidth, summaryLines } from '../../report/render/terminal/plain-text.js';
import { openForAnalysis } from '../../store/studies.js';
import { makeCommandProgress } from '../command-progress.js';
import { readChoice, readChoices } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, print } from '../output.js';
import type { OutputOptions } from '../whole-report.js';

type ReportOptions = CommonOptions &
  OutputOptions &
  Partial<Record<'include' | 'measures' | 'by', string>> & { where?: string[] };

function chooseExitCode(excluded: readonly Exclusion[]): ExitCode {
  return excluded.some(({ reason }) => reason === 'damaged' || reason === 'unreadable') ? EXIT.stoppedShort : EXIT.done;
}

export async function report(studies: string[], options: ReportOptions): Promise<ExitCode> {
  const { dir, html, out, json, section, full, format, where } = options;
  const by = options.by === undefined ? undefined : readChoice('--by', options.by, ['study'] as const);
  const include = options.include === undefined ? [] : readChoices('--include', options.include, INCLUSIONS);
  const isPageOnly = !json && !full && [section, html, out, format].every((option) => option === undefined);
  const output = isPageOnly ? undefined : (await import('../whole-report.js')).planOutput(options);
  const measures = options.measures === undefined ? undefined : readMeasuresFile(options.measures);
  const opened = studies.map((name) => openForAnalysis(dir, name));
  const order = { include, measures, where, by, onProgress: makeCommandProgress() };
  if (!output) {
    const page = await buildPage(opened, order);
    print(...summaryLines(page, printedWidth(process.stdout.columns)));
    return chooseExitCode(page.json.excluded);
  }
  const built = await output(opened, order);
  return chooseExitCode(built.json.excluded);
}
