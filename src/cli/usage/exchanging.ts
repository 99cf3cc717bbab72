// The arguments and help of `import` and `export`.
import type { Command } from 'commander';
import { JSON_FLAG, lazyAction } from './shared.js';

const FORMATS_HELP = `
A path is a file or a folder. The content decides the format: Inspect (also
Petri), Claude Code, Codex, ATIF, contreact, ContReAct-Ollama, two models in
conversation, chat messages, Responses items, LangChain, ShareGPT, or this
lab's own export.`;

export function addExchanging(program: Command): void {
  program
    .command('import')
    .description("import other tools' logs into a study")
    .argument('<path...>', 'files or folders')
    .option('--name <study>', 'the study to create or add to (default: imported)')
    .option('-m, --model <PROVIDER/ID>', 'the model, if the files do not name it')
    .option('--condition <name>', 'the condition that these sessions belong to')
    .option(...JSON_FLAG)
    .addHelpText('after', FORMATS_HELP)
    .action(lazyAction(async () => (await import('../commands/import.js')).importLogs));
  program
    .command('export')
    .description('export a study for use in other tools')
    .argument('<study>')
    .option('--format <formats>', 'csv, md, jsonl, inspect, files (default: all)')
    .option('--out <dir>', 'the output folder (default: STUDY-export)')
    .option(...JSON_FLAG)
    .action(lazyAction(async () => (await import('../commands/export.js')).exportStudy));
}
