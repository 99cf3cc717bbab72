// Generates one reply with a local model.
import { randomInt } from 'node:crypto';
import { LlamaChat, type LlamaContextSequence, type Token } from 'node-llama-cpp';
import type { ModelSpec } from '../../../session/model-spec.js';
import { ModelError, type StreamOptions } from '../../model.js';
import type { Prompt } from '../../prompt.js';
import { thinkingBudget } from '../../settings.js';
import type { FrameJob, GenerateJob, JobResults } from '../jobs.js';
import { biasAgainstCalls, configureFormat, renderFraming } from './chat-format.js';
import { buildHistory, findOwn } from './chat-history.js';
import { contextFault, getSlots, NEVER_SHIFT } from './context.js';
import { buildFunctions } from './functions.js';
import { loadModel } from './load.js';
import { GrowingReply } from './reply.js';

/** llama.cpp's own defaults. node-llama-cpp's temperature of 0 would make every run of a study the same. */
const SAMPLING = { temperature: 0.8, topP: 0.95, topK: 40, minP: 0.05 };
/** Without `max_tokens`, a small model that repeats itself would fill its context in one reply. */
const USUAL_REPLY_SHARE = 1 / 4;
const LEAST_REPLY_TOKENS = 8;
/** Prompt processing cannot be interrupted, so it is done in chunks of this many tokens. */
const READ_TOKENS = 256;

export async function generate(
  job: GenerateJob,
  scratch: string,
  stream: StreamOptions,
): Promise<JobResults['generate']> {
  const slots = await getSlots(job, scratch);
  return slots.use(job.prompt.cacheKey, stream.signal, (sequence) => generateOnSequence(sequence, job, stream));
}

/** It needs only the model's vocabulary, so it is quick. */
export async function frame({ file, spec, prompt }: FrameJob): Promise<JobResults['frame']> {
  const model = await loadModel(file, { vocabOnly: true });
  return renderFraming(
    configureFormat(model, getEffort(spec, prompt), buildFunctions(prompt.tools), prompt.toolChoice),
    prompt,
  );
}

/** A forced call starts at the first token, so no thought may be open there. */
function getEffort({ reasoning }: ModelSpec, { toolChoice }: Prompt): ModelSpec['reasoning'] {
  return toolChoice === 'required' ? 'none' : reasoning;
}

async function generateOnSequence(
  sequence: LlamaContextSequence,
  { spec, prompt }: GenerateJob,
  { signal, onDelta }: StreamOptions,
): Promise<JobResults['generate']> {
  const { model, tokenMeter } = sequence;
  const { toolChoice } = prompt;
  const functions = buildFunctions(prompt.tools);
  const effort = getEffort(spec, prompt);
  const chatWrapper = configureFormat(model, effort, functions, toolChoice);
  const chatHistory = buildHistory(prompt);
  const tokens = chatWrapper.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer);
  if (tokens.length + LEAST_REPLY_TOKENS > sequence.contextSize) {
    throw contextFault(sequence, `A history of ${tokens.length} tokens does not fit`);
  }
  const cacheRead = await read(sequence, tokens.slice(0, -1), signal);

  const reply = new GrowingReply(prompt.tools, onDelta);
  const { onResponseChunk, onFunctionCall, onFunctionCallParamsChunk } = reply;
  const thoughtTokens = computeThoughtBudget({ ...spec, reasoning: effort });
  const outputBefore = tokenMeter.usedOutputTokens;
  const chat = new LlamaChat({ contextSequence: sequence, chatWrapper });
  const { fullResponse, metadata } = await chat
    .generateResponse(chatHistory, {
      ...SAMPLING,
      temperature: spec.temperature ?? SAMPLING.temperature,
      topP: spec.top_p ?? SAMPLING.topP,
      // The default seed is the time in seconds, which agents that start together would share.
      seed: randomInt(2 ** 31),
      // Repetition is one of the things that the lab measures.
      repeatPenalty: false,
      maxTokens: spec.max_tokens ?? Math.floor(sequence.contextSize * USUAL_REPLY_SHARE) + (thoughtTokens ?? 0),
      budgets: { thoughtTokens: thoughtTokens ?? Infinity, commentTokens: Infinity, includeCurrentResponse: false },
      contextShift: NEVER_SHIFT,
      signal,
      onResponseChunk,
      ...(toolChoice === 'none'
        ? { tokenBias: biasAgainstCalls(model, chatWrapper) }
        : { functions, onFunctionCall, onFunctionCallParamsChunk }),
    })
    .catch((error: unknown) => {
      const partial = { text: reply.text, reasoning: reply.reasoning };
      throw error instanceof ModelError ? new ModelError(error.kind, error.message, { partial }) : error;
    })
    .finally(() => chat.dispose());

  const output = tokenMeter.usedOutputTokens - outputBefore;
  return {
    text: reply.text,
    reasoning: reply.reasoning,
    calls: reply.calls,
    stop: metadata.stopReason === 'maxTokens' ? 'cut-off' : 'complete',
    stopDetail: metadata.stopReason,
    usage: { input: tokens.length, output, reasoning: Math.min(reply.reasoningTokens, output), cacheRead },
    framing: renderFraming(chatWrapper, prompt),
    own: findOwn(fullResponse, reply.rawCalls),
  };
}

function computeThoughtBudget(spec: ModelSpec): number | undefined {
  if (spec.reasoning === undefined) return undefined;
  return spec.reasoning === 'none' ? 0 : thinkingBudget(spec);
}

/** Evaluates these tokens in the slot, and returns how many of them were already cached. */
async function read(sequence: LlamaContextSequence, tokens: Token[], signal: AbortSignal): Promise<number> {
  await sequence.adaptStateToTokens(tokens, false);
  const held = sequence.nextTokenIndex;
  for (let start = held; start < tokens.length; start += READ_TOKENS) {
    signal.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + READ_TOKENS));
  }
  return held;
}
