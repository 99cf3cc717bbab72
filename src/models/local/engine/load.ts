// Loads llama.cpp and each model once.
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { getLlama, type Llama, LlamaLogLevel, type LlamaModel } from 'node-llama-cpp';
import { messageOf } from '../../../text/input-error.js';
import { shared } from '../../../text/remembering.js';
import { ModelError } from '../../model.js';
import { quote } from '../../quote.js';

/** llama.cpp gives the cause of a failure only in its log. */
let firstComplaint = '';

const runtimes = shared<Llama>();
const models = shared<LlamaModel>();

export function loadModel(file: string, { vocabOnly = false } = {}): Promise<LlamaModel> {
  return models(`${vocabOnly} ${file}`, async () => {
    const llama = await runtimes('', () => explained('llama.cpp cannot start on this machine', startLlama));
    return explained(`${basename(file)} cannot be loaded`, () => llama.loadModel({ modelPath: file, vocabOnly }));
  });
}

/** For a step without which no request to the model can pass. */
export async function explained<T>(headline: string, step: () => Promise<T>): Promise<T> {
  firstComplaint = '';
  try {
    return await step();
  } catch (error) {
    throw new ModelError('unknown-model', quote(`${headline}: ${messageOf(error)} ${firstComplaint}`, undefined));
  }
}

async function startLlama(): Promise<Llama> {
  const llama = await getLlama({
    build: 'never',
    skipDownload: true,
    progressLogs: false,
    logLevel: LlamaLogLevel.error,
    logger(_level, message) {
      firstComplaint ||= message;
    },
  });
  // One core is left for the screen.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism() - 1));
  return llama;
}
