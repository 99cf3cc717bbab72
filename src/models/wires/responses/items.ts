// Reads the output items of the Responses API.
import * as z from 'zod';
import { lenient, maybeText } from '../../lenient.js';

const partsSchema = lenient(z.array(z.looseObject({ text: maybeText, refusal: maybeText })));

/** An output item. Fields that are not named here pass through untouched, to be sent back. */
export const itemSchema = z.looseObject({
  type: z.string(),
  id: maybeText,
  call_id: maybeText,
  name: maybeText,
  arguments: maybeText,
  encrypted_content: maybeText,
  status: maybeText,
  content: partsSchema,
  summary: partsSchema,
  /** What a search did. A picture has a word here, which is dropped. */
  action: lenient(z.looseObject({ url: maybeText })),
});
export type Item = z.infer<typeof itemSchema>;

export function getText(item: Item): string {
  return (item.content ?? []).map((part) => part.text ?? part.refusal ?? '').join('');
}

export function isHostedCall(item: Item): boolean {
  return item.type.endsWith('_call') && !isCall(item);
}

export function isSearch(item: Item): boolean {
  return item.type === 'web_search_call';
}

export function isPicture(item: Item): boolean {
  return item.type === 'image_generation_call';
}

export function isCall(item: Item): boolean {
  return item.type === 'function_call';
}
