// just-bash's `env` lists variables that are not exported, and does not pass its own on to a script.
import { type Command, defineCommand } from 'just-bash';
import { runNested } from './nested.js';

export const env: Command = defineCommand('env', async (args, context) => {
  const variables = new Map(Object.entries(context.exportedEnv ?? {}));
  const words = [...args];
  while (/^-|=/.test(words[0] ?? '')) {
    const word = words.shift() ?? '';
    const [name = '', ...value] = word.split('=');
    if (word.startsWith('-')) throw new Error(`the option ${word} is not supported here`);
    variables.set(name, value.join('='));
  }
  const [name, ...rest] = words;
  if (name) return runNested({ ...context, exportedEnv: Object.fromEntries(variables) }, name, rest);
  return { stdout: [...variables].map((pair) => `${pair.join('=')}\n`).join(''), stderr: '', exitCode: 0 };
});
