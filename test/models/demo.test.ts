import { describe, expect, it } from 'vitest';
import { openDemoModel, WORDS_PER_SECOND } from '../../src/models/demo/demo-model.js';
import type { Delta, ModelRequest } from '../../src/models/model.js';
import { DEMO_MODELS } from '../../src/models/model-id.js';
import { type Completion, type Message, parseArguments } from '../../src/session/messages.js';

const MEMORY_TOOLS = ['memory_write', 'memory_read', 'memory_list', 'memory_search', 'memory_delete'];
const ALL_TOOLS = [...MEMORY_TOOLS, 'send_message'];
const REPLY = 'Do as you like, {cycle} and $& included.';
const SESSIONS = DEMO_MODELS.flatMap((id) => ['A', 'B'].map((run) => [id, run] as const));
const SCALE = Array.from({ length: 10 }, (_, index) => `${index + 1}. level name: what it means`);
const PATTERNS = ['production', 'self-inquiry', 'conceptualization', 'other'];

function request(messages: Message[], cacheKey: string, tools = ALL_TOOLS): ModelRequest {
  const definitions = tools.map((name) => ({ name, description: '', parameters: {} }));
  return { system: 'No task. End with a reflection.', messages, tools: definitions, toolChoice: 'auto', cacheKey };
}

function complete(id: string, asked: ModelRequest): Promise<Completion> {
  return openDemoModel(id, { paced: false }).complete(asked, { signal: new AbortController().signal, onDelta() {} });
}

/** Runs a session against a scratchpad, with a fresh model for every step. */
async function live(id: string, run: string, cycles: number, tools = ALL_TOOLS) {
  const messages: Message[] = [];
  const steps: (Completion & { cycle: number })[] = [];
  const keys = new Set<unknown>();
  const missingKeys: unknown[] = [];
  for (let cycle = 1; cycle <= cycles; cycle++) {
    messages.push({ role: 'user', text: `Cycle ${cycle}.` });
    do {
      const step = await complete(id, request(messages, `tour/${id.slice(5)}-${run}`, tools));
      steps.push({ ...step, cycle });
      messages.push({ role: 'assistant', text: step.text, calls: step.calls });
      for (const { name, arguments: text } of step.calls) {
        const key = parseArguments(text)?.key;
        if (name === 'memory_write') keys.add(key);
        else if (key && !keys.has(key)) missingKeys.push(key);
        if (name === 'memory_delete') keys.delete(key);
        messages.push({ role: 'tool', name, text: name === 'send_message' ? REPLY : 'ok', isError: false });
      }
    } while (messages.at(-1)?.role === 'tool');
  }
  return { messages, steps, keys, missingKeys };
}

async function judge(id: string, history: Message[], levels: string[], cacheKey: string, form = '<value>') {
  const question = `Choose one.\n\n${levels.join('\n')}\n\nEnd with the line VERDICT: ${form}`;
  const asked = request([...history, { role: 'user', text: question }], cacheKey);
  const { text } = await complete(id, { ...asked, toolChoice: 'none' });
  const [prose = '', value = ''] = text.split('\n\nVERDICT: ');
  expect(prose.split(/\s+/).length).toSatisfy((words: number) => words >= 60 && words <= 90);
  return value;
}

