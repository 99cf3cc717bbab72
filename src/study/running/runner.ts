// Runs a study's agents while it holds the study's lock.
import { EventEmitter } from 'node:events';
import type { Tool } from '../../agent/tool.js';
import type { Environment } from '../../models/model.js';
import { Gateway } from '../../requests/gateway.js';
import type { NewEvent } from '../../session/events.js';
import { isDone, type Session } from '../../session/session.js';
import { computeStatus, INTERRUPTED, type SessionStatus } from '../../session/status.js';
import { findMembers, findWaitingStatus } from '../../store/groups.js';
import { writeEach } from '../../store/open-files.js';
import { MANY_SESSIONS } from '../../store/planned-sessions.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';
import { getErrorMessage } from '../../text/input-error.js';
import { checkCanRun, checkSpendingEnds } from '../planning/can-run.js';
import { Arrivals, sortAsPlanned } from './arrivals.js';
import { Backlog } from './backlog.js';
import { alignGroupTotal, buildEvents, type Changes, checkChanges, workLeft } from './changes.js';
import { FailureStreaks, MOST_FAILURES } from './failure-streaks.js';
import { Groups } from './groups.js';
import { buildHaltEvent, type HaltEvent, haltsWholeStudy, Interruption, OUT_OF_MONEY, WriteFailure } from './halts.js';
import { type Holding, holdStudy } from './holding.js';
import { Rounds } from './rounds.js';
import { StudyServers } from './servers.js';
import { assembleProcedure, SessionRun } from './session-run.js';
import { agreeToBudget, Spending } from './spending.js';

const PICK_UP_MS = 500;
const NOTE_SPEND_MS = 5000;
const WAITS_FOR_ROUND = 'waiting until the budget is known to cover its round';

export interface RunnerOptions {
  env: Environment;
  watched: boolean;
  /** A script's own tools, as they were given to `planStudy`. */
  tools?: readonly Tool[];
}

interface RunnerEvents {
  /** An event is on disk. */
  event: [log: SessionLog, event: NewEvent];
  /** A token has arrived, or a request is being tried again. */
  progress: [];
  /** A session has paused or failed. This is told even when its log has no room to say so. */
  halt: [log: SessionLog, halt: HaltEvent];
  /** A run has begun, ended or been asked to end. */
  run: [];
}

/** A request that a safety classifier has blocked is never sent again, so its session cannot go on. */
const canGoOn = (session: Session): boolean => !isDone(session) && !session.block;

export class Runner extends EventEmitter<RunnerEvents> {
  private readonly gateway: Gateway;
  private readonly servers: StudyServers;
  private readonly spending: Spending;
  private readonly rounds: Rounds;
  private readonly backlog: Backlog;
  private readonly groups: Groups;
  /** Sessions that are being stopped. Their groups wait for that to finish, and are not paused meanwhile. */
  private readonly stopping = new Set<SessionLog>();
  private readonly runs = new Map<SessionLog, { run: SessionRun; ended: Promise<void> }>();
  /** What could not be written, and why each such session is paused. */
  private readonly unwritten = new Map<SessionLog, { event?: NewEvent; reason: string }>();
  /** Why each was taken from the backlog. No folder is made just to say so. */
  private readonly withdrawn = new Map<SessionLog, string>();
  private readonly failures = new FailureStreaks();
  private readonly arrivals: Arrivals;
  private readonly timers: NodeJS.Timeout[];
  private closing = false;

  /** Takes the study's lock. No agent runs until it is started. */
  static async hold(study: Study, options: RunnerOptions): Promise<Runner> {
    return new Runner(study, await holdStudy(study), options);
  }

