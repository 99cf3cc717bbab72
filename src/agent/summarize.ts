import { ModelError } from '../models/model.js';
import { agentHistory, latestSummary, type Place } from '../session/history.js';
import { withTextCalls } from '../session/text-calls.js';
import type { Agent } from './agent.js';

const SUMMARY_REQUEST =
  'Your history has outgrown your context. Write a summary of everything above, for your own use: it will take the ' +
  'place of those cycles from now on. Call no tool.';

/**
 * Has the agent sum up the older half of the finished cycles that it still holds, or fewer if those do not fit either.
 * Throws `overflow` when no cycle is left to give up.
 */
export async function summarize(agent: Agent, place: Place, overflow: ModelError): Promise<void> {
  const { session } = agent;
  const { prompt, tools } = session.header;
  const summarized = latestSummary(session, place)?.through ?? 0;

  for (let span = Math.ceil((place.cycle - 1 - summarized) / 2); span > 0; span = Math.floor(span / 2)) {
    const through = summarized + span;
    const messages = [...agentHistory(session, place, through), { role: 'user', text: SUMMARY_REQUEST } as const];
    const completion = await agent.complete({ system: prompt, messages, tools, toolChoice: 'none' }).catch((error) => {
      if (error instanceof ModelError && error.kind === 'context') return undefined;
      throw error;
    });
    if (!completion) continue;

    const { text, calls, stop, servedBy, usage, cost, reserve } = completion;
    // Text before a call is only its preamble.
    const hasCall = calls.length > 0 || withTextCalls(completion, tools, 'mark').textCall;
    const flaw = stop !== 'complete' ? stop : hasCall ? 'it called a tool' : text.trim() === '' && 'empty';
    if (!flaw) {
      return agent.record({ type: 'summary', cycle: place.cycle, through, text, servedBy, usage, cost, reserve });
    }
    const message = `The model gave no usable summary (${flaw}).`;
    const bill = reserve === undefined ? { billed: { usage, cost } } : { dropped: true as const, reserve };
    await agent.record({ type: 'fault', kind: 'context', message, ...bill });
    throw new ModelError('context', message);
  }
  throw overflow;
}
