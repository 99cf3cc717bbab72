// just-bash's `test`, `[` and `[[` compare what is not a whole number without a word, or take it for 0.
import {
  type Command,
  defineCommand,
  EMPTY_BYTES,
  type ExecResult,
  type SimpleCommandNode,
  type WordNode,
} from 'just-bash';
import { runNested } from '../nested.js';
import { rewritePattern } from './regex.js';
import { isLiteral, listNodes, makeWord, parseWord, readLiteralText } from './syntax.js';

const COMPARISONS = new Map<string, (left: bigint, right: bigint) => boolean>([
  ['-eq', (left, right) => left === right],
  ['-ne', (left, right) => left !== right],
  ['-lt', (left, right) => left < right],
  ['-le', (left, right) => left <= right],
  ['-gt', (left, right) => left > right],
  ['-ge', (left, right) => left >= right],
]);
const INTEGER = /^\s*[-+]?\d+\s*$/;
const UNARY = /^(!|-[a-hknoprstuvwxzGLNORS])$/;

function findMistake(args: string[]): string | undefined {
  if (args.length === 2 && !UNARY.test(args[0] ?? '')) return `${args[0]}: unary operator expected`;
  const operands = args.flatMap((arg, index) => {
    const isOperator = COMPARISONS.has(arg) && index > 0 && !/^[=!]?=$/.test(args[index - 1] ?? '');
    return isOperator && args.length > 2 ? [args[index - 1] ?? '', args[index + 1] ?? ''] : [];
  });
  const wrong = operands.find((operand) => !INTEGER.test(operand));
  return wrong === undefined ? undefined : `${wrong}: integer expression expected`;
}

export const checkedTest: Command = defineCommand('checked-test', async ([name = '', ...written], context) => {
  const refuse = (cause: string): ExecResult => ({ stdout: '', stderr: `bash: ${name}: ${cause}\n`, exitCode: 2 });
  if (name === '[' && written.at(-1) !== ']') return refuse("missing `]'");
  const args = name === '[' ? written.slice(0, -1) : written;
  const mistake = findMistake(args);
  if (mistake) return refuse(mistake);
  const [left = '', operator = '', right = ''] = args;
  const compare = args.length === 3 ? COMPARISONS.get(operator) : undefined;
  if (compare) return { stdout: '', stderr: '', exitCode: compare(BigInt(left), BigInt(right)) ? 0 : 1 };
  return runNested(context, 'builtin', ['test', ...args], EMPTY_BYTES);
});

/** The tests that just-bash gets right are left to it, as it is faster. */
export function rewriteTest(command: SimpleCommandNode, name: string): SimpleCommandNode {
  const args = command.args.slice(0, name === '[' ? -1 : undefined).map(readLiteralText);
  if (!args.some((arg) => COMPARISONS.has(arg)) && !findMistake(args)) return command;
  return { ...command, name: makeWord(`/bin/${checkedTest.name}`), args: [makeWord(name), ...command.args] };
}

/** Arithmetic reports a value such as 2.5, which `[[` would cut short. */
function passThroughArithmetic(word: WordNode): WordNode {
  if (isLiteral(word) && /^-?(0|[1-9]\d*)$/.test(readLiteralText(word))) return word;
  if (listNodes(word, 'ArithmeticExpansion').length > 0) return word;
  const [first] = word.parts;
  const [part, more] = first?.type === 'DoubleQuoted' ? [...first.parts, ...word.parts.slice(1)] : word.parts;
  if (part?.type === 'ParameterExpansion' && !more) {
    if (part.operation?.type === 'Length' || /^[?#]$/.test(part.parameter)) return word;
    if (!part.operation && /^[A-Za-z_]\w*$/.test(part.parameter)) return parseWord(`$((${part.parameter}))`);
  }
  const evaluated = parseWord('$(BASH_TERM=; echo $((BASH_TERM)))');
  for (const assignment of listNodes<{ value: WordNode }>(evaluated, 'Assignment')) assignment.value = word;
  return evaluated;
}

interface Comparison {
  operator: string;
  left: WordNode;
  right: WordNode;
}

export function rewriteComparison(comparison: Comparison): Comparison {
  if (comparison.operator === '=~') return { ...comparison, right: rewritePattern(comparison.right) };
  if (!COMPARISONS.has(comparison.operator)) return comparison;
  return {
    ...comparison,
    left: passThroughArithmetic(comparison.left),
    right: passThroughArithmetic(comparison.right),
  };
}
