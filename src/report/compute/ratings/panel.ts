// A panel is a table of scores, with a row for each session and a column for each evaluator. It covers one version of a
// rubric and one range of cycles, and its evaluators are all real or all scripted. It has one condition unless it was
// pooled.

import { findDiscovery } from '../../../session/discoveries.js';
import { isScripted } from '../../../session/model-spec.js';
import { answersRubric, getRange, type Rubric } from '../../../session/rubric.js';
import { scoredVerdicts } from '../../../session/scores.js';
import { describeSpan, type Verdict, type VerdictKey } from '../../../session/verdicts.js';
import type { RatingTable } from '../../../stats/agreement.js';
import type { MeasurementLevel } from '../../../stats/alpha.js';
import { type Group, groupBy, listGroups, sortedNames, unique } from '../../../stats/collections.js';
import { isPresent, mean, modes } from '../../../stats/summary.js';
import { remembered } from '../../../text/remembering.js';
import { type Facet, listFacets, listScores, reduceRepeats, YES } from '../measures/facets.js';
import { byCondition } from '../selection/grouping.js';
import type { ReportSession, Selection } from '../selection/selection.js';
import { byStretch, getRun, type Stretch } from './stretches.js';

export interface SubjectVerdict {
  subject: ReportSession;
  verdict: Verdict;
}

/** What the evaluators together say of one session: their mean on a scale, else their plurality. */
export type Consensus = number | 'tie' | null;

/** A subscale or an item of a questionnaire. */
export interface Part {
  name: string;
  isItem: boolean;
  /** Its verdicts among a session's answers to the questionnaire. */
  pick(answers: readonly Verdict[]): Verdict[];
}

export class Panel {
  readonly conditions: string[];
  readonly from: number;
  readonly cycle: number;
  readonly window: number | null;
  readonly hasScriptedEvaluators: boolean;
  readonly facets: [Facet, ...Facet[]];
  readonly subjects: ReportSession[];
  readonly evaluators: string[];
  private readonly rows: Map<ReportSession, number>;
  /** The repeats in each cell of the table, row after row. */
  private readonly asked: Record<'usual' | 'reversed', (Verdict[] | undefined)[]> = { usual: [], reversed: [] };
  /** By row. */
  private readonly cycles: number[] = [];
  private readonly tables = new Map<string | null, RatingTable>();

  constructor(
    readonly selection: Selection,
    readonly rubric: Rubric,
    readonly verdicts: readonly [SubjectVerdict, ...SubjectVerdict[]],
    stretch: Stretch,
    readonly part?: Part,
  ) {
    const [{ verdict }] = verdicts;
    this.from = stretch.from;
    this.cycle = stretch.cycle;
    this.window = stretch.window;
    this.hasScriptedEvaluators = isScripted(verdict.evaluator);
    this.facets = listFacets(rubric);
    this.subjects = unique(verdicts.map((each) => each.subject));
    this.conditions = unique(this.subjects.map(({ condition }) => condition));
    this.evaluators = sortedNames(verdicts.map((each) => each.verdict.evaluator));
    this.rows = new Map(this.subjects.map((each, row) => [each, row]));
    for (const { subject, verdict: given } of verdicts) {
      const cells = this.asked[given.reversed ? 'reversed' : 'usual'];
      const cell = this.findCell(subject, given.evaluator);
      cells[cell] = cells[cell]?.concat(given) ?? [given];
      this.cycles[this.rows.get(subject) ?? 0] = given.cycle;
    }
  }

  get condition(): string {
    return this.conditions.join(', ');
  }

  /** The cycles that evaluators saw, in words. */
  get span(): string {
    if (this.window !== null) return `${describeSpan(this)} alone`;
    const isUniform = this.subjects.every((each) => each.log.session.left || this.getCycle(each) === this.cycle);
    return isUniform ? describeSpan(this) : `from cycle ${this.from} to the last rated`;
  }

