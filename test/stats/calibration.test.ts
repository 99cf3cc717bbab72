import { describe, expect, test } from 'vitest';
import { GROUPS } from './calibration/groups.js';
import { simulate } from './calibration/simulate.js';

describe.each(GROUPS)('$title, at $quick sessions', ({ sizes, quick, scenarios }) => {
  test.each(scenarios)('$data', (scenario) => {
    const trials = Math.ceil(scenario.trials / 3);
    for (const { figure, cells } of simulate(scenario, sizes, [quick], trials)) {
      expect(cells[0], figure).toMatchObject({ isRight: true });
      expect(cells[0].given, figure).toBeGreaterThan(trials / 5);
    }
  });
});
