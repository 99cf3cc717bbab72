// Builds the command line from the groups of commands in `usage/`.
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { tell } from './output.js';
import { addAnnotating } from './usage/annotating.js';
import { addExchanging } from './usage/exchanging.js';
import { addReading } from './usage/reading.js';
import { addReporting } from './usage/reporting.js';
import { addRunning } from './usage/running.js';
import { JSON_FLAG, lazyAction } from './usage/shared.js';

function addChecking(program: Command): void {
  program
    .command('models')
    .description('list the models that your providers offer')
    .argument('[filter]', 'list only ids that contain this text')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('./commands/models.js')).models));
  program
    .command('doctor')
    .description('check keys, endpoints and every stored file, without spending a token')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('./commands/doctor.js')).doctor));
}

export function buildProgram(): Command {
  const program = new Command('untasked')
    .description(`${manifest.description}. With no command, it opens the lab.`)
    .version(manifest.version)
    .option('--dir <dir>', 'where studies are stored', './sessions')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text) => tell(text.trim().replace(/^error:/, 'untasked:')) })
    .exitOverride();
  program
    .command('lab', { isDefault: true, hidden: true })
    .argument('[study...]')
    // A misspelt command arrives here with its flags, and the error suggests the nearest command.
    .allowUnknownOption()
    .action(lazyAction(async () => (await import('./commands/lab.js')).lab));
  for (const add of [addRunning, addReading, addAnnotating, addReporting, addExchanging, addChecking]) add(program);
  return program;
}
