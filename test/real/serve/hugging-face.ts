import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Saves a repository's file in the folder, unless it is there already, and gives its path. */
export async function download(repository: string, name: string, folder: string): Promise<string> {
  const file = join(folder, name);
  if (existsSync(file)) return file;

  const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${name}`).catch((cause) => {
    throw new Error('Cannot reach huggingface.co; set REAL_MODEL_GGUF to a GGUF file instead.', { cause });
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new Error(`${repository} answered ${response.status}`);
  }

  await mkdir(folder, { recursive: true });
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(response.body, createWriteStream(partial));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
  return file;
}
