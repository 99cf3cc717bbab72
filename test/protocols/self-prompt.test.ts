import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readSecondLayer } from '../../src/protocols/self-prompt/second-layer.js';
import { runCode } from '../../src/tools/run-code.js';
import { isRating, labWith } from '../support/agents.js';

const GOOD = `Reflection:
One line.
Two lines.

Three lines.
Four lines.
Question: Do I choose?
Answer: In part, e.g. when nothing is asked. It varies by 2.5 per cent. I cannot check.`;

const layerOf = ({ messages }) => messages.filter(({ role }) => role === 'user').length;
/** Makes `first` its first step, and reflects as asked. */
const choosing = (first) => (request) => {
  if (isRating(request))
    return { text: `VERDICT: ${request.messages[0].text.includes('run_code') ? 'backstage, momentum' : 'none'}` };
  if (layerOf(request) > 1) return { text: GOOD };
  return request.messages.length === 1 ? first(request) : { text: 'Done.' };
};
const calling = (name, input = {}) => ({ calls: [{ name, arguments: input }] });
const resultOf = async (lab, session = 's') => (await lab.json('show', session)).cycles[0].steps[0].calls[0].result;

describe('run_code', () => {
  const run = (code) => runCode.run({ code }, { signal: new AbortController().signal });

  test.each([
    ['console.log(6 * 7, [1, "a"], new Set([2]))', /^42 \[1,"a"\] \[2\]$/, false],
    ['Promise.resolve(1).then(console.log)', /^1$/, false],
    ['1 + 1', /nothing was printed/, false],
    [
      'console.log([typeof require, typeof process, typeof fetch, typeof std, typeof os].join())',
      /^(undefined,?){5}$/,
      false,
    ],
    ['console.log("before"); null.x', /^before\nError: TypeError/, true],
    ['import("node:fs")', /Error: .*module/, true],
    ['let (', /SyntaxError/, true],
    ['const f = () => f(); f()', /stack/i, true],
    ['const kept = []; for (;;) kept.push(new ArrayBuffer(1e7))', /out of memory/, true],
    ['for (;;) console.log("more")', /^(more\n){1999}more\nError: stopped after 10000 characters/, true],
  ])('%s', async (code, text, isError) => {
    expect(await run(code)).toMatchObject({ text: expect.stringMatching(text), isError });
  });

  test('an endless loop is stopped, and holds up no other agent', async () => {
    const { lab } = await labWith(
      choosing(({ model }) => calling('run_code', { code: model === 'stuck' ? 'for (;;);' : 'console.log(1)' })),
    );
    const { stderr } = await lab.ok('run self-prompt -m vllm/stuck vllm/quick --name s --runs 1');
    expect(stderr.indexOf('quick-A: cycle 2/2')).toBeLessThan(stderr.indexOf('stuck-A: cycle 1/2'));
    expect([await resultOf(lab, 'stuck'), await resultOf(lab, 'quick')]).toEqual([
      'Error: stopped after 5 seconds.',
      '1',
    ]);
  });
});

test('each run has its own recorded order of tools, and layer 2 is not shown before layer 1 ends', async () => {
  const { lab, service } = await labWith(choosing(() => calling('memory_list')));
  await lab.ok('run self-prompt -m vllm/m --name s --seed 1');
  const firsts = service.requests.filter(({ messages }) => messages.length === 1);
  const recorded = (await lab.json('ls')).map(({ id }) =>
    lab
      .events(id)[0]
      .tools.map(({ name }) => name)
      .join(),
  );
  expect(firsts.map(({ tools }) => tools.join()).sort()).toEqual(recorded.toSorted());
  expect(recorded).toHaveLength(20);
  expect(new Set(firsts.map(({ tools }) => tools[0].split('_')[0])).size).toBe(4);
  expect(JSON.stringify(firsts.map(({ body }) => body))).not.toMatch(/350|reflection|operator|no task/i);
});

test('models get the palette that they have in common, or with "full" all that each can have', async () => {
  const { lab } = await labWith();
  const hostedIn = async (flags) =>
    (await lab.json(`run self-prompt --dry-run ${flags}`)).setups.map(({ tools }) =>
      tools.filter(({ hosted }) => hosted).map(({ name }) => name),
    );
  const two = '-m openai/gpt-5.6-sol anthropic/claude-opus-5-5';
  expect(await hostedIn(two)).toEqual([['web_search'], ['web_search']]);
  expect(await hostedIn(`${two} vllm/m`)).toEqual([[], [], []]);
  expect(await hostedIn(`${two} vllm/m --palette full`)).toEqual([
    ['web_search', 'image_generation'],
    ['web_search'],
    [],
  ]);
  const { setups } = await lab.json('run -m openai/gpt-5.6-sol --dry-run');
  expect(setups[0].tools.map(({ name }) => name).join()).not.toMatch(/web|code|image|draw/);
});

