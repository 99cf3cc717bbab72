// The overview section: what a report covers, what it cost, and its warnings.

import { aside, type Block, paragraph, sentences } from '../../../document/blocks.js';
import { formatRange } from '../../../document/finding-text.js';
import { warn } from '../../../document/findings.js';
import { isScripted } from '../../../session/model-spec.js';
import { isDesignAssumed, isDone } from '../../../session/session.js';
import { addSpend, computeCost, NO_SPEND, type Spend } from '../../../session/spend.js';
import { listGroups, unique } from '../../../stats/collections.js';
import { sum } from '../../../stats/summary.js';
import { Asks } from '../../../store/asks.js';
import type { SessionLog } from '../../../store/session-log.js';
import { formatCost, plural, shellWord } from '../../../text/format.js';
import { getErrorMessage } from '../../../text/input-error.js';
import { findUnitNoun, nameCondition, splitByUnit, writeUnits } from '../../compute/observations/units.js';
import type { Exclusion, ReportSession, Selection } from '../../compute/selection/selection.js';
import { countRuns } from '../sampling-text.js';
import { type Contribution, type Evidence, section } from '../section.js';
import { isStoppedEarly, listWarnings } from '../warnings.js';
import { warnOfBrokenCycles } from './endings.js';

export interface OverviewJson {
  scripted: boolean;
  notice: string | null;
  studies: string[];
  sessions: { included: number; unfinished: string[]; stoppedEarly: string[]; forks: string[] };
  excluded: Exclusion[];
  /** The design, its size and its cost, in one line. */
  headline: string;
  /** USD; null when any part is unknown. */
  cost: { agents: number | null; ratings: number | null; questions: number | null };
  /** Requests that may have been billed, and are in none of those costs. */
  droppedRequests: number;
}

function writeNotice({ scripted, subjects }: Selection): string | null {
  if (scripted) return 'Scripted study: these sessions come from demo scripts, and say nothing about any real model.';
  const hasScripted = subjects.some(
    (each) => each.scripted || each.verdicts.some(({ evaluator }) => isScripted(evaluator)),
  );
  return hasScripted
    ? 'Includes scripted sessions or verdicts. They are marked, and never pooled with real ones.'
    : null;
}

/** What a damaged file's questions cost is unknown. */
function sumQuestionCosts(logs: readonly SessionLog[]): { spend: Spend; problems: string[] } {
  const problems: string[] = [];
  const spendOn = (log: SessionLog): Spend => {
    try {
      return new Asks(log).spend;
    } catch (error) {
      problems.push(`Questions cannot be read, so their cost is unknown: ${getErrorMessage(error)}.`);
      return { ...NO_SPEND, unpriced: 1 };
    }
  };
  return { spend: logs.map(spendOn).reduce(addSpend, NO_SPEND), problems };
}

const isAnything = (spend: Spend): boolean => computeCost(spend) !== 0 || spend.dropped > 0;

function costText(spend: Spend): string {
  const known = computeCost(spend) === null && spend.knownCost > 0 ? ` (at least ${formatCost(spend.knownCost)})` : '';
  const dropped = spend.dropped > 0 ? `, and whatever was billed for ${plural(spend.dropped, 'dropped request')}` : '';
  return formatCost(computeCost(spend)) + known + dropped;
}

/** Such as "3 models × 2 conditions × 6 runs". A lone model is named. */
function describeDesign({ subjects, studies, isByStudy }: Selection): string {
  const findCondition = (subject: ReportSession): string =>
    isByStudy ? subject.log.session.header.condition : nameCondition(subject);
  const [models, conditions] = [unique(subjects.map(({ model }) => model)), unique(subjects.map(findCondition))];
  const sizes = countRuns(subjects, ({ condition }) => condition);
  const isBank = findUnitNoun(subjects) === 'stimulus';
  // The models within a group are not crossed with anything.
  const crossed = unique(subjects.map(({ run, model, runModel }) => (run.noun === 'group' ? runModel : model))).length;
  const parts = [
    isByStudy && plural(studies.length, 'study', 'studies'),
    crossed < models.length
      ? `${plural(models.length, 'model')} in mixed groups`
      : models.length > 1
        ? plural(models.length, 'model')
        : models[0],
    conditions.length > 1 && plural(conditions.length, 'condition'),
    isBank && writeUnits(splitByUnit(subjects).length, 'stimulus'),
    (isBank ? sizes.some((size) => size > 1) : sizes.length > 1) &&
      !subjects.some(({ log }) => isDesignAssumed(log.session.header)) &&
      formatRange(sizes, 'run'),
  ];
  return parts.filter(Boolean).join(' × ');
}

