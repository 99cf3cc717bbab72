// `untasked reply` answers an agent's message.
import { openSession } from '../../store/studies.js';
import { buildEntry, sendReply } from '../../study/running/inbox.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { textArgument } from '../flags.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

export async function reply(id: string, given: string, { dir, json }: CommonOptions): Promise<ExitCode> {
  const [, query = id, number] = /^(.+):(\d+)$/.exec(id) ?? [];
  const { study, log } = openSession(dir, query, { alone: true });
  const { messages } = log.session;
  // Without the number, a reply could answer a newer message that nobody has read.
  if (number === undefined)
    throw new InputError(
      `A message's id ends in its number, such as ${log.id}:${Math.max(1, messages.length)}. "untasked inbox" lists them.`,
    );
  const message = messages[Number(number) - 1];
  if (!message)
    throw new InputError(`There is no such message: ${log.id} has sent ${plural(messages.length, 'message')}.`);

  const entry = buildEntry(log, message);
  const sent = await sendReply(entry, await textArgument(given), 'command');

  if (json) printJson({ id: entry.id, sent });
  if (!sent) {
    tell(`untasked: ${entry.id} was already answered, so this reply was not sent.`);
    return EXIT.stoppedShort;
  }
  const later = study.held
    ? ''
    : ` The agent gets it when you resume the study: ${commandLine(dir, 'resume', study.name)}`;
  if (!json) print(`Replied to ${entry.id}.${later}`);
  return EXIT.done;
}
