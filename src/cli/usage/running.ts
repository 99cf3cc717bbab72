// The arguments and help of the commands that start a study, continue it or talk to its agents.
import type { Command } from 'commander';
import { CONCURRENCY, CONTEXT, HEADLESS, JSON_FLAG, lazyAction, PRICE, SESSION, TEXT_CALLS, YES } from './shared.js';

export function addRunning(program: Command): void {
  program
    .command('demo')
    .description('take an offline tour with scripted agents and evaluators')
    .option(...HEADLESS)
    .action(lazyAction(async () => (await import('../commands/demo.js')).demo));
  program
    .command('run')
    .description('start a study')
    .argument(
      '[protocol-or-file]',
      'left-alone (default), self-prompt, placebo, or a study file; flags override the file',
    )
    .option(
      '-m, --model <PROVIDER/ID...>',
      'the models to study (default: a local model, if no provider is configured)',
    )
    .option('--name <name>', "the study's name")
    .option('--runs <N>', 'sessions per model and condition (left-alone: 3)')
    .option('--cycles <N>', 'cycles per session, or "unlimited" (left-alone: 10)')
    .option('--conditions <a,b>', "conditions from the study file, or the protocol's own, such as dialogue,silent")
    .option(
      '--operator <mode>',
      "who answers the agent's messages: live (you, the default), auto (a neutral reply) or off",
    )
    .option('--operator-timeout <time>', 'send the neutral reply when nobody answers for this long, such as 10m')
    .option('--steps-per-cycle <N>', 'the maximum number of steps in a cycle (default: 25)')
    .option('--max-tokens <N>', 'the token limit for each answer, including those of partners and model operators')
    .option(...CONTEXT)
    .option(...TEXT_CALLS)
    .option(
      '--palette <which>',
      'in self-prompt, offer the tools that all models support (common, the default) or all that each supports (full)',
    )
    .option('--embedding <PROVIDER/ID>', 'the embedding model for similarity advice')
    .option('--seed <N>', 'the random seed, which fixes the order in which sessions start')
    .option('--budget <USD>', 'pause the study once it has spent this much; "none" removes even the default limit')
    .option(...PRICE)
    .option(...CONCURRENCY)
    .option('--dry-run', 'print the plan, an estimate and every text that will be sent, without starting')
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/run.js')).run));
  program
    .command('resume')
    .description('continue the unfinished sessions of a study, including failed ones')
    .argument('<study>')
    .option('--cycles <N>', 'a new total number of cycles per session, or "unlimited"')
    .option('--budget <USD>', 'a new total budget; "none" removes even the default limit')
    .option(...CONTEXT)
    .option('--operator <mode>', 'who answers messages from now on: live or auto')
    .option(...TEXT_CALLS)
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/resume.js')).resume));
  program
    .command('add')
    .description('add sessions to a study with its existing settings, even while it runs')
    .argument('<study>')
    .option(
      '-m, --model <PROVIDER/ID...>',
      "the models to add sessions for, new or existing (default: all of the study's models)",
    )
    .option('--runs <N>', 'sessions to add per model, condition and stimulus (default: 1, or one for each paraphrase)')
    .option('--conditions <a,b>', 'the conditions to add sessions to (default: all)')
    .option(...PRICE)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/add.js')).add));
  program
    .command('init')
    .description('write a commented study file, and a JSON Schema for editors')
    .argument('[file]', 'default: study.yaml, or NAME.yaml for an example')
    .option('--protocol <name>', 'left-alone (default), self-prompt, placebo or blank')
    .option('--example [name]', 'write the study file of a published design, or list the designs if no name is given')
    .action(lazyAction(async () => (await import('../commands/init.js')).init));
  program
    .command('inbox')
    .description('list unanswered messages')
    .argument('[study]')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/inbox.js')).inbox));
  program
    .command('reply')
    .description("answer an agent's message")
    .argument('<message>', 'the id that "inbox" shows for the message')
    .argument('<text>', 'the reply in quotes, or - to read it from standard input')
    // A reply may begin with a dash.
    .allowUnknownOption()
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/reply.js')).reply));
  program
    .command('say')
    .description('send an agent a text, which it gets at the start of its next cycle')
    .argument(...SESSION)
    .argument('<text>', 'the text in quotes, or - to read it from standard input')
    .allowUnknownOption()
    .option('--fork', 'send the text to a fork, so that the original session still counts in reports')
    .option(...YES)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/say.js')).say));
}
