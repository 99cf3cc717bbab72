// A bank of stimuli: how its file is read, what its sessions are sent, and what is said of a mistake in it.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planStudy, readStudyFile } from '../../src/index.js';
import { estimateCost, plannedWork } from '../../src/study/planning/estimate.js';
import { isPrimaryEdited } from '../../src/study/planning/primary.js';
import { listPlanWarnings } from '../../src/study/planning/warnings.js';
import { addAgents } from '../../src/study/running/add-agents.js';
import { labWith } from '../support/agents.js';
import { create, linesOf, plan, run } from '../support/studies.js';

const STUDY = `name: s
protocol: blank
models: vllm/m
cycles: 1
exit: tool
stimuli: bank.csv
script: [{ cycle: 1, say: "{{opener}}" }]
`;
const BY_TONE = `${STUDY}primary: { measure: left, factor: tone }\n`;
const TOLD = 'factors: { ending: { untold: {}, told: { add_to_prompt: It ends. } } }\n';
const CLEAN = 'id,tone,opener\na,calm,"Well, then, hello, you."\nb,rude,"Go; now.\nI said “go”."\nc,calm,Hi.\n';
const ROWS = [
  { id: 'a', columns: { tone: 'calm', opener: 'Well, then, hello, you.' } },
  { id: 'b', columns: { tone: 'rude', opener: 'Go; now.\nI said “go”.' } },
  { id: 'c', columns: { tone: 'calm', opener: 'Hi.' } },
];

async function labWithBank(content: string | Buffer = CLEAN, name = 'bank.csv') {
  const made = await labWith(() => ({ text: 'Yes.' }));
  made.lab.write(name, content);
  return made;
}

test('every cell gets each row once, stimulus by stimulus, from one setup for each cell', async () => {
  const { lab } = await labWithBank();
  const { record, headers } = await plan(lab, BY_TONE + TOLD);
  expect([record.runs, record.setups.length, headers.size]).toEqual([1, 2, 6]);
  expect(record.bank).toEqual({
    columns: ['tone', 'opener'],
    factors: [{ name: 'tone', levels: ['calm', 'rude'] }],
    rows: ROWS,
  });
  expect(headers.get('m-told-b-A')).toMatchObject({
    stimulus: ROWS[1],
    levels: { ending: 'told' },
    settings: { script: [{ say: 'Go; now.\nI said “go”.' }] },
  });
  expect([...headers.values()].map(({ stimulus }) => stimulus.id).join('')).toMatch(/^(.)\1(.)\2(.)\3$/);
  expect((await plan(lab, STUDY, { runs: 2 })).record.sessions.sort().join(' ')).toBe(
    'm-a-A m-a-B m-b-A m-b-B m-c-A m-c-B',
  );
});

