// Encodes the body of a request so that its memory is freed once it is sent.
import { withoutLoneSurrogates } from './surrogates.js';

/** Its pieces are forgotten as they are sent. A string or a buffer would stay in memory until the reply has ended. */
export interface RequestBody {
  pieces: Iterable<Buffer>;
  bytes: number;
}

export function toRequestBody(text: string): RequestBody {
  const encoded = Buffer.from(text);
  return { pieces: takeAll([encoded]), bytes: encoded.length };
}

function* takeAll(pieces: Buffer[]): Iterable<Buffer> {
  yield* pieces.splice(0);
}

/** Takes the body that an SDK passes to `fetch`, which is JSON or absent. */
export function encodeJson(body: RequestInit['body']): RequestBody | undefined {
  return typeof body === 'string' ? toRequestBody(withoutLoneSurrogates(body)) : undefined;
}
