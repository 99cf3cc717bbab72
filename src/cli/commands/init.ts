import { appendFileSync, existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { DEFAULT_LOCAL_MODEL } from '../../models/local/catalog.js';
import { DEFAULT_PROTOCOL, findRunnableProtocol } from '../../protocols/protocols.js';
import { jsonFileText } from '../../store/files.js';
import { writeOutputs } from '../../store/outputs.js';
import { readIfPresent, withPlain } from '../../store/plain-files.js';
import { slugOf } from '../../study/session-names.js';
import { studyJsonSchema } from '../../study/study-schema.js';
import { studyTemplate } from '../../study/template.js';
import { InputError, messageOf } from '../../text/input-error.js';
import { commandLine } from '../command-line.js';
import { type CommonOptions, EXIT, type ExitCode, print, tell } from '../output.js';

const SCHEMA_FILE = 'study.schema.json';
const IGNORE_FILE = '.gitignore';

/** Keys are read from the working folder's `.env`, so that is where git is told. */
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

export async function init(
  given: string | undefined,
  options: CommonOptions & { protocol?: string },
): Promise<ExitCode> {
  const protocol = findRunnableProtocol(options.protocol ?? DEFAULT_PROTOCOL.name);
  const named = given ?? 'study.yaml';
  const file = /\.ya?ml$/i.test(named) ? named : `${named}.yaml`;
  if (existsSync(file)) throw new InputError(`${file} already exists. Name another file.`);

  const name = slugOf(basename(file, extname(file))) || protocol.name;
  const schema = join(dirname(file), SCHEMA_FILE);
  await writeOutputs(dirname(file), [{ name: SCHEMA_FILE, content: jsonFileText(studyJsonSchema()) }]);
  try {
    await writeFile(file, studyTemplate(protocol, name, DEFAULT_LOCAL_MODEL, SCHEMA_FILE), { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  keepKeysOutOfGit();
  print(`Wrote ${file} and ${schema}. Edit the first, and then: ${commandLine(options.dir, 'run', file, '--dry-run')}`);
  return EXIT.done;
}
