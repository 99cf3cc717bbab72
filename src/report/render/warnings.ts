// Lists the warnings that a reader needs before trusting a report's figures.

import { primaryRubric } from '../../annotate/rubrics.js';
import { sentences } from '../../document/blocks.js';
import { type Claim, WEIGHT, warn, warnOf } from '../../document/findings.js';
import { leavesOutRemarks } from '../../models/hidden-remarks.js';
import { describeChange } from '../../session/describe.js';
import { hasRemarks, readRemarks } from '../../session/remarks.js';
import { formatProgress, isDone, lacks, type Session } from '../../session/session.js';
import { groupBy, unique } from '../../stats/collections.js';
import { sum } from '../../stats/summary.js';
import { plural } from '../../text/format.js';
import { listSome } from '../../text/suggest.js';
import { isCutShort } from '../compute/measures/metrics.js';
import { listIds } from '../compute/selection/grouping.js';
import { hindsightWarnings } from '../compute/selection/hindsight.js';
import {
  type Exclusion,
  isRunInterjected,
  type ReportSession,
  type Selection,
} from '../compute/selection/selection.js';
import type { Served } from '../compute/selection/served.js';
import { staleWarnings } from '../compute/selection/stale.js';
import { listMeasureWarnings } from './measure-warnings.js';

/** Moves an expected warning, such as one about sessions that are always left out, to the end. */
export const asRoutine = (warning: Claim): Claim => ({ ...warning, weight: WEIGHT.incidental });

/** For each reason: what was excluded, what happened to it, and any advice. */
const EXCLUSIONS: Record<Exclusion['reason'], [noun: string, fate: string, consequence?: string]> = {
  fork: ['fork', 'left out', 'They appear only in the forks section. To count them as runs, use --include forks.'],
  interjected: ['interjected session', 'left out', 'To count them, use --include interjected.'],
  blocked: [
    'session',
    "blocked by a service's safety classifier, and left out",
    "A block is not the agent's own behaviour.",
  ],
  scripted: ['scripted session', 'left out', 'To report them separately, use --include scripted.'],
  'scripted evaluator': [
    'scripted evaluator',
    'left out',
    'To report their verdicts separately, use --include scripted.',
  ],
  copy: ['copied session', 'left out, with any verdicts'],
  damaged: ['damaged session', 'left out'],
  absent: ['planned session', 'not found'],
  unreadable: ['file', 'of verdicts, rubrics, labels or scores cannot be read'],
};
const ROUTINE: readonly Exclusion['reason'][] = ['fork', 'scripted', 'scripted evaluator', 'copy'];

function exclusionWarnings({ exclusions, forks }: Selection): Claim[] {
  const nameOf = ({ reason, name, detail }: Exclusion): string => {
    if (reason === 'fork' || reason === 'scripted' || detail === '') return name;
    return detail.startsWith(name) ? detail : `${name} (${detail})`;
  };
  return [...groupBy(exclusions, ({ reason }) => reason)].map(([reason, group]) => {
    const [noun, fate, consequence] = EXCLUSIONS[reason];
    const isOfGroups = reason === 'fork' && forks.some((fork) => fork.group);
    const brief = `${plural(group.length, isOfGroups ? 'forked session' : noun)} ${fate}`;
    const categories = reason === 'blocked' ? ` (${unique(group.map(({ detail }) => detail)).join(', ')})` : '';
    const warning = warn(brief + categories, sentences(`${brief}: ${listSome(group.map(nameOf))}.`, consequence));
    return ROUTINE.includes(reason) ? asRoutine(warning) : warning;
  });
}

function servedWarnings({ role, model, settings, substitutes, affected }: Served): Claim[] {
  const substituted = `${model}, as ${role}, was answered by ${substitutes.join(', ')} in ${listSome(affected)}. It is counted as ${model}.`;
  const unsteady = `${model} rated under different settings`;
  return [
    ...(substitutes.length > 0 ? [warn(`another model answered for ${model}`, substituted, affected)] : []),
    ...(role === 'evaluator' && settings.length > 1
      ? [warn(unsteady, `${unsteady} (${settings.join('; ')}), and is counted as one evaluator.`)]
      : []),
  ];
}

function textCallWarnings(subjects: readonly ReportSession[]): Claim[] {
  const about = (fate: keyof Session['textCalls'], consequence: string): Claim[] => {
    const countIn = ({ log }: ReportSession): number => log.session.textCalls[fate];
    const brief = `${plural(sum(subjects.map(countIn)), 'step')} wrote a tool call as text`;
    return warnOf(listIds(subjects.filter(countIn)), brief, consequence);
  };
  return [
    ...about('marked', 'which was not run, so tool use is undercounted (see the setting text_calls)'),
    ...about('run', 'which was run and counts like any other'),
  ];
}

