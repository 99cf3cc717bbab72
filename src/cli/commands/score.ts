// `untasked score` stores numbers or classes that were computed elsewhere.
import { storeScoreSheet } from '../../exchange/scores-table.js';
import { readSheet } from '../../store/sheet.js';
import { openStudy } from '../../store/studies.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

export async function score(name: string, file: string, options: CommonOptions): Promise<ExitCode> {
  const outcome = await storeScoreSheet(openStudy(options.dir, name), readSheet(file));
  const { scores, sessions, added, replaced, remarks } = outcome;
  for (const remark of remarks) tell(remark);
  const changes = `${plural(added, 'new value')}, ${replaced} replaced`;
  if (options.json) printJson(outcome);
  else print(`Stored ${listSome(scores)} for ${plural(sessions, 'session')}: ${changes}.`);
  return EXIT.done;
}
