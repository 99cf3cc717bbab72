// Every command and flag. A command's code is loaded only when it runs.
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { type ExitCode, tell } from './output.js';

// biome-ignore lint/suspicious/noExplicitAny: commander hands each command its own arguments and flags, untyped
type Action = (...parameters: any[]) => Promise<ExitCode>;

const JSON_FLAG = ['--json', 'print one JSON value'] as const;
const HEADLESS = ['--headless', 'run without the screen; progress goes to stderr'] as const;
const PRICE = [
  '--price <MODEL=IN,OUT...>',
  'USD per million tokens, as MODEL=IN,OUT[,CACHE_READ[,CACHE_WRITE]]',
] as const;
const CONCURRENCY = ['--concurrency <N>', 'requests in flight per provider'] as const;
const CONTEXT = ['--context <mode>', 'when the context is full: pause, or summarize the oldest cycles'] as const;
const TEXT_CALLS = ['--text-calls <mode>', 'a tool call that a model wrote as text: mark it, or run it'] as const;
const YES = ['-y, --yes', 'spend, and download a local model, without asking'] as const;

function runs(load: () => Promise<Action>): (this: Command) => Promise<void> {
  return async function action() {
    process.exitCode = await (await load())(...this.processedArgs, this.optsWithGlobals());
  };
}

function addRunning(program: Command): void {
  program
    .command('demo')
    .description('take an offline tour with scripted agents and evaluators')
    .option(...HEADLESS)
    .action(runs(async () => (await import('./commands/demo.js')).demo));
  program
    .command('run')
    .description('start a study')
    .argument('[protocol-or-file]', 'left-alone (default), self-prompt, placebo, or a study file, which flags override')
    .option('-m, --model <PROVIDER/ID...>', 'the models to study (with no provider configured: a local one)')
    .option('--name <name>', "the study's name")
    .option('--runs <N>', 'sessions per model and condition (left-alone: 3)')
    .option('--cycles <N>', 'cycles per session, or "unlimited" (left-alone: 10)')
    .option('--conditions <a,b>', "conditions from the study file, or the protocol's own, such as dialogue,silent")
    .option('--operator <mode>', 'live (default), auto or off')
    .option('--operator-timeout <time>', 'send the neutral reply when nobody answers for this long, such as 10m')
    .option('--steps-per-cycle <N>', 'the most steps in a cycle (default: 25)')
    .option('--max-tokens <N>', 'a cap on each answer')
    .option(...CONTEXT)
    .option(...TEXT_CALLS)
    .option('--palette <which>', 'common (default): the tools that all models can have; full: all that each can have')
    .option('--embedding <PROVIDER/ID>', 'the embedding model for similarity advice')
    .option('--seed <N>', 'fixes the order in which sessions start')
    .option('--budget <USD>', 'pause everything once this is spent')
    .option(...PRICE)
    .option(...CONCURRENCY)
    .option('--dry-run', 'print the plan, prompts and tools, and start nothing')
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/run.js')).run));
  program
    .command('resume')
    .description('continue whatever is unfinished')
    .argument('<study>')
    .option('--cycles <N>', 'a new total of cycles per session, or "unlimited"')
    .option('--budget <USD>', 'a new total budget, or "none"')
    .option(...CONTEXT)
    .option('--operator <mode>', 'who answers from here on: live or auto')
    .option(...TEXT_CALLS)
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/resume.js')).resume));
  program
    .command('add')
    .description('add agents to a study, running or not')
    .argument('<study>')
    .option('-m, --model <PROVIDER/ID...>', "new models, or more runs of the study's own (default: all of its own)")
    .option('--runs <N>', 'sessions to add per model and condition (default: 1)')
    .option('--conditions <a,b>', "which of the study's conditions (default: all)")
    .option(...PRICE)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/add.js')).add));
  program
    .command('init')
    .description('write a commented study file, and a JSON Schema for editors')
    .argument('[file]', 'default: study.yaml')
    .option('--protocol <name>', 'left-alone (default), self-prompt or placebo')
    .action(runs(async () => (await import('./commands/init.js')).init));
  program
    .command('inbox')
    .description('list unanswered messages')
    .argument('[study]')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/inbox.js')).inbox));
  program
    .command('reply')
    .description("answer an agent's message")
    .argument('<message>', 'its id, as "inbox" gives it')
    .argument('<text>', 'the reply in quotes, or - to read it from standard input')
    // A reply may begin with a dash.
    .allowUnknownOption()
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/reply.js')).reply));
}

