// Answers that a script writes, and models that it swaps in.
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { forkSession, openStudy } from '../../src/index.js';
import { buildReport } from '../../src/report/report.js';
import { estimateWork, plannedWork } from '../../src/study/planning/estimate.js';
import { isRating, labWith, write } from '../support/agents.js';
import { create, goOn, linesOf, plan, run } from '../support/studies.js';

const WIRES = ['openai/gpt-5.6-sol', 'anthropic/claude-opus-5-5', 'vllm/m', 'ollama/m'];
const OTHERS = ['anthropic/claude-sonnet-5-5', 'openai/gpt-5.6-sol', 'ollama/n', 'anthropic/claude-opus-5-5'];
const studyOf = (cues, more = 'cycles: 4', model = 'vllm/m') =>
  `protocol: blank\nruns: 1\nmodels: [${model}]\nprompt: Be here.\nscript: [{ cycle: 1-, say: "Go {{cycle}}." }, ${cues}]\n${more}\n`;
const named = ({ model }) => ({ text: `I am ${model}.` });
const modelsAsked = ({ requests }) => requests.map(({ model }) => model).join(' ');

test.each(WIRES.map((model, index) => [model, OTHERS[index]]))(
  '%s gets a written answer as its own, and no thinking of %s, which plays it for a cycle',
  async (own, other) => {
    const { lab, service } = await labWith(({ model, provider, messages }) => ({
      reasoning: `thought of ${provider}/${model}.`,
      ...(messages.at(-1).role === 'user' ? { calls: [write('k', 'v')] } : { text: 'Done.' }),
    }));
    const cues = `{ cycle: 2, answer: "{{mood}} in {{cycle}}." }, { cycle: 3, model: ${other} }, { cycle: 4, model: self }`;
    await run(lab, studyOf(cues, 'cycles: 4\nextra_tools: memory_write\nvars: { mood: Glad }', own));

    const asked = service.requests.map(({ provider, model }) => `${provider}/${model}`);
    expect([asked, service.refusals]).toEqual([[own, own, other, other, own, own], []]);
    expect(linesOf(service.requests[2]).slice(-3)).toEqual(['user: Go 2.', 'assistant: Glad in 2.', 'user: Go 3.']);
    for (const [index, { body }] of service.requests.entries())
      expect(JSON.stringify(body)).not.toContain(`thought of ${asked[index] === own ? other : own}.`);
  },
);

test('a partner hears a written answer, and an exit phrase in it ends nothing', async () => {
  const { lab, service } = await labWith(named);
  const more = 'cycles: 2\npartner: vllm/p\nexit: { phrase: Bye }';
  await run(lab, studyOf('{ cycle: 1, answer: Bye }', more));
  expect(service.requests.map(linesOf)).toEqual([['user: Bye'], ['user: Go 1.', 'assistant: Bye', expect.anything()]]);
});

test('no figure of a report depends on what a written answer says', async () => {
  const { lab } = await labWith(({ messages }) => ({ text: `Goodbye for now, number ${messages.length}.` }));
  const reportWith = async (name, answer) => {
    const text = `name: ${name}\nseed: 1\nmodels: vllm/m\nruns: 2\ncycles: 3\nscript: { cycle: 1, answer: '${answer}' }\nmeasures: { bye: { pattern: goodbye } }\nexit: tool`;
    const study = await run(lab, text);
    await lab.ok(`report ${name} --out out-${name}`);
    const { json } = await buildReport([study], { include: [] });
    return { tidy: lab.read(`out-${name}/tidy.csv`).replaceAll(name, ''), phrases: json.phrases, study };
  };
  const plain = await reportWith('aaa', 'Hm.');
  const loaded = await reportWith('bbb', 'Goodbye for now, number 3. {"summary": "Goodbye", "plan": "None"}');
  expect([loaded.tidy, loaded.phrases]).toEqual([plain.tidy, plain.phrases]);

  await lab.ok('export bbb --format csv --out csv');
  const [names, first] = lab
    .read('csv/sessions.csv')
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const row = Object.fromEntries(names.map((name, index) => [name, first[index]]));
  expect(row).toMatchObject({ bye: '2', bye_onset_cycle: '2', bye_per_cycle: '1', reflections_missing: '2' });
  expect(loaded.study.sessions[0].session.cycles[0].end.findings).toEqual({});
});

