// Removes the paths of local model files from an export, because they would reveal folders on the user's machine.
import { splitModelId } from '../../models/model-id.js';
import type { ReportSession } from '../../report/compute/selection/selection.js';
import { listSpeakers } from '../../requests/budget.js';
import { unique } from '../../stats/collections.js';
import { escapeMarkdown } from '../../text/markdown-escape.js';
import { escapeRegExp } from '../../text/phrase.js';

const PATH = /^(?:[~.]{0,2}|[A-Za-z]:)[\\/]./;
const SPELLINGS: ((text: string) => string)[] = [
  (text) => text,
  (text) => JSON.stringify(text).slice(1, -1),
  escapeMarkdown,
];

/** Leaves only the file's name. Files with one name are numbered, so that two models never become one. */
export function pathHider(subjects: readonly ReportSession[]): (text: string) => string {
  const names = subjects.flatMap(({ model, log, verdicts }) => [
    ...[
      ...listSpeakers(log.session.header).map(({ id }) => id),
      model,
      ...verdicts.map(({ evaluator }) => evaluator),
    ].map((id) => splitModelId(id).model),
    ...log.session.servedBy,
    ...log.session.turns.flatMap(({ servedBy }) => servedBy ?? []),
  ]);
  const planned = unique(subjects.map(({ study }) => study)).flatMap(({ record }) =>
    record.setups.flatMap(listSpeakers),
  );
  const paths = unique([...planned.map(({ id }) => splitModelId(id).model), ...names]).filter((name) =>
    PATH.test(name),
  );
  if (paths.length === 0) return (text) => text;

  const getFileName = (path: string): string => path.split(/[\\/]/).at(-1) ?? '';
  const hidden = new Map(
    paths.flatMap((path) => {
      const namesakes = paths.filter((other) => getFileName(other) === getFileName(path));
      const name = namesakes.length > 1 ? `${namesakes.indexOf(path) + 1}-${getFileName(path)}` : getFileName(path);
      return SPELLINGS.map((spell): [string, string] => [spell(path), spell(name)]).reverse();
    }),
  );
  const longestFirst = [...hidden.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g');
  return (text) => text.replace(pattern, (path) => hidden.get(path) ?? '');
}
