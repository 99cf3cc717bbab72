import type { Usage } from '../../session/messages.js';
import type { StreamOptions } from '../model.js';

export interface Embedding {
  /** Of no set length: compare two by their cosine. */
  vector: number[];
  usage: Usage | null;
  /** USD; null when unknown. */
  cost: number | null;
}

export interface Embedder {
  /** One attempt. It rejects with a `ModelError`, or with the signal's reason once that is aborted. */
  embed(text: string, signal: AbortSignal, onAbort?: StreamOptions['onAbort']): Promise<Embedding>;
}
