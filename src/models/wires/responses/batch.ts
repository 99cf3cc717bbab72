// Submits and collects Responses requests through OpenAI's Batch API.
import OpenAI from 'openai';
import * as z from 'zod';
import { serviceFault } from '../../faults.js';
import { lenient, maybeCount, maybeText } from '../../lenient.js';
import { withoutLoneSurrogates } from '../../surrogates.js';
import { type BatchConnection, type BatchWire, type RemoteBatch, readJson } from '../batch-wire.js';
import { sdkOptions } from '../wire.js';
import { readWholeResponse } from './reader.js';
import { buildRequest } from './request.js';

const ENDPOINT = '/v1/responses';
const ENDS = ['completed', 'failed', 'expired', 'cancelled'];
const NEVER_RUN = ['batch_expired', 'batch_cancelled'];

const errorSchema = z.looseObject({ code: maybeText });
const batchSchema = z.object({
  id: z.string(),
  created_at: z.number(),
  status: z.string(),
  metadata: lenient(z.object({ untasked: maybeText })),
  request_counts: lenient(z.object({ total: maybeCount, completed: maybeCount, failed: maybeCount })),
  errors: lenient(z.object({ data: z.array(errorSchema) })),
  output_file_id: maybeText,
  error_file_id: maybeText,
});
const pageSchema = z.object({ data: z.array(z.unknown()), has_more: z.boolean().default(false) });
const resultSchema = z.object({
  custom_id: z.string(),
  response: lenient(z.object({ status_code: z.int(), body: z.unknown() })),
  error: lenient(errorSchema),
});

const client = ({ provider, attempt }: BatchConnection): OpenAI => new OpenAI(sdkOptions(provider, attempt));

function readBatch(json: unknown, { provider }: BatchConnection): RemoteBatch {
  const { id, created_at, status, metadata, request_counts, errors, ...files } = batchSchema.parse(json);
  const { total = 0, completed = 0, failed = 0 } = request_counts ?? {};
  const error = errors?.data[0] ?? { message: 'the batch failed', code: '' };
  return {
    id,
    createdAt: created_at * 1000,
    token: metadata?.untasked ?? null,
    isEnded: ENDS.includes(status),
    total,
    // Whether requests that were never run count as failed, and have a line, is not documented.
    done: completed + (status === 'completed' || !ENDS.includes(status) ? failed : 0),
    isCancelled: status.startsWith('cancel'),
    ...(status === 'failed' && {
      refusal: serviceFault(provider, error, { status: 400 }),
      isOverQuota: error.code === 'token_limit_exceeded',
    }),
    paths: [files.output_file_id, files.error_file_id].flatMap((file) =>
      file ? `/files/${encodeURIComponent(file)}/content` : [],
    ),
  };
}

export const batches: BatchWire = {
  // A batch is a tier of its own.
  bodyOf: (prompt, target) => ({ ...buildRequest(prompt, target), stream: undefined, service_tier: undefined }),

  async prepare(requests, token, connection) {
    const lines = requests.map(({ id, body }) =>
      JSON.stringify({ custom_id: id, method: 'POST', url: ENDPOINT, body }),
    );
    const body = new FormData();
    body.set('purpose', 'batch');
    body.set('file', new Blob(lines.map((each) => `${withoutLoneSurrogates(each)}\n`)), `untasked-${token}.jsonl`);
    // `files.create` would first try our `fetch` on a URL of its own.
    const file = z.object({ id: z.string() }).parse(await readJson(client(connection).post('/files', { body })));
    const order = {
      input_file_id: file.id,
      endpoint: ENDPOINT,
      completion_window: '24h',
      metadata: { untasked: token },
    } as const;
    return async (next) => readBatch(await readJson(client(next).batches.create(order)), next);
  },

  async page(after, connection) {
    const page = pageSchema.parse(await readJson(client(connection).batches.list({ limit: 100, after })));
    return { batches: page.data.map((each) => readBatch(each, connection)), hasMore: page.has_more };
  },

  look: async (id, connection) => readBatch(await readJson(client(connection).batches.retrieve(id)), connection),
  cancel: (id, connection) => readJson(client(connection).batches.cancel(id, { body: {} })),

  readResult(json, provider) {
    const { custom_id: id, response, error } = resultSchema.parse(json);
    if (NEVER_RUN.includes(error?.code ?? '')) return { id };
    return {
      id,
      read(attempt) {
        if (response?.status_code === 200) return readWholeResponse(response.body, provider, attempt);
        throw serviceFault(provider, response?.body ?? error, response && { status: response.status_code });
      },
    };
  },
};
