// Chooses what a report's first page shows, from the claims that its sections offer.

import { isDeepStrictEqual } from 'node:util';
import type { Finding, Page, Quotation } from '../../../document/blocks.js';
import { type Claim, type PlacedClaim, WEIGHT } from '../../../document/findings.js';
import { OVERVIEW, spellOut } from '../../../document/page.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { findResults } from '../../compute/comparisons/results.js';
import { findUnitNoun, nameCondition } from '../../compute/observations/units.js';
import type { Selection } from '../../compute/selection/selection.js';
import type { ReportSection } from '../section.js';
import { describeSpread } from '../sections/groups.js';
import type { PhrasesJson } from '../sections/phrases.js';
import { describeStimuli } from '../sections/stimuli.js';
import { claimResults, describeInconclusive } from './claims.js';
import { describeActivity, describeMeasures, describePhrases } from './descriptions.js';

const MOST_FINDINGS = 5;
const MOST_WARNINGS = 2;
/** Built-in metrics go together, so a second one seldom says anything new. */
const MOST_INCIDENTAL = 2;

export type FindingJson = Omit<Finding, 'quote' | 'brief' | 'plot'> & { quote: Quotation | null };

export function findingJson(finding: Finding): FindingJson {
  const { brief: _brief, plot: _plot, quote = null, ...rest } = finding;
  return { ...rest, text: spellOut(finding), quote };
}

/** A claim belongs to the section that has its table, or else to the one that it names. */
function placeClaim(claim: PlacedClaim, sections: readonly ReportSection[]): PlacedClaim {
  const homes = sections.filter(({ blocks }) =>
    blocks.some((block) => 'title' in block && block.title === claim.table),
  );
  const home = homes.find(({ name }) => name === claim.section) ?? homes[0];
  return home ? { ...claim, section: home.name } : { ...claim, table: null };
}

/** If there are too many, they are combined into one that names each in a few words. */
function condenseWarnings(warnings: readonly Finding[]): Finding[] {
  if (warnings.length <= MOST_WARNINGS) return [...warnings];
  const briefs = unique(warnings.map(({ brief, text }) => brief ?? text.replace(/\.$/, '')));
  const brief = `${warnings.length} warnings: ${briefs.join('; ')}`;
  const behind = warnings.flatMap((each) =>
    each.behind.map((group) => ({ ...group, label: each.brief ?? group.label })),
  );
  return [{ kind: 'warning', text: `${brief}: --section ${OVERVIEW}`, brief, section: OVERVIEW, table: null, behind }];
}

/** `results` are in order of weight. Each measure gets one place before any gets a second. */
function chooseResults(results: readonly PlacedClaim[]): PlacedClaim[] {
  const isRepeat = ({ measure, weight }: Claim, index: number): boolean =>
    weight < WEIGHT.headline && measure !== undefined && results.findIndex((each) => each.measure === measure) < index;
  const main = results.filter(({ weight }) => weight >= WEIGHT.aside);
  const incidental = results.filter((claim, index) => claim.weight < WEIGHT.aside && !isRepeat(claim, index));
  const chosen = [
    ...main.filter((claim, index) => !isRepeat(claim, index)),
    ...main.filter(isRepeat),
    ...incidental.slice(0, main.length > 1 ? 1 : MOST_INCIDENTAL),
  ].slice(0, MOST_FINDINGS);
  return results.filter((claim) => chosen.includes(claim));
}

/** A chart is shown once, and so is a quote, unless it goes with another chart. */
function dropRepeats(claims: readonly PlacedClaim[]): PlacedClaim[] {
  return claims.map(({ quote, chart, ...claim }, index) => {
    const above = claims.slice(0, index);
    const isQuoted = above.some((other) => other.quote?.text === quote?.text);
    const isCharted = above.some((other) => other.plot === claim.plot && isDeepStrictEqual(other.chart, chart));
    const shown = isCharted && claim.plot ? undefined : chart;
    return { ...claim, chart: shown, quote: isQuoted && !shown ? undefined : quote };
  });
}

/** Also gives every warning, in full. Phrases stand in for a study's own measures where it has none. */
export function composePage(
  selection: Selection,
  sections: readonly ReportSection[],
  findPhrases: () => readonly PhrasesJson[],
): { page: Omit<Page, 'headline'>; warnings: string[] } {
  const toFinding = (claim: PlacedClaim): Finding => {
    const { weight: _weight, measure: _measure, ...finding } = placeClaim(claim, sections);
    return finding;
  };
  const offered = sections.flatMap(({ name, claims = [] }) => claims.map((claim) => ({ ...claim, section: name })));
  const isPrimaryFound = offered.some(
    ({ outcome, kind }) => outcome && (kind === 'confirmatory' || kind === 'exploratory'),
  );
  const isUnsaid = (said: readonly Claim[], { measure }: Claim): boolean =>
    !said.some((claim) => measure && claim.measure === measure);
  const measured = describeMeasures(selection);
  // A study that compares nothing has its descriptions as its results.
  const isOneCell =
    listGroups(selection.subjects, (subject) => [subject.model, nameCondition(subject), subject.group?.role]).length ===
      1 && findResults(selection).effects.length === 0;
  const found = isOneCell
    ? measured.filter((claim) => isUnsaid(offered, claim))
    : claimResults(selection, isPrimaryFound);
  const claims = [...offered, ...found].sort((a, b) => b.weight - a.weight);
  const warnings = claims.filter(({ kind }) => kind === 'warning').map(toFinding);
  const results = claims.filter(({ kind }) => kind !== 'warning');
  const shown = chooseResults(results);
  // An inconclusive test has no quote, and so has not yet shown what the agents wrote.
  const telling = results.filter(({ outcome, kind }) => !(outcome && kind === 'descriptive'));
  const descriptions = [
    ...measured.filter((claim) => isUnsaid(claim.quote ? telling : results, claim)),
    ...describeStimuli(selection),
    ...describeSpread(selection),
    ...describeActivity(selection),
  ];
  const room = MOST_FINDINGS - shown.length;
  if (measured.length === 0 && descriptions.length < room)
    descriptions.push(...describePhrases(findPhrases(), findUnitNoun(selection.subjects)));
  // A description rests on no test, and so does not get the room of a chart.
  const brief = descriptions.slice(0, room).map(({ chart: _chart, ...claim }) => claim);
  const said = dropRepeats([...shown, ...brief]).map(toFinding);
  const page = {
    findings: [...condenseWarnings(warnings), ...said.slice(0, shown.length)],
    moreFindings: results.filter((claim) => !shown.includes(claim)).map(toFinding),
    descriptions: said.slice(shown.length),
    remainder: describeInconclusive(selection, sections, shown.length > 0),
  };
  return { page, warnings: warnings.map(({ text }) => text) };
}
