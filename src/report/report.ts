// Builds a report: one document that every format renders, and the same results as JSON.

import { type Document, type Finding, withoutEmpty } from '../document/blocks.js';
import { sortedNames } from '../stats/collections.js';
import type { Study } from '../store/study.js';
import { compareModels } from './effects/between-models.js';
import { samplesOf } from './effects/sample.js';
import { chooseFindings } from './findings.js';
import type { Measure } from './measures/measure.js';
import { measuresOf } from './measures/measures.js';
import type { MeasuresFile } from './measures/own.js';
import { ratingHeadlines } from './ratings/headlines.js';
import { ratedRubrics } from './ratings/rated.js';
import type { Contribution, Evidence } from './section.js';
import { activitySection } from './sections/activity.js';
import { contrastsSection } from './sections/contrasts.js';
import { correctedRatesSection } from './sections/corrected-rates.js';
import { cyclesSection } from './sections/cycles.js';
import { discoverySection } from './sections/discovery.js';
import { effectsSection } from './sections/effects.js';
import { forksSection } from './sections/forks.js';
import { blindingSection } from './sections/masking.js';
import { methodsSection } from './sections/methods.js';
import { modelsSection } from './sections/models.js';
import { operatorSection } from './sections/operator.js';
import { overviewSection } from './sections/overview.js';
import { paraphrasesSection } from './sections/paraphrases.js';
import { phrasesSection } from './sections/phrases.js';
import { primarySection } from './sections/primary.js';
import { loadProtocolResults, protocolSections } from './sections/protocol-results.js';
import { ratingSections } from './sections/ratings.js';
import { savingsSection } from './sections/savings.js';
import { scoresSection } from './sections/scores.js';
import { timesSection } from './sections/times.js';
import { type Inclusion, type Subject, select } from './selection.js';
import { servedModels } from './served.js';

/** In the order in which they are shown. */
const SECTIONS = [
  overviewSection,
  primarySection,
  protocolSections,
  effectsSection,
  paraphrasesSection,
  modelsSection,
  timesSection,
  forksSection,
  ratingSections,
  discoverySection,
  ratingHeadlines,
  correctedRatesSection,
  blindingSection,
  contrastsSection,
  scoresSection,
  activitySection,
  cyclesSection,
  operatorSection,
  phrasesSection,
  savingsSection,
  methodsSection,
] as const;

type JsonOf<Sections> = Sections extends readonly [(evidence: Evidence) => Contribution<infer Json>, ...infer Rest]
  ? Json & JsonOf<Rest>
  : unknown;

export interface Report extends Document {
  json: { findings: Finding[] } & JsonOf<typeof SECTIONS>;
  /** For formats that hold transcripts and verdicts. */
  subjects: Subject[];
  measures: Measure[];
}

export async function buildReport(
  studies: readonly Study[],
  options: { include: readonly Inclusion[]; measures?: MeasuresFile },
): Promise<Report> {
  const protocols = await loadProtocolResults(studies);
  // Nothing is awaited after this, so sessions that are still running cannot change under the analyses.
  const selection = await select(studies, options.include, options.measures);
  const samples = samplesOf(selection);
  const evidence = {
    selection,
    protocols,
    rated: ratedRubrics(selection),
    samples,
    comparedModels: compareModels(samples),
    served: servedModels(selection),
  };
  const contributions = SECTIONS.map((analyse) => analyse(evidence));
  const sections = contributions.flatMap((each) => each.sections);
  const findings = chooseFindings(contributions);
  const json: Report['json'] = Object.assign({ findings }, ...contributions.map((each) => each.json));
  return {
    title: json.studies.join(', '),
    notice: json.notice,
    models: sortedNames(evidence.served.map(({ model }) => model)),
    findings,
    sections: withoutEmpty(sections.map(({ name, title, blocks }) => ({ name, title, blocks }))),
    subjects: selection.subjects,
    measures: measuresOf(selection),
    json,
  };
}