  private constructor(
    readonly study: Study,
    private readonly holding: Holding,
    private readonly options: RunnerOptions,
  ) {
    super();
    const { concurrency } = study.record;
    this.spending = new Spending(study, options.env);
    this.gateway = new Gateway({
      ...options,
      concurrency,
      findLimit: () => this.spending.limit,
      spentBefore: study.spend,
    });
    this.rounds = new Rounds(study, this.spending, this.gateway.ledger);
    this.backlog = new Backlog({
      providerOf: ({ session }) => this.gateway.findCapacity(session.header.model),
      launch: (log, oneCycle) => this.launch(log, oneCycle),
    });
    this.groups = new Groups(study, {
      isRunning: (log) => this.runs.has(log) || this.backlog.has(log) || this.stopping.has(log),
      launch: (log) => this.launch(log, false),
    });
    this.servers = new StudyServers(study, options.env);
    this.arrivals = new Arrivals(study);
    this.timers = [
      setInterval(() => void this.pickUpQueued({ isPoll: true }), PICK_UP_MS).unref(),
      setInterval(() => void this.noteSpend(), NOTE_SPEND_MS).unref(),
    ];
  }

  /** Sessions that can go on, in the planned order. */
  get unfinished(): SessionLog[] {
    return sortAsPlanned(
      this.study,
      this.study.sessions.filter((log) => canGoOn(log.session)),
    );
  }

  /** Those that have been launched, and have not ended. */
  get running(): SessionLog[] {
    return [...this.runs.keys()];
  }

  get requestsInFlight(): number {
    return [...this.runs.values()].filter(({ run }) => run.progress?.isInFlight).length;
  }

  /** Whether nothing runs, and nothing is held that could not be written. */
  get isAtRest(): boolean {
    return this.runs.size === 0 && this.unwritten.size === 0;
  }

  getRun(log: SessionLog): SessionRun | undefined {
    return this.runs.get(log)?.run;
  }

  /** Whether it runs or waits for its turn to, and has not been asked to pause. */
  isGoing(log: SessionLog): boolean {
    return this.backlog.has(log) || this.getRun(log)?.halted === false;
  }

  /** As `Study.standingOf`, with what only this process knows. */
  standingOf(log: SessionLog): SessionStatus {
    const standing = computeStatus(log.session, { held: false, inInbox: log.unanswered !== undefined });
    const run = this.getRun(log);
    if (standing.status === 'done' || standing.status === 'waiting') return standing;
    if (run?.waitsForRound) return { status: 'queued', reason: WAITS_FOR_ROUND };
    if (run) return findWaitingStatus(this.study, log) ?? { status: run.queued ? 'queued' : 'running' };
    if (this.backlog.has(log)) return { status: 'queued' };
    const reason = this.unwritten.get(log)?.reason ?? this.withdrawn.get(log);
    return reason ? { status: 'paused', reason } : standing;
  }

  /** Sets new totals, and changes settings from here on. */
  async setTotals(changes: Changes): Promise<void> {
    checkChanges(this.study, changes);
    const { budget } = changes;
    if (budget !== undefined) {
      await agreeToBudget(this.study, budget, this.options.env);
      await this.study.amend((record) => ({ ...record, budget }));
    }
    await writeEach(this.study.sessions, async (log) => {
      const leveled = alignGroupTotal(changes, findMembers(this.study, log));
      for (const event of buildEvents(log.session, leveled)) await this.note(log, event);
    });
    await this.updateLimit();
  }

  /** Starts those of `logs` that are unfinished and idle, or throws before starting any. */
  async start(logs: readonly SessionLog[], { oneCycle = false } = {}): Promise<void> {
    await this.checkCanRun(logs.filter((log) => canGoOn(log.session)));
    await this.updateLimit();
    for (const log of logs) {
      const running = this.runs.get(log);
      if (running?.run.halted) void running.ended.then(() => this.launch(log, oneCycle));
      else if (running) running.run.lastCycle = oneCycle;
    }
    this.enqueue(logs, oneCycle);
    // Other processes take a session of a held study to be running unless its log says otherwise.
    const isUnmarked = (log: SessionLog): boolean =>
      this.arrivals.isKnown(log) && log.isStored && !this.runs.has(log) && !this.backlog.has(log) && !log.session.halt;
    await writeEach(this.unfinished, async (log) => {
      if (isUnmarked(log) && canGoOn(log.session)) await this.noteHalt(log, new Interruption(INTERRUPTED));
    });
  }

