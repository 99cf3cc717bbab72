// `untasked agree` computes inter-rater agreement for a table of ratings.
import { readRatingsFile } from '../../exchange/ratings-table.js';
import { agreementJson, agreementTable } from '../../report/render/agreement.js';
import { printedWidth, sectionLines } from '../../report/render/terminal/plain-text.js';
import { computeAgreement } from '../../stats/agreement.js';
import { LEVELS } from '../../stats/alpha.js';
import { listSome } from '../../text/suggest.js';
import { readChoice } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

export async function agree(file: string, options: CommonOptions & { level?: string }): Promise<ExitCode> {
  const asked = options.level === undefined ? undefined : readChoice('--level', options.level, LEVELS);
  const { level, raters, table, remarks } = readRatingsFile(file, asked);
  const agreement = computeAgreement(table, level);

  for (const remark of remarks) tell(remark);
  if (options.json) printJson({ ...agreementJson(agreement), raterNames: raters });
  else {
    const parties = { subject: 'subject', rater: 'rater', raterNames: raters };
    const sections = [
      {
        name: 'agreement',
        title: 'Agreement',
        blocks: [agreementTable(`Raters: ${listSome(raters)}`, agreement, parties)],
      },
    ];
    print(...sectionLines({ models: [], findings: [], sections }, printedWidth(process.stdout.columns)));
  }
  return EXIT.done;
}
