// `untasked export` writes a study in formats that other tools read.
import { EXPORT_FORMATS } from '../../exchange/export/files.js';
import { writeExport } from '../../exchange/export/folder.js';
import { select } from '../../report/compute/selection/select.js';
import { INCLUSIONS } from '../../report/compute/selection/selection.js';
import { staleWarnings } from '../../report/compute/selection/stale.js';
import { unique } from '../../stats/collections.js';
import { describeStale } from '../../store/output-folder.js';
import { openForAnalysis } from '../../store/studies.js';
import { plural } from '../../text/format.js';
import { makeCommandProgress } from '../command-progress.js';
import { readChoices } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type ExportOptions = CommonOptions & { format?: string; out?: string };

export async function exportStudy(name: string, options: ExportOptions): Promise<ExitCode> {
  const formats = unique(
    options.format === undefined ? EXPORT_FORMATS : readChoices('--format', options.format, EXPORT_FORMATS),
  );
  const study = openForAnalysis(options.dir, name);
  const { out = `${study.name}-export` } = options;
  const selection = await select([study], INCLUSIONS, undefined, { onProgress: makeCommandProgress() });
  const { subjects, exclusions } = selection;
  const changes = await writeExport(out, study, selection, formats);
  const { written: files, removed, kept } = changes;

  for (const line of describeStale(changes)) tell(line);
  for (const each of exclusions) tell(`untasked: left out ${each.name}: ${each.detail || each.reason}`);
  for (const warning of staleWarnings(subjects)) tell(`untasked: ${warning}`);
  if (options.json)
    printJson({ study: study.name, out, sessions: subjects.length, files, removed, kept, excluded: exclusions });
  else print(`Wrote ${plural(subjects.length, 'session')} to ${out}, in ${plural(files.length, 'file')}.`);
  return exclusions.some(({ reason }) => reason !== 'absent') ? EXIT.stoppedShort : EXIT.done;
}