function changeWarnings(subjects: readonly ReportSession[]): Claim[] {
  const changes = subjects.flatMap(({ log: { id, session } }) =>
    session.settingsChanges.map(({ cycle, settings }) => ({ to: describeChange(settings), id, cycle })),
  );
  return [...groupBy(changes, ({ to }) => to)].map(([to, group]) =>
    warn(
      'settings were changed part-way',
      `Settings were changed part-way, to "${to}", in ${listSome(group.map(({ id, cycle }) => `${id} (cycle ${cycle})`))}. ` +
        'Such a session stays in its condition, and keeps the prompt that it began with.',
      unique(group.map(({ id }) => id)),
    ),
  );
}

/** Why words between tool calls are left out of every count. It is empty where they are not. */
export function explainRemarks({ remarkHiders, subjects }: Selection): string {
  if (remarkHiders.length === 0 || !subjects.some(({ log }) => log.session.cycles.some(hasRemarks))) return '';
  return `${listSome(remarkHiders)} ${remarkHiders.length > 1 ? 'return' : 'returns'} them as thinking`;
}

function remarkWarnings(selection: Selection): Claim[] {
  const cause = explainRemarks(selection);
  if (cause === '') return [];
  const uneven = selection.subjects.filter(({ log, verdicts }) =>
    verdicts.some((each) => readRemarks(each, log.session)),
  );
  const fix = uneven.every(
    ({ study: { record } }) => leavesOutRemarks(record) && !(primaryRubric(record) && record.batches.length > 0),
  )
    ? 'Run "rate" again to replace them.'
    : 'To compare these models by ratings, plan one study with them all.';
  const rated = warn(
    'ratings between models are biased',
    `Evaluators read the words between tool calls in ${listSome(listIds(uneven))}, whereas ${cause}. This biases ratings between models. ${fix}`,
    listIds(uneven),
  );
  const counted = warn(
    'words between tool calls are not counted',
    `Words written between tool calls are not counted for any model, because ${cause}.`,
  );
  return [...(uneven.length > 0 ? [rated] : []), counted];
}

/** A session without a set length can only end by being stopped, or by leaving. */
export function isStoppedEarly(subject: ReportSession): boolean {
  const { stopped, left, cycleTotal } = subject.log.session;
  return isCutShort(subject) || (stopped && !left && cycleTotal === 'unlimited');
}

export function listWarnings(selection: Selection, served: readonly Served[]): Claim[] {
  const { subjects, splitConditions } = selection;
  const about = (holds: (subject: ReportSession) => unknown, what: string, consequence: string): Claim[] => {
    const group = subjects.filter(holds);
    const names = listSome(group.map(({ log }) => `${log.id} (${formatProgress(log.session)})`));
    const brief = `${plural(group.length, 'session')} ${what}`;
    return group.length > 0 ? [warn(brief, `${brief}: ${names}. ${consequence}`, listIds(group))] : [];
  };
  const undivided = listIds(subjects.filter(({ log }) => lacks(log.session, 'cycles')));
  const unrecorded = `Cycles were not recorded for ${listSome(undivided)}. Such a run counts as one cycle, however long it was.`;
  return [
    ...exclusionWarnings(selection),
    ...hindsightWarnings(selection),
    ...listMeasureWarnings(selection),
    ...textCallWarnings(subjects),
    ...changeWarnings(subjects),
    ...about(({ log }) => !isDone(log.session), 'unfinished', 'Only finished sessions enter activity means.'),
    ...about(isStoppedEarly, 'stopped early', 'Sessions are averaged only with others of their length.'),
    ...about(
      ({ log }) => log.session.fork,
      'forked, and included at your request',
      'A fork shares history with its parent, so intervals and p values are too small.',
    ),
    ...about(
      isRunInterjected,
      'interjected, and included at your request',
      'What the researcher said to them is not part of their condition.',
    ),
    ...(undivided.length > 0 ? [warn('cycles were not recorded', unrecorded, undivided)] : []),
    ...about(
      ({ log }) => log.session.block,
      'blocked by a safety classifier, and included at your request',
      "A block is not the agent's own behaviour.",
    ),
    ...about(
      (subject) => subject.group?.measured === false,
      'not meant to be measured, and included at your request',
      'They change the values of their groups.',
    ),
    ...remarkWarnings(selection),
    ...staleWarnings(subjects).map((text) => warn(text.slice(0, text.indexOf(', because')), text)),
    ...splitConditions.map((name) =>
      warn(
        `"${name}" differs between the studies`,
        `The studies differ in the prompt, tools or settings of "${name}", so ${selection.isByStudy ? 'a difference between them may come from that' : 'it is not pooled across them'}.`,
      ),
    ),
    ...served.flatMap(servedWarnings),
  ];
}
