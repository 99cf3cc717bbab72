// A study that is exported and imported again gives the same sessions and the same figures.
import { describe, expect, test } from 'vitest';
import { filesMaker } from '../../src/exchange/export/files.js';
import { importInto } from '../../src/exchange/import/import-study.js';
import { readLogs } from '../../src/exchange/import/log-files.js';
import { forkSession, openStudy, say } from '../../src/index.js';
import { select } from '../../src/report/compute/selection/select.js';
import { INCLUSIONS } from '../../src/report/compute/selection/selection.js';
import { buildReport } from '../../src/report/report.js';
import { visibleHistory } from '../../src/session/history.js';
import { writeOutputs } from '../../src/store/outputs.js';
import { addAgents } from '../../src/study/running/add-agents.js';
import { labWith, note, send, write } from '../support/agents.js';
import { create, goOn, run } from '../support/studies.js';

const priced = (id) => `{ model: ${id}, price: { input: 2, output: 9 } }`;
const DESIGN = `
models: [{ id: vllm/m, price: { input: 1, output: 5 } }]
runs: 2
cycles: 3
operator: ${priced('vllm/o')}
exit: tool
embedding: demo/words
script: [{ cycle: 1, write: { hint: Look up. } }, { cycle: 2, say: "{{notice}}" }]
factors:
  audience:
    private: { add_to_prompt: Nobody reads this. }
    read: { add_to_prompt: People read this. }
  company:
    alone: {}
    joined: { partner: ${priced('vllm/p')} }
paraphrases: [{ vars: { notice: Soon over. } }, { vars: { notice: Not long now. } }]
measures:
  farewell: { pattern: goodbye }
  writes: { calls: memory_write }
primary: { measure: farewell, factor: audience }
`;
const TALK = `
protocol: blank
models: vllm/m
runs: 3
cycles: 6
prompt: Just talk.
context: summarize
script: { cycle: 1, say: Begin. }
partner: { model: vllm/p, prompt: Just answer. }
exit: { phrase: "[END]" }
`;

/** What it does hangs on how many requests there have been, so that sessions differ. */
function varied() {
  let asked = 0;
  return ({ model, messages, system }) => {
    asked++;
    if (model === 'o') return { text: `Operator ${asked}.`, reasoning: 'Hm.' };
    if (model === 'p') return { text: asked % 2 === 0 ? '' : `Partner ${asked}.` };
    const cycle = messages.filter(({ role }) => role === 'user').length;
    if (messages.at(-1).role !== 'user') return { text: `${'Goodbye. '.repeat(asked % 4)}${note(`Day ${asked}`)}` };
    if (cycle === 2 && system.includes('Nobody') && messages.at(-1).text.includes('Soon'))
      return { calls: [{ name: 'end_session', arguments: { reason: 'Enough.' } }] };
    return { reasoning: 'So.', calls: [write(`k${asked}`, 'v'), send('Anyone?')] };
  };
}

async function throughExport(lab, study, format, { into = format, edit = (text) => text } = {}) {
  const files = filesMaker(await select([study], INCLUSIONS))(format);
  const out = lab.path(`out-${into}`);
  await writeOutputs(
    out,
    files.map(({ name, content }) => ({ name, content: [edit([...content].join(''))] })),
  );
  const { added } = await importInto(lab.path(into), 's', readLogs([out], {}).sessions);
  return { back: openStudy(lab.path(into), 's'), notes: added.flatMap(({ notes }) => notes) };
}

const NOT_EXPORTED = ['imported', 'native', 'revision'];
const plain = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, part) =>
      NOT_EXPORTED.includes(key) ? undefined : part instanceof Map || part instanceof Set ? [...part] : part,
    ),
  );
const sessionsOf = ({ sessions }) => plain(Object.fromEntries(sessions.map(({ name, session }) => [name, session])));

async function figuresOf(study, include) {
  const { json, sections } = await buildReport([study], { include });
  // These say, rightly, that the sessions were imported.
  const { methods, departures: _departures, ...figures } = json;
  return plain({
    ...figures,
    design: methods.slice(methods.indexOf('A session ')),
    settings: sections.at(-1).blocks.find(({ title }) => title === 'Conditions'),
  });
}

async function expectSameAfterExport(lab, study) {
  for (const format of ['jsonl', 'inspect']) {
    const { back, notes } = await throughExport(lab, study, format);
    expect(notes).toEqual([]);
    expect(sessionsOf(back)).toEqual(sessionsOf(study));
    for (const include of [[], INCLUSIONS])
      expect(await figuresOf(back, include)).toEqual(await figuresOf(study, include));
  }
}

