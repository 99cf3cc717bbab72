// The paraphrases section: whether each effect holds under every wording. Here the paraphrase is the unit of analysis,
// so the intervals generalize to similar wordings.
import type { Table } from '../../../document/blocks.js';
import { chooseDigits, decimal, interval, pCell, signed } from '../../../document/figures.js';
import { type Group, listGroups } from '../../../stats/collections.js';
import type { Term } from '../../../stats/factorial.js';
import { withHolm } from '../../../stats/holm.js';
import { findResults } from '../../compute/comparisons/results.js';
import { averageOverItems, compareOverItems, type OverItems } from '../../compute/items.js';
import type { Sample } from '../../compute/observations/table.js';
import type { Selection } from '../../compute/selection/selection.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { describeTerm, labelTerm } from './measure-block.js';

/** In a study with one condition there are no `factors`, and the figures are means, which are not tested. */
export type ParaphrasesJson = OverItems & ReturnType<typeof describeTerm> & { measure: string; pHolm: number | null };

type Row = OverItems & { sample: Sample; term: Term };

function listRows(selection: Selection): Row[] {
  const { samples, effects } = findResults(selection);
  const toRows = (over: OverItems | null, sample: Sample, term: Term): Row[] =>
    over ? [{ ...over, sample, term }] : [];
  return [
    ...effects
      .filter(({ model, sample }) => model === null && sample.varies)
      .flatMap((effect) => toRows(compareOverItems(effect), effect.sample, effect.term)),
    ...samples
      .filter(({ design, varies }) => varies && design.factors.length === 0)
      .flatMap((sample) => toRows(averageOverItems(sample), sample, [])),
  ];
}

const isMain = ({ sample: { measure }, term }: Row): boolean =>
  measure.family !== 'builtIn' && term.length < 2 && measure.form !== 'rate' && measure.form !== 'onset';

function tabulate(rows: Group<Row & { pHolm: number | null }>): Table {
  const [{ sample, term }] = rows;
  const [isOfMeans, isDetail] = [term.length === 0, !isMain(rows[0])];
  const write = isOfMeans ? decimal : signed;
  return {
    kind: 'table',
    title: [`${isDetail ? 'Further figures' : 'Measures'} in each paraphrase`, ...sample.design.scope].join(' · '),
    columns: ['measure', 'figure', 'in each', 'mean', '95% CI', ...(isOfMeans ? [] : ['agree', 'p', 'Holm p'])],
    labelColumns: 2,
    rows: rows.map((row) => {
      const digits = chooseDigits(row.effects);
      const agreeing = { text: `${row.agreeing} of ${row.effects.length}`, value: row.agreeing };
      return [
        row.sample.measure.label,
        labelTerm(row.term),
        row.effects.map((effect) => write(effect, digits).text).join('; '),
        write(row.estimate, digits),
        interval(row.ci, digits, 'no variation'),
        ...(isOfMeans ? [] : [agreeing, pCell(row.p), pCell(row.pHolm)]),
      ];
    }),
    isDetail,
  };
}

export function paraphrasesSection({ selection }: Evidence): Contribution<{ paraphrases: ParaphrasesJson[] }> {
  const rows = listGroups(listRows(selection), ({ sample }) => sample.measure.family).flatMap((family) =>
    withHolm(family),
  );
  const tables = listGroups(rows, (row) => [row.sample.design.scope, isMain(row)]).map(tabulate);
  const json = rows.map(({ sample, term, ...across }) => ({
    measure: sample.measure.key,
    ...describeTerm(term),
    ...across,
  }));
  return section('paraphrases', 'Paraphrases', { blocks: tables, json: { paraphrases: json } });
}
