// Chooses one quantisation of a model from a repository's files.
import { basename } from 'node:path';

export const DEFAULT_QUANT = 'Q4_K_M';
const ENDING = /(?:-\d{5}-of-(\d{5}))?\.gguf$/i;
/** GGUF files that are not models themselves. */
const ACCESSORY = /mmproj|imatrix/i;

/** A large model comes in several parts. */
export interface Variant {
  name: string;
  parts: string[];
}

/** The models of which every part is among these files. */
export function listVariants(files: readonly string[]): Variant[] {
  const weights = files.filter((file) => ENDING.test(file) && !ACCESSORY.test(basename(file))).sort();
  const getStem = (file: string): string => file.replace(ENDING, '');
  return [...new Set(weights.map(getStem))].flatMap((stem) => {
    const whole = weights.find((file) => getStem(file) === stem && partCount(file) === 1);
    const parts = whole ? [whole] : weights.filter((file) => getStem(file) === stem);
    return parts.every((part) => partCount(part) === parts.length) ? [{ name: basename(stem), parts }] : [];
  });
}

/** Undefined unless exactly one fits. Without a quantisation, that is the only model or else the usual one. */
export function chooseVariant(variants: readonly Variant[], quant: string | undefined): Variant | undefined {
  if (quant === undefined && variants.length === 1) return variants[0];
  const ending = new RegExp(`(^|[-._])${(quant ?? DEFAULT_QUANT).replaceAll('.', '\\.')}$`, 'i');
  const fitting = variants.filter(({ name }) => ending.test(name));
  return fitting.length === 1 ? fitting[0] : undefined;
}

function partCount(file: string): number {
  return Number(ENDING.exec(file)?.[1] ?? 1);
}
