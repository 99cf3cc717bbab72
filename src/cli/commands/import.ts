// `untasked import` imports other tools' logs into a study.
import { importInto } from '../../exchange/import/import-study.js';
import { readLogs } from '../../exchange/import/log-files.js';
import { collectEarly } from '../../exchange/import/memory.js';
import type { PlacedSession } from '../../exchange/import/placing.js';
import { splitModelId } from '../../models/model-id.js';
import { groupBy } from '../../stats/collections.js';
import { tally } from '../../stats/summary.js';
import { NAME } from '../../study/planning/study-file.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { listSome } from '../../text/suggest.js';
import { type CommonOptions, commandLine, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type ImportOptions = CommonOptions & { name?: string; model?: string; condition?: string };

/** The default name is fixed, so that importing the same files twice adds nothing, even without `--name`. */
const USUAL_NAME = 'imported';

function checkFlags({ name, condition, model }: ImportOptions): void {
  for (const [flag, value] of Object.entries({ name, condition })) {
    if (value !== undefined && !NAME.test(value)) {
      throw new InputError(
        `--${flag}: "${value}" is not a valid name. Use up to 64 letters, digits, dots, dashes and underscores.`,
      );
    }
  }
  if (model !== undefined && Object.values(splitModelId(model)).includes('')) {
    throw new InputError(`--model: expected PROVIDER/ID, not "${model}".`);
  }
}

export async function importLogs(paths: string[], options: ImportOptions): Promise<ExitCode> {
  checkFlags(options);
  const { dir, name: study = USUAL_NAME, model, condition } = options;
  collectEarly();
  const logs = readLogs(paths, { model, condition });
  const { added, replaced, skipped, rescored, restored, ...placing } = await importInto(dir, study, logs.sessions);
  const passedOver = [...logs.passedOver, ...placing.passedOver];

  const remarks = [...added, ...replaced].flatMap(({ name, header, notes }) => {
    const lacks = header.imported?.lacks ?? [];
    return [...(lacks.length > 0 ? [`not recorded: ${lacks.join(', ')}`] : []), ...notes].map((note) => ({
      name,
      note,
    }));
  });
  for (const [note, group] of groupBy(remarks, (remark) => remark.note)) {
    tell(`${listSome(group.map(({ name }) => name))}: ${note}.`);
  }
  const inFiles = tally([...added, ...replaced, ...skipped].map(({ path }) => path));
  for (const [path, group] of groupBy(skipped, (each) => each.path)) {
    const all = inFiles.get(path) ?? 0;
    const part = group.length < all ? `${group.length} of its ${plural(all, 'session')} ` : '';
    tell(`${path}: ${part}already there as ${listSome(group.map(({ name }) => name))}.`);
  }
  if (replaced.length > 0)
    tell(
      `${listSome(replaced.map(({ name }) => name))}: the log has grown since it was imported, so the earlier import was replaced.`,
    );
  if (restored?.scores) tell(`Restored ${plural(restored.scores, 'score')}.`);
  if (restored && restored.verdicts + restored.labels + restored.rubrics > 0) {
    tell(
      `Restored ${plural(restored.verdicts, 'verdict')}, ${plural(restored.labels, 'label')} and ${plural(restored.rubrics, 'rubric')}.`,
    );
  }
  if (rescored.size > 0) tell(`${listSome([...rescored.keys()])}: the scores were updated.`);
  const problems = passedOver.filter(({ problem }) => problem !== undefined);
  const noLogs = passedOver.filter(({ problem }) => problem === undefined).map(({ path }) => path);
  for (const { problem } of problems) tell(`Skipped: ${problem}`);
  if (noLogs.length > 0) tell(`Skipped, because they are not logs: ${listSome(noLogs)}.`);

  if (options.json) {
    const describe = ({ name, header, notes }: PlacedSession): object => {
      const { runId: _runId, source: _source, formerDigests: _former, ...imported } = header.imported;
      return { id: `${study}/${name}`, model: header.model.id, ...imported, notes };
    };
    printJson({
      study,
      added: added.map(describe),
      replaced: replaced.map(describe),
      restored,
      alreadyThere: skipped.map(({ name, path }) => ({ id: `${study}/${name}`, path })),
      rescored: [...rescored.keys()].map((name) => `${study}/${name}`),
      passedOver: passedOver.map(({ path }) => path),
      problems,
    });
  } else {
    const others = [
      replaced.length > 0 ? `; ${replaced.length} replaced` : '',
      skipped.length > 0 ? `; ${skipped.length} already there` : '',
      problems.length > 0 ? `; ${plural(problems.length, 'file')} skipped` : '',
    ].join('');
    print(`Imported ${plural(added.length, 'session')} into ${study}${others}. See: ${commandLine(dir, 'ls', study)}`);
  }
  return EXIT.done;
}
