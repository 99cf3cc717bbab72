// just-bash runs a `$(…)` within arithmetic without its double quotes, the shell's variables or its folder. So
// `$((total + $(wc -l < "$file")))` would give a wrong number. It also takes most forms of `${…}` there, such as
// `${price%.*}`, for 0. This expands both first, into variables.
import { type CommandNode, parse, type ScriptNode, type SimpleCommandNode, serialize } from 'just-bash';
import { listNodes, parseCommand, parseWord, type WordPart } from './syntax.js';

const ASSIGNS = /\+\+|--|(?<![=!<>])=(?!=)/;

const readArgument = (script: ScriptNode): WordPart[] =>
  listNodes<SimpleCommandNode>(script, 'SimpleCommand')[0]?.args[0]?.parts ?? [];

function isMisread(part: WordPart): boolean {
  if (part.type !== 'ParameterExpansion') return part.type === 'CommandSubstitution';
  const operation = part.operation?.type ?? 'DefaultValue';
  return part.parameter.includes('[')
    ? !part.parameter.endsWith('[@]')
    : !['DefaultValue', 'Length'].includes(operation);
}

function writePart(part: WordPart): string {
  if (part.type === 'CommandSubstitution') return `$(${serialize(part.body)}\n)`;
  const script = parse(': word');
  readArgument(script).splice(0, 1, part);
  return serialize(script).slice(2);
}

/** Undefined if just-bash can compute the expression as it is. */
function separateCommands(expression: string): { assignments: string; rest: string } | undefined {
  if (!/\$\((?!\()|`|\$\{/.test(expression)) return undefined;
  // Within double quotes, the parser finds the same substitutions as within arithmetic.
  const script = parse(`: "${expression}"`);
  const assignments: string[] = [];
  const replace = (parts: WordPart[]): void => {
    for (const [index, part] of parts.entries()) {
      if (part.type === 'DoubleQuoted') replace(part.parts);
      if (!isMisread(part)) continue;
      const parameter = `BASH_TERM${assignments.length}`;
      assignments.push(`${parameter}=${writePart(part)} || :;`);
      parts[index] = { type: 'ParameterExpansion', parameter, operation: null };
    }
  };
  replace(readArgument(script));
  if (assignments.length === 0) return undefined;
  return { assignments: assignments.join(' '), rest: serialize(script).slice(1).replaceAll('"', '') };
}

/** What replaces `$((expression))`, if anything must. */
export function rewriteExpansion(expression: string): WordPart | undefined {
  const found = separateCommands(expression);
  // The expression runs in a subshell, where an assignment would be lost.
  if (found && ASSIGNS.test(found.rest))
    throw new Error(`$((${expression})) cannot both expand and assign here. Write it as the command ((…))`);
  return found && parseWord(`$(${found.assignments} echo $((${found.rest})))`).parts[0];
}

/** What replaces the command `((expression))`, if anything must. */
export function rewriteArithmeticCommand(expression: string): CommandNode | undefined {
  const found = separateCommands(expression);
  return found && parseCommand(`{ ${found.assignments} ((${found.rest})); }`);
}

/** In the head of a loop or the bounds of a substring, nothing can be expanded first. */
export function refuseIfMisread({ type, command, content = '' }: Record<string, string | undefined>): void {
  const isBraced = type === 'ArithBracedExpansion' && /^\w+([%#/^,]|:[^-=+?]|\[[^\d$]|\[.*\].)/.test(content);
  if (!isBraced && type !== 'ArithCommandSubst') return;
  const written = isBraced ? `\${${content}}` : `$(${command})`;
  throw new Error(`${written} cannot be used within this arithmetic. Assign it to a variable first`);
}
