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
