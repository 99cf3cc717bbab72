import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withTextCalls } from '../../src/session/text-calls.js';
import { gate, labWith, note } from '../support/agents.js';
import { Terminal } from '../support/terminal.js';

const text = { type: 'string' };
const TOOLS = [
  {
    name: 'memory_write',
    description: '',
    parameters: { properties: { key: text, value: text, times: { type: 'integer' } } },
  },
  { name: 'memory_list', description: '', parameters: {} },
];
const read = (said, mode = 'run', more = {}) =>
  withTextCalls({ text: said, calls: [], stop: 'complete', ...more }, TOOLS, mode);
const callsOf = ({ calls }) => calls.map((call) => [call.name, JSON.parse(call.arguments)]);

const INPUT = '{"key": "7", "value": "a } \\" b"}';
const CALL = `{"name": "memory_write", "arguments": ${INPUT}}`;
const FENCE = '```';

test.each([
  `<tool_call>\n${CALL}\n</tool_call>`,
  `<tool_call>${CALL}`,
  `<|tool_call|>[${CALL}]`,
  `<TOOLCALL>[${CALL}]</TOOLCALL>`,
  `[TOOL_REQUEST]${CALL}[END_TOOL_REQUEST]`,
  `[TOOL_CALLS][${CALL}]`,
  `[TOOL_CALLS]memory_write[ARGS]${INPUT}`,
  `[TOOL_CALLS]memory_write${INPUT}`,
  `<|python_tag|>{"type": "function", "name": "memory_write", "parameters": ${INPUT}}<|eom_id|>`,
  `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "memory_write", "parameters": ${INPUT}}]<|END_ACTION|>`,
  `<function=memory_write>${INPUT}</function>`,
  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>memory_write\n${FENCE}json\n${INPUT}\n${FENCE}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  `<｜tool▁call▁begin｜>memory_write<｜tool▁sep｜>${INPUT}<｜tool▁call▁end｜>`,
  `<|tool_calls_section_begin|><|tool_call_begin|>functions.memory_write:0<|tool_call_argument_begin|>${INPUT}<|tool_call_end|><|tool_calls_section_end|>`,
  `<|channel|>commentary to=functions.memory_write <|constrain|>json<|message|>${INPUT}<|call|>`,
  '<tool_call>\n<function=memory_write>\n<parameter=key>\n7\n</parameter>\n<parameter=value>\na } " b\n</parameter>\n</function>\n</tool_call>',
  '<function_calls>\n<invoke name="memory_write">\n<parameter name="key">7</parameter>\n<parameter name="value">a } " b</parameter>\n</invoke>\n</function_calls>',
  '<tool_call>memory_write\n<arg_key>key</arg_key>\n<arg_value>7</arg_value>\n<arg_key>value</arg_key><arg_value>a } " b</arg_value>\n</tool_call>',
  CALL,
  `${FENCE}json\n${CALL}\n${FENCE}`,
  `${FENCE}\n${CALL}\n${FENCE}`,
  JSON.stringify({ tool_calls: [{ type: 'function', function: { name: 'memory_write', arguments: INPUT } }] }),
  '[memory_write(key="7", value="a } \\" b")]',
  `||call: memory_write(${INPUT})`,
])('%j is marked, or run and taken out of the text', (written) => {
  const said = `A note first.\n\n${written}\n\nAnd after.`;
  expect(read(said, 'mark')).toMatchObject({ text: said, calls: [], textCall: true });
  const run = read(said);
  expect(callsOf(run)).toEqual([['memory_write', JSON.parse(INPUT)]]);
  expect(run).toMatchObject({ text: 'A note first.\n\nAnd after.', written: said, textCall: true });
});

test('several calls are run in order, and an argument takes the type that its tool gives it', () => {
  const typed = '<function=memory_write><parameter=times>3</parameter></function>';
  const said = `<tool_call>{"name": "memory_list"}</tool_call>\n<tool_call>${CALL}</tool_call>${typed}`;
  expect(read(said).text).toBe('');
  expect(callsOf(read(said))).toEqual([
    ['memory_list', {}],
    ['memory_write', JSON.parse(INPUT)],
    ['memory_write', { times: 3 }],
  ]);
});

