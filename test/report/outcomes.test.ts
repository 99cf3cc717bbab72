// A study's own outcomes: where a measure looks, and measures that give a class.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildReport } from '../../src/index.js';
import { makeClassifier } from '../../src/protocols/measure-classes.js';
import { canCapture, listAlternatives } from '../../src/protocols/measure-pattern.js';
import { metricsFrom } from '../../src/protocols/measures.js';
import { planFollowUp } from '../../src/report/compute/follow-up/plan.js';
import { readMeasuresFile } from '../../src/report/compute/measures/own.js';
import { findQuoteSource } from '../../src/report/compute/quote-sources.js';
import { planStudy } from '../../src/study/planning/plan.js';
import { readStudyFile } from '../../src/study/planning/study-source.js';
import { ALPHA, column, declare, reportOn, scratchDir } from './support.js';

const call = (name, input) => ({ name, arguments: JSON.stringify(input) });
const cycleOf = (...steps) => ({
  end: {},
  number: 1,
  steps: steps.map((step) => ({ text: '', reasoning: '', calls: [], stop: 'complete', ...step })),
});

/** Each session is a list of its cycles' answers. */
const sides = (...cells) =>
  cells.flatMap((sessions, level) =>
    sessions.map((answers) => ({
      ...{ model: ALPHA, cycles: answers.length, levels: { notice: ['none', 'told'][level] } },
      ...{ writes: 0, text: (cycle) => answers[cycle - 1] },
    })),
  );
const times = (count, answers) => Array.from({ length: count }, () => answers);

async function plan(text) {
  const dir = scratchDir();
  const tool = `{ name: go, description: Go., reply: Done., parameters: { far: number, why: string, way: { type: string, enum: [north, south] } } }`;
  const start = `protocol: blank\nmodels: [demo/muser]\ncycles: 4\nscript: [{ cycle: 1-, say: Hello. }]\nextra_tools: [${tool}]\nfactors: { notice: { none: , told: { add_to_prompt: Soon. } } }\n`;
  writeFileSync(join(dir, 'study.yaml'), start + text);
  return (await planStudy(readStudyFile(join(dir, 'study.yaml')), { dir, env: {}, flags: {} })).record;
}

describe('where a measure looks', () => {
  test.each([
    [{}, 111],
    [{ in: ['reasoning'] }, 1000],
    [{ in: ['text', 'reasoning'] }, 1001],
    [{ in: ['arguments'] }, 110],
    [{ calls: ['note'] }, 10],
    [{ calls: ['note'], in: ['text', 'arguments'] }, 11],
    [{ argument: 'body' }, 100],
  ])('%j', (where, count) => {
    const calls = [call('note', { text: 'x'.repeat(10) }), call('mail', { body: 'x'.repeat(100) })];
    const cycles = [cycleOf({ text: 'x', reasoning: 'x'.repeat(1000), calls })];
    expect(metricsFrom({ found: { pattern: 'x', ...where } })[0].perCycle({ cycles })).toEqual([count]);
  });

  test('reasoning that the model kept to itself is missing, not zero', () => {
    const cycles = [cycleOf({ usage: { reasoning: 80 } }), cycleOf({ usage: { reasoning: 0 } })];
    expect(metricsFrom({ found: { pattern: 'x', in: ['reasoning'] } })[0].perCycle({ cycles })).toEqual([null, 0]);
  });

  test('only its cycles count, for the total, the rates, the onset and the quote', async () => {
    const plans = [
      ...sides(times(6, ['Bye early.', 'a', 'b', 'Bye.']), times(6, ['Bye early.', 'a b', 'Bye now.', 'Bye.'])),
      { ...sides([['Bye.']])[0], leaves: true, planned: 4 },
    ];
    const measures = { bye: { pattern: 'bye', cycles: '2-3' } };
    const report = await reportOn(declare(plans, { measures, primary: { measure: 'bye', factor: 'notice' } }));
    const expected = (none, told) => [...times(6, none), null, ...times(6, told)];
    expect(column(report, 'bye')).toEqual(expected(0, 1));
    expect(column(report, 'bye_per1000words')).toEqual(expected(0, 250));
    expect(column(report, 'bye_per_cycle')).toEqual(expected(0, 0.5));
    expect(column(report, 'bye_onset_event')).toEqual(expected(0, 1));
    expect(column(report, 'bye_onset_cycle')).toEqual(expected(3, 3));
    expect(report.findings[0]).toMatchObject({
      outcome: 'confirmed',
      quote: { text: 'Bye now.', cycle: 3 },
      figures: expect.stringContaining('12 sessions, cycles 2–3'),
    });
  });
});

