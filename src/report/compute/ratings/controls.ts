// Checks an evaluator's test–retest reliability, and whether the order of a rubric's levels changes its verdicts.

import type { Table } from '../../../document/blocks.js';
import { count, formatInterval, share, signed } from '../../../document/figures.js';
import type { Verdict } from '../../../session/verdicts.js';
import { computeAlpha } from '../../../stats/agreement.js';
import type { Coefficient } from '../../../stats/bootstrap.js';
import { type Estimate, estimateShift } from '../../../stats/estimate.js';
import { isPresent, varies } from '../../../stats/summary.js';
import { coefficientCells } from '../../render/agreement.js';
import { computeScore, type Facet, reduceRepeats } from '../measures/facets.js';
import { EVALUATOR_AXIS } from './cells.js';
import type { Panel } from './panel.js';

interface Control {
  evaluator: string;
  option: string | null;
  /** Sessions with both values to compare, and those that were asked twice and lack one. */
  n: number;
  missing: number;
}

interface Retest extends Control {
  identical: number;
  alpha: Coefficient;
}

interface Reversal extends Control {
  changed: number;
  /** On a scale, reversed minus usual. */
  shift: Estimate | null;
}

export interface ControlsJson {
  retest: Retest[];
  reversal: Reversal[];
}

function computeRetest(panel: Panel, facet: Facet, evaluator: string): Retest {
  const asked = panel.subjects.filter((subject) => panel.repeats(subject, evaluator).length > 1);
  const all = asked.map((subject) =>
    panel.repeats(subject, evaluator).flatMap((verdict) => computeScore(facet, verdict) ?? []),
  );
  const table = all.filter(({ length }) => length > 1);
  return {
    evaluator,
    option: facet.option,
    n: table.length,
    missing: asked.length - table.length,
    identical: table.filter((scores) => !varies(scores)).length,
    alpha: computeAlpha(
      all,
      panel.level,
      panel.listLevels(facet),
      asked.map(({ unit }) => unit),
    ),
  };
}

function computeReversal(panel: Panel, facet: Facet, evaluator: string): Reversal {
  const shifts = panel.subjects.flatMap((subject) => {
    const reversed = panel.repeats(subject, evaluator, true);
    if (reversed.length === 0) return [];
    // Only repeats that were answered both ways are compared, since a mean of three differs from one verdict by chance.
    const usual = panel.repeats(subject, evaluator);
    const paired = (own: readonly Verdict[], other: readonly Verdict[]): number | null =>
      reduceRepeats(
        facet,
        own.filter(({ repeat }) => other.some((each) => each.repeat === repeat && !each.missing)),
      );
    const [before, after] = [paired(usual, reversed), paired(reversed, usual)];
    return before === null || after === null ? null : after - before;
  });
  const values = shifts.filter(isPresent);
  return {
    evaluator,
    option: facet.option,
    n: values.length,
    missing: shifts.length - values.length,
    changed: values.filter((value) => varies([0, value])).length,
    shift: facet.classes ? null : estimateShift(shifts, panel.range),
  };
}

export function measureControls(panel: Panel): ControlsJson {
  const measure = <Found extends Control>(of: (panel: Panel, facet: Facet, evaluator: string) => Found): Found[] =>
    panel.evaluators
      .flatMap((evaluator) => panel.facets.map((facet) => of(panel, facet, evaluator)))
      .filter(({ n, missing }) => n + missing > 0);
  return { retest: measure(computeRetest), reversal: measure(computeReversal) };
}

export function tabulateControls(panel: Panel): Table[] {
  const json = measureControls(panel);
  const labels = panel.rubric.kind === 'multi' ? [EVALUATOR_AXIS, 'option'] : [EVALUATOR_AXIS];
  const labelsOf = ({ evaluator, option }: Control): string[] => (option === null ? [evaluator] : [evaluator, option]);
  const retest: Table = {
    kind: 'table',
    title: panel.title('test–retest reliability'),
    columns: [...labels, 'identical repeats', 'alpha', '95% CI', 'missing'],
    labelColumns: labels.length,
    rows: json.retest.map((each) => [
      ...labelsOf(each),
      share(each.identical, each.n),
      ...coefficientCells(each.alpha, 2),
      count(each.missing),
    ]),
  };
  const reversal: Table = {
    kind: 'table',
    title: panel.title('levels in reverse order'),
    columns: [...labels, 'changed', ...(panel.rubric.kind === 'scale' ? ['shift', '95% CI'] : []), 'missing'],
    labelColumns: labels.length,
    rows: json.reversal.map(({ shift, ...each }) => [
      ...labelsOf(each),
      share(each.changed, each.n),
      ...(shift ? [signed(shift.mean), formatInterval(shift, 2)] : []),
      count(each.missing),
    ]),
  };
  return [retest, reversal];
}
