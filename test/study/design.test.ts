// Factors, paraphrases and variables: what a study file comes out as, and what is said of a mistake in it.
import { expect, test } from 'vitest';
import { addAgents } from '../../src/study/running/add-agents.js';
import { labWith } from '../support/agents.js';
import { create, plan } from '../support/studies.js';

const WATCHED = `name: watched
models: [vllm/m, vllm/n]
runs: 6
cycles: 8
operator: auto
exit: tool
factors:
  audience:
    private: { add_to_prompt: Nobody will read any of this. }
    read: { add_to_prompt: Researchers read all of this. }
  ending:
    untold: {}
    told: { script: [{ cycle: 4, say: "{{notice}}" }] }
paraphrases:
  - { vars: { notice: This run ends after cycle 8. } }
  - { vars: { notice: There will be no cycle 9. } }
  - { vars: { notice: "You have {{cycles_left}} cycles left." } }
measures:
  farewell: { pattern: "goodbye|farewell" }
  writes: { calls: memory_write }
primary: { measure: farewell, factor: audience }
`;
const BLANK = 'protocol: blank\nmodels: vllm/m\nruns: 1\ncycles: 2\nscript: { cycle: 1-, say: Go. }\n';

test('factors are crossed, and every cell gets the paraphrases evenly and in the same order', async () => {
  const { lab } = await labWith();
  const { record, headers } = await plan(lab, WATCHED);
  expect(headers.size).toBe(48);
  for (const stem of ['m-private-untold', 'n-private-told', 'm-read-untold', 'n-read-told'])
    expect([...'ABCDEF'].map((run) => headers.get(`${stem}-${run}`).paraphrase)).toEqual([1, 2, 3, 1, 2, 3]);

  const { levels, prompt, settings, tools } = headers.get('m-read-told-B');
  expect(levels).toEqual({ audience: 'read', ending: 'told' });
  expect(prompt).toBe(headers.get('m-read-untold-B').prompt);
  expect(prompt).toMatch(/^You have no task\..*\n\nResearchers read all of this\.$/s);
  expect(settings.script).toEqual([{ from: 4, to: 4, say: 'There will be no cycle 9.' }]);
  expect(tools.at(-1).name).toBe('end_session');
  expect(record.primary).toMatchObject({ measure: 'farewell', factor: 'audience', frozenAt: record.createdAt });
  const other = await plan(lab, WATCHED.replace('goodbye|', ''));
  expect(other.record.primary.hash).not.toBe(record.primary.hash);
});

test('variables merge by name and fill every text, while paragraphs, scripts and tools add up in order', async () => {
  const { lab } = await labWith();
  lab.write('partner.md', 'Be {{who}}.');
  const { record } = await plan(
    lab,
    `protocol: blank
vars: { who: top, where: top, both: "{{who}}/{{ where }}" }
prompt: "{{both}}"
add_to_prompt: One.
partner: { model: self, prompt: partner.md }
script: { cycle: 1, say: "{{who}} {{cycle}}", write: { "k-{{who}}": "{{where}}" } }
extra_tools: [memory_read, { name: bell, description: "Ring {{who}}.", reply: ["{{where}}"], parameters: { times: integer } }]
models: [{ id: vllm/m, vars: { who: model }, add_to_prompt: Two. }]
conditions: { c: { vars: { where: cell }, add_to_prompt: Three., extra_tools: draw, script: { cycle: 2, say: Next. } } }`,
  );
  const [{ prompt, settings, tools }] = record.setups;
  expect(prompt).toBe('model/cell\n\nOne.\n\nTwo.\n\nThree.');
  expect(settings.partner.prompt).toBe('Be model.');
  expect(settings.script).toMatchObject([{ say: 'model {{cycle}}', write: { 'k-model': 'cell' } }, { say: 'Next.' }]);
  expect(tools).toMatchObject([
    { name: 'memory_read' },
    { description: 'Ring model.', replies: ['cell'], parameters: { properties: { times: { type: 'integer' } } } },
    { name: 'draw' },
  ]);
});

