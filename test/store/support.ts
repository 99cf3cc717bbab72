import { fileURLToPath } from 'node:url';
import { labWith } from '../support/agents.js';
import { PROGRAM, until } from '../support/workspace.js';

const DISK = fileURLToPath(new URL('../support/disk.cjs', import.meta.url));

export const LOG = 'sessions/s/m-A/events.jsonl';

export async function finishedStudy(flags = '--runs 2 --cycles 2', respond = undefined) {
  const { lab, service } = await labWith(respond);
  await lab.ok(`run -m vllm/m --name s ${flags}`);
  return { lab, service };
}

/** Starts a command on a disk with one of the habits in `disk.cjs`. */
export function onDisk(lab, habit, command) {
  return lab.spawn('env', [`DISK=${habit}`, process.execPath, '--require', DISK, PROGRAM, ...command.split(' ')]);
}

/** Runs one, and kills it once each of its agents has asked. */
export async function leftWaiting(lab, command, messages = 1) {
  const running = lab.start(command);
  await until(async () => (await lab.json('inbox')).length === messages);
  await running.kill('SIGKILL');
}
