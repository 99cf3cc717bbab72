// Builds a report's first page alone, which takes far less work and code than the whole report.
import type { Document } from '../document/blocks.js';
import type { Study } from '../store/study.js';
import { describeStudies, gatherEvidence, type ReportOptions } from './evidence.js';
import { composePage } from './render/page/compose.js';
import { correctedRatesSection } from './render/sections/corrected-rates.js';
import { discoverySection } from './render/sections/discovery.js';
import { forksSection } from './render/sections/forks.js';
import { type OverviewJson, overviewSection } from './render/sections/overview.js';
import { phrasesSection } from './render/sections/phrases.js';
import { primarySection } from './render/sections/primary.js';
import { protocolSections } from './render/sections/protocol-results.js';
import { ratingSections } from './render/sections/ratings.js';
import { savingsSection } from './render/sections/savings.js';

/** Those after the overview that offer claims to the first page, in the order of the whole report. */
const CLAIMING = [
  primarySection,
  protocolSections,
  forksSection,
  ratingSections,
  discoverySection,
  correctedRatesSection,
  savingsSection,
];

export async function buildPage(
  studies: readonly Study[],
  options: ReportOptions,
): Promise<Document & { json: OverviewJson }> {
  const evidence = await gatherEvidence(studies, options, true);
  const overview = overviewSection(evidence);
  const sections = [overview, ...CLAIMING.map((analyse) => analyse(evidence))].flatMap((each) => each.sections);
  const { page } = composePage(evidence.selection, sections, () => phrasesSection(evidence).json.phrases);
  return { ...describeStudies(evidence, overview.json), ...page, sections: [], json: overview.json };
}