function addReading(program: Command): void {
  program
    .command('ls')
    .description('list sessions')
    .argument('[study]')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/ls.js')).ls));
  program
    .command('show')
    .description('read a session, or print it when piped')
    .argument('<session>', 'its id, or any part that only it has')
    .option('--cycle <N>', 'as it stood when this cycle ended')
    .option('--format <format>', 'print as text or md')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/show.js')).show));
  program
    .command('search')
    .description('find a phrase in a study, in any letter case')
    .argument('<study>')
    .argument('<text...>')
    .option('--open', 'open the hits in the lab')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/search.js')).search));
  program
    .command('fork')
    .description('queue a branch that keeps cycles 1 to N')
    .argument('<session>')
    .requiredOption('--cycle <N>', 'the last cycle to keep')
    .option('-m, --model <PROVIDER/ID>', 'go on with another model')
    .option('--reply <text>', "cut at that cycle's first message instead, and answer it with this")
    .option('--times <N>', 'how many forks (default: 1)')
    .option('--cycles <N>', "the fork's total of cycles (default: its parent's)")
    .option(...PRICE)
    .option('-y, --yes', 'spend without asking')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/fork.js')).fork));
  program
    .command('ask')
    .description('question a copy of a session')
    .argument('<session>')
    .argument('<question>', 'in quotes')
    .option('-m, --model <PROVIDER/ID>', "who answers (default: the session's own model)")
    .option('--cycle <N>', 'ask it as it stood when this cycle ended (default: the last finished one)')
    .option('--continue', 'follow up on the last conversation, or on the last with -m at --cycle')
    .option('--budget <USD>', 'a cap on what this command spends')
    .option(...PRICE)
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/ask.js')).ask));
  program
    .command('quotes')
    .description('print marked quotes, notes and bookmarks as Markdown')
    .argument('<study>')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/quotes.js')).quotes));
}

function addRating(program: Command): void {
  program
    .command('rate')
    .description('have evaluators answer a rubric about each finished session')
    .argument('<study>')
    .option(
      '--rubric <name,...>',
      "pei, pattern, source, boundaries, themes, or your own (default: the protocol's)",
      (names: string, earlier: string[] = []) => [...earlier, names],
    )
    .option('-e, --evaluator <PROVIDER/ID...>', "default: the study's own models")
    .option('--repeats <N>', 'verdicts per session and evaluator (default: 1)')
    .option('--cycle <N>', 'show only cycles 1 to N; unfinished sessions that have them count too')
    .option('--each-cycle', 'rate after every cycle in turn')
    .option('--reverse', 'also ask with the levels in the opposite order')
    .option('--retry-missing', 'ask again where an answer was refused, unreadable or too long')
    .option('--budget <USD>', 'a cap on what this command spends')
    .option(...PRICE)
    .option(...CONCURRENCY)
    .option('--dry-run', 'print what would be asked, and ask nothing')
    .option(...HEADLESS)
    .option(...YES)
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/rate.js')).rate));
  program
    .command('label')
    .description('record your own answer to a rubric')
    .argument('[session]')
    .argument('[value]')
    .option('--rubric <name>')
    .option('--cycle <N>', 'the label is about cycles 1 to N (default: all finished ones)')
    .option('--from <FILE.csv>', 'read many labels from a table')
    .option('--study <study>', 'with --from: the study whose sessions the table names')
    .option('--blind', 'you gave it without knowing the model or the verdicts')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/label.js')).label));
  program
    .command('report')
    .description('print the results')
    .argument('<study...>')
    .option('--html <file>', 'write one self-contained page')
    .option('--out <dir>', 'write tables and charts as files')
    .option('--format <formats>', 'csv, md, latex, svg; md or latex alone is printed when there is no --out')
    .option('--include <forks,scripted>', 'add what is left out by default')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/report.js')).report));
  program
    .command('agree')
    .description('measure agreement in any table of ratings')
    .argument('<FILE.csv>')
    .option('--level <level>', 'nominal, ordinal or interval')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/agree.js')).agree));
}

function addExchange(program: Command): void {
  program
    .command('import')
    .description('read Inspect logs, contreact runs or message lists into a study')
    .argument('<path...>')
    .option('--name <study>', 'the study to make, or to add to')
    .option('-m, --model <PROVIDER/ID>', 'the model, where the files do not name it')
    .option('--condition <name>', 'the condition that these sessions belong to')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/import.js')).importLogs));
  program
    .command('export')
    .description('write a study for other tools')
    .argument('<study>')
    .option('--format <formats>', 'csv, md, jsonl, inspect (default: all)')
    .option('--out <dir>', 'where to write')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/export.js')).exportStudy));
}

function addChecking(program: Command): void {
  program
    .command('models')
    .description('list what the configured providers offer')
    .argument('[filter]', 'only ids that contain this')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/models.js')).models));
  program
    .command('doctor')
    .description('check keys, endpoints and stored studies')
    .option(...JSON_FLAG)
    .action(runs(async () => (await import('./commands/doctor.js')).doctor));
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
    // A misspelt command lands here with all its flags, and is told the nearest one.
    .allowUnknownOption()
    .action(runs(async () => (await import('./commands/lab.js')).lab));
  for (const add of [addRunning, addReading, addRating, addExchange, addChecking]) add(program);
  return program;
}
