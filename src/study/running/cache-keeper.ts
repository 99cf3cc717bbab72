// Keeps an agent's history in the provider's prompt cache while it waits for a person or for its group, for as long as
// that saves money.

import { setTimeout as sleep } from 'node:timers/promises';
import { type CacheTerms, canRenew } from '../../models/discounts.js';
import { ModelError, type ModelRequest } from '../../models/model.js';
import { findProvider } from '../../models/providers.js';
import { estimateTokens } from '../../models/usage.js';
import { findProtocol } from '../../protocols/protocols.js';
import {
  type CacheChoice,
  type CacheForecast,
  chooseCacheLifetime,
  pricedCacheTerms,
  pricesCacheReads,
} from '../../requests/cache-lifetime.js';
import type { Gateway, Sender } from '../../requests/gateway.js';
import { LimitReached } from '../../requests/ledger.js';
import { Progress } from '../../requests/progress.js';
import type { Used } from '../../session/messages.js';
import type { ModelSpec } from '../../session/model-spec.js';
import { currentModel, lastStep, type OperatorMessage, openCycle, type Session } from '../../session/session.js';
import { sum } from '../../stats/summary.js';
import { MANY_SESSIONS } from '../../store/planned-sessions.js';
import type { Study } from '../../store/study.js';
import { rememberPerObject } from '../../text/remembering.js';
import { UNLIMITED_AS } from '../planning/estimate.js';
import { WriteFailure } from './halts.js';

/** Timers stand still while a machine sleeps, so the clock is looked at this often. */
const LOOK_MS = 10_000;

/** A wait that has not ended counts with its length so far. */
function listWaits({ at, reply }: OperatorMessage): number[] {
  if (!reply) return [Date.now() - Date.parse(at)];
  return reply.by === 'operator' || reply.by === 'timeout' ? [reply.waitedMs ?? 0] : [];
}

/** From the last request of each cycle to the opening of the next. */
function listGroupWaits({ cycles }: Session): number[] {
  return cycles.slice(1).flatMap(({ at }, index) => {
    const step = cycles[index]?.steps.at(-1);
    return step ? Date.parse(at) - Date.parse(step.at) + (step.ms ?? 0) : [];
  });
}

const cyclesLived = (session: Session): number => session.cycles.length - (openCycle(session) ? 0.5 : 0);

const samples = new WeakMap<Study, { at: number; sessions: Session[] }>();

/** The begun sessions that a person answers. This is asked for every request, so a large study gives a recent sample. */
function sampleAttended(study: Study): Session[] {
  const kept = samples.get(study);
  if (study.isLarge && kept && Math.abs(Date.now() - kept.at) < LOOK_MS) return kept.sessions;
  const all = study.sessions.filter(({ session }) => session.cycles.length > 0 && session.settings.operator === 'live');
  const every = Math.ceil(all.length / MANY_SESSIONS);
  const sessions = all.filter((_, index) => index % every === 0).map(({ session }) => session);
  samples.set(study, { at: Date.now(), sessions });
  return sessions;
}

export class CacheKeeper {
  /** The agent's last request in this run, and when it last began. */
  private last: { request: ModelRequest; keeping: CacheChoice; at: number } | undefined;
  private isRefused = false;
  private readonly findTerms = rememberPerObject((model: ModelSpec) => pricedCacheTerms(model, this.gateway.env));

  constructor(
    private readonly session: Session,
    private readonly study: Study,
    private readonly gateway: Gateway,
    private readonly onSend: Sender['onSend'],
  ) {}

  /** The agent's next request, with the lifetime that is worth buying for it. */
  async prepare(request: ModelRequest): Promise<ModelRequest> {
    const model = currentModel(this.session);
    const mayWait = this.session.settings.operator === 'live' || this.session.header.group;
    if (!mayWait || request.reused?.length === 0) return request;
    if (!pricesCacheReads(model)) return request;
    const terms = await this.findTerms(model);
    if (!terms) return request;
    const keeping = chooseCacheLifetime(terms, this.forecastCacheUse(request, terms));
    this.last = { request: { ...request, cachesLong: keeping.cachesLong }, keeping, at: Date.now() };
    return this.last.request;
  }

