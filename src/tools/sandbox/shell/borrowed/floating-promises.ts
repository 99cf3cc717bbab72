// just-bash's JavaScript says nothing when a promise is rejected and nothing awaits it, so an error in `main()` would pass for
// success. This marks the statements that drop a call's result.
import { parse } from 'acorn';
import { simple as walk } from 'acorn-walk';

export const WATCH = '__watchPromise';

/** Runs before each script. */
export const WATCH_BOOTSTRAP = `
globalThis.${WATCH} = (value) => {
  if (!(value instanceof Promise)) return;
  value.catch((error) => {
    console.error('node: ' + error);
    process.exit(1);
  });
};
${WATCH}.inEachCall = (visit) => (...values) => ${WATCH}(visit(...values));`;

const CALLS = ['CallExpression', 'ChainExpression', 'ImportExpression', 'NewExpression'];

/** A script that cannot be parsed stays as it is, and the engine reports its mistake. */
export function watchFloatingPromises(source: string, sourceType: 'script' | 'module'): string {
  const insertions: [at: number, text: string][] = [];
  try {
    const lenient = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    walk(parse(source, { ecmaVersion: 'latest', sourceType, ...lenient }), {
      ExpressionStatement({ expression: { type, start, end } }) {
        if (CALLS.includes(type)) insertions.push([start, `${WATCH}(`], [end, ')']);
      },
      CallExpression({ callee, arguments: [visit] }) {
        const isForEach = source.endsWith('.forEach', callee.end);
        if (isForEach && visit && 'async' in visit && visit.async)
          insertions.push([visit.start, `${WATCH}.inEachCall(`], [visit.end, ')']);
      },
    });
  } catch {
    return source;
  }
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(([at, text], index) => source.slice(insertions[index - 1]?.[0] ?? 0, at) + text);
  return pieces.join('') + source.slice(insertions.at(-1)?.[0] ?? 0);
}
