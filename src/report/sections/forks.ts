// Forks minus their parents, for each change and each measure.
import { aside, type Effects, sentences } from '../../document/blocks.js';
import { pCells } from '../../document/contrast-text.js';
import { count, signed } from '../../document/figures.js';
import { differenceText, isClear, rangeText, strengthOf } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { type Group, groupBy, groupsOf, unique } from '../../stats/collections.js';
import { withHolm } from '../../stats/holm.js';
import { varies } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { ALL_MODELS, nounOf } from '../effects/exhibits.js';
import { type Compared, compareForks, differenceOf } from '../effects/forks.js';
import { correctedText, unitsOf } from '../effects/wording.js';
import { stemOf } from '../measures/measure.js';
import { type Contribution, type Evidence, section } from '../section.js';

type Row = Compared & { pHolm: number | null };

/** `estimate` is the fork minus its parent, and `n` counts parents. */
export interface ForkJson extends Omit<Row, 'measure' | 'families' | 'se' | 'freedom'> {
  measure: string;
  n: number;
}

const CAUTION = 'Parents chosen for their outcome regress to the mean, and need an unchanged fork as baseline.';

const tableOf = ({ measure }: Compared): string => `${measure.label}: forks minus their parents`;
const differs = ({ families }: Compared): boolean => varies([0, ...families.map(differenceOf)]);

function whyNoInterval({ families }: Compared): string {
  return groupsOf(families, ([{ parent }]) => parent.model).some(({ length }) => length === 1)
    ? 'a lone parent'
    : 'no variation';
}

function chartOf(rows: Group<Row>, tests: number): Effects {
  const [first] = rows;
  return {
    kind: 'effects',
    title: tableOf(first),
    labelAxis: 'change',
    measure: `difference in ${nounOf(first.measure)}`,
    columns: ['p', 'Holm p', 'parents', 'forks dropped'],
    effects: rows.map((row) => ({
      label: `${row.change} · ${row.model ?? ALL_MODELS}`,
      estimate: row.estimate,
      ci: row.ci,
      whyNoInterval: whyNoInterval(row),
      isPooled: row.model === null,
      groups: [{ label: 'parents', values: row.families.map(differenceOf) }],
      cells: [...pCells(row), count(row.families.length), count(row.dropped)],
    })),
    note: sentences(
      "Each parent gives the mean of its forks minus its own value, over the cycles after the fork that both have. The parents' models weigh equally.",
      rows.some(({ includesShared }) => includesShared) &&
        'Ratings of whole transcripts also cover the cycles before the fork, which hides part of a difference.',
      CAUTION,
      `Holm's correction spans the ${plural(tests, 'test')} of this section; the intervals are uncorrected.`,
    ),
  };
}

function claimOf(row: Row): Claim {
  const { change, measure, ci, p, pHolm, families } = row;
  const estimate = row.estimate ?? 0;
  const units = unitsOf(measure, [estimate, ...(ci ?? [])]);
  const basis = [plural(families.length, 'parent'), correctedText(p, pHolm, isClear(pHolm))].filter(Boolean).join(', ');
  const said =
    ci && ci[0] <= 0 && ci[1] >= 0
      ? `the data leave open a change in ${nounOf(measure)} of ${rangeText(units, ci)} (estimate ${units.difference(estimate)}, ${basis})`
      : `${nounOf(measure)} changed by ${differenceText(units, estimate, ci)}${ci ? '' : `, with no interval: ${whyNoInterval(row)}`} (${basis})`;
  const standing = isClear(pHolm) ? WEIGHT.clear : measure.source === 'protocol' ? WEIGHT.background + 2 : WEIGHT.open;
  return {
    text: `From parents to their forks (${change}), ${said}.`,
    kind: p === null ? 'descriptive' : 'exploratory',
    table: tableOf(row),
    behind: [
      { label: 'parents', sessions: families.map(([{ parent }]) => ({ id: parent.log.id })) },
      {
        label: 'forks',
        sessions: families.flat().map(({ fork, difference }) => ({ id: fork.log.id, value: signed(difference).text })),
      },
    ],
    weight: standing + strengthOf(p),
  };
}

/** For each change: every measure that it clearly moved or that the study chose, or else the one that moved most surely. */
function claimsOf(rows: readonly Row[]): Claim[] {
  const overall = groupsOf(rows, ({ change, measure }) => [change, measure.key]).map(([pooled]) => pooled);
  return groupsOf(overall.filter(differs), ({ change }) => change).flatMap((own) => {
    const strongest = own.toSorted((a, b) => (a.p ?? 1) - (b.p ?? 1));
    const best = groupsOf(strongest, ({ measure }) => stemOf(measure)).map(([row]) => claimOf(row));
    const wanted = best.filter(({ weight }) => weight >= WEIGHT.open);
    return wanted.length > 0 ? wanted : best.slice(0, 1);
  });
}

export function forksSection({ selection }: Evidence): Contribution<{ forks: ForkJson[] }> {
  const rows = withHolm(compareForks(selection));
  const tests = rows.filter(({ p }) => p !== null).length;
  const byMeasure = [...groupBy(rows, tableOf).values()];
  const same = byMeasure.filter((own) => !own.some(differs)).map(([{ measure }]) => measure.label);
  const unused =
    selection.forks.length - unique(rows.flatMap(({ families }) => families.flat().map(({ fork }) => fork.log))).length;
  const remarks = [
    same.length > 0 && `The same in every fork as in its parent: ${same.join(', ')}.`,
    unused > 0 &&
      `${plural(unused, 'fork')} not compared: both sessions must be in the report, finished, and have cycles after the fork.`,
  ];
  return section('forks', 'Forks', {
    blocks: [
      ...byMeasure.filter((own) => own.some(differs)).map((own) => chartOf(own, tests)),
      ...remarks.flatMap((text) => (text ? aside(text) : [])),
    ],
    json: {
      forks: rows.map(({ change, measure, model, estimate, ci, p, pHolm, families, dropped, includesShared }) => ({
        ...{ change, measure: measure.key, model, estimate, ci, p, pHolm },
        ...{ n: families.length, dropped, includesShared },
      })),
    },
    claims: claimsOf(rows),
  });
}
