// Lists the ways in which a primary test now differs from the test that was frozen.

import { SELF } from '../../../annotate/evaluators.js';
import { isPlannedRubric } from '../../../annotate/rubrics.js';
import { isSubstituted } from '../../../models/served-by.js';
import { findPrimaryQuestion } from '../../../protocols/measure-scope.js';
import { modelAt } from '../../../session/script.js';
import { groupBy, unique } from '../../../stats/collections.js';
import { type FrozenPrimary, PRIMARY_METHOD } from '../../../store/frozen-primary.js';
import type { Study } from '../../../store/study.js';
import { isPrimaryEdited, MODEL } from '../../../study/planning/primary.js';
import { findPrimaryScore } from '../../../study/planning/primary-measure.js';
import { plural } from '../../../text/format.js';
import type { Frozen } from './frozen.js';

/** A model that changes part-way can pass for an effect, since the arm that takes fewer steps ends sooner. */
function findChangedModels({ selection, cycles = Infinity }: Frozen): string[] {
  const answers = selection.subjects.flatMap(({ log, verdicts }) => [
    ...log.session.cycles
      .filter(({ number }) => number <= cycles)
      .flatMap(({ steps }) =>
        steps.map(({ cycle, servedBy }) => ({ role: modelAt(log.session.header, cycle).id, servedBy })),
      ),
    ...verdicts.flatMap(({ evaluator, cycle, answers: own }) => {
      const id = evaluator.replace(/^frozen /, '');
      const model = modelAt(log.session.header, cycle).id;
      return own.map(({ servedBy }) => ({ role: `the evaluator ${id === SELF ? model : id}`, servedBy }));
    }),
  ]);
  const removeSuffix = (name: string): string => name.replace(/\.gguf$/i, '');
  return [...groupBy(answers, ({ role }) => role)].flatMap(([role, own]) => {
    const names = unique(own.flatMap(({ servedBy }) => servedBy ?? []));
    const hasChanged = names.some((a) => names.some((b) => isSubstituted(`any/${removeSuffix(a)}`, removeSuffix(b))));
    return hasChanged ? `the model that answered for ${role} changed during the study (${names.join(', ')})` : [];
  });
}

/** A change reaches each session at another point, and the arm that is slower, or that needed it, gets more of it. */
function hasUnevenChanges({ selection, cycles = Infinity }: Frozen): boolean {
  const histories = unique(selection.subjects.flatMap(({ members }) => members)).map(({ session }) =>
    JSON.stringify(session.settingsChanges.filter(({ cycle }) => cycle <= cycles)),
  );
  return unique(histories).length > 1;
}

export function listDepartures(study: Study, primary: FrozenPrimary, frozen: Frozen): string[] {
  const { selection, names, cycles, rating, rubric } = frozen;
  const { subjects } = selection;
  const { method = PRIMARY_METHOD, sessions = names.length } = primary;
  const score = findPrimaryScore(study.record) ?? '';
  const replaced = subjects.filter(({ scores }) => scores.get(score)?.isReplaced).length;
  const reasons = [
    isPrimaryEdited(study.record) && 'it was edited after it was frozen',
    method !== PRIMARY_METHOD && `it was frozen with a method that this version does not have (${method})`,
    sessions !== names.length && `it was frozen with ${sessions} sessions, and the study lists ${names.length}`,
    rubric &&
      subjects.some(({ discoveries }, at) => at === 0 && !isPlannedRubric(study.record, rubric, discoveries)) &&
      'its rubric is not the one that the study began with',
    replaced > 0 && `its score was replaced in ${plural(replaced, 'session')}`,
    primary.factor === MODEL &&
      rating?.evaluators.includes(SELF) &&
      !findPrimaryQuestion(study.record) &&
      'each model was rated by a different evaluator',
    cycles === undefined &&
      subjects.some(({ log }) => log.session.stopped) &&
      'the length of its sessions was not fixed beforehand',
    hasUnevenChanges(frozen) && 'settings were changed part-way, and not at the same point in every session',
    ...findChangedModels(frozen),
  ];
  return reasons.flatMap((reason) => reason || []);
}