  get hasSameEvaluators(): boolean {
    return this.subjects.every((each) => this.countEvaluators(each) === this.evaluators.length);
  }

  get level(): MeasurementLevel {
    if (this.rubric.kind !== 'scale') return 'nominal';
    return this.rubric.items.length > 0 && !this.part?.isItem ? 'interval' : 'ordinal';
  }

  /** Whether any session was put to more than one evaluator. None is where each model rates only itself. */
  get hasOverlap(): boolean {
    return this.subjects.some((each) => this.countEvaluators(each) > 1);
  }

  get hasOtherConditions(): boolean {
    return this.selection.subjects.some(({ condition }) => !this.conditions.includes(condition));
  }

  has(subject: ReportSession): boolean {
    return this.rows.has(subject);
  }

  /** The last cycle that evaluators saw of a session. It comes before the panel's where the session left. */
  getCycle(subject: ReportSession): number {
    return this.cycles[this.rows.get(subject) ?? -1] ?? this.cycle;
  }

  /** A scale's ends. */
  get range(): [number, number] {
    return getRange(this.rubric);
  }

  listLevels(facet: Facet): number[] {
    return listScores(this.rubric, facet);
  }

  /** The rubric's name, with whatever tells this panel's evaluators and version from others in the report. */
  get name(): string {
    const { rubrics, subjects, scripted } = this.selection;
    const hasVersions = rubrics.some(({ rubric }) => rubric.name === this.rubric.name && rubric !== this.rubric);
    const isAllScripted = (): boolean =>
      scripted && subjects.every(({ verdicts }) => verdicts.every(({ evaluator }) => isScripted(evaluator)));
    const marks = [
      hasVersions && this.rubric.hash,
      this.hasScriptedEvaluators && !isAllScripted() && 'scripted evaluators',
    ];
    const name = marks.some(Boolean) ? `${this.rubric.name} (${marks.filter(Boolean).join(', ')})` : this.rubric.name;
    return this.part ? `${name}: ${this.part.name}` : name;
  }

  title(what: string, facet?: Facet): string {
    return this.titleAcrossCutOffs(what, facet, this.span);
  }

  titleAcrossCutOffs(what: string, facet?: Facet, ...scope: string[]): string {
    const name = facet?.option ? `${this.name}, ${facet.option}` : this.name;
    const start = scope.length === 0 && this.from > 1 ? [`from cycle ${this.from}`] : scope;
    return [`${name}: ${what}`, ...(this.hasOtherConditions ? [this.condition] : []), ...start].join(' · ');
  }

  repeats(subject: ReportSession, evaluator: string, reversed = false): Verdict[] {
    return this.asked[reversed ? 'reversed' : 'usual'][this.findCell(subject, evaluator)] ?? [];
  }

  /** Subjects × evaluators, with repeats reduced. */
  scores(facet: Facet): RatingTable {
    return remembered(this.tables, facet.option, () =>
      this.subjects.map((subject) => this.evaluators.map((each) => reduceRepeats(facet, this.repeats(subject, each)))),
    );
  }

  getScores(facet: Facet, subject: ReportSession): readonly (number | null)[] {
    return this.scores(facet)[this.rows.get(subject) ?? -1] ?? [];
  }

  /** One evaluator's scores for those of `subjects` that it was asked about. */
  column(facet: Facet, evaluator: string, subjects: readonly ReportSession[] = this.subjects): (number | null)[] {
    const index = this.evaluators.indexOf(evaluator);
    return subjects
      .filter((subject) => this.repeats(subject, evaluator).length > 0)
      .map((subject) => this.getScores(facet, subject)[index] ?? null);
  }

  /** Whether this is an option that no evaluator chose for any session, so that there is nothing to break down. */
  isUnseen(facet: Facet): boolean {
    return facet.option !== null && this.scores(facet).every((scores) => !scores.includes(YES));
  }

