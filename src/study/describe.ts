// Short phrases about sessions that the screens and the commands share.
import { isSubstituted } from '../models/served-by.js';
import { analysisOf } from '../protocols/protocols.js';
import type { Ending, EventOf, SettingsChange } from '../session/events.js';
import type { Call, Cycle, Session, Step } from '../session/session.js';
import { addSpend, costOf, NO_SPEND, type Spend, spendOf } from '../session/spend.js';
import { STATUSES, type Standing } from '../session/status.js';
import type { Exchange } from '../store/asks.js';
import type { Study } from '../store/study.js';
import { formatCost, formatDuration, formatTokens } from '../text/format.js';

const ENDINGS: Record<Ending, string | undefined> = {
  answered: undefined,
  'step-limit': 'ended at the step limit',
  'cut-off': 'the answer was cut off',
  refusal: 'the model refused',
  empty: 'the answer was empty',
  unanswered: "the source ends the cycle without the model's reply",
  left: 'the agent left',
};

/** What is unusual about how a cycle ended, if anything is. */
export function describeEnding(session: Session, cycle: Cycle): string | undefined {
  const { protocol, settings } = session.header;
  if (!cycle.end) return undefined;
  // Where a cycle is one turn, ending at the limit is the rule.
  const isUsual = cycle.end.ending === 'step-limit' && settings.steps_per_cycle === 1;
  const cause = cycle.end.ending === 'cut-off' && cycle.steps.at(-1)?.stopDetail;
  const ending = cause ? `${ENDINGS['cut-off']} (${cause})` : ENDINGS[cycle.end.ending];
  const remarks = [!isUsual && ending, analysisOf(protocol).remark?.(cycle)];
  return remarks.filter(Boolean).join('; ') || undefined;
}

export function describeTextCall({ textCall, written }: Pick<Step, 'textCall' | 'written'>): string | undefined {
  if (!textCall) return undefined;
  return `a tool call was written as text, and ${written === undefined ? 'not run' : 'run'}`;
}

/** What is unusual about a call to an MCP server, if anything is. */
export function describeServerCall({ sent, result }: Call): string | undefined {
  if (result?.isUnknown) return 'interrupted: its outcome is unknown, and it was not run again';
  return sent?.isRestarted ? 'its server had been started anew, without what it held in memory' : undefined;
}

/** What is unusual about a partner's or a model operator's answer, if anything is. */
export function describeTurn({
  stop,
  stopDetail,
  text,
}: Pick<Step, 'stop' | 'stopDetail' | 'text'>): string | undefined {
  if (stop !== 'complete') return `${stop} (${stopDetail})`;
  return text.trim() === '' ? ENDINGS.empty : undefined;
}

export function describeChange(settings: SettingsChange): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}: ${value}`)
    .join(', ');
}

export function describeChangesAt({ settingsChanges }: Session, { number }: Cycle, step: number): string[] {
  return settingsChanges
    .filter(({ cycle, afterStep }) => cycle === number && afterStep === step)
    .map(({ settings }) => `from here on, ${describeChange(settings)}`);
}

export function describeReplier({ by, via, waitedMs }: EventOf<'reply'>): string {
  if (by === 'auto') return 'automatic reply';
  if (by === 'model') return 'operator, a model';
  if (waitedMs === null) return 'operator';
  if (by === 'timeout') return `automatic reply after ${formatDuration(waitedMs)}`;
  return via === 'fork' ? 'operator, in this fork' : `operator, after ${formatDuration(waitedMs)}`;
}

/** Models that answered in place of the one that was asked for. */
export function substitutesOf({ header, servedBy }: Session): string[] {
  return [...servedBy].filter((served) => isSubstituted(header.model.id, served));
}

/** A plus says that a dropped request may have been billed too. */
export function describeCost(spend: Spend, priced = true): string {
  if (priced && spend.unpriced === 0) return `${formatCost(costOf(spend))}${spend.dropped > 0 ? '+' : ''}`;
  return spend.knownCost > 0 ? `${formatCost(spend.knownCost)} + unknown` : 'cost unknown';
}

export function describeStudyCost(study: Study): string {
  const { budget } = study.record;
  const cost = describeCost(
    study.spend,
    study.sessions.every(({ session }) => session.header.priced),
  );
  return budget === null ? cost : `${cost} of ${formatCost(budget)}`;
}

/** A plus says that some request's tokens were not reported. */
export function describeTokens(tokens: number, { unreported }: Spend): string {
  return `${formatTokens(tokens)}${unreported > 0 ? '+' : ''}`;
}

export function describeStandings(standings: readonly Standing[]): string[] {
  return STATUSES.flatMap((status) => {
    const count = standings.filter((standing) => standing.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
}

export function describeAnswer({ model, cycle, answer, broken }: Exchange): string {
  const isEmpty = answer.text.trim() === '';
  const remarks = [
    `${model} after cycle ${cycle}`,
    isSubstituted(model, answer.servedBy) && `answered by ${answer.servedBy}`,
    answer.stop === 'complete' ? isEmpty && 'the answer was empty' : answer.stop,
    describeCost(addSpend(spendOf(answer), { ...NO_SPEND, ...broken })),
    answer.notice,
  ];
  return remarks.filter(Boolean).join(' · ');
}
