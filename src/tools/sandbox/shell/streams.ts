// Converts between bytes and the strings in which just-bash passes them from one command to the next.
import { bytesOutput, type CommandContext, type ExecResult, stdoutAsBytes, unsafeBytesFromLatin1 } from 'just-bash';

export function readInput({ stdin }: CommandContext): Buffer {
  const input = String(stdin);
  // Some redirections pass text where bytes are due.
  return Buffer.from(input, /[\u0100-\uffff]/.test(input) ? 'utf8' : 'latin1');
}

export const readOutput = (result: ExecResult): Buffer => Buffer.from(String(stdoutAsBytes(result)), 'latin1');

export const toResult = (output: Buffer, stderr = '', exitCode = 0): ExecResult => ({
  ...bytesOutput(unsafeBytesFromLatin1(output.toString('latin1'))),
  stderr,
  exitCode,
});

/** A file system's error in the words that commands use, such as "No such file or directory". */
export function describeFileError(error: unknown): string {
  const [, first = '', rest = ''] = /^(?:Error: )?(?:E[A-Z]+: )?(.)([^,]*)/.exec(String(error)) ?? [];
  return first.toUpperCase() + rest;
}

/** just-bash takes only text from the output of Python and node, so other bytes travel as the private characters that start here. */
export const BYTE_ESCAPES = 0xf700;
/** It also ends an unfinished line. This marks a line's end that the program did not write. */
export const NO_NEWLINE = '\uf800';

export const restoreBytes = (output: string): Buffer =>
  Buffer.from(
    output.replaceAll(`${NO_NEWLINE}\n`, '').replace(/\P{ASCII}/gu, (letter) => {
      const byte = letter.charCodeAt(0) - BYTE_ESCAPES;
      return byte >= 0 && byte < 256 ? String.fromCharCode(byte) : Buffer.from(letter).toString('latin1');
    }),
    'latin1',
  );
