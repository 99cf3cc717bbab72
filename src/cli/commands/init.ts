// `untasked init` writes a commented study file and its JSON Schema.
import { appendFileSync, existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { chooseTemplateModel } from '../../models/running-ollama.js';
import { DEFAULT_PROTOCOL, findRunnableProtocol } from '../../protocols/protocols.js';
import { jsonFileText } from '../../store/files.js';
import { writeOutputs } from '../../store/outputs.js';
import { readIfPresent, withPlain } from '../../store/plain-files.js';
import { filesBeside, findExample, listExamples } from '../../study/planning/examples.js';
import { slugify } from '../../study/planning/session-names.js';
import { studyJsonSchema } from '../../study/planning/study-schema.js';
import { studyTemplate } from '../../study/planning/template.js';
import { alignColumns } from '../../text/columns.js';
import { getErrorMessage, InputError } from '../../text/input-error.js';
import { loadEnvironment } from '../environment.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, print, tell } from '../output.js';

const SCHEMA_FILE = 'study.schema.json';
const IGNORE_FILE = '.gitignore';

/** Keys are read from `.env` in the working folder, so the rule goes into that folder's `.gitignore`. */
function keepKeysOutOfGit(): void {
  try {
    const rules = readIfPresent(IGNORE_FILE) ?? '';
    if (/^\/?\*?\.env\*? *$/m.test(rules)) return;
    const rule = `${rules === '' || rules.endsWith('\n') ? '' : '\n'}.env\n`;
    withPlain(IGNORE_FILE, 'create', (file) => appendFileSync(file, rule));
    print(`Added .env to ${IGNORE_FILE}, so that keys stay out of git.`);
  } catch {
    tell(`untasked: ${IGNORE_FILE} cannot be changed. Keep .env out of git yourself.`);
  }
}

async function writeNew(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${getErrorMessage(error)}`);
  }
}

type InitOptions = CommonOptions & { protocol?: string; example?: string | true };

export async function init(given: string | undefined, options: InitOptions): Promise<ExitCode> {
  if (options.example === true) {
    print(...alignColumns(listExamples().map(({ name, question }) => [name, question])));
    tell('To write one to a file: untasked init --example NAME');
    return EXIT.done;
  }
  if (options.example && options.protocol)
    throw new InputError('An example has its own protocol. Leave out --protocol.');
  const example = options.example === undefined ? undefined : findExample(options.example);
  const protocol = findRunnableProtocol(options.protocol ?? DEFAULT_PROTOCOL.name);
  const named = given ?? example?.name ?? 'study';
  const file = /\.ya?ml$/i.test(named) ? named : `${named}.yaml`;
  if (existsSync(file)) throw new InputError(`${file} already exists. Name another file.`);

  const name = slugify(basename(file, extname(file))) || protocol.name;
  const schema = join(dirname(file), SCHEMA_FILE);
  await writeOutputs(dirname(file), [{ name: SCHEMA_FILE, content: jsonFileText(studyJsonSchema()) }]);
  const text = example ? example.text : studyTemplate(protocol, name, await chooseTemplateModel(loadEnvironment()));
  const editorLine = `# yaml-language-server: $schema=./${SCHEMA_FILE}\n`;
  await writeNew(file, example ? `${text}\n${editorLine}` : `${editorLine}${text}`);
  for (const beside of example ? filesBeside(example) : []) {
    const path = join(dirname(file), beside.name);
    const isThere = existsSync(path);
    if (!isThere) await writeNew(path, beside.content);
    print(isThere ? `Kept ${path}, which the study uses.` : `Wrote ${path}.`);
  }
  keepKeysOutOfGit();
  print(
    `Wrote ${file} and ${schema}. Edit the study file, then check its plan with: ${commandLine(options.dir, 'run', file, '--dry-run')}`,
  );
  return EXIT.done;
}
