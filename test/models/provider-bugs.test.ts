// Faults that other clients of these services are known to have had.
import { describe, expect, test } from 'vitest';
import { type Message, parseArguments } from '../../src/session/messages.js';
import {
  ALL_MODELS,
  blockStream,
  CLAUDE,
  chatStream,
  faultOf,
  GEMINI,
  GPT,
  HAIKU,
  OLLAMA,
  ONE_PER_WIRE,
  ROUTED,
  serve,
  stepOf,
  TOOLS,
  user,
} from './harness.js';

const LIST = { name: 'list', arguments: {} };
const result: Message = { role: 'tool', name: 'list', text: 'Nothing yet.', isError: false };
const calling = (...ids: string[]): Message => ({
  role: 'assistant',
  text: '',
  calls: ids.map((id) => ({ id, name: 'list', arguments: '{}' })),
});

describe('a required call', () => {
  test.each([
    CLAUDE,
    'anthropic/claude-sonnet-5-6',
    'anthropic/claude-fable-5-2',
    HAIKU,
    'openrouter/anthropic/claude-opus-5.5',
    OLLAMA,
  ])('is asked for in words of %s, which refuses or ignores a forced one', async (id) => {
    const { ask, requests } = await serve({ reasoning: 'Very well.', calls: [LIST] });
    const first = await ask(id, { toolChoice: 'required', tools: TOOLS.slice(1) });
    await ask(id, { tools: TOOLS.slice(1), messages: [user('Begin.'), ...stepOf(first)] });

    const asked = [user('Begin.'), user('Call the list tool now.')];
    expect(first.toolUse).toBe('requested');
    expect(requests[0]).toMatchObject({ toolChoice: 'auto', messages: asked });
    expect(requests[1]?.messages.slice(0, 2)).toEqual(asked);
  });

  test.each([GPT, 'anthropic/claude-haiku-5-5', 'anthropic/claude-opus-5', GEMINI, 'llamacpp/m', 'lmstudio/m'])(
    'is forced on %s',
    async (id) => {
      const { ask, requests } = await serve({ calls: [LIST] });
      expect(await ask(id, { toolChoice: 'required' })).toMatchObject({ toolUse: 'forced' });
      expect(requests).toMatchObject([{ toolChoice: 'required', messages: [user('Begin.')] }]);
    },
  );

  test('is not reported as forced when the server answers with plain text', async () => {
    const { ask } = await serve({ text: 'Hello.' });
    expect(await ask('lab/m', { toolChoice: 'required' })).toMatchObject({ toolUse: 'requested', calls: [] });
    expect(await ask('lab/m')).not.toHaveProperty('toolUse');
  });
});

test('OpenAI gets tools over Responses, since its Chat Completions refuses them', async () => {
  const { ask, requests, env } = await serve();
  await ask(GPT);
  expect(requests).toMatchObject([{ wire: 'responses', tools: ['write', 'list'] }]);
  const overChat = await faultOf(
    ask('lab/gpt-5.6-sol', { env: { LAB_BASE_URL: env.OPENAI_BASE_URL, LAB_API_KEY: env.OPENAI_API_KEY } }),
  );
  expect(overChat).toMatchObject({ kind: 'request', message: expect.stringContaining('Use /v1/responses') });
});

test("Claude's refusal after HTTP 200 is an outcome, with its category", async () => {
  const { ask } = await serve({ stop: 'refusal' });
  expect(await ask(CLAUDE)).toMatchObject({ stop: 'refusal', stopDetail: 'refusal: reasoning_extraction', text: '' });
});

test.each(ALL_MODELS)("%s takes another model's call ids", async (id) => {
  const { ask, requests } = await serve();
  await ask(id, {
    messages: [user('Begin.'), calling('a|b', 'x'.repeat(41), '', 'a|b'), result, result, result, result],
  });
  expect(requests[0]?.messages[1]?.calls?.map((call) => call.id)).toEqual([
    'call00001',
    'call00002',
    'call00003',
    'call00004',
  ]);
});

