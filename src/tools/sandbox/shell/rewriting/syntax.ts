// Small tools for reading and building just-bash's syntax tree.
import { type CommandNode, parse, type SimpleCommandNode, type WordNode } from 'just-bash';

export type WordPart = WordNode['parts'][number];
export type Redirection = SimpleCommandNode['redirections'][number];

export const parseCommand = (source: string): CommandNode =>
  parse(source).statements[0]?.pipelines[0]?.commands[0] as CommandNode;

export const parseWord = (source: string): WordNode =>
  (parseCommand(`: ${source}`) as SimpleCommandNode).args[0] as WordNode;

export const makeWord = (value: string): WordNode => ({ type: 'Word', parts: [{ type: 'Literal', value }] });

/** Undefined if the part is expanded. The parser takes the command `[` for a pattern. */
const readPart = (part: WordPart): string | undefined =>
  'value' in part ? part.value : part.type === 'Glob' && part.pattern === '[' ? '[' : undefined;

const listParts = ({ parts }: Pick<WordNode, 'parts'>): WordPart[] =>
  parts.flatMap((part) => ('parts' in part ? listParts(part) : part));

/** Without what its variables and substitutions will add. */
export const readLiteralText = (word: WordNode): string => listParts(word).map(readPart).join('');

export const isLiteral = (word: WordNode): boolean => listParts(word).every((part) => readPart(part) !== undefined);

function* walk(tree: object): Generator<object> {
  yield tree;
  for (const branch of Object.values(tree)) if (branch && typeof branch === 'object') yield* walk(branch);
}

/** The nodes of these types, parents first. */
export const listNodes = <Node>(tree: object, ...types: string[]): Node[] =>
  [...walk(tree)].filter((node) => 'type' in node && types.includes(String(node.type))) as Node[];

/** Whether expanding it twice could differ from expanding it once. */
export const hasEffects = (word: WordNode): boolean =>
  listNodes(word, 'CommandSubstitution', 'ProcessSubstitution', 'ArithmeticExpansion').length > 0;

/** Parses `source`, and puts `command` where it has the command `COMMAND`, and `words` where it has the word `WORDS`. */
export function fillTemplate(source: string, command: CommandNode, words: WordNode[] = []): CommandNode {
  const tree = parseCommand(source);
  const isNamed = (word: WordNode | null | undefined, name: string): boolean =>
    word?.type === 'Word' && readLiteralText(word) === name;
  for (const list of [...walk(tree)].filter((node) => Array.isArray(node))) {
    const filled = list.flatMap((item) =>
      isNamed(item, 'WORDS') ? words : isNamed(item.name, 'COMMAND') ? [command] : item,
    );
    list.splice(0, list.length, ...filled);
  }
  return tree;
}