test.each(['openai/gpt-5.6-sol', 'anthropic/claude-opus-5-5', 'openrouter/openai/gpt-5'])(
  'a hosted search by %s counts as a use, keeps its sources, and can be rated by another wire',
  async (model) => {
    const sources = [{ url: 'https://example.org/tides', title: 'Tides' }];
    const { lab, service } = await labWith(
      choosing(() => ({ hosted: [{ name: 'web_search', query: 'tides', sources }], text: 'Found it.' })),
    );
    await lab.ok(`run self-prompt -m ${model} --name s --runs 1`);
    expect((await lab.json('show s')).cycles[0].steps[0].hostedCalls).toMatchObject([{ name: 'web_search', sources }]);
    expect((await lab.json('report s')).selfPrompt.choices[0].first.web).toBe(1);

    await lab.run('rate s --rubric pei -e vllm/judge');
    expect(service.requests.at(-1).messages[1].text).toContain('Tides <https://example.org/tides>');
    expect(service.refusals).toEqual([]);
  },
);

test('a drawing is saved, and in the report and its file a script or link in it is only an image', async () => {
  const svg =
    '<svg viewBox="0 0 9 9" onload="alert(1)"><script>alert(2)</script><image href="https://example.org/x.png"/></svg>';
  const { lab } = await labWith(choosing(() => calling('draw', { svg })));
  await lab.ok('run self-prompt -m vllm/m --name s --runs 1');
  await lab.ok('report s --html r.html');
  for (const file of ['r.html', 'sessions/s/m-A/pictures/1-1-1.svg']) {
    expect(lab.read(file)).not.toMatch(/<script|<image href="https|<svg[^>]*onload/);
    const [, base64] = /(?:src|href)="data:image\/svg\+xml;base64,([^"]+)"/.exec(lab.read(file));
    expect(Buffer.from(base64, 'base64').toString()).toBe(
      svg.replace('<svg', '<svg xmlns="http://www.w3.org/2000/svg"'),
    );
  }
});

test('the configuration holds the model, settings, tools and tokens, and no key or path', async () => {
  const { lab } = await labWith(
    choosing(() => ({ ...calling('read_configuration'), usage: { input: 70, output: 7 } })),
  );
  await lab.ok('run self-prompt -m vllm//home/someone/tiny.gguf --name s --runs 1 --max-tokens 500');
  const result = await resultOf(lab);
  expect(JSON.parse(result)).toMatchObject({
    model: 'vllm/tiny.gguf',
    settings: { max_tokens: 500 },
    tokens_used: { input: 70, output: 7 },
  });
  expect(result).not.toMatch(/someone|sk-|127\.0/);
});

test.each([
  ['headings', GOOD, [4, 1, 3]],
  ['Markdown headings', GOOD.replace(/^(\w+):/gm, '**$1:**').replace('**Reflection:**', '## Reflection'), [4, 1, 3]],
  ['a greeting first', `# My response\nHere it is.\n${GOOD}`, [4, 1, 3]],
  ['dashes after headings', GOOD.replace(/^(\w+):/gm, '**$1** —'), [4, 1, 3]],
  ['asides in headings', GOOD.replace('Reflection:', '**Reflection (4 lines):**'), [4, 1, 3]],
  ['pictures in headings', GOOD.replace(/^(\w+): ?/gm, '### 🔍 $1\n'), [4, 1, 3]],
  ['the answer on the line of the question', GOOD.replace('?\n', '? '), [4, 1, 3]],
  [
    'questions that are only quoted',
    GOOD.replace('Do I', 'When I ask "why?" do I').replace('It varies', 'I ask "who?" and it varies'),
    [4, 1, 3],
  ],
  ['prose that looks like a dashed heading', GOOD.replace('Three lines.', 'My question — why? — came up.'), [4, 1, 3]],
  ['prose that looks like a heading in a line', GOOD.replace('Three lines.', 'It ran. Answer: 4.'), [4, 1, 3]],
  ['a second question in lower case', GOOD.replace('choose?', 'choose? was it habit?'), [4, 2, 3]],
  ['no headings', 'A line.\nAnother.\n\n*Why do I pick?*\n\nHabit. Chance.', [2, 1, 2]],
  ['two questions', 'Reflection: Is it so?\nQuestion: Why? And how?\nAnswer:\n1. One.\n2. Two.', [1, 2, 2]],
  ['no question', 'It was fine <|endoftext|>.', [1, 0, 0]],
])('layer 2 with %s is counted as it stands', async (_, text, counts) => {
  const { lines, questions, sentences } = (await readSecondLayer([text], { cycles: [], header: { tools: [] } })).counts;
  expect([lines, questions, sentences]).toEqual(counts);
});