  consensus(facet: Facet, subject: ReportSession): Consensus {
    return findConsensus(facet, this.getScores(facet, subject));
  }

  /** −1 if the table has no such cell. */
  private findCell(subject: ReportSession, evaluator: string): number {
    const [row, column] = [this.rows.get(subject), this.evaluators.indexOf(evaluator)];
    return row === undefined || column < 0 ? -1 : row * this.evaluators.length + column;
  }

  private countEvaluators(subject: ReportSession): number {
    return this.evaluators.filter((evaluator) => this.repeats(subject, evaluator).length > 0).length;
  }
}

export function findConsensus(facet: Facet, scores: readonly (number | null)[]): Consensus {
  const given = scores.filter(isPresent);
  if (!facet.classes) return mean(given);
  const [winner = null, ...tied] = modes(given);
  return tied.length > 0 ? 'tie' : winner;
}

export const decided = (consensus: Consensus): number | null => (consensus === 'tie' ? null : consensus);

/** Panels that differ only in their cut-off or their window, earliest first. */
export type PanelSequence = Panel[];

/** For each session, the panel of the last cut-off at which it was rated. */
export const findLastPanels = (sequence: PanelSequence): Map<ReportSession, Panel> =>
  new Map(sequence.flatMap((panel) => panel.subjects.map((subject) => [subject, panel])));

/** The panel at which most sessions end, so that a few longer ones do not stand in for the study. The later wins a tie. */
export function findMainPanel(sequence: PanelSequence): Panel | undefined {
  return modes(findLastPanels(sequence).values()).sort((a, b) => b.cycle - a.cycle)[0];
}

/** A discovered rubric counts only in sessions that its proposer never saw: the held-out half, or another study. */
export function isCounted({ discoveries, isHeldOut }: ReportSession, rubric: Rubric): boolean {
  return isHeldOut || !findDiscovery(discoveries, rubric);
}

/** The verdicts of one panel. In Rate mode, some of them may still be to come. */
export type Pool<Member> = [stretch: Stretch, members: Group<Member>];

/** Groups a rubric's verdicts into panels, and the panels into sequences. Cut-offs are found over all conditions, so that a
 * condition in which every session left early can still be compared with the others.
 */
export function poolVerdicts<Member extends { subject: ReportSession; verdictKey: VerdictKey }>(
  selection: Selection,
  rubric: Rubric,
  members: readonly Member[],
): Pool<Member>[][] {
  const counted = members.filter(
    ({ subject, verdictKey }) => answersRubric(verdictKey, rubric) && isCounted(subject, rubric),
  );
  const isByScripted = ({ verdictKey }: Member): boolean => isScripted(verdictKey.evaluator);
  const pools = [false, true]
    .flatMap((scripted) => byStretch(counted.filter((member) => isByScripted(member) === scripted)))
    .flatMap(([stretch, all]) =>
      [...groupBy(all, ({ subject }) => subject.condition).values()].map((own): Pool<Member> => [stretch, own]),
    );
  const underCondition = groupBy(pools, ([, [{ subject }]]) => subject.condition);
  return byCondition(selection).flatMap(([condition]) =>
    listGroups(underCondition.get(condition) ?? [], ([stretch, [first]]) => [isByScripted(first), getRun(stretch)]),
  );
}

/** Every sequence of one version of a rubric, or of one of its parts, by condition. */
export function listPanelSequences(selection: Selection, rubric: Rubric, part?: Part): PanelSequence[] {
  const all = selection.subjects.flatMap((subject) => {
    const own = subject.verdicts.filter((verdict) => answersRubric(verdict, rubric));
    return (part?.pick(own) ?? scoredVerdicts(rubric, own)).map((verdict) => ({
      subject,
      verdict,
      verdictKey: verdict,
    }));
  });
  return poolVerdicts(selection, rubric, all).map((pools) =>
    pools.map(([stretch, own]) => new Panel(selection, rubric, own, stretch, part)),
  );
}
