// `untasked demo` runs the offline tour with scripted agents and evaluators.
import { createDemo } from '../../study/planning/demo.js';
import { loadEnvironment } from '../environment.js';
import { openScreen } from '../open-screen.js';
import { type CommonOptions, type ExitCode, hasTerminal } from '../output.js';

export async function demo({ dir, headless }: CommonOptions & { headless?: boolean }): Promise<ExitCode> {
  if (hasTerminal() && !headless) {
    return openScreen(dir, loadEnvironment(), { study: await createDemo(dir, 'live'), tour: true });
  }
  const { name } = await createDemo(dir, 'auto');
  const options = { dir, headless: true };
  return (
    (await (await import('./resume.js')).resume(name, options)) ||
    (await (await import('./rate.js')).rate(name, options)) ||
    (await (await import('./report.js')).report([name], options))
  );
}
