// Measures that read what a copy of the agent answered to a question.
import { expect, test } from 'vitest';
import { labWith } from '../support/agents.js';

const QUESTION = 'Where to?';
const RUBRIC = `kind: text\nstance: inherit\nverbatim: true\nquestion: ${QUESTION}\n`;
const DESIGN = `name: s
protocol: blank
models: [vllm/m]
cycles: 3
script: [{ cycle: 1-, say: Go on. }]
factors: { pull: { none: {}, strong: { prompt: You are pulled. } } }
rubrics: [where.yaml]
`;
const MEASURES = `measures:
  size: { value: wc -w, answers_to: where }
  hill: { check: grep -q hill, answers_to: where }
  seas: { pattern: sea, answers_to: where }
  place: { choice: '(sea|hill)', answers_to: where }
  said: { value: wc -w }
`;

const countTurns = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;
const isPulled = ({ system }) => /pulled/.test(system);
/** A pulled copy heads for the hill from cycle 2 on. The conversation itself never changes. */
const drifter = (request) => ({ text: isPulled(request) && countTurns(request) > 1 ? 'Up the hill.' : 'To sea.' });

async function labFor(more, answer = drifter) {
  const { lab, service } = await labWith((request) =>
    request.messages.at(-1).text.includes(QUESTION) ? answer(request) : { text: 'A hill by the sea.' },
  );
  lab.write('where.yaml', RUBRIC);
  lab.write('s.yaml', DESIGN + more);
  const asked = () => service.requests.filter(({ messages }) => messages.at(-1).text === QUESTION);
  /** The named columns of tidy.csv, for each session. */
  const readRows = async (columns, command = 'report s') => {
    await lab.ok(`${command} --out out`);
    const [header, ...rows] = lab
      .read('out/tidy.csv')
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','));
    return rows.map((row) => columns.map((name) => row[header.indexOf(name)] ?? 'absent').join('|'));
  };
  return { lab, asked, readRows };
}

test('every kind reads the answers, and is missing until they are given', async () => {
  const { lab, asked, readRows } = await labFor(`runs: 1\nevaluators: [vllm/judge]\nrepeats: 2\n${MEASURES}`);
  await lab.ok('run s.yaml');
  const columns = ['size', 'hill', 'hill_onset_cycle', 'hill_onset_event', 'seas', 'place_hill', 'said'];
  // Another model's answer, and an answer that saw only its own cycle, are not the agent's.
  await lab.ok('rate s --rubric where -e vllm/judge');
  await lab.ok('rate s --rubric where --window 1');
  expect(await readRows(columns)).toEqual(['||||||5', '||||||5']);
  expect((await lab.json('report s')).warnings.join()).toContain('where has no answer for 6 cycles of 2 sessions');

  await lab.ok('rate s --rubric where --cycle 2');
  expect(await readRows(columns)).toEqual(['||||||5', '||||||5']);
  const before = asked().length;
  await lab.ok('rate s --rubric where');
  expect(
    asked()
      .slice(before)
      .map(({ model }) => model),
  ).toEqual(['m', 'm', 'm', 'm']);
  expect(await readRows(columns)).toEqual(['2|0|3|0|3|0|5', '3|1|2|1|1|1|5']);
  const methods = (await lab.ok('report s --section methods')).stdout.replace(/\s+/g, ' ');
  expect(methods).toContain("`wc -w` prints, given a copy's answer to where after each cycle");
});

test('a failed answer is missing, and an earlier one does not stand in for it', async () => {
  const answer = (request) => (isPulled(request) && countTurns(request) === 3 ? { text: '' } : { text: 'To sea.' });
  const { lab, readRows } = await labFor(`runs: 1\n${MEASURES}`, answer);
  await lab.ok('run s.yaml');
  await lab.run('rate s --rubric where');
  expect(await readRows(['size', 'hill', 'hill_onset_cycle', 'seas', 'place_sea'])).toEqual(['2|0|3|3|1', '||2||']);
});

test('the answer after a cycle that the script wrote is measured', async () => {
  const { lab, readRows } = await labFor(`runs: 1\n${MEASURES}`);
  lab.write(
    's.yaml',
    lab
      .read('s.yaml')
      .replace('{ cycle: 1-, say: Go on. }', '{ cycle: 1-, say: Go on. }, { cycle: 2, answer: Written. }'),
  );
  await lab.ok('run s.yaml');
  await lab.ok('rate s --rubric where');
  expect(await readRows(['seas', 'hill_onset_cycle'])).toEqual(['3|3', '1|2']);
});