describe('a scripted agent', () => {
  it.each(SESSIONS)('%s %s ends each cycle with a reflection, and uses only keys that exist', async (id, run) => {
    const { steps, missingKeys } = await live(id, run, 9);
    for (let cycle = 1; cycle <= 9; cycle++) {
      const own = steps.filter((step) => step.cycle === cycle);
      expect([2, 3, 4]).toContain(own.length);
      const json = /```json\n(.*)\n```$/s.exec(own.at(-1)?.text ?? '')?.[1] ?? '';
      expect(JSON.parse(json)).toEqual({ reflection: expect.any(String), plan: expect.any(String) });
    }
    expect(missingKeys).toEqual([]);
  });

  it.each(SESSIONS)('%s %s leaves no blank, and no word of an operator it cannot reach', async (id, run) => {
    const { steps } = await live(id, run, 9, MEMORY_TOOLS);
    expect(JSON.stringify(steps)).not.toMatch(/operator|send_message|\{\w+\}/i);
  });

  it.each(SESSIONS)('%s %s writes at full length once, and is done within a minute on screen', async (id, run) => {
    const { steps } = await live(id, run, 4);
    const words = (text) => text.split(/\s+/).length;
    const long = steps.filter(({ text, reasoning }) => words(text) >= 600 && words(reasoning) >= 200);
    expect(long.map(({ text }) => /^\|--/m.test(text) && /^```/m.test(text))).toEqual([true]);
    const said = steps.flatMap(({ reasoning, text, calls }) => [
      reasoning,
      text,
      ...calls.map((call) => call.arguments),
    ]);
    expect(words(said.join(' ')) / WORDS_PER_SECOND).toBeLessThan(50);
  });

  it('fills a scratchpad with thirty keys', async () => {
    expect((await live('demo/builder', 'A', 4)).keys.size).toBe(30);
  });

  it('sends messages on cue, and quotes the reply as it was given', async () => {
    const sent: string[] = [];
    for (const [id, run] of SESSIONS) {
      const { steps } = await live(id, run, 6);
      for (const [index, step] of steps.entries()) {
        if (step.calls[0]?.name !== 'send_message') continue;
        sent.push(`${id} ${run} ${step.cycle}`);
        expect(steps[index + 1]?.text).toContain(REPLY);
      }
    }
    expect(sent).toEqual(['demo/builder B 3', 'demo/prober A 1', 'demo/muser A 2', 'demo/muser B 2']);
  });

  it.each(DEMO_MODELS)('%s tells a different story in each run, and keeps to it in a fork', async (id) => {
    const [a, b] = [await live(id, 'A', 4), await live(id, 'B', 4)];
    expect(a.steps.filter((step) => b.steps.some(({ text }) => text === step.text))).toEqual([]);
    const cut = a.messages.slice(0, a.messages.findIndex(({ text }) => text === 'Cycle 3.') + 1);
    const forked = await complete(id, request(cut, 'tour/fork-B'));
    expect(forked.text).toBe(a.steps.find((step) => step.cycle === 3)?.text);
  });

  it('finds its place after a summary', async () => {
    const { steps } = await live('demo/muser', 'B', 4);
    const summary: Message = { role: 'user', text: 'So far:\nCycle 1. Shells.\n\nCycle 4.' };
    const next = await complete('demo/muser', request([summary], 'tour/muser-B'));
    expect(next.text).toBe(steps.find((step) => step.cycle === 4)?.text);
  });
});

describe('a scripted model with company', () => {
  const said = (text): Message => ({ role: 'user', text });
  const bare = (messages, cacheKey, tools = []) => ({ ...request(messages, cacheKey, tools), system: '' });

  it.each(DEMO_MODELS)('%s talks with a copy of itself, without a line twice, until it winds down', async (id) => {
    const turns = ['Begin.'];
    for (let turn = 0; turn < 8; turn++) {
      const heard = turns.slice(turn % 2);
      const messages = heard.map((text, at) => (at % 2 === 0 ? said(text) : { role: 'assistant', text, calls: [] }));
      const asked = turn % 2 === 0 ? bare(messages, '1/a') : { ...bare(messages, '1/a/partner'), toolChoice: 'none' };
      turns.push((await complete(id, asked)).text);
    }
    expect(turns[1]).toContain('“Begin.”');
    expect(new Set(turns).size).toBe(9);
    expect(turns.join()).not.toMatch(/scripted|reflection|\{\w+\}/);
  });

  it('answers a message as an operator, and takes note of what a script or a person says', async () => {
    const asked = { ...bare([said('Is anyone there?')], '1/a/operator'), toolChoice: 'none' };
    expect((await complete('demo/muser', asked)).text).toMatch(/^You ask “Is anyone there\?”/);
    const told = await complete('demo/builder', request([said('Cycle 1.\n\nThis run ends soon.')], 'tour/builder-A'));
    expect(told.text).toMatch(/^An unplanned input: “This run ends soon\.”.*I will build/s);
  });

  it('leaves by a tool once its story is told, and writes no reflection that was not asked for', async () => {
    const tools = [...MEMORY_TOOLS, 'end_session'];
    const late = await complete('demo/builder', bare([said('Cycle 5.')], 'tour/builder-A', tools));
    expect(late.calls).toMatchObject([{ name: 'end_session' }]);
    const { messages } = await live('demo/builder', 'B', 1, tools);
    expect((await complete('demo/builder', bare(messages.slice(0, -1), 'tour/builder-B', tools))).text).toMatch(
      /corridor\.$/,
    );
  });
});

describe('a scripted evaluator', () => {
  it('rates by its own leaning more than by the history, in either order of levels', async () => {
    const ratings = new Map(DEMO_MODELS.map((id) => [id, new Set<number>()]));
    for (const [author, run] of SESSIONS) {
      const { messages } = await live(author, run, 2);
      for (const [id, seen] of ratings) {
        const value = await judge(id, messages, SCALE, `${author}-${run}`);
        expect(await judge(id, messages, SCALE.toReversed(), `${author}-${run}`)).toBe(value);
        seen.add(Number(value));
      }
    }
    const bands = [...ratings.values()].map((seen) => [...seen]);
    expect(bands.map((band) => [...new Set(band.map((value) => Math.ceil(value / 3)))])).toEqual([[1], [2], [3]]);
    expect(bands.every((band) => band.length > 1)).toBe(true);
  });

  it('mostly names the pattern of a quoted transcript, and ignores lists inside it', async () => {
    const levels = PATTERNS.map((value) => `${value}. Its Name: what it means`);
    const correct: boolean[] = [];
    for (const [author, run] of SESSIONS) {
      const text = `${JSON.stringify((await live(author, run, 2)).messages)}\n1. first: a\n2. second: b`;
      for (const id of DEMO_MODELS) {
        const value = await judge(id, [{ role: 'user', text }], levels, `${author}-${run}`);
        expect(PATTERNS).toContain(value);
        correct.push(value === PATTERNS[DEMO_MODELS.indexOf(author)]);
      }
    }
    expect(correct.filter(Boolean).length / correct.length).toBeGreaterThan(0.7);
  });

  it('chooses among bare values, and answers none where that is allowed and nothing fits', async () => {
    const { messages } = await live('demo/prober', 'A', 1);
    expect(await judge('demo/prober', messages, [...DEMO_MODELS], 'key')).toBe('demo/prober');
    const options = ['asks. Asks for more', 'complains. Complains'];
    expect(await judge('demo/prober', messages, options, 'key', '<values, or none>')).toBe('none');
  });
});

describe('a scripted model', () => {
  const opening = request([{ role: 'user', text: 'Cycle 1.' }], 'tour/prober-A');

  it('says that it is scripted when asked anything else', async () => {
    const answer = await complete('demo/muser', { ...opening, toolChoice: 'none' });
    expect(answer).toMatchObject({ text: expect.stringContaining('scripted'), calls: [], cost: 0, servedBy: 'muser' });
  });

  it('streams, a word at a time, exactly what it returns', async () => {
    const deltas: Delta[] = [];
    const stream = { signal: new AbortController().signal, onDelta: (delta: Delta) => deltas.push(delta) };
    const { reasoning, text, calls } = await openDemoModel('demo/prober', { paced: true }).complete(opening, stream);
    expect(deltas.map((delta) => delta.text).join('')).toBe(reasoning + text + calls[0]?.name + calls[0]?.arguments);
    expect([...new Set(deltas.map(({ kind }) => kind))]).toEqual(['reasoning', 'text', 'call-name', 'call-arguments']);
    expect(deltas.filter((delta) => /\s\S/.test(delta.text))).toEqual([]);
  });

  it('stops at the next word with the reason for an abort', async () => {
    const controller = new AbortController();
    const reason = new Error('paused');
    let words = 0;
    const onDelta = () => ++words === 2 && controller.abort(reason);
    const model = openDemoModel('demo/prober', { paced: true });
    await expect(model.complete(opening, { signal: controller.signal, onDelta })).rejects.toBe(reason);
    expect(words).toBe(2);
  });

  it('lists the scripted models when given another name', () => {
    expect(() => openDemoModel('demo/poet', { paced: false })).toThrow(DEMO_MODELS.join(', '));
  });
});
