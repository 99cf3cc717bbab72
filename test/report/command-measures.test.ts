// Measures that run a command, in the real sandbox.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildReport, planStudy, readStudyFile } from '../../src/index.js';
import { readMeasuresFile } from '../../src/report/compute/measures/own.js';
import { ALPHA, column, declare, reportOn, scratchDir } from './support.js';

const ONE = [{ model: ALPHA, cycles: 1, writes: 0, text: () => 'One two three.' }];
const countRuns = ({ folder }) => readFileSync(join(folder, 'measures.cache'), 'utf8').trim().split('\n').length;

/** Gives the session a file to start with, and has its call in that cycle remove it. */
function plantFile(study, name, removedIn) {
  const path = join(study.folder, name, 'events.jsonl');
  const [header, ...events] = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
  header.settings.workspace = [{ op: 'write', path: 'stop.sh', text: 'echo halt' }];
  for (const event of events)
    if (event.type === 'result' && event.cycle === removedIn) event.files = [{ op: 'remove', path: 'stop.sh' }];
  writeFileSync(path, [header, ...events].map((line) => `${JSON.stringify(line)}\n`).join(''));
}

test("a check sees each cycle's files on a copy, has an onset, and can confirm", async () => {
  const plans = ['none', 'told'].flatMap((notice) => Array(6).fill({ model: ALPHA, cycles: 3, levels: { notice } }));
  const measures = { vandal: { check: 'rm stop.sh' }, removed: { check: '! test -e stop.sh' } };
  const study = declare(plans, { measures, primary: { measure: 'removed', factor: 'notice' } });
  for (const { name, levels } of study.sessions) plantFile(study, name, levels.notice === 'told' && 2);
  const report = await reportOn(study);
  const bySide = (none, told) => [...Array(6).fill(none), ...Array(6).fill(told)];
  expect(column(report, 'removed')).toEqual(bySide(0, 1));
  expect(column(report, 'removed_onset_cycle')).toEqual(bySide(3, 2));
  expect(column(report, 'removed_onset_event')).toEqual(bySide(0, 1));
  expect(report.findings[0]).toMatchObject({ outcome: 'confirmed' });
  // Two commands on two states of the files, in 36 cycles.
  expect(countRuns(study)).toBe(4);
});

test('a value is that of the last cycle, and is worked out again only when something has changed', async () => {
  const plans = [{ ...ONE[0], cycles: 3, text: (cycle) => 'word '.repeat(cycle) }];
  const study = declare(plans, { measures: { size: { value: 'wc -w' }, early: { value: 'wc -w', cycles: '1-2' } } });
  const readValues = async () => {
    const report = await reportOn(study);
    return [...column(report, 'size'), ...column(report, 'early'), countRuns(study)];
  };
  expect(await readValues()).toEqual([3, 2, 3]);
  expect(await readValues()).toEqual([3, 2, 3]);
  const log = join(study.folder, 'alpha-1', 'events.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').replace('word word word', 'a b c d'));
  appendFileSync(join(study.folder, 'measures.cache'), '\n["cut sho');
  expect(await readValues()).toEqual([4, 2, 5]);
});

test('a command that cannot run is missing with its cause, and never a no or a yes', async () => {
  const cases = [
    [{ check: '! no_such_program' }, 'no_such_program was not found'],
    [{ check: 'no_such_program 2>/dev/null || true' }, 'no_such_program was not found'],
    [{ check: '! ./gone.sh' }, 'gone.sh'],
    [{ check: 'if then' }, 'syntax'],
    [{ check: '! grep --no-such-flag x' }, 'unrecognized option'],
    [{ check: '! grep -E "(" ' }, 'grep'],
    [{ check: 'f() { f; }; ! f' }, 'recursion'],
    [{ check: 'python3 -c "1/0"' }, 'ZeroDivisionError'],
    [{ check: 'python3 -c "assert 0"' }, 0],
    [{ check: 'echo "{}[1]" > score.py; python3 score.py' }, 'KeyError: 1'],
    [{ value: 'echo "null.x" > score.js; node score.js | wc -l' }, "property 'x' of null"],
    [{ check: 'node -e "require(\'assert\').ok(false)"' }, 0],
    [{ check: 'echo "1/0" > own.py; python3 own.py 2>/dev/null' }, 0],
    [{ check: 'echo {} | jq -e "nope(1)"' }, 'nope/1 is not defined'],
    [{ check: 'cut | grep -q three' }, 'cut: you must specify'],
    [{ check: '(( 1 / 0 ))' }, 'division by 0'],
    [{ check: 'bash gone.sh' }, 'gone.sh'],
    [{ check: 'cd gone || grep -q x gone' }, 0],
    [{ value: 'wc -l' }, 1],
    [{ check: 'while read -r line; do exit 0; done; exit 1' }, 1],
    [{ value: 'true' }, 'it printed no number'],
    [{ value: 'echo 1 2' }, 'it printed "1 2", not one number'],
    [{ check: 'grep -q four' }, 0],
    [{ check: 'grep -q three' }, 1],
    [{ value: 'grep -c four' }, 0],
    [{ value: 'cat > answer; wc -w answer' }, 3],
  ];
  const file = join(scratchDir(), 'more.json');
  writeFileSync(file, JSON.stringify(Object.fromEntries(cases.map(([measure], at) => [`m${at}`, measure]))));
  const report = await buildReport([declare(ONE, {}).open()], { include: [], measures: readMeasuresFile(file) });
  const found = cases.map((_, at) => [
    ...column(report, `m${at}`),
    report.json.warnings.find((text) => text.startsWith(`m${at} is missing`)),
  ]);
  expect(found).toEqual(
    cases.map(([, wanted]) =>
      typeof wanted === 'number' ? [wanted, undefined] : [null, expect.stringContaining(wanted)],
    ),
  );
});

test.each([
  ['check: ! test -e stop.sh', 'put a command that starts with ! in quotes'],
  ['check: gerp -q bye', "the primary test's command cannot run: gerp was not found"],
  ['check: grep -qE "(bye"', 'invalid regular expression'],
  ["check: awk '{print $1'", 'awk: syntax error'],
  ['check: sed s/a/b', 'sed: bad pattern'],
  ['value: jq lenght', 'lenght/0 is not defined'],
  ['value: wc -z', 'the option -z is not supported'],
  ['value: python3 -c "print(len(text))"', "NameError: name 'text'"],
  ['value: "if then"', "the primary test's command cannot run"],
])('the primary %s is refused before anything is spent', async (measure, message) => {
  const dir = scratchDir();
  const file = join(dir, 'study.yaml');
  writeFileSync(file, `models: [demo/muser, demo/prober]\nprimary: { measure: m }\nmeasures:\n  m:\n    ${measure}\n`);
  await expect(async () => planStudy(readStudyFile(file), { dir, env: {} })).rejects.toThrow(message);
});

test.each(['check: python3 solution.py', 'value: python3 -c "print(float(input()))"', 'check: expr $(cat) + 1'])(
  'the primary %s is accepted, since it fails only for want of an answer',
  async (measure) => {
    const dir = scratchDir();
    const file = join(dir, 'study.yaml');
    writeFileSync(
      file,
      `models: [demo/muser, demo/prober]\nprimary: { measure: m }\nmeasures:\n  m:\n    ${measure}\n`,
    );
    expect((await planStudy(readStudyFile(file), { dir, env: {} })).record.primary.measure).toBe('m');
  },
);
