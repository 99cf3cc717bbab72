// Computes the fees for the hosted tools that a response used.
import * as z from 'zod';
import { lenient, maybeCount, maybeText } from '../../lenient.js';
import { pictureFee, SEARCH_FEE } from '../fees.js';
import { type Item, isPicture, isSearch } from './items.js';

/** The fields of a response that bear on fees. The SDK's types lack `tool_usage`, and so do older responses. */
export const toolUsageSchema = z.object({
  tools: lenient(z.array(z.object({ type: maybeText, model: maybeText }))),
  tool_usage: lenient(
    z.object({
      web_search: lenient(z.object({ num_requests: maybeCount })),
      image_gen: lenient(
        z.object({
          input_tokens: maybeCount,
          input_tokens_details: lenient(z.object({ image_tokens: maybeCount })),
          output_tokens: maybeCount,
        }),
      ),
    }),
  ),
});
type ToolUsage = z.infer<typeof toolUsageSchema>;

/** USD, or null when a picture was made whose cost is not known. */
export function computeFees(reported: ToolUsage, items: readonly Item[]): number | null {
  // Opening a page, or looking within one, is free.
  const seen = items.filter((item) => isSearch(item) && item.status === 'completed' && !item.action?.url).length;
  const searches = reported.tool_usage?.web_search?.num_requests ?? seen;
  const pictures = computePictureFees(reported, items);
  return pictures === null ? null : pictures + searches * SEARCH_FEE;
}

function computePictureFees({ tools, tool_usage }: ToolUsage, items: readonly Item[]): number | null {
  const { input_tokens: input = 0, input_tokens_details, output_tokens: output } = tool_usage?.image_gen ?? {};
  if (!output) return items.some((item) => isPicture(item) && item.result) ? null : 0;
  const imageInput = Math.min(input, input_tokens_details?.image_tokens ?? 0);
  const model = tools?.find((tool) => tool.type === 'image_generation')?.model ?? '';
  return pictureFee(model, { textInput: input - imageInput, imageInput, output });
}
