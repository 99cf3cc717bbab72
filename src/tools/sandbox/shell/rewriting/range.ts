// just-bash computes with doubles, and with 32 bits in bitwise operations, where bash has 64. This stops arithmetic with an
// error where the result would be wrong.
import { listNodes, parseCommand } from './syntax.js';

interface Expression {
  type?: string;
  operator?: string;
  left?: Expression;
  right?: Expression;
}

const EXACT = Number.MAX_SAFE_INTEGER;
const BITS = 2 ** 31;
const CAUSE = 'the number is too large for this shell';
const TOO_LARGE = { type: 'ArithSyntaxError', errorToken: '', message: `bash: ${CAUSE}` };

const number = (value: number): object => ({ type: 'ArithNumber', value });
const combine = (left: object, operator: string, right: object): object => ({
  type: 'ArithBinary',
  operator,
  left,
  right,
});

function limit(value: Expression, most: number): object {
  const kept = { type: 'ArithVariable', name: 'BASH_RESULT' };
  const keep = { type: 'ArithAssignment', operator: '=', variable: kept.name, value };
  const condition = combine(combine(keep, '>=', number(most)), '||', combine(kept, '<', number(-most)));
  return { type: 'ArithTernary', condition, consequent: TOO_LARGE, alternate: kept };
}

export function limitOperation(operation: Expression): object {
  const { operator = '', left = {}, right = {} } = operation;
  if (operator === '<<') return limit(combine(left, '*', combine(number(2), '**', right)), EXACT);
  if (['&', '|', '^', '>>'].includes(operator)) return combine(limit(left, BITS), operator, limit(right, BITS));
  return ['+', '*', '**', '+=', '*='].includes(operator) ? limit(operation, EXACT) : operation;
}

/** A variable between these is an operand that bash cannot do without. just-bash takes an empty one for 0. */
const NEEDED =
  /(?<=(?:^|[-+*/%<>=&|^(])\s*)\$\{?(\w+)\}?(?=\s*[*/%<>=&|^?])|(?<=[-+*/%<>=&|^]\s*)\$\{?(\w+)\}?(?=\s*(?:$|\)))/g;
/** Within arithmetic, just-bash gives these the length 0. */
const SET_BY_SHELL = /^(S?RANDOM|SECONDS|LINENO|EPOCH\w+|BASHPID|PPID|E?UID|BASH_SUBSHELL|PIPESTATUS)$/;
/** Fails only if it is reached, as just-bash parses it apart from the rest. */
const MISSING_OPERAND = '$((0 *))';
const CHECK_RESULT = `BASH_RESULT > ${EXACT} || BASH_RESULT < -${EXACT} ? \${BASH_NONE?${CAUSE}} : BASH_RESULT`;

const parseExpression = (text: string): object =>
  listNodes<{ expression: object }>(parseCommand(`((${text}))`), 'ArithmeticExpression')[0]?.expression ?? {};

/** just-bash parses an expression with a `$name` in it again from its text, which has no limits. */
export function keepLimits(whole: { originalText?: string; expression: object }): object {
  const text = whole.originalText ?? '';
  const guards = [...text.matchAll(NEEDED)]
    .map(([, left, right]) => left ?? right ?? '')
    .filter((name) => !SET_BY_SHELL.test(name))
    .map((name) => `\${#${name}} || ${/^\d/.test(name) ? 0 : `\${#${name}[@]}`} || ${MISSING_OPERAND}`);
  const expression = guards.reduceRight((rest, guard) => combine(parseExpression(guard), ',', rest), whole.expression);
  const isAtRisk = /<<|>>|\*\*|\^|[^&]&[^&]|[^|]\|[^|]|\*.*[%,]/.test(text);
  if (!text.includes('$') || (isAtRisk && !/[#[]/.test(text))) return { ...whole, expression, originalText: undefined };
  const checked = /^[^,]*[*+][^,]*$/.test(text) ? `BASH_RESULT = ${text}, ${CHECK_RESULT}` : text;
  return { ...whole, expression, originalText: [...guards, checked].join(', ') };
}
