// The content blocks of the Messages API, and how a turn stores them.
import * as z from 'zod';
import { maybeText } from '../../lenient.js';

/** A content block. Fields that are not named here pass through untouched, to be sent back. */
export const blockSchema = z.looseObject({
  type: z.string(),
  id: maybeText,
  name: maybeText,
  tool_use_id: maybeText,
  text: maybeText,
  thinking: maybeText,
  signature: maybeText,
});
export type Block = z.infer<typeof blockSchema>;

/** `prefix` is the fingerprint of all that came before the turn. */
export const ownSchema = z.object({ blocks: z.array(blockSchema), prefix: z.string() });
export type NativeTurn = z.infer<typeof ownSchema>;

export function isThinking(block: { type: string }): boolean {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

export function isCall(block: Block): boolean {
  return block.type === 'tool_use';
}

export function isHostedCall(block: Block): boolean {
  return block.type.endsWith('_tool_use');
}

/** Claude writes blocks that it refuses to read: blank text, and thinking that was cut off before its signature. */
export function isReadable(block: Block): boolean {
  if (block.type === 'text') return /\S/.test(block.text ?? '');
  return block.type !== 'thinking' || Boolean(block.signature);
}
