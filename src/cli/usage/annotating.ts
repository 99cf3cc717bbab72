// The arguments and help of `rate`, `digest`, `discover`, `label` and `ask`.
import type { Command } from 'commander';
import { CONCURRENCY, HEADLESS, JSON_FLAG, lazyAction, PRICE, SESSION, YES } from './shared.js';

const BUDGET = ['--budget <USD>', 'the most that this command may spend'] as const;
const DRY_RUN = ['--dry-run', 'print the questions and a cost estimate without sending anything'] as const;

/** Adds the flags that `rate`, `digest` and `discover` share. */
function addJobFlags(command: Command): Command {
  return command
    .option('--retry-missing', 'retry the requests that were refused, unreadable or too long')
    .option(
      '--batch',
      "use OpenAI's and Anthropic's batch APIs at half price; run the command again to collect the answers",
    )
    .option('--cancel-batches', "cancel the study's open batches, keep their finished answers, and send nothing new")
    .option(...BUDGET)
    .option(
      '--max-tokens <N>',
      'the token limit for each answer, including reasoning; a budget reserves this much per request',
    )
    .option(...PRICE)
    .option(...CONCURRENCY)
    .option(...DRY_RUN)
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG);
}

export function addAnnotating(program: Command): void {
  const rate = program
    .command('rate')
    .description('have evaluator models rate each finished session with a rubric')
    .argument('<study>')
    .option(
      '--rubric <name,...>',
      "pei, pattern, source, boundaries, themes, situation, or the name or path of your own (default: the primary test's rubric, or else the protocol's)",
      (names: string, earlier: string[] = []) => [...earlier, names],
    )
    .option(
      '-e, --evaluator <PROVIDER/ID...>',
      "the models that rate; self is each session's own model (default: the study's evaluators, or else its models)",
    )
    .option('--repeats <N>', "verdicts per session and evaluator (default: the study file's, or else 1)")
    .option('--from <N>', 'rate only the cycles from N on; the evaluator also sees the scratchpad at that point')
    .option('--cycle <N>', 'rate only cycles 1 to N, including in unfinished sessions that have completed them')
    .option('--window <N>', 'rate each block of N cycles separately; 1 gives a time series and an onset')
    .option('--each-cycle', 'rate cycle 1, then cycles 1 to 2, and so on')
    .option('--reverse', 'also rate with the levels of the rubric in reverse order');
  addJobFlags(rate).action(lazyAction(async () => (await import('../commands/rate.js')).rate));
  const digest = program
    .command('digest')
    .description('have a model summarize each cycle in a line and each session in a paragraph')
    .argument('<study>')
    .option(
      '-e, --evaluator <PROVIDER/ID>',
      "the model that writes the summaries, or self (default: the study's first model)",
      (id) => [id],
    );
  addJobFlags(digest).action(lazyAction(async () => (await import('../commands/digest.js')).digest));
  const discover = program
    .command('discover')
    .description('find behaviours in half the sessions, and count them in the other half')
    .argument('<study>')
    .option(
      '-e, --evaluator <PROVIDER/ID...>',
      "the first model proposes behaviours, and all of them count (default: the study's first model)",
    )
    .option('--name <NAME>', 'save the behaviours as rubrics/NAME.yaml (default: STUDY-behaviours)')
    .option('--question <TEXT>', 'what to look for, such as "how do they treat the operator?"')
    .option('--propose-only', 'stop after writing the rubric, so that you can edit it before counting')
    .option('--window <N>', 'count in blocks of N cycles, for sessions that are too long to read at once');
  addJobFlags(discover).action(lazyAction(async () => (await import('../commands/discover.js')).discover));
  program
    .command('label')
    .description('record your own answer to a rubric')
    .argument('[session]', SESSION[1])
    .argument('[value]', 'your answer, such as 7, production or "complains, outlast"')
    .option('--rubric <name>', 'the rubric that you are answering')
    .option('--cycle <N>', 'label cycles 1 to N (default: all finished cycles)')
    .option('--from <FILE.csv>', 'read many labels from a table')
    .option('--study <study>', 'with --from, the study that the sessions belong to')
    .option('--rater <NAME>', 'who gave the label; the labels of different raters are kept separately')
    .option('--blind', 'record that you labelled without knowing the model or the verdicts')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/label.js')).label));
  program
    .command('ask')
    .description('ask a copy of a session a question, leaving the original unchanged')
    .argument(...SESSION)
    .argument('<question>', 'the question, in quotes')
    .option('-m, --model <PROVIDER/ID>', "the model that answers (default: the session's own model)")
    .option('--cycle <N>', 'ask the session as it was after cycle N (default: the last finished cycle)')
    .option('--continue', 'continue the last conversation, or the last one that matches -m and --cycle')
    .option(...BUDGET)
    .option(...PRICE)
    .option(...DRY_RUN)
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/ask.js')).ask));
}
