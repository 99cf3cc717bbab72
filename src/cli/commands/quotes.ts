// `untasked quotes` prints marked quotes, notes and bookmarks as Markdown.
import { marksMarkdown } from '../../exchange/marks.js';
import { openStudy } from '../../store/studies.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

export async function quotes(name: string, { dir, json }: CommonOptions): Promise<ExitCode> {
  const study = openStudy(dir, name);
  const { marks } = await study.notebook.read();
  if (json) printJson(marks.map((mark) => ({ ...mark, session: `${study.name}/${mark.session}` })));
  else if (marks.length > 0) print(marksMarkdown(study, marks));
  else tell(`Nothing is marked in ${study.name}. Press y in the reader to mark a quote.`);
  return EXIT.done;
}
