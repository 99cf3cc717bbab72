// In three cases just-bash gives a command the input of the whole script in place of its own. It gets both right for a group.
import { type CommandNode, parse, type ScriptNode, type SimpleCommandNode, type StatementNode } from 'just-bash';
import { fillTemplate, listNodes, readLiteralText } from './syntax.js';

/** As in `grep x | test $(wc -l) -gt 3`. */
export function groupAfterPipe(command: CommandNode, place: number): CommandNode {
  const substitutes = place > 0 && listNodes(command, 'CommandSubstitution').length > 0;
  return substitutes ? fillTemplate('{ COMMAND; }', command) : command;
}

function redirectsInput({ pipelines }: StatementNode): boolean {
  const command = pipelines[0]?.commands[0];
  if (command?.type !== 'SimpleCommand' || !command.name || readLiteralText(command.name) !== 'exec') return false;
  return command.redirections.some(({ operator, fd }) => operator === '<' && !fd);
}

/** As in `exec < file; wc -l`, when the file is empty. Changes the tree in place. */
export function groupAfterExec({ statements }: ScriptNode): void {
  const next = statements.findIndex(redirectsInput) + 1;
  if (next === 0 || next === statements.length) return;
  const rest = parse('{ :; }');
  for (const group of listNodes<{ body: StatementNode[] }>(rest, 'Group')) group.body = statements.splice(next);
  statements.push(...rest.statements);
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
