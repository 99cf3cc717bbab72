import { describe, expect, test } from 'vitest';
import { Attempt } from '../../src/models/attempt.js';
import { listHostedTools } from '../../src/models/hosted-tools.js';
import type { Delta } from '../../src/models/model.js';
import { splitModelId } from '../../src/models/model-id.js';
import { buildPrompt } from '../../src/models/prompt.js';
import { findProvider } from '../../src/models/providers.js';
import { ask as askChat } from '../../src/models/wires/chat/ask.js';
import { ask as askMessages } from '../../src/models/wires/messages/ask.js';
import { ask as askResponses } from '../../src/models/wires/responses/ask.js';
import type { Completion, Message, ToolDefinition } from '../../src/session/messages.js';
import type { HostedUse, StandInReply } from '../support/stand-in/index.js';
import {
  ALL_MODELS,
  CLAUDE,
  chatStream,
  eventStream,
  faultOf,
  GEMINI,
  GPT,
  HAIKU,
  ONE_PER_WIRE,
  ROUTED,
  serve,
  stepOf,
  TOOLS,
  user,
} from './harness.js';

const hostedTool = (name: string): ToolDefinition => ({ name, description: 'Ours.', parameters: {}, hosted: true });
const tools = TOOLS.flatMap((tool, position) => [hostedTool(position ? 'web_search' : 'image_generation'), tool]);

const TIDES = { url: 'https://example.org/tides', title: 'Tides' };
const MOON = { url: 'https://example.org/moon', title: 'Moon' };
const SEARCH: HostedUse = { name: 'web_search', query: 'tides', sources: [TIDES, MOON, TIDES] };
const FOUND = { name: 'web_search', sources: [TIDES, MOON] };
const PICTURE = { mediaType: 'image/webp', base64: 'UklGRhoAAABXRUJQ' };
const DRAW: HostedUse = { name: 'image_generation', query: 'a heron', picture: PICTURE };
const WRITE = { name: 'write', arguments: { key: 'a' } };

/** A history in which each step's text also tells of its hosted calls, for the sake of other models. */
const historyOf = (...steps: Completion[]): Message[] => [
  user('Begin.'),
  ...steps.flatMap((step) => stepOf({ ...step, text: `${step.hostedCalls ? 'FLATTENED ' : ''}${step.text}` })),
];

const response = (output: object[], more = {}) =>
  eventStream({
    type: 'response.completed',
    response: { output, usage: { input_tokens: 9, output_tokens: 9 }, ...more },
  });

test.each([
  [GPT, ['web_search', 'image_generation']],
  ['openai/gpt-4.1-nano', ['image_generation']],
  ['openai/gpt-5.3-codex', ['web_search']],
  ['openai/o3-mini', []],
  ['openai/gpt-3.5-turbo', []],
  ['openai/gpt-4o-search-preview', []],
  [CLAUDE, ['web_search']],
  ['anthropic/claude-3-haiku-20240307', []],
  [ROUTED, ['web_search']],
  ['openrouter/perplexity/sonar', []],
  [GEMINI, []],
  ['lab/gpt-5.6-sol', []],
])('%s can have %j', (id, expected) => {
  expect(listHostedTools(id)).toEqual(expected);
});

test.each([...ALL_MODELS, 'openai/gpt-4.1'])(
  '%s is offered the hosted tools that it can have, each in its place',
  async (id) => {
    const { ask, requests, lastBody } = await serve();
    await ask(id, { tools });
    const hosted: string[] = listHostedTools(id);
    expect(requests[0]?.tools).toEqual(
      ['image_generation', 'write', 'web_search', 'list'].filter(
        (name) => !name.includes('_') || hosted.includes(name),
      ),
    );
    expect(requests[0]?.hostedTools.toSorted()).toEqual(hosted.toSorted());
    expect(JSON.stringify(lastBody())).not.toContain('Ours.');
  },
);

test('OpenAI gets no hosted tool at minimal reasoning', async () => {
  const { ask, requests } = await serve();
  await ask({ id: 'openai/gpt-5', reasoning: 'minimal' }, { tools });
  expect(requests[0]?.tools).toEqual(['write', 'list']);
});

test('the stand-in plays no hosted call that the request does not allow', async () => {
  const { ask } = await serve({ hosted: [SEARCH] });
  expect((await faultOf(ask(GPT))).message).toContain('does not allow');
});

