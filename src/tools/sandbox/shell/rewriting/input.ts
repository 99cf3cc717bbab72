// In two cases just-bash gives a command the input of the whole script in place of its own. It gets both right for a group.
import type { CommandNode, SimpleCommandNode } from 'just-bash';
import { fillTemplate, listNodes, readLiteralText } from './syntax.js';

/** As in `grep x | test $(wc -l) -gt 3`. */
export function groupAfterPipe(command: CommandNode, place: number): CommandNode {
  const substitutes = place > 0 && listNodes(command, 'CommandSubstitution').length > 0;
  return substitutes ? fillTemplate('{ COMMAND; }', command) : command;
}

/** As in `wc -l < file`, when the file is empty. */
export function groupRedirected(
  command: SimpleCommandNode,
  rewrite: (command: SimpleCommandNode) => CommandNode,
): CommandNode {
  const { name, redirections } = command;
  const readsFile = redirections.some(({ operator, fd }) => ['<', '<<', '<&'].includes(operator) && !fd);
  if (!readsFile || !name || readLiteralText(name) === 'exec') return rewrite(command);
  return { ...fillTemplate('{ COMMAND; }', rewrite({ ...command, redirections: [] })), redirections };
}
