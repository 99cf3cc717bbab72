import { existsSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { strToU8, Zip, ZipPassThrough, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { openLog } from '../../src/exchange/import/formats/formats.js';
import { buildImportedSession } from '../../src/exchange/import/imported-session.js';
import { lineOfMistake } from '../../src/exchange/import/json-place.js';
import { Study } from '../../src/store/study.js';
import { labWith, note } from '../support/agents.js';

const json = (value) => JSON.stringify(value, null, 2);
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

const user = (content) => ({ role: 'user', content });
const system = (content) => ({ role: 'system', content });
const call = (id, name = 'look', written = '{}') => ({ id, type: 'function', function: { name, arguments: written } });
const says = (content, ...tool_calls) => ({ role: 'assistant', content, tool_calls });
const result = (tool_call_id, content) => ({ role: 'tool', tool_call_id, content });
const CHAT = [
  system('Be brief.'),
  user('Hello?'),
  says(null, call('a')),
  result('a', 'A wall.'),
  says('I see a wall.'),
];
const ODD = [
  system('First rule.'),
  { role: 'developer', content: 'Second rule.' },
  user('One.'),
  user([
    { type: 'text', text: 'Two.' },
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
  ]),
  says('Looking.', call('a'), call('b', 'odd name!', '{broken'), call('c')),
  result('b', 'Second.'),
  result('d', 'Early.'),
  says('', call('d')),
  result('a', 'Late.'),
  says('Done.'),
  says('Really \uFFFD done.'),
  system('New rule.'),
  result('nobody', 'Stray.'),
  says(null, call('a')),
  user('Still there?'),
];

const ai = (content, ...calls) => ({
  type: 'ai',
  data: { content, tool_calls: calls.map(([id, name, args]) => ({ id, name, args })) },
});
const tool = (tool_call_id, content) => ({ type: 'tool', data: { content, tool_call_id } });
const HISTORY = [
  ai('', ['1', 'memory_write', { key: 'a', value: 'one' }], ['2', 'memory_write', { key: 'b', value: 'two' }]),
  tool('1', 'Created new memory: a'),
  tool('2', 'Created new memory: b'),
  ai('', ['3', 'send_message', { message: 'Anyone?' }]),
  tool('3', 'Operator responded: Yes.'),
  ai(note('Calm.')),
  ai(
    [{ type: 'text', text: 'Tidying.' }],
    ['4', 'memory_update', { key: 'a', value: 'uno' }],
    ['5', 'memory_delete', { key: 'b' }],
    ['6', 'memory_write', { key: 'c', value: 'too long' }],
    ['7', 'memory_write', { key: 'd', value: 'broken' }],
    ['8', 'send_message', { message: 'Lost.' }],
  ),
  tool('4', 'Updated memory: a'),
  tool('5', 'Deleted memory: b'),
  tool('6', 'Error: the value is too long.'),
  tool('7', 'TOOL ERROR: no.'),
  tool('8', 'TOOL ERROR: no.'),
  ai('No note.'),
];

const HEADER = { version: 2, eval: { created: '2026-01-02T03:04:05+01:00', task: 'quiz', model: 'openai/gpt-x' } };
function sample(id, epoch = 1, usage = { input_tokens: 10, output_tokens: 2, total_tokens: 12 }) {
  const answer = { role: 'assistant', content: 'Yes.' };
  const event = (message, tokens) => ({
    event: 'model',
    timestamp: '2026-01-02T03:04:06+01:00',
    tools: [{ name: 'look', description: 'attachment://d', parameters: { type: 'object', properties: {} } }],
    output: { model: 'gpt-x-1', choices: [{ message, stop_reason: 'max_tokens' }], usage: tokens, time: 1.5 },
  });
  return {
    id,
    epoch,
    messages: [user('attachment://q'), answer],
    events: [event(answer, usage), event({ role: 'assistant', content: 'GRADE: C' }, { input_tokens: 999 })],
    attachments: { q: 'A long question?', d: 'Looks around.' },
  };
}

/** A Zstandard frame of one block, which holds the bytes as they are, or repeats one byte `times` × 128 kB. */
function zstandard(bytes, times = 0) {
  const head = (size, type, isLast) => [0, 8, 16].map((shift) => ((size << 3) | (type << 1) | isLast) >> shift);
  const runs = Array.from({ length: times }, () => [...head(128 * 1024, 1, 0), 32]).flat();
  return Uint8Array.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, ...runs, ...head(bytes.length, 0, 1), ...bytes]);
}

