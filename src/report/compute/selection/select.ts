// Makes a report's selection: it reads the studies, leaves out what does not count, and names the conditions.
import { realpathSync } from 'node:fs';
import { findRemarkHiders } from '../../../models/hidden-remarks.js';
import { findCommand } from '../../../protocols/measure-commands.js';
import { withoutRemarks } from '../../../session/remarks.js';
import { listPlayers } from '../../../session/script.js';
import { NO_SPEND } from '../../../session/spend.js';
import { listGroups } from '../../../stats/collections.js';
import type { Ratings } from '../../../store/ratings.js';
import type { Study } from '../../../store/study.js';
import { InputError } from '../../../text/input-error.js';
import type { CommandProgress } from '../measures/commands.js';
import { addedBy, listOwnMeasures, type MeasuresFile, typeMeasures } from '../measures/own.js';
import { addAnswers } from './answered.js';
import { nameConditions } from './conditions.js';
import { leaveOutSessions, leaveOutVerdicts } from './exclusions.js';
import { listSubjects, readStudy } from './reading.js';
import type { Exclusion, Inclusion, ReportSession, Selection } from './selection.js';

const newSelection = (studies: Study[]): Selection => ({
  studies,
  subjects: [],
  everyone: [],
  forks: [],
  measures: {},
  addedMeasures: [],
  rubrics: [],
  exclusions: [],
  scripted: false,
  splitConditions: [],
  ratingSpend: NO_SPEND,
  remarkHiders: [],
  where: [],
  isByStudy: false,
});

export interface SessionKind {
  /** Why a report leaves these sessions out by default. Undefined for those that it covers. */
  leftOutAs?: Exclusion['reason'] | 'unmeasured';
  selection: Selection;
}

/** For showing all of a study's verdicts: the sessions that its report covers, and then each kind that it leaves out. */
export function selectEachKind(study: Study, ratings: Ratings): SessionKind[] {
  const selection = newSelection([study]);
  selection.subjects = listSubjects(study, ratings, selection, [], []);
  leaveOutSessions(selection, []);
  const covered = new Set(selection.subjects);
  const reasons = new Map(selection.exclusions.map(({ name, reason }) => [name, reason]));
  const findReason = ({ log }: ReportSession): SessionKind['leftOutAs'] => reasons.get(log.id) ?? 'unmeasured';
  const others = selection.everyone.filter((subject) => !covered.has(subject));
  return [
    { selection },
    ...listGroups(others, (subject) => [findReason(subject), subject.scripted]).map((subjects) => ({
      leftOutAs: findReason(subjects[0]),
      selection: { ...selection, subjects },
    })),
  ];
}

export async function select(
  named: readonly Study[],
  include: readonly Inclusion[],
  file?: MeasuresFile,
  {
    where = [],
    isByStudy = false,
    onProgress,
  }: Partial<Pick<Selection, 'where' | 'isByStudy'>> & { onProgress?: CommandProgress } = {},
): Promise<Selection> {
  const studies = listGroups(named, ({ folder }) => realpathSync(folder)).map(([study]) => study);
  if (isByStudy && studies.length < 2) throw new InputError('--by study needs two or more studies to compare.');
  const added = file ? addedBy(file, studies) : {};
  const selection: Selection = {
    ...newSelection(studies),
    measures: typeMeasures({ ...listOwnMeasures(studies), ...added }, studies),
    addedMeasures: Object.keys(added),
    where,
    isByStudy,
  };
  for (const study of selection.studies) selection.subjects.push(...(await readStudy(study, selection)));
  leaveOutSessions(selection, include);
  leaveOutVerdicts(selection, include);

  // The planned models count too, so that a figure does not change with which sessions are left.
  const models = [
    ...studies.flatMap(({ record }) => record.setups),
    ...selection.subjects.map(({ log }) => log.session.header),
  ];
  selection.remarkHiders = findRemarkHiders(models.flatMap(listPlayers));
  if (selection.remarkHiders.length > 0) {
    for (const subject of selection.everyone) subject.words = withoutRemarks(subject.log.session);
  }

  const { names, split } = nameConditions(selection.subjects, isByStudy);
  selection.splitConditions = split;
  for (const subject of selection.subjects) {
    const name = names.get(subject.log) ?? subject.condition;
    subject.condition = subject.scripted && !selection.scripted ? `${name} (scripted)` : name;
  }
  addAnswers(selection.everyone, selection.rubrics, selection.measures);
  if (Object.values(selection.measures).some(findCommand)) {
    const { runMeasureCommands } = await import('../measures/commands.js');
    await runMeasureCommands(selection.everyone, selection.measures, onProgress);
  }
  return selection;
}