test('a reasoning item without encrypted content is not sent back, nor the ids that depend on it', async () => {
  const { ask, lastBody } = await serve({ reasoning: 'Hm.', text: 'Listing.', calls: [LIST] });
  const first = await ask('openai/unheard-of');
  await ask('openai/unheard-of', { messages: [user('Begin.'), ...stepOf(first)] });
  expect(lastBody().input.slice(1)).toMatchObject([
    { type: 'message' },
    { type: 'function_call' },
    { type: 'function_call_output' },
  ]);
  expect(JSON.stringify(lastBody().input)).not.toContain('"id"');
});

describe("Gemini's calls", () => {
  const signed = { extra_content: { google: { thought_signature: 'S' } } };
  const call = { id: 'c1', function: { name: 'list', arguments: '{}' } };

  test.each([
    ['with its signature', [{ ...call, ...signed }]],
    ['before its signature', [call, signed]],
    ['before its signature, which has an index', [call, { index: 0, ...signed }]],
    ['after its signature', [signed, call]],
  ])('come without an index and end in "stop": one %s', async (_, fragments) => {
    const { ask, lastBody } = await serve(chatStream(fragments.map((fragment) => ({ tool_calls: [fragment] }))), {});
    const first = await ask('lab/gemini');
    expect(first).toMatchObject({ stop: 'complete', calls: [{ id: 'c1', name: 'list', arguments: '{}' }] });
    await ask('lab/gemini', { messages: [user('Begin.'), ...stepOf(first)] });
    expect(lastBody().messages[2].tool_calls).toMatchObject([{ ...call, ...signed }]);
  });

  test.each([
    ['ids', { id: 'a' }, { id: 'b' }, 'write'],
    ['no ids', {}, {}, 'write'],
    ['one id', { id: 'a' }, { id: 'a' }, 'write'],
    ['one name', {}, {}, undefined],
  ])('do not fuse when they share an index and have %s', async (_, first, second, secondName) => {
    const { ask } = await serve(
      chatStream([
        { tool_calls: [{ index: 0, ...first, function: { name: 'write', arguments: '{"k":1}' } }] },
        { tool_calls: [{ index: 0, ...second, function: { name: secondName, arguments: '{"k":2}' } }] },
      ]),
    );
    expect((await ask(GEMINI)).calls).toMatchObject([
      { name: 'write', arguments: '{"k":1}' },
      { name: 'write', arguments: '{"k":2}' },
    ]);
  });
});

test('Gemini gets no field that it does not know, and the error inside its array is shown', async () => {
  const { ask, refusals } = await serve({}, { fault: { status: 400, message: 'Unknown name "store"' } });
  await ask({ id: GEMINI, temperature: 1, top_p: 1, max_tokens: 99, reasoning: 'low' });
  expect(refusals).toEqual([]);
  expect(await faultOf(ask(GEMINI))).toMatchObject({
    kind: 'request',
    message: expect.stringContaining('Unknown name "store"'),
  });
});

test("OpenRouter's reasoning goes back joined to the signature that came after it", async () => {
  const details = [{ text: 'a' }, { text: 'b' }, { signature: 'S' }, { text: 'c' }, { signature: 'T' }];
  const { ask } = await serve(
    chatStream(details.map((detail) => ({ reasoning_details: [{ type: 'reasoning.text', ...detail }] }))),
  );
  const { reasoning, native } = await ask(ROUTED);
  expect(reasoning).toBe('abc');
  expect(native?.content).toMatchObject({
    turn: {
      details: [
        { text: 'ab', signature: 'S' },
        { text: 'c', signature: 'T' },
      ],
    },
  });
});

test.each(ONE_PER_WIRE)('%s may call a tool with no arguments at all', async (id) => {
  const { ask, requests } = await serve({ calls: [{ name: 'list', arguments: '' }] });
  const first = await ask(id);
  await ask(id, { messages: [user('Begin.'), ...stepOf(first)] });
  expect(first.calls.map((call) => parseArguments(call.arguments))).toEqual([{}]);
  expect(requests[1]?.messages[1]?.calls).toMatchObject([{ arguments: '{}' }]);
});