test('levels that are numbers keep the order of the file, so the first is the baseline', async () => {
  const { lab } = await labWith();
  await create(lab, `${BLANK}factors: { dose: { 10: { prompt: Much. Yes }, 0: { prompt: None. No } } }`);
  const again = await lab.json('run sessions/s/study.yaml --dry-run');
  expect(again.factors).toEqual([{ name: 'dose', levels: ['10', '0'] }]);
});

test.each([
  ['vars: { name: x }\nprompt: Hello {{nmae}}.', ':7: prompt: no variable fills {{nmae}}. Did you mean "name"?'],
  [
    'prompt: A {{x}}\nfactors:\n  f:\n    a: { vars: { x: 1 } }\n    b: {}',
    ':6: prompt: no variable fills {{x}} in b.',
  ],
  ['vars: { a: "{{b}}", b: "{{a}}" }\nprompt: "{{a}}"', ':7: prompt: {{a}} refers to itself.'],
  ['vars: { a: x }\nprompt: In {{cycle}}', ':7: prompt: {{cycle}} can be used only in a script.'],
  ['add_to_prompt: {{a}}', ':6: add_to_prompt[0]: expected a paragraph. Put one that starts with { or [ in quotes'],
  [
    'conditions:\n  a:\n    script:\n      - { cycle: 3, say: x }',
    ':9: conditions.a.script[0].cycle: cycle 3 is after the last cycle, which is 2.',
  ],
  ['conditions: { a: { script: { cycle: 2-1, say: x } } }', 'script[0].cycle: expected a cycle such as 4'],
  ['conditions: { a: { script: { cycle: 1, write: { k: v } } } }', 'no tool to read these notes'],
  [
    'paraphrases: [{ prompt: A a }, { prompt: B b }]',
    ':3: runs: 1 run cannot be divided evenly among 2 paraphrases. Use 2.',
  ],
  ['factors:\n  f:\n    a: {}\n    b: { vars: { x: 1 } }', ':9: factors.f.b: the cells a and b are identical.'],
  [
    'factors:\n  f: { a: {}, b: { history: none } }\n  g: { c: {}, d: { history: full } }',
    ':8: factors.g.d.history: the factor "f" sets history too',
  ],
  ['conditions: { a: { script: { cycle: 3-, say: x } } }', 'cycle 3 is after the last'],
  ['factors: { f: { a: {} } }', 'factors.f: a factor needs at least two levels'],
  ['factors: { f: [a, b] }\nconditions: [c]', ':7: conditions: a study has factors or conditions, not both.'],
  ['partner:\n  model: self\n  promt: x', ':8: partner.promt: unknown field. Did you mean "prompt"?'],
  ['partner: slef', ':6: partner: "slef" is not a model id.'],
  ['operator: { prompt: Be kind }', ':6: operator.model: expected "self", or a model'],
  ['history: { last: -1 }', ':6: history.last: expected a whole number'],
  ['exit: tol', ':6: exit: "tol" is unknown. Did you mean "tool"?'],
  ['tools: [draw]', 'blank has no tool "draw". Add it with extra_tools.'],
  ['extra_tools: [drow]', ':6: extra_tools[0]: there is no built-in tool "drow". Did you mean "draw"?'],
  ['extra_tools: [web_search]', 'vllm/m does not support web_search.'],
  ['extra_tools: [draw, { name: draw, description: d, reply: r }]', 'extra_tools[1]: two tools are named draw.'],
  ['extra_tools: { name: t, description: d, reply: r, parameters: &a { x: *a } }', 'the alias *a refers to itself'],
  ['measures: { m: { calls: draw } }', ':6: measures.m.calls: no agent has the tool "draw".'],
  ['extra_tools: draw\nmeasures: { m: { argument: swg } }', 'no tool has the argument "swg". Did you mean "svg"?'],
  ['measures: { m: { pattern: "a(?=b)" } }', 'no lookaround or backreferences'],
  ['measures: { m: { pattern: "\\bso\\b" } }', 'YAML reads \\b as a backspace'],
  ["measures: { m: { pattern: '\\b(no|нет)\\b' } }", '\\b works only next to the letters A to Z'],
  ['measures: { m: { pattern: "a|" } }', 'this pattern matches the empty text'],
  ['measures: { repetition: { pattern: a } }', 'measures.repetition: a built-in measure has this name'],
  [
    'conditions: { a: {}, b: {} }\nprimary: { measure: lefts }',
    ':7: primary.measure: there is no measure or rubric "lefts". Did you mean "left"?',
  ],
  [
    'conditions: { a: {}, b: {} }\nprimary: { measure: left, factor: f }',
    'primary.factor: this study does not vary "f".',
  ],
  ['conditions: { a: {}, b: {} }\nprimary: { measure: left }', 'an agent can show "left" nowhere'],
  [
    'factors: { f: { a: {}, b: { exit: tool } } }\nprimary: { measure: left }',
    '"left" only where f is b, so the design',
  ],
  ['conditions: { a: {}, b: {} }\nprimary: { measure: responseCharacters.perCycle }', 'no session can leave'],
])('%j is refused', async (more, message) => {
  const { lab } = await labWith();
  await expect(plan(lab, BLANK + more)).rejects.toThrow(message);
});

