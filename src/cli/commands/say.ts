// `untasked say` sends an agent a text for the start of its next cycle.
import { openSession } from '../../store/studies.js';
import { findLastForkable } from '../../study/running/fork-cuts.js';
import { SAY_NOTICE, say as sayTo, whyUnreachable } from '../../study/running/say.js';
import { InputError } from '../../text/input-error.js';
import type { ConsentOptions } from '../consent.js';
import { textArgument } from '../flags.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, print, printJson, tell } from '../output.js';
import { queueForks } from './fork.js';

type SayOptions = CommonOptions & ConsentOptions & { fork?: boolean };

export async function say(query: string, given: string, options: SayOptions): Promise<ExitCode> {
  const text = await textArgument(given);
  const { study, log } = openSession(options.dir, query, { alone: !options.fork });
  if (options.fork) {
    const order = {
      cycle: Math.max(1, findLastForkable(study, log)),
      times: 1,
      say: { text, via: 'command' },
    } as const;
    const exit = await queueForks(study, log, order, options);
    if (exit === EXIT.done) tell(`Your text will open its cycle ${order.cycle + 1}. ${log.id} is not changed.`);
    return exit;
  }

  const why = whyUnreachable(log.session);
  if (why)
    throw new InputError(`${log.id} ${why}, so it would never read this. Add --fork to send the text to a copy of it.`);
  await sayTo(log, text, 'command');
  const cycle = log.session.cycles.length + 1;
  if (options.json) printJson({ id: log.id, cycle });
  else {
    const later = study.held ? '' : ` when you resume the study: ${commandLine(options.dir, 'resume', study.name)}`;
    print(`This will open cycle ${cycle} of ${log.id}${later || '.'}`);
  }
  tell(SAY_NOTICE);
  return EXIT.done;
}
