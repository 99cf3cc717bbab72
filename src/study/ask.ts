import { randomUUID } from 'node:crypto';
import type { Bill, Environment } from '../models/model.js';
import { openModel } from '../models/open-model.js';
import { checkModel } from '../models/providers.js';
import { isSubstituted } from '../models/served-by.js';
import { isFree } from '../requests/budget.js';
import { type RequestOptions, sendRequest } from '../requests/request.js';
import { FORMAT } from '../session/events.js';
import { agentHistory, endOf } from '../session/history.js';
import type { Message } from '../session/messages.js';
import type { ModelSpec } from '../session/model-spec.js';
import { addSpend, NO_SPEND, spendOf } from '../session/spend.js';
import type { Asks, Exchange } from '../store/asks.js';
import type { SessionLog } from '../store/session-log.js';
import { InputError } from '../text/input-error.js';
import { checkCycle } from './cycle-number.js';
import { describeCost } from './describe.js';

export interface Question {
  text: string;
  cycle: number;
  model: ModelSpec;
  /** Earlier exchanges of the conversation that it continues. */
  after: readonly Exchange[];
}

export interface AskOptions extends Pick<RequestOptions, 'abort' | 'progress' | 'onProgress'> {
  env: Environment;
  watched: boolean;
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
  checkModel(model, options.env);

  const { prompt, tools, settings, seed } = log.session.header;
  const messages: Message[] = [
    ...agentHistory(log.session, endOf(cycle)),
    ...after.flatMap((exchange): Message[] => [
      { role: 'user', text: exchange.question },
      { role: 'assistant', text: exchange.answer.text, calls: [] },
    ]),
    { role: 'user', text },
  ];
  let broken: Exchange['broken'];
  const onFault = async ({ billed, reserve }: Bill): Promise<void> => {
    if (isFree(model, options.env) || (!billed && reserve === undefined)) return;
    const { knownCost = 0, dropped = 0 } = broken ?? {};
    broken = { knownCost: knownCost + (billed?.cost ?? 0), dropped: dropped + Number(reserve !== undefined) };
  };
  const { ms: _, ...answer } = await sendRequest(
    await openModel(model, options),
    { system: prompt, messages, tools, toolChoice: 'none', cacheKey: `${seed}/${log.name}` },
    { ...options, halt: options.abort, retries: settings.retries, onFault },
  );
  const conversation = after[0]?.conversation ?? randomUUID();
  const at = new Date().toISOString();
  const exchange = {
    format: FORMAT,
    at,
    conversation,
    cycle,
    model: model.id,
    question: text,
    answer,
    broken,
  } as const;
  await asks.add(exchange);
  return exchange;
}

export function describeAnswer({ model, cycle, answer, broken }: Exchange): string {
  const isEmpty = answer.text.trim() === '';
  const remarks = [
    `${model} after cycle ${cycle}`,
    isSubstituted(model, answer.servedBy) && `answered by ${answer.servedBy}`,
    answer.stop === 'complete' ? isEmpty && 'the answer was empty' : answer.stop,
    describeCost(addSpend(spendOf(answer), { ...NO_SPEND, ...broken })),
  ];
  return remarks.filter(Boolean).join(' · ');
}
