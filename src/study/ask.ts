import { randomUUID } from 'node:crypto';
import type { Environment } from '../models/model.js';
import { checkModel } from '../models/providers.js';
import { isSubstituted } from '../models/served-by.js';
import { checkPriced } from '../requests/budget.js';
import { Gateway, type Sender } from '../requests/gateway.js';
import { FORMAT } from '../session/events.js';
import { agentHistory, endOf } from '../session/history.js';
import type { Message } from '../session/messages.js';
import type { ModelSpec } from '../session/model-spec.js';
import { addSpend, type Fault, faultSpend, NO_SPEND, spendOf } from '../session/spend.js';
import type { Asks, Exchange } from '../store/asks.js';
import type { SessionLog } from '../store/session-log.js';
import { InputError, messageOf } from '../text/input-error.js';
import { checkCycle } from './cycle-number.js';
import { describeCost } from './describe.js';

export interface Question {
  text: string;
  cycle: number;
  model: ModelSpec;
  /** Earlier exchanges of the conversation that it continues. */
  after: readonly Exchange[];
}

export interface AskOptions extends Pick<Sender, 'abort' | 'progress' | 'onProgress'> {
  env: Environment;
  watched: boolean;
  /** USD, for this question alone. */
  budget?: number;
}

/** The answer is paid for, so it must still be shown. */
export class UnsavedAnswer extends Error {
  constructor(
    readonly exchange: Exchange,
    cause: unknown,
  ) {
    super(`This answer is not saved: ${messageOf(cause)}.`);
  }
}

/** The latest conversation with this model at this cycle. */
export function lastConversation(asks: Asks, cycle: number, model: string): Exchange[] {
  const last = asks.all.findLast((exchange) => exchange.cycle === cycle && exchange.model === model);
  return asks.all.filter(({ conversation }) => conversation === last?.conversation);
}

/** Puts a question to a copy of the session as it stood when a cycle ended, and saves the exchange beside it. */
export async function askSession(
  log: SessionLog,
  asks: Asks,
  question: Question,
  options: AskOptions,
): Promise<Exchange> {
  const { text, cycle, model, after } = question;
  if (text.trim() === '') throw new InputError('The question is empty.');
  checkCycle(log, cycle, 'finished');
  const { env, budget = null } = options;
  checkModel(model, env);
  if (budget !== null) await checkPriced([model], env);

  const { prompt, tools, settings, seed } = log.session.header;
  const messages: Message[] = [
    ...agentHistory(log.session, endOf(cycle)),
    ...after.flatMap((exchange): Message[] => [
      { role: 'user', text: exchange.question },
      { role: 'assistant', text: exchange.answer.text, calls: [] },
    ]),
    { role: 'user', text },
  ];
  const stamp = (): Pick<Exchange, 'format' | 'at' | 'cycle' | 'model' | 'question'> => ({
    format: FORMAT,
    at: new Date().toISOString(),
    cycle,
    model: model.id,
    question: text,
  });
  let failed = NO_SPEND;
  const onFault = (fault: Fault): Promise<void> => {
    failed = addSpend(failed, faultSpend(fault));
    return asks.add({ type: 'fault', ...stamp(), ...fault });
  };
  const { ms: _, ...answer } = await new Gateway({ ...options, concurrency: null, budget: () => budget }).complete(
    model,
    { system: prompt, messages, tools, toolChoice: 'none', cacheKey: `${seed}/${log.name}` },
    { ...options, halt: options.abort, retries: settings.retries, onFault },
  );
  const { knownCost, dropped } = failed;
  const broken = knownCost + dropped > 0 ? { knownCost, dropped } : undefined;
  const exchange = { ...stamp(), conversation: after[0]?.conversation ?? randomUUID(), answer, broken };
  await asks.add(exchange).catch((cause: unknown) => {
    throw new UnsavedAnswer(exchange, cause);
  });
  return exchange;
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
