// just-bash's `eval` and `source` parse their code themselves, so it would not be rewritten. Each becomes an empty group, and a
// command before the group fills it with the rewritten code.
import {
  type Command,
  type CommandContext,
  type CommandNode,
  defineCommand,
  parse,
  type ScriptNode,
  type SimpleCommandNode,
  type StatementNode,
  type WordNode,
} from 'just-bash';
import { readInput } from '../streams.js';
import { fillTemplate, listNodes, makeWord, parseCommand, readLiteralText } from './syntax.js';

type Group = CommandNode & { body: StatementNode[] };
export type Rewrite = (script: ScriptNode) => void;

const places: { command: SimpleCommandNode; group: Group; rewrite: Rewrite }[] = [];
let sourceCount = 0;

/** Call it before each new shell. */
export function forgetLoadedCode(): void {
  places.length = 0;
  sourceCount = 0;
}

const quote = (value: string): WordNode => ({ type: 'Word', parts: [{ type: 'SingleQuoted', value }] });
const toStatements = (template: string, command: CommandNode): StatementNode[] =>
  (fillTemplate(`{ ${template}; }`, command) as Group).body;

async function readSource(name: string, context: CommandContext): Promise<string> {
  const { fs, cwd, env } = context;
  if (name === '/dev/stdin') return readInput(context).toString();
  const folders = name.includes('/') ? [] : (env.get('PATH') ?? '').split(':').filter(Boolean);
  for (const path of [...folders.map((folder) => `${folder}/${name}`), name]) {
    const text = await fs.readFile(fs.resolvePath(cwd, path)).catch(() => undefined);
    if (text !== undefined) return text;
  }
  return '';
}

/** Undefined if there is nothing to run. The builtin then reports the cause, if there is one. */
function parseCode(code: string): ScriptNode | undefined {
  try {
    const script = parse(code);
    return script.statements.length > 0 ? script : undefined;
  } catch {
    return undefined;
  }
}

function listOuterCommands(script: ScriptNode, ...names: string[]): SimpleCommandNode[] {
  const inner = new Set(listNodes(listNodes(script, 'FunctionDef'), 'SimpleCommand'));
  return listNodes<SimpleCommandNode>(script, 'SimpleCommand').filter(
    (command) => !inner.has(command) && command.name && names.includes(readLiteralText(command.name)),
  );
}

/** Only the builtin sets `$BASH_SOURCE`, so another variable takes its place. */
function nameSource(script: ScriptNode, path: string, { env }: CommandContext): void {
  const variable = `BASH_SOURCE_${sourceCount++}`;
  for (const part of listNodes<{ parameter: string }>(script, 'ParameterExpansion')) {
    if (!/^BASH_SOURCE(\[0\])?$/.test(part.parameter)) continue;
    part.parameter = variable;
    env.set(variable, path);
  }
}

/** Gets an exit status to pass on, the number of a place, and the words of `eval` or `source`. */
export const loadCode: Command = defineCommand('load-code', async ([status, number, ...written], context) => {
  const place = places[Number(number)];
  if (!place?.command.name) throw new Error('there is no code to load');
  const { command, group, rewrite } = place;
  const passed = { stdout: '', stderr: '', exitCode: Number(status) };
  const isEval = readLiteralText(place.command.name) === 'eval';
  const words = written.slice(written[0] === '--' ? 1 : 0);
  const [path = '', ...args] = isEval ? [] : words;
  const script = parseCode(isEval ? words.join(' ') : await readSource(path, context));
  if (!script) {
    group.body = toStatements('COMMAND', { ...command, args: written.map(quote) });
    return passed;
  }

  // Only a function has arguments, a `return` and variables for one call.
  const returns = !isEval && listOuterCommands(script, 'return').length > 0;
  const needsFunction = returns || args.length > 0 || command.assignments.length > 0;
  if (needsFunction)
    for (const { args } of listOuterCommands(script, 'declare', 'typeset')) args.unshift(makeWord('-g'));
  if (!isEval) nameSource(script, path, context);
  // If the rewriting refuses the code, what was loaded before must not run again.
  group.body = parse('(exit 2)').statements;
  rewrite(script);
  group.body = script.statements;
  if (needsFunction) {
    const call = parseCommand('BASH_LOADED "$@"') as SimpleCommandNode;
    const given = { ...call, assignments: command.assignments, args: args.length > 0 ? args.map(quote) : call.args };
    const definition = parse('BASH_LOADED() { :; }');
    for (const inner of listNodes<Group>(definition, 'Group')) inner.body = script.statements;
    group.body = [...definition.statements, ...toStatements('COMMAND', given)];
  }
  return passed;
});

export function loadCodeFirst(command: SimpleCommandNode, rewrite: Rewrite): CommandNode {
  const group = parseCommand('{ :; }') as Group;
  const number = places.push({ command: { ...command, redirections: [] }, group, rewrite }) - 1;
  const template = `{ /bin/${loadCode.name} $? ${number} WORDS && :; COMMAND; }`;
  return { ...fillTemplate(template, group, command.args), redirections: command.redirections };
}
