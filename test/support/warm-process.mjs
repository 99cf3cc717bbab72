// Runs one command line of the built program after another, since loading it costs more than most commands do.
// A command has ended when Node would exit: nothing is left to wait for.
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';

const [, , program] = process.argv;
const UNSETTLED_AWAIT = 13;
let runs = 0;

const hasOpenFile = () =>
  readdirSync('/dev/fd').some((fd) => statSync(`/dev/fd/${fd}`, { throwIfNoEntry: false })?.isFile());

process.on('message', async ({ parameters, cwd, env, mark }) => {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, program, ...parameters];
  process.exitCode = 0;

  process.channel.unref();
  const drained = once(process, 'beforeExit');
  // With a new query the entry file runs again, and the chunks that it imports stay loaded.
  const finished = import(`${pathToFileURL(program)}?${runs++}`).then(() => process.exitCode);
  await drained;
  const code = await Promise.race([finished, UNSETTLED_AWAIT]);
  // A command may leave a lock, and the timers of its holder, for the end of its process to clear.
  if (hasOpenFile()) process.exit(code);
  process.channel.ref();

  // Reports and exports change this for the rest of their process.
  setFlagsFromString('--heap-growing-percent=0');
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners('error').write(mark);
  process.send(code);
});
