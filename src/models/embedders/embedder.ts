// The interface of an embedding model, and the averaging that embedders share.
import type { Usage } from '../../session/messages.js';
import type { StreamOptions } from '../model.js';

interface Embedding {
  /** The vector is not normalised, so compare two by cosine similarity. */
  vector: number[];
  usage: Usage | null;
  /** USD; null when unknown. */
  cost: number | null;
}

export interface Embedder {
  /** One attempt. It rejects with a `ModelError`, or with the signal's reason once that is aborted. */
  embed(text: string, signal: AbortSignal, onAbort?: StreamOptions['onAbort']): Promise<Embedding>;
}

export interface WeightedVector {
  vector: readonly number[];
  weight: number;
}

/** Averages the embeddings of a text's pieces. Each is normalised first, so only its `weight` sets its influence. */
export function meanDirection(pieces: readonly WeightedVector[]): number[] {
  const [first, second] = pieces;
  if (!first || !second) return [...(first?.vector ?? [])];
  const total = pieces.reduce((sum, { weight }) => sum + weight, 0);
  const scaled = pieces.map(({ vector, weight }) => ({ vector, scale: weight / total / (Math.hypot(...vector) || 1) }));
  return first.vector.map((_, index) =>
    scaled.reduce((sum, { vector, scale }) => sum + (vector[index] ?? 0) * scale, 0),
  );
}
