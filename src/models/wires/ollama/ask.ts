// Sends requests to Ollama's own chat API.
import { isRecord } from '../../../session/messages.js';
import type { Attempt } from '../../attempt.js';
import { serviceFault } from '../../faults.js';
import type { Prompt } from '../../prompt.js';
import type { Provider } from '../../providers.js';
import { readLines } from '../../read-lines.js';
import type { WireReply, WireTarget } from '../wire.js';
import { openClient } from './client.js';
import { ChatReader } from './reader.js';
import { buildRequest } from './request.js';

export { prepare } from './context.js';

class EndOfStream extends Error {}

export async function ask(prompt: Prompt, target: WireTarget, attempt: Attempt): Promise<WireReply> {
  const { provider } = target;
  const reader = new ChatReader(prompt, target, attempt);
  let lines: AsyncGenerator<Uint8Array, void> | undefined;
  const client = openClient(provider, async (url, init) => {
    lines = checkLines(await attempt.fetch(url, init), provider);
    return new Response(lines);
  });
  try {
    for await (const chunk of await client.chat(buildRequest(prompt, target))) reader.read(chunk);
  } catch (error) {
    if (!(error instanceof EndOfStream)) throw error;
  } finally {
    // The client stops reading at the final chunk, but leaves the connection open.
    void lines?.return();
  }
  return reader.reply();
}

/** The client would print a line that is not JSON and skip it, and it reports every failure as a plain `Error`. */
async function* checkLines(response: Response, provider: Provider): AsyncGenerator<Uint8Array, void> {
  for await (const line of readLines(response)) {
    const chunk: unknown = JSON.parse(line);
    if (!isRecord(chunk)) throw new SyntaxError('A chunk must be an object.');
    if ('error' in chunk) throw serviceFault(provider, chunk);
    yield Buffer.from(`${line}\n`);
  }
  throw new EndOfStream();
}
