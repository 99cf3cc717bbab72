// Whether models differ in each measure, and in each of its effects.

import { type Cell, sentences, type Table } from '../../document/blocks.js';
import { pCells } from '../../document/contrast-text.js';
import { count, decimal, digitsFor, interval } from '../../document/figures.js';
import { isClear, pText, strengthOf } from '../../document/finding-text.js';
import { type Claim, WEIGHT } from '../../document/findings.js';
import { groupBy, groupsOf, unique } from '../../stats/collections.js';
import { type Interval, varies } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import type { ComparedModels as Row } from '../effects/between-models.js';
import { modelsBehind, termJson, termLabel, whyNoInterval } from '../effects/exhibits.js';
import { isPrimary } from '../effects/primary.js';
import { isDiscovered } from '../effects/sample.js';
import { modelsSentence } from '../effects/wording.js';
import { stemOf, wholenessOf } from '../measures/measure.js';
import { type Contribution, type Evidence, section } from '../section.js';

/** No `factors` means the measure itself, averaged over the conditions. */
export interface BetweenModelsJson extends ReturnType<typeof termJson> {
  measure: string;
  cycles: number;
  models: { model: string | null; estimate: number | null; ci: Interval | null; n: number }[];
  /** Welch's F, or for a share Cochran's Q. */
  statistic: number | null;
  df: number[] | null;
  p: number | null;
  pHolm: number | null;
}

/** A protocol counts many things that go together, and their findings must not crowd out the rest. */
const MOST_PROTOCOL_CLAIMS = 3;

const MEANS = "Each model's mean";

function tableOf({ sample, term, each }: Row): string {
  if (each.length === 1) return MEANS;
  return [term.length === 0 ? 'Do models differ?' : 'Do effects differ between models?', ...sample.design.scope].join(
    ' · ',
  );
}

function cellsOf(row: Row): Cell[] {
  const { sample, term, each, test, n } = row;
  const ends = [each[0], each.at(-1) ?? each[0]];
  const digits = digitsFor(ends.map(({ estimate }) => estimate));
  return [
    sample.measure.label,
    ...(term.length > 0 ? [termLabel(term)] : []),
    ...ends.flatMap(({ model, estimate }) => [model ?? '', decimal(estimate, digits)]),
    ...pCells(row),
    test
      ? { ...decimal(test.statistic, 2), parts: { df1: test.freedom[0] ?? null, df2: test.freedom[1] ?? null } }
      : { text: '–', value: null },
    count(n),
  ];
}

function testTable(title: string, rows: readonly [Row, ...Row[]], tests: number): Table {
  const isOfEffects = rows[0].term.length > 0;
  const apart = unique(rows.flatMap(({ sample: { measure } }) => (measure.hasOwnJudges ? measure.label : [])));
  return {
    kind: 'table',
    title,
    columns: [
      'measure',
      ...(isOfEffects ? ['effect'] : []),
      'lowest',
      'at',
      'highest',
      'up to',
      'p',
      'Holm p',
      'F or Q',
      'n',
    ],
    labelColumns: isOfEffects ? 2 : 1,
    rows: rows.map(cellsOf),
    note: sentences(
      !isOfEffects && rows[0].sample.design.factors.length > 0 && "A model's mean weighs the conditions equally.",
      "The test is Welch's F, or Cochran's Q for a share.",
      rows.some(({ test }) => !test) && 'There is none where some model has a cell of one session, or no variation.',
      apart.length > 0 && `Models had different evaluators, who may be what differs, in: ${apart.join(', ')}.`,
      `Holm's correction spans the ${plural(tests, 'test')} of this section.`,
    ),
  };
}

function meansTable(rows: readonly Row[]): Table {
  return {
    kind: 'table',
    title: MEANS,
    columns: ['measure', 'model', 'mean', '95% CI', 'n'],
    labelColumns: 2,
    rows: rows.flatMap(({ sample: { measure, design }, term, each }) => {
      const digits = digitsFor(each.map(({ estimate }) => estimate));
      return (term.length === 0 ? each : []).map((mean) => [
        [measure.label, ...design.scope].join(' · '),
        mean.model ?? '',
        decimal(mean.estimate, digits),
        interval(mean.ci, digits, whyNoInterval(mean)),
        count(mean.n),
      ]);
    }),
    isDetail: rows.some(({ each }) => each.length > 1),
  };
}

function weightOf({ sample: { measure, design }, each, p, pHolm }: Row): number {
  const isChosen = measure.source !== 'protocol';
  const order = (3 * Number(isChosen) + 2 * wholenessOf(measure) + strengthOf(p)) / 6;
  // That models are unlike is no news in a study of something else.
  if (design.factors.length > 0) return isClear(pHolm) ? WEIGHT.background + 2 + order : 0;
  if (isClear(pHolm)) return (isChosen ? WEIGHT.clear : WEIGHT.incidental) + order;
  // Which model shows which class is said with the rubric's own results, and a lone time with its curve.
  if ((measure.kind === 'binary' && measure.source === 'rating') || (measure.kind === 'time' && each.length === 1))
    return 0;
  if (isChosen) return WEIGHT.open + order;
  return varies([...(each.length === 1 ? [0] : []), ...each.map(({ estimate }) => estimate ?? 0)])
    ? WEIGHT.background + order
    : 0;
}

/** About the models' means. That they differ in an effect is said with the effect. */
function claimsOf(rows: readonly Row[]): Claim[] {
  const means = rows.filter(({ term }) => term.length === 0).sort((a, b) => weightOf(b) - weightOf(a));
  const best = groupsOf(means, ({ sample }) => [sample.design.scope, stemOf(sample.measure)])
    .filter((alike) => !alike.some(isPrimary) && !isDiscovered(alike[0].sample))
    .map(([row]) => row)
    .filter((row) => weightOf(row) > 0);
  const spare = best.filter(({ sample }) => sample.measure.source === 'protocol').slice(MOST_PROTOCOL_CLAIMS);
  return best
    .filter((row) => !spare.includes(row))
    .map((row) => ({
      text: modelsSentence(row, isClear(row.pHolm), isClear(row.pHolm) ? pText(row.pHolm, 'Holm p') : ''),
      kind: isClear(row.pHolm) ? 'exploratory' : 'descriptive',
      table: tableOf(row),
      behind: modelsBehind(row),
      weight: weightOf(row),
    }));
}

export function modelsSection({
  comparedModels: rows,
}: Evidence): Contribution<{ betweenModels: BetweenModelsJson[] }> {
  const tests = rows.filter(({ test }) => test).length;
  const compared = rows.filter(({ each }) => each.length > 1);
  const json = compared.map(({ sample, term, each, test, p, pHolm }) => ({
    ...{ measure: sample.measure.key, ...termJson(term), cycles: sample.cycles },
    models: each.map(({ model, estimate, ci, n }) => ({ model, estimate, ci, n })),
    ...{ statistic: test?.statistic ?? null, df: test?.freedom ?? null, p, pHolm },
  }));
  return section('models', compared.length > 0 ? 'Models compared' : 'Means', {
    blocks: [...[...groupBy(compared, tableOf)].map(([title, own]) => testTable(title, own, tests)), meansTable(rows)],
    json: { betweenModels: json },
    claims: claimsOf(rows),
  });
}
