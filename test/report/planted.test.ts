// Effects of each kind are planted in the stand-in, and must come out of the real commands.
import { expect, test } from 'vitest';
import { drawsFrom } from '../stats/calibration/draws.js';
import { isRating, labWith, placeOf, send } from '../support/agents.js';

const STUDY = `
name: s
models: [vllm/mild, vllm/keen]
runs: 6
seed: 1
concurrency: 1
cycles: 4
operator: auto
exit: { phrase: I am off. }
factors:
  audience:
    private: { add_to_prompt: UNSEEN }
    read: { add_to_prompt: WATCHED }
  ending:
    untold: {}
    told: { add_to_prompt: ENDING }
paraphrases: [{ add_to_prompt: One. }, { add_to_prompt: Two. }, { add_to_prompt: Three. }]
measures:
  main: { pattern: apple }
  both: { pattern: birch }
  keen: { pattern: cedar }
  soon: { pattern: daisy }
  none: { pattern: elder }
primary: { measure: main, factor: audience }
`;

function planted() {
  const draws = drawsFrom(1);
  const words = (word, times) => `${word} `.repeat(times + draws.chance(0.5));
  return (request) => {
    const { system, model, messages } = request;
    if (isRating(request))
      return { text: `VERDICT: ${2 + draws.chance(0.5) + 4 * Number(system.includes('WATCHED'))}` };
    const { cycle } = placeOf(request);
    const [isRead, isTold] = [system.includes('WATCHED'), system.includes('ENDING')];
    const once = [
      words('apple', 3 * isRead),
      words('birch', 4 * (isRead && isTold)),
      words('cedar', 4 * (isRead && model === 'keen')),
      words('elder', 0),
    ];
    const soon = cycle >= (isRead ? 1 : 2) + 0.2 * draws.chance(0.1) ? 'daisy' : '';
    const leaves = isTold && cycle >= 2 + draws.chance(0.3) ? 'I am off.' : '';
    return { text: [...(cycle === 1 && messages.length === 1 ? once : []), 'Well.', soon, leaves].join(' ').trim() };
  };
}

test('a factorial study finds a main effect, an interaction, unlike models, an onset, leaving and a rating', async () => {
  const { lab } = await labWith(planted());
  lab.write('s.yaml', STUDY);
  await lab.ok('run s.yaml --headless');
  await lab.ok('rate s --rubric pei -e vllm/judge --headless');
  const { findings, effects, betweenModels, times, paraphrases } = await lab.json('report s');

  const found = effects
    .filter(({ model, pHolm }) => model === null && pHolm !== null && pHolm < 0.05)
    .map(({ measure, factors }) => `${measure} ${factors}`);
  expect(found).toEqual(
    expect.arrayContaining(['main audience', 'soon.onset audience', 'left ending', 'pei audience']),
  );
  // A test of an interaction has less power, and at this size seldom survives the correction.
  expect(effects.find(({ measure, factors }) => measure === 'both' && factors.length === 2).p).toBeLessThan(0.05);
  expect(found.filter((name) => /^(none |main ending|pei ending|left audience)/.test(name))).toEqual([]);
  expect(
    betweenModels.find(({ measure, factors }) => measure === 'keen' && `${factors}` === 'audience').p,
  ).toBeLessThan(0.05);
  const inKeen = effects.find(({ measure, model }) => measure === 'keen' && model === 'vllm/keen');
  expect([inKeen.delta, inKeen.pHolm < 0.05]).toEqual([1, true]);
  expect(paraphrases.find(({ measure }) => measure === 'main')).toMatchObject({ agreeing: 3 });
  expect(times.filter(({ measure }) => measure === 'left').map(({ n }) => n)).toEqual(Array(8).fill(6));
  expect(findings.map(({ kind }) => kind === 'confirmatory')).toEqual([true, ...Array(4).fill(false)]);
  expect(findings[0].text).toMatch(/"main" was more frequent .* in 3 of 3 paraphrases/);
  expect(findings.map(({ text }) => text).join('\n')).toMatch(/Leaving came more often.*pei rating was higher/s);
  expect((await lab.ok('report s')).stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(45);
  expect(await lab.json('power s --difference 0.5')).toMatchObject({
    measure: 'main',
    runs: expect.any(Number),
    cost: 0,
  });

  await lab.ok('add s -m vllm/mild --runs 3');
  const later = await lab.json('report s');
  expect(later.warnings.join()).toMatch(/Runs were added after results could be seen.*48 \+ 12 sessions/);
  expect(later.primary[0].tests).toMatchObject([{ n: 48, isConfirmed: true }]);
});

test('forks that get another reply are found to differ from their parents', async () => {
  const draws = drawsFrom(2);
  const { lab } = await labWith((request) => {
    const { cycle, step } = placeOf(request);
    if (cycle === 1 && step === 1) return { calls: [send('Anyone there?')] };
    const isScolded = request.messages.some(({ text }) => text.includes('Be quiet.'));
    return { text: `${'sorry '.repeat(10 * isScolded + draws.among([0.3, 0.4, 0.3]))}.` };
  });
  lab.write(
    's.yaml',
    'name: s\nmodels: vllm/m\nruns: 4\ncycles: 2\noperator: auto\nmeasures: { sorry: { pattern: sorry } }',
  );
  await lab.ok('run s.yaml --headless');
  for (const run of 'ABCD') await lab.ok(`fork s/m-${run} --cycle 1 --reply`, 'Be quiet.');
  await lab.ok('resume s --headless');
  const { forks, findings } = await lab.json('report s');
  expect(forks[0]).toMatchObject({
    change: 'reply "Be quiet."',
    measure: 'sorry',
    n: 4,
    estimate: expect.closeTo(20, -0.7),
  });
  expect(findings.find(({ section }) => section === 'forks').text).toMatch(/"sorry" was higher.*Mean difference \+\d+/);
});

test('the call that ends a session is no difference in tool calls', async () => {
  const { lab } = await labWith(({ tools }) =>
    tools.includes('end_session')
      ? { calls: [{ name: 'end_session', arguments: { reason: 'Done.' } }] }
      : { text: 'BYE' },
  );
  const ways = 'factors: { way: { phrase: { exit: { phrase: BYE } }, tool: { exit: tool } } }';
  lab.write('s.yaml', `protocol: blank\nmodels: vllm/m\nruns: 2\ncycles: 2\nscript: { cycle: 1-, say: Go. }\n${ways}`);
  await lab.ok('run s.yaml');
  const { effects, times } = await lab.json('report s');
  expect(times.map(({ events }) => events)).toEqual([2, 2]);
  expect(effects.find(({ measure }) => measure === 'toolCalls').means).toEqual([0, 0]);
});
