// Runs each command of cases.jsonl in this machine's bash, in a scratch folder, and stores what it gives. To add a case, add
// a line `["COMMAND"]` and run `npx tsx test/tools/shell-cases/record.ts`. It needs GNU's tools, with gawk as `awk`,
// and jq, ripgrep and Python.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CASES_FILE, GIVEN, readCases, summarize } from './table.js';

/** All three streams are pipes, as /dev/stdout cannot be opened on the sockets that Node provides. */
const WRAPPER = 'cat | { set -o pipefail; bash -c "$0" bash 2>&3 | cat; } 3> >(cat >&2)';

function runInBash(command) {
  const scratch = mkdtempSync(join(tmpdir(), 'shell-case-'));
  const home = join(scratch, 'user');
  for (const [path, text] of Object.entries(GIVEN.files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { PATH: process.env.PATH, HOME: home, LC_ALL: 'C.UTF-8', TZ: 'UTC' };
  const options = { cwd: home, env, input: GIVEN.stdin, encoding: 'utf8' };
  const { stdout, stderr, status } = spawnSync('bash', ['-c', WRAPPER, command], options);
  rmSync(scratch, { recursive: true });
  return summarize(command, stdout, status, stderr !== '');
}

writeFileSync(
  CASES_FILE,
  readCases()
    .map(([command]) => `${JSON.stringify(runInBash(command))}\n`)
    .join(''),
);
