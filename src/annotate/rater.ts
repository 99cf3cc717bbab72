import { setMaxListeners } from 'node:events';
import { DEFAULT_RETRIES } from '../session/events.js';
import { groupsOf } from '../stats/collections.js';
import { Batches } from '../store/batches.js';
import type { Lock } from '../store/lock.js';
import type { Ratings } from '../store/ratings.js';
import type { Study } from '../store/study.js';
import { InputError, messageOf } from '../text/input-error.js';
import { Annotator, type AnnotatorOptions, checkTerms } from './annotator.js';
import { Batching } from './batching.js';
import type { Job, RatingOrder, Work } from './jobs.js';
import { ratingWork } from './rating.js';

/** Works on a whole study and its batches, while it holds the study's rating lock. */
export class Rater extends Annotator {
  readonly batches: Batches;
  private readonly batching: Batching;
  private readonly leaving = new AbortController();

  /** Checks the order and takes the lock, before anything is spent. `run` gives the lock back. */
  static async hold(
    study: Study,
    ratings: Ratings,
    wanted: RatingOrder | Work,
    options: AnnotatorOptions,
  ): Promise<Rater> {
    const work = 'plan' in wanted ? wanted : ratingWork(study, ratings, wanted);
    await checkTerms(work.order, options.env);
    const lock = await ratings.hold();
    if (!lock) throw new InputError(`Another process is rating "${study.name}".`);
    try {
      return new Rater(study, ratings, work, options, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  private constructor(
    study: Study,
    readonly ratings: Ratings,
    work: Work,
    options: AnnotatorOptions,
    private readonly lock: Lock,
  ) {
    super(work, {
      ...options,
      retries: study.record.setups[0]?.settings.retries ?? DEFAULT_RETRIES,
      concurrency: work.order.concurrency ?? study.record.concurrency,
    });
    setMaxListeners(0, this.leaving.signal);
    this.batches = new Batches(study);
    this.batching = new Batching({
      study,
      ratings,
      terms: work.order,
      batches: this.batches,
      gateway: this.gateway,
      retries: this.retries,
      halt: this.halting.signal,
      leave: this.leaving.signal,
      abort: this.aborting.signal,
      onSettled: (job) => this.noteSettled(job),
      onProgress: () => this.emit('progress'),
      onNotice: (text) => this.emit('notice', text),
    });
  }

  override get inBatches(): { done: number; total: number }[] {
    return [...this.batching.batcher.progress.values()];
  }

  override async run(): Promise<void> {
    try {
      await this.batching.tidy(this.plan.jobs);
      await super.run();
    } finally {
      this.lock.release();
    }
  }

  /** Batches go on at their services, and the next run collects them. */
  override interrupt(options: { now: boolean }): void {
    super.interrupt(options);
    this.leaving.abort(new Error('interrupted'));
  }

  protected override async runStage(jobs: readonly Job[]): Promise<void> {
    const batched = new Set(this.batching.takes(jobs));
    const runBatched = async (own: [Job, ...Job[]]): Promise<void> => {
      const left = await this.batching.run(own).catch((error: unknown) => {
        this.stoppedBecause ??= messageOf(error).replace(/\.$/, '');
        return [];
      });
      await super.runStage(left);
      this.emit('progress');
    };
    await Promise.all([
      super.runStage(jobs.filter((job) => !batched.has(job))),
      ...groupsOf(batched, ({ evaluator }) => evaluator.id).map(runBatched),
    ]);
  }
}
