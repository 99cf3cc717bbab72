import { describe, expect, test } from 'vitest';
import { GROUPS } from './calibration/groups.js';
import { isRight, simulate, together } from './calibration/simulate.js';

const FEWEST_TRIALS = 80;

const results = new Map();

function resultsOf(scenario, { sizes, quick }) {
  const trials = Math.max(FEWEST_TRIALS, Math.ceil(scenario.trials / 3));
  if (!results.has(scenario)) results.set(scenario, simulate(scenario, sizes, [quick], trials));
  return results.get(scenario).map(({ figure, counts, cells }) => ({ figure, counts, trials, ...cells[0] }));
}

describe.each(GROUPS)('$title, at $quick sessions', (group) => {
  test.each(group.scenarios)('$data', (scenario) => {
    for (const cell of resultsOf(scenario, group)) {
      expect(cell.isRight, JSON.stringify(cell)).toBe(true);
      expect(cell.given, cell.figure).toBeGreaterThan(cell.trials / 5);
    }
  });
});

test('each figure is right over all its scenarios together', () => {
  const cells = GROUPS.flatMap((group) => group.scenarios.flatMap((scenario) => resultsOf(scenario, group)));
  const nameOf = ({ figure, counts }) => `${figure}: ${counts}`;
  for (const name of new Set(cells.map(nameOf))) {
    const own = cells.filter((cell) => nameOf(cell) === name);
    if (own.length > 1) expect(together(own).isRight, `${name} ${JSON.stringify(together(own))}`).toBe(true);
  }
});

test('few studies excuse neither 84% coverage nor 11% false findings, and together not 87% or 8%', () => {
  const [coverage, findings] = [
    { given: 20, least: 0.9, most: 1 },
    { given: 20, least: 0, most: 0.05 },
  ];
  expect([isRight({ ...coverage, rate: 0.84 }), isRight({ ...findings, rate: 0.11 })]).toEqual([false, false]);
  for (const cell of [
    { ...coverage, rate: 0.87 },
    { ...findings, rate: 0.08 },
  ]) {
    expect([isRight(cell), together([cell, cell]).isRight]).toEqual([true, false]);
  }
});
