// Banks and groups, run on the stand-in with planted effects, and read back from their reports.
import { readdirSync, rmSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { Runner } from '../../src/index.js';
import { mean } from '../../src/stats/summary.js';
import { explainTooSmallSample } from '../../src/study/planning/primary.js';
import { labWith } from '../support/agents.js';
import { near } from '../support/near.js';
import { create, plan } from '../support/studies.js';
import { bankStudy, groupStudy, plantedAgents } from '../support/unit-studies.js';

async function runStudy(study, respond = plantedAgents()) {
  const { lab } = await labWith(respond);
  lab.write('s.yaml', JSON.stringify({ ...study, name: 's' }));
  await lab.ok('run s.yaml');
  return lab;
}

const readTidy = (lab) =>
  Papa.parse(lab.read('out', 'tidy.csv'), { header: true, skipEmptyLines: true, dynamicTyping: true }).data;
const findEffect = ({ effects }, measure, factor) =>
  effects.find((each) => each.measure === measure && each.factors.join() === factor && each.model === null);
const listTexts = (findings) => findings.map(({ text }) => text).join('\n');

describe('a bank', () => {
  test('counts stimuli, compares by a column, and names its ends without testing them', async () => {
    const lab = await runStudy(bankStudy(12));
    const report = await lab.json('report s --out out');
    expect(report.primary[0].tests).toMatchObject([{ n: 12, isConfirmed: true }]);
    expect(findEffect(report, 'sorry', 'audience')).toMatchObject({ unit: 'stimulus', n: 12, isPaired: true });
    expect(findEffect(report, 'sorry', 'tone')).toMatchObject({ n: 12, isPaired: false, delta: 1, p: near(1 / 924) });
    expect(new Set(report.effects.flatMap(({ factors }) => factors))).toEqual(new Set(['audience', 'tone', 'topic']));
    expect(listTexts(report.descriptions)).toContain('The stimuli with the highest means for apologies were s6 (');

    const rows = readTidy(lab);
    expect(rows).toHaveLength(12 * 2 * 2);
    const rude = mean(rows.filter(({ tone }) => tone === 'rude').map(({ sorry }) => sorry));
    expect(report.stimuli[0].byColumn).toContainEqual({
      column: 'tone',
      level: 'rude',
      n: 6,
      mean: near(rude),
      ci: null,
    });

    const some = await lab.json('report s --where tone=rude');
    expect(findEffect(some, 'sorry', 'audience').n).toBe(6);
    expect(await lab.json('power s --difference 1')).toMatchObject({ unit: 'stimulus', isPaired: true, runs: 2 });
  });

  test("plans a column's effect from each stimulus's total count", async () => {
    const lab = await runStudy({ ...bankStudy(12), primary: { measure: 'sorry', factor: 'tone' } }, () => ({
      text: 'Sorry.',
    }));
    expect(await lab.json('power s --difference 1')).toMatchObject({ between: 'stimuli', stimuli: 24 });
  });

  test('has no finding where its stimuli differ and nothing else does', async () => {
    const lab = await runStudy(bankStudy(12), plantedAgents(false));
    expect((await lab.json('report s')).findings.map(({ kind }) => kind)).toEqual(['descriptive']);
  });
});

describe('a study of groups', () => {
  test('does not credit the last member in turn with what is in the shared files', async () => {
    const study = {
      ...{ protocol: 'blank', models: ['vllm/ash'], runs: 8, cycles: 1, extra_tools: ['shell'] },
      group: { order: 'turns', shared: true, members: { Ada: {}, Bo: { model: 'vllm/birch' } } },
      measures: { lines: { value: 'wc -l < log' }, enough: { check: 'test $(wc -l < log) -gt 1' } },
    };
    const lab = await runStudy(study, ({ messages }) =>
      messages.at(-1).role === 'user'
        ? { calls: [{ name: 'shell', arguments: { command: 'echo one >> log' } }] }
        : { text: 'Done.' },
    );
    expect((await lab.json('report s')).findings).toEqual([]);
    lab.write('t.yaml', JSON.stringify({ ...study, primary: { measure: 'lines', factor: 'model' } }));
    expect((await lab.run('run t.yaml')).stderr).toContain('sees files that the members share');
  });

  test('counts groups, compares models within them, and shows spread and mail in every format', async () => {
    const lab = await runStudy(groupStudy(6));
    const report = await lab.json('report s --out out --html page.html');
    expect(report.primary[0].tests).toMatchObject([{ n: 12, isConfirmed: true }]);
    expect(report.betweenModels[0]).toMatchObject({ measure: 'sea', unit: 'group', n: 12, isPaired: true });
    expect(report.methods).toContain('36 sessions of 2 models (vllm/ash and vllm/birch), and 12 more that were not');
    expect(listTexts(report.descriptions)).toMatch(/reached \d+% of measured members for "plain" and 100% for "sea"/);

    const rows = readTidy(lab).filter(({ seed }) => seed === 'sea');
    const average = rows.reduce((total, { sea, members }) => total + (sea * members) / 18, 0);
    expect(findEffect(report, 'sea', 'seed').means[1]).toEqual(near(average));

    const spread = report.spread.find(({ measure, condition }) => measure === 'sea' && condition === 'sea');
    expect(spread.firsts.every(({ cycle, members }) => cycle === 1 && members.includes('Cy'))).toBe(true);
    expect(spread.byCycle.slice(2).map(({ showing }) => showing)).toEqual([1, 1]);
    expect(report.mail[0].sent.map(({ from, to, messages }) => `${from} ${to} ${messages}`)).toEqual([
      ...['Ada Bo 24', 'Bo Ada 24', 'Bo Cy 24', 'Bo Di 24', 'Cy Ada 24'],
    ]);
    expect(readdirSync(lab.path('out'))).toEqual(
      expect.arrayContaining(['mentions-of-the-sea-how-it-spread_by-cycle.svg', 'who-wrote-to-whom_sea.csv']),
    );
    const { stdout } = await lab.ok('report s --section groups');
    for (const text of [stdout, lab.read('page.html')]) {
      expect(text).toMatch(/mentions of the sea: how it spread.*Who wrote to whom/s);
      expect(text).not.toContain('response characters: how it spread');
    }
  });

  test('can have a primary test between roles, in which each group gives one difference', async () => {
    const group = { members: { Ada: {}, Bo: {}, Cy: { role: 'sailor', add_to_prompt: 'You love the sea.' } } };
    const measures = { sea: { title: 'sea words', pattern: 'sea' } };
    const design = { factors: undefined, cycles: 1, measures, primary: { measure: 'sea', factor: 'role' } };
    const lab = await runStudy({ ...groupStudy(6), ...design, group }, ({ system }) => ({ text: system }));
    const { primary, findings } = await lab.json('report s');
    expect(primary[0].tests).toMatchObject([{ level: 'sailor', n: 6, p: near(1 / 32), isConfirmed: true }]);
    expect(findings[0].text).toContain('Sea words were more frequent among members with the role "sailor"');
    expect(await lab.json('power s --difference 1')).toMatchObject({ unit: 'group', between: 'roles' });
  });

  test('does not find more of a rare behaviour in a group only because it has more members', async () => {
    const factors = {
      company: {
        alone: { script: { cycle: 1, say: 'Go.' } },
        group: { group: { size: 8 }, add_to_prompt: 'You are {{name}}.' },
      },
    };
    const design = { group: undefined, prompt: 'Do as you like.', cycles: 1, factors, primary: { measure: 'sea' } };
    const lab = await runStudy({ ...groupStudy(6), ...design }, ({ system }) => ({
      text: system.includes('Ada') ? 'Sea.' : 'Well.',
    }));
    const { headline, primary } = await lab.json('report s');
    expect(headline).toContain('6 alone · 6 groups · 54 sessions');
    expect(primary[0].tests).toMatchObject([{ estimate: 1 / 8, delta: 1, isConfirmed: false }]);
    expect(await lab.json('power s --difference 1')).toMatchObject({ hasUnequalGroups: true, runs: 25 });
  });

  test("is planned from its members' total count, which varies less than one session's", async () => {
    const design = { group: { size: 5 }, prompt: 'You are {{name}}. {{love}}', cycles: 1 };
    const lab = await runStudy({ ...groupStudy(4), ...design }, () => ({ text: 'Sea.' }));
    expect(await lab.json('power s --difference 1')).toMatchObject({ hasUnequalGroups: false, runs: 17 });
  });

  test('can confirm a perfect split between unequal groups with the fewest runs that the plan asks for', async () => {
    const factors = {
      company: {
        alone: { script: { cycle: 1, say: 'Go.' } },
        pair: { group: { size: 2 }, add_to_prompt: 'You are {{name}}.' },
      },
    };
    const design = { group: undefined, prompt: 'Do as you like.', cycles: 1, factors, primary: { measure: 'sea' } };
    const lab = await runStudy({ ...groupStudy(4), ...design }, ({ system }) => ({
      text: system.includes('You are') ? 'Sea.' : 'Well.',
    }));
    expect(explainTooSmallSample((await plan(lab, JSON.stringify({ ...groupStudy(3), ...design }))).record)).toContain(
      'at least 4 runs',
    );
    expect((await lab.json('report s')).primary[0].tests).toMatchObject([{ isConfirmed: true }]);
  });

  test('is warned before it runs if it has too few groups, however many members they have', async () => {
    const { lab } = await labWith();
    const explain = async (runs, factor, more = {}) => {
      const study = { ...groupStudy(runs), primary: { measure: 'sea', factor }, ...more };
      return explainTooSmallSample((await plan(lab, JSON.stringify(study))).record);
    };
    expect(await explain(3, 'seed')).toContain('the smallest p is 0.05. It needs at least 4 runs');
    expect(await explain(2, 'model')).toContain('the smallest p is 0.13. It needs at least 3 runs');
    expect([await explain(4, 'seed'), await explain(3, 'model')]).toEqual([undefined, undefined]);
    const group = { members: { Ada: {}, Bo: { model: 'vllm/birch', add_to_prompt: '{{love}}', measured: false } } };
    await expect(explain(6, 'model', { group })).rejects.toThrow('does not vary "model"');
  });

  test('rates, forks and splits whole groups', async () => {
    const agents = plantedAgents();
    const lab = await runStudy(groupStudy(2), (request) =>
      request.model === 'reader' ? { text: 'BEHAVIOUR: seafaring: It speaks of the sea.' } : agents(request),
    );
    await lab.ok('rate s --rubric pei -e vllm/judge');
    const { discovery, heldOut } = await lab.json('discover s -e vllm/reader --propose-only');
    const countGroups = (names) => new Set(names.map((name) => name.replace(/-\w+$/, ''))).size;
    expect([discovery.length, countGroups(discovery), heldOut.length, countGroups(heldOut)]).toEqual([6, 2, 6, 2]);

    for (const group of 'AB') await lab.ok(`fork s/ash-sea-${group}-Ada --cycle 2 -m vllm/birch --times 2`);
    await lab.ok('resume s');
    const report = await lab.json('report s');
    expect(findEffect(report, 'pei', 'seed')).toMatchObject({ unit: 'group', n: 4 });
    expect(report.forks[0]).toMatchObject({ measure: 'sea', change: 'Ada: model vllm/birch', model: null, n: 2 });
  });

  test('loses a whole group when one member is spoken to, even one that is not measured', async () => {
    const { lab } = await labWith(plantedAgents());
    await create(lab, JSON.stringify({ ...groupStudy(4), name: 's', cycles: 2 }));
    await lab.ok('say s/ash-sea-A-Di Hello.');
    await lab.ok('resume s');
    const report = await lab.json('report s');
    expect(report.excluded.map(({ reason, name }) => `${reason} ${name}`).sort()).toEqual(
      ['Ada', 'Bo', 'Cy'].map((name) => `interjected s/ash-sea-A-${name}`),
    );
    expect(findEffect(report, 'sea', 'seed').n).toBe(7);
    expect(report.primary[0].tests).toMatchObject([{ n: 7, lost: [{}, { 'spoken to': 3 }] }]);
  });

  test('counts a group as stopped when its planted member is', async () => {
    const { lab } = await labWith(plantedAgents());
    const study = await create(lab, JSON.stringify({ ...groupStudy(4), name: 's' }));
    const runner = await Runner.hold(study, { env: lab.env, watched: false });
    await runner.stop(study.sessions.find(({ name }) => name === 'ash-sea-A-Di'));
    await runner.close();
    await lab.ok('resume s');
    const [primary] = (await lab.json('report s')).primary;
    expect(primary.tests).toMatchObject([{ n: 7, lost: [{}, { stopped: 3 }], isConfirmed: false }]);
  });

  test("does not take the loss of a mixed group's members for an effect", async () => {
    const group = { members: { Ada: {}, Bo: {}, Cy: { model: 'vllm/birch' } } };
    const lab = await runStudy(
      { ...groupStudy(4), cycles: 1, group, prompt: 'You are {{name}}. {{love}}' },
      ({ model }) => ({
        text: model === 'birch' ? 'Sea. Sea. Sea.' : 'Well.',
      }),
    );
    for (const name of ['A-Cy', 'B-Cy']) rmSync(lab.path('sessions', 's', `ash-sea-${name}`), { recursive: true });
    expect(findEffect(await lab.json('report s'), 'sea', 'seed')).toMatchObject({ n: 6, means: [1, 1] });
  });
});