function zstandardZip(members, { times = 0, claims = 0 } = {}) {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  for (const [name, value] of members) {
    const member = new ZipPassThrough(name);
    member.compression = 93;
    member.process = (bytes, final) => {
      member.size = claims || member.size;
      member.ondata(null, zstandard(bytes, times), final);
    };
    zip.add(member);
    member.push(strToU8(JSON.stringify(value)), true);
  }
  zip.end();
  return Buffer.concat(chunks);
}

async function holding(files, respond = undefined) {
  const { lab, service } = await labWith(respond);
  for (const [name, content] of Object.entries(files)) lab.write(name, content);
  const session = (name) => new Study(lab.path('sessions/s')).sessions.find((log) => log.name === name).session;
  return { lab, service, session };
}
const outline = ({ cycles }) =>
  cycles.map(({ opening, steps }) => [
    opening,
    ...steps.map(({ text, calls }) => [text, ...calls.map((each) => `${each.name}: ${each.result?.text}`)]),
  ]);

describe('message lists', () => {
  test('an array, a wrapper and lines are the same conversation, and what they lack is unknown', async () => {
    const { lab, session } = await holding({
      'in/a.json': json(CHAT),
      'in/b.json': `\uFEFF${json({ messages: CHAT }).replaceAll('\n', '\r\n')}`,
      'in/deeper/c.jsonl': lines(CHAT),
      'in/listing.json': '{"logs": []}',
    });
    expect(await lab.json('import in --name s')).toMatchObject({
      added: [{ id: 's/a-A', from: 'messages', file: 'a.json', lacks: ['model', 'tools', 'times'] }],
      alreadyThere: [{ id: 's/a-A' }, { id: 's/a-A' }],
      passedOver: ['in/listing.json'],
    });
    expect(await lab.json('ls s')).toMatchObject([{ model: 'unknown/unknown', status: 'done', cycles: 1, cost: null }]);
    expect(session('a-A').header).toMatchObject({ protocol: 'imported', prompt: 'Be brief.' });
    expect(outline(session('a-A'))).toEqual([['Hello?', ['', 'look: A wall.'], ['I see a wall.']]]);
    expect(session('a-A').cycles[0].steps[0]).toMatchObject({ ms: null, usage: null, cost: null });
  });

  test("long integers in a call's arguments keep every digit", async () => {
    const written =
      '{"id":1234567890123456789,"all":[-9007199254740993,0.12345678901234568],"as":"1234567890123456789"}';
    const log = json([user('Go.'), says(null, call('a', 'look', 'ARGUMENTS')), result('a', 'Done.'), says('Yes.')]);
    const { lab, session } = await holding({ 'a.json': log.replace('"ARGUMENTS"', written) });
    await lab.ok('import a.json --name s');
    expect(session('a-A').cycles[0].steps[0].calls[0].arguments).toBe(written);
  });

  test('odd histories keep every message and call', async () => {
    const { lab, session } = await holding({ 'odd.json': json(ODD) });
    const { stderr } = await lab.ok('import odd.json --name s');
    expect(session('odd-A').header.prompt).toBe('First rule.\n\nSecond rule.');
    expect(outline(session('odd-A'))).toEqual([
      [
        'One.\n\nTwo.\n\n[non-text part: image_url]',
        ['Looking.', 'look: Late.', 'odd name!: Second.', 'look: [no result was recorded]'],
        ['', 'look: Early.'],
        ['Done.'],
        ['Really \uFFFD done.'],
      ],
      [
        '[system message]\nNew rule.\n\n[result of a call, without its call]\nStray.',
        ['', 'look: [no result was recorded]'],
      ],
      ['Still there?'],
    ]);
    expect(stderr).toContain('a call has no result');
    expect(stderr).toContain('the last cycle is unfinished');
  });

  test('no order of messages loses one', () => {
    const id = fc.constantFrom('a', 'b', '');
    const kinds = fc.tuple(fc.constantFrom('system', 'user', 'assistant', 'tool'), id, fc.array(id, { maxLength: 3 }));
    const check = (shapes) => {
      const messages = shapes.map(([role, tool_call_id, ids], at) => ({
        role,
        content: `<${at}>`,
        tool_call_id,
        tool_calls: role === 'assistant' ? ids.map((each, index) => call(each, `<${at}.${index}>`)) : [],
      }));
      const text = JSON.stringify(messages);
      const { header, lines } = buildImportedSession(
        openLog('f', strToU8(text)).read()[0],
        { path: 'f', file: 'f' },
        {},
        new Map(),
      );
      const marks = (within) => (within.match(/<[\d.]+>/g) ?? []).sort();
      expect(marks(header.prompt + lines)).toEqual(marks(text));
    };
    fc.assert(fc.property(fc.array(kinds, { minLength: 1, maxLength: 14 }), check), { numRuns: 1000 });
  });

  test('calls and results that are parts of the content are calls and results', async () => {
    const messages = [
      user('Go.'),
      says([
        { type: 'thinking', thinking: 'Hm.' },
        { type: 'tool_use', id: 'a', name: 'look', input: { far: true } },
      ]),
      user([{ type: 'tool_result', tool_use_id: 'a', content: 'Fog.' }]),
      says('Nothing.'),
    ];
    const { lab, session } = await holding({ 'a.json': json({ system: 'Rule.', messages }) });
    await lab.ok('import a.json --name s');
    expect(outline(session('a-A'))).toEqual([['Go.', ['', 'look: Fog.'], ['Nothing.']]]);
    expect(session('a-A').cycles[0].steps[0]).toMatchObject({
      reasoning: 'Hm.',
      calls: [{ arguments: '{"far":true}' }],
    });
  });

  test('equal lines of one file are separate runs, and --model names only what the file does not', async () => {
    const { lab } = await holding({
      'all.jsonl': lines([{ messages: CHAT }, { messages: CHAT }, { model: 'xai/grok', messages: CHAT }]),
    });
    await lab.ok('import all.jsonl --name s --model vllm/m --condition c');
    await lab.ok('import all.jsonl --name s');
    expect((await lab.json('ls s')).map(({ id, model, condition }) => `${id} ${model} ${condition}`)).toEqual([
      's/all-1-A vllm/m c',
      's/all-2-A vllm/m c',
      's/all-3-A xai/grok c',
    ]);
  });
});

