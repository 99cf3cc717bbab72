// `untasked digest` has a model summarize each cycle and each session.
import { digestWork } from '../../annotate/digests.js';
import { usualReader } from '../../annotate/evaluators.js';
import { Ratings } from '../../store/ratings.js';
import { openStudy } from '../../store/studies.js';
import { type AnnotatingOptions, annotate, buildJobOptions } from '../annotating.js';
import { loadEnvironment } from '../environment.js';
import type { ExitCode } from '../output.js';

export async function digest(name: string, options: AnnotatingOptions): Promise<ExitCode> {
  const study = openStudy(options.dir, name);
  const ratings = new Ratings(study);
  const work = digestWork(study, ratings, buildJobOptions(study, options, usualReader(study)));
  return annotate({ study, ratings, work, env: loadEnvironment() }, options);
}