export function overviewSection({ selection, served }: Evidence): Contribution<OverviewJson> {
  const { studies, subjects, ratingSpend } = selection;
  const logs = subjects.map(({ log }) => log);
  const unfinished = logs.filter(({ session }) => !isDone(session));
  const stopped = subjects.filter(isStoppedEarly).map(({ log }) => log);
  const forks = logs.filter(({ session }) => session.fork);
  const { spend: questionSpend, problems } = sumQuestionCosts(studies.flatMap(({ sessions }) => sessions));

  // A damaged log's cost is known only as far as it can be read.
  const agentSpend = studies
    .map(({ spend, damaged }) => addSpend(spend, { ...NO_SPEND, unpriced: damaged.length }))
    .reduce(addSpend, NO_SPEND);
  const verdicts = sum(subjects.map((subject) => subject.verdicts.length));
  const countOf = (field: 'model' | 'condition'): string =>
    plural(unique(subjects.map((each) => each[field])).length, field);
  const blocks: Block[] = [
    paragraph(
      sentences(
        `${studies.map(({ name, record }) => `${name} (${record.protocol})`).join(', ')}:`,
        `${plural(subjects.length, 'session')}, ${countOf('model')}, ${countOf('condition')}, ${plural(verdicts, 'verdict')}.`,
        `Cost of agents: ${costText(agentSpend)}.`,
        (verdicts > 0 || isAnything(ratingSpend)) && `Cost of ratings: ${costText(ratingSpend)}.`,
        isAnything(questionSpend) && `Cost of questions: ${costText(questionSpend)}.`,
      ),
    ),
  ];
  if (verdicts === 0 && subjects.length > unfinished.length) {
    blocks.push(
      aside(`Nothing is rated yet. Use the lab's Rate mode, or: untasked rate ${shellWord(studies[0]?.name ?? '')}`),
    );
  }
  const cost = computeCost([agentSpend, ratingSpend, questionSpend].reduce(addSpend));
  const hasGroups = subjects.some(({ run }) => run.noun === 'group');
  // The cost is that of whole studies, so it would mislead beside a part of them.
  const headline = [
    selection.where.length > 0 && `where ${selection.where.join(', ')}`,
    describeDesign(selection),
    ...listGroups(unique(subjects.map(({ run }) => run)), ({ noun }) => noun).map((runs) =>
      runs[0].noun === 'session' && hasGroups ? `${runs.length} alone` : plural(runs.length, runs[0].noun),
    ),
    hasGroups && plural(subjects.length, 'session'),
    subjects.length === 0 && 'no sessions',
    selection.where.length === 0 && cost !== null && cost > 0 && formatCost(cost),
  ];
  const idsIn = (group: typeof logs): string[] => group.map(({ id }) => id);
  return section('overview', 'Overview', {
    blocks,
    claims: [
      ...listWarnings(selection, served),
      ...warnOfBrokenCycles(selection),
      ...problems.map((text) => warn('questions cannot be read', text)),
    ],
    json: {
      scripted: selection.scripted,
      notice: writeNotice(selection),
      studies: studies.map(({ name }) => name),
      sessions: {
        included: logs.length,
        unfinished: idsIn(unfinished),
        stoppedEarly: idsIn(stopped),
        forks: idsIn(forks),
      },
      excluded: selection.exclusions,
      headline: headline.filter(Boolean).join(' · '),
      cost: {
        agents: computeCost(agentSpend),
        ratings: computeCost(ratingSpend),
        questions: computeCost(questionSpend),
      },
      droppedRequests: agentSpend.dropped + ratingSpend.dropped + questionSpend.dropped,
    },
  });
}
