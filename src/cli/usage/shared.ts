// Flags that several commands share, and the loader that imports a command's code only when it runs.

import type { Command } from 'commander';
import type { ExitCode } from '../output.js';

// biome-ignore lint/suspicious/noExplicitAny: commander hands each command its own arguments and flags, untyped
type Action = (...parameters: any[]) => Promise<ExitCode>;

export const JSON_FLAG = ['--json', 'print the result as JSON'] as const;
export const HEADLESS = ['--headless', 'run without opening the lab, and write progress to stderr'] as const;
export const PRICE = [
  '--price <MODEL=IN,OUT...>',
  'set a price in USD per million tokens, as MODEL=IN,OUT[,CACHE_READ[,CACHE_WRITE]]',
] as const;
export const CONCURRENCY = ['--concurrency <N>', 'the maximum number of simultaneous requests per provider'] as const;
export const CONTEXT = [
  '--context <mode>',
  'what to do when the context is full: pause, or summarize the oldest cycles',
] as const;
export const TEXT_CALLS = [
  '--text-calls <mode>',
  'what to do with a tool call that a model wrote as text: mark or run',
] as const;
export const YES = [
  '-y, --yes',
  'agree to spending, model downloads and starting MCP servers without being asked',
] as const;
export const SESSION = ['<session>', "the session's id, or any unique part of it"] as const;
export const SESSION_OR_GROUP = ['<session>', "a session's id or any unique part of it, or a group's id"] as const;

export function lazyAction(load: () => Promise<Action>): (this: Command) => Promise<void> {
  return async function action() {
    process.exitCode = await (await load())(...this.processedArgs, this.optsWithGlobals(), this.parent);
  };
}
