import { expect, onTestFinished, test, vi } from 'vitest';
import { ModelError } from '../../src/models/model.js';
import { Throttle } from '../../src/requests/turns.js';
import { diarist, labWith } from '../support/agents.js';

const limited = { fault: { status: 429, retryAfter: 0.01 } };

test('a rate limit slows the whole queue, and fails no session while others succeed', async () => {
  let [opensAt, refused] = [0, 0];
  const { lab } = await labWith((request) => {
    if (Date.now() < opensAt) return ++refused && limited;
    opensAt = Date.now() + 15;
    return diarist(request);
  });
  lab.write('s.yaml', 'models: vllm/m\nruns: 18\ncycles: 2\nretries: 3');
  await lab.ok('run s.yaml');
  expect(refused).toBeGreaterThan(0);
});

test('a limit that lets nothing through fails the sessions after their retries', async () => {
  const { lab } = await labWith(() => limited);
  lab.write('s.yaml', 'models: vllm/m\nruns: 6\ncycles: 1\nretries: 2');
  await lab.run('run s.yaml');
  expect((await lab.json('ls')).map(({ status }) => status)).toEqual(Array(6).fill('failed'));
});

// Nothing gives up while another request is in flight, so the count depends on how long a refusal takes.
test('requests share their retries', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fault = new ModelError('transient', 'Slow down.', { isRateLimit: true, retryAfterMs: 10 });
  let attempts = 0;
  const attempt = (onSent) => {
    attempts++;
    onSent();
    return new Promise((_, refuse) => setTimeout(refuse, 5, fault));
  };
  const throttle = new Throttle();
  const pacing = { retries: 2, halt: new AbortController().signal, onWait: () => {} };
  const outcomes = Promise.allSettled(Array.from({ length: 6 }, () => throttle.send(attempt, pacing)));
  await vi.runAllTimersAsync();
  expect(await outcomes).toEqual(Array(6).fill({ status: 'rejected', reason: fault }));
  // Each is sent twice, and only the first a third time. With retries of their own, all would be.
  expect(attempts).toBe(6 * 2 + 1);
});

const violations = [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }];
const daily = [{ error: { code: 429, message: 'Quota exceeded.', details: [{ violations }, { retryDelay: '1s' }] } }];

test.each([
  ["today's quota", { raw: { status: 429, body: JSON.stringify(daily) } }],
  ['wait 600 minutes', { fault: { status: 429, retryAfter: 36_000 } }],
])('%s pauses a session at its first request', async (reason, reply) => {
  const { lab, service } = await labWith(() => reply);
  await lab.run('run -m gemini/gemini-3.5-flash --name s --runs 3');
  expect(await lab.json('ls')).toMatchObject(
    Array(3).fill({ status: 'paused', reason: expect.stringContaining(reason) }),
  );
  expect(service.requests).toHaveLength(3);
});
