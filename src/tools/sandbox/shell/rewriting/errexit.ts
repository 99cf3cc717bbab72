// Under `set -e`, a failure within a function or a group ends just-bash's script even to the left of `||` or `&&`, or after
// `!`. It does not do so in the condition of an `if`, so such commands become one. It also wrongly keeps
// `set -e` within `$(…)`.
import { type CommandNode, parse, type ScriptNode, type SimpleCommandNode, type StatementNode } from 'just-bash';
import { fillTemplate, listNodes, readLiteralText } from './syntax.js';

const readWords = ({ name, args }: SimpleCommandNode): string[] => (name ? [name, ...args] : []).map(readLiteralText);

export const setsErrexit = (script: ScriptNode): boolean =>
  listNodes<SimpleCommandNode>(script, 'SimpleCommand').some((command) =>
    /^set .*(-\w*e|errexit)/.test(readWords(command).join(' ')),
  );

/** Changes the tree in place. */
export function spareTestedCommands(script: ScriptNode, functions: readonly string[]): void {
  const spare = (command: CommandNode): CommandNode =>
    command.type === 'SimpleCommand' && !functions.includes(readWords(command)[0] ?? '')
      ? command
      : fillTemplate('if COMMAND; then :; else (exit $?) && :; fi', command);
  for (const substitution of listNodes<{ body: ScriptNode }>(script, 'CommandSubstitution')) {
    // `$(< file)` must stay as it is.
    if (!listNodes<SimpleCommandNode>(substitution, 'SimpleCommand').some(({ name }) => name)) continue;
    const { statements } = substitution.body;
    substitution.body = parse('(set +e)');
    listNodes<{ body: StatementNode[] }>(substitution, 'Subshell')[0]?.body.push(...statements);
  }
  for (const { pipelines } of listNodes<StatementNode>(script, 'Statement'))
    for (const pipeline of pipelines)
      if (pipeline.negated || pipeline !== pipelines.at(-1)) pipeline.commands = pipeline.commands.map(spare);
}
