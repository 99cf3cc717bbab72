// `untasked label --from` records many labels at once from a file.
import { isOverruled, stampLabel } from '../../annotate/labels.js';
import { keepRubric } from '../../annotate/rubrics.js';
import { readLabelsFile } from '../../exchange/labels-table.js';
import { withLabel } from '../../session/marks.js';
import { formatValue } from '../../session/rubric.js';
import { groupBy, unique } from '../../stats/collections.js';
import { Ratings } from '../../store/ratings.js';
import { alignColumns } from '../../text/columns.js';
import { plural } from '../../text/format.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

type LabelFromOptions = CommonOptions & { rubric?: string; study?: string; blind?: boolean; rater?: string };

export async function labelFrom(file: string, options: LabelFromOptions): Promise<ExitCode> {
  const { labels, remarks } = readLabelsFile(file, options);
  const overruled = new Set<object>();
  for (const [study, group] of groupBy(labels, (label) => label.study)) {
    const ratings = new Ratings(study);
    for (const rubric of unique(group.map((label) => label.rubric))) await keepRubric(ratings, rubric);
    const stored = new Map(group.map((label) => [label, stampLabel(study, label.rubric, label)]));
    const pages = await study.notebook.update((latest) => {
      latest.labels = [...stored.values()].reduce(withLabel, latest.labels);
    });
    for (const [label, whole] of stored) if (isOverruled(study, pages, whole)) overruled.add(label);
  }

  for (const remark of remarks) tell(remark);
  const recorded = labels.map((label) => {
    const { study, rubric, session, ...rest } = label;
    return { session: `${study.name}/${session}`, rubric: rubric.name, ...rest, overruled: overruled.has(label) };
  });
  for (const { session, rubric } of recorded.filter((each) => each.overruled)) {
    tell(`${session}: it already has a blind ${rubric} label, so reports keep using that one.`);
  }
  if (options.json) printJson(recorded);
  else {
    const rows = recorded.map((each) => [
      each.session,
      `through cycle ${each.cycle}`,
      each.rubric,
      formatValue(each.value),
      ...(each.rater ? [`by ${each.rater}`] : []),
    ]);
    const blind = labels.filter((label) => label.blind).length;
    print(...alignColumns(rows), `Recorded ${plural(labels.length, 'label')}, ${blind} of them as blind.`);
  }
  return EXIT.done;
}