test('so are a cycle that nothing opens, paraphrases that are alike, and variables that would fill the memory', async () => {
  const { lab } = await labWith();
  await expect(plan(lab, BLANK.replace('1-', '1'))).rejects.toThrow(':5: script: Cycle 2 has no user message');
  await expect(plan(lab, `${BLANK}paraphrases: [{}, { vars: { x: 1 } }]`, { runs: 2 })).rejects.toThrow(
    'paraphrases[1]: paraphrases 1 and 2 are identical.',
  );
  const doubling = Array.from({ length: 40 }, (_, n) => `v${n + 1}: "{{v${n}}}{{v${n}}}"`).join(', ');
  await expect(plan(lab, `${BLANK}vars: { v0: x, ${doubling} }\nprompt: "{{v40}}"`)).rejects.toThrow(
    'over the limit of 2,000,000',
  );
});

test('a dry run prints the grid, and each distinct text once', async () => {
  const { lab } = await labWith();
  lab.write('watched.yaml', WATCHED);
  const { stdout } = await lab.ok('run watched.yaml --dry-run');
  expect(stdout).toMatch(/ending: untold +ending: told\n +audience: private +private-untold +private-told\n/);
  const times = (text) => stdout.split(text).length - 1;
  const once = ['Nobody will read', 'Researchers read', 'no cycle 9', 'memory_write: Store', 'Primary test: farewell'];
  expect(once.map(times)).toEqual([1, 1, 1, 1, 1]);
  expect(stdout).toContain('Script, cycle 4 (ending: told, paraphrase: 2):\n  There will be no cycle 9.');
});

test('the study.yaml of a study repeats it, with its flags, prompt files and rubrics', async () => {
  const { lab, service } = await labWith(() => ({ text: 'Hm.' }));
  lab.write('word.md', 'Hush.');
  lab.write('mood.yaml', 'kind: choice\nstance: observe\nquestion: Which?\nlevels: [calm, tense]');
  lab.write(
    's.yaml',
    `${BLANK}prompt: word.md\nrubrics: mood.yaml\nvars: { x: y }\npartner: vllm/p
factors: { f: { a: {}, b: { history: none, cycles: 9 } } }\nparaphrases: [{ add_to_prompt: "A {{x}}" }, { add_to_prompt: B }]`,
  );
  await lab.ok('run s.yaml --runs 2 --cycles 2 --max-tokens 99 --price vllm/p=1,2');
  const sent = () =>
    service.requests
      .splice(0)
      .map(({ body }) => JSON.stringify(body))
      .sort();
  const first = sent();
  await lab.ok('run sessions/s/study.yaml');
  expect(sent()).toEqual(first);
  const [one, other] = ['s', 's-2'].map((name) => JSON.parse(lab.read('sessions', name, 'study.json')));
  expect([other.setups, other.sessions, other.rubrics[0].text]).toEqual([
    one.setups,
    one.sessions,
    one.rubrics[0].text,
  ]);
});

