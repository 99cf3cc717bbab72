// Reads and works out, once, what all the sections of a report share.
import type { Document, Page } from '../document/blocks.js';
import { sortedNames } from '../stats/collections.js';
import type { Study } from '../store/study.js';
import type { MeasuresFile } from './compute/measures/own.js';
import { ratedRubrics } from './compute/ratings/rated.js';
import { select } from './compute/selection/select.js';
import type { Inclusion } from './compute/selection/selection.js';
import { servedModels } from './compute/selection/served.js';
import type { Evidence } from './render/section.js';
import type { OverviewJson } from './render/sections/overview.js';
import { loadProtocolResults } from './render/sections/protocol-results.js';

export interface ReportOptions {
  include: readonly Inclusion[];
  measures?: MeasuresFile;
  /** Filters, each as KEY=VALUE. */
  where?: string[];
  by?: 'study';
  /** Called while the commands of `check` and `value` measures run. */
  onProgress?(done: number, total: number): void;
}

export async function gatherEvidence(
  studies: readonly Study[],
  options: ReportOptions,
  isPageOnly: boolean,
): Promise<Evidence> {
  const { include, measures, where, by, onProgress } = options;
  const protocols = await loadProtocolResults(studies);
  // Nothing waits for I/O after this, so sessions that are still running cannot change under the analyses.
  const selection = await select(studies, include, measures, {
    where,
    onProgress,
    isByStudy: by === 'study',
  });
  return { selection, protocols, rated: ratedRubrics(selection), served: servedModels(selection), isPageOnly };
}

export function describeStudies(
  { served }: Evidence,
  overview: OverviewJson,
): Omit<Document, keyof Page | 'sections'> & { headline: string } {
  const { studies, notice, headline } = overview;
  return { title: studies.join(', '), notice, headline, models: sortedNames(served.map(({ model }) => model)) };
}