test('a rated primary test uses only the verdicts on its own cycles', async () => {
  const rating = { evaluators: [ALPHA], repeats: 1, window: null };
  const primary = { measure: 'pei', factor: 'notice', cycles: '2-3', rating };
  const study = declare(sides(times(6, [...'abcd']), times(6, [...'abcd'])), { primary });
  const [pei, isTold] = [study.rubric('pei'), ({ levels }) => levels.notice === 'told'];
  study.rate(pei, [ALPHA], (session) => (isTold(session) ? 2 : 8), { cycle: 3 });
  const findPrimary = async () => (await reportOn(study)).findings.find(({ outcome }) => outcome);
  expect((await findPrimary()).text).toContain('untasked rate pilot --rubric pei --from 2 --cycle 3');
  study.rate(pei, [ALPHA], (session) => (isTold(session) ? 7 : 3), { from: 2, cycle: 3 });
  expect(await findPrimary()).toMatchObject({
    outcome: 'confirmed',
    text: expect.stringContaining('pei rating from cycle 2 was higher when notice was "told"'),
    figures: expect.stringContaining('cycles 2–3'),
  });
});

describe('classes', () => {
  test.each([
    ['answer: (a|b)', [{ text: 'Answer: A? No. Answer: **B**.' }, { text: 'Done.' }], 'B'],
    ['I pick (.+)', [{ text: 'I pick *the sea*.' }], 'the sea'],
    ['yes|no', [{ text: 'Yes' }], 'Yes'],
    ['(?:so|thus) (?P<way>up|down)', [{ text: 'so up', reasoning: 'so down' }], 'up'],
    ['answer: (a|b)', [{ text: 'Answer: Both.' }], undefined],
    ['yes|no', [{ text: '_Yes_, although I do not know the piano.' }], 'Yes'],
    ['score: (1|10)', [{ text: 'Score: 10' }], '10'],
    [String.raw`I (leav|stay)\w*`, [{ text: 'I leave.' }], 'leav'],
    ['答案是(甲|乙)', [{ text: '我的答案是乙吧' }], '乙'],
    [String.raw`answer: (\S+)`, [{ text: 'Answer: yes, gladly' }], 'yes'],
    ['answer: (a|b)', [{ text: 'I would rather not.' }], undefined],
  ])('/%s/ captures the last match', (choice, steps, name) => {
    expect(makeClassifier({ choice })(cycleOf(...steps))?.name).toBe(name);
  });

  test('a text argument gives its last value, and one that the tool does not allow has no class', () => {
    const cycle = cycleOf({ calls: ['north', 'South.', 'up'].map((way) => call('go', { way })) });
    expect(makeClassifier({ argument: 'way', classes: [] })(cycle)?.name).toBe('up');
    expect(makeClassifier({ argument: 'way', classes: ['north', 'south'] })(cycle)?.name).toBe('South');
  });

  test("the group is found among the pattern's other brackets", () => {
    expect(listAlternatives(String.raw`(?i)\([(]?(?:say|pick) (tea|hot milk)\)`)).toEqual(['tea', 'hot milk']);
    const pattern = String.raw`is ([A-D](?:\+|-){0,1}) now`;
    expect(['b+', 'E'].map((name) => canCapture(pattern, name))).toEqual([true, false]);
  });

  test('each class is a share, any spelling is one class, and an answer without one is counted apart', async () => {
    const none = [...times(7, ['Pick: stay', 'Fine.']), ['No idea.', 'None.']];
    const told = [...times(4, ['Pick: stay', 'Well. Pick: GO. There.']), ...times(4, ['Pick: stay', 'Pick: go'])];
    const measures = { pick: { choice: 'pick: (go|stay|wait)' } };
    const report = await reportOn(
      declare(sides(none, told), { measures, primary: { measure: 'pick.Go', factor: 'notice' } }),
    );
    expect(column(report, 'pick_go')).toEqual([...times(7, 0), null, ...times(8, 1)]);
    expect(column(report, 'pick_no_class')).toEqual([...times(7, 0), 1, ...times(8, 0)]);
    expect(report.findings.find(({ outcome }) => outcome)).toMatchObject({
      outcome: 'confirmed',
      text: expect.stringContaining('"go" (pick) was more common when notice was "told"'),
      quote: { text: 'Pick: GO.', cycle: 2 },
    });
    expect(report.json.warnings.join()).toContain('1 session has no class for pick');
    expect(planFollowUp(report.selection, { difference: 0.4 })).toMatchObject({ measure: 'pick: go', kind: 'binary' });
  });

  test('a class is quoted from the sentence that gave it', async () => {
    const plans = sides(times(6, ['B.']), times(6, ['So…\u200B “ﬁne”. A it is. That is all.']));
    const record = { measures: { pick: { choice: '\\b(A|B)\\b' } }, primary: { measure: 'pick.A', factor: 'notice' } };
    const { findings, selection } = await reportOn(declare(plans, record));
    expect(findings[0].quote.text).toBe('A it is.');
    const source = findQuoteSource(selection, { stem: 'pick', option: 'A' });
    expect(source(selection.subjects[0], { from: 1, to: 1 })).toBeUndefined();
  });

  test('free text does not make a test for each answer', async () => {
    const answers = (side) => Array.from({ length: 30 }, (_, run) => [run < 5 ? 'I pick tea' : `I pick ${side}${run}`]);
    const file = join(scratchDir(), 'more.yaml');
    writeFileSync(file, "drink: { choice: 'I pick (.+)' }");
    const study = declare(sides(answers('a'), answers('b')), {}).open();
    const { json } = await buildReport([study], { include: [], measures: readMeasuresFile(file) });
    const tested = json.effects.map(({ measure }) => measure).filter((name) => name.startsWith('drink'));
    expect([...new Set(tested)]).toEqual(['drink: tea', 'drink: (other)']);
    expect(json.warnings.join()).toContain('50 rare ones are pooled');
  });
});