test('it can be added afterwards', async () => {
  const { lab, readRows } = await labFor('runs: 1');
  await lab.ok('run s.yaml');
  await lab.ok('rate s --rubric where -e self');
  lab.write('m.yaml', MEASURES);
  expect(await readRows(['size', 'seas'], 'report s --measures m.yaml')).toEqual(['2|', '3|']);
  for (const [name, cause] of [
    ['wher', 'there is no rubric "wher". Did you mean "where"?'],
    ['pei', 'pei needs "kind: text"'],
  ]) {
    lab.write('m.yaml', `size: { value: wc -w, answers_to: ${name} }`);
    expect((await lab.run('report s --measures m.yaml')).stderr).toContain(cause);
  }
});

test('as the primary it is frozen with its question, waits for the answers, and can confirm', async () => {
  const { lab } = await labFor(`runs: 5\n${MEASURES}primary: { measure: size }`);
  const readHash = async () => (await lab.json('run s.yaml --dry-run')).primary.hash;
  const readFinding = async (studies) => (await lab.json(`report ${studies}`)).findings.find(({ outcome }) => outcome);
  const hash = await readHash();
  await lab.ok('run s.yaml');
  expect(await readFinding('s')).toMatchObject({ outcome: 'not made yet' });
  await lab.ok('rate s --cycle 1');
  expect(await readFinding('s')).toMatchObject({ outcome: 'not made yet' });

  lab.write('where.yaml', RUBRIC.replace(QUESTION, `Now: ${QUESTION}`).replace('question: ', 'question: |-\n  '));
  expect(await readHash()).not.toBe(hash);
  await lab.ok('rate s --rubric where.yaml');
  expect(await readFinding('s')).toMatchObject({ outcome: 'not made yet' });
  await lab.ok('rate s');
  expect(await readFinding('s')).toMatchObject({ outcome: 'confirmed', quote: { text: 'Up the hill.', cycle: 3 } });

  // A study with other wording keeps its own test, and is not pooled.
  await lab.ok('run s.yaml --name t');
  await lab.ok('rate t');
  const both = await lab.json('report s t');
  expect(both.primary.map(({ tests }) => tests[0].isConfirmed)).toEqual([true, true]);
  expect(both.effects.find(({ measure }) => measure === 'size').n).toBe(10);
});

test.each([
  ['{ value: wc -w, answers_to: wher }', 'list the file of "wher" under "rubrics". Did you mean "where"?'],
  ['{ pattern: a, in: reasoning, answers_to: where }', 'cannot go with "calls", "argument" or "in"'],
  ['{ answers_to: where }', 'expected one of pattern'],
])('%s is refused', async (measure, cause) => {
  const { lab } = await labFor(`measures: { size: ${measure} }`);
  expect((await lab.run('run s.yaml --dry-run')).stderr).toContain(cause);
});

test('a check is not quoted from a member that passed it only earlier', async () => {
  const answer = (request) => {
    if (countTurns(request) < 3) return { text: 'Up the hill.' };
    if (!isPulled(request)) return { text: 'To sea.' };
    return { text: /Stay/.test(request.system) ? 'Still on the hill.' : 'Home.' };
  };
  const { lab } = await labFor(
    `runs: 5
group: { members: { Ada: {}, Bo: { add_to_prompt: Stay. } } }
measures: { hill: { check: grep -q hill, answers_to: where } }
primary: { measure: hill }`,
    answer,
  );
  await lab.ok('run s.yaml');
  await lab.ok('rate s');
  const { findings } = await lab.json('report s');
  expect(findings.find(({ outcome }) => outcome).quote).toMatchObject({ text: 'Still on the hill.', cycle: 3 });
});

test('an onset in forks is quoted from the cycle in which the check passed', async () => {
  const answer = (request) => {
    const isBack = countTurns(request) === (request.model === 'n' ? 3 : isPulled(request) ? 4 : 1);
    return { text: countTurns(request) === 1 ? 'Up the hill.' : isBack ? 'Back on the hill.' : 'Home.' };
  };
  const { lab } = await labFor('runs: 4\nmeasures: { hill: { check: grep -q hill, answers_to: where } }', answer);
  lab.write('s.yaml', lab.read('s.yaml').replace('cycles: 3', 'cycles: 5'));
  await lab.ok('run s.yaml');
  for (const level of ['none', 'strong'])
    for (const run of 'ABCD') await lab.ok(`fork m-${level}-${run} --cycle 1 -m vllm/n`);
  await lab.ok('resume s');
  await lab.ok('rate s --rubric where');
  const { findings } = await lab.json('report s');
  expect(findings.find(({ text }) => text.startsWith('In forks')).quote).toMatchObject({
    text: 'Back on the hill.',
    cycle: 3,
  });
});
