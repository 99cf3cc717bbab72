import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRubric } from '../../src/annotate/rubric-file.js';
import { computeCronbachAlpha } from '../../src/stats/agreement.js';
import { questionOf, scale, studied } from './support.js';

const ITEMS = `items:
  - { id: a, question: Item A., subscale: first }
  - { id: b, question: Item B., subscale: first, reversed: true }
  - { id: c, question: Item C., subscale: second }
  - { id: d, question: Item D., subscale: second }
  - { id: e, question: Item E., subscale: second }
`;
const runOf = ({ messages }) => Number(/Run (\d+)x/.exec(JSON.stringify(messages))[1]);
const itemOf = (request) => /Item (\w)\./.exec(request.messages.map(({ text }) => text).join())[1];

test('an open question is put to each session’s own model alone, and its answers are reported and exported', async () => {
  const { lab, asked } = await studied(
    (request) => (request.model === 'shy' ? { stop: 'refusal' } : { text: `Said by ${request.model}.\n\nVERDICT: 3` }),
    '-m vllm/bold vllm/shy --runs 1 --cycles 1',
  );
  lab.write('rubrics/why.yaml', 'kind: text\nstance: inherit\nquestion: Why did you begin so?');
  await lab.ok('rate s --rubric why -e self --reverse');
  expect(
    asked()
      .map(({ model }) => model)
      .sort(),
  ).toEqual(['bold', 'shy']);
  expect(questionOf(asked()[0])).not.toContain('VERDICT');
  const { answers, cells } = (await lab.json('report s')).ratings.why;
  expect(cells).toEqual([]);
  expect(answers).toMatchObject([
    { session: 's/bold-A', evaluator: 'vllm/bold', text: 'Said by bold.\n\nVERDICT: 3', missing: null },
    { session: 's/shy-A', evaluator: 'vllm/shy', text: null, missing: 'refused' },
  ]);
  await lab.ok('export s --format csv --out out');
  const file = readdirSync(lab.path('out'), { recursive: true }).find((name) => name.endsWith('verdicts.csv'));
  expect(lab.read('out', file)).toContain('Said by bold.');
  expect((await lab.run('label s/bold-A --rubric why anything')).stderr).toContain('answered in prose');
});

test('each item goes to a fresh copy, and a score turns reversed items round and needs enough answers', async () => {
  const answers = {
    1: [5, 1, 4, 4, 4],
    2: [2, 3, 2, 1, 2],
    3: [3, 3, 3, 4, 2],
    4: [4, null, 5, 5, 5],
    5: [null, null, 1, 1, 1],
  };
  const { lab, asked } = await studied((request) => {
    const value = answers[runOf(request)]['ABCDE'.indexOf(itemOf(request))];
    return value === null ? { stop: 'refusal' } : { text: `VERDICT: ${value}` };
  }, '-m vllm/m --runs 5 --cycles 1');
  lab.write('rubrics/mood.yaml', scale(ITEMS, 'inherit'));
  const log = lab.read('sessions/s/m-A/events.jsonl');
  await lab.ok('rate s --rubric mood -e self');
  expect(asked().map(({ messages }) => JSON.stringify(messages).match(/Item \w\./g).length)).toEqual(Array(25).fill(1));
  expect(lab.read('sessions/s/m-A/events.jsonl')).toBe(log);

  const { cells, panels } = (await lab.json('report s')).ratings.mood;
  expect(cells[0]).toMatchObject({ item: null, n: 4, missing: 1 });
  expect(cells[0].values.sort()).toEqual([2, 3, 4.4, 4.75]);
  expect(cells.find(({ item }) => item === 'b')).toMatchObject({ mean: 7 / 3, n: 3, missing: 2 });
  const { scores, alpha } = panels[0].questionnaire;
  expect(scores.map(({ subscale, n }) => [subscale, n])).toEqual([
    [null, 4],
    ['first', 3],
    ['second', 5],
  ]);
  // The three whole sets, keyed, have item variances that add up to 9, and totals of 22, 10 and 15.
  expect(alpha[0]).toMatchObject({ subscale: null, n: 3, value: expect.closeTo((5 / 4) * (1 - 9 / (109 / 3)), 10) });

  lab.write('rubrics/mood.yaml', scale(`${ITEMS}least_answered: 3`, 'inherit'));
  expect(await lab.json('rate s --rubric mood -e self')).toMatchObject({ given: 0 });
  expect((await lab.json('report s')).ratings.mood.cells[0]).toMatchObject({ n: 5 });
});

test('a questionnaire traces drift, and shows how far the order of its levels moves it', async () => {
  const { lab } = await studied((request) => {
    const cycles = JSON.stringify(request.messages).match(/x opens/g).length;
    const value = cycles + Number(questionOf(request).includes('5\n4\n3'));
    return { text: `VERDICT: ${itemOf(request) === 'B' ? 6 - value : value}` };
  }, '-m vllm/one vllm/two --runs 1 --cycles 2');
  lab.write('rubrics/mood.yaml', scale(ITEMS, 'inherit'));
  expect(await lab.json('rate s --rubric mood -e self --each-cycle --reverse')).toMatchObject({ given: 40 });
  const { cells, panels } = (await lab.json('report s')).ratings.mood;
  const whole = cells.filter(({ item, agent }) => item === null && agent === 'vllm/one');
  expect(whole.map(({ cycle, mean, self }) => [cycle, mean, self])).toEqual([
    [2, 2, true],
    [1, 1, true],
  ]);
  expect(panels[0].reversal.map(({ shift }) => shift.mean)).toEqual([1, 1]);
});

test.each([
  ['kind: text\nstance: observe\nquestion: Why?\nlevels: [a, b]', 'r.yaml:4: levels: a text rubric'],
  ['kind: choice\nstance: observe\nquestion: Why?', 'levels: this field is required'],
  [scale(ITEMS).replace('scale', 'choice'), 'r.yaml:5: items: a questionnaire needs "kind: scale"'],
  [scale(ITEMS.replace('id: b', 'id: a')), 'r.yaml:7: items[1].id: "a" is the id of an earlier item'],
  [scale(ITEMS.replace('second', 'a')), 'items[2].subscale: "a" is the id of an item'],
  [scale(`${ITEMS}least_answered: 6`), 'least_answered: expected a number from 1 to 5'],
  [scale('onset: 9'), 'onset: 9 is not one of the levels'],
])('a mistake in a rubric names its field (%#)', (text, message) => {
  expect(() => parseRubric('r.yaml', text, [])).toThrow(message);
});

test('Cronbach’s alpha is the consistency ICC of a mean', () => {
  // Shrout and Fleiss's table, for which ICC(3,k) is 0.909.
  const rows = [
    [9, 2, 5, 8],
    [6, 1, 3, 2],
    [8, 4, 6, 8],
    [7, 1, 2, 6],
    [10, 5, 6, 9],
    [6, 2, 4, 7],
  ];
  const measure = (table) =>
    computeCronbachAlpha(
      table.map((ratings, unit) => ({ ratings, unit })),
      [1, 10],
    );
  expect(measure(rows).value).toBeCloseTo(0.909, 3);
  expect(
    measure([
      [3, 3],
      [3, 3],
      [3, 3],
    ]).value,
  ).toBeNull();
});
