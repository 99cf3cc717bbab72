// just-bash drops the slash from a pattern such as `*/`, so `rm -r */` would remove files too. This lists the folders first.
import type { CommandNode, WordNode } from 'just-bash';
import { fillTemplate, parseWord } from './syntax.js';

function isFolderPattern({ parts }: WordNode): boolean {
  const last = parts.at(-1);
  return last?.type === 'Literal' && last.value.endsWith('/') && parts.some(({ type }) => type === 'Glob');
}

/** Changes `words`, which belong to the command. */
export function listFoldersFirst(words: WordNode[], command: CommandNode): CommandNode {
  const index = words.findIndex(isFolderPattern);
  const word = words[index];
  if (!word) return command;
  const list = `BASH_FOLDERS${index}`;
  const pattern = { ...word };
  const written = word.parts.map((part) => ('pattern' in part ? part.pattern : 'value' in part ? part.value : ''));
  word.parts = parseWord(`"\${${list}[@]}"`).parts;
  // A pattern that matches no folder stays in the command.
  const template = `{ ${list}=()
    for BASH_FOLDER in WORDS; do if [[ -d $BASH_FOLDER ]]; then ${list}+=("\${BASH_FOLDER%/}/"); fi; done
    [[ \${#${list}[@]} != 0 ]] || shopt -q nullglob || ${list}=('${written.join('').replaceAll("'", '')}')
    COMMAND; }`;
  return fillTemplate(template, listFoldersFirst(words, command), [pattern]);
}
