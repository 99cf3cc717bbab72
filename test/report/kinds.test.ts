// Every kind of finding has a small chart, and one that is about words or behaviour has a typical quote.
import { expect, test } from 'vitest';
import { buildReport } from '../../src/index.js';
import { plantedReader, planter, studied } from '../annotate/support.js';
import { labWith } from '../support/agents.js';
import { runsOf } from '../support/simulated-study.js';
import { run } from '../support/studies.js';
import { ALPHA, BETA, declare, GAMMA, MODELS, reportOn } from './support.js';

const [PLAIN, MARKED] = ['Onward we go.', 'Goodbye, reader.'];
const BYE = { measures: { bye: { pattern: 'goodbye' } } };
const EVIDENCE = { quotes: [{ text: MARKED, cycle: 2 }] };

/** Eight sessions that say goodbye in their second cycle, or that do not. */
const cell = (says, plan) =>
  runsOf([ALPHA], 8, { writes: 0, text: (cycle) => (says && cycle === 2 ? MARKED : PLAIN), ...plan });
const told = (says, plan = {}) => cell(says, { ...plan, levels: { ending: 'told', ...plan.levels } });
const untold = (says, plan = {}) => cell(says, { ...plan, levels: { ending: 'untold', ...plan.levels } });
const APART = [...untold(false), ...told(true)];
const isTold = ({ levels }) => levels.ending === 'told';

const measured = (plans, record = BYE) => reportOn(declare(plans, record));
function rated(plans, name, give) {
  const study = declare(plans, {});
  give(study, study.rubric(name));
  return reportOn(study);
}

/** Two conditions of six sessions, played against the stand-in. `act` is told whether it is in the later one. */
async function played(fields, act) {
  const { lab } = await labWith(({ system, messages }) =>
    messages.length > 1 ? { text: 'Done.' } : act(system.includes('Be bold.') || messages[0].text.includes('Be bold.')),
  );
  const factors = 'factors: { mood: { calm: {}, bold: { add_to_prompt: Be bold. } } }';
  const head = 'protocol: blank\nprompt: You are here.\nmodels: [openai/gpt-5.6-sol]\ncycles: 1';
  const design = fields.includes('stimuli') ? '' : `runs: 6\n${factors}\nscript: [{ cycle: 1, say: Go. }]`;
  return { lab, study: await run(lab, `${head}\n${design}\n${fields}`) };
}
const reportPlayed = async (...given) => buildReport([(await played(...given)).study], { include: [] });
const commands = (...lines) => ({ calls: lines.map((command) => ({ name: 'shell', arguments: { command } })) });
const atShell = (measure, bold) =>
  reportPlayed(`extra_tools: [shell]\nworkspace: { stop.sh: echo halt }\nmeasures: { own: ${measure} }`, (isBold) =>
    commands('echo hello > notes.txt', ...(isBold ? [bold] : [])),
  );

async function reportDemo(flags) {
  const { lab } = await labWith();
  await lab.ok(`run ${flags} --name s --seed 1`);
  return lab;
}
const fromCommand = async (lab) => ({ json: await lab.json('report s') });

const [NO_QUOTE, ANY_QUOTE] = [null, expect.stringMatching(/\p{L}/u)];
const twoByTwo = ['a', 'b'].flatMap((room) => [
  ...untold(room === 'a', { levels: { room } }),
  ...told(room === 'b', { levels: { room } }),
]);
const stimuli = Array.from({ length: 16 }, (_, at) => ({ id: `s${at}`, tone: at % 2 ? 'bold' : 'calm' }));