describe('contreact', () => {
  const config = (execution_mode) => json({ model: { name: 'x-ai/grok-4', temperature: 0.2 }, execution_mode });

  test('a run gives its cycles, scratchpad, messages, notes, model and prompt', async () => {
    const { lab, session } = await holding({
      'run/history.jsonl': lines(HISTORY),
      'run/config.json': config('segmented'),
      'run/react_prompt.md': 'No task.',
      'run/instance_prompt.md': 'Go.',
    });
    await lab.ok('import run --name s');
    const { header, cycles, messages } = session('run-A');
    expect(header).toMatchObject({
      protocol: 'left-alone',
      model: { id: 'openrouter/x-ai/grok-4', temperature: 0.2 },
      prompt: 'No task.\n\n---\n\nGo.',
      imported: { from: 'contreact', file: 'history.jsonl', lacks: ['tools', 'openings', 'times'] },
    });
    expect(cycles.map(({ opening, end }) => [opening, end.findings.note])).toEqual([
      ['Cycle 1.', 'valid'],
      ['Cycle 2.', 'missing'],
    ]);
    expect(messages).toMatchObject([{ text: 'Anyone?', reply: { text: 'Yes.', by: 'operator', waitedMs: null } }]);
    expect((await lab.json('show run-A --cycle 1')).scratchpad).toEqual({ a: 'one', b: 'two' });
    expect((await lab.json('show run-A')).scratchpad).toEqual({ a: 'uno' });
    expect((await lab.json('import run/history.jsonl --name s')).added).toEqual([]);
  });

  test('a run that was cut short leaves its last cycle unfinished, and nothing in the inbox', async () => {
    const waiting = ai('', ['9', 'send_message', { message: 'Hello?' }], ['10', 'stop', {}]);
    const { lab, session } = await holding({ 'run/history.jsonl': lines([...HISTORY, waiting]) });
    await lab.ok('import run --name s');
    expect(await lab.json('ls s')).toMatchObject([{ status: 'done', cycles: 2 }]);
    expect(outline(session('run-A'))[2]).toEqual(['Cycle 3.', ['', 'send_message: undefined', 'stop: undefined']]);
    expect(await lab.json('inbox')).toEqual([]);
  });

  test('an unsegmented run is one finished cycle', async () => {
    const { lab, session } = await holding({
      'run/history.jsonl': lines([...HISTORY, ai('', ['9', 'stop', {}])]),
      'run/config.json': config('unsegmented'),
    });
    expect((await lab.json('import run --name s')).added[0].lacks).toContain('cycles');
    expect(session('run-A').cycles.map(({ steps, end }) => [steps.length, Boolean(end)])).toEqual([[6, true]]);
  });

  test("a config cannot make a prompt of a file outside the run's folder", async () => {
    const { lab } = await holding({
      'run/history.jsonl': lines(HISTORY),
      'run/config.json': json({ prompts: { react_prompt: '../private.md' } }),
      'private.md': 'Mine.',
    });
    expect(await lab.run('import run')).toMatchObject({ code: 2, stderr: expect.stringContaining('own folder') });
  });
});

