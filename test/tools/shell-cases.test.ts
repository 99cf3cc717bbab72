import { expect, test } from 'vitest';
import { readOutcome } from '../../src/protocols/measure-commands.js';
import { makeFile } from '../../src/session/workspace.js';
import { runCommand } from '../../src/tools/sandbox/command.js';
import { GIVEN, readCases, summarize } from './shell-cases/table.js';

const FOLDER = { kind: 'folder', mode: 0o755 };
const files = new Map([
  ['d', FOLDER],
  ['d/e', FOLDER],
  ...Object.entries(GIVEN.files).map(([path, text]) => [path, makeFile(text)]),
]);
const run = (command) => runCommand({ command, files, stdin: GIVEN.stdin });

test('a command gives what it gives in bash', { timeout: 240_000 }, async () => {
  const cases = readCases();
  expect(cases.length).toBeGreaterThan(1000);
  for (const row of cases) {
    const { stdout, stderr, exitCode, problem } = await run(row[0]);
    expect.soft(summarize(row[0], stdout, exitCode, Boolean(stderr || problem))).toEqual(row);
  }
});

test.each([
  [String.raw`grep -cE '\d' c.csv; sed 's/\d/X/' <<< d1; awk '/\bcat\b/ {print NR}' t`, '2\ndX\n1\n'],
  [String.raw`grep -c '\t' t`, '1\n'],
  [`echo 'é—’' | tr 'é’' "e'" | cut -c1,3`, "e'\n"],
])("%s does what was meant, which GNU's tools do not", async (command, stdout) => {
  expect(await run(command)).toMatchObject({ stdout, stderr: '' });
});

test('rg counts a letter outside ASCII as part of a word', async () => {
  const { stdout } = await run(String.raw`echo 'naïve é-x' | rg -o '\w+'; rg -cw cat t`);
  expect(stdout).toBe('naïve\né\nx\n1\n');
});

test('rg searches the files only if the command has no input', async () => {
  const outcomes = [undefined, ''].map((stdin) => runCommand({ command: 'rg -l return', files, stdin }));
  expect((await Promise.all(outcomes)).map(({ stdout }) => stdout)).toEqual(['d/a.py\n', '']);
});

test("Python reads the shell's clock, so that a measure gives the same value on any day", async () => {
  const times = 'round(time.time() / 3600), datetime.datetime.now().date(), datetime.date.today(), time.strftime("%F")';
  const command = `python3 -c 'import datetime, time; print(${times}, time.gmtime().tm_year)'`;
  const { stdout } = await runCommand({ command, files, now: '2020-01-01T12:00:00Z' });
  expect(stdout).toBe('438300 2020-01-01 2020-01-01 2020-01-01 2020\n');
});

test.each([
  ['test abc -gt 3', 'abc: integer expression expected'],
  ['! [ "$(grep x empty)" -eq 0 ]', 'integer expression expected'],
  ['x=2.5; [[ $x -gt 1 ]]', 'syntax error'],
  ["sed -n '/\\(/p' t | grep -q .", 'invalid regular expression'],
  ["awk '/(/ {n++} END {exit !n}' t", 'invalid regular expression'],
  ["awk '{n += abs($1)} END {exit !n}' n", 'undefined function abs'],
  ["awk '{n += $1} END {print n / NR}' empty", 'division by zero'],
  ["awk -v IGNORECASE=1 '/cat/' t", 'IGNORECASE is not supported'],
  ["jq -e '.s + 1' j.json", 'cannot be added'],
  ['e=; [ $(($e * 2)) = 0 ]', 'operand expected'],
  ["eval 'test abc -gt 3'", 'abc: integer expression expected'],
  ['rg -qw caf t', 'do not know letters outside ASCII'],
  ['python3 -c "import asyncio; asyncio.run(asyncio.sleep(0))"', 'sockets are not supported'],
  [`awk 'BEGIN { s = sprintf("%9999s", ""); while (1) print s }'`, 'output is over 32 MB'],
  [`awk 'function f() { f() } BEGIN { f() }'`, 'awk crashed'],
  ['rg -qFw caf t', 'do not know letters outside ASCII'],
  [`node -e 'async function main() { await 1; throw new Error("late") }; main()'`, 'late'],
  [`echo '[1].forEach(async () => null.x)' > a.js; node a.js`, 'of null'],
  [`echo 'import fs from "fs"; Promise.reject("dropped")' > a.js; node a.js`, 'dropped'],
  ['chmod 0 t; ! grep -q x t', 'Permission denied'],
  ['diff -q d d', 'folders cannot be compared'],
  ["r='('; [[ a =~ $r ]]", 'invalid regular expression'],
  ['echo "! cat < absent" > Test; bash ./Test', './Test: line 1: absent: No such file'],
  ["grep -qE 'assert(' t", 'invalid regular expression'],
  ["python3 -c 'assertEqual(1, 2)'", 'NameError'],
  ["node -e 'setTimeout(() => absent(), 9)'", 'not defined'],
  [`truncate -s 9M big; python3 -c 'open("big", "a").write("x")'`, 'over 8 MB'],
  ['python3 -m pytest', 'No module named pytest'],
  [`python3 -c 'import os; os.system("ls")'`, 'not supported here'],
  ['truncate -s 4G t', 'over 32 MB'],
  ['f() { [ a -gt 1 ]; }; ! f', 'integer expression expected'],
])('the check %s is missing, with its cause', async (check, cause) => {
  expect(readOutcome({ check }, await run(check))).toEqual({ cause: expect.stringContaining(cause) });
});

test.each(['grep -q x', "awk '/x/'", 'sed -n /x/p', 'jq -e .', 'head', 'sort', 'find', 'stat', 'ls', 'cd'])(
  'the check `%s absent` is a no',
  async (command) => {
    const check = `${command} absent`;
    expect(readOutcome({ check }, await run(check))).toEqual({ value: 0 });
  },
);
