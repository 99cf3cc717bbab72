import type { Environment } from '../models/model.js';
import type { Opening } from '../ui/show-study.js';
import { commandLine, EXIT, type ExitCode, tell } from './output.js';

/** Opens the full-screen lab, and once it is closed says how to continue what was left unfinished. */
export async function openScreen(dir: string, env: Environment, opening?: Opening): Promise<ExitCode> {
  const { openLab } = await import('../ui/open-lab.js');
  const { interrupted, unfinished } = await openLab(dir, env, opening);
  for (const name of unfinished) tell(`${name} is unfinished. Continue with: ${commandLine(dir, 'resume', name)}`);
  return interrupted ? EXIT.interrupted : EXIT.done;
}