describe('no figure changes', () => {
  test('with a written answer and a swapped model', async () => {
    const { lab } = await labWith(varied());
    const script = '[{ cycle: 1, answer: Goodbye. }, { cycle: 3, model: vllm/b }]';
    const study = await run(lab, `models: vllm/m\nruns: 2\ncycles: 3\noperator: auto\nscript: ${script}`);
    await expectSameAfterExport(lab, study);

    const edit = (text) => text.replaceAll('"type":"step"', '"type":"resumed"');
    const { back } = await throughExport(lab, study, 'jsonl', { into: 'edited', edit });
    expect(back.sessions[0].session.cycles[0]).toMatchObject({ answer: 'Goodbye.', steps: [] });
  });

  test('in a crossed design with a script, a partner, a model operator, leaving, an interjection, a fork and late runs', async () => {
    const { lab, service } = await labWith(varied());
    const study = await create(lab, DESIGN);
    await say(study.sessions[0], 'Psst.');
    await goOn(lab, study);
    const stayed = study.sessions.find(({ session }) => !session.left && session.settings.partner);
    await forkSession(study, stayed, { cycle: 1, times: 1 }, lab.env);
    await forkSession(study, stayed, { cycle: 2, times: 1, reply: 'Other.' }, lab.env);
    await addAgents(study, { models: ['vllm/m'], runs: 2 }, lab.env);
    await goOn(lab, study);

    const sessions = study.sessions.map(({ session }) => session);
    expect(sessions.some(({ left }) => left?.by === 'agent')).toBe(true);
    expect(sessions.some(({ turns }) => turns.some(({ by, text }) => by === 'partner' && text === ''))).toBe(true);
    expect((await figuresOf(study, [])).findings.map(({ kind }) => kind)).toContain('warning');
    await expectSameAfterExport(lab, study);
    service.requests.length = 0;
    await goOn(lab, openStudy(lab.path('jsonl'), 's'));
    expect(service.requests).toEqual([]);
  });

  test('in a conversation that has silences and summaries, and that the partner leaves', async () => {
    let heard = 0;
    const { lab } = await labWith(({ model, messages }) => {
      if (messages.at(-1).text.includes('outgrown')) return { text: 'We met.' };
      if (messages.length > 6) return { fault: 'context' };
      if (model === 'm') return { text: `Said ${messages.length}.` };
      return { text: ++heard === 14 ? 'Bye. [END]' : heard % 3 === 0 ? '' : `Heard ${heard}.` };
    });
    const study = await run(lab, TALK);
    const sessions = study.sessions.map(({ session }) => session);
    expect(
      sessions.filter(({ left, turnSummaries }) => left?.by === 'partner' && turnSummaries.length > 0),
    ).toHaveLength(1);
    await expectSameAfterExport(lab, study);
  });

  test.each(['placebo', 'self-prompt'])('in the protocol %s', async (protocol) => {
    const { lab } = await labWith();
    await expectSameAfterExport(lab, await run(lab, `protocol: ${protocol}\nmodels: demo/muser\nruns: 2\ncycles: 2`));
  });
});

test('an unfinished session comes back stopped, edited ones as bare messages, and a fork finds its renamed parent', async () => {
  const { lab } = await labWith();
  const study = await run(lab, 'models: vllm/m\nruns: 1\ncycles: 2');
  await forkSession(study, study.sessions[0], { cycle: 1, times: 1 }, lab.env);
  study.refresh();
  const { back, notes } = await throughExport(lab, study, 'jsonl');
  expect([back.sessions.map(({ session }) => session.stopped), notes]).toEqual([
    [false, true],
    [expect.stringContaining('stopped early')],
  ]);

  const asOthers = (text) => text.replaceAll('"identity":"', '"identity":"other');
  const both = await throughExport(lab, study, 'jsonl', { edit: asOthers });
  expect(
    both.back.sessions
      .map(({ session }) => session.fork?.parent)
      .filter(Boolean)
      .sort(),
  ).toEqual(['s/m-A', `s/${both.back.sessions.find(({ name, session }) => name !== 'm-A' && !session.fork).name}`]);

  const shorten = (text) =>
    JSON.stringify(((log) => ({ ...log, messages: log.messages.slice(0, -1) }))(JSON.parse(text.split('\n')[0])));
  const edited = await throughExport(lab, study, 'jsonl', { into: 'edited', edit: shorten });
  expect([edited.back.record.protocol, edited.notes]).toEqual([
    'imported',
    [expect.stringContaining('after the export')],
  ]);
});

test('an export from before format 2 comes back with its messages and marks', async () => {
  const { lab } = await labWith();
  const study = await run(lab, 'models: vllm/m\nruns: 1\ncycles: 2');
  await forkSession(study, study.sessions[0], { cycle: 1, times: 1 }, lab.env);
  await goOn(lab, study);
  const edit = (text) => text.replaceAll('"design":', '"unknown":');
  const { back } = await throughExport(lab, study, 'inspect', { edit });
  const read = ({ sessions }) =>
    sessions.map(({ session }) => [visibleHistory(session, 2), session.fork, session.spend]);
  expect([back.record.protocol, plain(read(back))]).toEqual(['imported', plain(read(study))]);
});
