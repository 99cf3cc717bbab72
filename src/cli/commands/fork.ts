// `untasked fork` queues copies of a session that continue from one of its cycles.
import { modelAt } from '../../session/script.js';
import type { SessionLog } from '../../store/session-log.js';
import { findGroupMember, openSession } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { type ForkRequest, forkNotice, forkSession, forkWork, MOST_AT_ONCE } from '../../study/running/fork.js';
import { InputError } from '../../text/input-error.js';
import { readWholeNumber } from '../../text/whole-number.js';
import { agreeToMore, type ConsentOptions } from '../consent.js';
import { loadEnvironment } from '../environment.js';
import { readOnlyPrice, studyFlags } from '../flags.js';
import { type CommonOptions, EXIT, type ExitCode, tell } from '../output.js';
import { tellQueued } from '../session-row.js';

interface ForkOptions extends CommonOptions {
  cycle: string;
  model?: string;
  reply?: string;
  times?: string;
  cycles?: string;
  price?: string[];
  yes?: boolean;
}

export async function fork(query: string, options: ForkOptions): Promise<ExitCode> {
  const { dir, model, reply } = options;
  const member = findGroupMember(dir, query);
  if (member && (model ?? reply ?? options.price) !== undefined)
    throw new InputError(`${query} is a group. Name the member that should change, such as ${member}.`);
  const { study, log } = openSession(dir, member ?? query);
  const cycle = readWholeNumber('--cycle', options.cycle);
  const id = model ?? modelAt(log.session.header, cycle + Number(reply === undefined)).id;
  const price = readOnlyPrice(options.price, id, "the fork's model");
  const order = {
    cycle,
    times: readWholeNumber('--times', options.times ?? '1', [1, MOST_AT_ONCE]),
    cycles: studyFlags({ cycles: options.cycles }).cycles,
    price,
    model,
    reply,
  };
  return queueForks(study, log, order, options);
}

export async function queueForks(
  study: Study,
  log: SessionLog,
  order: ForkRequest,
  options: CommonOptions & ConsentOptions,
): Promise<ExitCode> {
  const env = loadEnvironment();
  const work = forkWork(study, log, order);
  const notice = forkNotice(study, log);
  if (notice) tell(notice);
  if (!(await agreeToMore(study, { work }, env, options))) return EXIT.stoppedShort;
  return tellQueued(study, await forkSession(study, log, order, env), options);
}
