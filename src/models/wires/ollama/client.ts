// Opens Ollama's client, and asks the server about its models.
import { Ollama } from 'ollama/browser';
import * as z from 'zod';
import { Attempt } from '../../attempt.js';
import { ModelError } from '../../model.js';
import type { Provider } from '../../providers.js';

/** The base URL ends in `/v1`, where the server speaks OpenAI's API. Its own API is beside that. */
export function openClient(provider: Provider, fetch: Attempt['fetch']): Ollama {
  return new Ollama({ host: provider.baseUrl.replace(/\/v1$/, ''), fetch });
}

/** Sends a request that generates nothing, and so belongs on no bill. */
export function queryServer<Schema extends z.ZodType>(
  provider: Provider,
  signal: AbortSignal,
  schema: Schema,
  send: (client: Ollama) => Promise<unknown>,
): Promise<z.infer<Schema>> {
  const attempt = new Attempt(provider, { signal, onDelta() {} });
  return attempt.run(async () => {
    try {
      return schema.parse(await send(openClient(provider, attempt.fetch)));
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
      throw new ModelError(
        'request',
        `${provider.name} did not respond like an Ollama server. Check ${provider.urlVariable}.`,
      );
    }
  });
}
