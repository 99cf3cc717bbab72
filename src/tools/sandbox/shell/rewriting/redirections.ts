// When `> file` cannot be opened, just-bash ends the whole script. It fails only the one command if the descriptor is 3 or
// more. So the file is opened on a spare descriptor, which is then moved.
import { describeFileError } from '../streams.js';
import { isLiteral, makeWord, type Redirection, readLiteralText } from './syntax.js';

const SPARE = 97;

export function rewriteRedirection(redirection: Redirection): Redirection[] {
  const { fd, fdVariable, operator, target } = redirection;
  const path = target.type === 'Word' && isLiteral(target) ? readLiteralText(target) : '';
  // just-bash would read the input of the whole script, even after a pipe.
  if (operator === '<' && !fd && path === '/dev/stdin') return [];
  if (!/^(&?>>?|>\|)$/.test(operator) || fdVariable || (fd ?? 1) > 2) return [redirection];
  if (/^\/dev\/(null|stdout|stderr)$/.test(path)) return [redirection];
  const copy = (to: number, from: string): Redirection => ({
    type: 'Redirection',
    fd: to,
    operator: '>&',
    target: makeWord(from),
  });
  return [
    { ...redirection, fd: SPARE, operator: operator.replace('&', '') as Redirection['operator'] },
    ...(operator.startsWith('&') ? [1, 2] : [fd ?? 1]).map((to) => copy(to, String(SPARE))),
    copy(SPARE, '-'),
  ];
}

/** just-bash does not say why a file could not be opened. */
export function nameCauses(output: string, refusals: ReadonlyMap<string, unknown>): string {
  if (refusals.size === 0) return output;
  return output.replace(/^(bash: (?:.*\/)?(.*): )cannot open redirect target$/gm, (line, start, name) =>
    refusals.has(name) ? start + describeFileError(refusals.get(name)) : line,
  );
}