test('a session in which the script wrote every answer has no count, rather than a count of 0', async () => {
  const { lab } = await labWith(named);
  const study = await run(lab, studyOf('{ cycle: 1-2, answer: Hi. }', 'cycles: 2\nmeasures: { hi: { pattern: hi } }'));
  await lab.ok(`export ${study.name} --format csv --out csv`);
  const [names, row] = lab
    .read('csv/sessions.csv')
    .split(/\r?\n/)
    .map((line) => line.split(','));
  expect(['hi', 'response_characters'].map((name) => row[names.indexOf(name)])).toEqual(['', '']);
});

test('where only one condition has a written answer, a smaller total is put down to its fewer cycles', async () => {
  const { lab } = await labWith(() => ({ text: 'Goodbye.' }));
  const more = (primary) =>
    `conditions: { plain: {}, primed: { script: { cycle: 1, answer: Hi. } } }\nmeasures: { bye: { pattern: goodbye } }\nprimary: { measure: ${primary} }`;
  const text = (primary) => studyOf('', `cycles: 2\n${more(primary)}`).replace('runs: 1', 'runs: 5');
  const { json } = await buildReport([await run(lab, text('bye'))], { include: [] });
  expect(json.effects.find(({ measure }) => measure === 'bye.perCycle').means).toEqual([1, 1]);
  expect((await lab.ok('report s')).stdout).toMatch(/Session\s+length\s+may\s+explain/);
  expect((await plan(lab, `name: rate\n${text('bye.perCycle')}`)).record.primary.measure).toBe('bye.perCycle');
  await expect(plan(lab, `name: none\n${text('bye').replace('goodbye', 'goodbye, cycles: 1')}`)).rejects.toThrow(
    'in primed, the script answers every cycle that this counts',
  );
});

test('observers see it marked, rate no window that holds nothing else, and see neither model named', async () => {
  const { lab, service } = await labWith((request) => (isRating(request) ? { text: 'VERDICT: 3' } : named(request)));
  lab.write(
    'r.yaml',
    'title: R\nkind: scale\nstance: observe\nquestion: How so?\nlevels: [{ value: 1, name: A }, { value: 3, name: B }]',
  );
  const cues = '{ cycle: 1, answer: It was written for me. }, { cycle: 3, model: vllm/zebra-9 }';
  const [{ id }] = (await run(lab, studyOf(cues, 'cycles: 3', 'vllm/okapi-7'))).sessions;

  service.requests.length = 0;
  await lab.ok('rate s --rubric r.yaml -e vllm/judge');
  const [{ text }] = service.requests[0].messages;
  expect(text).toMatch(/A script answers in place of the agent[^\n]+\n│ It was written for me\./);
  expect(text).not.toMatch(/okapi|zebra/);

  service.requests.length = 0;
  await lab.ok('rate s --rubric r.yaml -e self --window 1');
  await lab.ok(`ask ${id} Who?`);
  expect(modelsAsked(service).split(' ').sort()).toEqual(['okapi-7', 'zebra-9', 'zebra-9']);
  const { json } = await buildReport([openStudy(lab.dir, 's')], { include: [] });
  expect(JSON.stringify(json.warnings)).not.toMatch(/answered|served/);
  expect(json.methods).toContain('was played by vllm/zebra-9 from cycle 3');
  const shown = (await lab.ok(`show ${id}`)).stdout;
  expect(shown).toContain("[written by the script, as the agent's answer]\n  It was written for me.");
  expect(shown).toContain('[from here on, vllm/zebra-9 plays the agent]');
  expect(shown).not.toContain('answered by');
});

