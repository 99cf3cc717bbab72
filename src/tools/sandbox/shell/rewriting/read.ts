// `read` and `mapfile` make a character of each byte, which spoils all but ASCII. A command that follows them mends that.
import { isUtf8 } from 'node:buffer';
import { type Command, type CommandNode, defineCommand, type SimpleCommandNode } from 'just-bash';
import { fillTemplate, hasEffects, readLiteralText } from './syntax.js';

const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

function decode(value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) && bytes.toString('latin1') === value ? bytes.toString() : value;
}

/** Passes on the exit status that it is given. */
export const decodeVariables: Command = defineCommand('decode-variables', async ([status, ...words], { env }) => {
  const countsCharacters = words.some((word) => /^-[a-z]*n/i.test(word));
  const names = words.filter((word) => isName(word) && env.has(word));
  for (const name of env.has('REPLY') && names.length === 0 ? ['REPLY'] : names) {
    const value = decode(env.get(name) ?? '');
    if (countsCharacters && /\P{ASCII}/u.test(value))
      return { stdout: '', stderr: 'read: -n cannot count characters outside ASCII here\n', exitCode: 2 };
    env.set(name, value);
  }
  return { stdout: '', stderr: '', exitCode: Number(status) };
});

/** Gets the array's keys and then its values. */
export const decodeArray: Command = defineCommand('decode-array', async ([status, name = '', ...items], context) => {
  for (const [index, value] of items.slice(items.length / 2).entries())
    if (decode(value) !== value) await context.assignShellVariable?.(name, decode(value), items[index]);
  return { stdout: '', stderr: '', exitCode: Number(status) };
});

function findArray(command: string, args: string[]): string | undefined {
  if (command !== 'read') return args.findLast((arg, index) => isName(arg) && args[index - 1] !== '-d') ?? 'MAPFILE';
  return args.find((arg, index) => isName(arg) && /^-[a-z]*a$/.test(args[index - 1] ?? ''));
}

export function followWithDecoding(command: SimpleCommandNode, name: string): CommandNode {
  const array = findArray(name, command.args.map(readLiteralText));
  if (array)
    return fillTemplate(
      `{ COMMAND; /bin/${decodeArray.name} $? ${array} "\${!${array}[@]}" "\${${array}[@]}"; }`,
      command,
    );
  const words = command.args.filter((word) => !hasEffects(word));
  return fillTemplate(`{ COMMAND; /bin/${decodeVariables.name} $? WORDS; }`, command, words);
}
