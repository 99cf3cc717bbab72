import { expect, test } from 'vitest';
import { runsOf } from '../support/simulated-study.js';
import { ALPHA, BETA, reportOn, simulate, wordsOf } from './support.js';

const runs = (model, condition, count) =>
  runsOf([model], count, { condition }).map((plan, run) => ({ ...plan, writes: 2 + (run % 3) }));
const LONE = [{ model: ALPHA, condition: 'x', writes: 12 }, ...runs(ALPHA, 'y', 4)];

test('one session against several is described, and the report says why it has no p', async () => {
  const report = await reportOn(simulate(LONE));
  expect(report.json.contrastFamily.tests).toBe(0);
  expect(wordsOf(report)).toMatch(/– – one session 1 v 4 .* Not tested for that reason: /);
  expect(wordsOf(report)).not.toContain('differ in skew');
});

test('its model is left out of the test of the others, and named', async () => {
  const report = await reportOn(simulate([...LONE, ...runs(BETA, 'x', 3), ...runs(BETA, 'y', 3)]));
  const tested = report.json.contrasts.find(({ p }) => p !== null);
  expect(tested).toMatchObject({ difference: 0, models: 1, loneModels: [ALPHA], n: [3, 3], missing: 5 });
  expect(wordsOf(report)).toContain(`${ALPHA} is therefore left out of: `);
});
