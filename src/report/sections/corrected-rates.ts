// The rate of each class, corrected for the evaluators' errors.
import { type Block, sentences, type Table } from '../../document/blocks.js';
import { count, percent, percentInterval, share } from '../../document/figures.js';
import { SHARES, valueText } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { formatValue } from '../../session/rubric.js';
import type { Interval } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { ALL_MODELS } from '../effects/exhibits.js';
import { adviceOf, type Correction, correctionsOf, type Rate } from '../ratings/corrected.js';
import { labelIn } from '../ratings/truth.js';
import { type Contribution, type Evidence, section } from '../section.js';

export interface CorrectedRateJson extends Pick<Rate, 'class' | 'condition' | 'model' | 'estimate'> {
  rubric: string;
  rubricHash: string;
  ci: Interval | null;
  /** Both include the labelled sessions. */
  judged: number;
  flagged: number;
  labels: { tp: number; fp: number; fn: number; tn: number };
  isDrawn: boolean;
  /** For the rubric as a whole. */
  moreLabels: number;
}

const MOST_NAMED = 3;
const UNDRAWN = 'The blind pass did not draw these labels, so this holds only if they were chosen at random.';

const judgedIn = ({ flags }: Rate): number => flags[0].sessions + flags[1].sessions;
const labelledIn = ({ flags }: Rate): number => flags[0].labelled + flags[1].labelled;
const isSeen = ({ flags }: Rate): boolean => flags[0].sessions + flags[1].showing > 0;

const tableOf = ({ judged: [{ panel }] }: Correction, what = 'corrected rates'): string => `${panel.name}: ${what}`;
const overallOf = ({ rates, judged }: Correction): Rate[] => rates.filter((rate) => judgedIn(rate) === judged.length);

function ratesTable(
  title: string,
  rates: readonly Rate[],
  labels: string[],
  labelsOf: (rate: Rate) => string[],
): Table {
  return {
    kind: 'table',
    title,
    columns: [...labels, 'flagged', 'corrected', '95% CI', 'flags confirmed', 'missed'],
    labelColumns: labels.length,
    rows: rates.map((rate) => {
      const [flagged] = rate.flags;
      const wanted = flagged.sessions > 0 && flagged.labelled === 0 ? 'a flagged' : 'an unflagged';
      return [
        ...labelsOf(rate),
        share(flagged.sessions, judgedIn(rate)),
        rate.estimate === null ? { text: '–', value: null } : percent(rate.estimate),
        percentInterval(rate.ci, `label ${wanted} one`),
        ...rate.flags.map(({ showing, labelled }) => ({
          ...count(showing),
          text: `${showing}/${labelled}`,
          parts: { of: labelled },
        })),
      ];
    }),
  };
}

function blocksOf(correction: Correction): Block[] {
  const { rates, sample, judged, isDrawn } = correction;
  const overall = overallOf(correction);
  const cells = rates.filter((rate) => !overall.includes(rate) && labelledIn(rate) > 0 && isSeen(rate));
  const method = sentences(
    `A session is flagged when most evaluators chose the class. Of ${plural(judged.length, 'rated session')}, ${plural(sample.length, 'is', 'are')} in the labelled sample.`,
    'The rate weighs the share of flags that labels confirm, and the share that labels find among the rest.',
    !isDrawn && UNDRAWN,
  );
  return [
    {
      ...ratesTable(tableOf(correction), overall, ['class'], (rate) => [rate.class]),
      note: sentences(method, adviceOf(correction)),
    },
    {
      ...ratesTable(tableOf(correction, 'corrected rates by cell'), cells, ['condition', 'model', 'class'], (rate) => [
        rate.condition ?? '',
        rate.model ?? ALL_MODELS,
        rate.class,
      ]),
      note: sentences("Each is corrected by its own sessions' labels only.", !isDrawn && UNDRAWN),
    },
  ];
}

function claimsOf(correction: Correction): Claim[] {
  const { judged, sample, isDrawn } = correction;
  const named = overallOf(correction)
    .filter((rate) => rate.estimate !== null && isSeen(rate))
    .sort((a, b) => (b.estimate ?? 0) - (a.estimate ?? 0))
    .slice(0, MOST_NAMED)
    .map(
      (rate) =>
        `${rate.class} ${valueText(SHARES, rate.estimate ?? 0, rate.ci)} (flagged ${SHARES.value(rate.flags[0].sessions / judged.length)})`,
    );
  const labelled = sample.map(({ subject, panel }) => ({
    id: subject.log.id,
    value: formatValue(labelIn(panel, subject)?.value ?? ''),
  }));
  const claim: Claim = {
    text: sentences(
      `Corrected by ${plural(sample.length, 'label')}, the rates of ${judged[0].panel.name} in ${plural(judged.length, 'session')} are: ${named.join('; ')}.`,
      !isDrawn && UNDRAWN,
    ),
    kind: 'descriptive',
    table: tableOf(correction),
    behind: [{ label: 'labelled', sessions: labelled }],
    weight: WEIGHT.aside + 2,
  };
  return named.length > 0 ? [claim] : [];
}

export function correctedRatesSection({ rated }: Evidence): Contribution<{ correctedRates: CorrectedRateJson[] }> {
  const corrections = correctionsOf(
    rated.filter(({ courses }) =>
      courses.flat().some((panel) => panel.subjects.some(({ labels }) => labels.length > 0)),
    ),
  ).filter(({ sample }) => sample.length > 0);
  const correctedRates = corrections.flatMap(({ judged: [{ panel }], rates, isDrawn, more }) =>
    rates.map(({ flags, ...rate }): CorrectedRateJson => {
      const [flagged, rest] = flags;
      return {
        ...{ rubric: panel.rubric.name, rubricHash: panel.rubric.hash, ...rate },
        ...{ judged: flagged.sessions + rest.sessions, flagged: flagged.sessions },
        labels: {
          tp: flagged.showing,
          fp: flagged.labelled - flagged.showing,
          fn: rest.showing,
          tn: rest.labelled - rest.showing,
        },
        ...{ isDrawn, moreLabels: more?.labels ?? 0 },
      };
    }),
  );
  return section('corrected', 'Corrected rates', {
    blocks: corrections.flatMap(blocksOf),
    json: { correctedRates },
    claims: corrections.flatMap(claimsOf),
  });
}
