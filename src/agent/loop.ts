// The agent loop. It keeps no state: each pass reads from the session what comes next, so resuming is just running it.
import { ModelError } from '../models/model.js';
import type { Ending } from '../session/events.js';
import { agentHistory } from '../session/history.js';
import { type Call, isDone, openCycle, type Step } from '../session/session.js';
import { encodeVector } from '../session/vector.js';
import type { Agent } from './agent.js';
import { summarize } from './summarize.js';
import { withTextCalls } from './text-calls.js';
import { callTool, failure } from './tool.js';

export async function runAgent(agent: Agent): Promise<void> {
  const { session } = agent;
  while (!isDone(session)) {
    const step = openCycle(session)?.steps.at(-1);
    const call = step?.calls.find(({ result }) => !result);
    const ending = step && endingOf(step, session.header.settings.steps_per_cycle);

    if (step && call) await runCall(agent, step, call);
    else if (step && ending) await endCycle(agent, step, ending);
    else await agent.inTurn('model', () => takeStep(agent));
  }
}

function endingOf(step: Step, stepLimit: number): Ending | undefined {
  if (step.calls.length > 0) return step.number >= stepLimit ? 'step-limit' : undefined;
  if (step.stop !== 'complete') return step.stop;
  return step.text.trim() === '' ? 'empty' : 'answered';
}

async function endCycle(agent: Agent, step: Step, ending: Ending): Promise<void> {
  const { session } = agent;
  const embed = async (text: string): Promise<Float32Array | undefined> => {
    if (session.header.settings.embedding !== null && !openCycle(session)?.embedding) {
      await agent.inTurn('embedder', async () => {
        const { vector, usage, cost } = await agent.embed(text);
        await agent.record({ type: 'embedding', cycle: step.cycle, vector: encodeVector(vector), usage, cost });
      });
    }
    return openCycle(session)?.embedding;
  };
  const findings = await agent.procedure.findings(step, { session, embed });
  await agent.record({ type: 'cycle_ended', cycle: step.cycle, ending, findings });
}

async function takeStep(agent: Agent): Promise<void> {
  const { session, procedure } = agent;
  const { prompt, tools } = session.header;
  if (!openCycle(session)) {
    await agent.record({
      type: 'cycle_started',
      cycle: session.cycles.length + 1,
      opening: procedure.opening(session),
    });
  }
  const place = { cycle: session.cycles.length, step: (openCycle(session)?.steps.length ?? 0) + 1 };
  try {
    const messages = agentHistory(session, place);
    const completion = await agent.complete({ system: prompt, messages, tools, toolChoice: procedure.toolChoice });
    // An empty one ends the framing that a fork has inherited from a local model.
    const current = completion.framing ?? '';
    const framing = current === (session.framing ?? '') ? undefined : current;
    const step = withTextCalls({ ...completion, framing }, tools, session.settings.text_calls);
    await agent.record({ type: 'step', ...place, ...step });
  } catch (error) {
    if (!(error instanceof ModelError && error.kind === 'context' && session.settings.context === 'summarize'))
      throw error;
    await summarize(agent, place, error);
  }
}

async function runCall(agent: Agent, step: Step, call: Call): Promise<void> {
  const place = { cycle: step.cycle, step: step.number, call: step.calls.indexOf(call) + 1 };

  // After an interruption the message, or its reply too, is already in the log.
  const askOperator = async (text: string): Promise<string> => {
    if (!call.message) await agent.record({ type: 'message', ...place, text });
    const { message } = call;
    if (!message) throw new Error('The message was not recorded.');
    if (message.reply) return message.reply.text;
    const reply = await agent.awaitReply(message);
    const waitedMs = Math.max(0, Date.parse(reply.sentAt) - Date.parse(message.at));
    await agent.record({ type: 'reply', ...place, ...reply, waitedMs });
    return reply.text;
  };

  const result =
    step.stop === 'complete'
      ? await callTool(agent.procedure.tools, call, { session: agent.session, signal: agent.signal, askOperator })
      : failure(
          `this call was not run, because your answer ${step.stop === 'cut-off' ? 'was cut off' : 'was stopped'}.`,
        );
  await agent.record({ type: 'result', ...place, ...result });
}
