import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { awaitTimeSlice } from '../../src/requests/turns.js';

test.each([
  ['short histories are encoded together', 0, 'ABC|||'],
  ['the event loop runs between long ones', 10, 'A|B|C|'],
])('%s', async (_, encodingMs, expected) => {
  // The simulated clock runs between the slices of earlier tests and those of later ones.
  let now = performance.now();
  await vi.waitUntil(() => performance.now() > now + 60);
  now += 20;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  let order = '';
  const encoded = [...'ABC'].map(async (name) => {
    await awaitTimeSlice(5);
    for (let step = 0; step < 20; step++) await Promise.resolve();
    now += encodingMs;
    order += name;
  });
  await encoded[0];
  for (let pass = 0; pass < 3; pass++) await setImmediate().then(() => (order += '|'));
  expect(order).toBe(expected);
});