  /** Renews until `ended`, or until that no longer pays. It rejects only if `record` does. */
  async renewUntil(ended: AbortSignal, abort: AbortSignal, record: (used: Used) => Promise<void>): Promise<void> {
    const { last } = this;
    if (!last) return;
    const model = currentModel(this.session);
    const { renewals, everyMs, lifetimeMs } = last.keeping;
    // Without the cache there would be no such request, so all that it costs is the cache's.
    const keep = (used: Used): Promise<void> =>
      record({ ...used, saved: used.cost === null ? undefined : { cache: -used.cost, batch: 0 } });
    const sender: Sender = {
      retries: 0,
      halt: ended,
      abort,
      progress: new Progress(),
      onProgress() {},
      onSend: this.onSend,
      async onFault({ billed, reserve }) {
        if (billed) await keep(billed);
        if (reserve !== undefined) await keep({ usage: null, cost: null, reserve });
      },
    };
    const renew = async (): Promise<boolean> => {
      if (Date.now() - last.at >= lifetimeMs) return false;
      last.at = Date.now();
      const used = await this.gateway.renew(model, last.request, sender);
      await keep(used);
      this.isRefused = Boolean(used.usage?.output);
      return !this.isRefused && Boolean(used.usage?.cacheRead);
    };

    const { cacheRead, cacheWrite } = lastStep(this.session)?.usage ?? {};
    try {
      for (let left = cacheRead || cacheWrite ? renewals : 0; left > 0; left--) {
        while (Date.now() < last.at + everyMs) {
          await sleep(Math.min(LOOK_MS, last.at + everyMs - Date.now()), undefined, { signal: ended });
        }
        if (!(await this.gateway.turn(model, ended, renew, 1))) return;
      }
    } catch (error) {
      if (error instanceof ModelError) this.isRefused = error.kind === 'request';
      else if (error instanceof WriteFailure || !(ended.aborted || error instanceof LimitReached)) throw error;
    }
  }

  private forecastCacheUse(request: ModelRequest, { shortMs, longMs }: CacheTerms): CacheForecast {
    const { header, settings, cycles, cycleTotal } = this.session;
    // A member waits once in every cycle, and its own waits say best for how long.
    const attended = header.group ? [this.session] : sampleAttended(this.study);
    // Reply times are estimated from the whole study, and the rate of messages from this model's sessions.
    const model = currentModel(this.session);
    const alike = attended.filter((session) => currentModel(session).id === model.id);
    const waitsPerCycle = sum(alike.map(({ messages }) => messages.length)) / Math.max(1, sum(alike.map(cyclesLived)));
    const cyclesLeft = cycleTotal === 'unlimited' ? UNLIMITED_AS : cycleTotal - cyclesLived(this.session);

    const step = lastStep(this.session);
    const { input = estimateTokens(header.prompt.length), output = 0, cacheRead, cacheWrite } = step?.usage ?? {};
    const held = input + output;
    const usual = findProtocol(header.protocol).design.usualCycle.outputTokens;
    const atStart = cycles[0]?.steps[0]?.usage?.input ?? held;
    // Where cycles are forgotten, each one writes all that it holds.
    const isSliding = cycles.length > (settings.history ?? Infinity);
    const perCycle = isSliding ? held : (usual + Math.max(0, held - atStart)) / cycles.length;
    const idleMs = Date.now() - (this.last?.at ?? (step ? Date.parse(step.at) : -Infinity));
    const lastLong = cycles.flatMap(({ steps }) => steps).findLast(({ usage }) => usage?.cacheWriteLong);
    const cachedLong = idleMs < longMs ? Math.min(input, lastLong?.usage?.input ?? 0) : 0;
    return {
      waits: [
        ...attended.flatMap(({ messages }) => messages.flatMap(listWaits)),
        ...(header.group ? listGroupWaits(this.session) : []),
      ],
      waitsAhead: (waitsPerCycle + (header.group ? 1 : 0)) * (isSliding ? 1 : cyclesLeft),
      held,
      growth: perCycle * (isSliding ? 1 : cyclesLeft),
      cached: idleMs < shortMs && (cacheRead || cacheWrite) ? input : cachedLong,
      cachedLong,
      canRenew: !this.isRefused && canRenew(model, findProvider(model.id, this.gateway.env), request),
    };
  }
}
