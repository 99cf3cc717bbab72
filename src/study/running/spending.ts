// The limit on what a study's agents may spend: its budget if the user has agreed to it, or else a default limit.

import { resolve } from 'node:path';
import type { Environment } from '../../models/model.js';
import { type Agreement, hasAgreement, keepAgreement } from '../../requests/agreements.js';
import { CONSENT_THRESHOLD_USD } from '../../requests/budget.js';
import { budgetLimit, defaultLimit, type Limit } from '../../requests/ledger.js';
import { describeSwaps } from '../../session/script.js';
import type { Session } from '../../session/session.js';
import { sum } from '../../stats/summary.js';
import type { Study } from '../../store/study.js';
import { formatCost } from '../../text/format.js';
import { countRunsPerCell, isSameSetup } from '../planning/dealing.js';
import { computeExpectedCost, estimateCost, plannedWork, type Workload } from '../planning/estimate.js';

function agreementTo({ folder, record }: Study, budget: number | null): Agreement {
  return { kind: 'budgets', terms: [resolve(folder), record.createdAt, budget] };
}

/** Whether the user set or accepted the study's budget on this machine. For no budget, whether they lifted the limit. */
export function isBudgetAgreed(study: Study, env: Environment): boolean {
  return hasAgreement(agreementTo(study, study.record.budget), env);
}

/** Null lifts the default limit too. A small budget needs no agreement. */
export async function agreeToBudget(study: Study, budget: number | null, env: Environment): Promise<void> {
  if (budget === null || budget > CONSENT_THRESHOLD_USD) await keepAgreement(agreementTo(study, budget), env);
}

/** A key that is equal for sessions that are expected to cost the same. */
export function getKind({ header, cycleTotal, fork }: Session): string {
  return JSON.stringify([
    header.model.id,
    describeSwaps(header),
    header.condition,
    header.group?.name,
    cycleTotal,
    fork?.cycle,
  ]);
}

export class Spending {
  limit: Limit | null = null;
  /** USD without caching, for one whole session of each kind. */
  private readonly estimates = new Map<string, number>();

  constructor(
    private readonly study: Study,
    private readonly env: Environment,
  ) {}

  computeEstimate(session: Session): number {
    return this.estimates.get(getKind(session)) ?? 0;
  }

  /** Call it before anything runs, and after the sessions, their lengths or the budget have changed. */
  async update(): Promise<void> {
    const { sessions } = this.study;
    for (const { session } of sessions) {
      if (session.header.imported || this.estimates.has(getKind(session))) continue;
      // A session whose provider is no longer set up cannot run, and must not keep the others from it.
      const estimate = await estimateCost(this.findUsualWork(session), this.env).then(computeExpectedCost, () => 0);
      this.estimates.set(getKind(session), estimate);
    }
    this.limit = this.findLimit(sum(sessions.map(({ session }) => this.computeEstimate(session))));
  }

  /** One session of its kind. The rows of a bank may differ much in length, so there it is their mean. */
  private findUsualWork({ header, settings, cycleTotal: cycles, fork }: Session): Workload[] {
    const { record } = this.study;
    const setup = record.bank && !fork && record.setups.find((each) => isSameSetup(each, header));
    if (!setup) return [{ ...header, settings: { ...settings, cycles }, runs: 1, done: fork?.cycle }];
    const setups = [{ ...setup, settings: { ...setup.settings, cycles } }];
    return plannedWork({ ...record, setups, runs: 1 / countRunsPerCell({ ...record, runs: 1 }) });
  }

  private findLimit(estimate: number): Limit | null {
    const { budget } = this.study.record;
    if (budget !== null && budget <= CONSENT_THRESHOLD_USD) return budgetLimit(budget);
    const isAgreed = isBudgetAgreed(this.study, this.env);
    if (budget === null) return isAgreed ? null : defaultLimit(estimate);
    if (isAgreed) return budgetLimit(budget);
    const reached = `the spending limit of ${formatCost(CONSENT_THRESHOLD_USD)} is reached. The study's budget of ${formatCost(budget)} comes from a file. Set it yourself to go further`;
    return { usd: CONSENT_THRESHOLD_USD, isBudget: true, reached };
  }
}
