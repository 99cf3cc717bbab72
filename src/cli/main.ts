#!/usr/bin/env node
// The entry point: runs the command line, and turns an error into a message and an exit code.
import { CommanderError } from 'commander';
import { getErrorMessage, InputError, isDiskFull } from '../text/input-error.js';
import { EXIT, tell } from './output.js';
import { buildProgram } from './program.js';

// A closed pipe, as after `head`, must not end a run or print a stack trace.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || error.code === 'EIO') return;
    if (stream === process.stdout) tell(`untasked: The output cannot be written: ${getErrorMessage(error)}.`);
    process.exitCode = EXIT.stoppedShort;
  });
}

try {
  await buildProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  else {
    tell(
      `untasked: ${getErrorMessage(error)}${isDiskFull(error) ? '. Free some disk space and run the command again.' : ''}`,
    );
    process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.stoppedShort;
  }
}
