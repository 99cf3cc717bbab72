// `untasked rate` has evaluator models rate finished sessions with a rubric.
import { chooseUsualRating } from '../../annotate/evaluators.js';
import { explainPrimaryRating } from '../../annotate/primary-rating.js';
import { ratingWork } from '../../annotate/rating.js';
import { findRubricInStudy, primaryRubric, usualRubric } from '../../annotate/rubrics.js';
import { findDiscovery } from '../../session/discoveries.js';
import type { Rubric } from '../../session/rubric.js';
import { Ratings } from '../../store/ratings.js';
import { openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { InputError } from '../../text/input-error.js';
import { readWholeNumber } from '../../text/whole-number.js';
import { type AnnotatingOptions, annotate, buildJobOptions, readCycleFlag, tellIfEdited } from '../annotating.js';
import { loadEnvironment } from '../environment.js';
import { listFlag } from '../flags.js';
import { type ExitCode, tell } from '../output.js';

type RateOptions = AnnotatingOptions &
  Partial<Record<'repeats' | 'from' | 'cycle' | 'window', string>> &
  Partial<Record<'eachCycle' | 'reverse', boolean>> & { rubric?: string[] };

function readRubrics(study: Study, names: readonly string[]): Rubric[] {
  const rubrics = names.map((name) => findRubricInStudy(study, name));
  const twice = rubrics.find((rubric, index) => rubrics.findIndex(({ name }) => name === rubric.name) < index);
  if (twice) throw new InputError(`--rubric: ${twice.name} is given twice.`);
  return rubrics;
}

export async function rate(name: string, options: RateOptions): Promise<ExitCode> {
  const study = openStudy(options.dir, name);
  if (options.cycle !== undefined && options.eachCycle) throw new InputError('Give --cycle or --each-cycle, not both.');
  const ratings = new Ratings(study);
  const rubrics = readRubrics(
    study,
    listFlag(options.rubric) ?? [primaryRubric(study.record) ?? usualRubric(study.record)],
  );
  const usual = chooseUsualRating(study, rubrics);
  // The usual cycles apply only where the command names none.
  const namesCycles =
    options.eachCycle ||
    options.from !== undefined ||
    options.cycle !== undefined ||
    (usual.cycle === 'each' && options.window !== undefined);
  const work = ratingWork(study, ratings, {
    ...buildJobOptions(study, options, usual.evaluators),
    rubrics,
    repeats: readWholeNumber('--repeats', options.repeats ?? String(usual.repeats), [1, 100]),
    from: namesCycles ? readCycleFlag('--from', options.from) : usual.from,
    cycle: readCycleFlag('--cycle', options.cycle) ?? (options.eachCycle ? 'each' : namesCycles ? 'end' : usual.cycle),
    window: readCycleFlag('--window', options.window) ?? (options.eachCycle ? undefined : usual.window),
    reverse: options.reverse ?? false,
  });
  const aboutPrimary = explainPrimaryRating(study, ratings, work.terms);
  if (aboutPrimary) tell(aboutPrimary);
  for (const rubric of work.terms.rubrics) {
    tellIfEdited(ratings, rubric);
    if (findDiscovery(ratings.discoveries, rubric)) {
      tell(
        `${rubric.name} was discovered in this study, so reports count only its held-out sessions. Use "discover" to rate only those.`,
      );
    }
  }
  return annotate({ study, ratings, work, env: loadEnvironment() }, options);
}
