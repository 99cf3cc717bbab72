// The arguments and help of `ls`, `show`, `search`, `fork` and `quotes`.
import type { Command } from 'commander';
import { JSON_FLAG, lazyAction, PRICE, SESSION_OR_GROUP, YES } from './shared.js';

export function addReading(program: Command): void {
  program
    .command('ls')
    .description('list sessions; a study with over 200 is listed by cell')
    .argument('[study]')
    .option('--sessions [text]', 'list every session, or only those whose row contains this text')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/ls.js')).ls));
  program
    .command('show')
    .description('open a session in the reader, or print it when the output is piped')
    .argument(...SESSION_OR_GROUP)
    .option('--cycle <N>', 'show the session as it was after cycle N')
    .option('--thread', "show the whole group's conversation instead")
    .option('--format <format>', 'print as text or md')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/show.js')).show));
  program
    .command('search')
    .description('find a phrase in a study, ignoring case')
    .argument('<study>')
    .argument('<text...>')
    .option('--open', 'open the hits in the lab')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/search.js')).search));
  program
    .command('fork')
    .description('queue a copy of a session that continues from cycle N')
    .argument(...SESSION_OR_GROUP)
    .requiredOption('--cycle <N>', 'the last cycle to keep')
    .option('-m, --model <PROVIDER/ID>', 'continue with another model')
    .option('--reply <text>', "fork at that cycle's first message to the operator instead, and send this reply")
    .option('--times <N>', 'the number of forks (default: 1)')
    .option('--cycles <N>', "the fork's total number of cycles (default: its parent's)")
    .option(...PRICE)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/fork.js')).fork));
  program
    .command('quotes')
    .description('print marked quotes, notes and bookmarks as Markdown')
    .argument('<study>')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/quotes.js')).quotes));
}
