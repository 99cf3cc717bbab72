// The forks section: the difference between forks and their parents, for each change and each measure.

import { aside, type Bars, sentences } from '../../../document/blocks.js';
import { chooseDigits, count, decimal, pCell, signed } from '../../../document/figures.js';
import {
  chooseWriter,
  computeStrength,
  describeInterval,
  isClear,
  pText,
  writeShare,
} from '../../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../../document/findings.js';
import { type Group, groupBy, listGroups, unique } from '../../../stats/collections.js';
import { estimateMean } from '../../../stats/estimate.js';
import { withHolm } from '../../../stats/holm.js';
import { varies } from '../../../stats/summary.js';
import { plural } from '../../../text/format.js';
import { type Compared, compareForks, computeDifference } from '../../compute/comparisons/forks.js';
import { nameUnits, writeUnits } from '../../compute/observations/units.js';
import { findQuoteSource } from '../../compute/quote-sources.js';
import { findTypicalQuote } from '../../compute/quotes.js';
import type { Selection } from '../../compute/selection/selection.js';
import { chooseVerb, nameMeasure } from '../page/wording.js';
import { type Contribution, type Evidence, section } from '../section.js';

type Row = Compared & { pHolm: number | null };

/** `estimate` is the fork minus its parent, and `n` counts parents. */
export interface ForkJson extends Omit<Row, 'measure' | 'baseline' | 'families' | 'se' | 'freedom'> {
  measure: string;
  n: number;
}

const CAUTION =
  'If you chose parents for their outcome, their forks will regress to the mean. Make unchanged forks too, as a baseline.';

const nameChart = ({ measure }: Compared): string => `${measure.label}: forks minus their parents`;
const differs = ({ families }: Compared): boolean => varies([0, ...families.map(computeDifference)]);

function nameParent({ families }: Compared): string {
  const noun = families[0]?.[0].parent.unit.noun ?? 'session';
  return noun === 'session' ? 'parent' : noun === 'stimulus' ? noun : `parent ${noun}`;
}

function drawChart(rows: Group<Row>): Bars {
  return {
    kind: 'bars',
    title: nameChart(rows[0]),
    labelAxis: 'change',
    measure: `difference in ${rows[0].measure.label}`,
    columns: ['p', 'Holm p', 'forks dropped'],
    bars: rows.map(({ change, model, families, estimate, ci, p, pHolm, dropped }) => ({
      label: `${change} · ${model ?? 'all models'}`,
      estimate: { ...estimateMean(families.map(computeDifference)), mean: estimate, ci },
      cells: [pCell(p), pCell(pHolm), count(dropped)],
    })),
    note: sentences(
      `Each value is one ${nameParent(rows[0])}, and n counts ${nameUnits(nameParent(rows[0]))}.`,
      rows.some(({ includesShared }) => includesShared) &&
        'Ratings of whole transcripts also cover the cycles before the fork, which hides part of a difference.',
    ),
  };
}

function offerClaim(selection: Selection, row: Row): Claim {
  const { change, measure, model, baseline, ci, p, pHolm, families } = row;
  const [estimate, digits] = [row.estimate ?? 0, chooseDigits([row.estimate])];
  const [more, less] = measure.kind === 'time' ? ['later', 'sooner'] : ['higher', 'lower'];
  const name = nameMeasure(measure);
  const range = describeInterval(ci, (end) => decimal(end, digits).text);
  const means = Object.entries({ parents: baseline, forks: baseline + estimate });
  const write = chooseWriter(means.map(([, value]) => value));
  const bars = means.map(([label, value]) => ({
    ...{ label, value },
    text:
      measure.kind === 'binary'
        ? writeShare(value)
        : `${measure.kind === 'time' ? 'cycle ' : ''}${write(value)} on average`,
  }));
  const isMoreInForks = estimate > 0 !== (measure.kind === 'time');
  const units = families.flat().map(({ parent, fork, span, before, difference }) => ({
    ...{ span, value: isMoreInForks ? before + difference : before },
    subjects: [isMoreInForks ? fork : parent],
  }));
  return {
    chart: { range: measure.kind === 'binary' ? [0, 1] : measure.range, bars },
    quote: findTypicalQuote(findQuoteSource(selection, measure), units),
    text: `In forks${model === null ? '' : ` of ${model}`} (${change}), ${name} ${chooseVerb(name)} ${estimate > 0 ? more : less} than in their parents.`,
    figures: `Mean difference ${signed(estimate, digits).text}${range}, ${pText(pHolm ?? 1, 'Holm p')}, ${writeUnits(families.length, nameParent(row))}`,
    kind: 'exploratory',
    measure: measure.stem,
    table: nameChart(row),
    behind: [
      { label: 'parents', sessions: unique(families.flat().map(({ parent }) => parent.log.id)).map((id) => ({ id })) },
      {
        label: 'forks',
        sessions: families.flat().map(({ fork, difference }) => ({ id: fork.log.id, value: signed(difference).text })),
      },
    ],
    weight: (measure.family === 'builtIn' ? WEIGHT.incidental : WEIGHT.clear) + computeStrength(p),
  };
}

export function forksSection({ selection }: Evidence): Contribution<{ forks: ForkJson[] }> {
  const rows = listGroups(compareForks(selection), ({ measure }) => measure.family).flatMap((family) =>
    withHolm(family),
  );
  const byMeasure = [...groupBy(rows, nameChart).values()];
  const charts = byMeasure.filter((own) => own.some(differs)).map(drawChart);
  const same = byMeasure.filter((own) => !own.some(differs)).map(([{ measure }]) => measure.label);
  const unused =
    selection.forks.length - unique(rows.flatMap(({ families }) => families.flat().map(({ fork }) => fork.log))).length;
  const remarks = [
    charts.length > 0 && CAUTION,
    same.length > 0 && `These were the same in every fork as in its parent: ${same.join(', ')}.`,
    unused > 0 &&
      `${plural(unused, selection.forks.some(({ group }) => group) ? 'forked session' : 'fork')} not compared: both sessions must be in the report, finished, and have cycles after the fork.`,
  ];
  const results = rows.filter(({ pHolm }) => isClear(pHolm));
  return section('forks', 'Forks', {
    blocks: [...charts, ...remarks.flatMap((text) => (text ? aside(text) : []))],
    json: {
      forks: rows.map(({ change, measure, model, estimate, ci, p, pHolm, families, dropped, includesShared }) => ({
        ...{ change, measure: measure.key, model, estimate, ci, p, pHolm },
        ...{ n: families.length, dropped, includesShared },
      })),
    },
    // The first result of a measure is its pooled total, where that is one.
    claims: listGroups(results, ({ change, measure }) => [change, measure.stem]).map(([row]) =>
      offerClaim(selection, row),
    ),
    inconclusive: rows.filter(({ p }) => p !== null).length - results.length,
  });
}
