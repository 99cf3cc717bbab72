// `untasked label` records the user's own answer to a rubric.
import { addLabel, overruled, readLabel, readRater } from '../../annotate/labels.js';
import { findRubricInStudy } from '../../annotate/rubrics.js';
import { formatValue } from '../../session/rubric.js';
import { Ratings } from '../../store/ratings.js';
import { openSession } from '../../store/studies.js';
import { checkCycle, readCycle } from '../../study/running/cycle-number.js';
import { InputError } from '../../text/input-error.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson } from '../output.js';

type LabelOptions = CommonOptions &
  Partial<Record<'rubric' | 'cycle' | 'from' | 'study' | 'rater', string>> & { blind?: boolean };

export async function label(
  query: string | undefined,
  text: string | undefined,
  options: LabelOptions,
): Promise<ExitCode> {
  if (options.from !== undefined) {
    if (query !== undefined || options.cycle !== undefined) {
      throw new InputError(
        'With --from, sessions, values and cycles come from the file. Leave them off the command line.',
      );
    }
    return (await import('./label-from.js')).labelFrom(options.from, options);
  }
  if (query === undefined || text === undefined || options.rubric === undefined) {
    throw new InputError('Use "label SESSION --rubric NAME VALUE", or "label --from FILE.csv".');
  }
  const { study, log } = openSession(options.dir, query);
  const rubric = findRubricInStudy(study, options.rubric);
  const cycle = readCycle(log, '--cycle', options.cycle);
  checkCycle(log, cycle, 'finished');
  const rater = readRater(options.rater);
  const given = { session: log.name, cycle, value: readLabel(text, rubric), blind: options.blind ?? false, rater };
  const pages = await addLabel(study, new Ratings(study), rubric, given);

  if (options.json) printJson({ ...given, session: log.id, rubric: rubric.name });
  else
    print(
      `${log.id}, through cycle ${cycle}: ${rubric.name} = ${formatValue(given.value)}${rater ? `, by ${rater}` : ''}.${overruled(study, pages)}`,
    );
  return EXIT.done;
}