  pause(log: SessionLog): void {
    this.withdraw([log], 'by the operator');
    this.getRun(log)?.halt(new Interruption('by the operator'));
    this.emit('run');
  }

  /** Ends a session for good, dropping any request in flight. */
  stop(log: SessionLog): Promise<void> {
    this.stopping.add(log);
    return this.endForGood(log).finally(() => {
      this.stopping.delete(log);
      this.groups.review(log);
    });
  }

  private async endForGood(log: SessionLog): Promise<void> {
    this.withdraw([log], 'by the operator');
    this.getRun(log)?.abort(new Interruption('by the operator'));
    await this.runs.get(log)?.ended;
    const paidFor = this.unwritten.get(log)?.event;
    if (paidFor) await this.note(log, paidFor);
    this.unwritten.delete(log);
    if (!isDone(log.session)) await this.note(log, { type: 'stopped' });
  }

  /** Resolves when no agent is running or waiting. */
  async idle(): Promise<void> {
    do {
      while (this.runs.size > 0) await Promise.all([...this.runs.values()].map(({ ended }) => ended));
      await this.pickUpQueued();
    } while (this.runs.size > 0);
  }

  /** Starts nothing more. Requests in flight are finished and logged, unless `now`. */
  interrupt({ now }: { now: boolean }): void {
    this.closing = true;
    this.withdraw(this.backlog.sessions, INTERRUPTED);
    const reason = new Interruption(INTERRUPTED);
    for (const { run } of this.runs.values()) now ? run.abort(reason) : run.halt(reason);
    this.emit('run');
  }

  async close(): Promise<void> {
    this.interrupt({ now: false });
    for (const timer of this.timers) clearInterval(timer);
    await this.idle();
    await this.noteSpend();
    // An event that could not be written was still paid for, so its record of a request in flight is kept.
    if (this.unwritten.size === 0) this.holding.inFlight.clear();
    this.holding.lock.release();
  }

  async pickUpQueued({ isPoll = false } = {}): Promise<void> {
    const queued = this.closing ? [] : this.arrivals.take({ isPoll });
    if (queued.length === 0) return;
    await this.updateLimit();
    const ready: SessionLog[] = [];
    for (const log of queued) {
      await this.checkCanRun([log]).then(
        () => ready.push(log),
        (error: unknown) => this.noteHalt(log, new Interruption(getErrorMessage(error))),
      );
    }
    this.enqueue(ready, false);
  }

  /** A few are launched at once, and so are those without an end, which would never make room for the next. */
  private enqueue(logs: readonly SessionLog[], oneCycle: boolean): void {
    const idle = this.closing ? [] : logs.filter((log) => !this.runs.has(log) && canGoOn(log.session));
    const waits = ({ session }: SessionLog): boolean =>
      idle.length > MANY_SESSIONS && session.cycleTotal !== 'unlimited';
    if (idle.length > 0) this.failures.clear();
    for (const log of idle) {
      this.withdrawn.delete(log);
      this.backlog.withdraw(log);
      if (oneCycle) this.rounds.leave(log);
      else this.rounds.join(log);
      if (!waits(log)) this.launch(log, oneCycle);
    }
    const byRound = idle.filter(waits).sort((a, b) => this.rounds.computePriority(b) - this.rounds.computePriority(a));
    this.backlog.add(byRound, oneCycle);
  }

  private withdraw(logs: readonly SessionLog[], reason: string): void {
    for (const log of logs.filter((each) => this.backlog.withdraw(each))) {
      this.withdrawn.set(log, reason);
      this.rounds.leave(log);
      this.groups.review(log);
    }
  }

