// Works around faults inside just-bash's interpreter, where a custom command cannot help, by rewriting the script
// before it runs.
import type { Command, CommandNode, ScriptNode, SimpleCommandNode, TransformPlugin } from 'just-bash';
import { refuseIfMisread, rewriteArithmeticCommand, rewriteExpansion } from './arithmetic.js';
import { setsErrexit, spareTestedCommands } from './errexit.js';
import { listFoldersFirst } from './folders.js';
import { groupAfterExec, groupAfterPipe, groupRedirected } from './input.js';
import { loadCode, loadCodeFirst, type Rewrite } from './loading.js';
import { keepLimits, limitOperation } from './range.js';
import { decodeArray, decodeVariables, followWithDecoding } from './read.js';
import { rewriteRedirection } from './redirections.js';
import { widenPattern } from './regex.js';
import { execFile, noteScript, rewriteScriptCall } from './scripts.js';
import { isLiteral, listNodes, readLiteralText } from './syntax.js';
import { checkedTest, rewriteComparison, rewriteTest } from './test.js';

/** The commands that rewritten scripts call. */
export const HELPER_COMMANDS: Command[] = [
  checkedTest,
  decodeArray,
  decodeVariables,
  execFile,
  loadCode,
  noteScript,
  widenPattern,
];

function rewriteCommand(command: SimpleCommandNode, known: ReadonlySet<string>, rewriteLoaded: Rewrite): CommandNode {
  const name = command.name && isLiteral(command.name) ? readLiteralText(command.name) : '';
  if (['read', 'mapfile', 'readarray'].includes(name)) return followWithDecoding(command, name);
  if (['eval', 'source', '.'].includes(name))
    return listFoldersFirst(command.args, loadCodeFirst(command, rewriteLoaded));
  if (name === 'test' || name === '[') return rewriteTest(command, name);
  const words = [...command.args, ...command.assignments.flatMap(({ array }) => array ?? [])];
  return listFoldersFirst(words, rewriteScriptCall(command, known));
}

/** Changes the tree in place. */
function rewriteBranches(tree: object, known: ReadonlySet<string>, rewriteLoaded: Rewrite): void {
  for (const [key, written] of Object.entries(tree)) {
    if (typeof written !== 'object' || written === null) continue;
    refuseIfMisread(written);
    const expression = written.expression?.originalText ?? '';
    const rewrite = written.type === 'ArithmeticCommand' ? rewriteArithmeticCommand : rewriteExpansion;
    let branch = rewrite(expression) ?? written;
    rewriteBranches(branch, known, rewriteLoaded);
    if (key === 'redirections') branch = branch.flatMap(rewriteRedirection);
    else if (key === 'commands') branch = branch.map(groupAfterPipe);
    else if (branch.type === 'SimpleCommand')
      branch = groupRedirected(branch, (bare) => rewriteCommand(bare, known, rewriteLoaded));
    else if (branch.type === 'For') branch = listFoldersFirst(branch.words ?? [], branch);
    else if (branch.type === 'CondBinary') branch = rewriteComparison(branch);
    else if (branch.type === 'ArithBinary' || branch.type === 'ArithAssignment') branch = limitOperation(branch);
    else if (branch.type === 'ArithmeticExpression') branch = keepLimits(branch);
    Reflect.set(tree, key, branch);
  }
}

/** Code that `eval` or `source` loads has the functions and the `set -e` of the scripts around it. */
function rewriteScript(script: ScriptNode, commands: string[], outerFunctions: string[], outerErrexit: boolean): void {
  const functions = [...outerFunctions, ...listNodes<{ name: string }>(script, 'FunctionDef').map(({ name }) => name)];
  const errexit = outerErrexit || setsErrexit(script);
  const rewriteLoaded: Rewrite = (loaded) => rewriteScript(loaded, commands, functions, errexit);
  groupAfterExec(script);
  rewriteBranches(script, new Set([...commands, ...functions]), rewriteLoaded);
  if (errexit) spareTestedCommands(script, functions);
}

export function createRewriter(commandNames: Iterable<string>): TransformPlugin {
  const commands = [...commandNames];
  return {
    name: 'rewrite-script',
    transform({ ast }) {
      rewriteScript(ast, commands, [], false);
      return { ast };
    },
  };
}