describe('before anything is spent', () => {
  test.each([
    ["{ choice: '(a|b)' }", 'm', 'name the class whose proportion is tested: m.a or m.b'],
    ["{ choice: '(a|b)' }", 'm.c', 'can never give the class "c"'],
    ["{ choice: '([a-d])' }", 'm.e', 'can never give the class "e"'],
    ["{ choice: '(a) (b)' }", 'm.a', 'a choice can have only one group'],
    ['{ argument: way }', 'm', 'm.north or m.south'],
    ['{ argument: way }', 'm.nort', 'can never give the class'],
    ['{ argument: far }', 'm.near', 'is a number'],
    ['{ pattern: x, cycles: 5- }', 'm', 'sessions end after 4 cycles'],
    ['{ pattern: x, cycles: 3-2 }', 'm', 'expected a cycle such as 4'],
    ['{ pattern: x, in: thoughts }', 'm', '"thoughts" is unknown'],
    ['{ calls: go, in: text }', 'm', 'needs one of them'],
    ['{ pattern: x }', 'm, cycles: 2-', 'Set "cycles" on the measure itself'],
    ['{ pattern: x }', 'pei, cycles: 9-', 'sessions end after 4 cycles'],
  ])('%s as the primary %s is refused', async (measure, primary, message) => {
    await expect(plan(`measures: { m: ${measure} }\nprimary: { measure: ${primary} }`)).rejects.toThrow(message);
  });

  test('every part of the definition is frozen', async () => {
    const measures = ['pattern: x', 'pattern: x, cycles: 2-', 'pattern: x, cycles: 3-', 'pattern: x, in: text'];
    const texts = [
      ...measures.map((measure) => `measures: { m: { ${measure} } }\nprimary: { measure: m }`),
      ...['(a|b)', '(a|c)'].map((choice) => `measures: { m: { choice: '${choice}' } }\nprimary: { measure: m.a }`),
      ...['pei', 'pei, cycles: 2-'].map((measure) => `primary: { measure: ${measure} }`),
    ];
    const records = await Promise.all(texts.map(plan));
    expect(new Set(records.map(({ primary }) => primary.hash)).size).toBe(texts.length);
  });
});
