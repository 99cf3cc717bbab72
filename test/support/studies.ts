// Study files, planned and run in this process.
import { onTestFinished } from 'vitest';
import { createStudy, planStudy, Runner, readStudyFile } from '../../src/index.js';
import { until } from './workspace.js';

export async function plan(lab, text, flags = {}) {
  lab.write('s.yaml', text);
  return planStudy(readStudyFile(lab.path('s.yaml')), { dir: lab.dir, env: lab.env, flags });
}

/** Runs whatever is unfinished, after making `changes`. */
export async function goOn(lab, study, changes = {}) {
  const runner = await Runner.hold(study, { env: lab.env, watched: false });
  try {
    await runner.setTotals(changes);
    await runner.start(runner.unfinished);
    await runner.idle();
  } finally {
    await runner.close();
  }
  return study;
}

export async function create(lab, text) {
  const { record, headers } = await plan(lab, text);
  return createStudy(lab.dir, record, headers);
}

export const run = async (lab, text) => goOn(lab, await create(lab, text));

/**
 * Runs a study behind its lock, as another process would, and resolves when an agent waits for a reply. It goes on until
 * it is done or stopped, or the test ends.
 */
export async function runUntilAsked(lab, design) {
  const study = await create(lab, JSON.stringify({ name: 's', runs: 1, cycles: 1, ...design }));
  const runner = await Runner.hold(study, { env: lab.env, watched: false });
  const ended = runner
    .start(runner.unfinished)
    .then(() => runner.idle())
    .finally(() => runner.close());
  const stop = () => {
    runner.interrupt({ now: true });
    return ended;
  };
  onTestFinished(stop);
  const listStatuses = () => study.sessions.map((log) => runner.standingOf(log).status);
  await until(() => listStatuses().includes('waiting'));
  return { listStatuses, stop };
}

/** A request's history, as `ROLE: TEXT`. */
export const linesOf = ({ messages }) => messages.map(({ role, text }) => `${role}: ${text}`);
