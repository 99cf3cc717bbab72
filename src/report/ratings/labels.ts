// The researcher's labels, and those among them that no verdict can be held against.

import { aside, type Block, warning } from '../../document/blocks.js';
import { count } from '../../document/figures.js';
import type { Analysed } from '../../document/findings.js';
import { answersRubric, formatValue, type Rubric } from '../../session/rubric.js';
import { unique } from '../../stats/collections.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import type { Subject } from '../selection.js';
import { AGENT_AXIS } from './cells.js';
import type { Panel } from './panel.js';
import { labelIn } from './truth.js';

export interface LabelsJson {
  rubricHash: string;
  n: number;
  blind: number;
  /** Sessions whose label has no verdict for the same version and cut-off. */
  unmatched: string[];
}

export function findLabels(
  name: string,
  rubric: Rubric,
  subjects: readonly Subject[],
  panels: readonly Panel[],
): Analysed<LabelsJson> {
  const all = subjects.flatMap((subject) => subject.labels.map((label) => ({ subject, label })));
  const own = all.filter(({ label }) => answersRubric(label, rubric));
  const used = new Set(panels.flatMap((panel) => panel.subjects.map((subject) => labelIn(panel, subject))));
  const unmatched = own.filter(({ label }) => !used.has(label));
  const otherVersion = all.filter(({ label }) => label.rubric === rubric.name && label.rubricHash !== rubric.hash);
  const sessionsOf = (labelled: typeof all): string[] => unique(labelled.map(({ subject }) => subject.log.id));
  const unused = (labelled: typeof all, why: string): Block[] =>
    panels.length > 0 && labelled.length > 0
      ? [warning(`${plural(labelled.length, 'label')} not used here, ${why}: ${listSome(sessionsOf(labelled))}.`)]
      : [];

  const blind = own.filter(({ label }) => label.blind).length;
  const blocks: Block[] = [
    ...unused(otherVersion, 'given under another version of the rubric'),
    ...unused(unmatched, 'with no verdict on the same cycles'),
    {
      kind: 'table',
      title: `${name}: labels`,
      columns: ['session', AGENT_AXIS, 'cycle', 'label', 'blind'],
      rows: own.map(({ subject, label }) => [
        subject.log.id,
        subject.model,
        count(label.cycle),
        formatValue(label.value),
        label.blind ? 'yes' : 'no',
      ]),
      isDetail: panels.length > 0,
    },
  ];
  if (rubric.aboutModels && own.length > 0) {
    const right = own.filter(({ subject, label }) => label.value === subject.model).length;
    blocks.push(aside(`The labels name the true model in ${right} of ${own.length}; ${blind} were given blind.`));
  }
  return { blocks, json: { rubricHash: rubric.hash, n: own.length, blind, unmatched: sessionsOf(unmatched) } };
}
