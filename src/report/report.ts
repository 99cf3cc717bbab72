// Builds a report, which is one document that every format renders, and the same results as JSON.

import { type Document, warning, withoutEmpty } from '../document/blocks.js';
import { OVERVIEW } from '../document/page.js';
import type { Study } from '../store/study.js';
import type { ReportSession, Selection } from './compute/selection/selection.js';
import { describeStudies, gatherEvidence, type ReportOptions } from './evidence.js';
import { composePage, type FindingJson, findingJson } from './render/page/compose.js';
import type { Contribution, Evidence } from './render/section.js';
import { activitySection } from './render/sections/activity.js';
import { correctedRatesSection } from './render/sections/corrected-rates.js';
import { cyclesSection } from './render/sections/cycles.js';
import { discoverySection } from './render/sections/discovery.js';
import { effectsSection } from './render/sections/effects.js';
import { forksSection } from './render/sections/forks.js';
import { groupsSection } from './render/sections/groups.js';
import { blindingSection } from './render/sections/masking.js';
import { methodsSection } from './render/sections/methods.js';
import { modelsSection } from './render/sections/models.js';
import { operatorSection } from './render/sections/operator.js';
import { overviewSection } from './render/sections/overview.js';
import { paraphrasesSection } from './render/sections/paraphrases.js';
import { phrasesSection } from './render/sections/phrases.js';
import { primarySection } from './render/sections/primary.js';
import { protocolSections } from './render/sections/protocol-results.js';
import { ratingSections } from './render/sections/ratings.js';
import { savingsSection } from './render/sections/savings.js';
import { scoresSection } from './render/sections/scores.js';
import { stimuliSection } from './render/sections/stimuli.js';
import { timesSection } from './render/sections/times.js';

/** In the order in which they are shown. */
const SECTIONS = [
  overviewSection,
  primarySection,
  protocolSections,
  effectsSection,
  stimuliSection,
  paraphrasesSection,
  groupsSection,
  modelsSection,
  timesSection,
  forksSection,
  ratingSections,
  discoverySection,
  correctedRatesSection,
  blindingSection,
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
  json: Record<'findings' | 'moreFindings' | 'descriptions', FindingJson[]> & { warnings: string[] } & JsonOf<
      typeof SECTIONS
    >;
  /** For formats that hold transcripts and verdicts. */
  subjects: ReportSession[];
  selection: Selection;
}

export async function buildReport(studies: readonly Study[], options: ReportOptions): Promise<Report> {
  const evidence = await gatherEvidence(studies, options, false);
  const { selection } = evidence;
  const contributions = SECTIONS.map((analyse) => analyse(evidence));
  const figures: JsonOf<typeof SECTIONS> = Object.assign({}, ...contributions.map((each) => each.json));
  const offered = contributions.flatMap((each) => each.sections);
  const { page, warnings } = composePage(selection, offered, () => figures.phrases);
  const sections = offered.map(({ name, title, blocks }) => ({
    name,
    title,
    blocks: name === OVERVIEW ? [...blocks, ...warnings.map(warning)] : blocks,
  }));
  return {
    ...describeStudies(evidence, figures),
    ...page,
    sections: withoutEmpty(sections),
    subjects: selection.subjects,
    selection,
    json: {
      findings: page.findings.map(findingJson),
      moreFindings: page.moreFindings.map(findingJson),
      descriptions: page.descriptions.map(findingJson),
      warnings,
      ...figures,
    },
  };
}
