// Short phrases about jobs that the screens and the commands share.
import { formatValue } from '../session/rubric.js';
import { finishedCycles } from '../session/session.js';
import type { Verdict } from '../session/verdicts.js';
import { sum } from '../stats/summary.js';
import { formatDuration, plural } from '../text/format.js';
import { listSome } from '../text/suggest.js';
import type { Annotator } from './annotator.js';
import type { JobPlan, Work } from './jobs.js';
import { UNFINISHED } from './rating.js';

export function describeVerdict({ value, missing }: Verdict): string {
  return value === null ? `missing, ${missing?.cause} (${missing?.detail})` : formatValue(value);
}

export function describeWaiting({ inBatches }: Annotator): string | undefined {
  const [done, total] = [sum(inBatches.map((each) => each.done)), sum(inBatches.map((each) => each.total))];
  return total > 0 ? `waiting for ${plural(inBatches.length, 'batch', 'batches')}: ${done} of ${total} run` : undefined;
}

export function describeProgress({ settled, plan, msLeft }: Annotator): string {
  const left = msLeft !== undefined && settled < plan.jobs.length ? `, about ${formatDuration(msLeft)} left` : '';
  return `${settled} of ${plan.jobs.length}${left}`;
}

/** A sentence for each cause. */
export function describeLeftOut({ leftOut }: JobPlan): string[] {
  return [...new Set(leftOut.map(({ because }) => because))].map((because) => {
    const logs = leftOut.filter((each) => each.because === because).map(({ log }) => log);
    const names = listSome(logs.map(({ name }) => name));
    if (because !== UNFINISHED) return `Left out: ${plural(logs.length, 'session')} ${because}: ${names}.`;
    const hasCycles = logs.some(({ session }) => finishedCycles(session) > 0);
    return `Left out: ${plural(logs.length, 'unfinished session')}: ${names}.${hasCycles ? ' Finished cycles can be rated by giving a cycle.' : ''}`;
  });
}

export function describePlan({ jobs, alreadyThere }: JobPlan, { nouns }: Work): string {
  const onForks = jobs.filter(({ log }) => log?.session.fork).length;
  return `${plural(jobs.length, ...nouns)} to ask for${onForks > 0 ? `, ${onForks} of them on forks` : ''}; ${alreadyThere} already there`;
}

/** Of ratings that were too long, and could be asked for in shorter stretches. */
export function describeTooLong({ jobs }: JobPlan): string | undefined {
  const names = jobs.flatMap(({ log, rubric, verdictKey, verdict }) =>
    log && rubric && verdictKey.from < verdictKey.cycle && verdict?.missing?.cause === 'too long' ? log.name : [],
  );
  return names.length > 0
    ? `Too long for an evaluator, and not cut to fit: ${listSome([...new Set(names)])}.`
    : undefined;
}
