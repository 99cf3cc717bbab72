// Measures and tabulates how well evaluators, or human raters, agree.

import type { Table } from '../../../document/blocks.js';
import { count } from '../../../document/figures.js';
import { type Agreement, computeAgreement } from '../../../stats/agreement.js';
import { remembered } from '../../../text/remembering.js';
import { coefficientCells } from '../../render/agreement.js';
import type { Facet } from '../measures/facets.js';
import type { Panel } from './panel.js';

const known = new WeakMap<Facet, Agreement>();

/** A panel's facets are its own, so each stands for one table of scores. */
export function measureAgreement(panel: Panel, facet: Facet): Agreement {
  return remembered(known, facet, () =>
    computeAgreement(
      panel.scores(facet),
      panel.level,
      panel.listLevels(facet),
      panel.subjects.map(({ unit }) => unit),
    ),
  );
}

/** All of `rows` are on one rubric. The JSON has the other forms of the ICC. */
export function tabulateAgreement(title: string, rows: readonly [about: string, Agreement][]): Table {
  const isScale = rows.some(([, { level }]) => level !== 'nominal');
  const pick = ({ icc, fleissKappa }: Agreement): Agreement['fleissKappa'][] =>
    isScale
      ? icc.flatMap(({ form, coefficient }) => (form === '2,1' || form === '3,1' ? coefficient : []))
      : [fleissKappa];
  const names = ['alpha', ...(isScale ? ['ICC(2,1)', 'ICC(3,1)'] : ["Fleiss' kappa"])];
  return {
    kind: 'table',
    title,
    columns: ['ratings of', ...names.flatMap((name, index) => [name, index === 0 ? '95% CI' : `${name} CI`]), 'n'],
    rows: rows
      .filter(([, { krippendorffAlpha }]) => krippendorffAlpha.n > 0)
      .map(([about, agreement]) => [
        about,
        ...[agreement.krippendorffAlpha, ...pick(agreement)].flatMap((each) => coefficientCells(each, 2)),
        count(agreement.krippendorffAlpha.n),
      ]),
  };
}

/** A row for each panel, and for each option of it that some evaluator chose. */
export function tabulatePanels(title: string, panels: readonly Panel[]): Table {
  const rows = panels
    .filter(({ hasOverlap }) => hasOverlap)
    .flatMap((panel) =>
      panel.facets
        .filter((facet) => !panel.isUnseen(facet))
        .map((facet): [string, Agreement] => [
          facet.option ? `${facet.option}, ${panel.span}` : panel.span,
          measureAgreement(panel, facet),
        ]),
    );
  return tabulateAgreement(title, rows);
}
