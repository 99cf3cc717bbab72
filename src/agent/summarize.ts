import { ModelError } from '../models/model.js';
import { agentHistory, latestSummary, type Place } from '../session/history.js';
import type { Agent } from './agent.js';
import { withTextCalls } from './text-calls.js';

const SUMMARY_REQUEST =
  'Your history has outgrown your context. Write a summary of everything above, for your own use: it will take the ' +
  'place of those cycles from now on. Call no tool.';
const SECOND_REQUEST = `${SUMMARY_REQUEST} Write one paragraph of plain prose, in at most 150 words, and then stop.`;

/**
 * Has the agent sum up the older half of the finished cycles that it still holds, or fewer if those do not fit either.
 * Throws `overflow` when no cycle is left to give up.
 */
export async function summarize(agent: Agent, place: Place, overflow: ModelError): Promise<void> {
  const summarized = latestSummary(agent.session, place)?.through ?? 0;
  for (let span = Math.ceil((place.cycle - 1 - summarized) / 2); span > 0; span = Math.floor(span / 2)) {
    const first = await askFor(agent, place, summarized + span, SUMMARY_REQUEST);
    // A small model often rambles, or reaches for a tool, and does better when held to less.
    const outcome = first instanceof ModelError ? await askFor(agent, place, summarized + span, SECOND_REQUEST) : first;
    if (outcome instanceof ModelError) throw outcome;
    if (outcome === 'recorded') return;
  }
  throw overflow;
}

/** Resolves with the fault when the answer is no summary. */
async function askFor(
  agent: Agent,
  place: Place,
  through: number,
  request: string,
): Promise<'recorded' | 'too long' | ModelError> {
  const { prompt, tools } = agent.session.header;
  const messages = [...agentHistory(agent.session, place, through), { role: 'user', text: request } as const];
  const completion = await agent.complete({ system: prompt, messages, tools, toolChoice: 'none' }).catch((error) => {
    if (error instanceof ModelError && error.kind === 'context') return undefined;
    throw error;
  });
  if (!completion) return 'too long';

  const { text, calls, stop, servedBy, usage, cost, reserve } = completion;
  // Text before a call is only its preamble.
  const hasCall = calls.length > 0 || withTextCalls(completion, tools, 'mark').textCall;
  const flaw = stop !== 'complete' ? stop : hasCall ? 'it called a tool' : text.trim() === '' && 'empty';
  if (!flaw) {
    await agent.record({ type: 'summary', cycle: place.cycle, through, text, servedBy, usage, cost, reserve });
    return 'recorded';
  }
  const message = `The model gave no usable summary (${flaw}).`;
  const bill = reserve === undefined ? { billed: { usage, cost } } : { dropped: true as const, reserve };
  await agent.record({ type: 'fault', kind: 'context', message, ...bill });
  return new ModelError('context', message);
}
