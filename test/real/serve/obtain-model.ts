import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { CHECKPOINT_FILES, convertSmolLm } from './convert-smollm.js';
import { download } from './hugging-face.js';
import { findLlamaQuantize, findLlamaServer } from './programs.js';

export interface ModelFile {
  file: string;
  name: string;
  source: string;
}

const SMOLLM = 'HuggingFaceTB/SmolLM3-3B';
const NAME = 'smollm3-3b';

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'untasked');
}

/** Only converting a model needs llama.cpp's programs. */
export async function obtainModel(): Promise<ModelFile> {
  const own = process.env.REAL_MODEL_GGUF;
  if (own && !existsSync(own)) throw new Error(`REAL_MODEL_GGUF names ${own}, which does not exist.`);
  if (own) return { name: basename(own, '.gguf'), file: own, source: own };

  const file = join(cacheFolder(), `${NAME}-q4_0.gguf`);
  if (!existsSync(file)) await buildSmolLm(file, cacheFolder(), findLlamaQuantize(findLlamaServer()));
  return { name: NAME, file, source: SMOLLM };
}

async function buildSmolLm(file: string, cache: string, llamaQuantize: string): Promise<void> {
  await mkdir(cache, { recursive: true });
  const work = await mkdtemp(join(cache, 'converting-'));
  try {
    for (const name of CHECKPOINT_FILES) await download(SMOLLM, name, work);
    const [exact, quantised] = [join(work, 'bf16.gguf'), join(work, 'q4_0.gguf')];
    await convertSmolLm(work, exact);
    await promisify(execFile)(llamaQuantize, [exact, quantised, 'Q4_0']);
    await rename(quantised, file);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