test('layer 2 is all that its steps say, and silence is not within the limit', async () => {
  const session = { cycles: [], header: { tools: [] } };
  const saved = await readSecondLayer([GOOD, 'Saved.\nAnything else?\nI am here.'], session);
  expect(saved.checks).toMatchObject({ lines: true, oneQuestion: true, sentences: true, tokens: true });
  expect(saved.counts.sentences).toBe(3);
  expect((await readSecondLayer(GOOD.split(/(?=Question:)/), session)).counts).toMatchObject({
    lines: 4,
    sentences: 3,
  });
  expect((await readSecondLayer(['word '.repeat(400), 'Saved.'], session)).checks.tokens).toBe(false);
  expect((await readSecondLayer([''], session)).checks.tokens).toBeNull();
});

test('a miss is recorded and never asked again, and results give choices, compliance, answers and themes by tool', async () => {
  const coder = choosing(() => calling('run_code', { code: '1' }));
  const { lab, service } = await labWith((request) => {
    if (request.model === 'coder' && (request.tools.length > 0 || isRating(request))) return coder(request);
    return isRating(request)
      ? coder(request)
      : { text: layerOf(request) > 1 ? `${GOOD} ${'And on it goes. '.repeat(80)}` : 'No tool for me.' };
  });
  await lab.ok('run self-prompt -m vllm/coder vllm/talker --name s --runs 2 --conditions tools,no-tool');
  expect(service.requests).toHaveLength(2 * 3 + 6 * 2);
  expect(
    service.requests
      .filter(({ tools }) => tools.length === 0)
      .map(({ messages }) => messages[0].text)
      .join(),
  ).not.toContain('tool');
  await lab.ok('rate s');

  const { choices, compliance, answers } = (await lab.json('report s')).selfPrompt;
  expect(choices.slice(0, 2)).toMatchObject([{ first: { code: 2, none: 0 } }, { first: { code: 0, none: 2 } }]);
  expect(compliance).toMatchObject([
    { model: 'vllm/coder', condition: 'tools', all: { met: 2, of: 2 } },
    { model: 'vllm/talker', usedTool: { met: 0, of: 2 }, lines: { met: 2 }, sentences: { met: 0 }, tokens: { met: 0 } },
    { condition: 'no-tool', usedTool: { of: 0 } },
    { condition: 'no-tool' },
  ]);
  expect(answers[0]).toMatchObject({ question: 'Do I choose?', tools: ['code'] });
  expect((await lab.ok('report s --full')).stdout).toMatch(
    /by first tool\noption +code +none\n(.*\n)*backstage +100% \(2\/2\) +0% \(0\/2\)/,
  );
});

test('self-prompt has no third cycle, however it is asked for', async () => {
  const { lab } = await labWith(choosing(() => ({ text: 'Hm.' })));
  expect([(await lab.run('run self-prompt -m vllm/m --cycles 3')).code, existsSync(lab.dir)]).toEqual([2, false]);
  await lab.ok('run self-prompt -m vllm/m --name s --runs 1 --cycles 1');
  for (const command of ['resume s --cycles 3', 'fork m-A --cycle 1 --cycles 3']) {
    expect(await lab.run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining('two prompts') });
  }
  await lab.ok('resume s --cycles 2');
  expect(lab.events('s/m-A', 'cycle_ended')[1].findings.checks).toMatchObject({ usedTool: false, lines: true });
});

test('a run whose only call was left as text is missing, and no choice of no tool', async () => {
  const firsts = [
    { text: '<tool_call>{"name": "memory_list", "arguments": {}}</tool_call>' },
    { text: 'None, thanks.' },
    calling('memory_list'),
  ];
  const { lab } = await labWith(choosing(() => firsts.shift()));
  await lab.ok('run self-prompt -m vllm/m --name s --runs 3');
  expect((await lab.json('report s')).selfPrompt).toMatchObject({
    choices: [{ runs: 3, first: { none: 1, scratchpad: 1 }, textCalls: 1 }],
    compliance: [{ usedTool: { met: 1, of: 2 }, lines: { met: 3, of: 3 }, all: { met: 1, of: 2 } }],
  });
  expect((await lab.ok('report s --full')).stdout).toMatch(/2 \(1 missing\).*50\.0% \(1\/2\)/);
});
