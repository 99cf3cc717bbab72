// Whether a rating on a scale tells more about the evaluator or about the history.

import { type Bars, type Block, sentences, type Table, warning } from '../../document/blocks.js';
import {
  count,
  decimal,
  fixed,
  interval,
  intervalOf,
  percent,
  percentInterval,
  sessionCount,
  signed,
  valuesOf,
} from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import { completeCases } from '../../stats/agreement.js';
import { groupBy } from '../../stats/collections.js';
import { type Estimate, estimateOnScale } from '../../stats/estimate.js';
import { leniency, type Runs, type SelfBias, selfBias, sharedBiasFactor } from '../../stats/evaluators.js';
import { type End, isPresent, sum } from '../../stats/summary.js';
import { type Component, endThatSkews, varianceComponents } from '../../stats/variance.js';
import { plural } from '../../text/format.js';
import { byModel } from '../grouping.js';
import { AGENT_AXIS, EVALUATOR_AXIS } from './cells.js';
import { decided, type Panel } from './panel.js';

interface EvaluatorEffects {
  evaluator: string;
  leniency: Estimate;
  /** Null for an evaluator that wrote none of these sessions. */
  selfBias: (SelfBias & { n: number }) | null;
}

export interface ScaleJson {
  evaluators: EvaluatorEffects[];
  variance: Component[];
}

const SOURCE_NAMES: Record<Component['source'], string> = {
  evaluator: 'evaluator',
  model: 'agent model',
  run: 'run within model',
  interaction: 'evaluator × model',
  residual: 'residual',
};

const GAPS_NOTE = 'Not every evaluator rated every session, and a lenient one that is missing lowers a mean.';

const APART_NOTE =
  'Each session had one evaluator, so a difference between agents may be one between their evaluators.';

function meanBars(panel: Panel): Bars[] {
  const [facet] = panel.facets;
  const bars = (what: string, labelAxis: string, estimates: Bars['bars']): Bars => ({
    kind: 'bars',
    title: panel.title(what),
    labelAxis,
    measure: 'mean rating',
    range: panel.range,
    bars: estimates,
  });
  const received = byModel(panel.subjects).map(([label, subjects]) => ({
    label,
    estimate: estimateOnScale(
      subjects.map((subject) => decided(panel.consensus(facet, subject))),
      panel.range,
    ),
  }));
  const hasGaps = panel.hasOverlap && panel.scores(facet).some((scores) => scores.includes(null));
  const areApart = panel.evaluators.length > 1 && !panel.hasOverlap;
  const given = panel.evaluators.map((label) => ({
    label,
    estimate: estimateOnScale(panel.column(facet, label), panel.range),
  }));
  return [
    {
      ...bars('ratings received', AGENT_AXIS, received),
      note: hasGaps ? GAPS_NOTE : areApart ? APART_NOTE : undefined,
    },
    ...(panel.hasOverlap ? [bars('ratings given', EVALUATOR_AXIS, given)] : []),
  ];
}

function everyCell(panel: Panel): Table {
  const rows = byModel(panel.subjects).flatMap(([agent, subjects]) =>
    panel.evaluators
      .filter((evaluator) => panel.column(panel.facets[0], evaluator, subjects).length > 0)
      .map((evaluator) => {
        const estimate = estimateOnScale(panel.column(panel.facets[0], evaluator, subjects), panel.range);
        const figures = [
          decimal(estimate.mean, 2),
          intervalOf(estimate, 2),
          sessionCount(estimate),
          valuesOf(estimate),
        ];
        return [agent, evaluator, agent === evaluator ? 'yes' : 'no', ...figures];
      }),
  );
  const columns = [AGENT_AXIS, EVALUATOR_AXIS, 'self-rating', 'mean', '95% CI', 'n', 'values'];
  return { kind: 'table', title: panel.title('every cell'), columns, labelColumns: 2, rows, isDetail: true };
}

function leniencyTable(panel: Panel, effects: readonly EvaluatorEffects[], basis: string): Table {
  const showsValues = effects.some((each) => valuesOf(each.leniency) !== '');
  return {
    kind: 'table',
    title: panel.title('leniency'),
    columns: [EVALUATOR_AXIS, 'leniency', '95% CI', 'n', ...(showsValues ? ['values'] : [])],
    rows: effects.map((each) => [
      each.evaluator,
      signed(each.leniency.mean),
      intervalOf(each.leniency, 2),
      count(each.leniency.n),
      ...(showsValues ? [valuesOf(each.leniency)] : []),
    ]),
    note: `The evaluator's mean minus the grand mean. ${basis}`,
  };
}