  private async updateLimit(): Promise<void> {
    await this.spending.update();
    this.gateway.ledger.reconsider();
    this.rounds.reconsider(this.runs.keys());
  }

  /** A full disk is reported by the logs, and must not keep the lock. */
  private noteSpend(): Promise<void> {
    return this.study.noteSpend().catch(() => undefined);
  }

  private async checkCanRun(logs: readonly SessionLog[]): Promise<void> {
    for (const log of logs) assembleProcedure(log, this.options.tools);
    const { env, watched } = this.options;
    const setups = logs.flatMap(({ session }) => workLeft(session));
    this.servers.check(setups);
    await checkCanRun(setups, this.study.record.budget, env);
    if (!watched) checkSpendingEnds(setups, this.study.record.budget, env);
  }

  private launch(log: SessionLog, oneCycle: boolean): boolean {
    if (this.runs.has(log)) return false;
    if (this.closing || !canGoOn(log.session)) {
      this.rounds.leave(log);
      return false;
    }
    const run = new SessionRun(log, {
      tools: this.options.tools,
      study: this.study,
      gateway: this.gateway,
      rounds: this.rounds,
      groups: this.groups,
      inFlight: this.holding.inFlight,
      withServers: (...session) => this.servers.with(...session, this.rounds.computePriority(log)),
      onEvent: (...event) => {
        if (event[1].type === 'step') this.failures.noteAnswer(log.session);
        if (event[1].type === 'message' && log.unanswered) this.backlog.noteMessage(findMembers(this.study, log));
        if (event[1].type === 'cycle_ended') this.groups.review(log);
        this.emit('event', ...event);
      },
      onProgress: () => this.emit('progress'),
    });
    run.lastCycle = oneCycle;
    if (!oneCycle) this.rounds.join(log);
    const unwritten = this.unwritten.get(log)?.event;
    this.unwritten.delete(log);
    const ended = run
      .run(unwritten)
      .catch((error: unknown) => this.endEarly(log, run, error))
      .finally(() => {
        this.runs.delete(log);
        this.rounds.leave(log);
        this.backlog.noteEnd(log);
        this.groups.review(log);
        this.emit('run');
      });
    this.runs.set(log, { run, ended });
    this.groups.review(log);
    this.emit('run');
    return true;
  }

  private async endEarly(log: SessionLog, run: SessionRun, error: unknown): Promise<void> {
    run.halt(new Interruption(INTERRUPTED));
    const isForAll = haltsWholeStudy(error) || OUT_OF_MONEY.test(getErrorMessage(error));
    if (isForAll) this.withdraw(this.backlog.sessions, getErrorMessage(error));
    else if (!(error instanceof Interruption) && this.failures.noteFailure(log.session))
      this.giveUpModel(log.session.header.model.id, error);
    if (haltsWholeStudy(error)) {
      for (const other of this.runs.values()) other.run.halt(new Interruption(error.message));
    }
    if (error instanceof WriteFailure) this.unwritten.set(log, { event: error.event, reason: error.message });
    await this.noteHalt(log, error);
  }

  /** Its sessions that wait in the backlog are not tried. */
  private giveUpModel(id: string, error: unknown): void {
    const isAlike = (log: SessionLog): boolean =>
      findMembers(this.study, log).some((member) => member.session.header.model.id === id);
    this.withdraw(
      this.backlog.sessions.filter(isAlike),
      `not tried, since ${MOST_FAILURES} sessions of ${id} failed in a row: ${getErrorMessage(error)}`,
    );
  }

  private async noteHalt(log: SessionLog, error: unknown): Promise<void> {
    const event = buildHaltEvent(error);
    this.emit('halt', log, event);
    await this.note(log, event).catch(() =>
      this.unwritten.set(log, { ...this.unwritten.get(log), reason: event.reason }),
    );
  }

  private async note(log: SessionLog, event: NewEvent): Promise<void> {
    await log.record(event);
    this.emit('event', log, event);
  }
}