describe.each([...ONE_PER_WIRE, HAIKU])('a search by %s', (id) => {
  const reply = { reasoning: 'Hm.', hosted: [SEARCH], text: 'High at noon.', calls: [WRITE] };

  test('is shown and recorded, and goes back without the flattened text', async () => {
    const { ask, lastBody } = await serve(reply, {});
    const deltas: Delta[] = [];
    const first = await ask(id, { tools, onDelta: (delta) => deltas.push(delta) });
    expect(first).toMatchObject({ text: 'High at noon.', hostedCalls: [FOUND], calls: [{ name: 'write' }] });
    expect(deltas.filter(({ kind }) => kind === 'call-name').map(({ text }) => text)).toEqual(['web_search', 'write']);

    await ask(id, { tools, messages: historyOf(first) });
    const sent = JSON.stringify(lastBody());
    expect(sent).toContain('High at noon.');
    expect(sent).toContain('Hm.');
    expect(sent).not.toContain('FLATTENED');
  });

  test('can be handed to any model, with or without tools', async () => {
    const { ask, requests } = await serve(reply, {});
    const messages = [...historyOf(await ask(id, { tools })), user('Rate this.')];
    for (const reader of [...ONE_PER_WIRE, GEMINI]) {
      for (const offered of [tools, []]) {
        await ask(reader, { tools: offered, messages });
        expect(requests.at(-1)?.messages[1]?.text).toBe(`${reader === id ? '' : 'FLATTENED '}High at noon.`);
      }
    }
  });
});

test.each([
  [GPT, SEARCH, 'failed'],
  [GPT, DRAW, 'failed'],
  [CLAUDE, SEARCH, 'unavailable'],
])('a failed call by %s is recorded, and the history goes on (%#)', async (id, use, error) => {
  const { ask } = await serve({ reasoning: 'Hm.', hosted: [{ ...use, fails: true }] }, { text: 'Fine.' });
  const first = await ask(id, { tools });
  expect(first.hostedCalls).toEqual([{ name: use.name, arguments: expect.stringContaining(use.query ?? ''), error }]);
  expect((await ask(id, { tools, messages: [...historyOf(first), user('Go on.')] })).text).toBe('Fine.');
});

describe('OpenAI', () => {
  test('has a picture stored once, and is reminded of it in words', async () => {
    const { ask, requests } = await serve({ reasoning: 'Hm.', hosted: [DRAW], calls: [WRITE] }, {});
    const first = await ask(GPT, { tools });
    expect(first.hostedCalls).toEqual([
      { name: 'image_generation', arguments: '{"revised_prompt":"a heron"}', picture: PICTURE },
    ]);
    expect(JSON.stringify(first.native)).not.toContain(PICTURE.base64);

    await ask(GPT, { tools, messages: historyOf(first) });
    expect(requests[1]?.messages[1]).toMatchObject({
      text: '[image_generation {"revised_prompt":"a heron"}: completed]',
      calls: [{ name: 'write' }],
    });
  });

  test('has each citation credited to the search that found its page, or else to the last', async () => {
    const search = (action: object) => ({ type: 'web_search_call', status: 'completed', action });
    const annotations = [{ ...TIDES, url: `${TIDES.url}?utm_source=openai` }, MOON, { type: 'file_citation' }];
    const { ask } = await serve(
      response([
        search({ type: 'search', sources: [{ url: TIDES.url }, { type: 'api', name: 'weather' }] }),
        search({ type: 'open_page', url: 'https://example.org/sea' }),
        { type: 'message', content: [{ text: 'So.', annotations }] },
      ]),
    );
    const { hostedCalls } = await ask(GPT, { tools });
    expect(hostedCalls?.map((call) => call.sources)).toEqual([
      [TIDES],
      [{ url: 'https://example.org/sea', title: '' }, MOON],
    ]);
  });
});