function selfBiasBlocks(panel: Panel, effects: readonly EvaluatorEffects[], models: number, basis: string): Block[] {
  const biases = effects.flatMap(({ evaluator, selfBias: bias }) => (bias ? { evaluator, ...bias } : []));
  const limited = biases.filter(({ limitedBy }) => limitedBy);
  const factor = sharedBiasFactor(biases.length, models, effects.length);
  const table: Table = {
    kind: 'table',
    title: panel.title('self-bias'),
    columns: [EVALUATOR_AXIS, 'self-bias', '95% CI', 'own sessions', ...(limited.length > 0 ? ['limited by'] : [])],
    rows: biases.map(({ evaluator, mean, ci, n, limitedBy }) => [
      evaluator,
      signed(mean),
      interval(ci, 2),
      count(n),
      ...(limited.length > 0 ? [limitedBy ?? ''] : []),
    ]),
    note: sentences(
      'How much higher it rates its own sessions than its leniency and their other ratings would predict.',
      models === 1 && 'With one model, that is undefined.',
      models * effects.length === 4 &&
        models === 2 &&
        'With two models and two evaluators, it cannot be told from any other evaluator × model interaction, so it has no interval.',
      models > 1 &&
        models * effects.length > 4 &&
        'The interval allows for the way in which every evaluator treats some models differently.',
      biases.length > 1 &&
        `A bias shared by ${biases.length === 2 ? 'both' : `all ${biases.length}`} of these models reads ${fixed(factor, 2)} times too large.`,
      basis,
    ),
  };
  const names = limited.map(({ evaluator, limitedBy }) => `${evaluator} (${limitedBy})`).join(', ');
  const caution = `Self-bias is not meaningful for ${names}: ratings that cannot pass the end of the scale can fake a bias or hide one, even if they are another evaluator's or another model's.`;
  return limited.length > 0 ? [table, warning(caution)] : [table];
}

function varianceTable(panel: Panel, components: readonly Component[], heapedAt: End | null, basis: string): Table {
  const shareOf = (...sources: Component['source'][]): string =>
    percent(sum(components.filter(({ source }) => sources.includes(source)).map(({ share }) => share ?? 0))).text;
  const lacks = (wanted: Component['source']): boolean =>
    components.some(({ source, variance }) => source === wanted && variance === null);
  return {
    kind: 'table',
    title: panel.title('sources of variance'),
    columns: ['source', 'variance', 'share', '95% CI'],
    rows: components.map(({ source, variance, share, ci, wasNegative }) => [
      `${SOURCE_NAMES[source]}${wasNegative ? ' (negative, shown as 0)' : ''}`,
      decimal(variance, 2),
      percent(share),
      percentInterval(ci, heapedAt ? '–' : undefined),
    ]),
    note: sentences(
      components.some(({ share }) => isPresent(share))
        ? `Who rated accounts for ${shareOf('evaluator')}, and whose history it was for ${shareOf('model', 'run')}.`
        : 'The ratings show no variation.',
      heapedAt
        ? `Two thirds of the ratings or more are at the ${heapedAt}, so the shares have no intervals.`
        : 'Intervals take the evaluators and the models for samples, so with few of them they are wide.',
      lacks('model') && 'One model cannot show how models differ.',
      lacks('run') && 'With one run per model, runs count under the model, and the interaction under the residual.',
      basis,
    ),
  };
}

export function findScale(panel: Panel): Analysed<ScaleJson> {
  const { raters, rows } = completeCases(panel.scores(panel.facets[0]));
  const byAgent = groupBy(rows, ({ subject }) => panel.subjects[subject]?.model);
  const agents = [...byAgent.keys()];
  const models: Runs[] = [...byAgent.values()].map((runs) => runs.map(({ ratings }) => ratings));
  const isComparable = raters.length > 1 && rows.length > 0;

  const evaluators = (isComparable ? raters : []).map((column, index): EvaluatorEffects => {
    const evaluator = panel.evaluators[column] ?? '';
    const own = agents.indexOf(evaluator);
    const bias = own < 0 ? null : { ...selfBias(models, own, index, panel.range), n: models[own]?.length ?? 0 };
    return { evaluator, leniency: leniency(models, index, panel.range), selfBias: bias };
  });
  const variance = varianceComponents(models, panel.range);

  const dropped = panel.subjects.length - rows.length;
  const basis = `From the ${plural(rows.length, 'session')} that every evaluator rated; ${dropped} dropped.`;
  const blocks: Block[] = [
    ...meanBars(panel),
    ...(isComparable && rows.length > 1
      ? [varianceTable(panel, variance, endThatSkews(models, panel.range), basis)]
      : []),
    leniencyTable(panel, evaluators, basis),
    ...selfBiasBlocks(panel, evaluators, models.length, basis),
    everyCell(panel),
  ];
  return { blocks, json: { evaluators, variance } };
}
