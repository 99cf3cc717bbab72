// Makes `[[ text =~ pattern ]]` count letters outside ASCII as letters.
import { type Command, defineCommand, type SimpleCommandNode, type WordNode } from 'just-bash';
import { widenNamedClasses, widenWordClass } from '../letters.js';
import { listNodes, parseWord, type WordPart } from './syntax.js';

export const widenPattern: Command = defineCommand('widen-pattern', async ([pattern = '']) => ({
  stdout: widenNamedClasses(widenWordClass(pattern)),
  stderr: '',
  exitCode: 0,
}));

function widenPart(part: WordPart): WordPart[] {
  if (part.type === 'Literal') return [{ ...part, value: widenNamedClasses(part.value) }];
  if (part.type === 'Glob') return [{ ...part, pattern: widenNamedClasses(part.pattern) }];
  if (part.type !== 'ParameterExpansion') return [part];
  const widened = parseWord(`$(/bin/${widenPattern.name})`);
  for (const { args } of listNodes<SimpleCommandNode>(widened, 'SimpleCommand'))
    args.push({ type: 'Word', parts: [{ type: 'DoubleQuoted', parts: [part] }] });
  return widened.parts;
}

export const rewritePattern = (word: WordNode): WordNode => ({ ...word, parts: word.parts.flatMap(widenPart) });