describe.each([CLAUDE, HAIKU])('a search by %s that waits', (id) => {
  const waits = { reasoning: 'Hm.', hosted: [{ ...SEARCH, waits: true }] };

  test('in a paused turn is continued with the same tools', async () => {
    const { ask, requests } = await serve(waits, { text: 'Found.' });
    const first = await ask(id, { tools });
    expect(first).toMatchObject({ stop: 'complete', text: 'Found.', hostedCalls: [FOUND] });
    expect(requests[1]?.hostedTools).toEqual(['web_search']);
    expect((await ask(id, { tools, messages: [...historyOf(first), user('Go on.')] })).stop).toBe('complete');
  });

  test('for a client call is recorded once, in the step that has its result', async () => {
    const { ask, lastBody } = await serve({ ...waits, calls: [WRITE] }, { reasoning: 'So.', text: 'Found.' });
    const first = await ask(id, { tools });
    const second = await ask(id, { tools, messages: historyOf(first) });
    expect(first.hostedCalls).toBeUndefined();
    expect(second.hostedCalls).toEqual([{ ...FOUND, arguments: '{"query":"tides"}' }]);

    const earlier = lastBody().messages;
    await ask(id, { tools, messages: [...historyOf(first, second), user('Go on.')] });
    expect(lastBody().messages.slice(0, earlier.length)).toEqual(earlier);
    expect(lastBody().messages[3].content).toMatchObject([
      { type: 'web_search_tool_result' },
      { type: 'thinking' },
      {},
    ]);

    await ask(id, { tools, messages: [...historyOf(second), user('The first step was summarised.')] });
    expect(JSON.stringify(lastBody().messages)).not.toContain('web_search_tool_result');
  });

  test('is left out when a user speaks first, or the tool is gone', async () => {
    const { ask, lastBody } = await serve({ ...waits, calls: [WRITE] }, {});
    const messages = historyOf(await ask(id, { tools }));
    for (const request of [{ tools, messages: [...messages, user('Stop.')] }, { messages }]) {
      expect((await ask(id, request)).hostedCalls).toBeUndefined();
      expect(JSON.stringify(lastBody().messages)).not.toContain('server_tool_use');
    }
  });
});

describe('OpenRouter', () => {
  const cites = { content: 'So.', annotations: [{ type: 'url_citation', url_citation: TIDES }] };
  const counted = (web_search_requests: number) => ({ server_tool_use: { web_search_requests } });

  test.each([
    ['nothing', { content: 'I searched the web.' }, undefined, undefined],
    ['a citation', cites, undefined, [[TIDES]]],
    ['a count', { content: 'So.' }, counted(2), [[], []]],
    ['a citation, but a count of none', cites, counted(0), undefined],
  ])('shows %s', async (_, delta, usage, sources) => {
    const { ask } = await serve(chatStream([delta], 'stop', usage));
    expect((await ask(ROUTED, { tools })).hostedCalls?.map((call) => call.sources)).toEqual(sources);
  });

  test('is not taken to have shortened the history when search results leave its count', async () => {
    const replies = [2000, 9000, 2100].map((input) => ({
      hosted: input === 9000 ? [SEARCH] : [],
      calls: [WRITE],
      usage: { input, output: 5 },
    }));
    const { ask } = await serve(...replies);
    const steps: Completion[] = [];
    for (const _ of replies)
      steps.push(await ask(ROUTED, { tools, system: 'lengthy '.repeat(1500), messages: historyOf(...steps) }));
    expect(steps.map((step) => step.usage?.input)).toEqual([2000, 9000, 2100]);
  });
});

test.each<[string, string, StandInReply, number | null]>([
  ['no hosted call', GPT, { text: 'Fine.' }, 0],
  ['two searches', GPT, { hosted: [SEARCH, SEARCH] }, 0.02],
  ['a search that OpenAI does not count', GPT, response([{ type: 'web_search_call', status: 'completed' }]), 0.01],
  ['a picture', GPT, { hosted: [DRAW] }, (100 * 5 + 1000 * 30) / 1e6],
  ['a picture without its tokens', GPT, response([{ type: 'image_generation_call', result: 'AAAA' }]), null],
  ['a picture by an unknown model', GPT, response([], { tool_usage: { image_gen: { output_tokens: 9 } } }), null],
  ['a search and a failed one', CLAUDE, { hosted: [SEARCH, { ...SEARCH, fails: true }] }, 0.01],
  ['a search that only the bill can price', ROUTED, { hosted: [SEARCH] }, null],
])('the fee for %s', async (_, id, reply, fees) => {
  const provider = findProvider(id, (await serve(reply)).env);
  const attempt = new Attempt(provider, { signal: new AbortController().signal, onDelta() {} });
  const prompt = buildPrompt(
    { system: '', messages: historyOf(), tools, toolChoice: 'auto', cacheKey: '' },
    { id },
    provider,
  );
  const ask = { [GPT]: askResponses, [CLAUDE]: askMessages }[id] ?? askChat;
  await attempt.run(() =>
    ask(prompt, { provider, spec: { id }, model: splitModelId(id).model, rules: new Set() }, attempt),
  );
  expect(attempt.meter.charges.map((charge) => charge.fees)).toEqual([fees]);
});
