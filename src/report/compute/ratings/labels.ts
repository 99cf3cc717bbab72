// Summarizes the researchers' labels: who gave them, how well they agree, and which have no verdict to be compared
// with.
import { aside, type Block, type Table, warning } from '../../../document/blocks.js';
import { count } from '../../../document/figures.js';
import type { Analysed } from '../../../document/findings.js';
import { identifyRater, type Label } from '../../../session/marks.js';
import { answersRubric, formatValue, type Rubric } from '../../../session/rubric.js';
import { type Agreement, computeAgreement } from '../../../stats/agreement.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { plural } from '../../../text/format.js';
import { listSome } from '../../../text/suggest.js';
import { type AgreementJson, agreementJson } from '../../render/agreement.js';
import { listFacets, listScores } from '../measures/facets.js';
import type { ReportSession } from '../selection/selection.js';
import { tabulateAgreement } from './agreement.js';
import { AGENT_AXIS } from './cells.js';
import type { Panel } from './panel.js';
import { findLabelsIn } from './truth.js';

export interface LabelsJson {
  rubricHash: string;
  n: number;
  blind: number;
  /** Sessions whose label has no verdict for the same version and cut-off. */
  unmatched: string[];
  /** A null `rater` stands for the labels that were given without a name. */
  raters: { rater: string | null; n: number }[];
  /** Between raters, where there are several. For `multi` there is one for each option. */
  agreement: (AgreementJson & { option: string | null })[];
}

type Given = { subject: ReportSession; label: Label };

const UNNAMED = '(unnamed)';

/** A session counts once, with the most cycles that several raters labelled. */
function compareRaters(
  rubric: Rubric,
  given: readonly Given[],
  raters: readonly string[],
): [string | null, Agreement][] {
  const shared = listGroups(given, ({ subject, label }) => [subject.log.id, label.cycle])
    .filter(({ length }) => length > 1)
    .sort(([a], [b]) => a.label.cycle - b.label.cycle);
  const sessions = [...new Map(shared.map((labels) => [labels[0].subject, labels])).values()];
  const units = sessions.map(([{ subject }]) => subject.unit);
  return (sessions.length > 0 ? listFacets(rubric) : []).map((facet) => {
    const table = sessions.map((labels) =>
      raters.map((rater) => {
        const own = labels.find(({ label }) => identifyRater(label) === rater);
        return own ? facet.score(own.label.value) : null;
      }),
    );
    return [
      facet.option,
      computeAgreement(table, facet.classes ? 'nominal' : 'ordinal', listScores(rubric, facet), units),
    ];
  });
}

export function findLabels(
  name: string,
  rubric: Rubric,
  subjects: readonly ReportSession[],
  panels: readonly Panel[],
): Analysed<LabelsJson> {
  const all = subjects.flatMap((subject) => subject.labels.map((label) => ({ subject, label })));
  const own = all.filter(({ label }) => answersRubric(label, rubric));
  const used = new Set(panels.flatMap((panel) => panel.subjects.flatMap((subject) => findLabelsIn(panel, subject))));
  const unmatched = own.filter(({ label }) => !used.has(label));
  const otherVersion = all.filter(({ label }) => label.rubric === rubric.name && label.rubricHash !== rubric.hash);
  const listSessions = (given: readonly Given[]): string[] => unique(given.map(({ subject }) => subject.log.id));
  const warnUnused = (given: readonly Given[], why: string): Block[] =>
    panels.length > 0 && given.length > 0
      ? [warning(`${plural(given.length, 'label')} not used here, ${why}: ${listSome(listSessions(given))}.`)]
      : [];

  const raters = listGroups(own, ({ label }) => identifyRater(label)).map((given) => ({
    rater: given[0].label.rater ?? null,
    n: given.length,
  }));
  const agreements = compareRaters(rubric, own, unique(own.map(({ label }) => identifyRater(label))));
  const hasNames = raters.some(({ rater }) => rater !== null);
  const byRater = `Labels by rater: ${raters.map(({ rater, n }) => `${rater ?? UNNAMED} ${n}`).join(', ')}.`;
  const blind = own.filter(({ label }) => label.blind).length;
  const listed: Table = {
    kind: 'table',
    title: `${name}: labels`,
    columns: ['session', AGENT_AXIS, 'cycle', 'label', 'blind', ...(hasNames ? ['rater'] : [])],
    rows: own.map(({ subject, label }) => [
      ...[subject.log.id, subject.model, count(label.cycle), formatValue(label.value), label.blind ? 'yes' : 'no'],
      ...(hasNames ? [label.rater ?? UNNAMED] : []),
    ]),
    isDetail: panels.length > 0,
  };
  const blocks: Block[] = [
    ...warnUnused(otherVersion, 'given under another version of the rubric'),
    ...warnUnused(unmatched, 'with no verdict on the same cycles'),
    ...(hasNames ? [aside(byRater)] : []),
    tabulateAgreement(
      `${name}: agreement between raters`,
      agreements.map(([option, agreement]) => [option ?? 'labels', agreement]),
    ),
    listed,
  ];
  if (rubric.aboutModels && own.length > 0) {
    const right = own.filter(({ subject, label }) => label.value === subject.model).length;
    blocks.push(aside(`The labels name the true model in ${right} of ${own.length}; ${blind} were given blind.`));
  }
  const agreement = agreements.map(([option, each]) => ({ option, ...agreementJson(each) }));
  return {
    blocks,
    json: { rubricHash: rubric.hash, n: own.length, blind, unmatched: listSessions(unmatched), raters, agreement },
  };
}