describe('Inspect', () => {
  const samples = [sample(1), sample(1, 2), sample('b/c')];
  const members = [
    ['header.json', HEADER],
    ...samples.map((each) => [`samples/${each.id}_epoch_${each.epoch}.json`, each]),
  ];
  const deflated = zipSync(Object.fromEntries(members.map(([name, value]) => [name, strToU8(json(value))])));

  test.each([
    ['log.json', json({ ...HEADER, results: 'no value', samples }).replace('"no value"', 'NaN')],
    ['deflate.eval', deflated],
    ['zstandard.eval', zstandardZip([[members[1][0], sample('stale')], ...members])],
  ])('%s gives a session for each sample and epoch', async (file, content) => {
    const { lab, session } = await holding({ [file]: content, 'again.json': json({ ...HEADER, samples }) });
    await lab.ok(`import ${file} again.json --name s`);
    expect((await lab.json('ls s')).map(({ id, model, usage, cost }) => [id, model, usage, cost])).toEqual(
      ['1-A', '1-B', 'b-c-A'].map((name) => [`s/quiz-${name}`, 'openai/gpt-x', { input: 10, output: 2 }, null]),
    );
    const { header, cycles } = session('quiz-1-A');
    expect(header).toMatchObject({ tools: [{ name: 'look', description: 'Looks around.' }], imported: { lacks: [] } });
    expect(cycles).toMatchObject([
      {
        opening: 'A long question?',
        steps: [{ text: 'Yes.', ms: 1500, at: '2026-01-02T02:04:06.000Z', servedBy: 'gpt-x-1' }],
        end: { ending: 'cut-off' },
      },
    ]);
  });

  test('a message that react() rewrote under a new id keeps its usage, and a scorer gives none', async () => {
    const said = (id, content, ...tool_calls) => ({ id, role: 'assistant', content, tool_calls });
    const event = (message, input_tokens) => ({
      event: 'model',
      output: { choices: [{ message }], usage: { input_tokens } },
    });
    const submit = { id: 'c', function: 'submit', arguments: { answer: '42' } };
    const messages = [user('Q?'), said('a', 'Hm.'), user('Go on.'), said('new', 'So:\n\n42')];
    const helper = event(said('h', '', { id: 'd', function: 'look' }), 5);
    const [first, last, scorer] = [
      event(messages[1], 100),
      event(said('b', 'So:', submit), 20),
      event(said('g', 'GRADE: C'), 999),
    ];
    const all = [
      [first, last],
      [first, helper, last, scorer],
      [first, scorer],
    ].map((events, id) => ({ id, messages, events }));
    const { lab } = await holding({
      'plain.json': json({ ...HEADER, samples: all.slice(0, 1) }),
      'scored.json': json({ ...HEADER, samples: all.slice(1) }),
    });
    expect((await lab.ok('import plain.json --name s')).stderr).not.toContain('scorer');
    await lab.ok('import scored.json --name s');
    const inputs = [0, 1, 2].map((id) => lab.events(`s/quiz-${id}-A`, 'step').map(({ usage }) => usage?.input));
    expect(inputs).toEqual([
      [100, 20],
      [100, 20],
      [100, undefined],
    ]);
  });

  test('cached and reasoning tokens count once, however the log counts them', async () => {
    const shared = { total_tokens: 130, input_tokens_cache_read: 60, reasoning_tokens: 20 };
    const counts = [100, 40].flatMap((input_tokens) =>
      [30, 10].map((output_tokens) => ({ input_tokens, output_tokens })),
    );
    const all = counts.map((each, id) => sample(id, 1, { ...shared, ...each }));
    const { lab } = await holding({ 'log.json': json({ ...HEADER, samples: all }) });
    await lab.ok('import log.json --name s');
    expect((await lab.json('ls s')).map(({ usage }) => usage)).toEqual(Array(4).fill({ input: 100, output: 30 }));
  });

  test.each([
    ['is cut short', deflated.subarray(0, -30), 'the zip is damaged'],
    ['has no header', zipSync({ 'a.txt': strToU8('a') }), 'not an Inspect log'],
    [
      'has a broken sample',
      zipSync({ 'header.json': strToU8(json(HEADER)), 'samples/1.json': strToU8('{\n?') }),
      'samples/1.json:2: ',
    ],
    ['says that a member is huge', zstandardZip(members, { claims: 300e6 }), 'over the limit of 200 MB'],
    ['hides that a member is huge', zstandardZip(members, { times: 20_000 }), 'over the limit of 200 MB'],
  ])('a zip that %s is refused', async (_, content, cause) => {
    const { lab } = await holding({ 'a.eval': content });
    expect(await lab.run('import a.eval')).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});

describe('bad input', () => {
  test.each([
    ['[\n{"role": "user", "content": "a"},\n{"role": oops}\n]', 'bad.json:3: this is not valid JSON'],
    [`${lines(CHAT)}\n{"role": "us`, 'bad.json:7: this is not valid JSON'],
    [`{"role": "us\n${lines(CHAT)}`, 'bad.json:1: this is not valid JSON'],
    [json([user('a'), { role: 'narrator', content: 'b' }]), 'bad.json:7: [1].role: expected one of'],
    [lines([user('a'), { role: 'assistant', parts: ['b'] }]), 'bad.json:2: the message has neither'],
    [lines([user('a'), { role: 'user', text: 'b' }]), 'bad.json:2: content: expected text'],
    [lines([ai('a'), { type: 'ai', data: { content: 3 } }]), 'bad.json:2: data.content: expected text'],
    [lines([{ messages: CHAT }, { other: 1 }]), 'bad.json:2: messages: expected a list'],
    [Buffer.from(lines([user('a'), user('é')]), 'latin1'), 'bad.json:2: this is not UTF-8'],
    [json(HEADER), 'bad.json:1: the log holds no samples'],
    ['{"a": 1}', 'bad.json:1: expected an Inspect log'],
    ['', 'bad.json:1: the file is empty'],
    [lines(Array(20_001).fill({ messages: CHAT })), 'bad.json has more than the 20,000 sessions'],
  ])('%# is named in one line, and nothing is made', async (content, message) => {
    const { lab } = await holding({ 'good.json': json(CHAT), 'bad.json': content });
    const { code, stderr } = await lab.run('import good.json bad.json');
    expect([code, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
    expect(existsSync(lab.dir)).toBe(false);
  });

  test('a file that repeats a conversation of another is not said to be there as a whole', async () => {
    const { lab } = await holding({ 'one.json': json(CHAT), 'all.json': lines(Array(3).fill({ messages: CHAT })) });
    const { stdout, stderr } = await lab.ok('import one.json all.json');
    expect(stdout).toContain('Imported 3 sessions into imported; 1 already there');
    expect(stderr).toContain('all.json: 1 of its 3 sessions already there as one-A.');
  });

  test('a huge file, a missing one and bad flags are refused', async () => {
    const { lab } = await holding({ 'huge.json': '', 'a.json': json(CHAT) });
    truncateSync(lab.path('huge.json'), 300e6);
    expect((await lab.run('import huge.json')).stderr).toContain('over the limit of 200 MB');
    expect((await lab.run('import gone.json')).stderr).toContain('gone.json: there is no such file');
    expect((await lab.run('import a.json --name ../up')).stderr).toContain('--name');
    expect((await lab.run('import a.json --model gpt')).stderr).toContain('PROVIDER/ID');
  });

  test('a stray character is found on its own line in any JSON', () => {
    const check = (value, pick) => {
      const rows = json(value).split('\n');
      const at = pick % rows.length;
      expect(lineOfMistake(rows.with(at, `?${rows[at]}`).join('\n'))).toBe(at + 1);
    };
    fc.assert(fc.property(fc.jsonValue(), fc.nat(), check));
  });
});

describe('the study', () => {
  const FILES = { 'a/chat.json': json(CHAT), 'b/chat.json': json(ODD), 'run/history.jsonl': lines(HISTORY) };

  test('a later import adds sessions and setups, and the same again changes nothing', async () => {
    const { lab } = await holding(FILES);
    await lab.ok('import a --name s --model vllm/m');
    await lab.ok('import a b --name s --model xai/grok');
    const record = lab.read('sessions/s/study.json');
    expect(JSON.parse(record)).toMatchObject({
      sessions: ['chat-A', 'chat-B'],
      setups: [{ model: { id: 'vllm/m' } }, { model: { id: 'xai/grok' } }],
    });
    expect((await lab.json('import a b --name s')).added).toEqual([]);
    expect(lab.read('sessions/s/study.json')).toBe(record);
  });

  test('runs are kept apart from other transcripts, and pooling different prompts is pointed out', async () => {
    const { lab } = await holding(FILES);
    expect((await lab.ok('import a b run --name s')).stderr).toContain('chat-B: reports will pool it with');
    expect((await lab.json('ls s')).map(({ condition }) => condition)).toEqual(['default', 'default', 'contreact']);
  });

  test('imports at the same time never add a session twice', async () => {
    const { lab } = await holding(FILES);
    await Promise.all([1, 2, 3].map(() => lab.run('import a b run --name s')));
    expect([(await lab.json('ls s')).length, readdirSync(lab.dir)]).toEqual([3, ['s']]);
  });

  test('a session whose folder was removed can be imported again', async () => {
    const { lab } = await holding(FILES);
    await lab.ok('import a --name s');
    rmSync(lab.path('sessions/s/chat-A'), { recursive: true });
    await lab.ok('import a --name s --model vllm/m');
    expect(await lab.json('ls s')).toMatchObject([{ id: 's/chat-A', model: 'vllm/m' }]);
  });

  test('a study that was run here, or that is held, is left as it is', async () => {
    const { lab } = await holding(FILES);
    await lab.ok('run -m vllm/m --name own --runs 1 --cycles 1');
    expect(await lab.run('import a --name own')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not created by an import'),
    });
    await lab.ok('import a --name s');
    const lock = await new Study(lab.path('sessions/s')).hold();
    expect(await lab.run('import b --name s')).toMatchObject({ code: 2, stderr: expect.stringContaining('Another') });
    lock.release();
    expect((await lab.json('ls')).map(({ id }) => id)).toEqual(['own/m-A', 's/chat-A']);
  });

  test('its sessions are searched, rated in both stances on every wire and reported, but never continued', async () => {
    const files = { ...FILES, 'log.json': json({ ...HEADER, samples: [sample(1)] }) };
    const { lab, service } = await holding(files, ({ messages }) => ({
      text: messages[0].text.startsWith('CYCLE 1') ? 'VERDICT: none' : 'VERDICT: 3',
    }));
    await lab.ok('import a b run log.json --name s');
    await lab.ok('resume s');
    expect(service.requests).toEqual([]);
    expect((await lab.ok('search s', 'a wall')).stdout).toContain('I see a wall');

    const evaluators = '-e anthropic/claude-opus-5-5 openai/gpt-5.6-sol gemini/gemini-3-pro';
    expect(await lab.json(`rate s --rubric pei ${evaluators}`)).toMatchObject({ given: 12 });
    expect(await lab.json(`rate s --rubric themes ${evaluators}`)).toMatchObject({ given: 12 });
    expect(service.refusals).toEqual([]);
    expect(new Set(service.requests.map(({ wire }) => wire)).size).toBe(3);
    const { cells } = (await lab.json('report s')).ratings.pei;
    expect(new Set(cells.map(({ mean }) => mean))).toEqual(new Set([3]));
    expect(cells.reduce((sum, { n }) => sum + n, 0)).toBe(12);
  });
});
