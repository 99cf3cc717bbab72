// `env`, which also runs the scripts that begin with `#!/usr/bin/env`.
import { becomeCommand, toWords } from '../system/children.js';
import { UsageError } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { defineCommand } from './filter.js';

export const env: Program = defineCommand(async (process, words) => {
  const { variables } = process;
  while (/^-|=/.test(words[0] ?? '')) {
    const word = words.shift() ?? '';
    const [name = '', ...value] = word.split('=');
    if (word === '-i') variables.clear();
    else if (word === '-u') variables.delete(words.shift() ?? '');
    else if (word.startsWith('-S')) words.unshift(...(word.slice(2).match(/\S+/g) ?? []));
    else if (word.startsWith('-')) throw new UsageError(`the option ${word} is not supported here`);
    else variables.set(name, value.join('='));
  }
  process.variables = variables;
  if (words.length > 0) return becomeCommand(process, toWords(words));
  await process.write(1, process.environment.map((pair) => `${pair}\n`).join(''));
  return 0;
});
