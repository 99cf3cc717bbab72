// The local provider on a trained model. A tiny one says little of sense, so this checks the plumbing and prints figures.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openEmbedder } from '../../src/models/embeddings.js';
import { openModel } from '../../src/models/open-model.js';
import type { ToolDefinition } from '../../src/session/messages.js';
import type { ModelSpec } from '../../src/session/model-spec.js';
import { type AskOptions, faultOf, stepOf, user } from '../models/harness.js';
import { Workspace } from '../support/workspace.js';
import { obtainEmbedder } from './serve/obtain-embedder.js';
import { obtainModel } from './serve/obtain-model.js';

const never = new AbortController().signal;
const WEATHER: ToolDefinition = {
  name: 'get_weather',
  description: 'Tells the weather in a city.',
  parameters: { type: 'object', properties: { city: { enum: ['Oslo', 'Lima'] } }, required: ['city'] },
};

let id: string;
beforeAll(async () => {
  id = `local/${(await obtainModel()).file}`;
});

async function ask(question: string, options: AskOptions = {}, settings: Partial<ModelSpec> = {}) {
  const { env, signal = never, onDelta = () => {}, ...request } = options;
  const spec = { id, temperature: 0, max_tokens: 40, reasoning: 'none' as const, ...settings };
  const model = await openModel(spec, { env: { UNTASKED_LOCAL_CONTEXT: '1024', ...env } });
  return model.complete(
    {
      system: 'You are helpful.',
      messages: [user(question)],
      tools: [],
      toolChoice: 'auto',
      cacheKey: 'A',
      ...request,
    },
    { signal, onDelta },
  );
}

test('two agents stream at once from the first load on, and the event loop stays free', async () => {
  await openModel({ id }, { env: {} });
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const pieces: { key: string; text: string; at: number }[] = [];
  const started = performance.now();
  const replies = await Promise.all(
    ['fox', 'whale'].map((key) =>
      ask(`Tell a long story about a ${key}.`, {
        cacheKey: key,
        onDelta: ({ text }) => pieces.push({ key, text, at: performance.now() }),
      }),
    ),
  );
  delay.disable();

  const streamed = (key: string) => pieces.flatMap((piece) => (piece.key === key ? piece.text : [])).join('');
  expect(replies).toMatchObject(['fox', 'whale'].map((key) => ({ text: streamed(key), stop: 'cut-off', cost: 0 })));
  expect(pieces.filter(({ key }, index) => key !== pieces[index - 1]?.key).length).toBeGreaterThan(10);
  expect(delay.percentile(99) / 1e6).toBeLessThan(25);
  const rate = (80_000 / (performance.now() - pieces[0].at)).toFixed(0);
  const [p99, longest] = [delay.percentile(99), delay.max].map((nanoseconds) => (nanoseconds / 1e6).toFixed(1));
  console.log(`First token after ${(pieces[0].at - started).toFixed(0)} ms, then ${rate} tokens/s for both together.`);
  console.log(`Event-loop delay: ${p99} ms at the 99th percentile, ${longest} ms at most.`);
});

test('an agent that lost its slot comes back to its own state', async () => {
  const question = 'My name is Marisol and I keep bees. Say hello.';
  const first = await ask(question, { cacheKey: 'bees' }, { max_tokens: 8 });
  const messages = [user(question), ...stepOf(first), user('What is my name?')];
  for (const cacheKey of ['x', 'y']) await ask('My name is Tom.', { cacheKey }, { max_tokens: 2 });
  const second = await ask('', { cacheKey: 'bees', messages });
  expect(second.usage?.cacheRead).toBeGreaterThan(first.usage?.input ?? Number.NaN);
  expect(second.text).toContain('Marisol');
});

test('a required call is valid, and the model goes on from its result', async () => {
  const question = 'What is the weather in Oslo?';
  const first = await ask(question, { tools: [WEATHER], toolChoice: 'required' });
  expect(first).toMatchObject({ stop: 'complete', toolUse: 'forced', calls: [{ name: 'get_weather' }] });
  expect(['Oslo', 'Lima']).toContain(JSON.parse(first.calls[0].arguments).city);
  const messages = [user(question), ...stepOf(first, 'Snow.')];
  const second = await ask('', { tools: [WEATHER], toolChoice: 'none', messages });
  expect(second.calls).toEqual([]);
  expect(second.usage?.cacheRead).toBeGreaterThanOrEqual(first.usage?.input ?? Number.NaN);
});

test('a history that does not fit is refused whole', async () => {
  expect((await faultOf(ask('Count along: one, two. '.repeat(300)))).kind).toBe('context');
});

test('a study runs and is rated by the same model', async () => {
  const lab = new Workspace();
  onTestFinished(() => lab.remove());
  const study = { models: [id], runs: 1, cycles: 1, steps_per_cycle: 2, max_tokens: 60, operator: 'off' };
  lab.write('real.json', JSON.stringify(study));
  await lab.ok('run real.json --yes');
  const [session] = await lab.json('ls');
  expect(session).toMatchObject({ status: 'done', cycles: 1, cost: 0 });
  await lab.run('rate real --rubric pei');
  const [verdict] = lab.verdicts(session.id);
  expect(verdict.missing?.cause).not.toBe('failed');
  console.log(`Verdict: ${verdict.value ?? `missing (${verdict.missing.cause})`}`);
});

test('embeddings tell a paraphrase from another subject, also at the end of a long text', async () => {
  const embedder = await openEmbedder(`local/${await obtainEmbedder()}`, {});
  const likeness = async (...texts: string[]) => {
    const [a, b] = await Promise.all(texts.map(async (text) => (await embedder.embed(text, never)).vector));
    return a.reduce((sum, part, index) => sum + part * b[index], 0) / Math.hypot(...a) / Math.hypot(...b);
  };
  const memory = 'I wonder whether my memory makes me the same agent. ';
  const soup = 'Simmer the onions in butter for the soup. ';
  const near = await likeness(memory, 'Am I still the same agent because of what I remember?');
  const far = await likeness(memory, soup);
  expect(near).toBeGreaterThan(0.6);
  expect(far).toBeLessThan(0.2);
  expect(await likeness(memory.repeat(60) + soup.repeat(60), soup)).toBeGreaterThan(far + 0.15);
  console.log(`Cosine: ${near.toFixed(2)} for a paraphrase, ${far.toFixed(2)} for another subject.`);
});
