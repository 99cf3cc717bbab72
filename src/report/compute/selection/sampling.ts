// A unit is what was sampled independently, and so what `n` counts: a session, a group of them, or a stimulus.
import type { Group } from '../../../session/group.js';
import { findItem } from '../../../session/stimulus.js';
import { groupBy, sortedNames } from '../../../stats/collections.js';
import { findGroups, findSide } from '../../../store/conversations.js';
import type { SessionLog } from '../../../store/session-log.js';
import { remembered } from '../../../text/remembering.js';

export interface Unit {
  id: string;
  noun: 'session' | 'conversation' | 'group' | 'stimulus';
}

/** How a session was sampled. */
export interface Sampling {
  /** The session itself, or its group. Members share the object. */
  run: Unit;
  /** Its run, unless the report covers a bank of stimuli. */
  unit: Unit;
  group: Group | undefined;
  /** Every session of its run, measured or not. */
  members: readonly SessionLog[];
  /** The model that its run is compared under, which in a mixed group need not be its own. */
  runModel: string;
}

type Sampled = Sampling & { log: SessionLog; study: { name: string } };

/** For the sessions of one study. The function that is returned also takes the name of a session's model. */
export function findRuns(study: string, logs: readonly SessionLog[]): (log: SessionLog, model: string) => Sampling {
  const groups = findGroups(logs);
  const members = groupBy(groups.keys(), (log) => groups.get(log)?.id);
  const runs = new Map<string, Unit>();
  return (log, model) => {
    const group = groups.get(log);
    const isSide = findSide(log.session.header) !== undefined;
    if (!group) {
      const run: Unit = { id: log.id, noun: isSide ? 'conversation' : 'session' };
      return { run, unit: run, group, members: [log], runModel: model };
    }
    const noun = isSide ? 'conversation' : 'group';
    const run = remembered(runs, group.id, (): Unit => ({ id: `${study}/${group.id}`, noun }));
    const own = members.get(group.id) ?? [log];
    const models = sortedNames(own.map(({ session }) => session.header.model.id)).join(' + ');
    return { run, unit: run, group, members: own, runModel: (!log.session.fork && group.model) || models };
  };
}

/**
 * Makes stimuli the units of `everyone`, if `reported` has several. Studies share a stimulus where its id and columns are
 * the same.
 */
export function assignStimuli(everyone: readonly Sampled[], reported: readonly Sampled[]): void {
  const units = new Map<string, Unit>();
  const findUnit = ({ log, study }: Sampled): Unit | undefined => {
    const item = findItem(log.session.header);
    const create = (): Unit => ({ id: `${study.name}/${item?.id}`, noun: 'stimulus' });
    return item?.isUnit ? remembered(units, JSON.stringify(item), create) : undefined;
  };
  if (new Set(reported.flatMap((subject) => findUnit(subject) ?? [])).size < 2) return;
  for (const subject of everyone) subject.unit = findUnit(subject) ?? subject.run;
}
