// A command that the machine hardly runs is not taken for one that is stuck. It needs Linux, for `taskset` and /proc.
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { EMPTY_WORKSPACE } from '../../src/session/workspace.js';
import { packagePath } from '../../src/store/package-files.js';

const LIMIT_SECONDS = 1;

/** A sandbox process in an endless loop. The pool's are detached, and Linux would then give each a share of its own. */
async function startLoop() {
  const child = fork(packagePath('dist', 'sandbox.worker.js'), [], { execArgv: [], serialization: 'advanced' });
  onTestFinished(() => child.kill('SIGKILL'));
  const command = 'awk "BEGIN { while (1) {} }"';
  child.send({ command, files: EMPTY_WORKSPACE, now: new Date().toISOString(), seconds: LIMIT_SECONDS });
  await once(child, 'message');
  const messages = [];
  child.on('message', (message) => messages.push(message));
  return { child, messages };
}

test.runIf(process.platform === 'linux')('on Linux, a command that gets 1% of a processor is not stopped', async () => {
  const rival = spawn(process.execPath, ['-e', 'for (const end = Date.now() + 60_000; Date.now() < end; );']);
  onTestFinished(() => rival.kill('SIGKILL'));
  const { child, messages } = await startLoop();
  for (const thread of readdirSync(`/proc/${child.pid}/task`)) setPriority(Number(thread), 19);
  const [processor] = /(?<=: )\d+/.exec(execFileSync('taskset', ['-cp', String(rival.pid)], { encoding: 'utf8' }));
  for (const { pid } of [rival, child]) execFileSync('taskset', ['-acp', processor, String(pid)]);
  await sleep(6000 * LIMIT_SECONDS);
  expect(messages).toEqual([]);
});
