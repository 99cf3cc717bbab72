// Runs a rating order while it holds the study's rating lock. It never writes to a session's log.
import { EventEmitter, setMaxListeners } from 'node:events';
import { type Environment, type Model, ModelError, type ModelRequest, needsResearcher } from '../models/model.js';
import { openModel } from '../models/open-model.js';
import { checkModel, findProvider } from '../models/providers.js';
import { checkPriced, isFree } from '../requests/budget.js';
import { Progress } from '../requests/progress.js';
import { DEFAULT_RETRIES, sendRequest } from '../requests/request.js';
import { Scheduler } from '../requests/scheduler.js';
import { FORMAT } from '../session/events.js';
import { addSpend, droppedSpend, NO_SPEND, type Spend, spendOf } from '../session/spend.js';
import type { Answer, RatingRecord } from '../session/verdicts.js';
import type { Lock } from '../store/lock.js';
import type { Ratings } from '../store/ratings.js';
import type { Study } from '../store/study.js';
import { InputError, messageOf } from '../text/input-error.js';
import { byPrefix, type Job, planRating, type RatingOrder, type RatingPlan, type SharingPrefix } from './jobs.js';
import { judge } from './judge.js';
import { type Mask, studyMask } from './mask.js';
import { keepRubric } from './rubrics.js';
import { showingOf } from './showing.js';

interface RaterOptions {
  env: Environment;
  watched: boolean;
}

type Stamp = Pick<RatingRecord, 'format' | 'at'> & Job['asking'];

export class Rater extends EventEmitter<{ verdict: [job: Job]; progress: [] }> {
  readonly plan: RatingPlan;
  spend: Spend = NO_SPEND;
  settled = 0;
  /** Why it stopped before the last job, if it did. */
  stoppedBecause: string | undefined;
  private readonly startedAt = Date.now();
  private readonly scheduler: Scheduler;
  private readonly mask: Mask;
  private readonly retries: number;
  private readonly models = new Map<string, Promise<Model>>();
  /** By evaluator: a fault that every further request would meet too. */
  private readonly deadEnds = new Map<string, ModelError>();
  private readonly halting = new AbortController();
  private readonly aborting = new AbortController();

  /** Checks the order and takes the lock, before anything is spent. `run` gives the lock back. */
  static async hold(study: Study, ratings: Ratings, order: RatingOrder, options: RaterOptions): Promise<Rater> {
    for (const evaluator of order.evaluators) checkModel(evaluator, options.env);
    if (order.budget !== null) await checkPriced(order.evaluators, options.env);
    const lock = await ratings.hold();
    if (!lock) throw new InputError(`Another process is rating "${study.name}".`);
    return new Rater(study, ratings, order, options, lock);
  }

  private constructor(
    study: Study,
    readonly ratings: Ratings,
    readonly order: RatingOrder,
    private readonly options: RaterOptions,
    private readonly lock: Lock,
  ) {
    super();
    setMaxListeners(0, this.halting.signal, this.aborting.signal);
    this.plan = planRating(study, ratings, order);
    this.mask = studyMask(study);
    this.retries = study.record.setups[0]?.settings.retries ?? DEFAULT_RETRIES;
    const concurrency = order.concurrency ?? study.record.concurrency;
    this.scheduler = new Scheduler({ concurrency, budget: () => order.budget, spend: () => this.spend });
  }

  /** At the pace so far; undefined until there is one. */
  get msLeft(): number | undefined {
    const left = this.plan.jobs.length - this.settled;
    return this.settled === 0 ? undefined : ((Date.now() - this.startedAt) / this.settled) * left;
  }

  get requestsInFlight(): number {
    return this.plan.jobs.filter(({ progress }) => progress && !progress.retry).length;
  }

  async run(): Promise<void> {
    try {
      for (const rubric of new Set(this.plan.jobs.map((job) => job.rubric))) await keepRubric(this.ratings, rubric);
      await Promise.all(byPrefix(this.plan.jobs).map((jobs) => this.runSharingPrefix(jobs)));
    } finally {
      this.lock.release();
    }
  }

