// The section on corrected rates: the rate of each class, corrected for the evaluators' errors.

import { sentences, type Table } from '../../../document/blocks.js';
import { count, NO_FIGURE, percent, percentInterval, share } from '../../../document/figures.js';
import { describeInterval, writeShare } from '../../../document/finding-text.js';
import { type Analysed, type Claim, WEIGHT } from '../../../document/findings.js';
import { type CorrectedRate, correctedRate } from '../../../stats/corrected-rate.js';
import { plural } from '../../../text/format.js';
import { listBehaviours } from '../../compute/measures/facets.js';
import { type Correction, findCorrections, type Rate, writeAdvice } from '../../compute/ratings/corrected.js';
import { quoteBehaviour } from '../../compute/ratings/headlines.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface CorrectedRateJson extends Omit<Rate, 'flags'>, CorrectedRate {
  rubric: string;
  rubricHash: string;
  /** Both include the labelled sessions. */
  judged: number;
  flagged: number;
  labels: { tp: number; fp: number; fn: number; tn: number };
  isDrawn: boolean;
  /** For the rubric as a whole. */
  moreLabels: number;
}

const MOST_NAMED = 3;
const UNDRAWN = 'These labels were not sampled by the blind pass, so this holds only if they were chosen at random.';

function listRates({ panel: { rubric }, rates, isDrawn, more }: Correction): CorrectedRateJson[] {
  return rates.map(({ flags, ...group }) => {
    const [flagged, rest] = flags;
    return {
      ...{ rubric: rubric.name, rubricHash: rubric.hash, ...group, ...correctedRate(flags) },
      ...{ judged: flagged.sessions + rest.sessions, flagged: flagged.sessions },
      labels: {
        tp: flagged.showing,
        fp: flagged.labelled - flagged.showing,
        fn: rest.showing,
        tn: rest.labelled - rest.showing,
      },
      ...{ isDrawn, moreLabels: more?.labels ?? 0 },
    };
  });
}

function tabulateRates(title: string, rates: readonly CorrectedRateJson[], byCell: boolean): Table {
  const labels = byCell ? ['condition', 'model', 'class'] : ['class'];
  return {
    kind: 'table',
    title,
    columns: [...labels, 'flagged', 'corrected', '95% CI', 'flags confirmed', 'missed'],
    labelColumns: labels.length,
    isDetail: byCell,
    rows: rates.map(({ labels: { tp, fp, fn, tn }, ...rate }) => [
      ...(byCell ? [rate.condition ?? '', rate.model ?? 'all models'] : []),
      rate.class,
      share(rate.flagged, rate.judged),
      rate.estimate === null ? NO_FIGURE : percent(rate.estimate),
      percentInterval(rate.ci, `label ${rate.flagged > 0 && tp + fp === 0 ? 'a flagged' : 'an unflagged'} one`),
      { ...count(tp), text: `${tp}/${tp + fp}`, parts: { of: tp + fp } },
      { ...count(fn), text: `${fn}/${fn + tn}`, parts: { of: fn + tn } },
    ]),
  };
}

function keepOverall(correction: Correction): Correction {
  const isOverall = ({ flags: [flagged, rest] }: Rate): boolean =>
    flagged.sessions + rest.sessions === correction.judged.length;
  return { ...correction, rates: correction.rates.filter(isOverall) };
}

function describeCorrection(correction: Correction): Analysed<CorrectedRateJson[]> & { claims: Claim[] } {
  const { panel, judged, sample, isDrawn } = correction;
  const json = listRates(correction);
  const overall = json.filter((rate) => rate.judged === judged.length);
  const isSeen = ({ flagged, labels }: CorrectedRateJson): boolean => flagged + labels.fn > 0;
  const cells = json.filter(
    (rate) => !overall.includes(rate) && isSeen(rate) && Object.values(rate.labels).some(Boolean),
  );
  const basis = `${count(sample.length).text} of ${plural(judged.length, 'rated session')} labelled`;
  const table = {
    ...tabulateRates(`${panel.name}: corrected rates`, overall, false),
    note: sentences(`${basis}.`, !isDrawn && UNDRAWN, writeAdvice(correction)),
  };
  const bars = overall
    .filter(isSeen)
    .flatMap(({ class: label, estimate, ci, flagged }) => {
      if (estimate === null || !ci) return [];
      const text = `${writeShare(estimate)}${describeInterval(ci, writeShare)}`;
      return { label, value: estimate, text, note: `flagged ${writeShare(flagged / judged.length)}` };
    })
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_NAMED);
  const quoteClass = (label: string): Claim['quote'] => {
    const behaviour = listBehaviours(panel.facets).find(({ name }) => name === label);
    return behaviour && quoteBehaviour(panel, behaviour, judged);
  };
  const claims = bars.slice(0, 1).map(
    ({ label, value }): Claim => ({
      text: sentences(
        `Corrected by the labels, ${writeShare(value)} of sessions showed "${label}" on ${panel.name}.`,
        !isDrawn && UNDRAWN,
      ),
      chart: { range: [0, 1], bars },
      figures: basis,
      quote: quoteClass(label),
      ...{ kind: 'descriptive', table: table.title, weight: WEIGHT.aside + 2 },
      behind: [{ label: 'labelled', sessions: sample.map(({ log }) => ({ id: log.id })) }],
    }),
  );
  return { blocks: [table, tabulateRates(`${panel.name}: corrected rates by cell`, cells, true)], json, claims };
}

export function correctedRatesSection({
  selection,
  rated,
  isPageOnly,
}: Evidence): Contribution<{ correctedRates: CorrectedRateJson[] }> {
  const hasLabels = selection.subjects.some(({ labels }) => labels.length > 0);
  const found = findCorrections(hasLabels ? rated : [])
    .filter(({ sample }) => sample.length > 0)
    .map((correction) => describeCorrection(isPageOnly ? keepOverall(correction) : correction));
  return section('corrected', 'Corrected rates', {
    blocks: found.flatMap(({ blocks }) => blocks),
    json: { correctedRates: found.flatMap(({ json }) => json) },
    claims: found.flatMap(({ claims }) => claims),
  });
}
