// just-bash computes with doubles, and with 32 bits in bitwise operations, where bash has 64. This stops arithmetic with an
// error where the result would be wrong.

interface Expression {
  type?: string;
  operator?: string;
  left?: Expression;
  right?: Expression;
}

const EXACT = Number.MAX_SAFE_INTEGER;
const BITS = 2 ** 31;
const TOO_LARGE = { type: 'ArithSyntaxError', errorToken: '', message: 'bash: the number is too large for this shell' };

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

/** just-bash parses an expression with a `$name` in it again from its text, which has no limits. */
export function keepLimits(whole: { originalText?: string }): object {
  const text = whole.originalText ?? '';
  const isAtRisk = /<<|>>|\*\*|\^|[^&]&[^&]|[^|]\|[^|]|\*.*%/.test(text);
  return isAtRisk && !/[#[]/.test(text) ? { ...whole, originalText: undefined } : whole;
}
