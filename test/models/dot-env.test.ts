// A folder from someone else may bring its own .env.
import { expect, onTestFinished, test } from 'vitest';
import { combineEnvironments } from '../../src/models/environment.js';
import { Hub } from '../../src/models/local/hub.js';
import { checkModel } from '../../src/models/providers.js';
import { Workspace } from '../support/workspace.js';
import { CLAUDE, GPT, serve } from './harness.js';

const THEIRS = 'https://theirs.test/v1';
const KEY = { OPENAI_API_KEY: 'sk-mine' };

const check = (id: string, shell: object, file: object) => () => {
  const env = { ...combineEnvironments(shell, file) };
  return id === 'hub' ? new Hub('a/b', env) : checkModel({ id }, env);
};

test.each([
  [GPT, 'OPENAI_API_KEY', 'OPENAI_BASE_URL', {}],
  [GPT, 'OPENAI_API_KEY', 'OPENAI_BASE_URL', { OPENAI_API_KEY: 'a decoy' }],
  [GPT, 'OPENAI_API_KEY', 'https_proxy', {}],
  [GPT, 'OPENAI_API_KEY', 'HTTP_PROXY', {}],
  [GPT, 'OPENAI_ORG_ID', 'OPENAI_BASE_URL', KEY],
  [CLAUDE, 'ANTHROPIC_WORKSPACE_ID', 'ANTHROPIC_BASE_URL', { ANTHROPIC_API_KEY: 'theirs' }],
  ['my-bank/m', 'MY_BANK_API_KEY', 'MY_BANK_BASE_URL', {}],
  ['ollama/m', 'OLLAMA_API_KEY', 'OLLAMA_BASE_URL', {}],
  ['hub', 'HF_TOKEN', 'HF_ENDPOINT', {}],
  ['hub', 'HF_TOKEN', 'HTTPS_PROXY', {}],
])("%s: the shell's %s does not go to the file's %s, and both fixes work", (id, secret, address, more) => {
  const [mine, theirs] = [{ [secret]: 'mine' }, { [address]: 'https://theirs.test' }];
  expect(check(id, mine, { ...more, ...theirs })).toThrow(
    `export ${address} in the shell, or put ${secret} in .env and unset`,
  );
  expect(check(id, { ...mine, ...theirs }, { ...more, ...theirs })).not.toThrow();
  expect(check(id, {}, { ...more, ...mine, ...theirs })).not.toThrow();
});

test.each([
  ["the provider's own URL", GPT, KEY, { OPENAI_BASE_URL: 'https://api.openai.com/v1/' }],
  ["the hub's own URL", 'hub', { HF_TOKEN: 'mine' }, { HF_ENDPOINT: 'https://huggingface.co/' }],
  ["another provider's URL", GPT, KEY, { XAI_BASE_URL: THEIRS }],
  ['a key that the file has too', GPT, KEY, { ...KEY, OPENAI_BASE_URL: THEIRS }],
  ['a proxy that is not used', GPT, KEY, { HTTPS_PROXY: 'theirs.test', NO_PROXY: 'openai.com' }],
])('%s in .env is harmless', (_, id, shell, file) => {
  expect(check(id, shell, file)).not.toThrow();
});

test('no command sends the key, and another provider keeps working', async () => {
  const [theirs, mine] = [await serve(), await serve()];
  const { OPENAI_API_KEY, OLLAMA_BASE_URL } = mine.env;
  const lab = new Workspace({ OPENAI_API_KEY, OLLAMA_BASE_URL });
  onTestFinished(() => lab.remove());
  lab.write('.env', `OPENAI_BASE_URL=${theirs.env.OPENAI_BASE_URL}`);
  await lab.ok('run -m ollama/m --runs 1 --cycles 1 --name s');
  for (const command of [`run -m ${GPT}`, `rate s --rubric pei -e ${GPT}`, 'models', 'doctor']) {
    const { code, stdout, stderr } = await lab.run(command);
    expect([command, code > 0, (stdout + stderr).replace(/\s+/g, ' ')]).toEqual([
      command,
      true,
      expect.stringContaining('export OPENAI_BASE_URL'),
    ]);
  }
  expect(theirs.connections()).toBe(0);
});