test.each(ONE_PER_WIRE)('%s can resume from a round of calls that was interrupted', async (id) => {
  const { ask, requests } = await serve();
  await ask(id, { messages: [user('Begin.'), calling('a', 'b'), result, user('Go on.')] });
  expect(requests[0]?.messages.slice(2)).toEqual([
    { role: 'tool', text: 'Nothing yet.' },
    { role: 'tool', text: 'This call was interrupted and has no result.' },
    user('Go on.'),
  ]);
});

test('an overload after HTTP 200 is transient, and says what was used until then', async () => {
  const { ask } = await serve({ text: 'Half a thought', fault: 'error-after-200', usage: { input: 1000, output: 9 } });
  expect(await faultOf(ask(CLAUDE))).toMatchObject({
    kind: 'transient',
    message: 'anthropic failed: Overloaded.',
    details: { billed: { usage: { input: 1000, output: 1 }, cost: expect.closeTo(0.00402, 8) } },
  });
});

describe('a paused turn', () => {
  const search = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'q' } };
  const found = { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [] };
  const paused = blockStream([{ type: 'text', text: 'Looking. ' }, search], 'pause_turn', {
    input_tokens: 150_000,
    output_tokens: 10,
  });

  test('is continued, with each request priced in its own tier', async () => {
    const rest = blockStream([found, { type: 'text', text: 'Found.' }], 'end_turn', {
      input_tokens: 160_000,
      output_tokens: 20,
    });
    const { ask, requests, lastBody } = await serve(paused, rest, {});
    const id = 'anthropic/claude-sonnet-4-5';
    const completion = await ask(id);
    expect(completion).toMatchObject({
      text: 'Looking. Found.',
      stop: 'complete',
      hostedCalls: [{ name: 'web_search', arguments: '{"query":"q"}' }],
      usage: { input: 310_000, output: 30 },
      cost: expect.closeTo((310_000 * 3 + 30 * 15) / 1e6 + 0.01, 8),
    });
    expect(requests[1]?.body.messages.at(-1)).toMatchObject({ role: 'assistant', content: [{ type: 'text' }, search] });

    await ask(id, { messages: [user('Begin.'), ...stepOf(completion), user('Go on.')] });
    expect(lastBody().messages[1].content).toMatchObject([{ type: 'text' }, search, found, { type: 'text' }]);
  });

  test('is continued although the connection of its first part stays open', async () => {
    const { ask } = await serve({ raw: { ...paused.raw, by: 'stall' } }, { text: 'a b c d e f', tokensPerSecond: 10 });
    expect(await ask(CLAUDE)).toMatchObject({ text: 'Looking. a b c d e f', stop: 'complete' });
  });

  test('that never ends is cut off, and leaves a history that the service takes', async () => {
    const { ask, requests } = await serve(({ messages }) => (messages.at(-1)?.text === 'Go on.' ? {} : paused));
    const completion = await ask(CLAUDE);
    expect(completion).toMatchObject({ stop: 'cut-off', stopDetail: 'pause_turn', usage: { output: 100 } });
    await ask(CLAUDE, { messages: [user('Begin.'), ...stepOf(completion), user('Go on.')] });
    expect(requests).toHaveLength(11);
  });

  test('whose continuation fails is still billed', async () => {
    const { ask } = await serve(paused, { fault: { status: 529 } });
    expect((await faultOf(ask(CLAUDE))).details.billed?.usage).toEqual({ input: 150_000, output: 10 });
  });
});

test("Ollama's 500 for a history trimmed of all user turns is a full context, not worth a retry", async () => {
  const { ask } = await serve({ fault: { status: 500, message: 'no user query found in messages' } });
  expect(await faultOf(ask(OLLAMA))).toMatchObject({
    kind: 'context',
    message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
  });
});