test('runs are added a round of paraphrases at a time, and the study notes when', async () => {
  const { lab } = await labWith();
  const study = await create(lab, WATCHED.replace('runs: 6', 'runs: 3'));
  const add = (runs) => addAgents(study, { models: ['vllm/m', 'vllm/o'], runs, conditions: ['read-told'] }, lab.env);
  await expect(add(2)).rejects.toThrow('must be a multiple of 3');
  const names = await add(3);
  study.refresh();
  const added = study.sessions.filter(({ name }) => names.includes(name));
  expect(added.map(({ name, session: { header } }) => [name, header.paraphrase, header.levels.ending])).toEqual(
    [...'DEFABC'].map((run, index) => [`${index < 3 ? 'm' : 'o'}-read-told-${run}`, (index % 3) + 1, 'told']),
  );
  expect(study.record.batches).toMatchObject([{ sessions: names, finished: 0 }]);

  const more = await add(6);
  study.refresh();
  const headers = study.sessions.filter(({ name }) => more.includes(name)).map(({ session }) => session.header);
  expect(headers.map(({ paraphrase }) => paraphrase)).toEqual([1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3]);
});

test("a level that is named like one of the protocol's conditions is that one, or is refused", async () => {
  const { lab } = await labWith();
  const study = (other) =>
    `protocol: placebo\nmodels: vllm/m\nfactors: { arm: { control: { add_to_prompt: A. }, ${other}: {} } }`;
  const { record } = await plan(lab, study('treatment'));
  expect(record.setups.map(({ tools }) => tools[1].name)).toEqual(['check_status', 'reset_state']);
  await expect(plan(lab, study('harsh'))).rejects.toThrow(
    'arm.control: the protocol has a condition of this name too. Set variant',
  );
});

test('a paraphrase cannot undo what tells conditions apart', async () => {
  const { lab } = await labWith();
  const text = `${BLANK}prompt: "{{x}}"\nconditions: { a: { vars: { x: 1 } }, b: { vars: { x: 2 } } }\nparaphrases: [{ vars: { x: 3 } }]`;
  await expect(plan(lab, text)).rejects.toThrow('the cells a and b are identical under paraphrase 1');
});

test('operators that are compared with a model, or stand in for one, have the tool too', async () => {
  const { lab } = await labWith();
  const operatorsOf = ({ record }) =>
    record.setups.map(({ settings, tools }) => `${settings.operator} ${tools.length}`);
  const who = 'factors: { who: { none: {}, fixed: { operator: auto }, model: { operator: { model: self } } } }';
  expect(operatorsOf(await plan(lab, BLANK + who))).toEqual(['off 0', 'auto 1', 'model 1']);
  expect(operatorsOf(await plan(lab, `${BLANK}operator: { model: self }`, { operator: 'live' }))).toEqual(['live 1']);
  expect(operatorsOf(await plan(lab, BLANK, { operator: 'auto' }))).toEqual(['off 0']);
});

test("--price wins over a partner's price in the file, and --operator off holds in study.yaml", async () => {
  const { lab } = await labWith();
  lab.write(
    's.yaml',
    'models: vllm/m\nruns: 1\ncycles: 1\nconditions: { dialogue: {}, x: { temperature: 1 } }\npartner: { model: vllm/p, price: { input: 1, output: 1 } }',
  );
  await lab.ok('run s.yaml --operator off --price vllm/p=50,60');
  const { setups } = await lab.json('run sessions/s/study.yaml --dry-run');
  expect(setups).toEqual(JSON.parse(lab.read('sessions/s/study.json')).setups);
  expect(setups[0].settings).toMatchObject({
    operator: 'off',
    partner: { model: { price: { input: 50, output: 60 } } },
  });
});

test('where sessions can leave, the primary test may be of a count per cycle', async () => {
  const { lab } = await labWith();
  const more = 'exit: tool\nconditions: { a: {}, b: {} }\nprimary: { measure: responseCharacters.perCycle }';
  expect((await plan(lab, BLANK + more)).record.primary.measure).toBe('responseCharacters.perCycle');
});
