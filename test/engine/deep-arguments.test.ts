import { expect, test } from 'vitest';
import { parseArguments } from '../../src/session/messages.js';
import { diarist, isRating, labWith, placeOf } from '../support/agents.js';
import { renderLab } from '../support/in-ink.js';

const nested = (levels) => `{"key":"k","value":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;

test('arguments may nest 64 deep, and brackets in text do not count', () => {
  expect(parseArguments(nested(64))).toMatchObject({ key: 'k' });
  expect(parseArguments(nested(65))).toBeUndefined();
  expect(parseArguments(JSON.stringify({ value: nested(6000) }))).toEqual({ value: nested(6000) });
});

test.each(['vllm/m', 'openai/gpt-5.6-sol', 'anthropic/claude-opus-5-5'])(
  'deeper ones from %s stay text, wherever they are read',
  async (model) => {
    const deep = nested(6000);
    const { lab } = await labWith((request) =>
      !isRating(request) && placeOf(request).step === 1
        ? { calls: [{ name: 'memory_write', arguments: deep }] }
        : diarist(request),
    );
    await lab.ok(`run -m ${model} --name s --runs 1 --cycles 2`);
    expect((await lab.json('show s/')).cycles[0].steps[0].calls).toMatchObject([
      { arguments: deep, result: expect.stringContaining('Error') },
    ]);
    for (const command of [
      'show s/',
      'search s Closing',
      `rate s --rubric pei,pattern -e ${model}`,
      'report s --html page.html',
      'export s',
      'import s-export/sessions.jsonl --name a',
      'import s-export/inspect --name b',
    ]) {
      await lab.ok(command);
    }
    await renderLab(lab, 's').shows('Closing 2');
  },
);
