// The arguments and help of `report`, `score`, `power` and `agree`.
import type { Command } from 'commander';
import { JSON_FLAG, lazyAction } from './shared.js';

const MEASURES_FLAG = ['--measures <file>', 'add the measures in this YAML file'] as const;

export function addReporting(program: Command): void {
  program
    .command('report')
    .description('print the findings of a study')
    .argument('<study...>', 'one study, or several to report together')
    .option('--section <names>', 'print these sections, with all their tables')
    .option('--full', 'print every section; with --out, write every table and chart')
    .option(
      '--where <KEY=VALUE>',
      'include only sessions with this model, condition or factor level; may be repeated',
      (filter: string, earlier: string[] = []) => [...earlier, filter],
    )
    .option('--by <study>', 'write "--by study" to compare the studies as levels of a factor')
    .option(...MEASURES_FLAG)
    .option('--html <file>', 'write the report as one self-contained web page')
    .option('--out <dir>', 'write the findings, their tables and charts, the methods and tidy.csv')
    .option('--format <formats>', 'csv, md, latex, svg (default: all); without --out, md or latex is printed')
    .option(
      '--include <forks,scripted,interjected,blocked,unmeasured>',
      'include sessions that are left out by default',
    )
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/report.js')).report));
  program
    .command('score')
    .description('store numbers or classes that you computed elsewhere')
    .argument('<study>')
    .argument('<FILE.csv>', 'a table with a "session" column and one column per score')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/score.js')).score));
  program
    .command('power')
    .description('estimate the sample size and cost of a follow-up to a pilot study')
    .argument('<study>')
    .option('--measure <name>', "the measure to test (default: the pilot's primary measure)")
    .option(
      '--difference <number>',
      "the smallest difference that matters, in the measure's units (a proportion for a class, cycles for a time)",
    )
    .option('--tests <number>', "the number of tests to correct for (default: 1, or the primary factor's comparisons)")
    .option(...MEASURES_FLAG)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/power.js')).power));
  program
    .command('agree')
    .description('compute inter-rater agreement for any table of ratings')
    .argument('<FILE.csv>')
    .option('--level <level>', 'the level of measurement: nominal, ordinal or interval')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/agree.js')).agree));
}
