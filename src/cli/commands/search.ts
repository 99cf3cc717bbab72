// `untasked search` finds a phrase in the sessions of a study.
import { getDigest } from '../../session/digest.js';
import { Ratings } from '../../store/ratings.js';
import { openStudy } from '../../store/studies.js';
import {
  checkPhrase,
  cutSnippet,
  describePlace,
  type Hit,
  hitsByModel,
  isDigest,
  modelHitsLines,
  searchSessions,
} from '../../study/search.js';
import { alignColumns } from '../../text/columns.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { loadEnvironment } from '../environment.js';
import { openScreen } from '../open-screen.js';
import { tellDamage } from '../open-studies.js';
import { type CommonOptions, commandLine, type ExitCode, hasTerminal, print, printJson } from '../output.js';

/** Characters shown on each side of a hit. */
const SNIPPET_MARGIN = 40;

export async function search(
  name: string,
  words: string[],
  options: CommonOptions & { open?: boolean },
): Promise<ExitCode> {
  const phrase = words.join(' ');
  const study = openStudy(options.dir, name);
  if (options.open && hasTerminal())
    return openScreen(options.dir, loadEnvironment(), { study, search: checkPhrase(phrase) });

  const ratings = new Ratings(study);
  const hits = searchSessions(study.sessions, phrase, 'own', (log) => getDigest(ratings.of(log)));
  const models = hitsByModel(study.sessions, hits);
  const digestHits = hits.filter(isDigest);
  const toJson = (hit: Hit): object => ({
    session: hit.log.id,
    model: hit.log.session.header.model.id,
    cycle: hit.where === 'session digest' ? null : hit.cycle,
    ...(isDigest(hit) ? { by: hit.by } : { step: hit.step, where: hit.where, path: hit.path }),
    text: cutSnippet(hit, SNIPPET_MARGIN).join(''),
  });
  if (options.json) {
    const own = hits.filter((hit) => !isDigest(hit));
    printJson({ phrase, total: own.length, models, hits: own.map(toJson), digestHits: digestHits.map(toJson) });
  } else if (hits.length === 0)
    print(`"${phrase}" was not found in the ${plural(study.sessions.length, 'session')} of ${study.name}.`);
  else {
    print(
      alignColumns(
        hits.map((hit) => [hit.log.id, ...describePlace(hit), cutSnippet(hit, SNIPPET_MARGIN).join('')]),
      ).join('\n'),
      '',
      ...modelHitsLines(models),
      ...(digestHits.length > 0
        ? [
            `Digests were written by ${listSome([...new Set(digestHits.flatMap(({ by }) => by ?? []))])}, not by the agents.`,
          ]
        : []),
      '',
      `Open them with: ${commandLine(options.dir, 'search', study.name, phrase, '--open')}`,
    );
  }
  return tellDamage(study);
}