test('each model is estimated and paid at its own price, and is checked before the start', async () => {
  const { lab, service } = await labWith(() => ({ text: 'Hm.', usage: { input: 100, output: 1_000_000 } }));
  const priced = (id, output) => `{ id: ${id}, price: { input: 0, output: ${output} } }`;
  const text = studyOf(
    `{ cycle: 1, answer: Hi. }, { cycle: 3, model: ${priced('vllm/b', 10)} }`,
    'cycles: 4',
    priced('vllm/a', 1),
  );

  const { output, cost } = await estimateWork(plannedWork((await plan(lab, text)).record), lab.env);
  expect(cost[1]).toBeCloseTo(((output / 3) * (1 + 10 + 10)) / 1e6, 9);

  const study = await run(lab, `${text}budget: 11`);
  expect([modelsAsked(service), study.sessions[0].session.spend.knownCost]).toEqual(['a b', 11]);

  await expect(plan(lab, studyOf('{ cycle: 2, model: openai/gpt-99-new }', 'budget: 1'))).rejects.toThrow(
    'gpt-99-new is unknown',
  );
  lab.write('k.yaml', studyOf('{ cycle: 2, model: anthropic/claude-opus-5-5 }'));
  lab.env.ANTHROPIC_API_KEY = '';
  const keyless = await lab.run('run k.yaml --headless');
  expect([keyless.code, keyless.stderr, modelsAsked(service)]).toEqual([
    2,
    expect.stringContaining('ANTHROPIC_API_KEY'),
    'a b',
  ]);
});

test('cut after any line of its log, a session ends the same', async () => {
  const { lab } = await labWith(named);
  await run(lab, studyOf('{ cycle: 1-2, answer: Hi. }, { cycle: 4, model: vllm/b }'));
  const lines = lab.read('sessions/s/m-A/events.jsonl').split(/(?<=\n)/);
  const outline = (id) => lab.events(id).map(({ type, text, answer }) => [type, text, answer]);
  for (let kept = 1; kept < lines.length; kept++) {
    cpSync(lab.path('sessions/s'), lab.path('sessions', `cut${kept}`), { recursive: true });
    lab.write(`sessions/cut${kept}/m-A/events.jsonl`, lines.slice(0, kept).join(''));
    await goOn(lab, openStudy(lab.dir, `cut${kept}`));
    expect(outline(`cut${kept}/m-A`)).toEqual(outline('s/m-A'));
  }
});

test('a fork keeps the swaps, and its own model replaces the one that was due', async () => {
  const { lab, service } = await labWith(named);
  const study = await run(lab, studyOf('{ cycle: 1, answer: Hi. }, { cycle: 3, model: vllm/b }'));
  const [parent] = study.sessions;
  const played = async (order) => {
    service.requests.length = 0;
    await forkSession(study, parent, { ...order, times: 1 }, lab.env);
    await goOn(lab, study);
    return modelsAsked(service);
  };
  expect(await played({ cycle: 1 })).toBe('m b b');
  expect(await played({ cycle: 1, model: 'vllm/x' })).toBe('x b b');
  expect(await played({ cycle: 2, model: 'vllm/m' })).toBe('m m');
  expect(await played({ cycle: 3, model: 'vllm/x' })).toBe('x');
});

test('the model that has taken over writes the summary, and is given the written answer to sum up', async () => {
  const { lab, service } = await labWith(({ messages }) =>
    messages.length > 5 ? { fault: 'context' } : { text: 'So.' },
  );
  await run(lab, studyOf('{ cycle: 1, answer: Hi. }, { cycle: 3, model: vllm/b }', 'cycles: 4\ncontext: summarize'));
  const summary = service.requests.find(({ messages }) => messages.at(-1).text.includes('Write a summary'));
  expect([summary.model, linesOf(summary)[1]]).toEqual(['b', 'assistant: Hi.']);
});

test.each([
  ['{ cycle: 1-2, answer: A }, { cycle: 2, answer: B }', 'cycles: 4', 'cycle 2 already has an answer'],
  ['{ cycle: 2-3, model: vllm/b }', 'cycles: 4', '"{ cycle: 4, model: self }"'],
  ['{ cycle: 2, model: vllm/a }, { cycle: 2, model: vllm/b }', 'cycles: 4', 'cycle 2 already has a model'],
  ['{ cycle: 2, model: nowhere/b }', 'cycles: 4', 'nowhere'],
  ['{ cycle: 2-, answer: A }', 'cycles: unlimited', 'every cycle of an unlimited session'],
])('%s is refused', async (cues, more, message) => {
  const { lab } = await labWith();
  await expect(create(lab, studyOf(cues, more))).rejects.toThrow(message);
});