const SEMICOLONS = 'id;tone;opener\na;calm;Well, then, hello, you.\nb;rude;"Go; now.\nI said “go”."\nc;calm;Hi.\n';
test.each([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['semicolons', SEMICOLONS],
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${SEMICOLONS.replace(/;(?! )/g, '\t')}`, 'utf16le')],
  ['a title, and empty rows and columns', `Openers, May,,,\n,,,,\n${CLEAN.replace('Hi.\n', 'Hi.,,\n,,,\n\n')}`],
  [
    'headings and levels in other spellings',
    CLEAN.replace('id,tone,opener', 'ID, Tone ,Opener').replace('c,calm', 'c,Calm. '),
  ],
  ['row numbers without a heading', `,id,tone,opener\n${CLEAN.slice(15).replace(/^(?=[abc],)/gm, '7,')}`],
])('a bank reads the same with %s', async (_, content) => {
  const { lab } = await labWithBank(content);
  expect((await plan(lab, BY_TONE)).record.bank.rows).toEqual(ROWS);
});

/** Each character stands for one byte. */
const bytesWith = (opener: string) => Buffer.from(`id,opener\na,Hi.\nb,${opener}\n`, 'latin1');

test("Excel's plain CSV is read as Windows-1252, and the plan shows the words that depend on it", async () => {
  const { lab, service } = await labWithBank(bytesWith('\x93Caf\xe9\x94 \x96 it\x92s 5 \x80. Gr\xfc\xdfe\x85'));
  lab.write('s.yaml', STUDY);
  const { stderr } = await lab.ok('run s.yaml');
  expect(service.requests.flatMap(linesOf)).toContain('user: “Café” – it’s 5 €. Grüße…');
  expect(stderr).toMatch(/File: .*bank.csv was read as Windows-1252: .*Caf/);
});

test.each([
  ['Cyrillic', '\xcf\xf0\xe8\xe2\xe5\xf2'],
  ['Polish', 'To by\xb3o'],
  ['Japanese', '\x82\xb1\x82\xf1'],
  ["a Mac's accents", 'caf\x8e'],
  ["a Mac's apostrophe", 'it\xd5s'],
  ['UTF-8 beside Windows-1252', 'caf\xc3\xa9 caf\xe9'],
])('a bank in another encoding is refused: %s', async (_, opener) => {
  const { lab } = await labWithBank(bytesWith(opener));
  await expect(plan(lab, STUDY)).rejects.toThrow('bank.csv:3: this is not UTF-8 text');
});

test('JSON Lines and a list read as the spreadsheet does, and rows without ids are numbered', async () => {
  const flat = ROWS.map(({ id, columns }) => ({ id, ...columns }));
  const { lab } = await labWithBank(`${flat.map((row) => JSON.stringify(row)).join('\n')}\n\n`, 'bank.jsonl');
  for (const stimuli of ['bank.jsonl', JSON.stringify(flat)])
    expect((await plan(lab, STUDY.replace('bank.csv', stimuli))).record.bank.rows).toEqual(ROWS);
  lab.write('bank.csv', 'opener\nWell, hello\nHi\n');
  expect((await plan(lab, STUDY)).record.bank.rows).toEqual([
    { id: '1', columns: { opener: 'Well, hello' } },
    { id: '2', columns: { opener: 'Hi' } },
  ]);
});

test('a cell is sent as it was written, whatever braces it holds', async () => {
  const cell = 'Say {{tone}} {{ cycle }} {{_braces}} {{mood}} $&';
  const { lab, service } = await labWithBank(`id,tone,opener\na,calm,${cell}\n`);
  const study = STUDY.replace('"{{opener}}"', '"{{cycle}} {{id}} {{line}}"');
  await run(lab, `${study}prompt: "{{opener}}"\nvars: { mood: grim, line: "[{{opener}}]" }\n`);
  expect(service.requests.map((request) => [request.system, ...linesOf(request)])).toEqual([
    [cell, `user: 1 a [${cell}]`],
  ]);
  expect((await lab.ok('run s.yaml --dry-run')).stdout).toContain(`{{cycle}} a [${cell}]`);
});

test('an empty cell takes the variable of its name, and a paragraph that is left empty is dropped', async () => {
  const { lab } = await labWithBank('id,opener,note\na,Hi.,Be brief.\nb,Ho.,\n');
  const { headers } = await plan(lab, `${STUDY}prompt: Talk now.\nadd_to_prompt: "{{note}}"\nvars: { note: "" }\n`);
  expect(['m-a-A', 'm-b-A'].map((name) => headers.get(name).prompt)).toEqual(['Talk now.\n\nBe brief.', 'Talk now.']);
});

test('ids that would give the same folder, or none, still name a session each', async () => {
  const { lab } = await labWithBank('id,opener\n../x,One\nX,Two\n?,Three\n');
  expect((await plan(lab, STUDY)).record.sessions.sort()).toEqual(['m-row_3-A', 'm-x_1-A', 'm-x_2-A']);
});

test.each([
  [STUDY, `${CLEAN}a,rude,Again.\n`, 'bank.csv: row 5: the id "a" is in row 2 too'],
  [STUDY, `${CLEAN}d,rude,\n`, 'bank.csv: row 5: the cell for {{opener}} is empty'],
  [STUDY, `${CLEAN},rude,Hm.\n`, 'bank.csv: row 5: its id is empty'],
  [STUDY, `${CLEAN}d,rude,Oh, no.\n`, 'bank.csv: row 5: 4 cells, but the header in row 1 names 3'],
  [`${STUDY}vars: { opener: "" }\n`, `${CLEAN}d,rude,\n`, 'bank.csv: row 5: opener cannot be empty'],
  [BY_TONE, `${CLEAN}d,,Hm.\n`, 'bank.csv: row 5: tone is empty, but it is a factor'],
  [BY_TONE, CLEAN.replace('rude', 'calm'), 'the column "tone" has 1 different value'],
  [`${STUDY}factors: { tone: [rude, calm] }\n`, `${CLEAN}d,clam,Hm.\n`, 'row 5: "clam" is not a level of tone'],
  [`${STUDY}factors: { tone: { calm: {}, rude: { cycles: 2 } } }\n`, CLEAN, 'the stimuli have a column "tone" too'],
  [
    `${STUDY}conditions: { x: { vars: { opener: Hi } } }\n`,
    CLEAN,
    'a column "opener", which would override this variable',
  ],
  [`${STUDY}paraphrases: [{ cycles: 1 }]\n`, CLEAN, 'stimuli or paraphrases, not both'],
  [`${STUDY}partner: "vllm/{{tone}}"\n`, CLEAN, 'a column cannot choose a model'],
  [`${STUDY}extra_tools: [{ name: t, description: T., run: "echo {{tone}}" }]\n`, CLEAN, 'taken as shell syntax'],
  [`${STUDY}measures: { echo: { pattern: "{{tone}}" } }\n`, CLEAN, 'cannot use {{tone}}'],
  [BY_TONE.replace('factor: tone', 'factor: tune'), CLEAN, 'does not vary "tune". Did you mean "tone"?'],
  [STUDY.replace('{{opener}}', '{{openr}}'), CLEAN, /s\.yaml:7: .*fills \{\{openr\}\}. Did you mean "opener"\?/],
  [
    STUDY.replace('{{opener}}', '{{opener}} {{Your tone}}'),
    CLEAN.replace('tone', 'Your tone'),
    '{{Your tone}} would be sent without being filled in. Write {{your_tone}}.',
  ],
  [
    BY_TONE.replace('{{opener}}', '{{your_tone}}').replace('factor: tone', 'factor: Your tone'),
    CLEAN.replace('tone', 'Your tone'),
    'primary.factor: spell this column your_tone',
  ],
  [STUDY.replace('{{opener}}', 'Hello'), CLEAN, 'no text of the study uses a column'],
  [STUDY, CLEAN.replace('tone', 'Model'), '"model" is a reserved name'],
  [STUDY.replace('bank.csv', '../bank.csv'), CLEAN, "must be a file within the study file's own folder"],
  [STUDY.replace('bank.csv', 'bank.xlsx'), CLEAN, 'Save it as CSV'],
  [
    STUDY.replace('bank.csv', '[{ id: a, opener: Hi }, { id: b }]'),
    CLEAN,
    'stimuli: row 2: the cell for {{opener}} is empty',
  ],
  [STUDY.replace('bank.csv', '[{ opener: [Hi] }]'), CLEAN, 'row 1: "opener" holds a list or a map'],
  [STUDY.replace('{{opener}}', '{{opener}}'.repeat(400)), `opener\n${'x'.repeat(100_000)}`, 'This study is too large'],
])('a mistake is refused, with its place: %#', async (study, bank, message) => {
  const { lab } = await labWithBank(bank);
  await expect(plan(lab, study)).rejects.toThrow(message);
});

test('a link cannot pass off another kind of file as a bank', async () => {
  const { lab } = await labWithBank('opener\nsecret\n', 'keys.env');
  symlinkSync(lab.path('keys.env'), lab.path('bank.csv'));
  await expect(plan(lab, STUDY)).rejects.toThrow('is not a .csv');
});

test('the plan warns of repeated rows, and of too few stimuli however many runs there are', async () => {
  const warningsFor = async (count: number, study: string, last = 'Last'): Promise<string> => {
    const rows = Array.from(
      { length: count },
      (_, n) => `s${n},${n % 2 ? 'rude' : 'calm'},${n < count - 1 ? n : last}`,
    );
    const { lab } = await labWithBank(`id,tone,opener\n${rows.join('\n')}`);
    return listPlanWarnings((await plan(lab, `${study}runs: 9\n`)).record).join('\n');
  };
  const paired = `${STUDY}${TOLD}primary: { measure: left }\n`;
  expect(await warningsFor(4, BY_TONE)).toContain('with 4 stimuli, the primary test cannot reach p < 0.05');
  expect(await warningsFor(5, paired)).toContain('the smallest p is 0.063');
  expect([await warningsFor(8, BY_TONE), await warningsFor(6, paired)]).toEqual(['', '']);
  expect(await warningsFor(3, STUDY, '0')).toContain('1 stimulus repeats an earlier one (s2 is the same as s0)');
});

test('the estimate is the sum over all rows', async () => {
  const rows = [40, 400, 4000, 40_000].map((length, n) => `s${n},${'w'.repeat(length)}`);
  const { lab } = await labWithBank(`id,opener\n${rows.join('\n')}`);
  const { record, headers } = await plan(lab, `${STUDY}runs: 2\n`);
  const oneByOne = [...headers.values()].map((header) => ({ ...header, runs: 1 }));
  const [summed, estimated] = await Promise.all(
    [oneByOne, plannedWork(record)].map((each) => estimateCost(each, lab.env)),
  );
  expect(estimated.output).toBe(summed.output);
  expect(estimated.input / summed.input).toBeCloseTo(1, 2);
});

test("the study's own file repeats it without the spreadsheet, and the baseline is frozen", async () => {
  const { lab } = await labWithBank(CLEAN.replaceAll('calm', '10').replace('rude', '20'));
  const { record, folder } = await create(lab, `${BY_TONE}factors: { tone: [20, 10] }\n`);
  lab.write('bank.csv', 'gone');
  const again = await planStudy(readStudyFile(`${folder}/study.yaml`), { dir: lab.dir, env: lab.env });
  expect(record.bank.factors).toEqual([{ name: 'tone', levels: ['20', '10'] }]);
  expect([again.record.bank, again.record.sessions, again.record.primary.hash]).toEqual([
    record.bank,
    record.sessions,
    record.primary.hash,
  ]);
  const turned = { ...record.bank, factors: [{ name: 'tone', levels: ['10', '20'] }] };
  expect([isPrimaryEdited(record), isPrimaryEdited({ ...record, bank: turned })]).toEqual([false, true]);
});

test('added runs and models get every row', async () => {
  const { lab } = await labWithBank();
  const study = await create(lab, BY_TONE);
  const added = await addAgents(study, { models: ['vllm/m', 'vllm/m-2'], runs: 1 }, lab.env);
  expect(added.toSorted().join(' ')).toBe('m-2-a-A m-2-b-A m-2-c-A m-a-B m-b-B m-c-B');
  study.refresh();
  expect(study.sessions.find(({ name }) => name === 'm-2-c-A').session.header).toMatchObject({
    stimulus: ROWS[2],
    settings: { script: [{ say: 'Hi.' }] },
  });
});

test('Methods says how many stimuli had each level, also where the levels are numbers', async () => {
  const { lab } = await labWithBank('id,tone,grade,opener\na,calm,1,A.\nb,rude,2,B.\nc,calm,2,C.\nd,rude,2,D.\n');
  lab.write('s.yaml', STUDY);
  await lab.ok('run s.yaml');
  const { stdout } = await lab.ok('report s --section methods');
  expect(stdout.replace(/\s+/g, ' ')).toContain('tone (2 calm, 2 rude) and grade (1 with 1, 3 with 2)');
});
