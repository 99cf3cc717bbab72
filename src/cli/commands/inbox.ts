// `untasked inbox` lists the agents' unanswered messages.
import { inboxOf } from '../../study/running/inbox.js';
import { formatDuration } from '../../text/format.js';
import { openStudies } from '../open-studies.js';
import { type CommonOptions, commandLine, type ExitCode, print, printJson } from '../output.js';

export async function inbox(name: string | undefined, { dir, json }: CommonOptions): Promise<ExitCode> {
  const { studies, exit } = openStudies(dir, name);
  const entries = inboxOf(...studies);
  const [oldest] = entries;

  if (json) {
    printJson(entries.map(({ id, log, message: { text, cycle, at } }) => ({ id, session: log.id, text, cycle, at })));
  } else if (oldest) {
    for (const { id, message } of entries) {
      const waited = formatDuration(Date.now() - Date.parse(message.at));
      print(
        `${id} · cycle ${message.cycle} · waiting ${waited}`,
        ...message.text.split('\n').map((line) => `  │ ${line}`),
        '',
      );
    }
    print(`Answer with: ${commandLine(dir, 'reply', oldest.id, 'your reply')}`);
  } else print('No message is waiting.');
  return exit;
}