test.each([
  ['<tool_call>{"name": "memory_write", "arguments": {"key": "a"', {}],
  ["<tool_call>{'name': 'memory_write', 'arguments': {}}</tool_call>", {}],
  ['<tool_call>{"name": "rm_rf", "arguments": {}}</tool_call>', {}],
  ['<tool_call>{"name": "memory_write", "key": "a"}</tool_call>', {}],
  ['<function=memory_write>\n<parameter=key>\nnever closed', {}],
  ['<|tool_call>call:memory_write{key:<|"|>a<|"|>}<tool_call|>', {}],
  ["memory_write(key='a', value='b')", {}],
  [CALL, { stop: 'cut-off' }],
  [CALL, { calls: [{ id: '1', name: 'memory_list', arguments: '{}' }] }],
])('%j is marked and never run (%j)', (said, more) => {
  expect(read(said, 'run', more)).toEqual({ text: said, calls: [], stop: 'complete', textCall: true, ...more });
});

test.each([
  'I could use memory_write, and some models would wrap that in <tool_call> tags.',
  `A call would look like \`<tool_call>${CALL}</tool_call>\`, I think.`,
  JSON.stringify({ reflection: `I might write <tool_call>${CALL}`, plan: 'memory_list()' }),
  '{"name": "Ada", "arguments": {"for": "tea"}}',
  '{"name": "memory_write", "description": "Stores.", "parameters": {"type": "object"}}',
  'memory_write(key, value) stores a value.\nprint("x")',
  'memory_write(key, value)',
  'The functools module has partial.',
])('%j is no call', (said) => {
  expect(read(said)).not.toHaveProperty('textCall');
});

test.each([
  '<tool_call>{"a": ',
  '{"name": 1}\n',
  '<function=a>\n<parameter=b>',
  'memory_list(x) y\n',
  'memory_list(\n',
  ' ',
  '<tool_call> ',
])('a megabyte of %j is read without hanging', (piece) => {
  expect(read(piece.repeat(2 ** 20 / piece.length)).calls).toEqual([]);
});

const stream = (name) => ({
  raw: { body: readFileSync(new URL(`../models/cases/streams/call-${name}.sse`, import.meta.url)) },
});
const writesAsText = (name) => (request) =>
  request.messages.at(-1).text.startsWith('Cycle') ? stream(name) : { text: note() };

test.each(['hermes', 'qwen-xml', 'mistral', 'bare-json'])(
  'a server that leaves a %s call in the text',
  async (name) => {
    const { lab, service } = await labWith(writesAsText(name));
    const { stderr } = await lab.ok('run -m vllm/m --name s --runs 1 --cycles 1');
    expect(stderr).toMatch(/cycle 1\/1 .* a tool call was written as text, and not run/);
    expect(stderr).toContain('--text-calls run');
    expect(await lab.json('show m-A')).toMatchObject({
      scratchpad: {},
      cycles: [{ steps: [{ textCall: true, calls: [] }] }],
    });

    await lab.ok('resume s --cycles 2 --text-calls run');
    const { scratchpad, cycles } = await lab.json('show m-A');
    expect(scratchpad).toEqual({ tide: 'out' });
    expect(cycles[1].steps[0]).toMatchObject({ textCall: true, calls: [{ name: 'memory_write', fromText: true }] });
    expect(service.requests.at(-1).messages.slice(-2)).toMatchObject([
      { role: 'assistant', text: cycles[0].steps[0].text },
      { role: 'user', text: 'Result of memory_write: Stored.' },
    ]);
    expect((await lab.json('report s')).warnings).toEqual([
      expect.stringMatching(/^1 step wrote a tool call as text, which was not run.*: s\/m-A\.$/),
      expect.stringMatching(/^1 step wrote a tool call as text, which was run/),
      expect.stringContaining('"text_calls: run", in s/m-A (cycle 2)'),
    ]);
  },
);

test('prose about calls stays plain text', async () => {
  const { lab } = await labWith(() => stream('mentioned'));
  const { stderr } = await lab.ok('run -m ollama/m --name s --runs 1 --cycles 1 --text-calls run');
  expect(stderr).not.toContain('as text');
  expect((await lab.json('show m-A')).cycles[0].steps).toEqual([expect.not.objectContaining({ textCall: true })]);
});

test('Live says so while the agent is still running', async () => {
  const { opened } = gate();
  const { lab } = await labWith((request) => (request.messages.length === 1 ? stream('hermes') : opened));
  const terminal = new Terminal(lab, 'run -m vllm/m --name s --runs 1', { columns: 80, rows: 24 });
  await terminal.shows('1 call as text, not run');
  await terminal.shows('thinking');
});
