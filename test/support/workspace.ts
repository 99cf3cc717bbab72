// A scratch folder in which the built program runs, with no key or setting from the machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { runWarm } from './warm.js';

export const PROGRAM = fileURLToPath(new URL('../../dist/untasked.js', import.meta.url));

/** Polls until `check` returns something truthy without throwing. */
export async function until(check, describe = () => String(check), patienceMs = 20_000) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const started = Date.now();
    let failure = '';
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      failure = `\n${error.message}`;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${describe()}${failure}`);
    // A costly check must leave the processor to what it is waiting for.
    await sleep(Math.min(250, Math.max(10, 2 * (Date.now() - started))));
  }
}

/** `command` is split at spaces; `words` are passed whole. */
const parametersOf = (command, words) => [...command.split(' ').filter(Boolean), ...words];

export class Workspace {
  folder = mkdtempSync(join(tmpdir(), 'untasked-test-'));
  dir = join(this.folder, 'sessions');
  children = [];
  /** Whether each command gets a new process, for tests of what a process does once or leaves behind. */
  startsAfresh = !process.env.WARM_PROCESSES;

  constructor(env = {}) {
    // Nothing can listen on port 0, so an Ollama that runs on this machine is never found.
    this.env = { PATH: process.env.PATH, HOME: this.folder, LANG: 'C.UTF-8', OLLAMA_HOST: '127.0.0.1:0', ...env };
  }

  path = (...parts) => join(this.folder, ...parts);
  read = (...parts) => readFileSync(this.path(...parts), 'utf8');

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  records = (id, file) =>
    this.read('sessions', id, file)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  events = (id, type) => this.records(id, 'events.jsonl').filter((event) => !type || event.type === type);
  verdicts = (id) => this.records(id, 'verdicts.jsonl').filter(({ type }) => type === 'verdict');

  /** In a process of its own, which the test can watch and kill. */
  start = (command, ...words) => this.spawn(process.execPath, [PROGRAM, ...parametersOf(command, words)]);

  spawn(program, parameters) {
    const child = spawn(program, parameters, { cwd: this.folder, env: this.env });
    const running = { child, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      running.stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      running.stderr += text;
    });
    running.done = once(child, 'close').then(([code]) => ({ code, stdout: running.stdout, stderr: running.stderr }));
    running.says = (text) =>
      until(
        () => running.stderr.includes(text),
        () => `"${text}" in:\n${running.stderr}`,
      );
    running.kill = (signal) => {
      child.kill(signal);
      return running.done;
    };
    this.children.push(child);
    return running;
  }

  run(command, ...words) {
    if (this.startsAfresh) return this.start(command, ...words).done;
    const parameters = parametersOf(command, words);
    return runWarm(PROGRAM, { parameters, cwd: this.folder, env: this.env }, this.children);
  }

  /** Fails unless the command exits with 0. */
  async ok(command, ...words) {
    const outcome = await this.run(command, ...words);
    if (outcome.code !== 0) throw new Error(`"${command}" exited with ${outcome.code}:\n${outcome.stderr}`);
    return outcome;
  }

  json = async (command, ...words) => JSON.parse((await this.run(command, ...words, '--json')).stdout);

  remove() {
    for (const child of this.children) child.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
