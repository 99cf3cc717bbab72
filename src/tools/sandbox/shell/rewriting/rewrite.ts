// Works around faults inside just-bash's interpreter, where a custom command cannot help, by rewriting the script
// before it runs.
import type { Command, CommandNode, SimpleCommandNode, TransformPlugin } from 'just-bash';
import { refuseIfMisread, rewriteArithmeticCommand, rewriteExpansion } from './arithmetic.js';
import { spareTestedCommands } from './errexit.js';
import { listFoldersFirst } from './folders.js';
import { groupAfterPipe, groupRedirected } from './input.js';
import { keepLimits, limitOperation } from './range.js';
import { decodeArray, decodeVariables, followWithDecoding } from './read.js';
import { rewriteRedirection } from './redirections.js';
import { execFile, noteScript, rewriteScriptCall } from './scripts.js';
import { isLiteral, listNodes, readLiteralText } from './syntax.js';
import { checkedTest, rewriteComparison, rewriteTest } from './test.js';

/** The commands that rewritten scripts call. */
export const HELPER_COMMANDS: Command[] = [checkedTest, decodeArray, decodeVariables, execFile, noteScript];

function rewriteCommand(command: SimpleCommandNode, known: ReadonlySet<string>): CommandNode {
  const name = command.name && isLiteral(command.name) ? readLiteralText(command.name) : '';
  if (['read', 'mapfile', 'readarray'].includes(name)) return followWithDecoding(command, name);
  if (name === 'test' || name === '[') return rewriteTest(command, name);
  const words = [...command.args, ...command.assignments.flatMap(({ array }) => array ?? [])];
  return listFoldersFirst(words, rewriteScriptCall(command, known));
}

/** Changes the tree in place. */
function rewriteBranches(tree: object, known: ReadonlySet<string>): void {
  for (const [key, written] of Object.entries(tree)) {
    if (typeof written !== 'object' || written === null) continue;
    refuseIfMisread(written);
    const expression = written.expression?.originalText ?? '';
    const rewrite = written.type === 'ArithmeticCommand' ? rewriteArithmeticCommand : rewriteExpansion;
    let branch = rewrite(expression) ?? written;
    rewriteBranches(branch, known);
    if (key === 'redirections') branch = branch.flatMap(rewriteRedirection);
    else if (key === 'commands') branch = branch.map(groupAfterPipe);
    else if (branch.type === 'SimpleCommand') branch = groupRedirected(branch, (bare) => rewriteCommand(bare, known));
    else if (branch.type === 'For') branch = listFoldersFirst(branch.words ?? [], branch);
    else if (branch.type === 'CondBinary') branch = rewriteComparison(branch);
    else if (branch.type === 'ArithBinary' || branch.type === 'ArithAssignment') branch = limitOperation(branch);
    else if (branch.type === 'ArithmeticExpression') branch = keepLimits(branch);
    Reflect.set(tree, key, branch);
  }
}

export function createRewriter(commandNames: Iterable<string>): TransformPlugin {
  const commands = [...commandNames];
  return {
    name: 'rewrite-script',
    transform({ ast }) {
      const functions = listNodes<{ name: string }>(ast, 'FunctionDef').map(({ name }) => name);
      rewriteBranches(ast, new Set([...commands, ...functions]));
      spareTestedCommands(ast, functions);
      return { ast };
    },
  };
}