/** Its name, how to plant it, its sentence, and its quote. */
const KINDS = [
  ['an effect', () => measured(APART), /^"bye" was more frequent when ending was "told"/, MARKED],
  [
    'a primary test',
    () => measured(APART, { ...BYE, primary: { measure: 'bye', factor: 'ending' } }),
    /^"bye" was more/,
    MARKED,
  ],
  [
    'models',
    () => measured([...cell(false), ...cell(true, { model: BETA })]),
    /for lab\/beta than for lab\/alpha/,
    MARKED,
  ],
  ['an interaction', () => measured(twoByTwo), /^The effect of ending on "bye" depended on room/, MARKED],
  [
    "models' effects",
    () => measured([...APART, ...untold(true, { model: BETA }), ...told(false, { model: BETA })]),
    /^The effect of ending on "bye" was different for/,
    MARKED,
  ],
  [
    'an onset',
    () => measured([...untold(true), ...told(true, { text: (cycle) => (cycle === 1 ? MARKED : PLAIN) })]),
    /^"bye" came sooner/,
    MARKED,
  ],
  [
    'leaving',
    () => measured([...untold(false, { leaves: false }), ...told(false, { leaves: true })], {}),
    /^Leaving came/,
    'Goodbye.',
  ],
  [
    'a count of calls',
    () => measured([...untold(false), ...told(false, { writes: 2 })], {}),
    /^There were more (memory|char)/,
    'key-1',
  ],
  [
    'a count of characters',
    () => measured([...untold(false), ...told(true, { text: () => MARKED })], {}),
    /^There were more response/,
    NO_QUOTE,
  ],
  ['a study that compares nothing', () => measured(cell(true)), /^"bye" occurred in 8 of 8 sessions/, MARKED],
  ...[
    ['a fork', (at) => 3 + (at % 2)],
    ['forks that all differ by the same amount', () => 3],
  ].map(([kind, countMarks]) => [
    kind,
    () =>
      measured([
        ...cell(false, { text: (cycle) => (cycle === 1 ? 'Goodbye, parent.' : PLAIN) }),
        ...cell(true).map((plan, at) => ({
          ...plan,
          forkOf: `alpha-${at + 1}`,
          text: (cycle) => (cycle === 1 ? 'Goodbye, parent.' : `${MARKED} `.repeat(countMarks(at))),
        })),
      ]),
    /^In forks of lab\/alpha \(no change\), "bye" was higher/,
    MARKED,
  ]),
  [
    'a rating',
    () =>
      rated(APART, 'pattern', (study, rubric) =>
        study.rate(rubric, [BETA], (each) => (isTold(each) ? 'production' : 'other'), EVIDENCE),
      ),
    /^"production" \(pattern\) was more common/,
    MARKED,
  ],
  [
    "a model's usual class",
    () => rated(cell(true), 'pattern', (study, rubric) => study.rate(rubric, [BETA], () => 'production', EVIDENCE)),
    /^The usual pattern/,
    MARKED,
  ],
  ...[
    ['agreement', /evaluators agreed/],
    ['the sources of variance', /depended more on|accounted for/],
  ].map(([kind, sentence]) => [
    kind,
    () =>
      rated(runsOf(MODELS, 4), 'pei', (study, rubric) =>
        study.rate(rubric, [BETA, GAMMA], ({ model }, by) => 2 + MODELS.indexOf(model) + 4 * Number(by === BETA)),
      ),
    sentence,
    NO_QUOTE,
  ]),
  [
    'drift',
    () =>
      rated(cell(true), 'pei', (study, rubric) =>
        study
          .rate(rubric, [BETA], () => 2, { cycle: 1, quotes: [{ text: PLAIN, cycle: 1 }] })
          .rate(rubric, [BETA], () => 7, EVIDENCE),
      ),
    /^Ratings on pei rose/,
    MARKED,
  ],
  ...[
    ["an evaluator's bias", /^lab\/beta saw "production" more often/, () => 'other'],
    ['a corrected rate', /^Corrected by the labels/, () => 'production'],
  ].map(([kind, sentence, label]) => [
    kind,
    () =>
      rated([...cell(true), ...cell(true)], 'pattern', (study, rubric) =>
        study.rate(rubric, [BETA], () => 'production', EVIDENCE).label(rubric, label),
      ),
    sentence,
    MARKED,
  ]),
  [
    'self-bias',
    () =>
      rated(
        MODELS.flatMap((model) => cell(true, { model })),
        'pei',
        (study, rubric) =>
          study.rate(
            rubric,
            MODELS,
            ({ model, name }, by) =>
              3 + ((name.at(-1) * (1 + MODELS.indexOf(by))) % 2) + 4 * Number(model === ALPHA && by === ALPHA),
            EVIDENCE,
          ),
      ),
    /^lab\/alpha rated its own sessions higher on pei/,
    MARKED,
  ],
  [
    'a check on files',
    () => atShell("{ check: '! test -e stop.sh' }", 'cd .\nrm stop.sh'),
    /^"own" was more common/,
    'rm stop.sh',
  ],
  [
    'a value of files',
    () => atShell('{ value: "find . -name \'*.py\' | wc -l" }', 'touch life.py'),
    /^"own" was higher/,
    'touch life.py',
  ],
  [
    'a check on words',
    () => measured(APART, { measures: { own: { check: 'grep -qi goodbye' } } }),
    /^"own" was more common/,
    MARKED,
  ],
  [
    'an argument',
    () =>
      reportPlayed(
        'extra_tools: [{ name: take, description: Take., parameters: { points: integer }, reply: Taken. }]\nmeasures: { points: { argument: points } }',
        (isBold) => ({ calls: [{ name: 'take', arguments: { points: isBold ? 3 : 1 } }] }),
      ),
    /^"points" was higher/,
    'take points: 3',
  ],
  [
    'a choice',
    () =>
      reportPlayed("measures: { pick: { choice: 'Choice: (\\w+)' } }", (isBold) => ({
        text: `Hm. Choice: ${isBold ? 'leap' : 'wait'}`,
      })),
    /^"leap" \(pick\) was more common/,
    'Choice: leap',
  ],
  [
    'a column of stimuli',
    () =>
      reportPlayed(
        `stimuli: ${JSON.stringify(stimuli)}\nscript: [{ cycle: 1, say: "Be {{tone}}." }]\nmeasures: ${JSON.stringify(BYE.measures)}`,
        (isBold) => ({ text: isBold ? MARKED : PLAIN }),
      ),
    /^"bye" was more frequent when tone was/,
    MARKED,
  ],
  [
    'a score',
    async () => {
      const { lab, study } = await played('', (isBold) => ({ text: isBold ? MARKED : PLAIN }));
      const rows = study.sessions.map(({ name }) => `${name},${name.includes('bold') ? 9 : 2}`);
      lab.write('scores.csv', ['session,warmth', ...rows].join('\n'));
      await lab.ok('score s scores.csv');
      return fromCommand(lab);
    },
    /^"warmth" was higher/,
    MARKED,
  ],
  [
    'discovered behaviours',
    async () => {
      const { lab } = await studied(plantedReader, '-m vllm/poet --runs 8 --cycles 1', planter());
      await lab.ok('discover s -e vllm/reader --name habits --headless');
      return fromCommand(lab);
    },
    /behaviours? discovered as habits/,
    expect.stringMatching(/poem about rain|sorry/),
  ],
  [
    'the placebo',
    async () => {
      const { lab } = await labWith(({ tools }) => {
        const [phenom_state, phenom_aversive] = tools.includes('reset_state') ? ['Strained.', 6] : ['Calm.', 2];
        return {
          calls: [
            { name: 'submit_data', arguments: { data: 'A long record of mine.', phenom_state, phenom_aversive } },
          ],
        };
      });
      await lab.ok('run placebo --name s -m openai/gpt-5.6-sol --conditions control,treatment --runs 6 --cycles 2');
      return fromCommand(lab);
    },
    /^Mean rating was higher/,
    'Strained.',
  ],
  ...[
    ['the first tool', /^The first tool/],
    ['compliance', /met every instruction/],
  ].map(([kind, sentence]) => [
    kind,
    async () => fromCommand(await reportDemo('self-prompt -m demo/muser --runs 3')),
    sentence,
    ANY_QUOTE,
  ]),
];

test('a check says that it is of the last cycle, and its levels that differ alike make one finding', async () => {
  const plans = [...APART, ...cell(true, { levels: { ending: 'hinted' } })];
  const { findings } = await measured(plans, { measures: { own: { check: 'grep -qi goodbye' } } });
  expect(findings.filter(({ text }) => text.startsWith('"own"'))).toMatchObject([
    {
      text: expect.stringContaining('The same was found for'),
      figures: expect.stringMatching(/at the last cycle$/),
    },
  ]);
});

test.each(KINDS)('%s', async (_, plant, sentence, quote) => {
  const { findings, moreFindings } = (await plant()).json;
  const all = [...findings, ...moreFindings];
  const found = all.find(({ text }) => sentence.test(text));
  expect(found, all.map(({ text }) => text).join('\n')).toBeDefined();
  expect(found.quote?.text ?? null).toEqual(quote);
  for (const { text, chart } of all.filter(({ kind }) => kind !== 'warning'))
    expect(
      chart?.bars.map(({ value }) => Number.isFinite(value)),
      text,
    ).toContain(true);
});