  /** Starts nothing more. Requests in flight are finished and kept, unless `now`. */
  interrupt({ now }: { now: boolean }): void {
    const reason = new Error('interrupted');
    this.halting.abort(reason);
    if (now) this.aborting.abort(reason);
  }

  /** A service caches a prefix only once it has read it, and not for long. So one goes ahead, and the rest follow at once. */
  private async runSharingPrefix([first, ...rest]: SharingPrefix): Promise<void> {
    const reused = rest.length > 0 ? 'all-but-last-message' : 'nothing';
    await this.runJob(first, reused, 0);
    await Promise.all(rest.map((job) => this.runJob(job, reused, 1)));
  }

  private async runJob(job: Job, reused: ModelRequest['reused'], priority: number): Promise<void> {
    try {
      const provider = findProvider(job.evaluator.id, this.options.env);
      await this.scheduler.turn(provider, this.halting.signal, () => this.settle(job, reused), priority);
      this.settled++;
      this.emit('verdict', job);
    } catch (error) {
      this.stoppedBecause ??= messageOf(error);
      this.halting.abort(error);
    } finally {
      job.progress = undefined;
      this.emit('progress');
    }
  }

  private async settle(job: Job, reused: ModelRequest['reused']): Promise<void> {
    const showing = showingOf(job.log.session, job.rubric, job.asking, this.mask);
    const evaluator = {
      ask: (request: ModelRequest) => this.ask(job, { ...request, reused }),
      firstAnswer: this.ratings.of(job.log).firstAnswerTo(job.asking),
      keepFirstAnswer: (answer: Answer) => this.ratings.add(job.log, { type: 'answer', ...stampOf(job), answer }),
    };
    const judgement = await judge(evaluator, job.rubric, showing);
    const verdict = {
      type: 'verdict',
      ...stampOf(job),
      settings: job.evaluator,
      seed: showing.seed,
      ...judgement,
    } as const;
    await this.ratings.add(job.log, verdict);
    job.verdict = verdict;
  }

  private charge(job: Job, record: RatingRecord, spend: Spend): Promise<void> {
    this.spend = addSpend(this.spend, spend);
    return this.ratings.add(job.log, record);
  }

  private async ask(job: Job, request: ModelRequest): Promise<Answer> {
    const { id } = job.evaluator;
    const deadEnd = this.deadEnds.get(id);
    if (deadEnd) throw deadEnd;
    const model = this.models.get(id) ?? openModel(job.evaluator, this.options);
    this.models.set(id, model);
    job.progress = new Progress();
    try {
      const { text, reasoning, stop, servedBy, usage, cost } = await sendRequest(await model, request, {
        retries: this.retries,
        halt: this.halting.signal,
        abort: this.aborting.signal,
        progress: job.progress,
        onProgress: () => this.emit('progress'),
        beforeAttempt: () => this.scheduler.checkBudget(findProvider(id, this.options.env)),
        onFault: async ({ billed, reserve }) => {
          if (billed) await this.charge(job, { type: 'charge', ...stampOf(job), ...billed }, spendOf(billed));
          if (reserve !== undefined && !isFree(job.evaluator, this.options.env)) {
            const usualCost = this.spend.knownCost / Math.max(1, this.settled);
            await this.charge(job, { type: 'dropped', ...stampOf(job) }, droppedSpend(Math.max(reserve, usualCost)));
          }
        },
      });
      this.spend = addSpend(this.spend, spendOf({ usage, cost }));
      return { text, reasoning, stop, servedBy, usage, cost };
    } catch (error) {
      if (error instanceof ModelError && (needsResearcher(error) || error.kind === 'unreachable')) {
        this.deadEnds.set(id, error);
      }
      throw error;
    }
  }
}

function stampOf({ asking }: Job): Stamp {
  return { format: FORMAT, at: new Date().toISOString(), ...asking };
}
