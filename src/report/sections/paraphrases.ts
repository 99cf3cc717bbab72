// Whether each effect holds in other words. Here the paraphrase is the unit, so an interval speaks for wordings like these.
import { type Effects, sentences, type Table } from '../../document/blocks.js';
import { pCells } from '../../document/contrast-text.js';
import { count, decimal, digitsFor, interval, signed } from '../../document/figures.js';
import { groupBy } from '../../stats/collections.js';
import { termsOf } from '../../stats/factorial.js';
import { withHolm } from '../../stats/holm.js';
import type { Interval } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import {
  type AcrossParaphrases,
  acrossParaphrases,
  agreeingWith,
  type Estimated,
  estimateTerm,
} from '../effects/estimate.js';
import { chartFrame, chartRow, termJson, termLabel } from '../effects/exhibits.js';
import { titleOf } from '../effects/sample.js';
import { type Contribution, type Evidence, section } from '../section.js';

/** In a study with one condition there are no `factors`, and the figures are means, which are not tested. */
export interface ParaphrasesJson extends ReturnType<typeof termJson> {
  measure: string;
  /** One for each paraphrase. */
  effects: (number | null)[];
  /** Those with the sign of the effect over all sessions. */
  agreeing: number | null;
  estimate: number | null;
  ci: Interval | null;
  p: number | null;
  pHolm: number | null;
  models: string[];
}

type Row = AcrossParaphrases & { overall: Estimated; pHolm: number | null };

function summaryTable(title: string, rows: readonly [Row, ...Row[]], tests: number): Table {
  const isOfMeans = rows[0].overall.term.length === 0;
  const write = isOfMeans ? decimal : signed;
  return {
    kind: 'table',
    title,
    columns: [
      'measure',
      ...(isOfMeans ? [] : ['effect']),
      ...rows[0].within.map(({ paraphrase }) => `in ${paraphrase}`),
      'mean',
      '95% CI',
      ...(isOfMeans ? [] : ['same sign', 'p', 'Holm p']),
    ],
    labelColumns: isOfMeans ? 1 : 2,
    rows: rows.map((row) => {
      const { overall, within } = row;
      const digits = digitsFor(within.map(({ effect }) => effect.estimate));
      return [
        overall.sample.measure.label,
        ...(isOfMeans ? [] : [termLabel(overall.term)]),
        ...within.map(({ effect }) => write(effect.estimate, digits)),
        write(row.estimate, digits),
        interval(row.ci, digits, 'no variation'),
        ...(isOfMeans ? [] : [count(agreeingWith(overall, row)), ...pCells(row)]),
      ];
    }),
    note: sentences(
      'Within each paraphrase, on the models that have every cell under all of them. The interval is over paraphrases, so with few it is wide.',
      tests > 0 &&
        `Holm's correction spans the ${plural(tests, 'test')} of this section; the intervals are uncorrected.`,
    ),
  };
}

function chartOf({ overall: { sample, term }, within, estimate, ci }: Row): Effects {
  const pooled = { label: 'over paraphrases', estimate, ci, whyNoInterval: 'no variation', groups: [], isPooled: true };
  return {
    ...chartFrame(sample.measure),
    title: titleOf(sample, 'by paraphrase', termLabel(term)),
    labelAxis: 'paraphrase',
    columns: ['n'],
    effects: [
      ...within.map(({ paraphrase, effect }) => chartRow(String(paraphrase), effect)),
      { ...pooled, cells: [count(within.length)] },
    ],
    note: "A paraphrase's n is its sessions. The last row's is the paraphrases.",
  };
}

export function paraphrasesSection({ samples }: Evidence): Contribution<{ paraphrases: ParaphrasesJson[] }> {
  const rows = withHolm(
    samples
      .filter(
        ({ varies, design }) => varies && design.subjects.some(({ log }) => log.session.header.paraphrase !== null),
      )
      .flatMap((sample) => {
        const terms = termsOf(sample.design.factors);
        return (terms.length > 0 ? terms : [[]]).flatMap((term) => {
          const overall = estimateTerm(sample, term, null);
          const across = overall && !overall.isForced && acrossParaphrases(overall);
          return across ? { ...across, overall, p: term.length > 0 ? across.p : null } : [];
        });
      }),
  );
  const tests = rows.filter(({ p }) => p !== null).length;
  const byDesign = groupBy(rows, ({ overall }) => ['In each paraphrase', ...overall.sample.design.scope].join(' · '));
  const charted = rows.filter(
    ({ overall: { sample, term } }) => sample.measure.source !== 'protocol' && term.length === 1,
  );
  const json = rows.map((row) => {
    const { overall, within, estimate, ci, p, pHolm } = row;
    return {
      ...{ measure: overall.sample.measure.key, ...termJson(overall.term) },
      effects: within.map(({ effect }) => effect.estimate),
      agreeing: overall.term.length > 0 ? agreeingWith(overall, row) : null,
      ...{ estimate, ci, p, pHolm, models: within[0]?.effect.models ?? [] },
    };
  });
  return section('paraphrases', 'Paraphrases', {
    blocks: [...[...byDesign].map(([title, own]) => summaryTable(title, own, tests)), ...charted.map(chartOf)],
    json: { paraphrases: json },
  });
}
